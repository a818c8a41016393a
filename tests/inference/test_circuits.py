"""Circuits of recursions and long sums, their gradients, and what observations share."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import pytest
import torch

import nesy
from nesy import Example, LimitError, limits

DIGITS = ":- neural(digit/2, between(0, 9)).\n"
BITS = ":- neural(bit/2, [0, 1]).\n"


def logits(count, labels, seed=0):
    return torch.randn(count, labels, generator=torch.Generator().manual_seed(seed)).double() * 2


def count_distribution(chances):
    """The distribution of the number of ones, by convolution."""
    counts = torch.ones(1).double()
    for zero, one in chances:
        counts = torch.cat([counts * zero, torch.zeros(1)]) + torch.cat(
            [torch.zeros(1), counts * one]
        )
    return counts


@pytest.mark.parametrize(
    "program",
    [
        "ones([], 0).\nones([X|Xs], N) :- bit(X, B), ones(Xs, M), N is M + B.",
        "ones([], 0).\nones([X|Xs], N) :- ones(Xs, M), (bit(X, 1) -> N is M + 1 ; N = M).",
        "ones([], 0).\nones([X|Xs], N) :- bit(X, 1), !, ones(Xs, M), N is M + 1.\n"
        "ones([_|Xs], N) :- ones(Xs, N).",
        "ones([], 0).\nones([X|Xs], N) :- on(X), ones(Xs, M), N is M + 1.\n"
        "ones([X|Xs], N) :- off(X), ones(Xs, N).\non(X) :- bit(X, B), B > 0.\noff(X) :- bit(X, 0).",
        "ones([], 0).\nones([X|Xs], N) :- (bit(X, 0) -> B = 0 ; bit(X, B)), "
        "ones(Xs, M), N is M + B.",
        "ones(Xs, N) :- foldl(step, Xs, 0, N).\nstep(X, M, N) :- bit(X, B), N is M + B.",
        "ones(Xs, N) :- foldl([X, M, K]>>(bit(X, B), K is M + B), Xs, 0, N).",
        "ones(Xs, N) :- phrase(run(N), Xs).\nrun(0) --> [].\n"
        "run(N) --> [X], {bit(X, B)}, run(M), {N is M + B}.",
        ":- table run//1.\nones(Xs, N) :- phrase(run(N), Xs).\nrun(0) --> [].\n"
        "run(N) --> run(M), [X], {bit(X, B), N is M + B}.",
    ],
)
def test_a_count_is_exact_however_it_is_written(kb_of, program):
    kb, bits = kb_of(BITS + program, bit=torch.nn.Identity()), logits(30, 2)
    expected = count_distribution(bits.softmax(1))
    assert kb.probability("ones(Xs, 14)", Xs=list(bits)) == pytest.approx(float(expected[14]))
    found = {answer["N"]: p for answer, p in kb.distribution("ones(Xs, N)", Xs=list(bits))}
    assert found == pytest.approx(dict(enumerate(expected.tolist())))
    shared = kb.log_probability("ones", [(list(bits), n) for n in range(31)])
    assert torch.allclose(shared, expected.log())


@pytest.fixture(scope="module")
def addition():
    with nesy.load_kb(nesy.bundled("kb/addition.pl")) as kb:
        yield kb.bind("digit", torch.nn.Identity())


def value(digits):
    return int("".join(map(str, digits)))


def test_the_best_of_a_hundred_digit_sum_come_at_once(addition):
    rng = random.Random(0)
    truth = [rng.randrange(10) for _ in range(200)]
    images = list(logits(200, 10) / 4 + 4 * torch.eye(10)[truth])
    sum_ = {"Xs": images[:100], "Ys": images[100:], "S": value(truth[:100]) + value(truth[100:])}
    best = list(itertools.islice(addition.abduce("long_addition(Xs, Ys, S)", **sum_), 5))
    readings = [[each.labels[nesy.Term("digit", image)] for image in images] for each in best]
    assert readings[0] == truth and len(set(map(tuple, readings))) == 5
    for explanation, digits in zip(best, readings, strict=True):
        assert value(digits[:100]) + value(digits[100:]) == sum_["S"]
        chances = torch.stack(images).log_softmax(1)[range(200), digits]
        assert explanation.log_probability == pytest.approx(float(chances.sum()))
    assert addition.predict("long_addition", [(sum_["Xs"], sum_["Ys"])]) == [sum_["S"]]


def test_a_long_sum_does_not_underflow(addition):
    images = list(torch.zeros(400, 10))
    found = addition.log_probability("long_addition(Xs, Ys, 0)", Xs=images[:200], Ys=images[200:])
    assert float(found) == pytest.approx(-400 * math.log(10), rel=1e-5)


def test_a_percept_repeated_in_a_long_sum_keeps_one_label(addition):
    images = list(torch.zeros(39, 10))
    goal, bindings = "long_addition(Xs, Ys, S)", {"Xs": images[:20], "Ys": images[19:]}
    found = addition.probability(goal, **bindings, S=0)
    assert found == pytest.approx(1e-39) and not found.approximate
    # The units of one number are the top digit of the other, so only the latter can be 1.
    assert addition.probability(goal, **bindings, S=1) == pytest.approx(1e-39)


@pytest.mark.parametrize("length", [1, 4])
def test_gradients_equal_finite_differences(addition, length):
    def loss(inputs):
        xs, ys = list(inputs[:length]), list(inputs[length:])
        false = Example("long_addition(Xs, Ys, 3)", Xs=xs, Ys=ys, target=0.25)
        return addition.log_probability("long_addition", [(xs, ys, 10**length - 1), false])

    assert torch.autograd.gradcheck(loss, logits(2 * length, 10).requires_grad_(), fast_mode=True)


@pytest.mark.parametrize(
    "program",
    [
        "size(X, S) :- digit(X, A), word(A, S).\nword(A, 1) :- A > 4, !.\nword(_, 0).",
        "size(X, S) :- digit(X, A), (S = 1, A > 4 -> true ; S = 0).",
        "size(X, S) :- digit(X, A), (var(S) -> S = 5 ; S =< A).",
        "size(X, 0) :- digit(X, A), _ is 1 / A.\nsize(_, 1).",
        "size(X, S) :- digit(X, A), abs(A / 3 - S) < 0.4.",
        "size(X, S) :- digit(X, A), S is A / 2.",
        "size(X, S) :- digit(X, A), same(S, T), \\+ T = A.\nsame(X, X).",
    ],
)
def test_sharing_between_observations_never_changes_a_result(kb_of, program):
    kb, [image] = kb_of(DIGITS + program, digit=torch.nn.Identity()), logits(1, 10)
    values = [0, 1, 2, 3, 1.0, 0.5, *range(4, 40)]
    together = kb.log_probability("size", [(image, each) for each in values]).exp().tolist()
    worlds = (100 * torch.eye(10)).double()
    for each, found in zip(values, together, strict=True):
        holds = [any(True for _ in kb.query("size(X, S)", X=world, S=each)) for world in worlds]
        assert found == pytest.approx(float(image.softmax(0)[holds].sum()))


def test_results_that_depend_on_one_another_stay_together():
    with nesy.load_kb(nesy.bundled("kb/formulas.pl")) as kb:
        kb.bind("symbol", torch.nn.Identity())
        found = kb.distribution("value(Xs, V)", Xs=list(torch.zeros(5, 13)))
        assert not kb.probability("formula(Xs, 6)", Xs=list(torch.zeros(7, 13))).approximate
    signs, digits = "+-*/", [f"Fraction({digit})" for digit in range(1, 10)]
    formulas = itertools.product(digits, signs, digits, signs, digits)
    counts = Counter(eval("".join(each), {"Fraction": Fraction}) for each in formulas)
    assert {a["V"]: p * 13**5 for a, p in found} == pytest.approx(counts)


def test_accumulators_that_are_combined_at_the_end_stay_together(kb_of, monkeypatch):
    monkeypatch.setattr(limits, "EXPLANATIONS", 50_000)
    program = """
        :- choice(step(+term, -label), [0, 1, 2, 3, 4, 5]).
        :- choice(side(+term, -label), [left, right]).
        area(0, W, H, Area) :- Area is W * H.
        area(N, W0, H0, Area) :- N > 0, step(N, S), side(N, Side), grow(Side, S, W0, H0, W, H),
            M is N - 1, area(M, W, H, Area).
        grow(left, S, W0, H, W, H) :- W is 3 * W0 + S.
        grow(right, S, W, H0, W, H) :- H is 3 * H0 + S.
    """
    count = 0
    for moves in itertools.product(itertools.product(range(2), range(6)), repeat=5):
        sides = [0, 0]
        for side, step in moves:
            sides[side] = 3 * sides[side] + step
        count += math.prod(sides) == 360
    found = kb_of(program).probability("area(5, 0, 0, 360)")
    assert found == pytest.approx(count / 12**5) and not found.approximate


def test_endlessly_many_slots_are_refused(kb_of, monkeypatch):
    monkeypatch.setattr(limits, "SLOTS", 200)
    kb = kb_of(
        ":- choice(coin/2, [t, h]).\nwait(N) :- coin(N, h).\nwait(N) :- M is N + 1, wait(M)."
    )
    with pytest.raises(LimitError, match=r"coin.*SLOTS"):
        kb.probability("wait(0)")


def test_a_test_for_one_label_does_not_enumerate_the_others(kb_of):
    kb = kb_of(DIGITS + "has(Xs, D) :- member(X, Xs), digit(X, D).", digit=torch.nn.Identity())
    images = logits(40, 10)
    found = kb.probability("has(Xs, 3)", Xs=list(images))
    assert found == pytest.approx(1 - float((1 - images.softmax(1)[:, 3]).prod()))
    assert not found.approximate


@pytest.mark.parametrize(
    "table", ["top(_, max)", "top/2", "top/2 as subsumptive", "top/2 as shared"]
)
def test_no_table_outlives_its_world(kb_of, table):
    program = f":- table {table}.\ntop(Xs, B) :- member(X, Xs), bit(X, B)."
    kb, even = kb_of(BITS + program, bit=torch.nn.Identity()), list(torch.zeros(2, 2))
    assert kb.probability("top(Xs, B), B > 0", Xs=even) == pytest.approx(0.75)
    for label in (0, 1):
        even[0][label] = 5.0 * (label + 1)  # the same percept, changed in place
        assert list(kb.query("top([X], B)", X=even[0])) == [{"B": label}]
