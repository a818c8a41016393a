"""The values of cells. A column decides together how its numbers are written."""

import math
import re
import unicodedata
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from nesy.percepts import IMAGE_SUFFIXES

MISSING = ""
"""The value of an empty cell: in Prolog, the empty atom."""

TRUTHS = {"true": 1, "false": 0, "yes": 1, "no": 0, "pos": 1, "neg": 0}

_GAPS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "#div/0!", "#value!", "#ref!"}
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,999}")
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+(?:e-?[0-9]{1,2})?)?")
_PADDED = re.compile(r"0[0-9]+")  # 007, or a postcode
_DOTTED = re.compile(r"[0-9]+(?:\.[0-9]+){2,}")  # a version, or 1.234.567
_BYTE = "(?:25[0-5]|2[0-4][0-9]|1?[0-9]{1,2})"
# a telephone number, a code such as 12E34, or an IP address
_CODE = re.compile(rf"\+[0-9 ]{{7,}}|[0-9]+[eE][0-9]{{2,}}|{_BYTE}(?:\.{_BYTE}){{3}}")
_CURRENCIES = "$€£¥₹"
_PRICE = re.compile(r"[-(]?[$£¥₹]")  # where these come first, a comma parts thousands
_GROUPING = " '’\u00a0\u202f"


def _numeral(point: str, grouping: str) -> re.Pattern[str]:
    whole = rf"0|[1-9][0-9]{{0,999}}|[1-9][0-9]{{0,2}}(?:[{grouping}{_GROUPING}][0-9]{{3}})+"
    fraction = rf"[{point}][0-9]+"
    digits = rf"(?:(?:{whole})(?:{fraction})?|{fraction})(?:[eE][-+]?[0-9]{{1,3}})?"
    sign = f"[{_CURRENCIES}]"
    debit = rf"(?:\({sign} ?|{sign} *\(){digits}\)"  # as accountants write a negative amount
    return re.compile(rf"(?:[-+−]?(?:{sign} ?)?|{sign} ?-){digits}(?:\s?{sign})?|{debit}")


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_EITHER_MARK = (
    "may have a decimal mark or a thousands mark. Write the numbers with a decimal point and no "
    "thousands marks, in a file whose cells are parted by commas."
)


class Ambiguous(Exception):
    """A cell that spells two different numbers."""

    def __init__(self, cell: str, doubt: str = _EITHER_MARK) -> None:
        super().__init__(f"{cell} {doubt}")
        self.cell = cell


def is_gap(cell: str) -> bool:
    """Whether `cell`, among numbers, says that one is missing."""
    return cell.lower() in _GAPS


def is_numeral(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMERALS.values())


def is_truth(cell: str) -> bool:
    return cell.lower() in ("true", "false")


def is_verdict(column: list[Any]) -> bool:
    """Whether a column only says true or false, in words."""
    return bool(column) and all(str(cell).lower() in TRUTHS for cell in set(column))


def is_key(column: list[Any]) -> bool:
    """Whether a column names each row."""
    named = all(type(key) in (int, str) and key != MISSING for key in column)
    return named and len(set(column)) == len(column)


def is_image_name(value: Any) -> bool:
    return isinstance(value, str) and value.lower().endswith(IMAGE_SUFFIXES)


def values(column: list[str], separator: str) -> list[Any]:
    """The value of each cell."""
    distinct = list(dict.fromkeys(column))
    known = dict(zip(distinct, meanings(distinct, separator)[1], strict=True))
    return list(map(known.__getitem__, column))


def meanings(cells: list[str], separator: str, kind: str | None = None) -> tuple[str, list[Any]]:
    """The kind of a column with these distinct cells, unless it is known, and their values.

    The kinds are "number", "truth" and "text". Among text, a cell is a number only if that loses
    nothing of it.
    """
    if kind in (None, "number") and separator != ";" and _are_plain(cells):
        return "number", [
            whole_if_it_is(float(cell)) if "." in cell else cell and int(cell) for cell in cells
        ]
    cells = [cell.strip() for cell in cells]
    filled = [cell for cell in cells if not is_gap(cell)]
    numerals = list(filter(is_numeral, filled)) if kind in (None, "number") else []
    if kind is None:
        truths = filled and all(map(is_truth, filled))
        kind = "truth" if truths else "number" if _are_numbers(numerals, filled) else "text"
    if kind == "text":
        return kind, list(map(_exact, cells))
    point = _decimal_mark(numerals, separator) if numerals else "."
    known: dict[str, Any] = {cell: _number(cell, point) for cell in numerals}
    known |= {cell: cell.lower() for cell in filled if kind == "truth" and is_truth(cell)}
    return kind, [MISSING if is_gap(cell) else known.get(cell, cell) for cell in cells]


def _are_plain(cells: list[str]) -> bool:
    """Whether all are empty or numbers as programs write them. These are read 10 times as fast."""
    return any(cells) and all(map(_PLAIN.fullmatch, filter(None, cells)))


def _are_numbers(numerals: list[str], cells: list[str]) -> bool:
    """Whether most cells are quantities, and none shows that the column holds codes."""
    if 2 * len(numerals) <= len(cells) or any(map(_PADDED.fullmatch, cells)):
        return False
    dotted = list(filter(_DOTTED.fullmatch, cells))
    if not all(map(_NUMERALS[","].fullmatch, dotted and dotted + numerals)):
        return False  # the dots are no thousands marks
    currencies = set(_CURRENCIES).intersection("".join(numerals))
    return not all(map(_CODE.fullmatch, numerals)) and len(currencies) < 2


def _decimal_mark(numerals: list[str], separator: str) -> str:
    marks = [mark for mark, pattern in _NUMERALS.items() if all(map(pattern.fullmatch, numerals))]
    priced = len(marks) == 2 and separator != ";" and any(map(_PRICE.match, numerals))
    if len(marks) != 1 and not priced:
        for cell in numerals:
            if "," in cell or ("." in cell and separator == ";"):
                raise Ambiguous(cell)
    return marks[0]


def _number(cell: str, point: str) -> int | float | str:
    """A whole number is an integer however it is written, as Prolog tells 7 from 7.0."""
    plain = re.sub(rf"[^-0-9eE{point}]", "", re.sub("[−(]", "-", cell)).replace(point, ".")
    if plain.removeprefix("-").isdigit():
        return int(plain)
    return whole_if_it_is(float(plain)) if math.isfinite(float(plain)) else cell


def whole_if_it_is(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _exact(cell: str) -> int | float | str:
    if _WHOLE.fullmatch(cell):
        return int(cell)
    decimal = re.fullmatch(r"-?[0-9]+\.[0-9]+", cell)
    return float(cell) if decimal and repr(float(cell)) == cell else cell


def atom_for(title: str) -> str:
    """A predicate's name for the title of a file or a column: "Has Car" gives has_car."""
    return re.sub(r"\W+", "_", title).strip("_").lower() or "unnamed"


def folded(text: str) -> str:
    """What is left of a text without its letter case, its spacing and a full stop."""
    return "_".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def cell_text(value: Any) -> str:
    """What a CSV file would hold for a value of a workbook, an array or a DataFrame."""
    if isinstance(value, str):
        return value
    if value is None or str(value) in ("nan", "NaT", "<NA>"):
        return MISSING
    return str(whole_if_it_is(value) if isinstance(value, float) else frame_value(value))


def frame_value(value: Any) -> Any:
    """A DataFrame's value as Prolog takes it. Dates and times become ISO text."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, datetime) and value.time() == time() and value.tzinfo is None:
        value = value.date()
    return value.isoformat() if hasattr(value, "isoformat") else value
