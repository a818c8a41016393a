"""What training reports: the history that it returns, and each step as callbacks see it."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any


class ConvergenceWarning(UserWarning):
    """Training failed, and could not be mended."""


@dataclass
class History:
    """The record of one `fit`. It is also the sequence of its `epochs`."""

    consistency: str
    seed: int
    epochs: list[dict[str, float]] = field(default_factory=list)
    """Each has `epoch`, `seconds`, `loss`, `consistent` and, if asked for, `validation`."""
    curve: list[dict[str, float]] = field(default_factory=list)
    """A few hundred samples of `step`, `seconds`, `loss` and `consistent`.

    `loss` is the mean negative log likelihood of an example. `consistent` is the share of examples
    that the networks' own labels agree with, before any revision.
    """
    unexplained: list[int] = field(default_factory=list)
    """The positions of the examples that no labelling explains. They were left out."""
    interchangeable: dict[str, list[list[Any]]] = field(default_factory=dict)
    """For a predicate, the sets of labels that the training examples cannot tell apart."""
    approximate: bool = False
    """Whether some examples were too large to explain exactly."""
    stopped_early: bool = False
    problems: list[str] = field(default_factory=list)
    """What else went wrong, as sentences: a failure to converge, or examples lost to validation."""

    def __len__(self) -> int:
        return len(self.epochs)

    def __iter__(self) -> Iterator[dict[str, float]]:
        return iter(self.epochs)

    def __getitem__(self, index: int) -> dict[str, float]:
        return self.epochs[index]

    def to_dict(self) -> dict[str, Any]:
        """The fields, fit for JSON. `History(**fields)` rebuilds it."""
        swaps = {
            name: [[x if isinstance(x, int | float | str) else str(x) for x in s] for s in sets]
            for name, sets in self.interchangeable.items()
        }
        return asdict(self) | {"interchangeable": swaps}

    @property
    def notes(self) -> list[str]:
        """What the user should know before trusting the result."""
        notes = []
        if self.unexplained:
            shown = ", ".join(map(str, self.unexplained[:5])) + ", ..." * (
                len(self.unexplained) > 5
            )
            count = len(self.unexplained)
            notes.append(
                f"No labelling explains {count:,} example(s), which were left out: {shown}."
            )
        for name, sets in self.interchangeable.items():
            notes += [
                f"The examples cannot tell the labels {', '.join(map(str, labels))} of {name} "
                "apart, so they may be swapped. Label a few percepts of each (labelled=)."
                for labels in sets
            ]
        if self.approximate:
            notes.append(
                "Some examples were too large to explain exactly, so they were approximated."
            )
        return notes + self.problems

    def __repr__(self) -> str:
        last = ", ".join(
            f"{k}={v:.4g}" for k, v in (self.epochs[-1] if self.epochs else {}).items()
        )
        return "\n".join([f"History({last})", *self.notes])


@dataclass(frozen=True)
class TrainingStep:
    """A step just taken. A callback that returns True stops training."""

    number: int
    total: int
    epoch: int
    seconds: float
    history: History
    abduced: Callable[[], list[tuple[str, tuple[Any, ...], Any]]]
    """Gives the predicate, the inputs and the likeliest abduced label of each call in the step."""
