"""Rows of Prolog values as CSV that is safe in a spreadsheet, or as JSON."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TextIO

from nesy.tables.cells import is_numeral

Spell = Callable[[Any], str]
"""Gives the Prolog text of a value that the format has no place for."""

_SIGNS = "=+\\-@＝＋－＠"
_FORMULA = re.compile(rf"\t.|\s+[{_SIGNS}]|[{_SIGNS}].", re.DOTALL)
_SIGNED = r" *[-+][0-9.,]+(?:[eE][-+]?[0-9]+)?%? *"
_HARMLESS = re.compile(rf"{_SIGNED}| *[-+] *")
_SUSPECT = re.compile(rf"\0(?!{_SIGNED}\0)(?:\t|\s*[{_SIGNS}])")


def write_csv(
    out: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]], spell: Spell = str
) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""

    def cell(value: Any) -> Any:
        if isinstance(value, bool):
            return str(value).lower()
        if value is None or isinstance(value, int | float):
            return value
        text = value if isinstance(value, str) else spell(value)
        text = text.replace("\r\n", "\n").replace("\r", "\n")  # csv would not quote a lone return
        formula = _FORMULA.match(text) and not (_HARMLESS.fullmatch(text) or is_numeral(text))
        return f"'{text}" if formula else text

    def safe(row: Sequence[Any]) -> Iterable[Any]:
        """A row of plain text is passed as a whole, which is five times as fast."""
        try:
            joined = "\0".join(("", *row, ""))
        except TypeError:
            return map(cell, row)
        return map(cell, row) if "\r" in joined or _SUSPECT.search(joined) else row

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(cell, header))
    writer.writerows(map(safe, rows))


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
