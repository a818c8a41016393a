"""Default training on the suite of unlike tasks, beside a plain loop, on one thread.

python benchmarks/convergence.py [WAY...] [--tasks NAME...] [--seeds N] [--held-out]

A way is `default`, `plain`, or the default with something taken away or changed; `--help` lists
them. "+" joins them, and `aids` and `start` stand for several.
Each line has the accuracy per test percept of each seed, the most CPU
seconds of all of `kb.fit`, compiling included, the most before its first step, and the epochs, with
a "!" for each warning. The last lines compare each way with the first. `--start` scores the network
after one step, which shows what the clusters have taught it.
"""

import argparse
import random
import time
import warnings
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import torch
from suite import PROGRAMS, TASKS

from nesy import LimitError

AIDS = {
    "no-clusters": {"convergence.TEACHING_STEPS": 0},
    "no-balancing": {"balancing.BLIND_SHARE": 0},
    "all-balancing": {"balancing.BLIND_SHARE": 1},
    "no-smoothing": {"schedule.Schedule.smoothing": lambda *_: 0},
    "no-decay": {"learners._DECAY": 0},
    "no-warm-up": {"schedule._WARM_UP": 1e-9},
    "one-rate": {"learners._rate": lambda _: 2e-3},
    "half-batches": {"schedule.PERCEPTS_A_STEP": 32},
    "two-epochs-first": {"schedule._ENOUGH": 1},
    "one-cycle": {"convergence._FITTED": 1e9},
}
START = {
    "one-start": {"cluster_labels._STARTS": 1},
    "all-starts": {"cluster_labels._AGREEMENT": 1},
    "third-of-the-edges": {"cluster_labels._EDGES": 100_000},
    "half-iterations": {"cluster_labels._ITERATIONS": 20},
    "half-stride": {"cluster_labels._STRIDE": 0.1},
    "no-momentum": {"cluster_labels._MOMENTUM": 0},
    "no-floor": {"cluster_labels._LEAST": -1e3},
    "uneven-labels": {"cluster_labels._EVEN": 0},
    "few-clusters": {"clusters._CLUSTERS": 1, "clusters._CLUSTERS_A_LABEL": 1},
    "one-round": {"clusters._ROUNDS": 1},
    "half-teaching": {"convergence.TEACHING_STEPS": 30},
}
"""These bear on the start alone, so they can be run with --start."""
WAYS = {
    "default": {},
    "plain": {},
    **AIDS,
    **START,
    "one-batch-size": {"schedule._LONG_EPOCH": 1e9},
    "no-mending": {"convergence._MOST_MENDS": 0},
    "high-rate": {"learners._rate": lambda _: 0.08},
}


def plain(kb, network, predicate, examples, seed):
    """Adam over the likelihood: six epochs, one cycle up to 0.002, and 8 or 16 examples a step."""
    size = 16 if len(examples) > 3_000 else 8
    optimiser, starts = torch.optim.Adam(network.parameters()), range(0, len(examples), size)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=6 * len(starts))
    for epoch in range(6):
        order = random.Random(f"{seed} {epoch}").sample(examples, len(examples))
        for start in starts:
            batch = order[start : start + size]
            optimiser.zero_grad()
            (-kb.log_probability(*filter(None, [predicate, batch])).mean()).backward()
            optimiser.step()
            schedule.step()


def run(task, way, seed, options, kb=None):
    training, scored = task.split(options.held_out)
    predicate, examples = task.deal(*training, seed=seed)
    started, steps, remarks = time.process_time(), [], ""
    kb = kb or task.load(options.programs)
    network = task.bind(kb, seed)

    def note(_):
        steps.append(time.process_time() - started)
        return options.start

    with ExitStack() as stack, warnings.catch_warnings(action="ignore"):
        for part in way.split("+"):
            for name, value in WAYS[part].items():
                stack.enter_context(patch(f"nesy.training.{name}", value))
        if way == "plain":
            plain(kb, network, predicate, examples, seed)
        else:
            given = filter(None, [predicate, examples])
            history = kb.fit(*given, seed=seed, callbacks=[note], progress=False)
            remarks = f"{len(history)}" + "!" * len(history.problems)
    seconds = time.process_time() - started
    return 100 * task.accuracy(network, *scored), seconds, min(steps, default=0), remarks


def compare(results):
    """`results` has the mean accuracy and seconds of each way on each task."""
    first, *others = results
    for way in others:
        tasks = [name for name in results[way] if name in results[first]]
        changes = {name: results[way][name][0] - results[first][name][0] for name in tasks}
        own, usual = (sum(results[each][name][1] for name in tasks) for each in (way, first))
        worst, best = min(changes, key=changes.get), max(changes, key=changes.get)
        print(
            f"{way:<24} mean {mean(changes.values()):+.2f}, worst {changes[worst]:+.2f} ({worst}), "
            f"best {changes[best]:+.2f} ({best}), time {own / usual:.2f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ways", nargs="*", default=["default", "plain"], help=", ".join(WAYS))
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--held-out", action="store_true", help="score part of the training data")
    parser.add_argument("--programs", type=Path, default=PROGRAMS, help="a folder to look in first")
    parser.add_argument("--start", action="store_true", help="stop after the first step")
    options = parser.parse_args()
    torch.set_num_threads(1)
    groups, results = {"aids": AIDS, "start": START}, defaultdict(dict)
    ways = [way for given in options.ways for way in groups.get(given, [given])]
    for name in options.tasks:
        shared = TASKS[name].load(options.programs) if options.start else None  # it compiles once
        for way in ways:
            seeds = range(options.first_seed, options.first_seed + options.seeds)
            try:
                runs = [run(TASKS[name], way, seed, options, shared) for seed in seeds]
            except LimitError:  # the plain loop needs an exact likelihood
                print(f"{name:<10} {way:<16} refused", flush=True)
                continue
            accuracies, seconds, firsts, epochs = zip(*runs, strict=True)
            results[way][name] = mean(accuracies), mean(seconds)
            print(
                f"{name:<10} {way:<16} {' '.join(f'{each:5.2f}' for each in accuracies)}  "
                f"{max(seconds):5.1f} s  first {max(firsts):4.1f} s  epochs {' '.join(epochs)}",
                flush=True,
            )
    compare(results)
