"""The values of cells. A column decides together how its numbers are written."""

import math
import re
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from nesy.percepts import IMAGE_SUFFIXES

MISSING = ""
"""The value of an empty cell: in Prolog, the empty atom."""

TRUTHS = {"true": 1, "false": 0, "yes": 1, "no": 0, "pos": 1, "neg": 0}

_GAPS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "#div/0!", "#value!", "#ref!"}
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,999}")  # with a leading zero it is a code, as in 007
_CURRENCIES = "$€£¥₹"
_GROUPING = " '’\u00a0\u202f"


def _numeral(point: str, grouping: str) -> re.Pattern[str]:
    whole = rf"0|[1-9][0-9]{{0,999}}|[1-9][0-9]{{0,2}}(?:[{grouping}{_GROUPING}][0-9]{{3}})+"
    fraction = rf"[{point}][0-9]+"
    digits = rf"(?:(?:{whole})(?:{fraction})?|{fraction})(?:[eE][-+]?[0-9]{{1,3}})?"
    return re.compile(
        rf"(?:[-+−]?(?:[{_CURRENCIES}] ?)?|[{_CURRENCIES}] ?-){digits}(?:\s?[{_CURRENCIES}])?"
    )


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}


class Ambiguous(Exception):
    """A cell that spells two different numbers."""

    def __init__(self, cell: str) -> None:
        super().__init__(
            f"{cell} may have a decimal mark or a thousands mark. Write the numbers with a decimal "
            "point and no thousands marks, in a file whose cells are parted by commas."
        )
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


def is_image_name(value: Any) -> bool:
    return isinstance(value, str) and value.lower().endswith(IMAGE_SUFFIXES)


def values(column: list[str], separator: str) -> list[Any]:
    """The value of each cell. Among text, a cell is a number only if that loses nothing of it."""
    distinct = dict.fromkeys(column)
    if all(map(_WHOLE.fullmatch, distinct)):
        return list(map(int, column))
    filled = [cell for cell in distinct if not is_gap(cell)]
    known: dict[str, Any] = {}
    if filled and all(map(is_truth, filled)):
        known = {cell: cell.lower() for cell in filled}
    elif _are_numbers(numerals := list(filter(is_numeral, filled)), filled):
        point = _decimal_mark(numerals, separator)
        known = {cell: _number(cell, point) for cell in numerals}
    for cell in distinct.keys() - known.keys() if known else ():
        known[cell] = MISSING if is_gap(cell) else cell
    known = known or {cell: _exact(cell) for cell in distinct}
    return [known[cell] for cell in column]


def _are_numbers(numerals: list[str], cells: list[str]) -> bool:
    """Whether most cells are quantities: not telephone numbers, codes or mixed currencies."""
    codes = all(re.fullmatch(r"\+[0-9 ]{7,}|[0-9]+[eE][0-9]{2,}", cell) for cell in numerals)
    currencies = set(_CURRENCIES).intersection("".join(numerals))
    return 2 * len(numerals) > len(cells) and not codes and len(currencies) < 2


def _decimal_mark(numerals: list[str], separator: str) -> str:
    marks = [mark for mark, pattern in _NUMERALS.items() if all(map(pattern.fullmatch, numerals))]
    if len(marks) != 1:
        for cell in numerals:
            if "," in cell or ("." in cell and separator == ";"):
                raise Ambiguous(cell)
    return marks[0]


def _number(cell: str, point: str) -> int | float | str:
    """A whole number is an integer however it is written, as Prolog tells 7 from 7.0."""
    plain = re.sub(rf"[^-0-9eE{point}]", "", cell.replace("−", "-")).replace(point, ".")
    if plain.removeprefix("-").isdigit():
        return int(plain)
    number = float(plain)
    if number.is_integer() and abs(number) < 2**53:
        return int(number)
    return number if math.isfinite(number) else cell


def _exact(cell: str) -> int | float | str:
    if _WHOLE.fullmatch(cell):
        return int(cell)
    decimal = re.fullmatch(r"-?[0-9]+\.[0-9]+", cell)
    return float(cell) if decimal and repr(float(cell)) == cell else cell


def frame_value(value: Any) -> Any:
    """A DataFrame's value as Prolog takes it. Dates and times become ISO text."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, datetime) and value.time() == time() and value.tzinfo is None:
        value = value.date()
    return value.isoformat() if hasattr(value, "isoformat") else value
