"""From the arguments of many calls to the batches that a network takes."""

import math
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from nesy.errors import NesyError
from nesy.perception.images import Preprocessing, could_be_unit, is_grey, read_image
from nesy.percepts import IMAGE_SUFFIXES, Percept, content, file_version, names_image
from nesy.terms import subterms

_KEPT_BYTES = 2**31  # of decoded images, while training
_MODES = {1: "L", 3: "RGB"}


class Collator:
    """Batches the inputs of one network, and reads its image files.

    Images become floats from 0 to 1, [channels, height, width]. If the network was first given
    tensors, an image takes their size, layout and type; otherwise that of the first images.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.preprocessing: Callable[[Any], Any] | None = None
        """The user's, or the one settled by the first images."""
        self.seen: dict[str, Any] | None = None
        """The `shape` of the first percepts given, and their `scale`: "unit", "byte" or "other".

        `images` is true if those were images, not tensors.
        """
        self.expected: Sequence[int | None] = ()
        """What the network says of its input: (channels, height, width) or (values,)."""
        self.scales_bytes = False
        """Whether the network is a built-in one, which divides uint8 by 255."""
        self.provisional: tuple[Any, Any] | None = None
        """The `seen` and `preprocessing` that `fit` starts from, if only a query settled them."""
        self._kept: dict[Any, Tensor] | None = None
        self._room, self._folder = 0, Path()

    def set_fitting(self, fitting: bool) -> None:
        """Start or end a `fit`, in which decoded files are kept and the scale may still change.

        What the network was asked before it was ever trained does not bind it.
        """
        if self.provisional is not None:
            (self.seen, self.preprocessing), self.provisional = self.provisional, None
        self._kept, self._room = {} if fitting else None, _KEPT_BYTES
        self._folder = Path.cwd() if fitting else Path()  # a callback may change it

    def __call__(
        self, column: Sequence[Any], dtype: torch.dtype | None, *, training: bool = False
    ) -> Any:
        """One argument of each call, as a tensor whose floats are `dtype`, or else as a list."""
        values, batch = column, None
        if {*map(type, column)} == {Tensor} and len({value.dtype for value in column}) == 1:
            with suppress(RuntimeError):  # the general way sorts out other shapes or devices
                batch = torch.stack(list(column))
        if batch is None:
            values = [*map(_unwrapped, column)]
        self.settle(values)
        if training:  # as in a loop of the user's own
            self.provisional = None
        batch = self._stack(values) if batch is None else batch
        if batch is None:
            return values
        if batch.numel() and any(isinstance(value, Tensor | np.ndarray) for value in values):
            self._check_scale(batch, training or self._kept is not None)
        return batch.to(dtype) if dtype and batch.is_floating_point() else batch

    def _check_scale(self, batch: Tensor, training: bool) -> None:
        """Keep `seen` true, and keep a built-in network from reading pixels on two scales."""
        assert self.seen is not None
        known, is_byte = self.seen["scale"], batch.dtype == torch.uint8
        if is_byte or known == "other":
            if is_byte and known == "other" and self.scales_bytes:
                raise NesyError(
                    f"The network of {self.name} was given numbers that do not range from 0 to 1, "
                    "and now uint8, which it would divide by 255. Give all percepts on one scale."
                )
            return
        if not self.scales_bytes and (known == "byte" or self.seen["shape"] != [*batch.shape[1:]]):
            return
        if could_be_unit(batch):
            return
        if known == "unit" and (training or len(self.expected) != 3 or not self.scales_bytes):
            self.seen = self.seen | {"scale": "other"}
            return
        low, high = map(float, batch.detach().float().aminmax())
        raise NesyError(
            f"The network of {self.name} knows uint8 percepts, or floats from 0 to 1, but these "
            f"are {str(batch.dtype).removeprefix('torch.')} and range from {low:g} to {high:g}. "
            "Give them as uint8, or scale them to that range."
        )

    def settle(self, values: Sequence[Any]) -> None:
        """Take note of the first percepts: of the tensors among `values`, or else the images."""
        if self.seen is not None:
            return
        arrays = [x for x in map(_unwrapped, values) if isinstance(x, Tensor | np.ndarray)]
        # The tensors given to a user's own network show how it takes images, trained or not.
        if self._kept is None and (self.scales_bytes or not arrays):
            self.provisional = None, self.preprocessing
        if arrays:
            self.seen = _appearance(arrays)
        elif isinstance(self.preprocessing, Preprocessing | None) and (
            pictures := [_unwrapped(part) for part in subterms(list(values)) if is_picture(part)]
        ):
            self.preprocessing = self.preprocessing or self._suiting(pictures)
            self.seen = {"shape": list(self.preprocessing.shape), "scale": "unit", "images": True}

    def _suiting(self, pictures: list[Any]) -> Preprocessing:
        """The size and mode that the network asks for, or else those of `pictures`."""
        if (declared := self._declared()) is not None:
            return declared
        sample = pictures[:: math.ceil(len(pictures) / 200)]
        size = Preprocessing.infer(sample, longest=1024).size
        channels = self.expected[0] if self.expected else None
        if channels and len(self.expected) == 1:
            channels //= math.prod(size)
        if channels in _MODES:
            return Preprocessing(size, _MODES[channels])
        return Preprocessing(size, "L" if all(map(is_grey, sample)) else "RGB")

    def _declared(self) -> Preprocessing | None:
        """The preprocessing that a built-in network's `shape` calls for."""
        if len(self.expected) != 3 or None in self.expected:
            return None
        channels, *size = self.expected
        return Preprocessing(size, "RGB" if channels == 3 else "L")  # type: ignore[arg-type]

    def image(self, picture: Any) -> Tensor:
        """The tensor for an image or an image file."""
        picture = _unwrapped(picture)
        if self._kept is None or not isinstance(picture, Path):
            return self._decode(picture)
        picture = picture if picture.is_absolute() else self._folder / picture
        version = file_version(picture)
        image = self._kept.get(version)
        if image is None:
            image = self._decode(picture)
            self._room -= image.nbytes
            if self._room > 0:
                self._kept[version] = image
        return image

    def _decode(self, picture: Any) -> Tensor:
        if self.preprocessing is not None and not isinstance(self.preprocessing, Preprocessing):
            return torch.as_tensor(self.preprocessing(read_image(picture))).clone()
        self.settle([picture])
        assert self.seen is not None
        if self.seen.get("images") and self.preprocessing is not None:
            return self.preprocessing(picture)
        shape, scale = self.seen["shape"], self.seen["scale"]
        channels_last = len(shape) == 3 and shape[0] not in (1, 3)
        like = _like(shape, channels_last) if scale != "other" else None
        if like is None:
            if scale != "other" and (declared := self._declared()):
                return declared(picture)
            if self.preprocessing in (None, self._declared()):
                raise NesyError(
                    f"Cannot tell how to show {picture} to the network of {self.name}: it was "
                    f"given tensors of shape {shape} that are not plain pixels (uint8, or floats "
                    "from 0 to 1). Pass preprocessing= to kb.bind: a function from a PIL image "
                    "to a tensor."
                )
            assert self.preprocessing is not None
            return self.preprocessing(picture)
        image = like(picture)
        image = (image.permute(1, 2, 0) if channels_last else image).reshape(shape)
        return (image * 255).round().byte() if scale == "byte" else image

    def _stack(self, values: Sequence[Any]) -> Tensor | None:
        if all(isinstance(value, int | float | Fraction) for value in values):
            whole = all(isinstance(value, int) for value in values)
            return torch.tensor(values if whole else list(map(float, values)))
        if all(isinstance(value, np.ndarray) for value in values):
            self._check_alike(values)
            return torch.from_numpy(np.stack(values))
        parts = []
        for value in values:
            if (part := self._tensor(value)) is None:
                return None
            parts.append(part)
        self._check_alike(parts)
        if len({part.device for part in parts}) > 1:
            device = next(part.device for part in parts if not part.is_cpu)
            parts = [part.to(device) for part in parts]
        return torch.stack(parts)

    def _tensor(self, value: Any) -> Tensor | None:
        if isinstance(value, Tensor):
            return value
        if isinstance(value, np.ndarray):
            return torch.from_numpy(value.copy())
        if isinstance(value, list) and value:
            return self._stack([_unwrapped(item) for item in value])
        return self.image(value) if is_picture(value) else None

    def _check_alike(self, arrays: Sequence[Any]) -> None:
        shapes = list(dict.fromkeys(array.shape for array in arrays))
        if len(shapes) > 1:
            raise NesyError(
                f"The percepts of {self.name} have different shapes, {list(shapes[0])} and "
                f"{list(shapes[1])}, so they cannot form a batch."
            )
        if len({str(dtype).endswith("uint8") for dtype in {array.dtype for array in arrays}}) > 1:
            raise NesyError(f"The percepts of {self.name} mix uint8 with another type. Use one.")


def is_picture(value: Any) -> bool:
    """Whether `value` is an image or names an image file."""
    value = content(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value).lower().endswith(IMAGE_SUFFIXES)
    return isinstance(value, Image.Image) or names_image(value)


def _unwrapped(value: Any) -> Any:
    if isinstance(value, Percept):
        return Percept(value).value
    return Path(value) if names_image(value) else value


def _appearance(arrays: Sequence[Any]) -> dict[str, Any]:
    if str(arrays[0].dtype).endswith("uint8"):
        scale = "byte"
    else:
        unit = all(not ((array < 0) | (array > 1)).any() for array in arrays)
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
    return Preprocessing((height, width), _MODES[channels]) if channels in _MODES else None
