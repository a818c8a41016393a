"""Turning columns of numbers and categories into bits, and naming the bits."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from nesy import thresholds
from nesy.estimator_errors import InputError

_MAX_CATEGORIES = 256
_SAMPLE = 20_000  # the rows from which thresholds are chosen
_CHUNK_CELLS = 2**18


class Test(NamedTuple):
    """What one bit says."""

    name: str
    kind: str  # ">", "=", "missing", or "flag" for a column of 0 and 1
    operand: Any = None


@dataclass
class Features:
    """The tests made on a table, in the order of their bits. Every field is plain JSON."""

    names: list[str]  # of the columns
    above: list[tuple[int, float, bool]]  # column, threshold, and the bit for a missing number
    missing: list[int]  # the columns of numbers that had gaps in training
    categories: list[tuple[int, list[str]]]  # column, and the values that have a bit
    flags: list[int]  # the columns that held only 0 and 1

    @classmethod
    def fit(
        cls,
        table: np.ndarray,
        names: Sequence[str],
        categorical: Collection[int],
        bits: int,
        keep_constant: bool,
        weigh: thresholds.Weigh = thresholds.by_root,
    ) -> "Features":
        """Up to `bits` thresholds for each column of numbers, and a bit for each category."""
        features = cls(list(names), [], [], [], [])
        texts = {
            i for i, name in enumerate(names) if i in categorical or _is_text(table[:, i], name)
        }
        for i in sorted(texts):
            common = Counter(map(_category, table[:, i].tolist())).most_common(_MAX_CATEGORIES)
            features.categories.append((i, sorted(value for value, _ in common)))
        numbers = features._numbers(table)
        low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)  # these pass over NaN
        gaps = np.isnan(numbers) if numbers.dtype.kind == "f" else np.zeros_like(numbers[:1], bool)
        at_high = numbers == high
        n_gaps, two_valued = gaps.sum(0, np.uint32), ((numbers == low) | at_high | gaps).all(0)
        mostly_high = at_high.sum(0, np.uint32) > (len(numbers) - n_gaps) / 2
        extremes = np.stack([low, high], 1).astype(float)
        varies = extremes[:, 0] < extremes[:, 1]
        keep_constant = keep_constant or not (texts or varies.any())
        sampled = np.sort(np.random.default_rng(0).permutation(len(numbers))[:_SAMPLE])
        between = cache(lambda low, high: thresholds.between(low, high, low))
        for i in sorted(set(range(len(extremes))) - texts):
            if varies[i] and two_valued[i]:  # such columns come by the thousand, as pixels or words
                features.above.append((i, between(*extremes[i].tolist()), bool(mostly_high[i])))
            elif varies[i] or keep_constant:
                values = np.concatenate([extremes[i], numbers[sampled, i]])
                values = values[~np.isnan(values)]
                cuts = [between(*gap) for gap in thresholds.gaps(values, bits, weigh)]
                for cut in cuts if varies[i] else _around(extremes[i, 0]):
                    features.above.append((i, cut, 2 * int((values > cut).sum()) > len(values)))
            if n_gaps[i]:
                features.missing.append(i)
            if two_valued[i] and extremes[i].tolist() == [0, 1]:
                features.flags.append(i)
        return features

    def __len__(self) -> int:
        return len(self.above) + len(self.missing) + sum(len(v) for _, v in self.categories)

    def encode(self, table: np.ndarray) -> np.ndarray:
        """[rows, columns] -> bool [rows, bits]. A category not met in training sets no bit."""
        bits = np.zeros((len(table), len(self)), bool)
        numbers = self._numbers(table)
        column, threshold, typical = np.array(self.above).reshape(-1, 3).T
        column, at = column.astype(int), len(column)
        size = max(1, _CHUNK_CELLS // len(self))
        for first in range(0, len(table), size):
            values, out = numbers[first : first + size].take(column, 1), bits[first : first + size]
            np.greater(values, threshold, out=out[:, :at])
            if values.dtype.kind == "f":
                out[:, :at] |= np.isnan(values) & (typical > 0)
        bits[:, at : at + len(self.missing)] = np.isnan(numbers[:, self.missing])
        at += len(self.missing)
        for i, known in self.categories:
            places = {value: at + k for k, value in enumerate(known)}
            place = np.array([places.get(_category(value), -1) for value in table[:, i].tolist()])
            bits[place >= 0, place[place >= 0]] = True
            at += len(known)
        return bits

    def tests(self) -> list[Test]:
        names, flags = self.names, set(self.flags)
        return [
            *(Test(names[i], "flag" if i in flags else ">", cut) for i, cut, _ in self.above),
            *(Test(names[i], "missing") for i in self.missing),
            *(Test(names[i], "=", value) for i, known in self.categories for value in known),
        ]

    def _numbers(self, table: np.ndarray) -> np.ndarray:
        """The table with its numbers as numbers; the columns of categories mean nothing in it."""
        if table.dtype.kind in "biuf":
            return table
        numbers, texts = np.zeros(table.shape), {i for i, _ in self.categories}
        for i in set(range(table.shape[1])) - texts:
            numbers[:, i], words = _parse(table[:, i], self.names[i])
            if words:
                raise InputError(
                    f"Column {self.names[i]} held numbers in training, not {words[0]!r}."
                )
        return numbers


def _around(constant: float) -> list[float]:
    """Thresholds for a column that has not varied yet, but may in a later batch."""
    value = float(constant) if np.isfinite(constant) else 0.0
    return sorted({value - abs(value) / 2, value})


def _cell(value: object) -> float | str | None:
    """A number, NaN if the value is missing, text, or None for anything else."""
    if isinstance(value, str):
        return value
    if isinstance(value, Real | Decimal | np.bool_):
        return float(value)
    if value is None or repr(value) == "<NA>":  # pandas' own missing value
        return np.nan
    return None


def _parse(column: np.ndarray, name: str) -> tuple[list[float], list[str]]:
    """A column as numbers, and the texts in it that spell none."""
    if column.dtype.kind in "mM":  # as a list, those in nanoseconds would pass for integers
        raise InputError(f"Column {name} holds dates or durations. Make numbers of them first.")
    numbers, words = [], []
    for value in column.tolist():
        cell = value if type(value) is float else _cell(value)
        if cell is None:
            raise InputError(
                f"Column {name} holds a {type(value).__name__}, but every value in the X argument "
                "must be a string or a number."
            )
        try:
            numbers.append(float(cell) if cell != "" else np.nan)
        except ValueError:
            numbers.append(np.nan)
            words.append(str(cell))
    return numbers, words


def _is_text(column: np.ndarray, name: str) -> bool:
    if column.dtype.kind in "biuf":
        return False
    numbers, words = _parse(column, name)
    if words and len({x for x in numbers if x == x}) > 20 * len(set(words)):
        raise InputError(
            f"Column {name} holds numbers, and also {words[0]!r}. Write a missing number as NaN, "
            "or list the column in `categorical`."
        )
    return bool(words)


def _category(value: object) -> str:
    """A value as text, such that 1 and 1.0 are one category and all missing values another."""
    cell = None if type(value) is int else _cell(value)
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(value)
