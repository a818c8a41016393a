"""`nesy infer` beside ProbLog 2.3.0 with its SDD compiler, each as a whole process on one file.

python benchmarks/problog.py [--cpu] [--limit SECONDS] [PROGRAM...]

A program is `alarm`, `grid-N` for an N by N grid, or `smokers-N` for N people.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from peers.environment import peers_python

ALARM = """
0.1::burglary.  0.2::earthquake.
0.9::alarm :- burglary.
0.3::alarm :- earthquake.
0.8::calls(X) :- alarm, person(X).
person(john).  person(mary).
evidence(calls(john)).  evidence(calls(mary), false).
query(burglary).  query(earthquake).
"""
GRID = """
joined(A, B) :- link(A, B) ; link(B, A).
reached(n_1_1).
reached(B) :- reached(A), joined(A, B).
"""
SMOKERS = """
0.3::stress(X) :- person(X).
0.2::influences(X, Y) :- person(X), person(Y).
0.4::asthma(X) :- smokes(X).
smokes(X) :- stress(X).
smokes(X) :- friend(X, Y), influences(Y, X), smokes(Y).
evidence(smokes(2)).  evidence(asthma(3), false).
query(smokes(X)) :- person(X).
query(asthma(X)) :- person(X).
"""


def grid(size):
    """Whether opposite corners connect, when each link works both ways or not at all."""
    cells = [(x, y) for x in range(1, size + 1) for y in range(1, size + 1)]
    links = [((x, y), to) for x, y in cells for to in [(x + 1, y), (x, y + 1)] if to in cells]
    facts = ["0.6::link(n_{}_{}, n_{}_{}).".format(*a, *b) for a, b in links]
    return "\n".join([*facts, GRID, f"query(reached(n_{size}_{size}))."])


def smokers(size):
    """Each person after the second makes friends with two earlier ones, the popular more often."""
    rng, pairs = random.Random(0), [(1, 2)]
    for person in range(3, size + 1):
        ends, friends = [end for pair in pairs for end in pair], set()
        while len(friends) < 2:
            friends.add(rng.choice(ends))
        pairs += [(friend, person) for friend in sorted(friends)]
    facts = [f"friend({a}, {b}).  friend({b}, {a})." for a, b in pairs]
    return "\n".join([*(f"person({at})." for at in range(1, size + 1)), *facts, SMOKERS])


def timed(command, options):
    """The seconds and the output of a process; no output if it passes the limit in CPU seconds."""

    def clock():
        return sum(os.times()[2:4]) if options.cpu else time.perf_counter()

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (options.limit, options.limit))

    settings = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    start = clock()
    done = subprocess.run(command, env=settings, stdout=subprocess.PIPE, preexec_fn=limit)
    if done.returncode < 0:
        return clock() - start, None
    done.check_returncode()
    return clock() - start, done.stdout.decode()


def compare(path, options):
    ours = [sys.executable, "-m", "nesy", "infer", path, "--format", "json"]
    theirs = [peers_python().with_name("problog"), path, "--knowledge", "sdd"]
    seconds, outputs = [], []
    for command in (ours, theirs):
        runs = [timed(command, options)]
        runs += [timed(command, options) for _ in range(4 * (runs[0][0] < 2))]
        seconds.append(median(each for each, _ in runs))
        outputs.append(runs[0][1])
    agreement = "stopped at the limit"
    if None not in outputs:
        found, lines = json.loads(outputs[0]), outputs[1].splitlines()
        expected = {key.strip(): float(p) for key, p in (line.split(":\t") for line in lines)}
        assert found.keys() == expected.keys(), found.keys() ^ expected.keys()
        agreement = f"{max(abs(found[key] - p) for key, p in expected.items()):.0e}"
    ratio = seconds[1] / seconds[0]
    print(f"{path.stem:<12}{seconds[0]:8.2f}{seconds[1]:9.2f}{ratio:8.1f}  {agreement}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    usual = ["alarm", "grid-5", "smokers-12", "smokers-13", "smokers-14"]
    parser.add_argument("programs", nargs="*", default=usual)
    parser.add_argument("--cpu", action="store_true", help="CPU seconds, for a busy machine")
    parser.add_argument("--limit", type=int, default=90, help="the CPU seconds of one process")
    options = parser.parse_args()
    print("program      nesy, s  ProbLog   ratio  largest difference")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.programs:
            kind, _, size = name.partition("-")
            path = Path(scratch, f"{name}.pl")
            writers = {"alarm": lambda _: ALARM, "grid": grid, "smokers": smokers}
            path.write_text(writers[kind](int(size or 0)))
            compare(path, options)


if __name__ == "__main__":
    main()
