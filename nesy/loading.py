"""Telling Prolog files, tables and a saved model apart, and loading each into a program."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from nesy.errors import NesyError
from nesy.files import PathLike, bundled
from nesy.perception.sources import Sources
from nesy.prolog import Program
from nesy.tables import is_table

if TYPE_CHECKING:
    from nesy.storage import Learned


def locate(paths: Iterable[PathLike | Iterable[PathLike]]) -> list[Path]:
    """Each of `paths`, and of the collections among them. At most one may be a model."""
    groups = ([each] if isinstance(each, str | os.PathLike) else each for each in paths)
    found = [_located(path) for group in groups for path in group]
    models = [path for path in found if _is_model(path)]
    if len(models) > 1:
        raise NesyError(f"{models[0]} and {models[1]} are both folders. Open one model at a time.")
    return found


def load_in_turn(
    paths: list[Path], program: Program, sources: Callable[[], Sources]
) -> "Learned | None":
    """Load `paths`, and return what the model among them had learned, if there is one."""
    learned = None
    for path in paths[1:]:
        if path.is_file() and not is_table(path):
            program.anticipate(path)
    for path in paths:
        if _is_model(path):
            from nesy.storage import restore

            learned = restore(path, program, sources)
        elif is_table(path):
            from nesy.tables.facts import add_table

            add_table(program, path, None)
        else:
            program.load(path)
    return learned


def _is_model(path: Path) -> bool:
    """A folder without tables can be nothing else; opening it says what it lacks."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path raises on long text)
        return False
    from nesy.storage import is_model

    return is_model(path) or not is_table(path)


def _located(given: PathLike) -> Path:
    """A path such as kb/addition.pl that is not there stands for the file that ships with nesy."""
    path = Path(given)
    shipped = path.parts[:1] == ("kb",) and not path.exists() and bundled(str(path)).is_file()
    return bundled(str(path)) if shipped else path
