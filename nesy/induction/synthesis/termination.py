"""What an exported program needs to end on inputs and facts that the examples did not have.

The search only sees that it ends on the examples. A list that gets shorter always will. But a
number may fall by chance, and a graph without cycles may gain one.
"""

from collections.abc import Iterator
from functools import reduce
from operator import and_

from nesy.induction.encoding.background import Background
from nesy.induction.modes import indicator
from nesy.induction.synthesis.language import Candidate, Recursion, Skeleton, Value, steps_of
from nesy.induction.synthesis.search import Synthesis

_ARITHMETIC = {"is/2", "succ/2", "plus/3"}
_ENDLESS = (
    "This program builds an answer along each path through the facts, so it will not end if they "
    "gain a cycle. The paths are too many to check for one."
)


class Termination:
    def __init__(self, background: Background, search: Synthesis, candidate: Candidate) -> None:
        self._background, self._inputs = background, search.runner.inputs
        self._steps, self._given = steps_of(candidate), len(search.direction.inputs)
        shrinks = reduce(and_, (self._shrinks(step.skeleton) for step in self._steps), -1)
        walked = [] if shrinks else self._walked()
        too_many = bool(walked) and not search.runner.ends_untabled(candidate)
        self.remembered = [] if too_many else walked
        """The inputs that a call must not share with one above it. No table ends such a walk."""
        self.tabled = not self.remembered and (
            not shrinks or (bool(self._steps) and search.runner.repeats_calls(candidate))
        )
        self.notes = [_ENDLESS] * too_many

    def falling(self, skeleton: Skeleton, call: Recursion) -> Iterator[tuple[Value, Value]]:
        """Each new and old number that must be compared, as another input sets the step."""
        for at, (new, old) in enumerate(zip(call.args, self._inputs, strict=True)):
            if skeleton.shrinks >> at & 1 and self._computed(new) and new.inputs != old.inputs:
                yield new, old

    def _shrinks(self, skeleton: Skeleton) -> int:
        """Its bits, without those of integers that are looked up, and so only name things."""
        looked_up = {
            1 << at
            for call in skeleton.calls
            for at, arg in enumerate(call.args)
            if self._inputs[at].shapes == {"number"} and arg.source and not self._computed(arg)
        }
        return skeleton.shrinks & ~sum(looked_up)

    def _walked(self) -> list[int]:
        """The inputs that move through a graph, if a count or a term grows on the way."""
        calls = [call for step in self._steps for call in step.skeleton.calls]
        moves = [(at, arg) for call in calls for at, arg in enumerate(call.args) if arg.source]
        counters = {at for at, arg in moves if at >= self._given or self._computed(arg)}
        outputs = (each for step in self._steps for each in step.outputs if each.results)
        grows = counters or any(map(self._built, outputs))
        return sorted({at for at, _ in moves} - counters) if grows else []

    def _built(self, value: Value) -> bool:
        if not value.source or value.source.operation.table:
            return False
        return self._computed(value) or not value.shapes <= {"atom", "number"}

    def _computed(self, value: Value) -> bool:
        if not value.source or value.shapes != {"number"}:
            return False
        operation = value.source.operation
        goals = operation.goal.args if operation.invented else [operation.goal]
        return any(_ARITHMETIC & self._background.predicates(indicator(g)).keys() for g in goals)
