"""The human-rights pipeline on PLV, from the raw sentences: the marked entities are never used.

    python benchmarks/plv.py [--runs 10] [--no-baselines] [--validate] [--save kb/severity.pl]

The paper's own sentences are not public, so PLV stands in for them.
"""

import argparse
import functools
import random
import re
import statistics
import time

from sklearn.metrics import accuracy_score, f1_score

import nesy
from nesy.datasets import plv
from nesy.files import bundled

TASKS = ("suppress", "severe")
TARGETS = {"suppress": "conflict", "severe": "severe"}
MEASURES = r"dozens|scores|hundreds|thousands|one|some|number|group|handful|[\d,]+"
TAILS = (
    r"of|in|on|at|to|for|from|by|with|and|or|who|that|which|against|near|between|along|loyal"
    r"|(?:\w+ed|run|known|made) (?:by|in|on|to|with|of|as)"
)


def head_word(phrase):
    """The last word before any preposition, comma or clause, past "dozens of" and the like."""
    text = re.sub(r"\(.*?(\)|$)|['’ʼ]s?(?!\w)", " ", phrase.lower())
    text = re.sub(r"^\W*(in|on|at|around|about|over|at least) ", "", text)
    text = re.sub(rf"^.{{0,20}}?\b({MEASURES}) of ", "", text)
    text = re.split(rf", | (?:{TAILS}) ", text)[0]
    return "".join(re.findall(r"\w+(?:[.-]\w+)*", text)[-1:])


@functools.cache
def facts(*sentences):
    return nesy.parse({str(number): text for number, text in enumerate(sentences)}).facts


def read(rows):
    """A knowledge base with the facts of the rows, and the main event of each."""
    kb = nesy.load_kb(bundled("kb/rights.pl"))
    kb.add(facts(*(row.sentence for row in rows)))
    main = {found["File"]: found["Event"] for found in kb.query("main_event(File, Event)")}
    return kb, [main.get(str(number), f"unread_{number}") for number in range(len(rows))]


def learn(kb, events, rows, task, seed, **options):
    sides = {True: [], False: []}
    for event, row in zip(events, rows, strict=True):
        sides[getattr(row, task)].append((event,))
    modes = [mode for mode, _ in kb.program.declarations("modeb")]
    name = TARGETS[task]
    modes.append(f"modeh(1, {name}(+event))")
    return kb.learn(
        f"{name}/1", pos=sides[True], neg=sides[False], modes=modes, seed=seed, **options
    )


def horn_clauses(train, test, **options):
    """Predict by the theory's exported text, loaded beside the facts of the test rows alone."""
    (train_kb, train_events), (test_kb, test_events) = read(train), read(test)

    def predict(task, seed):
        theory = learn(train_kb, train_events, train, task, seed, **options)
        test_kb.program.define(theory.target, theory.text)
        return [any(True for _ in test_kb.query(f"{TARGETS[task]}(E)", E=e)) for e in test_events]

    return predict


def grammar_alone(test):
    """No learning: the relation by valence, and violence or coercion that happened."""
    kb, events = read(test)
    goals = {
        "suppress": "relation(E, suppress)",
        "severe": "happened(E), ( kind(E, violence) ; kind(E, coercion) )",
    }
    return lambda task, _: [any(True for _ in kb.query(goals[task], E=e)) for e in events]


def report_entities(rows):
    kb, events = read(rows)
    found = [next(kb.query("event(E, _, A, R)", E=e), {}) for e in events]
    print(f"Sentences with no event: {found.count({})} of {len(rows)}")
    for event, each in zip(events, found, strict=True):
        vague = each.get("R") == "unknown" and next(kb.query("place(E, P)", E=event), None)
        each["P"] = vague["P"] if vague else each.get("R", "")
    for name, key in (("actor", "A"), ("recipient", "R"), ("recipient", "P")):
        pairs = [
            (head_word(getattr(row, name)), f.get(key, ""))
            for row, f in zip(rows, found, strict=True)
        ]
        same = statistics.mean(gold == head_word(ours) for gold, ours in pairs)
        within = statistics.mean(
            gold in re.findall(r"\w+(?:[.-]\w+)*", ours) for gold, ours in pairs
        )
        label = "  or place" if key == "P" else name
        print(f"{label:<10} same head word {same:.1%}; holds the marked head word {within:.1%}")


def report_scores(name, predict, test, runs):
    start, cells = time.process_time(), []
    for task in TASKS:
        truth = [getattr(row, task) for row in test]
        guesses = [predict(task, seed) for seed in range(runs)]
        for measure in (accuracy_score, lambda *pair: f1_score(*pair, average="macro")):
            scores = [measure(truth, guess) for guess in guesses]
            cells.append(f"{statistics.mean(scores):.3f} ±{statistics.pstdev(scores):.3f}")
    print(f"{name:<28}{runs:>5}  {'  '.join(cells)}{time.process_time() - start:>7.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--no-baselines", action="store_true")
    parser.add_argument(
        "--validate", action="store_true", help="test on a third of the training rows"
    )
    parser.add_argument("--save", metavar="FILE", help="only write the severity theory of seed 0")
    options = parser.parse_args()
    train = plv("train")
    if options.save:
        return learn(*read(train), train, "severe", seed=0).save(options.save)
    if options.validate:
        random.Random(0).shuffle(train)
    train, test = (train[:700], train[700:]) if options.validate else (train, plv("test"))

    report_entities(test)
    print(f"\n{'':<35}{'support or suppress':<28}severe or other")
    print(f"{'':<28}{'runs':>5}  {'accuracy      macro-F1      ' * 2}CPU s")
    report_scores("Relational TM, Horn clauses", horn_clauses(train, test), test, options.runs)
    report_scores("  with ground entities", horn_clauses(train, test, ground=True), test, 1)
    report_scores("  the grammar, no learning", grammar_alone(test), test, 1)
    if not options.no_baselines:
        from plv_baselines import BASELINES

        for name, baseline in BASELINES.items():
            runs = 1 if name.startswith("TF-IDF") else options.runs
            report_scores(name, lambda *job, fit=baseline: fit(train, test, *job), test, runs)
    return None


if __name__ == "__main__":
    main()
