"""A network's own surest readings as examples.

They hold in place the labels that no rule mentions, which would otherwise drift into one another.
"""

import heapq
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from nesy.inference.goals import Example
from nesy.prolog import write
from nesy.terms import Term

if TYPE_CHECKING:
    from nesy.knowledge_base import KnowledgeBase

Rows = Sequence[Sequence[Any]]


def as_examples(name: str, pos: Rows, neg: Rows = ()) -> list[Example]:
    """Rows of the arguments of the predicate `name`, as true and as false examples."""
    examples, functor = [], write(name)
    for rows, target in ((pos, True), (neg, False)):
        for row in rows:
            bindings = {f"A{at}": value for at, value in enumerate(row)}
            examples.append(Example(f"{functor}({', '.join(bindings)})", target=target, **bindings))
    return examples


def surest(kb: "KnowledgeBase", examples: list[Example], share: float) -> list[Example]:
    """That `share` of the readings of the percepts in `examples`, with no label over the median."""
    reasoner, groups = kb.reasoner, defaultdict(list)
    goals = reasoner.reader().goals(None, examples)
    for (name, *inputs), label, weight in reasoner.readings(goals):
        groups[name, label].append((weight, inputs))
    sure = []
    for (name, label), readings in groups.items():
        usual = statistics.median(len(own) for key, own in groups.items() if key[0] == name)
        count = round(share * min(len(readings), usual))
        at, value = _label_place(kb, name), kb.sources[name].labels[label]
        best = heapq.nlargest(count, readings, key=lambda reading: reading[0])
        sure += as_examples(name, [[*inputs[:at], value, *inputs[at:]] for _, inputs in best])
    return sure


def _label_place(kb: "KnowledgeBase", name: str) -> int:
    """Which argument of a neural predicate is its label."""
    for declaration, _ in kb.program.declarations("neural"):
        signature = declaration.args[0]
        if signature.name == name:
            return int(signature.args.index(Term("-", "label")))
    return len(kb.sources[name].arguments)
