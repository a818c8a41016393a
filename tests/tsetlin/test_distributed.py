"""Two processes on loopback. Run as a script, this file is one of the ranks."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from nesy.errors import NesyError
from nesy.tsetlin import Machine, Table
from nesy.tsetlin.classifier import TsetlinClassifier


def task(seed):
    X = np.random.default_rng(seed).random((3001, 10)) < 0.5
    return X, (X[:, 0] ^ X[:, 1]) + (X[:, 2] & X[:, 3] & X[:, 4]).astype(int)


def train(distributed):
    model = TsetlinClassifier(200, epochs=8, random_state=0, distributed=distributed)
    return model.fit(*task(0))


def first_step(distributed):
    """The mean change that one batch makes to many like clauses."""
    X, y = task(0)
    machine = Machine(20, n_clauses=2000, threshold=1e9, signed=False, distributed=distributed)
    machine.fit(Table(torch.from_numpy(X[:20])), torch.from_numpy(y[:20] == 1), fade=False)
    return machine.states.mean(0).tolist()


def refusal(call):
    with pytest.raises(NesyError) as caught:
        call()
    return str(caught.value)


def run_rank(folder, rank):
    torch.distributed.init_process_group("gloo", f"file://{folder}/group", rank=rank, world_size=2)
    model = train(distributed=True)
    seen = {"accuracy": model.score(*task(1)), "states": model.machine_.states.tolist()}
    seen["step"] = first_step(distributed=True)
    seen["other data"] = refusal(lambda: model.fit(*task(rank)))
    if rank == 0:  # by now the other has gone
        seen["alone"] = refusal(lambda: train(distributed=True))
    Path(folder, f"{rank}.json").write_text(json.dumps(seen))
    os._exit(0)


def test_two_ranks_train_one_machine_as_one_process_does(tmp_path):
    loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    ranks = [subprocess.Popen([sys.executable, __file__, tmp_path, r], env=loopback) for r in "01"]
    try:
        assert [rank.wait(120) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    first, second = (json.loads((tmp_path / f"{r}.json").read_text()) for r in "01")
    assert first["states"] == second["states"]
    assert first["accuracy"] == pytest.approx(train(False).score(*task(1)), abs=0.003)
    assert first["step"] == pytest.approx(first_step(False), abs=0.3)
    assert "same X and y" in first["other data"] and "same X and y" in second["other data"]
    assert "Another rank has stopped" in first["alone"]


if __name__ == "__main__":
    run_rank(sys.argv[1], int(sys.argv[2]))
