"""Judging the networks with no labels: against chance, and by the labels that they give."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from nesy.distributed import ProcessGroup
from nesy.inference.batches import observed
from nesy.inference.calls import Call, Calls
from nesy.perception.models import Model
from nesy.perception.sources import Sources
from nesy.training.abducer import evidence_of
from nesy.training.balancing import blind
from nesy.training.consistency import Evidence
from nesy.training.examples import CompiledExample

_SURE = 2.0  # standard errors
_A_LABEL = 5  # percepts; among fewer, an unused label means nothing
_WORST = 30.0  # the loss of one example that a network rules out, for each of its slots


class Gain(NamedTuple):
    """Mean negative log likelihoods of an example, less what even the truth would lose."""

    loss: float
    chance: float
    """The loss of blind networks: with their mean output, or an even one if that does better."""
    error: float
    """The standard error of the difference."""

    @property
    def mean(self) -> float:
        return self.chance - self.loss

    @property
    def beats_chance(self) -> bool:
        """Surely, if only a little."""
        return self.mean > max(_SURE * self.error, 0.01 * abs(self.chance), 1e-6)

    @property
    def at_chance(self) -> bool:
        """Whether the gain is surely too small to be of use. Few examples may show neither."""
        return self.poor and self.mean + _SURE * self.error < 0.05 * abs(self.chance)

    @property
    def poor(self) -> bool:
        return self.loss > max(0.2 * abs(self.chance) + 1e-3, 0.01)


def gain(evidence: Evidence, counts: np.ndarray | None = None) -> Gain:
    """How much better than chance the weights of `evidence` fit. Each example has `counts`."""
    own = _losses(evidence)
    chance = min(map(_losses, blind(evidence)), key=np.sum)
    error = (chance - own).std(ddof=1) / math.sqrt(len(own)) if len(own) > 1 else math.inf
    loss, guess = (float(np.average(each, weights=counts)) for each in (own, chance))
    return Gain(loss, guess, float(error))


def measure_gain(
    sources: Sources,
    examples: Sequence[CompiledExample],
    group: ProcessGroup,
    only: Model | None = None,
) -> Gain:
    """The `gain` of the networks as they are, or of `only` one, as a mean over the ranks."""
    found = Gain(0.0, 0.0, 0.0)
    if calls := [call for example in examples for call in example.calls]:
        evidence = evidence_of(sources, examples, read(sources, calls))
        if only is not None:
            own = [call.weigher is only for call in calls]
            evidence = replace(evidence, groups=np.where(own, evidence.groups, -1))
        found = gain(evidence)
    figures = torch.tensor(found, dtype=torch.float32)
    group.average([figures])
    return Gain(*figures.tolist())


def read(sources: Sources, calls: Sequence[Call]) -> Tensor:
    """The log weights of `calls` in evaluation mode, on the CPU."""
    runs = Calls(sources)
    return torch.from_numpy(runs.infer(runs.number(calls)))


def _losses(evidence: Evidence) -> np.ndarray:
    truth = torch.from_numpy(evidence.truth)
    least = -torch.xlogy(truth, truth) - torch.xlogy(1 - truth, 1 - truth)
    losses = -observed(evidence.expectation.log_probability, evidence.truth) - least
    return np.minimum(losses.numpy(), _WORST * evidence.batch.sizes)


class Usage(NamedTuple):
    """The labels that one network gives to some percepts."""

    constant: bool
    """Whether each output has one label for all, though the percepts are several."""
    unused: list[Any]


def usage(
    sources: Sources,
    models: Sequence[Model],
    batches: Iterable[Sequence[CompiledExample]],
    group: ProcessGroup,
    *,
    every_label: bool,
) -> dict[Model, Usage]:
    """`batches` are read until no network is constant, or until each has given `every_label`."""
    given: dict[Any, set[tuple[int, int]]] = defaultdict(set)  # each output with each label
    inputs: dict[Any, set[Any]] = defaultdict(set)

    def varies(model: Model) -> bool:
        return len(given[model]) > len(dict(given[model]))

    def cleared(model: Model) -> bool:
        complete = len({label for _, label in given[model]}) == len(model.labels)
        return varies(model) and (complete or not every_label)

    for examples in batches if models else ():
        uses = [(c, each.goal) for each in examples for c in each.calls if c.weigher in models]
        likeliest = read(sources, [call for call, _ in uses]).argmax(1).tolist()
        for (call, goal), label in zip(uses, likeliest, strict=True):
            given[call.weigher].add((call.output, label))
            if len(inputs[call.weigher]) < _A_LABEL * len(call.weigher.labels):
                inputs[call.weigher].add((call.key, goal.pattern))  # all rows may hold one buffer
        if inputs and all(map(cleared, inputs)):
            break
    found = {}
    for model in models:
        used = group.union({label for _, label in given[model]})
        enough = group.any(len(inputs[model]) >= _A_LABEL * len(model.labels))
        unused = [label for at, label in enumerate(model.labels) if enough and at not in used]
        constant = not group.any(varies(model)) and group.any(len(inputs[model]) > 1)
        found[model] = Usage(constant, unused)
    return found
