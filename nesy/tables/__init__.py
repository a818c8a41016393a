"""Tables, as people save them.

`sheets` reads the cells and `layout` finds the rows among them. `cells` gives them their values,
`facts` and `examples` take those to Prolog, and `writing` goes back.
"""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nesy.errors import LoadError
from nesy.files import PathLike
from nesy.tables.cells import MISSING, TRUTHS, frame_value
from nesy.tables.sheets import WORKBOOKS, Headed, Sheet, read_sheet

SUFFIXES = (".csv", ".tsv", *WORKBOOKS)
FEW_CLASSES, _MOST_CLASSES = 20, 200
_RARE = 5  # rows; many numbers of which some are rarer are amounts, not classes


@dataclass(frozen=True)
class DataTable(Headed):
    """Named columns of numbers and text. An empty cell is `MISSING`."""

    columns: list[list[Any]]

    @classmethod
    def of(cls, sheet: Sheet) -> "DataTable":
        columns = list(map(sheet.values, range(len(sheet.header))))
        return cls(sheet.source, sheet.header, sheet.lines, columns)

    def rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*self.columns, strict=True))

    def select(self, positions: list[int]) -> "DataTable":
        """The same rows with only these columns."""
        header = [self.header[at] for at in positions]
        return replace(self, header=header, columns=[self.columns[at] for at in positions])

    def take(self, rows: list[int]) -> "DataTable":
        """The same columns with only these rows."""
        lines, *columns = ([each[at] for at in rows] for each in (self.lines, *self.columns))
        return replace(self, lines=lines, columns=columns)


def table_files(path: PathLike) -> list[Path]:
    """The tables in a folder, or the one that `path` names; none if it is something else.

    A workbook gives way to a CSV file of its name, which was most likely saved from it.
    """
    path = Path(path)
    found = sorted(each for each in path.iterdir() if each.is_file()) if path.is_dir() else [path]
    found = [
        p for p in found if p.suffix.lower() in SUFFIXES and not p.name.startswith((".", "~$"))
    ]
    saved = {each.stem for each in found if each.suffix.lower() not in WORKBOOKS}
    return [p for p in found if p.suffix.lower() not in WORKBOOKS or p.stem not in saved]


def is_table(path: PathLike) -> bool:
    """Whether `path` names a table, or a folder that holds some."""
    return bool(table_files(path))


def read_table(path: PathLike) -> DataTable:
    """The values of the table in a file. `read_sheet` gives its cells as they are written."""
    return DataTable.of(read_sheet(path))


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


def check_classes(name: str, counts: Counter[Any], source: str) -> None:
    """Refuse a column to learn whose values, with these counts, are not a few classes."""
    if len(counts) < 2:
        found = f"only the class {next(iter(counts))}" if counts else "no class"
        raise LoadError(f"{source} has {found} in {name}: there is nothing to tell apart.")
    numbers = 2 * sum(not isinstance(value, str) for value in counts) > len(counts)
    amounts = numbers and len(counts) > FEW_CLASSES and min(counts.values()) < _RARE
    if amounts or len(counts) > min(_MOST_CLASSES, max(3, 0.7 * counts.total())):
        advice = "Add a column that sorts them into bands, such as low and high, and learn that"
        raise LoadError(
            f"{name} has {len(counts):,} different values in {counts.total():,} rows of {source}, "
            f"so it is {'continuous' if numbers else 'no class'}, and nesy learns classes. "
            f"{advice if numbers else 'Name a column with a few values'}."
        )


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
    return DataTable("the DataFrame", header, list(range(1, len(frame) + 1)), columns)
