"""Classifying and scoring the rows of the table in a file."""

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from nesy.errors import LoadError, NesyError, PrologError
from nesy.induction.tabular.columns import TableColumn, class_values
from nesy.induction.tabular.reading import is_all_of
from nesy.induction.tabular.theory import TableTheory
from nesy.induction.tabular.validation import Validation
from nesy.induction.tasks.files import read_examples
from nesy.induction.theory import Score, proofs
from nesy.prolog import Program
from nesy.tables import Sheet, read_sheet
from nesy.tables.cells import MISSING, folded
from nesy.tables.facts import add_table
from nesy.terms import Term, Var

_log = logging.getLogger("nesy")
_BATCH = 2_000  # rows that go to Prolog at once


def _needed(theory: TableTheory, sheet: Sheet) -> dict[str, TableColumn]:
    """The columns that a theory needs, each read as its kind was in training."""
    columns = {}
    for name, kind in theory.schema.kinds.items():
        column = columns[name] = TableColumn.of_sheet(sheet, name, kind)
        for word, doubt in theory.doubts(column).items():
            _log.warning("%s: %s", sheet.place(int(column.among([word]).argmax())), doubt)
        if len(column) > 1 and column.among([MISSING]).all():
            _log.warning("%s: every cell of %s is empty, and the rules use it.", sheet.source, name)
    return columns


def predict_sheet(
    program: Program,
    theory: TableTheory,
    sheet: Sheet,
    key: Sequence[str] | None = None,
    explain: bool = False,
) -> tuple[list[int], list[str | None]]:
    """Each row's label, and if asked the clause that gave it.

    A table that lacks columns may name, in the column `key`, rows of a table in the program.
    """
    schema, n_rows = theory.schema, len(sheet.lines)
    beside = schema.table in dict(program.predicates())
    if key and beside and not all(map(sheet.find, schema.kinds)):
        labels, numbers = _by_prolog(program, theory, sheet.values(sheet.position(key[0])))
        if -1 in labels:
            raise LoadError(f"{sheet.place(labels.index(-1))}: {schema.table} has no such row.")
    elif is_all_of(program, theory):
        found = theory.labels(columns := _needed(theory, sheet), n_rows)
        labels = found.tolist()
        numbers = (1 + theory.reasons(columns, found)).tolist() if explain else []
    else:
        cells = [[Term("=", n, v) for v in c.values()] for n, c in _needed(theory, sheet).items()]
        rows = [[column[row] for column in cells] for row in range(n_rows)]
        labels, numbers = _by_prolog(program, theory, rows)
    texts = [None, *(f"{n}. {theory.sentence(c)}" for n, c in enumerate(theory.clauses, 1))]
    return labels, [texts[number] for number in numbers]


def _by_prolog(
    program: Program, theory: TableTheory, rows: list[Any]
) -> tuple[list[int], list[int]]:
    """The label of each row, or -1, and the place from 1 of the clause that gave it, or 0."""
    name, labels = theory.schema.predicate(), list(map(repr, theory.schema.classes))
    row, class_, place = Var("Row"), Var("Class"), Var("Place")
    weight = [Var("Weight")] * (theory.form == "vote")
    head = Term(f"{name}_{'vote' if weight else 'rule'}", Var("N"), *weight, class_, row)
    reason = program.goal(
        "( Goal -> true ; Class = [] ), "
        "( clause(Head, Body, Clause), call(Body) -> nth_clause(_, Place, Clause) ; Place = 0 )",
        {"Goal": Term(name, row, class_), "Head": head},
    )
    found = []
    for start in range(0, len(rows), _BATCH):
        each = Term(":", "lists", Term("member", row, rows[start : start + _BATCH]))
        found += program.findall([class_, place], Term(",", each, reason))
    if strange := [c for c, _ in found if c != [] and repr(c) not in labels]:
        raise PrologError(f"{name} gives {strange[0]}, which has no fact {name}_class/2.")
    return [-1 if c == [] else labels.index(repr(c)) for c, _ in found], [n for _, n in found]


def score_file(theory: TableTheory, path: Path) -> Validation:
    """How a theory does on the rows of another table that have a class."""
    schema = theory.schema
    sheet = read_sheet(path, [schema.target, *schema.kinds])
    at = sheet.position(schema.target)
    places = {each: label for label, each in enumerate(schema.classes)} | {MISSING: -1}
    places |= {each: label for label, each in enumerate(schema.spellings)}
    cells = zip(sheet.column(at), class_values(sheet, at), strict=True)
    other = len(schema.classes)
    alike = {folded(each): label for label, each in enumerate(schema.spellings)}

    @cache
    def label_of(cell: str, value: Any) -> int:
        """A class may be in another letter case here, unless that tells two classes apart."""
        loosely = alike.get(folded(cell), other) if len(alike) == other else other
        return places.get(cell.strip(), places.get(value, loosely))

    truth = np.array([label_of(cell, value) for cell, value in cells], int)
    if not ((truth >= 0) & (truth < other)).any():
        raise NesyError(f"No row of {path} has one of the classes {', '.join(schema.spellings)}.")
    given = theory.labels(_needed(theory, sheet), len(truth))
    return Validation.of("Test", truth[truth >= 0], given[truth >= 0], other)


def score_facts(theory: TableTheory, table: Path, path: Path) -> Score:
    """How a theory does on the pos/1 and neg/1 facts of a file, which name rows of its table."""
    add_table(program := Program(), table, None)
    target = f"{theory.schema.predicate()}/{2 if theory.schema.truth is None else 1}"
    pos, neg = read_examples(program, path, target, [])
    return Score.of(proofs(program, target, theory.text, [], pos + neg)[0], len(pos), len(neg))
