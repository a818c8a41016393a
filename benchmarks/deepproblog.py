"""The example programs of DeepProbLog 2.1.0, unedited, read from the peers' environment.

python benchmarks/deepproblog.py addition [--digits 1 2] [--seconds S] [--seeds N] [--cpu]
python benchmarks/deepproblog.py programs [NAME...] [--cpu]

`addition` runs both on addition.pl with DeepProbLog's own network. DeepProbLog makes one pass, or
stops after `--seconds`. nesy's clock covers loading and all of the default `kb.fit`; it is scored
100 times on the way, off the clock, to find when it has DeepProbLog's accuracy.

`programs` trains each program through `kb.fit`. The package has no data, so MNIST digits stand for
the coins and the cards.
"""

import argparse
import random
import runpy
from functools import cache

import torch
from image_tasks import Stopwatch, guesses, handwriting
from peers.environment import deepproblog_examples, run_on_mnist
from torch import nn
from torch.nn import functional as F

import nesy
from nesy import Example, Term, datasets


def load(program, **networks):
    return nesy.load_kb(deepproblog_examples() / program, networks=networks)


def their_network(labels=10, size=256):
    return runpy.run_path(deepproblog_examples() / "MNIST/network.py")["MNIST_Net"](
        labels, size=size
    )


@cache
def mnist(split):
    """From -1 to 1, as DeepProbLog's example scales them."""
    images, labels = datasets.mnist(split)
    return images[:, None] / 127.5 - 1, labels


def per_digit(network, below=10):
    images, labels = mnist("test")
    kept = labels < below
    return (guesses(network, images[kept]) == labels[kept]).double().mean().item()


def sums(digits, seed):
    if digits == 1:
        return "addition", datasets.pair_sums(*mnist("train"), seed=seed)
    return "multi_addition", datasets.number_sums(*mnist("train"), digits, seed=seed)


def side_by_side(digits, seed, options):
    arguments = ["--digits", digits, "--seed", seed, "--seconds", options.seconds]
    peer = run_on_mnist("deepproblog_run.py", *arguments)
    theirs = peer["cpu_seconds" if options.cpu else "seconds"]
    print(
        f"{digits} digit(s), seed {seed}. DeepProbLog: {peer['accuracy']:.2%} per digit in "
        f"{theirs:.1f} s, from {peer['sums']:,} of {peer['all_sums']:,} sums"
    )
    race(digits, seed, peer["accuracy"], theirs, options.cpu)


def race(digits, seed, accuracy, theirs, cpu):
    torch.manual_seed(seed)
    network, examples, watch, times = their_network(), sums(digits, seed), Stopwatch(cpu), []

    def score(step):
        due = not times and not step.number % (step.total // 100)
        if due and watch.aside(per_digit, network) >= accuracy:
            times.append(watch.now())

    with watch:
        kb = load("MNIST/models/addition.pl", mnist_net=network)
        kb.fit(*examples, seed=seed, callbacks=[score], progress=False)
    reached = f"{times[0]:.2f} s, 1/{theirs / times[0]:.0f} of that time" if times else "no time"
    print(f"  nesy: as much in {reached}; {per_digit(network):.2%} in {watch.seconds:.1f} s")


# Each of these returns a knowledge base, the arguments of `fit`, and what describes the result.


def addition(rng, digits=1):
    network = their_network()
    kb = load("MNIST/models/addition.pl", mnist_net=network)
    return kb, sums(digits, 0), lambda: f"{per_digit(network):.1%} per digit"


def noisy_addition(rng):
    network = their_network()
    kb = load("MNIST/models/noisy_addition.pl", mnist_net=network)
    rows = [(x, y, rng.randrange(19) if rng.random() < 0.2 else z) for x, y, z in sums(1, 0)[1]]

    def result():
        return f"{per_digit(network):.1%} per digit; noisy {kb.probability('noisy'):.3f}, truly 0.2"

    return kb, ("addition_noisy", rows), result


def any_sum(rng):
    network, pairs = their_network(), sums(1, 0)[1]
    kb = load("MNIST/models/any_sum.pl", mnist_net=network)
    bags = [pairs[at : at + 3] for at in range(0, len(pairs), 3)]
    rows = [([[x, y] for x, y, _ in bag], rng.choice(bag)[2]) for bag in bags]
    return kb, ("anysum", rows), lambda: f"{per_digit(network):.1%} per digit"


def coins(rng):
    """One image shows both coins, as a 0 or a 1 each."""

    def games(split):
        images, labels = mnist(split)
        pairs = datasets.pair_sums(images[labels < 2], labels[labels < 2])
        return [(torch.cat([x, y], 2), "loss" if z == 1 else "win") for x, y, z in pairs]

    networks = {name: their_network(2, size=16 * 4 * 11) for name in ("net1", "net2")}
    kb = load("Coins/model.pl", **networks)
    return kb, ("game", games("train")), lambda: scored(kb, "game", games("test"), "games")


def poker(rng):
    """The digits 0 to 3 are the ranks. One game in five shows the house's card."""
    ranks, chances, network = (
        ["jack", "queen", "king", "ace"],
        [0.2, 0.4, 0.15, 0.25],
        their_network(4),
    )
    kb, dealer = (load("Poker/model.pl", net1=each) for each in (network, nn.Identity()))
    images, labels = mnist("train")
    order = (labels < 4).nonzero()[: 4 * 5000, 0].view(-1, 4).tolist()
    houses = [Term("card", rank) for rank in rng.choices(ranks, chances, k=len(order))]
    plain = [list(torch.eye(4)[labels[hand]]) for hand in order]
    outcomes, examples = dealer.predict("game/3", zip(plain, houses, strict=True)), []
    for at, (hand, house, outcome) in enumerate(zip(order, houses, outcomes, strict=True)):
        seen = {"Cards": [images[each] for each in hand], "Outcome": outcome}
        shown = Example("game(Cards, House, Outcome)", House=house, **seen)
        examples.append(Example("game(Cards, Outcome)", **seen) if at % 5 else shown)

    def result():
        learned = [round(kb.probability("house_rank(R)", R=rank), 2) for rank in ranks]
        return f"{per_digit(network, 4):.1%} per card; the house {learned}, truly {chances}"

    return kb, (examples,), result


class OneHot(nn.Module):
    """A perceptron over some digits."""

    def __init__(self, inputs, labels):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(10 * inputs, 50), nn.Tanh(), nn.Linear(50, labels))

    def forward(self, *digits):
        return self.layers(torch.cat([F.one_hot(x.long().view(-1), 10) for x in digits], 1).float())


