"""Fit one peer on train.csv in some folders, and print its figures on each test.csv as JSON.

Runs among the peers: tables_run.py PEER TARGET IGNORED FOLDER...
"""

import json
import sys
import time
import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier
from wittgenstein import RIPPER


def numbers(train, test):
    """Each word is a column of 0 and 1."""
    train = pd.get_dummies(train)
    test = pd.get_dummies(test).reindex(columns=train.columns, fill_value=0)
    return train.to_numpy(float), test.to_numpy(float)


def tree(train, y, test, seed):
    """Its conditions are those of its leaves, read as rules."""
    train, test = numbers(train, test)
    model = DecisionTreeClassifier(max_leaf_nodes=32, random_state=seed).fit(train, y)
    depths = model.tree_.compute_node_depths()[model.tree_.children_left < 0] - 1
    return model.predict(test), int(depths.sum())


def boosting(train, y, test, seed):
    train, test = numbers(train, test)
    return HistGradientBoostingClassifier(random_state=seed).fit(train, y).predict(test), 0


def ripper(train, y, test, seed):
    """The package takes two classes. As in Cohen's paper, more are taken from the rarest up."""
    *classes, default = y.value_counts().index[::-1]
    given, open_, conditions = np.full(len(test), default, object), np.ones(len(test), bool), 0
    for label in classes:
        model = RIPPER(random_state=seed)
        model.fit(train, (y == label).astype(int), pos_class=1)
        fires = np.array(model.predict(test), bool)
        given[fires & open_], open_ = label, open_ & ~fires
        conditions += model.ruleset_.count_conds()
        train, y = train[y != label].reset_index(drop=True), y[y != label].reset_index(drop=True)
    return given, conditions


warnings.simplefilter("ignore")
peer, target, ignored, *folders = sys.argv[1:]
figures = []
for seed, folder in enumerate(folders):
    start = time.process_time()
    train, test = (pd.read_csv(f"{folder}/{part}.csv") for part in ("train", "test"))
    inputs = train.columns.difference([target, *ignored.split(",")], sort=False)
    given, conditions = globals()[peer](train[inputs], train[target], test[inputs], seed)
    accuracy = float(np.mean(given == test[target].to_numpy()))
    figures.append([100 * accuracy, conditions, time.process_time() - start])
print(json.dumps(figures))
