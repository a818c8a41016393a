"""The values of cells. A column decides together how its numbers are written."""

import math
import re
from collections.abc import Callable, Iterable
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from nesy.percepts import IMAGE_SUFFIXES

MISSING = ""
"""The value of an empty cell: in Prolog, the empty atom."""

_GAPS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,999}")  # with a leading zero it is a code, as in 007
_GROUPING = " '’\u00a0\u202f"


def _numeral(point: str, grouping: str) -> re.Pattern[str]:
    whole = rf"0|[1-9][0-9]{{0,999}}|[1-9][0-9]{{0,2}}(?:[{grouping}{_GROUPING}][0-9]{{3}})+"
    fraction = rf"[{point}][0-9]+"
    return re.compile(rf"[-+−]?(?:(?:{whole})(?:{fraction})?|{fraction})(?:[eE][-+]?[0-9]{{1,3}})?")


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


def is_image_name(value: Any) -> bool:
    return isinstance(value, str) and value.lower().endswith(IMAGE_SUFFIXES)


def values(column: list[str], separator: str) -> list[Any]:
    """The value of each cell. Among text, a cell is a number only if that loses nothing of it."""
    distinct = dict.fromkeys(column)
    filled = [cell for cell in distinct if not is_gap(cell)]
    read = _reader(filled, separator)
    if read is None:
        known = {cell: _exact(cell) for cell in distinct}
    else:
        known = dict.fromkeys(distinct, MISSING) | {cell: read(cell) for cell in filled}
    return [known[cell] for cell in column]


def _reader(cells: list[str], separator: str) -> Callable[[str], Any] | None:
    """What reads a column of numbers or truth values; None for a column of text."""
    if not cells:
        return None
    if all(map(_WHOLE.fullmatch, cells)):
        return int
    if all(map(is_truth, cells)):
        return str.lower
    if all(re.fullmatch(r"\+[0-9 ]{7,}|[0-9]+[eE][0-9]{2,}", cell) for cell in cells):
        return None  # telephone numbers, or codes such as 12E34
    points = [point for point, pattern in _NUMERALS.items() if all(map(pattern.fullmatch, cells))]
    if len(points) == 2:
        _refuse(cell for cell in cells if "," in cell or ("." in cell and separator == ";"))
    elif not points and all(map(is_numeral, cells)):
        _refuse(cell for cell in cells if "," in cell)
    return (lambda cell: _number(cell, points[0])) if points else None


def _refuse(doubtful: Iterable[str]) -> None:
    for cell in doubtful:
        raise Ambiguous(cell)


def _number(cell: str, point: str) -> int | float | str:
    plain = re.sub(rf"[^-0-9eE{point}]", "", cell.replace("−", "-")).replace(point, ".")
    if plain.lstrip("-").isdigit():
        return int(plain)
    return float(plain) if math.isfinite(float(plain)) else cell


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
