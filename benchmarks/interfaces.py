"""Time each feature through Python, the command line and the REPL, on a small and a large input.

    python benchmarks/interfaces.py [--only targets query train ...] [--cpu]

Python is timed inside this process, with its imports done. The other two are whole processes, so
they include start-up, which the first rows show. All inputs are generated; nothing is downloaded.
"""

import argparse
import compileall
import os
import random
import resource
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import torch
from PIL import Image

import nesy
from nesy.cli.fitting import train
from nesy.induction.tabular.files import learn_file
from nesy.tables import read_table
from nesy.tables.examples import predict_table

SCRIPTS = Path(sysconfig.get_path("scripts"))
ROWS = 10_000
PATIENCE = 90  # seconds, after which a process is given up
FIT = """
import csv, nesy
rows = [(a, b, int(total)) for a, b, total in list(csv.reader(open("sums10000.csv")))[1:]]
nesy.load_kb("kb/addition.pl").bind("digit", nesy.LeNet(10)).fit("addition", rows, epochs=2, seed=0)
"""
clock = time.perf_counter


def cpu_clock():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(action, repeats=1):
    """The least time that `action` takes."""
    times = []
    for _ in range(repeats):
        started = clock()
        action()
        times.append(clock() - started)
    return min(times)


def process(program, *words, goal=""):
    """An action that runs a program of this environment, and refuses to time a failure."""

    def action():
        argv = [SCRIPTS / program, *map(str, words)]
        done = subprocess.run(argv, input=goal, capture_output=True, text=True, timeout=PATIENCE)
        if done.returncode or "ERROR" in done.stderr or done.stdout.startswith("false"):
            sys.exit(f"{argv} {goal} failed:\n{done.stdout[:500]}{done.stderr}")

    return action


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


def write_images():
    """scikit-learn's digits at 28x28, turned a little. Returns the label of each file."""
    images, labels = nesy.datasets.digits("train")
    rng, chosen = random.Random(0), []
    Path("img").mkdir()
    for number in range(2 * ROWS):
        at = rng.randrange(len(images))
        image = Image.fromarray(images[at].numpy()).resize((28, 28), Image.Resampling.BILINEAR)
        image.rotate(rng.uniform(-10, 10)).save(f"img/{number}.png", compress_level=1)
        chosen.append(int(labels[at]))
    for count in (100, 2_000, ROWS):
        pairs = [
            (f"img/{n}.png,img/{n + 1}.png", sum(chosen[n : n + 2])) for n in range(0, 2 * count, 2)
        ]
        write(f"sums{count}.csv", ["x,y,sum", *(f"{pair},{total}" for pair, total in pairs)])
        write(f"pairs{count}.csv", ["x,y", *(pair for pair, _ in pairs)])
    return chosen


def write_people(count):
    rng = random.Random(0)
    rows = [
        (f"p{n}", rng.randint(18, 90), rng.choice("abcde"), rng.choice("xy")) for n in range(count)
    ]
    lines = [
        f"{name},{age},{city},{job},{age > 60 and job == 'x'}" for name, age, city, job in rows
    ]
    return write(f"people{count}.csv", ["name,age,city,job,senior", *lines])


def asked(sources, goal):
    """The three ways to print every answer to `goal`."""
    return (
        lambda: list(nesy.load_kb(sources).query(goal)),
        process("nesy", "query", *sources, goal),
        process("nesy", "repl", *sources, goal=f"{goal}."),
    )


def query(_):
    for count in (10, 100_000):
        facts = write("edges.pl", (f"edge(n{n}, {n % 97})." for n in range(count)))
        yield f"{count:,} answers", *asked([facts], "edge(X, Y)")


def table(_):
    for count in (100, 100_000):
        yield f"{count:,} rows", *asked([write_people(count)], f"people{count}_age(p7, Age)")


def training(_):
    for count in (100, 2_000):
        name, out = f"sums{count}.csv", f"model{count}"

        def in_python(name=name, out=out):
            kb = nesy.load_kb("kb/addition.pl")
            train(kb, "addition", name, epochs=2, progress=False)
            kb.save(out)

        words = ["kb/addition.pl", name, "--predicate", "addition", "--out", out, "--epochs", 2]
        goal = f"fit(addition, '{name}', [epochs(2)]), save({out})."
        yield (
            f"{count:,} rows",
            in_python,
            process("nesy", "train", *words),
            process("nesy", "repl", "kb/addition.pl", goal=goal),
        )


