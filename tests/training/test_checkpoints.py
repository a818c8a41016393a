import random
import shutil
from pathlib import Path

import pytest
import torch
from PIL import Image
from torch import nn
from torch.utils.data import Subset

from nesy import Example, NesyError, Term
from nesy.training import trainer

NOISY = """
:- choice(record(+term, -label), [honest, random]).
noisy(X, Y, Sum) :- record(X-Y, Kind), ( Kind == honest -> addition(X, Y, Sum) ; true ).
"""


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("addition", {"epochs": 9}),
        ("addition", {}),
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


RULES = """
:- dynamic bonus/1, shows/2.
bonus(0).
total(X, Y, T) :- addition(X, Y, S), bonus(B), T is S + B.
"""


def changed(rows, at=77):
    return [*rows[:at], (rows[at][0] + 1e-3, *rows[at][1:]), *rows[at + 1 :]]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda run: run.update(rows=changed(run["rows"])), "examples"),
        (lambda run: run["rows"].__setitem__(77, (*run["rows"][77][:2], 6)), "examples"),
        (lambda run: run.update(text=run["text"].replace("S + B", "S - B")), "rules or facts"),
        (lambda run: run.update(text=run["text"] + ":- constraint(bonus(9))."), "rules or facts"),
        (lambda run: run.update(facts=["bonus(1)"]), "rules or facts"),
        (lambda run: run.update(text=run["text"].replace("0,1,2,3", "1,0,2,3")), "labels"),
        (lambda run: run.update(labelled={"digit": [(torch.ones(12), 2)]}), "labelled rows"),
        (lambda run: run.update(validation=changed(run["validation"], 3)), "validation examples"),
        (lambda run: run.update(middle=nn.Tanh()), "networks"),
        (lambda run: run.update(validation=Subset(run["validation"], range(5))), None),
        (
            lambda run: run.update(validation=Subset(changed(run["validation"], 3), range(5))),
            "validation examples",
        ),
        (lambda run: run.update(optimizer=lambda p: torch.optim.SGD(p, 0.2)), "optimizer"),
        (lambda run: run["frozen"].weight.fill_(2), "frozen weights"),
        (lambda run: run.update(batch_size=51), "batch_size"),
        (lambda run: run.update(patience=3), "patience"),
        (lambda run: run.update(text="% A note.\n" + run["text"] + "unused(1)."), None),
        (lambda run: run.update(rows=Subset(run["rows"], range(100))), None),
    ],
)
def test_whatever_shapes_a_run_is_checked(kb_of, toy, tmp_path, change, cause):
    def settings():
        return {
            "text": toy.program + RULES,
            "rows": toy.sums(),
            "labelled": {"digit": [(torch.ones(12), 1)]},
            "validation": toy.sums(5),
            "optimizer": lambda p: torch.optim.SGD(p, 0.1),
            "batch_size": 50,
            "frozen": nn.LayerNorm(32).requires_grad_(False),
        }

    def fit(text, rows, frozen, facts=(), middle=None, **options):
        kb = kb_of(text, digit=toy.network(0, frozen, middle or nn.Identity()))
        kb.add(facts)
        return kb.fit("total", rows, epochs=1, checkpoint=tmp_path / "run", **options)

    first, run = fit(**settings()), settings()
    change(run)
    if cause is None:
        assert fit(**run) == first
    else:
        with pytest.raises(NesyError, match=f"other {cause}\\."):
            fit(**run)


@pytest.mark.parametrize("given", ["row", "fact", "name in a fact"])
def test_a_file_counts_by_its_content(kb_of, toy, tmp_path, given):
    def fit(folder, shade):
        file = tmp_path / folder / "a.png"
        file.parent.mkdir()
        Image.new("L", (4, 3), shade).save(file)
        kb = kb_of(toy.program + RULES, digit=nn.Sequential(nn.Flatten(), nn.Linear(12, 4)))
        example = Example("digit(X, 1)", X=file)
        if given != "row":
            kb.add(Term("shows", 1, file if given == "fact" else str(file)))
            example = Example("shows(1, _X), digit(_X, 1)")
        return kb.fit([example], epochs=1, checkpoint=tmp_path / "run")

    assert fit("first", 10) == fit("moved", 10)
    with pytest.raises(NesyError, match="checkpoint"):
        fit("other", 11)


