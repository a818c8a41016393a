"""Finding the labels that the training examples cannot tell apart.

Swapping two labels of a network is a symmetry if it leaves every example's probability as it was,
whatever the weights. That probability is a polynomial in the weights, so a test at one random
point decides it.
"""

from collections.abc import Sequence
from typing import Any

import torch

from nesy.abduction.batches import Batch
from nesy.abduction.training.lessons import Lesson, Lessons
from nesy.perception.models import Model

_SLOTS_AT_ONCE = 4_000


def interchangeable(lessons: Lessons, taught: Sequence[Lesson]) -> dict[str, list[list[Any]]]:
    """For each network's predicate, the sets of labels that may be swapped in all of `taught`."""
    distinct = list({each.explained: each for each in taught}.values())
    models = {w: None for each in distinct for w, _, _ in each.plan if isinstance(w, Model)}
    alike = {model: [list(range(len(model.labels)))] for model in models}
    step = max(1, _SLOTS_AT_ONCE // max(1, *(len(each.plan) for each in distinct[:50]), 1))
    for at in range(0, len(distinct), step):
        if not any(alike.values()):
            break
        for model, sets in alike.items():
            alike[model] = _refined(lessons, distinct[at : at + step], model, sets)
    return {
        model.name: [[model.labels[label] for label in labels] for labels in sets]
        for model, sets in alike.items()
        if sets
    }


def _refined(
    lessons: Lessons, some: Sequence[Lesson], model: Model, sets: list[list[int]]
) -> list[list[int]]:
    """Split `sets` into those that `some` lessons still cannot tell apart."""
    uniform = lessons.uniform_weights(some)
    batch = Batch([each.form for each in some], uniform.shape[1])
    own = torch.tensor([weigher is model for each in some for weigher, _, _ in each.plan])
    noise = torch.rand(
        uniform.shape, generator=torch.Generator().manual_seed(0), dtype=torch.double
    )
    weights = (uniform + noise).log_softmax(1)
    usual = batch.expect(weights).log_probability
    marginals = batch.expect(uniform).marginals[own]

    def swappable(a: int, b: int) -> bool:
        if not torch.allclose(marginals[:, a], marginals[:, b]):  # a cheap necessary condition
            return False
        swapped = weights.clone()
        swapped[own, a], swapped[own, b] = weights[own, b], weights[own, a]
        return torch.allclose(batch.expect(swapped).log_probability, usual, rtol=0, atol=1e-9)

    refined = []
    for labels in sets:
        while labels:
            same = [labels[0], *(label for label in labels[1:] if swappable(labels[0], label))]
            labels = [label for label in labels if label not in same]
            refined.append(same)
    return [labels for labels in refined if len(labels) > 1]
