"""Rules over perception, and both learned at once. Needs NESY_DATA.

parity: digits are learned from sums, then "same parity" from 500 pairs of images.
cifar, lenet, convnet: five labelled images a class and 2,000 trains whose rule is unknown, as in
the example; shown as CIFAR-10 to the frozen encoder, or as MNIST to that network.
A rule counts as the intended one if, given the true digits, it agrees with it on every input.
"""

import argparse
import itertools
import random
import sys
import time
from functools import partial
from pathlib import Path

import torch

import nesy
from nesy import Term, datasets

sys.path.insert(0, str(Path(__file__).parents[1] / "examples"))
from discover_trains import eastbound, few_labels, trains

PARITY = """
even(X) :- digit(X, D), D mod 2 =:= 0.
large(X) :- digit(X, D), D > 4.
prime(X) :- digit(X, D), memberchk(D, [2, 3, 5, 7]).
:- modeh(1, alike(+image, +image)).
:- modeb(1, even(+image)).
:- modeb(1, large(+image)).
:- modeb(1, prime(+image)).
:- modeb(1, digit(+image, #digit)).
"""
PERFECT = 50 * torch.eye(10)


def accuracy(kb, images, labels):
    return (torch.tensor(kb.predict("digit", images)) == labels).double().mean().item()


def parity(seed):
    images, labels = datasets.mnist()
    kb = nesy.load_kb(nesy.bundled("kb/addition.pl"), networks={"digit": nesy.LeNet(10)})
    kb.program.load_text(PARITY, "parity.pl")
    kb.fit("addition", datasets.pair_sums(images[1000:], labels[1000:]), epochs=1, progress=False)

    def pairs(images, labels):
        rows = [
            (a, b, total % 2 == 0) for a, b, total in datasets.pair_sums(images, labels, seed=seed)
        ]
        return [[(a, b) for a, b, same in rows if same == wanted] for wanted in (True, False)]

    pos, neg = pairs(images[:1000], labels[:1000])
    theory = kb.learn("alike/2", pos=pos, neg=neg, seed=seed)
    unseen = theory.score(*pairs(*datasets.mnist("test"))).accuracy
    kb.bind("digit", torch.nn.Identity())
    inputs = list(itertools.product(range(10), repeat=2))
    found = kb.predict("alike", [(PERFECT[a], PERFECT[b]) for a, b in inputs])
    intended = found == [(a + b) % 2 == 0 for a, b in inputs]
    return f"intended rule {intended}, {len(theory.clauses)} clauses, unseen pairs {unseen:.1%}"


def seen_trains(data, network, seed):
    rng, (images, labels), test = random.Random(seed), data(), data("test")
    pos, neg = trains(images, labels, 1000, rng)
    few = few_labels(images, labels, rng)
    kb = nesy.load_kb(nesy.bundled("kb/seen_trains.pl"), networks={"digit": network(10)})
    kb.fit("digit", few, seed=seed, progress=False)
    alone = accuracy(kb, *test)
    kb.bind("digit", network(10))
    found = kb.discover(
        "eastbound/1", pos=pos, neg=neg, labelled={"digit": few}, seed=seed, progress=False
    )
    together = accuracy(kb, *test)
    kb.bind("digit", torch.nn.Identity())
    cars = list(itertools.product(range(5), range(5, 10)))
    inputs = [t for n in (1, 2, 3) for t in itertools.combinations_with_replacement(cars, n)]
    rows = [([Term("car", PERFECT[a], PERFECT[b]) for a, b in train],) for train in inputs]
    intended = kb.predict("eastbound", rows) == list(map(eastbound, inputs))
    if not intended:
        print(found)
    return f"intended rule {intended}, images {together:.1%}, from the labels alone {alone:.1%}"


def main():
    tasks = {
        "parity": parity,
        "cifar": partial(seen_trains, datasets.cifar10, nesy.ImageEncoder),
        "lenet": partial(seen_trains, datasets.mnist, nesy.LeNet),
        "convnet": partial(seen_trains, datasets.mnist, nesy.ConvNet),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--tasks", nargs="+", default=list(tasks), choices=list(tasks))
    options = parser.parse_args()
    for name, seed in itertools.product(options.tasks, range(options.seeds)):
        torch.manual_seed(seed)
        started = time.process_time()
        result = tasks[name](seed)
        seconds = time.process_time() - started
        print(f"{name}, seed {seed}: {result}, {seconds:.0f} CPU s", flush=True)


if __name__ == "__main__":
    main()
