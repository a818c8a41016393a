"""Showing how training goes, on standard error."""

import sys
import time

from nesy.progress import ProgressBar
from nesy.training.history import History
from nesy.training.schedule import Schedule


class TrainingProgress(ProgressBar):
    """A bar in a terminal; elsewhere, a line an epoch and at most one a second."""

    def __init__(self, schedule: Schedule, *, shown: bool) -> None:
        super().__init__(schedule.steps, "steps", shown=shown)
        self._schedule, self._shown = schedule, shown
        self._printed: dict[str, float] | None = None
        self._due = 0.0

    def step(self, epoch: int, sample: dict[str, float]) -> None:
        self.update(int(sample["step"]), self._scores(epoch, sample), total=self._schedule.steps)

    def epoch(self, record: dict[str, float]) -> None:
        if self._shown and not self.live and time.monotonic() >= self._due:
            self._print(record)

    def finish(self, history: History, skipped: list[str]) -> None:
        """Print the last epoch and the notes but the `skipped`, once the bar is gone."""
        if self._shown:
            if history.epochs and history[-1] is not self._printed:
                self._print(history[-1])
            sys.stderr.writelines(f"{note}\n" for note in history.notes if note not in skipped)

    def _print(self, record: dict[str, float]) -> None:
        line = f"{self._scores(int(record['epoch']), record)}  {record['seconds']:.1f} s"
        print(line, file=sys.stderr, flush=True)
        self._printed, self._due = record, time.monotonic() + 1

    def _scores(self, epoch: int, record: dict[str, float]) -> str:
        line = f"epoch {epoch}/{self._schedule.epochs}  loss {record['loss']:.3f}"
        shares = (name for name in ("consistent", "validation") if name in record)
        return line + "".join(f"  {name} {record[name]:.1%}" for name in shares)
