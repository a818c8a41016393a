"""Theft sentencing: abduction with the full and with part of the rules, beside its baselines.

F1 is micro-averaged over (sentence, tag) pairs, without `tool`, from the network's own output. MAE
is that of the term computed from the predicted elements. Part of the rules is the law without the
cue words. Needs NESY_DATA and the extra `encoders`.
"""

import argparse
import copy
import random
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

import torch

import nesy
from nesy import Percept, datasets

sys.path.insert(0, str(Path(__file__).parents[1] / "examples"))
from theft import labelled, network, ordered, unlabelled

LAW, CUES = nesy.bundled("kb/theft.pl"), nesy.bundled("kb/theft_cues.pl")
EPOCHS = 4


def trained(net, examples, seed, files=(LAW,), epochs=EPOCHS):
    """A knowledge base with a copy of `net` trained on `examples`."""
    kb = nesy.load_kb(*files, networks={"tag": copy.deepcopy(net)})
    kb.fit(examples, epochs=epochs, seed=seed, progress=False)
    return kb


def start_epochs(known):
    """For training from nothing: about 500 steps."""
    return max(6, 1200 // len(known))


def tagger(kb):
    return lambda case: kb.predict("annotated", [Percept(s.text) for s in case.sentences])


def relabelled(case, tags):
    """`case` with other tags on its sentences; None leaves a sentence out."""
    pairs = [(s, each) for s, each in zip(case.sentences, tags, strict=True) if each is not None]
    sentences = [sentence._replace(tags=each) for sentence, each in pairs]
    return case._replace(sentences=sentences, elements={t for _, each in pairs for t in each})


def scores(kb, tag, cases):
    """F1 and MAE of the tags that `tag(case)` gives."""
    right = wrong = 0
    errors = []
    for case in cases:
        guessed = relabelled(case, tag(case))
        for truth, guess in zip(case.sentences, guessed.sentences, strict=True):
            true, found = set(truth.tags) - {"tool"}, set(guess.tags) - {"tool"}
            right, wrong = right + len(true & found), wrong + len(true ^ found)
        [months] = kb.predict("term", [(case.amount, ordered(guessed.elements))])
        errors.append(abs(months - case.months))
    return 2 * right / (2 * right + wrong), statistics.mean(errors)


def tri_training(known, unknown, seed):
    """Zhou and Li (2005), one round: each of three learns from what the other two agree on."""
    rng = random.Random(seed)
    samples = [rng.choices(known, k=len(known)) for _ in range(3)]
    first = [
        trained(network(), labelled(sample), seed, epochs=start_epochs(known)) for sample in samples
    ]
    said = [[tagger(kb)(case) for case in unknown] for kb in first]
    final = []
    for own, kb in enumerate(first):
        agreed = [
            relabelled(case, [x if x == y else None for x, y in zip(a, b, strict=True)])
            for case, a, b in zip(unknown, said[own - 1], said[own - 2], strict=True)
        ]
        final.append(
            trained(kb.sources["tag"].model.network, labelled(known + agreed), seed, epochs=2)
        )

    def vote(case):
        opinions = zip(*(tagger(kb)(case) for kb in final), strict=True)
        return [ordered([t for t in a + b + c if (a + b + c).count(t) > 1]) for a, b, c in opinions]

    return final[0], vote


def methods(known, unknown, seed):
    """Each method's name, its knowledge base and its tagger."""
    torch.manual_seed(seed)
    alone = trained(network(), labelled(known), seed, epochs=start_epochs(known))
    start = alone.sources["tag"].model.network
    yield "labelled cases alone", alone, tagger(alone)
    guessed = [relabelled(case, tagger(alone)(case)) for case in unknown]
    pseudo = trained(start, labelled(known + guessed), seed)
    yield "pseudo-labelling", pseudo, tagger(pseudo)
    yield "tri-training", *tri_training(known, unknown, seed)
    for name, files in (("part of the rules", (LAW,)), ("full rules", (LAW, CUES))):
        kb = trained(start, labelled(known) + unlabelled(unknown), seed, files)
        yield f"abduction, {name}", kb, tagger(kb)

    def by_cues(case):
        goal = "all_elements(_All), include(states(Text), _All, Tags)"
        return [next(kb.query(goal, Text=s.text))["Tags"] for s in case.sentences]

    yield "cue words alone, no network", kb, by_cues


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--labels", type=int, nargs="+", default=[10, 50], choices=[10, 50])
    options = parser.parse_args()
    cases, test = datasets.theft("unlabelled"), datasets.theft("test")
    for share in options.labels:
        count = len(datasets.theft("labelled")) if share == 10 else len(cases) // 2
        found, started = defaultdict(list), time.process_time()
        for seed in range(options.seeds):
            for name, kb, tag in methods(cases[:count], cases[count:], seed):
                found[name].append(scores(kb, tag, test))
        print(f"{share}% labels, {options.seeds} seeds, {time.process_time() - started:.0f} CPU s")
        for name, runs in found.items():
            f1, mae = zip(*runs, strict=True)
            spread = f"({min(f1):.3f} to {max(f1):.3f})"
            print(
                f"  {name:30} F1 {statistics.mean(f1):.3f} {spread}  MAE {statistics.mean(mae):.3f}"
            )


if __name__ == "__main__":
    main()
