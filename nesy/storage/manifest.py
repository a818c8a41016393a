"""The manifest of a saved model, and the files that it lists.

Every file is named after its content. So saving never changes a file of the model that it
replaces, and writing the manifest is the one step that turns the old model into the new.
"""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from nesy.errors import LoadError
from nesy.files import digest, marked_name, read_text

FORMAT = 2
"""Format 2 added the file "state". A model of format 1 has what its sources set up."""

MANIFEST = "manifest.json"
_KIND = "nesy model"

# A list stands for any number of its one item, a tuple for a list of just its items, and a
# dictionary with the key `str` for any keys.
_SHAPE = {
    "files": {str: {"bytes": int, "sha256": str}},
    "sources": {"files": [str], "roots": [str], "links": [(str, str, str)]},
    "facts": str,
    "percepts": {"arrays": str | None, "groups": [{"kind": str, "items": list}]},
    "theories": [
        {
            "file": str,
            "target": str,
            "notes": [str],
            "threshold": int | None,
            "clauses": [{"text": str, "positives": int, "negatives": int, "weight": int | None}],
            "training": {str: int},
        }
    ],
    "choices": {str: [float]},
    "error_scale": float,
    "networks": [
        {
            "predicates": [str],
            "file": str,
            "kind": str,
            "class": str,
            "recipe": dict | None,
            "preprocessing": dict | str | None,
            "seen": dict | None,
        }
    ],
    "history": dict | None,
    "sample": str | None,
}


@dataclass
class Contents:
    """All of a saved model, in memory."""

    manifest: dict[str, Any] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)

    def add(self, stem: str, suffix: str, content: bytes, folder: str = "") -> str:
        """Keep `content` as a file, and return its name."""
        stem = re.sub(r"[^\w-]+", "_", stem)[:40]
        name = folder + marked_name(stem, content, suffix)
        self.files[name] = content
        return name

    def manifest_bytes(self) -> bytes:
        """The manifest, with the checksum of each file and of itself."""
        files = {name: {"bytes": len(c), "sha256": digest(c)} for name, c in self.files.items()}
        fields = {"kind": _KIND, "format": FORMAT, **self.manifest, "files": files}
        return json.dumps(sealed(json.loads(json.dumps(fields))), indent=1).encode()


def sealed(manifest: dict[str, Any]) -> dict[str, Any]:
    """`manifest` with the checksum of its other fields. Layout and line ends do not count."""
    fields = {key: value for key, value in manifest.items() if key != "sha256"}
    return fields | {"sha256": digest(json.dumps(fields, sort_keys=True).encode())}


def damaged(folder: Path, cause: str) -> LoadError:
    return LoadError(f"The model {folder} is damaged: {cause}.")


def read_manifest(folder: Path) -> dict[str, Any]:
    """The manifest in `folder`, checked."""
    if not (folder / MANIFEST).is_file():
        raise LoadError(f"{folder} is not a saved model: it has no {MANIFEST}.")
    try:
        manifest = json.loads(read_text(folder / MANIFEST))
        if not isinstance(manifest, dict) or manifest.get("kind") != _KIND:
            raise LoadError(f"{folder} is not a saved model: nesy did not write its {MANIFEST}.")
        _check_format(folder, manifest.get("format"))
        if manifest.get("sha256") != sealed(manifest)["sha256"]:
            raise ValueError("it does not match its checksum")
        check_shape(manifest, _SHAPE, "manifest")
        for name in manifest["files"]:
            inside(folder, name)
    except (ValueError, RecursionError) as error:
        raise damaged(folder, f"{MANIFEST} cannot be read ({error})") from None
    return manifest


def read_contents(folder: Path) -> Contents:
    """The manifest in `folder` and every file that it lists, checked."""
    contents = Contents(read_manifest(folder))
    for name, listed in contents.manifest["files"].items():
        path = folder / name
        try:
            if not path.is_file():
                raise damaged(folder, f"{name} is missing")
            whole = path.stat().st_size == listed["bytes"]
            contents.files[name] = path.read_bytes() if whole else b""
        except OSError as error:
            raise LoadError(f"Cannot read {path}: {error.strerror}.") from None
        if not whole or digest(contents.files[name]) != listed["sha256"]:
            raise damaged(folder, f"{name} does not match its checksum")
    return contents


def inside(folder: Path, name: str) -> Path:
    """The file called `name` in the resolved `folder`. Neither it nor a link may lead outside."""
    path = folder / name
    plain = not PurePosixPath(name).is_absolute() and ".." not in name.split("/")
    try:
        if plain and folder in path.resolve().parents:
            return path
    except (OSError, RuntimeError, ValueError):  # a loop of links, or a name that cannot be
        pass
    raise ValueError(f"the path {name!r:.80} leaves the folder")


def check_shape(value: Any, shape: Any, place: str) -> None:
    """Raise `ValueError` unless the JSON `value` has this shape, written as `_SHAPE` is."""
    if isinstance(shape, dict) and isinstance(value, dict):
        for key in value if str in shape else shape:
            check_shape(value.get(key, ...), shape.get(key, shape.get(str)), f"{place}.{key}")
    elif isinstance(shape, list) and isinstance(value, list):
        for item in value:
            check_shape(item, shape[0], place)
    elif isinstance(shape, tuple) and isinstance(value, list) and len(value) == len(shape):
        for item, item_shape in zip(value, shape, strict=True):
            check_shape(item, item_shape, place)
    elif isinstance(shape, dict | list | tuple) or not isinstance(value, shape):
        raise ValueError(f"{place:.80} is missing or of the wrong kind")


def _check_format(folder: Path, number: Any) -> None:
    if type(number) is not int or number < 1:
        raise ValueError("it gives no format number")
    if number > FORMAT:
        raise LoadError(
            f"The model {folder} has format {number}, from a newer nesy; this one reads up to "
            f"format {FORMAT}. Upgrade nesy."
        )
