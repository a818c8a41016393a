import copy
import gc
import os
import pickle
import random
import sys
from fractions import Fraction

import numpy as np
import pytest
import torch

import nesy
from nesy import LimitError, NesyError, Percept, String, Term, Var, limits
from nesy.prolog import write
from nesy.terms import subterms

ATOMS = ["a", "[]", "{}", "", "A b", "it's", "\\", "\n", "\0", "żółć😀", "true", "none", "@", "-"]
ATOMS += [":-", "a. b", ",", "|", "eval", "$VAR", "[|]", "dict", "end_of_file", "\u200b", "1"]
NUMBERS = [0, -1, 2**63, -(10**40), 0.0, -1.5, 1e300, 5e-324, float("inf"), Fraction(-2, 7)]


@pytest.fixture(scope="module")
def kb():
    with nesy.load_kb() as kb:
        yield kb


def echo(kb, value):
    [answer] = kb.query("Out = In", In=value)
    return answer["Out"]


def random_term(rng, depth):
    kind = rng.randrange(6 if depth else 3)
    if kind == 0:
        return rng.choice([*ATOMS, chr(rng.choice([rng.randrange(0xD800), 0x10FFFF]))])
    if kind < 3:
        return rng.choice(NUMBERS) if kind == 1 else String(rng.choice(ATOMS))
    parts = [random_term(rng, depth - 1) for _ in range(rng.randrange(4))]
    return parts if kind == 3 else Term(rng.choice([a for a in ATOMS if a != "[|]"]), *parts)


def typed(value):
    return [(type(part), part) for part in subterms(value)]


def test_random_terms_cross_both_ways_and_are_written_faithfully(kb):
    rng = random.Random(0)
    for _ in range(int(os.environ.get("NESY_FUZZ", 1500))):
        term = random_term(rng, 4)
        assert typed(echo(kb, term)) == typed(term)
        assert typed(kb.program.parse(write(Term("t", term))).args[0]) == typed(term)


def test_prolog_sees_each_value_as_what_it_is(kb):
    goal = 'A == a, S == "a", T == true, P == a-b, L == [], N == 3, F == 0.5, Z == 7, U == [1]'
    values = {"A": np.str_("a"), "S": String("a"), "T": True, "P": Term("-", "a", "b"), "L": []}
    values |= {"N": np.int8(3), "F": torch.tensor(0.5), "Z": np.array(7), "U": (1,)}
    assert list(kb.query(goal, **values)) == [{}]


def test_variables_keep_their_sharing(kb):
    [answer] = kb.query("X = f(Y, Y, _, [a|Y]), _Hidden = 1")
    first, second, third, partial = answer["X"].args
    assert set(answer) == {"X", "Y"}
    assert first == second == answer["Y"] != third
    assert partial == Term("[|]", "a", first)
    assert list(kb.query("T = f(1, X, Y)", T=Term("f", Var("A"), Var("A"), 2))) == [
        {"X": 1, "Y": 2}
    ]


def test_dicts_keep_their_tag(kb):
    [answer] = kb.query("X = point{x: 1, y: [a]}")
    assert answer["X"] == {"x": 1, "y": ["a"]}
    assert list(kb.query("X == point{x: 1, y: [a]}", **answer)) == [{}]


def test_an_answer_never_runs_python(kb):
    [answer] = kb.query("X = eval(sys:exit(3)), Y = @(none), Z = py_set([1]), W = prolog(a)")
    assert [value.name for value in answer.values()] == ["eval", "@", "py_set", "prolog"]


def test_a_value_is_never_read_as_code(kb):
    text = "a), assertz(broken), atom(a"
    kb.add("said(X)", X=text)
    assert list(kb.query("said(X)")) == [{"X": text}]


def test_percepts_are_opaque_and_come_back_as_they_went(kb):
    images, array, text = torch.rand(2, 3), np.zeros(3), Percept("some words")
    first = images[0]
    assert echo(kb, first) is first and echo(kb, [array])[0] is array and echo(kb, text) is text
    goal = "A == B, A \\== C, A \\== D, ground(A), \\+ number(A)"
    assert list(kb.query(goal, A=images[0], B=images[0], C=images[1], D=images[0].clone()))


def test_a_percept_in_a_fact_is_kept_until_the_fact_goes(kb):
    kb.add(Term("shown", 1, torch.full((2,), 1.0)))
    list(kb.query("assertz(shown(2, X))", X=torch.full((2,), 2.0)))
    assert [a["X"].tolist() for a in kb.query("shown(_, X)")] == [[1, 1], [2, 2]]
    assert kb.remove("shown(_, _)") == 2
    assert not kb.program.percepts


@pytest.mark.parametrize("value", ["\ud800", None, b"bytes", 1j, object(), Term(3, "a"), {1, 2}])
def test_what_is_no_term_is_refused_and_the_next_query_works(kb, value):
    with pytest.raises(NesyError):
        echo(kb, value)
    assert echo(kb, 1) == 1


def test_depth_is_limited_and_length_is_not(kb):
    def nested(depth):
        term = "z"
        for _ in range(depth):
            term = Term("s", term)
        return term

    assert echo(kb, nested(limits.TERM_DEPTH - 1)) == nested(limits.TERM_DEPTH - 1)
    assert echo(kb, list(range(100_000))) == list(range(100_000))
    loop = []
    loop.append(loop)
    for value in (nested(100_000), loop):
        with pytest.raises(LimitError, match="TERM_DEPTH"):
            echo(kb, value)
    with pytest.raises(LimitError, match="TERM_DEPTH"):
        list(kb.query("numlist(1, 100000, _L), foldl([_, A, s(A)]>>true, _L, z, X)"))
    with pytest.raises(NesyError, match="cyclic"):
        list(kb.query("X = f(X)"))


def test_errors_and_answers_can_be_pickled_and_copied(kb):
    with pytest.raises(NesyError) as caught:
        list(kb.query("atom_length(_, _)"))
    assert caught.value.__context__ is None
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    [answer] = kb.query('X = f(Y, "s", [1r3])')
    assert pickle.loads(pickle.dumps(answer)) == copy.deepcopy(answer) == answer


def test_a_failed_query_has_no_answer(kb):
    assert list(kb.query("fail")) == []
    assert list(kb.query("true")) == [{}]


@pytest.mark.parametrize(
    ("goal", "message"),
    [("true. fail", "full stop"), ("(a). b.", "full stop"), ("foo(", "Syntax"), (" ", "empty")],
)
def test_goal_text_is_one_whole_goal(kb, goal, message):
    with pytest.raises(NesyError, match=message):
        list(kb.query(goal))
    assert list(kb.query("(true) . % a comment")) == [{}]


def test_a_keyword_must_be_a_variable_of_the_goal(kb):
    with pytest.raises(NesyError, match="Y is given a value"):
        list(kb.query("X = 1", Y=2))


def test_integers_have_no_size_limit(kb_of):
    assert list(kb_of("").query("X is 7 ** 20000 // 7 ** 19999")) == [{"X": 7}]


def test_answers_are_freed(kb_of):
    kb = kb_of('terms(L) :- findall(f(N, "text", g(_), _{key: N}), between(1, 500, N), L).')

    def blocks_after_a_query():
        assert len(next(kb.query("terms(L)"))["L"]) == 500
        gc.collect()
        return sys.getallocatedblocks()

    *_, before, after = (blocks_after_a_query() for _ in range(3))
    assert after - before < 100
