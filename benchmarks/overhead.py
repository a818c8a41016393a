"""What abduction costs over plain supervision, and how its time grows with the input.

python benchmarks/overhead.py [--runs N] [--cpu]

Each time is the median of its runs, in a fresh process on one thread, with MNIST and LeNet. nesy's
clock covers all of `kb.fit`, compiling included. The supervised loop has the same images with their
true labels, torch's Adam, and as many images in a batch.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from statistics import median

import torch
from image_tasks import Stopwatch, mnist
from suite import PROGRAMS

import nesy
from nesy import datasets

EPOCHS = 2


def abduced(cpu, digits, count, batch_size=None):
    """The seconds for `count` sums of two numbers of so many `digits`."""
    torch.manual_seed(0)
    kb = nesy.load_kb(PROGRAMS / "numbers.pl").bind("digit", nesy.LeNet(10))
    sums = datasets.number_sums(*mnist("train"), digits, seed=0)[:count]
    with Stopwatch(cpu) as watch:
        kb.fit("add", sums, epochs=EPOCHS, batch_size=batch_size, seed=0, progress=False)
    return watch.seconds


def supervised(cpu, batch_size):
    torch.manual_seed(0)
    network, (images, labels) = nesy.LeNet(10), mnist("train")
    optimiser = torch.optim.Adam(network.parameters())
    with Stopwatch(cpu) as watch:
        for _ in range(EPOCHS):
            for batch in torch.randperm(len(images)).split(batch_size):
                optimiser.zero_grad()
                torch.nn.functional.cross_entropy(network(images[batch]), labels[batch]).backward()
                optimiser.step()
    return watch.seconds


COMPARISONS = {
    "1 digit, against supervision": [(abduced, 1, 30_000, 64), (supervised, 128)],
    "15 digits, against supervision": [(abduced, 15, 2_000, 4), (supervised, 120)],
    "30,000 sums, against 3,000": [(abduced, 1, 30_000), (abduced, 1, 3_000)],
    "100 digits, against 10": [(abduced, 100, 300), (abduced, 10, 300)],
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="CPU seconds, for a busy machine")
    options = parser.parse_args()
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, torch.set_num_threads, (1,), max_tasks_per_child=1) as new:
        for name, sides in COMPARISONS.items():
            runs = [
                [new.submit(run, options.cpu, *given).result() for run, *given in sides]
                for _ in range(options.runs)
            ]
            own, other = map(median, zip(*runs, strict=True))
            print(f"{name:<32}{own:6.2f} s{other:6.2f} s{own / other:6.2f} times", flush=True)
