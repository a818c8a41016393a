"""How long training lasts, and what changes along the way.

A run is one or more *cycles*. In each the learning rate rises briefly and then falls to 0.
"""

import math
from bisect import bisect_right

from nesy.training.options import Options

PERCEPTS_A_STEP = 64
LABELLED_SHARE = 1 / 8  # of the percepts of a step, and of the slots that a table is fitted to
_LONG_EPOCH = 900  # steps; from here on, batches of twice the size learn as much, 20% sooner
_ENOUGH = 120_000  # percepts seen in the first cycle; later ones may bring it to 2.5 times that
_FIRST_EPOCHS, _FIRST_STEPS = 20, 100  # on few examples, the first cycle is the longer of these
_LEAST_EPOCHS, _MOST_EPOCHS = 10, 200  # that a run may grow to
_MOST_REFITS = 15  # epochs, where a classifier is fitted afresh in each
_WARM_UP = 0.04  # this and the next are shares of a cycle
_SMOOTHED = 0.8


def batch_size(options: Options, examples: int, percepts: float) -> tuple[int, float]:
    """For `examples` with `percepts` each: the size, and how much higher a rate it bears."""
    size = options.batch_size or max(1, round(PERCEPTS_A_STEP / percepts))
    fixed = options.batch_size or options.measure.joint_slots
    return (size, 1.0) if fixed or examples <= (_LONG_EPOCH - 1) * size else (2 * size, 1.5)


class Schedule:
    """The steps of one run. If it is `open_ended` and has no `epochs`, it may be extended."""

    def __init__(
        self,
        steps_an_epoch: int,
        percepts_an_epoch: float,
        epochs: int | None,
        *,
        open_ended: bool,
        refits: bool,
    ) -> None:
        enough = _ENOUGH / percepts_an_epoch
        first = most = epochs or min(
            _MOST_REFITS if refits else _MOST_EPOCHS, max(2, math.ceil(enough))
        )
        if open_ended and not (epochs or refits):
            first = min(first, max(_FIRST_EPOCHS, _FIRST_STEPS // steps_an_epoch))
            most = min(_MOST_EPOCHS, max(_LEAST_EPOCHS, math.ceil(2.5 * enough)))
        self.steps_an_epoch = steps_an_epoch
        self.ends = [first * steps_an_epoch]
        """The step at which each cycle ends, of those decided on so far."""
        self.most = most * steps_an_epoch

    @property
    def steps(self) -> int:
        return self.ends[-1]

    @property
    def epochs(self) -> int:
        return self.steps // self.steps_an_epoch

    @property
    def last_start(self) -> int:
        """The step at which the last cycle begins."""
        return [0, *self.ends][-2]

    def extend(self) -> None:
        """Add a cycle of twice the last one's length, or all that is left if little more is."""
        length = 2 * (self.steps - self.last_start)
        left = self.most - self.steps
        self.ends.append(self.steps + (left if left < 1.5 * length else length))

    def checkup_due(self, step: int) -> bool:
        """At the end of each cycle, and halfway through one that no other can follow."""
        middle = (self.last_start + self.steps) // 2
        halfway = middle - self.steps_an_epoch < step <= middle
        return step == self.steps or (halfway and self.steps == self.most)

    def progress(self, step: int) -> float:
        """How far through its cycle `step` is, from 0 to 1."""
        at = bisect_right(self.ends, step)
        start = [0, *self.ends][at]
        return (step + 0.5 - start) / (self.ends[at] - start)

    def rate(self, step: int) -> float:
        """The share of the peak learning rate."""
        progress = self.progress(step)
        return min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))

    def smoothing(self, step: int) -> float:
        """The label smoothing. It fades, so that the final probabilities are calibrated."""
        return 0.1 * max(0.0, 1 - self.progress(step) / _SMOOTHED)
