"""The kinds of example and the options that `fit` takes."""

import random

import pytest
import torch
from PIL import Image
from torch import nn

import nesy
from nesy import Example, NesyError


@pytest.mark.parametrize("consistency", ["balanced", "soft", "similarity"])
def test_digits_are_learned_from_sums(kb, toy, consistency):
    narrow = {"beam_width": 20} if consistency == "similarity" else {}
    history = kb.fit("addition", toy.sums(), consistency=consistency, epochs=25, seed=0, **narrow)
    assert toy.accuracy(kb) > 0.97
    assert history[-1]["loss"] < 0.3
    assert history.consistency == consistency and not history.notes


@pytest.mark.parametrize("consistency", ["confidence", "revisions"])
def test_hard_targets_learn_with_a_few_labels(kb, toy, consistency):
    labelled = {"digit": list(zip(*toy.percepts(16, seed=5), strict=True))}
    kb.fit("addition", toy.sums(), consistency=consistency, labelled=labelled, epochs=30, seed=0)
    assert toy.accuracy(kb) > 0.97


@pytest.mark.parametrize("consistency", ["balanced", "revisions", "similarity"])
def test_a_seed_repeats_and_leaves_the_global_generator_alone(kb, toy, consistency):
    def trained(seed):
        network = toy.network(0, nn.Dropout(0.2))
        torch.manual_seed(random.randrange(1000))
        before = torch.get_rng_state()
        kb.bind("digit", network)
        kb.fit("addition", toy.sums(40), consistency=consistency, epochs=2, seed=seed)
        assert torch.equal(before, torch.get_rng_state())
        return toy.weights(network)

    assert torch.equal(trained(1), trained(1))
    assert not torch.equal(trained(1), trained(2))


def test_the_recorded_seed_repeats_a_run(kb, toy, network):
    history = kb.fit("addition", toy.sums(), epochs=1)
    kb.bind("digit", again := toy.network()).fit(
        "addition", toy.sums(), epochs=1, seed=history.seed
    )
    assert torch.equal(toy.weights(network), toy.weights(again))


def test_examples_train_as_tuples_do(kb, toy, network):
    kb.fit("addition", toy.sums(), epochs=2, seed=0)
    examples = [Example("addition(X, Y, S)", X=x, Y=y, S=s) for x, y, s in toy.sums()]
    kb.bind("digit", other := toy.network()).fit(examples, epochs=2, seed=0)
    assert torch.equal(toy.weights(network), toy.weights(other))


def test_false_examples_alone_teach(kb, toy):
    rows = zip(*toy.percepts(100), strict=True)
    kb.fit(
        [
            Example("digit(X, D)", X=x, D=(y + k) % 4, target=False)
            for x, y in rows
            for k in (1, 2, 3)
        ],
        epochs=30,
        seed=0,
    )
    assert toy.accuracy(kb) > 0.97


def test_a_probability_is_matched(kb, toy):
    [percept], _ = toy.percepts(1)
    kb.fit([Example("digit(X, 2)", X=percept, target=0.7)], seed=0)
    assert kb.probability("digit(X, 2)", X=percept) == pytest.approx(0.7, abs=0.02)


def test_facts_hold_for_their_example_alone(kb_of, toy, network):
    text = toy.program + ":- dynamic total/1.\nright(X, Y) :- addition(X, Y, S), total(S).\n"
    kb = kb_of(text, digit=network)
    examples = [Example("right(X, Y)", X=x, Y=y, S=s, facts=["total(S)"]) for x, y, s in toy.sums()]
    kb.fit(examples, epochs=25, seed=0)
    assert toy.accuracy(kb) > 0.97
    assert not list(kb.query("total(_)"))


def test_a_data_set_is_read_a_batch_at_a_time(kb, toy):
    class Sums(torch.utils.data.Dataset):
        rows, read = toy.sums(8_000), 0

        def __len__(self):
            return len(self.rows)

        def __getitem__(self, at):
            Sums.read += 1
            x, y, total = self.rows[at]
            return x.clone(), y.clone(), total

    early = []
    kb.fit("addition", Sums(), epochs=1, seed=0, callbacks=[lambda _: early.append(Sums.read)])
    assert early[0] < 3_000 and toy.accuracy(kb) > 0.97


