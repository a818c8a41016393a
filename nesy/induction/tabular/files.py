"""Learning a column of the table in a file."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nesy.errors import LoadError
from nesy.induction.tabular.columns import Array, TableColumn, class_values, without_ids
from nesy.induction.tabular.learner import Learner
from nesy.induction.tabular.prolog import TableSchema
from nesy.induction.tabular.theory import TableTheory
from nesy.progress import ProgressBar
from nesy.tables import Sheet, check_classes, read_sheet
from nesy.tables.cells import MISSING, atom_for, is_key, is_verdict
from nesy.tables.facts import view_names
from nesy.terms import split_indicator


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
    rows, columns, notes = np.flatnonzero(labels >= 0), [], list[str]()
    with ProgressBar(len(places), "columns") as bar:
        for at in places:
            columns.append(TableColumn.of_sheet(sheet, sheet.header[at]).take(rows))
            bar.update(len(columns), "Reading")
    if only is None:
        columns, notes = without_ids(columns)
    if not columns:
        raise LoadError(
            " ".join([f"{path} has no column to learn {sheet.header[own]} from.", *notes])
        )
    notes += TableColumn.of_cells(sheet.header[own], spellings, kind="text").doubts().values()
    if len(rows) < len(labels):
        notes.append(f"Rows left out, as they have no class: {len(labels) - len(rows):,}.")
    rng = np.random.default_rng(seed)
    learner = Learner(columns, labels[rows], form=form, rng=rng, time_limit=time_limit)
    learned = learner.learn(folds, shown=True)
    schema = TableSchema(sheet.header[own], classes, spellings, learned.kinds)
    if own and _has_views(sheet):
        table = atom_for(path.stem)
        views = {sheet.header[at]: view for view, at in view_names(table, sheet.header).items()}
        schema = replace(schema, table=table, views={sheet.header[0]: "=", **views})
    return learned.theory(schema, notes)


def _has_views(sheet: Sheet) -> bool:
    with suppress(LoadError):  # an ignored first column may hold ambiguous numbers
        return len(sheet.header) > 2 and is_key(sheet.values(0))
    return False


def _all(sheet: Sheet, name: str) -> list[int]:
    return sheet.find(name) or [sheet.position(name)]


def _target_position(sheet: Sheet, target: str | None) -> int:
    """`target` may also be written as a predicate: flies/1, or the view birds_flies."""
    if target is None:
        if not is_verdict(list({*class_values(sheet, len(sheet.header) - 1)} - {MISSING})):
            known = ", ".join(sheet.header[:50])
            raise LoadError(f"Name the column to learn with --target. {sheet.source} has {known}.")
        return len(sheet.header) - 1
    table, bare = atom_for(Path(sheet.source).stem), split_indicator(target)[0]
    titles = (t for t in sheet.header if bare in (t, atom_for(t), f"{table}_{atom_for(t)}"))
    return sheet.position(target if sheet.find(target) else next(titles, target))


def _classes(sheet: Sheet, at: int) -> tuple[list[Any], list[str], Array]:
    """The values of a column in order, how each is first written, and each row's, or -1."""
    values, name = class_values(sheet, at), sheet.header[at]
    check_classes(name, Counter(value for value in values if value != MISSING), sheet.source)
    written = dict(zip(reversed(values), reversed(sheet.column(at)), strict=True))
    classes = sorted(written.keys() - {MISSING}, key=lambda each: (isinstance(each, str), each))
    places = {each: label for label, each in enumerate(classes)} | {MISSING: -1}
    labels = np.array([places[value] for value in values], int)
    return classes, [written[each].strip() for each in classes], labels
