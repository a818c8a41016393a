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
    holds: np.ndarray  # [goals]: whether the example observes its goal to be true at all
    features: Tensor | None = None  # [slots, features]
    groups: np.ndarray | None = None  # [slots]: slots of one group are alike; -1 has no features

    @cached_property
    def expectation(self) -> Expectation:
        return self.batch.expect(self.weights)

    def targets(self, labels: np.ndarray) -> Tensor:
        """One-hot targets for `labels`, [slots], where -1 is no label."""
        hot = F.one_hot(torch.as_tensor(labels + 1), self.batch.width + 1)
        return hot[:, 1:].to(self.weights)