def predict(_):
    for count in (100, ROWS):
        name = f"pairs{count}.csv"
        goal = f"pairs{count}(X, Y), addition(X, Y, Sum)."
        yield (
            f"{count:,} rows",
            lambda name=name: predict_rows(name),
            process("nesy", "predict", "model", name, "--predicate", "addition"),
            process("nesy", "repl", "model", name, goal=goal),
        )


def predict_rows(table):
    kb = nesy.load_kb("model")
    return predict_table(kb.program, kb.predict, "addition", read_table(table))


def sums(labels):
    """A true sum of two numbers, of one digit and of twenty."""
    for length in (1, 20):
        parts = [range(length), range(length, 2 * length)]
        total = sum(int("".join(str(labels[n]) for n in part)) for part in parts)
        xs, ys = ([f"img/{n}.png" for n in part] for part in parts)
        yield f"{2 * length} images", f"long_addition({xs}, {ys}, {total})"


def probability(labels):
    for size, goal in sums(labels):
        yield (
            size,
            lambda goal=goal: nesy.load_kb("model").probability(goal),
            process("nesy", "query", "model", goal, "--probability"),
            process("nesy", "repl", "model", goal=f"probability({goal}, P)."),
        )


def abduce(labels):
    for size, goal in sums(labels):
        yield (
            size,
            lambda goal=goal: next(nesy.load_kb("model").abduce(goal)),
            process("nesy", "query", "model", goal, "--abduce", "--limit", 1),
            process("nesy", "repl", "model", goal=f"once(abduce({goal}, Labels))."),
        )


def explain(_):
    for count in (3, 1_000):
        rules = ["path(X, X).", "path(X, Z) :- edge(X, Y), path(Y, Z)."]
        chain = write("chain.pl", [*rules, *(f"edge({n}, {n + 1})." for n in range(count))])
        goal = f"path(0, {count})"
        yield (
            f"{count:,} steps",
            lambda chain=chain, goal=goal: str(nesy.load_kb(chain).explain(goal)),
            process("nesy", "explain", chain, goal),
            process("nesy", "repl", chain, goal=f"why({goal})."),
        )


def learn(_):
    for count in (100, 10_000):
        name, view = write_people(count), f"people{count}"
        program = write(
            "senior.pl",
            [
                ":- modeh(1, senior(+person)).",
                f":- modeb(1, {view}_age(+person, -age)).",
                *(f":- modeb(1, {view}_{each}(+person, #{each}))." for each in ("city", "job")),
                f"pos(senior(P)) :- {view}_senior(P, true).",
                f"neg(senior(P)) :- {view}_senior(P, false).",
            ],
        )
        yield (
            f"{count:,} rows",
            lambda name=name: learn_file(Path(name), "senior"),
            process("nesy", "learn", name, "--target", "senior"),
            process("nesy", "repl", name, program, goal="learn."),
        )


def infer(_):
    for count in (5, 500):
        lines = ["0.6::wet(0).", "0.7::wet(T) :- T > 0, S is T - 1, wet(S)."]
        lines += ["0.2::wet(T) :- T > 0, S is T - 1, \\+ wet(S).", "0.9::umbrella(T) :- wet(T)."]
        lines += [f"evidence(umbrella({day}))." for day in range(0, count, 3)]
        days = write("days.pl", [*lines, f"query(wet({count}))."])
        yield (
            f"{count} days of a Markov chain",
            lambda days=days: nesy.load_kb(days).infer(),
            process("nesy", "infer", days),
            process("nesy", "repl", days, goal="infer."),
        )


def recursion(_):
    for count in (20, 2_000):
        rng = random.Random(0)
        lists = [rng.choices(range(50), k=rng.randint(1, 9)) for _ in range(count)]
        lines = [":- modeh(1, final(+list, -item)).", ":- modeb(1, final(+list, -item))."]
        lines += [":- modeb(1, head(+list, -item)).", ":- modeb(1, tail(+list, -list))."]
        lines += [":- modeb(1, empty(+list)).", "head([H|_], H).", "tail([_|T], T).", "empty([])."]
        lines += [f"pos(final({each}, {each[-1]}))." for each in lists]
        lines += [f"neg(final({each}, {each[0]}))." for each in lists if each[0] != each[-1]]
        task = write("final.pl", lines)
        yield (
            f"{count:,} lists",
            lambda task=task: nesy.load_kb(task).learn(),
            process("nesy", "learn", task),
            process("nesy", "repl", task, goal="learn."),
        )


