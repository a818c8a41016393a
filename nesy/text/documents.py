"""The text of files and folders, whatever their format."""

import bisect
import itertools
import json
import logging
import os
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nesy import limits
from nesy.errors import LimitError, LoadError, NesyError, suggestion
from nesy.files import check_size, read_text
from nesy.tables import SUFFIXES
from nesy.tables.sheets import read_sheet

Source = str | os.PathLike[str] | Mapping[str, str] | Sequence[os.PathLike[str]]
"""A text, the path of a file or a folder, several such paths, or texts by name."""

_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufeff\u200b]")
_PATH = re.compile(
    r"[^\s/]*/\S*|[^\n]{1,200}\.(txt|text|md|pdf|docx?|x?html?|[ct]sv|xlsx|jsonl|ndjson)",
    re.IGNORECASE,
)
_LINE_BREAK = "\ue000"  # stands for <br> while white space is being tidied
_TEXT_COLUMNS = ("text", "sentence", "body", "content")
_OWN_COLUMNS = {"sentence", "actor", "act", "recipient", "stance"}
_OWN_OUTPUT = "was written by nesy, and is no report"


@dataclass(frozen=True)
class Document:
    """A text, with the places where its pages or its rows start."""

    name: str
    text: str
    unit: str = ""
    """"page" for a PDF and "row" for a table."""
    starts: Sequence[int] = ()
    numbers: Sequence[int] = ()
    """The number of each page, or the line of each row."""
    faults: Sequence[str] = ()
    """Why the file, or a part of it, is missing from the text."""

    def number(self, offset: int) -> int:
        """The number of the page or row in which `offset` lies."""
        return self.numbers[bisect.bisect_right(self.starts, offset) - 1]


class Documents:
    """The documents of a source. A file is opened only when its turn comes.

    A file that cannot be read is an error if it is the whole source. Among others, it becomes a
    document with a fault and no text.
    """

    def __init__(self, source: Source, column: str | None = None) -> None:
        self._column, self._texts = column, {}
        self._files: list[Path] = []
        self._alone = False
        if isinstance(source, str):
            if _PATH.fullmatch(source) and os.path.exists(source):  # noqa: PTH110
                raise NesyError(
                    f"{source!r} would be read as text. For the file, pass Path({source!r})."
                )
            self._texts = {"text": source}
        elif isinstance(source, Mapping):
            self._texts = dict(source)
        else:
            paths = _paths(source)
            files = {file.resolve(): file for path in paths for file in _files(path)}
            self._files = list(files.values())
            self._alone = self._files == paths[:1]

    def __len__(self) -> int:
        return len(self._texts) + len(self._files)

    def __iter__(self) -> Iterator[Document]:
        for name, text in self._texts.items():
            if not isinstance(text, str):
                raise NesyError(f"{name} must be text, not {type(text).__name__}.")
            yield Document(_clean(str(name)), _clean(text))
        for path in self._files:
            reader = _READERS.get(path.suffix.lower(), _plain if self._alone else None)
            try:
                yield _read(path, reader, self._column)
            except (LoadError, LimitError) as error:
                if self._alone:
                    raise
                reason = str(error).removeprefix(str(path)).lstrip(": ").removesuffix(".")
                reason = re.sub(r"^(?=\d+:)", "line ", reason)
                yield Document(_clean(str(path)), "", faults=[reason])


def is_document(path: Path) -> bool:
    """Whether a folder that held this file would be read with it."""
    try:
        return bool(_read(path, _READERS.get(path.suffix.lower()), None).text)
    except NesyError:
        return False


def locate(argument: str) -> str | Path:
    """What a command's argument stands for: the file or folder that it names, or else text."""
    if os.path.exists(argument):  # noqa: PTH110 (Path.exists raises on a long text)
        return Path(argument)
    if _PATH.fullmatch(argument):
        raise LoadError(f"Cannot read {argument}: there is no such file or folder.")
    return argument


def _paths(source: Any) -> list[Path]:
    paths = list(source) if isinstance(source, Iterable) else [source]
    for path in paths:
        if not isinstance(path, os.PathLike):
            raise NesyError(
                "Give a text, a Path, a list of Paths, or a dict from names to texts, "
                f"not {type(path).__name__}."
            )
        if not Path(path).exists():
            raise LoadError(f"Cannot read {path}: there is no such file or folder.")
    return list(map(Path, paths))


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
    ]
    if not any(file.suffix.lower() in _READERS for file in files):
        raise LoadError(f"{path} holds no documents ({', '.join(filter(None, _READERS))}).")
    return files


def _clean(text: str) -> str:
    """`text` with a space for each control character, so that offsets stay as they are."""
    return _NOT_TEXT.sub(" ", text)


Reader = Callable[[Path, str | None], Document]


def _read(path: Path, reader: Reader | None, column: str | None) -> Document:
    if reader is None:
        raise LoadError(f"{path}: not a text file.")
    check_size(path)
    try:
        return reader(path, column)
    except (NesyError, ImportError):
        raise
    except Exception as error:  # a damaged file can fail anywhere in a format's library
        kind = path.suffix[1:].upper()
        raise LoadError(f"{path} cannot be read as {kind}: {error or type(error)}.") from None


def _joined(
    path: Path, parts: Mapping[int, str], unit: str, gap: str, faults: Sequence[str] = ()
) -> Document:
    starts = [0, *itertools.accumulate(len(part) + len(gap) for part in parts.values())][:-1]
    text = _clean(gap.join(parts.values()))
    return Document(_clean(str(path)), text, unit, starts, list(parts), faults)


def _plain(path: Path, _: str | None) -> Document:
    return Document(_clean(str(path)), _clean(read_text(path)))


