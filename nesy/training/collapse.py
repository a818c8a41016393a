"""Noticing a network that has collapsed: it gives every percept the same label."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import torch

from nesy.distributed import ProcessGroup
from nesy.inference.weighing import weigh
from nesy.perception.models import Model
from nesy.perception.modules import TorchModel
from nesy.perception.sources import Sources
from nesy.training.examples import CompiledExample
from nesy.training.modes import modes


def constant_outputs(
    sources: Sources, batches: Iterable[Sequence[CompiledExample]], group: ProcessGroup
) -> list[str]:
    """A note for each trained network that gives the same label to every percept in `batches`."""
    trained = [model for model in sources.models if len(model.labels) > 1 and _trains(model)]
    labels: dict[Model, set[tuple[int, int]]] = defaultdict(set)  # each output with each label
    inputs: dict[Model, set[Any]] = defaultdict(set)

    def varies(model: Model) -> bool:
        return len(labels[model]) > len(dict(labels[model]))

    for examples in batches:
        uses = [(c, each.goal) for each in examples for c in each.calls if c.weigher in trained]
        calls = [call for call, _ in uses]
        with modes(sources, training=False), torch.no_grad():
            likeliest = weigh(calls, sources.width).weights.argmax(1).tolist() if calls else []
        for (call, goal), label in zip(uses, likeliest, strict=True):
            assert isinstance(call.weigher, Model)
            labels[call.weigher].add((call.output, label))
            inputs[call.weigher].add((call.key, goal.pattern))  # all rows may hold one buffer
        if not trained or (inputs and all(map(varies, inputs))):
            break
    return [
        f"The network of {model.name} gives every training percept the same label, so it has "
        "learned nothing about them. Check that the percepts differ and that the examples call "
        "for several labels, then try more epochs, another seed or labelled=."
        for model in trained
        if not group.any(varies(model)) and group.any(len(inputs[model]) > 1)
    ]


def _trains(model: Model) -> bool:
    if isinstance(model, TorchModel):
        return any(parameter.requires_grad for parameter in model.network.parameters())
    return True
