"""Rule learning beyond the fixed splits.

    python benchmarks/rules_studies.py [--seeds 3] [STUDY ...]

drugs     accuracy on pairs with a drug that training never saw
wordnet   time and memory on noisy-wn18rr1 (86,000 facts), split 70/30
ground    clauses with variables against the ground encoding, on unseen constants
worst     the worst seed's accuracy on each of Popper's tasks, in one process
machine   the machine's clauses against random ones in the same pipeline, for rules and for votes
aleph     Aleph's own examples, and mutagenesis over ten folds
"""

import argparse
import random
import re
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

import numpy as np
from rules import POPPER, Run, medians, run

from nesy import NesyError
from nesy.datasets.ilp import aleph_examples, ilp_task
from nesy.induction import read_examples, read_task


def held_out_run(files: dict[str, str], train: list[str], test: list[str], *args: object) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        task = Path(scratch)
        for name, text in {**files, "exs.pl": "\n".join(train), "test.pl": "\n".join(test)}.items():
            (task / name).write_text(text + "\n")
        return run(task, task / "test.pl", *args)


def popper_task(name: str) -> tuple[dict[str, str], list[str]]:
    """A task's background and bias, and all its examples."""
    folder = ilp_task(name)
    files = {file: (folder / file).read_text() for file in ("bk.pl", "bias.pl")}
    parts = [folder / "exs.pl", folder / "test.pl"]
    return files, [line for p in parts if p.exists() for line in p.read_text().splitlines() if line]


def constants(example: str) -> list[str]:
    return re.findall(r"\w+", example)[2:]


def split_by(examples: list[str], unseen: set[str]) -> tuple[list[str], list[str]]:
    train = [example for example in examples if unseen.isdisjoint(constants(example))]
    return train, [example for example in examples if not unseen.isdisjoint(constants(example))]


def show(label: str, runs: list[Run]) -> None:
    mid = medians(runs)
    print(
        f"{label:44}{mid.accuracy:8.1f}{mid.clauses:9g}{mid.literals:9g}"
        f"{mid.wall:8.1f}{mid.cpu:7.1f}{mid.megabytes:7.0f}",
        flush=True,
    )


