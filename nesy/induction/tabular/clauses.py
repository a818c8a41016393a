"""Conditions and clauses, and what they make of the rows of some columns."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nesy.induction.tabular.columns import Array, TableColumn
from nesy.induction.tabular.dates import DATES, day_of, iso, last_day_until
from nesy.tables.cells import MISSING

Columns = Mapping[str, TableColumn]

UNITS = 100
"""A vote's weights are whole numbers of this fraction of a unit of log odds."""

_MISLEADING = re.compile(r'(?i)^empty$|^(not|neither)\s|\s(and|or|nor)\s|,\s|[\r\n"]')


class Condition(NamedTuple):
    column: str
    operator: str
    """`>` or `=<` with a number or the text of a date; `=` or `\\=` with a tuple of words."""
    operand: Any

    @property
    def compares(self) -> bool:
        return self.operator in (">", "=<")

    def holds(self, columns: Columns) -> Array:
        """A comparison holds only of a number."""
        column = columns[self.column]
        if self.compares:
            compare = np.greater if self.operator == ">" else np.less_equal
            limit: Any = day_of(self.operand) if isinstance(self.operand, str) else self.operand
            return compare(column.numbers, limit)
        return column.among(self.operand) ^ (self.operator != "=")

    def dated(self, columns: Columns) -> "Condition":
        """With a date in place of a threshold between days."""
        if self.compares and columns[self.column].kind in DATES:
            return self._replace(operand=iso(last_day_until(self.operand)))
        return self

    def __str__(self) -> str:
        if not self.operator:  # a goal that a user wrote
            return str(self.operand)
        column = " ".join(self.column.split())
        if self.compares:
            return f"{column} {'>' if self.operator == '>' else '<='} {self.operand}"
        *others, last = map(_spoken, self.operand)
        if not others:
            return f"{column} is {'not ' * (self.operator != '=')}{last}"
        start, link = ("", "or") if self.operator == "=" else ("neither ", "nor")
        return f"{column} is {start}{', '.join(others)} {link} {last}"


def _spoken(word: Any) -> str:
    """In quotation marks if it could be taken for a part of the sentence, as "not married" can."""
    if word == MISSING:
        return "empty"
    return json.dumps(word, ensure_ascii=False) if _MISLEADING.search(str(word)) else str(word)


@dataclass(frozen=True)
class TableClause:
    conditions: tuple[Condition, ...]
    label: int
    """The place of its class among the classes."""
    weight: int | None = None
    """In a vote, what it adds to its class."""
    counts: tuple[int, ...] = ()
    """The training rows of each class that it covers. A rule covers only those that it decides."""

    @property
    def coverage(self) -> int:
        return sum(self.counts)

    @property
    def precision(self) -> float:
        return self.counts[self.label] / self.coverage if self.coverage else 0.0

    def fires(self, columns: Columns, n_rows: int) -> Array:
        fires = np.ones(n_rows, bool)
        for condition in self.conditions:
            fires &= condition.holds(columns)
        return fires


def merged(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The same conjunction with no condition that another implies."""
    by_column: dict[str, dict[str, list[Any]]] = {}
    for column, operator, operand in conditions:
        by_column.setdefault(column, {}).setdefault(operator, []).append(operand)
    found = []
    for column, operands in by_column.items():
        limits = ((sign, pick) for sign, pick in ((">", max), ("=<", min)) if sign in operands)
        own = [Condition(column, sign, pick(operands[sign])) for sign, pick in limits]
        barred = {repr(word): word for words in operands.get("\\=", ()) for word in words}
        if lists := operands.get("="):
            allowed = set.intersection(*({*map(repr, words)} for words in lists)) - barred.keys()
            own.append(Condition(column, "=", tuple(w for w in lists[0] if repr(w) in allowed)))
        found += own or [Condition(column, "\\=", tuple(barred.values()))]
    return tuple(found)


def size(clauses: Iterable[TableClause]) -> int:
    """The number of conditions, where each word of a list counts as one."""
    conditions = (condition for clause in clauses for condition in clause.conditions)
    return sum(1 if each.compares else len(each.operand) for each in conditions)


def deciding(rules: Sequence[TableClause], columns: Columns, n_rows: int) -> Array:
    """For each row, the place of the first rule that holds."""
    first = np.zeros(n_rows, np.intp)
    for at in reversed(range(len(rules))):
        first[rules[at].fires(columns, n_rows)] = at
    return first


def sums(vote: Sequence[TableClause], columns: Columns, n_rows: int, n_classes: int) -> Array:
    """The weight that each class gets: [classes, rows]."""
    total = np.zeros((n_classes, n_rows), np.int32)
    for clause in vote:
        total[clause.label] += clause.fires(columns, n_rows) * np.int32(clause.weight or 0)
    return total


def chances(log_odds: Array) -> Array:
    """The softmax of [classes, rows]."""
    odds = np.exp(log_odds - log_odds.max(0))
    return odds / odds.sum(0)


def classify(clauses: Sequence[TableClause], columns: Columns, n_rows: int) -> Array:
    """The label of each row, by rules or by a vote. A tie goes to the first class."""
    labels = np.array([clause.label for clause in clauses])
    if clauses[0].weight is None:
        return labels[deciding(clauses, columns, n_rows)]
    return sums(clauses, columns, n_rows, labels.max() + 1).argmax(0)
