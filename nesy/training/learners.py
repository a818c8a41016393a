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
from nesy.inference.calls import outputs
from nesy.inference.weighing import Weighed
from nesy.perception.estimators import EstimatorModel
from nesy.perception.models import Model
from nesy.perception.modules import TorchModel
from nesy.perception.sources import Source, Sources
from nesy.training.abducer import Abduced
from nesy.training.adam import AdamW
from nesy.training.balancing import balanced, smoothed
from nesy.training.feeds import Feed
from nesy.training.options import Options
from nesy.training.schedule import Schedule

_CHOICE_WINDOW = 8_000  # examples that a choice's weights are estimated from
_DECAY = 0.1  # of the default, whose longer runs would otherwise learn wrong observations by heart
_SMALLEST = (
    3_600  # parameters; a network with fewer gets no higher rate, and has no room to overfit
)


class Learners:
    """Everything that one `fit` changes."""

    def __init__(
        self,
        sources: Sources,
        options: Options,
        feed: Feed,
        schedule: Schedule,
        group: ProcessGroup,
        relative_loss: dict[Model, float],
    ) -> None:
        self.sources, self.group, self.schedule = sources, group, schedule
        self.relative_loss, self._measure = relative_loss, options.measure
        self._data, self.damping = feed.data, 1.0
        """A factor on the default rate."""
        window = min(feed.steps_an_epoch, math.ceil(_CHOICE_WINDOW / feed.batch_size))
        self.networks = [m.network for m in sources.models if isinstance(m, TorchModel)]
        self.estimators = [m for m in sources.models if isinstance(m, EstimatorModel)]
        self.choices = [source for source in sources.values() if source.learned]
        self.counts: dict[Source, deque[Tensor]] = defaultdict(lambda: deque(maxlen=window))
        """The expected label counts of each learned choice, over the last `window` steps."""
        self._even = {c: c.weights for c in self.choices if _starts_even(c)}
        for choice in self._even:  # from equal weights, EM never tells hidden causes apart
            draws = random.Random(f"{feed.seed} {choice.name}")
            choice.estimate([draws.uniform(1, 4) for _ in choice.labels])
        groups = _trainable([m.network for m in sources.models])
        self.parameters = [parameter for group in groups for parameter in group]
        if not (self.parameters or self.estimators or self.choices):
            raise NesyError(
                "There is nothing to train: bind a network with trainable parameters, or declare "
                "a choice without weights."
            )
        self._peaks, self._rate = [feed.boost * _rate(g) for g in groups], options.learning_rate
        self.optimizer: torch.optim.Optimizer | AdamW | None = options.optimizer
        if self.optimizer is None:
            # Like smoothing, it would leave a network unsure where a choice is to count errors.
            roomy = sum(map(torch.numel, self.parameters)) > _SMALLEST
            decay = _DECAY if options.measure.balanced and roomy and not self.choices else 0.01
            self.optimizer = AdamW(groups, self._peaks, decay) if self.parameters else None
        elif not self.parameters:
            raise NesyError("An optimizer was given, but no network has trainable parameters.")
        elif callable(options.optimizer):
            self.optimizer = options.optimizer(self.parameters)
        group.broadcast([tensor for net in self.networks for tensor in net.state_dict().values()])

    def gradient(self, abduced: Abduced, step: int) -> Tensor:
        """What to ascend, by the log weights: the abduced targets, as the measure adjusts them."""
        # A smoothed network would itself explain the errors that a learned choice is to count.
        share = 0.0 if self.choices else max(self.relative_loss.values(), default=0.0)
        smoothing = share * self.schedule.smoothing(step)
        if self._measure.hard:
            return smoothed(abduced.evidence, abduced.targets, smoothing)
        if self._measure.balanced and self.parameters and not self._data.estimated:
            return balanced(abduced.evidence, abduced.targets, smoothing)
        return abduced.targets

    def end_epoch(self, *, last: bool) -> None:
        for estimator in self.estimators:
            estimator.end_epoch(last=last)
        self.group.average(
            [b for net in self.networks for b in net.buffers() if b.is_floating_point()]
        )

    def descend(self, weighed: Weighed | None, gradient: Tensor | None, rate: float) -> None:
        """Take one step, at a share of the peak `rate`. A rank with no examples takes part too."""
        if self.optimizer is None:
            return
        self.optimizer.zero_grad()
        if weighed is not None and gradient is not None and weighed.weights.requires_grad:
            # Passing backward a gradient instead would import SymPy.
            (weighed.weights * (gradient / -len(gradient))).sum().backward()
        self.group.average_gradients(self.parameters)
        if isinstance(self.optimizer, AdamW):
            self.optimizer.rates = [
                rate * (peak * share * self.damping if self._rate is None else self._rate)
                for peak, share in zip(self._peaks, self.relative_loss.values(), strict=True)
            ]
        self.optimizer.step()

    def note(self, weighed: Weighed | None, targets: Tensor | None) -> dict[Source, Tensor]:
        """Give the classifiers their targets, and return each learned choice's label counts."""
        counts = {choice: torch.zeros(len(choice.labels)).double() for choice in self.choices}
        if weighed is not None and targets is not None and (self.estimators or self.choices):
            sizes = [len(calls) * outputs(weigher) for weigher, calls in weighed.calls.items()]
            totals = targets.new_zeros(sum(sizes), targets.shape[1])
            totals = totals.index_add_(0, weighed.places, targets).cpu().split(sizes)
            for (weigher, calls), total in zip(weighed.calls.items(), totals, strict=True):
                total = total[:, : len(weigher.labels)]
                if isinstance(weigher, EstimatorModel):
                    weigher.learn([c.key for c in calls], [c.inputs for c in calls], total)
                elif isinstance(weigher, Source) and weigher.learned:
                    counts[weigher] += total[0]
        return counts

    def estimate(self, counts: dict[Source, Tensor], step: int) -> None:
        """The M step of EM for the learned choices."""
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
