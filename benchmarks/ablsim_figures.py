"""The ABLSim paper's Figure 3 and Table 2, on equation decipherment.

python benchmarks/ablsim_figures.py [--task NAME] [--steps N] [--seed N] [--out FILE.png]

It draws each method's learning curve and rate of successful abduction, and t-SNE maps from early
and late in ABLSim's run. Only true equations are used, as the measures differ only on those.
The encoder of the CIFAR tasks is frozen, so the maps show the logits.
"""

import argparse
from itertools import islice

import torch
from image_tasks import TASKS
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from nesy.percepts import identity

METHODS = {  # the paper's names; then the measure, and whether a few labels come first
    "ABL": ("revisions", False),
    "ABL, pretrained": ("revisions", True),
    "ABL-Conf": ("confidence", False),
    "ABL-Conf, pretrained": ("confidence", True),
    "ABLSim": ("similarity", False),
    "soft": ("soft", False),
    "balanced (default)": ("balanced", False),
}
LABELS_A_CLASS = 3
EVERY = 20  # steps


class Experiment:
    def __init__(self, task, seed):
        self.task, self.seed, self.kb = task, seed, task.start(seed)[0]
        self.examples, self.names = task.examples(seed), self.kb.sources[task.neural].labels
        rows = task.labelled(self.kb, *task.images("train"))
        self.truth = {identity(image): label for image, label in rows}
        self.few = [
            row
            for name in self.names
            for row in islice((row for row in rows if row[1] == name), LABELS_A_CLASS)
        ]
        # Abduction can succeed only where the example is a true one.
        self.true = [each for each in self.examples if getattr(each, "target", 1)]

    def fit(self, callback, examples, pretrained=False, **settings):
        """Train a new network. `callback` gets it and each step."""
        torch.manual_seed(self.seed)
        network, kb = self.task.network(len(self.names)), self.kb
        kb.bind(self.task.neural, network)
        settings |= {"seed": self.seed, "progress": False}
        if pretrained:
            kb.fit(self.task.neural, self.few, seed=self.seed, progress=False)
        callbacks = [lambda step: callback(network, step)]
        kb.fit(self.task.predicate, examples, callbacks=callbacks, **settings)

    def success(self, step):
        """Whether each abduced label of a step is the true one."""
        return [self.truth[identity(image)] == label for _, (image,), label in step.abduced()]

    def curve(self, measure, pretrained, steps):
        """Rows of step, test accuracy and rate of successful abduction; and the logits at each."""
        rows, logits, right = [], [], []

        def note(network, step):
            right.extend(self.success(step))
            if step.number >= EVERY * len(rows):
                rate = 100 * sum(right) / len(right)
                rows.append((step.number, 100 * self.task.accuracy(network), rate))
                logits.append(network(self.sample()[0]).detach())
                right.clear()
            return step.number >= steps

        self.fit(note, self.true, pretrained, consistency=measure, epochs=1 + steps // 400)
        return rows, logits

    def first_success(self, width):
        """The rate of successful abduction in one search over 128 examples, before any training."""
        right = []

        def note(_, step):
            right.extend(self.success(step))
            return True

        self.fit(note, self.true[:128], consistency="similarity", batch_size=128, beam_width=width)
        return sum(right) / len(right)

    def sample(self):
        images, labels = self.task.images("test")
        every = len(labels) // 600
        return images[::every], labels[::every]


def draw(experiment, curves, path):
    figure = Figure(figsize=(10, 7.5), layout="constrained")
    top, bottom = figure.subplots(2, 2)
    for column, title in enumerate(["Test accuracy, %", "Successful abduction, %"], 1):
        axes = top[column - 1]
        for name, (rows, _) in curves.items():
            axes.plot([row[0] for row in rows], [row[column] for row in rows], label=name)
        axes.set(title=title, xlabel="step", ylim=(0, 100))
    figure.legend(*top[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    labels, (rows, logits) = experiment.sample()[1], curves["ABLSim"]
    for axes, at in zip(bottom, (0, -1), strict=True):
        points = TSNE(random_state=0).fit_transform(logits[at].numpy())
        axes.scatter(*points.T, c=labels, cmap="tab20", s=8)
        axes.set(title=f"ABLSim at step {rows[at][0]}, by true label", xticks=[], yticks=[])
    figure.savefig(path, dpi=80)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--task", choices=TASKS, default="cifar-equations")
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="ablsim.png")
    options = parser.parse_args()
    torch.set_num_threads(1)
    experiment, curves = Experiment(TASKS[options.task], options.seed), {}
    print(f"{'method':<22}accuracy %  abduction %")
    for name, method in METHODS.items():
        curves[name] = experiment.curve(*method, options.steps)
        _, accuracy, rate = curves[name][0][-1]
        print(f"{name:<22}{accuracy:10.1f}{rate:13.1f}", flush=True)
    print("beam width  abduction %")
    for width in (16, 32, 64, 128, 256, 512, 1024, 2048):
        print(f"{width:10}{100 * experiment.first_success(width):13.1f}", flush=True)
    draw(experiment, curves, options.out)


if __name__ == "__main__":
    main()
