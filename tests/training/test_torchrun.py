"""Two processes on loopback, under torchrun."""

import json
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from nesy.training.feeds import RowFeed
from nesy.training.options import Options

SCRIPT = """
import json, os, pathlib, sys, torch, nesy
from nesy import datasets

rank, steps = int(os.environ["RANK"]), []
torch.manual_seed(0)
truth = torch.randint(10, (2_002,))
percepts = 2 * torch.eye(10)[truth] + 0.25 * torch.randn(len(truth), 10)
sums = datasets.pair_sums(percepts, truth)
sums[6:8] = [(x, y, 77) for x, y, _ in sums[6:8]]

def step(now):
    steps.append(now.number)
    if sys.argv[1] == "die" and rank == 1 and now.number == 40:
        os._exit(9)

torch.manual_seed(rank)
network = torch.nn.Sequential(torch.nn.Linear(10, 32), torch.nn.ReLU(), torch.nn.Linear(32, 10))
kb = nesy.load_kb(nesy.bundled("kb/addition.pl")).bind("digit", network)
history = kb.fit("addition", sums, epochs=15, checkpoint="run", callbacks=[step], seed=0)
pathlib.Path(f"{rank}.json").write_text(json.dumps({
    "steps": [steps[0], steps[-1]],
    "weights": network[0].weight.tolist(),
    "unexplained": history.unexplained,
    "accuracy": kb.evaluate("digit", zip(percepts, truth)).accuracy,
}))
"""


def test_a_dead_rank_ends_the_job_and_the_checkpoint_resumes(tmp_path):
    (tmp_path / "train.py").write_text(SCRIPT)

    def torchrun(fate):
        command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
        command += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        return subprocess.run(
            [*command, "train.py", fate], cwd=tmp_path, capture_output=True, text=True, timeout=300
        )

    assert torchrun("die").returncode and not list(tmp_path.glob("*.json"))
    done = torchrun("live")
    assert not done.returncode, done.stderr
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert first == second
    assert first["steps"] == [33, 240] and first["unexplained"] == [6, 7]
    assert first["accuracy"] > 0.97
    assert done.stderr.count("No labelling explains") == 1


@pytest.mark.parametrize(
    ("examples", "given", "format_1", "expected"),
    [
        (30_000, {}, False, (64, 1.5 * 2**0.5)),
        (30_000, {}, True, (32, 1)),
        (30_000, {"batch_size": 8}, False, (8, 1)),
        (20, {}, False, (32, 1)),
    ],
)
def test_a_rank_takes_the_batches_of_one_process_at_a_higher_rate(
    examples, given, format_1, expected
):
    data = Mock(**{"goals.return_value": [SimpleNamespace(percepts=[0, 1])]})
    group = SimpleNamespace(rank=0, size=2, union=set)
    feed = RowFeed(data, range(examples), Options.given(given), group, 0, format_1=format_1)
    assert (feed.batch_size, feed.boost) == pytest.approx(expected)
