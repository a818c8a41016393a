"""The packed, batched machine against a plain one that takes one example at a time."""

import random
import subprocess
import sys

import numpy as np
import pytest
import torch

from nesy.errors import LimitError
from nesy.tsetlin import Machine, Patches, Rows, Table, bits, fires


def matching_rows(mask, rows):
    return [row for row in rows if row[mask].all()]


def plain_feedback(machine, rows, target, rng):
    """The paper's feedback for one example, every move drawn: changes to states and weights."""
    include, weights = machine.include.numpy(), machine.weights.numpy()
    T, n_outputs = machine.threshold, weights.shape[1]
    matching = [matching_rows(mask, rows) for mask in include]
    votes = np.clip(np.array([bool(found) for found in matching]) @ weights, -T, T)
    if isinstance(target, int):
        others = [output for output in range(n_outputs) if output != target]
        rival = rng.choices(others, [T + votes[output] + 1e-9 for output in others])[0]
        updates = [(target, True), (rival, False)]
    else:
        updates = list(enumerate(target))
    moves, gains = np.zeros(include.shape), np.zeros(weights.shape)
    for output, wanted in updates:
        chance = (T - votes[output] if wanted else T + votes[output]) / (2 * T)
        for clause, found in enumerate(matching):
            if rng.random() >= chance:
                continue
            s = float(machine.specificity[clause])
            row = rng.choice(found) if found else None
            if found and machine.weighted:
                gains[clause, output] += 1 if wanted else -1
            if (weights[clause, output] >= 0) == wanted:  # Type I
                grows = found and include[clause].sum() <= (machine.budget or np.inf)
                for literal in range(include.shape[1]):
                    if grows and row[literal]:
                        moves[clause, literal] += machine.boost or rng.random() < (s - 1) / s
                    else:
                        moves[clause, literal] -= rng.random() < 1 / s
            elif found:  # Type II
                moves[clause] += ~row
    return moves, gains


def ragged(counts, n_literals, density=0.6):
    counts = torch.tensor(counts)
    literals = torch.rand(int(counts.sum()), n_literals) < density
    return Rows.pack(literals, counts), [part.numpy() for part in literals.split(counts.tolist())]


def table(n, n_features, negations=True):
    features = torch.rand(n, n_features) < 0.5
    literals = torch.cat([features, ~features], 1) if negations else features
    return Table(features, negations), literals[:, None].numpy()


def patches(n, shape, window):
    images = torch.rand(n, *shape) < 0.5
    tops, lefts = shape[1] - window[0] + 1, shape[2] - window[1] + 1

    def row(image, top, left):
        pixels = image[:, top : top + window[0], left : left + window[1]].ravel()
        features = np.r_[pixels, top > np.arange(tops - 1), left > np.arange(lefts - 1)]
        return np.r_[features, ~features]

    rows = [[row(x, *place) for place in np.ndindex(tops, lefts)] for x in images.numpy()]
    return Patches(images, window), rows


FORMS = {
    "one row": lambda: table(1, 1),
    "table": lambda: table(131, 13),
    "no negations": lambda: table(70, 9, negations=False),
    "whole words": lambda: table(2112, 8),
    "ragged": lambda: ragged([1, 0, 64, 65, 3, 200, 0, 128, 7], 21),
    "short": lambda: ragged([2] * 530, 9),
    "patches": lambda: patches(5, (2, 11, 13), (3, 2)),
    "64 patches": lambda: patches(3, (1, 9, 9), (2, 2)),
    "one patch": lambda: patches(9, (1, 3, 4), (3, 4)),
}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("cached_words", [16, 2**15])
@pytest.mark.parametrize("form", FORMS)
def test_a_clause_fires_where_some_row_satisfies_it(form, cached_words, monkeypatch):
    monkeypatch.setattr(bits, "_CACHED_WORDS", cached_words)
    examples, rows = FORMS[form]()
    include = torch.rand(25, examples.n_literals) < torch.linspace(0, 0.6, 25)[:, None] ** 2
    include[7] = torch.from_numpy(rows[0][0])  # a long clause that fires
    expected = [
        [bool(np.asarray(r)[:, mask].all(1).any()) for r in rows] for mask in include.numpy()
    ]
    assert fires(include, examples).tolist() == expected


