"""Learning from the table in a file, and classifying the rows of another."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nesy.errors import LoadError, NesyError, PrologError
from nesy.induction.tabular.columns import Array, Column, without_ids
from nesy.induction.tabular.learner import Learner
from nesy.induction.tabular.prolog import Schema
from nesy.induction.tabular.reading import is_all_of
from nesy.induction.tabular.theory import TableTheory
from nesy.induction.tabular.validation import Validation
from nesy.induction.tasks.files import read_examples
from nesy.induction.theory import Score, proofs
from nesy.progress import ProgressBar
from nesy.prolog import Program
from nesy.tables import Sheet, check_classes, read_sheet
from nesy.tables.cells import MISSING, atom_for, is_key, is_verdict
from nesy.tables.facts import add_table, view_names
from nesy.terms import Term, Var, split_indicator

_log = logging.getLogger("nesy")
_BATCH = 2_000  # rows that go to Prolog at once


def learn_file(
    path: Path,
    target: str | None = None,
    *,
    ignore: Sequence[str] | None = None,
    only: Sequence[str] | None = None,
    form: str = "auto",
    folds: int | None = None,
    seed: int = 0,
    time_limit: float | None = None,
) -> TableTheory:
    """Learn the column `target` from those in `only`, or else from all but ids and `ignore`."""
    sheet = read_sheet(path, [target] if target else [])
    own = _target_position(sheet, target)
    classes, spellings, labels = _classes(sheet, own)
    chosen = range(len(sheet.header)) if only is None else map(sheet.position, only)
    places = sorted({*chosen} - {own, *(at for name in ignore or () for at in _all(sheet, name))})
    names = [sheet.header[at] for at in places]
    if twice := [name for name in names if sheet.header.count(name) > 1]:
        sheet.position(twice[0])
    rows, columns, notes = np.flatnonzero(labels >= 0), [], list[str]()
    with ProgressBar(len(places), "columns") as bar:
        for at in places:
            columns.append(_column(sheet, at, sheet.header[at]).take(rows))
            bar.update(len(columns), "Reading")
    if only is None:
        columns, notes = without_ids(columns)
    if not columns:
        raise LoadError(
            " ".join([f"{path} has no column to learn {sheet.header[own]} from.", *notes])
        )
    if len(rows) < len(labels):
        notes.append(f"Rows left out, as they have no class: {len(labels) - len(rows):,}.")
    rng = np.random.default_rng(seed)
    learner = Learner(columns, labels[rows], form=form, rng=rng, time_limit=time_limit)
    learned = learner.learn(folds, shown=True)
    schema = Schema(sheet.header[own], classes, spellings, learned.kinds)
    if own and is_key(sheet.values(0)):
        table = atom_for(path.stem)
        views = {sheet.header[at]: view for view, at in view_names(table, sheet.header).items()}
        schema = replace(schema, table=table, views={sheet.header[0]: "=", **views})
    return TableTheory(schema, learned.clauses, learned.validation, notes + learned.notes)


def _all(sheet: Sheet, name: str) -> list[int]:
    return sheet.find(name) or [sheet.position(name)]


def _target_position(sheet: Sheet, target: str | None) -> int:
    """`target` may also be written as a predicate: flies/1, or the view birds_flies."""
    if target is None:
        if not is_verdict(
            [cell for cell in sheet.values(len(sheet.header) - 1) if cell != MISSING]
        ):
            known = ", ".join(sheet.header[:50])
            raise LoadError(f"Name the column to learn with --target. {sheet.source} has {known}.")
        return len(sheet.header) - 1
    table, bare = atom_for(Path(sheet.source).stem), split_indicator(target)[0]
    titles = (t for t in sheet.header if bare in (t, atom_for(t), f"{table}_{atom_for(t)}"))
    return sheet.position(target if sheet.find(target) else next(titles, target))


def _classes(sheet: Sheet, at: int) -> tuple[list[Any], list[str], Array]:
    """The values of a column in order, how each is first written, and each row's, or -1."""
    values, name = sheet.values(at), sheet.header[at]
    check_classes(name, Counter(value for value in values if value != MISSING), sheet.source)
    written = dict(zip(reversed(values), reversed(sheet.column(at)), strict=True))
    classes = sorted(written.keys() - {MISSING}, key=lambda each: (isinstance(each, str), each))
    places = {each: label for label, each in enumerate(classes)} | {MISSING: -1}
    labels = np.array([places[value] for value in values], int)
    return classes, [written[each].strip() for each in classes], labels


def _column(sheet: Sheet, at: int, name: str, kind: str | None = None) -> Column:
    with sheet.locating(at):
        return Column.of_cells(name, sheet.column(at), sheet.separator, kind)


def _needed(schema: Schema, sheet: Sheet) -> dict[str, Column]:
    """The columns that a theory needs, each read as its kind was in training."""
    columns = {}
    for name, kind in schema.kinds.items():
        column = columns[name] = _column(sheet, sheet.position(name), name, kind)
        if words := column.stray_words():
            place = sheet.place(int(column.among(words[:1]).argmax()))
            _log.warning("%s: %s", place, column.stray_note())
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
    if (
        key
        and not all(map(sheet.find, schema.kinds))
        and schema.table in dict(program.predicates())
    ):
        labels, numbers = _by_prolog(program, theory, sheet.values(sheet.position(key[0])))
        if -1 in labels:
            raise LoadError(f"{sheet.place(labels.index(-1))}: {schema.table} has no such row.")
    elif is_all_of(program, theory):
        found = theory.labels(columns := _needed(schema, sheet), n_rows)
        labels = found.tolist()
        numbers = (1 + theory.reasons(columns, found)).tolist() if explain else []
    else:
        cells = [[Term("=", n, v) for v in c.values()] for n, c in _needed(schema, sheet).items()]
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
    cells = zip(sheet.column(at), sheet.values(at), strict=True)
    other = len(schema.classes)
    truth = np.array([places.get(c.strip(), places.get(v, other)) for c, v in cells], int)
    if not ((truth >= 0) & (truth < other)).any():
        raise NesyError(f"No row of {path} has one of the classes {', '.join(schema.spellings)}.")
    given = theory.labels(_needed(schema, sheet), len(truth))
    return Validation.of("Test", truth[truth >= 0], given[truth >= 0], other)


def score_facts(theory: TableTheory, table: Path, path: Path) -> Score:
    """How a theory does on the pos/1 and neg/1 facts of a file, which name rows of its table."""
    add_table(program := Program(), table, None)
    target = f"{theory.schema.predicate()}/{2 if theory.schema.truth is None else 1}"
    pos, neg = read_examples(program, path, target, [])
    return Score.of(proofs(program, target, theory.text, [], pos + neg)[0], len(pos), len(neg))
