"""ABLkit on MNIST addition. Runs among the peers, and prints one line of JSON.

    run_peer("ablkit_run.py", "mnist.npz", "--digits", 2, "--seed", 0)

The .npz holds train_images, train_labels, test_images and test_labels. The settings are those of
ABLkit's own example: LeNet-5, RMSprop on a one-cycle schedule, label smoothing 0.2, batches of 32,
segments of 1%, the confidence cost and a Python function as the knowledge base.
"""

import argparse
import contextlib
import json
import logging
import tempfile
import time

import numpy as np
import torch
from ablkit.bridge import SimpleBridge
from ablkit.learning import ABLModel, BasicNN
from ablkit.reasoning import KBBase, Reasoner
from torch import nn

PASSES = 2
SEGMENTS = 100
LEARNING_RATE = 3e-4


def lenet():
    return nn.Sequential(
        *(nn.Conv2d(1, 6, 5), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Conv2d(6, 16, 5), nn.MaxPool2d(2), nn.ReLU(), nn.Flatten()),
        *(nn.Linear(256, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10)),
    )


def add(digits):
    """The sum of the two numbers that the halves of `digits` spell."""
    half, total = len(digits) // 2, 0
    for a, b in zip(digits[:half], digits[half:], strict=True):
        total = 10 * total + a + b
    return total


class Addition(KBBase):
    def logic_forward(self, digits):
        return add(digits)


class TimedBridge(SimpleBridge):
    """Clocks each segment, and scores the network between segments until it reaches 98%."""

    def __init__(self, model, reasoner, score):
        super().__init__(model, reasoner, metric_list=[])
        self.score = score
        self.result = {"seconds": 0, "cpu_seconds": 0}
        self.result |= {"seconds_to_98": None, "cpu_seconds_to_98": None}

    def _train_one_segment(self, *arguments):
        wall, cpu = time.perf_counter(), time.process_time()
        super()._train_one_segment(*arguments)
        self.result["seconds"] += time.perf_counter() - wall
        self.result["cpu_seconds"] += time.process_time() - cpu
        if self.result["seconds_to_98"] is None and self.score() >= 0.98:
            self.result["seconds_to_98"] = self.result["seconds"]
            self.result["cpu_seconds_to_98"] = self.result["cpu_seconds"]

    def _maybe_eval(self, *arguments):
        """Skip ABLkit's evaluation after each pass."""


def load(path, split):
    with np.load(path) as arrays:
        images, labels = (torch.from_numpy(arrays[f"{split}_{x}"]) for x in ("images", "labels"))
    return (images[:, None] / 255 - 0.1307) / 0.3081, labels


def learner(network):
    optimiser = torch.optim.RMSprop(network.parameters(), lr=LEARNING_RATE, alpha=0.9)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=PASSES * SEGMENTS, pct_start=0.15
    )
    loss = nn.CrossEntropyLoss(label_smoothing=0.2)
    return ABLModel(BasicNN(network, loss, optimiser, scheduler=schedule, batch_size=32))


def train(data, digits, seed):
    torch.manual_seed(seed)
    np.random.seed(seed)
    (images, labels), (test_images, test_labels) = load(data, "train"), load(data, "test")
    bags = torch.randperm(len(labels)).unfold(0, 2 * digits, 2 * digits)
    truth = labels[bags].tolist()
    examples = ([[images[at] for at in bag] for bag in bags.tolist()], truth, [*map(add, truth)])
    network = lenet()

    @torch.no_grad()
    def score():
        guesses = torch.cat([network(batch).argmax(1) for batch in test_images.split(250)])
        return (guesses == test_labels).sum().item() / len(test_labels)

    logging.disable()
    # ABLkit makes a folder for its logs wherever it runs.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        bridge = TimedBridge(learner(network), Reasoner(Addition(list(range(10)))), score)
        bridge.train(examples, loops=PASSES, segment_size=-(-len(bags) // SEGMENTS))
    return bridge.result | {"accuracy": score()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="ABLkit on MNIST addition.")
    parser.add_argument("data", help="MNIST as an .npz file")
    parser.add_argument("--digits", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    print(json.dumps(train(options.data, options.digits, options.seed)))
