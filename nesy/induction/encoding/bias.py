"""Completing the language of the clauses: types from the facts, directions and constants."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from nesy.errors import LoadError, suggestion
from nesy.induction.declarations import NEGATIONS, declared_modes, is_aleph
from nesy.induction.encoding.background import Array, Background
from nesy.induction.encoding.types import Column, column_types
from nesy.induction.examples import split_target
from nesy.induction.modes import (
    ANY,
    CONSTANT,
    INPUT,
    OUTPUT,
    Bias,
    Mode,
    PartialBias,
    Place,
    Predicate,
    fits,
    indicator,
)
from nesy.terms import Term

_PERCEPT, _LABEL = Term("+", "percept"), Term("-", "label")
_NOT_BACKGROUND = {
    "pos/1",
    "neg/1",
    "modeh/2",
    "modeb/2",
    "determination/2",
    "set/2",
    "hypothesis/3",
}


def bias_for(background: Background, target: str, modes: Any, examples: Array) -> Bias:
    """The language from Popper's bias, from modes, or else from the program itself."""
    if isinstance(modes, PartialBias):
        return _completed(background, modes, examples)
    head, body, determined, notes = declared_modes(background.program, target, modes)
    name, arity = split_target(target)
    if not body:
        kinds = tuple(place.kind for place in head.places) if head else None
        own, inferred = _own(background, target, determined)
        found = PartialBias(Predicate(name, arity, kinds=kinds), own, (*notes, *inferred))
        return replace(_completed(background, found, examples), inferred=True)
    recursive = tuple(mode for mode in body if mode.indicator == target)
    undefined = [m for m in body if m.indicator != target and background.kind(m) == "undefined"]
    for mode in {mode.indicator: mode for mode in undefined}.values():
        notes.append(f"{mode.where}: the mode {mode} is {_undefined(background, mode)}")
        if not is_aleph(background.program):
            raise LoadError(notes[-1])
    body, circular = _without_target(background, target, [m for m in body if m not in undefined])
    if head is None:
        head = _head_among(background, name, body, examples)
        notes.append(f"No modeh for {target} was given, so {head} was assumed.")
    notes += circular + _unreachable(head, [*body, *recursive])
    enabled = frozenset(["recursion"] if recursive else [])
    return Bias(head, tuple(body), notes=tuple(notes), recursive=recursive, enabled=enabled)


def _unreachable(head: Mode, body: list[Mode]) -> list[str]:
    """A note on the modes with an input that no variable has the type for."""
    types = {place.type for place in head.places}

    def callable_(mode: Mode) -> bool:
        inputs = (mode.places[p].type for p in mode.positions(INPUT))
        return all(any(fits(wanted, type_) for type_ in types) for wanted in inputs)

    while ready := list(filter(callable_, body)):
        types |= {mode.places[p].type for mode in ready for p in mode.positions(OUTPUT)}
        body = [mode for mode in body if mode not in ready]
    modes = ", ".join(map(str, body))
    return [f"Not used, as no variable has the type of an input: {modes}."] if body else []


def grounded(bias: Bias) -> Bias:
    """The paper's ground encoding: a constant wherever a clause would have a new variable."""

    def ground(mode: Mode) -> Mode:
        places = (Place(CONSTANT, p.type) if p.kind == OUTPUT else p for p in mode.places)
        return replace(mode, places=tuple(places))

    body = dict.fromkeys(map(ground, bias.body))
    types = frozenset(place.type for place in bias.head.places)
    return replace(bias, body=tuple(body), constant_types=types, ground=True)


def _undefined(background: Background, mode: Mode) -> str:
    near = suggestion(mode.indicator, background.predicates())
    return f"for {mode.indicator}, which the background does not define.{near}"


def _without_target(
    background: Background, target: str, body: list[Mode]
) -> tuple[list[Mode], list[str]]:
    """The modes that cannot call the target, whose old theory would otherwise leak in."""
    indicators = dict.fromkeys(mode.indicator for mode in body)
    circular = [p for p in indicators if target in (p, *background.predicates(p))]
    notes = [f"{p} calls {target}, so it was not used." for p in circular if p != target]
    return [mode for mode in body if mode.indicator not in circular], notes


def _own(
    background: Background, target: str, determined: dict[str, Predicate]
) -> tuple[tuple[Predicate, ...], tuple[str, ...]]:
    """The predicates that are determined, or else those that are safe to try, and a note of it."""
    notes = ["No body modes were given, so the types were inferred from the facts."]
    if determined:
        return tuple(p for p in determined.values() if p.indicator not in NEGATIONS), tuple(notes)
    found, skipped = [], []
    for own in background.predicates().values():
        if own.indicator in (*_NOT_BACKGROUND, target) or not own.arity:
            continue
        reads_examples = background.predicates(own.indicator).keys() & {"pos/1", "neg/1"}
        if reads_examples or background.ask("effects", own.name, own.arity):
            skipped.append(own.indicator)
        else:
            found.append(own)
    if skipped:
        notes.append(
            f"Not used, as they have side effects or read the examples: {', '.join(skipped)}."
        )
    return tuple(found), tuple(notes)


def _head_among(background: Background, name: str, body: list[Mode], examples: Array) -> Mode:
    """A head whose each argument has the body's type that shares the most values with it."""
    places = []
    for column in examples.T:
        shared: Counter[str] = Counter({ANY: 0})
        for mode in body:
            if (facts := background.sample(mode)) is None:
                continue
            for position, place in enumerate(mode.places):
                overlap = len(np.intersect1d(column, facts[:, position]))
                shared[place.type] = max(shared[place.type], overlap)
        places.append(Place(INPUT, shared.most_common(1)[0][0]))
    return Mode.flat(name, places)


