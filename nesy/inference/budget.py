"""How much work one goal's diagrams may take."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypeVar

from nesy import limits
from nesy.deadline import Deadline
from nesy.inference.diagrams import Diagrams
from nesy.inference.formula import TooLarge

T = TypeVar("T")
_BATCH_SHARE = 16


@dataclass
class Budget:
    """Past `nodes` or `seconds` the goal is estimated; past the user's `deadline` it is an error.

    The seconds are the processor's, so a busy machine gives the same results.
    """

    nodes: int
    edges: int
    seconds: float
    deadline: Deadline = field(default_factory=Deadline)
    _end: float | None = None

    @classmethod
    def of(cls, deadline: Deadline | None, *, thorough: bool) -> "Budget":
        """For a goal by itself, which is `thorough`, or for one of many."""
        share = 1 if thorough else _BATCH_SHARE
        nodes, seconds = limits.DIAGRAM_NODES // share, limits.DIAGRAM_SECONDS / share**0.5
        return cls(nodes, limits.EXPLANATIONS, seconds, deadline or Deadline())

    @property
    def exhausted(self) -> bool:
        """Whether the seconds are used up. They count from the first time that this is asked."""
        now = time.process_time()
        self._end = self._end or now + self.seconds
        return now > self._end

    def run(self, work: Callable[[Diagrams], T], diagrams: Diagrams, *, apart: bool) -> T:
        """Do `work` within the budget. One operation on large diagrams can take seconds, so those
        are worked on `apart`, in a thread that Ctrl-C or a time limit leaves to stop by itself.

        Python's collector does not see how large diagrams are, so no cycle may hold on to them.
        """
        abandoned = threading.Event()

        def check() -> None:
            self.deadline.left()
            if self.exhausted or abandoned.is_set():
                raise TooLarge

        diagrams.begin(check)
        if not apart:
            return work(diagrams)
        result: Future[T] = Future()
        done = threading.Event()  # `futures.wait` leaves a cycle if it is interrupted
        result.add_done_callback(lambda _: done.set())
        worker = threading.Thread(target=_fulfil, args=(result, work, diagrams))
        worker.start()  # a daemon that is inside OxiDD crashes at exit
        try:
            while not done.wait(0.05):
                self.deadline.left()
                if self.exhausted:
                    raise TooLarge(diagrams.blamed())
            worker.join()
            return result.result()
        finally:
            abandoned.set()
            del result  # it holds its exception, whose traceback holds this frame


def _fulfil(result: Future[T], work: Callable[[Diagrams], T], diagrams: Diagrams) -> None:
    try:
        result.set_result(work(diagrams))
    except BaseException as error:  # a panic in OxiDD is no Exception
        result.set_exception(error)
        del result
