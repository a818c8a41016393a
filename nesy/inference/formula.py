"""The formula that grounding builds; `grounding/formula.pl` defines its variables.

A *guard* is a flat list of the number and the mask of each of its literals in turn.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Guard = Sequence[int]
Answer = tuple[Guard, list[Any]]
"""Where a goal has an answer, and the values of its variables."""

HOLDS = 0b10
"""The mask under which a gate is true."""


class Variable(NamedTuple):
    cases: int
    blamed: Any
    """The indicator of the predicate that was being grounded, or "goal"."""
    kind: str
    parts: list[Any]


class TooLarge(Exception):
    """Compiling has used up its budget, at the predicate `blamed` if that is known."""

    def __init__(self, blamed: Any = "goal") -> None:
        self.blamed = blamed


class Formula(dict[int, Variable]):
    """The variables, by number. Only a table's answer is defined by later ones."""

    def add(self, news: list[list[Any]]) -> None:
        """Take in definitions as Prolog reports them."""
        for number, cases, blamed, kind, *parts in news:
            self[number] = Variable(cases, blamed, kind, parts)

    def inputs(self, number: int) -> list[Sequence[int]]:
        """The variables that one is defined by: a list for each guard, or else one list."""
        _, _, kind, parts = self[number]
        if kind == "function":
            return [[*dict.fromkeys([parts[0], *(row[1] for row in parts[1] if row[1] >= 0)])]]
        if kind == "sum":
            return [[term[1] for term in parts[1]]]
        if kind == "sign":
            return [parts]
        return [] if kind == "slot" else [guard[::2] for guard in parts]

    def linear(self, number: int) -> tuple[int, dict[int, dict[int, int]]]:
        """A sum multiplied out: its constant, and for each variable what each case adds."""
        sums, pending = {number}, [number]
        while pending:
            inner = {term[1] for term in self[pending.pop()].parts[1] if len(term) == 2} - sums
            sums |= inner
            pending += inner
        constant, factors = 0, defaultdict(int, {number: 1})
        terms: dict[int, dict[int, int]] = {}
        for each in sorted(sums, reverse=True):
            own, parts = self[each].parts
            constant += factors[each] * own
            for factor, variable, *table in parts:
                factor *= factors[each]
                if not table:
                    factors[variable] += factor
                    continue
                added = {case: factor * value for case, value in zip(*table, strict=True)}
                if (earlier := terms.get(variable)) is not None:
                    added = {case: added[case] + earlier[case] for case in added if case in earlier}
                terms[variable] = added
        return constant, terms

    def conjuncts(self, guard: Guard) -> Iterator[Guard]:
        """Guards that together are `guard`, as small as its definitions show."""
        pending = literals_of(guard)[::-1]
        while pending:
            number, mask = pending.pop()
            _, _, kind, parts = self[number]
            if kind == "gate" and mask == HOLDS and len(parts) == 1:
                pending += literals_of(parts[0])[::-1]
            elif kind == "gate" and mask != HOLDS and all(len(each) == 2 for each in parts):
                pending += [(n, ((1 << self[n].cases) - 1) ^ m) for n, m in parts[::-1]]
            else:
                yield number, mask


def literals_of(guard: Guard) -> list[tuple[int, int]]:
    """The number and the mask of each literal of `guard`."""
    return [*zip(guard[::2], guard[1::2], strict=True)]


def cases_of(mask: int) -> Iterator[int]:
    """The positions of the bits of `mask`."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
