"""Prolog terms as Python values.

An atom is a `str`, a number an `int`, `float` or `Fraction`, and a list a `list`. The classes
here are the rest. `nesy.prolog.write` turns any of them into Prolog text.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from nesy.percepts import Percept, is_percept, percept_key


@dataclass(frozen=True, slots=True)
class Var:
    """A logic variable. Two with one name are one variable; each `Var("_")` is a new one."""

    name: str = "_"

    def __str__(self) -> str:
        return self.name


class String(str):
    """A Prolog string, where a plain `str` would be an atom."""

    __slots__ = ()


class Dict(dict[str | int, Any]):
    """A Prolog dict with its tag. A plain `dict` goes to Prolog with an unbound tag."""

    tag: Any = Var()


class Term:
    """A compound term: `Term("card", 7, "hearts")` is `card(7, hearts)`."""

    __slots__ = ("args", "name")
    __match_args__ = ("name", "args")
    writer: ClassVar[Callable[[Any], str]] = repr
    """What `str` uses. Only Prolog knows its syntax, so the package sets this to Prolog's."""

    def __init__(self, name: str, *args: Any) -> None:
        self.name = name
        self.args = args

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and tuple(_spelling(self)) == tuple(_spelling(other))

    def __hash__(self) -> int:
        return hash(tuple(_spelling(self)))

    def __repr__(self) -> str:
        return f"Term({', '.join(map(repr, (self.name, *self.args)))})"

    def __str__(self) -> str:
        return Term.writer(self)


def split_indicator(predicate: str) -> tuple[str, int | None]:
    """The name and the arity in "name/arity". A name alone, slashes and all, has the arity None."""
    name, _, arity = predicate.rpartition("/")
    return (name, int(arity)) if name and arity.isdecimal() else (predicate, None)


def subterms(value: Any) -> Iterator[Any]:
    """`value` and everything inside it, depth first and left to right."""
    pending = [value]
    while pending:
        value = pending.pop()
        yield value
        if isinstance(value, Term):
            pending += value.args[::-1]
        elif isinstance(value, list | tuple):
            pending += value[::-1]
        elif isinstance(value, dict):
            pending += sorted(value.items(), key=lambda item: str(item[0]), reverse=True)


def variables(value: Any) -> list[Var]:
    """The variables in `value`, each once, in order."""
    return list(dict.fromkeys(part for part in subterms(value) if isinstance(part, Var)))


def reported_variables(goal: Any) -> list[Var]:
    """Those that an answer reports: their names do not start with an underscore."""
    return [var for var in variables(goal) if not var.name.startswith("_")]


def substitute(value: Any, replace: Callable[[Any], Any]) -> Any:
    """A copy of `value` in which `replace` has mapped everything but compounds and lists."""
    root = [value]
    pending = [root]
    compounds: list[tuple[Term, list[Any]]] = []
    while pending:
        items = pending.pop()
        for at, item in enumerate(items):
            if isinstance(item, Term):
                items[at] = Term(item.name)
                pending.append(list(item.args))
                compounds.append((items[at], pending[-1]))
            elif isinstance(item, list | tuple):
                items[at] = list(item)
                pending.append(items[at])
            else:
                items[at] = replace(item)
    for compound, args in compounds:
        compound.args = tuple(args)
    return root[0]


def bare(value: Any) -> Any:
    """A copy of `value` with its tensors, arrays and images unwrapped from their percepts."""
    return substitute(value, lambda part: part.bare() if isinstance(part, Percept) else part)


def exact_key(value: Any) -> Hashable:
    """What variants share. Unlike `==`, it tells 1 from 1.0, and an atom from a string."""
    places: dict[Var, int] = {}

    def token(part: Any) -> Any:
        if isinstance(part, Var):
            return Var, places.setdefault(part, len(places))
        return type(part), repr(part) if type(part) is float else part

    return tuple(map(token, _spelling(value)))


def _spelling(term: Any) -> Iterator[Any]:
    """A flat sequence that only equal terms share, so that depth costs no recursion."""
    for part in subterms(term):
        if isinstance(part, Term):
            yield part.name, len(part.args)
        elif isinstance(part, list | tuple | dict):
            yield isinstance(part, dict), len(part)
        elif is_percept(part):
            yield Percept, percept_key(part)
        else:
            yield part
