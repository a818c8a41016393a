"""The search for the shortest description, with the head's arguments in one direction."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from heapq import nsmallest
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from nesy.induction.encoding.background import Background, identity
from nesy.induction.examples import Tuples
from nesy.induction.modes import ANY
from nesy.induction.search.cover import NOISE
from nesy.induction.synthesis.coding import Coding
from nesy.induction.synthesis.language import Candidate, Case, Operation, Value, size_of
from nesy.induction.synthesis.operations import BUILT_IN
from nesy.induction.synthesis.proposals import Proposals
from nesy.induction.synthesis.runner import Query, Runner, Tally
from nesy.induction.synthesis.skeletons import Skeletons
from nesy.induction.synthesis.vocabulary import STATES, Vocabulary
from nesy.percepts import Percept
from nesy.terms import subterms

_QUERIES = 150  # with a positive, and as many without
_LEVELS = 10
_BATCH = 3000  # candidates in one race
_HEAT = (
    12  # the queries of a first heat, and the candidates that go on from it by each of two ranks
)
_PROBES = 4  # positives, of which a candidate must prove one; a single one may have a wrong label
_CHANGES = 400  # of one kind, to one case
_CLIMBING = 0.35
"""The share of the work that goes to changing good candidates part by part.

At 0, a search of a list for either of two items is missed.
"""
_LIMIT = 100_000  # inferences for one query


@dataclass(frozen=True)
class Direction:
    """Which arguments of the head are given, and which the program finds."""

    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    start: tuple[Any, ...] = ()
    """The first value of an accumulator, which an invented predicate takes as a further input."""


class Fit(NamedTuple):
    length: float
    """Of the description, in atoms: the program, its errors, and its surplus answers."""
    candidate: Candidate
    errors: float
    """As a share of the examples."""
    surplus: bool
    """Whether it gives answers that are not among the positives."""
    sound: bool
    """Whether it gives none of those, and proves no negative."""


class Synthesis:
    def __init__(
        self,
        background: Background,
        operations: list[Operation],
        direction: Direction,
        examples: tuple[Tuples, Tuples],
        admits: Callable[["Synthesis", Candidate, Tally], bool],
        rng: np.random.Generator,
    ) -> None:
        self.direction, self.level, self._admits = direction, 0, admits
        self.best: Fit | None = None
        self.scales = False
        """Whether the best proves most of the larger positives, so that its errors may be noise."""
        self._operations, self._queries = operations, _queries(direction, *examples, rng)
        self.runner = Runner(background, [*operations, *BUILT_IN], self._queries)
        by_size = sorted(range(len(self._queries)), key=lambda q: _extent(self._queries[q].inputs))
        self._positive = [q for q in by_size if self._queries[q].right]
        negative = [q for q in by_size if not self._queries[q].right]
        self._order = _alternating(_spread(self._positive), _spread(negative))
        seen = any(isinstance(part, Percept) for part in subterms(self._queries[0].inputs))
        self._probing = _PROBES * (3 if seen else 1)  # a network misreads many examples
        self._open = _spread(self._positive)
        """Positives that the best misses. A program is tried further if it proves an early one."""
        self._climbed: dict[Candidate, int] = {}
        self._promising: list[Fit] = []
        self.coding = Coding.of(examples[0], direction.outputs)
        self._total = sum(counts := self._examples(self._order))
        self.nothing = self._fit(frozenset(), Tally(0, 0, 0, 0), counts)
        """The fit of no program at all."""

    def turns(self, types: list[str], allowed: frozenset[str], negation: bool) -> Iterator[None]:
        """Search, pausing after each race and the climbs from it. `types` are the head's."""
        self._proposals = self._language(types, allowed, negation)
        climbing = 0
        for self.level in range(_LEVELS + 1):
            programs, batch = self._proposals.programs(self.level), [frozenset[Case]()]
            while batch:
                if batch := list(islice(programs, _BATCH)):
                    self._race(batch, self._open[: self._probing], self._order, _promise)
                while parent := self._parent(climbing < _CLIMBING * self.runner.work):
                    before = self.runner.work
                    self._climb(parent)
                    climbing += self.runner.work - before
                yield

    def _language(self, types: list[str], allowed: frozenset[str], negation: bool) -> Proposals:
        direction, runner = self.direction, self.runner
        typical = _typical(self._order, self._queries)
        rows = [(self._queries[q].inputs, self._queries[q].right) for q in typical]
        inputs = [list(column) for column in zip(*(given for given, _ in rows), strict=True)]
        outputs = [list(c) for c in zip(*(out for _, right in rows for out in right), strict=True)]
        outputs = [column[: 2 * _QUERIES] for column in outputs]
        if direction.start:
            inputs[-1] = outputs[0]
        calls = 2 if len(outputs) <= 1 and not direction.start else 1
        places = [*direction.inputs, *direction.outputs * (calls + len(direction.start))]
        types = [types[at] if types else ANY for at in places]
        shapes = runner.make_states(inputs + outputs * calls, types, STATES)
        variables = [Value(f"H{n}", type_, shapes[n]) for n, type_ in enumerate(types)]
        runner.inputs, results = variables[: len(inputs)], variables[len(inputs) :]
        for n, variable in enumerate(runner.inputs):
            variable.inputs = 1 << n
        for n, variable in enumerate(results):
            variable.results = 1 << n
        each = [tuple(results[n * len(outputs) :][: len(outputs)]) for n in range(calls)]
        vocabulary = Vocabulary(runner, self._operations, variables, [*each[0]], negation)
        skeletons = None
        if "recursion" in allowed:
            largest = [q for q in self._positive if q in typical][-4:]
            queries = list(dict.fromkeys([*typical[:8], *largest]))
            reach = min(max(_extent(self._queries[q].inputs) for q in queries), 5000)
            skeletons = Skeletons(runner, vocabulary, each, queries, reach, bool(direction.start))
        mutual = "invention" in allowed and not direction.start
        return Proposals(vocabulary, skeletons, self._tallies, bool(direction.start), mutual)

    def _tallies(self, candidates: list[Candidate], positive: bool) -> dict[Candidate, Tally]:
        queries = self._open[:8] if positive else self._order[:24]
        return dict(self.runner.outcomes(candidates, [], queries, _LIMIT))

    def _race(
        self,
        batch: list[Candidate],
        probes: list[int],
        order: list[int],
        promise: Callable[[Fit], Any],
    ) -> list[Fit]:
        """Try fewer and fewer candidates on more and more examples.

        The shortest go on, and those with the least `promise`. Gives the first of each.
        """

        def leading(fits: list[Fit], count: int) -> list[Fit]:
            shortest = nsmallest(count, fits, key=lambda fit: fit.length)
            return list(dict.fromkeys(shortest + nsmallest(count, fits, key=promise)))

        if len(order) > _HEAT:
            found = self.runner.outcomes(batch, probes, order[:_HEAT], _LIMIT)
            examples = self._examples(order[:_HEAT])
            going_on = _HEAT * (1 if self.direction.outputs else 4)  # a test tells one bit at most
            fits = leading([self._fit(*pair, examples) for pair in found], going_on)
            batch, probes = [fit.candidate for fit in fits], []
        found, examples = self.runner.outcomes(batch, probes, order, _LIMIT), self._examples(order)
        fits = leading([self._fit(*p, examples) for p in found if self._admits(self, *p)], 1)
        for fit in filter(self.is_beaten_by, fits):
            self.best = fit
            missed = self._missed(self.runner.tallies(self.best.candidate))
            larger = self._positive[len(self._positive) // 2 :]
            self.scales = 2 * len({*missed}.intersection(larger)) <= len(larger)
            self._open = _spread(missed if len(missed) >= _PROBES else self._positive)
        self._promising = nsmallest(1, self._promising + fits, key=_promise)
        return fits

    def is_beaten_by(self, fit: Fit) -> bool:
        """Whether `fit` is better than the best.

        Against one with a surplus, an exact function gains what it takes to admit noise.
        """
        if self.best is None:
            return True

        def length(one: Fit, other: Fit) -> float:
            exact = self.coding.functional and one.sound and not one.errors
            return one.length - NOISE * (exact and other.surplus)

        return length(fit, self.best) < length(self.best, fit)

    def _parent(self, affordable: bool) -> Candidate | None:
        """The best candidate that has not been changed yet with the parts of this level.

        One that is nearly right does not wait for its share of the work.
        """
        fits = [*filter(None, [self.best]), *self._promising]
        if not affordable:
            near = self.scales and self.best and fits[0].errors < self.nothing.errors / 3
            fits = fits[:1] if near and fits[0].candidate not in self._climbed else []
        fresh = (f.candidate for f in fits if self._climbed.get(f.candidate, -1) < self.level)
        return next(fresh, None)

    def _climb(self, parent: Candidate, narrowed: bool = False) -> None:
        """Race the candidates that differ from it in one part, first on what it gets wrong.

        A guard that takes away every wrong answer may take some right ones too. That candidate
        is widened at once, since it may be longer than its parent until a case brings them back.
        """
        self._climbed[parent] = self.level
        tallies = self.runner.tallies(parent)
        if not tallies:
            return
        missed = self._missed(tallies)
        proved = [q for q in self._positive if tallies[q].right][:2]
        faulty = [q for q in self._order if tallies[q].wrong or tallies[q].surplus]
        for changes, probes, focus, promise in (
            (self._proposals.narrower, proved, faulty, _soundness),
            (self._proposals.wider, _spread(missed)[:_PROBES], missed, _promise),
            (self._proposals.simpler, proved, self._order * (not narrowed), _promise),
        ):
            if focus:
                batch = list(dict.fromkeys(changes(parent, self.level, _CHANGES)))
                order = list(dict.fromkeys([*focus[:4], *self._order]))
                fits = self._race(batch, probes, order, promise)
                if promise is _soundness and fits and fits[-1].sound and not narrowed:
                    self._climb(fits[-1].candidate, narrowed=True)

    def _missed(self, tallies: list[Tally]) -> list[int]:
        return [
            q for q in self._positive if tallies and tallies[q].right < len(self._queries[q].right)
        ]

    def _examples(self, queries: Iterable[int]) -> tuple[int, int]:
        chosen = [self._queries[q] for q in queries]
        return sum(len(q.right) for q in chosen), sum(len(q.wrong) for q in chosen)

    def _fit(self, candidate: Candidate, tally: Tally, examples: tuple[int, int]) -> Fit:
        """On some of the examples, scaled to all."""
        missed, share = examples[0] - tally.right, sum(examples) / self._total
        counts = (missed / share, tally.wrong / share, tally.surplus / share)
        size = size_of(candidate) + 2 * len(self.direction.start)
        length = self.coding.length(size, self._total, *counts)
        errors, surplus = (missed + tally.wrong) / sum(examples), tally.surplus > 0
        return Fit(length, candidate, errors, surplus, not surplus and not tally.wrong)


def _promise(fit: Fit) -> float:
    """Half of a program may be longer than no program, and still be the way to the whole."""
    return fit.length - 0.75 * size_of(fit.candidate)


def _soundness(fit: Fit) -> tuple[bool, float]:
    return not fit.sound, _promise(fit)


def _queries(
    direction: Direction, pos: Tuples, neg: Tuples, rng: np.random.Generator
) -> list[Query]:
    grouped: dict[Any, Query] = {}
    for side, rows in enumerate((pos, neg), 1):
        for row in rows:
            inputs = [*(row[at] for at in direction.inputs), *direction.start]
            query = grouped.setdefault(identity(inputs), Query(inputs, [], []))
            query[side].append([row[at] for at in direction.outputs])
    every = list(grouped.values())
    shuffled = [every[at] for at in rng.permutation(len(every))]
    sides = [query for query in shuffled if query.right], [q for q in shuffled if not q.right]
    return [query for side in sides for query in side[:_QUERIES]]


def _typical(order: list[int], queries: list[Query]) -> list[int]:
    """Without the strays, such as `unknown` among numbers, which would blur the types."""

    def kinds(query: Query) -> set[tuple[int, type]]:
        columns = enumerate([*query.inputs, query.right])
        return {(at, type(part)) for at, column in columns for part in subterms(column)}

    found = {q: kinds(queries[q]) for q in order}
    counts = Counter(kind for each in found.values() for kind in each)
    sides = sum(bool(query.right) for query in queries)
    typical = [q for q in order if all(10 * counts[kind] >= sides for kind in found[q])]
    return typical if any(queries[q].right for q in typical) else order


def _extent(inputs: list[Any]) -> int:
    """About how many steps a recursion on them may take."""
    parts = [part for each in inputs for part in subterms(each)]
    return len(parts) + sum(abs(each) for each in inputs if type(each) is int)


def _spread(by_size: list[int]) -> list[int]:
    """First some small queries, which are quick to answer, and then the rest."""
    first = [by_size[len(by_size) * eighths // 8] for eighths in (1, 2, 3, 4, 0) if by_size]
    return list(dict.fromkeys([*first, *sorted(by_size)]))  # queries are numbered at random


def _alternating(one: list[int], other: list[int]) -> list[int]:
    return [each for _, each in sorted([*enumerate(one), *enumerate(other)])]
