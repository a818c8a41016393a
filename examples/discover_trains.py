"""Learn to see and find the rule at once, from five labelled images of each digit.

Each train is only marked eastbound or not. Figures are in docs/benchmarks.md.
"""

import random

import nesy
from nesy import Term, datasets


def eastbound(cars):
    """The hidden rule: a bucket carries a triangle, or a hexagon a star."""
    return (1, 6) in cars or (3, 9) in cars


def trains(images, labels, count, rng):
    """`count` eastbound trains and as many others, each as a row of one argument."""
    pools = [images[labels == digit] for digit in range(10)]
    rows = {True: [], False: []}
    while min(map(len, rows.values())) < count:
        cars = [(rng.randrange(5), rng.randrange(5, 10)) for _ in range(rng.randint(1, 3))]
        shown = [Term("car", *(rng.choice(pools[digit]) for digit in car)) for car in cars]
        rows[eastbound(cars)].append((shown,))
    return rows[True][:count], rows[False][:count]


def few_labels(images, labels, rng):
    """Five images of each digit."""
    places = [rng.sample((labels == digit).nonzero()[:, 0].tolist(), 5) for digit in range(10)]
    return [(images[at], digit) for digit, own in enumerate(places) for at in own]


if __name__ == "__main__":
    rng = random.Random(0)
    images, labels = datasets.mnist()
    pos, neg = trains(images, labels, 1000, rng)

    kb = nesy.load_kb(nesy.bundled("kb/seen_trains.pl"), networks={"digit": nesy.ConvNet(10)})
    labelled = {"digit": few_labels(images, labels, rng)}
    print(kb.discover("eastbound/1", pos=pos, neg=neg, labelled=labelled, seed=0))
    print(kb.evaluate("digit", zip(*datasets.mnist("test"), strict=True), likelihood=False))
