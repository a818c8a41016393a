"""Rules over perception, and both learned at once. Needs NESY_DATA.

python benchmarks/discovery.py [--seeds N] [--tasks NAME...]

In `parity`, digits are learned from sums, then "same parity" from 500 pairs of images. The other
tasks are those of discovery_tasks.py, with the default `kb.discover`.
A rule counts as the intended one if, given the true labels, it agrees with it on every input.
"""

import argparse
import itertools
import time

import torch
from discovery_tasks import TASKS

import nesy
from nesy import datasets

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


def parity(seed):
    torch.manual_seed(seed)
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


def together(task, seed):
    kb, pos, neg, few = task.start(seed)
    kb.fit(task.neural, few, seed=seed, progress=False)
    alone = task.accuracy(kb)
    kb.bind(task.neural, task.network(10))
    labelled = {task.neural: few}
    found = kb.discover(task.target, pos=pos, neg=neg, labelled=labelled, seed=seed, progress=False)
    accuracy, intended = task.accuracy(kb), task.intended(kb)
    if not intended:
        print(found)
    return f"intended rule {intended}, percepts {accuracy:.1%}, from the labels alone {alone:.1%}"


def main():
    names = ["parity", *TASKS]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--tasks", nargs="+", default=names, choices=names)
    options = parser.parse_args()
    torch.set_num_threads(1)
    for name, seed in itertools.product(options.tasks, range(options.seeds)):
        started = time.process_time()
        result = parity(seed) if name == "parity" else together(TASKS[name], seed)
        seconds = time.process_time() - started
        print(f"{name}, seed {seed}: {result}, {seconds:.0f} CPU s", flush=True)


if __name__ == "__main__":
    main()
