"""Comparisons of weighted sums, against every labelling in turn."""

import itertools
import operator
import random

import numpy as np
import pytest
import torch

from nesy.inference.sums import Equations

PROGRAM = """
:- neural(count/2, [0, 1, 2, 5]).
score(Xs, Weights, Score) :- foldl(weighed, Xs, Weights, 7, Score).
weighed(X, Weight, Score0, Score) :- count(X, C), Score is Score0 + Weight * C.
holds(Xs, Weights, Test, Bound) :- score(Xs, Weights, Score), call(Test, Score, Bound).
"""
LABELS = [0, 1, 2, 5]
TESTS = {"=:=": operator.eq, "=\\=": operator.ne, "<": operator.lt, ">=": operator.ge}


@pytest.mark.parametrize("seed", range(6))
def test_a_weighted_sum_has_the_probability_of_its_labellings(kb_of, monkeypatch, seed):
    draws, direct, circuit = random.Random(seed), [], Equations.circuit
    monkeypatch.setattr(
        Equations, "circuit", lambda *given: direct.append(circuit(*given)) or direct[-1]
    )
    weights = [draws.choice([-1, 1]) * size for size in draws.sample([1, 3, 3, 40, 90, 10**20], 5)]
    table = np.random.default_rng(seed).dirichlet([1] * 4, 5)
    uses = [0, 1, 2, 3, 4 if seed % 2 else 0]  # a percept may come twice
    kb, logs = kb_of(PROGRAM, count=torch.nn.Identity()), list(torch.tensor(np.log(table)))
    worlds = [
        (
            7 + sum(weight * LABELS[own[at]] for weight, at in zip(weights, uses, strict=True)),
            table[range(5), own].prod(),
        )
        for own in itertools.product(range(4), repeat=5)
    ]
    scores = [score for score, _ in worlds]
    bounds = [*draws.sample(scores, 3), min(scores), max(scores) + 1, draws.choice(scores) + 1]
    for bound, (test, compare) in itertools.product(bounds, TESTS.items()):
        found = kb.probability(
            "holds(Xs, Ws, Test, B)", Xs=[logs[at] for at in uses], Ws=weights, Test=test, B=bound
        )
        assert found == pytest.approx(sum(p for score, p in worlds if compare(score, bound)))
    assert any(direct)
