import numpy as np
import pytest

from nesy.induction.tabular.bins import Bins
from nesy.induction.tabular.clauses import TableClause, merged
from nesy.induction.tabular.columns import TableColumn


@pytest.mark.parametrize("seed", range(5))
def test_tests_on_bins_agree_with_conditions_on_cells(seed):
    rng, n = np.random.default_rng(seed), 30 + 100 * seed
    cells = {
        "whole": rng.choice(["", "unknown", *map(str, range(-3, 9))], n),
        "word": rng.choice(["a", "b", "1", "1.0", ""], n),
        "two": rng.choice(["x", "y"], n),
        "real": (rng.normal(size=n) * 10.0 ** rng.integers(-3, 9)).astype(str),
    }
    columns = {name: TableColumn.of_cells(name, each.tolist()) for name, each in cells.items()}
    every = Bins(list(columns.values()), n)
    for bins in (every, every.only(np.array([1, 3]))):
        holds = np.array([condition.holds(columns) for condition in bins.conditions])
        amounts = rng.normal(size=(3, n)).astype(np.float32)
        assert (bins.passes(np.arange(len(holds))) == holds).all()
        assert np.allclose(bins.sums(amounts), holds @ amounts.T, atol=1e-3)
        for tests in rng.integers(len(holds), size=(100, 4)):
            clause = TableClause(merged(bins.conditions[test] for test in tests), 0)
            assert (clause.fires(columns, n) == holds[tests].all(0)).all()