def write_news(count):
    return write("news.txt", (f"The police arrested {n + 2} journalists." for n in range(count)))


def events(_):
    for count in (1, 5_000):
        text = write_news(count)
        yield (
            f"{count:,} sentence(s)",
            lambda text=text: list(nesy.events(Path(text))),
            process("nesy", "events", text),
            None,
        )


def ask(_):
    text, question = write_news(500), "Who did the police detain?"
    yield (
        "500 sentences",
        lambda: nesy.ask(Path(text), question),
        process("nesy", "ask", text, question),
        None,
    )


def parse(_):
    for count in (1, 500):
        text = write_news(count)
        yield (
            f"{count} sentence(s)",
            lambda text=text: nesy.parse(Path(text)),
            process("nesy", "parse", text),
            None,
        )


def report(_):
    yield (
        "one model",
        lambda: nesy.load_kb("model").report("page.html"),
        process("nesy", "report", "model"),
        None,
    )


def targets():
    """Yields what is measured, the figure and its target."""
    small = write("small.pl", ["parent(tom, bob).", "parent(bob, ann)."])
    starts = {
        "nesy --help": process("nesy", "--help"),
        "nesy query, logical": process("nesy", "query", small, "parent(tom, X)"),
        "nesy repl, to the end of no input": process("nesy", "repl", small),
    }
    for name, action in starts.items():
        yield name, f"{seconds(action, 5):.3f} s", "0.3 s"
    yield (
        "python -c 'import torch'",
        f"{seconds(process('python', '-c', 'import torch')):.2f} s",
        "",
    )

    facts = write("million.pl", (f"edge(n{n}, {n % 97})." for n in range(1_000_000)))
    bare = seconds(process("swipl", "-g", "halt", facts))
    yield (
        "a million facts, against swipl",
        *ratio(seconds(process("nesy", "query", facts, "true")), bare, 1.2),
    )

    kb = nesy.load_kb(small)
    many = seconds(lambda: [list(kb.query("parent(tom, X)")) for _ in range(5_000)], 3)
    yield "a small kb.query", f"{many / 5_000 * 1e6:.1f} µs", "30 µs"

    images, network = torch.rand(2 * ROWS, 1, 28, 28), nesy.LeNet(10).eval()
    rows = list(zip(images[:ROWS], images[ROWS:], strict=True))
    kb = nesy.load_kb("kb/addition.pl").bind("digit", network)
    with torch.no_grad():
        own = seconds(lambda: [network(batch) for batch in images.split(256)], 3)
    yield (
        "kb.predict on 10,000 rows, against LeNet",
        *ratio(seconds(lambda: kb.predict("addition", rows), 3), own, 1.5),
    )

    words = ["kb/addition.pl", f"sums{ROWS}.csv", "--predicate", "addition", "--out", "model"]
    trained = seconds(process("nesy", "train", *words, "--epochs", 2))
    yield (
        "nesy train, against a script of kb.fit",
        *ratio(trained, seconds(process("python", "-c", FIT)), 1.5),
    )


def cell(way):
    try:
        return f"{seconds(way):.3f} s" if way else ""
    except subprocess.TimeoutExpired:
        return f"over {PATIENCE} s"


def ratio(ours, theirs, target):
    return f"{ours / theirs:.2f}x ({ours:.2f} s / {theirs:.2f} s)", f"{target}x"


FEATURES = [query, table, training, predict, probability, abduce, explain, infer, learn, recursion]
FEATURES += [events, ask, parse, report]


def main():
    global clock
    names = ["targets", *(feature.__name__ for feature in FEATURES)]
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    clock = cpu_clock if options.cpu else clock
    compileall.compile_dir(Path(nesy.__file__).parent, quiet=1)  # as an install does
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        labels = write_images()
        if "targets" in options.only:
            print("| What | Measured | Target |\n|---|---|---|")
            for row in targets():
                print(f"| {' | '.join(row)} |", flush=True)
        else:
            kb = nesy.load_kb("kb/addition.pl")
            train(kb, "addition", "sums100.csv", epochs=1, progress=False)
            kb.save("model")
        print("\n| Feature | Input | Python | Command line | REPL |\n|---|---|---|---|---|")
        for feature in (each for each in FEATURES if each.__name__ in options.only):
            for size, *ways in feature(labels):
                times = map(cell, ways)
                print(f"| {feature.__name__} | {size} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
