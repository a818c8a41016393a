"""Files as Aleph's users write them."""

import pytest

import nesy
from nesy.errors import LoadError, PrologError
from nesy.induction import read_task


@pytest.fixture
def task(tmp_path):
    def write(background, pos, neg=None):
        for suffix, text in (("b", background), ("f", pos), ("n", neg)):
            if text is not None:
                (tmp_path / f"task.{suffix}").write_text(text)
        return read_task(tmp_path / "task.b")

    return write


def facts(name, values):
    return "".join(f"{name}({value}).\n" for value in values)


def flat(theory):
    return sorted(" ".join(clause.text.split()) for clause in theory.clauses)


def holds(task, goal):
    return [tuple(found.values()) for found in task.program.query(goal)]


SHOP = (
    ":- mode(1, sells(+item)), mode(1, cheap(+item)).\n"
    ":- mode(1, fresh(+item)).\n:- mode(1, local(+item)).\n"
    + facts("cheap", "abcd")
    + facts("fresh", "abcde")
    + facts("local", "abcdf")
)
SOLD = facts("sells", "abcd"), facts("sells", "efgh")


def test_what_is_left_out_is_named(task):
    more = """
:- modeb(1, missing(+item)).
:- modeb(1, local(+place)).
:- determination(sells/1, cheap/1), determination(sells/1, missing/1).
:- determination(sells/1, local/1), determination(sells/1, frsh/1).
:- set(refine, user), set(nodes, 10).
:- commutative(next/2).
"""
    theory = task(SHOP + more, SOLD[0] + ":- format(hello).\n", SOLD[1]).learn()
    assert flat(theory) == ["sells(A) :- cheap(A)."]
    notes = "\n".join(theory.notes)
    for part in [
        "task.f: the directives from line 5",
        "no determination: fresh/1",
        "no mode: frsh/1",
        "missing/1, which the background does not define",
        "type of an input: local(+place)",
        "refinement (refine/2), a feature of Aleph that nesy lacks",
        "set(nodes, 10), commutative(next/2)",
    ]:
        assert part in notes


@pytest.mark.parametrize(
    "forbidding",
    [
        "prune((_ :- Body)) :- sub_term(G, Body), subsumes_term(cheap(_), G).",
        "prune(Clause) :- Clause = (_ :- cheap(_)).",
        "false :- hypothesis(_, Body, _), has(Body).\n"
        "has(cheap(_)).\nhas((A, B)) :- has(A) ; has(B).",
    ],
)
@pytest.mark.parametrize("form", ["rules", "vote"])
def test_forbidden_clauses(task, forbidding, form):
    theory = task(SHOP + forbidding, *SOLD).learn(form=form)
    assert theory.training.errors == 0
    assert not any(text.startswith("sells(A) :- cheap") for text in flat(theory))
    assert "ruled out" in theory.notes[-1]


def test_a_constraint_may_ask_for_a_longer_clause(task):
    theory = task(SHOP + "false :- hypothesis(_, _, [_, _, Length]), Length < 3.", *SOLD).learn()
    assert (theory.training.errors, theory.text.count("\n")) == (0, 3)


def test_a_prune_that_throws_is_named(task):
    with pytest.raises(PrologError, match=r"prune/1 cannot judge sells"):
        task(SHOP + "prune((_ :- Body)) :- size(Body).", *SOLD).learn()


def test_a_constraint_on_the_target_gives_negatives(task):
    read = task(SHOP + "cheap(z). banned(z).\nfalse :- banned(X), sells(X).", *SOLD)
    assert read.learn().training.errors == 0
    assert set(holds(read, "sells(X)")) == {(x,) for x in "abcd"}
    broken = task(SHOP + "false :- sells(a).", *SOLD).learn()
    assert "breaks a constraint (false :- ...), as it proves sells(a)" in broken.notes[-1]


def test_a_constraint_keeps_classes_apart_beyond_the_examples(task):
    background = (
        ":- modeh(1, kind(+v, -kind)).\n:- modeb(1, floats(+v)).\n:- modeb(1, rolls(+v)).\n"
        "false :- kind(V, A), kind(V, B), A \\== B.\n"
    )
    known = facts("floats", "abcz") + facts("rolls", "defz")
    read = task(background + known, facts("kind", ["a,ship", "b,ship", "d,car", "e,car"]))
    read.learn()
    assert (holds(read, "kind(c, K)"), holds(read, "kind(f, K)")) == ([("ship",)], [("car",)])
    assert len(set(holds(read, "kind(z, K)"))) == 1


def test_lazy_evaluation_fits_constants_for_each_group(task):
    background = """
:- modeh(1, pay(+who, +hours, +sum)).
:- modeb(1, senior(+who)).
:- modeb(1, rate(+hours, +sum, #number)).
:- lazy_evaluate(rate/3).
:- positive_only(rate/3).
senior(ann). senior(bob).
rate([Hours, []], [Sums, []], Rate) :- !, sum_list(Hours, H), sum_list(Sums, S), Rate is S / H.
rate(Hours, Sum, Rate) :- Sum =:= Hours * Rate.
"""
    rates = {"ann": 31, "bob": 31, "cat": 17, "dan": 17}
    rows = [(who, hours + len(rates) * n) for n in range(3) for hours, who in enumerate(rates, 1)]
    pos = facts("pay", (f"{who}, {h}, {h * rates[who]}" for who, h in rows))
    neg = facts("pay", (f"{who}, {h}, {h * (48 - rates[who])}" for who, h in rows))
    read = task(background, pos, neg)
    read.learn()
    assert holds(read, "pay(ann, 100, 3100), pay(cat, 100, 1700), \\+ pay(cat, 100, 3100)")


