"""How things stand before training, judged on a few examples and without labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from nesy.distributed import ProcessGroup
from nesy.inference.calls import Call
from nesy.perception.models import Model
from nesy.training.abducer import abduce
from nesy.training.consistency import MEASURES
from nesy.training.examples import CompiledExample, TrainingSet
from nesy.training.modes import modes

_LEAST = 0.01
_AS_UNTRAINED = 1 / 3  # of a blind guess's loss; about 80% of ten labels right


@dataclass
class InitialFit:
    relative_loss: list[float]
    """For each network: 1 if it is untrained, and near 0 if it fits the examples already.

    That is its cross entropy against the abduced labels, beside a blind guess's. It scales the
    learning rate, the smoothing and the balancing, so that a trained network is only fine-tuned.
    """
    clues: float = 1.0
    """If the networks are untrained, the share of their slots that are `informative`."""


def probe(data: TrainingSet, some: Sequence[CompiledExample], group: ProcessGroup) -> InitialFit:
    """Run the networks on `some` examples, which also gives lazy modules their parameters."""
    own = _probe(data, some)
    shared = torch.tensor([*own.relative_loss, own.clues])
    group.broadcast([shared])
    return InitialFit(shared[:-1].tolist(), float(shared[-1]))


def _probe(data: TrainingSet, some: Sequence[CompiledExample]) -> InitialFit:
    sources = data.reasoner.sources
    weighers = [weigher for example in some for weigher, _, _ in example.plan]
    seen = [isinstance(weigher, Model) for weigher in weighers]
    if not any(seen):
        return InitialFit([1.0] * len(sources.models))
    with modes(sources, training=False), torch.no_grad():
        abduced = abduce(sources, some, MEASURES["soft"])
    evidence, targets = abduced.evidence, abduced.targets

    def relative_loss(model: Model) -> float:
        own = [weigher is model for weigher in weighers]
        blind = float(targets[own].sum()) * math.log(len(model.labels))
        loss = -float((targets * evidence.weights)[own].sum())
        return max(_LEAST, min(1.0, abs(loss) / blind / _AS_UNTRAINED) ** 1.5) if blind else 1.0

    shares = [relative_loss(model) for model in sources.models]
    even = data.uniform_weights(some).to(evidence.weights)
    calls = [call for example in some for call in example.calls]
    clues = informative(calls, even, evidence.batch.expect(even).marginals)
    return InitialFit(shares, len(clues) / sum(seen) if min(shares) == 1 else 1.0)


def informative(calls: Sequence[Call], even: Tensor, marginals: Tensor) -> list[int]:
    """The networks' slots where an observation by itself favours some labels over others.

    `marginals` are those under the log weights `even`.
    """
    moved = (marginals - even.exp() * marginals.sum(1, keepdim=True)).abs().sum(1) > 0.02
    return [at for at in moved.nonzero()[:, 0].tolist() if isinstance(calls[at].weigher, Model)]
