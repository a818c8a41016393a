"""Inferring types: two argument positions have one type when they hold the same things."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from nesy.induction.encoding.background import Array, Symbols
from nesy.induction.modes import ANY

_SMALL_SCALE = 30  # distinct numbers


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    declared: str | None
    codes: Array | None
    """None where the values cannot be listed."""
    joins: bool
    """It is of no use alone, so it joins the column that it is most like."""


def column_types(columns: list[Column], symbols: Symbols) -> dict[Column, str]:
    values = {c: np.unique(c.codes) for c in columns if c.codes is not None and len(c.codes)}
    group = {column: [column] for column in values}

    def merge(one: Column, other: Column) -> None:
        # Importing networkx for its components adds 0.09 s to a `nesy learn` of about 1 s.
        if group[one] is not group[other]:
            merged = group[one] + group[other]
            group.update(dict.fromkeys(merged, merged))

    nearest: dict[Column, tuple[float, Column]] = {}
    for pair in combinations(values, 2):
        small, large = sorted((values[column] for column in pair), key=len)
        shared = len(np.intersect1d(small, large, assume_unique=True))
        if _alike(small, large, shared, symbols):
            merge(*pair)
        likeness = shared / (len(small) + len(large) - shared)
        for column, other in (pair, pair[::-1]):
            if column.joins and not other.joins and likeness > nearest.get(column, (0,))[0]:
                nearest[column] = likeness, other
    for column, (_, other) in nearest.items():
        merge(column, other)

    def type_of(column: Column) -> str:
        members = sorted(group.get(column, ()), key=columns.index)
        names = [*(m.declared for m in members if m.declared), *(m.name for m in members), ANY]
        return column.declared or names[0]

    return {column: type_of(column) for column in columns}


def _alike(small: Array, large: Array, shared: int, symbols: Symbols) -> bool:
    if symbols.is_percept(small[0]) and symbols.is_percept(large[0]):
        return True
    few, many = symbols.numbers(small), symbols.numbers(large)
    if np.isnan(few).mean() > 0.5 or np.isnan(many).all():
        return shared > 0.1 * len(small)
    # Counts and measures overlap with integer names by accident, so the ranges must agree too.
    spread = np.nanmax(few) - np.nanmin(few) >= 0.8 * (np.nanmax(many) - np.nanmin(many))
    return shared >= 0.8 * len(small) and (spread or len(large) <= _SMALL_SCALE)
