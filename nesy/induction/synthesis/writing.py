"""The Prolog text of a candidate, scored by running it."""

from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from typing import Any

from nesy.induction.encoding.background import Background
from nesy.induction.examples import Tuples, split_target
from nesy.induction.modes import fill, name_of
from nesy.induction.synthesis.language import (
    Candidate,
    Case,
    Guard,
    Recursion,
    computing,
    inventions,
    is_mutual,
    steps_of,
)
from nesy.induction.synthesis.search import Synthesis
from nesy.induction.synthesis.termination import Termination
from nesy.induction.theory import Theory, scored, texts
from nesy.induction.theory.horn import conjunction
from nesy.prolog import library, write
from nesy.terms import Term, Var, variables

_COMPLEMENTS = {"=": "\\=", "=<": ">"}
_PATH, _STEPS = Var("Path"), Var("Steps")


class Writer:
    def __init__(
        self,
        background: Background,
        target: str,
        search: Synthesis,
        candidate: Candidate,
        invention: bool,
        termination: Termination | None = None,
    ) -> None:
        """Without `invention`, a clause is written out for each branch of a disjunction."""
        self._program, self._target = background.program, target
        self._direction, self._inputs = search.direction, search.runner.inputs
        self._name, self._arity = split_target(target)
        names = _new_names(background, self._name)
        self._tests = termination.tests if termination else {}
        self._tabled = termination is not None and termination.tabled()
        self._place = termination.place if termination and termination.grows else []
        self._carried = [_STEPS if self._tabled else _PATH] * bool(self._place)
        """The last input of a walk on which something grows."""
        self._further = len(self._direction.start) + len(self._carried)
        self._predicates = [next(names) if self._further else self._name]
        self._predicates += [next(names)] if is_mutual(candidate) else []
        self._reach = next(names) if _STEPS in self._carried else None
        self._steps = sorted(steps_of(candidate), key=lambda case: case.order)
        self._cases = sorted(candidate, key=lambda case: case.order)
        unions = inventions(self._cases) if invention else []
        self._invented = {repr(goal): (next(names), goal) for goal in unions}

    def clauses(self, unify: bool = True) -> list[Term]:
        parts = [*self._entry(), *(each for case in self._cases for each in self._clauses(case))]
        parts += self._places()
        if unify:
            library(Path(__file__).with_suffix(".pl"))
            parts = self._program.call("nesy_writing", "unified", parts)
        for name, goal in self._invented.values():
            head = Term(name, *sorted(variables(goal), key=str))
            parts += [[head, [branch]] for branch in goal.args]
        return [Term(":-", head, conjunction(body)) for head, body in parts]

    def theory(self, pos: Tuples, neg: Tuples) -> Theory:
        """Unifications are made in the text, unless the background then answers differently.

        It may where a predicate with a cut is called with its output bound.
        """
        theory = self._theory(pos, neg, unify=True)
        if theory.training.errors or theory.notes:  # succ/2 throws on an output that is no integer
            both = theory, self._theory(pos, neg, unify=False)
            return min(both, key=lambda each: (each.training.errors, len(each.notes)))
        return theory

    def _theory(self, pos: Tuples, neg: Tuples, unify: bool) -> Theory:
        clauses = texts(self._program, self.clauses(unify))
        tables = [Term("/", name, self._arity + self._further) for name in self._predicates]
        tables += [Term("/", self._reach, 2)] if self._reach else []
        directives = [f":- table {write(each)}." for each in tables if self._tabled]
        text = "".join(f"{each}\n" for each in directives + clauses)
        return scored(self._program, self._target, text, clauses, pos, neg)

    def _entry(self) -> Iterator[list[Any]]:
        """The clause that starts an accumulator, or a walk."""
        if self._further:
            inputs = [*_terms(self._inputs[: len(self._direction.inputs)]), *self._direction.start]
            outputs = [Var(f"Result{at}") for at in self._direction.outputs]
            first: list[Any] = [_STEPS] if self._reach else [[]] * len(self._carried)
            body = [head := self._head(0, inputs + first, outputs)]
            if self._reach:
                reached = Term(self._reach, self._at(inputs), Var("_"))
                body.insert(0, Term("aggregate_all", "count", reached, _STEPS))
            yield [Term(self._name, *head.args[: self._arity]), body]

    def _places(self) -> Iterator[list[Any]]:
        """The clauses that list the places which a walk can reach from its start."""
        if self._reach:
            start, here = Var("Start"), self._at(_terms(self._inputs))
            yield [Term(self._reach, start, start), []]
            for call in dict.fromkeys(call for step in self._steps for call in step.skeleton.calls):
                goals = dict.fromkeys(computing(call.args[at] for at in self._place))
                body = [Term(self._reach, start, here), *map(self._goal, goals)]
                yield from _branches(Term(self._reach, start, self._at(_terms(call.args))), body)

    def _head(self, predicate: int, inputs: list[Any], outputs: list[Any]) -> Term:
        given = len(self._direction.inputs)
        args = dict(zip(self._direction.inputs, inputs[:given], strict=True))
        args |= zip(self._direction.outputs, outputs, strict=True)
        name = self._predicates[predicate]
        return Term(name, *(args[at] for at in range(self._arity)), *inputs[given:])

    def _clauses(self, case: Case) -> list[list[Any]]:
        outputs = [Var(f"Output{n}") for n in range(len(case.outputs))]
        last = [Term("=", *pair) for pair in zip(outputs, _terms(case.outputs), strict=True)]
        head = self._head(case.owner, _terms(self._inputs) + self._carried, outputs)
        goals = (
            term
            for goal in case.body
            for term in (
                self._call(case, goal) if isinstance(goal, Recursion) else [self._goal(goal)]
            )
        )
        return _branches(head, [*{repr(goal): goal for goal in goals}.values(), *last])

    def _call(self, case: Case, call: Recursion) -> Iterator[Any]:
        """A recursive call, after the tests that keep it from running on."""
        inputs = _terms(call.args)
        yield from self._tests.get((case.skeleton, call), ())
        if self._reach:
            inputs.append(Var("Fewer"))
            yield Term(">", _STEPS, 0)
            yield Term("is", inputs[-1], Term("-", _STEPS, 1))
        elif self._carried:
            inputs.append(Term("[|]", self._at(_terms(self._inputs)), _PATH))
            yield Term("\\+", Term("memberchk", self._at(inputs), inputs[-1]))
        yield self._head(case.callee, inputs, _terms(call.outputs))

    def _at(self, inputs: list[Any]) -> Any:
        place = [inputs[at] for at in self._place]
        return place if len(place) > 1 else place[0]

    def _goal(self, goal: Guard) -> Any:
        application = goal.application
        operation = application.operation
        outputs = [Var("_") if goal.negated else Var(each.name) for each in application.outputs]
        args = operation.arguments(_terms(application.args), outputs)
        invented = self._invented.get(repr(operation.goal))
        term = Term(invented[0], *args) if invented else fill(operation.goal, args)
        if not goal.negated:
            return term
        if isinstance(term, Term) and term.name in _COMPLEMENTS and len(term.args) == 2:
            return Term(_COMPLEMENTS[term.name], *term.args)
        return Term("\\+", term)


def _branches(head: Term, goals: list[Any]) -> list[list[Any]]:
    """A clause for each way through the disjunctions."""
    branches = (goal.args if name_of(goal) == ";" else [goal] for goal in goals)
    return [[head, list(body)] for body in product(*branches)]


def _terms(values: Any) -> list[Any]:
    return [Var(value.name) for value in values]


def _new_names(background: Background, name: str) -> Iterator[str]:
    taken = {predicate.name for predicate in background.predicates().values()}
    return (new for number in count(1) if (new := f"{name}_{number}") not in taken)
