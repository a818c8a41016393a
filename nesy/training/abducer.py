"""The abductive half of a training step: from examples to targets for their slots."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from nesy.inference import weighing
from nesy.inference.batches import Batch, observed
from nesy.inference.weighing import Weighed
from nesy.perception.models import Model
from nesy.perception.sources import IMPOSSIBLE, Sources
from nesy.training.consistency import Evidence, Measure
from nesy.training.examples import CompiledExample
from nesy.training.failures import refuse_nan


class Abduced(NamedTuple):
    examples: Sequence[CompiledExample]
    weighed: Weighed
    evidence: Evidence
    targets: Tensor  # [slots, width]

    def scores(self) -> dict[str, float]:
        """The `loss` and the share of `consistent` examples, as in `History`."""
        evidence, goals = self.evidence, [example.goal for example in self.examples]
        weights = evidence.weights
        predicted = torch.full_like(weights, IMPOSSIBLE).scatter_(1, weights.argmax(1)[:, None], 0)
        holds = evidence.batch.expect(predicted).log_probability.isfinite().tolist()
        likelihoods = observed(evidence.expectation.log_probability, goals).nan_to_num(neginf=0)
        agreeing = sum(h == (goal.target >= 0.5) for h, goal in zip(holds, goals, strict=True))
        return {"loss": -float(likelihoods.mean()), "consistent": agreeing / len(goals)}

    def labels(self, sources: Sources) -> list[tuple[str, tuple[Any, ...], Any]]:
        """The predicate, the inputs and the likeliest target of each slot that has one."""
        slots = [(each.goal, s) for each in self.examples for s in each.circuit.slots]
        peaks, labels = (part.tolist() for part in self.targets.max(1))
        return [
            (slot[0], tuple(goal.fill(slot[1:])), sources[slot[0]].labels[label])
            for (goal, slot), peak, label in zip(slots, peaks, labels, strict=True)
            if peak > 0
        ]


def weigh(
    sources: Sources, examples: Sequence[CompiledExample], *, features: bool = False
) -> Weighed:
    """Run the networks on the slots of `examples`."""
    needed = [call for example in examples for call in example.calls]
    return weighing.weigh(needed, sources.width, features=features)


def abduce(sources: Sources, examples: Sequence[CompiledExample], measure: Measure) -> Abduced:
    """Choose targets for `examples` by `measure`."""
    joint = bool(measure.joint_slots)
    weighed = weigh(sources, examples, features=joint)
    weights = weighed.weights.detach()
    refuse_nan(weights, examples)
    batch = Batch([example.circuit for example in examples], weights.shape[1])
    truth = np.array([example.goal.target for example in examples])
    groups = _groups(examples) if joint else None
    evidence = Evidence(batch, weights, truth > 0, weighed.features, groups)
    targets = measure.choose(evidence)
    if truth.min() < 1:
        share = batch.per_slot(torch.as_tensor(truth).to(weights))
        targets = share * targets + (1 - share) * _given_false(evidence)
    return Abduced(examples, weighed, evidence, targets)


def _given_false(evidence: Evidence) -> Tensor:
    """The distribution of each slot's label over the worlds where its goal does not hold.

    A false goal has too many explanations to choose among, so every measure uses this.
    """
    total, marginals = evidence.expectation
    prior = evidence.weights.exp()
    odds = evidence.batch.per_slot(total.exp() / (-total.expm1()).clamp_min(1e-5))
    posterior = (prior + odds * (marginals.sum(1, keepdim=True) * prior - marginals)).clamp_min(0)
    return posterior / posterior.sum(1, keepdim=True).clamp_min(1e-12)


def _groups(examples: Sequence[CompiledExample]) -> np.ndarray:
    """Slots are comparable if they are the same output of the same network."""
    numbers: dict[Any, int] = {}
    return np.array(
        [
            numbers.setdefault((weigher, index), len(numbers)) if isinstance(weigher, Model) else -1
            for example in examples
            for weigher, _, index in example.plan
        ],
        int,
    )
