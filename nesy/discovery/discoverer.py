"""What one call of `kb.discover` is given, and what it returns."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import torch

from nesy.errors import NesyError
from nesy.induction import Theory
from nesy.induction.examples import Tuples, split_target
from nesy.inference.goals import Example
from nesy.inference.reasoner import Reasoner
from nesy.prolog import write
from nesy.streams import collected
from nesy.terms import split_indicator
from nesy.training.options import Options

_OF_READINGS = ("The modes cannot tell", "Nothing was learned", "No program with recursion")
"""Notes of the rule learner that blame the modes for what a misread percept has caused."""
_NOTHING = (
    "No rule was found in what the networks read. They may need more labelled rows, or the modes "
    "may lack something that the rule needs."
)


@dataclass(frozen=True)
class Discovery:
    """What `kb.discover` found. The networks and the theory are in the knowledge base."""

    theory: Theory
    rounds: list[dict[str, Any]]
    """For each round, its `theory` as text and its `validation` accuracy after abduction."""

    def __str__(self) -> str:
        return str(self.theory)


@dataclass
class Discoverer:
    """`learner` and `trainer` are as `kb.learn` and `kb.fit`. `learning` goes to the former."""

    reasoner: Reasoner
    learner: Callable[..., Theory]
    trainer: Callable[..., Any]
    target: str
    learning: dict[str, Any]
    labelled: Mapping[str, Any] = field(default_factory=dict)
    validation: float = 0.4
    rounds: int = 8
    patience: int = 1
    epochs: int | None = None
    seed: Any = 0
    progress: bool = True

    def __post_init__(self) -> None:
        counted = all(isinstance(n, Integral) and n > 0 for n in (self.rounds, self.patience))
        if not (counted and isinstance(self.validation, Real) and 0 < self.validation < 1):
            raise NesyError("rounds and patience are 1 or more, and validation is between 0 and 1.")
        Options(labelled=self.labelled, epochs=self.epochs, seed=self.seed)  # checks them
        self.seed = int(torch.randint(2**31, ()) if self.seed is None else self.seed)
        self.labelled = {name: collected(rows) for name, rows in self.labelled.items()}
        self._record: list[dict[str, Any]] = []
        self._notes: list[str] | None = None

    @cached_property
    def given(self) -> list[Example]:
        """The labelled rows."""
        return [
            row if isinstance(row, Example) else as_examples(split_indicator(name)[0], [row], [])[0]
            for name, rows in self.labelled.items()
            for row in rows
        ]

    def examples(self, pos: Tuples, neg: Tuples) -> list[Example]:
        return as_examples(split_target(self.target)[0], pos, neg)

    def fit_labelled(self) -> None:
        if self.given:
            self.trainer(self.given, seed=self.seed, progress=False)

    def fit(self, examples: list[Example], **options: Any) -> None:
        usual = {"seed": self.seed, "labelled": self.labelled, "epochs": self.epochs}
        self.trainer(examples, progress=False, **usual | options)

    def learn(self, pos: Tuples, neg: Tuples, **options: Any) -> Theory:
        usual = {"seed": self.seed + len(self._record), "form": "rules"} | self.learning
        theory = self.learner(self.target, pos=pos, neg=neg, **usual | options)
        if self._notes is None:  # the later ones would speak of replacing this theory
            self._notes = [note for note in theory.notes if not note.startswith(_OF_READINGS)]
        return theory

    def end_round(self, theory: Theory) -> bool:
        """Record `theory`, as scored on held-out examples, and say if a round may follow."""
        accuracy = theory.training.accuracy
        self._record.append({"theory": theory.text, "validation": accuracy})
        done = len(self._record)
        self.say(f"round {done}  {len(theory.clauses)} clause(s)  validation {accuracy:.1%}")
        return done < self.rounds

    def say(self, line: str) -> None:
        if self.progress:
            print(line, file=sys.stderr)

    def found(self, theory: Theory) -> Discovery:
        theory.notes = [*(self._notes or ()), *[_NOTHING] * (not theory.clauses)]
        return Discovery(theory, self._record)


def as_examples(name: str, pos: Tuples, neg: Tuples) -> list[Example]:
    """Rows of the arguments of the predicate `name`, as true and as false examples."""
    examples, functor = [], write(name)
    for rows, target in ((pos, True), (neg, False)):
        for row in rows:
            bindings = {f"A{at}": value for at, value in enumerate(row)}
            examples.append(Example(f"{functor}({', '.join(bindings)})", target=target, **bindings))
    return examples
