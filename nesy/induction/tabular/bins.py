"""Rows as bin numbers, the tests on them, and growing many conjunctions of tests at once."""

from copy import copy

import numpy as np
from scipy.sparse import csc_array

from nesy.induction.tabular.clauses import Condition
from nesy.induction.tabular.columns import Array, TableColumn
from nesy.tables.cells import whole_if_it_is
from nesy.thresholds import between, by_root, gaps

_MOST_WORDS = 255  # of one column; rarer ones, and those of one row, have no test


def most_cuts(n_rows: int) -> int:
    """How many thresholds a column of numbers gets."""
    return int(np.clip(1.5 * n_rows**0.5, 16, 255))


class Bins:
    """Some rows. A *test* is a condition as a range of bins, and is known by its number."""

    def __init__(
        self, columns: list[TableColumn], n_rows: int, labels: Array | None = None
    ) -> None:
        self.conditions: list[Condition] = []
        self.codes = np.empty((len(columns), n_rows), np.int32)
        self.size = 0
        ranges: list[tuple[int, int, int, bool]] = []
        rare = [] if labels is None else _rare_classes(labels)
        for at, column in enumerate(columns):
            cuts = _cuts(column.numbers, most_cuts(n_rows))
            cuts = sorted({*cuts, *(cut for rows in rare for cut in _fence(column.numbers, rows))})
            first, words = self.size, self.size + len(cuts) + 1
            for split, cut in enumerate(cuts, first + 1):
                ranges += [(at, first, split, False), (at, split, words, False)]
                self.conditions += [Condition(column.name, side, cut) for side in ("=<", ">")]
            counts = column.counts()
            common = np.argsort(-counts, kind="stable")[: min(_MOST_WORDS, (counts > 1).sum())]
            either = len(common) <= 2 and counts[common].sum() == n_rows  # "not a" would be "b"
            for place, word in enumerate(common.tolist(), words):
                for sign in ("=",) if either else ("=", "\\="):
                    ranges.append((at, place, place + 1, sign != "="))
                    self.conditions.append(Condition(column.name, sign, (column.words[word],)))
            places = np.full(len(counts) + 1, words + len(common))
            places[common] = words + np.arange(len(common))
            numbered = first + np.searchsorted(cuts, column.numbers)
            self.codes[at] = np.where(column.codes < 0, numbered, places[column.codes])
            self.size = words + len(common) + 1
        self.column, self.start, self.end, negated = np.array(ranges, np.int32).reshape(-1, 4).T
        self.negated = negated.astype(bool)
        self._one_hot: csc_array | None = None

    def __len__(self) -> int:
        return self.codes.shape[1]

    def of(self, codes: Array) -> "Bins":
        """The same tests on other rows, given as [columns, rows]."""
        other = copy(self)
        other.codes, other._one_hot = np.ascontiguousarray(codes), None
        return other

    def only(self, columns: Array) -> "Bins":
        """The same rows with these columns alone, given in rising order."""
        other, kept = self.of(self.codes[columns]), np.flatnonzero(np.isin(self.column, columns))
        other.conditions = [self.conditions[test] for test in kept]
        other.column = np.searchsorted(columns, self.column[kept]).astype(np.int32)
        other.start, other.end, other.negated = self.start[kept], self.end[kept], self.negated[kept]
        return other

    def passes(self, tests: Array | list[int]) -> Array:
        """bool [tests, rows]."""
        offsets = (self.codes[self.column[tests]] - self.start[tests, None]).view(np.uint32)
        widths = (self.end[tests] - self.start[tests]).view(np.uint32)
        return (offsets < widths[:, None]) ^ self.negated[tests, None]

    def sums(self, amounts: Array, tests: Array | slice = slice(None)) -> Array:
        """The total of each amount over the rows that pass: [amounts, rows] -> [tests, amounts]."""
        if self._one_hot is None:
            ones = np.ones(self.codes.size, np.float32)
            starts = np.arange(0, self.codes.size + 1, len(self.codes), dtype=np.int32)
            self._one_hot = csc_array((ones, self.codes.T.ravel(), starts), (self.size, len(self)))
        running = np.zeros((self.size + 1, len(amounts)))
        np.cumsum(self._one_hot @ amounts.T, axis=0, dtype=float, out=running[1:])
        inside = running[self.end[tests]] - running[self.start[tests]]
        negated = self.negated[tests]
        inside[negated] = running[-1] / len(self.codes) - inside[negated]
        return inside

    def grow(
        self,
        gains: Array,
        masses: Array,
        length: int,
        shares: tuple[float, float],
        rng: np.random.Generator,
    ) -> list[list[int]]:
        """A conjunction for each row of `gains` and `masses`, both float32 [conjunctions, rows].

        Each adds, while that helps, the test that leaves the most gain for the root of its mass.
        Each time it is offered random `shares` of the tests and of the columns.
        """
        grown: list[list[int]] = [[] for _ in gains]
        growing, best = np.arange(len(gains)), np.zeros(len(gains))
        amounts = np.stack([gains, masses])
        for _ in range(length):
            tests = np.flatnonzero(rng.random(len(self.column)) < shares[0])
            if not len(tests) or not len(growing):
                continue
            gain, mass = np.hsplit(self.sums(amounts.reshape(-1, len(self)), tests), 2)
            scores = gain / np.sqrt(np.abs(mass) + 1)
            scores *= (rng.random((len(self.codes), len(growing))) < shares[1])[self.column[tests]]
            chosen, score = tests[scores.argmax(0)], scores.max(0)
            better = score > best + 1e-3
            growing, chosen, best = growing[better], chosen[better], score[better]
            amounts = amounts[:, better] * self.passes(chosen)
            for at, test in zip(growing.tolist(), chosen.tolist(), strict=True):
                grown[at].append(test)
        return grown


