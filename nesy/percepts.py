"""Percepts: the raw inputs that networks read and Prolog only passes around."""

import itertools
import os
import sys
import threading
from collections.abc import Hashable
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm")


class Percept:
    """An input for a network, opaque to Prolog: a tensor, an array, an image, a file or a text.

    Two are one object when they hold one object, one view of the same memory, one file or one
    text. `value` is what it was made of; for a file, that is its resolved `Path`.

    A percept stays as it was given. Once the caller overwrites the tensor, array or image, `value`
    is a copy of what that held, and the overwritten object is another percept.
    """

    __slots__ = ("__weakref__", "_copy", "key", "serial", "value")
    key: Hashable
    serial: int
    value: Any
    _copy: Any

    _by_key: ClassVar[WeakValueDictionary[Hashable, "Percept"]] = WeakValueDictionary()
    _by_serial: ClassVar[WeakValueDictionary[int, "Percept"]] = WeakValueDictionary()
    _serials: ClassVar = itertools.count(1)
    _lock: ClassVar = threading.RLock()

    def __new__(cls, value: Any) -> "Percept":
        if isinstance(value, Percept):
            return value._checked()
        if isinstance(value, os.PathLike) or names_image(value):
            value = Path(os.path.realpath(value))
        key = identity(value)
        with cls._lock:
            percept = cls.keyed(key)
            if percept is None:
                percept = super().__new__(cls)
                percept.value, percept.key, percept.serial = value, key, next(cls._serials)
                percept._copy = snapshot(value)
                cls._by_key[key] = cls._by_serial[percept.serial] = percept
        return percept

    @classmethod
    def numbered(cls, serial: int) -> "Percept | None":
        """The percept with this serial number, if anything still holds it."""
        percept = cls._by_serial.get(serial)
        return percept and percept._checked()

    @classmethod
    def keyed(cls, key: Hashable) -> "Percept | None":
        """The percept with this `identity`, if anything still holds it."""
        percept = cls._by_key.get(key)
        return percept if percept and percept._checked().key == key else None

    def _checked(self) -> "Percept":
        """This percept, moved to its copy if the original has been overwritten."""
        with self._lock:
            copy = getattr(self, "_copy", None)
            if copy is not None and not unchanged(self.value, copy):
                del self._by_key[self.key]
                self.value, self.key, self._copy = copy, identity(copy), snapshot(copy)
                self._by_key[self.key] = self
        return self

    def bare(self) -> Any:
        """What users get back: the tensor, array or image itself; otherwise this percept."""
        value = self._checked().value
        return self if isinstance(value, Path) or not is_raw_percept(value) else value

    def __reduce__(self) -> tuple[type["Percept"], tuple[Any]]:
        return Percept, (self._checked().value,)

    def __repr__(self) -> str:
        if isinstance(self.value, Path | str):
            return f"Percept({str(self.value)!r})"
        return f"<percept {self.serial}>"


def names_image(value: Any) -> bool:
    """Whether `value` is text that names an image file. A sentence that ends in a name does not."""
    if not (isinstance(value, str) and value.lower().endswith(IMAGE_SUFFIXES)):
        return False
    return " " not in value or os.path.isfile(value)  # noqa: PTH113 (Path raises on long text)


def is_raw_percept(value: Any) -> bool:
    """Whether `value` is a percept unwrapped: a tensor, an array, an image or a path."""
    if hasattr(value, "ndim"):
        return bool(value.ndim)
    return isinstance(value, os.PathLike) or _is_image(value)


def is_percept(value: Any) -> bool:
    """Whether `value` is a percept, wrapped or not."""
    return isinstance(value, Percept) or is_raw_percept(value)


def percept_key(value: Any) -> Hashable:
    """The `identity` of a percept, wrapped or not."""
    return value.key if isinstance(value, Percept) else identity(value)


def content(value: Any) -> Any:
    """What a `Percept` was made of. Anything else is its own content."""
    return value.value if isinstance(value, Percept) else value


def identity(value: Any) -> Hashable:
    """What two values share when they are one percept. It holds while they are alive."""
    if hasattr(value, "data_ptr") and not (value.is_sparse or value.is_meta):
        return value.data_ptr(), value.shape, value.stride(), value.dtype
    if isinstance(value, Path | str):
        return value
    if hasattr(value, "strides"):
        return value.__array_interface__["data"][0], value.shape, value.strides, value.dtype.str
    return id(value)


def file_version(path: Path) -> tuple[int, ...] | None:
    """What changes when the file at `path` is rewritten or replaced. None if it is missing."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def snapshot(value: Any) -> Any:
    """A copy of what its owner may overwrite: a tensor, array, image, list or dict. Or else None.

    A tensor that takes gradients is meant to change, and a file mapped read-only is not.
    """
    if hasattr(value, "data_ptr"):
        return None if value.requires_grad or value.is_sparse or value.is_meta else value.clone()
    if hasattr(value, "strides"):
        return None if getattr(value, "mode", None) == "r" else value.copy()
    if type(value) is list:
        return [item if (copy := snapshot(item)) is None else copy for item in value]
    if type(value) is dict:
        return dict(zip(value, snapshot([*value.values()]), strict=True))
    if not _is_image(value):
        return None
    try:
        copy = value.copy()
    except (OSError, SyntaxError, ValueError, EOFError):  # named when a network is to read it
        return None
    copy.format, copy.filename = value.format, getattr(value, "filename", "")
    return copy


def unchanged(value: Any, copy: Any) -> bool:
    """Whether `value` still holds what its `snapshot` does."""
    if hasattr(value, "data_ptr") and hasattr(copy, "data_ptr"):
        if value.device == copy.device and value.equal(copy):
            return True
    elif type(value) is type(copy) is dict:
        return [*value] == [*copy] and unchanged([*value.values()], [*copy.values()])
    elif type(value) is type(copy) is list:
        pairs = zip(value, copy, strict=False)
        return len(value) == len(copy) and all(a is b or unchanged(a, b) for a, b in pairs)
    elif not (_is_buffer(value) and _is_buffer(copy)):
        return False
    try:
        return _content(value) == _content(copy)  # where NaN equals NaN
    except ValueError:  # the image has been closed
        return False


def digest(value: Any) -> bytes | None:
    """A hash of what a percept holds, alike in every process. None if nesy cannot look inside."""
    import hashlib  # 4 ms that a plain query is spared

    value = value._checked().value if isinstance(value, Percept) else value
    if _is_buffer(value):
        layout, content = _content(value)
        return hashlib.sha256(repr(layout).encode() + content).digest()
    if isinstance(value, os.PathLike):
        try:
            with Path(value).open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except OSError:
            return None
    if isinstance(value, str):
        return hashlib.sha256(value.encode(errors="surrogatepass")).digest()
    return None


def _content(value: Any) -> tuple[Any, bytes]:
    """The layout and the bytes of a tensor, an array or an image."""
    if hasattr(value, "data_ptr"):
        try:
            value = value.numpy()
        except (TypeError, RuntimeError):  # it is sparse, bfloat16, on a GPU or takes gradients
            plain = value.float() if str(value.dtype) == "torch.bfloat16" else value
            value = plain.to_dense().numpy(force=True)
    elif _is_image(value):
        content = value.tobytes()
        return (value.mode, value.size, value.getpalette()), content
    return (value.shape, value.dtype.str), value.tobytes()


def _is_buffer(value: Any) -> bool:
    return hasattr(value, "data_ptr") or hasattr(value, "strides") or _is_image(value)


def _is_image(value: Any) -> bool:
    images = sys.modules.get("PIL.Image")
    return images is not None and isinstance(value, images.Image)
