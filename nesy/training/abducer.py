"""The abductive half of a training step: from examples to targets for their slots."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from nesy.inference import weighing
from nesy.inference.batches import Batch, observed
from nesy.inference.weighing import Weighed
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
        likelihoods = observed(evidence.expectation.log_probability, evidence.truth)
        agreeing = sum(h == (goal.target >= 0.5) for h, goal in zip(holds, goals, strict=True))
        loss = -float(likelihoods.nan_to_num(neginf=0).mean())
        return {"loss": loss, "consistent": agreeing / len(goals)}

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


def evidence_of(
    sources: Sources,
    examples: Sequence[CompiledExample],
    weights: Tensor,
    features: Tensor | None = None,
) -> Evidence:
    """`examples` with the log `weights` of their slots."""
    refuse_nan(weights, examples)
    batch = Batch([example.circuit for example in examples], weights.shape[1])
    truth = np.array([example.goal.target for example in examples])
    return Evidence(batch, weights, truth, _groups(sources, examples), features)


def abduce(sources: Sources, examples: Sequence[CompiledExample], measure: Measure) -> Abduced:
    """Choose targets for `examples` by `measure`."""
    weighed = weigh(sources, examples, features=bool(measure.joint_slots))
    evidence = evidence_of(sources, examples, weighed.weights.detach(), weighed.features)
    return Abduced(examples, weighed, evidence, evidence.as_observed(measure.choose(evidence)))


def _groups(sources: Sources, examples: Sequence[CompiledExample]) -> np.ndarray:
    """Slots are comparable if they are the same output of the same network."""
    starts = accumulate((model.outputs for model in sources.models), initial=0)
    firsts: dict[Any, int] = dict(zip(sources.models, starts, strict=False))
    return np.array([firsts.get(w, -1) + at for each in examples for w, _, at in each.plan], int)