def test_several_and_structured_head_modes(task):
    modes = """
:- modeh(1, swap(pair(+a, +b), pair(-b, -a))).
:- modeh(1, swap(none, none)).
"""
    pairs = [(x, y) for x in "abc" for y in "xyz"]
    pos = facts("swap", [*(f"pair({x},{y}), pair({y},{x})" for x, y in pairs), "none, none"])
    read = task(modes, pos)
    read.learn()
    assert holds(read, "swap(pair(1, 2), P)") == [(nesy.Term("pair", 2, 1),)]
    assert holds(read, "swap(none, P)") == [("none",)]


def test_head_modes_of_two_types_and_two_targets(task):
    modes = """
:- modeh(1, fast(+car)), modeh(1, fast(+horse)), modeh(1, slow(+car)).
:- modeb(1, turbo(+car)), modeb(1, not(old(+horse))).
:- determination(fast/1, turbo/1), determination(fast/1, not/1).
"""
    known = facts("turbo", "ab") + facts("old", "abcdyz")
    theory = task(modes + known, facts("fast", "abwx") + "slow(c).", facts("fast", "cdyz")).learn()
    assert theory.training.errors == 0
    assert "\\+ old(A)" in theory.text and "1 example of slow/1" in theory.notes[0]


def test_few_examples_are_trusted_unless_noise_is_set(task):
    background = ":- modeh(1, p(+x)), modeb(1, q(+x)), modeb(1, r(+x)).\nr(g).\n"
    background += facts("q", "abcdef")
    examples = facts("p", "abcdefgh"), facts("p", "ijklmn")
    assert flat(task(background, *examples).learn()) == ["p(A) :- q(A).", "p(A) :- r(A)."]
    assert flat(task(background + ":- set(noise, 1).", *examples).learn()) == ["p(A) :- q(A)."]


def test_positives_alone_may_be_a_small_sample(task):
    things = [f"t{n}" for n in range(200)]
    modes = (
        ":- set(evalfn, posonly).\n:- modeh(1, p(+t)).\n:- modeb(1, q(+t)).\n:- modeb(1, r(+t)).\n"
    )
    known = facts("t", things) + facts("q", things[:50]) + facts("r", things[::2])
    assert flat(task(modes + known, facts("p", things[:50:3])).learn()) == ["p(A) :- q(A)."]


def test_files_that_settings_name(task, tmp_path):
    (tmp_path / "one.txt").write_text(facts("sells", "ab"))
    (tmp_path / "two.txt").write_text(facts("sells", "cd"))
    read = task(SHOP + ":- set(train_pos, ['one.txt', 'two.txt']).", None, SOLD[1])
    assert read.learn().training.examples == 8


def test_the_format_of_the_pack(kb_of):
    text = (
        ":- use_module(library(aleph)).\n:- aleph.\n:- aleph_set(i, 2).\n"
        f":- begin_bg.\n{SHOP}:- end_bg.\n:- begin_in_pos.\n{SOLD[0]}:- end_in_pos.\n"
        f":- begin_in_neg.\n{SOLD[1]}:- end_in_neg.\n"
    )
    kb = kb_of(text)
    assert flat(kb.learn()) == ["sells(A) :- cheap(A)."]
    assert not list(kb.query("sells(e)"))
    with pytest.raises(LoadError, match="before `:- end_in_pos"):
        kb_of(text.replace(":- end_in_pos.\n", ""))


def test_a_program_that_is_not_alephs_keeps_its_words(kb_of):
    kb = kb_of("mode(_, _) :- assertz(seen(1)).\n:- mode(a, b).\nprune(oak).")
    assert list(kb.query("seen(X)")) == [{"X": 1}]
    with pytest.raises(LoadError, match="false/0"):
        kb_of("false :- raining.")


def test_integrity_constraints_are_not_learned(task):
    with pytest.raises(LoadError, match="induce_constraints"):
        task(":- modeh(1, false).", None)


def test_prune_holds_for_recursive_clauses_too(task):
    modes = ":- mode(*, has(+e, +list)), mode(1, +list = [-e|-list]).\n"
    modes += ":- determination(has/2, has/2), determination(has/2, (=)/2).\n"
    lists = ["[a]", "[b,a]", "[c,b,a]", "[d,c,b,a]", "[a,b]", "[b,c,a,d]", "[e,d,c,b,a]"]
    pos = facts("has", (f"a, {each}" for each in lists))
    neg = facts("has", ["a, []", "a, [b]", *(f"z, {each}" for each in lists)])
    assert any(text.count("has(") == 2 for text in flat(task(modes, pos, neg).learn()))
    prune = "prune((_ :- Body)) :- sub_term(G, Body), subsumes_term(has(_, _), G)."
    assert all(text.count("has(") == 1 for text in flat(task(modes + prune, pos, neg).learn()))


@pytest.mark.parametrize(("listed", "cut"), [("", 60), ("limit(10). limit(59). limit(80).", 59)])
def test_a_built_in_test_gets_its_constants(task, listed, cut):
    modes = ":- modeh(1, old(+n)), modeb(1, +n >= #limit).\n"
    theory = task(
        modes + listed, facts("old", range(60, 90, 3)), facts("old", range(0, 60, 3))
    ).learn()
    assert flat(theory) == [f"old(A) :- A>={cut}."]