def drugs(seeds: range) -> None:
    for name in ("noisy-alzheimer_amine", "noisy-alzheimer_toxic", "noisy-drugdrug"):
        files, examples = popper_task(name)
        names = sorted({drug for example in examples for drug in constants(example)})
        unseen = [set(random.Random(seed).sample(names, len(names) // 5)) for seed in seeds]
        runs = [held_out_run(files, *split_by(examples, unseen[seed]), seed) for seed in seeds]
        show(f"{name}, a fifth unseen", runs)


def wordnet(seeds: range) -> None:
    files, examples = popper_task("noisy-wn18rr1")
    cut = len(examples) * 7 // 10
    orders = [random.Random(seed).sample(examples, len(examples)) for seed in seeds]
    show("noisy-wn18rr1", [held_out_run(files, orders[s][:cut], orders[s][cut:], s) for s in seeds])


def reports(count: int, people: list[str], rng: random.Random) -> tuple[list[str], list[str]]:
    """Reports of three acts and a question. One is positive if it asks about a victim."""
    facts, examples = [], []
    for number in range(count):
        report, cast = f"r{people[0]}_{number}", rng.sample(people, 4)
        acts = [(rng.choice(["support", "suppress"]), *rng.sample(cast, 2)) for _ in range(3)]
        asked = rng.choice(rng.choice(acts)[1:])
        facts += [f"{act}({report}, {actor}, {recipient})." for act, actor, recipient in acts]
        facts.append(f"asks({report}, {asked}).")
        victim = any(act == "suppress" and recipient == asked for act, _, recipient in acts)
        examples.append(f"{'pos' if victim else 'neg'}(violation({report})).")
    return facts, examples


def ground(seeds: range) -> None:
    bias = """head_pred(violation,1). type(violation,(report,)). direction(violation,(in,)).
        body_pred(asks,2). type(asks,(report,person)). direction(asks,(in,out)).
        act(support;suppress). body_pred(A,3) :- act(A).
        type(A,(report,person,person)) :- act(A). direction(A,(in,out,out)) :- act(A)."""
    rng, known, new = random.Random(0), list("abcdef"), list("uvwxyz")
    train, seen, unseen = (
        reports(1000, known, rng),
        reports(500, known[::-1], rng),
        reports(500, new, rng),
    )
    files = {"bias.pl": bias, "bk.pl": "\n".join(sorted(train[0] + seen[0] + unseen[0]))}
    cases = {
        "generated reports, same people": (files, train[1], seen[1]),
        "generated reports, new people": (files, train[1], unseen[1]),
    }
    files, examples = popper_task("imdb3")
    casts = re.findall(r"^movie\((\w+), *(\w+)\)", files["bk.pl"], re.MULTILINE)
    films = rng.sample(sorted({film for film, _ in casts}), 6)
    rest, test = split_by(examples, {person for film, person in casts if film in films})
    positives = [example for example in test if example.startswith("pos")]
    negatives = rng.sample(
        [example for example in test if example.startswith("neg")], len(positives)
    )
    cases["imdb3, new films, classes even"] = files, rest, positives + negatives
    for label, case in cases.items():
        show(f"{label}: variables", [held_out_run(*case, seed) for seed in seeds])
        show(f"{label}: ground", [held_out_run(*case, seed, "--ground") for seed in seeds])


def worst(seeds: range) -> None:
    print(f"{'test accuracy':28}{'worst':>8}{'median':>8}{'Popper':>8}")
    for name, (_, peer, _) in POPPER.items():
        task = read_task(ilp_task(name))
        test = read_examples(task.program, ilp_task(name) / "test.pl", task.target)
        found = [100 * task.learn(seed=seed).score(*test).accuracy for seed in seeds]
        print(f"{name:28}{min(found):8.1f}{median(found):8.1f}{peer:8.1f}", flush=True)


def random_clauses(encoding, literals, batches, snapshots, device, *, specificity, seed, **_):
    """In place of a machine's run: as many clauses, each of one to four of the same inputs."""
    rng = np.random.default_rng(seed)
    for _ in range(snapshots * len(specificity)):
        yield tuple(literals[i] for i in {*rng.integers(len(literals), size=rng.integers(1, 5))})


def machine(seeds: range) -> None:
    print(f"{'mean test accuracy, and the worst seed':44}{'machine':>14}{'random':>14}")
    voted = [name for name in POPPER if "alzheimer" in name or "drug" in name]
    for form, names in (("rules", POPPER), ("vote", voted)):
        means = []
        for name in names:
            task, cells = read_task(ilp_task(name)), []
            test = read_examples(task.program, ilp_task(name) / "test.pl", task.target)
            for modules in ((), ("distil", "vote")):
                with ExitStack() as stack:
                    for module in modules:
                        stack.enter_context(
                            patch(f"nesy.induction.search.{module}.visit", random_clauses)
                        )
                    theories = (task.learn(form=form, seed=seed) for seed in seeds)
                    cells.append([100 * theory.score(*test).accuracy for theory in theories])
            means.append(list(map(mean, cells)))
            shown = "".join(f"{mean(cell):6.1f} ({min(cell):5.1f})" for cell in cells)
            print(f"{name + ', ' + form:44}{shown}", flush=True)
        print(f"{'mean, ' + form:44}" + "".join(f"{m:6.1f}{'':8}" for m in np.mean(means, axis=0)))


def aleph(seeds: range) -> None:
    folder = aleph_examples()
    for path in sorted([*folder.glob("*/*.b"), *folder.glob("pack/*.pl")]):
        try:
            theory = read_task(path).learn()
            result = f"{len(theory.clauses)} clauses, {theory.training}"
        except NesyError as error:
            result = str(error).replace(str(folder), "").splitlines()[0]
        print(f"{path.relative_to(folder)!s:30}{result}", flush=True)
    task = read_task(folder / "mutagenesis/mutagenesis.b")
    for seed in seeds:
        start = time.process_time()
        accuracy = mean(score.accuracy for score in task.cross_validate(10, seed=seed))
        seconds = time.process_time() - start
        print(f"mutagenesis, ten folds, seed {seed}: {accuracy:.1%} in {seconds:.0f} CPU s")


def main() -> None:
    studies = {study.__name__: study for study in (drugs, wordnet, ground, worst, machine, aleph)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("studies", nargs="*", default=list(studies))
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    for name in args.studies:
        if name not in ("worst", "machine", "aleph"):
            title = f"medians of {args.seeds} seeds"
            print(f"{title:44}accuracy  clauses literals  wall s  CPU s     MB")
        studies[name](range(args.seeds))


if __name__ == "__main__":
    main()
