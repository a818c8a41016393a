"""Aleph's mode language: which atoms a clause may hold, and how their arguments are typed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from nesy.errors import LoadError
from nesy.prolog import Program, write
from nesy.terms import Term, Var, substitute

INPUT, OUTPUT, CONSTANT = "+", "-", "#"
ANY = "_"
"""The type of an argument that takes a value of any type."""


@dataclass(frozen=True)
class Place:
    """One `+type`, `-type` or `#type` of a mode."""

    kind: str
    type: str


@dataclass(frozen=True)
class Mode:
    """A goal with the variable `slot(i)` where the declaration has its i-th place."""

    goal: Any
    places: tuple[Place, ...]
    recall: int | None = None
    where: str = ""
    guessed: bool = False
    """Not written by the user, so a call that throws drops the mode and is no error."""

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
    body: tuple[Mode, ...]
    closed_types: frozenset[str] = frozenset()
    """Types whose only variables are the head's."""
    constant_types: frozenset[str] = frozenset()
    """Types whose variables may be replaced by constants, though no mode says so."""
    notes: tuple[str, ...] = ()
    ground: bool = False
    negation: bool = True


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
    """The mode of `modeh(Recall, Atom)` or `modeb(Recall, Atom)`."""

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
        case Term("modeh" | "modeb", (recall, Term("not" | "\\+", (atom,)) | atom)):
            pass
        case _:
            raise malformed("modeh/2 or modeb/2 is expected")
    if recall != "*" and not (isinstance(recall, int) and recall > 0):
        raise malformed("the recall must be * or a positive integer")
    if not isinstance(atom, Term | str):
        raise malformed("the second argument must be an atom with its argument types")
    goal = goal_of(name_of(atom), map(skeleton, arguments(atom)))
    return Mode(goal, tuple(places), None if recall == "*" else recall, where)


def declared_modes(
    program: Program, target: str, given: str | Iterable[Any] | None
) -> tuple[Mode | None, list[Mode]]:
    """The head mode and body modes for `target`: those given, or else the program's own."""
    if given is None:
        declared = [*program.declarations("modeh"), *program.declarations("modeb")]
    else:
        items = [given] if isinstance(given, str) else given
        declared = [
            (program.parse(item) if isinstance(item, str) else item, f"modes[{i}]")
            for i, item in enumerate(items)
        ]
    heads, body = [], []
    for declaration, where in declared:
        mode = read_mode(declaration, where)
        if declaration.name == "modeb":
            body.append(mode)
        elif mode.indicator == target:
            heads.append(_head_mode(mode))
    allowed = _determined(program, target) if given is None else set()
    body = [mode for mode in body if not allowed or mode.indicator in allowed]
    return (heads[0] if heads else None), body


def _head_mode(mode: Mode) -> Mode:
    """The head with one place an argument; a fixed argument is a constant to learn."""
    places = []
    for position, arg in enumerate(arguments(mode.goal)):
        if isinstance(arg, Var):
            places.append(mode.places[int(arg.name[1:])])
        elif isinstance(arg, Term | list):
            raise LoadError(
                f"{mode.where}: argument {position + 1} of the head mode {mode} is a structure. "
                "Give it one type, and take it apart with a body mode."
            )
        else:
            places.append(Place(CONSTANT, f"argument {position + 1}"))
    return Mode.flat(name_of(mode.goal), places, where=mode.where)


def _determined(program: Program, target: str) -> set[str]:
    allowed = set()
    for declaration, where in program.declarations("determination"):
        match declaration:
            case Term(_, (Term("/", (name, arity)), Term("/", (body_name, body_arity)))):
                if f"{name}/{arity}" == target:
                    allowed.add(f"{body_name}/{body_arity}")
            case _:
                raise LoadError(f"{where}: write it like determination(eastbound/1, has_car/2).")
    return allowed