def test_image_paths_are_percepts(kb, toy, tmp_path):
    for digit in range(4):
        image = Image.new("L", (4, 4))
        image.putpixel((digit, 0), 255)
        image.save(tmp_path / f"{digit}.png")
    paths = sorted(tmp_path.glob("*.png"))
    rows = [(paths[a], str(paths[b]), a + b) for a in range(4) for b in range(4)]
    kb.bind("digit", nesy.MLP(4, shape=(1, 4, 4))).fit("addition", rows, seed=0)
    assert kb.predict("digit", paths) == [0, 1, 2, 3]
    with pytest.raises(NesyError, match=r"Example 16.*gone\.png"):
        kb.fit("addition", [*rows, (paths[0], tmp_path / "gone.png", 1)])


def test_a_share_is_held_out_and_never_trained_on(kb, toy):
    seen = set()

    def note(step):
        seen.update(inputs[0].data_ptr() for _, inputs, _ in step.abduced())

    history = kb.fit("addition", toy.sums(), validation=0.2, epochs=30, seed=0, callbacks=[note])
    assert len(seen) == 160 and history[-1]["validation"] > 0.9


def test_patience_stops_and_restores_the_best_epoch(kb, toy):
    contrary = [(x, y, 6 - total) for x, y, total in toy.sums(50)]
    history = kb.fit("addition", toy.sums(), validation=contrary, patience=3, epochs=50, seed=0)
    assert history.stopped_early and len(history) < 50
    assert kb.evaluate("addition", contrary).log_likelihood == pytest.approx(
        -history[-4]["validation_loss"]
    )


def test_a_callback_sees_each_step_and_can_stop(kb, toy):
    steps = []
    callbacks = [steps.append, lambda step: step.number == 6]
    history = kb.fit("addition", toy.sums(), epochs=5, batch_size=25, callbacks=callbacks)
    assert [(s.number, s.epoch, s.total) for s in steps][3:] == [(4, 1, 20), (5, 2, 20), (6, 2, 20)]
    assert history.stopped_early and len(steps[0].abduced()) == 50


@pytest.mark.parametrize("made", [True, False])
def test_an_own_optimiser_keeps_its_rate(kb, toy, network, made):
    used = []

    def optimiser(parameters):
        used.append(torch.optim.SGD(parameters, lr=0.5, momentum=0.5))
        return used[0]

    given = optimiser(network.parameters()) if made else optimiser
    kb.fit("addition", toy.sums(), optimizer=given, epochs=25, seed=0)
    assert used[0].param_groups[0]["lr"] == 0.5 and used[0].state
    assert toy.accuracy(kb) > 0.97


def test_own_features_guide_similarity(kb, toy):
    sums = toy.sums()
    percepts, truth = toy.percepts(200)
    labels = {tuple(x.tolist()): int(y) for x, y in zip(percepts, truth, strict=True)}
    abduced = []
    kb.fit(
        "addition",
        sums,
        consistency="similarity",
        features=lambda batch: (batch > 1).float(),
        beam_width=50,
        epochs=1,
        seed=0,
        callbacks=[lambda step: abduced.extend(step.abduced())],
    )
    assert sum(labels[tuple(x.tolist())] == label for _, (x,), label in abduced) >= 198


def test_device_moves_the_network(kb, toy):
    assert len(kb.fit("addition", toy.sums(), device="cpu", epochs=1)) == 1
    with pytest.raises(NesyError, match="device abacus"):
        kb.fit("addition", toy.sums(), device="abacus")


def test_ctrl_c_stops_training_and_leaves_all_usable(kb, toy, network):
    def interrupt(_):
        raise KeyboardInterrupt

    network.eval()
    with pytest.raises(KeyboardInterrupt):
        kb.fit("addition", toy.sums(), callbacks=[interrupt])
    assert not network.training
    kb.fit("addition", toy.sums(), epochs=25, seed=0)
    assert toy.accuracy(kb) > 0.97