def test_a_network_counts_by_its_own_code(kb, toy, tmp_path):
    def fit(forward):
        kb.bind("digit", type("Net", (nn.Linear,), {"forward": forward})(12, 4))
        return kb.fit("addition", toy.sums(), epochs=1, checkpoint=tmp_path / "run")

    first = fit(lambda self, x: x @ self.weight.T + self.bias)
    assert fit(lambda self, x: x @ self.weight.T + self.bias) == first
    with pytest.raises(NesyError, match="other networks"):
        fit(lambda self, x: x @ self.weight.T - self.bias)


@pytest.mark.parametrize(
    "noise", [lambda: torch.randn(12), lambda: random.random() < 0.02, random.Random(0).random]
)
def test_a_data_set_that_augments_at_random_resumes(kb, toy, tmp_path, noise):
    class Augmented(Subset):
        __getitems__ = None

        def __getitem__(self, at):
            x, y, total = self.dataset[at]
            return x + noise() / 9, y, total

    rows, options = Augmented(toy.sums(), range(100)), {"epochs": 1, "checkpoint": tmp_path / "run"}
    assert kb.fit("addition", rows, **options) == kb.fit("addition", rows, **options)


def test_a_run_without_a_seed_resumes_with_its_own_validation_share(kb, toy, tmp_path):
    sums, seen = toy.sums(), set()

    def note(step):
        seen.update(inputs[0].data_ptr() for _, inputs, _ in step.abduced())
        return step.number == 6

    for _ in range(2):
        options = {"epochs": 4, "validation": 0.3, "checkpoint": tmp_path / "run"}
        assert kb.fit("addition", sums, callbacks=[note], **options).epochs
    assert len(seen) == 140


def test_a_finished_run_gives_its_parameters(kb_of, toy, tmp_path):
    text = toy.program + ":- parameter(slope, 1).\n"
    error = "parameter(slope, K), Error is K * D - Price"
    examples = [
        Example("digit(X, D)", X=x, Price=3 * y, error=error)
        for x, y in zip(*toy.percepts(60), strict=True)
    ]
    slopes = []
    for seed in range(2):
        kb = kb_of(text, digit=toy.network(seed))
        kb.fit(examples, epochs=5, seed=0, checkpoint=tmp_path / "run")
        slopes += kb.query("parameter(slope, K)")
    assert slopes[0] == slopes[1]


@pytest.mark.parametrize(
    ("name", "biases"),
    [
        ("format1", [0.0553803, -0.0722975, -0.1042906, 0.0100161]),
        ("format2", [0.0477544, 0.0387545, -0.1073561, 0.0293775]),
    ],
)
def test_a_checkpoint_of_each_format_goes_on(kb, tmp_path, name, biases):
    """It was written after four epochs, by a run that would have ended near these biases."""
    file = shutil.copy(Path(__file__).with_name(f"{name}.checkpoint"), tmp_path)
    codes, steps = torch.eye(4), []
    cases = [(k, a, b) for k in range(4) for a in range(4) for b in range(4)]
    rows = [(codes[a] * (1 + k / 8), codes[b] * (2 + k / 8), a + b) for k, a, b in cases]
    options = {"epochs": 6, "seed": 0, "batch_size": 16, "validation": 0.25, "patience": 9}
    with pytest.raises(NesyError, match="other examples"):
        kb.bind("digit", nn.Linear(4, 4)).fit("addition", rows[::-1], checkpoint=file, **options)
    for _ in range(2):
        kb.bind("digit", network := nn.Linear(4, 4))
        kb.fit("addition", rows, checkpoint=file, callbacks=[steps.append], **options)
        assert network.bias.tolist() == pytest.approx(biases, abs=3e-3)
    assert [step.number for step in steps] == list(range(13, 19))
