"""The commands that read and write documents: `parse`, `events`, `ask` and `report`."""

import itertools
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import nesy
from nesy.cli.options import NOTHING_FOUND, argument, command, flag, output, utf8
from nesy.cli.shell import check_output, writing
from nesy.errors import LoadError, NesyError

if TYPE_CHECKING:
    from nesy.text.documents import Source

PATHS = argument("paths", "PATH", "files or folders, a text, or - for standard input", nargs="+")
READING = (
    argument(
        "--words", "PATH", "a further word list, or a folder of them", type=Path, action="append"
    ),
    argument(
        "--aliases", "FILE", "lines such as: police = cops, policemen", type=Path, action="append"
    ),
    argument("--column", "NAME", "the text column of a CSV or JSON Lines file", type=utf8),
)
NO_ALIASES = flag("--no-aliases", "name each party as the text does")
Lists = list[Path] | None
T = TypeVar("T")


@command(
    PATHS,
    argument("--grammar", "NAME", "rights, stories or a .lark file", default="rights"),
    *READING,
    output("FACTS.pl", "write here, not to standard output"),
)
def parse(
    paths: list[str], grammar: str, words: Lists, aliases: Lists, column: str, out: Path | None
) -> None:
    """Read prose into Prolog facts, one a line."""
    from nesy.text.aliases import party_aliases
    from nesy.text.documents import Documents
    from nesy.text.grammar import load_grammar
    from nesy.text.reading import ReadingTally, readings, write_program

    documents = Documents(_source(paths, out, [*(words or ()), *(aliases or ())]), column)
    found = readings(documents, load_grammar(grammar, words or ()), party_aliases(aliases))
    tally = ReadingTally()

    def facts() -> Iterator[nesy.Term]:
        for _, reading in found:
            tally.add(reading)
            sys.stderr.writelines(f"{unread}\n" for unread in reading.unread)
            yield from reading.facts

    with writing(out) as stream:
        write_program(facts(), stream)
    print(tally, file=sys.stderr)


@command(
    PATHS,
    argument("--by", "file", "count each file's events by aspect and stance", choices=["file"]),
    argument("--format", "FORMAT", "csv, json or html; by default, as --out ends, or csv",
             choices=["csv", "json", "html"]),
    *READING,
    NO_ALIASES,
    output("FILE", "write here, not to standard output"),
)  # fmt: skip
def events(
    paths: list[str],
    by: str | None,
    format: str | None,
    words: Lists,
    aliases: Lists,
    column: str | None,
    no_aliases: bool,
    out: Path | None,
) -> None:
    """Make a table or a page of who did what to whom in reports."""
    from nesy.cli.output import write_rows
    from nesy.text.page import write_page
    from nesy.text.table import COLUMNS

    suffix = out.suffix.lower() if out else ""
    form = format or {".json": "json", ".html": "html", ".htm": "html"}.get(suffix, "csv")
    if not format and suffix in (".xlsx", ".xls", ".ods", ".pdf", ".docx", ".tsv", ".jsonl"):
        raise NesyError(f"nesy does not write {suffix} files. Name a .csv, .json or .html file.")
    if by and form == "html":
        raise NesyError("--by file gives a table, not a page. Write it as CSV or JSON.")
    source = _source(paths, out, [*(words or ()), *(aliases or ())])
    names = _aliases(aliases, no_aliases)
    found = nesy.events(source, words=words or (), aliases=names, column=column)
    with writing(out) as stream:
        if form == "html":
            write_page(_started(found), stream)
        elif by:
            counts = (list(row.values()) for row in _started(found.by_file()))
            write_rows(stream, form, found.counted, counts)
        else:
            write_rows(stream, form, COLUMNS, (event.cells() for event in _started(found)))
    print(found.tally, file=sys.stderr)


def _started(items: Iterable[T]) -> Iterator[T]:
    """`items` with the first one read, so that a faulty file is refused before any output."""
    rest = iter(items)
    return itertools.chain(list(itertools.islice(rest, 1)), rest)


@command(
    PATHS,
    argument("question", "QUESTION", 'such as "Who did the police detain?"', type=utf8),
    *READING,
    NO_ALIASES,
)
def ask(
    paths: list[str], question: str, words: Lists, aliases: Lists, column: str, no_aliases: bool
) -> int:
    """Answer a question in English from reports, with the sentences as evidence."""
    source, names = _source(paths, None, []), _aliases(aliases, no_aliases)
    answer = nesy.ask(source, question, words=words or (), aliases=names, column=column)
    print(answer)
    return 0 if answer.evidence else NOTHING_FOUND


def _aliases(files: Lists, none: bool) -> Lists:
    if files and none:
        raise NesyError("Give either --aliases or --no-aliases.")
    return None if none else files or []


def _source(arguments: list[str], out: Path | None, lists: Iterable[Path]) -> "Source":
    """What the arguments stand for, once it is clear that `out` overwrites none of it."""
    from nesy.text.documents import is_document, locate

    located = [_standard_input() if each == "-" else locate(each) for each in arguments]
    paths = [each for each in located if isinstance(each, Path)]
    within = out and out.is_file() and any(p.resolve() in out.resolve().parents for p in paths)
    check_output(out, [*paths, *lists, out if out and within and is_document(out) else None])
    for argument_, each in zip(arguments, located, strict=True):
        if isinstance(each, str) and argument_ != "-" and (located[1:] or not each.split()[1:]):
            raise LoadError(f"Cannot read {each}: there is no such file or folder.")
    if len(paths) not in (0, len(located)) or arguments.count("-") > 1:
        raise NesyError("Give either - for standard input, or files and folders.")
    return paths or located[0]


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise LoadError("Standard input is not UTF-8 text.") from None


@command(
    argument("model", "MODEL", "a saved model", type=Path),
    output("PAGE.html", "by default, MODEL.html"),
)
def report(model: Path, out: Path | None) -> None:
    """Write one HTML page that shows what a model learned."""
    out = out or Path(f"{model.resolve() if model.name in ('', '..') else model}.html")
    check_output(out, [model])
    nesy.load_kb(model).report(out)
    print(f"Wrote {out}.")
