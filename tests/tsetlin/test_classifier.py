import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load, save
from sklearn.datasets import load_digits, load_wine
from sklearn.model_selection import train_test_split
from sklearn.utils.estimator_checks import parametrize_with_checks

import nesy
from nesy.errors import NesyError
from nesy.tsetlin.classifier import TsetlinClassifier


def small(**options):
    return TsetlinClassifier(**{"n_clauses": 60, "epochs": 8, "random_state": 0} | options)


def people(n, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.uniform(18, 80, n),
            "town": rng.choice(["Åre", "Bath", "New York"], n),
            "ward": pd.Categorical(rng.choice([10, 20, 30], n)),
            "smokes": rng.random(n) < 0.5,
            "income": pd.array(np.where(rng.random(n) < 0.2, None, rng.integers(9, size=n))),
        }
    ).astype({"income": "Int64"})
    ill = (frame.age > 50) & frame.smokes | (frame.town == "Åre") & frame.income.isna()
    return frame, np.where(ill, "ill", "well")


def shapes(n, seed):
    """A plus or a cross, anywhere in a dark, slightly speckled image."""
    rng = np.random.default_rng(seed)
    images, labels = rng.integers(0, 20, (n, 8, 9), dtype=np.uint8), rng.integers(2, size=n)
    marks = np.array([[[0, 1, 0], [1, 1, 1], [0, 1, 0]], [[1, 0, 1], [0, 1, 0], [1, 0, 1]]])
    for image, label in zip(images, labels, strict=True):
        top, left = rng.integers([6, 7])
        image[top : top + 3, left : left + 3] += marks[label].astype(np.uint8) * 200
    return images, labels


@pytest.fixture(scope="module")
def fitted():
    return small(n_clauses=100, epochs=20).fit(*people(600, 0))


@parametrize_with_checks([TsetlinClassifier(n_clauses=30, epochs=2)])
def test_scikit_learns_contract(estimator, check):
    check(estimator)


def test_default_settings_see_through_noisy_xor():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(10_000, 12))
    y = X[:, 0] ^ X[:, 1]
    model = TsetlinClassifier(random_state=0).fit(X[:5000], y[:5000] ^ (rng.random(5000) < 0.4))
    assert model.score(X[5000:], y[5000:]) >= 0.99


def test_default_settings_learn_a_small_table_of_real_numbers():
    X, X_test, y, y_test = train_test_split(*load_wine(return_X_y=True), random_state=0)
    model = TsetlinClassifier(random_state=0).fit(X, y)
    assert model.score(X_test, y_test) > 0.93
    assert model.predict_proba(X_test)[np.arange(len(y_test)), y_test].mean() > 0.8


def test_a_data_frame_of_numbers_categories_and_gaps(fitted):
    assert fitted.score(*people(500, 1)) > 0.96
    ill = fitted.describe(8).split("well:")[0]
    assert re.search(r"age > (4[89]|5\d)\b.* and smokes", ill)
    assert "income is missing" in ill
    assert not any("ward >" in str(clause) for clause in fitted.clauses())


def test_the_printed_clauses_give_the_models_votes():
    frame, y = people(400, 0)
    frame = frame.assign(ward=frame.ward.astype(str) + "th", income=frame.income.fillna(0))
    model, votes = small().fit(frame, y), np.zeros(len(y))
    for clause in model.clauses():
        query = re.sub(r"(!?)= (\D.*?|\d+th)(?= and |$)", _quoted, str(clause))
        votes += frame.eval(query).to_numpy(bool) * (clause.votes["well"] - clause.votes["ill"])
    assert np.allclose(votes / model.settings_["threshold"], model.decision_function(frame))


def _quoted(found):
    text = found[2]
    return found[0] if re.fullmatch(r"-[\d.]+", text) else f"{found[1] or '='}= {text!r}"


def test_rows_as_lists_keep_their_numbers_and_listed_columns_are_categories():
    rows = [[n / 10, "ab"[n % 2], n % 3] for n in range(90)]
    model = small(categorical=[2]).fit(rows, [row[0] > 4 for row in rows])
    kinds = {(test.name, test.kind) for test in model.encoding_.tests()}
    assert kinds == {("x0", ">"), ("x1", "="), ("x2", "=")}
    assert model.predict([[0.15, "unseen", 1.0], [8.85, "a", 7]]).tolist() == [False, True]


