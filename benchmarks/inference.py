"""The probability of large goals, compiling included, each in a fresh process on one thread.

python benchmarks/inference.py [--programs FOLDER] [--cpu] [PROGRAM...]

Every label of an image is equally likely. FOLDER holds other programs with the same predicates.
"""

import argparse
import math
import resource
import time
import warnings
from multiprocessing import get_context
from pathlib import Path

import nesy

DIGITS, CELLS, SYMBOLS = ("digit", 10), ("small", 4), ("symbol", 14)
# The program, the goal, the neural predicate with its labels, and the shape of each list of images.
CASES = [
    *(("network", f"connected({size})", None, {}) for size in (6, 7, 8, 16)),
    ("coins", "at_least(20, 40)", None, {}),
    *(("numbers", f"add(X, Y, {10**n - 1})", DIGITS, {"X": [n], "Y": [n]}) for n in (15, 100)),
    ("numbers", "total(X, 90)", DIGITS, {"X": [20]}),
    ("sudoku", "valid(2, X)", CELLS, {"X": [4, 4]}),
    ("formula", "formula(X, 6)", SYMBOLS, {"X": [7]}),
    ("terrain", "cheapest(4, C), C =< 10", None, {}),
]


def nested(images):
    return images if images.dim() == 1 else [nested(each) for each in images]


def measure(path, goal, neural, shapes, cpu):
    networks, bindings = {}, {}
    if neural:
        import torch

        torch.set_num_threads(1)
        networks = {neural[0]: torch.nn.Identity()}
        bindings = {name: nested(torch.zeros(*shape, neural[1])) for name, shape in shapes.items()}
    warnings.simplefilter("ignore", nesy.ApproximationWarning)
    clock = time.process_time if cpu else time.perf_counter
    start = clock()
    found = nesy.load_kb(path, networks=networks).probability(goal, **bindings)
    return found, clock() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="PROGRAM")
    parser.add_argument("--programs", type=Path, default=Path(__file__).with_name("programs"))
    parser.add_argument("--cpu", action="store_true", help="CPU seconds, for a busy machine")
    options = parser.parse_args()
    for name, goal, neural, shapes in CASES:
        if name in (options.names or [name]):
            job = options.programs / f"{name}.pl", goal, neural, shapes, options.cpu
            with get_context("spawn").Pool(1) as pool:
                found, seconds, megabytes = pool.apply(measure, job)
            images = sum(map(math.prod, shapes.values()))
            bounds = "from {:.4f} to {:.4f}".format(*found.bounds) * found.approximate or "exact"
            shown = f"{goal.partition('(')[0]}, {images} images" if images else goal
            cost = f"{seconds:6.2f} s {megabytes:5.0f} MB"
            print(f"{name:<8} {shown:<24} {found:<13.7g} {cost}  {bounds}", flush=True)


if __name__ == "__main__":
    main()
