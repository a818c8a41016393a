"""What each tuning constant of rule learning is worth: the quick tasks, with one changed at a time.

    python benchmarks/rules_constants.py [--seeds 1] [CONSTANT ...]

A line shows the CPU time, and the worst seed's accuracy where it differs from the first line's.
The other constants limit time or memory, state a fact, or say in a comment what needs them.
"""

import argparse
import time
from contextlib import nullcontext
from functools import cache
from unittest.mock import patch

import numpy as np
from recursion import SETS, textbook

from nesy.datasets import ilp_task
from nesy.induction import read_examples, read_task

RULES = "trains4 zendo1 zendo3 iggp-buttons-next noisy-zendo2-10"
VOTES = "noisy-alzheimer_amine noisy-drugdrug"
PROGRAMS = "tree depth|nth1/3|insert in order|path through open nodes|odd numerals, no modes"
PROGRAMS += "|minimum, no modes, 8 positives|same generation, no modes"
CHANGES = {
    RULES: {
        "encoding.literals._NEGATION": 0,
        "encoding.template._COPIES": 1,
        "search.cover.BITS_PER_ATOM": 1,
        "search.cover.NOISE": 0,
        "search.distil._DEPTH": 32,
        "search.distil._HALF_BATCH": 1,
        "search.distil._SNAPSHOTS": 2,
        "search.distil._SPECIFICITIES": np.full(48, 3.0),
        "search.distil._STEPS": 8,
        "search.growth._BRANCHES": (6,),
        "search.growth._PATIENCE": 1,
        "search.refine._COMPLETED": 0,
    },
    VOTES: {
        "search.growth._CLEARLY": 0,
        "search.growth._GAIN": 0.999,
        "search.vote._CLAUSES": 100,
        "search.vote._INPUTS": 1000,
        "search.vote._STEPS": 60,
    },
    PROGRAMS: {
        "synthesis.coding._ALL_OUTPUTS": 0,
        "synthesis.directions._EXACT": 1,
        "synthesis.directions._LOOSE": 4_000_000,
        "synthesis.directions._NOISY": 1,
        "synthesis.language._REFLEXIVE": 0,
        "synthesis.proposals._DELAY": 0,
    },
}


@cache
def folder(name):
    task = read_task(ilp_task(name))
    return task, read_examples(task.program, ilp_task(name) / "test.pl", task.target)


def accuracy(name, seed):
    if task := (SETS["first"] | SETS["second"]).get(name):
        return round(textbook(task, seed, modes=True)[0], 1)
    task, test = folder(name)
    return round(100 * task.learn(seed=seed).score(*test).accuracy, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("constants", nargs="*")
    parser.add_argument("--seeds", type=int, default=1)
    args = parser.parse_args()
    for tasks, changes in CHANGES.items():
        chosen = [name for name in changes if name in args.constants or not args.constants]
        names, usual = tasks.split("|" if "|" in tasks else None), {}
        for constant in [None, *chosen] if chosen else []:
            start = time.process_time()
            with (
                patch(f"nesy.induction.{constant}", changes[constant])
                if constant
                else nullcontext()
            ):
                found = {name: min(accuracy(name, s) for s in range(args.seeds)) for name in names}
            differing = {name: each for name, each in found.items() if each != usual.get(name)}
            seconds, usual = time.process_time() - start, usual or found
            print(f"{constant or 'as they are':36}{seconds:6.1f}  {differing or ''}", flush=True)


if __name__ == "__main__":
    main()
