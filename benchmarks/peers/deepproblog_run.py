"""DeepProbLog on MNIST addition. Runs among the peers, and prints one line of JSON.

    run_peer("deepproblog_run.py", "mnist.npz", "--digits", 2, "--seconds", 100)

The .npz holds train_images, train_labels, test_images and test_labels. The program, the network and
the settings are those of DeepProbLog's own example: the exact engine with its cache, Adam at 1e-3,
batches of 2 and one pass. It stops early after `--seconds` of CPU time.
"""

import argparse
import json
import random
import time
from importlib.resources import files

import numpy as np
import torch
from deepproblog.dataset import DataLoader, Dataset
from deepproblog.engines import ExactEngine
from deepproblog.examples.MNIST.network import MNIST_Net
from deepproblog.model import Model
from deepproblog.network import Network
from deepproblog.query import Query
from deepproblog.train import train_model
from problog.logic import Constant, Term, list2term

PART = 50  # sums between two looks at the clock


class Sums(Dataset):
    """`rows` are the positions of each sum's images, [sums, 2, digits]."""

    def __init__(self, rows, labels):
        self.rows, self.labels = rows, labels

    def __len__(self):
        return len(self.rows)

    def to_query(self, i):
        numbers, images, total = [], {}, 0
        for side, positions in enumerate(self.rows[i].tolist()):
            names = [Term(f"p{side}_{at}") for at in range(len(positions))]
            for name, position in zip(names, positions, strict=True):
                images[name] = Term("tensor", Term("train", Constant(position)))
            numbers.append(list2term(names) if names[1:] else names[0])
            total += int("".join(map(str, self.labels[positions])))
        predicate = "addition" if len(images) == 2 else "multi_addition"
        return Query(Term(predicate, *numbers, Constant(total)), images)


class Images:
    def __init__(self, images):
        self.images = images

    def __getitem__(self, arguments):
        return self.images[int(arguments[0])]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data")
    parser.add_argument("--digits", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=float("inf"))
    options = parser.parse_args()
    data = np.load(options.data)
    pixels = (torch.from_numpy(data[f"{split}_images"]) for split in ("train", "test"))
    train, test = (each[:, None] / 127.5 - 1 for each in pixels)
    order = random.Random(options.seed).sample(range(len(train)), len(train))
    rows, labels = np.reshape(order, (-1, 2, options.digits)), data["train_labels"]
    torch.manual_seed(options.seed)
    module = MNIST_Net()
    network = Network(module, "mnist_net", batching=True)
    network.optimizer = torch.optim.Adam(module.parameters(), lr=1e-3)
    wall, cpu, done = time.perf_counter(), time.process_time(), 0
    model = Model(str(files("deepproblog") / "examples/MNIST/models/addition.pl"), [network])
    model.set_engine(ExactEngine(model), cache=True)
    model.add_tensor_source("train", Images(train))
    while done < len(rows) and time.process_time() - cpu < options.seconds:
        part = Sums(rows[done : done + PART], labels)
        train_model(model, DataLoader(part, 2, False), 1, log_iter=10**9, verbose=0)
        done += len(part)
    result = {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
    with torch.no_grad():
        accuracy = (module(test).argmax(1).numpy() == data["test_labels"]).mean()
    print(json.dumps(result | {"sums": done, "all_sums": len(rows), "accuracy": float(accuracy)}))


if __name__ == "__main__":
    main()
