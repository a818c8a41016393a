"""Torch modules as perception."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from nesy.errors import NesyError
from nesy.perception.images import Preprocessing
from nesy.perception.models import Inputs, Model, Prediction
from nesy.perception.networks import Network
from nesy.perception.signature import IMPOSSIBLE, Signature


class TorchModel(Model):
    """A torch module that gives logits, or probabilities if it ends in a softmax."""

    network: nn.Module

    def __init__(self, network: nn.Module, signature: Signature) -> None:
        super().__init__(network, signature)
        self._gives_logits = False
        self._in_use = threading.RLock()
        self._shapes = [
            (self.outputs, len(self.labels)),
            (*map(len, signature.indexes), len(self.labels)),
            (self.outputs * len(self.labels),),
        ]
        if isinstance(network, Network) and len(shape := network.config.get("shape", ())) == 3:
            mode = "RGB" if shape[0] == 3 else "L"
            self.collate.preprocessing = Preprocessing((shape[1], shape[2]), mode)

    @staticmethod
    def accepts(network: Any) -> bool:
        return isinstance(network, nn.Module)

    def read(self, inputs: Inputs, *, features: bool = False) -> Prediction:
        parameter = next(self.network.parameters(), None)
        dtype = None if parameter is None else parameter.dtype
        batches = [self.collate(column, dtype) for column in zip(*inputs, strict=True)]
        if parameter is not None:
            batches = [b.to(parameter.device) if isinstance(b, Tensor) else b for b in batches]
        if not features:
            return Prediction(self._weights(self._run(batches), len(inputs)), None)
        with _inputs_of_linear_layers(self.network) as seen:
            output = self._run(batches)
        weights = self._weights(output, len(inputs))
        if self.features is not None:
            return Prediction(weights, self._per_output(self._own_features(batches, len(inputs))))
        usable = [tensor for tensor in seen if len(tensor) == len(inputs)]
        return Prediction(weights, self._per_output(usable[-1] if usable else output))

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

    def _weights(self, output: Tensor, calls: int) -> Tensor:
        if output.shape[:1] != (calls,) or output.shape[1:] not in self._shapes:
            raise NesyError(
                f"The network of {self.name} gave an output of shape {list(output.shape)} for a "
                f"batch of {calls}. With its {len(self.labels)} labels it needs "
                f"{[calls, *self._shapes[1]]}."
            )
        scores = output.reshape(-1, len(self.labels))
        scores = scores if scores.dtype == torch.float64 else scores.float()
        if not self._gives_logits and self._are_probabilities(scores.detach()):
            return scores.clamp_min(torch.finfo(scores.dtype).tiny).log()
        return scores.log_softmax(1).clamp_min(IMPOSSIBLE)

    def _are_probabilities(self, scores: Tensor) -> bool:
        """Logits do not sum to 1 by chance, unless they are a one-hot code passed through."""
        self._gives_logits = bool((scores < 0).any() or ((scores.sum(1) - 1).abs() > 1e-2).any())
        return not self._gives_logits and (
            bool(((scores > 0) & (scores < 1)).any())
            or any(isinstance(module, nn.Softmax) for module in self.network.modules())
        )


@contextmanager
def _inputs_of_linear_layers(network: nn.Module) -> Iterator[list[Tensor]]:
    """Collect them in the order of use. The last is the paper's penultimate layer."""
    seen: list[Tensor] = []
    hooks = [
        module.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
        for module in network.modules()
        if isinstance(module, nn.Linear)
    ]
    try:
        yield seen
    finally:
        for hook in hooks:
            hook.remove()
