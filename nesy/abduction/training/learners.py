"""Moving networks, classifiers and choice weights towards abduced targets."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from nesy.abduction.calls import Weighed
from nesy.ranks import Ranks
from nesy.errors import NesyError
from nesy.perception.estimators import EstimatorModel
from nesy.perception.models import TorchModel
from nesy.perception.sources import IMPOSSIBLE, Source, Sources

_WARM_UP = 0.05  # of the steps
_SMOOTHING = 0.1  # at the start; it fades to 0, so that the final probabilities are calibrated


class Learners:
    """Everything that one `fit` changes."""

    def __init__(
        self,
        sources: Sources,
        optimizer: torch.optim.Optimizer | Callable[[Any], torch.optim.Optimizer] | None,
        learning_rate: float | None,
        ranks: Ranks,
        window: int,
    ) -> None:
        self.ranks = ranks
        self.networks = [m.network for m in sources.models if isinstance(m, TorchModel)]
        self.estimators = [m for m in sources.models if isinstance(m, EstimatorModel)]
        self.choices = [source for source in sources.values() if source.learned]
        self.counts: dict[Source, deque[Tensor]] = defaultdict(lambda: deque(maxlen=window))
        """The expected label counts of each learned choice, over the last `window` steps."""
        groups = _trainable(self.networks)
        self.parameters = [parameter for group in groups for parameter in group]
        if not (self.parameters or self.estimators or self.choices):
            raise NesyError(
                "There is nothing to train: bind a network with trainable parameters, or declare "
                "a choice without weights."
            )
        self._peaks = [learning_rate or _rate(group) for group in groups] if not optimizer else []
        self.optimizer: torch.optim.Optimizer | None = None
        if isinstance(optimizer, torch.optim.Optimizer):
            self.optimizer = optimizer
        elif groups:
            self.optimizer = optimizer(self.parameters) if optimizer else _default(groups)
        ranks.share([tensor for net in self.networks for tensor in net.state_dict().values()])

    def update(self, weighed: Weighed | None, targets: Tensor | None, progress: float) -> None:
        """Take one step. `progress` runs from 0 to 1. A rank with no lesson still takes part."""
        if self.optimizer is not None:
            self._descend(weighed, targets, progress)
        if self.estimators or self.choices:
            self._count(weighed, targets)

    def end_epoch(self) -> None:
        for estimator in self.estimators:
            estimator.refit()
        self.ranks.average(
            [b for net in self.networks for b in net.buffers() if b.is_floating_point()]
        )

    def _descend(self, weighed: Weighed | None, targets: Tensor | None, progress: float) -> None:
        assert self.optimizer is not None
        self.optimizer.zero_grad()
        if weighed is not None and targets is not None and weighed.weights.requires_grad:
            # The loss is the mean cross entropy, whose gradient by the log weights is known.
            possible = weighed.weights > IMPOSSIBLE / 2
            even = possible * (targets.sum(1, keepdim=True) / possible.sum(1, keepdim=True))
            smoothed = targets.lerp(even, _SMOOTHING * max(0.0, 1 - progress / 0.8))
            weighed.weights.backward(smoothed.div_(-len(targets)))
        self.ranks.average_gradients(self.parameters)
        for group, peak in zip(self.optimizer.param_groups, self._peaks, strict=False):
            group["lr"] = peak * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        self.optimizer.step()

    def _count(self, weighed: Weighed | None, targets: Tensor | None) -> None:
        """The M step of EM, for what has no gradient."""
        counts = {choice: torch.zeros(len(choice.labels)).double() for choice in self.choices}
        if weighed is not None and targets is not None:
            sizes = [
                len(c) * (1 if isinstance(w, Source) else w.outputs)
                for w, c in weighed.calls.items()
            ]
            totals = targets.new_zeros(sum(sizes), targets.shape[1])
            totals = totals.index_add_(0, weighed.places, targets).cpu().split(sizes)
            for (weigher, calls), total in zip(weighed.calls.items(), totals, strict=True):
                total = total[:, : len(weigher.labels)]
                if isinstance(weigher, EstimatorModel):
                    weigher.learn([c.key for c in calls], [c.inputs for c in calls], total)
                elif isinstance(weigher, Source) and weigher.learned:
                    counts[weigher] += total[0]
        self.ranks.average(list(counts.values()))
        for choice, count in counts.items():
            window = self.counts[choice]
            window.append(count)
            recent = torch.stack(list(window)).sum(0)
            # Until the window fills, the old weights stand in for what has not been seen.
            assert window.maxlen is not None and choice.weights is not None
            unseen = recent.sum() * (window.maxlen / len(window) - 1) + 1e-3
            recent += unseen * torch.tensor(choice.weights) + 1e-9
            choice.weights = (recent / recent.sum()).tolist()


def _trainable(networks: Iterable[torch.nn.Module]) -> list[list[torch.nn.Parameter]]:
    """The parameters of each network. One that networks share goes with the first."""
    seen: set[torch.nn.Parameter] = set()
    groups = []
    for network in networks:
        if group := [p for p in network.parameters() if p.requires_grad and p not in seen]:
            groups.append(group)
            seen.update(group)
    return groups


def _rate(parameters: list[torch.nn.Parameter]) -> float:
    """Adam moves every parameter about as far, so a larger network needs a smaller rate."""
    count = sum(p.numel() for p in parameters if not torch.nn.parameter.is_lazy(p))
    return min(2e-2, 1.2 / math.sqrt(count)) if count else 2e-3


def _default(groups: list[list[torch.nn.Parameter]]) -> torch.optim.Optimizer:
    return torch.optim.AdamW([{"params": group} for group in groups], betas=(0.9, 0.99), fused=True)
