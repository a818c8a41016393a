"""Learning a rule and the perception beneath it together, by turns.

A network can be bent to fit a wrong rule, which would confirm that rule. So each proposed rule gets
a trial from the same networks, which no rule has touched, and is scored on examples that are held
out. Of the rules that do about as well as the best, the simplest wins.
"""

import math
import operator
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from nesy.discovery.readings import Readings, Rows, as_examples
from nesy.discovery.split import Sides, split_examples
from nesy.discovery.states import restore, state_of
from nesy.errors import NesyError
from nesy.induction import Theory
from nesy.inference.goals import Example
from nesy.inference.reasoner import Reasoner
from nesy.prolog import Program
from nesy.terms import split_indicator
from nesy.training.history import ConvergenceWarning

_SELF_TRAINING = 0.2, 0.4, 0.6, 0.8  # the shares of the readings that are taken as labels, in turn
_ANCHORS = 0.25  # the share that keeps each label's meaning during a trial
_SUREST = 1, 0.5, 0.25  # shares of the rarer class that rules are learned from
_BRIEF = 12_000  # examples that a brief fit sees
_NEGATION = re.compile(r"\\[+=]")


@dataclass(frozen=True)
class Discovery:
    """What `kb.discover` found. The networks and the theory are in the knowledge base."""

    theory: Theory
    rounds: list[dict[str, Any]]
    """For each round, its best `theory` as text and its `validation` accuracy after abduction."""

    def __str__(self) -> str:
        return str(self.theory)


class Parts(NamedTuple):
    """What the rounds work with. `learn` and `fit` are as `kb.learn` and `kb.fit`."""

    program: Program
    reasoner: Reasoner
    learn: Callable[..., Theory]
    fit: Callable[..., Any]


def discover(
    parts: Parts,
    target: str,
    *,
    pos: Rows,
    neg: Rows,
    labelled: Mapping[str, Rows] = {},
    validation: float = 0.4,
    rounds: int = 8,
    patience: int = 1,
    epochs: int | None = None,
    seed: int = 0,
    progress: bool = True,
    **learning: Any,
) -> Discovery:
    """Alternate rule learning and abduction until no better rule is proposed.

    The networks start from the `labelled` rows of each neural predicate. Each round learns rules
    over what the best networks so far see, and tries each of them. `learning` goes to `learn`.
    """
    if not (rounds > 0 and patience > 0 and 0 < validation < 1):
        raise NesyError("rounds and patience are 1 or more, and validation is between 0 and 1.")
    given = [each for name, own in labelled.items() for each in as_examples(name, own)]
    split = split_examples(parts.reasoner, target, pos, neg, given, validation, seed)
    for note in split.notes if progress else ():
        print(note, file=sys.stderr)
    fitting = {"seed": seed, "progress": False, "labelled": labelled, "epochs": epochs}
    search = _Search(parts, target, split, fitting, {"seed": seed, "form": "rules"} | learning)
    search.self_train(given)

    record: list[dict[str, Any]] = []
    best, stale = None, 0
    while len(record) < rounds and stale < patience and (winner := search.round(len(record))):
        best, stale = winner, stale + 1 if winner is best else 0
        record.append({"theory": best.theory.text, "validation": float(best.correct.mean())})
        if progress:
            done = f"round {len(record)}  {len(best.theory.clauses)} clause(s)"
            print(f"{done}  validation {best.correct.mean():.1%}", file=sys.stderr)
    return Discovery(search.finish(best), record)


@dataclass(eq=False)
class _Trial:
    theory: Theory
    correct: np.ndarray  # [held-out examples], after training
    state: list[Any]


