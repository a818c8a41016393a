"""The Tsetlin machine's speed and accuracy, through TsetlinClassifier on one thread.

python benchmarks/tsetlin.py [speed] [scale] [xor] [tables] [parallel] [conv] [--seeds N] [--cpu]

speed     against green-tsetlin, on 20,000 MNIST images at pixel > 75
scale     6,000 against 60,000 images
xor       Noisy XOR with default settings
tables    scikit-learn's bundled tables with default settings, beside a random forest
parallel  one process against two under torchrun, on MNIST patches
conv      all of MNIST with 10 by 10 patches; one seed, and over a minute
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from abduction_ranks import torchrun
from peers.environment import run_peer
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

from nesy.datasets import mnist
from nesy.tsetlin.classifier import TsetlinClassifier


def timed(options, function, *arguments):
    clock = getattr(time, options.clock)
    start = clock()
    function(*arguments)
    return clock() - start


def mnist_bits(split, n=None):
    images, labels = mnist(split)
    return (images[:n].flatten(1) > 75).numpy(), labels[:n].numpy()


def speed(options):
    train, test = mnist_bits("train", 20_000), mnist_bits("test")
    print("seed  library        epochs  seconds  accuracy  predictions/s  speed-up: train  predict")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mnist.npz")
        np.savez(path, train_x=train[0], train_y=train[1], test_x=test[0], test_y=test[1])
        for seed in range(options.seeds):
            peer = run_peer("green_tsetlin_run.py", path, 1000, 3, seed, options.clock)
            row = "{:4}  {:13}  {:6}  {seconds:7.2f}  {accuracy:8.2%}  {rate:13,.0f}".format
            print(row(seed, "green-tsetlin", 3, **peer))
            for epochs in (1, 3):
                model = TsetlinClassifier(1000, epochs=epochs, random_state=seed)
                seconds, accuracy = timed(options, model.fit, *train), model.score(*test)
                rate = len(test[1]) / timed(options, model.predict, test[0])
                behind = "" if accuracy >= peer["accuracy"] else "  (below its accuracy)"
                print(
                    row(seed, "nesy", epochs, seconds=seconds, accuracy=accuracy, rate=rate),
                    f"{peer['seconds'] / seconds:15.1f}x {rate / peer['rate']:7.1f}x{behind}",
                )


def scale(options):
    model, sizes = TsetlinClassifier(1000, epochs=3, random_state=0), (6_000, 60_000)
    X, y = mnist_bits("train")
    times = {"fit": [timed(options, model.fit, X[:n], y[:n]) for n in sizes]}
    times["predict"] = [min(timed(options, model.predict, X[:n]) for _ in range(5)) for n in sizes]
    for name, (small, large) in times.items():
        print(f"{name:8} 6,000: {small:.3f} s  60,000: {large:.3f} s  {large / small:.1f}x")


def xor(options):
    for seed in range(options.seeds):
        rng = np.random.default_rng(seed)
        X = rng.integers(2, size=(10_000, 12))
        y = X[:, 0] ^ X[:, 1]
        model = TsetlinClassifier(random_state=seed)
        seconds = timed(options, model.fit, X[:5000], y[:5000] ^ (rng.random(5000) < 0.4))
        print(f"seed {seed}: {model.score(X[5000:], y[5000:]):.2%} in {seconds:.1f} s")


def tables(_):
    print("five folds       nesy  forest")
    folds = StratifiedKFold(shuffle=True, random_state=0)
    for name in ("iris", "wine", "breast_cancer", "digits"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        models = TsetlinClassifier(random_state=0), RandomForestClassifier(random_state=0)
        print(f"{name:14}", *(f"{cross_val_score(m, X, y, cv=folds).mean():6.1%} " for m in models))


def parallel(options):
    for ranks in (1, 2):
        clock = ["--cpu"] * (options.clock == "process_time")
        runs = torchrun(ranks, __file__, "rank", f"--seeds={options.seeds}", *clock)
        seconds, accuracy = np.transpose(runs)
        print(f"{ranks} process: {accuracy.mean():.2%} {accuracy.round(4)}, {seconds.mean():.1f} s")


def rank(options):
    """One of the processes of `parallel`."""
    (images, labels), runs = mnist("train"), []
    for seed in range(options.seeds):
        model = TsetlinClassifier(500, epochs=1, patch=10, distributed=True, random_state=seed)
        runs.append((timed(options, model.fit, images, labels), model))
    if os.environ["RANK"] == "0":
        print(json.dumps([(seconds, model.score(*mnist("test"))) for seconds, model in runs]))
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def conv(options):
    model = TsetlinClassifier(epochs=3, patch=10, random_state=0)
    seconds = timed(options, model.fit, *mnist("train"))
    print(f"{model.score(*mnist('test')):.2%} in {seconds:.0f} s, with {model.settings_}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, scale, xor, tables, parallel, conv, rank)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=["speed", "scale", "xor"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--cpu", dest="clock", action="store_const", const="process_time", default="perf_counter"
    )
    options = parser.parse_args()
    torch.set_num_threads(1)
    for name in options.parts:
        parts[name](options)
