"""The commands that read and write documents: `parse` and `report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import nesy
from nesy.cli.shell import check_output
from nesy.errors import LoadError


def parse(
    source: Annotated[
        str, typer.Argument(metavar="TEXT_OR_FILE_OR_FOLDER", help="Or - for standard input.")
    ],
    grammar: Annotated[
        str, typer.Option(metavar="NAME_OR_FILE", help="rights, stories or a .lark file.")
    ] = "rights",
    words: Annotated[
        list[Path] | None, typer.Option(metavar="FILE_OR_FOLDER", help="More word lists.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FACTS.pl", help="Write here.")] = None,
) -> None:
    """Read prose into Prolog facts, one a line."""
    from nesy.text import locate

    located = _standard_input() if source == "-" else locate(source)
    check_output(out, [located if isinstance(located, Path) else None, *(words or ())])
    reading = nesy.parse(located, grammar=grammar, words=words or [])
    if out is None:
        sys.stdout.write(reading.program())
    else:
        reading.save(out)
    print(reading.summary(), *reading.unread, sep="\n", file=sys.stderr)


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise LoadError("Standard input is not UTF-8 text.") from None


def report(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model.")],
    out: Annotated[
        Path | None, typer.Option(metavar="PAGE.html", help="By default, MODEL.html.")
    ] = None,
) -> None:
    """Write one HTML page that shows what a model learned."""
    out = out or Path(f"{model.resolve() if model.name in ('', '..') else model}.html")
    check_output(out, [model])
    nesy.report(model, out)
    print(f"Wrote {out}.")