def test_no_masks_and_no_examples_give_empty_answers():
    examples, _ = ragged([3, 70], 5)
    assert fires(torch.zeros(0, 5, dtype=torch.bool), examples).shape == (0, 2)
    assert fires(torch.ones(4, 5, dtype=torch.bool), examples.take(torch.arange(0))).shape == (4, 0)


def test_rows_taken_in_parts_are_the_rows_packed_whole():
    examples, _ = ragged([3, 70, 0, 9], 5)
    parts = [examples.take(torch.tensor(part)) for part in ([0, 1], [2, 3])]
    assert torch.cat([part.words for part in parts]).equal(examples.words)
    assert torch.cat([part.widths for part in parts]).equal(examples.widths)


def test_evenly_spread_draws_choose_each_matching_row_once():
    examples, rows = ragged([5, 190, 64], 12)
    include = torch.arange(12)[None] < 2
    expected = matching_rows(include[0].numpy(), rows[1])
    n = len(expected)
    _, matches = examples.match(bits.Clauses(include))
    clause, example = torch.zeros(n, dtype=torch.long), torch.ones(n, dtype=torch.long)
    found, index = examples.witnesses(matches, clause, example, (torch.arange(n) + 0.5) / n)
    assert sorted(found[index].bool().tolist()) == sorted(row.tolist() for row in expected)


def test_an_empty_clause_has_no_vote():
    examples, rows = table(20, 3)
    machine = Machine(6, 2, n_clauses=4)
    assert not machine.votes(examples).any()
    machine.assign(torch.tensor([1]), torch.arange(6)[None] == 4)
    assert machine.votes(examples).equal(torch.tensor(rows[:, :, 4]) * machine.weights[1].float())


@pytest.mark.parametrize(
    ("data", "targets", "options"),
    [
        (lambda: table(4, 3), [0, 2, 1, 2], {}),
        (
            lambda: table(3, 5, False),
            [[True, False, True], [False] * 3, [True] * 3],
            {"boost": False},
        ),
        (lambda: ragged([1, 70, 0, 4], 6), [1, 0, 2, 1], {"budget": 1, "weighted": False}),
        (lambda: patches(3, (1, 2, 3), (2, 2)), [2, 0, 1], {"specificity": torch.arange(2.0, 8)}),
    ],
)
def test_a_batched_step_matches_the_plain_feedback_in_expectation(data, targets, options):
    (examples, rows), runs, rng = data(), 500, random.Random(0)
    machine = Machine(examples.n_literals, 3, n_clauses=6, threshold=6, **options)
    machine.assign(torch.arange(6), torch.rand(6, examples.n_literals) < 0.2)
    machine.weights = torch.randint(-3, 4, (6, 3), dtype=torch.int32)
    states, weights = machine.states.clone(), machine.weights.clone()
    plain, batched = [], []
    for _ in range(runs):
        changes = [plain_feedback(machine, *pair, rng) for pair in zip(rows, targets, strict=True)]
        plain.append(sum(np.hstack(change) for change in changes))
        machine.step(examples.take(torch.arange(len(rows))), torch.tensor(targets))
        batched.append(torch.cat([machine.states - states, machine.weights - weights], 1).numpy())
        machine.states, machine.weights = states.clone(), weights.clone()
    error = np.sqrt((np.var(plain, 0) + np.var(batched, 0)) / runs)
    assert np.abs(np.mean(plain, 0)).max() > 0.5
    assert (np.abs(np.mean(plain, 0) - np.mean(batched, 0)) <= 4.5 * error + 1e-4).all()


