"""The variable Herbrand base of a template: its well-typed atoms, and where each is true.

A *schema* stands for a few atoms that one pass over the bindings decides: `colour(C, #)` for
every colour, or `X >= #` for every threshold. A *folded* schema first takes a step of its own, as
in `has_car(T, Local), long(Local)`, and asks whether any answer of the step passes.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, islice, product
from math import log2
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from nesy.induction.encoding.background import Array, BackgroundError, Relation, join, row_keys
from nesy.induction.encoding.template import LOCAL, SHARED, Atom, Bindings, JoinStep, Template
from nesy.induction.modes import CONSTANT, INPUT, OUTPUT, Mode, Place, fits
from nesy.terms import Term
from nesy.thresholds import Gap, between, by_count, gaps, gaps_around

BITS_PER_ATOM = 3.3
"""Costs are in atoms; this converts the bits that name a constant or an exception.

At 1, noisy-zendo2-10 falls from 88% to 82%.
"""

_SCHEMAS = 2500
_CONSTANTS = 5000
_CUTS = 16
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


class Schema(NamedTuple):
    size: int
    step: JoinStep | None
    about: Mode | Comparison
    args: tuple[int | None, ...]
    """None stands for `_`, or for the constants."""
    plain: bool
    """Spelt out by the modes, not added by nesy."""
    outer: tuple[int, ...]
    """The template's variables that the answer depends on."""


class Extension(NamedTuple):
    """An atom, its cost, and the rows where it holds."""

    atom: Atom
    cost: float
    rows: Array


