"""Rows of Prolog values as CSV that is safe in a spreadsheet, or as JSON."""

import csv
import json
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TextIO

Spell = Callable[[Any], str]
"""Gives the Prolog text of a value that the format has no place for."""

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_csv(
    out: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]], spell: Spell
) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""

    def cell(value: Any) -> Any:
        if isinstance(value, bool):
            return str(value).lower()
        if value is None or isinstance(value, int | float):
            return value
        text = value if isinstance(value, str) else spell(value)
        text = text.replace("\r\n", "\n").replace("\r", "\n")  # csv would not quote a lone return
        formula = len(text) > 1 and (text[0] == "\t" or text.lstrip().startswith(_FORMULA_STARTS))
        return f"'{text}" if formula else text

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(cell, header))
    writer.writerows(map(cell, row) for row in rows)


def write_json(
    out: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]], spell: Spell
) -> None:
    """An array with an object for each row, one a line."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(plain, value))
        finite = isinstance(value, float) and math.isfinite(value)
        return value if finite or value is None or isinstance(value, str | int) else spell(value)

    encode, opening = json.JSONEncoder(ensure_ascii=False).encode, "["
    for row in rows:
        out.write(f"{opening}\n{encode(dict(zip(header, map(plain, row), strict=True)))}")
        opening = ","
    out.write("[]\n" if opening == "[" else "\n]\n")
