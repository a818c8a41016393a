"""The Prolog text of a candidate, scored by running it."""

from collections.abc import Iterator
from itertools import count, product
from typing import Any

from nesy.errors import PrologError
from nesy.induction.encoding.background import Background
from nesy.induction.examples import Tuples, split_target
from nesy.induction.modes import fill, name_of
from nesy.induction.synthesis.language import Candidate, Case, Guard, Recursion, inventions
from nesy.induction.synthesis.search import Synthesis
from nesy.induction.synthesis.termination import Termination
from nesy.induction.theory import Theory, scored, texts
from nesy.induction.theory.horn import conjunction
from nesy.prolog import write
from nesy.terms import Term, Var, variables

_COMPLEMENTS = {"=": "\\=", "=<": ">"}
_PATH = Var("Path")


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
        self._termination = termination
        self._remembered = termination.remembered if termination else []
        self._start: list[Any] = [*self._direction.start, *[[]] * bool(self._remembered)]
        self._recursive = next(names) if self._start else self._name
        self._cases = sorted(candidate, key=lambda case: case.order)
        unions = inventions(self._cases) if invention else []
        self._invented = {repr(goal): (next(names), goal) for goal in unions}

    def clauses(self, unify: bool = True) -> list[Term]:
        parts = [*self._entry(), *(each for case in self._cases for each in self._clauses(case))]
        if unify:
            parts = self._program.call("nesy_synthesis", "unified", parts)
        for name, goal in self._invented.values():
            head = Term(name, *sorted(variables(goal), key=str))
            parts += [[head, [branch]] for branch in goal.args]
        return [Term(":-", head, conjunction(body)) for head, body in parts]

    def theory(self, pos: Tuples, neg: Tuples) -> Theory:
        """Unifications are made in the text, unless the background then answers differently.

        It may where a predicate with a cut is called with its output bound.
        """
        try:
            theory = self._theory(pos, neg, unify=True)
        except PrologError:  # such as succ/2, given a negative example's output that is no integer
            return self._theory(pos, neg, unify=False)
        if theory.training.errors:
            return min(theory, self._theory(pos, neg, False), key=lambda t: t.training.errors)
        return theory

    def _theory(self, pos: Tuples, neg: Tuples, unify: bool) -> Theory:
        clauses = texts(self._program, self.clauses(unify))
        indicator = Term("/", self._recursive, self._arity + len(self._start))
        tabled = self._termination is not None and self._termination.tabled
        directives = [f":- table {write(indicator)}."] * tabled
        text = "".join(f"{each}\n" for each in directives + clauses)
        return scored(self._program, self._target, text, clauses, pos, neg)

    def _entry(self) -> Iterator[list[Any]]:
        """The clause that starts an accumulator, or the path of the calls."""
        if self._start:
            inputs = _terms(self._inputs[: len(self._direction.inputs)])
            outputs = [Var(f"Result{at}") for at in self._direction.outputs]
            head = self._head([*inputs, *self._start], outputs)
            yield [Term(self._name, *head.args[: self._arity]), [head]]

    def _head(self, inputs: list[Any], outputs: list[Any]) -> Term:
        given = len(self._direction.inputs)
        args = dict(zip(self._direction.inputs, inputs[:given], strict=True))
        args |= zip(self._direction.outputs, outputs, strict=True)
        return Term(self._recursive, *(args[at] for at in range(self._arity)), *inputs[given:])

    def _clauses(self, case: Case) -> list[list[Any]]:
        outputs = [Var(f"Output{n}") for n in range(len(case.outputs))]
        last = [Term("=", *pair) for pair in zip(outputs, _terms(case.outputs), strict=True)]
        head = self._head(_terms(self._inputs) + [_PATH] * bool(self._remembered), outputs)
        goals = (
            term
            for goal in case.body
            for term in (
                self._call(case, goal) if isinstance(goal, Recursion) else [self._goal(goal)]
            )
        )
        branches = (goal.args if name_of(goal) == ";" else [goal] for goal in goals)
        return [[head, [*body, *last]] for body in product(*branches)]

    def _call(self, case: Case, call: Recursion) -> Iterator[Any]:
        """A recursive call, after the tests that keep it from running on."""
        inputs = _terms(call.args)
        for pair in self._termination.falling(case.skeleton, call) if self._termination else ():
            yield Term("<", *_terms(pair))
        if self._remembered:
            path = Term("[|]", self._place(self._inputs), _PATH)
            yield Term("\\+", Term("memberchk", self._place(call.args), path))
            inputs.append(path)
        yield self._head(inputs, _terms(call.outputs))

    def _place(self, inputs: Any) -> Any:
        place = _terms(inputs[at] for at in self._remembered)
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


def _terms(values: Any) -> list[Any]:
    return [Var(value.name) for value in values]


def _new_names(background: Background, name: str) -> Iterator[str]:
    taken = {predicate.name for predicate in background.predicates().values()}
    return (new for number in count(1) if (new := f"{name}_{number}") not in taken)
