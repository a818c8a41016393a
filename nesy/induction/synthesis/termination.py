"""Why an exported program ends, also on inputs and facts that the examples did not have.

The search only sees that it ends on the examples, so each recursive call gets one of two reasons.

    descent   A measure falls, which the other calls keep or lower: the size of a term, the length
              of a text, a number from 0 up, or the gap between two numbers. The clause tests this,
              unless the background's text proves it.
    walk      The background leads from one place to the next, as on a graph, and a table ends the
              cycles. No table ends a walk on which something grows. One that builds a term passes
              no place twice, and one that counts takes at most as many steps as it has places.

So a goal with ground inputs ends if each background call does, and a walk has finitely many places.
"""

from collections.abc import Iterator
from functools import partial
from itertools import permutations
from typing import Any

from nesy.induction.encoding.background import Background
from nesy.induction.modes import INPUT, OUTPUT, indicator, slot
from nesy.induction.synthesis.language import (
    Application,
    Candidate,
    Guard,
    Operation,
    Recursion,
    Skeleton,
    Value,
    is_mutual,
    steps_of,
)
from nesy.induction.synthesis.operations import BELOW, POSITIVE
from nesy.induction.synthesis.search import Synthesis
from nesy.terms import Term, Var

Call = tuple[Skeleton, Recursion]

_ARITHMETIC = {"is/2", "succ/2", "plus/3"}
_PREDECESSOR = Term("succ", slot(0), slot(1)), [0]
_LAPS = (
    "This program counts along paths through the facts. So that a cycle cannot make it endless, a "
    "path takes at most as many steps as there are places within reach, and may still go round one."
)
_FINITE = (
    "No input of this program gets smaller. It is tabled, and ends as long as the background leads "
    "from an input to finitely many others."
)


