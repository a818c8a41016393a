"""The circuits of many goals, for weights that are tensors on any device."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from nesy.inference.circuits import Circuit, Layers, Paths


class Expectation(NamedTuple):
    log_probability: Tensor  # [goals]
    marginals: Tensor  # [slots, width]: the chance, given its goal, that a slot is given a label


class Batch:
    """`weights` are as in `nesy.inference.circuits`. Results are on their device."""

    def __init__(self, circuits: Sequence[Circuit], width: int) -> None:
        self._layers = Layers(circuits, width, abreast=True)
        self.circuits = circuits
        self.width, self.sizes, self.starts = width, self._layers.sizes, self._layers.starts

    def per_slot(self, values: Tensor) -> Tensor:
        """`values` of the goals, [goals], repeated for their slots as a column [slots, 1]."""
        return values.repeat_interleave(torch.as_tensor(self.sizes, device=values.device))[:, None]

    def expect(self, weights: Tensor) -> Expectation:
        """The probability of each goal, and of each label given the goal: sum-product."""
        found = self._layers.expect(weights.numpy(force=True))
        return Expectation(*(torch.from_numpy(part).to(weights) for part in found))

    def log_probability(self, weights: Tensor) -> Tensor:
        """The log probability of each goal, [goals], differentiable in `weights`."""
        return _LogProbability.apply(weights, self)

    def best(self, weights: Tensor, count: int) -> list[Paths]:
        """Up to `count` explanations of each goal, best first."""
        circuits, layers = self.circuits, self._layers
        if any(circuit.abreast is not None for circuit in circuits):
            layers = Layers(circuits, self.width)
        return layers.best(weights.numpy(force=True), count)


def observed(log_probability: Tensor, targets: Iterable[float]) -> Tensor:
    """The log likelihood of each goal's target, given the log probability that the goal holds."""
    truth = np.fromiter(targets, float)
    if (truth == 1).all():
        return log_probability
    target = log_probability.new_tensor(truth.tolist())
    tiny = torch.finfo(log_probability.dtype).tiny
    false = (-log_probability.expm1()).clamp_min(tiny).log()
    return torch.where(target > 0, target * log_probability, 0) + (1 - target) * false


class _LogProbability(torch.autograd.Function):
    """The derivative of a log probability by a log weight is that label's marginal."""

    @staticmethod
    def forward(ctx: Any, weights: Tensor, batch: Batch) -> Tensor:
        total, marginals = batch.expect(weights)
        ctx.batch, ctx.marginals = batch, marginals
        return total

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.batch.per_slot(gradient) * ctx.marginals, None
