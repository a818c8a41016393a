"""Goals that are too large to compile."""

import math
import random
import subprocess
import sys

import pytest
import torch

import nesy
from nesy import ApproximationWarning, LimitError, limits

pytestmark = pytest.mark.filterwarnings("ignore::nesy.ApproximationWarning")
DIGITS = ":- neural(digit/2, between(0, 9)).\n"
GRID = """
:- choice(link(+term, -label), [up-0.6, down-0.4]).
:- table reached/2.
reached(_, 1-1).
reached(N, B) :- reached(N, A), beside(N, A, B), msort([A, B], Link), link(Link, up).
beside(N, X0-Y0, X-Y) :-
    member(DX/DY, [1/0, 0/1, -1/0, 0/(-1)]),
    X is X0 + DX, between(1, N, X), Y is Y0 + DY, between(1, N, Y).
"""
SPELT = (
    DIGITS + "total(Xs, S) :- maplist(digit, Xs, Ds), atomic_list_concat(Ds, +, Text),\n"
    "    term_to_atom(Sum, Text), S =:= Sum."
)
APART = DIGITS + "apart(Xs) :- maplist(digit, Xs, Ds), is_set(Ds)."


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "COMPILE_INFERENCES", 1_000_000)
    monkeypatch.setattr(limits, "DIAGRAM_NODES", 2**14)


def test_an_estimate_has_bounds_a_reason_and_one_value(kb_of, monkeypatch):
    exact = kb_of(GRID).probability("reached(6, 6-6)")
    assert exact.bounds == (exact, exact) and exact.method.startswith("Exact")
    monkeypatch.setattr(limits, "DIAGRAM_NODES", 2**12)
    with pytest.warns(ApproximationWarning, match="reached/2"):
        found = kb_of(GRID).probability("reached(6, 6-6)")
    low, high = found.bounds
    assert found.approximate and low < min(found, exact) and max(found, exact) < high < low + 0.03
    assert "reached/2 grew too large" in found.method
    assert kb_of(GRID).probability("reached(6, 6-6)") == found
    shares = {a["X"]: p for a, p in kb_of(GRID).distribution("reached(6, X-6)")}
    assert shares.keys() == set(range(1, 7)) and shares[6].bounds[0] < exact < shares[6].bounds[1]


def test_the_commands_print_the_bounds(tmp_path):
    (tmp_path / "grid.pl").write_text(GRID)
    start = "import nesy.cli, nesy.limits; nesy.limits.DIAGRAM_NODES = 4096; nesy.cli.main()"

    def run(*words, typed=""):
        command = [sys.executable, "-c", start, *words]
        return subprocess.run(command, cwd=tmp_path, input=typed, capture_output=True, text=True)

    done = run("query", "grid.pl", "reached(6, 6-6)", "--probability", "--format", "csv")
    header, row = (line.split(",") for line in done.stdout.splitlines())
    value, low, high = map(float, row)
    assert header == ["probability", "lower", "upper"] and low < value < high
    printed = run("repl", "grid.pl", typed="probability(reached(6, 6-6), P).\n").stdout
    assert f"from {low:.4g} to {high:.4g}" in printed and f"P = {value:.2f}"[:-1] in printed


