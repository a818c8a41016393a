"""Finding the names of the columns, and the rows beneath them, among a file's rows of cells."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator

from nesy.errors import LoadError
from nesy.tables.cells import folded, is_gap, is_image_name, is_numeral, is_truth

Row = tuple[int, list[str]]
"""A line's number, and the cells that start there."""
Cells = list[str]

SAMPLE = 100
"""The rows that decide the layout."""

_ADVICE = "Begin the table with one row of column names that are not among its values."
_DIGITS = re.compile(r"[0-9]+(?:\.[0-9]+)*")  # a postcode, a version or an IP address
# a sentence, a date or an e-mail address
_NO_NAME = re.compile(r"(?:\S+\s+){3,}\S+[.!]|\d+[-/.]\d+[-/.]\d+\b.*|\S+@\S+\.\w+")


def arrange(
    rows: Iterator[Row], source: str, naming: Collection[str]
) -> tuple[Cells, Iterator[Row]]:
    """The names of the columns, and the rows of data, each with as many cells."""
    rows = (row for row in rows if "".join(row[1]).strip())
    head = list(itertools.islice(rows, SAMPLE))
    if not head:
        raise LoadError(f"{source} is empty.")
    lines, sample = [line for line, _ in head], [_stripped(cells) for _, cells in head]
    start = _after_titles(lines, sample)
    first, below = sample[start], sample[start + 1 :]
    named = bool(naming) and set(map(folded, naming)) <= set(map(folded, first))
    if not named:
        named = _names_columns(first, below, f"{source}:{lines[start]}")
        if start and lines[start - 1] + 1 == lines[start]:
            _check_title(sample[start - 1], head[start:], named, f"{source}:{lines[start - 1]}")
    if named and len(below) > 2 and _is_subheading(first, below):
        raise LoadError(
            f"{source}:{lines[start + 1]}: this looks like a second row of names. {_ADVICE}"
        )
    width = (
        _reach(first) if named else max(_reach(c) for c in sample[start:] if len(c) == len(first))
    )
    rows = _fitted(itertools.chain(head[start + named :], rows), width, source, lines[start])
    if not named:
        return [f"column{at + 1}" for at in range(width)], rows
    lone_text = width == 1 and not _typed_columns(first, below)
    return first[:width], _without_repeats(rows, first[:width], source, doubtful=lone_text)


def _fitted(rows: Iterator[Row], width: int, source: str, first_line: int) -> Iterator[Row]:
    """Cut off empty cells past the last column. Any other difference in width is a fault."""
    for line, cells in rows:
        if len(cells) != width:
            if len(cells) < width or _reach(cells) > width:
                raise LoadError(
                    f"{source}:{line}: this row has {min(len(cells), max(_reach(cells), width))} "
                    f"cell(s), but line {first_line} has {width}. Give every row as many, and put "
                    "quotation marks around a cell that holds the separator."
                )
            del cells[width:]
        yield line, cells


def _without_repeats(
    rows: Iterator[Row], header: Cells, source: str, doubtful: bool
) -> Iterator[Row]:
    for line, cells in rows:
        if cells[-1].strip() != header[-1] or _stripped(cells) != header:
            yield line, cells
        elif doubtful:
            raise LoadError(f"{source}:{line}: this may be a value or the name again. {_ADVICE}")


def _stripped(cells: Cells) -> Cells:
    return [cell.strip() for cell in cells]


def _reach(cells: Cells) -> int:
    """The number of cells up to the last that is filled."""
    return max(at for at, cell in enumerate(cells, 1) if cell.strip())


def _after_titles(lines: list[int], rows: list[Cells]) -> int:
    """Where the table starts: after the rows that are narrower than it."""
    reaches = Counter(map(_reach, rows))
    usual = max(reaches, key=lambda reach: (reaches[reach], reach))
    wide = max(usual, min(2, max(reaches)))

    def is_title(cells: Cells) -> bool:
        lone = wide > 2 and sum(map(bool, cells)) == 1
        return lone or _reach(cells) < wide or (cells[0].startswith("# ") and _reach(cells) != wide)

    start = next((at for at, cells in enumerate(rows) if not is_title(cells)), 0)
    # A row that could be the names of a table with a stray or unnamed column is no title.
    doubtful = start and lines[start - 1] + 1 == lines[start] and any(map(_is_data, rows[start]))
    return start - 1 if doubtful and 1 < _reach(rows[start - 1]) >= wide - 1 else start


def _check_title(title: Cells, rows: list[Row], named: bool, place: str) -> None:
    """A title right above the table may be its first row, or the name of its only column."""
    first, *below = (_stripped(cells) for _, cells in rows)
    prose = all(cell.startswith(" ") for _, cells in rows for cell in cells[1:])
    name = len(title) == 1 and (prose or re.fullmatch("[a-z_]+", title[0]))
    if not named or (name and not _typed_columns(first, below)):
        raise LoadError(
            f"{place}: this row may be a title or part of the table. Put an empty line after a "
            "title, and quotation marks around a cell that holds the separator."
        )


def _is_data(cell: str) -> bool:
    coded = bool(_DIGITS.fullmatch(cell))
    return coded or is_numeral(cell) or is_truth(cell) or is_image_name(cell.rstrip("]'\""))


def _names_columns(first: Cells, below: list[Cells], place: str) -> bool:
    """Whether the first row holds the names of the columns, rather than data."""
    heads = [first[at] for at in _typed_columns(first, below)] if below else first
    if any(map(_is_data, heads)) and all(_is_data(cell) or not cell for cell in heads):
        if _are_labels(heads):
            raise LoadError(f"{place}: this row may be names or data. {_ADVICE}")
        return False
    if not heads:
        later = {cell for cells in below if cells != first for cell in cells}
        alike = {
            head
            for head, *cells in zip(first, *below, strict=False)
            if all(map(_NO_NAME.fullmatch, [head, *cells[:1]]))
        }
        if doubtful := (later.intersection(first) | alike) - {""}:
            raise LoadError(
                f"{place}: this row may be names or data, as later rows have cells like "
                f"{min(doubtful)!r}. {_ADVICE}"
            )
    return True


def _is_subheading(first: Cells, below: list[Cells]) -> bool:
    """Whether the second row has only words where all later rows have data, as units do."""
    cells = below[0]
    typed = [cells[at] for at in _typed_columns(first, below[1:]) if at < len(cells)]
    wordy = not all(map(is_gap, typed)) or (len(cells) > 1 and all(map(is_gap, cells)))
    return bool(typed) and wordy and cells != first and not any(map(_is_data, cells))


def _typed_columns(first: Cells, rows: list[Cells]) -> list[int]:
    """The positions of the columns of numbers, codes, truth values or images."""
    columns = itertools.zip_longest(*(cells for cells in rows if cells != first), fillvalue="")
    filled = [[cell for cell in column if not is_gap(cell)] for column in columns]
    return [at for at, c in enumerate(filled[: len(first)]) if c and all(map(_is_data, c))]


def _are_labels(heads: Cells) -> bool:
    """Whether these numbers could name columns: rising years, or a count from 0."""
    heads = list(filter(None, heads))
    if len(heads) < 2 or not all(head.isdecimal() and len(head) < 5 for head in heads):
        return False
    numbers = list(map(int, heads))
    years = numbers == sorted(set(numbers)) and numbers[0] >= 1900 and numbers[-1] <= 2100
    return years or numbers == list(range(len(numbers)))
