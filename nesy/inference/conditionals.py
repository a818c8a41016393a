"""Estimates of many answers at once, each as a share of the worlds that agree with the evidence.

The bounds come from independent worlds with the evidence: those of a plain sample or, if it has
few, worlds drawn from the circuit of the evidence or of its rarest parts. Failing both, guided
worlds give the value alone.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from nesy import limits
from nesy.inference.circuits import Circuit, Layers
from nesy.inference.compiler import Oversized
from nesy.inference.estimates import ENOUGH, Estimator, Worlds, interval
from nesy.inference.evidence import conjunction
from nesy.inference.formula import TooLarge
from nesy.inference.goals import answer_key
from nesy.inference.requests import ANY
from nesy.inference.results import Probability
from nesy.inference.sampling import drawn
from nesy.terms import Term, Var

FAILURES = 8  # parts of a question that are too large alone, at seconds each, before giving up
_RUNS = 256  # in Prolog between two looks at the clock
_AGREES = answer_key([[]])


def shares(
    joint: Estimator, given: Sequence[Any]
) -> tuple[list[tuple[list[Any], Probability]], Probability] | None:
    """Each answer of queries `together` that was met, and the estimate for any other.

    None if the evidence is impossible.
    """
    hits, tried = _hits(joint)
    masses, count, how = hits, tried, f"{tried:,} sampled worlds"
    evidence = joint.goal.about(conjunction(given)) if given else None
    if evidence is not None:
        count = round(hits[_AGREES])
        how = f"the {count:,} of {how} that agree with the evidence"
    if evidence is not None and count < tried / 2:
        compiled = joint.compiler.compile(evidence.pattern, ANY, joint.deadline)
        exact = isinstance(compiled, Circuit)
        if guide := compiled if isinstance(compiled, Circuit) else _rarest_parts(joint, given):
            layers, weights = Layers([guide], joint.calls.width), joint.weights(guide.slots)
            [paths] = layers.draw(weights, np.random.default_rng(joint.seed + 1), tried)
            if not len(paths.labels):
                return None
            guided, _ = _hits(joint, Worlds(guide.slots, paths.labels, [], np.zeros(tried)))
            if exact or guided[_AGREES] > count:
                masses, hits, count = guided, guided, round(guided[_AGREES])
                how = f"{count:,} worlds drawn from the evidence"
        if isinstance(compiled, Oversized) and count < ENOUGH:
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


def _rarest_parts(joint: Estimator, given: Sequence[Any]) -> Circuit | None:
    """The circuit of as much of the evidence as fits. The rest then rejects fewer worlds."""

    def compiled(parts: Sequence[Any]) -> Circuit | None:
        pattern = joint.goal.about(conjunction(parts)).pattern
        found = joint.compiler.compile(pattern, ANY, joint.deadline, thorough=False)
        return found if isinstance(found, Circuit) else None

    totals: dict[int, float] = {}
    for at, part in enumerate(given if len(given) > 1 else ()):
        if circuit := compiled([part]):
            [totals[at]] = Layers([circuit], joint.calls.width).totals(joint.weights(circuit.slots))
        elif at + 1 - len(totals) == FAILURES:
            break
    rarest = [given[at] for at in sorted(totals, key=totals.__getitem__)]
    while rarest and not (circuit := compiled(rarest)):
        rarest = rarest[: len(rarest) // 2]
    return circuit if rarest else None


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
            hits[answer_key(values)] += total
        return hits, count
    if given is None:
        sample, count = joint.sample_by_runs(count)
        for values in sample.answers:
            hits[answer_key(values)] += 1
        return hits, count
    pattern, generator = joint.goal.pattern, np.random.default_rng(joint.seed)
    every = joint.goal.about(Term("findall", pattern.variables, pattern.term, Var("All")))
    prior = drawn(joint.weights(given.slots), count, generator)
    labels = np.where(given.labels < 0, prior, given.labels)
    for start in range(0, count, _RUNS):
        joint.deadline.left()
        *_, outcomes = joint.run(every, [*given.slots], labels[start : start + _RUNS], generator)
        for outcome, weight in zip(outcomes, worth[start:], strict=False):
            for answer in {answer_key(values) for values in outcome[0][-1]}:
                hits[answer] += weight
    return hits, count