def test_a_goal_with_no_network_imports_no_torch(tmp_path):
    (tmp_path / "grid.pl").write_text(GRID)
    script = (
        "import sys, nesy; kb = nesy.load_kb('grid.pl'); goal = 'reached(3, 3-3)'; "
        "kb.probability(goal), kb.distribution(goal), next(kb.abduce(goal)); "
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


def test_a_search_finds_the_nearest_revision(kb_of, small_limits):
    kb = kb_of(SPELT, digit=torch.nn.Identity())
    images = 20 * torch.eye(10)[[3] * 20]
    images[7, 5] = 8
    best = next(kb.abduce("total(Xs, 62)", Xs=list(images)))
    assert best.approximate and list(best.labels.values()) == [3] * 7 + [5] + [3] * 12
    found = kb.probability("total(Xs, 62)", Xs=list(images))
    assert found == pytest.approx(best.probability, rel=0.05) and found.bounds[1] > found


def test_an_impossible_goal_is_never_above_zero(kb_of, small_limits):
    kb = kb_of(SPELT, digit=torch.nn.Linear(10, 10))
    rows = [(list(torch.zeros(30, 10)), -1 - n) for n in range(30)]
    found = kb.probability("total(Xs, -1)", Xs=rows[0][0])
    assert found == 0 and found.approximate and 0 == found.bounds[0] < found.bounds[1]
    with pytest.raises(LimitError, match=r"total/2.*SEARCH_WORLDS"):
        kb.abduce("total(Xs, -1)", Xs=rows[0][0])
    with pytest.raises(LimitError, match="total/2"):
        kb.fit("total", rows, progress=False)


def test_a_rare_conjunction_is_estimated_from_its_parts(kb_of, small_limits):
    kb = kb_of(APART, digit=torch.nn.Identity())
    found = kb.probability("apart(Xs)", Xs=list(torch.zeros(10, 10)))
    assert found.approximate and found == pytest.approx(math.factorial(10) / 1e10, rel=0.2)
    assert kb.probability("apart(Xs)", Xs=list(torch.zeros(11, 10))) == 0


def test_the_gradient_of_an_estimate_is_near_the_true_one(kb_of, monkeypatch):
    def gradient():
        images = torch.randn(5, 10, generator=torch.Generator().manual_seed(0)).requires_grad_()
        kb = kb_of(APART, digit=torch.nn.Identity())
        kb.log_probability("apart(Xs)", Xs=list(images)).backward()
        return images.grad

    exact = gradient()
    monkeypatch.setattr(limits, "DIAGRAM_NODES", 2**9)
    with pytest.warns(ApproximationWarning):
        assert torch.allclose(gradient(), exact, atol=0.05)


def long_sums(count, length):
    rng, truth = random.Random(0), list(range(10)) * 4
    noise = torch.randn(40, 10, generator=torch.Generator().manual_seed(0)) / 4
    points, rows = list(3 * torch.eye(10)[truth] + noise), []
    for _ in range(count):
        numbers = [rng.choices(range(40), k=length) for _ in range(2)]
        total = sum(int("".join(str(truth[at]) for at in number)) for number in numbers)
        rows.append((*([points[at] for at in number] for number in numbers), total))
    return points, truth, rows


def test_a_long_sum_that_repeats_percepts_is_estimated(kb_of, monkeypatch):
    program = nesy.bundled("kb/addition.pl").read_text()
    *_, [(xs, ys, total), _] = long_sums(2, 9)
    goal, bindings = "long_addition(Xs, Ys, S)", {"Xs": xs, "Ys": ys[:-2] + xs[:2]}
    exact = kb_of(program, digit=torch.nn.Identity()).probability(goal, **bindings, S=total)
    monkeypatch.setattr(limits, "EXPLANATIONS", 1_000)
    kb = kb_of(program, digit=torch.nn.Identity())
    found = kb.probability(goal, **bindings, S=total)
    assert found.approximate and not exact.approximate and found == pytest.approx(exact, rel=0.3)
    assert kb.probability(goal, Xs=xs, Ys=xs, S=10**9 - 1) == 0  # twice a number is even


def test_long_sums_that_repeat_many_percepts_still_train(kb_of):
    points, truth, rows = long_sums(60, 15)
    torch.manual_seed(0)
    kb = kb_of(nesy.bundled("kb/addition.pl").read_text(), digit=torch.nn.Linear(10, 10))
    assert kb.fit("long_addition", rows, epochs=8, seed=0, progress=False).approximate
    assert kb.predict("digit", points) == truth


def test_a_conjunction_that_does_not_fit_trains_by_its_factors(kb_of, monkeypatch):
    monkeypatch.setattr(limits, "DIAGRAM_NODES", 2**16)
    torch.manual_seed(0)
    points = list((3 * torch.eye(4)).repeat(50, 1) + torch.randn(200, 4) / 4)
    rng, rows = random.Random(0), []
    for _ in range(60):
        shifts, names = rng.sample(range(4), 4), rng.sample(range(4), 4)
        places = iter(rng.sample(range(50), 16))
        board = [[points[4 * next(places) + names[(s + c) % 4]] for c in range(4)] for s in shifts]
        rows.append((board,))
    program = """
        :- use_module(library(clpfd), [transpose/2]).
        :- neural(cell/2, [a, b, c, d]).
        latin(Board) :- maplist(maplist(cell), Board, Rows), transpose(Rows, Columns),
            maplist(is_set, Rows), maplist(is_set, Columns).
    """
    kb = kb_of(program, cell=torch.nn.Linear(4, 4))
    assert kb.fit("latin", rows, epochs=10, seed=0, progress=False).approximate
    read = kb.predict("cell", points)
    assert len(set(read)) == 4 and read == read[:4] * 50


def test_a_time_limit_stops_the_diagrams_and_the_next_call_works(kb_of):
    kb = kb_of(GRID)
    with pytest.raises(nesy.TimeLimitError, match=r"0\.5 s"):
        kb.probability("reached(12, 12-12)", time_limit=0.5)
    assert kb.probability("reached(2, 2-2)") == pytest.approx(2 * 0.36 - 0.36**2)
