import pytest

from nesy.errors import LoadError
from nesy.induction import read_examples, read_task

BACKGROUND = "".join(f"has(s{n}, b{n}).\n" for n in range(20)) + "".join(
    f"{'red' if n < 10 else 'blue'}(b{n}).\n" for n in range(20)
)
EXAMPLES = "".join(f"{'pos' if n < 10 else 'neg'}(f(s{n})).\n" for n in range(20))
BIAS = """% é
max_vars(5).
head_pred(f,1). type(f,(scene,)). direction(f,(in,)).
body_pred(has,2). type(has,(scene,block)). direction(has,(in,out)).
colour(red;blue;green).
body_pred(C,1) :- colour(C).
type(C,(block,)) :- colour(C).
:- clause(C), #count{V : var_type(C,V,scene)} != 1.
:- not body_literal(0,has,_,_).
"""
RULE = "f(A) :-\n    has(A, B),\n    red(B).\n"


@pytest.fixture
def folder(tmp_path):
    def write(**texts):
        for name, text in ({"bk": BACKGROUND, "exs": EXAMPLES, "bias": BIAS} | texts).items():
            (tmp_path / f"{name}.pl").write_text(text, encoding="utf-8", newline="")
        return tmp_path

    return write


def test_a_popper_folder_with_derived_predicates(folder):
    task = read_task(folder(test="not Prolog, and never read"))
    theory = task.learn()
    assert theory.text == RULE
    assert task.modes.closed_types == {"scene"}
    assert theory.notes[0] == "Ignored in bias.pl: max_vars(5), the statement at line 9."
    assert "green/1, which the background does not define" in theory.notes[1]


@pytest.mark.parametrize(
    "texts",
    [
        {"exs": "\ufeff" + EXAMPLES.replace("\n", "\r\n\r\n"), "bias": "\ufeff" + BIAS},
        {"exs": "#T1\n:- discontiguous pos/1.\n" + EXAMPLES + EXAMPLES},
        {"exs": "pos(f(S)) :- has(S, B), red(B).\nneg(f(S)) :- has(S, B), blue(B).\n"},
        {"bias": "head_pred(f,1). body_pred(has,2). body_pred(red,1)."},
        {"bias": "head_pred(f,1). body_pred(has,2). body_pred(red,1). type(red,0,block)."},
    ],
)
def test_other_ways_to_write_the_folder(folder, texts):
    theory = read_task(folder(**texts)).learn()
    assert (theory.text, theory.training.examples) == (RULE, 20)


@pytest.mark.parametrize(
    ("flag", "need"), [("enable_recursion", "recursion"), ("enable_pi", "invention")]
)
def test_a_task_may_ask_for_more_than_flat_clauses(folder, flag, need):
    assert read_task(folder(bias=f"{BIAS}{flag}.")).modes.enabled == {need}


def test_popper_clauses_name_no_entity(folder):
    friends = "".join(f"knows(s{n}, s{n // 10}).\n" for n in range(20))
    bias = "head_pred(f,1). body_pred(knows,2). type(f,(s,)). type(knows,(s,s))."
    assert "s0" not in read_task(folder(bk=friends, bias=bias)).learn().text


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"bias": "head_pred(f,1).\nbody_pred(has,2"}, r"bias.pl:\d.*syntax error"),
        ({"bias": "body_pred(has,2)."}, "one head_pred"),
        ({"bias": "head_pred(f,1). direction(f,(up,))."}, "in or out"),
        ({"exs": "pos(f(s1)).\npos(f(s2).\n"}, "exs.pl:2: syntax error"),
        ({"exs": "pos(f(s1)).\npos(g(s2)).\n"}, "exs.pl:2: expected an example of f/1"),
    ],
)
def test_a_faulty_folder(folder, texts, message):
    with pytest.raises(LoadError, match=message):
        read_task(folder(**texts))


def test_a_folder_that_is_no_task(tmp_path):
    with pytest.raises(LoadError, match=r"no bias\.pl and no bk\.pl"):
        read_task(tmp_path)


def test_aleph_files(tmp_path):
    declarations = """
:- set(i, 2).
:- modeh(1, f(+scene)).
:- modeb(*, has(+scene, -block)).
:- modeb(1, red(+block)).
:- modeb(1, blue(+block)).
:- determination(f/1, has/2).
:- determination(f/1, blue/1).
:- [facts].
"""
    (tmp_path / "facts.pl").write_text(BACKGROUND)
    (tmp_path / "blocks.b").write_text(declarations)
    (tmp_path / "blocks.f").write_text("".join(f"f(s{n}).\n" for n in range(10)))
    (tmp_path / "blocks.N").write_text("".join(f"f(s{n}).\n" for n in range(10, 20)))
    theory = read_task(tmp_path / "blocks.b").learn()
    assert (theory.training.errors, theory.training.examples) == (0, 20)
    assert "red" not in theory.text
    assert theory.notes == [
        "Not used, as they have no determination: red/1.",
        "Ignored: set(i, 2).",
    ]


def test_a_prolog_file_and_a_test_file(tmp_path):
    (tmp_path / "task.pl").write_text(BACKGROUND + EXAMPLES)
    (tmp_path / "test.pl").write_text("pos(f(s1)). pos(f(s15)). neg(f(s12)).")
    task = read_task(tmp_path / "task.pl")
    theory = task.learn()
    score = theory.score(*read_examples(task.program, tmp_path / "test.pl", theory.target))
    assert theory.text == RULE
    assert (score.true_positives, score.false_negatives, score.true_negatives) == (1, 1, 1)


@pytest.mark.parametrize("name", ["'dark-red'", "'it''s'", "größe", "'50%'"])
def test_names_that_clingo_lacks(folder, name):
    bias = f"% don't\nhead_pred(f,1). body_pred(has,2). body_pred({name},1). type({name},(b,))."
    task = read_task(folder(bk=BACKGROUND.replace("red", name), bias=bias))
    assert task.learn().training.errors == 0


def test_a_bias_that_cannot_be_followed_is_named(folder):
    more = "type(has,(scene,)). type(f,(other,)). {body_pred(x,1)}. body_pred(big,1)."
    theory = read_task(folder(bk=BACKGROUND + "big(X) :- X > 3.", bias=BIAS + more)).learn()
    notes = " ".join(theory.notes)
    for part in ("type of has, which is for 1", "type(f,(", "body_pred(x,1)", "big/1 was not used"):
        assert part in notes


def test_directives_among_examples_run_and_files_stay_apart(folder):
    path = folder(exs=":- include(more).\npos(f(new)).", more=EXAMPLES, test=":- [other].")
    (path / "other.pl").write_text("pos(f(s1)).")
    task = read_task(path)
    assert (len(task.pos), len(task.neg)) == (11, 10)
    assert read_examples(task.program, path / "test.pl", "f/1") == ([("s1",)], [])