class HerbrandBase:
    def __init__(self, template: Template) -> None:
        self.template, self.symbols = template, template.background.symbols
        self._extended: dict[Any, tuple[Bindings, Array]] = {}
        self._own_steps: dict[JoinStep, JoinStep] = {}
        body, head = template.bias.body, template.bias.head
        self._key_types = {mode.places[p].type for mode in body for p in mode.positions(INPUT)}
        self._head_types = {place.type for place in head.places}

    def schemas(self) -> list[Schema]:
        """The simplest schemas, simplest first."""
        template = self.template
        places = dict(enumerate(template.places))
        found = list(self._schemas(None, places, template.bindings))
        for step in sorted(template.foldable, key=lambda step: step.needs.bit_count()):
            found = sorted(found, key=attrgetter("size"))[:_SCHEMAS]
            if len(found) == _SCHEMAS and found[-1].size <= step.needs.bit_count() + 1:
                break
            own = {LOCAL + i: step.mode.places[p] for i, p in enumerate(step.outputs)}
            found += self._schemas(step, places | own, self.joined(step, step.inputs)[0])
        return sorted(found, key=attrgetter("size"))[:_SCHEMAS]

    def _schemas(
        self, step: JoinStep | None, places: dict[int, Place], bindings: Bindings
    ) -> Iterator[Schema]:
        template, seen = self.template, set()

        def schema(about: Any, args: tuple[int | None, ...], plain: bool = False) -> Schema:
            mentioned = [v for v in args if v is not None and v < LOCAL]
            outer = tuple(sorted({*mentioned, *(step.inputs if step else ())}))
            closes = min(mentioned, default=LOCAL) < len(template.bias.head.places)
            size = template.needs_of(outer).bit_count() + 1 + bool(step) - closes
            return Schema(size, step, about, args, plain, outer)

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
                if (key := (mode.key, args, constants, mode.negated)) not in seen:
                    seen.add(key)
                    yield schema(mode, args, plain=not (mode.guessed and constants))
        quantities = {v for v in own if self._is_quantity(v, places[v], step, bindings)}
        for v in own:
            if places[v].kind == CONSTANT or self._may_be_named(v, places[v], step):
                yield schema(EQUALS, (v, None), plain=places[v].kind == CONSTANT)
            if v in quantities:
                yield schema(LESS, (v, None))
        for u, v in combinations(places, 2):
            if v in own and places[u].type == places[v].type and not template.bias.ground:
                yield schema(EQUALS, (u, v))
                if v in quantities:
                    yield schema(LESS, (u, v))
                    yield schema(LESS, (v, u))

    def _may_be_named(self, variable: int, place: Place, step: JoinStep | None) -> bool:
        """Whether to try constants for a variable that no # mode stands in for."""
        if place.type not in self.template.bias.constant_types:
            return False
        step = step or self.template.origins[variable]
        return step is None or len(step.outputs) > 1

    def _is_quantity(
        self, variable: int, place: Place, step: JoinStep | None, bindings: Bindings
    ) -> bool:
        """Whether a variable holds numbers that measure something, rather than name it."""
        template = self.template
        if step:
            codes = bindings.columns[variable]
        else:
            origin = template.origins[variable]
            related = [variable, *(origin.inputs if origin else ())]
            codes = bindings.project(related)[0].columns[variable]
        values = self.symbols.numbers(codes)
        values = values[~np.isnan(values)]
        if 2 * len(values) <= len(codes) or len(distinct := np.unique(values)) < 2:
            return False
        if place.type not in self._key_types or (values % 1).any():
            return True
        if self._are_keys(np.unique(codes), place.type):
            return False
        if place.type in self._head_types:
            return not any(
                template.background.relation(mode).facts is not None
                for mode in template.bias.body
                if any(fits(other.type, place.type) for other in mode.places)
            )
        return len(distinct) < len(values)

    def _are_keys(self, codes: Array, type_: str) -> bool:
        """Whether facts describe most of some values. A mere list of them all does not count."""
        described = np.zeros(len(codes), dtype=bool)
        for mode in self.template.bias.body:
            facts = self.template.background.relation(mode).facts
            for p in mode.positions(INPUT):
                if facts is not None and mode.places[p].type == type_ and not (mode.guessed and p):
                    listed = np.isin(codes, facts[:, p])
                    described |= listed & (len(mode.places) > 1 or not listed.all())
        return bool(described.mean() > 0.5)

    def joined(self, step: JoinStep | None, outer: tuple[int, ...]) -> tuple[Bindings, Array]:
        """The distinct bindings of `outer` joined with a step, and the binding behind each row."""
        key = (step, tuple(sorted(set(outer))))
        if key not in self._extended:
            bindings = self.template.bindings.project(outer)[0]
            origin = np.arange(bindings.rows)
            if step:
                origin, answers = join(step.mode, *step.find(bindings))
                bindings = bindings.take(origin)
                bindings.columns |= {LOCAL + i: answers[:, p] for i, p in enumerate(step.outputs)}
            self._extended[key] = bindings, origin
        return self._extended[key]

    def holds(self, schema: Schema, atom: Atom) -> Array:
        """Whether an atom of a schema holds for each binding of its variables.

        The schema may be that of a template with the same steps, over another background.
        """
        background, step = self.template.background, schema.step
        if step and step not in self._own_steps:
            self._own_steps[step] = replace(step, relation=background.relation(step.mode))
        bindings, origin = self.joined(step and self._own_steps[step], schema.outer)
        columns = {
            p: bindings.columns[arg] if arg >= 0 else np.full(bindings.rows, ~arg)
            for p, arg in enumerate(atom.args)
            if arg is not None
        }
        if isinstance(schema.about, Mode):
            relation, values = background.relation(schema.about), list(columns.values())
            true = relation.find(tuple(columns), values, bindings.rows, False)[2] > 0
        elif atom.relation is EQUALS:
            true = columns[0] == columns[1]
        else:
            left, right = map(self.symbols.numbers, columns.values())
            true = left < right if atom.relation.operator == "<" else left >= right
        count = self.template.bindings.project(schema.outer)[0].rows
        return np.bincount(origin[true], minlength=count) > 0

    def extensions(self, schema: Schema, bindings: Bindings) -> list[Extension]:
        about, args = schema.about, schema.args
        if isinstance(about, Comparison):
            return list(self._compared(about, args, bindings))
        try:
            return list(self._asked(about, args, bindings))
        except BackgroundError:
            if about.guessed or about.lazy:
                return []
            raise

    def _asked(
        self, mode: Mode, args: tuple[int | None, ...], bindings: Bindings
    ) -> Iterator[Extension]:
        relation, constants = self.template.background.relation(mode), mode.positions(CONSTANT)
        bound = {p: bindings.columns[v] for p, v in enumerate(args) if v is not None}
        try:
            found = relation.find(tuple(bound), list(bound.values()), bindings.rows, mode.guessed)
        except BackgroundError:
            if len(constants) != 1 or not bound or mode.guessed or mode.lazy:
                raise
            groups = self._candidates(mode.places[constants[0]], bound[max(bound)])
        else:
            if not constants:
                yield Extension(Atom(relation, args), 1, np.flatnonzero(found[2]))
                return
            origin, answers = join(mode, *found)
            groups = self._groups(answers[:, list(constants)], origin, bindings)
        if relation.facts is None:
            groups = _checked(relation, mode, bound, groups, bindings.rows)
        for codes, rows in groups:
            named = dict(zip(constants, codes, strict=True))
            filled = tuple(~named[p] if p in named else arg for p, arg in enumerate(args))
            yield Extension(Atom(relation, filled), 1 + choice(len(groups)), rows)

    def _candidates(self, place: Place, inputs: Array) -> list[tuple[list[int], Array]]:
        """Constants for a test that cannot propose any, as in `+age >= #age`, with no rows yet.

        They are the facts of the type's own predicate, or else the values of an input.
        """
        listed = self.template.background.relation(Mode.flat(place.type, [place])).facts
        codes = np.unique(inputs if listed is None else listed).tolist()
        return [([code], inputs[:0]) for code in codes if self.symbols.can_be_constant(code)]

    def _groups(
        self, values: Array, rows: Array, bindings: Bindings
    ) -> list[tuple[list[int], Array]]:
        """The commonest tuples of constants among `values`, each with its `rows`.

        A constant that one example alone has would only name that example.
        """
        key = row_keys(values)
        order = np.argsort(key, kind="stable")
        _, starts, counts = np.unique(key[order], return_index=True, return_counts=True)
        rows = rows[order]
        owner = bindings.owner[rows]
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
        self, comparison: Comparison, args: tuple[int | None, ...], bindings: Bindings
    ) -> Iterator[Extension]:
        columns = [bindings.columns[v] for v in args if v is not None]
        if comparison is EQUALS and len(columns) == 2:
            yield Extension(Atom(EQUALS, args), 1.5, np.flatnonzero(columns[0] == columns[1]))
        elif comparison is EQUALS:
            groups = self._groups(columns[0][:, None], np.arange(bindings.rows), bindings)
            for (code,), rows in groups:
                yield Extension(Atom(EQUALS, (args[0], ~code)), choice(len(groups)), rows)
        elif len(columns) == 2:
            left, right = map(self.symbols.numbers, columns)
            if not np.isnan(left + right).any():
                yield Extension(Atom(LESS, args), 2, np.flatnonzero(left < right))
        else:
            values = self.symbols.numbers(columns[0])
            guarded, cuts = bool(np.isnan(values).any()), _cuts(gaps(values, _CUTS, by_count))
            for operator in (">=", "<"):
                yield from self._cut(Comparison(operator, guarded), args[0], values, cuts)

    def shifted(self, schema: Schema, atom: Atom, bindings: Bindings) -> Iterator[Extension]:
        """For a threshold's atom, the same test at cuts that the encoding may lack."""
        variable, cut = (*atom.args, None)[:2]
        if schema.about is LESS and variable is not None and cut is not None and cut < 0:
            values = self.symbols.numbers(bindings.columns[variable])
            cuts = _cuts(gaps_around(values, _CUTS, self.symbols.values[~cut]))
            yield from self._cut(atom.relation, variable, values, cuts)

    def _cut(
        self, comparison: Comparison, variable: int | None, values: Array, cuts: list[float]
    ) -> Iterator[Extension]:
        for cut, code in zip(cuts, self.symbols.encode(cuts).tolist(), strict=True):
            holds = values < cut if comparison.operator == "<" else values >= cut
            atom = Atom(comparison, (variable, ~code))
            yield Extension(atom, 1 + choice(2 * len(cuts)), np.flatnonzero(holds))


