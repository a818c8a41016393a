"""The ways in which a program may recurse. One is kept only if it ends without a learned guard."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, islice, permutations
from typing import Any

from nesy.induction.synthesis.language import (
    LARGEST,
    Case,
    Guard,
    Recursion,
    Skeleton,
    Value,
    needs_of,
)
from nesy.induction.synthesis.operations import BELOW, POSITIVE
from nesy.induction.synthesis.runner import Runner
from nesy.induction.synthesis.vocabulary import Vocabulary, combined

_MOST = 300  # of one size
_DEPTH = 150  # beyond the size of the inputs; a recursion that goes deeper is taken to be endless
_ANY_DEPTH = 100_000

Arguments = tuple[Value, ...]


class Skeletons:
    def __init__(
        self,
        runner: Runner,
        vocabulary: Vocabulary,
        results: list[Arguments],
        queries: list[int],
        reach: int,
        accumulating: bool,
    ) -> None:
        """`results` has the outputs of the first call, and of a second if there may be one.

        Skeletons are followed from `queries`, whose inputs may take `reach` steps to use up.
        """
        self._runner, self._vocabulary, self._results = runner, vocabulary, results
        self._queries, self._depth = queries, _DEPTH + reach
        self._sized, self.double = cache(self._single), cache(self._double)
        self.single, self._accumulating = cache(self._at_level), accumulating
        inputs = runner.inputs
        numbers = [each for each in inputs if each.shapes == {"number"}]
        self._bounds = [Guard(vocabulary.apply(BELOW, pair)) for pair in permutations(numbers, 2)]
        self._bounds += [Guard(vocabulary.apply(POSITIVE, (each,))) for each in numbers]
        """Zero comes last, so that a count stops at another input if both fit the examples."""

    def _at_level(self, level: int) -> list[Skeleton]:
        """Those with one recursive call."""
        sizes = [n for n in range(1, LARGEST + 1) if n + self._lateness(n) <= level]
        return [each for n in sizes for each in self._sized(n) if self._level(each) == level]

    def _level(self, skeleton: Skeleton) -> int:
        """One that is large, or computes an input that does not shrink, comes late."""
        size, args = skeleton.needs.bit_count(), skeleton.calls[0].args
        growing = [arg for at, arg in enumerate(args) if arg.needs and ~skeleton.shrinks >> at & 1]
        late = len(growing) if skeleton.shrinks and not self._accumulating else 0
        return size + self._lateness(size) + late

    def _lateness(self, size: int) -> int:
        return max(size - 2 - self._accumulating, 0)

    def _single(self, size: int) -> list[Skeleton]:
        if not 0 < size <= LARGEST:
            return []
        values = self._vocabulary.within(0, size)
        columns = [
            [v for v in values if v.fits(each) and (v.inputs & each.inputs or not v.needs)]
            for each in self._runner.inputs
        ]
        distinct = (args for args in combined(columns, size) if len(set(args)) == len(args))
        tuples = list(islice(distinct, _MOST))
        found = self._followed([(args, ()) for args in tuples])
        doubtful = [args for args in tuples if args not in found or not found[args][0].shrinks]
        bounded = [(args, (b,)) for args in doubtful for b in self._bounds if self._stops(b, args)]
        for args, skeletons in self._followed(bounded).items():
            shrinking = [each for each in skeletons if each.shrinks]
            found[args] = shrinking or found.get(args, skeletons)
        return [each for skeletons in found.values() for each in skeletons]

    def _double(self, level: int) -> list[Skeleton]:
        """Those with two. They come early for a tree, and late for a flat list."""
        shapes = {shape for each in self._runner.inputs for shape in each.shapes}
        branching = not shapes.isdisjoint({"compound", "list(list)"})
        size = level + (1 if branching else -2 if "nil" in shapes else 0)
        if len(self._results) < 2 or size >= LARGEST:
            return []
        singles = [each for n in range(size + 1) for each in self._sized(n)]
        sizes = range(size + 1) if level == 1 else [size]
        paired = (each for n in sizes for each in self._paired(combinations(singles, 2), n))
        return list(islice(paired, _MOST // 30))

    def _paired(self, pairs: Any, size: int) -> Iterator[Skeleton]:
        """The two calls are on different parts of a structure, or on two smaller numbers."""
        counting = all(each.shapes == {"number"} for each in self._runner.inputs)
        for one, other in pairs:
            first, second = one.calls[0], Recursion(other.calls[0].args, self._results[1])
            shrinks = one.shrinks & other.shrinks
            if (
                first.args != second.args
                and (one.needs | other.needs).bit_count() == size
                and (counting or one.needs.bit_count() == other.needs.bit_count())
                and (shrinks or (_finite(first.args) and _finite(second.args)))
            ):
                bounds = tuple(dict.fromkeys(one.bounds + other.bounds))
                yield Skeleton((first, second), bounds, shrinks, merges=True)

    def _stops(self, bound: Guard, args: Arguments) -> bool:
        """Whether the bound is on an input that changes, and against one that does not."""
        inputs = self._runner.inputs
        kept = [args[inputs.index(each)] is each for each in bound.application.args]
        return kept.count(False) == 1 and not _finite(args)

    def _followed(
        self, tried: Sequence[tuple[Arguments, tuple[Guard, ...]]]
    ) -> dict[Arguments, list[Skeleton]]:
        steps = [
            (Case(Skeleton((), bounds), frozenset(), args), self._depth_for(args))
            for args, bounds in tried
        ]
        found: dict[Arguments, list[Skeleton]] = {}
        unfoldings = self._runner.unfoldings(steps, self._queries)
        for (args, bounds), unfolding in zip(tried, unfoldings, strict=True):
            if unfolding and unfolding[0] >= 2 - _finite(args):
                _, shrinks, merges = unfolding
                call = Recursion(args, self._results[0])
                shrinks &= ~sum(1 << at for at, arg in enumerate(args) if _finite((arg,)))
                found.setdefault(args, []).append(Skeleton((call,), bounds, shrinks, bool(merges)))
        return found

    def _depth_for(self, args: Arguments) -> int:
        named = all(each.shapes == {"atom"} for each in self._runner.inputs)
        return _ANY_DEPTH if _finite(args) or named else self._depth


def _finite(args: Arguments) -> bool:
    """Whether every input that changes is looked up in a table, which may have cycles elsewhere."""
    sources = [arg.source for arg in args if arg.source]
    return bool(needs_of(args)) and all(source.operation.table for source in sources)
