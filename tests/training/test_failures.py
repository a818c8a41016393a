"""Training says when it has failed, and leaves the networks finite."""

import pytest
import torch
from sklearn.dummy import DummyClassifier
from torch import nn

from nesy import ConvergenceWarning, Example, NesyError


class Root(nn.Module):
    """Finite at 0, where its gradient is not."""

    def forward(self, batch):
        return batch.abs().sqrt()


@pytest.mark.parametrize("odd", [torch.nan, torch.inf])
@pytest.mark.parametrize("consistency", ["balanced", "similarity"])
@pytest.mark.parametrize("middle", [nn.Identity, nn.Tanh, lambda: nn.BatchNorm1d(32)])
def test_one_odd_percept_is_named_and_reaches_no_weight(kb, toy, odd, consistency, middle):
    network, sums = toy.network(0, middle()), toy.sums(600)
    sums[301][1][5] = odd
    width = {"beam_width": 4} if consistency == "similarity" else {}
    with pytest.raises(NesyError, match=r"example 301\b"):
        kb.bind("digit", network).fit("addition", sums, consistency=consistency, seed=0, **width)
    assert toy.weights(network).isfinite().all()


def test_a_gradient_that_is_not_finite_on_the_last_step(kb, toy, tmp_path):
    network = nn.Sequential(nn.Linear(12, 4, bias=False), Root())
    before, rows = toy.weights(network), [(torch.zeros(12), 1), (torch.ones(12), 2)]
    with pytest.raises(NesyError, match="put back"):
        kb.bind("digit", network).fit("digit", rows, epochs=1, checkpoint=tmp_path / "run")
    assert torch.equal(toy.weights(network), before) and not (tmp_path / "run").exists()


def test_a_run_that_diverges_or_overflows_a_buffer(kb, toy, network):
    with pytest.raises(NesyError, match="learning_rate"):
        kb.fit("addition", toy.sums(), optimizer=lambda p: torch.optim.SGD(p, 1e30), seed=0)
    assert toy.weights(network).isfinite().all()
    network = nn.Sequential(nn.BatchNorm1d(12), nn.Linear(12, 4))
    with pytest.raises(NesyError, match="scale the percepts"):
        kb.bind("digit", network).fit("digit", [(torch.randn(12) * 1e30, n) for n in range(4)])
    assert toy.weights(network).isfinite().all()


def test_a_network_may_mask_with_infinity_and_take_nan_as_missing(kb, toy):
    class Tolerant(nn.Linear):
        def forward(self, batch):
            return super().forward(batch.nan_to_num()) + self.mask

    network, (percepts, truth) = Tolerant(12, 4), toy.percepts(60, labels=3)
    network.register_buffer("mask", torch.tensor([0, 0, 0, -torch.inf]))
    percepts[:, 11] = torch.nan
    kb.bind("digit", network).fit("digit", zip(percepts, truth, strict=True), seed=0)
    assert kb.predict("digit", percepts) == truth.tolist()


def test_a_constant_output_is_noted(kb, kb_of, toy):
    dead = toy.network()
    nn.init.constant_(dead[0].bias, -100)
    for network in (dead, DummyClassifier()):
        with pytest.warns(ConvergenceWarning) as given:
            [note] = kb.bind("digit", network).fit("addition", toy.sums(), epochs=2, seed=0).notes
        assert "digit gives every training percept the same label" in note
        assert [str(each.message) for each in given] == [note]
    text = ":- neural(tag(+percept, [a, b], -label), [no, yes])."
    examples = [Example("tag(X, a, no), tag(X, b, yes)", X=x) for x in toy.percepts(20)[0]]
    assert "same label" in kb_of(text, tag=nn.Linear(12, 4)).fit(examples, seed=0).notes[-1]


def test_a_list_of_rows_that_share_one_buffer_is_noted(kb, toy):
    buffer = torch.zeros(12)
    rows = [(buffer.copy_(x), label) for x, label in zip(*toy.percepts(20), strict=True)]
    assert "Check that the percepts differ" in kb.fit("digit", rows, epochs=1).notes[-1]


def test_one_rare_label_or_one_percept_is_no_constant_output(kb, toy):
    rows = [(torch.eye(12)[0].clone(), 0) for _ in range(1_500)] + [(torch.eye(12)[1], 1)] * 20
    assert not kb.fit("digit", rows, epochs=8, seed=0).problems
    assert not kb.fit("digit", rows[:1], epochs=1).problems
