"""Prolog terms as Python values.

An atom is a `str`, a number an `int`, `float` or `Fraction`, and a list a `list`. The classes
here are the rest. `nesy.prolog.write` turns any of them into Prolog text.
"""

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


class Term:
    """A compound term: `Term("card", 7, "hearts")` is `card(7, hearts)`."""

    __slots__ = ("args", "name")
    __match_args__ = ("name", "args")

    def __init__(self, name: str, *args: Any) -> None:
        self.name = name
        self.args = args

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.name == other.name and self.args == other.args

    def __hash__(self) -> int:
        return hash((self.name, *map(_hashable, self.args)))

    def __repr__(self) -> str:
        return f"Term({', '.join(map(repr, (self.name, *self.args)))})"

    def __str__(self) -> str:
        from nesy.prolog import write

        return write(self)


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
