"""The time limit of one run of the learner."""

import time

from nesy.errors import NesyError, TimeLimitError


class Deadline:
    def __init__(self, seconds: float | None) -> None:
        if seconds is not None and not seconds > 0:
            raise NesyError(f"time_limit must be a positive number of seconds, not {seconds!r}.")
        self.seconds = seconds
        self._start = time.monotonic()

    def left(self) -> float | None:
        """The seconds that remain, or None with no limit. Raises once none remain."""
        if self.seconds is None:
            return None
        left = self._start + self.seconds - time.monotonic()
        if left <= 0:
            raise TimeLimitError(f"The time limit of {self.seconds:g} s was reached.")
        return left
