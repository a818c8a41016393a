"""MNIST addition beside ABLkit: the same LeNet, one thread each, a fresh process for every run.

python benchmarks/ablkit_ratios.py [--seeds N] [--digits 1 2] [--cpu]

nesy's clock covers all of `kb.fit`, with its imports and compiling; ABLkit's covers only its
training segments. Both are scored 100 times an epoch, off the clock, until they reach 98%.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from unittest.mock import patch

import numpy as np
import torch
from image_tasks import TASKS, Stopwatch
from peers.environment import ablkit_addition

from nesy import datasets
from nesy.training.adam import AdamW

TASK = TASKS["addition"]


def nesy_addition(digits, seed, cpu):
    torch.set_num_threads(1)
    kb, network = TASK.start(seed)
    if digits == 1:
        name, sums = "addition", TASK.examples(seed)
    else:
        name, sums = "long_addition", datasets.number_sums(*TASK.images("train"), digits, seed=seed)
    watch, result = Stopwatch(cpu), {"to_98": float("nan"), "inside": 0.0}

    def clocked(function):
        def call(*arguments):
            start = watch.now()
            value = function(*arguments)
            result["inside"] += (watch.now() - start) * network.training
            return value

        return call

    def score(step):
        due = "reached" not in result and not step.number % (step.total // 200)
        if due and watch.aside(TASK.accuracy, network) >= 0.98:
            result.update(to_98=watch.now(), reached=True)

    network.forward = clocked(network.forward)
    with (
        patch.object(torch.Tensor, "backward", clocked(torch.Tensor.backward)),
        patch.object(AdamW, "step", clocked(AdamW.step)),
        watch,
    ):
        kb.fit(name, sums, epochs=2, seed=seed, callbacks=[score], progress=False)
    outside = 1 - result["inside"] / watch.seconds
    return watch.seconds, result["to_98"], 100 * TASK.accuracy(network), 100 * outside


def peer_addition(digits, seed, cpu):
    result, clock = ablkit_addition(digits, seed), "cpu_seconds" if cpu else "seconds"
    return result[clock], result[f"{clock}_to_98"] or float("nan"), 100 * result["accuracy"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--digits", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--cpu", action="store_true", help="CPU seconds, for a busy machine")
    options = parser.parse_args()
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    for digits in options.digits:
        runs = [(digits, seed, options.cpu) for seed in range(options.seeds)]
        pairs = [(fresh.submit(nesy_addition, *run).result(), peer_addition(*run)) for run in runs]
        for seed, sides in enumerate(pairs):
            print(f"seed {seed}:", *(" ".join(f"{x:.2f}" for x in side) + ";" for side in sides))
        ours, theirs = (np.nanmedian(side, axis=0) for side in zip(*pairs, strict=True))
        print(f"{digits} digit(s), median of {options.seeds} seed(s)   nesy   ABLkit   ratio")
        for at, name in enumerate(["two epochs, s", "to 98%, s"]):
            print(f"  {name:<29}{ours[at]:7.2f}{theirs[at]:9.2f}{ours[at] / theirs[at]:8.2f}")
        print(f"  {'per digit, %':<29}{ours[2]:7.2f}{theirs[2]:9.2f}")
        print(f"  {'outside network, optimiser, %':<29}{ours[3]:7.1f}", flush=True)
    fresh.shutdown()


if __name__ == "__main__":
    main()
