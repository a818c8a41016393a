"""Unlike tasks for abductive training, each from an untrained network and with no labels."""

import gzip
import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from image_tasks import guesses, handwriting
from scipy.optimize import linear_sum_assignment

import nesy
from nesy import Example, Term, datasets

PROGRAMS = Path(__file__).with_name("programs")
FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist


@dataclass(frozen=True)
class Task:
    program: str
    neural: str
    data: Callable
    """From "train" or "test" to percepts and their labels, which count from 0."""
    deal: Callable
    """From percepts, labels and a seed to a predicate and its examples."""
    network: Callable = nesy.LeNet
    renamed: bool = False
    """Whether the labels can be learned only up to a renaming, so that the best one is scored."""

    def load(self, folder=PROGRAMS):
        found = (path for each in (folder, PROGRAMS) if (path := each / self.program).exists())
        return nesy.load_kb(next(found, None) or nesy.bundled(f"kb/{self.program}"))

    def bind(self, kb, seed):
        torch.manual_seed(seed)
        network = self.network(len(kb.sources[self.neural].labels))
        kb.bind(self.neural, network)
        return network

    def split(self, held_out):
        """What to train on and to score. For tuning, a twelfth of the former is `held_out`."""
        if not held_out:
            return self.data("train"), self.data("test")
        percepts, labels = self.data("train")
        aside = torch.arange(len(labels)) % 12 == 0
        return (percepts[~aside], labels[~aside]), (percepts[aside], labels[aside])

    def accuracy(self, network, percepts, labels):
        guessed = guesses(network, percepts)
        counts = np.zeros([1 + int(max(guessed.max(), labels.max()))] * 2)
        np.add.at(counts, (labels, guessed), 1)
        right = counts[linear_sum_assignment(-counts)].sum() if self.renamed else counts.trace()
        return right / len(labels)


mnist = cache(datasets.mnist)


@cache
def fashion(split):
    """Fashion-MNIST, by Han Xiao, Kashif Rasul and Roland Vollgraf."""

    def read(kind, header):
        path = FASHION / f"{'train' if split == 'train' else 't10k'}-{kind}-ubyte.gz"
        return torch.tensor(np.frombuffer(gzip.decompress(path.read_bytes())[header:], np.uint8))

    return read("images-idx3", 16).view(-1, 28, 28), read("labels-idx1", 8).long()


def vectors(classes, count, skew=0.0):
    """32 numbers around three centres a class. Class k is as frequent as (k + 1) ** -skew."""

    @cache
    def data(split):
        centres = np.random.default_rng(classes).normal(size=(classes, 3, 32))
        rng, shares = np.random.default_rng(split == "train"), np.arange(1.0, classes + 1) ** -skew
        labels = rng.choice(classes, count if split == "train" else 10_000, p=shares / shares.sum())
        points = rng.normal(centres[labels, rng.integers(3, size=len(labels))], 1.25)
        return torch.tensor(points).float(), torch.tensor(labels)

    return data


def relabelled(data, label):
    """`label` maps the labels. A percept whose label becomes negative is dropped."""

    @cache
    def mapped(split):
        percepts, labels = data(split)
        labels = label(labels).long()
        return percepts[labels >= 0], labels[labels >= 0]

    return mapped


def hands(percepts, labels, size, seed, most=None):
    """Lists of percepts, each with its labels. No percept is used twice."""
    order = random.Random(seed).sample(range(len(labels)), len(labels))
    percepts, labels = list(percepts), labels.tolist()
    for start in range(0, len(order) - size + 1, size)[:most]:
        hand = order[start : start + size]
        yield [percepts[at] for at in hand], [labels[at] for at in hand]


def bags(predicate, size, observe, most=None, wrong=0.0):
    """`observe` maps a bag's labels to the last argument, or to whether `predicate` holds."""

    def deal(percepts, labels, seed):
        drawn = [(bag, observe(own)) for bag, own in hands(percepts, labels, size, seed, most)]
        for at in range(round(wrong * len(drawn))):
            drawn[at] = drawn[at][0], drawn[-at][1]
        if isinstance(drawn[0][1], bool):
            return None, [Example(f"{predicate}(Xs)", Xs=bag, target=seen) for bag, seen in drawn]
        return predicate, [(bag, seen) for bag, seen in drawn if seen is not None]

    return deal