def _completed(background: Background, partial: PartialBias, examples: Array) -> Bias:
    head, notes = partial.head, list(partial.notes)
    untyped = {s: s.mode([ANY] * s.arity) for s in partial.body}
    for predicate, mode in list(untyped.items()):
        if background.kind(mode) == "undefined" and mode.indicator != head.indicator:
            notes.append(f"{predicate.where}: the declaration is {_undefined(background, mode)}")
            del untyped[predicate]
    usable, circular = _without_target(background, head.indicator, list(untyped.values()))
    body = [predicate for predicate, mode in untyped.items() if mode in usable]
    types = _types(background, head, body, examples)
    taken = {type_ for predicate in body for type_ in types[predicate]}
    head_mode = _with_classes(head.mode(types[head]), taken, examples, background)
    constant_types = frozenset(taken - {ANY, *types[head]})
    modes = [
        variant
        for predicate in body
        for mode in _directed(background, predicate, types[predicate])
        for variant in _with_constants(mode, constant_types)
    ]
    bias = Bias(head_mode, tuple(modes), partial.closed_types, constant_types, (*notes, *circular))
    recursive = any(predicate.indicator == head.indicator for predicate in partial.body)
    return replace(bias, enabled=partial.enabled.union(["recursion"] * recursive))


def _with_classes(head: Mode, taken: set[str], examples: Array, background: Background) -> Mode:
    """An argument with few values that no body predicate takes is a class: a constant to learn."""
    places = list(head.places)
    for position, place in enumerate(places):
        values = [background.symbols.values[code] for code in np.unique(examples[:, position])]
        few = len(values) <= min(len(examples) / 3, 100) and len(places) > 1
        if few and place.type not in taken and all(isinstance(v, str | int) for v in values):
            places[position] = Place(CONSTANT, place.type)
    return replace(head, places=tuple(places))


def _types(
    background: Background, head: Predicate, body: list[Predicate], examples: Array
) -> dict[Predicate, tuple[str, ...]]:
    """The declared types, and for the rest those that the values suggest."""
    if all(predicate.types for predicate in (head, *body)):
        return {predicate: predicate.types or () for predicate in (head, *body)}
    tables = {s: background.sample(s.mode([ANY] * s.arity)) for s in body} | {head: examples}
    neural, columns = dict(_neural_arguments(background)), {}
    for predicate in (head, *body):
        tuples = tables[predicate]
        unknown = neural.get(predicate.indicator, [None] * predicate.arity)
        values = unknown if tuples is None else list(tuples.T)
        columns[predicate] = [
            Column(
                f"{predicate.name}_{p + 1}",
                predicate.types[p] if predicate.types else None,
                codes,
                joins=predicate is head or predicate.arity == 1,
            )
            for p, codes in enumerate(values)
        ]
    types = column_types([c for group in columns.values() for c in group], background.symbols)
    return {predicate: tuple(types[c] for c in group) for predicate, group in columns.items()}


def _neural_arguments(background: Background) -> Iterator[tuple[str, list[Any]]]:
    """The values of each neural predicate's arguments: the percepts seen so far, and its labels."""
    symbols = background.symbols
    for declaration, _ in background.program.declarations("neural"):
        spec, labels = declaration.args
        if spec.name == "/":
            spec = Term(spec.args[0], *[_PERCEPT] * (spec.args[1] - 1), _LABEL)
        if isinstance(labels, Term):  # between(Low, High)
            labels = range(labels.args[0], labels.args[1] + 1)
        percepts = [code for code in range(len(symbols.values)) if symbols.is_percept(code)]
        known = {_PERCEPT: np.array(percepts, dtype=np.int32), _LABEL: symbols.encode(labels)}
        yield indicator(spec), [known.get(a) if isinstance(a, Term) else None for a in spec.args]


def _directed(background: Background, predicate: Predicate, types: tuple[str, ...]) -> list[Mode]:
    """The declared direction, or each that the predicate may be able to run in."""
    mode = predicate.mode(types)
    if predicate.kinds:
        return [mode if predicate.types else replace(mode, guessed=True)]
    facts, positions = background.relation(mode).facts, range(predicate.arity)
    if facts is None and ANY in types:
        choices = [tuple(positions), tuple(positions[:-1])][: 1 + (predicate.arity > 1)]
    else:
        fewest = int(facts is None or len(facts) > 1)  # a lone fact names a constant
        sizes = range(fewest, min(max(predicate.arity - 1, 1), 2) + 1)
        choices = [inputs for size in sizes for inputs in combinations(positions, size)]
        if facts is None:
            choices += [tuple(positions[:-1]), tuple(positions)]
    kinds = dict.fromkeys(tuple(INPUT if p in c else OUTPUT for p in positions) for c in choices)
    return [mode.with_kinds(pattern) for pattern in kinds]


def _with_constants(mode: Mode, constant_types: frozenset[str]) -> list[Mode]:
    outputs = mode.positions(OUTPUT)
    if not 0 < len(outputs) <= 2 or any(mode.places[p].type not in constant_types for p in outputs):
        return [mode]
    return [mode, mode.with_kinds(INPUT if p.kind == INPUT else CONSTANT for p in mode.places)]
