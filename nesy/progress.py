"""A progress bar on standard error. tqdm is loaded only when one is shown."""

import shutil
import sys
from typing import Self


class ProgressBar:
    """Counts up to `total` of `unit`, in a terminal or a notebook, from `delay` seconds on."""

    def __init__(self, total: int | None, unit: str, *, shown: bool = True, delay: int = 0) -> None:
        self.live = shown and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        """Whether the bar is drawn."""
        if self.live:
            from tqdm import tqdm

            columns, rows = shutil.get_terminal_size()  # tqdm draws nothing if the size is unset
            size = {"ncols": columns - 1, "nrows": rows, "delay": delay}
            self._bar = tqdm(total=total, unit=f" {unit}", leave=False, miniters=0, **size)

    def update(self, done: int, status: str = "", *, total: int | None = None) -> None:
        """Show that `done` units are done, with a few words and perhaps a new `total`."""
        if self.live:
            self._bar.total = total or self._bar.total
            self._bar.set_description_str(status, refresh=False)
            self._bar.update(done - self._bar.n)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.live:
            self._bar.close()
