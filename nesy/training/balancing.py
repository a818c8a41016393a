"""Keeping a network from settling on a few labels, and from growing too sure.

Plain likelihood rewards a network for its favourite labels as well as for what it sees: every list
is sorted if all its items read as 0. So the default takes off most of the log likelihood of a
*blind* network, which gives every percept the batch's mean output. What is left measures what the
percepts say about the observations, and it assumes nothing of how frequent each label is.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from nesy.perception.sources import IMPOSSIBLE
from nesy.training.consistency import Evidence

BLIND_SHARE = 0.8  # below 1, so that the frequencies of the labels are still learned


def smoothed(targets: Tensor, weights: Tensor, share: Tensor | float) -> Tensor:
    """`targets` with a `share` spread evenly over the labels that `weights` allow."""
    possible = weights > IMPOSSIBLE / 2
    even = possible * (targets.sum(1, keepdim=True) / possible.sum(1, keepdim=True))
    return targets.lerp(even, share)


def decisiveness(evidence: Evidence, posterior: Tensor) -> Tensor:
    """[slots, 1]: how far the observation and the other slots settle each label, from 0 to 1.

    Smoothing in this measure cannot outweigh a weak observation, such as that two percepts differ.
    """
    prior = evidence.weights.exp().add_(1e-30)
    possible = evidence.weights > IMPOSSIBLE / 2
    ratios = (posterior / prior).add_(1 - posterior.sum(1, keepdim=True)).mul_(possible)
    even = possible / possible.sum(1, keepdim=True)
    return F.normalize(ratios.clamp_min_(0), p=1).sub_(even).abs_().sum(1, keepdim=True).div_(2)


def blind_gradient(evidence: Evidence) -> Tensor:
    """The gradient of the blind networks' log likelihood by the log weights, through their mean."""
    blind = evidence.blind
    return evidence.means(blind.posterior()) * (evidence.weights - blind.weights).exp_()


def balanced(evidence: Evidence, targets: Tensor, smoothing: float) -> Tensor:
    """The gradient of the default's objective by the log weights, given the likelihood's."""
    if smoothing:
        targets = smoothed(targets, evidence.weights, smoothing * decisiveness(evidence, targets))
    return torch.sub(targets, blind_gradient(evidence), alpha=BLIND_SHARE)
