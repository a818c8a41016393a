"""`nesy learn` on tables, beside a tree of 32 leaves, RIPPER and gradient boosting.

    python benchmarks/tables.py [--seeds 3] [--tsetlin] [--only auto,tree] [TABLE ...]
    python benchmarks/tables.py million

adult, titanic, mushroom and glass have fixed splits in NESY_DATA. scikit-learn's sets are split 70
to 30 anew for each seed. nesy's time is that of the whole command, with its cross-validation, and
its accuracy is that of `nesy predict`. A peer's time leaves out its start-up.
"""

import argparse
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from peers.environment import run_peer
from sklearn import datasets
from sklearn.model_selection import train_test_split

import nesy
from nesy.datasets.sources import data_file
from nesy.induction.tabular.reading import read_theory, theory_names

FIXED = {  # the target, what nobody may use, and the ids that the peers must be spared
    "adult": ("income", "fnlwgt", ""),
    "titanic": ("Survived", "", "PassengerId,Name,Ticket,Cabin"),
    "mushroom": ("Poisonous/Edible", "", ""),
    "glass": ("type", "", ""),
}
BUNDLED = ["iris", "wine", "breast_cancer", "digits"]
FORMS, PEERS = ["auto", "rules", "vote"], ["tree", "ripper", "boosting"]
HOME = "the UCI repository and the Titanic's passenger list, each as train.csv and test.csv,"


def command(*words):
    """The CPU seconds and the peak megabytes of a command of nesy."""
    argv = [sys.executable, "-m", "nesy", *map(str, words)]
    env = os.environ | {"OMP_NUM_THREADS": "1"}
    _, status, usage = os.wait4(subprocess.Popen(argv, stdout=subprocess.DEVNULL, env=env).pid, 0)
    if status:
        sys.exit(f"{' '.join(argv)} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def accuracy(path, target):
    table = pd.read_csv(path, usecols=[target, "prediction"], dtype=str)
    return 100 * (table[target] == table["prediction"]).mean()


def learn(folder, target, ignored, form, seed):
    rules, out = folder / "rules.pl", folder / "out.csv"
    options = ["--target", target, "--form", form, "--seed", seed, "--out", rules]
    seconds, _ = command(
        "learn", folder / "train.csv", *options, *["--ignore", ignored] * bool(ignored)
    )
    command("predict", rules, folder / "test.csv", "--out", out)
    program = nesy.load_kb(rules).program
    return accuracy(out, target), read_theory(program, *theory_names(program)).conditions, seconds


def tsetlin(folder, target, ignored, seed):
    train, test = (pd.read_csv(folder / f"{part}.csv") for part in ("train", "test"))
    inputs = train.columns.difference([target, *ignored.split(",")], sort=False)
    model, start = nesy.TsetlinClassifier(random_state=seed), time.process_time()
    score = model.fit(train[inputs], train[target]).score(test[inputs], test[target])
    return 100 * score, 0, time.process_time() - start


def splits(name, scratch, seeds):
    """A folder with train.csv and test.csv for each seed."""
    if name in FIXED:
        with tarfile.open(data_file("tables/tables.tar.gz", home=HOME)) as tar:
            tar.extractall(scratch, filter="data")
        return [scratch / name] * seeds
    table = getattr(datasets, f"load_{name}")(as_frame=True).frame
    folders = [scratch / f"{name}{seed}" for seed in range(seeds)]
    for seed, folder in enumerate(folders):
        folder.mkdir()
        parts = train_test_split(table, test_size=0.3, stratify=table.target, random_state=seed)
        for part, rows in zip(("train", "test"), parts, strict=True):
            rows.to_csv(folder / f"{part}.csv", index=False)
    return folders


def compare(name, scratch, seeds, learners):
    """The mean accuracy, conditions and CPU seconds of each learner."""
    target, ignored, ids = FIXED.get(name, ("target", "", ""))
    folders, spared = splits(name, scratch, seeds), f"{ignored},{ids}"
    for form in (each for each in FORMS if each in learners):
        yield f"nesy {form}", [learn(f, target, ignored, form, s) for s, f in enumerate(folders)]
    for peer in (each for each in PEERS if each in learners):
        yield peer, run_peer("tables_run.py", peer, target, spared, *folders)
    if "tsetlin" in learners:
        yield "tsetlin", [tsetlin(f, target, spared, s) for s, f in enumerate(folders)]


def million(scratch):
    """Ten columns of numbers that nearly all differ, and five of words."""
    rng, n = np.random.default_rng(0), 1_000_000
    table = pd.DataFrame({f"x{at}": rng.normal(50, 20, n).round(4) for at in range(10)})
    for at in range(5):
        table[f"w{at}"] = rng.choice([f"word{word}" for word in range(4 + 8 * at)], n)
    odds = (table.x0 + table.x1 - 100) / 15 + 2 * (table.w0 == "word1") - 2 * (table.x2 > 60)
    table["y"] = np.where(rng.logistic(size=n) < odds, "yes", "no")
    path, rules, out = scratch / "million.csv", scratch / "rules.pl", scratch / "out.csv"
    table.to_csv(path, index=False)
    best = 100 * ((odds > 0) == (table.y == "yes")).mean()
    del table
    print(
        "learn: {:.0f} CPU s, {:.0f} MB".format(
            *command("learn", path, "--target=y", "--out", rules)
        )
    )
    print("predict: {:.0f} CPU s, {:.0f} MB".format(*command("predict", rules, path, "--out", out)))
    print(f"accuracy: {accuracy(out, 'y'):.1f}, where the true odds give {best:.1f}")
    print(rules.read_text().splitlines()[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[*FIXED, *BUNDLED])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tsetlin", action="store_true", help="also run TsetlinClassifier")
    parser.add_argument("--only", default=",".join(FORMS + PEERS), help="the forms and peers")
    given = parser.parse_args()
    means, learners = {}, given.only.split(",") + ["tsetlin"] * given.tsetlin
    with tempfile.TemporaryDirectory() as scratch:
        if given.tables == ["million"]:
            return million(Path(scratch))
        print(f"{'':14}{'':12}{'accuracy':>9}{'range':>14}{'conditions':>12}{'CPU s':>8}")
        for name in given.tables:
            for learner, runs in compare(name, Path(scratch), given.seeds, learners):
                scores, (score, conditions, seconds) = np.array(runs)[:, 0], np.mean(runs, 0)
                means.setdefault(learner, []).append(score)
                spread = f"{scores.min():.1f} to {scores.max():.1f}"
                figures = f"{score:9.1f}{spread:>16}{conditions:10.0f}{seconds:8.1f}"
                print(f"{name:14}{learner:12}{figures}", flush=True)
    return print(*(f"{'mean':14}{each:12}{np.mean(means[each]):9.1f}" for each in means), sep="\n")


if __name__ == "__main__":
    main()
