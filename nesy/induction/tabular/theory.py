"""What was learned from a table, and how a person reads it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from textwrap import fill
from typing import Any

import numpy as np

from nesy.files import PathLike, write_text
from nesy.induction.tabular import prolog
from nesy.induction.tabular.clauses import (
    UNITS,
    Columns,
    TableClause,
    chances,
    classify,
    deciding,
    size,
    sums,
)
from nesy.induction.tabular.columns import Array, TableColumn
from nesy.induction.tabular.prolog import TableSchema
from nesy.induction.tabular.validation import Validation
from nesy.induction.theory import comment

_STRONGEST = 12  # clauses that show a vote
_WIDEST_CONFUSION = 20  # classes
_WIDTH = 98


@dataclass(repr=False)
class TableTheory:
    """Ordered rules or a weighted vote that give each row of a table exactly one class."""

    schema: TableSchema
    clauses: list[TableClause]
    validation: Validation | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def form(self) -> str:
        return "rules" if self.clauses[0].weight is None else "vote"

    @property
    def conditions(self) -> int:
        """How many the clauses have in all. Each word of a list counts as one."""
        return size(self.clauses)

    @property
    def text(self) -> str:
        """Plain Prolog that needs nothing else."""
        return prolog.program_text(self.schema, self.clauses, self.validation, self.notes)

    def save(self, path: PathLike) -> None:
        """Write the theory as a Prolog file, for `nesy predict` or for any SWI-Prolog."""
        write_text(path, f"{prolog.ENCODING}{self}\n\n{self.text}")

    def doubts(self, column: TableColumn) -> dict[Any, str]:
        """As `TableColumn.doubts`, with the words that the clauses know."""
        own = (each for c in self.clauses for each in c.conditions if each.column == column.name)
        return column.doubts({word for each in own if not each.compares for word in each.operand})

    def labels(self, columns: Columns, n_rows: int) -> Array:
        """The place of each row's class among the classes."""
        return classify(self.clauses, columns, n_rows)

    def probabilities(self, columns: Columns, n_rows: int) -> Array:
        """[rows, classes]. For a rule, they are the shares in the rows that it covered."""
        n_classes = len(self.schema.classes)
        if self.form == "vote":
            return chances(sums(self.clauses, columns, n_rows, n_classes) / UNITS).T
        counts = np.array([rule.counts for rule in self.clauses]) + 0.5 / n_classes
        counts += 0.5 * np.eye(n_classes)[[rule.label for rule in self.clauses]]  # breaks ties
        return (counts / counts.sum(1, keepdims=True))[deciding(self.clauses, columns, n_rows)]

    def reasons(self, columns: Columns, labels: Array) -> Array:
        """The place of the first clause that holds for each row and gives its label."""
        first = np.zeros(len(labels), np.intp)
        for at, clause in reversed(list(enumerate(self.clauses))):
            first[clause.fires(columns, len(labels)) & (labels == clause.label)] = at
        return first

    def sentence(self, clause: TableClause) -> str:
        result = f"{self.schema.target} is {self.schema.spellings[clause.label]}"
        if clause.conditions:
            percent = {name for name, kind in self.schema.kinds.items() if kind == "percent"}
            said = (f"{c}{'%' * (c.compares and c.column in percent)}" for c in clause.conditions)
            return f"If {' and '.join(said)}, then {result}."
        return f"Otherwise {result}." if self.form == "rules" else f"At the outset, {result}."

    def shown(self, most: int = _STRONGEST) -> list[tuple[int, TableClause]]:
        """All the rules, or the clauses of a vote that sway the most rows, with their numbers."""
        numbered = list(enumerate(self.clauses, 1))
        if self.form == "rules":
            return numbered
        rows = sum(self.totals())

        def sway(each: tuple[int, TableClause]) -> float:
            return -(each[1].weight or 0) * (each[1].coverage * (rows - each[1].coverage)) ** 0.5

        return sorted((each for each in numbered if each[1].conditions), key=sway)[:most]

    def heading(self) -> str:
        count, target = len(self.clauses), self.schema.target
        if self.form == "vote":
            return (
                f"{target}: a vote of {count:,} clauses. Each that holds adds its weight to its "
                "class, and the largest sum wins. These are the strongest."
            )
        if count == 1:
            return f"{target}: no rule does better than the commonest class."
        return f"{target}: {count:,} rules. The first that holds gives the class."

    def totals(self) -> list[int]:
        """The training rows of each class."""
        counted = self.clauses if self.form == "rules" else self.clauses[-1:]
        return [sum(each) for each in zip(*(clause.counts for clause in counted), strict=False)]

    def verdict(self, score: Validation) -> str:
        commonest = int(np.argmax(self.totals()))
        return (
            f"{score.method}: accuracy {score.accuracy:.1%} on {score.rows:,} rows. The majority "
            f"class, {self.schema.spellings[commonest]}, gives {score.share(commonest):.1%}."
        )

    def confusion(self, score: Validation) -> list[list[str]]:
        """The confusion table with its headings; none if it would be too wide to read."""
        names = self.schema.spellings
        if len(names) > _WIDEST_CONFUSION:
            return []
        named = zip([*names, "another class"], score.confusion, strict=False)
        rows = [[name, *(f"{count:,}" for count in counts)] for name, counts in named]
        return [["actual \\ predicted", *names], *rows]

    def describe(self, score: Validation) -> str:
        """A score and its confusion table, as Prolog comments."""
        table = self.confusion(score)
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  " + "  ".join(map(str.rjust, row, widths)) for row in table]
        return comment("\n".join([self.verdict(score), *lines])).rstrip("\n")

    def _lines(self) -> Iterator[str]:
        yield fill(self.heading(), _WIDTH)
        for number, clause in self.shown():
            weight = "" if clause.weight is None else f"weight {clause.weight:+}, "
            rows = f"{clause.coverage:,} row{'s' * (clause.coverage != 1)}"
            yield f"{number:>4}. {self.sentence(clause)}"
            yield f"      ({weight}covers {rows}, precision {clause.precision:.1%})"
        yield from (fill(f"Note: {note}", _WIDTH) for note in self.notes)

    def __str__(self) -> str:
        text = comment("\n".join(self._lines()))
        return text + self.describe(self.validation) if self.validation else text.rstrip("\n")

    def __repr__(self) -> str:
        return f"<TableTheory for {self.schema.target}: {len(self.clauses):,} clauses>"

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"
