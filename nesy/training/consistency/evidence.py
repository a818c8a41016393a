"""What a consistency measure may look at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from nesy.inference.batches import Batch, Expectation


@dataclass(eq=False)
class Evidence:
    """Some examples' explanations, and what the networks make of their slots."""

    batch: Batch
    weights: Tensor  # [slots, width], in logs
    truth: np.ndarray  # [goals]: the observed probability of each
    groups: np.ndarray  # [slots]: one number for each output of each network; -1 for a choice
    features: Tensor | None = None  # [slots, features]

    @property
    def holds(self) -> np.ndarray:
        """[goals]: whether the example observes its goal to be true at all."""
        return self.truth > 0

    @cached_property
    def expectation(self) -> Expectation:
        return self.batch.expect(self.weights)

    def targets(self, labels: np.ndarray) -> Tensor:
        """One-hot targets for `labels`, [slots], where -1 is no label."""
        hot = F.one_hot(torch.as_tensor(labels + 1), self.batch.width + 1)
        return hot[:, 1:].to(self.weights)

    def as_observed(self, given_true: Tensor) -> Tensor:
        """Targets for what the examples observe, from those for goals that hold.

        A false goal has too many explanations to choose among, so every measure weighs them all.
        """
        if self.truth.min() == 1:
            return given_true
        total, marginals = self.expectation
        prior = self.weights.exp()
        odds = self.batch.per_slot(total.exp() / (-total.expm1()).clamp_min(1e-5))
        given_false = prior + odds * (marginals.sum(1, keepdim=True) * prior - marginals)
        given_false = F.normalize(given_false.clamp_min(0), p=1)
        share = self.batch.per_slot(torch.as_tensor(self.truth).to(prior))
        return given_false.lerp(given_true, share)

    def posterior(self) -> Tensor:
        """The chance, given its example, that each slot is asked and has each label."""
        return self.as_observed(self.expectation.marginals)
