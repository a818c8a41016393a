"""The abductive half of a training step: from lessons to targets for their slots."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from nesy.errors import NesyError
from nesy.inference import calls
from nesy.inference.batches import Batch
from nesy.inference.calls import Weighed
from nesy.inference.reasoner import observed
from nesy.perception.models import Model
from nesy.perception.sources import IMPOSSIBLE, Sources
from nesy.training.consistency import Evidence, Measure
from nesy.training.lessons import Lesson


class Abduced(NamedTuple):
    lessons: Sequence[Lesson]
    weighed: Weighed
    evidence: Evidence
    targets: Tensor  # [slots, width]

    def scores(self) -> dict[str, float]:
        """The `loss` and the share of `consistent` examples, as in `History`."""
        evidence, goals = self.evidence, [lesson.goal for lesson in self.lessons]
        weights = evidence.weights
        if weights.isnan().any():
            raise NesyError(
                "A network gave NaN. Check the percepts for NaN, or lower the learning_rate."
            )
        predicted = torch.full_like(weights, IMPOSSIBLE).scatter_(1, weights.argmax(1)[:, None], 0)
        holds = evidence.batch.expect(predicted).log_probability.isfinite().tolist()
        likelihoods = observed(evidence.expectation.log_probability, goals).nan_to_num(neginf=0)
        agreeing = sum(h == (goal.target >= 0.5) for h, goal in zip(holds, goals, strict=True))
        return {"loss": -float(likelihoods.mean()), "consistent": agreeing / len(goals)}

    def labels(self, sources: Sources) -> list[tuple[str, tuple[Any, ...], Any]]:
        """The predicate, the inputs and the likeliest target of each slot that has one."""
        slots = [(each.goal, s) for each in self.lessons for s in each.explained.derivations.slots]
        peaks, labels = (part.tolist() for part in self.targets.max(1))
        return [
            (slot[0], tuple(goal.fill(slot[1:])), sources[slot[0]].labels[label])
            for (goal, slot), peak, label in zip(slots, peaks, labels, strict=True)
            if peak > 0
        ]


def weigh(sources: Sources, lessons: Sequence[Lesson], *, features: bool = False) -> Weighed:
    """Run the networks on the slots of `lessons`."""
    needed = [call for lesson in lessons for call in lesson.calls]
    return calls.weigh(needed, sources.width, features=features)


def abduce(sources: Sources, lessons: Sequence[Lesson], measure: Measure) -> Abduced:
    """Choose targets for `lessons` by `measure`."""
    joint = bool(measure.joint_slots)
    weighed = weigh(sources, lessons, features=joint)
    weights = weighed.weights.detach()
    batch = Batch([lesson.form for lesson in lessons], weights.shape[1], weights.device)
    truth = np.array([lesson.goal.target for lesson in lessons])
    groups = _groups(lessons) if joint else None
    evidence = Evidence(batch, weights, truth > 0, weighed.features, groups)
    targets = measure.choose(evidence)
    if truth.min() < 1:
        share = batch.per_slot(torch.as_tensor(truth).to(weights))
        targets = share * targets + (1 - share) * _given_false(evidence)
    return Abduced(lessons, weighed, evidence, targets)


def _given_false(evidence: Evidence) -> Tensor:
    """The distribution of each slot's label over the worlds where its goal does not hold.

    A false goal has too many explanations to choose among, so every measure uses this.
    """
    total, marginals = evidence.expectation
    prior = evidence.weights.exp()
    odds = evidence.batch.per_slot(total.exp() / (-total.expm1()).clamp_min(1e-5))
    posterior = (prior + odds * (marginals.sum(1, keepdim=True) * prior - marginals)).clamp_min(0)
    return posterior / posterior.sum(1, keepdim=True).clamp_min(1e-12)


def _groups(lessons: Sequence[Lesson]) -> np.ndarray:
    """Slots are comparable if they are the same output of the same network."""
    numbers: dict[Any, int] = {}
    return np.array(
        [
            numbers.setdefault((weigher, index), len(numbers)) if isinstance(weigher, Model) else -1
            for lesson in lessons
            for weigher, _, index in lesson.plan
        ],
        int,
    )
