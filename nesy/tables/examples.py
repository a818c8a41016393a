"""Tables as examples of a predicate: a column is an argument, and an image's name a percept."""

import csv
import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nesy.errors import LoadError, NesyError, suggestion
from nesy.files import PathLike
from nesy.percepts import Percept, names_image
from nesy.prolog import Program
from nesy.tables import DataTable, read_table, truths
from nesy.tables.cells import MISSING, is_image_name, is_verdict, values
from nesy.terms import split_indicator, substitute, subterms

_log = logging.getLogger("nesy")


@dataclass(frozen=True)
class TableExamples:
    """The arguments in each row of a table."""

    name: str
    rows: list[tuple[Any, ...]]
    places: list[str]
    """The file and line of each row."""
    targets: list[float] | None = None
    """How true each row is, if not simply true."""

    def take(self, positions: Sequence[int]) -> "TableExamples":
        targets = self.targets and [self.targets[at] for at in positions]
        rows, places = [self.rows[at] for at in positions], [self.places[at] for at in positions]
        return TableExamples(self.name, rows, places, targets)

    def images(self) -> dict[Path, str]:
        """Each image file, with the first place that names it."""
        found: dict[Path, str] = {}
        for row, place in zip(self.rows, self.places, strict=True):
            for part in subterms(row):
                if isinstance(part, Percept) and isinstance(part.value, Path):
                    found.setdefault(part.value, place)
        return found

    def check_images(self) -> None:
        """Decode every image, and name the row of the first that is broken."""
        from nesy.perception.images import read_image

        for path, place in self.images().items():
            try:
                read_image(path, at_least=1)
            except NesyError as error:
                raise type(error)(f"{place}: {error}") from None

    @contextmanager
    def located(self) -> Iterator[None]:
        """Let an error name a row by its file and line, rather than by its position."""
        try:
            yield
        except NesyError as error:
            message, numbered = re.subn(
                r"\bExample (\d+)", lambda found: self.places[int(found[1])], str(error), count=1
            )
            if isinstance(error, LoadError) and not numbered:
                self.check_images()
            raise type(error)(message) from None


def table_examples(
    program: Program,
    predicate: str,
    path: PathLike,
    *,
    columns: Sequence[str] | None = None,
    target: str | None = None,
    text: Sequence[str] = (),
) -> TableExamples:
    """The examples of `predicate` in a table.

    `columns` are its arguments, by default all but the `target`, which says whether a row is true.
    A last column of truth values that is one too many is the target. `text` columns are percepts.
    """
    table = read_table(path)
    name, arities = signature(program, predicate)
    truth = None if target is None else table.position(target)
    chosen = _positions(table, columns, truth)
    if truth is None and len(chosen) not in arities and len(chosen) - 1 in arities:
        truth = chosen.pop() if is_verdict(table.columns[chosen[-1]]) else None
    if len(chosen) not in arities:
        raise _misfit(table.select(chosen), name, arities)
    if not table.lines:
        raise LoadError(f"{path} has no rows.")
    targets = None if truth is None else truths(table, truth)
    return TableExamples(name, _arguments(table, chosen, text), _places(table), targets)


def judged_examples(
    name: str, path: PathLike, columns: Sequence[str] | None, target: str | None
) -> TableExamples:
    """The examples of a predicate that is still to be learned. By default, the target is last."""
    table = read_table(path)
    truth = len(table.header) - 1 if target is None else table.position(target)
    chosen = _positions(table, columns, truth)
    if not table.lines or not chosen:
        raise LoadError(f"{path} needs rows, each with its arguments and then true or false.")
    return TableExamples(name, _arguments(table, chosen, ()), _places(table), truths(table, truth))


def listed_examples(predicate: str, rows: list[Any]) -> TableExamples:
    """Examples that are given as lists of arguments, in place of a file."""
    if not rows or not all(isinstance(row, list) for row in rows):
        raise NesyError("The examples are a table's file name, or a list of lists of arguments.")
    rows = substitute(rows, lambda part: Percept(part) if names_image(part) else part)
    places = [f"Row {at + 1}" for at in range(len(rows))]
    return TableExamples(split_indicator(predicate)[0], list(map(tuple, rows)), places)


def labelled_examples(
    program: Program, neural: list[str], tables: Mapping[str, PathLike]
) -> dict[str, TableExamples]:
    """The labelled percepts of some of the `neural` predicates. The only one needs no name."""
    found = {}
    for given, path in tables.items():
        name = given or (neural[0] if len(neural) == 1 else "")
        if name not in neural:
            known = " or ".join(f"{each}={path}" for each in neural) or "it has none"
            raise NesyError(f"Name the program's neural predicate that {path} labels: {known}.")
        found[name] = table_examples(program, name, path)
        found[name].check_images()
    return found


