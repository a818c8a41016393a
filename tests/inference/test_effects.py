"""Programs with state, input, arithmetic errors and constraints."""

import pytest
import torch

import nesy
from nesy import Example

DIE = ":- choice(die(+term, -label), [1-0.5, 2-0.3, 3-0.2]).\n"


def shares(kb, goal, **bindings):
    return {answer["X"]: p for answer, p in kb.distribution(goal, **bindings)}


def values(kb, goal, **bindings):
    return [answer["X"] for answer in kb.query(goal, **bindings)]


@pytest.mark.parametrize(
    "program",
    [
        "roll :- die(a, N), b_setval(n, N).\nshown(X) :- b_setval(n, 0), roll, b_getval(n, X).",
        ":- nb_setval(n, 0).\nadd(N) :- nb_getval(n, A), B is A + N, nb_setval(n, B).\n"
        "shown(X) :- forall(die(a, N), add(N)), nb_getval(n, X).",
        "roll(Box) :- die(a, N), setarg(1, Box, N).\nshown(X) :- B = b(0), roll(B), arg(1, B, X).",
        ":- dynamic n/1.\nshown(X) :- ( die(a, N), assertz(n(N)), fail ; n(X) ).",
        ":- dynamic n/1.\nn(1). n(2). n(3).\n:- table left/1.\nleft(X) :- n(X).\n"
        "shown(X) :- die(a, N), forall((n(M), M \\== N), retract(n(M))), left(X).",
        ":- dynamic n/1.\nrun(G) :- call(G).\nshown(X) :- die(a, N), run(assert(n(N))), run(n(X)).",
        ":- dynamic n/1.\nrun(P, N) :- call(P, n(N)).\n"
        "shown(X) :- die(a, N), limit(1, run(assertz, N)), n(X).",
        "shown(X) :- empty_nb_set(S), forall(die(a, N), add_nb_set(N, S)), nb_set_to_list(S, [X]).",
    ],
)
def test_state_stays_within_its_world(kb_of, program):
    kb = kb_of(DIE + program)
    look = "findall(_N, catch(n(_N), _, fail), X), (nb_current(n, Y) -> true ; Y = none)"
    before = list(kb.query(look))
    for _ in range(2):
        assert shares(kb, "shown(X)") == pytest.approx({1: 0.5, 2: 0.3, 3: 0.2})
    assert kb.predict("shown", [(), ()]) == [1, 1]
    assert list(kb.query(look)) == before


@pytest.mark.parametrize(
    ("goal", "name"),
    [
        ("die(a, N), random_between(1, 3, N)", "random_between/3"),
        ("die(a, N), N > random(3)", "random/1"),
        ("luck", "random_float/0"),
        ("die(a, 1), set_prolog_flag(prefer_rationals, true)", "set_prolog_flag/2"),
        ("die(a, N), flag(total, T, T + N)", "flag/3"),
        ("die(a, N), G = recordz(seen, N), call(G)", "recordz/2"),
    ],
)
def test_what_cannot_be_repeated_is_refused_by_name(kb_of, goal, name):
    kb = kb_of(DIE + "luck :- die(a, N), N * random_float > 1.")
    with pytest.raises(nesy.NesyError, match=name):
        kb.probability(goal)


def test_each_world_reads_a_stream_from_its_start(kb_of):
    kb = kb_of(DIE + "next(Stream, X) :- read(Stream, X), die(a, _).")
    opened = 'open_string("a. b.", _S), '
    assert shares(kb, opened + "next(_S, _), next(_S, X)") == pytest.approx({"b": 1})
    either = "(die(a, 1) -> read(_S, X) ; read(_S, X))"
    assert shares(kb, opened + either) == pytest.approx({"a": 1})


def test_a_least_value_under_a_key_with_a_variable(kb_of):
    kb = kb_of(DIE + ":- table least(_, min).\nleast(f(_), X) :- member(I, [a, b]), die(I, X).")
    assert shares(kb, "least(_, X)") == pytest.approx({1: 0.75, 2: 0.21, 3: 0.04})


def test_a_loop_through_negation_has_one_meaning_for_all_its_goals(kb_of):
    kb = kb_of(DIE + ":- table p/0, q/0.\np :- die(a, 1), tnot(q).\nq :- die(b, 2), tnot(p).")
    assert [kb.probability(goal) for goal in ("p", "q", "p ; q")] == pytest.approx([0.5, 0.3, 0.65])


def test_dicts_that_hold_labels_are_ordered(kb_of):
    kb = kb_of(DIE + "less :- die(a, A), die(b, B), p{k:A} @< p{k:B}.")
    assert kb.probability("less") == pytest.approx(0.31)


def test_a_program_cannot_catch_the_limit_on_inferences(kb_of, monkeypatch):
    monkeypatch.setattr(nesy.limits, "COMPILE_INFERENCES", 100_000)
    kb = kb_of(DIE + "long(X) :- catch((forall(between(1, 200000, I), I > 0), X = ok), _, X = no).")
    with pytest.raises(nesy.LimitError, match="COMPILE_INFERENCES"):
        kb.probability("long(ok), die(a, 1)")


