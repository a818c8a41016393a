"""Noticing that training has failed: by numbers that are not finite, or by a constant output."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.parameter import is_lazy

from nesy.distributed import ProcessGroup
from nesy.errors import NesyError
from nesy.inference.weighing import weigh
from nesy.perception.models import Model
from nesy.perception.modules import TorchModel
from nesy.perception.sources import Sources
from nesy.percepts import Percept
from nesy.terms import subterms
from nesy.training.examples import CompiledExample
from nesy.training.modes import modes

Batches = Iterable[Sequence[CompiledExample]]


class NotFiniteError(NesyError):
    """Training met NaN or infinity."""


def refuse_nan(weights: Tensor, examples: Sequence[CompiledExample]) -> None:
    """Stop if the log weights of the slots of `examples` hold NaN."""
    if len(weights) and math.isnan(weights.max()):
        # Batch normalisation spreads one percept's NaN over its batch, so look at the percepts.
        owners = [example for example in examples for _ in example.plan]
        first = _not_finite([examples]) or owners[int(weights.isnan().any(1).nonzero()[0])]
        raise NotFiniteError(
            f"A network gave NaN for example {first.position}. Check its percepts for NaN or "
            "infinity, or lower the learning_rate."
        )


class Rollback:
    """A copy of what training changes, to go back to if any of it stops being finite."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._keep()

    def check(self) -> None:
        """Stop if the state is no longer finite, and otherwise keep it."""
        if self._spoilt():
            raise NotFiniteError
        self._keep()

    @contextmanager
    def guarding(self, batches: Batches) -> Iterator[None]:
        """However the block ends, leave the state finite. `batches` are searched for the cause."""
        try:
            yield
        except BaseException as error:
            if not self._spoilt():
                raise
            self._restore()
            if not isinstance(error, NotFiniteError):
                raise
            culprit = _not_finite(batches)
            cause = "Lower the learning_rate, or scale the percepts down."
            if culprit is not None:
                cause = f"A percept of example {culprit.position} holds NaN or infinity."
            raise NotFiniteError(
                "Training carried NaN or infinity into a network, so it has been put back as it "
                f"was at most an epoch before. {cause}"
            ) from None

    def _tensors(self) -> dict[Any, Tensor]:
        return {
            (model, name): tensor.detach()
            for model in self._sources.models
            if isinstance(model, TorchModel)
            for name, tensor in chain(
                (pair for pair in model.network.named_parameters() if pair[1].requires_grad),
                model.network.named_buffers(),
            )
            if not (is_lazy(tensor) or tensor.is_sparse)
        }

    def _keep(self) -> None:
        tensors = self._tensors()
        self._kept = {key: tensor.to("cpu", copy=True) for key, tensor in tensors.items()}
        self._choices = {source: source.weights for source in self._sources.values()}

    def _spoilt(self) -> bool:
        """A tensor that was not finite to begin with, such as a mask, does not count."""
        weights = (weight for source in self._choices for weight in source.weights or ())
        return not all(map(math.isfinite, weights)) or any(
            not tensor.isfinite().all() and key in self._kept and self._kept[key].isfinite().all()
            for key, tensor in self._tensors().items()
        )

    def _restore(self) -> None:
        for key, tensor in self._tensors().items():
            if key in self._kept and tensor.shape == self._kept[key].shape:
                tensor.copy_(self._kept[key])
        for source, weights in self._choices.items():
            source.weights = weights


def constant_outputs(sources: Sources, batches: Batches, group: ProcessGroup) -> list[str]:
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


def _not_finite(batches: Batches) -> CompiledExample | None:
    """The first example that gives a network NaN or infinity."""
    for example in chain.from_iterable(batches):
        for part in subterms([list(call.inputs) for call in example.calls]):
            value = part.value if isinstance(part, Percept) else part
            if isinstance(value, Tensor):
                value = value.detach().cpu().double().to_dense().numpy()
            real = isinstance(value, float) or (
                isinstance(value, np.ndarray) and value.dtype.kind == "f"
            )
            if real and not np.isfinite(value).all():
                return example
    return None