def predict_table(
    program: Program,
    predict: Callable[[str, list[Any]], list[Any]],
    predicate: str,
    table: DataTable,
    columns: Sequence[str] | None = None,
) -> dict[str, list[Any]]:
    """Columns with the rest of the predicate's first answer for each row, by their titles."""
    name, arities = signature(program, predicate)
    chosen = _positions(table, columns, None)
    while columns is None and len(chosen) > 1 and set(table.columns[chosen[-1]]) == {MISSING}:
        chosen.pop()  # a column left empty for the answers
    if len(chosen) > max(arities):
        raise _misfit(table.select(chosen), name, arities)
    count = min((arity for arity in arities if arity > len(chosen)), default=len(chosen)) - len(
        chosen
    )
    questions = TableExamples(name, _arguments(table, chosen, ()), _places(table))
    with questions.located():
        answers = predict(f"{name}/{len(chosen) + count}", questions.rows)
    if answers and all(each is None or each is False for each in answers):
        _log.warning(
            "%s holds for no row of %s. If it needs facts about them, give those as sources too.",
            *(name, table.source),
        )
    if count < 2:
        return {"prediction": answers}
    return {f"prediction{n + 1}": [each and each[n] for each in answers] for n in range(count)}


def signature(program: Program, predicate: str) -> tuple[str, list[int]]:
    """The name and the possible arities of "name" or "name/arity"."""
    name, wanted = split_indicator(predicate)
    defined = program.predicates()
    arities = sorted({n for each, n in defined if each == name and wanted in (None, n)})
    if not arities:
        hint = suggestion(predicate, (f"{each}/{n}" for each, n in defined))
        raise NesyError(f"Unknown predicate {predicate}.{hint}")
    return name, arities


def _positions(table: DataTable, columns: Sequence[str] | None, but: int | None) -> list[int]:
    if columns is None:
        return [at for at in range(len(table.header)) if at != but]
    return list(map(table.position, columns))


def _places(table: DataTable) -> list[str]:
    return list(map(table.place, range(len(table.lines))))


def _misfit(table: DataTable, name: str, arities: list[int]) -> LoadError:
    return LoadError(
        f"The {len(table.header)} column(s) of {table.source} ({', '.join(table.header)}) do not "
        f"fit {' or '.join(f'{name}/{n}' for n in arities)}. Name its arguments with --columns."
    )


def _arguments(table: DataTable, chosen: list[int], text: Sequence[str]) -> list[tuple[Any, ...]]:
    texts, folder = set(map(table.position, text)), str(Path(table.source).parent)
    columns = []
    for at in chosen:
        cells = table.columns[at]
        known: dict[Any, Any] = {}
        for row, cell in enumerate(cells):
            try:
                if cell == MISSING:
                    raise LoadError(f"the cell in the column {table.header[at]} is empty.")
                if type(cell) is str and cell not in known:
                    known[cell] = Percept(cell) if at in texts else _argument(cell, folder)
            except LoadError as error:
                raise LoadError(f"{table.place(row)}: {error}") from None
        columns.append([known.get(cell, cell) for cell in cells])
    return list(zip(*columns, strict=True))


def _argument(cell: Any, folder: str) -> Any:
    """A percept for an image's name, a list for `[a, b]` or several names, or else the cell."""
    if not isinstance(cell, str):
        return cell
    if cell.startswith("[") and cell.endswith("]"):
        quote = "'" if cell[1:].lstrip().startswith("'") else '"'
        [items] = csv.reader(
            [" ".join(cell[1:-1].splitlines())], quotechar=quote, skipinitialspace=True
        )
        return [_argument(item, folder) for item in values([i.strip() for i in items], ",")]
    if not is_image_name(cell):
        return cell
    for name in (cell, cell.replace("\\", "/")):
        if os.path.isfile(path := os.path.join(folder, name)):  # noqa: PTH113, PTH118 (3x quicker)
            return Percept(Path(path))
    for separator in (r"\s*[;|,]\s*", r"\s+"):
        names = re.split(separator, cell)
        if len(names) > 1 and all(map(is_image_name, names)):
            return [_argument(name, folder) for name in names]
    raise LoadError(f"there is no image {Path(folder, cell)}. Paths start at the table's folder.")
