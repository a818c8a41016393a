"""A table as it is written: the text of each cell of a CSV file or a workbook."""

import csv
import io
import itertools
import logging
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nesy import limits
from nesy.errors import LoadError, suggestion
from nesy.files import PathLike, check_size
from nesy.memory import gc_paused
from nesy.tables.cells import Ambiguous, cell_text, folded, is_numeral, values
from nesy.tables.layout import SAMPLE, Row, arrange

WORKBOOKS = (".xlsx", ".xlsm")

_log = logging.getLogger("nesy")
_SEPARATORS = "\t;,|"
_QUOTED = re.compile(r'(?<![^\n\t;,| ])"(?:[^"]|"")*+"')
_END = "\uffff"  # a last line of our own, which a cell swallows if its quotation is never closed
_TOTALS = ("total", "totals", "grand total", "sum")
_BLOCK = 10_000  # rows


@dataclass(frozen=True)
class Headed:
    """Rows under named columns."""

    source: str
    """What messages call it."""
    header: list[str]
    lines: list[int]
    """Where each row starts in the file."""

    def place(self, row: int) -> str:
        """The file and line of a row, for a message."""
        return f"{self.source}:{self.lines[row]}"

    def find(self, name: str) -> list[int]:
        """The columns with this name, or else with it in another letter case or spacing."""
        for plain in (str.strip, folded):
            if found := [at for at, own in enumerate(self.header) if plain(own) == plain(name)]:
                return found
        return []

    def position(self, name: str) -> int:
        """Where the one column of this name is."""
        found = self.find(name)
        if not found:
            hint = suggestion(name, self.header) or f" It has {', '.join(self.header[:50])}."
            raise LoadError(f"{self.source} has no column {name}.{hint}")
        if len(found) > 1:
            raise LoadError(f"{self.source} has {len(found)} columns called {name}. Rename one.")
        return found[0]


@dataclass(frozen=True)
class Sheet(Headed):
    separator: str
    blocks: list[list[str]]
    """For some rows at a time, each column's cells joined by NUL: a tenth of the memory."""
    titles: list[str]
    """The names as they are written, which may be empty, with those of the margin."""

    @property
    def margin(self) -> int:
        """How many columns before the first only number the rows, or are empty."""
        return len(self.titles) - len(self.header)

    def column(self, at: int) -> list[str]:
        """The cells of a column, with any spaces around them."""
        cells = "\0".join(block[self.margin + at] for block in self.blocks).split("\0")
        return cells[: len(self.lines)]

    def rows(self) -> Iterator[tuple[str, ...]]:
        """The cells of each row, those of the margin too."""
        blocks = (zip(*(part.split("\0") for part in block), strict=True) for block in self.blocks)
        return itertools.islice(itertools.chain.from_iterable(blocks), len(self.lines))

    def values(self, at: int) -> list[Any]:
        with self.locating(at):
            return values(self.column(at), self.separator)

    @contextmanager
    def locating(self, at: int) -> Iterator[None]:
        """Name the line of a cell of this column that may be either of two numbers."""
        try:
            yield
        except Ambiguous as doubt:
            place = self.place([cell.strip() for cell in self.column(at)].index(doubt.cell))
            raise LoadError(f"{place}: in the column {self.header[at]}, {doubt}") from None


@gc_paused()
def read_sheet(path: PathLike, naming: Collection[str] = ()) -> Sheet:
    """The table in a workbook, or in a file with commas, semicolons, tabs or bars.

    `naming` are columns that it should have. A row with them all is its header beyond doubt.
    """
    check_size(path)
    workbook = Path(path).suffix.lower() in WORKBOOKS
    separator, rows = (",", _workbook_rows(path)) if workbook else _text_rows(path)
    header, rows = arrange(rows, str(path), naming)
    lines, blocks = list[int](), []
    while block := list(itertools.islice(rows, _BLOCK)):
        numbers, cells = zip(*block, strict=True)
        lines += numbers
        blocks.append(list(map("\0".join, zip(*cells, strict=True))))
    sheet = Sheet(str(path), header, lines, separator, blocks, header)
    if _ends_in_total(sheet):
        lines.pop()
    margin = 0
    while not header[margin] and _is_margin(sheet.column(margin)):
        margin += 1
    header = [name or f"column{at + 1}" for at, name in enumerate(header[margin:])]
    return Sheet(str(path), header, lines, separator, blocks, sheet.titles)


