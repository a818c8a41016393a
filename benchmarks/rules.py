"""`nesy learn` on Popper's tasks, with default settings: time, size and held-out accuracy.

    python benchmarks/rules.py [--seeds 10] [TASK ...]

Each run is a fresh process, so start-up counts. Accuracy is that of the exported program on
test.pl, run by bare swipl. Popper is not on PyPI: its figures are from an earlier run of Popper
5.0.0 on this kind of machine, with a 60 s limit.
"""

import argparse
import json
import os
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from nesy.datasets import ilp_task

SCRIPTS = Path(sysconfig.get_path("scripts"))
POPPER = {  # seconds, accuracy, literals
    "trains1": (1.0, 100, 6),
    "trains2": (0.9, 100, 11),
    "trains3": (10.6, 100, 17),
    "trains4": (62.3, 100, 26),
    "zendo1": (0.8, 100, 6),
    "zendo2": (62.0, 100, 14),
    "zendo3": (62.4, 96.7, 16),
    "iggp-rps-next-score": (0.6, 100, 16),
    "iggp-buttons-next": (1.4, 100, 52),
    "imdb3": (2.5, 100, 10),
    "noisy-zendo2-10": (63.0, 88.5, 14),
    "noisy-alzheimer_amine": (4.4, 80.1, 26),
    "noisy-alzheimer_toxic": (5.0, 77.6, 18),
    "noisy-drugdrug": (80.0, 68.1, 42),
}
JUDGE = r"""
goals((A, B), N) :- !, goals(A, X), goals(B, Y), N is X + Y.
goals((A :- B), N) :- !, goals((A, B), N).
goals(\+ A, N) :- !, goals(A, N).
goals(_, 1).

right(pos(Goal)) :- once(Goal).
right(neg(Goal)) :- \+ Goal.

judge :-
    current_prolog_flag(argv, [Background, Rules, Test]),
    style_check(-discontiguous),
    consult([Background, Rules]),
    read_file_to_terms(Test, Examples, []),
    aggregate_all(count, (member(Example, Examples), right(Example)), Right),
    length(Examples, All),
    Accuracy is 100 * Right / All,
    read_file_to_terms(Rules, Clauses, []),
    length(Clauses, Count),
    aggregate_all(sum(N), (member(Clause, Clauses), goals(Clause, N)), Literals),
    print([Accuracy, Count, Literals]).
"""


class Run(NamedTuple):
    accuracy: float
    clauses: int
    literals: int
    wall: float
    cpu: float
    megabytes: float


def run(task: Path, test: Path, seed: int, *options: str) -> Run:
    """Learn from a Popper folder in a new process, and judge the export on `test`."""
    with tempfile.TemporaryDirectory() as scratch:
        rules, judge = Path(scratch, "rules.pl"), Path(scratch, "judge.pl")
        command = [SCRIPTS / "nesy", "learn", task, "--out", rules, "--seed", str(seed), *options]
        start = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as child:
            usage = os.wait4(child.pid, 0)[2]
        wall = time.perf_counter() - start
        judge.write_text(JUDGE)
        swipl = [SCRIPTS / "swipl", "-q", "-g", "judge", "-t", "halt", judge, "--"]
        verdict = subprocess.run(
            [*swipl, task / "bk.pl", rules, test], capture_output=True, check=True
        )
    cpu = usage.ru_utime + usage.ru_stime
    return Run(*json.loads(verdict.stdout), wall, cpu, usage.ru_maxrss / 1024)


def medians(runs: list[Run]) -> Run:
    return Run(*map(median, zip(*runs, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(POPPER))
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    print(f"Medians of {args.seeds} seeds; the worst seed's accuracy is in brackets.")
    print(f"{'':24}{'accuracy':>14}{'clauses':>9}{'literals':>9}{'wall s':>8}{'CPU s':>7}   Popper")
    wall = cpu = 0.0
    for name in args.tasks:
        folder = ilp_task(name)
        runs = [run(folder, folder / "test.pl", seed) for seed in range(args.seeds)]
        mid, worst = medians(runs), min(each.accuracy for each in runs)
        wall, cpu = wall + mid.wall, cpu + mid.cpu
        print(
            f"{name:24}{mid.accuracy:6.1f} ({worst:5.1f}){mid.clauses:9g}{mid.literals:9g}"
            f"{mid.wall:8.1f}{mid.cpu:7.1f}   "
            + "{1:5.1f}, {2} literals, {0:g} s".format(*POPPER[name]),
            flush=True,
        )
    print(f"{'total':56}{wall:8.1f}{cpu:7.1f}   {sum(POPPER[n][0] for n in args.tasks):.0f} s")


if __name__ == "__main__":
    main()
