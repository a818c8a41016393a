import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import nesy

MODES = """
:- modeh(1, f(+scene)).
:- modeb(*, block(+scene, -block)).
:- modeb(1, colour(+block, #colour)).
:- modeb(1, mass(+block, -mass)).
"""


def has_red(blocks):
    return any(colour == "red" for colour, _ in blocks)


def test_an_input_is_true_of_a_new_example_where_prolog_proves_its_name(kb_of, scenes):
    facts, pos, neg = scenes(has_red, 30)
    kb = kb_of(MODES + facts)
    encoder = nesy.HerbrandEncoder(kb, "f/1", branches=2).fit(pos + neg)
    kb.add("block(new, x)", "block(new, y)", "colour(x, red)", "colour(y, pink)", "mass(y, 50)")
    examples = ["new", "s3", "empty", "new"]
    names, flat = encoder.get_feature_names_out(), encoder.transform(examples)
    for example, row in zip(examples, flat, strict=True):
        proved = [any(True for _ in kb.query(name, V0=example)) for name in names]
        assert row.tolist() == proved
    rows = encoder.rows(examples)
    assert [len(each) for each in rows[::2]] == [4, 1]
    assert np.array_equal([each.any(axis=0) for each in rows], flat)
    assert encoder.transform([]).shape == (0, len(names)) and encoder.rows([]) == []


def test_the_rows_are_those_that_the_machine_sees(kb_of, scenes):
    facts, pos, neg = scenes(has_red, 20)
    encoder = nesy.HerbrandEncoder(kb_of(facts), "f/1").fit(pos + neg)
    for number, rows in enumerate(encoder.rows(pos + neg)):
        assert np.array_equal(rows, encoder.encoding_.matrix(number))


def test_it_is_a_step_of_a_pipeline(kb_of, scenes):
    facts, pos, neg = scenes(has_red, 40)
    encoder = nesy.HerbrandEncoder(kb_of(MODES + facts), "f/1", branches=0)
    model = make_pipeline(encoder, DecisionTreeClassifier(random_state=0))
    y = [1] * len(pos) + [0] * len(neg)
    assert cross_val_score(model, np.array(pos + neg), y, cv=2).tolist() == [1, 1]


def test_it_needs_examples_that_differ(kb_of):
    kb = kb_of("p(a). p(b).")
    with pytest.raises(nesy.NesyError, match="no example of f/1"):
        nesy.HerbrandEncoder(kb, "f/1").transform(["a"])
    with pytest.raises(nesy.NesyError, match="No atom tells"):
        nesy.HerbrandEncoder(kb, "f/1").fit(["a", "b"])