@pytest.mark.parametrize(
    ("result", "observed", "cause"),
    [
        ("S is A + B", 3.0, "has 3.0 where the program gives 3,"),
        ("added(A, B, S)", 3.0, "has 3.0 where the program gives 3,"),
        ("S is float(A + B)", 3, "has 3 where the program gives 3.0,"),
        ("S is A + B", 77.0, None),
    ],
)
@pytest.mark.filterwarnings("ignore::nesy.ConvergenceWarning")
def test_a_float_in_place_of_an_integer_is_named(kb, toy, result, observed, cause):
    kb.define("added/3", lambda a, b: a + b)
    kb.add(f"total(X, Y, S) :- digit(X, A), digit(Y, B), {result}")
    kind = float if "float" in result else int
    rows = [(x, y, kind(total)) for x, y, total in toy.sums(8)]
    rows[3] = (*rows[3][:2], observed)
    history = kb.fit("total", rows, epochs=1, progress=False)
    named = [note for note in history.notes if "never unifies" in note]
    assert history.unexplained == [3] and [cause in note for note in named] == [True] * bool(cause)
    with pytest.raises(NesyError, match=cause or "Check the order"):
        kb.fit("total", rows[3:4])


def test_unexplained_examples_are_counted_and_reported(kb, toy, capsys):
    sums = toy.sums(20)
    sums[3] = (*sums[3][:2], 77)
    assert kb.fit("addition", sums, epochs=1).unexplained == [3]
    assert "No labelling explains 1 example" in capsys.readouterr().err
    kb.fit("addition", sums, epochs=1, progress=False)
    assert not capsys.readouterr().err
    with pytest.raises(NesyError, match="No labelling explains any"):
        kb.fit("addition", sums[3:4])


def test_nan_is_named_before_it_reaches_the_weights(kb, toy, network):
    sums = toy.sums(1_000)
    sums[501][0][0] = torch.nan
    with pytest.raises(NesyError, match="NaN for example 501"):
        kb.fit("addition", sums, seed=0)
    assert toy.weights(network).isfinite().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epoch": 1}, "Did you mean epochs"),
        ({"epochs": 0}, "epochs is a whole number"),
        ({"batch_size": 2.5}, "batch_size is a whole number"),
        ({"seed": -1}, "seed is a whole number"),
        ({"learning_rate": "fast"}, "learning_rate is a number"),
        ({"consistency": "best"}, "one of balanced"),
        ({"beam_width": 10}, "need consistency"),
        ({"patience": 2}, "needs validation"),
        ({"validation": 5}, "between 0 and 1"),
        ({"validation": [], "patience": 2}, "no validation examples"),
        ({"optimizer": "adam"}, "torch optimiser"),
        ({"optimizer": torch.optim.SGD, "learning_rate": 0.1}, "default optimiser"),
        ({"callbacks": print}, "list of functions"),
        ({"features": 3}, "features is a function"),
        ({"labelled": [1]}, "labelled maps"),
        ({"labelled": {"digit": [(torch.ones(12), 9)]}}, "In labelled.*No labelling explains"),
    ],
)
def test_bad_options_are_named(kb, toy, options, message):
    with pytest.raises(NesyError, match=message):
        kb.fit("addition", toy.sums(5), **options)


def test_bad_examples_and_networks_are_named(kb, kb_of, toy, network):
    sums = toy.sums(5)
    for name, rows, message in [
        ("adition", sums, "Did you mean addition"),
        ("addition", [row[:2] for row in sums], "addition/3"),
        ("addition", [], "no examples"),
    ]:
        with pytest.raises(NesyError, match=message):
            kb.fit(name, rows)
    with pytest.raises(NesyError, match="digit/2 has no network"):
        kb_of(toy.program).fit("addition", sums)
    with pytest.raises(NesyError, match="4 labels"):
        kb.bind("digit", nn.Linear(12, 5)).fit("addition", sums)
    with pytest.raises(NesyError, match="nothing to train"):
        kb.bind("digit", network.requires_grad_(False)).fit("addition", sums)
