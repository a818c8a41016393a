"""What Python functions give during inference. Each result serves all worlds and examples."""

import itertools
import operator
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from nesy import limits
from nesy.errors import NesyError
from nesy.inference.goals import HOLE
from nesy.prolog.functions import Function, Functions, unwrapped
from nesy.prolog.runtime import Host, Service
from nesy.terms import Term, Var, exact_key, subterms

_AT_A_STRETCH = 0.05  # seconds, after which Prolog may take a time limit or Ctrl-C
_ANSWERS = 1_000  # of one call; more are not remembered, as there may be no end to them


class Outcomes:
    """The services that stand in for `Functions.serve`. They keep returned percepts alive."""

    def __init__(self, functions: Functions) -> None:
        self._functions = functions
        self._calls: dict[Hashable, list[Any]] = {}
        self._tables: dict[Hashable, Any] = {}
        self._impure, self._holders = False, list[None]()

    @property
    def may_change(self) -> bool:
        """Whether a function that is not pure has been called, in a user's call that is over."""
        return self._impure and not self._holders

    @contextmanager
    def held(self) -> Iterator[None]:
        """Count all that happens meanwhile as one call."""
        self._holders.append(None)
        try:
            yield
        finally:
            self._holders.pop()

    @property
    def services(self) -> dict[str, Service]:
        return {"function": self._call, "tabulate": self._tabulate}

    def clear(self) -> None:
        self._calls, self._tables, self._impure = {}, {}, False

    def _function(self, indicator: Term, inputs: Any) -> Function:
        if any(isinstance(part, Term) and part.name == HOLE for part in subterms(inputs)):
            raise NesyError(f"A percept reached {indicator} in a way that nesy cannot follow.")
        function = self._functions.named(indicator)
        self._impure |= not function.pure
        return function

    def _call(self, host: Host, indicator: Term, inputs: list[Any]) -> Any:
        key = exact_key([indicator, inputs])
        if (outcome := self._calls.get(key)) is None:
            outcome = _outcome(self._function(indicator, inputs), host, unwrapped(inputs))
            if outcome is None:
                return self._functions.serve(host, indicator, inputs)
            if len(self._calls) < limits.EXPLANATIONS and isinstance(outcome, list):
                self._calls[key] = outcome
        return outcome

    def _tabulate(
        self, host: Host, indicator: Term, places: list[Var], inputs: Any, columns: list[list[Any]]
    ) -> Any:
        """`[steps, outcomes]` for `inputs`, with each of `places` taking the values of its column.

        It is "unfinished" until it has been asked often enough, or else "raised" or "lazy".
        """
        key = exact_key([indicator, places, inputs, columns])
        if key not in self._tables:
            if key not in host.generators:
                function = self._function(indicator, [inputs, columns])
                rows = _combinations(inputs, dict(zip(places, columns, strict=True)))
                host.generators[key] = _table(function, host, rows, [*map(len, columns)])
            if (table := next(host.generators[key])) is None:
                return "unfinished"
            self._tables[key] = table
            del host.generators[key]
        return self._tables[key]


def _outcome(function: Function, host: Host, inputs: Sequence[Any]) -> Any:
    """None for a generator that goes on too long, or that raises."""
    outcome = function.start(host, inputs)
    if type(outcome) in (list, Term):
        return outcome
    try:
        answers = [function.term(host, each) for each in itertools.islice(outcome, _ANSWERS + 1)]
    except Exception:  # the answers before it count, so it is run again
        return None
    return answers if len(answers) <= _ANSWERS else None


def _combinations(inputs: list[Any], columns: dict[Var, list[Any]]) -> Iterator[Sequence[Any]]:
    """`inputs` for each combination, with new lists each time, as a function may change them."""
    positions = {place: at for at, place in enumerate(columns)}

    def builder(part: Any) -> Callable[[Sequence[Any]], Any]:
        if isinstance(part, Var):
            nested = any(isinstance(value, list | Term) for value in columns[part])
            at = positions[part]
            return (lambda row: unwrapped(row[at])) if nested else operator.itemgetter(at)
        if isinstance(part, Term):
            arguments = builder(list(part.args))
            return lambda row: Term(part.name, *arguments(row))
        if not isinstance(part, list):
            value = unwrapped(part)
            return lambda _: value
        builders = list(map(builder, part))
        if part == [*columns] and all(type(each) is operator.itemgetter for each in builders):
            return list
        return lambda row: [build(row) for build in builders]

    return map(builder(inputs), itertools.product(*map(unwrapped, columns.values())))


def _table(
    function: Function, host: Host, rows: Iterator[Sequence[Any]], shape: list[int]
) -> Iterator[Any]:
    """Yields None now and then, and at last the table."""
    numbers: dict[Hashable, int] = {}
    outcomes, cases, pause = list[Any](), list[int](), time.monotonic() + _AT_A_STRETCH
    for row in rows:
        outcome = _outcome(function, host, row)
        if type(outcome) is not list:
            if outcome is None or outcome.args[0].name != "evaluation_error":
                yield "raised" if outcome else "lazy"
                return
            outcome = "undefined"
        number = len(outcome) == 1 and type(outcome[0]) in (int, float) and outcome[0]
        key: Any = (type(number), number) if number else exact_key(outcome)
        cases.append(numbers.setdefault(key, len(numbers)))
        if len(numbers) > len(outcomes):
            outcomes.append(outcome)
        if time.monotonic() > pause:
            yield None
            pause = time.monotonic() + _AT_A_STRETCH
    order = sorted(range(len(outcomes)), key=lambda at: _rank(outcomes[at]))
    states, count, steps = np.argsort(order)[cases], len(order), []
    for size in shape[::-1]:  # prefixes that lead to the same outcomes are one state
        moves, states = np.unique(states.reshape(-1, size), axis=0, return_inverse=True)
        steps.append([count, moves.T.tolist()])
        count = len(moves)
    yield [steps[::-1], [outcomes[at] for at in order]]


def _rank(outcome: Any) -> tuple[bool, float]:
    """Numbers ascend, so that a comparison can halve them."""
    is_number = len(outcome) == 1 and type(outcome[0]) in (int, float) and outcome[0] == outcome[0]
    return (False, outcome[0]) if is_number else (True, 0)
