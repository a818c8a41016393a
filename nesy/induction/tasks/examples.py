"""Files of examples: pos/1 and neg/1 facts, or the bare atoms of Aleph's .f and .n."""

import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from nesy.errors import LoadError
from nesy.files import PathLike, read_text
from nesy.induction.examples import Tuples, counted, program_examples, unused
from nesy.induction.modes import read_mode
from nesy.prolog import Program, library
from nesy.terms import String


class Run(NamedTuple):
    """Adjacent terms of one kind, as examples.pl describes them."""

    label: str
    name: str
    arity: int
    line: int
    arguments: list[Any]

    @property
    def indicator(self) -> str:
        return f"{self.name}/{self.arity}"


class ExampleFile:
    """A file that was read. `bare` labels the atoms that have no label."""

    def __init__(self, program: Program, path: PathLike, bare: str = "") -> None:
        self.program, self.path, self.bare = program, Path(path), bare
        self.text, titles = re.subn(r"(?m)^#\w*[ \t]*$", "", read_text(path))
        self._ignored = [f"{titles} heading line{'s' * (titles > 1)} (#...)"] if titles else []
        library(Path(__file__).with_suffix(".pl"))
        result = program.call("nesy_tasks", "terms", String(self.text))
        if result.name == "fault":
            line, message = result.args
            raise LoadError(f"{path}:{line}: syntax error: {str(message).replace('_', ' ')}.")
        self.runs = [Run(*run.args) for run in result.args[0]]

    def examples(self, target: str, notes: list[str]) -> tuple[Tuples, Tuples]:
        """The positives and the negatives. What is left out is added to `notes`."""
        runnable = not self.bare and any(run.label == "rule" for run in self.runs)
        pos, neg = self._loaded(target) if runnable else self._listed(target)
        if self._ignored:
            notes.append(f"Ignored in {self.path.name}: {', '.join(self._ignored)}.")
        return pos, neg

    def _loaded(self, target: str) -> tuple[Tuples, Tuples]:
        """The examples that the file adds to the program."""
        known = [len(program_examples(self.program, label, target)) for label in ("pos", "neg")]
        self.program.load_text(self.text, str(self.path.resolve()))
        pos, neg = (program_examples(self.program, label, target) for label in ("pos", "neg"))
        self._ignored += unused(self.program, target)
        return pos[known[0] :], neg[known[1] :]

    def _listed(self, target: str) -> tuple[Tuples, Tuples]:
        declared = (d for name in ("modeh", "mode") for d in self.program.declarations(name))
        targets = {read_mode(*each).indicator for each in declared}
        found: dict[str, Tuples] = {"pos": [], "neg": []}
        others: Counter[str] = Counter()
        for run in self.runs:
            label = self.bare if run.label == "bare" else run.label
            if label in found and run.indicator == target:
                found[label] += zip(*[iter(run.arguments)] * run.arity, strict=True)
            elif label in found and run.indicator in targets:
                others[run.indicator] += len(run.arguments) // max(run.arity, 1)
            elif label == "rule" and run.arity == 1:
                self._ignored.append(f"the directives from line {run.line}")
            elif label != "declaration":
                expected = f"an example of {target}" + " in pos(...) or neg(...)" * (not self.bare)
                raise LoadError(
                    f"{self.path}:{run.line}: expected {expected}, and found {run.indicator}."
                )
        self._ignored += counted(others)
        return found["pos"], found["neg"]


def read_examples(
    program: Program, path: PathLike, target: str, notes: list[str] | None = None
) -> tuple[Tuples, Tuples]:
    """The arguments in a file of pos/1 and neg/1 facts."""
    return ExampleFile(program, path).examples(target, [] if notes is None else notes)
