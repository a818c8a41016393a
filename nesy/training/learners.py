"""Moving networks, classifiers and choice weights towards abduced targets."""

import math
import random
from collections import defaultdict, deque
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn.parameter import is_lazy

from nesy.distributed import ProcessGroup
from nesy.errors import NesyError
from nesy.inference.weighing import Weighed
from nesy.perception.estimators import EstimatorModel
from nesy.perception.modules import TorchModel
from nesy.perception.sources import IMPOSSIBLE, Source, Sources
from nesy.training.adam import AdamW
from nesy.training.options import Options
from nesy.training.probes import InitialFit
from nesy.training.schedule import Schedule

_CHOICE_WINDOW = 8_000  # examples that a choice's weights are estimated from
_SMALLEST = 3_600  # parameters; a network with fewer gets no higher rate


class Learners:
    """Everything that one `fit` changes."""

    def __init__(
        self,
        sources: Sources,
        options: Options,
        schedule: Schedule,
        group: ProcessGroup,
        initial: InitialFit,
        seed: int,
    ) -> None:
        self.group, self.schedule, self.initial = group, schedule, initial
        window = min(schedule.steps_an_epoch, math.ceil(_CHOICE_WINDOW / schedule.batch_size))
        self.networks = [m.network for m in sources.models if isinstance(m, TorchModel)]
        self.estimators = [m for m in sources.models if isinstance(m, EstimatorModel)]
        self.choices = [source for source in sources.values() if source.learned]
        self.counts: dict[Source, deque[Tensor]] = defaultdict(lambda: deque(maxlen=window))
        """The expected label counts of each learned choice, over the last `window` steps."""
        self._even = {c: c.weights for c in self.choices if _starts_even(c)}
        for choice in self._even:  # from equal weights, EM never tells hidden causes apart
            draws = random.Random(f"{seed} {choice.name}")
            choice.estimate([draws.uniform(1, 4) for _ in choice.labels])
        groups = _trainable([m.network for m in sources.models])
        self.parameters = [parameter for group in groups for parameter in group]
        if not (self.parameters or self.estimators or self.choices):
            raise NesyError(
                "There is nothing to train: bind a network with trainable parameters, or declare "
                "a choice without weights."
            )
        self._peaks, self._rate = [schedule.boost * _rate(g) for g in groups], options.learning_rate
        self.optimizer: torch.optim.Optimizer | AdamW | None = options.optimizer
        if self.optimizer is None:
            self.optimizer = AdamW(groups, self._peaks) if self.parameters else None
        elif not self.parameters:
            raise NesyError("An optimizer was given, but no network has trainable parameters.")
        elif callable(options.optimizer):
            self.optimizer = options.optimizer(self.parameters)
        group.broadcast([tensor for net in self.networks for tensor in net.state_dict().values()])

    def update(self, weighed: Weighed | None, targets: Tensor | None, step: int) -> None:
        """Take one step. A rank that has no examples still takes part."""
        if self.optimizer is not None:
            self._descend(weighed, targets, step)
        if self.estimators or self.choices:
            self._count(weighed, targets, step)

    def end_epoch(self, *, last: bool) -> None:
        for estimator in self.estimators:
            estimator.end_epoch(last=last)
        self.group.average(
            [b for net in self.networks for b in net.buffers() if b.is_floating_point()]
        )

    def _descend(self, weighed: Weighed | None, targets: Tensor | None, step: int) -> None:
        assert self.optimizer is not None
        self.optimizer.zero_grad()
        if weighed is not None and targets is not None and weighed.weights.requires_grad:
            # The mean cross entropy. Passing backward a gradient instead would import SymPy.
            possible = weighed.weights > IMPOSSIBLE / 2
            even = possible * (targets.sum(1, keepdim=True) / possible.sum(1, keepdim=True))
            # A smoothed network would itself explain the errors that a learned choice is to count.
            share = 0.0 if self.choices else max(self.initial.relative_loss)
            smoothed = targets.lerp(even, share * self.schedule.smoothing(step))
            (weighed.weights * smoothed.div_(-len(targets))).sum().backward()
        self.group.average_gradients(self.parameters)
        if isinstance(self.optimizer, AdamW):
            self.optimizer.rates = [
                (peak * share if self._rate is None else self._rate) * self.schedule.rate(step)
                for peak, share in zip(self._peaks, self.initial.relative_loss, strict=True)
            ]
        self.optimizer.step()

    def _count(self, weighed: Weighed | None, targets: Tensor | None, step: int) -> None:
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
        self.group.average(list(counts.values()))
        for choice, count in counts.items():
            window = self.counts[choice]
            window.append(count)
            if choice in self._even and step == 0 and not count.any():
                choice.weights = self._even[choice]  # no example may bear on it
            recent = torch.stack(list(window)).sum(0)
            # Until the window fills, the old weights stand in for what has not been seen.
            assert window.maxlen is not None and choice.weights is not None
            unseen = recent.sum() * (window.maxlen / len(window) - 1) + 1e-3
            recent += unseen * torch.tensor(choice.weights) + 1e-9
            choice.estimate(recent.tolist())


def _starts_even(choice: Source) -> bool:
    """Whether `choice` is a clause with `t(_)` that has not been trained."""
    free = {weight for at, weight in enumerate(choice.weights or ()) if at not in choice.fixed}
    return choice.kind == "learned" and len(free) == 1


def _trainable(networks: Iterable[object]) -> list[list[torch.nn.Parameter]]:
    """The parameters of each network. One that networks share goes with the first."""
    seen: set[torch.nn.Parameter] = set()
    groups = []
    for network in networks:
        own = network.parameters() if isinstance(network, torch.nn.Module) else ()
        groups.append([p for p in own if p.requires_grad and p not in seen and not is_lazy(p)])
        seen.update(groups[-1])
    return groups


def _rate(parameters: list[torch.nn.Parameter]) -> float:
    """Adam moves every parameter about as far, so a larger network needs a smaller rate."""
    return 1.2 / math.sqrt(max(_SMALLEST, sum(p.numel() for p in parameters)))
