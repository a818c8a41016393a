import random
from itertools import accumulate, pairwise

import networkx as nx
import pytest

import nesy
from nesy.induction import cross_validate, learn

LISTS = "head([H|_], H).  tail([_|T], T).  empty([]).  zero(0).  add(A, B, C) :- C is A + B.\n"
LIST_MODES = [
    "modeh(1, total(+list, -int))",
    "modeb(1, head(+list, -int))",
    "modeb(1, tail(+list, -list))",
    "modeb(1, empty(+list))",
    "modeb(1, zero(-int))",
    "modeb(1, add(+int, +int, -int))",
]


def lists(count, longest, seed=0):
    rng = random.Random(seed)
    return [rng.choices(range(10), k=rng.randint(1, longest)) for _ in range(count)]


def sums(count=12, longest=5, seed=0):
    return [(each, sum(each)) for each in lists(count, longest, seed)]


def family(people=16, seed=0):
    """Facts of mother/2 and father/2, and the graph from parents to children."""
    rng = random.Random(seed)
    edges = [
        (2 * rng.randrange(max(child // 2 - 3, 0), child // 2) + sex, child)
        for child in range(4, people)
        for sex in (0, 1)
    ]
    facts = sorted(f"{('mother', 'father')[a % 2]}(p{a}, p{b}).\n" for a, b in edges)
    return "".join(facts), nx.DiGraph((f"p{a}", f"p{b}") for a, b in edges)


def closure(graph):
    return sorted(nx.transitive_closure(graph).edges)


def answers(program, name):
    return sorted((found["A"], found["B"]) for found in program.query(f"{name}(A, B)"))


def kb_of(tmp_path, text):
    (tmp_path / "background.pl").write_text(text)
    return nesy.load_kb(tmp_path / "background.pl")


def test_a_body_mode_for_the_target_switches_recursion_on(program_of):
    modes = [*LIST_MODES, "modeb(1, total(+list, -int))"]
    theory = learn(program_of(LISTS), "total/2", pos=sums(), modes=modes)
    assert theory.score(sums(20, 50, seed=1)).errors == 0
    assert [clause.positives for clause in theory.clauses] == [12, 12]
    assert len(theory.fired(([1, 2], 3))) == 2
    assert ":- table" not in theory.text


def test_modes_that_do_not_ask_for_recursion_get_none(program_of, monkeypatch):
    monkeypatch.setattr(nesy.limits, "SYNTHESIS", 2_000_000)
    theory = learn(program_of(LISTS), "total/2", pos=sums(6), modes=LIST_MODES[:3])
    assert all("total(" not in clause.text[1:] for clause in theory.clauses)


def test_with_no_modes_and_no_background_a_list_is_taken_apart(program_of):
    pos = [(each, each[-1]) for each in lists(12, 6)]
    program = program_of("")
    learn(program, "final/2", pos=pos)
    assert list(program.query("final([a, b, c, d, e, f, g, h, i], X)")) == [{"X": "i"}]


@pytest.mark.parametrize("share", [1, 0.4])
def test_ancestors_are_learned_from_positives_alone(program_of, share):
    facts, graph = family()
    pos = random.Random(0).sample(closure(graph), round(share * len(closure(graph))))
    program = program_of(facts)
    theory = learn(program, "ancestor/2", pos=pos, recursion=True, invention=False)
    assert answers(program, "ancestor") == closure(graph)
    assert len(theory.clauses) == 4 and theory.training.errors == 0


def test_reachability_survives_cycles_and_wrong_labels(program_of, bare_answers, monkeypatch):
    monkeypatch.setattr(nesy.limits, "SYNTHESIS", 10_000_000)
    rng, graph = random.Random(0), nx.gnm_random_graph(20, 26, seed=2, directed=True)
    assert not nx.is_directed_acyclic_graph(graph)
    facts, true = "".join(f"edge({a}, {b}).\n" for a, b in graph.edges), closure(graph)
    labels = {(a, b): ((a, b) in true) != (rng.random() < 0.1) for a in graph for b in graph}
    pos, neg = ([pair for pair in labels if labels[pair] == side] for side in (True, False))
    modes = ["modeh(*, reach(+node, -node))", "modeb(*, edge(+node, -node))"]
    theory = learn(program_of(facts), "reach/2", pos=pos, neg=neg, modes=modes, recursion=True)
    assert bare_answers(facts, theory, "[A, B]", "reach(A, B)") == list(map(list, true))


def test_a_chain_of_arithmetic_needs_no_recursion(program_of):
    program = program_of("times(A, B, C) :- C is A * B.")
    modes = ["modeh(1, f(+n, -n))", "modeb(1, succ(+n, -n))", "modeb(1, times(+n, +n, -n))"]
    learn(program, "f/2", pos=[(x, (x + 2) ** 2 + 1) for x in range(3, 12)], modes=modes)
    assert list(program.query("f(98, X)")) == [{"X": 10001}]


def test_an_accumulator_is_invented(program_of):
    program = program_of("head([H|_], H).  tail([_|T], T).  cons(H, T, [H|T]).")
    modes = [
        "modeh(1, total(+list, -list))",
        *LIST_MODES[1:3],
        "modeb(1, cons(+int, +list, -list))",
    ]
    pos = [(each, each[::-1]) for each in lists(10, 5)]
    learn(program, "total/2", pos=pos, modes=modes, recursion=True, invention=True)
    assert list(program.query("total([a, b, c, d, e, f, g], X)")) == [{"X": [*"gfedcba"]}]


def test_prune_is_obeyed(program_of, monkeypatch):
    monkeypatch.setattr(nesy.limits, "SYNTHESIS", 5_000_000)
    program = program_of(
        LISTS + "prune((_ :- Body)) :- sub_term(Goal, Body), nonvar(Goal), Goal = zero(_)."
    )
    theory = learn(program, "total/2", pos=sums(), modes=LIST_MODES, recursion=True)
    assert "zero(" not in theory.text


def test_folds_leave_the_program_as_it_was(program_of):
    program = program_of(LISTS)
    scores = cross_validate(
        program, "total/2", folds=2, pos=sums(), modes=LIST_MODES, recursion=True
    )
    assert [score.recall for score in scores] == [1, 1]
    assert ("total", 2) not in program.predicates()


def test_an_invented_predicate_is_explained_saved_reported_and_replaced(tmp_path):
    facts, graph = family()
    kb = kb_of(tmp_path, facts)
    theory = kb.learn("ancestor/2", pos=closure(graph))
    assert len(theory.clauses) == 4 and "ancestor_1(" in theory.text
    assert ":- table ancestor/2." in str(theory)

    old, young = max(closure(graph), key=lambda pair: nx.shortest_path_length(graph, *pair))
    proof = str(kb.explain(f"ancestor({old}, {young})"))
    assert proof.count("ancestor_1(") >= nx.shortest_path_length(graph, old, young) > 2
    assert "ancestor_1(A, B)" in kb.report(tmp_path / "report.html").read_text()

    kb.save(tmp_path / "model")
    again = nesy.load_kb(tmp_path / "model")
    again.add([nesy.Term("father", young, old)])  # a cycle, which the examples did not have
    assert answers(again.program, "ancestor") == closure(nx.DiGraph([*graph.edges, (young, old)]))
    assert str(again.theories["ancestor/2"]) == str(theory)

    assert kb.learn("ancestor/2", pos=closure(graph)).text == theory.text
    assert answers(kb.program, "ancestor") == closure(graph)
    mothers = [(a, b) for a, b in graph.edges if int(a[1:]) % 2 == 0]
    assert len(kb.learn("ancestor/2", pos=mothers).clauses) == 1
    assert answers(kb.program, "ancestor") == sorted(mothers)
    assert not list(kb.query("predicate_property(ancestor(_, _), tabled)"))


def test_far_off_negatives_do_not_settle_for_a_mere_check(program_of):
    """That the second list ends the third would tell these negatives from the positives."""
    pos = [(a, b, a + b) for a, b in zip(lists(10, 4), lists(10, 4, seed=1), strict=True)]
    neg = [(a, b, other[2]) for (a, b, _), other in pairwise(pos)]
    program = program_of("")
    learn(program, "join/3", pos=pos, neg=neg, invention=False)
    assert list(program.query("join([a, b, c, d, e], [f], X)")) == [{"X": [*"abcdef"]}]


def test_integers_alone_are_enough_to_try_recursion(program_of):
    program = program_of("")
    learn(program, "even/1", pos=range(0, 24, 2), neg=range(1, 24, 2))
    assert [n for n in (100, 101) if list(program.query(f"even({n})"))] == [100]


@pytest.mark.parametrize(
    ("function", "items"),
    [(len, "abcdef"), (sum, range(10)), (lambda items: [n + 1 for n in items], range(-5, 5))],
    ids=["length", "sum", "signed"],
)
def test_integers_beside_or_in_lists_need_no_modes_for_arithmetic(program_of, function, items):
    rng = random.Random(0)
    *known, new = (rng.choices(items, k=size) for size in [*range(6)] * 4 + [30])
    program = program_of("")
    learn(program, "f/2", pos=[(each, function(each)) for each in known])
    assert list(program.query(f"f({new}, X)")) == [{"X": function(new)}]


def test_a_table_of_names_leaves_arithmetic_on(program_of):
    program = program_of("likes(ann, bob). likes(bob, cy).")
    pos, neg = ([(n,) for n in range(first, 20, 2)] for first in (0, 1))
    learn(program, "even/1", pos=pos, neg=neg)
    assert [n for n in (100, 101) if list(program.query(f"even({n})"))] == [100]


def test_numbers_from_a_table_are_added_over_a_list(program_of):
    prices = {"tea": 3, "jam": 7, "bun": 2, "egg": 11, "ham": 16}
    rng = random.Random(0)
    *known, new = (rng.choices([*prices], k=size) for size in [*range(6)] * 4 + [30])
    program = program_of(" ".join(f"price({item}, {price})." for item, price in prices.items()))
    learn(program, "bill/2", pos=[(each, sum(map(prices.get, each))) for each in known])
    assert list(program.query(f"bill({new}, X)")) == [{"X": sum(map(prices.get, new))}]


def test_integers_that_are_mere_items_get_no_arithmetic(program_of):
    rng = random.Random(0)
    rows = [rng.choices(range(4), k=size) for size in [*range(1, 8)] * 4]
    pos = [(item, each, [n for n in each if n != item]) for item, *each in rows]
    program = program_of("")
    theory = learn(program, "without/3", pos=pos)
    assert "plus" not in theory.text and "succ" not in theory.text
    assert list(program.query("without(1, [1, 20, 1, 30], X)")) == [{"X": [20, 30]}]


def test_a_negative_whose_output_is_of_another_kind_is_no_error(program_of):
    modes = [*LIST_MODES[:3], "modeb(1, succ(+int, -int))"]
    pos = [(each, len(each)) for each in lists(10, 5)]
    program = program_of(LISTS)
    theory = learn(program, "total/2", pos=pos, neg=[([1], "one")], modes=modes, recursion=True)
    assert theory.training.errors == 0


def test_constraints_judge_a_tabled_theory_and_leave_the_installed_one_tabled(program_of):
    graph = nx.DiGraph(["ab", "bc", "cd", "db", "ea", "fg", "gh", "hi"])
    program = program_of(
        ":- modeh(*, reach(+n, -n)).  :- modeb(*, edge(+n, -n)).  :- modeb(*, reach(+n, -n)).\n"
        "false :- reach(b, a).\n" + "".join(f"edge({a}, {b}).\n" for a, b in graph.edges)
    )
    assert learn(program, "reach/2", pos=closure(graph)).training.errors == 0
    cross_validate(program, "reach/2", folds=2, pos=closure(graph))
    assert list(program.query("predicate_property(reach(_, _), tabled)"))
    program.add([nesy.Term("edge", "i", "f")])
    assert answers(program, "reach") == closure(nx.DiGraph([*graph.edges, "if"]))


def test_a_search_that_runs_out_of_time_leaves_some_to_the_machine(program_of, monkeypatch):
    limits = []

    def endless(background, *_):
        limits.append(background.deadline.seconds)
        raise background.deadline.error()

    monkeypatch.setattr("nesy.induction.synthesis.directions.operations", endless)
    program = program_of("red(a). red(b). blue(c). blue(d).")
    theory = learn(program, "p/1", pos=["a", "b"], neg=["c", "d"], recursion=True, time_limit=100)
    assert limits[0] <= 75 and theory.training.errors == 0
    assert "time limit of 100 s" in theory.notes[-1]


def test_two_predicates_may_call_each_other(program_of):
    words = [[*f"{n:b}"[1:].translate({48: "a", 49: "b"})] for n in range(2, 64)]
    pos, neg = ([(w,) for w in words if w.count("a") % 2 == odd] for odd in (0, 1))
    modes = ["modeh(1, paired(+list))", *LIST_MODES[1:4], "modeb(1, a(+int))"]
    program = program_of(LISTS + "a(a).")
    theory = learn(
        program, "paired/1", pos=pos, neg=neg, modes=modes, recursion=True, invention=True
    )
    assert "paired_1(" in theory.text
    assert theory.score([([*"babbaabab"],)], [([*"babbaabbb"],)]).errors == 0


def test_a_count_may_fall_beside_a_list(program_of):
    pos = [(n, each, each[n]) for each in lists(12, 6) for n in [len(each) // 2]]
    modes = ["modeh(1, nth0(+n, +list, -int))", *LIST_MODES[1:3], "modeb(1, less(+n, -n))"]
    program = program_of(LISTS + "less(A, B) :- B is A - 1.")
    learn(program, "nth0/3", pos=pos, modes=modes, recursion=True)
    assert list(program.query("nth0(5, [a, b, c, d, e, f, g], X)")) == [{"X": "f"}]


def test_a_function_wins_over_a_shorter_program_with_further_answers(program_of):
    pos = [(n, sorted(each), sorted([n, *each])) for n, *each in lists(20, 7)]
    modes = [
        "modeh(1, put(+int, +list, -list))",
        *LIST_MODES[1:4],
        "modeb(1, cons(+int, +list, -list))",
    ]
    program = program_of(LISTS + "cons(H, T, [H|T]).")
    learn(program, "put/3", pos=pos, modes=modes, recursion=True)
    assert list(program.query("put(4, [1, 2, 3, 5], X)")) == [{"X": [1, 2, 3, 4, 5]}]


def test_a_handful_of_examples_pays_for_a_program(program_of):
    numerals = list(accumulate(range(8), lambda n, _: nesy.Term("s", n), initial=0))
    theory = learn(program_of(""), "odd/1", pos=numerals[1::2], neg=numerals[::2])
    assert "odd(s(s(A))) :-\n    odd(A)." in theory.text


def test_a_term_that_doubles_does_not_fill_the_memory(program_of):
    program = program_of("tail([_|T], T).  twin(A, t(A, A)).  empty([]).")
    modes = ["modeh(1, f(+list, -t))", *LIST_MODES[2:4], "modeb(1, twin(+t, -t))"]
    pos = [([1] * n, nesy.Term("t", 0, n)) for n in range(40, 46)]
    assert "twin" not in learn(program, "f/2", pos=pos, modes=modes, recursion=True).text


def test_an_example_that_throws_is_named_and_spoils_no_program(program_of):
    pos = [*sums(), ([1, "unknown"], 7)]
    theory = learn(program_of(LISTS), "total/2", pos=pos, modes=LIST_MODES, recursion=True)
    assert theory.score(sums(20, 50, seed=1)).errors == 0
    assert theory.training.errors == 1 and "unknown" in theory.notes[-1]
    with pytest.raises(nesy.NesyError, match="unknown"):
        theory.score(pos)


def test_a_built_in_is_refused_as_the_target(program_of):
    with pytest.raises(nesy.NesyError, match="length/2 is built into Prolog"):
        learn(program_of(LISTS), "length/2", pos=sums())


def test_a_wrong_label_does_not_hand_a_function_to_a_check_of_its_first_item(
    program_of, monkeypatch
):
    monkeypatch.setattr(nesy.limits, "SYNTHESIS", 4_000_000)
    pos = [(each, [2 * n for n in each]) for each in lists(20, 8)]
    neg = [(each, other) for (each, own), (_, other) in pairwise(pos) if own[0] != other[0]]
    pos[0], neg[0] = neg[0], pos[0]
    modes = ["modeh(1, f(+list, -list))", *LIST_MODES[1:], "modeb(1, cons(+int, +list, -list))"]
    program = program_of(LISTS + "cons(H, T, [H|T]).")
    learn(program, "f/2", pos=pos, neg=neg, modes=modes, recursion=True)
    assert list(program.query("f([10, 20, 30], X)")) == [{"X": [20, 40, 60]}]
