import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.utils.estimator_checks import check_estimator

import nesy


def loans(n, seed=0):
    rng = np.random.default_rng(seed)
    income, job = rng.permutation(70_000)[:n] + 20_000, rng.choice(["cook", "none", "clerk"], n)
    frame = pd.DataFrame({"id": range(n), "income": income, "job": job, "age": rng.random(n)})
    return frame, pd.Series(np.where((income > 50_000) & (job != "none"), "yes", "no"), name="ok")


def test_scikit_learns_checks():
    check_estimator(nesy.RuleClassifier(form="vote"), on_skip=None)


def test_an_exact_concept_gives_its_own_rule_with_a_round_threshold():
    model = nesy.RuleClassifier(random_state=0).fit(*loans(600))
    theory = model.theory_
    assert set(map(str, theory.clauses[0].conditions)) == {"income > 50000", "job is not none"}
    assert len(theory.clauses) == 2 and theory.validation.accuracy > 0.99
    assert theory.notes == ["Left out, as ids or free text: id."]
    new, truth = loans(200, seed=1)
    assert pickle.loads(pickle.dumps(model)).score(new[["job", "income"]], truth) == 1
    with pytest.raises(nesy.NesyError, match="no column job"):
        model.predict(new[["income"]])


@pytest.mark.parametrize(("form", "least"), [("rules", 0.85), ("vote", 0.94)])
def test_probabilities_agree_with_the_classes(form, least):
    X, y = load_wine(return_X_y=True)
    model = nesy.RuleClassifier(form=form, random_state=0).fit(X[::2], y[::2])
    chances = model.predict_proba(X)
    assert np.allclose(chances.sum(1), 1) and (chances.argmax(1) == model.predict(X)).all()
    assert model.score(X[1::2], y[1::2]) >= least


def rules():
    return nesy.RuleClassifier(form="rules", random_state=0)


def test_a_rare_class_in_a_narrow_range_gets_a_rule_and_one_with_none_is_named():
    X = np.random.default_rng(0).random((1000, 3))
    y = np.where(X[:, 0] > 0.5, "high", "low")
    y[:3], y[rare := np.argsort(X[:, 1])[400:408]] = "odd", "rare"
    model = rules().fit(X, y)
    assert set(model.predict(X[rare])) == {"rare"}
    assert model.theory_.notes == ["No rule gives these classes: odd."]


def test_a_wide_table_is_screened_without_the_held_out_rows():
    X, y = np.random.default_rng(0).normal(size=(60, 600)), np.arange(60) % 2
    model = nesy.RuleClassifier(form="vote", folds=3, random_state=0)
    assert model.fit(X, y).theory_.validation.accuracy < 0.66
    X[:, 500] += 6 * y
    assert model.fit(X, y).theory_.validation.accuracy > 0.9


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float16"])
def test_a_short_float_is_compared_as_it_prints(dtype):
    tenths = np.arange(40) % 10 / 10
    model = rules().fit(pd.DataFrame({"x": tenths}).astype(dtype), tenths > 0.25)
    assert model.predict(pd.DataFrame({"x": [0.2, 0.3]})).tolist() == [False, True]
    assert model.theory_.clauses[0].conditions[0].operand == 0.2


def test_nullable_classes_keep_their_type():
    X = pd.DataFrame({"x": [1, 2, 8, 9] * 3})
    for dtype, kind in (("boolean", "b"), ("Int64", "i")):
        assert rules().fit(X, (X.x > 5).astype(dtype)).predict(X).dtype.kind == kind


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_what_the_command_refuses_is_refused():
    X, y = loans(60)
    for cells, classes, cause in [
        (X, X.income, "continuous"),
        (X, y.where(X.id > 1), "no class for 2 of the rows"),
        (pd.DataFrame({"name": X.id.map("n{}".format)}), y, "no column to learn from.* name"),
    ]:
        with pytest.raises(nesy.NesyError, match=cause):
            rules().fit(cells, classes)
    with pytest.raises(nesy.NesyError, match="more than one column income"):
        rules().fit(X, y).predict(X[["income", "job", "age", "income"]])
