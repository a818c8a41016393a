"""Tables as facts.

A table `people` with three columns becomes `people/3`. If its first column names each row, every
other column also gets a *view*, such as `people_age(Person, Age)`, which skips empty cells.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nesy.errors import LoadError, NesyError, PrologError
from nesy.prolog import Program
from nesy.tables import DataTable, frame_table, read_table, table_files
from nesy.tables.cells import MISSING, atom_for, is_image_name, is_key
from nesy.terms import Term, Var


def add_table(program: Program, source: Any, name: str | None) -> list[str]:
    """Add a file, a folder of files or a DataFrame, and return the predicates that they define."""
    if name is not None and not re.fullmatch(r"\w+", name):
        raise NesyError(f"The name of a table has only letters, digits and _, unlike {name!r}.")
    return [
        indicator
        for own, table in _named_tables(source, name)
        for indicator in add_rows(program, own, table, views_of(own, table))
    ]


def _named_tables(source: Any, name: str | None) -> list[tuple[str, DataTable]]:
    """All are read before any is added, so that a faulty one leaves the program as it was."""
    if isinstance(source, str | os.PathLike):
        paths = table_files(source) if Path(source).is_dir() else [Path(source)]
        if not paths:
            raise LoadError(f"{source} holds no .csv, .tsv or .xlsx file.")
        return [(name or atom_for(path.stem), read_beside(path)) for path in paths]
    if not hasattr(source, "convert_dtypes") or not hasattr(source, "columns"):
        raise NesyError(f"A table is a path or a DataFrame, not {type(source).__name__}.")
    if name is None:
        raise NesyError('A DataFrame needs a name: kb.add_table(frame, "people").')
    return [(name, frame_table(source))]


def read_beside(path: Path) -> DataTable:
    """The table in a file. If that is in another folder, its images get their full paths."""
    table, folder = read_table(path), path.parent.resolve()
    for column in table.columns if folder != Path.cwd() else ():
        images = (cell for cell in set(column) if is_image_name(cell))
        found = {cell: str(folder / cell) for cell in images if os.path.isfile(folder / cell)}  # noqa: PTH113
        column[:] = [found.get(cell, cell) for cell in column] if found else column
    return table


def add_rows(
    program: Program, name: str, table: DataTable, views: Mapping[str, int] = {}
) -> list[str]:
    """Add a fact for each row, and a rule for each view. Returns the indicators of them all."""
    width = len(table.header)
    rules = [_rule(name, width, view, at) for view, at in views.items()]
    rules += [_to_library(name, width)] if is_reserved(program, name, width) else []
    try:
        program.make_dynamic(Term(name, *[Var()] * width))
        program.remove([rule for rule in rules if _is_defined(program, rule.args[0])])
        program.add([*(Term(name, *row) for row in table.rows()), *rules])
    except PrologError as error:
        raise LoadError(
            f"{table.source} cannot define {name}/{width}. Give it another name. {error}"
        ) from None
    return [f"{name}/{width}", *(f"{view}/2" for view in views)]


def is_reserved(program: Program, name: str, arity: int) -> bool:
    """Whether SWI-Prolog or its library defines this predicate."""
    head = Term(name, *[Var()] * arity)
    built_in = Term("current_predicate", name, Term(":", "system", head))
    library = Term("predicate_property", Term(":", "system", head), Term("autoload", Var()))
    return program.once([], Term(";", built_in, library)) is not None


def views_of(name: str, table: DataTable) -> dict[str, int]:
    """The position of each view's column, by the view's name."""
    return view_names(name, table.header) if is_key(table.columns[0]) else {}


def view_names(name: str, header: list[str]) -> dict[str, int]:
    """The same for a table whose first column names each row."""
    views: dict[str, int] = {}
    for at, title in enumerate(header[1:] if len(header) > 2 else (), 1):
        view = f"{name}_{atom_for(title)}"
        views[f"{view}_{at + 1}" if view in views else view] = at
    return views


def _rule(name: str, width: int, view: str, at: int) -> Term:
    key, value = Var("Key"), Var("Value")
    row = Term(name, key, *(value if n == at else Var() for n in range(1, width)))
    return Term(":-", Term(view, key, value), Term(",", row, Term("\\==", value, MISSING)))


def _to_library(name: str, width: int) -> Term:
    """No cell is a list or a compound, so `member(X, [1, 2])` is not meant for member.csv."""
    head = Term(name, *(Var(f"A{at}") for at in range(width)))
    test: Any = "fail"
    for argument in head.args:
        test = Term(";", Term("compound", argument), Term(";", Term("==", argument, []), test))
    own = Term(":", "lists", head)  # any module of the library finds what the others define
    return Term(":-", head, Term("->", test, own))


def _is_defined(program: Program, head: Term) -> bool:
    return (
        program.once([], Term("current_predicate", Term("/", head.name, len(head.args))))
        is not None
    )
