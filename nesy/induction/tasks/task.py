"""What every reader of tasks gives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nesy.induction.examples import Tuples
from nesy.induction.theory import Score, Theory
from nesy.prolog import Program


@dataclass
class Task:
    """A background and what to learn from it. What is None is taken from the program."""

    program: Program
    target: str | None = None
    pos: Tuples | None = None
    neg: Tuples | None = None
    modes: Any = None
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    """What it was read from, beside the program's sources."""

    def learn(self, **options: Any) -> Theory:
        """Learn and install a theory; the options are those of `learn`."""
        from nesy.induction.learner import learn

        theory = learn(self.program, self.target, **self._given(), **options)
        theory.notes[:0] = self.notes
        return theory

    def cross_validate(self, folds: int, **options: Any) -> list[Score]:
        """The score on each held-out fold; the options are those of `learn`."""
        from nesy.induction.learner import cross_validate

        return cross_validate(self.program, self.target, folds=folds, **self._given(), **options)

    def _given(self) -> dict[str, Any]:
        return {"pos": self.pos, "neg": self.neg, "modes": self.modes}


def beside(path: Path) -> Path:
    """The file of this name in any letter case."""
    alike = (other for other in path.parent.glob("*") if other.name.lower() == path.name.lower())
    return path if path.exists() else next(alike, path)
