"""Making many small objects at once."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def gc_paused() -> Iterator[None]:
    """Pause the cycle collector, which would rescan the heap again and again: half the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@contextmanager
def gc_frozen() -> Iterator[None]:
    """Keep the cycle collector off all that exists by now. One scan of torch's heap takes 0.2 s."""
    if gc.get_freeze_count():  # the caller's own freezing must outlast this
        yield
        return
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
