"""The `nesy` command. Each command imports what it needs as it runs, so that all start quickly."""

import io
import os
import signal
import sys
import warnings
from typing import Annotated

import typer

import nesy
from nesy.cli import asking, demo, documents, environment, learning
from nesy.errors import NesyError

FAULT = 2
"""The exit status after an error. A goal with no answer gives 1."""

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo.demo,
    asking.repl,
    asking.query,
    asking.explain,
    learning.learn,
    learning.train,
    asking.predict,
    documents.report,
    documents.parse,
    environment.setup,
    environment.doctor,
):
    app.command()(command)


def _version(asked: bool) -> None:
    if asked:
        print(f"nesy {nesy.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Write what you know in Prolog; nesy learns the perception and the missing rules."""


def main() -> None:
    """Run the command line. No fault of the user's ends in a traceback."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    warnings.formatwarning = lambda message, *_: f"Warning: {message}\n"  # type: ignore[assignment]
    try:
        try:
            app(prog_name="nesy")
        finally:
            sys.stdout.flush()
    except NesyError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(FAULT)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or it fails again at exit
        if not isinstance(error, BrokenPipeError):
            print(f"Error: {error}", file=sys.stderr)
        sys.exit(FAULT)
