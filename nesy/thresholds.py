"""Where to cut a quantity into bits. A *gap* is a pair of neighbouring distinct values."""

import math
from collections.abc import Callable

import numpy as np

Gap = tuple[float, float]
Weigh = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the distinct values and their counts, a weight for each gap."""


def by_count(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """This gives quantiles."""
    return np.append(counts[:2].sum(), counts[2:])


def by_root(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A value that fills most of a column does not take every cut."""
    return np.sqrt(counts[:-1] + counts[1:])


def by_distance(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Distances count too, as in an optimal quantiser: for values without outliers, like pixels."""
    return np.cbrt((counts[:-1] + counts[1:]) * np.diff(values) ** 2)


def gaps(values: np.ndarray, most: int, weigh: Weigh) -> list[Gap]:
    """Every gap, or up to `most` that part the values into about equal weights."""
    values, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    chosen = np.arange(len(values) - 1)
    if len(chosen) > most:
        weight = weigh(values, counts).cumsum()
        chosen = np.searchsorted(weight, np.linspace(0, weight[-1], most + 2)[1:-1], "right")
    return _pairs(values, chosen)


def gaps_around(values: np.ndarray, most: int, cut: float) -> list[Gap]:
    """Gaps ever further from a cut, on both sides; none where `gaps` already gives them all."""
    values = np.unique(values[~np.isnan(values)])
    if len(values) - 1 <= most:
        return []
    steps = np.geomspace(1, len(values) / 6, most).astype(int)
    return _pairs(values, np.searchsorted(values, cut) - 1 + np.append(steps, -steps))


def _pairs(values: np.ndarray, chosen: np.ndarray) -> list[Gap]:
    chosen = np.unique(chosen.clip(0, len(values) - 2))
    return list(zip(values[chosen].tolist(), values[chosen + 1].tolist(), strict=True))


def between(low: float, high: float, otherwise: float) -> float:
    """The roundest number in the middle half of a gap, or `otherwise` if no float lies there."""
    start, end = np.clip([low, high], -1e300, 1e300).tolist()  # so that rounding cannot overflow
    middle, slack = (start + end) / 2, (end - start) / 4
    scale = math.floor(math.log10(max(abs(start), abs(end))))
    cuts = (round(middle, digits) for digits in range(-scale - 1, 17 - scale))
    return next((c for c in cuts if abs(c - middle) <= slack and low < c < high), otherwise)
