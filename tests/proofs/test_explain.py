import random
import subprocess
import sys

import pytest
import torch
from PIL import Image

import nesy

DIGITS = """:- neural(digit/2, [0, 1, 2]).
add(X, Y, S) :- digit(X, A), digit(Y, B), S is A + B.
size(X, big) :- digit(X, D), D > 1, !.
size(_, small).
"""
ONE, TWO = torch.tensor([0.1, 0.7, 0.2]), torch.tensor([0.1, 0.3, 0.6])


@pytest.fixture
def digits(kb_of):
    return lambda more="": kb_of(DIGITS + more, digit=torch.nn.Flatten())


def goals(proof):
    return [step.goal for step in proof.walk()]


def random_goal(rng, level, depth):
    def inner():
        return random_goal(rng, level, depth - 1)

    x, y = rng.choice("XYZ"), rng.choice("XYZ")
    leaves = [
        f"n({x})",
        f"{x} = {rng.randrange(3)}",
        f"{x} \\== {y}",
        "!",
        f"c({rng.randrange(2)}, {x})",
    ]
    leaves += [
        f"write({rng.randrange(9)})",
        *(f"p{k}({x}, {y})" for k in range(level) for _ in "ab"),
    ]
    if not depth or rng.random() < 0.3:
        return rng.choice(leaves)
    forms = ["{}, {}", "{}, {}", "{} ; {}", "{} -> {} ; {}", "{} *-> {} ; {}", "{} -> {}", "\\+ {}"]
    forms += ["once({})", "call({})", "ignore({})", "forall({}, {})", "limit(2, {})"]
    forms += ["findall(X, {}, _L), length(_L, Y)", "bagof(X, Z^({}), [X|_])"]
    forms += ["catch(({}, throw(up)), up, {})", "maplist([X]>>({}), [Y, Z])", "phrase({{{}}}, [])"]
    return "(" + rng.choice(forms).format(inner(), inner(), inner()) + ")"


@pytest.mark.parametrize("seed", range(60))
def test_answers_and_side_effects_are_those_of_a_query(kb_of, capsys, seed):
    rng = random.Random(seed)
    clauses = [f"p{k}(X, Y) :- {random_goal(rng, k, 3)}." for k in range(3) for _ in range(2)]
    head = ":- style_check(-singleton).\nc(K, K).\nn(0). n(1). n(2).\n"
    kb = kb_of(head + "\n".join(clauses))
    for goal in ("p2(X, Y)", "p2(1, Y), write(Y), p1(Y, 2)", "p2(X, Y), write(;), fail"):
        answer, printed = next(kb.query(goal), None), capsys.readouterr().out
        proof = kb.explain(goal)
        assert (proof.answer, proof.holds) == (answer, answer is not None)
        if "write(Y)" not in goal:  # an unbound variable prints its address
            assert capsys.readouterr().out == printed
        capsys.readouterr()


def test_a_proof_says_what_each_network_saw(digits):
    proof = digits().explain("add(X, Y, Sum)", X=ONE, Y=TWO)
    assert proof.answer == {"Sum": 3}
    assert str(proof).splitlines() == [
        "The goal holds:",
        "  add(<X>, <Y>, 3)  % program0.pl:2",
        "  ├ digit(<X>, 1)  % 70.0% sure; next 2 at 20.0%",
        "  ├ digit(<Y>, 2)  % 60.0% sure; next 1 at 30.0%",
        "  └ 3 is 1+2",
    ]
    assert [each.percepts[0].value for each in proof.perceptions] == [ONE, TWO]


def test_calls_behind_a_cut_or_a_negation_are_shown(digits):
    kb = digits()
    assert "Also consulted:\n  digit(<X>) = 1" in str(kb.explain("size(X, S)", X=ONE))
    [step] = kb.explain("\\+ size(X, big)", X=ONE).steps
    assert (step.kind, list(map(str, step.perceptions))) == ("negation", ["digit(<X>) = 1"])


def test_a_failing_goal_gets_the_nearest_relabelling(digits):
    kb = digits()
    proof = kb.explain("add(X, Y, 2)", X=ONE, Y=TWO)
    assert not proof
    assert goals(proof)[-1] == "2 is 1+2"
    assert list(map(str, proof.relabelling)) == ["digit(<Y>) = 1"]
    assert goals(proof.nearest)[-1] == "2 is 1+1"
    assert "No relabelling" in str(kb.explain("add(X, Y, 9)", X=ONE, Y=TWO))
    assert list(kb.query("add(X, Y, S)", X=ONE, Y=TWO)) == [{"S": 3}]


