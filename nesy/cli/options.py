"""The arguments and options that commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    text = "text"
    csv = "csv"
    json = "json"


SOURCES = "Prolog files, tables or a saved model."

Sources = Annotated[list[Path], typer.Argument(metavar="FILE_OR_MODEL...", help=SOURCES)]
Goal = Annotated[str, typer.Argument(metavar="GOAL", help='Such as "parent(X, ann)".')]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same result.")]
TimeLimit = Annotated[float | None, typer.Option(metavar="SECONDS", help="Stop after this long.")]
Predicate = Annotated[
    str, typer.Option(metavar="NAME", help="The predicate whose arguments the columns are.")
]
Columns = Annotated[
    str | None,
    typer.Option(metavar="A,B,...", help="The columns to use, in order. By default, all."),
]


def names(listed: str | None) -> list[str] | None:
    """The names in an option such as "a,b,sum"."""
    return None if listed is None else listed.split(",")
