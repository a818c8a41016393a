"""Keeping NaN and infinity out of the networks, and naming the example that brought them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
from torch import Tensor
from torch.nn.parameter import is_lazy

from nesy.errors import NesyError
from nesy.perception.modules import TorchModel
from nesy.perception.sources import Sources
from nesy.percepts import Percept
from nesy.terms import subterms
from nesy.training.examples import CompiledExample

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
