"""Where to cut a quantity."""

import numpy as np

from nesy.induction.background import Array

_CUTS = 16


def spread(values: Array) -> list[float]:
    """A cut between each two distinct values, or at quantiles if those are too many."""
    values = np.sort(values[~np.isnan(values)])
    distinct = np.unique(values)
    above = np.arange(1, len(distinct))
    if len(above) > _CUTS:
        quantiles = values[np.linspace(0, len(values), _CUTS + 2)[1:-1].astype(int)]
        above = np.unique(np.searchsorted(distinct, quantiles).clip(1))
    return [between(distinct[i - 1], distinct[i]) for i in above]


def around(values: Array, cut: float) -> list[float]:
    """Cuts ever further from one, on both sides; none where `spread` already gives them all."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) - 1 <= _CUTS:
        return []
    steps = np.geomspace(1, len(distinct) / 6, _CUTS).astype(int)
    above = (np.searchsorted(distinct, cut) + np.append(steps, -steps)).clip(1, len(distinct) - 1)
    return [between(distinct[i - 1], distinct[i]) for i in np.unique(above)]


def between(low: float, high: float) -> float:
    """A number of few digits that is above `low`, at most `high`, and near their middle."""
    low, high = float(low), float(high)
    middle, slack = (low + high) / 2, (high - low) / 4
    if low.is_integer() and high.is_integer():
        slack = max(slack, 0.5)
        middle += 0.5 * (high - low == 1)
    for digits in range(-15, 17):
        cut = round(middle, digits)
        if abs(cut - middle) <= slack and low < cut <= high:
            return int(cut) if cut.is_integer() else cut
    return high
