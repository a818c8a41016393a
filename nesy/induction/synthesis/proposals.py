"""The candidates to try: whole small programs by level, and small changes to a good one.

A program's level is about the number of distinct applications in it. No part of a recursive
program is right alone, so each of these schemas is filled whole:

    base
    base, step
    base, step if guard
    base, step if guard, other step or base if not
    base, tail call, other tail call
    base, other base, step with two calls
    base, and two predicates that take turns, or that a guard switches between
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, combinations, islice, permutations, product
from typing import Any, NamedTuple, TypeVar

from nesy.induction.synthesis.language import (
    LARGEST,
    NO_RECURSION,
    Candidate,
    Case,
    Guard,
    Recursion,
    Skeleton,
    Value,
    needs_of,
    results_of,
    steps_of,
)
from nesy.induction.synthesis.runner import Tally
from nesy.induction.synthesis.skeletons import Skeletons
from nesy.induction.synthesis.vocabulary import Vocabulary

Part = TypeVar("Part")
_DELAY = 2
"""Levels, for mutual recursion and for a base case that is mostly wrong on the examples.

Without it, a guarded path takes ten times as long, and same-generation is missed.
"""


class _Choice(NamedTuple):
    """A step that one of the guards may restrict, or two cases that it may choose between."""

    loose: tuple[Case, ...]
    guards: list[Guard]

    def cases(self, skeleton: Skeleton) -> Iterator[list[Case]]:
        for guard, order in product(self.guards, permutations(self.loose)):
            yield [
                Case(skeleton if guard.results else case.skeleton, frozenset([sign]), case.outputs)
                for case, sign in zip(order, (guard, ~guard), strict=False)
            ]


class Proposals:
    def __init__(
        self,
        vocabulary: Vocabulary,
        skeletons: Skeletons | None,
        tallies: Callable[[list[Candidate], bool], dict[Candidate, Tally]],
        tail_only: bool,
        mutual: bool,
    ) -> None:
        """`tallies` tries candidates on a few examples: positives alone, or else a mixture."""
        self._vocabulary, self._skeletons = vocabulary, skeletons
        self._tallies, self._tail_only, self._mutual = tallies, tail_only, mutual
        self._steps, self._bases = cache(self._plain_steps), cache(self._base_cases)
        self._choices = cache(self._guard_choices)
        self._sound, self._ends = cache(self._sound_bases), cache(self._ending_bases)

    def programs(self, level: int) -> Iterator[Candidate]:
        if not self._tail_only:
            yield from (frozenset([case]) for case in self._flat(level))
        if self._skeletons is None:
            return
        single, double = self._skeletons.single, self._skeletons.double
        for at_step in range(level):  # steps multiply fastest, so the largest come last
            rest = level - at_step
            for size in range(1, rest + 1):
                for skeleton in (*single(size), *double(size)):
                    yield from self._recursions(skeleton, rest - size, at_step)
                for skeleton in double(size):
                    yield from self._two_bases(skeleton, rest - size, at_step)
        for size in range(2, level + 1):
            for one, other in _pairs(single, size):
                either = _tail_call(one.calls[0], one), _tail_call(other.calls[0], other)
                yield from (frozenset([*either, b]) for b in self._bases(one.needs, level - size))
        if self._mutual:
            yield from self._partners(level - _DELAY)

    def _partners(self, level: int) -> Iterator[Candidate]:
        """Mutual recursion, with small steps and a small base in one predicate or in both."""
        for size in range(max(level - 2, 0), min(level, 3)):
            rings = [
                [replace(one, callee=1), replace(other, owner=1)]
                for pair in _pairs(self._small_steps, size)
                for one, other in permutations(pair)
            ]
            if size == 1 and self._vocabulary.negation:
                rings += [_switch(step) for step in self._small_steps(1) if step.guards]
            for ring in rings:
                for base in self._ends(ring[0].skeleton, level - size):
                    other = replace(base, owner=1)
                    yield from (frozenset([*ring, *b]) for b in ([base], [other], [base, other]))

    def _small_steps(self, level: int) -> list[Case]:
        """On the simplest skeletons: plain at level 0, and with a guard or an output at level 1."""
        skeletons = self._skeletons.single(1) if self._skeletons and level < 2 else []
        return [step for each in skeletons for step in self._steps(each, level)] + [
            step.guarded(guard)
            for each in skeletons
            for step in self._steps(each, 0)
            for guard in self._guards(each, each.needs | self._parts(each), level)
            if not guard.results
        ]

    def _flat(self, level: int) -> list[Case]:
        """Long chains come late if there are skeletons to try."""
        sizes = _sizes(level) if self._skeletons and self._skeletons.single(1) else [level]
        chains = [outputs for n in sizes for outputs in self._vocabulary.outputs(0, n)]
        guarded = [case for n in sizes if n <= LARGEST for case in self._vocabulary.bases(n)]
        return list(
            dict.fromkeys([*(Case(NO_RECURSION, frozenset(), c) for c in chains), *guarded])
        )

    def _recursions(self, skeleton: Skeleton, at_base: int, at_step: int) -> Iterator[Candidate]:
        """A lone tail call may be half right. Any other step needs a base for most examples."""
        bases = self._bases(skeleton.needs, at_base)
        if at_step or len(skeleton.calls) > 1:
            bases = self._ends(skeleton, at_base)
        if not bases:
            return
        yield from (frozenset([s, base]) for s in self._steps(skeleton, at_step) for base in bases)
        yield from self._guarded(skeleton, at_step, bases)

    def _two_bases(self, skeleton: Skeleton, at_base: int, at_step: int) -> Iterator[Candidate]:
        for pair in _pairs(lambda n: self._ends(skeleton, n), at_base):
            yield from (frozenset([*pair, step]) for step in self._steps(skeleton, at_step))

    def _guarded(self, skeleton: Skeleton, level: int, bases: list[Case]) -> Iterator[Candidate]:
        """A guard only takes answers away, so a program must prove the positives without it."""
        choices = self._choices(skeleton, level)
        loose = {frozenset([*c.loose, base]): (c, base) for c in choices for base in bases}
        tallies = self._tallies(list(loose), True)
        for program, (choice, base) in loose.items():
            tally = tallies.get(program)  # None if it has too many answers to tell
            if tally is None or 2 * tally.right >= tally.answered > 0:
                yield from (frozenset([*cases, base]) for cases in choice.cases(skeleton))

    def _sound_bases(self, size: int) -> set[Case]:
        """Those that are not mostly wrong where they apply to an example."""
        alone = [frozenset([case]) for case in self._vocabulary.bases(size)]
        found = self._tallies(alone, False).items()
        return {
            case for (case,), tally in found if tally.wrong + tally.answered <= 2 * tally.right + 1
        }

    def _ending_bases(self, skeleton: Skeleton, level: int) -> list[Case]:
        """Those that the skeleton leads to from most positives."""
        calls = [_tail_call(call, skeleton) for call in skeleton.calls]
        levels = {0: [], 1: [1, 0]}.get(level, [level])  # a base with no guard is no likelier
        bases = [base for n in levels for base in self._bases(skeleton.needs, n)]
        programs = {frozenset([*calls, base]): base for base in bases}
        found = self._tallies(list(programs), True).items()
        most = max((tally.answered for _, tally in found), default=0) or 1
        return [programs[each] for each, tally in found if tally.answered >= 0.6 * most]

    def wider(self, parent: Candidate, level: int, most: int) -> Iterator[Candidate]:
        """With one case more, or one guard fewer."""
        sizes = range(min(level, LARGEST) + 1)
        bases = (case for n in sizes for case in self._bases(0, n))
        yield from (parent | {case} for case in islice(bases, most))
        if self._skeletons:
            steps = (
                step
                for total in sizes
                for size in range(total + 1)
                for skeleton in self._skeletons.single(size)
                for step in self._steps(skeleton, total - size)
            )
            yield from (parent | {step} for step in islice(steps, most // 2))
            yield from (parent | {case} for case in islice(self._otherwise(parent), most))
        for case in _in_order(parent):
            for guard in _in_order(case.guards):
                yield parent - {case} | {case.without(guard)}

    def _otherwise(self, parent: Candidate) -> Iterator[Case]:
        """Cases for where a step's guard fails, with the step's recursion if they need it."""
        steps = _in_order(steps_of(parent)) if self._vocabulary.negation else []
        for level, step in product(range(LARGEST), steps):
            for guard, outputs in product(
                _in_order(step.guards), self._outputs(step.skeleton, level)
            ):
                skeleton = step.skeleton if guard.results or results_of(outputs) else NO_RECURSION
                yield replace(step, skeleton=skeleton, guards=frozenset([~guard]), outputs=outputs)

    def narrower(self, parent: Candidate, level: int, most: int) -> Iterator[Candidate]:
        """With one guard more."""
        for case in _in_order(parent):
            guards = islice(self._every_guard(case.skeleton, level), most)
            yield from (parent - {case} | {case.guarded(guard)} for guard in guards)

    def simpler(self, parent: Candidate, level: int, most: int) -> Iterator[Candidate]:
        """With one case fewer, or with another base case or guard that is no larger."""
        for case in _in_order(parent):
            rest, largest = parent - {case}, min(case.needs.bit_count(), level, LARGEST)
            yield from [rest] * bool(rest)
            if not case.skeleton.calls:
                bases = (base for n in range(largest + 1) for base in self._vocabulary.bases(n))
                yield from (rest | {replace(b, owner=case.owner)} for b in islice(bases, most // 2))
            for old in _in_order(case.guards):
                bare = case.without(old)
                others = self._every_guard(case.skeleton, min(old.needs.bit_count(), level))
                yield rest | {bare}
                yield from (rest | {bare.guarded(new)} for new in islice(others, most // 2))

    def _base_cases(self, shared: int, level: int) -> list[Case]:
        def sized(size: int) -> list[Case]:
            found = []
            for n, sound in ((size, True), (size - _DELAY, False)):
                if 0 <= n <= LARGEST:
                    found += [
                        c for c in self._vocabulary.bases(n) if (c in self._sound(n)) == sound
                    ]
            return found

        def sooner(case: Case) -> int:  # as most recursions end in a constant
            return case.needs & shared or any(not each.inputs for each in case.outputs)

        return _priced(sized, sooner, -1, level)

    def _plain_steps(self, skeleton: Skeleton, level: int) -> list[Case]:
        outputs = (o for o in self._outputs(skeleton, level) if results_of(o) == skeleton.results)
        return [Case(skeleton, frozenset(), each) for each in outputs]

    def _guard_choices(self, skeleton: Skeleton, level: int) -> list["_Choice"]:
        found, negation, parts = [], self._vocabulary.negation, self._parts(skeleton)
        for n in range(level):
            for step in self._steps(skeleton, n):
                guards = self._guards(skeleton, step.needs | parts, level - n)
                guards += [
                    ~g
                    for g in self._guards(skeleton, step.needs | parts, level - n - 1)
                    if negation
                ]
                found.append(_Choice((step,), guards))
            for pair in _pairs(partial(self._outputs, skeleton), n) if negation else []:
                if results_of(chain(*pair)) == skeleton.results:
                    loose = [
                        Case(skeleton if results_of(o) else NO_RECURSION, frozenset(), o)
                        for o in pair
                    ]
                    needs = needs_of(loose) | parts
                    found.append(_Choice(tuple(loose), self._guards(skeleton, needs, level - n)))
        return [choice for choice in found if choice.guards]

    def _parts(self, skeleton: Skeleton) -> int:
        """A step on the tail of a list will likely use its head, so that counts as shared too."""
        return needs_of(
            value
            for value in self._vocabulary.values(0, 1)
            if value.source and value.inputs & skeleton.shrinks and len(value.source.args) == 1
            if value.source.args[0].shapes != {"number"}
        )

    def _outputs(self, skeleton: Skeleton, level: int) -> list[tuple[Value, ...]]:
        if self._tail_only:
            return [skeleton.calls[0].outputs] * (level == 0)

        def sized(level: int) -> list[tuple[Value, ...]]:
            sizes = [level] if len(skeleton.calls) > 1 and level <= 3 else _sizes(level)
            sizes = [n for n in sizes if n <= LARGEST - (len(skeleton.calls) > 1)]
            return [each for n in sizes for each in self._vocabulary.outputs(skeleton.results, n)]

        return _priced(sized, needs_of, skeleton.needs | self._parts(skeleton), level)

    def _guards(self, skeleton: Skeleton, shared: int, level: int) -> list[Guard]:
        def sized(size: int) -> list[Guard]:
            masks = {0, 0 if self._tail_only else skeleton.results} if size <= LARGEST else ()
            return [guard for mask in masks for guard in self._vocabulary.guards(mask, size)]

        return _priced(sized, lambda guard: guard.needs, shared, level) if level > 0 else []

    def _every_guard(self, skeleton: Skeleton, level: int) -> Iterator[Guard]:
        for size in range(1, level + 1):
            for guard in self._guards(skeleton, 0, size):
                yield from (guard, ~guard) if self._vocabulary.negation else (guard,)


def _priced(
    sized: Callable[[int], list[Part]], needs: Callable[[Part], int], shared: int, level: int
) -> list[Part]:
    """The parts of a level. One that uses a `shared` application comes a level sooner."""
    own = [part for part in sized(level) if not needs(part) & shared]
    return own + [part for part in sized(level + 1) if needs(part) & shared] if shared else own


def _pairs(sized: Callable[[int], Sequence[Part]], total: int) -> Iterator[tuple[Part, Part]]:
    for size in range(total // 2 + 1):
        if smaller := sized(size):
            equal = 2 * size == total
            yield from combinations(smaller, 2) if equal else product(smaller, sized(total - size))


def _sizes(level: int) -> list[int]:
    """The sizes of the outputs at a level. Each application past the second takes two levels."""
    return [level] if level <= 2 else [level // 2 + 1] * (level % 2 == 0)


def _tail_call(call: Recursion, skeleton: Skeleton) -> Case:
    alone = skeleton if len(skeleton.calls) == 1 else replace(skeleton, calls=(call,))
    return Case(alone, frozenset(), call.outputs)


def _switch(step: Case) -> list[Case]:
    """Each predicate calls the other where the step's guard holds, and else itself."""
    (guard,) = step.guards
    stay = step.without(guard).guarded(~guard)
    return [
        replace(case, owner=owner, callee=owner ^ (case is step))
        for owner in (0, 1)
        for case in (step, stay)
    ]


def _in_order(parts: Iterable[Any]) -> list[Any]:
    """A set's own order differs between runs."""
    return sorted(parts, key=lambda part: part.order)
