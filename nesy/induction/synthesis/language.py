"""The parts of a synthesised program.

    operation     a background predicate in one direction, or a constant, or a comparison
    application   an operation with values for its inputs
    value         a variable: an input of the head, an output of a recursive call or an application
    guard         an application that must succeed, or must fail
    skeleton      the inputs of a clause's recursive calls
    case          one clause: a base case, or a step with its skeleton
    candidate     a set of cases, of the target and perhaps of a partner in mutual recursion

Each application has a bit. The `needs` of a part has the bits of all that it takes to compute it,
so parts that share work are cheap together.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import or_
from typing import Any

from nesy.induction.modes import ANY, INPUT, OUTPUT, Place, fits

LARGEST = 4
"""The applications in a skeleton, a guard, a guarded base case or a step's outputs."""

_REFLEXIVE = 2.5
"""More than the base case that `p(A, A)` saves on a graph. At 0, a guarded path is missed."""


@dataclass(frozen=True, eq=False)
class Operation:
    goal: Any
    """With the variable `slot(i)` at its i-th place."""
    places: tuple[Place, ...]
    size: float = 1
    table: bool = False
    """Whether it is a finite table of facts."""
    invented: bool = False
    """Whether its goal is a disjunction, which is written as a new predicate."""
    shapes: tuple[frozenset[str], ...] = ()
    """If it builds a structure, what each input is in the examples' structures."""

    def positions(self, kind: str) -> list[int]:
        return [at for at, place in enumerate(self.places) if place.kind == kind]

    def arguments(self, inputs: Iterable[Any], outputs: Iterable[Any]) -> list[Any]:
        given = {INPUT: iter(inputs), OUTPUT: iter(outputs)}
        return [next(given[place.kind]) for place in self.places]


@dataclass(eq=False)
class Value:
    name: str
    type: str = ANY
    shapes: frozenset[str] = frozenset()
    """The kinds of term that it was seen to hold, such as "number"."""
    source: "Application | None" = None
    needs: int = 0
    inputs: int = 0
    """A bit for each input of the head that it depends on."""
    results: int = 0
    """A bit for each output of a recursive call that it depends on."""

    def fits(self, other: "Value") -> bool:
        return fits(self.type, other.type) and not self.shapes.isdisjoint(other.shapes)


@dataclass(eq=False)
class Application:
    operation: Operation
    args: tuple[Value, ...]
    number: int
    outputs: list[Value] = field(default_factory=list)

    @cached_property
    def needs(self) -> int:
        return needs_of(self.args) | 1 << self.number

    @cached_property
    def results(self) -> int:
        return results_of(self.args)


@dataclass(frozen=True)
class Guard:
    application: Application
    negated: bool = False

    @property
    def needs(self) -> int:
        return self.application.needs

    @property
    def results(self) -> int:
        return self.application.results

    @property
    def order(self) -> tuple[int, bool]:
        return self.application.number, self.negated

    def __invert__(self) -> "Guard":
        return Guard(self.application, not self.negated)


@dataclass(frozen=True)
class Recursion:
    """One recursive call in a body."""

    args: tuple[Value, ...]
    outputs: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Skeleton:
    calls: tuple[Recursion, ...]
    bounds: tuple[Guard, ...] = ()
    """What stops a count that would go on for ever."""
    shrinks: int = 0
    """A bit for each input that every call makes smaller."""
    merges: bool = False
    """Whether two ways lead to the same call."""

    @cached_property
    def needs(self) -> int:
        return needs_of(arg for call in self.calls for arg in call.args)

    @cached_property
    def results(self) -> int:
        return results_of(output for call in self.calls for output in call.outputs)


NO_RECURSION = Skeleton(())


@dataclass(frozen=True)
class Case:
    skeleton: Skeleton
    guards: frozenset[Guard]
    outputs: tuple[Value, ...]
    owner: int = 0
    """The predicate that it is a clause of: 0 for the target, and 1 for its partner."""
    callee: int = 0
    """Likewise the one that it calls."""

    @cached_property
    def needs(self) -> int:
        return self.skeleton.needs | needs_of(self.guards) | needs_of(self.outputs)

    @cached_property
    def is_tail_call(self) -> bool:
        calls = self.skeleton.calls
        return len(calls) == 1 and calls[0].outputs == self.outputs and not results_of(self.guards)

    @property
    def order(self) -> tuple[Any, ...]:
        """Base cases come first. No two cases of one program tie."""
        negations = [goal.negated for goal in self.body if isinstance(goal, Guard)]
        outputs = [each.name for each in self.outputs]
        return self.owner, len(self.skeleton.calls), self.needs, negations, outputs, self.callee

    def guarded(self, *guards: Guard) -> "Case":
        return replace(self, guards=self.guards.union(guards))

    def without(self, guard: Guard) -> "Case":
        return replace(self, guards=self.guards - {guard})

    @cached_property
    def body(self) -> list[Guard | Recursion]:
        """The goals in order. All that can be checked before the recursion is."""
        guards = sorted(self.guards, key=lambda guard: guard.order)
        early = [*self.skeleton.bounds, *(guard for guard in guards if not guard.results)]
        late = [guard for guard in guards if guard.results]
        after = [*(goal for guard in late for goal in goals_of(guard)), *computing(self.outputs)]
        goals: list[Guard | Recursion] = [goal for guard in early for goal in goals_of(guard)]
        goals += [goal for call in self.skeleton.calls for goal in computing(call.args)]
        goals += [goal for goal in after if not goal.results]
        return list(dict.fromkeys([*goals, *self.skeleton.calls, *after]))

    @cached_property
    def unions(self) -> list[Any]:
        operations = (goal.application.operation for goal in self.body if isinstance(goal, Guard))
        return [each.goal for each in operations if each.invented]

    @cached_property
    def size(self) -> float:
        """The head and the body, in atoms."""
        size = 1.0 + len(self.skeleton.calls)
        for goal in self.body:
            if isinstance(goal, Guard):
                size += goal.application.operation.size + goal.negated
        reflexive = any(v.inputs and not v.needs and v.shapes == {"atom"} for v in self.outputs)
        return size + _REFLEXIVE * reflexive


Candidate = frozenset[Case]


def steps_of(candidate: Candidate) -> list[Case]:
    return [case for case in candidate if case.skeleton.calls]


def is_mutual(candidate: Candidate) -> bool:
    return any(case.owner or case.callee for case in candidate)


def inventions(candidate: Iterable[Case]) -> list[Any]:
    """The disjunctions that it needs as new predicates."""
    return list({repr(goal): goal for case in candidate for goal in case.unions}.values())


def size_of(candidate: Collection[Case]) -> float:
    """In atoms. A repeated application counts half, and an invented predicate is its two parts."""
    repeats = sum(case.needs.bit_count() for case in candidate) - needs_of(candidate).bit_count()
    return sum(case.size for case in candidate) - repeats / 2 + 2 * len(inventions(candidate))


def needs_of(parts: Iterable[Value | Guard | Case]) -> int:
    return reduce(or_, (part.needs for part in parts), 0)


def results_of(parts: Iterable[Value | Guard]) -> int:
    return reduce(or_, (part.results for part in parts), 0)


def goals_of(guard: Guard) -> list[Guard]:
    """The applications that compute its arguments, and then the guard."""
    return list(dict.fromkeys([*computing(guard.application.args), guard]))


def computing(values: Iterable[Value]) -> Iterator[Guard]:
    for value in values:
        if value.source:
            yield from goals_of(Guard(value.source))
