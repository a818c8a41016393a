"""Recursive programs and invented predicates: time, and accuracy on new inputs.

    python benchmarks/recursion.py [--seed 0] [TASK ...]                   Popper's nine tasks
    python benchmarks/recursion.py --textbook SET [--no-modes] [TASK ...]  first, second or third

Each of Popper's tasks runs in a fresh process, so start-up counts, and bare swipl judges the
export. Popper's figures are from an earlier run of Popper 5.0.0, with a 60 s limit. A textbook
task has up to 20 positives and 20 negatives of size 8, and is tested on inputs of size 14.
"""

import argparse
import random
import re
import tempfile
import time
from pathlib import Path

from recursion_further import SECOND, THIRD
from recursion_tasks import FIRST
from rules import run

from nesy import NesyError, Term
from nesy.datasets import ilp_task
from nesy.induction import learn
from nesy.prolog import Program

SETS = {"first": FIRST, "second": SECOND, "third": THIRD}


def numbers(rng, longest=40, highest=100):
    return [rng.randint(1, highest) for _ in range(rng.randint(1, longest))]


def length(rng):
    row = numbers(rng, 8)
    return [((row, n), n == len(row)) for n in range(10)]


def robot(rng):
    x, y = rng.randint(1, 100), rng.randint(1, 99)
    ends = [(x, 100), (x, rng.randint(y, 99)), (x % 100 + 1, 100)]
    return [((Term("w", x, y), Term("w", *end)), end == (x, 100)) for end in ends]


def drop_k(rng):
    row = numbers(rng)
    k = rng.randint(1, len(row))
    return [((row, k, row[n:]), n == k) for n in range(len(row) + 1) if abs(n - k) < 2]


def drop_last(rng):
    row = numbers(rng)
    return [((row, other), other == row[:-1]) for other in (row[:-1], row, row[1:], row[:-2])]


def ascending(rng):
    row = sorted(numbers(rng))
    rows = [row, [*row, rng.randint(1, 100)], rng.sample(row, len(row))]
    return [((each,), each == sorted(each)) for each in rows]


def contains(rng):
    row = numbers(rng, highest=40)
    return [((row,), 6 in row or 9 in row)]


def evens(rng):
    row = numbers(rng, 12, 10)
    kept = [each for each in row if each % 2 == 0]
    return [((row, other), other == kept) for other in (kept, row, kept[1:], kept[::-1])]


def grandparents(rng):
    facts = (ilp_task("kinship-pi", "recursive") / "bk.pl").read_text()
    parents = set(re.findall(r"\((\w+),(\w+)\)", facts))
    people = sorted({person for pair in parents for person in pair})
    a, b = rng.choices(people, k=2)
    return [((a, b), any({(a, c), (c, b)} <= parents for c in people))]


POPPER = {  # new examples, seconds
    "kinship-pi": (grandparents, 5.7),
    "synthesis-length": (length, 0.7),
    "robots-recursion": (robot, 2.5),
    "synthesis-dropk": (drop_k, 1.6),
    "synthesis-droplast": (drop_last, 10.3),
    "synthesis-sorted": (ascending, 21.0),
    "synthesis-contains": (contains, 63.8),
    "synthesis-filter": (evens, 60.8),
    "noisy-dropk-20": (drop_k, 60.7),
}


def popper(name, seed):
    rng, functor = random.Random(seed), "grandparent" if name == "kinship-pi" else "f"
    examples = [each for _ in range(200) for each in POPPER[name][0](rng)]
    lines = [f"{Term('pos' if true else 'neg', Term(functor, *row))}.\n" for row, true in examples]
    with tempfile.TemporaryDirectory() as scratch:
        (test := Path(scratch, "test.pl")).write_text("".join(lines))
        done = run(ilp_task(name, "recursive"), test, seed)
    return done.accuracy, done.cpu


def textbook(task, seed, modes):
    rng, program = random.Random(seed), Program()
    program.load_text(task.background, "background.pl")
    pos, neg = task.training(rng)
    options = {"modes": task.modes, **task.options} if modes and task.moded else {}
    start = time.process_time()
    try:
        theory = learn(program, task.target, pos=pos, neg=neg, seed=seed, **options)
    except NesyError as error:
        return 0, time.process_time() - start, f"{error}\n"
    seconds = time.process_time() - start
    return 100 * task.accuracy(theory, rng), seconds, theory.text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--textbook", choices=SETS)
    parser.add_argument("--rules", action="store_true", help="print each textbook program")
    parser.add_argument("--no-modes", action="store_true")
    args, results = parser.parse_args(), []
    print(f"{'':32}accuracy  CPU s{'  Popper s' * (not args.textbook)}")
    for name in args.tasks or SETS.get(args.textbook, POPPER):
        if args.textbook:
            *result, text = textbook(SETS[args.textbook][name], args.seed, not args.no_modes)
            results.append(result)
            print(text * args.rules, end="")
        else:
            results.append(popper(name, args.seed))
        peer = "" if args.textbook else f"{POPPER[name][1]:10.1f}"
        print("{:32}{:8.1f}{:7.1f}".format(name, *results[-1]) + peer, flush=True)
    solved, seconds = sum(each == 100 for each, _ in results), sum(each for _, each in results)
    print(f"Solved {solved} of {len(results)} in {seconds:.1f} CPU s.")


if __name__ == "__main__":
    main()
