"""The commands that read and write documents: `parse` and `report`."""

import sys
from pathlib import Path

import nesy
from nesy.cli.options import argument, command, output
from nesy.cli.shell import check_output
from nesy.errors import LoadError


@command(
    argument("source", "TEXT_OR_FILE_OR_FOLDER", "or - for standard input"),
    argument("--grammar", "NAME", "rights, stories or a .lark file", default="rights"),
    argument(
        "--words", "PATH", "a further word list, or a folder of them", type=Path, action="append"
    ),
    output("FACTS.pl", "write here, not to standard output"),
)
def parse(source: str, grammar: str, words: list[Path] | None, out: Path | None) -> None:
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
