"""The `nesy` command. Each command imports what it needs as it runs, so that all start quickly."""

import atexit
import gc
import io
import os
import signal
import sys
import textwrap
import warnings
from argparse import ArgumentParser, RawDescriptionHelpFormatter

import nesy
from nesy.cli import asking, demo, documents, environment, learning, predicting, training  # noqa: F401
from nesy.cli.options import COMMANDS, FAULT
from nesy.errors import NesyError, suggestion
from nesy.prolog import install


def main() -> None:
    """Run the command line. No fault of the user's ends in a traceback."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    gc.set_threshold(200_000)  # importing torch makes many objects that all stay
    atexit.register(gc.freeze)  # and collecting them at exit takes a fifth of a second
    warnings.formatwarning = lambda message, *_: f"Warning: {message}\n"
    install.on_first_use = environment.say
    try:
        try:
            status = run(sys.argv[1:])
        finally:
            sys.stdout.flush()
    except NesyError as error:
        print(f"Error: {error}", file=sys.stderr)
        status = FAULT
    except ModuleNotFoundError as error:
        print(f"Error: {error}. `nesy doctor` gives the command that mends it.", file=sys.stderr)
        status = FAULT
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except BrokenPipeError:
        _discard_output()
        status = 128 + signal.SIGPIPE
    except OSError as error:
        _discard_output()
        print(f"Error: {error}", file=sys.stderr)
        status = FAULT
    sys.exit(status)


def run(words: list[str]) -> int:
    """Run the command that `words` spell, and return its exit status."""
    name, *rest = words or ["--help"]
    if name not in COMMANDS:
        if not name.startswith("-"):
            hint = suggestion(name, COMMANDS) or " `nesy --help` lists them."
            raise NesyError(f"There is no command {name}.{hint}")
        _overview().parse_args([name])
        raise NesyError("Name a command first. `nesy --help` lists them.")
    function, arguments = COMMANDS[name]
    parser = ArgumentParser(
        f"nesy {name}",
        description=_paragraphs(function.__doc__ or ""),
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    for spelling, settings in arguments:
        parser.add_argument(*spelling.split(), **settings)
    return function(**vars(parser.parse_intermixed_args(rest))) or 0


def _paragraphs(text: str) -> str:
    """argparse would run them together."""
    return "\n\n".join(textwrap.fill(" ".join(part.split()), 78) for part in text.split("\n\n"))


def _overview() -> ArgumentParser:
    parser = ArgumentParser(
        "nesy",
        description="Write what you know in Prolog; nesy learns the rest.",
        epilog="`nesy COMMAND --help` shows a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"nesy {nesy.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (function, _) in sorted(COMMANDS.items()):
        commands.add_parser(name, help=(function.__doc__ or "").partition("\n")[0])
    return parser


def _discard_output() -> None:
    """Or Python would try to write it again at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
