"""One synthesis: the head's directions take turns, until more work is unlikely to gain."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from nesy.deadline import Deadline
from nesy.errors import TimeLimitError
from nesy.induction.constraints import Constraints
from nesy.induction.encoding.background import Background
from nesy.induction.examples import Tuples
from nesy.induction.modes import CONSTANT, OUTPUT, Bias
from nesy.induction.synthesis.language import Candidate, Operation, inventions, size_of, steps_of
from nesy.induction.synthesis.operations import ARITHMETIC, is_structured, operations
from nesy.induction.synthesis.runner import Tally
from nesy.induction.synthesis.search import Direction, Fit, Synthesis
from nesy.induction.synthesis.termination import Termination
from nesy.induction.synthesis.writing import Writer
from nesy.induction.theory import Theory

_EXACT = 4_000_000  # inferences; with none, a list's minimum and same-generation are missed
_NOISY = 15_000_000  # with none, a path through open nodes is missed
_LOOSE = 50_000_000  # at 4 million, nth1/3 is missed


class Synthesised(NamedTuple):
    theory: Theory
    size: float
    layered: bool
    """Whether it has recursion or an invented predicate."""
    generates: bool
    """Whether it finds outputs. Sampled negatives then had no part in choosing it."""
    determines: bool
    """Whether it gives no other output where it gives a positive's."""


@dataclass
class Request:
    background: Background
    bias: Bias
    pos: Tuples
    neg: Tuples
    sampled: bool
    """Whether the negatives are only assumed."""
    allowed: frozenset[str]
    """Which of "recursion" and "invention" the program may use."""
    deadline: Deadline
    ruled_out: Tuples
    """The negatives that constraints gave. They are certain even where the others are assumed."""
    interrupted: bool = False
    """Set once a search has run out of time."""

    @property
    def recursion(self) -> bool:
        return "recursion" in self.allowed

    @property
    def invention(self) -> bool:
        return "invention" in self.allowed


def synthesise(
    request: Request, work: int, rng: np.random.Generator, share: float = 1, likely: bool = True
) -> Synthesised | None:
    """The best program that `work` inferences find, or None if none beats having no program.

    It takes at most a `share` of the time that is left. Unless a program is `likely`, it stops
    early if no recursion has shown promise.
    """
    background, bias = request.background, request.bias
    types = [] if any(mode.guessed for mode in bias.body) else [p.type for p in bias.head.places]
    searches: list[Synthesis] = []
    constraints = Constraints(background)

    writer = partial(Writer, background, bias.head.indicator, invention=request.invention)

    def admits(search: Synthesis, candidate: Candidate, tally: Tally) -> bool:
        undefined = {case.callee for case in candidate} - {case.owner for case in candidate}
        if undefined or not Termination(background, search, candidate).ends:
            return False
        clauses = writer(search, candidate).clauses() if constraints.on_clauses else []
        return all(constraints.allows(clause, tally.right, tally.wrong) for clause in clauses)

    with ExitStack() as stack:
        try:
            left = request.deadline.left()
            background.deadline = Deadline(left and left * share)
            for direction, usable in _languages(request):
                neg = request.ruled_out if request.sampled and direction.outputs else request.neg
                examples = request.pos, neg
                searches.append(Synthesis(background, usable, direction, examples, admits, rng))
                stack.enter_context(closing(searches[-1].runner))
            turns = {s: s.turns(types, request.allowed, bias.negation) for s in searches}
            _take_turns(turns, work, work if likely else min(work, _EXACT))
        except TimeLimitError:
            request.interrupted = True
        winner, background.deadline = _winner(searches), Deadline()
        if winner is None or winner.best is None:
            return None
        candidate, direction = winner.best.candidate, winner.direction
        ending = Termination(background, winner, candidate)
        theory = writer(winner, candidate, termination=ending).theory(request.pos, request.neg)
        theory.notes += ending.notes()
    layered = bool(steps_of(candidate) or (request.invention and inventions(candidate)))
    generates = bool(direction.outputs)
    determines = generates and not winner.best.surplus
    return Synthesised(theory, size_of(candidate), layered, generates, determines)


def _languages(request: Request) -> Iterator[tuple[Direction, list[Operation]]]:
    """The direction and the operations of each search.

    Among lists and terms, integers may be quantities or mere items. Arithmetic would bury the
    programs over items, so there it gets a search of its own.
    """
    every = operations(request.background, request.bias, request.pos, request.allowed)
    apart = ARITHMETIC if is_structured(request.pos) else ()
    plain = [each for each in every if each not in apart]
    for at, direction in enumerate(_directions(request)):
        yield direction, plain
        if at == 0 and plain != every:
            yield direction, every


def _directions(request: Request) -> Iterator[Direction]:
    """The declared one. Failing that, the last argument is the output, or the first, or none is."""
    head = request.bias.head
    every = range(len(head.places))
    choices = [head.positions(OUTPUT, CONSTANT) or (every[-1],)]
    if not head.positions(OUTPUT):
        choices[:0] = [(every[-1],)] * request.bias.inferred  # an input with few values is no class
        choices += [(), (0,)] if request.recursion else []
    found = [
        Direction(inputs, outputs)
        for outputs in dict.fromkeys(choices)
        if (inputs := tuple(at for at in every if at not in outputs))
    ]
    yield from found
    if request.invention and request.recursion and found and len(found[0].outputs) == 1:
        output = request.pos[0][found[0].outputs[0]]
        if isinstance(output, list | int):
            yield Direction(found[0].inputs, found[0].outputs, (type(output)(),))


def _take_turns(turns: dict[Synthesis, Iterator[None]], work: int, at_first: int) -> None:
    """The first direction gets more work than each other."""
    searches, enough, leader = list(turns), at_first, None
    firsts = [search for search in searches if search.direction == searches[0].direction]
    while turns and (done := sum(search.runner.work for search in searches)) < enough:
        search = min(turns, key=lambda s: s.runner.work * (1 if s in firsts else 3))
        if next(turns[search], True):
            del turns[search]
        winner = _winner(searches)
        if winner is None or (best := winner.best) is None:
            continue
        if best is not leader:
            patience = _patience(best, winner, searches[0])
            leader, enough = best, min(work, done + patience) if patience else at_first
        if winner in firsts and best.length < winner.level + 2:  # no later one is as short
            return


def _patience(best: Fit, winner: Synthesis, first: Synthesis) -> int | None:
    """The inferences to spend on finding better, or None if it is too poor to tell.

    A program that may be a mere part of a function gets the most: one with further answers, or
    one that only checks an output, which is easy where the negatives are far from right.
    """
    loose = first.coding.functional and (best.surplus or winner.direction != first.direction)
    loose = loose and not winner.direction.start
    if not best.errors:
        return _LOOSE if loose else _EXACT
    noisy = winner.scales and steps_of(best.candidate) and best.errors < 0.6 * winner.nothing.errors
    return (_LOOSE if loose else _NOISY) if noisy else None


def _winner(searches: list[Synthesis]) -> Synthesis | None:
    """A later direction must make clearly fewer errors, since it answers fewer kinds of goal."""
    winner, least = None, 2.0
    for search in searches:
        if (best := search.best) is None or best.length >= search.nothing.length:
            continue
        if winner is not None and search.direction == winner.direction:
            wins = winner.is_beaten_by(best)
        else:
            wins = best.errors < 0.75 * least
        if wins:
            winner, least = search, best.errors
    return winner
