"""The NumPy machine makes the moves of the torch machine, given the same draws."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from nesy.tsetlin import Machine, Rows
from nesy.tsetlin.relational import RelationalMachine


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("most_rows", [1, 150])
@pytest.mark.parametrize("draw", [0.0, 0.21])
def test_the_same_moves(signed, most_rows, draw):
    rng = np.random.default_rng(0)
    counts = rng.integers(1, most_rows + 1, 30)
    rows = Rows.pack(torch.from_numpy(rng.random((counts.sum(), 20)) < 0.6), torch.tensor(counts))
    targets = rng.random(30) < 0.5
    options = {"threshold": 7, "signed": signed, "depth": 4, "stride": 3, "seed": 0}
    s = np.geomspace(3, 12, 10)
    own = RelationalMachine(
        rows.words.numpy(), rows.widths.numpy(), targets, specificity=s, **options
    )
    own.rng = SimpleNamespace(random=lambda shape: np.full(shape, draw))
    other = Machine(20, n_clauses=10, specificity=torch.tensor(s), weighted=signed, **options)
    other._uniform = lambda *shape: torch.full(shape, draw)
    other._uniform_grid = other._uniform
    lengths = []
    for batch in rng.integers(30, size=(25, 12)):
        other.states = torch.tensor(own.states[:, :-1])
        other.weights = torch.tensor(own.weights[:, None], dtype=torch.int32)
        own.step(batch)
        other.step(rows.take(torch.tensor(batch)), torch.tensor(targets[batch]))
        np.testing.assert_allclose(own.states[:, :-1], other.states, atol=1e-4)
        assert own.weights.tolist() == other.weights.view(-1).tolist()
        lengths.append(own.include.sum())
    assert max(lengths) > 5
