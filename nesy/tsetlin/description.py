"""A machine's clauses in the words of the user's columns."""

from collections.abc import Iterable, Sequence
from itertools import compress, product
from typing import Any, NamedTuple

import numpy as np

from nesy.tsetlin.features import Test


class WeightedClause(NamedTuple):
    """Conditions that must all hold, and the votes that each class then gets."""

    conditions: tuple[str, ...]
    votes: dict[Any, int]

    def __str__(self) -> str:
        return " and ".join(self.conditions)


def window_tests(pixel: Sequence[Test], window: Sequence[int], image: Sequence[int]) -> list[Test]:
    """The features of `Patches`, given the tests made on each pixel."""
    places = product(pixel, range(window[0]), range(window[1]))
    return [
        *(test._replace(name=f"{test.name}[{y},{x}]") for test, y, x in places),
        *(Test("top", ">", y) for y in range(image[0] - window[0])),
        *(Test("left", ">", x) for x in range(image[1] - window[1])),
    ]


def read_clauses(
    include: np.ndarray, weights: np.ndarray, tests: Sequence[Test], classes: Sequence[Any]
) -> list[WeightedClause]:
    """The distinct clauses that can fire, with their weights summed, heaviest first."""
    totals: dict[tuple[str, ...], np.ndarray] = {}
    for mask, weight in zip(include, weights, strict=True):
        true, false = (list(compress(tests, half.tolist())) for half in np.split(mask, 2))
        if weight.any() and (conditions := _conditions(true, false)):
            totals[conditions] = totals.get(conditions, 0) + weight
    heaviest = sorted(totals.items(), key=lambda item: -np.abs(item[1]).max())
    return [
        WeightedClause(c, dict(zip(classes, total.tolist(), strict=True))) for c, total in heaviest
    ]


def _conditions(true: list[Test], false: list[Test]) -> tuple[str, ...]:
    """A conjunction, less the conditions that others imply; empty if it contradicts itself."""
    lower = {t.name: t.operand for t in true if t.kind == ">"}  # thresholds come in rising order
    upper = {t.name: t.operand for t in reversed(false) if t.kind == ">"}
    equal = [t.name for t in true if t.kind == "="]
    crossed = any(lower[name] >= upper[name] for name in lower.keys() & upper.keys())
    if crossed or set(true) & set(false) or len(set(equal)) < len(equal):
        return ()
    words = [(name, f"{name} > {cut:.15g}") for name, cut in lower.items()]
    words += [(name, f"{name} <= {cut:.15g}") for name, cut in upper.items()]
    words += [(t.name, _HOLDS[t.kind].format(*t)) for t in true if t.kind != ">"]
    unimplied = (t for t in false if t.kind != ">" and t.name not in equal)
    words += [(t.name, _FAILS[t.kind].format(*t)) for t in unimplied]
    return tuple(text for _, text in sorted(words, key=lambda word: word[0]))


_HOLDS = {"flag": "{0}", "missing": "{0} is missing", "=": "{0} = {2}"}
_FAILS = {"flag": "not {0}", "missing": "{0} is present", "=": "{0} != {2}"}


def describe(clauses: Iterable[WeightedClause], label: Any, top: int, rivals: bool) -> str:
    """The clauses that do most for a class: with `rivals`, by its lead over the runner-up."""

    def lead(clause: WeightedClause) -> int:
        others = (vote for other, vote in clause.votes.items() if other != label)
        return clause.votes[label] - (max(others) if rivals else 0)

    best = sorted(clauses, key=lead, reverse=True)[:top]
    return "\n".join([f"{label}:", *(f"  {lead(c):+5d}  {c}" for c in best if lead(c) > 0)])
