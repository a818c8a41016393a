"""Pseudo-labels: a network's own surest readings as examples.

They hold in place the labels that no rule mentions, which would otherwise drift into one another.
"""

import heapq
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from nesy.inference.goals import Example
from nesy.inference.reasoner import Reasoner
from nesy.perception.sources import Source
from nesy.prolog import Program, write
from nesy.terms import Term

Rows = Sequence[Sequence[Any]]


def as_examples(name: str, pos: Rows, neg: Rows = ()) -> list[Example]:
    """Rows of the arguments of the predicate `name`, as true and as false examples."""
    examples, functor = [], write(name)
    for rows, target in ((pos, True), (neg, False)):
        for row in rows:
            bindings = {f"A{at}": value for at, value in enumerate(row)}
            examples.append(Example(f"{functor}({', '.join(bindings)})", target=target, **bindings))
    return examples


def pseudo_labels(
    program: Program, reasoner: Reasoner, examples: list[Example], share: float
) -> list[Example]:
    """That `share` of the readings of the percepts in `examples`, with no label over the median."""
    groups = defaultdict(list)
    goals = reasoner.reader().goals(None, examples)
    for (name, *inputs), label, weight in reasoner.readings(goals):
        groups[name, label].append((weight, inputs))
    sure = []
    for (name, label), readings in groups.items():
        usual = statistics.median(len(own) for key, own in groups.items() if key[0] == name)
        count = round(share * min(len(readings), usual))
        source = reasoner.sources[name]
        at, value = _label_place(program, source), source.labels[label]
        best = heapq.nlargest(count, readings, key=lambda reading: reading[0])
        sure += as_examples(name, [[*inputs[:at], value, *inputs[at:]] for _, inputs in best])
    return sure


def _label_place(program: Program, source: Source) -> int:
    """Which argument of a neural predicate is its label."""
    for declaration, _ in program.declarations("neural"):
        signature = declaration.args[0]
        if signature.name == source.name:
            return int(signature.args.index(Term("-", "label")))
    return len(source.arguments)
