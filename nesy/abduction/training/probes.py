"""How things stand before training, judged on a few examples and without labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from nesy.abduction.consistency import MEASURES
from nesy.abduction.training.abducer import abduce
from nesy.abduction.training.lessons import Lesson, Lessons
from nesy.abduction.training.modes import modes
from nesy.perception.models import Model
from nesy.ranks import Ranks

_LEAST = 0.02
_AS_UNTRAINED = 1 / 3  # of a blind guess's loss; about 80% of ten labels right


@dataclass
class Outset:
    ignorance: list[float]
    """For each network: 1 if it is untrained, and near 0 if it fits the examples already.

    That is its cross entropy against the abduced labels, beside a blind guess's. It scales the
    learning rate, the smoothing and the balancing, so that a trained network is only fine-tuned.
    """
    flat: bool = False
    """Whether the networks are untrained, and no example favours any label for any one percept."""


def probe(lessons: Lessons, some: Sequence[Lesson], ranks: Ranks) -> Outset:
    """Run the networks on `some` lessons, which also gives lazy modules their parameters."""
    own = _probe(lessons, some)
    shared = torch.tensor([*own.ignorance, float(own.flat)])
    ranks.share([shared])
    return Outset(shared[:-1].tolist(), bool(shared[-1]))


def _probe(lessons: Lessons, some: Sequence[Lesson]) -> Outset:
    sources = lessons.reasoner.sources
    weighers = [weigher for lesson in some for weigher, _, _ in lesson.plan]
    seen = [isinstance(weigher, Model) for weigher in weighers]
    if not any(seen):
        return Outset([1.0] * len(sources.models))
    with modes(sources, training=False), torch.no_grad():
        abduced = abduce(sources, some, MEASURES["soft"])
    evidence, targets = abduced.evidence, abduced.targets

    def ignorance(model: Model) -> float:
        own = [weigher is model for weigher in weighers]
        blind = float(targets[own].sum()) * math.log(len(model.labels))
        loss = -float((targets * evidence.weights)[own].sum())
        return max(_LEAST, min(1.0, loss / blind / _AS_UNTRAINED)) if blind else 1.0

    shares = [ignorance(model) for model in sources.models]
    even = lessons.uniform_weights(some).to(evidence.weights)
    marginals = evidence.batch.expect(even).marginals
    unmoved = even.exp() * marginals.sum(1, keepdim=True)
    flat = torch.allclose(marginals[seen], unmoved[seen], atol=1e-4)
    return Outset(shares, flat and min(shares) == 1)
