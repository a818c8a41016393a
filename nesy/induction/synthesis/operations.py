"""The operations that a task's modes allow, with constants, comparisons and invented predicates."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from nesy.induction.encoding.background import Background
from nesy.induction.examples import Tuples
from nesy.induction.modes import (
    ANY,
    CONSTANT,
    INPUT,
    OUTPUT,
    Bias,
    Mode,
    Place,
    fill,
    indicator,
    slot,
)
from nesy.induction.synthesis.language import Operation
from nesy.percepts import Percept, names_image
from nesy.terms import Term, subterms

_IN, _OUT = Place(INPUT, ANY), Place(OUTPUT, ANY)
_SAMPLE = 200  # positives
_MOST_CONSTANTS = 12
_MOST_UNIONS = 12

EQUAL = Operation(Term("=", slot(0), slot(1)), (_IN, _IN))
AT_MOST = Operation(Term("=<", slot(0), slot(1)), (_IN, _IN))
BELOW = Operation(Term("<", slot(0), slot(1)), (_IN, _IN), 0)
POSITIVE = Operation(Term(">", slot(0), 0), (_IN,), 0)
COPY = Operation(EQUAL.goal, (_IN, _OUT))
BUILT_IN = (EQUAL, AT_MOST, BELOW, POSITIVE, COPY)
_SUCCESSOR, _SIGNED_SUCCESSOR = (
    [Operation(goal, places) for places in ((_IN, _OUT), (_OUT, _IN))]
    for goal in (Term("succ", slot(0), slot(1)), Term("plus", slot(0), 1, slot(1)))
)
_PLUS = Operation(Term("plus", slot(0), slot(1), slot(2)), (_IN, _IN, _OUT))
ARITHMETIC = (*_SUCCESSOR, *_SIGNED_SUCCESSOR, _PLUS)


def operations(
    background: Background, bias: Bias, pos: Tuples, allowed: frozenset[str]
) -> list[Operation]:
    parts = [part for row in pos[:_SAMPLE] for arg in row for part in _parts(arg)]
    common = _commonest(parts)
    modes = [mode for mode in bias.body if not mode.negated and not mode.lazy]
    found = [each for mode in modes for each in _of_mode(background, bias, mode, common)]
    found += [_test(each) for each in found if [p.kind for p in each.places] == [OUTPUT]]
    if allowed:
        found += islice(_unions(found, "invention" in bias.enabled), _MOST_UNIONS)
    constants: list[Any] = [[], 0, 1]
    for at in bias.head.positions(CONSTANT):
        constants += _commonest(row[at] for row in pos if isinstance(row[at], str))
    if bias.inferred:
        found += _structures(pos[:_SAMPLE])
        constants += common
    if on_integers(background, bias, pos):
        signed = min(_integers(pos)) < 0
        offered = *(_SIGNED_SUCCESSOR if signed else _SUCCESSOR), _PLUS  # succ/2 throws below zero
        found += (each for each in offered if indicator(each.goal) != bias.head.indicator)
    for value in constants:
        size = 1 if value in ([], 0, 1) else 2
        constant = Operation(Term("=", slot(0), value), (_OUT,), size)
        found += [constant, _test(constant)]
    return list({(repr(each.goal), each.places): each for each in reversed(found)}.values())[::-1]


def on_integers(background: Background, bias: Bias, pos: Tuples) -> bool:
    """Whether there are no modes, and the examples hold integers that may be quantities.

    Beside mere names an integer is an attribute, and where a table holds numbers it may be a key.
    In or beside a list or a term it may always be a count.
    """
    if not bias.inferred:
        return False
    if is_structured(pos):
        return any(True for _ in _integers(pos))
    tables = (background.relation(mode).facts for mode in bias.body if len(mode.places) > 1)
    return all(type(arg) is int for arg in pos[0]) and all(
        facts is None or np.isnan(background.symbols.numbers(facts)).all() for facts in tables
    )


def is_structured(pos: Tuples) -> bool:
    """Whether the examples hold lists or terms. A flat theory sees only so far into those."""
    return any(isinstance(arg, Term | list) for row in pos[:_SAMPLE] for arg in row)


def _integers(pos: Tuples) -> Iterator[int]:
    return (part for row in pos[:_SAMPLE] for part in subterms([*row]) if type(part) is int)


def _test(generator: Operation) -> Operation:
    return replace(generator, places=(replace(generator.places[0], kind=INPUT),))


def _parts(term: Any) -> list[Any]:
    """The names and integers inside a structure."""
    inside = subterms(term) if isinstance(term, Term | list) else ()
    return [part for part in inside if type(part) in (str, int) and not names_image(part)]


def _commonest(values: Iterable[Any]) -> list[Any]:
    counts = Counter(value for value in values if type(value) in (str, int, float))
    return [value for value, count in counts.most_common(_MOST_CONSTANTS) if count > 1]


def _of_mode(background: Background, bias: Bias, mode: Mode, common: list[Any]) -> list[Operation]:
    """A mode with each choice of its constants. An inferred one is tried in every direction."""
    facts = background.relation(mode).facts
    table, fixed = facts is not None, mode.positions(CONSTANT)
    places = [Place(p.kind, ANY if mode.guessed else p.type) for p in mode.places]
    if bias.inferred and not fixed and len(places) <= 4:
        patterns = product((_IN, _OUT), repeat=len(places))
        usable = (each for each in patterns if _IN in each or len(each) == 1)
        return [Operation(mode.goal, each, 1, table) for each in usable]
    if not fixed:
        return [Operation(mode.goal, tuple(places), 1, table)]
    if mode.guessed:
        return []
    choices: Iterable[tuple[Any, ...]]
    if facts is None:
        choices = product(dict.fromkeys([*common, *range(11)]), repeat=len(fixed))
    else:
        counts = Counter(map(tuple, facts[:, list(fixed)].tolist()))
        symbols = background.symbols
        choices = (
            tuple(symbols.values[code] for code in codes)
            for codes, _ in counts.most_common()
            if all(map(symbols.can_be_constant, codes))
        )
    free = [at for at in range(len(places)) if at not in fixed]
    slots = {at: slot(number) for number, at in enumerate(free)}
    goals = (
        fill(mode.goal, [slots.get(at) or values[fixed.index(at)] for at in range(len(places))])
        for values in islice(choices, 2 * _MOST_CONSTANTS)
    )
    return [Operation(goal, tuple(places[at] for at in free), 1, table) for goal in goals]


def _structures(pos: Tuples) -> Iterator[Operation]:
    """Taking apart, and building, each kind of structure in the examples."""
    seen: dict[tuple[str, int], list[Any]] = {}
    for part in (part for row in pos for arg in row for part in subterms(arg)):
        if isinstance(part, Term):
            seen.setdefault((part.name, len(part.args)), []).append(part.args)
        elif isinstance(part, list):
            seen.setdefault(("[|]", 2), []).extend((each, part) for each in part)
    for (name, arity), parts in islice(seen.items(), _MOST_CONSTANTS):
        goal = Term("=", slot(0), Term(name, *map(slot, range(1, arity + 1))))
        shapes = tuple(frozenset(map(_shape, column)) for column in zip(*parts, strict=True))
        yield Operation(goal, (_IN, *[_OUT] * arity))
        yield Operation(goal, (_OUT, *[_IN] * arity), shapes=shapes)


def _shape(term: Any) -> str:
    """As in `Value.shapes`, where every list has that of the empty one."""
    known = {int: "number", float: "number", list: "nil", Term: "compound", Percept: "percept"}
    return next((shape for kind, shape in known.items() if isinstance(term, kind)), "atom")


def _unions(found: list[Operation], of_rules: bool) -> Iterator[Operation]:
    """Two binary relations of one signature as one, and a relation together with its converse."""
    relations = [
        each
        for each in found
        if sorted(place.kind for place in each.places) == [INPUT, OUTPUT]
        and (each.table or of_rules)
    ]
    for one, other in combinations(relations, 2):
        if one.places == other.places and one.goal != other.goal:
            goal = Term(";", one.goal, other.goal)
            yield Operation(goal, one.places, 1, one.table and other.table, invented=True)
    for one in relations:
        alike = len({place.type for place in one.places}) == 1
        if one.table and alike and [place.kind for place in one.places] == [INPUT, OUTPUT]:
            goal = Term(";", one.goal, fill(one.goal, [slot(1), slot(0)]))
            yield Operation(goal, one.places, 1, table=True, invented=True)
