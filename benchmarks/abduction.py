"""Abductive training with default settings, on one thread.

python benchmarks/abduction.py [PART...] [--seeds N] [--tasks NAME...] [--cpu]

tasks       the ABLSim paper's CIFAR tasks, beside the same network on true labels
measures    each consistency measure on each image task (slow: choose --tasks and --measures)
records     sum accuracy at each length, from one ConvNet trained on one-digit sums; seed 0
noise       20% random sums modelled by a choice; 5% corrupted sums with no model of them
"""

import argparse
import random
from dataclasses import replace
from functools import partial
from statistics import mean

import torch
from image_tasks import TASKS, Stopwatch, guesses

import nesy
from nesy import datasets
from nesy.training.consistency import MEASURES

ADDITION = TASKS["addition"]
PAPERS = ["cifar-addition", "cifar-formulas", "cifar-equations"]


def show(name, runs, columns=("accuracy %", "seconds")):
    """A line with the mean and the range of each column."""
    cells = [
        f"{column} {mean(values):.2f} ({min(values):.2f} to {max(values):.2f})"
        for column, values in zip(columns, zip(*runs, strict=True), strict=True)
    ]
    print(f"{name:<30}", "   ".join(cells), flush=True)


def train(options, task, seed, predicate=None, examples=None, **settings):
    """The accuracy per test image, and the seconds of all of `kb.fit`."""
    kb, network = task.start(seed)
    if predicate == task.neural:
        examples = task.labelled(kb, *task.images("train"))
    examples = examples or task.examples(seed)
    with Stopwatch(options.cpu) as watch:
        kb.fit(predicate or task.predicate, examples, seed=seed, progress=False, **settings)
    return 100 * task.accuracy(network), watch.seconds


def tasks(options):
    for name in options.tasks:
        task = TASKS[name]
        show(name, [train(options, task, seed) for seed in options.seeds])
        show("  on true labels", [train(options, task, s, task.neural) for s in options.seeds])


def measures(options):
    for name in options.tasks:
        task = TASKS[name]
        if options.hidden and task.network is nesy.ImageEncoder:
            task = replace(task, network=partial(task.network, hidden=options.hidden))
        for measure in options.measures:
            runs = [train(options, task, s, consistency=measure) for s in options.seeds]
            show(f"{name}, {measure}", runs)


def records(options):
    torch.manual_seed(0)
    kb, network = ADDITION.start(0)[0], nesy.ConvNet(10)
    with Stopwatch(options.cpu) as watch:
        kb.bind("digit", network)
        kb.fit("addition", ADDITION.examples(0), epochs=options.epochs, seed=0, progress=False)
    print(f"ConvNet: {ADDITION.accuracy(network):.2%} per digit after {watch.seconds:.0f} s")
    images, labels = ADDITION.images("test")
    errors = (guesses(network, images) - labels).tolist()
    for digits in (1, 2, 4, 15, 100):
        # A sum is right when its digits' errors, each by its place value, add up to nothing.
        groupings = (datasets.number_sums(errors, errors, digits, seed=s) for s in range(100))
        right = mean(error == 0 for sums in groupings for _, _, error in sums)
        print(f"  {digits:>3} digits: {right:.2%} of sums", flush=True)


def noise(options):
    show("20% random sums", [modelled(s) for s in options.seeds], ("accuracy %", "share %"))
    runs = [corrupted(seed) for seed in options.seeds]
    show("5% corrupted sums", runs, ("accuracy %", "% of them in the worst 5%"))


def spoil(sums, share, seed, draw):
    """Replace a share of the totals by `draw(generator, total)`, and return their places."""
    generator = random.Random(f"spoil {seed}")
    places = generator.sample(range(len(sums)), round(share * len(sums)))
    for at in places:
        sums[at] = (*sums[at][:2], draw(generator, sums[at][2]))
    return set(places)


def modelled(seed):
    sums, network = ADDITION.examples(seed), ADDITION.start(seed)[1]
    spoil(sums, 0.2, seed, lambda generator, _: generator.randrange(19))
    kb = nesy.load_kb(nesy.bundled("kb/noisy_addition.pl")).bind("digit", network)
    kb.fit("recorded_sum", sums, seed=seed, progress=False)
    return 100 * ADDITION.accuracy(network), 100 * kb.choices["record"]["random"]


def corrupted(seed):
    (kb, network), sums = ADDITION.start(seed), ADDITION.examples(seed)
    wrong = spoil(sums, 0.05, seed, lambda generator, s: (s + generator.randrange(1, 19)) % 19)
    kb.fit("addition", sums, seed=seed, progress=False)
    found = wrong.intersection(kb.evaluate("addition", sums).worst(len(wrong)))
    return 100 * ADDITION.accuracy(network), 100 * len(found) / len(wrong)


PARTS = {f.__name__: f for f in (tasks, measures, records, noise)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["tasks"], help=", ".join(PARTS))
    parser.add_argument("--seeds", type=lambda count: range(int(count)), default=range(5))
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=PAPERS)
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=MEASURES)
    parser.add_argument("--hidden", type=int, help="for measures: the encoder's hidden units")
    parser.add_argument("--epochs", type=int, default=10, help="for records")
    parser.add_argument("--cpu", action="store_true", help="CPU seconds, for a busy machine")
    options = parser.parse_args()
    torch.set_num_threads(1)
    for part in options.parts:
        PARTS[part](options)
