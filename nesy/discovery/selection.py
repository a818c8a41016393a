"""Choosing a rule by local search, among the theories and the clauses that were proposed."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from nesy.discovery.likelihood import Likelihood
from nesy.errors import PrologError
from nesy.induction import Theory
from nesy.induction.constraints import Constraints
from nesy.induction.encoding.background import Background
from nesy.induction.encoding.herbrand import BITS_PER_ATOM
from nesy.induction.examples import Tuples
from nesy.induction.modes import arguments, indicator
from nesy.induction.theory import scored, texts
from nesy.induction.theory.horn import conjunction
from nesy.prolog import Program
from nesy.terms import Term, subterms, variables

_SHARE = 0.02
"""Of the loss, which a literal must save on top of its description length.

Networks are never quite calibrated, so spelling out a confusion saves a little. On the tasks
`outfits` and `twins` that was at most 1.1% a literal, and a true clause saved at least 2.8%.
"""


class Candidate(NamedTuple):
    """Clauses as text. If they depend on one another, `whole` is the program that they form."""

    clauses: tuple[str, ...]
    whole: str | None = None

    @property
    def text(self) -> str:
        return self.whole or "".join(f"{clause}\n" for clause in self.clauses)


class Candidates:
    """The rules for `target`, whose arguments at the places `inputs` are given by the caller."""

    def __init__(self, program: Program, target: str, inputs: Collection[int]) -> None:
        self._program, self._target, self._inputs = program, target, inputs
        self._proposed: dict[Candidate, Theory] = {}
        self._constraints = Constraints(Background(program))
        self._parse = cache(program.parse)

    def add(self, theory: Theory) -> None:
        if theory.clauses:
            rule = Candidate(tuple(clause.text for clause in theory.clauses))
            plain = rule.text == theory.text and all(map(self._stands_alone, rule.clauses))
            rule = _of(rule.clauses) if plain else Candidate(rule.clauses, theory.text)
            self._proposed[rule] = theory

    def best(
        self, likelihood: Likelihood, standing: Candidate | None, pos: Tuples, neg: Tuples
    ) -> Candidate | None:
        """Install the rule with the least cost. The `standing` one wins a tie."""

        @cache
        def cost(rule: Candidate) -> float:
            self._program.define(self._target, rule.text)
            size = self._size(rule)
            try:
                loss = likelihood.loss()
            except PrologError:  # as when a literal is gone that guarded another
                return math.inf
            return (loss + size * BITS_PER_ATOM * math.log(2)) * (1 + _SHARE) ** size

        def improved(rule: Candidate) -> Candidate | None:
            for moves in (self._steps, self._exchanges):
                better = [each for each in moves(rule) if each.clauses and cost(each) < cost(rule)]
                for each in sorted(better, key=cost):
                    if self._is_allowed(each, pos, neg):
                        return each
            return None

        if rule := min([*filter(None, [standing]), *self._proposed], key=cost, default=None):
            while not rule.whole and (better := improved(rule)):
                rule = better
            self._program.define(self._target, rule.text)
        return rule

    def can_judge(self, rule: Candidate, examples: int) -> bool:
        """Whether so many examples, of a bit each, could well repay the length of `rule`."""
        return examples > 2 * BITS_PER_ATOM * self._size(rule)

    def theory(self, rule: Candidate, pos: Tuples, neg: Tuples) -> Theory:
        """`rule`, with its figures on these examples."""
        found = scored(self._program, self._target, rule.text, [*rule.clauses], pos, neg)
        if not rule.whole:
            return found
        own = self._proposed[rule]
        pairs = zip(found.clauses, own.clauses, strict=True)
        clauses = [replace(new, weight=old.weight) for new, old in pairs]
        return replace(own, clauses=clauses, training=found.training)

    def _size(self, rule: Candidate) -> int:
        return sum(len(_body(self._parse(clause))) + 1 for clause in rule.clauses)

    def _steps(self, rule: Candidate) -> Iterator[Candidate]:
        """With a clause more, a clause less, or a literal less."""
        yield from (_of([*rule.clauses, clause]) for clause in self._pool())
        for clause in rule.clauses:
            others = {*rule.clauses} - {clause}
            yield _of(others)
            yield from (_of([*others, shorter]) for shorter in self._shortened(clause))

    def _exchanges(self, rule: Candidate) -> Iterator[Candidate]:
        for clause in rule.clauses:
            yield from (_of({*rule.clauses, other} - {clause}) for other in self._pool())

    def _pool(self) -> list[str]:
        return sorted({each for rule in self._proposed if not rule.whole for each in rule.clauses})

    def _shortened(self, text: str) -> list[str]:
        """The clause without each literal that binds no variable for the others."""
        clause, shorter = self._parse(text), []
        head, body = _head(clause), _body(clause)
        given = [arguments(head)[at] for at in self._inputs]
        for at, literal in enumerate(body):
            bound = {*variables(literal)} - {*variables([given, body[:at]])}
            if indicator(literal) == "\\+/1" or bound.isdisjoint(variables([head, body[at + 1 :]])):
                shorter.append(Term(":-", head, conjunction(body[:at] + body[at + 1 :])))
        return texts(self._program, shorter)

    def _stands_alone(self, text: str) -> bool:
        clause = self._parse(text)
        calls = (indicator(part) for part in subterms(_body(clause)) if isinstance(part, Term))
        return indicator(_head(clause)) == self._target and self._target not in calls

    def _is_allowed(self, rule: Candidate, pos: Tuples, neg: Tuples) -> bool:
        """By the program's prune/1 and constraints."""
        constraints = self._constraints
        theory = self.theory(rule, *((pos, neg) if constraints.on_clauses else ([], [])))
        return not constraints.notes(theory) and all(
            constraints.allows(self._parse(each.text), each.positives, each.negatives)
            for each in theory.clauses
        )


def _of(clauses: Collection[str]) -> Candidate:
    return Candidate(tuple(sorted({*clauses})))


def _head(clause: Any) -> Any:
    return clause.args[0] if indicator(clause) == ":-/2" else clause


def _body(clause: Any) -> list[Any]:
    literals, rest = [], clause.args[1] if indicator(clause) == ":-/2" else None
    while rest is not None:
        first, rest = rest.args if indicator(rest) == ",/2" else (rest, None)
        literals.append(first)
    return literals
