"""The variable Herbrand base of a template: its well-typed atoms, and where each is true.

A *question* stands for a few atoms that one pass over the bindings decides: `colour(C, #)` for
every colour, or `X >= #` for every threshold. A *folded* question first takes a step of its own,
as in `has_car(T, Local), long(Local)`, and asks whether any answer of the step passes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations, islice, product
from math import log2
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from nesy.induction import thresholds
from nesy.induction.background import Array, BackgroundError, Relation, check_rows, keys, spans
from nesy.induction.modes import CONSTANT, INPUT, OUTPUT, Mode, Place
from nesy.induction.template import LOCAL, SHARED, Atom, Step, Table, Template, fits
from nesy.terms import Term

BITS_PER_ATOM = 3.3
"""Costs are in atoms; this converts the bits that name a constant or an exception."""

_QUESTIONS = 2500
_CONSTANTS = 5000
_CHECKED_CALLS = 100_000


@dataclass(frozen=True)
class Comparison:
    """A built-in test of two values."""

    operator: str
    guarded: bool = False
    """Some values are no numbers, so `number/1` goes first."""

    def term(self, args: list[Any]) -> Any:
        test = Term(self.operator, *args)
        return Term(",", Term("number", args[0]), test) if self.guarded else test


EQUALS, LESS = Comparison("="), Comparison("<")


class Question(NamedTuple):
    size: int
    step: Step | None
    about: Mode | Comparison
    args: tuple[int | None, ...]
    """None stands for `_`, or for the constants."""
    plain: bool
    """Spelt out by the modes, not added by nesy."""
    outer: tuple[int, ...]
    """The template's variables that the answer depends on."""


class Truth(NamedTuple):
    """An atom, its cost, and the rows of a table where it holds."""

    atom: Atom
    cost: float
    rows: Array


