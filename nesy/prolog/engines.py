"""The engines of one knowledge base; `engine.pl` is what runs in them."""

import threading
import time
from collections.abc import Generator
from typing import Any

from nesy import limits
from nesy.deadline import Deadline
from nesy.errors import LimitError, LoadError, NesyError, PrologError, TimeLimitError
from nesy.prolog import runtime
from nesy.prolog.codec import decode
from nesy.prolog.runtime import Host, current

_ERRORS = {"load": LoadError, "limit": LimitError, "goal": PrologError}
_MAIN_THREAD = threading.main_thread().ident
_SPARE = 4


class Engines:
    """A pool of engines. A goal borrows one until its last answer, so goals can interleave."""

    def __init__(self, module: str) -> None:
        self.module = module
        self.closed = False
        self._idle: list[str] = []
        self._borrowed: set[str] = set()
        self._disposal = threading.Lock()

    def answers(
        self, job: list[Any], host: Host, time_limit: float | None
    ) -> Generator[Any, None, None]:
        """The answers to a job, lazily. `time_limit` counts only the time spent finding them."""
        seconds: float | str = checked_seconds(time_limit) or "none"
        runtime.follow_folder()
        engine = self._borrow()
        request: Any = job
        status = "none"
        try:
            while True:
                status, started = "lost", time.perf_counter()
                if not isinstance(seconds, str):
                    host.deadline = Deadline(max(seconds, 1e-9))
                status, content = self._exchange(engine, host, (seconds, request), time_limit)
                if isinstance(host.error, TimeLimitError) and time_limit:
                    raise _too_late(time_limit)
                if host.error is not None:
                    raise host.error
                if status != "more":
                    break
                if not isinstance(seconds, str):
                    seconds = max(seconds - (time.perf_counter() - started), 0.0)
                yield decode(content)
                self._check_open()
                request = "next"
        finally:
            if status == "more":
                self._exchange(engine, host, ("none", "stop"), None)
            self._give_back(engine, usable=status != "lost")
        if status == "last":
            yield decode(content)
        elif status != "none":
            error = _ERRORS[status](content)
            if host.cause and host.cause[0] in content:
                raise error from host.cause[1]
            raise error

    def retire_spares(self, keep: int) -> None:
        """Close all but the `keep` engines that were used last."""
        while len(self._idle) > keep:
            runtime.apply("nesy_engine", "close_engine", self._idle.pop(0))

    def close(self) -> None:
        """Free the knowledge base, as soon as no goal is using it."""
        self.closed = True
        if not self._borrowed and self._disposal.acquire(blocking=False):
            self.retire_spares(0)
            runtime.apply("nesy_modules", "dispose", self.module)

    def _exchange(self, engine: str, host: Host, request: Any, time_limit: float | None) -> Any:
        outer, current.host = current.host, host
        interruptible = int(threading.get_ident() == _MAIN_THREAD)
        try:
            return runtime.apply("nesy_engine", "exchange", engine, interruptible, request)
        except PrologError as error:
            reason = runtime.apply("nesy_engine", "why_stopped", engine)
            if reason == "interrupt":
                raise KeyboardInterrupt from None
            if reason == "time":
                raise _too_late(time_limit) from None
            raise PrologError(f"The goal was aborted: {error}") from None
        finally:
            current.host = outer

    def _check_open(self) -> None:
        if self.closed:
            raise NesyError("This knowledge base is closed.")

    def _borrow(self) -> str:
        self._check_open()
        try:
            engine = self._idle.pop()
        except IndexError:
            engine = runtime.apply("nesy_engine", "open_engine", self.module, limits.TERM_DEPTH)
        self._borrowed.add(engine)
        return engine

    def _give_back(self, engine: str, *, usable: bool) -> None:
        if usable and len(self._idle) < _SPARE:
            self._idle.append(engine)
        else:
            runtime.apply("nesy_engine", "close_engine", engine)
        self._borrowed.remove(engine)
        if self.closed:
            self.close()


def _too_late(time_limit: float | None) -> TimeLimitError:
    return TimeLimitError(f"The goal ran past its time limit of {time_limit} s.")


def checked_seconds(time_limit: float | None) -> float | None:
    """A user's time limit, or None if there is none."""
    seconds = None if time_limit is None else Deadline(time_limit).seconds
    if seconds is not None:
        runtime.claim_alarms()
    return seconds
