"""Learning a rule and the perception beneath it together, by turns.

A network can be bent to fit a wrong rule on the examples that it trains on, which would confirm
that rule. So the examples are split: networks train on one part, and rules are learned and scored
on the other.
"""

import copy
import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from nesy.discovery.pseudo_labels import Rows, as_examples, pseudo_labels
from nesy.discovery.split import split_examples
from nesy.errors import NesyError
from nesy.induction import Theory
from nesy.inference.goals import Example
from nesy.inference.reasoner import Reasoner
from nesy.perception.sources import Sources
from nesy.prolog import Program
from nesy.terms import split_indicator


@dataclass(frozen=True)
class Discovery:
    """What `kb.discover` found. The networks and the theory are in the knowledge base."""

    theory: Theory
    rounds: list[dict[str, Any]]
    """For each round, its `theory` as text and its `validation` accuracy after abduction."""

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
    patience: int = 2,
    epochs: int | None = None,
    seed: int = 0,
    progress: bool = True,
    negation: bool = True,
    **learning: Any,
) -> Discovery:
    """Alternate rule learning and abduction until the held-out examples stop gaining.

    The networks start from the `labelled` rows of each neural predicate. Each round learns rules
    over what they now see, then trains them to agree with those rules. `learning` goes to `learn`.
    """
    if not (rounds > 0 and patience > 0 and 0 < validation < 1):
        raise NesyError("rounds and patience are 1 or more, and validation is between 0 and 1.")
    given = [each for name, own in labelled.items() for each in as_examples(name, own)]
    split = split_examples(parts.reasoner, target, pos, neg, given, validation, seed)
    for note in split.notes if progress else ():
        print(note, file=sys.stderr)
    fitting = {"seed": seed, "progress": False, "labelled": labelled, "epochs": epochs}
    learning = {"seed": seed, "form": "rules"} | learning
    turns = _Rounds(parts, target, split.seen, split.held, fitting, learning)
    if labelled:
        parts.fit(given, seed=seed, progress=False)

    best = _Outcome(-1.0, 0.0, False, _state(parts.reasoner.sources))
    # Negation lets a rule spell out a network's confusions, so it has to gain clearly.
    for negating in (False, True) if negation else (False,):
        stale = 0
        for _ in range(rounds):
            if (outcome := turns.take(negating, progress)) is None:
                break
            on_trial = negating != best.negation
            bar = best.accuracy + 2 * turns.standard_error(best.accuracy) * on_trial
            stale = 0 if outcome.accuracy > bar else stale + 1
            best = outcome if outcome[:2] > (bar, best.log_likelihood) else best
            if stale >= (1 if on_trial else patience):
                break
        _restore(parts.reasoner.sources, best.state)

    negating = best.negation if turns.record else negation
    theory = parts.learn(
        target, pos=split.held[0], neg=split.held[1], negation=negating, **learning
    )
    if theory.clauses:
        turns.abduce(turns.seen + turns.held)
    return Discovery(theory, turns.record)


class _Outcome(NamedTuple):
    accuracy: float
    log_likelihood: float
    negation: bool
    state: list[Any]


class _Rounds:
    """The rounds of one call. `seen` and `held` are each the positive and the negative rows."""

    def __init__(
        self,
        parts: Parts,
        target: str,
        seen: tuple[Rows, Rows],
        held: tuple[Rows, Rows],
        fitting: dict[str, Any],
        learning: dict[str, Any],
    ) -> None:
        self.parts, self.target, self.fitting, self.learning = parts, target, fitting, learning
        name, _ = split_indicator(target)
        self.seen, self.held = (as_examples(name, *rows) for rows in (seen, held))
        self.record: list[dict[str, Any]] = []
        self._unseen = [*held[0], *seen[0]], [*held[1], *seen[1]]
        self._held_rows = held

    def take(self, negation: bool, progress: bool) -> _Outcome | None:
        """Learn rules, then train the networks to agree with them. None if there is no rule."""
        pos, neg = self._unseen
        # With even classes, a rule that is right only half the time still beats having none.
        count = min(len(pos), len(neg))
        options = {"pos": pos[:count], "neg": neg[:count], "negation": negation}
        theory = self.parts.learn(self.target, **options, **self.learning)
        if not theory.clauses:
            return None
        self.abduce(self.seen)
        self._unseen = list(self._held_rows[0]), list(self._held_rows[1])
        reasoner = self.parts.reasoner
        scored = reasoner.evaluate(reasoner.reader().goals(None, self.held), likelihood=True)
        self.record.append({"theory": theory.text, "validation": scored.accuracy})
        if progress:
            done = f"round {len(self.record)}  {len(theory.clauses)} clause(s)"
            print(f"{done}  validation {scored.accuracy:.1%}", file=sys.stderr)
        return _Outcome(scored.accuracy, scored.log_likelihood, negation, _state(reasoner.sources))

    def abduce(self, examples: list[Example]) -> None:
        """Train on `examples`, and on a share of the networks' own readings that grows."""
        share = 1 - 0.6 ** (len(self.record) + 1)
        sure = pseudo_labels(self.parts.program, self.parts.reasoner, examples, share)
        self.parts.fit(examples + sure, **self.fitting)

    def standard_error(self, accuracy: float) -> float:
        return math.sqrt(max(accuracy * (1 - accuracy), 0) / len(self.held))


def _state(sources: Sources) -> list[Any]:
    """A copy of what each network has learned."""
    networks = [model.network for model in sources.models]
    learned = [
        each.state_dict() if hasattr(each, "state_dict") else vars(each) for each in networks
    ]
    return copy.deepcopy(learned)


def _restore(sources: Sources, state: list[Any]) -> None:
    for model, learned in zip(sources.models, state, strict=True):
        if hasattr(model.network, "state_dict"):
            model.network.load_state_dict(learned)
        else:
            vars(model.network).update(copy.deepcopy(learned))