class Termination:
    def __init__(self, background: Background, search: Synthesis, candidate: Candidate) -> None:
        self._background, self._search, self._candidate = background, search, candidate
        self._inputs, steps = search.runner.inputs, steps_of(candidate)
        calls = [(step.skeleton, call) for step in steps for call in step.skeleton.calls]
        self.tests: dict[Call, list[Term]] = {}
        """What each call that descends must pass."""
        while found := list(self._descents([each for each in calls if each not in self.tests])):
            self.tests |= min(found, key=lambda tests: max(map(len, tests.values())))
        self._walk = [each for each in calls if each not in self.tests]
        moves = [(at, arg) for _, call in self._walk for at, arg in enumerate(call.args)]
        doubts = [(at, self._doubt(at, arg)) for at, arg in moves if arg.source and arg.inputs]
        self._least = min((doubt for _, doubt in doubts), default=0)
        counters = {at for at, doubt in doubts if doubt > self._least}
        self.place = [at for at in range(len(self._inputs)) if at not in counters]
        """The inputs that say where a walk is."""
        growing = [self._inputs[at] for at in counters]
        growing += [v for step in steps for v in step.outputs if self._walk and self._grows(v)]
        self.grows = bool(growing)
        self._builds = any(each.shapes != {"number"} for each in growing)
        counted = sum(1 << at for at in counters)
        steered = any(arg.inputs & counted for at, arg in moves if at in self.place)
        self.ends = not any(skeleton.bounds for skeleton, _ in self._walk) and not (
            self.grows and (self.tests or steered or is_mutual(candidate))
        )

    def remembers(self) -> bool:
        """Whether a walk carries its path. That takes as long as there are paths."""
        return self._builds and self._search.runner.ends_untabled(self._candidate)

    def tabled(self) -> bool:
        if self._walk:
            return not self.remembers()
        return bool(self.tests) and self._search.runner.repeats_calls(self._candidate)

    def notes(self) -> list[str]:
        return [_LAPS] * (self.grows and not self.remembers()) + [_FINITE] * (self._least > 0)

    def _descents(self, calls: list[Call]) -> Iterator[dict[Call, list[Term]]]:
        """For each measure that some of the calls lower and the others keep, the former's tests."""
        places = range(len(self._inputs))
        for measure in (*permutations(places, 2), *permutations(places, 1)):
            falls = self._narrows if len(measure) == 2 else self._shrinks
            found = {
                (skeleton, call): falls(skeleton, call, *measure)
                for skeleton, call in calls
                if any(call.args[at] is not self._inputs[at] for at in measure)
            }
            if found and None not in found.values():
                yield {call: tests or [] for call, tests in found.items()}

    def _narrows(self, skeleton: Skeleton, call: Recursion, *ends: int) -> list[Term] | None:
        low, high = (self._inputs[at] for at in ends)
        if not _has_bound(skeleton, BELOW, low, high):
            return None
        pairs = (low, call.args[ends[0]]), (call.args[ends[1]], high)
        return [Term("<", Var(a.name), Var(b.name)) for a, b in pairs if a is not b]

    def _shrinks(self, skeleton: Skeleton, call: Recursion, *measure: int) -> list[Term] | None:
        (at,) = measure
        new, old = call.args[at], self._inputs[at]
        smaller, larger = Var(new.name), Var(old.name)
        bounded = _has_bound(skeleton, POSITIVE, old)
        if not (bounded or skeleton.shrinks >> at & 1):
            return None
        if self._is_part(new, old):
            return []
        if old.shapes - {"atom"} == {"number"}:
            if new.source and not self._computed(new):  # it names a thing, and fell by chance
                return None
            return [*[Term(">=", larger, 0)] * (not bounded), Term("<", smaller, larger)]
        if self._looked_up(new):
            return None
        size = partial(Term, "string_length") if old.shapes == {"atom"} else _subterm_count
        less, more = Var(f"Size{new.name}"), Var(f"Size{old.name}")
        return [size(smaller, less), size(larger, more), Term("<", less, more)]

    def _is_part(self, new: Value, old: Value) -> bool:
        """Whether the text of the background shows that it is smaller."""
        if not new.source:
            return False
        operation, output = new.source.operation, _slot(new.source, new)
        return any(
            (arg is old or self._is_part(arg, old))
            and (
                (operation.goal, operation.positions(OUTPUT)) == _PREDECESSOR
                or self._background.ask("takes_apart", operation.goal, slot(at), output) == "yes"
            )
            for at, arg in zip(operation.positions(INPUT), new.source.args, strict=True)
        )

    def _doubt(self, at: int, arg: Value) -> int:
        """That a walk ends by this input. Beside a likelier one, it is taken to grow."""
        if at >= len(self._search.direction.inputs):  # an accumulator
            return 3
        if self._looked_up(arg):
            return 0
        return 2 if self._computed(arg) or "nil" in arg.shapes else 1

    def _grows(self, value: Value) -> bool:
        """Whether an output may be new, however deep the recursion that gave its parts."""
        return bool(value.source and value.results) and not self._looked_up(value)

    def _looked_up(self, value: Value) -> bool:
        """Whether it is one of finitely many: those in the facts, and in the inputs."""
        if not value.source or value.source.operation.table:
            return True
        goals, ask = _goals(value.source.operation), self._background.ask
        selected = (
            value.shapes <= {"atom", "number"}
            and all(ask("computes", goal) == "no" for goal in goals)
            and all(map(self._looked_up, value.source.args))
        )
        return selected or self._from_facts(value.source, value)

    def _from_facts(self, source: Application, value: Value) -> bool:
        goal, output = source.operation.goal, _slot(source, value)
        return bool(self._background.ask("looks_up", goal, output) == "yes")

    def _computed(self, value: Value) -> bool:
        if not value.source or value.shapes != {"number"}:
            return False
        reached = (
            self._background.predicates(indicator(g)) for g in _goals(value.source.operation)
        )
        calculates = any(_ARITHMETIC & each.keys() for each in reached)
        return calculates and not self._from_facts(value.source, value)


def _slot(source: Application, output: Value) -> Any:
    return slot(source.operation.positions(OUTPUT)[source.outputs.index(output)])


def _subterm_count(term: Var, count: Var) -> Term:
    """Not `term_size`, by which a term grows when it gains a float or its parts are copied."""
    return Term("aggregate_all", "count", Term("sub_term", Var("_"), term), count)


def _goals(operation: Operation) -> Any:
    return operation.goal.args if operation.invented else [operation.goal]


def _has_bound(skeleton: Skeleton, operation: Operation, *args: Value) -> bool:
    def matches(bound: Guard) -> bool:
        return bound.application.operation is operation and bound.application.args == args

    return any(map(matches, skeleton.bounds))
