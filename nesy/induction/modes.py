"""Aleph's mode language: which atoms a clause may hold, and how their arguments are typed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from nesy.errors import LoadError
from nesy.prolog import write
from nesy.terms import Term, Var, substitute

INPUT, OUTPUT, CONSTANT = "+", "-", "#"
ANY = "_"
"""The type of an argument that takes a value of any type."""
EITHER = " or "
"""Joins the types that several head modes give one argument."""


@dataclass(frozen=True)
class Place:
    """One `+type`, `-type` or `#type` of a mode."""

    kind: str
    type: str


@dataclass(frozen=True)
class Mode:
    """A goal with the variable `slot(i)` where the declaration has its i-th place.

    A place may lie inside a structure: `+list = [-any|-list]` has the goal `X0 = [X1|X2]`.
    """

    goal: Any
    places: tuple[Place, ...]
    recall: int | None = None
    where: str = ""
    guessed: bool = False
    """Not written by the user, so a call that throws drops the mode and is no error."""
    negated: bool = False
    """Declared inside `not`, so a clause may hold only its negation."""
    lazy: bool = False
    """Its constants come from one call with the inputs of all examples, as in Aleph."""
    positive_only: bool = False
    """That call is given no negative example."""

    @classmethod
    def flat(cls, name: str, places: Iterable[Place], **details: Any) -> "Mode":
        """The mode of a predicate whose every argument is a place."""
        places = tuple(places)
        return cls(goal_of(name, map(slot, range(len(places)))), places, **details)

    def positions(self, *kinds: str) -> tuple[int, ...]:
        return tuple(i for i, place in enumerate(self.places) if place.kind in kinds)

    def with_kinds(self, kinds: Iterable[str]) -> "Mode":
        """A guessed variant of this mode."""
        places = (Place(kind, place.type) for kind, place in zip(kinds, self.places, strict=True))
        return replace(self, places=tuple(places), guessed=True)

    @cached_property
    def key(self) -> str:
        """Equal for the modes of one goal."""
        return repr(self.goal)

    @property
    def indicator(self) -> str:
        return indicator(self.goal)

    def __str__(self) -> str:
        return write(fill(self.goal, [Term(place.kind, place.type) for place in self.places]))


@dataclass(frozen=True)
class Bias:
    """The language of the clauses for one target."""

    head: Mode
    """One place an argument. A body mode for `=` takes a structure apart, or builds it."""
    body: tuple[Mode, ...]
    closed_types: frozenset[str] = frozenset()
    """Types whose only variables are the head's."""
    constant_types: frozenset[str] = frozenset()
    """Types whose variables may be replaced by constants, though no mode says so."""
    notes: tuple[str, ...] = ()
    ground: bool = False
    negation: bool = True
    trusted: bool = False
    """No label is taken to be wrong, so no clause may cover a negative."""
    recursive: tuple[Mode, ...] = ()
    """The body modes that were declared for the target itself."""
    enabled: frozenset[str] = frozenset()
    """Which of "recursion" and "invention" the task asks for."""
    inferred: bool = False
    """Whether no body mode was given."""


@dataclass(frozen=True)
class Predicate:
    """A predicate, with what is known of its arguments' types and directions."""

    name: str
    arity: int
    types: tuple[str, ...] | None = None
    kinds: tuple[str, ...] | None = None
    where: str = ""

    @property
    def indicator(self) -> str:
        return f"{self.name}/{self.arity}"

    def mode(self, types: Iterable[str]) -> Mode:
        places = map(Place, self.kinds or INPUT * self.arity, types)
        return Mode.flat(self.name, places, where=self.where)


@dataclass(frozen=True)
class PartialBias:
    """A language as Popper's bias files give it, to be completed from the facts."""

    head: Predicate
    body: tuple[Predicate, ...]
    notes: tuple[str, ...] = ()
    closed_types: frozenset[str] = frozenset()
    enabled: frozenset[str] = frozenset()


@cache
def fits(one: str, other: str) -> bool:
    """Whether a value of one type may stand where the other is wanted."""
    return ANY in (one, other) or not {*one.split(EITHER)}.isdisjoint(other.split(EITHER))


def slot(position: int) -> Var:
    return Var(f"X{position}")


def goal_of(name: str, args: Iterable[Any]) -> Any:
    args = tuple(args)
    return Term(name, *args) if args else name


def arguments(goal: Any) -> tuple[Any, ...]:
    return goal.args if isinstance(goal, Term) else ()


def name_of(goal: Any) -> str:
    return goal.name if isinstance(goal, Term) else goal


def indicator(goal: Any) -> str:
    return f"{name_of(goal)}/{len(arguments(goal))}"


def fill(goal: Any, values: list[Any]) -> Any:
    """A mode's goal with the given values in its slots."""
    return substitute(
        goal, lambda part: values[int(part.name[1:])] if isinstance(part, Var) else part
    )


def read_mode(declaration: Any, where: str) -> Mode:
    """The mode of `modeh(Recall, Atom)`, `modeb(Recall, Atom)` or `mode(Recall, Atom)`."""

    def malformed(cause: str) -> LoadError:
        example = "modeb(*, has_car(+train, -car))"
        return LoadError(f"{where}: in {write(declaration)}, {cause}. Write it like {example}.")

    places: list[Place] = []

    def skeleton(term: Any) -> Any:
        match term:
            case Term("+" | "-" | "#" as kind, (type_,)) if not isinstance(type_, Var):
                places.append(Place(kind, type_ if isinstance(type_, str) else write(type_)))
                return slot(len(places) - 1)
            case Var():
                raise malformed("a variable stands where +type, -type or #type belongs")
            case Term(name, args):
                return Term(name, *map(skeleton, args))
            case list():
                return list(map(skeleton, term))
        return term

    match declaration:
        case Term("modeh" | "modeb" | "mode", (recall, Term("not" | "\\+", (atom,)) | atom)):
            negated = atom is not declaration.args[1]
        case _:
            raise malformed("modeh/2, modeb/2 or mode/2 is expected")
    if recall != "*" and not (isinstance(recall, int) and recall > 0):
        raise malformed("the recall must be * or a positive integer")
    if not isinstance(atom, Term | str):
        raise malformed("the second argument must be an atom with its argument types")
    goal = goal_of(name_of(atom), map(skeleton, arguments(atom)))
    return Mode(goal, tuple(places), None if recall == "*" else recall, where, negated=negated)
