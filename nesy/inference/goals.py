"""Users' examples as goals whose percepts are taken out, so that alike goals share their work.

A *pattern* is a goal with a numbered *hole* for each distinct percept. Its arguments are kept as
hashable *codes*: an int or an atom is its own code, and anything else a tuple with a tag first.
"""

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from numbers import Real
from pathlib import PurePath
from typing import Any

from nesy.errors import LimitError, NesyError, suggestion
from nesy.memory import gc_paused
from nesy.percepts import Percept, identity, is_raw_percept, names_image
from nesy.prolog import Program, readable
from nesy.prolog.codec import atomic
from nesy.prolog.program import check_text
from nesy.streams import collected
from nesy.terms import (
    String,
    Term,
    Var,
    reported_variables,
    split_indicator,
    substitute,
    variables,
)

HOLE = "$hole"


class Example:
    """An observation: `goal`, with its variables bound by keyword, is true, false or so likely.

    `facts` hold for this example alone. Each is a `Term`, or text that may use the same variables.
    `error` is a goal that binds `Error` to a number, given an answer to `goal`: explanations with a
    smaller error count for more, and `fit` moves the declared parameters to lessen it.
    """

    __slots__ = ("bindings", "error", "facts", "goal", "target")

    def __init__(
        self,
        goal: str,
        /,
        *,
        target: float = True,
        facts: Iterable[Any] = (),
        error: str | None = None,
        **bindings: Any,
    ) -> None:
        value = target.item() if hasattr(target, "item") else target
        if not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise NesyError(
                f"The target of {goal} is True, False or a probability, not {target!r}."
            )
        self.goal, self.target, self.bindings = goal, float(value), bindings
        if error is not None and value != 1:
            raise NesyError(f"{goal} has an error goal, so its target must be True.")
        self.error = error
        self.facts = [facts] if isinstance(facts, str | Term) else collected(facts)

    def __repr__(self) -> str:
        return f"Example({self.goal!r}, target={self.target}, {', '.join(self.bindings)})"


@dataclass(frozen=True)
class Pattern:
    """A goal, and the facts that hold for it alone, with holes for their percepts."""

    name: str
    arguments: tuple[Hashable, ...]
    facts: tuple[Hashable, ...] = ()

    @classmethod
    def of(cls, term: Any, facts: tuple[Hashable, ...] = ()) -> "Pattern":
        """The pattern of a goal that already has holes for its percepts."""
        name, arguments = (term.name, term.args) if isinstance(term, Term) else (term, ())
        return cls(name, tuple(map(_coded, arguments)), facts)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.name, self.arguments, self.facts))

    @cached_property
    def term(self) -> Any:
        return Term(self.name, *map(_term, self.arguments)) if self.arguments else self.name

    @property
    def fact_terms(self) -> list[Any]:
        return [_term(code) for code in self.facts]

    @cached_property
    def variables(self) -> list[Var]:
        """The variables that an answer reports."""
        return reported_variables(self.term)

    @property
    def indicator(self) -> str:
        """What messages call the goal: its predicate, or the first of a conjunction."""
        term = self.term
        while isinstance(term, Term) and term.name in (",", ";", "->", "\\+"):
            term = term.args[0]
        return f"{term.name}/{len(term.args)}" if isinstance(term, Term) else str(term)

    @property
    def family(self) -> Hashable:
        """What patterns share when they differ only in arguments with no hole or variable."""
        return (
            self.name,
            tuple(code if _open(code) else None for code in self.arguments),
            self.facts,
        )

    @property
    def repeats_percepts(self) -> bool:
        holes = [*_holes(("list", *self.arguments, *self.facts))]
        return len(set(holes)) < len(holes)

    def apart(self) -> tuple["Pattern", Callable[[Any], Any]]:
        """The pattern with a hole for each use of a percept, and what puts the first holes back."""
        firsts: list[int] = []

        def renumbered(code: Any) -> Any:
            if not isinstance(code, tuple):
                return code
            if code[0] == HOLE:
                firsts.append(code[1])
                return HOLE, len(firsts) - 1
            return tuple(map(renumbered, code))

        def restore(term: Any) -> Any:
            if isinstance(term, Term):
                own = [firsts[term.args[0]]] if term.name == HOLE else map(restore, term.args)
                return Term(term.name, *own)
            return list(map(restore, term)) if isinstance(term, list) else term

        parts = (tuple(map(renumbered, codes)) for codes in (self.arguments, self.facts))
        return Pattern(self.name, *parts), restore


