"""One time limit, shared by the steps of a longer piece of work."""

import math
import time
from numbers import Real

from nesy.errors import NesyError, TimeLimitError


class Deadline:
    """A user's `time_limit`, counted from now. None and infinity set no limit."""

    def __init__(self, time_limit: float | None = None) -> None:
        if time_limit is not None and not (isinstance(time_limit, Real) and float(time_limit) > 0):
            raise NesyError(f"time_limit is a positive number of seconds, not {time_limit!r}.")
        self.seconds = None if time_limit is None or time_limit == math.inf else float(time_limit)
        self._start = time.monotonic()

    def left(self) -> float | None:
        """The seconds that remain, or None with no limit. Raises `error()` once none remain."""
        if self.seconds is None:
            return None
        left = self._start + self.seconds - time.monotonic()
        if left <= 0:
            raise self.error()
        return left

    def error(self) -> TimeLimitError:
        """The error that names the whole limit, where a step knows only what was left of it."""
        return TimeLimitError(f"The time limit of {self.seconds:g} s was reached.")
