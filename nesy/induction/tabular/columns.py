"""Columns as arrays, from cells or from numbers, and which of them can be learned from."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nesy.induction.tabular.dates import DATES, date_kind, date_value, iso, look_like_dates
from nesy.tables import Sheet
from nesy.tables.cells import (
    MISSING,
    Ambiguous,
    folded,
    is_gap,
    is_numeral,
    is_truth,
    is_verdict,
    meanings,
    whole_if_it_is,
)

Array = np.ndarray

AMOUNTS = ("number", "percent", *DATES)

_LARGEST = 10**300
_ID_TITLE = re.compile(r"(?i:(^|[\W_])(id|no|nr|key|row|unnamed: 0)|^index)\.?$|[a-z]I[dD]$|#$")
_CODE_TITLE = re.compile(r"(?i:[\W_](number|index|code))$|[a-z](Number|Index|Code)$")
_PERCENT = re.compile(r"([-+]?[0-9]{1,99}(?:\.[0-9]+|,(?![0-9]{3}\b)[0-9]+)?)[ \u00a0]?%")
_NO_CLASS = {"NaN", "nan", "#N/A", "#DIV/0!", "#VALUE!", "#REF!"}  # only programs write these
_USUAL = {"number": "a number", "percent": "a percentage", "truth": "true or false"}
_USUAL |= dict.fromkeys(DATES, "a date")
_SPARSEST_IDS = 3  # a shuffled third of a numbered table still counts as numbered


@dataclass(frozen=True)
class TableColumn:
    name: str
    kind: str
    """As in `nesy.tables.cells.meanings`, or another of `AMOUNTS`. Only those have numbers."""
    numbers: Array
    """NaN where the cell holds a word."""
    codes: Array
    """The place of each cell in `words`, or -1 where it holds a number."""
    words: list[Any]

    @classmethod
    def of_numbers(cls, name: str, numbers: Array) -> "TableColumn":
        if numbers.dtype in (np.float16, np.float32):  # as they print, or 0.3 would exceed 0.3
            distinct, rows = np.unique(numbers, return_inverse=True)
            numbers = distinct.astype(str).astype(float)[rows]
        numbers = numbers.astype(float)
        return cls(name, "number", numbers, np.isnan(numbers).astype(np.int32) - 1, [MISSING])

    @classmethod
    def of_cells(
        cls, name: str, cells: Sequence[str], separator: str = ",", kind: str | None = None
    ) -> "TableColumn":
        places: dict[str, int] = {}
        rows = np.array([places.setdefault(cell, len(places)) for cell in cells], np.int32)
        kind = kind or date_kind(places)
        if kind is not None and kind in DATES:
            found: list[Any] = [date_value(cell.strip(), kind) for cell in places]
        elif kind == "percent" or (kind is None and _are_percentages(places)):
            kind, found = "percent", [_percentage(cell.strip()) for cell in places]
        else:
            kind, found = meanings(list(places), separator, kind)
        counted = kind in AMOUNTS
        worded = [at for at, value in enumerate(found) if not counted or type(value) is str]
        words: dict[str, tuple[int, Any]] = {}  # by repr, as Prolog tells 1 from 1.0
        codes = np.full(len(found), -1, np.int32)
        for at in worded:
            codes[at] = words.setdefault(repr(found[at]), (len(words), found[at]))[0]
            found[at] = np.nan
        try:
            numbers = np.array(found, float)
        except OverflowError:
            numbers = np.array([min(max(value, -_LARGEST), _LARGEST) for value in found], float)
        return cls(name, kind, numbers[rows], codes[rows], [word for _, word in words.values()])

    @classmethod
    def of_sheet(cls, sheet: Sheet, name: str, kind: str | None = None) -> "TableColumn":
        with sheet.locating(at := sheet.position(name)):
            return cls.of_cells(name, sheet.column(at), sheet.separator, kind)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Array) -> "TableColumn":
        return TableColumn(self.name, self.kind, self.numbers[rows], self.codes[rows], self.words)

    def values(self) -> list[Any]:
        """The cells as Prolog takes them."""
        pairs = zip(self.numbers.tolist(), self.codes.tolist(), strict=True)
        value = iso if self.kind in DATES else whole_if_it_is
        return [value(number) if code < 0 else self.words[code] for number, code in pairs]

    def counts(self) -> Array:
        """How many cells hold each word."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.words))

    def among(self, words: Sequence[Any]) -> Array:
        """Whether each cell holds one of these words."""
        listed = set(map(repr, words))
        return np.array([*(repr(word) in listed for word in self.words), False])[self.codes]

    def doubts(self, known: Collection[Any] = ()) -> dict[Any, str]:
        """A word that may be a slip, with a sentence on it; none if all is well.

        It stands among numbers or truth values, or is another spelling of a word, here or `known`.
        """
        usual = _USUAL.get(self.kind)
        spellings = {folded(word): word for word in known if isinstance(word, str)}
        for word in self.words:
            if usual and not is_gap(word) and not (self.kind == "truth" and is_truth(word)):
                return {word: f"{word!r} in {self.name} is taken as a word, as it is not {usual}."}
            other = spellings.setdefault(folded(word), word) if isinstance(word, str) else word
            if other != word and word not in known:
                return {word: f"{word!r} in {self.name} is taken to differ from {other!r}."}
        return {}


