"""State beside the clauses belongs to one knowledge base, lasts as long as it, and is saved."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import nesy

RDF = ":- use_module(library(semweb/rdf_db)).\n"
# The program, a goal that changes something, and one with an answer only after that change.
CHANGES = {
    "record": ("", "recordz(k(1), b), recorda(k(2), a)", "findall(T, recorded(k(_), T), [a, b])"),
    "any record": ("keep :- recordz(7, x).", "keep", "recorded(K, x), current_key(K)"),
    "counter": ("count(N) :- flag(n, N, N + 2).", "count(_)", "get_flag(n, 2), current_flag(n)"),
    "gensym": (":- use_module(library(gensym)).", "gensym(g, _)", "gensym(g, g2)"),
    "global": ("", 'nb_setval(v, f("s", _))', 'nb_current(v, f("s", _))'),
    "deleted global": (":- nb_setval(v, 1).", "nb_delete(v)", "\\+ nb_current(v, _)"),
    "global changed in place": (
        ":- nb_setval(v, f(0)).",
        "nb_getval(v, T), nb_setarg(1, T, 1)",
        "nb_getval(v, f(1))",
    ),
    "global set": (
        ":- empty_nb_set(S), nb_setval(v, S).\nnote(X) :- nb_getval(v, S), add_nb_set(X, S).",
        "note(a)",
        "nb_getval(v, S), nb_set_to_list(S, [a])",
    ),
    "start of threads": (
        "",
        "thread_initialization(nb_setval(v, 1))",
        "thread_create(nb_current(v, 1), _T), thread_join(_T, true)",
    ),
    "in an engine": (
        "",
        "engine_create(_, recordz(k, a), _E), engine_next(_E, _)",
        "recorded(k, a)",
    ),
    "compiled": ("", "assertz(c(1)), compile_predicates([c/1])", "catch(c(1), _, fail)"),
    "loaded from a stream": (
        "",
        "open_string('s(1).', _In), context_module(M), load_files(M, [stream(_In)])",
        "catch(s(1), _, fail)",
    ),
    "abolished by name": ("p(1).", "abolish(p, 1)", "\\+ current_predicate(p/1)"),
    "operator": ("", "op(700, xfx, ~>)", "current_op(700, xfx, ~>)"),
    "operator by a rule": ("go :- op(9, fy, user:neg).", "go", "current_op(9, fy, neg)"),
    "flag": ("go :- set_prolog_flag(prefer_rationals, true).", "go", "X is 1/2, rational(X)"),
    "syntax flag": ("", "set_prolog_flag(double_quotes, codes)", '"a" = [_]'),
    "library": ("", "use_module(library(dcg/basics), [blanks//0])", "current_predicate(blanks/2)"),
    "table": (
        ":- dynamic low/1.\nlow(2). low(1).",
        "table(low(min))",
        "findall(X, low(X), [1])",
    ),
    "untabled": (
        "",
        "table(t/1), assertz(t(1)), untable(t/1)",
        "current_predicate(t/1), \\+ predicate_property(t(_), tabled)",
    ),
    "abolished": ("p(1).", "abolish(p/1)", "\\+ current_predicate(p/1)"),
    "portray": ("", "assertz((user:portray(a) :- write(b)))", "format(atom(b), '~p', [a])"),
    "incremental": ("", "dynamic(d/1 as incremental)", "predicate_property(d(_), incremental)"),
    "meta": ("m(_).", "meta_predicate(m(0))", "predicate_property(m(_), meta_predicate(_))"),
    "thread-local": (":- thread_local t/1.", "assertz(t(1))", "t(1)"),
    "user": (":- dynamic user:u/1.", "assertz(user:u(1))", "user:u(1), u(1)"),
    "named module": (
        ":- dynamic notes:n/1.",
        "assertz(notes:n(1)), assertz((noted(X) :- notes:n(X)))",
        "notes:n(1), noted(1)",
    ),
    "search path": (
        "",
        "assertz(user:file_search_path(top, '/'))",
        "absolute_file_name(top(.), _, [file_type(directory), file_errors(fail)])",
    ),
    "triple": (RDF, "rdf_assert(a, b, literal(c), g)", "findall(O, rdf(a, b, O, g), [literal(c)])"),
    "triple by a query": (
        "",
        "use_module(library(semweb/rdf_db)), rdf_assert(a, b, c)",
        "current_predicate(rdf/3), rdf(a, b, c)",
    ),
}
each_change = pytest.mark.parametrize(("text", "change", "check"), CHANGES.values(), ids=CHANGES)


def holds(kb, goal, **bindings):
    return bool(list(kb.query(goal, time_limit=10, **bindings)))


def values(kb, goal):
    return [answer["X"] for answer in kb.query(goal, time_limit=10)]


@each_change
def test_no_other_knowledge_base_sees_a_change(kb_of, text, change, check):
    first, beside = kb_of(text), kb_of(text)
    assert holds(first, change)
    assert not holds(beside, check)
    assert holds(first, check)
    first.close()
    assert not holds(kb_of(text), check)


@each_change
def test_a_change_is_saved(kb_of, tmp_path, text, change, check):
    kb = kb_of(text)
    assert holds(kb, change)
    kb.save(tmp_path / "first")
    with nesy.load_kb(tmp_path / "first") as again:
        kb.close()
        again.save(tmp_path / "second")
        assert holds(again, check)
    with nesy.load_kb(tmp_path / "second") as again:
        assert holds(again, check)


@each_change
def test_a_change_reaches_nested_queries_and_outlasts_a_time_limit(kb_of, text, change, check):
    nested, stopped = kb_of(text), kb_of(text)
    assert holds(nested, change) and holds(stopped, change)
    outer = nested.query("member(X, [1, 2])")
    next(outer)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(holds, nested, check).result()
    with pytest.raises(nesy.TimeLimitError):
        list(stopped.query("repeat, fail", time_limit=0.01))
    assert holds(stopped, check)


def test_a_backtrackable_variable_stays_in_its_query(kb_of):
    kb = kb_of(":- nb_setval(v, 0).")
    for _ in kb.query("b_setval(v, 1), member(X, [1, 2])"):
        assert values(kb, "nb_getval(v, X)") == [0]
    assert values(kb, "nb_getval(v, X)") == [0]


def test_a_query_does_no_work_for_large_state_that_it_leaves_alone(kb_of):
    def work(size):
        kb = kb_of(
            f":- thread_local t/1.\n:- numlist(1, {size}, L), nb_setval(v, L).\n"
            f":- forall(between(1, {size}, X), assertz(t(X)))."
        )
        goal = "t(1), nb_getval(v, [1|_]), statistics(inferences, X)"
        _, [first], [second] = (values(kb, goal) for _ in range(3))
        return second - first

    assert work(2000) == work(2)


def test_what_the_sources_set_up_is_not_doubled_by_a_model(kb_of, tmp_path):
    kb = kb_of(f"{RDF}:- recordz(k, a), recordz(k, b), flag(n, N, N + 1), rdf_assert(s, p, o).")
    assert holds(kb, "recorded(k, a, _Ref), erase(_Ref), rdf_retractall(s, p, o)")
    kb.save(tmp_path / "model")
    (tmp_path / "more.pl").write_text(":- recordz(k, more).")
    with nesy.load_kb(tmp_path / "more.pl", tmp_path / "model") as again:
        assert values(again, "recorded(k, X) ; get_flag(n, X) ; rdf(X, _, _)") == ["more", "b", 1]


def test_declarations_return_in_their_place_among_the_sources(kb_of, tmp_path):
    kb = kb_of('says("text").')
    (tmp_path / "later.pl").write_text('a ~> "b".', encoding="utf-8")
    kb.add(":- op(700, xfx, ~>)", ":- set_prolog_flag(double_quotes, atom)")
    assert holds(kb, "consult(File)", File=str(tmp_path / "later.pl"))
    kb.add(":- choice(c(+term, -label), [a-0.25, b-0.75])", ":- constraint(c(1, b))")
    kb.add(":- parameter(slope, 2)")
    kb.save(tmp_path / "model")
    with nesy.load_kb(tmp_path / "model") as again:
        assert again.probability("c(1, _), says(_S), string(_S), a ~> b") == pytest.approx(0.25)
        assert again.probability("c(1, _), findall(X, parameter(_, X), [2])") > 0


def test_a_percept_in_a_variable_or_a_record_is_saved_and_a_stream_is_not(kb_of, tmp_path, caplog):
    kb = kb_of(":- current_output(S), nb_setval(out, S).")
    assert holds(kb, "nb_setval(v, A), recordz(k, B)", A=torch.ones(2), B=torch.zeros(3))
    kb.save(tmp_path / "model")
    [found] = nesy.load_kb(tmp_path / "model").query("nb_getval(v, A), recorded(k, B)")
    assert (found["A"].tolist(), found["B"].tolist()) == ([1, 1], [0, 0, 0])
    assert "variable out holds a handle" in caplog.text


def test_user_and_other_prefixes_in_data_stay_as_written(kb_of):
    kb = kb_of("role(X) :- member(X, [user:ann, key:value]).\nlast_(X) :- lists:last([1], X).")
    assert list(map(str, values(kb, "role(X) ; last_(X)"))) == ["user:ann", "key:value", "1"]


def test_a_computed_module_name_is_the_written_one(kb_of):
    kb = kb_of(":- forall(member(W, [east, west]), assertz(W:name(W))).")
    assert values(kb, "east:name(X) ; west:name(X)") == ["east", "west"]


def test_a_program_may_define_these_names_itself(kb_of):
    kb = kb_of("go(X) :- table(X) ; flag(X, _, _).\ntable(oak).\nflag(peru, red, white).")
    assert values(kb, "go(X)") == ["oak", "peru"]


@pytest.mark.parametrize("how", ["", " as shared"])
@pytest.mark.parametrize(
    ("body", "change"),
    [
        ("fact(X)", "retractall(fact(_)), assertz(fact({}))"),
        ("nb_getval(v, X)", "nb_setval(v, {})"),
        ("flag(n, X, X)", "set_flag(n, {})"),
        ("read_file_to_terms('n.txt', [X], [])", "tell('n.txt'), write('{}.'), told"),
        ("G = see('n.txt'), G, read(X), seen", "tell('n.txt'), write('{}.'), told"),
    ],
)
def test_a_table_does_not_outlive_what_it_read(kb_of, tmp_path, monkeypatch, how, body, change):
    monkeypatch.chdir(tmp_path)
    kb = kb_of(
        f":- dynamic fact/1.\n:- table t/1{how}.\nt(X) :- read_it(X).\nread_it(X) :- {body}."
    )
    for number in (1, 2):
        assert holds(kb, change.format(number))
        assert values(kb, "t(X)") == [number]


def test_a_table_over_clauses_alone_is_kept(kb_of, capsys):
    kb = kb_of(":- table t/1.\nt(X) :- write(run), member(Y, [1]), X is Y + 1.")
    assert values(kb, "t(X)") == values(kb, "t(X)") == [2]
    assert capsys.readouterr().out == "run"


def test_relative_names_follow_the_working_folder(kb_of, tmp_path, monkeypatch):
    kb = kb_of("")
    for name in ("één", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "here.pl").write_text(f"place('{name}').", encoding="utf-8")
        monkeypatch.chdir(tmp_path / name)
        assert holds(kb, "consult(here)")
    assert values(kb, "place(X)") == ["één", "two"]


@pytest.mark.parametrize("outer", ["", "% é\n", "% 名\n"])
@pytest.mark.parametrize("word", ["plain", "café", "Łódź 名 🙂"])
def test_an_included_file_is_utf_8(kb_of, tmp_path, outer, word):
    (tmp_path / "words.pl").write_text(f"word('{word}').", encoding="utf-8-sig")
    assert values(kb_of(f"{outer}:- include(words).\nword('é')."), "word(X)") == [word, "é"]


def test_a_choice_that_is_declared_again_has_its_new_weights(kb_of):
    kb = kb_of(":- choice(coin/1, [heads-0.3, tails-0.7]).")
    assert kb.probability("coin(heads)") == pytest.approx(0.3)
    kb.add(":- choice(coin/1, [heads-0.9, tails-0.1])")
    assert kb.probability("coin(heads)") == pytest.approx(0.9)
    assert values(kb, "coin(X)") == ["heads"]


def test_a_declaration_that_no_longer_works_does_not_lock_a_model(kb_of, tmp_path):
    (tmp_path / "extra.pl").write_text(":- module(only_here, []).")
    path = f"user:file_search_path(library, '{tmp_path}')"
    kb = kb_of(f":- assertz({path}).\np(1).")
    kb.add(":- use_module(library(extra))")
    kb.save(tmp_path / "model")
    (tmp_path / "extra.pl").unlink()
    command = [sys.executable, "-m", "nesy", "query", tmp_path / "model", "p(X)"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == "X = 1\n" and "no longer works" in done.stderr


def test_constraint_handling_rules_run_in_nested_queries_and_in_a_model(kb_of, tmp_path):
    kb = kb_of(
        ":- use_module(library(chr)).\n:- chr_constraint le/2.\nle(A, B), le(B, A) <=> A = B."
    )
    for _ in kb.query("member(_, [1, 2])"):
        assert values(kb, "le(X, 1), le(1, X)") == [1]
    kb.save(tmp_path / "model")
    assert values(nesy.load_kb(tmp_path / "model"), "le(X, 1), le(1, X)") == [1]


def test_a_library_s_module_may_be_named_before_it_is_loaded(kb_of):
    goal = "use_module(library(unicode/blocks)), once(unicode_blocks:unicode_block(_, X, _))"
    for _ in range(2):
        with kb_of("") as kb:
            assert values(kb, goal) == [0]
            assert kb.program.predicates() == []


def test_the_index_of_libraries_can_be_read_again(kb_of):
    """SWI-Prolog does so after a minute, and consults the search paths meanwhile."""
    assert holds(kb_of(""), "reload_library_index, pairs_keys([a-1], [a]), list_to_heap([], _)")


def test_an_unloaded_file_stays_unloaded_in_a_model(kb_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "extra.pl").write_text("p(extra).")
    kb = kb_of("p(own).\n:- ensure_loaded(extra).")
    assert values(kb, "unload_file(extra), p(X)") == ["own"]
    kb.save("model")
    assert values(nesy.load_kb("model"), "p(X)") == ["own"]
    assert sorted(values(kb, "ensure_loaded(extra), p(X)")) == ["extra", "own"]
