"""What is given to kb.add, or asserted by a query, means what it would in a file."""

import pytest

import nesy
from nesy import Term


def values(kb, goal):
    return [answer["X"] for answer in kb.query(goal, time_limit=10)]


def test_a_directive_bears_on_the_terms_after_it(kb_of):
    kb = kb_of("")
    kb.add(
        ":- use_module(library(clpfd))",
        "half(A, B) :- A #= N * B",
        ":- op(700, xfx, likes)",
        "ann likes Food",
        "?- dynamic(seen/1)",
        "size(1)",
        ":- forall(size(S), assertz(seen(S)))",
        N=2,
        Food="figs",
    )
    assert values(kb, "half(10, X) ; ann likes X ; seen(X)") == [5, "figs", 1]


def test_a_table_makes_a_left_recursion_end(kb_of):
    kb = kb_of("road(a, b). road(b, a).")
    kb.add(":- table way/2", "way(A, C) :- way(A, B), road(B, C)", "way(A, B) :- road(A, B)")
    assert sorted(values(kb, "way(a, X)")) == ["a", "b"]


def test_nesy_s_own_directives(kb_of):
    kb = kb_of("wet :- rain(yes) ; hose(yes).")
    kb.add(":- choice(rain/1, [yes-0.2, no-0.8])", ":- choice(hose/1, [yes-0.5, no-0.5])")
    assert kb.probability("wet") == pytest.approx(0.6)
    kb.add(":- constraint((rain(yes), hose(yes)))", ":- parameter(slope, 2)")
    assert kb.probability("wet") == pytest.approx(0.5)
    assert values(kb, "parameter(slope, X)") == [2]
    kb.add(":- neural(digit/2, [0, 1])", ":- modeb(1, rain(#word))")
    assert kb.sources["digit"].labels == [0, 1] and len(kb.program.declarations("modeb")) == 1
    with pytest.raises(nesy.NesyError, match="takes no clauses"):
        kb.add("side(up)", ":- choice(side/1, [up, down])")


def test_grammar_rules_and_guards_are_added_and_removed(kb_of):
    kb = kb_of("noun --> [cat].\nsign(0, S) => S = zero.")
    kb.add("noun --> [dog]", "noun --> [big], { true }, [ox]", "sign(N, S), N > 0 => S = plus")
    kb.add(Term("=>", Term("sign", nesy.Var(), nesy.Var("S")), Term("=", nesy.Var("S"), "minus")))
    assert values(kb, "phrase(noun, X)") == [["cat"], ["dog"], ["big", "ox"]]
    assert values(kb, "member(_N, [0, 3, -3]), sign(_N, X)") == ["zero", "plus", "minus"]
    assert kb.remove("noun --> [cat]", "sign(N, S), N > 0 => S = plus") == 2
    assert values(kb, "sign(3, X)") == ["minus"]
    assert kb.remove("noun --> [dog]") == 1
    assert kb.remove("noun --> _", "sign(_, _) => _") == 3


@pytest.mark.parametrize("module", ["", "user:"])
def test_the_program_s_expansions_apply(kb_of, module):
    kb = kb_of(f"{module}term_expansion(pair(A, B), [link(A, B), link(B, A)]).\npair(a, b).")
    kb.add("pair(c, d)", f"{module}goal_expansion(twice(A, B), B is 2 * A)", "f(X) :- twice(4, X)")
    kb.add("width(X) :- X = _{w: 3}.w")
    assert values(kb, "link(X, _) ; f(X) ; width(X)") == ["a", "b", "c", "d", 8, 3]
    assert values(kb, "twice(5, X) ; X = _{w: 6}.w") == [10, 6]
    assert kb.remove("pair(a, b)") == 2
    assert values(kb_of("pair(e, f)."), "pair(X, _)") == ["e"]


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (":- fail", "directive fail failed"),
        (":- missing", "Unknown predicate missing/0"),
        (":- if(false)", "if/1 works only in a file"),
        (":- include(more)", "include/1 works only in a file"),
        ("q --> 1", "callable"),
    ],
)
def test_a_faulty_term_leaves_no_clause(kb_of, term, message):
    kb = kb_of("p(0).")
    with pytest.raises(nesy.NesyError, match=message):
        kb.add("p(1)", ":- true", "p(2)", term)
    assert values(kb, "p(X)") == [0]


def test_a_directive_cannot_be_removed(kb_of):
    with pytest.raises(nesy.NesyError, match="directive has run already"):
        kb_of(":- dynamic p/1.").remove(":- dynamic p/1")


def test_a_query_asserts_source_terms(kb_of):
    kb = kb_of("")
    list(
        kb.query("assertz((hi --> [b])), _R = (hi --> [a]), asserta(_R), assert((:- dynamic d/1))")
    )
    list(kb.query(":- choice(coin/1, [heads-0.9, tails-0.1])"))
    assert values(kb, "phrase(hi, X) ; d(X) ; coin(X)") == [["a"], ["b"], "heads"]


def test_an_initialization_runs_once_after_the_terms_given_with_it(kb_of):
    kb = kb_of("")
    kb.add(":- initialization(start)", "start :- assertz(ran(1))", ":- initialization(fail, main)")
    list(kb.query("initialization(assertz(ran(2)))"))
    kb_of(":- use_module(library(heaps)).")
    assert values(kb, "ran(X)") == [1, 2]
