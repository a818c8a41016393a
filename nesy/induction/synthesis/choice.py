"""When a program is synthesised beside the machine's flat theory, and which of the two is kept."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import log2
from typing import NamedTuple

import numpy as np

from nesy import limits
from nesy.errors import PrologError
from nesy.induction.encoding.background import BackgroundError, identity
from nesy.induction.examples import Tuples
from nesy.induction.modes import CONSTANT, INPUT, OUTPUT, fits
from nesy.induction.synthesis.coding import Coding
from nesy.induction.synthesis.directions import Request, Synthesised, synthesise
from nesy.induction.synthesis.operations import is_structured, on_integers
from nesy.induction.theory import Score, Theory
from nesy.terms import Term

_SMALLEST = 5  # atoms of a recursive program: two heads, a base, a step and a call
_FIRST = 0.75  # the share of a time limit for a search that the flat one must follow


class Flat(NamedTuple):
    theory: Theory
    size: float
    """Of its rules, in atoms."""
    validated: float | None
    """If it is a vote, its share of errors on held-out examples."""


def chosen(
    request: Request, flat: Callable[[], Flat], rng: np.random.Generator
) -> Theory | Synthesised:
    """`flat` learns the machine's theory."""
    found = synthesise(request, limits.SYNTHESIS, rng, _FIRST) if request.bias.enabled else None
    if found and found.layered and not _errors(request, found):
        return found
    try:
        theory, size, validated = flat()
    except BackgroundError:  # such as a division by zero, which the program's guards avoid
        if found is None:
            raise
        return found
    if not request.bias.enabled and (work := _deserved(request, theory, size)):
        with suppress(PrologError):  # on an example that the search did not read
            found = synthesise(request, work, rng, likely=work >= limits.SYNTHESIS // 3)
    if found is None:
        return theory
    ours, theirs = found.theory.training, theory.training
    whole = found.layered and found.determines and is_structured(request.pos)
    if whole and ours.errors <= theirs.errors:
        return found  # a shorter flat theory only checks a part of the output
    if validated is not None:  # a vote fits its training examples, noise and all
        return found if ours.errors < validated * ours.examples else theory
    length = partial(_length, request, generates=found.generates)
    shorter = length(found.size, ours) < length(size, theirs)
    return found if shorter and (found.layered or ours.errors < theirs.errors) else theory


def _errors(request: Request, found: Synthesised) -> int:
    score = found.theory.training
    return score.false_negatives if request.sampled and found.generates else score.errors


def _deserved(request: Request, flat: Theory, size: float) -> int:
    """The work for a task that asks for no program. Most need none, and get none."""
    head, body = request.bias.head, request.bias.body
    output = (head.positions(OUTPUT, CONSTANT) or (-1,))[0]
    row, errors = request.pos[0], flat.training.errors
    structured = is_structured(request.pos)
    computed = len(row) > 1 and isinstance(row[output], int | float | Term | list)
    chains = on_integers(request.background, request.bias, request.pos) or any(
        fits(mode.places[one].type, mode.places[other].type)
        and any(fits(mode.places[other].type, place.type) for place in head.places)
        for mode in body
        for one in mode.positions(INPUT)
        for other in mode.positions(OUTPUT)
    )
    if request.allowed:
        wanted = (chains or structured) and (
            errors or len(flat.clauses) > 1 or size > _SMALLEST or structured
        )
    else:
        wanted = chains and computed and errors
    if not wanted:
        return 0
    if structured or (computed and _calculated(request.pos, output)):
        return limits.SYNTHESIS // (1 if errors and flat.training.recall < 0.9 else 3)
    return limits.SYNTHESIS // 10


def _calculated(pos: Tuples, output: int) -> bool:
    """Whether an argument looks like a function's result: no class, and no end of an edge."""
    at = output % len(pos[0])
    inputs = {identity([*row[:at], *row[at + 1 :]]) for row in pos}
    return len({identity(row[at]) for row in pos}) > 3 and len(inputs) >= 0.8 * len(pos)


def _length(request: Request, size: float, score: Score, generates: bool) -> float:
    right, wrong, surplus = score.true_positives, score.false_positives, 0.0
    if request.sampled:  # it may be true, and only left out of the examples
        wrong, surplus = 0, right and right * log2(1 + wrong / right)
    coding = Coding.of(request.pos, request.bias.head.positions(OUTPUT) or (-1,) * generates)
    return coding.length(size, score.examples, score.false_negatives, wrong, surplus)
