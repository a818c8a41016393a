"""Whatever is bound, the defaults train it."""

import random

import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from torch import nn

import nesy
from nesy import datasets
from nesy.training.adam import AdamW

NETWORKS = {
    "linear": lambda: nn.Linear(12, 4),
    "softmax": lambda: nn.Sequential(nn.Linear(12, 4), nn.Softmax(1)),
    "log softmax": lambda: nn.Sequential(nn.Linear(12, 4), nn.LogSoftmax(1)),
    "lazy": lambda: nn.Sequential(nn.LazyLinear(16), nn.ReLU(), nn.LazyLinear(4)),
    "double": lambda: nn.Linear(12, 4).double(),
    "large": lambda: nesy.MLP(4, shape=(12,), hidden=(512, 512)),
    "logistic": LogisticRegression,
    "forest": lambda: RandomForestClassifier(10, random_state=0),
    "tsetlin": lambda: nesy.TsetlinClassifier(n_clauses=40, epochs=10, random_state=0),
}


@pytest.mark.parametrize("kind", NETWORKS)
def test_any_network_is_trained(kb, toy, kind):
    torch.manual_seed(0)
    history = kb.bind("digit", NETWORKS[kind]()).fit("addition", toy.sums(150), seed=0)
    assert toy.accuracy(kb) > 0.93
    assert len(history) < 200, "a run on small data ends once the examples are fitted"


def test_batch_norm_survives_a_batch_of_one(kb, toy):
    network = toy.network(0, nn.BatchNorm1d(32))
    rows = list(zip(*toy.percepts(3), strict=True))
    kb.bind("digit", network).fit("digit", rows, batch_size=2, epochs=60, seed=0)
    assert kb.evaluate("digit", rows).accuracy == 1
    assert network[1].num_batches_tracked >= 60 and network[1].training


def test_a_trained_network_is_only_fine_tuned(kb, toy, network):
    start = toy.weights(network)
    kb.fit("addition", toy.sums(), seed=0)
    trained = toy.weights(network)
    zeros = [row for row in toy.sums() if row[2] == 0]
    kb.fit("addition", zeros, seed=0)
    assert toy.accuracy(kb) > 0.97
    assert (toy.weights(network) - trained).norm() < (trained - start).norm() / 5


def test_rare_labels_end_as_rare_as_they_are(kb, toy):
    [percept], _ = toy.percepts(1)
    kb.fit("digit", [(percept.clone(), int(at < 6)) for at in range(60)], seed=0)
    assert kb.probability("digit(X, 1)", X=percept) == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("shared", [True, False])
def test_two_predicates_train_together(kb_of, toy, shared):
    text = toy.program + ":- neural(other/2, [0,1,2,3]).\n"
    text += "mixed(X, Y, S) :- digit(X, A), other(Y, B), S is A + B.\n"
    first = toy.network()
    kb = kb_of(text, digit=first, other=first if shared else toy.network(1))
    kb.fit("mixed", toy.sums(200), epochs=25, seed=0)
    assert min(toy.accuracy(kb), toy.accuracy(kb, "other")) > 0.97


def test_a_choice_is_learned_without_a_network(kb_of):
    kb = kb_of(":- choice(coin(+term, -label), [heads, tails]).\nboth :- coin(1, X), coin(2, X).")
    tosses = [nesy.Example("coin(1, heads)", target=at < 30) for at in range(100)]
    kb.fit(tosses, seed=0)
    assert kb.choices["coin"]["heads"] == pytest.approx(0.3, abs=1e-3)


def test_the_share_of_random_sums_is_learned(toy):
    generator = random.Random(0)
    sums = datasets.pair_sums(*toy.percepts(4_000, labels=10))
    sums[:400] = [(x, y, generator.randrange(19)) for x, y, _ in sums[:400]]
    kb = nesy.load_kb(nesy.bundled("kb/noisy_addition.pl"))
    kb.bind("digit", toy.network(labels=10)).fit("recorded_sum", sums, epochs=10, seed=0)
    assert kb.choices["record"]["random"] == pytest.approx(0.2, abs=0.02)
    assert toy.accuracy(kb, labels=10) > 0.97


def test_the_default_optimiser_is_adamw(toy):
    ours, theirs = toy.network(), toy.network()
    optimisers = [
        AdamW([list(ours.parameters())], [0.01]),
        torch.optim.AdamW(theirs.parameters(), 0.01, betas=(0.9, 0.99)),
    ]
    for seed in range(5):
        for network, optimiser in zip([ours, theirs], optimisers, strict=True):
            optimiser.zero_grad()
            network(toy.percepts(8, seed)[0]).square().sum().backward()
            optimiser.step()
    assert torch.allclose(toy.weights(ours), toy.weights(theirs), atol=1e-5)
