"""An arithmetic error fails where a label decides it, and is raised where none does."""

import pytest
import torch

import nesy

DIE = ":- choice(die(+term, -label), [0-0.5, 1-0.3, 2-0.2]).\n"
FAULT = r"\.pl:3: .*zero_divisor"


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "m.pl").write_text(text)
        return nesy.load_kb(tmp_path / "m.pl")

    return load


@pytest.mark.parametrize(
    "clauses",
    [
        "q :- n(N), _ is 1 / N, die(a, 1).",
        "q :- die(a, D), n(N), X is 6 / N, X > D.",
        "q :- die(a, D), n(N), _ is D / N.",
        "q :- die(a, D), n(N), D / N > 1.",
        "q :- die(a, A), die(b, B), n(N), X is 1 + (A + B) / N, X > 2.",
        "q :- die(a, 1) ; n(N), 1 / N > 0.",
        "q :- n(N), \\+ 1 / N > 0, die(a, 1).",
        "q :- findall(X, (member(I, [a, b]), part(I, X)), [_|_]). part(I, X) :- die(I, D), n(N), "
        "X is D // N.",
        "q :- die(a, 1), r. q :- r. r :- die(b, _), n(N), _ is 1 / N.",
        "q :- dif(D, 1), n(N), _ is 1 / N, die(a, D).",
    ],
)
def test_an_error_that_no_label_decides_is_raised_with_its_line(load, clauses):
    kb = load(f"{DIE}n(0).\n{clauses}\n")
    for ask in (kb.probability, kb.probability, lambda goal: list(kb.abduce(goal))):
        with pytest.raises(nesy.PrologError, match=FAULT):
            ask("q")


def test_a_python_function_raises_if_no_label_avoids_it(load):
    kb = load(f"{DIE}q(N) :- die(a, D), ratio(D, N, _).\nr :- die(a, D), ratio(1, D, _).")
    kb.define("ratio/3", lambda a, b: a / b)
    assert kb.probability("r") == pytest.approx(0.5)
    with pytest.raises(nesy.PrologError, match=r"ratio/3.*zero_divisor"):
        kb.probability("q(0)")


def test_predict_raises_until_a_slot_is_consulted(load):
    kb = load(f"{DIE}\nq(N, X) :- Y is 6 / N, die(a, D), X is Y + D.\n")
    assert kb.predict("q", [(2,)]) == [3]
    with pytest.raises(nesy.PrologError, match=FAULT):
        kb.predict("q", [(2,), (0,)])


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("q :- die(a, D), _ is 1 / D.", 0.5),
        ("q :- die(a, D), 1 / D > 5.", 0),
        (
            "q :- v(N), r(N). r(N) :- die(b, _), _ is 1 / N. v(0) :- die(a, 0). v(1) :- die(a, 1).",
            0.3,
        ),
        ("q :- v(N), _ is 1 / N. v(1) :- die(a, 1), !. v(0).", 0.3),
        ("q :- (die(a, 2) -> N = 1 ; N = 0), _ is 1 / N.", 0.2),
        ("q :- dif(D, 1), die(a, D), _ is 1 / D.", 0.2),
        (
            "q :- die(a, D), catch(_ is D / 0, error(evaluation_error(_), _), fail) ; die(a, 1).",
            0.3,
        ),
        ("q :- catch(_ is 1 / 0, error(evaluation_error(_), _), fail) ; die(a, 1).", 0.3),
        ("q :- catch((die(a, D), _ is D / 0), _, die(b, 2)).", 0.2),
        ("q :- once(r(0, X)), X > 0. r(0, X) :- die(a, X). r(N, X) :- die(a, D), X is D / N.", 0.5),
        ("q :- r(0, X), !, _ is 1 / X. r(0, X) :- die(a, X). r(N, X) :- X is 1 / N.", 0.5),
        ("q :- (r(0) -> die(a, 1) ; true). r(0) :- die(b, _). r(N) :- 1 / N > 0.", 0.3),
    ],
)
def test_an_error_that_a_label_decides_or_the_program_catches_is_not(load, clauses, expected):
    assert load(DIE + clauses).probability("q") == pytest.approx(expected)


@pytest.mark.parametrize(
    "clauses",
    [
        "P::q :- n(N), P is 1 / N.",
        "q :- a, n(N), 1 / N > 0.",
        "q :- d(N), _ is 1 / N. 0.5::d(1); 0.5::d(0).",
        "q :- findall(x, a, L), length(L, N), _ is 1 / N.",
    ],
)
def test_problog_raises_what_any_world_reaches(load, clauses):
    kb = load(f"0.5::a. query(q).\nn(0).\n{clauses}\n")
    with pytest.raises(nesy.PrologError, match=FAULT):
        kb.infer()


def test_a_guarded_division_in_problog_stays_exact(load):
    kb = load(
        "0.1::a(I) :- between(1, 40, I).\n"
        "q :- findall(I, a(I), L), length(L, N), N > 0, X is 8 / N, X > 7."
    )
    found = kb.probability("q")
    assert found == pytest.approx(4 * 0.9**39) and not found.approximate


def test_a_network_in_problog_may_misread_a_divisor(load):
    kb = load("nn(net, [X], Y, [0, 1])::bit(X, Y).\nq(X) :- bit(X, B), _ is 1 / B.")
    kb.bind("net", torch.nn.Identity())
    assert kb.probability("q(X)", X=torch.zeros(2)) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("body", "steps"),
    [
        ("_ is A / 1000", ["0.071 is 71/1000"]),
        ("_ is A // 2, A / 2 > 3", ["35 is 71//2", "71/2>3"]),
        ("B is A / 2, _ is B // 2", ["35.5 is 71/2", "17.0 is 35.5//2"]),
        ("\\+ round(A / 2) < 3, _ is float(A / 71)", ["\\+round(71/2)<3", "1.0 is float(71/71)"]),
    ],
)
def test_a_problog_proof_shows_arithmetic_as_written(load, body, steps):
    kb = load(f"0.9::q(A) :- {body}.")
    assert [step.goal for step in kb.explain("q(71)").walk()][1:] == steps
