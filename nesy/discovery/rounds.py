"""Learning a rule and the perception beneath it from true and false examples, by turns.

A network can be bent to fit a wrong rule, which would confirm that rule. So a rule is chosen on
examples that the networks have not trained on, and each rule trains the same networks afresh.
"""

import math
import re
import warnings
from collections.abc import Collection, Iterator
from typing import Any

from nesy.discovery.discoverer import Discoverer, Discovery
from nesy.discovery.likelihood import Likelihood
from nesy.discovery.readings import Readings
from nesy.discovery.selection import Candidates
from nesy.discovery.split import split_examples
from nesy.discovery.states import restore, state_of
from nesy.induction import Theory
from nesy.induction.examples import Tuples
from nesy.inference.goals import Example
from nesy.training.history import ConvergenceWarning

_SELF_TRAINING = 0.2, 0.4, 0.6, 0.8  # the shares of the readings that are taken as labels, in turn
_ANCHORS = 0.25  # the share that keeps each label's meaning while a rule is trained through
_SKEW = 4  # how many times fewer of one class a proposal is learned from
_BRIEF = 12_000  # examples that a brief fit sees
_NEGATION = re.compile(r"\\[+=]")


def discover_rule(
    discoverer: Discoverer, pos: Tuples, neg: Tuples, inputs: Collection[int]
) -> Discovery:
    """Choose the likeliest rule and train the networks through it, until the rule stands."""
    reasoner, sources = discoverer.reasoner, discoverer.reasoner.sources
    seen, held, notes = split_examples(discoverer, pos, neg)
    for note in notes:
        discoverer.say(note)
    unseen = everything = [*seen[0], *held[0]], [*seen[1], *held[1]]
    readings, first = _self_trained(discoverer, *everything)
    start = state_of(sources)
    training = discoverer.examples(*seen) + readings.pseudo_labels(_ANCHORS)

    candidates = Candidates(reasoner.compiler.program, discoverer.target, inputs)
    rule, stale = None, 0
    while True:
        for theory in _proposals(discoverer, *unseen):
            candidates.add(theory)
        best = candidates.best(Likelihood(reasoner, discoverer.examples(*unseen)), rule, *unseen)
        if best is None:
            return discoverer.found(first.rescored(*held) if first.clauses else first)
        stale = stale + 1 if best == rule else 0
        if not stale:
            rule = best  # on too few examples, a short rule would beat a right one
            unseen = held if candidates.can_judge(rule, sum(map(len, held))) else unseen
            restore(sources, start)
            # The default would rename the labels to suit a wrong rule, and so confirm it.
            _fit_briefly(discoverer, training, consistency="soft")
            scored = candidates.theory(rule, *held)
        if not discoverer.end_round(scored) or stale == discoverer.patience:
            break
    discoverer.fit(discoverer.examples(*everything) + readings.pseudo_labels(_SELF_TRAINING[-1]))
    return discoverer.found(scored)


def _self_trained(discoverer: Discoverer, pos: Tuples, neg: Tuples) -> tuple[Readings, Theory]:
    """Make the networks as good as they can be with no rule. A first search finds the percepts."""
    sources, readings = discoverer.reasoner.sources, Readings(discoverer.reasoner)
    untrained = state_of(sources)
    discoverer.fit_labelled()
    with readings.recording():
        first = discoverer.learn(pos, neg, negation=False)
    for share in _SELF_TRAINING:
        if sure := readings.pseudo_labels(share):
            restore(sources, untrained)  # a network has nothing to learn from itself
            _fit_briefly(discoverer, sure)
    return readings, first


def _proposals(discoverer: Discoverer, pos: Tuples, neg: Tuples) -> Iterator[Theory]:
    """With few positives the clauses are precise, and with few negatives they are general."""
    fewer = (rows[: math.ceil(len(rows) / _SKEW)] for rows in (pos, neg))
    for rows in (pos, neg), (next(fewer), neg), (pos, next(fewer)):
        yield (theory := discoverer.learn(*rows))
        if _NEGATION.search(theory.text):  # it may stand for a label and those it is mistaken for
            yield discoverer.learn(*rows, negation=False)


def _fit_briefly(discoverer: Discoverer, examples: list[Example], **options: Any) -> None:
    epochs = discoverer.epochs or min(15, math.ceil(_BRIEF / len(examples)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        discoverer.fit(examples, epochs=epochs, **options)
