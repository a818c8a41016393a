"""Rule-learning tasks in a folder of tables, which are joined where they share a key."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from nesy.errors import LoadError, suggestion
from nesy.induction.modes import CONSTANT, INPUT, OUTPUT, PartialBias, Predicate
from nesy.induction.tasks.task import Task
from nesy.prolog import Program
from nesy.tables import DataTable, check_classes, table_files, truths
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
    classes = False
    if "pos" in tables:
        name = name or atom_for(path.resolve().stem)
        pos, neg = tables.pop("pos").rows(), tables.pop("neg").rows() if "neg" in tables else []
    else:
        name = name or _implied(tables, path)
        whole = name in tables and len(tables) > 1
        pos, neg = _parted(tables.pop(name) if whole else _take_column(tables, name, path))
        classes = not whole and bool(pos) and len(pos[0]) == 2
    if not pos:
        raise LoadError(f"{path} has no positive example of {name}.")
    if classes:
        check_classes(name, Counter(row[1] for row in pos), str(path))
    body = {key: rows for pair in tables.items() for key, rows in _usable(program, *pair).items()}
    head = Predicate(name, len(pos[0]), kinds=(INPUT, CONSTANT) if classes else None)
    # A program's own modes or predicates count too, so it is left to the learner.
    modes = None if program.roots else _bias(head, list(zip(*pos, *neg, strict=True)), body)
    return Task(program, head.indicator, pos, neg, modes, files=table_files(path))


def _bias(head: Predicate, examples: list[Any], body: dict[Predicate, list[Any]]) -> PartialBias:
    """Columns that hold the same keys get one type. Any other only describes its own row."""
    from nesy.induction.encoding.background import Symbols
    from nesy.induction.encoding.types import Column, column_types

    symbols, columns, values = Symbols(), {}, set()
    for predicate, cells in ({head: examples} | body).items():
        alone = predicate is head or predicate.arity == 1
        columns[predicate] = [
            Column(f"{predicate.name}_{at + 1}", None, symbols.encode(each), joins=alone)
            for at, each in enumerate(cells)
        ]
        values |= {columns[predicate][1]} if predicate.kinds else set()
    every = [column for group in columns.values() for column in group]
    classes = columns[head][1:] if head.kinds else []
    types = column_types([column for column in every if column not in classes], symbols)
    keys = {types[column] for column in every if column not in values}

    def typed(predicate: Predicate) -> Predicate:
        own = columns[predicate]
        names = tuple(types[c] if types.get(c) in keys else f"{c.name} value" for c in own)
        joined = predicate is not head and names[-1] in keys
        return replace(predicate, types=names, kinds=None if joined else predicate.kinds)

    return PartialBias(typed(head), tuple(map(typed, body)))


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


def _take_column(tables: Tables, name: str, path: Path) -> DataTable:
    """Remove a column from `tables`, and return it along with its table's key."""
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


def _usable(program: Program, name: str, table: DataTable) -> dict[Predicate, list[Any]]:
    """Add a table, and return the predicates to learn with, its views if any, and their columns.

    Here a view is stored as facts, which the learner reads at once and takes its entities from.
    """
    add_rows(program, name, table)
    views = {view: _filled(table.select([0, at])) for view, at in views_of(name, table).items()}
    for view, rows in views.items():
        add_rows(program, view, rows)
    if not views:
        return {Predicate(name, len(table.header)): table.columns}
    filled = {view: rows for view, rows in views.items() if rows.lines}
    return {Predicate(v, 2, kinds=(INPUT, OUTPUT)): rows.columns for v, rows in filled.items()}


def _filled(table: DataTable) -> DataTable:
    """The rows whose last cell is not empty."""
    return table.take([at for at, cell in enumerate(table.columns[-1]) if cell != MISSING])
