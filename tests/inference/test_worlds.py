"""Every route against brute force, on random programs."""

import itertools
import os
import random
from collections import Counter, defaultdict

import pytest
import torch
from inference.random_programs import LABELS, BruteForce, Writer, for_nesy

from nesy import Term, Var, limits
from nesy.inference.formula import TooLarge
from nesy.inference.requests import Requests

FIRST, PROGRAMS = map(int, os.environ.get("NESY_PROGRAMS", "0 120").split())
SEEDS = range(FIRST, FIRST + PROGRAMS)
pytestmark = pytest.mark.filterwarnings("ignore::nesy.ApproximationWarning")


def case(seed, kb_of):
    text = Writer(seed).program()
    logits = torch.randn(3, LABELS, generator=torch.Generator().manual_seed(seed)) * 1.5
    kb = kb_of(for_nesy(text), d=torch.nn.Identity())
    arguments = random.Random(seed).choice([(0, 1, 2)] * 4 + [(0, 0, 1), (0, 1, 0), (2, 2, 2)])
    percepts = dict(zip("XYZ", (logits[at] for at in arguments), strict=True))
    print(text[text.index("walk([], S, S)") :], arguments)
    return kb, BruteForce(text, logits), logits, arguments, percepts


def total(worlds):
    return sum(weight for _, weight, answers in worlds if answers)


def check_explanations(explanations, worlds, logits):
    """They are sorted, and each world that holds agrees with exactly one of them."""
    chances = [each.probability for each in explanations]
    assert all(a >= b * (1 - 1e-9) for a, b in itertools.pairwise(chances))
    assert sum(chances) == pytest.approx(total(worlds), abs=1e-6)
    calls = [*(Term("d", row) for row in logits), "c"]
    covering = Counter()
    for labels, _, answers in worlds:
        world = dict(zip(calls, labels, strict=True))
        agreeing = [e for e in explanations if all(world[c] == x for c, x in e.labels.items())]
        assert len(agreeing) == bool(answers)
        assert all(value in answers for e in agreeing for value in e.answer.values())
        covering.update(map(id, agreeing))
    assert len(covering) == len(explanations)


@pytest.mark.parametrize("seed", SEEDS)
def test_inference_equals_brute_force(seed, kb_of):
    kb, oracle, logits, arguments, percepts = case(seed, kb_of)
    values = [Var("V"), *range(5)]
    every = oracle.worlds(arguments, values)
    found = kb.log_probability("p2", [(*percepts.values(), value) for value in values[1:]]).exp()
    assert found.tolist() == pytest.approx(list(map(total, every[1:])), abs=1e-5)

    constrained = bool(kb.program.declarations("constraint"))
    likeliest = (*logits.argmax(1).tolist(), 0 if constrained else 1)
    for value, worlds in zip(values[:3], every, strict=False):
        goal = f"p2(X, Y, Z, {value})"
        probability = kb.probability(goal, **percepts)
        assert probability == pytest.approx(total(worlds), abs=1e-6) and not probability.approximate
        check_explanations(list(kb.abduce(goal, **percepts)), worlds, logits)

        shares = defaultdict(float)
        for _, weight, answers in worlds:
            for answer in set(answers):
                shares[answer] += weight
        found = {a.get("V", value): p for a, p in kb.distribution(goal, **percepts)}
        assert found == pytest.approx(shares, abs=1e-6)

        [answers] = [answers for labels, _, answers in worlds if labels == likeliest]
        asked = kb.query(f"d(X, _), {goal}", **percepts)  # before any slot, an error is raised
        assert sorted(a.get("V", value) for a in asked) == sorted(answers)
        if value == Var("V"):
            [predicted] = kb.predict("p2", [tuple(percepts.values())])
            assert predicted in answers if answers else predicted is None


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_widened_goals_equal_brute_force(seed, kb_of, monkeypatch):
    ground = Requests.ground
    monkeypatch.setattr(
        Requests, "ground", lambda self, *job, **more: ground(self, *job[:-1], 10**7, **more)
    )
    kb, oracle, _, arguments, percepts = case(seed, kb_of)
    values = [Var("V"), *range(3)]
    found = [kb.probability(f"p2(X, Y, Z, {value})", **percepts) for value in values]
    assert found == pytest.approx([*map(total, oracle.worlds(arguments, values))], abs=1e-6)


@pytest.mark.parametrize("stage", ["ground", "circuit"])
@pytest.mark.parametrize("seed", SEEDS[::5])
def test_estimates_and_searches_agree_with_brute_force(seed, stage, kb_of, monkeypatch):
    """With no formula, worlds are run in Prolog; with one but no circuit, they are bits."""

    def give_up(*_):
        raise TooLarge

    monkeypatch.setattr(f"nesy.inference.families.Family.{stage}", give_up)
    monkeypatch.setattr(limits, "SAMPLES", 1_000)
    kb, oracle, logits, arguments, percepts = case(seed, kb_of)
    [worlds] = oracle.worlds(arguments, [Var("V")])
    estimate = kb.probability("p2(X, Y, Z, V)", **percepts)
    low, high = estimate.bounds
    assert estimate.approximate and low <= estimate <= high < low + 0.12
    assert low - 1e-9 <= total(worlds) <= high + 1e-9
    assert (estimate > 0) == (total(worlds) > 0)
    check_explanations(list(kb.abduce("p2(X, Y, Z, V)", **percepts)), worlds, logits)
