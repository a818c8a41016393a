"""Abductive training with default settings, on one thread.

python benchmarks/abduction.py [PART...] [--seeds N] [--tasks NAME...] [--cpu]

tasks       each image task, beside the same network on true labels
measures    each consistency measure on each image task (slow: choose --tasks and --measures)
similarity  ABLSim alone on MNIST addition, and the time of one beam search
long        sums of 4, 15 and 100 digits, with LeNet
records     sum accuracy at each length, from one ConvNet trained on one-digit sums; seed 0
noise       20% random sums modelled by a choice; 5% corrupted sums with no model of them
scale       ten times the examples, and ten times the digits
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
from nesy.training.consistency.similarity import Bag, beam_search

ADDITION = TASKS["addition"]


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


def similarity(options):
    runs = [similarity_run(options, seed) for seed in options.seeds]
    show("similarity", runs, ("accuracy %", "seconds", "seconds to 95%"))
    show("beam search, 128 pairs, 600", [one_search(options, s) for s in options.seeds], ["ms"])


def similarity_run(options, seed):
    (kb, network), sums, reached = ADDITION.start(seed), ADDITION.examples(seed), []

    def score(step):
        due = not reached and step.number % 20 == 0
        if due and watch.aside(ADDITION.accuracy, network) >= 0.95:
            reached.append(watch.now())

    with Stopwatch(options.cpu) as watch:
        kb.fit(
            "addition", sums, consistency="similarity", seed=seed, callbacks=[score], progress=False
        )
    return 100 * ADDITION.accuracy(network), watch.seconds, min(reached, default=float("nan"))


def one_search(options, seed):
    sums = ADDITION.examples(seed)[:128]
    with torch.no_grad():
        images = torch.stack([image for x, y, _ in sums for image in (x, y)])
        features = torch.nn.functional.normalize(ADDITION.start(seed)[1].features(images), dim=1)
    bags = []
    for at, (_, _, total) in enumerate(sums):
        pairs = torch.tensor([(a, total - a) for a in range(10) if 0 <= total - a <= 9])
        bags.append(Bag(2 * at + torch.arange(2), pairs, -torch.rand(len(pairs))))
    with Stopwatch(options.cpu) as watch:
        beam_search(1 - features @ features.T, bags, (1, 10), width=600)
    return [1000 * watch.seconds]


def long_sums(digits, seed):
    return datasets.number_sums(*ADDITION.images("train"), digits, seed=seed)


def long(options):
    for digits in options.digits:
        runs = [
            train(options, ADDITION, seed, "long_addition", long_sums(digits, seed))
            for seed in options.seeds
        ]
        show(f"{digits} digits", runs)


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


def scale(options):
    def epoch(predicate, examples):
        return train(options, ADDITION, 0, predicate, examples, epochs=1)[1]

    def later_epoch(predicate, examples):
        history = ADDITION.start(0)[0].fit(predicate, examples, epochs=2, seed=0, progress=False)
        return history[1]["seconds"] - history[0]["seconds"]

    sums = ADDITION.examples(0)
    epoch("long_addition", long_sums(3, 0)[:9])  # the imports are not part of either side
    for name, predicate, small, large in [
        ("3,000 and 30,000 sums", "addition", sums[:3_000], sums),
        ("300 sums, 10 and 100 digits", "long_addition", long_sums(10, 0)[:300], long_sums(100, 0)),
    ]:
        short, longer = epoch(predicate, small), epoch(predicate, large)
        print(f"{name:<30} {short:.2f} s and {longer:.2f} s, ratio {longer / short:.1f}")
        short, longer = later_epoch(predicate, small), later_epoch(predicate, large)
        print(
            f"{'  a later epoch':<30} {short:.2f} s and {longer:.2f} s, ratio {longer / short:.1f}"
        )


PARTS = {f.__name__: f for f in (tasks, measures, similarity, long, records, noise, scale)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["tasks"], help=", ".join(PARTS))
    parser.add_argument("--seeds", type=lambda count: range(int(count)), default=range(5))
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=MEASURES)
    parser.add_argument("--hidden", type=int, help="for measures: the encoder's hidden units")
    parser.add_argument("--digits", type=int, nargs="+", default=[4, 15, 100], help="for long")
    parser.add_argument("--epochs", type=int, default=10, help="for records")
    parser.add_argument("--cpu", action="store_true", help="CPU seconds, for a busy machine")
    options = parser.parse_args()
    torch.set_num_threads(1)
    for part in options.parts:
        PARTS[part](options)