class Base:
    def __init__(self, template: Template) -> None:
        self.template, self.symbols = template, template.background.symbols
        self._extended: dict[Any, tuple[Table, Array]] = {}
        body, head = template.bias.body, template.bias.head
        self._key_types = {mode.places[p].type for mode in body for p in mode.positions(INPUT)}
        self._head_types = {place.type for place in head.places}

    def questions(self) -> list[Question]:
        """The simplest questions, simplest first."""
        template = self.template
        places = dict(enumerate(template.places))
        found = list(self._questions(None, places, template.table))
        for step in sorted(template.foldable, key=lambda step: step.needs.bit_count()):
            found = sorted(found, key=attrgetter("size"))[:_QUESTIONS]
            if len(found) == _QUESTIONS and found[-1].size <= step.needs.bit_count() + 1:
                break
            own = {LOCAL + i: step.mode.places[p] for i, p in enumerate(step.outputs)}
            found += self._questions(step, places | own, self.table(step, step.inputs)[0])
        return sorted(found, key=attrgetter("size"))[:_QUESTIONS]

    def _questions(
        self, step: Step | None, places: dict[int, Place], table: Table
    ) -> Iterator[Question]:
        template, seen = self.template, set()

        def question(about: Any, args: tuple[int | None, ...], plain: bool = False) -> Question:
            mentioned = [v for v in args if v is not None and v < LOCAL]
            outer = tuple(sorted({*mentioned, *(step.inputs if step else ())}))
            closes = min(mentioned, default=LOCAL) < len(template.bias.head.places)
            size = template.needs_of(outer).bit_count() + 1 + bool(step) - closes
            return Question(size, step, about, args, plain, outer)

        @cache
        def choices(place: Place) -> list[int | None]:
            if place.kind == CONSTANT:
                return [None]
            fitting: list[int | None] = [v for v in places if fits(places[v].type, place.type)]
            return [None, *fitting] if place.kind == OUTPUT else fitting

        own = [v for v in places if v >= LOCAL or step is None]
        for mode in template.bias.body:
            constants = mode.positions(CONSTANT)
            for args in _combinations([choices(place) for place in mode.places], own):
                if (mode.key, args, constants) not in seen:
                    seen.add((mode.key, args, constants))
                    yield question(mode, args, plain=not (mode.guessed and constants))
        quantities = {v for v in own if self._is_quantity(v, places[v], step, table)}
        for v in own:
            if places[v].kind == CONSTANT or self._may_be_named(v, places[v], step):
                yield question(EQUALS, (v, None), plain=places[v].kind == CONSTANT)
            if v in quantities:
                yield question(LESS, (v, None))
        for u, v in combinations(places, 2):
            if v in own and places[u].type == places[v].type and not template.bias.ground:
                yield question(EQUALS, (u, v))
                if v in quantities:
                    yield question(LESS, (u, v))
                    yield question(LESS, (v, u))

    def _may_be_named(self, variable: int, place: Place, step: Step | None) -> bool:
        """Whether to try constants for a variable that no # mode stands in for."""
        if place.type not in self.template.bias.constant_types:
            return False
        step = step or self.template.origins[variable]
        return step is None or len(step.outputs) > 1

    def _is_quantity(self, variable: int, place: Place, step: Step | None, table: Table) -> bool:
        """Whether a variable holds numbers that measure something, rather than name it."""
        template = self.template
        if step:
            codes = table.columns[variable]
        else:
            origin = template.origins[variable]
            related = [variable, *(origin.inputs if origin else ())]
            codes = table.project(related)[0].columns[variable]
        values = self.symbols.numbers(codes)
        values = values[~np.isnan(values)]
        if 2 * len(values) <= len(codes) or len(distinct := np.unique(values)) < 2:
            return False
        if place.type not in self._key_types or (values % 1).any():
            return True
        if place.type in self._head_types:
            return not any(
                template.background.relation(mode).facts is not None
                for mode in template.bias.body
                if any(fits(other.type, place.type) for other in mode.places)
            )
        return len(distinct) < len(values)

    def table(self, step: Step | None, outer: tuple[int, ...]) -> tuple[Table, Array]:
        """The distinct bindings of `outer` joined with a step, and the binding behind each row."""
        key = (step, tuple(sorted(set(outer))))
        if key not in self._extended:
            table = self.template.table.project(outer)[0]
            origin = np.arange(table.rows)
            if step:
                tuples, starts, counts = step.find(table)
                check_rows(int(counts.sum()), step.mode)
                origin, answers = np.repeat(origin, counts), tuples[spans(starts, counts)]
                table = table.take(origin)
                table.columns |= {LOCAL + i: answers[:, p] for i, p in enumerate(step.outputs)}
            self._extended[key] = table, origin
        return self._extended[key]

    def truths(self, question: Question, table: Table) -> list[Truth]:
        about, args = question.about, question.args
        if isinstance(about, Comparison):
            return list(self._compared(about, args, table))
        try:
            return list(self._asked(about, args, table))
        except BackgroundError:
            if about.guessed:
                return []
            raise

    def _asked(self, mode: Mode, args: tuple[int | None, ...], table: Table) -> Iterator[Truth]:
        relation, constants = self.template.background.relation(mode), mode.positions(CONSTANT)
        bound = {p: table.columns[v] for p, v in enumerate(args) if v is not None}
        tuples, starts, counts = relation.find(
            tuple(bound), list(bound.values()), table.rows, mode.guessed
        )
        if not constants:
            yield Truth(Atom(relation, args), 1, np.flatnonzero(counts))
            return
        check_rows(int(counts.sum()), mode)
        values = tuples[spans(starts, counts)][:, list(constants)]
        groups = self._groups(values, np.repeat(np.arange(table.rows), counts), table)
        if relation.facts is None:
            groups = _checked(relation, mode, bound, groups, table.rows)
        for codes, rows in groups:
            named = dict(zip(constants, codes, strict=True))
            filled = tuple(~named[p] if p in named else arg for p, arg in enumerate(args))
            yield Truth(Atom(relation, filled), 1 + _choice(len(groups)), rows)

    def _groups(self, values: Array, rows: Array, table: Table) -> list[tuple[list[int], Array]]:
        """The commonest tuples of constants among `values`, each with its `rows`.

        A constant that one example alone has would only name that example.
        """
        key = keys(list(values.T), len(values))
        order = np.argsort(key, kind="stable")
        _, starts, counts = np.unique(key[order], return_index=True, return_counts=True)
        rows = rows[order]
        owner = table.owner[rows]
        low, high = np.minimum.reduceat(owner, starts), np.maximum.reduceat(owner, starts)
        kept = np.flatnonzero((low != high) | (low == SHARED))
        kept = kept[np.argsort(-counts[kept], kind="stable")[:_CONSTANTS]]
        groups = zip(values[order[starts[kept]]].tolist(), starts[kept], counts[kept], strict=True)
        return [
            (codes, rows[start : start + count])
            for codes, start, count in groups
            if all(map(self.symbols.can_be_constant, codes))
        ]

    def _compared(
        self, comparison: Comparison, args: tuple[int | None, ...], table: Table
    ) -> Iterator[Truth]:
        columns = [table.columns[v] for v in args if v is not None]
        if comparison is EQUALS and len(columns) == 2:
            yield Truth(Atom(EQUALS, args), 1.5, np.flatnonzero(columns[0] == columns[1]))
        elif comparison is EQUALS:
            groups = self._groups(columns[0][:, None], np.arange(table.rows), table)
            for (code,), rows in groups:
                yield Truth(Atom(EQUALS, (args[0], ~code)), _choice(len(groups)), rows)
        elif len(columns) == 2:
            left, right = map(self.symbols.numbers, columns)
            if not np.isnan(left + right).any():
                yield Truth(Atom(LESS, args), 2, np.flatnonzero(left < right))
        else:
            values = self.symbols.numbers(columns[0])
            guarded, cuts = bool(np.isnan(values).any()), thresholds.spread(values)
            for operator in (">=", "<"):
                yield from self._cut(Comparison(operator, guarded), args[0], values, cuts)

    def shifted(self, question: Question, atom: Atom, table: Table) -> Iterator[Truth]:
        """For a threshold's atom, the same test at cuts that the encoding may lack."""
        variable, cut = (*atom.args, None)[:2]
        if question.about is LESS and variable is not None and cut is not None and cut < 0:
            values = self.symbols.numbers(table.columns[variable])
            cuts = thresholds.around(values, self.symbols.values[~cut])
            yield from self._cut(atom.relation, variable, values, cuts)

    def _cut(
        self, comparison: Comparison, variable: int | None, values: Array, cuts: list[float]
    ) -> Iterator[Truth]:
        for cut, code in zip(cuts, self.symbols.encode(cuts).tolist(), strict=True):
            holds = values < cut if comparison.operator == "<" else values >= cut
            atom = Atom(comparison, (variable, ~code))
            yield Truth(atom, 1 + _choice(2 * len(cuts)), np.flatnonzero(holds))


