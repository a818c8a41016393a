"""What `learn` refuses or leaves alone, and what it says about that."""

import pytest
from induction.learning_tasks import FAMILY, GRANDPARENTS, answers

from nesy import limits
from nesy.errors import LimitError, LoadError, NesyError, PrologError
from nesy.induction import learn


def test_a_network_that_is_not_bound_is_skipped_unless_a_mode_names_it(kb_of):
    kb = kb_of(":- neural(shade/2, [dark, light]).\n" + FAMILY)
    theory = kb.learn("grandparent/2", pos=GRANDPARENTS)
    assert theory.training.errors == 0
    assert "shade/2 was not used" in theory.notes[-1]
    with pytest.raises(NesyError, match="no network"):
        kb.learn(
            "grandparent/2",
            pos=GRANDPARENTS,
            modes=["modeb(1, shade(+p, #s))", "modeb(1, parent(+p, -p))"],
        )


def test_an_empty_theory_fails_and_names_two_examples_that_look_alike(program_of):
    program = program_of("colour(a, red). colour(b, red). colour(c, blue). colour(d, blue).")
    theory = learn(program, "f/1", pos=["a", "c"], neg=["b", "d"])
    assert theory.clauses == []
    assert not answers(program, "f(a)")
    assert "cannot tell the positive f(a) from the negative f(b)" in theory.notes[-1]


def test_the_time_limit_stops_a_slow_background(program_of):
    program = program_of("slow(_) :- sleep(60).")
    modes = ["modeh(1, f(+x))", "modeb(1, slow(+x))"]
    theory = learn(program, "f/1", pos=["a"], neg=["b"], modes=modes, time_limit=0.2)
    assert "time limit of 0.2 s was reached" in theory.notes[-1]


@pytest.mark.parametrize(
    ("background", "options", "error", "message"),
    [
        ("p(a, b).", {"neg": ["b", "a"]}, NesyError, r"f\(a\) is both a positive and a negative"),
        ("p(a, b).", {"pos": [("a", "b")]}, NesyError, "takes 1 argument, but example 1 has 2"),
        ("p(a, b).", {"pos": 5}, NesyError, "as a list of tuples"),
        ("p(a, b).", {"pos": []}, NesyError, "no positive example"),
        ("p(a, b).", {"form": "tree"}, NesyError, "form must be one of"),
        ("p(a, b).", {"modes": ["modeb(0, p(+x))"]}, LoadError, r"modes\[0\].*recall"),
        ("p(X, X) :- atom(X).", {"neg": []}, NesyError, "no negative example"),
        ("pp(a, b).", {}, LoadError, "task.pl:2.* p/2, which.*Did you mean pp/2"),
        ("p(X, Y) :- Y is X + 1.", {}, PrologError, r"task.pl:2.*p\(a, _\w*\) throws type_error"),
        ("p(_, _) :- throw(oops).", {}, PrologError, "task.pl:2.*oops"),
        ("p(X, Y) :- p(X, Y).", {}, PrologError, "does not end"),
        ("p(_, Y) :- between(1, inf, Y).", {}, PrologError, "does not end"),
        ("p(_, _).", {}, PrologError, "leaves an output unbound"),
        ("p(_, Y) :- between(1, 600, Y).", {}, LimitError, "task.pl:2.*limits.BINDINGS"),
    ],
)
def test_bad_input(program_of, monkeypatch, background, options, error, message):
    monkeypatch.setattr(limits, "INFERENCES", 100_000)
    monkeypatch.setattr(limits, "BINDINGS", 1000)
    program = program_of(f":- modeh(1, f(+x)).\n:- modeb(*, p(+x, -y)).\n{background}")
    program.define("f/1", "f(old).")
    with pytest.raises(error, match=message):
        learn(program, "f/1", **{"pos": ["a"], "neg": ["b"]} | options)
    assert answers(program, "f(X)") == {("old",)}


def test_without_modes_nothing_with_an_effect_is_called(program_of, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").write_text("kept")
    acts = [
        "csv_write_file(X, [row(1)])",
        "forall(size(X, _), make_directory_path(X))",
        "maplist([Y]>>portray_clause(Y), [X])",
        "put_char(X)",
        "writeln(X)",
        "setenv(X, X)",
        "assertz(size(X, 0))",
        "retract(size(X, _))",
        "format('~w', [X])",
        "setup_call_cleanup(open(X, write, S), true, close(S))",
    ]
    program = program_of(
        "size(a, 2). size(b, 4). size(c, 8). size(d, 3). size(e, 5). size(f, 1).\n"
        "even(X) :- findall(N, size(X, N), [M]), divmod(M, 2, _, R), maplist([Z]>>(Z < 1), [R]).\n"
        "named(X) :- text_to_string(X, _), get_flag(n, 0), \\+ recorded(X, _).\n"
        + "".join(f"act{n}(X) :- {act}.\n" for n, act in enumerate(acts))
    )
    theory = learn(program, "t/1", pos=list("abc"), neg=list("def"))
    assert "even(A)" in theory.text
    assert f"examples: {', '.join(f'act{n}/1' for n in range(len(acts)))}." in theory.notes[1]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]
    assert capfd.readouterr() == ("", "")


def test_a_goal_that_the_facts_hold_is_not_run_unasked(program_of):
    program = program_of(
        ":- dynamic done/1.  step(a, assertz(done(a))).  do(X) :- step(X, Goal), call(Goal).\n"
        "red(a). red(b). blue(c). blue(d)."
    )
    theory = learn(program, "p/1", pos=["a", "b"], neg=["c", "d"])
    assert not list(program.query("done(_)")) and "do/1" in theory.notes[-1]


def test_misspelt_examples_and_determinations_are_noted(program_of):
    program = program_of(
        ":- modeh(1, p(+t)).  :- modeb(1, red(+t)).  :- determination(pq/1, red/1).\n"
        "red(a). red(b). red(e).  pos(p(a)). pos(p(b)). pos(pp(e)). neg(p(c))."
    )
    notes = " ".join(learn(program).notes)
    assert "1 example of pp/1" in notes and "the determinations of pq/1" in notes
