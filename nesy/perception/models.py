"""What a neural predicate is bound to. To add a kind, subclass `Model` and list it in `wrap`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor

from nesy.errors import NesyError
from nesy.perception.collation import Collator
from nesy.perception.signature import SourceSignature

Inputs = Sequence[Sequence[Any]]
"""The inputs of each of several calls."""
Features = Literal["first", "last"] | None
"""Which `Linear` layer's inputs are wanted as features, unless the user has a function for them."""


class Prediction(NamedTuple):
    weights: Tensor  # [calls * outputs, labels], in logs
    features: Tensor | None  # [calls * outputs, features], for the similarity measure


class Model:
    """A bound network, with what nesy needs to feed it and read it."""

    def __init__(self, network: Any, signature: SourceSignature) -> None:
        self.network, self.name = network, signature.name
        self.labels, self.outputs = signature.labels, signature.outputs
        self.collate = Collator(signature.name)
        self.features: Callable[..., Tensor] | None = None
        self.gives: str | None = None
        """Whether the network gives "logits" or "probabilities", if the user has said."""

    @staticmethod
    def accepts(network: Any) -> bool:
        """Whether `network` is of this kind."""
        raise NotImplementedError

    def configure(self, features: Any, preprocessing: Any, outputs: str | None = None) -> None:
        """Take the options of `kb.bind` that were given."""
        if outputs not in (None, "logits", "probabilities"):
            raise NesyError(f'outputs is "logits" or "probabilities", not {outputs!r}.')
        self.features, self.gives = features or self.features, outputs or self.gives
        if preprocessing is not None:
            self.collate.preprocessing, self.collate.provisional = preprocessing, None

    def reading(self) -> dict[str, Any]:
        """How the network's outputs are read, as fields of a saved model."""
        return {"outputs": self.gives}

    def read_as(self, saved: Mapping[str, Any]) -> None:
        """Take over a saved `reading`. Format 1 has none of its fields."""
        self.configure(None, None, saved.get("outputs"))

    def read(self, inputs: Inputs, *, features: Features = None) -> Prediction:
        """The log probabilities of the labels, for all of `inputs` in one batch."""
        before = self.collate.seen, self.collate.preprocessing
        try:
            return self._read(inputs, features)
        except NesyError:  # percepts that the network refused say nothing of those that it takes
            self.collate.seen, self.collate.preprocessing = before
            raise

    def _read(self, inputs: Inputs, features: Features) -> Prediction:
        raise NotImplementedError

    @contextmanager
    def mode(self, *, training: bool) -> Iterator[None]:
        """Put the network in training or evaluation mode for a while."""
        yield

    def _own_features(self, batches: list[Any], calls: int) -> Tensor:
        assert self.features is not None
        with torch.no_grad():
            found = torch.as_tensor(self.features(*batches))
        if found.shape[:1] != (calls,):
            raise NesyError(
                f"The feature function of {self.name} gave shape {list(found.shape)} for a batch "
                f"of {calls}."
            )
        return found

    def _per_output(self, features: Tensor) -> Tensor:
        """Features of [calls, ...] as [calls * outputs, features]."""
        features = features.detach().float()
        if features.dim() > 2 and features.shape[1:-1].numel() == self.outputs:
            return features.flatten(0, -2)
        return features.reshape(len(features), -1).repeat_interleave(self.outputs, 0)
