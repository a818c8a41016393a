import os
import subprocess
import sys

import pytest

import nesy
from nesy import LoadError, NesyError


def answers(kb, goal):
    return [answer["X"] for answer in kb.query(goal)]


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, env=os.environ | environment, timeout=60
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.\nb(.\n", r"pl:2:\d+: Syntax error"),
        ("a.\n:- fail.\n", r"pl:2: .*failed"),
        ("\n\n:- X is foo + 1, print(X).\n", r"pl:3: .*foo"),
        (":- use_module(library(no_such_library)).\n", r"pl:1: .*no_such_library"),
        (":- include(missing).\n", r"pl:1: .*missing"),
        ("\n:- halt.\n", r"pl:2: halt"),
        (":- initialization(main).\nmain :- halt(0).\n", r"pl:1: halt"),
        (":- initialization(fail).\n", r"pl:1: .*failed"),
        (":- throw(ball).\n", r"pl:1: .*ball"),
        ("parent(a, b).\n:- parnt(a, _).\n", r"pl:2: .*parnt/2.*Did you mean parent/2"),
        ("\n:- neural(digit, [0, 1]).\n", r"pl:2: Malformed.*Name/Arity"),
        (":- neural(digit/2, []).\n", "non-empty"),
        (":- neural(digit/2, [0, 0]).\n", "twice"),
        (":- neural(digit/2).\n", "takes 2"),
        (":- neural(digit(+percept, +term), [0]).\n", "one -label"),
        (":- neural(digit/1, [0, 1]).\n", "needs a"),
        (":- neural(d/2, [0]).\n:- neural(d/2, [1]).\n", r"pl:2: .*declared already"),
        (":- neural(d/2, [0]).\nd(a, 0).\n", r"pl:2: .*takes no clauses"),
        ("d(a, 0).\n:- neural(d/2, [0]).\n", r"pl:1: .*takes no clauses"),
        (":- choice(c/1, [a-0.5, b-0.2]).\n", "sum to 0.7"),
        (":- choice(c/1, [a-0.5, b]).\n", "every label a weight"),
        (":- modeb(0, p(+a)).\n", "recall"),
        (":- modeh(1, p(+A, A)).\n", r"\+type"),
        (":- determination(a, b).\n", "Name/Arity"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(kb_of, text, message):
    with pytest.raises(LoadError, match=message):
        kb_of(text)
    assert answers(kb_of("p(1)."), "p(X)") == [1]


def test_a_missing_or_undecodable_file_is_named(tmp_path):
    with pytest.raises(LoadError, match=r"absent\.pl"):
        nesy.load_kb(tmp_path / "absent.pl")
    (tmp_path / "latin.pl").write_bytes(b"a.\np('\xe9').\n")
    with pytest.raises(LoadError, match=r"latin\.pl:2.*UTF-8"):
        nesy.load_kb(tmp_path / "latin.pl")


def test_warnings_do_not_stop_a_load(kb_of, caplog):
    kb = kb_of("p(1).\nq(Unused).\np(2).\n")
    assert answers(kb, "p(X)") == [1, 2]
    assert "pl:2: Singleton" in caplog.text and "not together" not in caplog.text


@pytest.mark.parametrize("clause", ["op(add, 1, 2).", "dynamic(X) :- moves(X).", "abolish(tax)."])
def test_a_clause_for_an_iso_predicate_is_refused(kb_of, clause):
    with pytest.raises(NesyError, match=r"pl:2: No permission to modify"):
        kb_of(f"moves(car).\n{clause}")


def test_a_colon_in_a_terminal_or_a_head_is_data(kb_of):
    text = "pair --> [user:ann, key:value].\ntime(noon:sharp) :- true."
    for kb in (kb_of(text), kb_of(text)):
        found = answers(kb, "phrase(pair, _L), member(X:_, _L) ; clause(time(X:_), _)")
        assert found == ["user", "key", "noon"]


def test_a_meta_interpreter_takes_the_private_built_ins_for_built_in(kb_of):
    kb = kb_of("")
    goals = "member(_G, [flag(_, _, _), op(_, _, _), recordz(_, _)])"
    assert len(answers(kb, f"{goals}, predicate_property(_G, built_in), X = 1")) == 3


def test_a_program_with_unit_tests_loads_twice(kb_of):
    text = "p(1).\n:- begin_tests(p).\ntest(one) :- p(1).\n:- end_tests(p)."
    assert [answers(kb, "p(X)") for kb in (kb_of(text), kb_of(text))] == [[1], [1]]


def test_an_asserted_hook_ends_with_its_knowledge_base(kb_of):
    kb = kb_of("set(Name) :- nb_setval(Name, 1).")
    hook = "assertz((user:exception(undefined_global_variable, lazy, retry) :- set(lazy)))"
    assert answers(kb, f"{hook}, nb_getval(lazy, X)") == [1]
    kb.close()
    with pytest.raises(NesyError, match="does not exist"):
        answers(kb_of(""), "nb_getval(lazy, X)")


def test_a_clause_calls_the_main_module_as_user(kb_of, tmp_path):
    (tmp_path / "part.pl").write_text(
        ":- module(part, [even/1, word//0]).\n"
        "even(X) :- user:n(X), \\+ user:odd(X).\nword --> user:letter, { user:n(1) }.\n"
        "user:hook(X) :- even(X).\nfirst(X) => ( user:n(X) -> true ; X = none ).\n"
    )
    kb = kb_of(
        f":- use_module('{tmp_path / 'part'}').\nn(1). n(2). odd(1). letter --> [a].\n"
        "own(X) :- current_predicate(user:n/1), bagof(Y, Z^(user:n(Y), Z = Y), L), member(X, L).\n"
        "notes:seen(X) :- odd(X)."
    )
    kb.add("added(X) :- user:odd(X)")
    assert list(kb.query("assertz((asserted(X) :- user:odd(X)))"))
    kb.save(tmp_path / "model")
    goal = "even(X) ; hook(X) ; part:first(X) ; own(X) ; notes:seen(X) ; added(X) ; asserted(X)"
    for each in (kb, nesy.load_kb(tmp_path / "model")):
        assert answers(each, goal) == [2, 2, 1, 1, 2, 1, 1, 1]
        assert answers(each, "phrase(word, X)") == [["a"]]


def test_a_misspelt_call_is_named_with_its_place_and_the_near_name(kb_of):
    kb = kb_of("parent(a, b).\n\nelder(X) :- parnt(X, _).\n")
    with pytest.raises(NesyError, match=r"pl:3: Unknown predicate parnt/2. Did you mean parent/2"):
        list(kb.query("elder(X)"))
    with pytest.raises(NesyError, match=r"Unknown predicate parent/1. Did you mean parent/2"):
        list(kb.query("parent(X)"))


@pytest.fixture
def project(tmp_path):
    files = {
        "main.pl": ":- use_module(library(nesy)).\n:- use_module(shapes).\n"
        ":- ensure_loaded(more).\n:- include(part).\ninner(X) :- shapes:secret(X).\nitem(main).\n",
        "shapes.pl": ":- module(shapes, [shape/1, op(700, xfx, likes)]).\n:- dynamic shape/1.\n"
        ":- modeb(1, colour(+car, #colour)).\n:- choice(coin/1, [h-0.9, t-0.1]).\n"
        "shape(round).\nsecret(X) :- coin(X).\n",
        "more.pl": ":- use_module(shapes).\n:- ensure_loaded(main).\nitem(more).\na likes b.\n",
        "part.pl": "\ufeffpart('é').\r\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def test_one_project_loads_twice_and_the_two_stay_apart(project):
    first, second = nesy.load_kb(project / "main.pl"), nesy.load_kb(project / "main.pl")
    first.add("shape(square)", "item(added)")
    assert answers(first, "shape(X)") == ["round", "square"]
    first.close()
    assert answers(second, "shape(X)") == ["round"]
    assert answers(second, "item(X)") == ["more", "main"]
    assert answers(second, "inner(X), shapes:secret(X)") == ["h"]
    assert answers(second, "part(X)") == ["é"]
    assert answers(second, "a likes X") == ["b"]
    assert len(second.program.declarations("modeb")) == 1


def test_a_second_file_adds_to_a_predicate(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.pl").write_text(f"p({name}).\n")
    assert answers(nesy.load_kb([tmp_path / "a.pl", tmp_path / "b.pl"]), "p(X)") == ["a", "b"]


def test_nothing_leaks_between_knowledge_bases(kb_of):
    first = kb_of(
        ":- set_prolog_flag(prefer_rationals, true).\n:- op(700, xfx, near).\n"
        ":- nb_setval(counter, 7).\n:- assertz(user:leaked(1)).\nown(1).\n"
    )
    second = kb_of("")
    held = first.query("member(X, [1, 2])")
    next(held)  # so the next goal needs a second engine
    assert str(*answers(first, "X is 1/2")) == "1/2"
    assert answers(first, "nb_getval(counter, X)") == [7]
    assert answers(second, "X is 1/2") == [0.5]
    for goal in ("own(X)", "leaked(X)", "X = (a near b)", "nb_getval(counter, X)"):
        with pytest.raises(NesyError):
            answers(second, goal)


def test_the_directives_take_no_predicate_names(kb_of):
    kb = kb_of(":- choice(c/1, [a]).\nchoice(tea, milk).\nset(1, 2).\nneural(net).\n")
    assert answers(kb, "choice(X, _) ; set(X, _) ; neural(X)") == ["tea", 1, "net"]


def test_libraries_tabling_and_grammars_work(kb_of):
    kb = kb_of(
        ":- use_module(library(clpfd)).\n:- table path/2.\nedge(1, 2).\nedge(2, 1).\n"
        "path(X, Y) :- path(X, Z), edge(Z, Y).\npath(X, Y) :- edge(X, Y).\nab --> [a], [b].\n"
    )
    assert answers(kb, "X #> 1, X #< 3") == [2]
    assert answers(kb, "phrase(ab, X)") == [["a", "b"]]
    assert sorted(answers(kb, "path(1, X)")) == [1, 2]
    kb.add("edge(2, 3)")
    assert sorted(answers(kb, "path(1, X)")) == [1, 2, 3]


def test_a_closed_knowledge_base_is_gone(kb_of):
    kb, other = kb_of("one(1)."), kb_of("")
    assert answers(kb, "one(X)") == [1]
    kb.close()
    with pytest.raises(NesyError, match="closed"):
        answers(kb, "one(X)")
    assert not list(other.query("current_module(M)", M=kb.program.module))


def test_utf8_survives_the_c_locale_and_the_init_file_is_not_seen(tmp_path):
    (tmp_path / "swi-prolog").mkdir()
    (tmp_path / "swi-prolog" / "init.pl").write_text("p(init).\n")
    (tmp_path / "kb.pl").write_text("\ufeff:- encoding(utf8).\nq('żółć').\n", encoding="utf-8")
    code = (
        f"import nesy; kb = nesy.load_kb({str(tmp_path / 'kb.pl')!r});"
        "print(ascii([*kb.query('q(X) ; catch(p(X), _, fail)')]))"
    )
    output = python(code, LC_ALL="C", PYTHONCOERCECLOCALE="0", XDG_CONFIG_HOME=str(tmp_path))
    assert output == ascii([{"X": "żółć"}])


def test_a_logical_query_imports_no_tensor_library():
    code = (
        "import sys, nesy; kb = nesy.load_kb(); kb.program.load_text(':- choice(c/1, [a]).', 'x');"
        "print([*kb.query('c(X)')], {'torch', 'numpy', 'sklearn'} & set(sys.modules))"
    )
    assert python(code) == "[{'X': 'a'}] set()"


def test_a_missing_bridge_is_a_message_with_the_remedy():
    code = (
        "import sys, nesy; sys.modules['janus_swi'] = None\n"
        "try: nesy.load_kb()\nexcept nesy.SetupError as error: print(error)"
    )
    assert "nesy setup" in python(code)
