"""Predicates that exist only because a goal brought facts for them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class Loans:
    """They last until the user's next call, as other examples of this one may lack such facts."""

    def __init__(self) -> None:
        self._before: list[Any] | None = None
        self._borrowers, self._lock = 0, threading.RLock()

    @contextmanager
    def lending(self, predicates: Callable[[], list[Any]]) -> Iterator[None]:
        """The block may add to the `predicates` of the program."""
        with self._lock:
            self._before = predicates() if self._before is None else self._before
            self._borrowers += 1
        try:
            yield
        finally:
            with self._lock:
                self._borrowers -= 1

    def recall(self, keep_only: Callable[[list[Any]], Any]) -> None:
        """Remove what was added, unless it is in use."""
        if self._before is not None:
            with self._lock:
                if self._before is not None and not self._borrowers:
                    before, self._before = self._before, None
                    keep_only(before)
