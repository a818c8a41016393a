"""How well the networks fit before training, judged on a few examples and without labels."""

import math
from collections.abc import Sequence

import torch

from nesy.distributed import ProcessGroup
from nesy.perception.models import Model
from nesy.perception.modules import TorchModel
from nesy.perception.sources import Sources
from nesy.training.abducer import abduce
from nesy.training.consistency import MEASURES
from nesy.training.examples import CompiledExample
from nesy.training.modes import modes

_LEAST = 0.01
_AS_UNTRAINED = 1 / 3  # of a blind guess's loss; about 80% of ten labels right


def relative_losses(
    sources: Sources, some: Sequence[CompiledExample], group: ProcessGroup
) -> dict[Model, float]:
    """For each network: 1 if it is untrained, and near 0 if it fits `some` examples already.

    That is its cross entropy against the abduced labels, beside a blind guess's. It scales the
    learning rate and the smoothing, so that a trained network is only fine-tuned. Running the
    networks also gives lazy modules their parameters.
    """
    shares = torch.ones(len(sources.models))
    weighers = [weigher for example in some for weigher, _, _ in example.plan]
    if any(isinstance(weigher, Model) for weigher in weighers):
        with modes(sources, training=False), torch.no_grad():
            _, _, evidence, targets = abduce(sources, some, MEASURES["soft"])
        for at, model in enumerate(sources.models):
            own = [weigher is model for weigher in weighers]
            if blind := float(targets[own].sum()) * math.log(len(model.labels)):
                loss = -float((targets * evidence.weights)[own].sum())
                shares[at] = max(_LEAST, min(1.0, abs(loss) / blind / _AS_UNTRAINED) ** 1.5)
    group.broadcast([shares])
    return dict(zip(sources.models, shares.tolist(), strict=True))


def learning(sources: Sources, some: Sequence[CompiledExample], group: ProcessGroup) -> list[Model]:
    """The networks and classifiers that `some` examples call, and that have something to learn."""
    called = {weigher for example in some for weigher, _, _ in example.plan}
    return [model for model in sources.models if group.any(model in called) and _trains(model)]


def _trains(model: Model) -> bool:
    if isinstance(model, TorchModel) and not any(
        p.requires_grad for p in model.network.parameters()
    ):
        return False
    return len(model.labels) > 1
