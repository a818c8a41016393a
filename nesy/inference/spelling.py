"""Terms spelt as ProbLog prints them, since its users look results up by that text."""

import itertools
import re
from functools import lru_cache
from typing import Any

from nesy.prolog import readable
from nesy.terms import Term, Var, variables

_INFIX = {
    name: (priority, kind)
    for priority, kind, names in [
        (1200, "xfx", ":-"),
        (1050, "xfy", "-> *->"),
        (950, "xfx", "::"),
        (700, "xfx", r"= \= == \== @< @> @=< @>= =.. is =:= =\= < > =< >= =@= \=@="),
        (600, "xfy", ":"),
        (500, "yfx", r"+ - /\ \/ xor # ><"),
        (400, "yfx", "* / // mod rem div rdiv << >>"),
        (200, "xfx", "**"),
        (200, "xfy", "^"),
    ]
    for name in names.split()
}
_ESCAPE = re.compile(r"\\\\(?=[^abefnrstuvxzU0-9\\'\"`])|(\\.)")


def spelt(goal: Any, asked: Any) -> str:
    """An instance of the query `asked`. Its variables are numbered on from those of the query."""
    numbers = itertools.count(len(variables(asked)) + 1)
    names = dict(zip(variables(goal), numbers, strict=False))

    def operand(part: Any, priority: int, may_equal: bool) -> str:
        infix = isinstance(part, Term) and len(part.args) == 2 and part.name in _INFIX
        return (
            f"({text(part)})"
            if infix and _INFIX[part.name][0] >= priority + may_equal
            else text(part)
        )

    def text(part: Any) -> str:
        match part:
            case Var():
                return f"X{names[part]}"
            case float():
                return repr(round(part, 15))
            case list():
                return f"[{', '.join(map(text, part))}]"
            case Term("[|]", (_, _)):
                *items, tail = map(text, _chain(part))
                return f"[{', '.join(items)} | {tail}]"
            case Term(",", (_, _)):
                inner = (
                    f"({text(p)})" if getattr(p, "name", "") == ";" else text(p)
                    for p in _chain(part)
                )
                return f"({', '.join(inner)})"
            case Term(";", (_, _)):
                return "; ".join(map(text, _chain(part)))
            case Term(name, (left, right)) if name in _INFIX:
                (priority, kind), gap = _INFIX[name], " " * name.isalpha()
                sides = (
                    operand(left, priority, kind == "yfx"),
                    operand(right, priority, kind == "xfy"),
                )
                return f"{gap}{name}{gap}".join(sides)
            case Term("-" | "+" | "\\" as sign, (inner,)) if type(inner) in (str, Var):
                return sign + text(inner)
            case Term(name, arguments):
                return f"{_atom(name)}({','.join(map(text, arguments))})"
        return (
            _atom(part) if type(part) is str else str(part) if type(part) is int else readable(part)
        )

    match goal:
        case Term("\\+", (inner,)):
            return "\\+" + text(inner)
    return text(goal)


def _chain(term: Term) -> list[Any]:
    """The operands of a run of one operator that nests to the right."""
    name, parts = term.name, []
    while isinstance(term, Term) and (term.name, len(term.args)) == (name, 2):
        parts.append(term.args[0])
        term = term.args[1]
    return [*parts, term]


@lru_cache(maxsize=4096)
def _atom(name: str) -> str:
    """A backslash that begins no escape is written once."""
    quoted = readable([name])[1:-1].removeprefix("(").removesuffix(")")
    return _ESCAPE.sub(lambda found: found[1] or "\\", quoted) if quoted[0] == "'" else quoted