def forth_add(rng):
    def row(length):
        a, b, carry = rng.randrange(10**length), rng.randrange(10**length), rng.randrange(2)
        spelt = [[*map(int, str(n).zfill(length))] for n in (a, b)]
        return *spelt, carry, [*map(int, str(a + b + carry).zfill(length + 1))]

    kb = load("Forth/Add/choose.pl", neural1=OneHot(3, 10), neural2=OneHot(3, 2))
    train, test = [row(2) for _ in range(1024)], [row(8) for _ in range(256)]
    return kb, ("add/4", train), lambda: scored(kb, "add/4", test, "sums of 8 digits")


def forth_sort(rng, program="compare.pl"):
    def rows(length, count):
        lists = [rng.choices(range(10), k=length) for _ in range(count)]
        return [(each, sorted(each)) for each in lists]

    kb, test = load(f"Forth/Sort/{program}", swap_net=OneHot(2, 2)), rows(8, 64)
    return kb, ("forth_sort", rows(4, 256)), lambda: scored(kb, "forth_sort", test, "lists of 8")


def hwf(rng):
    def formulas(split):
        texts, symbols = datasets.hwf_formulas(split), datasets.HWF_SYMBOLS
        images, labels = handwriting(split, symbols)
        return datasets.spell(texts, symbols, images * 2 - 1, labels)

    kb = load("HWF/model.pl", net1=their_network(10), net2=their_network(4))
    return (
        kb,
        ("expression", formulas("train")),
        lambda: scored(kb, "expression", formulas("test"), "formulas"),
    )


def scored(kb, predicate, rows, what):
    return f"{kb.evaluate(predicate, rows, likelihood=False).accuracy:.1%} of test {what}"


PROGRAMS = {
    "multi_addition-15": lambda rng: addition(rng, 15),
    **{
        each.__name__: each
        for each in (noisy_addition, any_sum, coins, poker, forth_add, forth_sort, hwf)
    },
    "forth_quicksort": lambda rng: forth_sort(rng, "quicksort.pl"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["addition", "programs"])
    parser.add_argument("names", nargs="*", default=[*PROGRAMS], help=", ".join(PROGRAMS))
    parser.add_argument("--digits", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--seconds", type=float, default=120, help="DeepProbLog's CPU time")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--cpu", action="store_true", help="CPU seconds, for a busy machine")
    options = parser.parse_args()
    torch.set_num_threads(1)
    for seed in range(options.seeds):
        for digits in options.digits * (options.part == "addition"):
            side_by_side(digits, seed, options)
        for name in options.names * (options.part == "programs"):
            torch.manual_seed(seed)
            kb, examples, result = PROGRAMS[name](random.Random(seed))
            with Stopwatch(options.cpu) as watch:
                kb.fit(*examples, seed=seed, progress=False)
            print(f"{name:<18} seed {seed} {watch.seconds:6.1f} s  {result()}", flush=True)


if __name__ == "__main__":
    main()
