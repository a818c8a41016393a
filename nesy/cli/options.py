"""Declaring commands, and the arguments that they share.

argparse starts 0.09 s sooner than typer, which is nearly half of a logical query.
"""

import os
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Argument = tuple[str, dict[str, Any]]
Command = TypeVar("Command", bound=Callable[..., int | None])

COMMANDS: dict[str, tuple[Callable[..., int | None], tuple[Argument, ...]]] = {}
"""By name, each command and its arguments. It returns the exit status, if that is not 0."""

NOTHING_FOUND, FAULT = 1, 2


def command(*arguments: Argument) -> Callable[[Command], Command]:
    """Make a function the command of its name. Its docstring is the help."""

    def register(function: Command) -> Command:
        COMMANDS[function.__name__] = function, arguments
        return function

    return register


def argument(name: str, metavar: str, meaning: str, **settings: Any) -> Argument:
    return name, {"metavar": metavar, "help": meaning, **settings}


def flag(name: str, meaning: str) -> Argument:
    return name, {"action": "store_true", "help": meaning}


def number(text: str) -> int:
    """A whole number from 0 up."""
    if not text.isdecimal():
        raise ArgumentTypeError(f"give a whole number from 0 up, not {text}")
    return int(text)


def utf8(text: str) -> str:
    """An argument as UTF-8, whatever the locale says."""
    return os.fsencode(text).decode(errors="surrogateescape")


def names(text: str) -> list[str]:
    return utf8(text).split(",")


def output(metavar: str, meaning: str, **settings: Any) -> Argument:
    return argument("--out", metavar, meaning, type=Path, **settings)


SOURCES = argument(
    "sources", "FILE_OR_MODEL", "Prolog files, tables or a saved model", nargs="+", type=Path
)
GOAL = argument("goal", "GOAL", 'such as "parent(X, ann)"', type=utf8)
TABLE = argument(
    "table", "TABLE", "a CSV file or workbook; its image paths start at its folder", type=Path
)
PREDICATE = argument(
    "--predicate", "NAME", "the predicate whose arguments the columns are", required=True
)
COLUMNS = argument("--columns", "A,B", "the columns to use, in order; by default, all", type=names)
SEED = argument("--seed", "N", "0 by default, so that runs repeat", type=number, default=0)
TIME_LIMIT = argument("--time-limit", "SECONDS", "stop after this long", type=float)