def _pdf(path: Path, _: str | None) -> Document:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it tells of each flaw that it gets past
    with pypdf.PdfReader(path) as pdf:
        if pdf.is_encrypted and not pdf.decrypt(""):
            raise LoadError(f"{path} is a PDF that needs a password. Save a copy without one.")
        pages = [page.extract_text().strip() for page in pdf.pages]
        scans = [n for n, page in enumerate(pdf.pages, 1) if not pages[n - 1] and page.images]
    if not any(pages):
        raise LoadError(f"{path} is a scanned PDF, with no text in it. Run OCR on it first.")
    faults = [f"pages that are scanned, with no text: {_some(scans)}"] * bool(scans)
    return _joined(path, dict(enumerate(_without_margins(pages), 1)), "page", "\n", faults)


def _without_margins(pages: list[str]) -> list[str]:
    """Less the headers and page numbers, which would cut into sentences that turn the page."""

    def pattern(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    split = [page.split("\n") for page in pages]
    seen = Counter(each for lines in split for each in {*map(pattern, lines[:3] + lines[-3:])})

    def is_margin(line: str) -> bool:
        return seen[pattern(line)] > max(1, len(pages) / 2) and not line.rstrip().endswith(".")

    for lines in split:
        for edge in (0, -1):
            while lines and is_margin(lines[edge]):
                del lines[edge]
    return ["\n".join(lines) for lines in split]


def _docx(path: Path, _: str | None) -> Document:
    import mammoth

    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > limits.FILE_BYTES:
        raise LimitError(
            f"{path} unpacks to {size:,} bytes; limits.FILE_BYTES is {limits.FILE_BYTES:,}."
        )
    with path.open("rb") as file:
        page = mammoth.convert_to_html(file, convert_image=lambda _: []).value
    return Document(_clean(str(path)), _page_text(page))


def _html(path: Path, _: str | None) -> Document:
    from bs4 import UnicodeDammit

    page = UnicodeDammit(path.read_bytes(), is_html=True).unicode_markup or ""
    if '<meta name="generator" content="nesy">' in page[:1000]:
        raise LoadError(f"{path} {_OWN_OUTPUT}.")
    return Document(_clean(str(path)), _page_text(page))


def _page_text(page: str) -> str:
    """Each block of a page as a paragraph."""
    import html_text
    from lxml import etree

    tree = html_text.parse_html(page)
    etree.strip_elements(tree, "title", "nav", "sup", "del", "template", with_tail=False)
    etree.strip_tags(tree, "a", "b", "em", "i", "mark", "strong", "u")  # they may part a word
    for line_break in tree.iter("br"):  # it may fall within a sentence
        line_break.tag, line_break.text = "span", _LINE_BREAK
    for item in tree.iter("li"):
        first = item[0] if len(item) and item[0].tag == "p" and not item.text else item
        first.text = f"- {first.text or ''}"
    text = re.sub(r"\n+", "\n\n", html_text.extract_text(tree))
    return _clean(re.sub(f" ?{_LINE_BREAK} ?", "\n", text))


def _table(path: Path, column: str | None) -> Document:
    sheet = read_sheet(path, naming=[column or "text"])
    cells = {
        name: dict(zip(sheet.lines, sheet.column(at), strict=True))
        for at, name in enumerate(sheet.header)
    }
    return _rows(path, cells, column)


def _json_lines(path: Path, column: str | None) -> Document:
    cells: dict[str, dict[int, str]] = {}
    bad: dict[int, str] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            record = json.loads(line) if line.strip() else {}
        except json.JSONDecodeError as error:
            bad[number], record = error.msg, {}
        for name, value in record.items() if isinstance(record, dict) else [("text", record)]:
            if isinstance(value, str):
                cells.setdefault(name, {})[number] = value
    if bad and not cells:
        raise LoadError(f"{path}:{min(bad)}: this line is not JSON: {bad[min(bad)]}.")
    faults = [f"lines that are not JSON: {_some(list(bad))}"] * bool(bad)
    return replace(_rows(path, cells, column), faults=faults)


def _some(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 20:,} more" if len(numbers) > 20 else ""
    return ", ".join(map(str, numbers[:20])) + more


def _rows(path: Path, cells: dict[str, dict[int, str]], column: str | None) -> Document:
    """The cells of the column that is named, or is called "text", or is the only one of prose."""
    if column is None and cells.keys() >= _OWN_COLUMNS:
        raise LoadError(f"{path} {_OWN_OUTPUT}.")
    folded = {name.casefold(): name for name in cells}
    wanted = [column.strip().casefold()] if column else _TEXT_COLUMNS
    found = [folded[name] for name in wanted if name in folded][:1]
    if column and not found:
        hint = suggestion(column, cells) or f" It has {', '.join(cells)}."
        raise LoadError(f"{path} has no column {column}.{hint}")
    found = found or [name for name, each in cells.items() if _is_prose(each.values())]
    if len(found) != 1:
        which = f"may have its text in {' or '.join(found)}" if found else "has no column of text"
        raise LoadError(f"{path} {which}. Name the column with --column, or column= in Python.")
    return _joined(path, cells[found[0]], "row", "\n\n")


def _is_prose(cells: Iterable[str]) -> bool:
    """Whether most cells that hold something are long enough for who did what to whom."""
    lengths = [len(cell.split()) for cell in cells if cell]
    return 2 * sum(length >= 3 for length in lengths) > len(lengths)


_READERS: dict[str, Reader] = {
    **dict.fromkeys((".txt", ".text", ".md", ""), _plain),
    ".pdf": _pdf,
    ".docx": _docx,
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
    **dict.fromkeys(SUFFIXES, _table),
    **dict.fromkeys((".jsonl", ".ndjson"), _json_lines),
}
