"""Decision diagrams live outside Python's heap, and training compiles with the collector paused."""

import signal
import threading
import weakref
from contextlib import suppress

import pytest

import nesy
from nesy import limits
from nesy.inference import families
from nesy.inference.budget import Budget
from nesy.inference.diagrams import SMALL, Diagrams
from nesy.inference.formula import TooLarge
from nesy.memory import gc_paused

pytestmark = pytest.mark.filterwarnings("ignore::nesy.ApproximationWarning")
PROGRAM = """
:- choice(link(+term, -label), [up-0.6, down-0.4]).
:- table reached/2.
reached(_, 1-1).
reached(N, B) :- reached(N, A), beside(N, A, B), msort([A, B], Link), link(Link, up).
beside(N, X0-Y0, X-Y) :-
    member(DX/DY, [1/0, 0/1, -1/0, 0/(-1)]),
    X is X0 + DX, between(1, N, X), Y is Y0 + DY, between(1, N, Y).
ups(Name, N, Count) :- aggregate_all(count, (between(1, N, I), link(Name-I, up)), Count).
"""


@pytest.fixture
def made(monkeypatch):
    """The size of all diagrams that are made, and a weak reference to each."""
    found = []

    def noted(order, nodes):
        diagrams = Diagrams(order, nodes)
        found.append((nodes, weakref.ref(diagrams)))
        return diagrams

    monkeypatch.setattr(families, "Diagrams", noted)
    return found


@pytest.mark.parametrize(
    "goal", ["ups(a, 10, 5)", "reached(7, 7-7)", "reached(9, 9-9)"], ids=["small", "large", "past"]
)
def test_diagrams_are_freed_without_the_collector(kb_of, made, monkeypatch, goal):
    monkeypatch.setattr(limits, "DIAGRAM_NODES", 2**20)
    monkeypatch.setattr(limits, "SAMPLES", 256)
    kb = kb_of(PROGRAM)
    with gc_paused():
        assert 0 < kb.probability(goal) < 1
        kb.add([nesy.Term("changed", 1)])
        kb.probability("true")
        *earlier, _ = made
        assert earlier and not [nodes for nodes, alive in earlier if alive()]


def test_ctrl_c_leaves_no_diagrams_behind():
    waiting, stopped = threading.main_thread().ident, threading.Event()
    workers = []

    def work(diagrams):
        workers.append(threading.current_thread())
        stopped.wait(0.1)
        signal.pthread_kill(waiting, signal.SIGINT)
        stopped.wait()
        raise TooLarge

    class StandIn:
        def begin(self, check):
            pass

    diagrams = StandIn()
    alive = weakref.ref(diagrams)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with gc_paused():
        with suppress(KeyboardInterrupt):
            Budget.of(None, thorough=True).run(work, diagrams, apart=True)
        signal.signal(signal.SIGINT, before)
        stopped.set()
        workers.pop().join()
        del diagrams
        assert alive() is None


def test_goals_that_are_kept_leave_room_for_the_next(kb_of, made):
    kbs = {f"reached(6, {x}-{y})": kb_of(PROGRAM) for x in (2, 3) for y in (2, 3, 4)}
    for goal, kb in kbs.items():
        kb.probability(goal)
    assert [nodes for nodes, _ in made] == [SMALL] * len(kbs)
