"""Showing how training goes, on standard error."""

import sys
import time

from nesy.training.history import History
from nesy.training.schedule import Schedule


class Progress:
    """One line that a terminal redraws; elsewhere, a line an epoch and at most one a second."""

    def __init__(self, schedule: Schedule, *, shown: bool) -> None:
        self._schedule, self._shown = schedule, shown
        self._live = shown and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._last = 0.0
        self._printed: dict[str, float] | None = None

    def step(self, epoch: int, sample: dict[str, float]) -> None:
        if self._live and self._due(0.1):
            done = round(24 * sample["step"] / self._schedule.steps)
            self._write(f"\r[{'#' * done:<24}] {self._line(epoch, sample)}\x1b[K")

    def epoch(self, record: dict[str, float]) -> None:
        if not self._live and self._due(1.0):
            self._write(f"{self._line(int(record['epoch']), record)}\n")
            self._printed = record

    def finish(self, history: History) -> None:
        lines = history.notes
        if history.epochs and history[-1] is not self._printed:
            lines.insert(0, self._line(len(history), history[-1]))
        self._write("\r\x1b[K" * self._live + "".join(f"{line}\n" for line in lines))

    def _line(self, epoch: int, record: dict[str, float]) -> str:
        line = f"epoch {epoch}/{self._schedule.epochs}  loss {record['loss']:.3f}"
        line += f"  consistent {record['consistent']:.1%}"
        if "validation" in record:
            line += f"  validation {record['validation']:.1%}"
        return f"{line}  {record['seconds']:.1f} s"

    def _due(self, interval: float) -> bool:
        due = time.monotonic() - self._last >= interval
        self._last = time.monotonic() if due else self._last
        return due

    def _write(self, text: str) -> None:
        if self._shown:
            print(text, end="", file=sys.stderr, flush=True)
