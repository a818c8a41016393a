"""Tables, as people save them: `layout` finds the rows, `cells` the values, `writing` goes back."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nesy.errors import LoadError, suggestion
from nesy.files import PathLike, read_text
from nesy.tables.cells import MISSING, TRUTHS, Ambiguous, frame_value, values
from nesy.tables.layout import arrange

SUFFIXES = (".csv", ".tsv")
_TOTALS = ("total", "totals", "grand total", "sum")


@dataclass(frozen=True)
class DataTable:
    """Named columns of numbers and text. An empty cell is `MISSING`."""

    source: str
    """What messages call it."""
    header: list[str]
    columns: list[list[Any]]
    lines: list[int]
    """Where each row starts in the file."""

    def rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*self.columns, strict=True))

    def place(self, row: int) -> str:
        """The file and line of a row, for a message."""
        return f"{self.source}:{self.lines[row]}"

    def position(self, name: str) -> int:
        """Where the column of this name is, in any letter case."""
        folded = [each.casefold() for each in self.header]
        if name.strip().casefold() not in folded:
            hint = suggestion(name, self.header) or f" It has {', '.join(self.header)}."
            raise LoadError(f"{self.source} has no column {name}.{hint}")
        return folded.index(name.strip().casefold())

    def select(self, positions: list[int]) -> "DataTable":
        """The same rows with only these columns."""
        header = [self.header[at] for at in positions]
        return DataTable(self.source, header, [self.columns[at] for at in positions], self.lines)

    def take(self, rows: list[int]) -> "DataTable":
        """The same columns with only these rows."""
        lines, *columns = ([each[at] for at in rows] for each in (self.lines, *self.columns))
        return DataTable(self.source, self.header, columns, lines)


def table_files(path: PathLike) -> list[Path]:
    """The tables in a folder, or the one that `path` names; none if it is something else."""
    path = Path(path)
    found = sorted(each for each in path.iterdir() if each.is_file()) if path.is_dir() else [path]
    return [p for p in found if p.suffix.lower() in SUFFIXES and not p.name.startswith((".", "~$"))]


def is_table(path: PathLike) -> bool:
    """Whether `path` names a table, or a folder that holds some."""
    return bool(table_files(path))


def read_table(path: PathLike) -> DataTable:
    """The table in a file whose cells are parted by commas, semicolons, tabs or bars."""
    separator, header, lines, texts = arrange(read_text(path), str(path))
    columns = []
    for name, column in zip(header, texts, strict=True):
        try:
            columns.append(values(column, separator))
        except Ambiguous as doubt:
            line = lines[column.index(doubt.cell)]
            raise LoadError(f"{path}:{line}: in the column {name}, {doubt}") from None
    return _without_total(DataTable(str(path), header, columns, lines))


def _without_total(table: DataTable) -> DataTable:
    """Drop a last row that is called a total and does add up the rows above it."""
    last = [(cells, cells[-1]) for cells in table.columns if cells and cells[-1] != MISSING]
    words = [cell.lower().rstrip(":") for _, cell in last if isinstance(cell, str)]
    if len(words) != 1 or words[0] not in _TOTALS:
        return table
    for cells, total in last:
        numbers = [cell for cell in cells[:-1] if not isinstance(cell, str)]
        if numbers and not isinstance(total, str) and math.isclose(sum(numbers), total):
            return table.take(list(range(len(table.lines) - 1)))
    if len(last) > 1:
        raise LoadError(f"{table.place(-1)}: this row may be a total. Delete it, or rename it.")
    return table


def truths(table: DataTable, position: int) -> list[float]:
    """How true each row is, by a column of truth values or probabilities."""
    found = [TRUTHS.get(str(cell).lower(), cell) for cell in table.columns[position]]
    for row, truth in enumerate(found):
        if isinstance(truth, str) or not 0 <= truth <= 1:
            raise LoadError(
                f"{table.place(row)}: {table.header[position]} is true, false or a probability, "
                f"not {truth!r}."
            )
    return found


def frame_table(frame: Any) -> DataTable:
    """The table in a pandas DataFrame. An index that has a name is its first column."""
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index()
    columns = []
    for _, series in frame.items():
        gaps = series.isna()
        whole = series.convert_dtypes() if gaps.any() else series  # a gap makes integers floats
        pairs = zip(whole.tolist(), gaps.tolist(), strict=True)
        columns.append([MISSING if gap else frame_value(value) for value, gap in pairs])
    header = list(map(str, frame.columns))
    return DataTable("the DataFrame", header, columns, list(range(1, len(frame) + 1)))
