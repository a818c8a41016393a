"""Rule-learning tasks in tables: a folder of them, or one with a column to explain."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from nesy.errors import LoadError, suggestion
from nesy.induction.modes import PartialBias, Predicate
from nesy.induction.tasks.task import Task
from nesy.prolog import Program
from nesy.tables import DataTable, table_files, truths
from nesy.tables.cells import MISSING, atom_for, is_key, is_verdict
from nesy.tables.facts import add_rows, read_beside, views_of
from nesy.terms import split_indicator

Tables = dict[str, DataTable]


def table_task(program: Program, path: Path, target: str | None) -> Task:
    """The task in the tables at `path`. Those that hold no examples are added to `program`.

    The examples are the tables `pos` and `neg`, the table named `target`, or the column of that
    name. A last column of truth values parts positives from negatives.
    """
    tables = {atom_for(file.stem): read_beside(file) for file in table_files(path)}
    name = atom_for(split_indicator(target)[0]) if target else None
    if "pos" in tables:
        name = name or atom_for(path.resolve().stem)
        pos, neg = tables.pop("pos").rows(), tables.pop("neg").rows() if "neg" in tables else []
    else:
        name = name or _implied(tables, path)
        pos, neg = _parted(_take(tables, name, path))
    if not pos:
        raise LoadError(f"{path} has no positive example of {name}.")
    body = [predicate for pair in tables.items() for predicate in _usable(program, *pair)]
    head = Predicate(name, len(pos[0]))
    written = bool(program.roots)  # then its own modes or predicates count too
    modes = None if written else PartialBias(head, tuple(body))
    return Task(program, head.indicator, pos, neg, modes, files=table_files(path))


def _implied(tables: Tables, path: Path) -> str:
    """The name of the only table, or else column, that ends in truth values."""
    judged = {
        name: table for name, table in tables.items() if is_verdict(_filled(table).columns[-1])
    }
    if len(judged) != 1:
        raise LoadError(
            f"Name what to learn with --target: a table or a column in {path}. "
            f"Its tables are {', '.join(tables)}."
        )
    [(name, table)] = judged.items()
    return name if len(tables) > 1 else atom_for(table.header[-1])


def _take(tables: Tables, name: str, path: Path) -> DataTable:
    """Remove the examples from `tables`: a whole table, or a column along with its table's key."""
    if name in tables and len(tables) > 1:
        return tables.pop(name)
    columns = {
        (own, at): (atom_for(title), f"{own}_{atom_for(title)}")
        for own, table in tables.items()
        for at, title in enumerate(table.header)
    }
    found = [place for place, names in columns.items() if name in names and place[1]]
    if len(found) != 1:
        known = [*tables, *(each for names in columns.values() for each in names if each != name)]
        count = "more than one" if found else "no"
        raise LoadError(f"{path} has {count} table or column {name}.{suggestion(name, known)}")
    [(own, at)] = found
    table = tables[own]
    if not is_key(table.columns[0]):
        raise LoadError(
            f"The first column of {table.source} must name each row. Add one that does."
        )
    # The column is emptied, not dropped, so that the rules fit the table as it is on disk.
    blank = [MISSING] * len(table.lines)
    tables[own] = replace(table, columns=[*table.columns[:at], blank, *table.columns[at + 1 :]])
    return table.select([0, at])


def _parted(table: DataTable) -> tuple[list[Any], list[Any]]:
    """The positive and the negative examples. A row whose last cell is empty is neither."""
    table = _filled(table)
    last = table.columns[-1]
    if len(table.header) < 2 or not (is_verdict(last) or set(last) == {0, 1}):
        return table.rows(), []
    pairs = list(zip(table.rows(), truths(table, -1), strict=True))
    return [row[:-1] for row, true in pairs if true], [row[:-1] for row, true in pairs if not true]


def _usable(program: Program, name: str, table: DataTable) -> list[Predicate]:
    """Add a table, and return the predicates to learn with: its views, if it has any.

    Here a view is stored as facts, which the learner reads at once and takes its entities from.
    """
    add_rows(program, name, table)
    views = {view: _filled(table.select([0, at])) for view, at in views_of(name, table).items()}
    for view, rows in views.items():
        add_rows(program, view, rows)
    filled = [Predicate(view, 2) for view, rows in views.items() if rows.lines]
    return filled if views else [Predicate(name, len(table.header))]


def _filled(table: DataTable) -> DataTable:
    """The rows whose last cell is not empty."""
    return table.take([at for at, cell in enumerate(table.columns[-1]) if cell != MISSING])
