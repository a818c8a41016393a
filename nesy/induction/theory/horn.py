"""From a conjunction of the machine's literals to a Horn clause that is safe to call."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count
from typing import Any

import numpy as np

from nesy.induction.encoding.background import Array
from nesy.induction.encoding.herbrand import EQUALS, Comparison
from nesy.induction.encoding.literals import HerbrandEncoding, Literal
from nesy.induction.encoding.template import LOCAL, Atom
from nesy.induction.modes import INPUT, Mode, goal_of, name_of
from nesy.terms import Term, Var

_COMPLEMENTS = {"=": "\\=", "<": ">=", ">=": "<"}


@dataclass(frozen=True, eq=False)
class BodyLiteral:
    """One atom, or the negation of some, with the variables that it introduces."""

    atoms: tuple[Atom, ...]
    own: frozenset[int] = frozenset()
    negated: bool = False

    @property
    def waits_for(self) -> set[int]:
        return {v for atom in self.atoms for v in atom.variables} - self.own

    @property
    def binds(self) -> bool:
        return not self.negated and not isinstance(self.atoms[0].relation, Comparison)

    def substitute(self, old: int, new: int) -> "BodyLiteral":
        atoms = tuple(
            Atom(atom.relation, tuple(new if arg == old else arg for arg in atom.args))
            for atom in self.atoms
        )
        return BodyLiteral(atoms, frozenset(new if v == old else v for v in self.own), self.negated)


def conjunction(goals: Sequence[Any]) -> Any:
    flat = [part for goal in goals for part in (goal.args if _is_pair(goal) else [goal])]
    body = flat.pop() if flat else "true"
    for goal in reversed(flat):
        body = Term(",", goal, body)
    return body


def _is_pair(goal: Any) -> bool:
    return isinstance(goal, Term) and goal.name == "," and len(goal.args) == 2


class ClauseWriter:
    """Writes clauses over one encoding."""

    def __init__(self, encoding: HerbrandEncoding) -> None:
        self.encoding, self.template = encoding, encoding.template
        self.head = self.template.bias.head

    def clause(self, literals: Iterable[Literal], *, bound: bool = False) -> Term:
        """`Head :- Body`. With `bound`, the caller binds every argument of the head."""
        args, goals = list(range(len(self.head.places))), self._goals(literals)
        while equation := next((g for g in goals if _is_equation(g)), None):
            goals.remove(equation)
            new, old = sorted(arg for arg in equation.atoms[0].args if arg is not None)
            goals = [goal.substitute(old, new) for goal in goals]
            args = [new if arg == old else arg for arg in args]
        variables = {arg for arg in args if arg >= 0}
        inputs = variables if bound else variables & set(self.head.positions(INPUT))
        body = self._ordered(goals, inputs, variables - inputs, safe=bound)
        return Term(":-", self.head_goal(args), conjunction(body))

    def head_goal(self, args: Sequence[int] = ()) -> Any:
        """The head over `args`, or else over its own variables."""
        args = args or range(len(self.head.places))
        return goal_of(name_of(self.head.goal), map(self._argument, args))

    def literal(self, literal: Literal) -> Any:
        """One input of the machine, as a goal over the template's variables."""
        if literal.negated:
            return self._negation(literal.atoms)
        return conjunction([self.atom(atom) for atom in literal.atoms])

    def atom(self, atom: Atom) -> Any:
        return atom.relation.term([self._argument(arg) for arg in atom.args])

    def _argument(self, arg: int | None) -> Any:
        if arg is None:
            return Var("_")
        if arg < 0:
            return self.template.background.symbols.values[~arg]
        return Var(f"V{arg}" if arg < LOCAL else f"L{arg - LOCAL}")

    def generator(self, variable: int, tested: bool = False) -> Any | None:
        """A goal that binds a head variable where nothing else does, or None if there is none.

        One that the body has `tested` may be given a value that no example has.
        """
        value, symbols = self._argument(variable), self.template.background.symbols
        codes = np.unique(self.template.examples[:, variable])
        sources = self._sources(variable, codes)
        if len(sources) == 1 and len(sources[0].args) == 1:
            return self.atom(sources[0])
        if self.head.places[variable].kind != INPUT:
            seen = [symbols.values[code] for code in codes if symbols.can_be_constant(code)]
            member = Term("member", value, seen)
            return Term(";", Term("->", Term("var", value), member), "true") if tested else member
        if not sources:
            return None
        either = reduce(lambda rest, one: Term(";", one, rest), map(self.atom, reversed(sources)))
        return Term(";", Term("->", Term("var", value), Term("distinct", value, either)), "true")

    def _sources(self, variable: int, codes: Array) -> list[Atom]:
        """A few atoms that list the values of a head variable; a type predicate if there is one."""
        background, place = self.template.background, self.head.places[variable]
        named = Mode.flat(place.type, [place])
        modes = [*[named] * (background.kind(named) == "facts"), *self.template.bias.body]
        listed = {}
        for mode in modes:
            for at, other in enumerate(mode.places):
                if other.type == place.type and (tuples := background.sample(mode)) is not None:
                    args = tuple(variable if p == at else None for p in range(len(mode.places)))
                    listed[Atom(background.relation(mode), args)] = np.isin(codes, tuples[:, at])
        for atom, found in listed.items():
            if len(atom.args) == 1 and found.all():
                return [atom]
        sources, missing = [], np.ones(len(codes), dtype=bool)
        for atom in sorted(listed, key=lambda atom: -listed[atom].sum()):
            if (listed[atom] & missing).any():
                sources.append(atom)
                missing &= ~listed[atom]
        partial = len(sources) == 1 and len(sources[0].args) == 1
        return [] if partial else sources

    def _goals(self, literals: Iterable[Literal]) -> list[BodyLiteral]:
        needs, tests, fresh = 0, [], count(LOCAL + 100)
        for literal in literals:
            needs |= literal.needs
            own = frozenset(v for v in literal.atoms[0].variables if v >= LOCAL)
            goal = BodyLiteral(literal.atoms, own)
            for local in sorted(goal.own):
                goal = goal.substitute(local, next(fresh))
            if literal.negated:
                tests.append(BodyLiteral(goal.atoms, goal.own, negated=True))
            else:
                tests += [
                    BodyLiteral(goal.atoms[:1], goal.own),
                    *(BodyLiteral((a,)) for a in goal.atoms[1:]),
                ]
        steps, known = [], set(range(len(self.head.places)))
        for atom in self.template.introducing(needs):
            steps.append(BodyLiteral((atom,), frozenset(atom.variables) - known))
            known.update(atom.variables)
        return steps + tests

    def _ordered(
        self, goals: list[BodyLiteral], inputs: set[int], outputs: set[int], safe: bool
    ) -> list[Any]:
        """Each test as early as its variables allow, and each step just before it is needed."""
        body, bound = [], set(inputs)
        mentioned = set(inputs) if safe else set()

        def rank(goal: BodyLiteral) -> tuple[int, int]:
            if not goal.waits_for <= bound:
                if not self._can_bind(goal, bound):
                    return 6, 0
                return 3, len(goal.waits_for - bound) - len(bound & {*goal.atoms[0].variables})
            if not goal.binds:
                return (1 if goal.waits_for <= mentioned else 5), 0
            if goal.own <= bound:
                return 1, 0
            return 2, -max(goal.waits_for, default=-1)

        def generate(variables: Iterable[int], tested: bool) -> None:
            for variable in sorted(variables):
                if (generator := self.generator(variable, tested)) is not None:
                    body.append(generator)
                bound.add(variable)
                mentioned.add(variable)

        while goals:
            goal = min(goals, key=rank)
            if rank(goal)[0] == 6:
                generate([min(outputs - bound)], tested=not goal.negated)
                continue
            if not goal.binds:
                generate(goal.waits_for - mentioned, tested=not goal.negated)
            goals.remove(goal)
            body.append(self._negation(goal.atoms) if goal.negated else self.atom(goal.atoms[0]))
            if goal.binds:
                bound.update(goal.atoms[0].variables)
                mentioned.update(goal.atoms[0].variables)
        generate(outputs - bound, tested=False)
        return body

    def _can_bind(self, goal: BodyLiteral, bound: set[int]) -> bool:
        """Whether some mode lets a goal be called now, ahead of what would bind its variables."""
        if not goal.binds:
            return False
        relation, args = goal.atoms[0]
        known = {p for p, arg in enumerate(args) if arg is not None and (arg < 0 or arg in bound)}
        modes = (m for m in self.template.bias.body if m.key == relation.key)
        return relation.facts is not None or any(known >= {*m.positions(INPUT)} for m in modes)

    def _negation(self, atoms: tuple[Atom, ...]) -> Any:
        relation = atoms[0].relation
        if isinstance(relation, Comparison) and not relation.guarded:
            return self.atom(Atom(Comparison(_COMPLEMENTS[relation.operator]), atoms[0].args))
        return Term("\\+", conjunction([self.atom(atom) for atom in atoms]))


def _is_equation(goal: BodyLiteral) -> bool:
    return not goal.negated and goal.atoms[0].relation is EQUALS and bool(goal.waits_for)
