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
    """

    __slots__ = ("__weakref__", "key", "serial", "value")
    key: Hashable
    serial: int
    value: Any

    _by_key: ClassVar[WeakValueDictionary[Hashable, "Percept"]] = WeakValueDictionary()
    _by_serial: ClassVar[WeakValueDictionary[int, "Percept"]] = WeakValueDictionary()
    _serials: ClassVar = itertools.count(1)
    _lock: ClassVar = threading.RLock()

    def __new__(cls, value: Any) -> "Percept":
        if isinstance(value, Percept):
            return value
        if isinstance(value, os.PathLike) or names_image(value):
            value = Path(os.path.realpath(value))
        key = identity(value)
        with cls._lock:
            percept = cls._by_key.get(key)
            if percept is None:
                percept = super().__new__(cls)
                percept.value, percept.key, percept.serial = value, key, next(cls._serials)
                cls._by_key[key] = cls._by_serial[percept.serial] = percept
        return percept

    @classmethod
    def numbered(cls, serial: int) -> "Percept | None":
        """The percept with this serial number, if anything still holds it."""
        return cls._by_serial.get(serial)

    def bare(self) -> Any:
        """What users get back: the tensor, array or image itself; otherwise this percept."""
        wrapped = isinstance(self.value, Path) or not is_raw_percept(self.value)
        return self if wrapped else self.value

    def __reduce__(self) -> tuple[type["Percept"], tuple[Any]]:
        return Percept, (self.value,)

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
    images = sys.modules.get("PIL.Image")
    return isinstance(value, os.PathLike) or (
        images is not None and isinstance(value, images.Image)
    )


def identity(value: Any) -> Hashable:
    """What two values share when they are one percept. It holds while they are alive."""
    if hasattr(value, "data_ptr") and not value.is_sparse:
        return value.data_ptr(), value.shape, value.stride(), value.dtype
    if isinstance(value, Path | str):
        return value
    if hasattr(value, "strides"):
        return value.__array_interface__["data"][0], value.shape, value.strides, value.dtype.str
    return id(value)
