"""Explanations ranked by a numeric error, and the parameters fitted to it."""

import math
import random

import pytest
import torch

import nesy
from nesy import Example, NesyError

SHOP = """
:- neural(size/2, [small, large]).
:- parameter(small, 1.0).
:- parameter(large, 2.0).
basket(X, Y, A, B) :- size(X, A), size(Y, B).
cost(A, B, Cost) :- parameter(A, P), parameter(B, Q), Cost is P + Q.
"""
BASKET, ERROR = "basket(X, Y, A, B)", "cost(A, B, Cost), Error is Cost - Paid"


def test_abduce_ranks_by_probability_and_error(kb_of):
    kb = kb_of(SHOP, size=torch.nn.Identity())
    x, y = torch.tensor([0.0, -0.5]), torch.tensor([0.0, -0.25])
    found = list(kb.abduce(BASKET, error=ERROR, X=x, Y=y, Paid=4))
    assert [each.error for each in found] == [0, -1, -1, -2]
    assert found[1].answer == {"A": "small", "B": "large"}
    assert sum(each.probability for each in found) == pytest.approx(1)
    expected = sum(each.probability * math.exp(-abs(each.error)) for each in found)
    example = Example(BASKET, error=ERROR, X=x, Y=y, Paid=4)
    assert float(kb.log_probability([example]).exp()) == pytest.approx(expected)
    only = list(kb.abduce(BASKET, error="A == B, Error = 0", X=x, Y=y))
    assert [each.answer["A"] for each in only] == ["small", "large"]


def test_fit_learns_the_network_and_the_parameters_together(kb_of, tmp_path):
    rng, prices = random.Random(0), [3.0, 10.0]
    torch.manual_seed(0)
    labels = [rng.randrange(2) for _ in range(600)]
    points = torch.randn(600, 4) + 2.5 * torch.eye(4)[labels]
    paid = [
        prices[a] + prices[b] + rng.gauss(0, 0.2)
        for a, b in zip(labels[::2], labels[1::2], strict=True)
    ]
    examples = [
        Example(BASKET, error=ERROR, X=x, Y=y, Paid=total)
        for x, y, total in zip(points[::2], points[1::2], paid, strict=True)
    ]
    kb = kb_of(SHOP, size=nesy.MLP(2, shape=[4], hidden=[8]))
    names = [["small", "large"][label] for label in labels]
    kb.fit(
        "size", list(zip(points[:10], names[:10], strict=True)), epochs=30, seed=0, progress=False
    )
    kb.fit(examples, epochs=10, seed=0, progress=False)
    fitted = {answer["N"]: answer["V"] for answer in kb.query("parameter(N, V)")}
    assert fitted == pytest.approx({"small": 3, "large": 10}, abs=0.2)
    assert kb.evaluate("size", list(zip(points, names, strict=True))).accuracy > 0.93
    kb.save(tmp_path / "model")
    with nesy.load_kb(tmp_path / "model") as saved:
        assert {a["N"]: a["V"] for a in saved.query("parameter(N, V)")} == fitted


@pytest.mark.parametrize(
    ("goal", "error", "message"),
    [
        ("basket(X, X, A, B), cost(A, B, C)", "Error is C", "looks at a parameter"),
        ("size(X, A)", "E is 1", "must bind the variable Error"),
        ("size(X, A)", "Error = A", "number"),
        ("size(X, A)", "Error = 1, fail", "fails for every example"),
    ],
)
def test_a_faulty_error_goal_is_named(kb_of, goal, error, message):
    kb = kb_of(SHOP, size=torch.nn.Linear(2, 2))
    with pytest.raises(NesyError, match=message):
        kb.fit([Example(goal, error=error, X=torch.ones(2))], progress=False)
