"""Examples that fail because they have 7.0 where the program gives 7, or the reverse."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import Any

from nesy.errors import NesyError
from nesy.inference.circuits import Circuit
from nesy.inference.compiler import Compiler
from nesy.inference.goals import HOLE, Pattern
from nesy.terms import Term


def mistyped_number(compiler: Compiler, unexplained: Iterable[Pattern]) -> str | None:
    """A sentence that names this cause, if one of the goals has an explanation without it."""
    for pattern in unexplained:
        for term, number in _retyped(pattern.term):
            other = Pattern.of(term, pattern.facts)
            with suppress(NesyError):  # as for a float where only an integer will do
                found = compiler.compile(other, thorough=False)
                if isinstance(found, Circuit) and found.answers:
                    return (
                        f"An example has {number} where the program gives {_other(number)}, and a "
                        "float never unifies with an integer. Give the examples the program's kind "
                        "of number, or compare the two with =:=."
                    )
    return None


def _retyped(term: Any) -> Iterator[tuple[Any, Any]]:
    """`term` with one argument's whole floats as integers, or its integers as floats, and the last
    number that was changed. Finally, all the arguments change at once."""
    parts = term.args if isinstance(term, Term) else ()
    every = [*reversed(range(len(parts)))]
    for kind, places in product((float, int), [*([at] for at in every), every]):
        changed: list[Any] = []
        new = [_changed(x, kind, changed) if at in places else x for at, x in enumerate(parts)]
        if changed:
            yield Term(term.name, *new), changed[-1]


def _changed(term: Any, kind: type[float], changed: list[Any]) -> Any:
    if isinstance(term, Term) and term.name != HOLE:
        return Term(term.name, *_changed([*term.args], kind, changed))
    if isinstance(term, list):
        return [_changed(each, kind, changed) for each in term]
    if type(term) is kind and abs(term) < 2**53 and term == int(term):
        changed.append(term)
        return _other(term)
    return term


def _other(number: float) -> float:
    return int(number) if isinstance(number, float) else float(number)
