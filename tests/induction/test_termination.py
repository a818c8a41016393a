"""Exported programs end in bare swipl, on inputs and facts that their examples did not have."""

import math
from itertools import permutations

import networkx as nx
import pytest

import nesy
from nesy.induction import learn

PARENTS = {1: 0, 2: 0, 3: 1, 4: 3, 5: 3, 6: 5, 7: 2, 8: 6}
TREE = list(PARENTS.items())
LADDER = [(node, node // 2 * 2 - 2 + side) for node in range(2, 32) for side in (0, 1)]
UP = ["up(+n, -n)", "root(+n)"]


def above(node):
    return [PARENTS[node], *above(PARENTS[node])] if node else []


def facts(edges):
    return "root(0).\n" + "".join(f"up({a}, {b}).\n" for a, b in edges)


@pytest.fixture
def learned(program_of, monkeypatch):
    monkeypatch.setattr(nesy.limits, "SYNTHESIS", 10_000_000)

    def run(background, head, body, pos, neg=None):
        modes = [f"modeh(*, {head})", *(f"modeb(*, {mode})" for mode in body)]
        target = f"f/{len(pos[0])}"
        theory = learn(
            program_of(background), target, pos=pos, neg=neg, modes=modes, recursion=True
        )
        assert theory.training.errors == 0
        return theory

    return run


@pytest.mark.parametrize("edges", [TREE, LADDER], ids=["tree", "many paths"])
def test_a_count_along_a_graph_ends_on_cycles(learned, bare_answers, edges):
    depths = nx.shortest_path_length(nx.DiGraph(edges), target=0)
    theory = learned(facts(edges), "f(+n, -i)", [*UP, "succ(+i, -i)"], list(depths.items()))
    assert "cycle" in theory.notes[-1]

    long = [(node, node // 2 * 2 - 2 + side) for node in range(2, 200) for side in (0, 1)]
    assert bare_answers(facts(long), theory, "X", "f(199, X)") == [99]
    assert bare_answers(facts([(1, 2), (2, 1), (2, 0)]), theory, "X", "f(1, X)") == [2]
    assert bare_answers(facts([(1, 2), (2, 1)]), theory, "X", "f(1, X)") == []
    dense = [(a, b) for a, b in permutations(range(25), 2) if a]
    assert bare_answers(facts(dense), theory, "X", "f(1, X)") == list(range(1, 26))


def test_a_list_along_a_graph_has_each_path_once(learned, bare_answers):
    rules, pos = "cons(H, T, [H|T]).\n", [(node, above(node)) for node in range(9)]
    theory = learned(rules + facts(TREE), "f(+n, -l)", [*UP, "cons(+n, +l, -l)"], pos)
    graph = nx.gnm_random_graph(8, 20, seed=0, directed=True)
    paths = sorted(path[1:] for path in nx.all_simple_paths(graph, 5, 0))
    assert bare_answers(rules + facts(graph.edges), theory, "X", "f(5, X)") == paths != []


def test_integers_that_fall_by_chance_are_not_taken_to_shrink(learned, bare_answers):
    rules = "boss(A, B) :- up(A, B).\n"
    pos = [(node, other) for node in PARENTS for other in above(node)]
    theory = learned(rules + facts(TREE), "f(+n, -n)", ["boss(+n, -n)"], pos)
    assert bare_answers(rules + facts([(50, 51), (51, 50)]), theory, "X", "f(50, X)") == [50, 51]


def test_a_count_downwards_ends_below_zero_and_where_it_stops_falling(learned, bare_answers):
    rules = "less(A, B) :- B is A - 1.  times(A, B, C) :- C is A * B.\n"
    pos = [(n, math.factorial(n)) for n in range(7)]
    theory = learned(rules, "f(+n, -n)", ["less(+n, -n)", "times(+n, +n, -n)"], pos)
    goal = "member(N, [10, -3, 2.5, 1.0e300]), f(N, X)"
    assert bare_answers(rules, theory, "X", goal) == [3628800]


def test_a_step_that_another_input_sets_must_make_the_count_fall(learned, bare_answers):
    rules = "minus(A, B, C) :- C is A - B.  less(A, B) :- A < B.\n"
    pos = [(a, b, a % b) for a in range(1, 30, 4) for b in (3, 5, 7)]
    theory = learned(rules, "f(+n, +n, -n)", ["minus(+n, +n, -n)", "less(+n, +n)"], pos)
    assert bare_answers(rules, theory, "X", "member(Step, [13, 0, -1]), f(100, Step, X)") == [9]


def test_a_target_named_plus_is_not_defined_by_the_built_in(program_of, bare_answers):
    pos = [(a, b, a + b) for a in range(5) for b in (0, 2, 3)]
    theory = learn(program_of(""), "plus/3", pos=pos, invention=False)
    assert bare_answers("", theory, "X", "plus(20, 30, X)") == [50]


def test_a_count_upwards_must_rise(learned, bare_answers):
    rules = "add(A, B, C) :- C is A + B.  reached(A, B) :- A >= B.\n"
    starts = [(a, step, end) for a in (1, 4, 9) for step in (2, 3, 5) for end in (8, 17, 22)]
    pos = [(a, s, end, next(n for n in range(a, 99, s) if n >= end)) for a, s, end in starts]
    theory = learned(rules, "f(+n, +s, +n, -n)", ["add(+n, +s, -n)", "reached(+n, +n)"], pos)
    assert bare_answers(rules, theory, "X", "member(Step, [7, 0, -1]), f(1, Step, 50, X)") == [50]


@pytest.mark.parametrize(
    ("rest", "example", "stuck"),
    [
        (
            "rest(A, B) :- append([x], B, A).  rest([y], [y, y]).  rest([y|A], [y, y|A]).",
            list,
            "[y]",
        ),
        (
            "rest(A, B) :- atom_concat(x, B, A).\n"
            "rest(A, B) :- atom_concat(y, _, A), atom_concat(y, A, B).",
            str,
            "y",
        ),
    ],
    ids=["list", "atom"],
)
def test_a_step_that_only_seemed_to_shrink_is_tested(learned, bare_answers, rest, example, stuck):
    rules = f"{rest}  empty([]).  empty('').\n"
    pos = [(example("x" * n), n) for n in range(8)]
    theory = learned(rules, "f(+w, -i)", ["rest(+w, -w)", "empty(+w)", "succ(+i, -i)"], pos)
    goal = f"member(Word, [{stuck}, {example('x' * 20)!r}]), f(Word, X)"
    assert bare_answers(rules, theory, "X", goal) == [20]


def test_integers_from_facts_are_names_even_if_the_rule_does_arithmetic(learned, bare_answers):
    rules = "boss(A, B) :- up(A, B), Years is 2 * 3, Years > 1.\n"
    pos = [(node, other) for node in PARENTS for other in above(node)]
    theory = learned(rules + facts(TREE), "f(+n, -n)", ["boss(+n, -n)"], pos)
    assert bare_answers(rules + facts([(1, 2), (2, 3), (3, 1)]), theory, "X", "f(1, X)") == [
        1,
        2,
        3,
    ]


@pytest.mark.parametrize("lows", [(0, 1, 3, 4), (-4, -2, 1, 3)])
def test_a_count_down_to_another_input_goes_below_zero(learned, bare_answers, lows):
    rules = "less(A, B) :- B is A - 1.  cons(H, T, [H|T]).\n"
    pos = [(a, b, list(range(b, a, -1))) for a in lows for b in range(a, a + 4)]
    theory = learned(rules, "f(+n, +n, -l)", ["less(+n, -n)", "cons(+n, +l, -l)"], pos)
    assert bare_answers(rules, theory, "X", "f(-3, 2, X)") == [[2, 1, 0, -1, -2]]


def test_a_list_that_gains_a_float_still_gets_shorter(learned, bare_answers):
    rules = "blend([A, B|T], [C|T]) :- C is (A + B) / 2.  single([X], X).\n"
    pos = [([4], 4), ([2, 6], 4), ([8, 0, 2], 3), ([16, 32, 8, 0], 8), ([0, 16, 32, 4, 8], 10)]
    theory = learned(rules, "f(+l, -n)", ["blend(+l, -l)", "single(+l, -n)"], pos)
    assert bare_answers(rules, theory, "X", "f([1, 2, 4], X)") == [2.75]