def _workbook_rows(path: PathLike) -> Iterator[Row]:
    """The rows of the first visible sheet that holds any."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_path(str(path))
        shown = (s for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible)
        sheets = (book.get_sheet_by_name(each.name, load_merged_cells=False) for each in shown)
        filled = [sheet for sheet in sheets if sheet.height]
    except (calamine.CalamineError, OSError) as error:
        raise LoadError(f"Cannot open the workbook {path}: {error}. Save it as CSV.") from None
    if len(filled) > 1:
        _log.warning("%s has %d sheets. The first, %s, is read.", path, len(filled), filled[0].name)
    for line, row in enumerate(filled[0].to_python(skip_empty_area=False) if filled else (), 1):
        yield line, [cell_text(cell).replace("\0", "") for cell in row]


def _text_rows(path: PathLike) -> tuple[str, Iterator[Row]]:
    text = _decoded(path)
    if declared := re.match(r'"?sep=(.)"?[^\r\n]*', text):  # a hint for Excel
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text[:100_000], path)
    csv.field_size_limit(limits.FILE_BYTES)
    lines = io.TextIOWrapper(io.BytesIO(f"{text}\n{_END}".encode()), "utf-8")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=f'{separator} "' in text)

    def rows() -> Iterator[Row]:
        line = 1
        for cells in reader:
            if cells and cells[-1].endswith(_END):
                if cells != [_END]:
                    raise LoadError(f"{path}:{line}: a quotation mark is never closed.")
            else:
                yield line, cells
            line = reader.line_num + 1

    return separator, rows()


def _decoded(path: PathLike) -> str:
    """Excel saves UTF-8, UTF-16 or, in Western Europe and the Americas, Windows-1252."""
    from bs4 import UnicodeDammit

    try:
        content = Path(path).read_bytes() or b"\n"
    except OSError as error:
        raise LoadError(f"Cannot read {path}: {error.strerror}.") from None
    found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text, encoding = found.unicode_markup or "", found.original_encoding or ""
    known = (
        encoding.startswith(("utf", "windows-1252")) and not found.contains_replacement_characters
    )
    if not known or "\0" in text:
        raise LoadError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8."
        )
    if encoding == "windows-1252":
        _log.warning("%s is read as Windows-1252. If it is not, save it as CSV UTF-8.", path)
    return text


def _separator(text: str, path: PathLike) -> str:
    """The one that the most lines have equally often. A tie goes to a tab, or is an error."""
    lines = [line for line in re.split("[\r\n]", _QUOTED.sub("q", text)) if line.strip()][:SAMPLE]
    scores = {each: _regularity(lines, each) for each in _SEPARATORS}
    best = [each for each in _SEPARATORS if scores[each] == max(scores.values()) > 0]
    if len(best) > 1 and best[0] != "\t":
        cells = (cell.strip() for line in lines for cell in line.split(best[0]))
        if best[1:] != [","] or not all(is_numeral(cell) for cell in cells if "," in cell):
            raise LoadError(
                f"The separator of {path} may be {best[0]} or {best[1]} as each line has both. "
                f"Begin the file with a line that says which, such as sep={best[1]}"
            )
    return best[0] if best else ","


def _regularity(lines: list[str], separator: str) -> int:
    """How many of `lines` have one same number of this separator; 0 if most have none."""
    counts = Counter(line.count(separator) for line in lines)
    lacking = counts.pop(0, 0)
    return max(counts.values()) if counts and lacking <= len(lines) - lacking + 1 else 0


def _is_margin(column: list[str]) -> bool:
    """Whether a column with no name is empty, or only numbers the rows, as pandas and R do."""
    counts = ([str(n + start) for n in range(len(column))] for start in (0, 1))
    return not "".join(column).strip() or [cell.strip() for cell in column] in counts


def _ends_in_total(sheet: Sheet) -> bool:
    """Whether the last row is called a total, and each of its numbers adds up those above it.

    It is data if none of its numbers is large enough for a sum. In between, it is an error.
    """
    last = [part.rpartition("\0")[2].strip() for part in sheet.blocks[-1]] if sheet.lines else []
    numbers = [at for at, cell in enumerate(last) if is_numeral(cell)]
    words = [at for at, cell in enumerate(last) if cell and at not in numbers]
    if len(words) != 1 or last[words[0]].lower().rstrip(":") not in _TOTALS:
        return False
    if last[words[0]] in map(str.strip, sheet.column(words[0])[:-1]):
        return False
    sums, large = [], False
    for *cells, total in map(sheet.values, numbers):
        above = [cell for cell in cells if not isinstance(cell, str)]
        if above and not isinstance(total, str) and (total or any(above)):
            sums.append(math.isclose(sum(above), total))
            large |= total >= max(above) or min(above) < 0
    if large and not all(sums):
        raise LoadError(f"{sheet.place(-1)}: this row may be a total. Delete it, or rename it.")
    return large