@pytest.mark.parametrize(
    "values", [[1e-300, 2e-300], [1e15, 1e15 + 1], [-np.inf, np.inf], [5, np.inf], [-128, 127]]
)
def test_two_values_are_told_apart_however_near_or_far(values):
    X, y = np.array(values * 20)[:, None], [0, 1] * 20
    assert small().fit(X, y).score(X, y) == 1


def test_categories_of_any_type_beside_bools():
    ages = np.arange(90)
    frame = pd.DataFrame({"band": pd.cut(ages, [-1, 30, 60, 90]), "even": ages % 2 == 0})
    y = (ages > 60) & frame.even
    model = small().fit(frame, y)
    assert model.score(frame, y) == 1 and "band = (60, 90]" in model.describe()


def test_a_column_that_is_constant_in_the_first_batch_is_still_learned_from():
    model = small().partial_fit([[1, 0]], ["a"], classes=["a", "b", "c"])
    X, y = [[1, 0], [0, 0], [1, 1]] * 200, ["a", "b", "c"] * 200
    assert model.partial_fit(X, y).score(X, y) == 1


def test_it_serves_as_the_network_of_a_neural_predicate(tmp_path):
    source = tmp_path / "sum.pl"
    source.write_text(
        ":- neural(mark/2, [0, 1]).\nsum(X, Y, S) :- mark(X, A), mark(Y, B), S is A + B.\n"
    )
    images = torch.rand(600, 2, 2, generator=torch.Generator().manual_seed(0))
    labels = images[:, 0, 1] > 0.5
    sums = [(images[i], images[i + 1], int(labels[i : i + 2].sum())) for i in range(0, 600, 2)]
    kb = nesy.load_kb(source)
    kb.bind("mark", small())
    kb.fit("sum", sums[:250], epochs=4, seed=0)
    predicted = kb.predict("sum", [pair[:2] for pair in sums[250:]])
    assert np.mean([p == pair[2] for p, pair in zip(predicted, sums[250:], strict=True)]) > 0.9


def test_a_table_of_constants_gives_the_commoner_class():
    X = np.ones((60, 2))
    assert small().fit(X, [0] * 15 + [1] * 45).predict(X).tolist() == [1] * 60


def test_several_labels_at_once():
    X = np.random.default_rng(0).random((800, 6)) < 0.5
    y = np.stack([X[:, 0] & X[:, 1], X[:, 1] ^ X[:, 2], ~X[:, 3]], 1).astype(int)
    model = small().fit(X[:600], y[:600])
    assert model.score(X[600:], y[600:]) == 1
    assert ((model.predict_proba(X) > 0.5) == y).all()
    assert "not x3" in model.describe(1).split("2:")[1]


def test_balanced_classes_find_a_rare_one():
    rng = np.random.default_rng(0)
    X = rng.random((3000, 4)) < 0.3
    y = X[:, 0] & (rng.random(3000) < 0.1)
    plain, balanced = (small(epochs=3, class_weight=w).fit(X, y) for w in (None, "balanced"))
    assert plain.predict(X[y]).mean() < 0.1 and balanced.predict(X[y]).mean() > 0.9


def test_patches_find_a_shape_wherever_it_is():
    (X, y), test = shapes(200, 0), shapes(300, 1)
    model = small(patch=3, epochs=20).fit(torch.from_numpy(X), torch.from_numpy(y))
    assert model.score(*test) > 0.97 > small(epochs=20).fit(X, y).score(*test)
    assert "pixel[1,1] > " in model.describe()


def test_patches_tell_channels_apart():
    (X, _), y = shapes(200, 0), np.arange(200) % 2
    colour = np.stack([X * (y == 0)[:, None, None], X * (y == 1)[:, None, None]], 1)
    assert (
        small(patch=(1, 2), bits=2).fit(colour[:150], y[:150]).score(colour[150:], y[150:]) > 0.95
    )


def test_partial_fit_learns_from_a_stream_of_small_batches():
    X, X_test, y, y_test = train_test_split(*load_digits(return_X_y=True), random_state=0)
    model = TsetlinClassifier(300, bits=3, random_state=0)
    for batch in np.array_split(np.tile(np.arange(len(y)), 2), 80):
        model.partial_fit(X[batch], y[batch], classes=range(10))
    assert model.score(X_test, y_test) > 0.9


