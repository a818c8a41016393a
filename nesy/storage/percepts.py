"""The percepts that facts mention, in a saved model.

They are stored in groups of one kind. Tensors or arrays of one shape and type are one stack.
"""

import functools
import io
import json
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nesy.errors import NesyError
from nesy.files import original_name
from nesy.percepts import Percept, identity
from nesy.storage.manifest import Contents, damaged

_FOLDER = "percepts/"


class _Unread(Percept):
    """A percept that is read when something first looks inside, as that may import torch."""

    __slots__ = ("_read",)
    _read: Callable[[], Any]

    def __new__(cls, read: Callable[[], Any]) -> "_Unread":
        percept = object.__new__(cls)
        with cls._lock:
            percept._read, percept.serial = read, next(cls._serials)
            cls._by_serial[percept.serial] = percept
        return percept

    def __getattr__(self, name: str) -> Any:
        if name not in ("value", "key"):
            raise AttributeError(name)
        with self._lock:
            self.value = self._read()
            self.key = identity(self.value)
            self._by_key[self.key] = self
        return getattr(self, name)


def store_percepts(percepts: list[Percept], contents: Contents) -> dict[str, Any]:
    """Add `percepts` to `contents`. An item of a group is a percept's place and its content."""
    groups: dict[tuple[str, Any, Any], list[int]] = defaultdict(list)
    for at, percept in enumerate(percepts):
        value = percept.value
        groups[_kind(value), getattr(value, "shape", ()), getattr(value, "dtype", "")].append(at)
    saved, stacks = [], {}
    for number, ((kind, *_), places) in enumerate(groups.items()):
        values = [percepts[at].value for at in places]
        if kind in ("tensor", "array"):
            stacks[str(number)], held = values, list(range(len(values)))
        else:
            held = [_STORE[kind](value, contents) for value in values]
        saved.append({"kind": kind, "items": list(zip(places, held, strict=True))})
    arrays = contents.add("percepts", ".safetensors", _stacked(stacks)) if stacks else None
    return {"arrays": arrays, "groups": saved}


def restore_percepts(contents: Contents, folder: Path) -> list[Percept]:
    """The percepts, in the order in which `store_percepts` got them."""
    saved = contents.manifest["percepts"]
    arrays = saved["arrays"] and contents.files[saved["arrays"]]

    @functools.cache
    def rows(number: int, kind: str) -> Any:
        return list(stacks()[str(number)].numpy() if kind == "array" else stacks()[str(number)])

    @functools.cache
    def stacks() -> Any:
        from safetensors.torch import load

        return load(arrays)

    def row(number: int, kind: str, at: int) -> Any:
        try:
            return rows(number, kind)[at]
        except Exception as error:  # safetensors, torch and a wrong index each raise their own
            raise damaged(folder, f"a percept cannot be read ({error!r})") from None

    def percept(number: int, kind: str, held: Any) -> Percept:
        if kind in ("tensor", "array"):
            return _Unread(functools.partial(row, number, kind, held))
        if kind == "value":
            return Percept(held)
        content = contents.files[held]
        return Percept(folder / held if kind == "file" else _image(content))

    found = {
        at: percept(number, group["kind"], held)
        for number, group in enumerate(saved["groups"])
        for at, held in group["items"]
    }
    return [found[at] for at in range(len(found))]


def _kind(value: Any) -> str:
    kinds = {"tensor": "torch Tensor", "array": "numpy ndarray", "image": "PIL.Image Image"}
    for kind, (module, name) in ((kind, home.split()) for kind, home in kinds.items()):
        if module in sys.modules and isinstance(value, getattr(sys.modules[module], name)):
            return kind
    return "file" if isinstance(value, Path) else "value"


def _stacked(groups: dict[str, list[Any]]) -> bytes:
    import numpy as np
    import torch
    from safetensors.torch import save

    def stack(values: list[Any]) -> torch.Tensor:
        if isinstance(values[0], np.ndarray):
            return torch.from_numpy(np.stack(values)).contiguous()
        return torch.stack([value.detach().cpu() for value in values]).contiguous()

    try:
        return save({name: stack(values) for name, values in groups.items()})
    except (TypeError, ValueError, RuntimeError, KeyError) as error:
        raise NesyError(f"A fact holds a tensor or array that cannot be saved: {error}") from None


def _store_file(path: Path, contents: Contents) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise NesyError(f"A fact holds {path}, which cannot be read: {error.strerror}.") from None
    original = Path(original_name(path.name))
    stem, taken = original.stem, len(contents.files)
    name = contents.add(stem, original.suffix, content, _FOLDER)
    while len(contents.files) == taken:  # two files alike are still two percepts
        stem = f"{taken}-{stem}"
        name = contents.add(stem, original.suffix, content, _FOLDER)
    return name


def _store_image(image: Any, contents: Contents) -> str:
    form = "png" if image.mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16") else "tiff"
    file = io.BytesIO()
    try:
        image.save(file, form, exif=image.getexif())
    except (OSError, ValueError) as error:
        raise NesyError(f"A fact holds an image that cannot be saved: {error}") from None
    return contents.add("image", f".{form}", file.getvalue(), _FOLDER)


def _image(content: bytes) -> Any:
    from PIL import Image

    return Image.open(io.BytesIO(content), formats=["PNG", "TIFF"])


def _store_value(value: Any, _: Contents) -> Any:
    try:
        if json.loads(json.dumps(value)) == value:
            return value
    except (TypeError, ValueError):
        pass
    raise NesyError(
        f"A fact holds a percept made of a {type(value).__name__}, which cannot be saved. "
        "Tensors, arrays, images, files, texts and plain JSON values can."
    )


_STORE = {"file": _store_file, "image": _store_image, "value": _store_value}
