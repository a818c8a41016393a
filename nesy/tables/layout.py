"""Finding the separator, the column names and the rows in the text of a table."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from nesy import limits
from nesy.errors import LoadError
from nesy.tables.cells import is_gap, is_image_name, is_numeral, is_truth

_SEPARATORS = "\t;,|"  # a tie goes to the first
_QUOTED = re.compile(r'(?<![^\n\t;,| ])"(?:[^"]|"")*+"')
_SAMPLE = 100  # rows
_END = "\uffff"  # a last line of our own, which a cell swallows if its quotation is never closed


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def reach(self) -> int:
        """The number of cells up to the last that is filled."""
        return max(at for at, cell in enumerate(self.cells, 1) if cell)


def arrange(text: str, source: str) -> tuple[str, list[str], list[int], list[list[str]]]:
    """The separator, the names of the columns, the line of each row, and the columns."""
    if "\0" in text:
        raise LoadError(f"{source} is not a table of UTF-8 text. Save it as CSV UTF-8.")
    if declared := re.match(r'"?sep=(.)"?.*', text):  # a hint for Excel
        separator, text = declared[1], text[declared.end() :]
    else:
        lines = [line for line in _QUOTED.sub("q", text[:100_000]).split("\n") if line.strip()]
        separator = max(_SEPARATORS, key=lambda each: _regularity(lines[:_SAMPLE], each))
        separator = separator if _regularity(lines[:_SAMPLE], separator) else ","
    rows = _without_titles(list(_rows(text, separator)))
    if not rows:
        raise LoadError(f"{source} is empty.")
    if rows[-1].cells[-1].endswith(_END):
        raise LoadError(f"{source}:{rows[-1].line}: a quotation mark is never closed.")
    first = rows[0]
    if _names_columns(rows, source):
        header, rows = first.cells, [row for row in rows if row.cells != first.cells]
    else:
        header = [f"column{at + 1}" for at in range(first.reach)]
    while not header[-1]:
        header = header[:-1]
    for row in rows:
        if len(row.cells) != len(header):
            _fit(row, len(header), source, first.line)
    columns = [[row.cells[at] for row in rows] for at in range(len(header))]
    while not header[0] and len(header) > 1 and _is_margin(columns[0]):
        header, columns = header[1:], columns[1:]
    header = [name or f"column{at + 1}" for at, name in enumerate(header)]
    return separator, header, [row.line for row in rows], columns


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold something."""
    csv.field_size_limit(limits.FILE_BYTES)
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True)
    line = 1
    for record in reader:
        cells = [cell.strip() for cell in record]
        if any(cells) and cells != [_END]:
            yield Row(line, cells)
        line = reader.line_num + 1


def _regularity(lines: list[str], separator: str) -> int:
    """How many of `lines` have one same number of this separator; 0 if most have none."""
    counts = Counter(line.count(separator) for line in lines)
    lacking = counts.pop(0, 0)
    return max(counts.values()) if counts and lacking <= len(lines) - lacking + 1 else 0


def _without_titles(rows: list[Row]) -> list[Row]:
    """Drop the leading rows that are narrower than the table."""
    if not rows:
        return rows
    reaches = Counter(row.reach for row in rows[:_SAMPLE])
    usual = max(reaches, key=lambda reach: (reaches[reach], reach))
    wide = max(usual, min(2, max(reaches)))

    def is_title(row: Row) -> bool:
        lone = wide > 2 and sum(map(bool, row.cells)) == 1
        return lone or row.reach < wide or row.cells[0].startswith("# ")

    start = next((at for at, row in enumerate(rows) if not is_title(row)), 0)
    # A row that could be the names of a table with a stray or unnamed column is no title.
    doubtful = (at for at in range(start) if 1 < rows[at].reach >= wide - 1)
    at = next((at for at in doubtful if rows[at].line + 1 == rows[start].line), start)
    return rows[at if _has_data(rows[start]) else start :]


def _has_data(row: Row) -> bool:
    return any(map(_is_data, row.cells))


def _is_data(cell: str) -> bool:
    return is_numeral(cell) or is_truth(cell) or is_image_name(cell.rstrip("]'\""))


def _names_columns(rows: list[Row], source: str) -> bool:
    """Whether the first row holds the names of the columns, rather than data."""
    first, below = rows[0], rows[1:_SAMPLE]
    typed = _typed_columns(first, below) if below else range(len(first.cells))
    heads = [first.cells[at] for at in typed]
    advice = "Begin the table with one row of column names that are not among its values."
    if heads and all(map(_is_data, heads)):
        if _are_labels(heads):
            raise LoadError(f"{source}:{first.line}: this row may be names or data. {advice}")
        return False
    if not heads:
        cells = {cell for row in rows if row.cells != first.cells for cell in row.cells}
        if repeated := cells.intersection(first.cells) - {""}:
            raise LoadError(
                f"{source}:{first.line}: this row may be names or data, as {min(repeated)} is also "
                f"in a later row. {advice}"
            )
    if len(below) > 2 and _is_subheading(first, below):
        raise LoadError(
            f"{source}:{below[0].line}: this looks like a second row of names. {advice}"
        )
    return True


def _is_subheading(first: Row, below: list[Row]) -> bool:
    """Whether the second row has only words where all later rows have data, as units do."""
    cells = below[0].cells
    typed = [cells[at] for at in _typed_columns(first, below[1:]) if at < len(cells)]
    wordy = not all(map(is_gap, typed)) or (len(cells) > 1 and all(map(is_gap, cells)))
    return bool(typed) and wordy and cells != first.cells and not any(map(_is_data, cells))


def _typed_columns(first: Row, rows: list[Row]) -> list[int]:
    """The positions of the columns of numbers, truth values or images."""
    columns = itertools.zip_longest(
        *(r.cells for r in rows if r.cells != first.cells), fillvalue=""
    )
    filled = [[cell for cell in column if not is_gap(cell)] for column in columns]
    return [at for at, c in enumerate(filled[: len(first.cells)]) if c and all(map(_is_data, c))]


def _are_labels(heads: list[str]) -> bool:
    """Whether these numbers could name columns: rising years, or a count from 0."""
    if len(heads) < 2 or not all(head.isdecimal() and len(head) < 5 for head in heads):
        return False
    numbers = list(map(int, heads))
    years = numbers == sorted(set(numbers)) and numbers[0] >= 1900 and numbers[-1] <= 2100
    return years or numbers == list(range(len(numbers)))


def _fit(row: Row, width: int, source: str, first_line: int) -> None:
    """Cut off empty cells past the last column. Any other difference in width is a fault."""
    if len(row.cells) < width or row.reach > width:
        raise LoadError(
            f"{source}:{row.line}: this row has {min(len(row.cells), max(row.reach, width))} "
            f"cell(s), but line {first_line} has {width}. Give every row as many, and put "
            "quotation marks around a cell that holds the separator."
        )
    del row.cells[width:]


def _is_margin(column: list[str]) -> bool:
    """Whether a column with no name is empty, or only numbers the rows, as pandas and R do."""
    counts = ([str(n + start) for n in range(len(column))] for start in (0, 1))
    return not any(column) or column in counts
