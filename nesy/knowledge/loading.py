"""Opening source files, tables and saved models."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from nesy.errors import NesyError, suggestion
from nesy.files import PathLike, bundled
from nesy.knowledge import storage
from nesy.knowledge.base import KnowledgeBase
from nesy.tables import is_table


def load_kb(
    *paths: PathLike | Iterable[PathLike],
    networks: Mapping[str, Any] = {},
    preprocessing: Mapping[str, Any] = {},
) -> KnowledgeBase:
    """A new knowledge base from Prolog files, tables and at most one saved model, loaded in turn.

    `networks` are bound to its neural predicates, and take the weights that the model has for
    them. `preprocessing` gives a predicate its function from a PIL image to a tensor.
    """
    groups = ([each] if isinstance(each, str | os.PathLike) else each for each in paths)
    found = [_located(path) for group in groups for path in group]
    models = [path for path in found if _is_model(path)]
    if len(models) > 1:
        raise NesyError(f"{models[0]} and {models[1]} are both folders. Open one model at a time.")
    kb = KnowledgeBase()
    for path in found:
        if path in models:
            storage.restore(kb, path)
        elif is_table(path):
            kb.add_table(path)
        else:
            kb.program.load(path)
    if networks:
        storage.give_networks(kb.sources, networks)
    for name, function in preprocessing.items():
        if name not in kb.sources:
            raise NesyError(f"{name} is not a neural predicate.{suggestion(name, kb.sources)}")
        kb.sources[name].bound_model().configure(None, function)
    return kb


def _is_model(path: Path) -> bool:
    """A folder without tables can be nothing else; opening it says what it lacks."""
    return storage.is_model(path) or (os.path.isdir(path) and not is_table(path))  # noqa: PTH112


def _located(given: PathLike) -> Path:
    """A path such as kb/addition.pl that is not there stands for the file that ships with nesy."""
    path = Path(given)
    shipped = path.parts[:1] == ("kb",) and not path.exists() and bundled(str(path)).is_file()
    return bundled(str(path)) if shipped else path