def grids(side):
    nodes = range(side * side)
    pairs = [(n, n + 1) for n in nodes if (n + 1) % side] + [(n, n + side) for n in nodes[:-side]]

    def deal(percepts, labels, seed):
        examples = []
        for images, up in hands(percepts, labels, len(pairs), seed):
            reached = {0}
            for _, pair in itertools.product(nodes, itertools.compress(pairs, up)):
                reached |= set(pair) if reached & set(pair) else set()
            links = [Term("link", *pair, image) for pair, image in zip(pairs, images, strict=True)]
            goal = f"connected(Links, {nodes[-1]})"
            examples.append(Example(goal, Links=links, target=nodes[-1] in reached))
        return None, examples

    return deal


def long_sums(length):
    return lambda *data, seed: ("add", datasets.number_sums(*data, length, seed=seed))


def boards(percepts, labels, seed):
    rng = random.Random(seed)

    def lines():
        return [3 * band + at for band in rng.sample(range(3), 3) for at in rng.sample(range(3), 3)]

    def board():
        digits, rows, columns = rng.sample("123456789", 9), lines(), lines()
        return "".join(digits[(3 * r + r // 3 + c) % 9] for r in rows for c in columns), None

    spelt = datasets.spell([board() for _ in range(500)], "123456789", percepts, labels, seed=seed)
    return "valid", [(3, [cells[at : at + 9] for at in range(0, 81, 9)]) for cells, _ in spelt]


def formulas(percepts, labels, seed):
    texts = datasets.hwf_formulas("train")
    return "formula", datasets.spell(texts, datasets.HWF_SYMBOLS, percepts, labels - 1, seed=seed)


def true_equations(percepts, labels, seed):
    texts = [text for text in datasets.equations(10_000, seed=seed) if text[1]]
    spelt = datasets.spell(texts, datasets.EQUATION_SYMBOLS, percepts, labels, seed=seed)
    return "equation", [(row,) for row, _ in spelt]


def sorted_bags(percepts, labels, seed):
    dealt = hands(percepts, labels, 4, seed)
    return "ascending", [([x[at] for at in np.argsort(own, kind="stable")],) for x, own in dealt]


def winner(votes):
    return next((vote for vote in votes if 2 * votes.count(vote) > len(votes)), None)


links = relabelled(mnist, lambda digit: digit >= 4)
from_one = relabelled(mnist, lambda digit: digit - 1)
symbols = relabelled(partial(handwriting, symbols=datasets.HWF_SYMBOLS), lambda label: label + 1)
glyphs = cache(partial(handwriting, symbols=datasets.EQUATION_SYMBOLS))
shirts = relabelled(fashion, lambda garment: garment == 6)
observed = partial(Task, "observations.pl")
plain = partial(observed, network=partial(nesy.MLP, shape=(32,), hidden=(64, 64)))

TASKS = {
    "paths-3": Task("paths.pl", "state", links, grids(3)),
    "paths-4": Task("paths.pl", "state", links, grids(4)),
    "total-20": Task("numbers.pl", "digit", mnist, bags("total", 20, sum)),
    "add-15": Task("numbers.pl", "digit", mnist, long_sums(15)),
    "add-100": Task("numbers.pl", "digit", mnist, long_sums(100)),
    "sudoku": Task("sudoku.pl", "large", from_one, boards, renamed=True),
    "formula": Task("formula.pl", "symbol", symbols, formulas),
    "pairs": observed("digit", mnist, bags("sum", 2, sum)),
    "modulo": observed("digit", mnist, bags("last_digit", 2, lambda d: sum(d) % 10), renamed=True),
    "equations": Task("equations.pl", "symbol", glyphs, true_equations),
    "product": observed("digit", fashion, bags("product", 2, lambda d: d[0] * d[1], 10_000)),
    "any": observed("bit", shirts, bags("any", 6, any, 4_000)),
    "less": plain("digit", vectors(10, 20_000), bags("less", 2, lambda d: d[0] < d[1])),
    "same": plain(
        "digit", vectors(10, 20_000), bags("same", 2, lambda d: d[0] == d[1]), renamed=True
    ),
    "greatest": plain("digit", vectors(10, 20_000), bags("greatest", 3, max)),
    "sorted": plain("digit", vectors(10, 20_000), sorted_bags),
    "parity": plain(
        "bit", vectors(2, 20_000), bags("parity", 4, lambda d: sum(d) % 2), renamed=True
    ),
    "majority": plain("party", vectors(3, 20_000), bags("majority", 7, winner)),
    "skewed": plain("digit", vectors(10, 20_000, skew=1.5), bags("sum", 4, sum)),
    "noisy": plain("digit", vectors(10, 20_000), bags("sum", 3, sum, wrong=0.15)),
    "wide": plain("amount", vectors(30, 30_000), bags("bill", 2, sum)),
    "few": observed(
        "digit", cache(datasets.digits), bags("sum", 3, sum), partial(nesy.MLP, shape=(1, 8, 8))
    ),
}
