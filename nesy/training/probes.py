"""How things stand before training, judged on a few examples and without labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from nesy.inference.calls import Call
from nesy.perception.models import Model
from nesy.ranks import Ranks
from nesy.training.abducer import abduce
from nesy.training.consistency import MEASURES
from nesy.training.lessons import Lesson, Lessons
from nesy.training.modes import modes

_LEAST = 0.01
_AS_UNTRAINED = 1 / 3  # of a blind guess's loss; about 80% of ten labels right


@dataclass
class Outset:
    ignorance: list[float]
    """For each network: 1 if it is untrained, and near 0 if it fits the examples already.

    That is its cross entropy against the abduced labels, beside a blind guess's. It scales the
    learning rate, the smoothing and the balancing, so that a trained network is only fine-tuned.
    """
    clues: float = 1.0
    """If the networks are untrained, the share of their slots that are `telling`."""


def probe(lessons: Lessons, some: Sequence[Lesson], ranks: Ranks) -> Outset:
    """Run the networks on `some` lessons, which also gives lazy modules their parameters."""
    own = _probe(lessons, some)
    shared = torch.tensor([*own.ignorance, own.clues])
    ranks.share([shared])
    return Outset(shared[:-1].tolist(), float(shared[-1]))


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
        return max(_LEAST, min(1.0, abs(loss) / blind / _AS_UNTRAINED) ** 1.5) if blind else 1.0

    shares = [ignorance(model) for model in sources.models]
    even = lessons.uniform_weights(some).to(evidence.weights)
    calls = [call for lesson in some for call in lesson.calls]
    clues = telling(calls, even, evidence.batch.expect(even).marginals)
    return Outset(shares, len(clues) / sum(seen) if min(shares) == 1 else 1.0)


def telling(calls: Sequence[Call], even: Tensor, marginals: Tensor) -> list[int]:
    """The networks' slots where an observation by itself favours some labels over others.

    `marginals` are those under the log weights `even`.
    """
    moved = (marginals - even.exp() * marginals.sum(1, keepdim=True)).abs().sum(1) > 0.02
    return [at for at in moved.nonzero()[:, 0].tolist() if isinstance(calls[at].weigher, Model)]
