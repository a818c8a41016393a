"""What each network knows before training starts, so that a trained one is only fine-tuned."""

import math
from collections.abc import Sequence

import torch

from nesy.abduction.consistency import MEASURES
from nesy.abduction.training.abducer import abduce
from nesy.abduction.training.lessons import Lesson
from nesy.perception.models import Model
from nesy.perception.sources import Sources

_LEAST = 0.02
_AS_UNTRAINED = 1 / 3  # of a blind guess's loss; about 80% of ten labels right


def ignorance(sources: Sources, lessons: Sequence[Lesson]) -> list[float]:
    """For each of `sources.models`: 1 if it is untrained, and near 0 if it fits `lessons`.

    That is its cross entropy against the abduced labels, as a share of a blind guess's.
    """
    weighers = [weigher for lesson in lessons for weigher, _, _ in lesson.plan]
    if not weighers:
        return [1.0] * len(sources.models)
    with torch.no_grad():
        abduced = abduce(sources, lessons, MEASURES["soft"])
    losses = -(abduced.targets * abduced.evidence.weights).sum(1)
    consulted = abduced.targets.sum(1)

    def of(model: Model) -> float:
        own = [weigher is model for weigher in weighers]
        blind = float(consulted[own].sum()) * math.log(len(model.labels))
        return (
            max(_LEAST, min(1.0, float(losses[own].sum()) / blind / _AS_UNTRAINED)) if blind else 1
        )

    return [of(model) for model in sources.models]
