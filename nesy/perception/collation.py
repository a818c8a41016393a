"""From the arguments of many calls to the batches that a network takes."""

import math
import os
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from nesy.errors import NesyError
from nesy.perception.images import Preprocessing, read_image
from nesy.percepts import IMAGE_SUFFIXES, Percept, names_image

_KEPT_BYTES = 2**31  # of decoded images, while training


class Collator:
    """Batches the inputs of one network, and reads its image files.

    Images become floats from 0 to 1, [channels, height, width]. If the network has been given
    tensors, an image takes their size, layout and type; otherwise that of the first images.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.preprocessing: Callable[[Any], Any] | None = None
        self.seen: dict[str, Any] | None = None
        """The `shape` of the first tensors given, and their `scale`: "unit", "byte" or "other"."""
        self._kept: dict[Any, Tensor] | None = None
        self._room = 0

    def keep_images(self, keep: bool) -> None:
        """Start or stop remembering decoded files."""
        self._kept, self._room = {} if keep else None, _KEPT_BYTES

    def __call__(self, column: Sequence[Any], dtype: torch.dtype | None) -> Any:
        """One argument of each call, as a tensor whose floats are `dtype`, or else as a list."""
        if type(column[0]) is Tensor and self.seen is not None:
            try:
                return _floats_as(torch.stack(column), dtype)  # type: ignore[arg-type]
            except (TypeError, RuntimeError):
                pass  # they are of mixed kinds or shapes, which the general way sorts out
        values = [_unwrapped(value) for value in column]
        if self.seen is None and isinstance(values[0], Tensor | np.ndarray):
            self.seen = _appearance([v for v in values if isinstance(v, Tensor | np.ndarray)])
        self.prepare_for(values)
        batch = self._stack(values)
        return values if batch is None else _floats_as(batch, dtype)

    def prepare_for(self, values: Sequence[Any]) -> None:
        """Settle the preprocessing, if there is none yet and `values` holds images."""
        if self.preprocessing is None and self.seen is None:
            pictures = [value for value in map(_unwrapped, values) if is_picture(value)]
            if pictures:
                self.preprocessing = Preprocessing.infer(pictures, longest=1024)

    def image(self, picture: Any) -> Tensor:
        """The tensor for an image or an image file."""
        picture = _unwrapped(picture)
        if self._kept is None or not isinstance(picture, Path):
            return self._decode(picture)
        image = self._kept.get(picture)
        if image is None:
            image = self._decode(picture)
            self._room -= image.nbytes
            if self._room > 0:
                self._kept[picture] = image
        return image

    def _decode(self, picture: Any) -> Tensor:
        if self.preprocessing is not None and not isinstance(self.preprocessing, Preprocessing):
            return torch.as_tensor(self.preprocessing(read_image(picture)))
        if self.seen is None:
            self.prepare_for([picture])
            assert self.preprocessing is not None
            return self.preprocessing(picture)
        shape, scale = self.seen["shape"], self.seen["scale"]
        channels_last = len(shape) == 3 and shape[0] not in (1, 3)
        like = _like(shape, channels_last) if scale != "other" else None
        if like is None:
            if self.preprocessing is None:
                raise NesyError(
                    f"Cannot tell how to show {picture} to the network of {self.name}: it was "
                    f"given tensors of shape {shape} that are not plain pixels (uint8, or floats "
                    "from 0 to 1). Pass preprocessing= to kb.bind: a function from a PIL image "
                    "to a tensor."
                )
            return self.preprocessing(picture)
        image = like(picture)
        image = (image.permute(1, 2, 0) if channels_last else image).reshape(shape)
        return (image * 255).round().byte() if scale == "byte" else image

    def _stack(self, values: Sequence[Any]) -> Tensor | None:
        if all(isinstance(value, int | float | Fraction) for value in values):
            whole = all(isinstance(value, int) for value in values)
            return torch.tensor(values if whole else list(map(float, values)))
        if all(isinstance(value, np.ndarray) for value in values):
            self._check_shapes(values)
            return torch.from_numpy(np.stack(values))
        parts = []
        for value in values:
            if (part := self._tensor(value)) is None:
                return None
            parts.append(part)
        self._check_shapes(parts)
        if len({part.dtype for part in parts}) > 1 and torch.uint8 in {p.dtype for p in parts}:
            raise NesyError(f"The percepts of {self.name} mix uint8 with another type. Use one.")
        return torch.stack(parts)

    def _tensor(self, value: Any) -> Tensor | None:
        if isinstance(value, Tensor):
            return value
        if isinstance(value, np.ndarray):
            return torch.from_numpy(value.copy())
        if isinstance(value, list) and value:
            return self._stack([_unwrapped(item) for item in value])
        return self.image(value) if is_picture(value) else None

    def _check_shapes(self, arrays: Sequence[Any]) -> None:
        shapes = list(dict.fromkeys(tuple(array.shape) for array in arrays))
        if len(shapes) > 1:
            raise NesyError(
                f"The percepts of {self.name} have different shapes, {list(shapes[0])} and "
                f"{list(shapes[1])}, so they cannot form a batch."
            )


def is_picture(value: Any) -> bool:
    """Whether `value` is an image or names an image file."""
    value = value.value if isinstance(value, Percept) else value
    if isinstance(value, os.PathLike):
        return os.fspath(value).lower().endswith(IMAGE_SUFFIXES)
    return isinstance(value, Image.Image) or names_image(value)


def _unwrapped(value: Any) -> Any:
    if isinstance(value, Percept):
        return Percept(value).value
    return Path(value) if names_image(value) else value


def _floats_as(batch: Tensor, dtype: torch.dtype | None) -> Tensor:
    return batch.to(dtype) if dtype and batch.is_floating_point() else batch


def _appearance(arrays: Sequence[Any]) -> dict[str, Any]:
    if str(arrays[0].dtype).endswith("uint8"):
        scale = "byte"
    else:
        unit = all(((array >= 0) & (array <= 1)).all() for array in arrays[:16])
        scale = "unit" if unit else "other"
    return {"shape": list(arrays[0].shape), "scale": scale}


def _like(shape: list[int], channels_last: bool) -> Preprocessing | None:
    """The preprocessing that gives as many pixels as `shape` has, if that is an image's shape."""
    if len(shape) == 1 and math.isqrt(shape[0]) ** 2 == shape[0]:
        shape = [math.isqrt(shape[0])] * 2
    if len(shape) == 2:
        shape = [1, *shape]
    if len(shape) != 3:
        return None
    channels, height, width = (shape[2], *shape[:2]) if channels_last else shape
    modes = {1: "L", 3: "RGB"}
    return Preprocessing((height, width), modes[channels]) if channels in modes else None
