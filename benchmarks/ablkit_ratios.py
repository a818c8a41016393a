"""MNIST addition beside ABLkit: the same LeNet, one thread each, a fresh process for every run.

python benchmarks/ablkit_ratios.py [--seeds N] [--cpu]

nesy runs with ABLkit's batches of 32 images, and with its own default. Its clock covers all of
`kb.fit`, with its imports and compiling; ABLkit's covers only its training segments. Both are
scored 100 times an epoch, off the clock, until they reach 98%.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import torch
from image_tasks import TASKS, Stopwatch
from peers.environment import ablkit_addition

TASK = TASKS["addition"]


def nesy_addition(seed, cpu, batch_size):
    torch.set_num_threads(1)
    (kb, network), sums, reached = TASK.start(seed), TASK.examples(seed), []

    def score(step):
        due = not reached and not step.number % (step.total // 200)
        if due and watch.aside(TASK.accuracy, network) >= 0.98:
            reached.append(watch.now())

    settings = {"epochs": 2, "batch_size": batch_size, "seed": seed, "progress": False}
    with Stopwatch(cpu) as watch:
        kb.fit("addition", sums, callbacks=[score], **settings)
    return watch.seconds, min(reached, default=np.nan), 100 * TASK.accuracy(network)


def peer_addition(seed, cpu):
    result, clock = ablkit_addition(seed), "cpu_seconds" if cpu else "seconds"
    return result[clock], result[f"{clock}_to_98"] or np.nan, 100 * result["accuracy"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="CPU seconds, for a busy machine")
    options = parser.parse_args()
    runs = {"ABLkit": [], "nesy, 32 images": [], "nesy, default": []}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as new:
        for seed in range(options.seeds):
            runs["ABLkit"].append(peer_addition(seed, options.cpu))
            for name, pairs in ("nesy, 32 images", 16), ("nesy, default", None):
                runs[name].append(new.submit(nesy_addition, seed, options.cpu, pairs).result())
    peer = np.nanmedian(runs["ABLkit"], axis=0)
    for name, own in runs.items():
        seconds, to_98, _ = np.nanmedian(own, axis=0)
        print(
            f"{name:<16} median {seconds:5.2f} s ({peer[0] / seconds:.2f}x), to 98% {to_98:.2f} s "
            f"({peer[1] / to_98:.2f}x); per digit {' '.join(f'{run[2]:.2f}' for run in own)}"
        )


if __name__ == "__main__":
    main()
