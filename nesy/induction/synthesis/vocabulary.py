"""The values, guards and base cases that a program may hold, listed by size as they are needed.

Of those that behave alike on a sample of states, the first is kept. That is also how types are
found where no mode gives them. A `results` argument has the bits of the recursive calls' outputs
that a part depends on.
"""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import count, islice
from math import prod
from operator import or_
from typing import Any

from nesy.induction.modes import ANY, INPUT, OUTPUT, fits
from nesy.induction.synthesis.language import (
    NO_RECURSION,
    Application,
    Case,
    Guard,
    Operation,
    Value,
    goals_of,
    needs_of,
    results_of,
    size_of,
)
from nesy.induction.synthesis.operations import AT_MOST, COPY, EQUAL
from nesy.induction.synthesis.runner import Runner, Signature

STATES = 100
_MOST = 1000  # of one kind and size


class Vocabulary:
    def __init__(
        self,
        runner: Runner,
        operations: list[Operation],
        variables: list[Value],
        outputs: list[Value],
        negation: bool,
    ) -> None:
        """`variables` are the columns of the states, and `outputs` show what the head's hold."""
        self.negation = negation
        self._runner, self._operations = runner, operations
        self._variables, self._outputs = variables, outputs
        self._numbers = count()
        self._unusable: set[Any] = set()
        self._partial: dict[tuple[int, int], list[tuple[Application, Signature]]] = {}
        self._truths: dict[int, int] = {}
        self._bases: set[Any] = set()
        self.values, self.guards = cache(self._values), cache(self._guards)
        self.outputs, self.bases = cache(self._tuples), cache(self._base_cases)
        copies = self._tried([self.apply(COPY, (each,)) for each in variables])
        self._types = {signature.values[0][0]: {copy.args[0].type} for copy, signature in copies}
        self._truths[copies[0][1].truth] = 0

    def apply(self, operation: Operation, args: tuple[Value, ...]) -> Application:
        made = Application(operation, args, next(self._numbers))
        inputs = reduce(or_, (arg.inputs for arg in args), 0)
        for at in operation.positions(OUTPUT):
            name, type_ = f"V{made.number}_{at}", operation.places[at].type
            value = Value(name, type_, frozenset(), made, made.needs, inputs, made.results)
            made.outputs.append(value)
        return made

    def within(self, results: int, size: int) -> list[Value]:
        """The values up to a size that depend on no other results."""
        masks = [mask for mask in range(results + 1) if mask & results == mask]
        return [value for n in range(size + 1) for mask in masks for value in self.values(mask, n)]

    def _values(self, results: int, size: int) -> list[Value]:
        if not size:
            return [each for each in self._variables if each.results == results]
        makers = [each for each in self._operations if each.positions(OUTPUT)]
        tried = self._tried(self._applications(makers, results, size))
        found, partial = [], self._partial.setdefault((results, size), [])
        for application, signature in tried:
            if signature.holds:
                partial.append((application, signature))
            for value, (key, shapes) in zip(application.outputs, signature.values, strict=True):
                types = self._types.setdefault(key, set())
                known = types and (value.type == ANY or not types.isdisjoint({value.type, ANY}))
                if signature.holds and not known:
                    types.add(value.type)
                    value.shapes = shapes
                    found.append(value)
        return found

    def _guards(self, results: int, size: int) -> list[Guard]:
        """None is negated. One is dropped for a smaller one that is true in the same states."""
        if not size:
            return []
        self.guards(results, size - 1)
        tests = [each for each in self._operations if not each.positions(OUTPUT)]
        applications = self._applications([*tests, EQUAL, AT_MOST], results, size)
        found, cheap = [], size == 1  # such a guard is kept even if it holds in few of the states
        for application, signature in self._tried(applications):
            new = self._truths.setdefault(signature.truth, size) == size
            plain = all(arg.shapes <= {"number", "atom"} for arg in application.args)
            rare = cheap and (signature.holds or plain) and signature.holds < STATES // 16
            if rare or (new and signature.holds):
                found.append(Guard(application))
        if cheap:  # that an operation has any answer
            self.values(results, size)
            for application, signature in self._partial[results, size]:
                if signature.truth not in self._truths:
                    self._truths[signature.truth] = size
                    found.append(Guard(application))
        return found

    def _tuples(self, results: int, size: int) -> list[tuple[Value, ...]]:
        """The outputs that a case may have."""
        values = self.within(results, size) if self._outputs else []
        columns = [[value for value in values if value.fits(each)] for each in self._outputs]
        return list(islice(combined(columns, size), _MOST))

    def _base_cases(self, size: int) -> list[Case]:
        """With one guard at most, and cheap outputs. A negation counts as an application."""
        guards = [(0, ()), *((n, (g,)) for n in range(size + 1) for g in self.guards(0, n))]
        if self.negation:
            guards += [(n + 1, (~g,)) for n in range(size) for g in self.guards(0, n)]
        cases = (
            Case(NO_RECURSION, frozenset(guard), outputs)
            for cost, guard in guards
            for n in range(size - cost, min(size, 1) + 1)
            for outputs in self.outputs(0, n)
            if cost + (needs_of(outputs) & ~needs_of(guard)).bit_count() == size
        )
        found = sorted(islice(cases, _MOST), key=lambda case: (size_of([case]), _reads(case)))
        if not self._outputs:
            return [case for case in found if case.guards]
        bodies = [(case.outputs, case.body) for case in found]
        signatures = self._runner.signatures(self._variables, bodies)
        kept = []
        for case, signature in zip(found, signatures, strict=True):
            if signature and signature.holds and (key := (*signature.values,)) not in self._bases:
                self._bases.add(key)
                kept.append(case)
        return kept

    def _applications(
        self, operations: list[Operation], results: int, size: int
    ) -> list[Application]:
        """The operations take turns, so that each has its share of a size that is cut short."""
        values = self.within(results, size - 1)

        @cache
        def tuples(*types: str) -> list[tuple[Value, ...]]:
            columns = [[value for value in values if fits(t, value.type)] for t in types]
            self._runner.work += prod(map(len, columns[:2]))
            found = (args for args in combined(columns, size - 1) if results_of(args) == results)
            return list(islice(found, 4 * _MOST))

        ranked = []
        for operation in operations:
            types = (operation.places[at].type for at in operation.positions(INPUT))
            usable = (args for args in tuples(*types) if self._allows(operation, args))
            ranked += [(rank, operation, args) for rank, args in enumerate(islice(usable, _MOST))]
        ranked.sort(key=lambda entry: entry[0])
        return [self.apply(operation, args) for _, operation, args in ranked[:_MOST]]

    def _allows(self, operation: Operation, args: tuple[Value, ...]) -> bool:
        if operation is EQUAL:
            return args[0].name < args[1].name and args[0].fits(args[1]) and all(map(_varies, args))
        if any(map(frozenset.isdisjoint, operation.shapes, (arg.shapes for arg in args))):
            return False
        numbers = all(arg.shapes == {"number"} for arg in args)
        if operation is AT_MOST and not (numbers and args[0] != args[1] and args[0].fits(args[1])):
            return False
        useful = operation.positions(OUTPUT) or any(map(_varies, args))
        return bool(useful) and _usage(operation, args) not in self._unusable

    def _tried(self, applications: list[Application]) -> list[tuple[Application, Signature]]:
        bodies = [(each.outputs, goals_of(Guard(each))) for each in applications]
        signatures = self._runner.signatures(self._variables, bodies)
        pairs = list(zip(applications, signatures, strict=True))
        usable = {_usage(each.operation, each.args) for each, found in pairs if found}
        self._unusable |= {_usage(each.operation, each.args) for each in applications} - usable
        return [(application, signature) for application, signature in pairs if signature]


def combined(
    columns: Sequence[Sequence[Value]], size: int, needs: int = 0
) -> Iterator[tuple[Value, ...]]:
    """One value of each column, such that together they take `size` applications."""
    if not columns:
        yield from [()] * (needs.bit_count() == size)
    elif len(columns) == 1:
        yield from [(v,) for v in columns[0] if (needs | v.needs).bit_count() == size]
    else:
        for value in columns[0]:
            if (needs | value.needs).bit_count() <= size:
                rests = combined(columns[1:], size, needs | value.needs)
                yield from ((value, *rest) for rest in rests)


def _usage(operation: Operation, args: Sequence[Value]) -> Any:
    return operation, *(arg.shapes for arg in args)


def _reads(case: Case) -> int:
    return sum(output.inputs.bit_count() for output in case.outputs)


def _varies(value: Value) -> bool:
    return bool(value.inputs or value.results)
