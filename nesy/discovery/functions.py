"""Learning a function of percepts, and the perception beneath it, from inputs with their results.

A wrong program seldom gives the very result that was observed. So the right one stands out even
while the networks misread many percepts, and no negative example is needed.
"""

from nesy.discovery.discoverer import Discoverer, Discovery
from nesy.errors import NesyError
from nesy.induction.examples import Tuples
from nesy.terms import subterms

_HELD = 150  # examples that programs are learned from and scored on, roughly


def discover_function(discoverer: Discoverer, pos: Tuples) -> Discovery:
    """Learn a program, and train the networks through it, until no better program is found.

    Programs are learned from the examples with the fewest percepts, which are most often read
    right. The networks never train on those, so they cannot confirm a wrong program there.
    """
    rows = sorted(pos, key=lambda row: sum(1 for _ in subterms(row)))
    if len(rows) < 4:
        raise NesyError("discover needs at least four examples.")
    smaller = rows[: len(rows) // 2]
    every = max(len(smaller) // min(_HELD, max(1, round(discoverer.validation * len(rows)))), 1)
    held = smaller[::every]
    seen = [row for at, row in enumerate(rows) if at % every or at >= len(smaller)]
    discoverer.fit_labelled()

    theory, stale = discoverer.learn(held, []), 0
    while theory.clauses and stale < discoverer.patience:
        if not stale:
            discoverer.fit(discoverer.examples(seen, []) + discoverer.given)
            theory = theory.rescored(held, [])
        if not discoverer.end_round(theory):
            break
        proposed = discoverer.learn(held, [])
        gain = proposed.score(held).accuracy - theory.training.accuracy
        theory = proposed if proposed.clauses and gain >= 0 else theory
        theory.install()
        stale = 0 if gain > 0 else stale + 1
    return discoverer.found(theory)
