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
