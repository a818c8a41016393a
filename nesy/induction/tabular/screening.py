"""The columns to search, of a table that has far more columns than rows."""

import numpy as np

from nesy.induction.tabular.columns import Array, TableColumn

_WIDE = 256  # columns; a table with no more is searched whole
_KEPT = 64  # at least, and one for each row


def screened(columns: list[TableColumn], labels: Array) -> list[TableColumn]:
    """Those that say the most by themselves, as so few rows cannot tell a pair from chance."""
    if len(columns) <= max(_WIDE, 2 * len(labels)):
        return columns
    best = np.argsort([-_dependence(column, labels) for column in columns], kind="stable")
    return [columns[at] for at in np.sort(best[: max(_KEPT, len(labels))])]


def _dependence(column: TableColumn, labels: Array) -> float:
    """Chi-squared of the classes against the words and thirds of the numbers, in deviations."""
    ordered = np.sort(column.numbers[column.codes < 0])
    thirds = ordered[[len(ordered) // 3, 2 * len(ordered) // 3]] if len(ordered) else ordered
    groups = np.where(column.codes < 0, np.searchsorted(thirds, column.numbers), column.codes + 3)
    seen = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(seen, (groups, labels), 1)
    seen = seen[seen.any(1)][:, seen.any(0)]
    expected = np.outer(seen.sum(1), seen.sum(0)) / len(labels)
    freedom = (seen.shape[0] - 1) * (seen.shape[1] - 1)
    excess = ((seen - expected) ** 2 / expected).sum() - freedom
    return float(excess / (2 * freedom) ** 0.5) if freedom else -np.inf