def _cuts(gaps: list[Gap]) -> list[float]:
    """The numbers for `X >= Cut`: integers where they can be, so 4 and not 3.5 between 3 and 4."""
    cuts = (hi if hi == lo + 1 and hi.is_integer() else between(lo, hi, hi) for lo, hi in gaps)
    return [int(cut) if cut.is_integer() else cut for cut in cuts]


def choice(options: int) -> float:
    """What it costs to name one of some constants, in atoms."""
    return log2(1 + options) / BITS_PER_ATOM


def spaced(items: Any, most: int) -> Any:
    """At most so many of the items, evenly apart."""
    return items[:: 1 + max(len(items) - 1, 0) // most]


def _combinations(choices: list[list[int | None]], own: list[int]) -> Iterator[tuple]:
    """The ways to choose one of each, with a variable of `own` and at most two outputs bound."""
    wanted = set(own)
    if all(map(wanted.isdisjoint, choices)):
        return
    optional = [p for p, each in enumerate(choices) if None in each]
    for filled in (c for size in range(3) for c in combinations(optional, size)):
        options = [
            c[1:] if p in filled else c[:1] if p in optional else c for p, c in enumerate(choices)
        ]
        for first, option in enumerate(options):
            if here := [v for v in option if v in wanted]:
                before = [[v for v in other if v not in wanted] for other in options[:first]]
                yield from islice(product(*before, here, *options[first + 1 :]), 2 * _SCHEMAS)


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

    if not groups:
        return groups
    sample, rows = spaced(groups, 50), spaced(np.arange(n_rows), 100)
    if np.array_equal(ask(sample, rows), [np.isin(rows, found) for _, found in sample]):
        return groups
    groups = spaced(groups, max(16, _CHECKED_CALLS // n_rows))
    holds = ask(groups, np.arange(n_rows))
    return [(codes, np.flatnonzero(row)) for (codes, _), row in zip(groups, holds, strict=True)]
