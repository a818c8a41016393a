"""`kb.fit` in one process and in two under torchrun: ConvNet on MNIST addition, a thread each.

python benchmarks/abduction_ranks.py [--sums N] [--epochs N] [--seed N]
"""

import argparse
import json
import os
import subprocess
import sys

import torch
from image_tasks import TASKS, Stopwatch

import nesy

TASK = TASKS["addition"]


def work(options):
    torch.set_num_threads(1)
    kb, sums = TASK.start(options.seed)[0], TASK.examples(options.seed)[: options.sums]
    kb.bind("digit", network := nesy.ConvNet(10))
    with Stopwatch(cpu=False) as watch:
        kb.fit("addition", sums, epochs=options.epochs, seed=options.seed, progress=False)
    if os.environ["RANK"] == "0":
        print(json.dumps([watch.seconds, 100 * TASK.accuracy(network)]))


def compare():
    results = []
    for count in (1, 2):
        command = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={count}"]
        command += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        results.append(json.loads(subprocess.check_output([*command, *sys.argv]).splitlines()[-1]))
        print("{} process(es): {:.1f} s, {:.2f}% per digit".format(count, *results[-1]), flush=True)
    print(f"throughput: {results[0][0] / results[1][0]:.2f} times")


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
