"""A validation share holds no percept that is trained on."""

import random

import pytest
import torch
from torch import nn

from nesy import Term
from nesy.training.validation import hold_out


@pytest.mark.parametrize("seed", range(40))
def test_the_sides_share_no_percept_or_a_note_says_so(seed):
    rng = random.Random(seed)
    pool = [bytes([n]) for n in range(rng.choice([3, 30, 250]))]
    percepts = [set(rng.sample(pool, rng.randint(0, 1 + seed % 3))) for _ in range(80)]
    labelled = set(rng.sample(pool, seed % 2))
    training, held, notes = hold_out(percepts, 0.2, seed, labelled=labelled, fewest=4)
    trained = labelled.union(*(percepts[at] for at in training))
    leaking = sum(bool(trained & percepts[at]) for at in held)
    lost = 80 - len({*training, *held})
    assert training and held and len(training) + len(held) + lost == 80
    assert not (leaking and lost) and lost <= 40
    assert [note.split()[0] for note in notes] == [str(leaking or lost)] * bool(leaking or lost)
    assert not leaking or len(pool) < 250


@pytest.mark.parametrize("given", ["as they are", "as copies", "by a data set", "through facts"])
def test_a_network_that_memorises_does_not_validate(kb_of, toy, given):
    rng = random.Random(0)
    percepts, digits = list(torch.eye(200)), [rng.randrange(4) for _ in range(200)]
    pairs = [rng.sample(range(200), 2) for _ in range(1_200)]
    text = toy.program + "total(A, B, S) :- shows(A, X), shows(B, Y), addition(X, Y, S)."
    kb = kb_of(text + "\n:- dynamic shows/2.", digit=nn.Linear(200, 4, bias=False))
    name, rows = "addition", [(percepts[a], percepts[b], digits[a] + digits[b]) for a, b in pairs]
    if given == "as copies":
        rows = [(x.clone(), y.clone(), total) for x, y, total in rows]
    elif given == "by a data set":
        rows = torch.utils.data.Subset(rows, range(len(rows)))
    elif given == "through facts":
        kb.add([Term("shows", at, percept) for at, percept in enumerate(percepts)])
        name, rows = "total", [(a, b, digits[a] + digits[b]) for a, b in pairs]
    history = kb.fit(name, rows, validation=0.1, epochs=8, learning_rate=0.3, seed=0)
    assert history[-1]["consistent"] > 0.8 and history[-1]["validation"] < 0.4
    assert "were left out" in history.notes[0]


def test_a_handful_of_percepts_are_all_trained_on(kb, toy):
    codes = 2 * torch.eye(12)
    rows = [(codes[a], codes[b], a + b) for a in range(4) for b in range(4)] * 5
    history = kb.fit("addition", rows, validation=0.2, seed=0)
    assert kb.predict("digit", codes[:4]) == [0, 1, 2, 3]
    assert "16 of the 16 validation examples hold percepts" in history.notes[0]
