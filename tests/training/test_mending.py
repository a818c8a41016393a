"""A run that fails is mended, or else says why."""

import random

import pytest
import torch
from torch import nn

import nesy
from nesy import datasets
from nesy.training import convergence

pytestmark = pytest.mark.filterwarnings("error::nesy.ConvergenceWarning")


@pytest.fixture
def no_start(monkeypatch):
    """Leave the network as it was given until the first checkup."""
    begin = convergence.Convergence.begin

    def without_clusters(self):
        with monkeypatch.context() as patch:
            patch.setattr(convergence, "TEACHING_STEPS", 0)
            begin(self)

    monkeypatch.setattr(convergence.Convergence, "begin", without_clusters)


def test_observations_of_other_percepts_are_no_better_than_chance(kb, toy):
    """The network is large enough to learn them by heart."""
    sums = toy.sums(300)
    totals = random.Random(0).sample([total for _, _, total in sums], 300)
    rows = [(x, y, total) for (x, y, _), total in zip(sums, totals, strict=True)]
    kb.bind("digit", nesy.MLP(4, shape=(12,)))
    with pytest.warns(nesy.ConvergenceWarning, match="30 examples, .* no better than chance"):
        history = kb.fit("addition", rows, epochs=40, seed=0)
    assert "no better than chance" in history.notes[0]


def test_withheld_examples_join_once_the_network_beats_chance(kb, toy):
    seen = set()
    note = [lambda step: seen.update(inputs[0].data_ptr() for _, inputs, _ in step.abduced())]
    assert not kb.fit("addition", toy.sums(2_000), epochs=1, seed=0, callbacks=note).notes
    assert len(seen) == 4_000


def test_a_label_that_cannot_be_given_is_named(kb, toy):
    class Deaf(nn.Linear):
        def forward(self, batch):
            return super().forward(batch).tanh() * 4 - torch.tensor([0, 0, 20, 0])

    with pytest.warns(
        nesy.ConvergenceWarning,
    ):
        history = kb.bind("digit", Deaf(12, 4)).fit("addition", toy.sums(), epochs=30, seed=0)
    assert "never gives the label(s) 2." in history.notes[-1]


def test_an_unused_label_alone_is_no_fault(kb, toy):
    assert not kb.fit("addition", datasets.pair_sums(*toy.percepts(200, labels=3)), seed=0).notes


@pytest.mark.parametrize("epochs", [None, 12])
def test_wrong_names_are_put_right(kb_of, toy, no_start, epochs):
    """With 5 added to the odd digits, half of all sums still end in the right digit."""
    text = ":- neural(digit/2, between(0, 9)).\nend(X, Y, E) :- digit(X, A), digit(Y, B), "
    kb = kb_of(text + "E is (A + B) mod 10.", digit=nn.Linear(12, 10))
    network, wrong = kb.sources["digit"].model.network, [0, 6, 2, 8, 4, 0, 6, 2, 8, 4]
    with torch.no_grad():
        network.weight.copy_(4 * torch.eye(10)[[*wrong, 0, 0]].T)
    rows = [(x, y, s % 10) for x, y, s in datasets.pair_sums(*toy.percepts(2_000, labels=10))]
    kb.fit("end", rows, epochs=epochs, learning_rate=0.1, seed=0)
    assert kb.evaluate("end", rows).accuracy > 0.97


def test_a_collapsed_run_starts_again(kb, toy, network):
    def kill(step):
        if step.number == 5:
            nn.init.constant_(network[0].bias, -1e3)

    history = kb.fit("addition", toy.sums(), seed=0, callbacks=[kill])
    assert toy.accuracy(kb) > 0.97 and not history.notes


def test_a_run_is_extended_only_while_it_improves(kb, toy):
    fitted = kb.fit("addition", toy.sums(), seed=0)
    noisy = [(x + torch.randn(12), y + torch.randn(12), total) for x, y, total in toy.sums(400)]
    longer = kb.bind("digit", nn.Linear(12, 4)).fit("addition", noisy, seed=0)
    assert len(fitted) == 25 and 20 < len(longer) < 200


@pytest.mark.parametrize("seed", range(3))
def test_a_trained_but_unsure_network_keeps_its_labels(kb_of, toy, seed):
    """The observations fit any renaming as well."""
    network = nn.Linear(12, 4)
    with torch.no_grad():
        network.weight.copy_(0.6 * torch.eye(4, 12)), network.bias.zero_()
    kb = kb_of(toy.program + "same(X, Y) :- digit(X, D), digit(Y, D).", digit=network)
    percepts, truth = toy.percepts(600)
    pairs = zip(percepts.view(300, 2, -1), truth.view(300, 2).tolist(), strict=True)
    examples = [nesy.Example("same(X, Y)", X=x, Y=y, target=a == b) for (x, y), (a, b) in pairs]
    kb.fit(examples, epochs=3, seed=seed)
    assert toy.accuracy(kb) > 0.97


@pytest.mark.parametrize("seed", range(3))
def test_rare_positives_are_no_failure_and_all_are_trained_on(kb, toy, seed):
    percepts, truth = toy.percepts(1_600, seed)
    kept = (truth < 3) | (torch.arange(1_600) < 60)
    rows = zip(percepts[kept], truth[kept] == 3, strict=True)
    examples, seen = [nesy.Example("digit(X, 3)", X=x, target=y) for x, y in rows], set()
    note = [lambda step: seen.update(inputs[0].data_ptr() for _, inputs, _ in step.abduced())]
    history = kb.fit(examples, epochs=6, seed=seed, callbacks=note)
    assert not history.problems and len(seen) == len(examples)


def test_a_run_that_is_stopped_is_left_as_it_is(kb, toy, network):
    def kill(step):
        nn.init.constant_(network[0].bias, -1e3)
        return step.number == step.total

    with pytest.warns(nesy.ConvergenceWarning, match="same label"):
        kb.fit("addition", toy.sums(), seed=0, callbacks=[kill])
    assert (network[0].bias == -1e3).all()


def test_a_network_that_the_examples_never_call_is_not_judged(kb_of, toy, network):
    kb = kb_of(toy.program + ":- choice(coin(+term, -label), [heads, tails]).", digit=network)
    kb.fit([nesy.Example("coin(1, heads)", target=at < 210) for at in range(300)], epochs=9, seed=0)
    assert kb.choices["coin"]["heads"] == pytest.approx(0.7, abs=1e-3)


def test_features_may_have_another_length_in_each_batch(kb, toy):
    class Tokens(nn.Module):
        def __init__(self):
            super().__init__()
            self.embedding, self.last = nn.Embedding(4, 8), nn.Linear(8, 4)

        def forward(self, percepts):
            tokens = percepts.argmax(1, keepdim=True).clamp(max=3).expand(-1, 1 + len(percepts) % 5)
            return self.last(self.embedding(tokens)).amax(1)

    kb.bind("digit", Tokens()).fit("addition", toy.sums(150), epochs=30, seed=0)
    assert toy.accuracy(kb) > 0.97