@dataclass(slots=True)
class Goal:
    """A pattern, with what fills its holes."""

    pattern: Pattern
    percepts: list[Any]
    """The user's own objects."""
    keys: list[Hashable]
    """The identity of each."""
    target: float = 1.0
    error: Any = None
    """The error goal, as a term that shares the pattern's variables."""
    given: Sequence[Any] = ()
    """The evidence, as terms with the pattern's holes."""

    def __str__(self) -> str:
        return readable(self.fill(self.pattern.term))

    def about(self, term: Any) -> "Goal":
        """Another goal, with the same holes and facts."""
        return Goal(Pattern.of(term, self.pattern.facts), self.percepts, self.keys)

    def fill(self, term: Any) -> Any:
        """`term`, which came from the pattern, with the percepts back in their holes."""
        if isinstance(term, Term):
            if term.name == HOLE:
                return self.percepts[term.args[0]]
            return Term(term.name, *map(self.fill, term.args))
        if isinstance(term, list):
            return list(map(self.fill, term))
        return term.bare() if isinstance(term, Percept) else term

    def answer(self, values: Sequence[Any]) -> dict[str, Any]:
        """The values of the pattern's variables, by name."""
        return {v.name: self.fill(x) for v, x in zip(self.pattern.variables, values, strict=True)}


NO_HOLES = Goal(Pattern("true", ()), [], [])
"""For slots that hold their percepts themselves, as those of a running query do."""


def slot_key(slot: Sequence[Any]) -> Term:
    """A slot, which is a list of a name and inputs, as something that can be hashed."""
    return Term(*slot)


def answer_key(values: Sequence[Any]) -> Term:
    """Likewise for the values of an answer, which are its `args`."""
    return Term("answer", *values)