def test_constraints_and_arithmetic_errors_are_named(digits):
    kb = digits(
        ":- choice(pump/1, [off-0.6, on-0.4]).\n:- constraint(pump(off)).\n"
        "ratio(X, R) :- digit(X, D), R is 6 / (D - 1)."
    )
    assert len(kb.explain("digit(X, 1)", X=ONE).perceptions) == 1
    assert kb.explain("pump(State)").answer == {"State": "on"}
    proof = kb.explain("ratio(X, R)", X=ONE)
    assert "zero_divisor" in proof.verdict
    assert proof.nearest.answer == {"R": 6}
    assert kb.explain("ratio(X, R) ; R = none", X=ONE).answer == {"R": "none"}
    assert kb.explain("catch(ratio(X, R), _, R = caught)", X=ONE).answer == {"R": "caught"}
    kb.add(":- constraint(pump(on))")
    proof = kb.explain("digit(X, 1)", X=ONE)
    assert "constraint at program0.pl:6" in proof.verdict and "No relabelling" in str(proof)


def test_a_logical_failure_is_where_the_goal_got_furthest(kb_of):
    kb = kb_of("""
        adult(P) :- age(P, A), A > 200, rich(P).
        adult(P) :- age(P, _).
        voter(P) :- adult(P), citizen(P), registered(P).
        citizen(P) :- born(P, here).
        age(ann, 30). born(ann, abroad). rich(nobody). registered(ann).
    """)
    proof = kb.explain("voter(ann)")
    failed = [step.goal for step in proof.walk() if step.kind == "failed"]
    assert failed == ["voter(ann)", "citizen(ann)", "born(ann, here)"]


def test_tabled_answers_are_derived_without_circles(kb_of):
    kb = kb_of("""
        :- table path/2.
        path(X, Y) :- path(X, Z), edge(Z, Y).
        path(X, Y) :- edge(X, Y).
        edge(a, b). edge(b, a). edge(b, c).
    """)
    assert goals(kb.explain("path(a, c)")) == [
        "path(a, c)",
        "path(a, b)",
        "edge(a, b)",
        "edge(b, c)",
    ]


def test_modules_meta_predicates_and_guards(kb_of, tmp_path):
    (tmp_path / "util.pl").write_text(
        ":- module(util, [twice/3]).\n:- meta_predicate twice(2, +, -).\n"
        "twice(G, A, C) :- call(G, A, B), call(G, B, C).\nstep(_, wrong)."
    )
    kb = kb_of(":- use_module(util).\nstep(A, B), A > 0 => B is A - 1.\nstep(0, B) => B = floor.")
    proof = kb.explain("twice(step, 1, X)")
    assert proof.answer == {"X": "floor"}
    assert goals(proof)[:4] == ["twice(step, 1, floor)", "step(1, 0)", "1>0", "0 is 1-1"]
    with pytest.raises(nesy.PrologError):
        kb.explain("step(-1, X)")


def test_large_proofs_are_bounded(kb_of):
    kb = kb_of("count(0) :- !.\ncount(N) :- M is N - 1, count(M).\nloop :- repeat, fail.")
    proof = kb.explain("count(200000), numlist(1, 100000, _L), maplist(integer, _L)")
    assert proof.holds
    assert {"elided", "more"} <= {step.kind for step in proof.walk()}
    assert len(str(proof)) < 20_000
    with pytest.raises(nesy.TimeLimitError):
        kb.explain("loop", time_limit=0.05)


@pytest.mark.parametrize("form", ["rules", "vote"])
def test_the_learned_clauses_that_fired(kb_of, form):
    kb = kb_of("".join(f"thing({n}). {('red', 'big', 'dull')[n % 3]}({n}).\n" for n in range(30)))
    pos, neg = [n for n in range(30) if n % 3 < 2], list(range(2, 30, 3))
    theory = kb.learn("nice/1", pos=pos, neg=neg, form=form, seed=0)
    for example in (0, 1):
        proof = kb.explain("nice(X)", X=example)
        fired = theory.fired(example)
        assert proof.fired == (fired if form == "vote" else fired[:1]) != []
        assert "learned: " in str(proof)


def test_names_and_labels_stay_text_in_html(kb_of, tmp_path):
    path = tmp_path / "<img onerror=x> it's.png"
    Image.new("L", (9, 9)).save(path)
    kb = kb_of(":- neural(see/2, ['<script>', '<b>']).", see=nesy.MLP(2, shape=(1, 9, 9)))
    for label in ("<script>", "<b>"):
        for given in (path, str(path)):
            proof = kb.explain("see(X, L)", X=given, L=label)
            assert proof.holds or proof.nearest.holds
            page = proof._repr_html_()
            assert "data:image/png;base64," in page
            assert not any(tag in page for tag in ("<script", "<b>", "<img onerror"))


def test_mistakes_are_named(digits):
    with pytest.raises(nesy.NesyError, match="Z is given a value"):
        digits().explain("size(X, S)", X=ONE, Z=1)
    with pytest.raises(nesy.PrologError, match="Unknown predicate sise/2"):
        digits().explain("sise(1, S)")


def test_a_logical_goal_needs_no_torch(tmp_path):
    (tmp_path / "p.pl").write_text("p(1).")
    code = (
        "import nesy, sys; kb = nesy.load_kb(sys.argv[1]);"
        "[kb.explain(goal)._repr_html_() for goal in ('p(X)', 'p(2)')];"
        "print({'torch', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "p.pl"]) == b"set()\n"