def test_the_budget_shortens_clauses_and_unweighted_clauses_vote_once():
    X, y = load_digits(return_X_y=True)
    short, free = (small(epochs=3, bits=2, budget=budget).fit(X, y) for budget in (3, None))
    assert (
        short.machine_.include.sum(1).float().mean()
        < 4
        < free.machine_.include.sum(1).float().mean()
    )
    unweighted = small(n_clauses=300, epochs=3, bits=2, weighted=False).fit(X, y)
    assert (unweighted.machine_.weights.abs() == 1).all() and unweighted.score(X, y) > 0.8


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (people(80, 0), {"categorical": ["income", np.int64(2)], "random_state": np.int64(3)}),
        (shapes(40, 0), {"class_weight": {np.int64(1): 3.0}}),
        (shapes(40, 0), {"patch": (2, 3), "n_clauses": np.int64(9), "random_state": None}),
        ((np.eye(12), np.eye(12, dtype=bool)[:, :3]), {}),
    ],
)
def test_a_state_survives_json_and_safetensors_and_goes_on_learning(data, options):
    model = small(**options).fit(*data)
    config, tensors = model.state()
    copy = TsetlinClassifier.from_state(
        json.loads(json.dumps(config, allow_nan=False)), load(save(tensors))
    )
    assert copy.describe() == pickle.loads(pickle.dumps(model)).describe()
    assert copy.predict(data[0]).dtype == model.predict(data[0]).dtype
    assert (
        copy.partial_fit(*data).predict_proba(data[0])
        == model.partial_fit(*data).predict_proba(data[0])
    ).all()


def test_a_damaged_state_is_refused(fitted):
    config, tensors = fitted.state()
    for damaged in [({}, tensors), (config, tensors | {"states": tensors["states"][:1]})]:
        with pytest.raises(NesyError, match="not the state of a TsetlinClassifier"):
            TsetlinClassifier.from_state(*damaged)


X4, Y4 = np.eye(4), [0, 1, 0, 1]
STRAY = np.array([[*range(49), "?"]], object).T


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: small().predict(X4), "not fitted"),
        (lambda: small(n_clauses=0).fit(X4, Y4), "'n_clauses' parameter"),
        (lambda: small(device="abacus").fit(X4, Y4), "abacus"),
        (lambda: small(patch=(2, 0)).fit(X4, Y4), "`patch` must be"),
        (lambda: small(patch=4).fit(np.ones((4, 8, 8, 3)), Y4), "channels, height, width"),
        (lambda: small(categorical=["tonw"]).fit(*people(30, 0)), "'tonw'"),
        (lambda: small().fit(X4, [0.1, 0.2, 0.3, 0.4]), "continuous"),
        (lambda: small(class_weight={2: 1}).fit(X4, Y4), "gives 2 the weight"),
        (lambda: small().fit(X4, [1] * 4), "only one class"),
        (lambda: small().fit(X4, ["a", None, "b", "a"]), "y must hold"),
        (lambda: small().fit(X4, Y4[:3]), "inconsistent numbers"),
        (lambda: small().fit([[1, 2], [3]], [0, 1]), "inhomogeneous"),
        (lambda: small().fit(STRAY, [0, 1] * 25), r"x0 holds numbers, and also '\?'"),
        (lambda: small().fit(pd.DataFrame({"day": pd.date_range("2020", periods=4)}), Y4), "day"),
        (lambda: small().fit(np.arange(4).astype("M8[ns]")[:, None], Y4), "x0 holds dates"),
        (lambda: small().fit(X4, Y4).predict(X4[:, :3]), "3 features"),
        (lambda: small().fit(X4, Y4).predict([["a", 0, 0, 0]]), "x0 held numbers"),
        (lambda: small().fit(X4[:, None], Y4).predict(X4[:, None, :3]), r"shape \[1, 4\]"),
        (lambda: small().partial_fit(X4, Y4), "classes must be passed"),
        (lambda: small().partial_fit(X4, [0, 1, 2, 0], classes=[0, 1]), "holds 2"),
        (lambda: small().fit(X4, Y4).partial_fit(X4, Y4, classes=[0, 1, 2]), "not the same"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(NesyError, match=message):
        call()


def test_it_learns_when_torch_defaults_to_doubles():
    X = np.random.default_rng(0).random((200, 3))
    torch.set_default_dtype(torch.float64)
    try:
        assert small().fit(X, X[:, 0] > 0.5).score(X, X[:, 0] > 0.5) > 0.9
    finally:
        torch.set_default_dtype(torch.float32)
