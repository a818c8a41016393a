"""Keeping a network from settling on a few labels.

Plain likelihood favours the labels that a network already predicts most, so an untrained one may
read every equation as 1+1=2 and stay there. Dividing its probabilities by how often it predicts
each label turns p(label | percept) into p(percept | label), which has no such favourites.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch.nn import functional as F

from nesy.perception.sources import IMPOSSIBLE
from nesy.training.consistency.evidence import Evidence

_MEMORY = 0.9  # of the totals, from one step to the next
_LEAST_SHARE = 0.01
_TOLERATED = 0.5  # in logs. Correcting less than this kept long sums from ever starting to learn


class Balance:
    """Running totals of the probability of each label, for groups of slots of so many labels."""

    def __init__(self, labels: Sequence[int], width: int) -> None:
        self.totals = torch.zeros(len(labels), width)
        self._labels = torch.tensor(labels)[:, None]

    def __call__(
        self, evidence: Evidence, groups: Sequence[int], strengths: Sequence[float]
    ) -> Evidence:
        """`evidence` with balanced weights, given each slot's group and each group's strength."""
        weights = evidence.weights
        index = torch.tensor(groups, device=weights.device)
        self.totals = (self.totals.to(weights) * _MEMORY).index_add_(0, index, weights.exp())
        # [groups, width]: each label's share, where 1 is an even one
        shares = self.totals * self._labels.to(weights) / (self.totals.sum(1, keepdim=True) + 1e-9)
        penalties = F.softshrink(shares.add_(_LEAST_SHARE).log_(), _TOLERATED)
        penalties *= weights.new_tensor(strengths)[:, None]
        balanced = (weights - penalties[index]).log_softmax(1).clamp_min_(IMPOSSIBLE)
        return replace(evidence, weights=balanced)
