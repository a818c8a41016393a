"""From the arrays and data frames that users hold to the examples that the machine reads."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from nesy.distributed import local_device
from nesy.estimator_errors import InputError
from nesy.thresholds import by_distance
from nesy.tsetlin.description import window_tests
from nesy.tsetlin.examples import Patches, Table
from nesy.tsetlin.features import Features, Test

_WANTED_BITS = 1024  # over all columns, unless the columns alone outnumber them
_MOST_THRESHOLDS = 16
_PIXEL_SAMPLE = 2_000  # the images from which thresholds are chosen


def as_array(data: Any) -> Any:
    """Tensors become arrays, and rows that mix numbers with text keep both."""
    if isinstance(data, torch.Tensor):
        return (data.float() if data.dtype == torch.bfloat16 else data).numpy(force=True)
    if any(str(kind) == "category" for kind in _column_types(data)):
        return data.astype(object)  # scikit-learn would cast categories beside bools to numbers
    if isinstance(data, list | tuple) and np.asarray(data).dtype.kind == "U":
        return np.array(data, object)
    return data


def _column_types(data: Any) -> list[Any]:
    return list(data.dtypes) if hasattr(data, "columns") else []


def categorical_columns(data: Any, names: Sequence[str], listed: Any) -> set[int]:
    """The columns `listed` by name or number, and those that a data frame marks as categories."""
    listed = [] if listed is None else list(listed)
    places: dict[int | str, int] = {key: i for i, name in enumerate(names) for key in (i, name)}
    if unknown := [column for column in listed if column not in places]:
        raise InputError(f"`categorical` lists {unknown[0]!r}, which is no column of X.")
    marked = (i for i, kind in enumerate(_column_types(data)) if str(kind) == "category")
    return {*marked, *(places[column] for column in listed)}


def usable_device(name: torch.device | str) -> torch.device:
    try:
        return torch.empty(0, device=local_device(name)).device
    except (RuntimeError, AssertionError) as error:  # the second, from a build without CUDA
        raise InputError(f"The device {name!r} cannot be used: {error}") from None


class Sample(NamedTuple):
    """Encoded examples, their targets, and how often to draw each, if not all alike."""

    bits: torch.Tensor
    targets: torch.Tensor
    frequencies: torch.Tensor | None

    def part(self, index: torch.Tensor) -> "Sample":
        index = index.to(self.bits.device)
        frequencies = None if self.frequencies is None else self.frequencies[index]
        return Sample(self.bits[index], self.targets[index], frequencies)


@dataclass
class Encoding:
    """Examples of one `shape` as bits: by column, or under a `window` by channel."""

    shape: list[int]
    window: list[int] | None
    features: Features

    @classmethod
    def of_table(
        cls,
        array: np.ndarray,
        names: Sequence[str],
        categorical: Collection[int],
        bits: int | None,
        keep_constant: bool,
    ) -> "Encoding":
        bits = bits or min(max(1, _WANTED_BITS // len(names)), _MOST_THRESHOLDS)
        table = array.reshape(len(array), -1)
        features = Features.fit(table, names, categorical, bits, keep_constant)
        return cls(list(array.shape[1:]), None, features)

    @classmethod
    def of_images(
        cls, array: np.ndarray, patch: Any, bits: int | None, keep_constant: bool
    ) -> "Encoding":
        sides = np.ravel(patch)
        if sides.dtype.kind not in "iu" or len(sides) > 2 or sides.min() < 1:
            raise InputError(f"`patch` must be a side, or a height and a width, not {patch!r}.")
        window = [int(sides[0]), int(sides[-1])]
        if array.ndim not in (3, 4) or (np.array(array.shape[-2:]) < window).any():
            raise InputError(
                f"A patch of {window[0]} by {window[1]} needs X as [images, height, width] or "
                f"[images, channels, height, width], no smaller than it, not {list(array.shape)}."
            )
        pixels = _pixels(array[:: math.ceil(len(array) / _PIXEL_SAMPLE)])
        channels = pixels.shape[1]
        names = [f"channel{i}" for i in range(channels)] if channels > 1 else ["pixel"]
        features = Features.fit(pixels, names, (), bits or 2, keep_constant, by_distance)
        return cls(list(array.shape[1:]), window, features)

    def encode(self, array: np.ndarray, device: torch.device | str) -> torch.Tensor:
        """bool [examples, bits], or under a window [examples, bits, height, width]."""
        if list(array.shape[1:]) != self.shape:
            raise InputError(
                f"Each example had the shape {self.shape} in training, not {list(array.shape[1:])}."
            )
        if not self.window:
            return torch.from_numpy(self.features.encode(array.reshape(len(array), -1))).to(device)
        bits = self.features.encode(_pixels(array)).reshape(len(array), *self.shape[-2:], -1)
        return torch.from_numpy(bits).permute(0, 3, 1, 2).contiguous().to(device)

    def examples(self, bits: torch.Tensor) -> Table | Patches:
        return Patches(bits, (self.window[0], self.window[1])) if self.window else Table(bits)

    def tests(self) -> list[Test]:
        """What each feature of `examples` says."""
        tests = self.features.tests()
        return window_tests(tests, self.window, self.shape[-2:]) if self.window else tests


def _pixels(images: np.ndarray) -> np.ndarray:
    """[pixels, channels]."""
    channels = images.reshape(len(images), -1, *images.shape[-2:])
    return np.moveaxis(channels, 1, -1).reshape(-1, channels.shape[1])