def test_what_a_goal_reads_is_read_again(kb_of, tmp_path, monkeypatch):
    kb = kb_of(f"""{DIE}
        bet(N) :- read_file_to_terms('bet.txt', [N], []).
        win :- bet(N), die(a, N).
        hope :- getenv('BET', Text), atom_number(Text, N), die(a, N).
    """)
    monkeypatch.chdir(tmp_path)
    for number, chance in ((1, 0.5), (3, 0.2)):
        (tmp_path / "bet.txt").write_text(f"{number}.")
        monkeypatch.setenv("BET", str(number))
        assert [kb.probability("win"), kb.probability("hope")] == pytest.approx([chance] * 2)


@pytest.mark.parametrize(
    "share",
    [
        "share(N, X) :- member(M, [N, 3, 4]), X is 12 // (M - 1).",
        ":- table share/2.\nshare(N, X) :- member(M, [N, 3, 4]), X is 12 // (M - 1).",
        "share(N, X) :- findall(Y, (member(M, [N, 3, 4]), Y is 12 // (M - 1)), Ys), member(X, Ys).",
        "share(N, X) :- convlist([M, Y]>>(Y is 12 // (M - 1)), [N, 3, 4], Ys), member(X, Ys).",
        "share(N, X) :- catch((member(M, [N, 3, 4]), X is 12 // (M - 1)), other, fail).",
        "share(N, X) :- limit(5, (member(M, [N, 3, 4]), X is 12 // (M - 1))).",
    ],
)
def test_an_arithmetic_error_hides_no_other_answer(kb_of, share):
    kb = kb_of(DIE + share)
    assert shares(kb, "die(a, _N), share(_N, X)") == pytest.approx({6: 1, 4: 1, 12: 0.3})
    assert sorted(values(kb, "die(a, _N), share(_N, X)")) == [4, 6]
    with pytest.raises(nesy.PrologError, match="zero"):
        values(kb, "share(1, X)")


def test_a_goal_is_not_run_twice_past_an_error_if_it_makes_changes(kb_of):
    kb = kb_of(DIE + ":- dynamic log/1.")
    with pytest.raises(nesy.PrologError, match="zero"):
        values(kb, "die(a, N), assertz(log(N)), X is 1 // (N - 1)")
    assert values(kb, "log(X)") == [1]


def test_an_error_counts_only_if_a_world_reaches_it(kb_of):
    kb = kb_of(f"""{DIE}
        broken(N) :- atom_length(N, _, _).
        never :- die(a, A), die(b, B), A < B, B < A + 1, broken(A).
        sometimes :- die(a, A), die(b, B), A < B, broken(A).
    """)
    assert kb.probability("never") == 0
    with pytest.raises(nesy.PrologError, match="atom_length/3"):
        kb.probability("sometimes")


def test_queries_answer_in_the_likeliest_world_that_is_allowed(kb_of):
    kb = kb_of(f"""{DIE}
        :- constraint((die(a, N), die(b, N))).
        :- constraint(die(b, 2)).
        colour(red).
        pair(A-B) :- die(a, A), die(b, B).
    """)
    best = nesy.Term("-", 2, 1)
    assert values(kb, "pair(X)") == [best] and kb.predict("pair", [()]) == [best]
    assert values(kb, "die(c, X)") == [1]
    kb.add(":- constraint(die(a, _))")
    assert values(kb, "pair(X)") == [] and kb.predict("pair", [()]) == [None]
    assert values(kb, "colour(X)") == kb.predict("colour", [()]) == ["red"]


def test_constraints_on_the_percepts_of_each_example(kb_of):
    program = """
        :- neural(bit/2, [0, 1]).
        :- dynamic twins/2.
        :- constraint((twins(X, Y), bit(X, A), bit(Y, B), A \\== B)).
    """
    kb = kb_of(program, bit=torch.nn.Identity())
    unsure, zero, one = torch.tensor([[0.5, -0.5], [3.0, -3.0], [-3.0, 3.0]])
    examples = [Example("bit(X, 1)", facts="twins(X, Y)", X=unsure, Y=y) for y in (zero, one)]
    assert kb.evaluate(examples).correct == [False, True]
    kb.add("twins(X, Y)", X=unsure, Y=one)
    assert values(kb, "bit(P, X)", P=unsure) == [1]


def test_goals_with_the_same_facts_keep_their_own_slots(kb_of):
    kb = kb_of(f"""{DIE}
        :- choice(coin/1, [1-0.9, 2-0.1]).
        shows(die) :- face(N), die(a, N).
        shows(coin) :- face(N), coin(N).
    """)
    found = [kb.probability(f"shows({what})", facts=["face(2)"]) for what in ("die", "coin")]
    assert found == pytest.approx([0.3, 0.1])


def test_a_predicate_that_only_facts_define_is_gone_afterwards(kb_of):
    kb = kb_of(":- choice(c/1, [a, b]).\np :- c(X), seen(X).\nq :- c(X), last([a], X).")
    assert kb.probability("p", facts=["seen(a)"]) == pytest.approx(0.5)
    with pytest.raises(nesy.NesyError, match="Unknown predicate seen/1"):
        list(kb.query("p"))
    assert kb.probability("q", facts=["last([a], z)"]) == 0
    assert kb.probability("q") == pytest.approx(0.5)


def test_the_time_limit_of_a_query_reaches_the_constraints(kb_of):
    kb = kb_of(":- choice(c/1, [a, b]).\n:- constraint((c(X), (X == a -> true ; repeat, fail))).")
    with pytest.raises(nesy.NesyError, match=r"time limit of 0\.2 s"):
        list(kb.query("c(X)", time_limit=0.2))
