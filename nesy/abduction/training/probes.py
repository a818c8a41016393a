"""What the networks know, judged on a few examples and without labels."""

import math
from collections.abc import Sequence

import torch

from nesy.abduction.consistency import MEASURES
from nesy.abduction.inference import observed
from nesy.abduction.training.abducer import Abduced, abduce
from nesy.abduction.training.lessons import Lesson, Lessons
from nesy.abduction.training.modes import modes
from nesy.perception.models import Model
from nesy.perception.sources import Sources

_LEAST = 0.02
_AS_UNTRAINED = 1 / 3  # of a blind guess's loss; about 80% of ten labels right
_AS_BLIND = 0.97


def ignorance(sources: Sources, some: Sequence[Lesson]) -> list[float]:
    """For each of `sources.models`: 1 if it is untrained, and near 0 if it fits `some` lessons.

    That is its cross entropy against the abduced labels, as a share of a blind guess's.
    """
    weighers = [weigher for lesson in some for weigher, _, _ in lesson.plan]
    if not weighers:
        return [1.0] * len(sources.models)
    abduced = _abduce(sources, some)
    losses = -(abduced.targets * abduced.evidence.weights).sum(1)
    consulted = abduced.targets.sum(1)

    def of(model: Model) -> float:
        own = [weigher is model for weigher in weighers]
        blind = float(consulted[own].sum()) * math.log(len(model.labels))
        share = float(losses[own].sum()) / blind / _AS_UNTRAINED if blind else 1.0
        return max(_LEAST, min(1.0, share))

    return [of(model) for model in sources.models]


def guessing(lessons: Lessons, some: Sequence[Lesson]) -> bool:
    """Whether the networks explain `some` lessons no better than even weights would."""
    if not any(lesson.plan for lesson in some):
        return False
    evidence, goals = _abduce(lessons.reasoner.sources, some).evidence, [each.goal for each in some]
    even = evidence.batch.expect(lessons.uniform_weights(some).to(evidence.weights))
    own, blind = (observed(e.log_probability, goals).sum() for e in (evidence.expectation, even))
    return bool(own < _AS_BLIND * blind)


def _abduce(sources: Sources, some: Sequence[Lesson]) -> Abduced:
    with modes(sources, training=False), torch.no_grad():
        return abduce(sources, some, MEASURES["soft"])
