"""Deciding when a run has converged, and what to do when it has not.

The networks are judged with no labels, at the end of each cycle. A run that fits well is over, and
one that still improves gets another cycle. One that has collapsed goes back to its fittest state.
One that fits poorly has its clusters labelled again.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

from nesy.perception.models import Model
from nesy.training import faults
from nesy.training.checkpoints import Snapshot, restore, snapshot
from nesy.training.checkups import Gain, Usage, measure_gain, usage
from nesy.training.cluster_labels import TEACHING_STEPS, label_clusters, teach
from nesy.training.examples import CompiledExample
from nesy.training.feeds import Batches, Feed
from nesy.training.learners import Learners

_LEAST_WITHHELD = 20  # examples, and at most a tenth of all
_LEAST_PART = 200  # examples; a rank with fewer could not tell a small gain from chance
_FITTED = 0.03  # the loss, as a share of that by chance
_PROGRESS = 0.1  # the share of the loss that a cycle must save to earn another
_MOST_MENDS = 2
_RESTART_STEPS = 300  # with fewer left, a new start would not even learn how frequent each label is


@dataclass
class _State:
    """What a checkpoint keeps."""

    withholding: bool = False
    """A network can learn noise by heart, so some examples wait until it has been tried on them."""
    gain: float = -math.inf
    """Of the fittest state, unless that is an untrained one."""
    loss: float = math.inf
    """At the end of the last cycle."""
    step: int = 0
    """At the end of the last epoch that was seen to."""
    mends: int = 0
    damping: float = 1.0


class Convergence:
    """Watches `models` through one run. Only if it is `active` does it interfere."""

    def __init__(
        self,
        feed: Feed,
        learners: Learners,
        models: list[Model],
        labelled: Sequence[CompiledExample],
        *,
        active: bool,
    ) -> None:
        self._feed, self._learners, self._models, self._labelled = feed, learners, models, labelled
        self._schedule, self._group = learners.schedule, learners.group
        self._sources, self._active = learners.sources, active and bool(models)
        self.state = _State()
        self.fittest: Snapshot = {}, {}
        order, size = feed.shuffled(0, 0), feed.sample_size
        count = min(len(order) // 10, max(_LEAST_WITHHELD, size // 4))
        count *= count >= _LEAST_WITHHELD
        self._judged, self._fitted = order[:count], order[count : max(size, 2 * count)]
        repeated = self._schedule.most > self._schedule.steps_an_epoch
        able = self._active and count and repeated and feed.withheld is not None
        self._withhold(not self._group.any(not able))

    def saved(self) -> dict[str, Any] | None:
        return asdict(self.state) if self._active else None

    def resume(self, saved: dict[str, Any] | None, fittest: Snapshot) -> None:
        """A run that `saved` nothing goes on unwatched."""
        self._active &= saved is not None
        self.state, self.fittest = _State(**saved or {}), fittest
        self._learners.damping = self.state.damping
        self._withhold(self.state.withholding)

    def begin(self) -> None:
        """Before the first step. A network that beats chance already keeps its own labels."""
        if self._active:
            self.fittest, shares = snapshot(self._learners), self._learners.relative_loss
            sample = self._feed.data.at(self._judged or self._fitted)
            untrained = [
                model
                for model in self._models
                if shares[model] == 1
                and not measure_gain(self._sources, sample, self._group, model).beats_chance
            ]
            if not untrained:
                self.state.gain = 0.0
            self._label_clusters(untrained, 0.0, afresh=True)
            self._refuted(deciding=False)

    def end_epoch(self, step: int) -> None:
        """It may mend the networks, and may extend the schedule."""
        schedule, state = self._schedule, self.state
        if not self._active or step <= state.step:
            return
        state.step, withheld = step, state.withholding
        due, room = schedule.checkup_due(step), step < schedule.most
        refuted = self._refuted(deciding=due and room)
        if not due or not (room or state.gain > -math.inf):
            return
        gain, found = self._checkup(self._feed.parts(self._sample()))
        collapsed = all(own.constant for own in found.values())
        if not (collapsed or refuted) and gain.mean > state.gain:
            state.gain, self.fittest = gain.mean, snapshot(self._learners)
        mended = room and state.mends < _MOST_MENDS and self._mend(gain, found, collapsed, refuted)
        state.mends += mended
        if step < schedule.steps:
            return
        if self._earns_a_cycle(gain, mended=mended, refuted=refuted, withheld=withheld) and room:
            schedule.extend()
        elif state.gain > (-math.inf if collapsed else max(0.0, gain.mean)):
            restore(self._learners, *self.fittest)

    def _earns_a_cycle(self, gain: Gain, *, mended: bool, refuted: bool, withheld: bool) -> bool:
        """Whether to go on after the cycle that ends with `gain`, whose loss is noted."""
        before, self.state.loss = self.state.loss, math.inf if mended else gain.loss
        if mended or refuted:
            return mended or len(self._schedule.ends) == 1
        return withheld or _FITTED * abs(gain.chance) < gain.loss < (1 - _PROGRESS) * before

    def problems(self) -> list[str]:
        """What the user must know of how the run ended, as sentences."""
        estimated = self._group.any(self._feed.data.estimated)
        everything = chain(self._feed.in_order(), [self._labelled])
        gain, found = self._checkup(everything, judged=bool(self._models) and not estimated)
        unseen = self._gain(self._judged) if self.state.withholding else None
        unseen = None if unseen and unseen.beats_chance else unseen
        return faults.sentences(gain, found, unseen, len(self._judged))

    def _checkup(self, batches: Batches, *, judged: bool = True) -> tuple[Gain, dict[Model, Usage]]:
        """The gain on a sample, and the labels that the networks give in `batches`."""
        gain = self._gain(self._sample()) if judged else Gain(0.0, 0.0, 0.0)
        # A network that came trained and still fits may rightly see just one label.
        shares = self._learners.relative_loss
        doubted = [model for model in self._models if gain.poor or not judged or shares[model] == 1]
        found = usage(self._sources, doubted, batches, self._group, every_label=gain.poor)
        return gain, {model: found.get(model, Usage(False, [])) for model in self._models}

    def _mend(self, gain: Gain, found: dict[Model, Usage], collapsed: bool, refuted: bool) -> bool:
        """Whether anything was done."""
        in_time = self._schedule.most - self.state.step >= _RESTART_STEPS
        if in_time and collapsed:  # the rate is the usual cause
            restore(self._learners, *self.fittest)
            self._learners.damping = self.state.damping = self.state.damping / 2
            if self.state.gain == -math.inf:
                self._label_clusters(self._models, 0.0, afresh=True)
            return True
        if refuted:
            return self._label_clusters(self._models, 0.0, afresh=True)
        stuck = [
            model for model, own in found.items() if own.constant or (gain.poor and own.unused)
        ]
        if stuck:  # clusters are coarser than a network, so they need not fit as well
            return self._label_clusters(stuck, gain.mean / 2)
        better = gain.mean + _PROGRESS * gain.loss
        return gain.poor and self._label_clusters(self._models, better)

    def _label_clusters(self, models: list[Model], least: float, *, afresh: bool = False) -> bool:
        """Teach `models` the best table, if it has the `least` gain. Return whether it had."""
        steps, found = min(TEACHING_STEPS, self._schedule.steps // 4), None
        if models and steps and not self._group.rank:  # each rank might find names of its own
            fitted = chain.from_iterable(self._feed.parts(self._fitted))
            judged = self._feed.data.at(self._judged)
            found = label_clusters(
                self._sources, models, fitted, judged, self._labelled, afresh=afresh
            )
        useful = found is not None and found[0].beats_chance and found[0].mean > least
        if useful := self._group.any(useful):
            teach(self._sources, self._learners, found[1] if found else None, steps)
        return useful

    def _refuted(self, *, deciding: bool) -> bool:
        """Whether the withheld examples show the networks to be at chance.

        They join the others once the networks beat it, or when `deciding` if they show neither.
        """
        if not self.state.withholding:
            return False
        gain = self._gain(self._judged)
        self._withhold(gain.at_chance if deciding else not gain.beats_chance)
        return gain.at_chance and self.state.withholding

    def _withhold(self, withholding: bool) -> None:
        self.state.withholding = withholding
        if self._feed.withheld is not None:
            self._feed.withheld = set(self._judged) if withholding else set()

    def _sample(self) -> list[int]:
        """This rank's part of the examples for a checkup, which averages over the ranks."""
        whole = self._fitted if self.state.withholding else self._fitted + self._judged
        parts = max(1, min(self._group.size, len(whole) // _LEAST_PART))
        return whole[self._group.rank % parts :: parts]

    def _gain(self, positions: list[int]) -> Gain:
        return measure_gain(self._sources, self._feed.data.at(positions), self._group)
