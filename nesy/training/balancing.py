"""Keeping a network from settling on a few labels, and from growing too sure.

Plain likelihood rewards a network for its favourite labels as well as for what it sees: every list
is sorted if all its items read as 0. So the default takes off most of the log likelihood of a
*blind* network, which gives every percept the batch's mean output. What is left measures what the
percepts say about the observations, and it assumes nothing of how frequent each label is.

The arrays are [slots, width]. They are small, so NumPy takes half as long over them as torch.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from nesy.perception.sources import IMPOSSIBLE
from nesy.training.consistency import Evidence

BLIND_SHARE = 0.8  # below 1, so that the frequencies of the labels are still learned


def smoothed(evidence: Evidence, targets: Tensor, share: float) -> Tensor:
    """`targets` with a `share` spread evenly over the possible labels."""
    weights, own = evidence.weights.numpy(force=True), targets.numpy(force=True)
    return torch.from_numpy(_towards(own, _even(weights), share)).to(targets)


def balanced(evidence: Evidence, targets: Tensor, smoothing: float) -> Tensor:
    """The gradient of the default's objective by the log weights, given the likelihood's."""
    weights, gradient = evidence.weights.numpy(force=True), targets.numpy(force=True)
    prior = np.exp(weights)
    if smoothing:
        even = _even(weights)
        gradient = _towards(gradient, even, smoothing * _decisiveness(prior, gradient, even))
    means = _Means(evidence.groups)
    mean = means(prior) + 1e-20
    posterior = _blinded(evidence, mean).posterior().numpy(force=True)
    gradient = gradient - means(posterior) * prior * (BLIND_SHARE / mean)  # through the mean
    return torch.from_numpy(gradient).to(targets)


def blind(evidence: Evidence) -> tuple[Evidence, Evidence]:
    """The examples under networks that give every percept their mean output, and an even one."""
    weights = evidence.weights.numpy(force=True)
    outputs = _Means(evidence.groups)(np.exp(weights)), _even(weights)
    return _blinded(evidence, outputs[0] + 1e-20), _blinded(evidence, outputs[1] + 1e-300)


def _blinded(evidence: Evidence, outputs: np.ndarray) -> Evidence:
    """The slots of choices keep their weights."""
    weights = np.where(
        evidence.groups[:, None] < 0, evidence.weights.numpy(force=True), np.log(outputs)
    )
    return replace(evidence, weights=torch.from_numpy(weights))


class _Means:
    """Replaces the values of each slot by the mean of its group's. A choice's are 0."""

    def __init__(self, groups: np.ndarray) -> None:
        self._members = (np.arange(groups.max(initial=0) + 1)[:, None] == groups).astype(float)
        self._shares = self._members.T / np.maximum(self._members.sum(1), 1)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self._shares @ (self._members @ values)


def _even(weights: np.ndarray) -> np.ndarray:
    possible = weights > IMPOSSIBLE / 2
    return possible / possible.sum(1, keepdims=True)


def _towards(targets: np.ndarray, even: np.ndarray, share: np.ndarray | float) -> np.ndarray:
    return targets + share * (even * targets.sum(1, keepdims=True) - targets)


def _decisiveness(prior: np.ndarray, posterior: np.ndarray, even: np.ndarray) -> np.ndarray:
    """[slots, 1]: how far the observation and the other slots settle each label, from 0 to 1.

    Smoothing in this measure cannot outweigh a weak observation, such as that two percepts differ.
    """
    unasked = 1 - posterior.sum(1, keepdims=True)
    ratios = np.maximum(posterior / (prior + 1e-30) + unasked, 0) * even
    ratios /= ratios.sum(1, keepdims=True) + 1e-12
    return abs(ratios - even).sum(1, keepdims=True) / 2