@pytest.mark.parametrize("form", ["table", "ragged", "patches"])
def test_the_weights_alone_get_the_plain_feedback_of_the_clauses_that_vote(form):
    examples, rows = FORMS[form]()
    machine = Machine(examples.n_literals, 2, n_clauses=70, threshold=20, stride=1e9)
    machine.assign(torch.arange(1, 70), torch.rand(69, examples.n_literals) < 0.06)
    targets, states = torch.rand(len(rows), 2) < 0.5, machine.states.clone()
    weights, masks = machine.weights.numpy().astype(float), machine.include.numpy()
    fired = np.array([[m.any() and bool(matching_rows(m, r)) for m in masks] for r in rows])
    for rate in (2, 1):
        weights += rate * fired.T @ (targets.numpy() - (20 + (fired @ weights).clip(-20, 20)) / 40)
    machine.fit_weights(examples, targets, 2, batch_size=len(rows))
    assert np.abs(machine.weights.numpy() - weights).max() <= 0.501 and np.abs(weights).max() > 2
    assert machine.states.equal(states)


def test_a_crowded_clause_gets_the_same_feedback_thinned():
    examples, targets = Table(torch.ones(400, 1, dtype=torch.bool)), torch.ones(400, dtype=bool)
    machine = Machine(2, n_clauses=200, threshold=1e9, signed=False, stride=5)
    machine.step(examples, targets)  # unthinned, each weight would gain 200
    assert machine.weights.float().mean() == pytest.approx(1 + 5, abs=0.6)


def test_a_rule_is_learned_from_bindings():
    examples, _ = ragged(torch.randint(1, 12, (400,)).tolist(), 12, density=0.45)
    rule = torch.arange(12) < 3
    targets = fires(rule[None], examples)[0]
    machine = Machine(12, n_clauses=20, specificity=3, budget=4, signed=False)
    machine.fit(examples, targets, 8, batch_size=16)
    machine.fit_weights(examples, targets)
    assert rule.tolist() in machine.include.tolist()
    assert machine.weights.min() >= 1 and machine.states.abs().max() <= machine.depth


def test_examples_are_drawn_by_their_frequencies():
    examples, targets = Table(torch.ones(200, 1, dtype=torch.bool)), torch.arange(200) < 5
    machine = Machine(2, n_clauses=10, threshold=20)
    machine.fit(examples, targets, 3, batch_size=8, frequencies=targets + 1e-3)
    assert (machine.votes(examples) > 0).all()


def test_a_seed_fixes_the_run_and_the_global_generator_is_left_alone():
    examples, _ = table(100, 5)
    before, runs = torch.get_rng_state(), []
    for seed in (1, 1, 2):
        machine = Machine(10, seed=seed)
        machine.fit(examples, examples.features[:, 0], 2)
        runs.append(machine.states)
    assert runs[0].equal(runs[1]) and not runs[0].equal(runs[2])
    assert torch.get_rng_state().equal(before)


@pytest.mark.parametrize("form", ["table", "ragged", "patches"])
def test_every_tensor_is_made_on_the_machines_device(form):
    """With another default device, a tensor made without naming one would not mix with the rest."""
    data, _ = FORMS[form]()
    targets = torch.arange(len(data)) % 3
    with torch.device("meta"):
        examples = Patches(data.images, data.window) if form == "patches" else data
        machine = Machine(examples.n_literals, 3, n_clauses=10, device="cpu")
        machine.fit(examples, targets, 2, frequencies=targets + 1.0)
        machine.fit_weights(examples, targets)
        assert machine.votes(examples).device.type == "cpu"


def test_a_machine_past_the_limit_is_refused_before_it_is_made():
    with pytest.raises(LimitError, match="1,000,000 clauses over 1,000,000 literals"):
        Machine(10**6, n_clauses=10**6)


def test_the_machine_loads_without_prolog_or_scikit_learn():
    code = "import sys, nesy.tsetlin; print(sorted({'sklearn', 'janus_swi'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
