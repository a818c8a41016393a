"""The ABLSim paper's comparison of the consistency measures, on equation decipherment.

python benchmarks/ablsim_figures.py [--steps N] [--seeds N] [--out FILE.png]

It trains each head on CIFAR with each measure, with and without a few labels first, and prints
a table, and then the paper's Table 2 of beam widths. The figure is its Figure 3: learning curves,
the rate of successful abduction, and t-SNE maps of the hidden layer. Only true equations are used,
as the measures differ only on those.
"""

import argparse
import warnings
from itertools import islice, product
from typing import NamedTuple

import numpy as np
import torch
from image_tasks import TASKS, Stopwatch
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

import nesy
from nesy.percepts import identity
from nesy.training.consistency import MEASURES

TASK = TASKS["cifar-equations"]
HEADS = {"Hidden layer": 128, "Linear head": None}
LABELS_A_CLASS = 3
BATCH = 12  # equations, or about 64 images
EVERY = 20  # steps
ENOUGH = 85  # % of test images; the paper's mark of convergence on CIFAR


class Run(NamedTuple):
    curve: np.ndarray  # [samples, 4]: step, test accuracy, successful abduction, CPU seconds
    features: list  # of some test images, at each sample, where they are drawn

    def seconds_to_converge(self):
        return min(self.curve[self.curve[:, 1] >= ENOUGH, 3], default=np.inf)


class Experiment:
    """The images are encoded once, and the heads train on those features."""

    def __init__(self, steps):
        self.steps, (self.kb, encoder) = steps, TASK.start(0)
        self.names = self.kb.sources[TASK.neural].labels
        self.train, self.test = (
            (torch.cat([*map(encoder.features, images.split(250))]), labels)
            for images, labels in map(TASK.images, ("train", "test"))
        )
        self.rows = TASK.labelled(self.kb, *self.train)
        self.truth = {identity(image): label for image, label in self.rows}

    def true_equations(self, seed):
        return [each for each in TASK.deal(*self.train, seed=seed) if each.target]

    def few(self, seed):
        own = ([row for row in self.rows if row[1] == name] for name in self.names)
        first = seed * LABELS_A_CLASS
        return [row for rows in own for row in islice(rows, first, first + LABELS_A_CLASS)]

    def untrained(self, seed, hidden):
        torch.manual_seed(seed)
        encoder = nesy.ImageEncoder(len(self.names), hidden=hidden)
        network = torch.nn.Sequential(encoder.dense, encoder.last)
        self.kb.bind(TASK.neural, network)
        return network

    def success(self, step):
        """Whether each abduced label of a step is the true one."""
        return [self.truth[identity(image)] == label for _, (image,), label in step.abduced()]

    def first_success(self, examples, width):
        """The rate of successful abduction in one search over 128 examples, before any training."""
        right = []

        def note(step):
            right.extend(self.success(step))
            return True

        self.untrained(0, None)
        settings = {"consistency": "similarity", "batch_size": 128, "beam_width": width}
        self.kb.fit(examples[:128], callbacks=[note], seed=0, progress=False, **settings)
        return 100 * np.mean(right)

    def run(self, examples, seed, hidden, pretrained, measure):
        kb, network = self.kb, self.untrained(seed, hidden)
        settings = {"seed": seed, "progress": False}
        if pretrained:
            kb.fit(TASK.neural, self.few(seed), **settings)
        curve, maps, (frozen, labels) = [], [], self.test

        @torch.no_grad()
        def note(step, seconds):
            if step.number >= EVERY * len(curve) or step.number == step.total:
                features = network[0](frozen)
                accuracy = (network[1](features).argmax(1) == labels).double().mean().item()
                success = np.mean(self.success(step))
                curve.append([step.number, 100 * accuracy, 100 * success, seconds])
                maps.append(features[::4].clone() if measure == "similarity" and not seed else None)

        settings |= {"epochs": 1, "batch_size": BATCH}
        failing = warnings.catch_warnings(action="ignore")  # the baselines are expected to
        with failing, Stopwatch(cpu=True) as watch:
            callbacks = [lambda step: watch.aside(note, step, watch.now())]
            kb.fit(
                examples[: BATCH * self.steps], consistency=measure, callbacks=callbacks, **settings
            )
        return Run(np.array(curve), maps)


def cell(runs):
    final = [run.curve[-1, 1] for run in runs]
    text = f"{np.mean(final):.1f} ({min(final):.1f} to {max(final):.1f})"
    seconds = np.median([run.seconds_to_converge() for run in runs])
    return text + (f"; {seconds:.2f} s" if np.isfinite(seconds) else "")


def draw(results, labels, path):
    figure = Figure(figsize=(12, 7), layout="constrained")
    grid = figure.subplots(2, 3)
    for (head, pretrained, measure), runs in results.items():
        steps = runs[0].curve[:, 0]
        style = {"color": f"C{list(MEASURES).index(measure)}", "ls": ":" if pretrained else "-"}
        for column, title in enumerate(["test accuracy", "successful abduction"], 1):
            axes = grid[list(HEADS).index(head), column - 1]
            curves = [np.interp(steps, *run.curve[:, [0, column]].T) for run in runs]
            name = measure + ", with labels" * pretrained
            axes.plot(steps, np.mean(curves, 0), label=name, **style)
            axes.set(title=f"{head}: {title}, %", xlabel="step", ylim=(0, 100))
    lines = grid[0, 0].get_legend_handles_labels()
    figure.legend(*lines, loc="outside upper center", ncols=len(MEASURES))
    run = results["Hidden layer", False, "similarity"][0]
    for axes, at in zip(grid[:, 2], (0, -1), strict=True):
        points = TSNE(random_state=0).fit_transform(run.features[at].numpy())
        axes.scatter(*points.T, c=labels[::4], cmap="tab20", s=8)
        title = f"Hidden layer under similarity, step {run.curve[at, 0]:.0f}"
        axes.set(title=title, xticks=[], yticks=[])
    figure.savefig(path, dpi=80)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--out", default="ablsim.png")
    options = parser.parse_args()
    torch.set_num_threads(1)
    experiment, results = Experiment(options.steps), {}
    true = [*map(experiment.true_equations, range(options.seeds))]
    print(f"Test accuracy in %, and the median CPU time to {ENOUGH}%")
    for head, measure, pretrained in product(HEADS, MEASURES, (False, True)):
        runs = results[head, pretrained, measure] = [
            experiment.run(examples, seed, HEADS[head], pretrained, measure)
            for seed, examples in enumerate(true)
        ]
        success, seconds = np.mean([run.curve[-1, 2:] for run in runs], 0)
        name = f"{head}, {measure}{', with labels' * pretrained}"
        print(f"{name:<40}{cell(runs):<30}abduction {success:.1f}%, {seconds:.1f} s", flush=True)
    draw(results, experiment.test[1], options.out)
    for width in (16, 32, 64, 128, 256, 512, 1024, 2048):
        print(f"beam width {width}: abduction {experiment.first_success(true[0], width):.0f}%")


if __name__ == "__main__":
    main()
