"""The sources and the facts of a saved model."""

import shutil
from fractions import Fraction

import pytest

import nesy
from nesy import String, Term


def tree(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def values(kb, goal):
    return [answer["X"] for answer in kb.query(goal)]


def reopened(kb, folder):
    kb.save(folder / "saved")
    return nesy.load_kb(shutil.move(folder / "saved", folder / "moved"))


@pytest.mark.parametrize("originals", ["changed", "deleted"])
def test_every_way_of_loading_resolves_inside_a_moved_model(tmp_path, originals):
    home = tmp_path / "home"
    main = f"""
        :- include(part).
        :- use_module('../lib/util').
        :- ensure_loaded('{home}/far/absolute.pl').
        :- consult([a/same, b/same, link]).
        :- prolog_load_context(directory, D), atom_concat(D, '/computed.pl', F), consult(F).
        :- multifile user:file_search_path/2.
        :- initialization(consult('{home}/far/late.pl')).
        from(X) :- helper(X).
    """
    files = {
        "app/main.pl": main,
        "app/part.pl": f"from(part).\n:- include('{home}/far/inner').",
        "far/inner.pl": "from(inner).",
        "lib/util.pl": ":- module(util, [helper/1]).\n:- use_module(deep).\nhelper(X) :- deep(X).",
        "lib/deep.pl": ":- module(deep, [deep/1]).\ndeep(module).",
        "far/absolute.pl": "from(absolute).",
        "far/late.pl": "from(late).",
        "far/linked.pl": "from(linked).",
        "app/a/same.pl": "from(a).",
        "app/b/same.pl": "from(b).",
        "app/computed.pl": "from('é').",
    }
    tree(home, files)
    (home / "app/link.pl").symlink_to(home / "far/linked.pl")
    kb = nesy.load_kb(home / "app/main.pl")
    before = values(kb, "from(X)")
    assert len(before) == 9
    tree(home, dict.fromkeys(files, "from(changed)."))
    if originals == "deleted":
        shutil.rmtree(home)
    again = reopened(kb, tmp_path)
    assert values(again, "from(X)") == before
    again.save(tmp_path / "second")
    shutil.rmtree(tmp_path / "moved")
    assert values(nesy.load_kb(tmp_path / "second"), "from(X)") == before


def test_files_that_a_goal_consulted_and_texts_are_kept(kb_of, tmp_path):
    tree(tmp_path, {"later.pl": "p(later)."})
    kb = kb_of("p(first).")
    list(kb.query("consult(File)", File=str(tmp_path / "later.pl")))
    kb.program.load_text("p(text).", "notes")
    (tmp_path / "later.pl").unlink()
    assert values(reopened(kb, tmp_path), "p(X)") == ["first", "later", "text"]


def test_changes_survive_however_they_were_made(kb_of, tmp_path):
    kb = kb_of(
        ":- dynamic d/1, gone/1, same/1. same(1).\np(1). p(2). d(b). gone(1).\n:- assertz(d(c))."
    )
    kb.remove("p(1)")
    kb.add("p(3)", "twice(X) :- p(Y), X is 2 * Y")
    list(kb.query("asserta(d(a)), retractall(gone(_)), assertz(new(x)), assertz(new(x))"))
    again = reopened(kb, tmp_path)
    assert values(again, "twice(X)") == [4, 6]
    assert values(again, "d(X)") == ["a", "b", "c"]
    assert values(again, "gone(X)") == []
    assert again.explain("same(1)").steps[0].place == "program0.pl:1"
    assert values(again, "new(X)") == ["x", "x"]


def test_values_stay_what_they_were(kb_of, tmp_path):
    odd = ["a). :- halt. %", "O'Neil\n\\", "Émile 名", "X", "", "[]", [], String('"s"'), "12", ":-"]
    odd += [10**40, -0.1, 1e-300, float("inf"), Fraction(1, 3), "end_of_file", "\0"]
    odd += [Term("$VAR", 1), Term("-", 1), Term("f"), Term("===>", 1, 2), Term(",", "a", "|")]
    kb = kb_of(":- op(700, xfx, ===>).\n:- set_prolog_flag(double_quotes, codes).")
    kb.add([Term("v", value) for value in odd], "same(A, A, _)", "end_of_file(1)")
    list(kb.query("assertz(dict(point{x: 1}))"))
    again = reopened(kb, tmp_path)
    found = values(again, "v(X)")
    assert found == odd
    assert list(map(type, found)) == list(map(type, odd))
    assert values(again, "same(1, X, 2)") == [1]
    assert values(again, "dict(_D), get_dict(x, _D, X)") == [1]


def test_dynamic_rules_keep_their_modules_tables_and_guards(kb_of, tmp_path):
    tree(tmp_path, {"util.pl": ":- module(util, []).\n:- dynamic seen/1.\nhidden(h)."})
    kb = kb_of("""
        :- use_module(util).
        :- dynamic sign/2, edge/2.
        sign(N, S), N > 0 => S = plus.
        sign(_, S) => S = other.
        :- table path/2 as dynamic.
        path(X, Y) :- path(X, Z), edge(Z, Y).
        path(X, Y) :- edge(X, Y).
    """)
    kb.add("via(X) :- util:hidden(X)", "edge(a, b)", "edge(b, a)")
    list(kb.query("assertz(util:seen(1))"))
    again = reopened(kb, tmp_path)
    kb.close()
    assert values(again, "via(X) ; util:seen(X)") == ["h", 1]
    assert values(again, "sign(1, X) ; sign(0, X)") == ["plus", "other"]
    assert sorted(values(again, "path(a, X)")) == ["a", "b"]


def test_a_handle_in_a_fact_is_refused(kb_of, tmp_path):
    kb = kb_of("")
    list(kb.query("current_output(_S), assertz(log(_S))"))
    with pytest.raises(nesy.NesyError, match="log/1 holds a handle"):
        kb.save(tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_facts_that_a_directive_read_from_a_data_file_outlive_it(kb_of, tmp_path, caplog):
    tree(tmp_path, {"rows.csv": "1\n2\n"})
    kb = kb_of(f":- csv_read_file('{tmp_path}/rows.csv', Rows), maplist(assertz, Rows).")
    (tmp_path / "rows.csv").unlink()
    assert values(reopened(kb, tmp_path), "row(X)") == [1, 2]
    assert "no longer loads cleanly" in caplog.text


def test_a_model_opens_beside_further_files(kb_of, tmp_path):
    kb = kb_of("p(model).\nq(once).")
    kb.add("p(added)")
    kb.save(tmp_path / "model")
    tree(tmp_path, {"more.pl": "p(more).", "uses.pl": ":- ensure_loaded(program0)."})
    model, more = tmp_path / "model", tmp_path / "more.pl"
    assert values(nesy.load_kb(model, more), "p(X)") == ["model", "added", "more"]
    assert values(nesy.load_kb(more, model), "p(X)") == ["more", "model", "added"]
    assert values(nesy.load_kb(model, tmp_path / "uses.pl"), "q(X)") == ["once"]
    nesy.load_kb(model, more).save(model)
    assert values(nesy.load_kb(model), "p(X)") == ["model", "added", "more"]
    with pytest.raises(nesy.NesyError, match="one model at a time"):
        nesy.load_kb(model, model)


def test_theories_return_and_can_be_replaced(kb_of, tmp_path):
    kb = kb_of("red(a). red(b). red(c). blue(d). blue(e). blue(f).")
    theory = kb.learn("warm/1", pos=["a", "b", "c"], neg=["d", "e", "f"], seed=0)
    kb.program.define("voted/1", "voted(X) :- helper(X).\nhelper(a).")
    kb.add("warm(z)")
    again = reopened(kb, tmp_path)
    assert again.theories["warm/1"].to_dict() == theory.to_dict()
    assert values(again, "warm(X)") == values(kb, "warm(X)")
    again.program.define("voted/1", "voted(b).")
    assert values(again, "voted(X) ; helper(X)") == ["b"]


def test_a_shipped_file_is_found_from_anywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "digit" in nesy.load_kb("kb/addition.pl").sources
