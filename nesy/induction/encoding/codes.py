"""Examples as arrays of codes: checked, compared, and completed by sampled negatives."""

from collections.abc import Iterable
from itertools import chain, product
from math import prod
from typing import Any

import numpy as np

from nesy.errors import NesyError
from nesy.induction.declarations import is_sample
from nesy.induction.encoding.background import Array, Background, distinct, row_keys
from nesy.induction.examples import as_tuples, split_target
from nesy.induction.modes import EITHER, INPUT, Bias, Mode, goal_of
from nesy.percepts import Percept
from nesy.prolog import codec, write
from nesy.terms import Var, subterms

_RIVALS = 12  # wrong outputs for each input
_NEGATIVES_EACH, _FEWEST_NEGATIVES = 4, 1000


def encode(background: Background, target: str, given: Iterable[Any]) -> Array:
    """The distinct examples as codes, [examples, arity], in their given order."""
    return distinct(encode_each(background, target, given))


def encode_each(background: Background, target: str, given: Iterable[Any]) -> Array:
    symbols, examples = background.symbols, as_tuples(target, given)
    percepts: list[Percept] = []
    arguments = codec.decode(codec.encode(list(chain.from_iterable(examples)), percepts))
    codes = symbols.encode(arguments).reshape(len(examples), split_target(target)[1])
    for code in np.unique(codes).tolist():
        if any(isinstance(part, Var) for part in subterms(symbols.values[code])):
            shown = show(background, target, codes[(codes == code).any(axis=1)][0])
            raise NesyError(
                f"The example {shown} holds a variable. Quote an atom that starts with a capital."
            )
    return codes


def among(examples: Array, others: Array) -> Array:
    return np.isin(row_keys(examples), row_keys(others))


def decode(background: Background, examples: Array) -> list[tuple[Any, ...]]:
    values = background.symbols.values
    return list(zip(*([values[c] for c in column] for column in examples.T.tolist()), strict=True))


def show(background: Background, target: str, example: Array) -> str:
    return write(goal_of(split_target(target)[0], decode(background, example[None])[0]))


def check_disjoint(background: Background, target: str, pos: Array, neg: Array) -> None:
    both = pos[among(pos, neg)]
    if len(both):
        more = f" (as are {len(both) - 1:,} more)" if len(both) > 1 else ""
        raise NesyError(
            f"{show(background, target, both[0])} is both a positive and a negative example{more}. "
            "Remove it from one of the two."
        )


def closed_world(background: Background, bias: Bias, pos: Array, rng: np.random.Generator) -> Array:
    """Negatives, on the assumption that whatever is not a positive example is false."""
    inputs = list(bias.head.positions(INPUT))
    outputs = [p for p in range(pos.shape[1]) if p not in inputs]
    domains = [_domain(background, bias, pos, position) for position in range(pos.shape[1])]
    if inputs and outputs:
        seen = distinct(pos[:, outputs])
        if len(seen) < _RIVALS:
            seen = distinct(
                np.concatenate([seen, _tuples([domains[p] for p in outputs], _RIVALS, rng)])
            )
        rivals = [rng.permutation(len(seen))[: _RIVALS + 1] for _ in pos]
        drawn = pos.repeat(len(rivals[0]), axis=0)
        drawn[:, outputs] = seen[np.concatenate(rivals)]
    else:
        wanted = max(_NEGATIVES_EACH * len(pos), _FEWEST_NEGATIVES)
        near = pos[rng.integers(len(pos), size=wanted // 2)]
        changed = rng.integers(pos.shape[1], size=len(near))
        for position, domain in enumerate(domains):
            near[changed == position, position] = rng.choice(domain, (changed == position).sum())
        drawn = np.concatenate([near, _tuples(domains, wanted, rng)])
        if is_sample(background.program):  # many of these are true, so they must not outweigh
            drawn = rng.permutation(drawn[len(near) :])
            drawn = drawn[~among(drawn, pos)][: len(pos)]
    return distinct(drawn[~among(drawn, pos)])


def _tuples(domains: list[Array], most: int, rng: np.random.Generator) -> Array:
    """Every tuple over the domains, or a sample if they are too many."""
    if prod(map(len, domains)) <= most:
        return np.array(list(product(*domains)), dtype=np.int32)
    return np.stack([rng.choice(domain, most) for domain in domains], axis=1)


def _domain(background: Background, bias: Bias, pos: Array, position: int) -> Array:
    """The values of a head argument's type, in the examples and in the facts."""
    type_ = bias.head.places[position].type
    types = {type_, *type_.split(EITHER)}
    tables = [(bias.head, pos), *((m, background.relation(m).facts) for m in bias.body)]

    if is_sample(background.program):  # Aleph draws from the type's own predicate
        named = Mode.flat(type_, [bias.head.places[position]])
        if background.kind(named) != "undefined":
            tables.append((named, background.sample(named)))

    def values(tables: Iterable[tuple[Mode, Array | None]]) -> list[Array]:
        return [
            tuples[:, p]
            for mode, tuples in tables
            for p, place in enumerate(mode.places)
            if tuples is not None and place.type in types
        ]

    found = values(tables)
    if bias.head.places[position].kind == INPUT and len(found) == len(values(tables[:1])):
        typed = [m for m in bias.body if any(place.type in types for place in m.places)]
        found += values((mode, background.sample(mode)) for mode in typed)
    return np.unique(np.concatenate(found))
