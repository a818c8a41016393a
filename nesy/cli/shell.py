"""The user's shell: commands to show them, and their files to protect."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from nesy.errors import NesyError
from nesy.files import destination


def command_line(*arguments: object) -> str:
    """A command that runs this nesy from this folder, whether or not it is on PATH."""
    script, found = Path(sys.argv[0]), shutil.which("nesy")
    if script.suffix == ".py":
        program = [sys.executable, "-m", "nesy"]
    elif found and script.exists() and script.samefile(found):
        program = ["nesy"]
    else:
        program = [sys.argv[0]]
    return shlex.join([*program, *map(str, arguments)])


def check_output(out: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, an output file that is an input or cannot be written."""
    if out is None:
        return
    if out.is_file() and any(each and each.exists() and out.samefile(each) for each in inputs):
        raise NesyError(f"--out would overwrite {out}, which is an input. Name another file.")
    if out.is_dir():
        raise NesyError(f"--out names a file, but {out} is a folder.")
    existing = next(each for each in (out, *out.resolve().parents) if each.exists())
    if not os.access(existing, os.W_OK) or not (existing == out or existing.is_dir()):
        raise NesyError(f"Cannot write {out}: {existing} is not a folder that you may write to.")


@contextmanager
def writing(out: Path | None) -> Iterator[TextIO]:
    """Standard output, or a file that is replaced only once it is whole."""
    if out is None:
        yield sys.stdout
    else:
        with destination(out) as place, place.open("w", encoding="utf-8") as stream:
            yield stream
