"""How long training lasts, and what changes along the way."""

import math
from itertools import pairwise

import numpy as np

from nesy.training.consistency import Measure
from nesy.training.options import Options

PERCEPTS_A_STEP = 64
_ENOUGH_STEPS = 1_850
_LONG_EPOCH = 900  # steps; from here on, batches of twice the size learn as much, 20% sooner
_MOST_EPOCHS = 200
_MOST_REFITS = 15  # epochs, where a classifier is fitted afresh in each
_LEAST_TAIL = 100  # steps in which the rate runs down, once the examples are fitted
_WARM_UP = 0.04  # this and the next two are shares of the run
_SMOOTHED = 0.8
_BALANCED = 0.4


class Schedule:
    """The steps of one run, for a rank that has `examples` with `percepts` each."""

    def __init__(self, options: Options, examples: int, percepts: float, *, refits: bool) -> None:
        self._percepts = max(1.0, percepts)
        self.batch_size = options.batch_size or max(1, round(PERCEPTS_A_STEP / self._percepts))
        steps = math.ceil(examples / self.batch_size)
        wanted = _ENOUGH_STEPS / min(2.0, max(1.0, percepts / PERCEPTS_A_STEP))
        enough = min(_MOST_REFITS if refits else _MOST_EPOCHS, math.ceil(wanted / steps))
        doubled = steps >= _LONG_EPOCH and not (options.batch_size or options.measure.joint_slots)
        self.batch_size *= 1 + doubled
        self.boost = 1.5 if doubled else 1.0
        """A larger batch bears a higher default rate."""
        self.steps_an_epoch = math.ceil(examples / self.batch_size)
        self.planned = (options.epochs or max(2, enough)) * self.steps_an_epoch
        self.fitted_at: int | None = None
        """The step at which the examples were found fitted, if the run was then shortened."""

    @property
    def steps(self) -> int:
        if self.fitted_at is None:
            return self.planned
        tail = math.ceil(max(_LEAST_TAIL, self.fitted_at / 2) / self.steps_an_epoch)
        return min(self.planned, self.fitted_at + tail * self.steps_an_epoch)

    @property
    def epochs(self) -> int:
        return self.steps // self.steps_an_epoch

    def steps_a_round(self, measure: Measure) -> int:
        """How many batches `measure` looks at together."""
        return max(1, round(measure.joint_slots / self._percepts / self.batch_size))

    def batches(self, positions: list[int], seed: int, epoch: int) -> list[list[int]]:
        """An epoch's examples, in batches of even size."""
        order = np.random.default_rng([seed, epoch]).permutation(positions).tolist()
        ends = [len(order) * at // self.steps_an_epoch for at in range(self.steps_an_epoch + 1)]
        return [order[start:end] for start, end in pairwise(ends)]

    def rate(self, step: int) -> float:
        """The share of the peak learning rate: it rises briefly, then falls to 0."""
        progress = self._progress(step)
        return min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))

    def smoothing(self, step: int) -> float:
        """The label smoothing. It fades, so that the final probabilities are calibrated."""
        return 0.1 * max(0.0, 1 - self._progress(step) / _SMOOTHED)

    def balancing(self, step: int) -> float:
        """The strength of `Balance`. It fades, so that labels end as frequent as they are."""
        return min(1.0, max(0.0, 2 - 2 * self._progress(step) / _BALANCED))

    def _progress(self, step: int) -> float:
        turn = self.fitted_at or 0
        done = turn / self.planned
        return done + (1 - done) * (step + 0.5 - turn) / (self.steps - turn)
