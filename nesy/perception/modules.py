"""Torch modules as perception."""

import itertools
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from torch import Tensor, nn

from nesy.errors import NesyError
from nesy.perception.models import Features, Inputs, Model, Prediction
from nesy.perception.networks import Network
from nesy.perception.scores import Scores
from nesy.perception.signature import SourceSignature


class TorchModel(Model):
    """A torch module that gives logits or probabilities."""

    network: nn.Module

    def __init__(self, network: nn.Module, signature: SourceSignature) -> None:
        super().__init__(network, signature)
        self._scores = Scores(network, signature.name, len(self.labels))
        self._is_fact = self.labels == ["false", "true"]
        self._in_use = threading.RLock()
        self._shapes = [
            (self.outputs, len(self.labels)),
            (*map(len, signature.indexes), len(self.labels)),
            (self.outputs * len(self.labels),),
        ]
        self.collate.expected = _expected_input(network)
        self.collate.scales_bytes = isinstance(network, Network)

    @staticmethod
    def accepts(network: Any) -> bool:
        return isinstance(network, nn.Module)

    def reading(self) -> dict[str, Any]:
        passed_on = self._scores.data if self._scores.data == "probabilities" else None
        return {"outputs": self.gives or passed_on}

    def _read(self, inputs: Inputs, features: Features) -> Prediction:
        network = self.network
        tensors = itertools.chain(network.parameters(), network.buffers())
        like = next((tensor for tensor in tensors if tensor.is_floating_point()), None)
        dtype = None if like is None else like.dtype
        columns = zip(*inputs, strict=True)
        batches = [self.collate(column, dtype, training=network.training) for column in columns]
        if like is not None:
            batches = [b.to(like.device) if isinstance(b, Tensor) else b for b in batches]
        with _inputs_of_linear_layers(network.modules() if features else ()) as seen:
            output = self._run(batches)
        scores = self._per_slot(output, len(inputs))
        weights = self._scores.log_weights(scores, batches, self.gives)
        if not features:
            return Prediction(weights, None)
        if self.features is not None:
            found = self._own_features(batches, len(inputs))
        else:
            own = [tensor for tensor in seen if len(tensor) == len(inputs)] or [output]
            found = own[-1]
            if features == "first":  # further axes, such as tokens, may vary from batch to batch
                found = min(own, key=lambda tensor: tensor.dim() > 2)
                found = found.flatten(1, -2).mean(1) if found.dim() > 2 else found
        return Prediction(weights, self._per_output(found).to(weights.device))

    @contextmanager
    def mode(self, *, training: bool) -> Iterator[None]:
        with self._in_use:  # or one thread would switch dropout back on under another
            before = [(module, module.training) for module in self.network.modules()]
            self.network.train(training)
            try:
                yield
            finally:
                for module, was in before:
                    module.training = was

    def _run(self, batches: list[Any]) -> Tensor:
        try:
            output = self.network(*batches)
        except (RuntimeError, TypeError, ValueError, IndexError, AttributeError) as error:
            given = ", ".join(
                f"{str(b.dtype).removeprefix('torch.')} {list(b.shape)}"
                if isinstance(b, Tensor)
                else f"a list of {len(b)} {type(b[0]).__name__}, such as {b[0]!r:.60}"
                for b in batches
            )
            raise NesyError(f"The network of {self.name} failed on {given}: {error}") from error
        output = getattr(output, "logits", output)
        if not isinstance(output, Tensor):
            raise NesyError(
                f"The network of {self.name} gave a {type(output).__name__}, not a tensor."
            )
        return output

    def _per_slot(self, output: Tensor, calls: int) -> Tensor:
        if self._is_fact and output.numel() == calls * self.outputs:
            return output.reshape(-1, 1)  # the score of true
        if output.shape[:1] != (calls,) or output.shape[1:] not in self._shapes:
            raise NesyError(
                f"The network of {self.name} gave an output of shape {list(output.shape)} for a "
                f"batch of {calls}. With its {len(self.labels)} labels it needs "
                f"{[calls, *self._shapes[1]]}."
            )
        return output.reshape(-1, len(self.labels))


def _expected_input(network: nn.Module) -> tuple[int | None, ...]:
    """The (channels, height, width) or the (values,) of one percept, as far as `network` says."""
    if isinstance(network, Network):
        return tuple(network.config.get("shape", (3, None, None)))
    first = next((m for m in network.modules() if isinstance(m, nn.Conv2d | nn.Linear)), None)
    if isinstance(first, nn.Conv2d):
        return first.in_channels, None, None
    return () if first is None else (first.in_features,)


@contextmanager
def _inputs_of_linear_layers(modules: Iterable[nn.Module]) -> Iterator[list[Tensor]]:
    """Collect them in the order of use. The last is the paper's penultimate layer."""
    seen: list[Tensor] = []
    hooks = [
        module.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
        for module in modules
        if isinstance(module, nn.Linear)
    ]
    try:
        yield seen
    finally:
        for hook in hooks:
            hook.remove()
