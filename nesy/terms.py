"""Prolog terms as Python values.

An atom is a `str`, a number an `int`, `float` or `Fraction`, and a list a `list`. The classes
here are the rest. `nesy.prolog.write` turns any of them into Prolog text.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any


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
        from nesy.prolog import write

        return write(self)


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


def substitute(value: Any, replace: Callable[[Any], Any]) -> Any:
    """A copy of `value` in which `replace` has mapped everything but compounds and lists."""
    if isinstance(value, Term):
        return Term(value.name, *[substitute(arg, replace) for arg in value.args])
    if isinstance(value, list | tuple):
        return [substitute(item, replace) for item in value]
    return replace(value)


def _spelling(term: Term) -> Iterator[Any]:
    """A flat sequence that only equal terms share, so that depth costs no recursion."""
    for part in subterms(term):
        if isinstance(part, Term):
            yield part.name, len(part.args)
        elif isinstance(part, list | tuple | dict):
            yield isinstance(part, dict), len(part)
        else:
            yield id(part) if getattr(part, "ndim", 0) else part
