"""Deciding when a run has converged, and what to do when it has failed.

The networks are judged with no labels, at the end of each cycle. A run that fits well is over. One
that still improves gets another cycle. One that has failed goes back to its best state, and has its
clusters labelled again.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

import torch

from nesy.perception.models import Model
from nesy.training.checkpoints import Snapshot, restore, snapshot
from nesy.training.checkups import Gain, measure_gain, usage
from nesy.training.cluster_labels import TEACHING_STEPS, label_clusters, teach
from nesy.training.examples import CompiledExample
from nesy.training.feeds import Feed, LoaderFeed
from nesy.training.learners import Learners

_LEAST_WITHHELD = 20  # examples, and at most a tenth of all
_FITTED, _POOR = 0.03, 0.2  # the loss, as a share of that by chance
_PROGRESS = 0.1  # the share of the loss that a cycle must save to earn another
_MOST_MENDS = 2
_ADVICE = "try more examples or epochs, another seed, or a few labelled percepts (labelled=)"


@dataclass
class _State:
    """What a checkpoint keeps."""

    proven: bool = False
    """Whether the networks have beaten chance on examples that they were not trained on."""
    best_gain: float = -math.inf
    loss: float = math.inf
    """At the end of the last cycle."""
    mends: int = 0
    damping: float = 1.0


class Convergence:
    """Watches one run. Only if it is `active` does it interfere."""

    def __init__(
        self, feed: Feed, learners: Learners, labelled: Sequence[CompiledExample], *, active: bool
    ) -> None:
        self._feed, self._learners, self._labelled = feed, learners, labelled
        self._schedule, self._group, self._sources = (
            learners.schedule,
            learners.group,
            learners.sources,
        )
        self._models = learners.trained
        self._active = active and bool(self._models)
        self.state = _State()
        self.best: Snapshot = {}, {}
        order, size = feed.shuffled(0, 0), feed.sample_size
        count = min(len(order) // 10, max(_LEAST_WITHHELD, size // 4))
        count *= count >= _LEAST_WITHHELD
        self._judged, self._fitted = order[:count], order[count : max(size, 2 * count)]
        # A network can learn noise by heart, so some examples wait until it has beaten chance.
        waiting = self._active and count and not isinstance(feed, LoaderFeed)
        self._prove(self._group.any(not waiting))

    def saved(self) -> dict[str, Any]:
        return asdict(self.state)

    def resume(self, saved: dict[str, Any], best: Snapshot) -> None:
        self.state, self.best = _State(**saved), best
        self._learners.damping = self.state.damping
        self._prove(self.state.proven)

    def begin(self) -> None:
        """Before the first step."""
        if self._active:
            self.best = snapshot(self._learners)
            shares = self._learners.relative_loss
            self._label_clusters([model for model in self._models if shares[model] == 1], 0.0)
            self._try_to_prove()

    def end_epoch(self, step: int) -> None:
        """It may mend the networks, and may extend the schedule."""
        schedule, state = self._schedule, self.state
        if not self._active:
            return
        self._try_to_prove()
        start, epoch = [0, *schedule.ends][-2], schedule.steps_an_epoch
        halfway = step - epoch < (start + schedule.steps) / 2 - epoch / 2 <= step < schedule.steps
        if step < schedule.steps and not (halfway and schedule.steps == schedule.most):
            return
        if schedule.ends == [step] == [schedule.most] and state.best_gain == -math.inf:
            return  # there is nothing to go back to, and no time to go on
        gain, lost, stuck = self._checkup()
        if not lost and gain.mean > state.best_gain:
            state.best_gain, self.best = gain.mean, snapshot(self._learners)
        mending = state.mends < _MOST_MENDS and step < schedule.most
        mending = mending and self._mend(lost, stuck, gain)
        state.mends += mending
        if step == schedule.steps:
            improving = _FITTED * abs(gain.chance) < gain.loss < (1 - _PROGRESS) * state.loss
            state.loss = math.inf if mending else gain.loss
            if step < schedule.most and (mending or (improving and state.proven)):
                schedule.extend()
            elif state.best_gain > (-math.inf if lost else gain.mean):
                restore(self._learners, *self.best)

    def problems(self, *, finished: bool) -> list[str]:
        """What the user must know of how the run ended, as sentences."""
        judged = finished and bool(self._models) and not self._feed.data.estimated
        gain = self._gain(self._sample()) if judged else Gain(0.0, 0.0, 0.0)
        everything = chain(self._feed.in_order(), [self._labelled])
        poor = _poor(gain)
        found = usage(self._sources, self._models, everything, self._group, every_label=poor)
        notes = [
            f"The network of {model.name} gives every training percept the same label, so it has "
            "learned nothing about them. Check that the percepts differ and that the examples call "
            f"for several labels, then {_ADVICE}."
            for model, own in found.items()
            if own.constant
        ]
        if notes or not poor:
            unproven = judged and not (notes or self.state.proven)
            return notes + (self._no_better_than_chance(gain) if unproven else [])
        return self._no_better_than_chance(gain) + [
            f"The examples fit poorly (a loss of {gain.loss:.3g}, against {gain.chance:.3g} by "
            f"chance), and the network of {model.name} never gives the label(s) "
            f"{', '.join(map(str, own.unused))}. Unless no percept has those, it has merged some "
            f"classes: {_ADVICE}."
            for model, own in found.items()
            if own.unused
        ]

    def _no_better_than_chance(self, gain: Gain) -> list[str]:
        which = "the examples"
        if not self.state.proven:
            gain = self._gain(self._feed.data.at(self._judged))
            which = f"{len(self._judged):,} examples that they were not trained on"
        if gain.mean > 0.05 * abs(gain.chance):
            return []
        return [
            f"The networks fit {which} no better than chance: a loss of {gain.loss:.3g}, against "
            f"{gain.chance:.3g} without looking at the percepts. Check that each observation goes "
            f"with its own percepts and that the program says how, then {_ADVICE}."
        ]

    def _checkup(self) -> tuple[Gain, bool, list[Model]]:
        """The gain, whether the run is lost, and the networks that are stuck on a few labels."""
        sample = self._sample()
        gain = self._gain(sample)
        poor = _poor(gain)
        size = self._feed.batch_size
        batches = (sample[at : at + size] for at in range(0, len(sample), size))
        found = usage(self._sources, self._models, batches, self._group, every_label=poor)
        stuck = [model for model, own in found.items() if own.constant or (poor and own.unused)]
        blind = poor and gain.mean <= 0.05 * abs(gain.chance)
        lost = blind or not self.state.proven or all(own.constant for own in found.values())
        return gain, lost, stuck

    def _mend(self, lost: bool, stuck: list[Model], gain: Gain) -> bool:
        """Whether anything was done."""
        if lost:  # too high a rate is the usual cause
            restore(self._learners, *self.best)
            self._learners.damping = self.state.damping = self.state.damping / 2
            if self.state.best_gain == -math.inf:
                self._label_clusters(self._models, 0.0)
                self._try_to_prove()
            return True
        if stuck:  # clusters are coarser than a network, so they need not fit as well
            return self._label_clusters(stuck, gain.mean / 2)
        better = gain.mean + _PROGRESS * gain.loss
        return _poor(gain) and self._label_clusters(self._models, better)

    def _label_clusters(self, models: list[Model], least_gain: float) -> bool:
        """Teach `models` the best table, if that gains so much. Return whether it did."""
        steps, found = min(TEACHING_STEPS, self._schedule.steps // 4), None
        if models and steps and not self._group.rank:  # each rank might find names of its own
            fitted = chain.from_iterable(self._feed.parts(self._fitted))
            judged = self._feed.data.at(self._judged)
            found = label_clusters(self._sources, models, fitted, judged, self._labelled)
        useful = found is not None and found[0].significant and found[0].mean > least_gain
        if useful := self._group.any(useful):
            teach(self._sources, self._learners, found[1] if found else None, steps)
        return useful

    def _try_to_prove(self) -> None:
        if not self.state.proven:
            self._prove(self._gain(self._feed.data.at(self._judged)).significant)

    def _prove(self, proven: bool) -> None:
        self.state.proven, self._feed.withheld = proven, set() if proven else set(self._judged)

    def _sample(self) -> list[CompiledExample]:
        return self._feed.data.at(self._fitted + self._judged * self.state.proven)

    def _gain(self, examples: Sequence[CompiledExample]) -> Gain:
        figures = torch.tensor(measure_gain(self._sources, examples), dtype=torch.float32)
        self._group.average([figures])
        return Gain(*figures.tolist())


def _poor(gain: Gain) -> bool:
    return gain.loss > _POOR * abs(gain.chance) + 1e-3
