"""Columns of dates. A *day* is a number such as 20240131, so days have the order of their dates.

The kind of a column says how it reads 03/04/2024: "dmy", "mdy", or "date" if training had no such
cell. A date that begins with its year, or has full stops, means the same in every kind. A time of
day and its zone are ignored, so a date counts as it is written.
"""

import calendar
import itertools
import re
from collections.abc import Collection

from nesy.tables.cells import Ambiguous, is_gap, is_numeral

DATES = ("date", "dmy", "mdy")

_YEAR, _PART = "([12][0-9]{3})", "([0-9]{1,2})"
_TIME = "(?:[T ,].*|Z|[-+][0-9]{2}:[0-9]{2})?"
_YEAR_FIRST = re.compile(rf"{_YEAR}([-/.]){_PART}\2{_PART}{_TIME}")
_YEAR_LAST = re.compile(rf"{_PART}([-/.]){_PART}\2{_YEAR}{_TIME}")
_WITH_WORDS = re.compile(r"[^ ]*,? +(?![ 0-9]|at [0-9]|- [0-9])")  # as in 2024-01-31 approved
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-. ]+"
_OTHER_DATE = re.compile(
    rf"(?i)(?:{_PART}([-/]){_PART}\2|{_PART}[-. ]+{_MONTH}|{_MONTH}{_PART},? )[0-9]{{2,4}}{_TIME}"
)
_FIRST_DAY = 1000_01_01
_GLANCE = 100  # distinct cells, of which one must be a date


def date_kind(cells: Collection[str]) -> str | None:
    """The kind of a column with these distinct cells, if most are dates whose order is clear."""
    if not any(_is_dated(cell.strip()) for cell in itertools.islice(cells, _GLANCE)):
        return None
    filled = [cell for cell in map(str.strip, cells) if not is_gap(cell)]
    dated = list(filter(_is_dated, filled))
    plain = [cell for cell in dated if not _WITH_WORDS.match(cell)]
    if 2 * len(plain) <= len(filled) or any(map(is_numeral, filled)):
        return None
    fitting = [kind for kind in DATES if all(day_of(cell, kind) for cell in dated)]
    return fitting[0] if "date" in fitting or len(fitting) == 1 else None


def look_like_dates(words: Collection[object]) -> bool:
    """Whether most of the first words are dates, in an order or a spelling that may not be read."""
    first = [str(word) for word in itertools.islice(words, _GLANCE)]
    plain = [word for word in first if _is_dated(word) and not _WITH_WORDS.match(word)]
    return 2 * len({*plain, *filter(_OTHER_DATE.fullmatch, first)}) > len(first)


def date_value(cell: str, kind: str) -> int | str:
    """The day in a cell, or else its word. A date in another order is refused."""
    if day := day_of(cell, kind):
        return day
    if _is_dated(cell) or is_numeral(cell):
        raise Ambiguous(cell, "is not a date as training wrote them. Write it like 2024-01-31.")
    return cell


def day_of(cell: str, kind: str = "date") -> int | None:
    if found := _YEAR_FIRST.fullmatch(cell):
        year, _, month, day = found.groups()
    elif (found := _YEAR_LAST.fullmatch(cell)) and (found[2] == "." or kind == "dmy"):
        day, _, month, year = found.groups()
    elif found and kind == "mdy":
        month, _, day, year = found.groups()
    else:
        return None
    valid = 1 <= int(month) <= 12 and 1 <= int(day) <= 31
    return 10_000 * int(year) + 100 * int(month) + int(day) if valid else None


def iso(day: float) -> str:
    """The text of a day, such as 2024-01-31."""
    return f"{int(day) // 10_000}-{int(day) // 100 % 100:02}-{int(day) % 100:02}"


def last_day_until(threshold: float) -> int:
    """A threshold may fall between two months, as 20240000 does. This day parts dates alike."""
    year, rest = divmod(max(int(threshold), _FIRST_DAY), 10_000)
    month, day = divmod(rest, 100)
    if month > 12:
        month, day = 12, 31
    elif not month or (month, day) == (1, 0):
        year, month, day = year - 1, 12, 31
    elif not day:
        month, day = month - 1, 31
    return 10_000 * year + 100 * month + min(day, calendar.monthrange(year, month)[1])


def _is_dated(cell: str) -> bool:
    """Whether `cell` is a date in some order. A slip such as 2024-13-45 is a word."""
    if found := _YEAR_LAST.fullmatch(cell):
        low, high = sorted([int(found[1]), int(found[3])])
        return 1 <= low <= 12 and high <= 31
    return bool(day_of(cell))
