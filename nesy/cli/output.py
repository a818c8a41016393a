"""Printing rows of answers."""

import functools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

from nesy.percepts import Percept
from nesy.prolog import write
from nesy.tables.writing import write_csv, write_json
from nesy.terms import substitute

_PLAIN_ATOM = re.compile(r"[a-z][A-Za-z0-9_]*")


def write_rows(
    out: TextIO, form: str, header: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """As text, a row is a line such as `X = 1, Y = ann`."""
    if form != "text":
        (write_csv if form == "csv" else write_json)(out, header, rows, spell)
        return
    for row in rows:
        parts = [f"{name} = {spell(value)}" for name, value in zip(header, row, strict=True)]
        out.write(f"{', '.join(parts)}\n")


def spell(value: Any) -> str:
    """`value` as Prolog text. A percept shows as its file or its text."""
    if type(value) is int:
        return str(value)
    if type(value) is str:
        return value if _PLAIN_ATOM.fullmatch(value) else _quoted(value)
    return write(substitute(value, _shown))


_quoted = functools.lru_cache(4096)(write)


def _shown(part: Any) -> Any:
    named = isinstance(part, Percept) and isinstance(part.value, Path | str)
    return str(part.value) if named else part
