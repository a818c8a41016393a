"""Terms on their way between Python and Prolog; `codec.pl` is the other half.

janus carries atoms, numbers and lists faithfully. Everything else travels as a list of None, then a
name and its arguments, or one of the tags below and its content. So janus never sees a user's
compound, some of which it would evaluate as Python. A tuple would be simpler, but janus 1.5 never
frees the items of one that it hands to Python.
"""

from fractions import Fraction
from typing import Any

from nesy import limits
from nesy.errors import LimitError, NesyError
from nesy.percepts import Percept, is_percept
from nesy.terms import Dict, String, Term, Var

VARIABLE, STRING, PERCEPT, DICT = range(4)


def encode(value: Any, percepts: list[Percept]) -> Any:
    """The wire form of `value`. The percepts in it are appended to `percepts`."""
    root = [value]
    level = [root]
    for _ in range(limits.TERM_DEPTH + 3):  # a request wraps the user's term in a few lists
        below: list[list[Any]] = []
        for items in level:
            for at, item in enumerate(items):
                kind = type(item)
                if not (kind is int or kind is float or (kind is str and item.isascii())):
                    items[at] = _encode_top(item, below, percepts)
        if not below:
            return root[0]
        level = below
    raise LimitError(f"A term is nested deeper than limits.TERM_DEPTH ({limits.TERM_DEPTH:,}).")


def _encode_top(value: Any, below: list[list[Any]], percepts: list[Percept]) -> Any:
    """Encode the outermost layer, and leave the lists that are still to do in `below`."""
    if isinstance(value, list | tuple | range):
        below.append(list(value))
        return below[-1]
    if isinstance(value, Term):
        below.append(list(value.args))
        return [None, _text(value.name), below[-1]]
    if isinstance(value, Var):
        return [None, VARIABLE, _text(value.name)]
    if isinstance(value, str):
        return [None, STRING, _text(value)] if isinstance(value, String) else _text(value)
    if is_percept(value):
        percepts.append(Percept(value))
        return [None, PERCEPT, percepts[-1].serial]
    if isinstance(value, dict):
        below.append([getattr(value, "tag", Var()), list(value), list(value.values())])
        return [None, DICT, below[-1]]
    return atomic(value)


def atomic(value: Any) -> int | float | Fraction | str:
    """The number or atom that stands for a Boolean, a NumPy scalar, a 0-d tensor or a number."""
    plain = value.item() if hasattr(value, "item") else value
    if isinstance(plain, bool):
        return "true" if plain else "false"
    for kind in (int, float, Fraction):
        if isinstance(plain, kind):
            return kind(plain)
    if isinstance(plain, str):
        return _text(plain)
    raise NesyError(
        f"{value!r:.60} ({type(value).__name__}) is not a Prolog term. "
        "Wrap it in nesy.Percept if a network is to read it."
    )


def _text(value: str) -> str:
    if not isinstance(value, str):
        raise NesyError(f"The name of a term or a variable is text, not {value!r:.60}.")
    try:
        return value.encode().decode()
    except UnicodeEncodeError:
        raise NesyError(f"{value!r:.60} holds a lone surrogate, which is not text.") from None


def decode(wire: Any) -> Any:
    """The value of a wire form, which is used up."""
    root = [wire]
    pending = [root]
    unfinished: list[tuple[Term | Dict, list[Any]]] = []
    while pending:
        items = pending.pop()
        for at, item in enumerate(items):
            if type(item) is not list or not item:
                continue
            if item[0] is not None:
                pending.append(item)
                continue
            _, tag, content = item
            if type(content) is list:
                items[at] = Dict() if tag == DICT else Term(tag)
                unfinished.append((items[at], content))
                pending.append(content)
            else:
                items[at] = _LEAVES[tag](content)
    for holder, parts in unfinished:
        if isinstance(holder, Term):
            holder.args = tuple(parts)
        else:
            holder.tag = parts[0]
            holder.update(zip(parts[1], parts[2], strict=True))
    return root[0]


def _percept(serial: int) -> Percept:
    percept = Percept.numbered(serial)
    if percept is None:
        raise NesyError("A percept outlived its query. Keep it in a fact, with kb.add or assertz.")
    return percept


_LEAVES: dict[int, Any] = {VARIABLE: Var, STRING: String, PERCEPT: _percept}
