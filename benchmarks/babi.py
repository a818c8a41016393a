"""Learn the answering rules of each bAbI task, all from the one background in kb/stories.pl.

    python benchmarks/babi.py [--tasks 1 2 3] [--seed 0] [--validate] [--rules]

A reply counts when its set of words is exactly the given one. Supporting lines are never read.
"""

import argparse
import time

import nesy
from nesy.datasets import babi
from nesy.files import bundled


def add_stories(kb, stories, prefix):
    """Add the facts of the stories, and return each question with the words of its answer."""
    texts = {f"{prefix}{number}": story.text for number, story in enumerate(stories)}
    facts = nesy.parse(texts, grammar="stories").facts
    kb.add(facts)
    questions = [fact.args[0] for fact in facts if fact.name == "asks"]
    answers = [words for story in stories for words in story.answers]
    return list(zip(questions, answers, strict=True))


def run(task, seed, validate):
    train = babi(task, "train")
    cut = len(train) * 4 // 5
    train, test = (train[:cut], train[cut:]) if validate else (train, babi(task, "test"))
    kb = nesy.load_kb(bundled("kb/stories.pl"))
    kb.add([nesy.Term("given", *pair) for pair in add_stories(kb, train, "train")])
    theory = kb.learn("answer/2", form="rules", seed=seed)
    right = [
        next(kb.query("reply(Q, Words)", Q=question))["Words"] == words
        for question, words in add_stories(kb, test, "test")
    ]
    kb.close()
    return sum(right) / len(right), theory


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, nargs="+", default=range(1, 21))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--validate", action="store_true", help="test on a fifth of the training set"
    )
    parser.add_argument("--rules", action="store_true", help="print the learned rules")
    options = parser.parse_args()
    passed = 0
    print("task  accuracy  clauses  CPU s")
    for task in options.tasks:
        start = time.process_time()
        accuracy, theory = run(task, options.seed, options.validate)
        passed += accuracy >= 0.95
        seconds = time.process_time() - start
        print(f"{task:>4}{accuracy:>10.1%}{len(theory.clauses):>9}{seconds:>7.0f}", flush=True)
        if options.rules:
            print(*(" ".join(clause.text.split()) for clause in theory.clauses), sep="\n")
    print(f"Tasks at 95% or more: {passed} of {len(options.tasks)}")


if __name__ == "__main__":
    main()