class _Search:
    """The trials of one call."""

    def __init__(
        self,
        parts: Parts,
        target: str,
        split: Sides,
        fitting: dict[str, Any],
        learning: dict[str, Any],
    ) -> None:
        self.parts, self.target, self.split = parts, target, split
        self.fitting, self.learning = fitting, learning
        self.name, self.sources = split_indicator(target)[0], parts.reasoner.sources
        self.everything = [[*seen, *held] for seen, held in zip(*split[:2], strict=True)]
        self.readings = Readings(parts.program, parts.reasoner)
        self.start, self.training = state_of(self.sources), as_examples(self.name, *split.seen)
        """The networks that each trial starts from, and what it trains them on."""
        self.trials: dict[bytes, _Trial] = {}
        """By what the rule says of the held-out examples at the start, so that none is repeated."""

    def self_train(self, labelled: list[Example]) -> None:
        """Make the networks as good as they can be with no rule."""
        if labelled:
            self.parts.fit(labelled, seed=self.fitting["seed"], progress=False)
        with self.readings.recording():
            self._learn(*self.everything, negation=False)
        for share in _SELF_TRAINING:
            if sure := self.readings.pseudo_labels(share):
                restore(self.sources, self.start)  # a network has nothing to learn from itself
                self._fit_briefly(sure)
        self.start = state_of(self.sources)
        self.training += self.readings.pseudo_labels(_ANCHORS)

    def round(self, number: int) -> _Trial | None:
        """Try the rules that the present networks suggest, and go on from the best trial so far."""
        for theory in sorted(self._proposals(number), key=_complexity):
            if theory.clauses and self._promising(theory):
                self._try(theory)
        if best := self._best():
            best.theory.install()
            restore(self.sources, best.state)
        return best

    def finish(self, best: _Trial | None) -> Theory:
        """Train through the best rule on all the examples. Its score is on the held-out ones."""
        if best is None:
            return self._learn(*self.split.held)
        theory = _scored(best.theory, *self.split.held)
        sure = self.readings.pseudo_labels(_SELF_TRAINING[-1])
        self.parts.fit(as_examples(self.name, *self.everything) + sure, **self.fitting)
        return theory

    def _proposals(self, number: int) -> Iterator[Theory]:
        """Rules from more and from fewer of the surest examples that no trial has trained on."""
        unseen = self.split.held if self.trials else self.everything
        pos, neg = self.readings.surest_first(self.name, unseen)
        rarer = min(map(len, self.split.held))
        # With even classes, a rule that is right only half the time still beats having none.
        even = [(math.ceil(share * rarer),) * 2 for share in _SUREST]
        for positives, negatives in dict.fromkeys([(len(pos), len(neg)), *even]):
            rows, seed = (pos[:positives], neg[:negatives]), self.learning["seed"] + number
            yield (theory := self._learn(*rows, seed=seed))
            if _NEGATION.search(theory.text):
                yield self._learn(*rows, seed=seed, negation=False)

    def _best(self) -> _Trial | None:
        """The simplest trial that none is clearly better than."""
        trials = self.trials.values()
        unbeaten = [each for each in trials if not any(_beats(other, each) for other in trials)]
        return min(unbeaten, key=lambda t: (_complexity(t.theory), -t.correct.sum()), default=None)

    def _promising(self, theory: Theory) -> bool:
        """Several negations mostly describe confusions that the best trial has already mended."""
        best = self._best()
        if best is None or _complexity(theory)[0] <= 1:
            return True
        return bool(self._correct(theory, best.state).sum() > best.correct.sum())

    def _try(self, theory: Theory) -> None:
        key = self._correct(theory, self.start).tobytes()
        if known := self.trials.get(key):
            known.theory = min(known.theory, theory, key=_complexity)
        else:
            # The default would rename the labels to suit a wrong rule, and so confirm it.
            self._fit_briefly(self.training, consistency="soft")
            state = state_of(self.sources)
            self.trials[key] = _Trial(theory, self._correct(theory, state), state)

    def _learn(self, pos: Rows, neg: Rows, **options: Any) -> Theory:
        return self.parts.learn(self.target, pos=pos, neg=neg, **self.learning | options)

    def _fit_briefly(self, examples: list[Example], **options: Any) -> None:
        epochs = self.fitting["epochs"] or min(15, math.ceil(_BRIEF / len(examples)))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.parts.fit(examples, **self.fitting | {"epochs": epochs} | options)

    def _correct(self, theory: Theory, state: list[Any]) -> np.ndarray:
        """Take up `theory` and `state`, and say which held-out examples they get right."""
        theory.install()
        restore(self.sources, state)
        reasoner = self.parts.reasoner
        goals = reasoner.reader().goals(None, as_examples(self.name, *self.split.held))
        return np.array(reasoner.evaluate(goals, likelihood=False).correct)


def _beats(one: _Trial, other: _Trial) -> bool:
    """Akaike's criterion on McNemar's statistic: each further literal must add 2 to it."""
    lead, differences = one.correct.sum() - other.correct.sum(), one.correct != other.correct
    return bool(lead > math.sqrt(2 * _further(one.theory, other.theory) * differences.sum()))


def _complexity(theory: Theory) -> tuple[int, int]:
    """Negations, then literals. The former spell out a network's confusions in few words."""
    return len(_NEGATION.findall(theory.text)), len(theory.text.splitlines())


def _further(one: Theory, other: Theory) -> int:
    """How many more literals or negations `one` has, and at least 1."""
    return max(1, *map(operator.sub, _complexity(one), _complexity(other)))


def _scored(theory: Theory, pos: Rows, neg: Rows) -> Theory:
    """`theory`, with the figures of these examples in place of those that it was learned from."""
    again = theory.rescored([*map(tuple, pos)], [*map(tuple, neg)])
    clauses = [
        replace(clause, positives=new.positives, negatives=new.negatives)
        for clause, new in zip(theory.clauses, again.clauses, strict=True)
    ]
    return replace(theory, clauses=clauses, training=again.training)