def _are_percentages(cells: Collection[str]) -> bool:
    if "%" not in "".join(cells):
        return False
    filled = [cell for cell in map(str.strip, cells) if not is_gap(cell) and cell != "0"]
    signed = sum(1 for cell in filled if _PERCENT.fullmatch(cell))
    return 2 * signed > len(filled) and not any(map(is_numeral, filled))


def _percentage(cell: str) -> float | str:
    """45 for 45%. A bare 0.45 may be 45%, as a workbook stores it, or 0.45%."""
    if found := _PERCENT.fullmatch(cell):
        return float(found[1].replace(",", "."))
    if cell != "0" and is_numeral(cell):
        raise Ambiguous(cell, "may be a share or a percentage. Write it with %, as in training.")
    return 0 if cell == "0" else cell


def class_values(sheet: Sheet, at: int) -> list[Any]:
    """The values of a column of classes.

    1.1 and 1.10 are two. Yes and YES are one, and beside yes and no, NA says that one is missing.
    """
    cells = sheet.column(at)
    distinct = list(dict.fromkeys(cells))
    known = dict(zip(cells, sheet.values(at), strict=True))
    decimals = {cell.strip(): known[cell] for cell in distinct if type(known[cell]) is float}
    if len(set(decimals.values())) < len(decimals):
        exact = meanings(distinct, sheet.separator, "text")[1]
        known |= {c: v for c, v in zip(distinct, exact, strict=True) if c.strip() in decimals}
    said = [value for value in known.values() if not is_gap(str(value))]
    if len(set(said)) > 1 and is_verdict(said):
        first = {folded(value): value for value in reversed(said)}
        known = {cell: first.get(folded(value), MISSING) for cell, value in known.items()}
    return [MISSING if known[cell] in _NO_CLASS else known[cell] for cell in cells]


def without_ids(columns: list[TableColumn]) -> tuple[list[TableColumn], list[str]]:
    """The columns that say something of a new row, and notes on those that are of less use."""
    dates = [c.name for c in columns if c.kind == "text" and look_like_dates(c.words)]
    notes = [
        f"The dates in {name} are read as text. To give them thresholds, write all like 2024-01-31."
        for name in dates
    ]
    ids = [c for at, c in enumerate(columns) if _names_rows(c) or _numbers_rows(c, first=not at)]
    kept = [column for column in columns if all(column is not other for other in ids)]
    if not ids or not (kept or ids[0].kind == "text"):  # the only numbers are no mere ids
        return columns, notes
    return kept, [f"Left out, as ids or free text: {', '.join(c.name for c in ids)}.", *notes]


def _names_rows(column: TableColumn) -> bool:
    """Whether most filled cells, or many among numbers, hold a text that no other row has."""
    counts = column.counts()[[word != MISSING for word in column.words]]
    lone = int((counts == 1).sum())
    if column.kind in AMOUNTS:  # such as tickets, of which some have letters
        return lone > 5 + len(column) / 20
    return column.kind == "text" and 2 * lone > counts.sum()


def _numbers_rows(column: TableColumn, first: bool) -> bool:
    """Whole numbers that all differ are amounts, unless their title or their run says otherwise."""
    numbers = column.numbers[np.isfinite(column.numbers)]
    if column.kind != "number" or 2 * len(numbers) <= len(column) or (numbers % 1).any():
        return False
    distinct = len(np.unique(numbers))
    if _ID_TITLE.search(column.name):
        return 2 * distinct > len(numbers) and distinct > 2
    if _CODE_TITLE.search(column.name) and distinct == len(numbers) >= 20:
        # An order number rises or keeps its length, unlike a price index or a Reynolds number.
        even = len(str(int(numbers.min()))) == len(str(int(numbers.max()))) > 3
        return even or bool((np.diff(numbers) > 0).all()) or distinct == np.ptp(numbers) + 1
    counted = bool((np.diff(numbers) == 1).all()) and (first or numbers[0] in (0, 1))
    sampled = first and numbers.min() >= 0 and numbers.max() <= _SPARSEST_IDS * len(numbers)
    shuffled = sampled and numbers.min() <= 2 * _SPARSEST_IDS and len(numbers) >= 20
    return distinct == len(numbers) > 2 and bool(counted or shuffled)