class Reader:
    """Turns rows, examples and goal text into `Goal`s."""

    def __init__(
        self,
        program: Program,
        predicates: Callable[[], Any],
        file_names: Callable[[], str],
        shows_percepts: Callable[[Pattern, Sequence[Any]], bool],
    ) -> None:
        self._shows_percepts, self._as_is = shows_percepts, False
        self._program, self._predicates, self._file_names = program, predicates, file_names
        self._patterns: dict[Hashable, Pattern] = {}
        self._parsed: dict[str, Any] = {}
        self._percepts: list[Any] = []
        self._holes: dict[Hashable, Hashable] = {}

    @gc_paused()
    def goals(
        self,
        predicate: str | None,
        rows: Iterable[Any],
        *,
        outputs: bool = False,
        positions: Iterable[int] | None = None,
    ) -> list[Goal]:
        """The goal of each row: an `Example`, or the arguments of `predicate`.

        With `outputs`, a row may stop short, and the other arguments are variables.
        """
        goals = []
        missing: dict[int, tuple[str, list[Var]]] = {}
        for position, row in zip(positions or itertools.count(), collected(rows), strict=False):
            try:
                if isinstance(row, Example):
                    goals.append(self.example(row))
                    continue
                if predicate is None:
                    raise NesyError("it is not a nesy.Example, so name its predicate first.")
                values = row if isinstance(row, tuple | list) else (row,)
                if len(values) not in missing:
                    name, arity = self._arity(predicate, len(values), outputs=outputs)
                    missing[len(values)] = name, [Var(f"Out{n}") for n in range(len(values), arity)]
                name, variables = missing[len(values)]
                goals.append(self._goal(name, [*values, *variables] if outputs else values, ()))
            except NesyError as error:
                raise type(error)(f"Example {position}: {error}") from None
        return goals

    def arities(self, predicate: str) -> list[int]:
        """Those of the predicates that "name" or "name/arity" may mean."""
        name, count = split_indicator(predicate)
        known = [arity for each, arity in self._predicates() if each == name]
        if not known:
            hint = suggestion(name, (each for each, _ in self._predicates()))
            raise NesyError(f"Unknown predicate {predicate}.{hint}")
        return [arity for arity in known if count in (None, arity)]

    def _arity(self, predicate: str, given: int, *, outputs: bool) -> tuple[str, int]:
        """The name and arity meant by "name" or "name/arity", for rows of `given` values."""
        name, allowed = split_indicator(predicate)[0], self.arities(predicate)
        larger = [arity for arity in allowed if outputs and arity > given]
        if not larger and given not in allowed:
            defined = " or ".join(f"{name}/{arity}" for arity in self.arities(name))
            raise NesyError(f"A row of {given} value(s) does not fit {predicate}: it is {defined}.")
        return name, min(larger, default=given)

    def example(self, example: Example, given: Sequence[Any] = ()) -> Goal:
        """The goal that `example` observes, with the evidence `given` as terms."""
        texts = [
            example.goal,
            example.error or "true",
            *(fact for fact in example.facts if isinstance(fact, str)),
        ]
        terms = [self._parse(text) for text in texts]
        if example.error and "Error" not in terms[1][1]:
            raise NesyError(f"The error goal {example.error} must bind the variable Error.")
        for name in example.bindings:
            if not any(name in names for _, names in terms) and Var(name) not in variables(given):
                raise NesyError(f"{name} is given a value, but is not a variable of {example.goal}")

        def bound(part: Any) -> Any:
            return example.bindings.get(part.name, part) if isinstance(part, Var) else part

        term, error, *facts = substitute([term for term, _ in terms], bound)
        facts += [fact for fact in example.facts if not isinstance(fact, str)]
        if not isinstance(term, Term | str):
            raise NesyError(f"{example.goal} is not a goal.")
        name, arguments = (term.name, term.args) if isinstance(term, Term) else (term, ())
        goal = self._goal(name, arguments, facts, substitute(given, bound))
        goal.target, goal.error = example.target, error if example.error else None
        return goal

    def _parse(self, text: str) -> tuple[Any, set[str]]:
        check_text(text)
        if text not in self._parsed:
            term = self._program.parse(text)
            self._parsed[text] = term, {var.name for var in variables(term)}
        return self._parsed[text]

    def _goal(
        self,
        name: str,
        arguments: Sequence[Any],
        facts: Sequence[Any],
        given: Sequence[Any] = (),
        *,
        as_is: bool = False,
    ) -> Goal:
        """Percepts stay `as_is` if a Python function may see them, so the goal shares nothing."""
        self._percepts, self._holes, self._as_is = [], {}, as_is
        try:
            key = name, tuple(map(self._code, arguments)), tuple(map(self._code, facts))
        except RecursionError:
            raise LimitError(f"An argument of {name} is nested too deeply to explain.") from None
        pattern = self._patterns.get(key) or self._patterns.setdefault(key, Pattern(*key))
        evidence = given and _term(self._code(given))
        if self._program.functions and self._percepts and self._shows_percepts(pattern, evidence):
            return self._goal(name, arguments, facts, given, as_is=True)
        return Goal(pattern, self._percepts, list(self._holes), given=evidence)

    def _code(self, value: Any) -> Hashable:
        if type(value) is int:
            return value
        if getattr(value, "ndim", 0) or (is_raw_percept(value) and not isinstance(value, PurePath)):
            return self._hole(value, identity(value))
        if isinstance(value, list | tuple | range):
            return ("list", *map(self._code, value))
        if isinstance(value, Term):
            return ("term", value.name, *map(self._code, value.args))
        if isinstance(value, Percept | PurePath):
            percept = Percept(value)
            named = isinstance(percept.value, PurePath) and self._file_names() == "mentioned"
            return ("as is", percept) if named else self._hole(value, percept.key)
        if names_image(value) and not self._as_is and self._file_names() == "opaque":
            percept = Percept(value)
            if percept not in self._program.percepts:
                return self._hole(value, percept.key)
        if isinstance(value, Var | String):
            return ("as is", value)
        if isinstance(value, dict):
            raise NesyError("A dict cannot be an argument here. Pass a list or a nesy.Term.")
        return _coded(atomic(value))

    def _hole(self, value: Any, key: Hashable) -> Hashable:
        if self._as_is:
            return ("as is", Percept(value))
        mentioned = self._program.percepts
        if mentioned and (percept := Percept.keyed(key)) in mentioned:
            return ("as is", percept)
        code = self._holes.get(key)
        if code is None:
            code = self._holes[key] = (HOLE, len(self._percepts))
            self._percepts.append(value)
        return code


def _term(code: Any) -> Any:
    if not isinstance(code, tuple):
        return code
    if code[0] == HOLE:
        return Term(*code)
    if code[0] == "list":
        return [_term(item) for item in code[1:]]
    if code[0] == "term":
        return Term(code[1], *map(_term, code[2:]))
    return code[-1]


def _coded(term: Any) -> Hashable:
    """The inverse of `_term`."""
    if isinstance(term, Term):
        own = (HOLE, *term.args) if term.name == HOLE else None
        return own or ("term", term.name, *map(_coded, term.args))
    if isinstance(term, list):
        return ("list", *map(_coded, term))
    if isinstance(term, float | Fraction):
        return ("number", isinstance(term, float), term)
    return term if type(term) in (int, str) else ("as is", term)


def _holes(code: Any) -> Iterator[int]:
    if isinstance(code, tuple):
        if code[0] == HOLE:
            yield code[1]
        else:
            for part in code[1:]:
                yield from _holes(part)


def _open(code: Any) -> bool:
    """Whether a code holds a percept or a variable."""
    if not isinstance(code, tuple):
        return isinstance(code, Var | Percept)
    return code[0] == HOLE or any(map(_open, code[1:]))
