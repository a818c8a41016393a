"""Estimates of many answers at once, each as a share of the worlds that agree with the evidence.

The bounds come from independent worlds with the evidence: those of a plain sample or, if it has
few, worlds drawn from the evidence's own circuit. Failing both, guided worlds give the value alone.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from nesy import limits
from nesy.inference.circuits import Circuit, Layers
from nesy.inference.estimates import ENOUGH, Estimator, Worlds, interval
from nesy.inference.formula import TooLarge
from nesy.inference.goals import Goal
from nesy.inference.requests import ANY
from nesy.inference.results import Probability
from nesy.inference.sampling import drawn
from nesy.terms import Term, Var

_RUNS = 256  # in Prolog between two looks at the clock
_AGREES = Term("answer", [])


def shares(
    joint: Estimator, evidence: Goal | None
) -> tuple[list[tuple[list[Any], Probability]], Probability] | None:
    """Each answer of queries `together` that was met, and the estimate for any other.

    None if the evidence is impossible.
    """
    hits, tried = _hits(joint)
    masses, count, how = hits, tried, f"{tried:,} sampled worlds"
    if evidence is not None:
        count = round(hits[_AGREES])
        how = f"the {count:,} of {how} that agree with the evidence"
    if evidence is not None and count < tried / 2:
        compiled = joint.compiler.compile(evidence.pattern, ANY, joint.deadline)
        if isinstance(compiled, Circuit):
            layers, weights = Layers([compiled], joint.calls.width), joint.weights(compiled.slots)
            [paths] = layers.draw(weights, np.random.default_rng(joint.seed + 1), tried)
            if not len(paths.labels):
                return None
            hits, count = _hits(joint, Worlds(compiled.slots, paths.labels, [], np.zeros(tried)))
            masses, how = hits, f"{count:,} worlds drawn from the evidence"
        elif count < ENOUGH:
            alone = replace(joint, goal=evidence, oversized=compiled, wanted=ANY)
            sample, size = alone.sample()
            worlds, _ = alone.refined(sample, size)
            if not count and not worlds.answers:
                raise alone.refusal()
            if not count or (worlds.answers and worlds is not sample):
                masses, _ = _hits(joint, worlds)
                how = f"worlds that were sought for the evidence, within the bounds of {how}"
    method, whole = joint.method(how), count if evidence is None else masses[_AGREES]

    def estimate(answer: Term) -> Probability:
        low, high = interval(round(hits[answer]), count)
        return Probability(min(max(masses[answer] / whole, low), high), (low, high), method)

    met = [answer for answer in {**hits, **masses} if hits[answer] or masses[answer]]
    return [([*answer.args], estimate(answer)) for answer in met], estimate(Term("other"))


def _hits(joint: Estimator, given: Worlds | None = None) -> tuple[defaultdict[Term, float], int]:
    """How many of some worlds give each answer, and of how many: drawn ones, or `given`.

    Each of those counts by its mass, the heaviest as one. The labels that it lacks are drawn.
    """
    hits = defaultdict[Term, float](float)
    count = limits.SAMPLES if given is None else len(given.labels)
    worth = np.ones(count) if given is None else np.exp(given.masses - given.masses.max())
    with suppress(TooLarge):
        samples = joint.samples(count)
        if given is not None:
            samples.fix(given.slots, given.labels)
        totals = [float(worth @ holds) for holds in samples.holds()]
        for (_, values), total in zip(joint.oversized.answers or (), totals, strict=True):
            hits[Term("answer", *values)] += total
        return hits, count
    if given is None:
        sample, count = joint.sample_by_runs(count)
        for values in sample.answers:
            hits[Term("answer", *values)] += 1
        return hits, count
    pattern, generator = joint.goal.pattern, np.random.default_rng(joint.seed)
    every = joint.goal.about(Term("findall", pattern.variables, pattern.term, Var("All")))
    prior = drawn(joint.weights(given.slots), count, generator)
    labels = np.where(given.labels < 0, prior, given.labels)
    for start in range(0, count, _RUNS):
        joint.deadline.left()
        *_, outcomes = joint.run(every, [*given.slots], labels[start : start + _RUNS], generator)
        for outcome, weight in zip(outcomes, worth[start:], strict=False):
            for answer in {Term("answer", *values) for values in outcome[0][-1]}:
                hits[answer] += weight
    return hits, count
