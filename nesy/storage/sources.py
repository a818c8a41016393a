"""A program's source files in a saved model: a copy of their tree, and the links between them."""

import json
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nesy.errors import LoadError
from nesy.files import digest
from nesy.prolog import Program
from nesy.storage.manifest import Contents

_log = logging.getLogger("nesy")


def store_sources(program: Program, contents: Contents) -> dict[str, Any]:
    """Add every source, as it was loaded, to `contents`."""
    places = _places(list(program.sources))
    texts = {places[path]: text for path, text in program.sources.items()}
    tree = "sources." + digest(json.dumps(texts, sort_keys=True).encode())[:16]
    contents.files |= {f"{tree}/{place}": text.encode() for place, text in texts.items()}
    names = {str(path): f"{tree}/{place}" for path, place in places.items()}
    return {
        "files": list(names.values()),
        "roots": [names[str(root)] for root in program.roots if str(root) in names],
        "links": [
            [names.get(origin, origin), name, names[str(path)]]
            for (origin, name), path in program.links.followed.items()
            if str(path) in names
        ],
    }


def restore_sources(
    program: Program, contents: Contents, folder: Path, prepare: Callable[[], Any]
) -> None:
    """Load the sources from their copies in `folder`, and call `prepare` before each.

    They loaded once, so a fault now comes from what lay around them, such as a data file that a
    directive read. Its facts were saved too, so that must not lock the user out of the model.
    """
    saved = contents.manifest["sources"]
    texts = {name: contents.files[name].decode() for name in saved["files"]}
    paths = {name: folder / name for name in texts}
    program.links.copies |= {(paths[name].name, text): paths[name] for name, text in texts.items()}
    for origin, name, target in saved["links"]:
        program.links.pinned[str(paths.get(origin, origin)), name] = paths[target]
    for root in saved["roots"]:
        prepare()
        try:
            program.load(paths[root])
        except LoadError as error:
            _log.warning("A source of the model %s no longer loads cleanly:\n%s", folder, error)
            program.roots.append(paths[root])
    program.links.followed |= program.links.pinned  # also those that only a later goal follows
    program.sources |= {paths[name]: text for name, text in texts.items()}


def _places(paths: list[Path]) -> dict[Path, str]:
    """Where each source lies in the tree. A relative path is the name of a text, not of a file."""
    files = [path for path in paths if path.is_absolute()]
    top = os.path.commonpath([path.parent for path in files] or [Path()])
    places = {path: path.relative_to(top).as_posix() for path in files}
    for number, path in enumerate(paths):
        while path not in places:
            number += 1
            if f"text{number}.pl" not in places.values():
                places[path] = f"text{number}.pl"
    return places
