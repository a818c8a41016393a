"""The built-in networks. Each maps a batch to logits, and ends in a `Linear` layer called `last`.

`classes` is the number of labels. With `indexes`, the logits are [batch, indexes, classes], for
an indexed neural predicate. `shape` is the (channels, height, width) of the images.

uint8 is divided by 255, and floats are taken as they are. A network keeps to the scale of its first
`fit`, and refuses pixels on another.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nesy.errors import NesyError
from nesy.perception.images import as_images, jitter


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 on a CPU that multiplies it natively, about twice as fast; otherwise float32."""
    native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native else torch.float32


class Network(nn.Module):
    """A built-in network. `config` holds its constructor's arguments, fit for JSON."""

    def __init__(self, classes: int, indexes: int | None, **config: Any) -> None:
        super().__init__()
        self.config = {"classes": classes, "indexes": indexes, **config}
        self.outputs = (classes,) if indexes is None else (indexes, classes)
        if not all(isinstance(count, int) and count > 0 for count in self.outputs):
            raise NesyError(f"classes and indexes are counts from 1 up, not {self.outputs}.")

    def end_with(self, n_features: int) -> None:
        """Add the last layer. A constructor calls this at its end, so it is also listed last."""
        self.last = nn.Linear(n_features, math.prod(self.outputs))

    def features(self, batch: Any) -> Tensor:
        """What the last layer sees, [batch, features]."""
        raise NotImplementedError

    def forward(self, batch: Any) -> Tensor:
        return self.last(self.features(batch)).unflatten(1, self.outputs)


class LeNet(Network):
    """LeNet-5 with ReLU and max pooling. Images of another size are resized to 28x28."""

    def __init__(
        self, classes: int, *, shape: Sequence[int] = (1, 28, 28), indexes: int | None = None
    ) -> None:
        super().__init__(classes, indexes, shape=list(shape))
        self.shape = (shape[0], 28, 28)
        self.first, self.second = nn.Conv2d(shape[0], 6, 5), nn.Conv2d(6, 16, 5)
        self.dense = nn.Sequential(nn.Linear(256, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU())
        self.end_with(84)

    def features(self, batch: Tensor) -> Tensor:
        # ReLU comes after the pooling that it commutes with, where there is a quarter as much.
        maps = self.second(self._first_pooled(as_images(batch, self.shape)).relu_())
        return self.dense(F.max_pool2d(maps, 2).flatten(1).relu())

    def _first_pooled(self, images: Tensor) -> Tensor:
        """`max_pool2d(self.first(images), 2)`, in half the time: six channels fill no CPU vector.

        One matrix product applies each filter at the four places of a pooling window.
        """
        windows = images.unfold(2, 6, 2).unfold(3, 6, 2)  # [batch, channels, 12, 12, 6, 6]
        places = [(x, 1 - x, y, 1 - y) for y in (0, 1) for x in (0, 1)]
        filters = torch.cat([F.pad(self.first.weight, place) for place in places]).flatten(1)
        answers = filters @ windows.permute(1, 4, 5, 0, 2, 3).flatten(0, 2).flatten(1)
        pooled = F.max_pool2d(answers.view(1, 2, 2, -1).permute(0, 3, 1, 2), 2)
        assert self.first.bias is not None
        maps = pooled.view(6, -1, 12, 12).transpose(0, 1) + self.first.bias[:, None, None]
        return maps.contiguous(memory_format=torch.channels_last)


class MLP(Network):
    """Dense layers of the `hidden` widths, over percepts of `shape`: vectors or images."""

    def __init__(
        self,
        classes: int,
        *,
        shape: Sequence[int] = (1, 28, 28),
        hidden: Sequence[int] = (256, 128),
        indexes: int | None = None,
    ) -> None:
        widths = [math.prod(shape), *hidden]
        super().__init__(classes, indexes, shape=list(shape), hidden=list(hidden))
        self.dense = nn.Sequential()
        for before, after in zip(widths, hidden, strict=False):
            self.dense.extend([nn.Linear(before, after), nn.ReLU()])
        self.end_with(widths[-1])

    def features(self, batch: Tensor) -> Tensor:
        shape = self.config["shape"]
        if not isinstance(batch, Tensor):
            raise NesyError(f"An MLP takes a tensor, not a {type(batch).__name__}.")
        if math.prod(batch.shape[1:]) != math.prod(shape):
            raise NesyError(f"This MLP takes percepts of shape {shape}, not {[*batch.shape[1:]]}.")
        values = batch / 255 if batch.dtype == torch.uint8 else batch.float()
        return self.dense(values.reshape(len(batch), math.prod(shape)))


class ConvNet(Network):
    """Convolutions with batch normalisation, as many as `shape` calls for.

    In training mode it turns, scales and shifts each image a little. Pass `augment=False` where
    a label depends on exactly such things.
    """

    def __init__(
        self,
        classes: int,
        *,
        shape: Sequence[int] = (1, 28, 28),
        width: int = 32,
        augment: bool = True,
        indexes: int | None = None,
    ) -> None:
        super().__init__(classes, indexes, shape=list(shape), width=width, augment=augment)
        self.shape = (shape[0], max(shape[1], 8), max(shape[2], 8))
        self.convolutions = _stages(self.shape, width)
        with torch.no_grad():
            n_maps = self.convolutions.eval()(torch.zeros(1, *self.shape)).numel()
        self.dense = nn.Sequential(
            nn.Flatten(), nn.Linear(n_maps, 128), nn.LayerNorm(128), nn.ReLU()
        )
        self.end_with(128)
        self.train()

    def features(self, batch: Tensor) -> Tensor:
        images = as_images(batch, self.shape)
        if self.training and self.config["augment"]:
            images = jitter(images)
        # Inference stays in float32, so that a saved model answers alike on every machine.
        reduced = self.training and fast_dtype(images.device) == torch.bfloat16
        with torch.autocast("cpu", enabled=reduced):
            maps = self.convolutions(images.clone(memory_format=torch.channels_last))
        return self.dense(maps.float())


def _stages(shape: tuple[int, int, int], width: int) -> nn.Sequential:
    """A stem, then pairs of convolutions that halve the maps until they are 4 across or less."""
    channels, side = shape[0], max(shape[1:])
    layers = _block(channels, width, kernel=5, halve=side > 16)
    channels, side = width, math.ceil(side / 2) if side > 16 else side
    while side > 4:
        filters = width if side > 8 else 2 * width
        layers += _block(channels, filters) + _block(filters, filters, halve=True)
        channels, side = filters, math.ceil(side / 2)
    return nn.Sequential(*layers)


def _block(before: int, after: int, kernel: int = 3, halve: bool = False) -> list[nn.Module]:
    pool = [nn.MaxPool2d(2, ceil_mode=True)] if halve else []
    convolution = nn.Conv2d(before, after, kernel, padding=kernel // 2, bias=False)
    return [convolution, *pool, nn.BatchNorm2d(after), nn.ReLU(inplace=True)]
