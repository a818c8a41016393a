"""Telling whether a torch module gives logits or probabilities.

The answer belongs to the module, not to the percepts that it happens to read. A module gives
probabilities if its scores are distributions whatever its inputs and weights, so scores that look
like a distribution are put to the test once, on random inputs under random weights. A module that
hands on numbers which it did not make cannot be tested. Its first scores decide, and if later ones
contradict them, the user is asked.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional as F
from torch.nn.parameter import is_lazy

from nesy.errors import NesyError
from nesy.perception.networks import Network
from nesy.perception.signature import IMPOSSIBLE

_ROUGHLY = 1e-2  # how far from 1 probabilities may sum, in half precision or rounded by a person
_BY_CHANCE = 0.05  # far more than the share of rows of logits that happen to be distributions


class Scores:
    """Turns the scores of one module into log weights."""

    def __init__(self, network: nn.Module, name: str, labels: int) -> None:
        self._network, self._name, self._labels, self._single = network, name, labels, False
        self._kinds = dict.fromkeys((False, True), "logits") if isinstance(network, Network) else {}
        """For evaluation and for training mode: "logits", "probabilities", or "data" if the module
        cannot be tested."""
        self.data: str | None = None
        """What such a module has handed on so far: "logits" or "probabilities"."""

    def log_weights(self, scores: Tensor, batches: list[Any], declared: str | None) -> Tensor:
        """`scores`, [slots, labels], are what the module gave for `batches`.

        The one score of a neural fact is the probability or the logit of true.
        """
        self._single = scores.shape[1] < self._labels
        scores = self._rows(scores)
        kind = declared or self._kinds.get(self._network.training) or self._decide(scores, batches)
        kind = self._kind_of_data(scores.detach()) if kind == "data" else kind
        exact = scores if scores.dtype == torch.float64 else scores.float()
        if kind == "logits":
            exact = F.pad(exact[:, 1:], (1, 0)) if self._single else exact
            return exact.log_softmax(1).clamp_min(IMPOSSIBLE)
        if (wrong := _no_distribution(scores.detach())).any():
            raise self._contradiction("probabilities", scores[wrong][0])
        return exact.clamp_min(torch.finfo(exact.dtype).tiny).log()

    def _rows(self, scores: Tensor) -> Tensor:
        """[slots, labels]. A single score from 0 to 1 becomes a distribution."""
        rows = scores.reshape(-1, 1 if self._single else self._labels)
        return torch.cat([1 - rows, rows], 1) if self._single else rows

    def _kind_of_data(self, scores: Tensor) -> str:
        telling = scores[scores.amax(1) > scores.amin(1)]  # equal scores read alike both ways
        if not len(telling):
            return "logits"
        if self.data == "probabilities":
            return self.data
        chances = _written_as_chances(telling)
        if self.data is None and chances.any() and not _no_distribution(telling).any():
            self.data = "probabilities"
        elif chances.float().mean() > _BY_CHANCE:
            raise self._contradiction("logits", telling[chances][0])
        self.data = self.data or "logits"
        return self.data

    def _contradiction(self, kind: str, row: Tensor) -> NesyError:
        return NesyError(
            f"The network of {self._name} is read as giving {kind}, but it gave "
            f"{[round(score, 4) for score in row.tolist()]!s:.80}. Say which it gives: "
            f'kb.bind({self._name!r}, network, outputs="logits") or outputs="probabilities".'
        )

    def _decide(self, scores: Tensor, batches: list[Any]) -> str:
        mode, wrong = self._network.training, _no_distribution(scores.detach())
        if wrong.any() and any(each.requires_grad for each in self._network.parameters()):
            self._kinds[mode] = "logits"
        elif not (wrong | scores.isnan().any(1)).all():
            self._kinds[mode] = self._test(batches)
            last = [*self._network.modules()][-1]  # if scripted, it has only its class's name
            if getattr(last, "original_name", type(last).__name__) == "Softmax" and not wrong.any():
                self.data = "probabilities"
        return self._kinds.get(mode, "data")

    @torch.no_grad()
    def _test(self, batches: list[Any]) -> str:
        network, generator = self._network, torch.Generator().manual_seed(0)

        def noise(like: Tensor) -> Tensor:
            """From 1 to 2, so that no row of it is a distribution."""
            return (1 + torch.rand(like.shape, generator=generator, device="cpu")).to(like)

        floats = [isinstance(b, Tensor) and b.is_floating_point() for b in batches]
        inputs = tuple(noise(b) if real else b for b, real in zip(batches, floats, strict=True))
        weights = {
            name: each + (3 if self._single else 0.01) * noise(each)  # a logit must leave 0 to 1
            for name, each in network.named_parameters()
            if each.requires_grad and not is_lazy(each)
        }
        if not (weights or any(floats)):
            return "data"  # such as a table that is looked up by number or by text
        buffers = {name: each.clone() for name, each in network.named_buffers()}
        try:
            with torch.random.fork_rng(devices=[]):
                output = functional_call(network, weights | buffers, inputs)
            scores = self._rows(getattr(output, "logits", output))
        except Exception:  # a user's module may refuse such inputs in any way
            return "data"
        if not _no_distribution(scores).any():
            return "probabilities"
        given = (b.to(scores) for b, real in zip(inputs, floats, strict=True) if real)
        passed_on = next(network.parameters(), None) is None and any(
            torch.isin(scores[:, self._single :], b).all() for b in given
        )
        return "data" if passed_on else "logits"


def _no_distribution(scores: Tensor) -> Tensor:
    """[slots]: whether a row is plainly no distribution. One with NaN is refused elsewhere."""
    return (scores < 0).any(1) | ((scores.float().sum(1) - 1).abs() > _ROUGHLY * 1.001)


def _written_as_chances(scores: Tensor) -> Tensor:
    """[slots]: whether a row is fractions that sum to 1, as nearly as their precision allows."""
    precise = scores.element_size() > 2
    scores = scores.float()
    rounded = ((scores.round(decimals=4) - scores).abs() < 1e-7).all(1)
    exact = (scores.sum(1) - 1).abs() < (1e-5 if precise else _ROUGHLY)
    return ~_no_distribution(scores) & (exact | rounded) & (scores.frac() != 0).any(1)