def _cuts(numbers: Array, most: int) -> list[float]:
    """A cut in each gap, or else near each quantile, where it may move half a bin to be round."""
    ordered = np.sort(numbers[np.isfinite(numbers)])
    places = np.searchsorted(ordered, [high for _, high in gaps(ordered, most, by_root)])
    play = len(ordered) // most // 2 if np.count_nonzero(np.diff(ordered)) > most else 0
    lows, highs = (ordered.take(at, mode="clip") for at in (places - 1 - play, places + play))
    return sorted(set(map(round_cut, lows.tolist(), highs.tolist())))


def _rare_classes(labels: Array) -> list[Array]:
    """The rows of each class that is too small to be sure of a bin of its own."""
    counts, width = np.bincount(labels), len(labels) / most_cuts(len(labels))
    rare = np.flatnonzero((counts > 2) & (counts < 2 * width))
    return [np.flatnonzero(labels == label) for label in rare]


def _fence(numbers: Array, rows: Array) -> list[float]:
    """The cuts around the numbers of some rows, if most rows between those cuts are theirs."""
    own = numbers[rows][np.isfinite(numbers[rows])]
    if len(own) < 3:
        return []
    low, high = float(own.min()), float(own.max())
    if np.count_nonzero((numbers >= low) & (numbers <= high)) >= 2 * len(own):
        return []
    below, above = numbers[numbers < low], numbers[numbers > high]
    cuts = [round_cut(float(below.max()), low)] if np.isfinite(below).any() else []
    return cuts + ([round_cut(high, float(above.min()))] if np.isfinite(above).any() else [])


def round_cut(low: float, high: float) -> float:
    """A round number between two others, with no more decimals than they: 30 in place of 30.5."""
    cut = between(low, high, low)
    return whole_if_it_is(low if _decimals(cut) > max(_decimals(low), _decimals(high)) else cut)


def _decimals(number: float) -> int:
    return len(np.format_float_positional(number).partition(".")[2])
