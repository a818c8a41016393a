"""`nesy setup` and `nesy doctor`."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import nesy
from nesy.cli.options import command, flag
from nesy.errors import SetupError
from nesy.prolog import install

Finding = tuple[str, str]
"""A verdict ("ok", "optional" or "MISSING"), and what it is about."""


def say(step: str) -> None:
    """Standard output is kept for a command's results."""
    print(step, file=sys.stderr, flush=True)


@command(flag("--download", "ignore a SWI-Prolog that is on PATH"))
def setup(download: bool) -> None:
    """Install SWI-Prolog, its bridge and the parser's model here, without root.

    Where they work already, nothing changes. If it is interrupted, the next command takes it up.
    """
    from nesy.text import model

    install.install(say, download=download)
    try:
        model.install(say)
    except SetupError as error:  # all but reading reports works without it
        say(f"Warning: {error}")
    print(f"SWI-Prolog {install.bridged_version()} is ready.")


@command()
def doctor() -> int:
    """Name whatever is missing, and the command that mends it."""
    findings = [("ok", f"nesy {nesy.__version__} on Python {sys.version.split()[0]}")]
    findings += [*_prolog(), *_packages(), *_parser(), *_data()]
    for verdict, subject in findings:
        print(f"{verdict:<9}{subject}")
    return int(any(verdict == "MISSING" for verdict, _ in findings))


def _prolog() -> Iterator[Finding]:
    if version := install.bridged_version():
        yield "ok", f"SWI-Prolog {version}, through janus-swi"
    else:
        yield from (("MISSING", fault) for fault in [install.diagnosis(), *install.build_faults()])


def _packages() -> Iterator[Finding]:
    from importlib import metadata

    declared = install.requirements()
    for extra, verdict in (("", "MISSING"), ("encoders", "optional")):
        for wanted in declared[extra]:
            name = re.split(r"[^\w.-]", wanted)[0]
            try:
                yield "ok", f"{name} {metadata.version(name)}"
            except metadata.PackageNotFoundError:
                command = f"{sys.executable} -m pip install '{wanted}'"
                yield verdict, f"{name} is not installed. Run `{command}`."


def _parser() -> Iterator[Finding]:
    from nesy.text import model

    if model.installed():
        yield "ok", f"the parser's model {model.NAME} {model.VERSION}"
    else:
        yield "MISSING", f"The parser's model {model.NAME} is not installed. Run `nesy setup`."


def _data() -> Iterator[Finding]:
    folder = os.environ.get("NESY_DATA")
    if folder and Path(folder).is_dir():
        yield "ok", f"data sets in {folder}"
    elif folder:
        yield "optional", f"NESY_DATA names {folder}, which is not a folder. Correct or unset it."
