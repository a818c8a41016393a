import pytest
import torch
from torch import nn

from nesy import NesyError
from nesy.training import trainer

NOISY = """
:- choice(record(+term, -label), [honest, random]).
noisy(X, Y, Sum) :- record(X-Y, Kind), ( Kind == honest -> addition(X, Y, Sum) ; true ).
"""


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("addition", {"epochs": 9}),
        ("addition", {"epochs": 4, "optimizer": torch.optim.RMSprop}),
        ("addition", {"epochs": 6, "consistency": "similarity", "beam_width": 10}),
        ("noisy", {"epochs": 6, "validation": 0.2, "patience": 9}),
    ],
)
def test_an_interrupted_run_ends_with_the_same_weights(
    kb_of, toy, tmp_path, monkeypatch, name, options
):
    monkeypatch.setattr(trainer, "_CHECKPOINT_SECONDS", 0)

    def run(start, stop=None, **more):
        def interrupt(step):
            monkeypatch.setattr(trainer, "_CHECKPOINT_SECONDS", 0 if stop else 30)
            if stop and step.number >= stop:
                raise KeyboardInterrupt

        network = toy.network(start, nn.BatchNorm1d(32), nn.Dropout(0.1))
        kb = kb_of(toy.program + NOISY, digit=network)
        history = kb.fit(name, toy.sums(), seed=0, callbacks=[interrupt], **options, **more)
        return toy.weights(network).tolist(), kb.choices, [epoch["loss"] for epoch in history]

    file = tmp_path / "run.checkpoint"
    with pytest.raises(KeyboardInterrupt):
        run(0, stop=11, checkpoint=file)
    assert run(1, checkpoint=file) == run(0)


def test_a_finished_run_gives_its_weights_and_takes_no_step(kb, toy, network, tmp_path):
    options = {"epochs": 2, "seed": 0, "checkpoint": tmp_path / "new" / "run"}
    first, steps = kb.fit("addition", toy.sums(), **options), []
    kb.bind("digit", fresh := toy.network(1))
    assert kb.fit("addition", toy.sums(), callbacks=[steps.append], **options) == first
    assert not steps and torch.equal(toy.weights(fresh), toy.weights(network))


def test_a_run_that_a_callback_stopped_goes_on(kb, toy, network, tmp_path):
    options = {"epochs": 3, "seed": 0}
    whole = kb.fit("addition", toy.sums(), **options)
    kb.bind("digit", other := toy.network())
    options["checkpoint"] = tmp_path / "run"
    kb.fit("addition", toy.sums(), callbacks=[lambda step: step.number == 6], **options)
    assert len(kb.fit("addition", toy.sums(), **options)) == len(whole)
    assert torch.equal(toy.weights(other), toy.weights(network))


def test_another_run_or_file_is_refused_and_kept(kb, toy, tmp_path):
    file, notes = tmp_path / "run", tmp_path / "notes.txt"
    kb.fit("addition", toy.sums(), epochs=1, checkpoint=file)
    with pytest.raises(NesyError, match="other examples"):
        kb.fit("addition", toy.sums()[::-1], epochs=1, checkpoint=file)
    with pytest.raises(NesyError, match="other parameters"):
        kb.bind("digit", nn.Linear(12, 4)).fit("addition", toy.sums(), epochs=1, checkpoint=file)
    notes.write_text("mine")
    with pytest.raises(NesyError, match="not a checkpoint"):
        kb.fit("addition", toy.sums(), checkpoint=notes)
    assert notes.read_text() == "mine"


def test_an_unwritable_place_is_refused_before_training(kb, toy, network, tmp_path):
    (tmp_path / "file").touch()
    before = toy.weights(network)
    with pytest.raises(NesyError, match="Cannot write the checkpoint"):
        kb.fit("addition", toy.sums(), checkpoint=tmp_path / "file" / "run")
    assert torch.equal(before, toy.weights(network))
