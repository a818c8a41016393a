"""The image experiments of the ABLSim paper, as the benchmarks set them up."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import torch

import nesy
from nesy import datasets
from nesy.perception.images import as_images

EQUATIONS = 10_000


@dataclass(frozen=True)
class Task:
    source: str
    neural: str
    predicate: str
    network: Callable
    """From the number of labels to an untrained network."""
    images: Callable
    """From "train" or "test" to images and their labels."""
    deal: Callable
    """From images, labels and a seed to examples."""

    def start(self, seed):
        """A knowledge base and its untrained network."""
        kb = nesy.load_kb(nesy.bundled(f"kb/{self.source}"))
        torch.manual_seed(seed)
        network = self.network(len(kb.sources[self.neural].labels))
        return kb.bind(self.neural, network), network

    def examples(self, seed):
        return self.deal(*self.images("train"), seed=seed)

    def labelled(self, kb, images, labels):
        """Rows of the neural predicate."""
        names = kb.sources[self.neural].labels
        return [(image, names[label]) for image, label in zip(images, labels.tolist(), strict=True)]

    def accuracy(self, network):
        """Per test image."""
        images, labels = self.images("test")
        return (guesses(network, images) == labels).double().mean().item()


def guesses(network, images):
    was = network.training
    with torch.no_grad():
        found = torch.cat([network.eval()(batch).argmax(1) for batch in images.split(250)])
    network.train(was)
    return found


class Stopwatch:
    """Times `with` blocks, in wall or CPU seconds. `aside` runs a function off the clock."""

    def __init__(self, cpu):
        self.clock = time.process_time if cpu else time.perf_counter

    def __enter__(self):
        self.started = self.clock()
        return self

    def __exit__(self, *_):
        self.seconds = self.now()

    def now(self):
        return self.clock() - self.started

    def aside(self, function, *arguments):
        before = self.clock()
        result = function(*arguments)
        self.started += self.clock() - before
        return result


def handwriting(split, symbols):
    images, labels = datasets.hwf_symbols(split, symbols)
    return as_images(images, (1, 28, 28)), labels


def formulas(images, labels, seed):
    texts = datasets.hwf_formulas("train")
    return datasets.spell(texts, datasets.HWF_SYMBOLS, images, labels, seed=seed)


def equations(images, labels, seed):
    texts = datasets.equations(EQUATIONS, seed=seed)
    rows = datasets.spell(texts, datasets.EQUATION_SYMBOLS, images, labels, seed=seed)
    return [nesy.Example("equation(Images)", Images=row, target=holds) for row, holds in rows]


def _symbols(loader, symbols):
    return cache(partial(loader, symbols=symbols))


mnist, cifar10 = cache(datasets.mnist), cache(datasets.cifar10)
ADDITION = "addition.pl", "digit", "addition"
FORMULAS = "formulas.pl", "symbol", "formula"
DECIPHERMENT = "equations.pl", "symbol", "equation"
TASKS = {
    "addition": Task(*ADDITION, nesy.LeNet, mnist, datasets.pair_sums),
    "formulas": Task(*FORMULAS, nesy.LeNet, _symbols(handwriting, datasets.HWF_SYMBOLS), formulas),
    "equations": Task(
        *DECIPHERMENT, nesy.LeNet, _symbols(handwriting, datasets.EQUATION_SYMBOLS), equations
    ),
    "cifar-addition": Task(*ADDITION, nesy.ImageEncoder, cifar10, datasets.pair_sums),
    "cifar-formulas": Task(
        *FORMULAS,
        nesy.ImageEncoder,
        _symbols(datasets.cifar_symbols, datasets.HWF_SYMBOLS),
        formulas,
    ),
    "cifar-equations": Task(
        *DECIPHERMENT,
        nesy.ImageEncoder,
        _symbols(datasets.cifar_symbols, datasets.EQUATION_SYMBOLS),
        equations,
    ),
}
