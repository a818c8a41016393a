"""`kb.fit` in one process and in two under torchrun: ConvNet on MNIST addition, a thread each.

python benchmarks/abduction_ranks.py [--sums N] [--epochs N] [--seed N]

Both runs see every sum equally often. The wall times need two idle cores. The CPU times are those
of rank 0, which has the most to do, and leave out the time that it waits for the other.
"""

import argparse
import json
import os
import subprocess
import sys

from image_tasks import TASKS, Stopwatch

import nesy

TASK = TASKS["addition"]


def torchrun(ranks, *arguments):
    """Run a script in so many processes on loopback, and return the JSON of its last line."""
    command = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
    command += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    environment = os.environ | loopback | {"OMP_NUM_THREADS": "1"}
    output = subprocess.check_output([*command, *arguments], env=environment)
    return json.loads(output.splitlines()[-1])


def work(options):
    kb, sums = TASK.start(options.seed)[0], TASK.examples(options.seed)[: options.sums]
    kb.bind("digit", network := nesy.ConvNet(10))
    with Stopwatch(cpu=False) as wall, Stopwatch(cpu=True) as cpu:
        kb.fit("addition", sums, epochs=options.epochs, seed=options.seed, progress=False)
    if os.environ["RANK"] == "0":
        print(json.dumps([wall.seconds, cpu.seconds, 100 * TASK.accuracy(network)]))


def compare():
    results = []
    for ranks in (1, 2):
        results.append(torchrun(ranks, *sys.argv))
        line = "{} process(es): {:.1f} s, {:.1f} CPU s, {:.2f}% per digit"
        print(line.format(ranks, *results[-1]), flush=True)
    wall, cpu, _ = (one / two for one, two in zip(*results, strict=True))
    print(f"two ranks are {wall:.2f} times as fast, and {cpu:.2f} times by CPU time")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sums", type=int, default=30_000)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if "RANK" in os.environ:
        work(options)
    else:
        compare()
