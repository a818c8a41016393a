"""Keeping a network from settling on a few labels.

Plain likelihood favours the labels that a network already predicts most, so an untrained one may
read every equation as 1+1=2 and stay there. Dividing its probabilities by how often it predicts
each label turns p(label | percept) into p(percept | label), which has no such favourites.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch

from nesy.abduction.consistency.evidence import Evidence
from nesy.perception.sources import IMPOSSIBLE

_MEMORY = 0.9  # of the totals, from one step to the next
_LEAST_SHARE = 1e-3


class Balance:
    """Running totals of the probability of each label, for each of some groups of slots."""

    def __init__(self, groups: int, width: int) -> None:
        self.totals = torch.zeros(groups, width)

    def __call__(
        self, evidence: Evidence, groups: Sequence[int], strengths: Sequence[float]
    ) -> Evidence:
        """`evidence` with balanced weights, given each slot's group and each group's strength."""
        weights = evidence.weights
        index = torch.tensor(groups, device=weights.device)
        self.totals = (self.totals.to(weights) * _MEMORY).index_add_(0, index, weights.exp())
        shares = self.totals / self.totals.sum(1, keepdim=True).clamp_min(1e-9) + _LEAST_SHARE
        penalties = shares.log_().mul_(weights.new_tensor(strengths)[:, None])
        balanced = (weights - penalties[index]).log_softmax(1).clamp_min_(IMPOSSIBLE)
        return replace(evidence, weights=balanced)
