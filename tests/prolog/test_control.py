import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest
import torch

from nesy import LimitError, NesyError, Term, TimeLimitError

PROGRAM = """
:- set_prolog_flag(stack_limit, 20_000_000).
:- neural(d/2, [0, 1]).
:- table slow/1.
slow(1) :- flag(runs, N, N + 1).
spin :- spin.
stubborn :- catch(spin, _, true), stubborn.
retry :- catch(spin, _, retry).
deep(X) :- deep(Y), X is Y + 1.
p(1).
p(2).
"""


@pytest.fixture
def kb(kb_of):
    return kb_of(PROGRAM)


def test_answers_are_lazy_and_interleave(kb):
    queries = [kb.query("between(N, inf, X)", N=100 * n) for n in range(8)]
    rounds = [[next(query)["X"] for query in queries] for _ in range(3)]
    assert rounds == [[100 * n + step for n in range(8)] for step in range(3)]


def test_an_abandoned_query_is_cleaned_up(kb):
    query = kb.query("setup_call_cleanup(true, p(X), assertz(cleaned))")
    assert next(query) == {"X": 1}
    del query
    assert list(kb.query("cleaned")) == [{}]


def test_a_query_moves_between_threads(kb):
    query = kb.query("between(1, inf, X)")
    seen = [next(query)["X"]]
    for _ in range(3):
        thread = threading.Thread(target=lambda: seen.append(next(query)["X"]))
        thread.start()
        thread.join()
    assert seen == [1, 2, 3, 4]


def test_threads_query_and_load_at_once(kb, kb_of):
    kb.bind("d", torch.nn.Identity())

    def work(n):
        own = kb.program.__class__()
        own.load_text(f"own({n}).", "own.pl")
        [label] = kb.query("d(P, X)", P=torch.tensor([0.5, 2.0 * (n % 2)]))
        return [
            a["X"]
            for a in (*islice(kb.query("between(N, inf, X)", N=n), 2), *own.query("own(X)"), label)
        ]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(60))) == [[n, n + 1, n, n % 2] for n in range(60)]


def test_tables_last_from_one_query_and_thread_to_the_next(kb):
    list(kb.query("flag(runs, _, 0), slow(_)"))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: list(kb.query("slow(_)"))).result()
    assert list(kb.query("slow(_), flag(runs, X, X)")) == [{"X": 1}]


@pytest.mark.parametrize(
    "goal", ["spin", "stubborn", "retry", "sleep(1000)", "p(X), (X > 1 -> spin ; true)"]
)
def test_a_time_limit_stops_any_goal(kb, goal):
    with pytest.raises(TimeLimitError, match=r"0\.05 s"):
        list(kb.query(goal, time_limit=0.05))
    assert len(list(kb.query("p(X)", time_limit=30))) == 2


def test_a_time_limit_works_in_a_thread_and_for_abduction(kb):
    with ThreadPoolExecutor(1) as pool, pytest.raises(TimeLimitError):
        pool.submit(lambda: list(kb.query("spin", time_limit=0.05))).result()
    with pytest.raises(TimeLimitError):
        kb.probability("d(X, 1), stubborn", X=torch.zeros(2), time_limit=0.05)


@pytest.mark.parametrize("goal", ["spin", "stubborn", "retry"])
def test_ctrl_c_stops_any_goal_and_python_gets_its_handler_back(kb, goal):
    with pytest.raises(KeyboardInterrupt):
        list(kb.query(f"current_prolog_flag(pid, P), process_kill(P, int), {goal}"))
    with pytest.raises(KeyboardInterrupt):
        os.kill(os.getpid(), signal.SIGINT)
        threading.Event().wait(5)
    assert len(list(kb.query("p(X)"))) == 2


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_time_limit_in_a_forked_child_is_refused_rather_than_hanging(kb):
    list(kb.query("p(X)", time_limit=30))

    def child():
        try:
            list(kb.query("spin", time_limit=0.05))
        except NesyError as error:
            os._exit(0 if "fork" in str(error) else 1)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(30)
    assert process.exitcode == 0


def test_an_exit_in_a_network_is_raised_outside_prolog(kb):
    class Quitter(torch.nn.Module):
        def forward(self, batch):
            sys.exit(3)

    kb.bind("d", Quitter())
    with pytest.raises(SystemExit):
        list(kb.query("catch(d(X, _), _, true)", X=torch.zeros(2)))
    assert len(list(kb.query("p(X)"))) == 2


def test_endless_recursion_and_halt_leave_the_process_usable(kb):
    with pytest.raises(LimitError, match=r"deep/1.*endless recursion"):
        list(kb.query("deep(X)"))
    for goal in ("halt", "halt(1)"):
        with pytest.raises(NesyError, match="halt"):
            list(kb.query(goal))
    assert len(list(kb.query("p(X)"))) == 2


def test_output_goes_to_sys_stdout(kb, capsys):
    list(kb.query("format('~w~n', ['żółć']), write(user_output, end)"))
    assert capsys.readouterr().out == "żółć\nend"


def test_facts_are_added_all_or_none_and_removed_by_pattern(kb):
    kb.add([Term("p", 3), Term("q", "a", 1)], "q(b, 2)", "r(X) :- q(X, 2)")
    with pytest.raises(NesyError):
        kb.add([Term("p", 4), 5])
    with pytest.raises(NesyError, match="takes no clauses"):
        kb.add("p(4)", "d(a, 0)")
    assert [a["X"] for a in kb.query("p(X) ; r(X)")] == [1, 2, 3, "b"]
    assert (kb.remove("q(_, N)", N=2), kb.remove(Term("p", 1)), kb.remove("p(9)")) == (1, 1, 0)
    assert [a["X"] for a in kb.query("p(X) ; r(X)")] == [2, 3]


def test_prolog_keeps_nothing_of_past_queries_and_programs(kb, kb_of):
    def sizes():
        goal = (
            "garbage_collect_clauses, garbage_collect_atoms, statistics(modules, M), "
            "statistics(atoms, A), statistics(engines, E)"
        )
        [found] = kb.query(goal)
        return found

    def churn(first):
        for n in range(first, first + 60):
            other = kb_of(f":- table t/1.\nt(X) :- u(X).\nu(atom{n}).\n")
            assert list(other.query("t(X)")) == [{"X": f"atom{n}"}]
            other.close()
        for n in range(first * 50, first * 50 + 3000):
            next(kb.query(f"p(X), Y = text{n}"))

    churn(0)
    before = sizes()
    churn(60)
    after = sizes()
    assert after["M"] <= before["M"] and after["E"] <= before["E"]
    assert after["A"] - before["A"] < 1000
