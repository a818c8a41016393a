"""Learning a rule and the perception beneath it together, by turns."""

import copy
import random
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nesy.abduction.goals import Example
from nesy.errors import NesyError
from nesy.prolog import write

if TYPE_CHECKING:
    from nesy.induction import Theory
    from nesy.knowledge.base import KnowledgeBase

Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Discovery:
    """What `kb.discover` found. The networks and the theory are in the knowledge base."""

    theory: "Theory"
    rounds: list[dict[str, Any]]
    """For each round, its `theory` as text and its `validation` accuracy after abduction."""

    def __str__(self) -> str:
        return str(self.theory)


def discover(
    kb: "KnowledgeBase",
    target: str,
    *,
    pos: Rows,
    neg: Rows,
    labelled: Mapping[str, Rows] = {},
    validation: float = 0.2,
    rounds: int = 8,
    patience: int = 2,
    epochs: int | None = None,
    seed: int = 0,
    progress: bool = True,
    **learning: Any,
) -> Discovery:
    """Alternate rule learning and abduction until the held-out examples stop gaining.

    The networks start from the `labelled` rows of each neural predicate. Each round learns rules
    over what they now see, then trains them to agree with those rules. `learning` goes to `learn`.
    """
    if not (rounds > 0 and patience > 0 and 0 < validation < 1):
        raise NesyError("rounds and patience are 1 or more, and validation is between 0 and 1.")
    rng = random.Random(seed)
    (pos_fit, pos_held), (neg_fit, neg_held) = (_split(x, validation, rng) for x in (pos, neg))
    name = target.rpartition("/")[0] or target
    training, held = _examples(name, pos_fit, neg_fit), _examples(name, pos_held, neg_held)
    fitting = {"seed": seed, "progress": False}
    if labelled:
        kb.fit([e for n, rows in labelled.items() for e in _examples(n, rows, [])], **fitting)

    record: list[dict[str, Any]] = []
    best, best_score, best_round = _state(kb), (-1.0, 0.0), 0
    while len(record) < min(rounds, best_round + patience):
        theory = kb.learn(target, pos=pos_fit, neg=neg_fit, seed=seed, form="rules", **learning)
        if not theory.clauses:
            break
        kb.fit(training, labelled=labelled, epochs=epochs, **fitting)
        scored = kb.evaluate(held)
        record.append({"theory": theory.text, "validation": scored.accuracy})
        if progress:
            size = f"{len(theory.clauses)} clause(s)"
            print(f"round {len(record)}  {size}  validation {scored.accuracy:.1%}", file=sys.stderr)
        if scored.accuracy > best_score[0]:
            best_round = len(record)
        if (scored.accuracy, scored.log_likelihood) > best_score:
            best, best_score = _state(kb), (scored.accuracy, scored.log_likelihood)
    _restore(kb, best)
    return Discovery(kb.learn(target, pos=pos, neg=neg, seed=seed, **learning), record)


def _split(rows: Rows, share: float, rng: random.Random) -> tuple[Rows, Rows]:
    shuffled = [row if isinstance(row, tuple | list) else (row,) for row in rows]
    if len(shuffled) < 2:
        raise NesyError("discover needs at least two positive and two negative examples.")
    rng.shuffle(shuffled)
    held = min(max(1, round(share * len(shuffled))), len(shuffled) - 1)
    return shuffled[held:], shuffled[:held]


def _examples(name: str, pos: Rows, neg: Rows) -> list[Example]:
    examples, functor = [], write(name)
    for rows, target in ((pos, True), (neg, False)):
        for row in rows:
            bindings = {f"A{at}": value for at, value in enumerate(row)}
            examples.append(Example(f"{functor}({', '.join(bindings)})", target=target, **bindings))
    return examples


def _state(kb: "KnowledgeBase") -> list[Any]:
    """A copy of what each network has learned."""
    networks = [model.network for model in kb.sources.models]
    return copy.deepcopy(
        [n.state_dict() if hasattr(n, "state_dict") else vars(n) for n in networks]
    )


def _restore(kb: "KnowledgeBase", state: list[Any]) -> None:
    for model, learned in zip(kb.sources.models, state, strict=True):
        if hasattr(model.network, "state_dict"):
            model.network.load_state_dict(learned)
        else:
            vars(model.network).update(learned)
