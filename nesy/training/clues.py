"""Starting from the few percepts that an observation says something about by themselves.

In a long sum, only the leading digits are such *clues*: any other digit could be anything, given
the right partner. To an untrained network the rest are noise, which drowns the clues, so training
begins with the clues alone. Labelled percepts are clues too: unless they come first, the many other
examples may settle on a renaming of the labels, and outvote them.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from nesy.inference.batches import Batch
from nesy.inference.calls import Call
from nesy.inference.weighing import weigh
from nesy.perception.sources import IMPOSSIBLE
from nesy.training.examples import CompiledExample, TrainingSet
from nesy.training.learners import Learners
from nesy.training.modes import modes
from nesy.training.probes import informative
from nesy.training.schedule import PERCEPTS_A_STEP

_STEPS = 100
_AT_ONCE = 256  # calls
_RULED_OUT = -5.0  # the log chance of a label that a clue forbids; networks make mistakes
_ENOUGH = 2_000
_MOST_SLOTS = 100_000  # looked through


class Clues:
    """The clues in `batches`: each one's call, and the log chance of its labels."""

    def __init__(
        self, data: TrainingSet, batches: Iterable[Sequence[CompiledExample]], learners: Learners
    ) -> None:
        self._sources, self._learners = data.reasoner.sources, learners
        self._calls, self._allowed = _clues(data, batches)

    def learn(self) -> None:
        """Take the first steps, on the clues alone."""
        steps = range(min(_STEPS, self._learners.schedule.planned // 4))
        self._train(self._calls, lambda weights, at: weights + self._prior(at).to(weights), steps)

    def rename(self, some: Sequence[CompiledExample]) -> None:
        """Retrain a network that has found the classes but misnamed them, as by adding 5 to each.

        The clues suggest the names, which are taken if they cut the loss on `some` by a tenth.
        """
        from scipy.optimize import linear_sum_assignment

        calls = [call for example in some for call in example.calls]
        for model in self._sources.models:
            own = [at for at, call in enumerate(self._calls) if call.weigher is model]
            order = np.arange(self._sources.width)
            if own:
                labels = len(model.labels)
                chances = self._read([self._calls[at] for at in own]).exp()[:, :labels]
                fit = self._prior(own)[:, :labels].clamp_min(_RULED_OUT).T.to(chances) @ chances
                order[:labels] = linear_sum_assignment(fit.numpy(force=True), maximize=True)[1]
            renamed, better = torch.zeros(0), False
            if calls and (np.diff(order) != 1).any():
                weights = self._read(calls)
                mine = torch.tensor(
                    [call.weigher is model for call in calls], device=weights.device
                )
                renamed = torch.where(mine[:, None], weights[:, order], weights)
                batch = Batch([example.circuit for example in some], len(order))
                old, new = (batch.expect(w).log_probability.sum() for w in (weights, renamed))
                better = bool(new > 0.9 * old)
            if self._learners.group.any(better):
                at_full_rate = [self._learners.schedule.planned // 10] * _STEPS
                self._train(calls if better else [], partial(_rows, renamed), at_full_rate)

    def _prior(self, places: Sequence[int]) -> Tensor:
        return torch.stack([self._allowed[at] for at in places])

    def _read(self, calls: Sequence[Call]) -> Tensor:
        with modes(self._sources, training=False), torch.no_grad():
            parts = (calls[at : at + _AT_ONCE] for at in range(0, len(calls), _AT_ONCE))
            return torch.cat([weigh(part, self._sources.width).weights.float() for part in parts])

    def _train(
        self,
        calls: Sequence[Call],
        scores: Callable[[Tensor, list[int]], Tensor],
        steps: Iterable[int],
    ) -> None:
        """Step on random `calls`. `scores` maps their weights and places to the targets' logits."""
        for step in steps:
            weighed = targets = None
            if calls:
                chosen = torch.randperm(len(calls))[:PERCEPTS_A_STEP].tolist()
                weighed = weigh([calls[at] for at in chosen], self._sources.width)
                targets = scores(weighed.weights.detach(), chosen).softmax(1)
            self._learners.update(weighed, targets, step)


def _rows(table: Tensor, like: Tensor, places: list[int]) -> Tensor:
    return table[places].to(like)


def _clues(
    data: TrainingSet, batches: Iterable[Sequence[CompiledExample]]
) -> tuple[list[Call], list[Tensor]]:
    """Each clue's call, and the log chance of its labels when nothing else is known."""
    calls: list[Call] = []
    allowed: list[Tensor] = []
    slots = 0
    for batch in batches:
        if some := [example for example in batch if example.plan and example.goal.target == 1]:
            even = data.uniform_weights(some)
            marginals = Batch([each.circuit for each in some], even.shape[1]).expect(even).marginals
            every = [call for example in some for call in example.calls]
            found = informative(every, even, marginals)
            calls += [every[at] for at in found]
            allowed += marginals[found].log().clamp_min(IMPOSSIBLE)
            slots += len(every)
        if len(calls) >= _ENOUGH or slots >= _MOST_SLOTS:
            break
    return calls, allowed
