"""Asking Prolog about values, skeletons and candidates, in bulk; `runner.pl` is the other half."""

from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from nesy.errors import TimeLimitError
from nesy.induction.encoding.background import Background
from nesy.induction.modes import ANY, INPUT, OUTPUT, fits, slot
from nesy.induction.synthesis.language import (
    Candidate,
    Case,
    Guard,
    Operation,
    Recursion,
    Value,
    steps_of,
)
from nesy.prolog import library, write
from nesy.terms import String

_PYTHON = 100  # the inferences that take as long as making one text or candidate here
_RAISING = 50_000  # and as an exception from Python
_UNTABLED = 20_000  # inferences for a mean query
_numbers = count()


class Query(NamedTuple):
    """The examples that share their inputs."""

    inputs: list[Any]
    right: list[list[Any]]
    wrong: list[list[Any]]


class Tally(NamedTuple):
    """What a candidate made of some queries."""

    right: int
    wrong: int
    surplus: float
    """The bits that pick the proved positives out of all its answers."""
    answered: int
    """The queries with a positive that it gives any answer to."""


class Signature(NamedTuple):
    """How a goal behaves on the states. Equal behaviour gives equal hashes."""

    holds: int
    truth: int
    values: list[tuple[str, frozenset[str]]]


class Runner:
    def __init__(
        self, background: Background, operations: list[Operation], queries: list[Query]
    ) -> None:
        library(Path(__file__).with_suffix(".pl"))
        self.work = 0
        """In inferences, which unlike seconds give the same search on every machine."""
        self.inputs: list[Value] = []
        self._background, self._key = background, f"nesy_cases_{next(_numbers)}"
        self._operations = {operation: number for number, operation in enumerate(operations)}
        self._cases: dict[Case, int] = {}
        self._undefined: list[String] = []
        self._count = len(queries)
        patterns = [
            [*([slot(at) for at in each.positions(kind)] for kind in (INPUT, OUTPUT)), each.goal]
            for each in operations
        ]
        self._ask("open", patterns, queries)

    def close(self) -> None:
        self._background.program.call("nesy_synthesis", "close", self._key)

    def make_states(
        self, columns: list[list[Any]], types: list[str], states: int
    ) -> list[frozenset[str]]:
        """From values of each variable, and its type. Gives the shapes of each."""

        def walked(type_: str) -> list[int]:
            return [
                number
                for each, number in self._operations.items()
                if any(fits(each.places[at].type, type_) for at in each.positions(INPUT))
                and each not in raising
            ]

        pairs = list(zip(columns, types, strict=True))
        raising = {
            each
            for each, number in self._operations.items()
            if len(each.positions(INPUT)) == 1
            and not all(self._each("states", [[c[:2], [number]] for c, t in pairs if t == ANY], 0))
        }
        given = [[column, walked(type_)] for column, type_ in pairs]
        return list(map(_shapes, self._ask("states", given, states)))

    def signatures(
        self, variables: list[Value], bodies: Sequence[tuple[Any, Any]]
    ) -> list[Signature | None]:
        """Of each pair of outputs and the goals that bind them, or None if it is unusable."""
        state = _names(variables)
        texts = [
            String(f"s({state},{_names(outputs)},{self._body(body)})") for outputs, body in bodies
        ]
        self.work += _PYTHON * len(texts)
        return [
            Signature(found[0], found[1], [(key, _shapes(shapes)) for key, shapes in found[2]])
            if found
            else None
            for found in self._each("signatures", texts)
        ]

    def unfoldings(self, steps: list[tuple[Case, int]], queries: list[int]) -> list[list[int]]:
        """For cases whose outputs are the next inputs, each with the deepest that it may go."""
        pairs = [[self._number(case), depth] for case, depth in steps]
        return self._each("unfoldings", pairs, queries)

    def outcomes(
        self, candidates: Sequence[Candidate], probes: list[int], queries: list[int], limit: int
    ) -> list[tuple[Candidate, Tally]]:
        """The tallies of those that prove a probe and stay within `limit` inferences a query."""
        texts = [f"{_method(each)}-{self._numbers(each)}" for each in candidates]
        self.work += _PYTHON * len(candidates)
        found = zip(candidates, self._each("outcomes", texts, probes, queries, limit), strict=True)
        return [(candidate, Tally(*tally)) for candidate, tally in found if tally]

    def tallies(self, candidate: Candidate) -> list[Tally]:
        """One for each query."""
        found = self._ask("tallies", _method(candidate), self._numbers(candidate))
        return [Tally(*tally) for tally in found]

    def repeats_calls(self, candidate: Candidate) -> bool:
        return not self._ask("tallies", "once", self._numbers(candidate))

    def ends_untabled(self, candidate: Candidate) -> bool:
        """Whether it is quick on the queries with no table, and so has few paths to follow."""
        text = f"plain-{self._numbers(candidate)}"
        return bool(self._each("outcomes", [text], [], list(range(self._count)), _UNTABLED)[0])

    def _numbers(self, candidate: Candidate) -> list[int]:
        return sorted(map(self._number, candidate))

    def _number(self, case: Case) -> int:
        number = self._cases.get(case)
        if number is None:
            number = self._cases[case] = next(_numbers)
            head = f"{number},{case.owner}-{_names(self.inputs)},{_names(case.outputs)}"
            self._undefined.append(String(f"c({head},{self._body(case.body, case.callee)})"))
            self.work += 5 * _PYTHON
        return number

    def _body(self, goals: Iterable[Guard | Recursion], callee: int = 0) -> str:
        return f"[{','.join(self._goal(goal, callee) for goal in goals)}]"

    def _goal(self, goal: Guard | Recursion, callee: int) -> str:
        if isinstance(goal, Recursion):
            return f"r({callee}-{_names(goal.args)},{_names(goal.outputs)})"
        application = goal.application
        call = f"{self._operations[application.operation]},{_names(application.args)}"
        return f"n({call})" if goal.negated else f"g({call},{_names(application.outputs)})"

    def _each(self, name: str, items: list[Any], *args: Any) -> list[Any]:
        """A result for each item, which is empty if it makes a network or a function raise.

        Prolog cannot catch that, so the items are halved until the culprit is alone.
        """
        try:
            return list(self._ask(name, items, *args)) if items else []
        except TimeLimitError:
            raise
        except Exception:
            self.work += _RAISING
            if len(items) == 1:
                return [[]]
        halves = items[: len(items) // 2], items[len(items) // 2 :]
        return [result for half in halves for result in self._each(name, half, *args)]

    def _ask(self, name: str, *args: Any) -> Any:
        if self._undefined:
            texts, self._undefined = self._undefined, []
            self._ask("define", texts)
        program, left = self._background.program, self._background.deadline.left()
        work, result = program.call("nesy_synthesis", name, self._key, *args, time_limit=left).args
        self.work += work
        return result


def _method(candidate: Candidate) -> str:
    steps = steps_of(candidate)
    if not steps:
        return "plain"
    skeleton = steps[0].skeleton
    alone = len(steps) == 1 or (
        len(steps) == 2
        and steps[1].skeleton is skeleton
        and any(not guard.results and ~guard in steps[1].guards for guard in steps[0].guards)
    )
    if alone and skeleton.shrinks and not skeleton.merges:
        return "plain"
    return "visiting" if all(step.is_tail_call for step in steps) else "keeping"


def _names(values: Iterable[Value]) -> str:
    return f"[{','.join(value.name for value in values)}]"


def _shapes(found: list[Any]) -> frozenset[str]:
    """The empty list is a list of anything."""
    names = {shape if isinstance(shape, str) else write(shape) for shape in found}
    return frozenset(names | {"nil"} if any(name.startswith("list") for name in names) else names)
