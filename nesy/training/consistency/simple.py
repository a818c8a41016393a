"""The measures that look at one example at a time."""

import numpy as np
import torch
from torch import Tensor

from nesy.perception.sources import IMPOSSIBLE
from nesy.training.consistency.evidence import Evidence


def soft(evidence: Evidence) -> Tensor:
    """Every explanation, by its probability. Its gradient is that of the likelihood."""
    return evidence.expectation.marginals


def confidence(evidence: Evidence) -> Tensor:
    """The likeliest explanation. The ABLSim paper's equation 11 has a mean for this product."""
    return _best(evidence, evidence.weights)


def revisions(evidence: Evidence) -> Tensor:
    """An explanation that changes the fewest predicted labels, drawn among those that tie."""
    weights = evidence.weights
    changed = torch.ones_like(weights).scatter_(1, weights.argmax(1, keepdim=True), 0)
    costs = changed + torch.rand_like(weights) / (1 + int(evidence.batch.sizes.max()))
    return _best(evidence, torch.where(weights > IMPOSSIBLE / 2, -costs, IMPOSSIBLE))


def _best(evidence: Evidence, scores: Tensor) -> Tensor:
    found = evidence.batch.best(scores, 1)
    return evidence.targets(np.concatenate([each.labels.max(0, initial=-1) for each in found]))