def _choice(options: int) -> float:
    """What it costs to name one of some constants, in atoms."""
    return log2(1 + options) / BITS_PER_ATOM


def _combinations(choices: list[list[int | None]], own: list[int]) -> Iterator[tuple]:
    """The ways to choose one of each, with a variable of `own` and at most two outputs bound."""
    wanted = set(own)
    if all(map(wanted.isdisjoint, choices)):
        return
    optional = [p for p, choice in enumerate(choices) if None in choice]
    for filled in (c for size in range(3) for c in combinations(optional, size)):
        options = [
            c[1:] if p in filled else c[:1] if p in optional else c for p, c in enumerate(choices)
        ]
        for first, option in enumerate(options):
            if here := [v for v in option if v in wanted]:
                before = [[v for v in other if v not in wanted] for other in options[:first]]
                yield from islice(product(*before, here, *options[first + 1 :]), 2 * _QUESTIONS)


def _checked(
    relation: Relation,
    mode: Mode,
    bound: dict[int, Array],
    groups: list[tuple[list[int], Array]],
    n_rows: int,
) -> list[tuple[list[int], Array]]:
    """Ask a rule again with its constants bound, where that changes its answers.

    `at_least(X, X)` with an unbound second argument may only propose a constant, and a cut may
    hide answers. The exported clause calls it bound.
    """

    def ask(sample: list[tuple[list[int], Array]], rows: Array) -> Array:
        codes = np.array([codes for codes, _ in sample], dtype=np.int32).repeat(len(rows), axis=0)
        columns = {p: np.tile(column[rows], len(sample)) for p, column in bound.items()}
        columns |= dict(zip(mode.positions(CONSTANT), codes.T, strict=True))
        positions = tuple(sorted(columns))
        counts = relation.find(
            positions, [columns[p] for p in positions], len(codes), mode.guessed
        )[2]
        return counts.reshape(len(sample), len(rows)) > 0

    def spread(items: Any, most: int) -> Any:
        return items[:: 1 + (len(items) - 1) // most]

    if not groups:
        return groups
    sample, rows = spread(groups, 50), spread(np.arange(n_rows), 100)
    if np.array_equal(ask(sample, rows), [np.isin(rows, found) for _, found in sample]):
        return groups
    groups = spread(groups, max(16, _CHECKED_CALLS // n_rows))
    holds = ask(groups, np.arange(n_rows))
    return [(codes, np.flatnonzero(row)) for (codes, _), row in zip(groups, holds, strict=True)]
