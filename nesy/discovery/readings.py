"""What the networks read in the examples, and how sure they are of it.

A network that has seen few labels errs mostly where it is least sure. So its surest readings can
train it further.
"""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from nesy.discovery.discoverer import as_examples
from nesy.inference.calls import Calls
from nesy.inference.goals import NO_HOLES, Example
from nesy.inference.reasoner import Reasoner
from nesy.perception.sources import Source
from nesy.prolog import Program
from nesy.terms import Term


class _Reading(NamedTuple):
    slot: Term
    weight: float


class Readings:
    """The neural slots that the search for rules consults. Each call reads them afresh."""

    def __init__(self, reasoner: Reasoner) -> None:
        self._program, self._reasoner = reasoner.compiler.program, reasoner
        self._slots: dict[Term, None] = {}

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Take note of the slots whose labels Prolog asks for."""
        services, sources = self._program.services, self._reasoner.sources
        likeliest = services["likeliest"]

        def noted(host: Any, slot: list[Any]) -> Any:
            if sources[slot[0]].weights is None:
                self._slots[Term(*slot)] = None
            return likeliest(host, slot)

        services["likeliest"] = noted
        try:
            yield
        finally:
            services["likeliest"] = likeliest

    def pseudo_labels(self, share: float) -> list[Example]:
        """The surest `share` of the readings as each label, with no label over the median."""
        groups, sure = self._by_label(), []
        for (name, label), readings in groups.items():
            usual = statistics.median(len(own) for key, own in groups.items() if key[0] == name)
            source = self._reasoner.sources[name]
            at, value = _label_place(self._program, source), source.labels[label]
            inputs = [slot.args for slot, _ in readings[: round(share * min(len(readings), usual))]]
            rows = [(*each[:at], value, *each[at:]) for each in inputs]
            sure += as_examples(name, rows, [])
        return sure

    def _by_label(self) -> dict[tuple[str, int], list[_Reading]]:
        """The readings of each predicate as the label in each place, the surest first."""
        slots = [[slot.name, *slot.args] for slot in self._slots]
        groups = defaultdict(list)
        weights = Calls(self._reasoner.sources).weights(NO_HOLES, slots)
        for slot, own in zip(self._slots, weights, strict=True):
            groups[slot.name, int(own.argmax())].append(_Reading(slot, own.max()))
        return {key: sorted(own, key=lambda each: -each.weight) for key, own in groups.items()}


def _label_place(program: Program, source: Source) -> int:
    """Which argument of a neural predicate is its label."""
    for declaration, _ in program.declarations("neural"):
        signature = declaration.args[0]
        if signature.name == source.name:
            return int(signature.args.index(Term("-", "label")))
    return len(source.arguments)
