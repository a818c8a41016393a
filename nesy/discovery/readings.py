"""What the networks read in the examples, and how sure they are of it.

A network that has seen few labels errs mostly where it is least sure. So its surest readings can
train it further, and the examples that hold only such readings show a rule most clearly.
"""

import statistics
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from nesy.inference.calls import Calls
from nesy.inference.goals import NO_HOLES, Example
from nesy.inference.reasoner import Reasoner
from nesy.perception.sources import Source
from nesy.percepts import Percept, is_raw_percept, names_image
from nesy.prolog import Program, write
from nesy.terms import Term, subterms

Rows = Sequence[Sequence[Any]]


def as_examples(name: str, pos: Rows, neg: Rows = ()) -> list[Example]:
    """Rows of the arguments of the predicate `name`, as true and as false examples."""
    examples, functor = [], write(name)
    for rows, target in ((pos, True), (neg, False)):
        for row in rows:
            bindings = {f"A{at}": value for at, value in enumerate(row)}
            examples.append(Example(f"{functor}({', '.join(bindings)})", target=target, **bindings))
    return examples


class _Reading(NamedTuple):
    slot: Term
    weight: float


class Readings:
    """The neural slots that the search for rules consults. Each call reads them afresh."""

    def __init__(self, program: Program, reasoner: Reasoner) -> None:
        self._program, self._reasoner = program, reasoner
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
            sure += as_examples(name, [[*each[:at], value, *each[at:]] for each in inputs])
        return sure

    def surest_first(self, name: str, sides: Sequence[Rows]) -> list[Rows]:
        """Each side's rows of the predicate `name`, in order of their most doubtful reading.

        A reading's doubt is its rank among those of its label, so a hard class is not passed over.
        """
        doubts: dict[Hashable, float] = {}
        for readings in self._by_label().values():
            for rank, (slot, _) in enumerate(readings):
                for key in (slot, *_percepts(slot)):
                    doubts[key] = max(doubts.get(key, 0), rank / len(readings))

        def ordered(rows: Rows) -> Rows:
            keys: list[list[Any]] = [_percepts(list(row)) for row in rows]
            if not any(keys):  # facts hold the percepts, and the present rule leads to them
                goals = self._reasoner.reader().goals(None, as_examples(name, rows))
                keys = [[Term(*slot) for slot in own] for own in self._reasoner.slots(goals)]
            known = [[doubts[key] for key in own if key in doubts] for own in keys]
            # The power makes long examples as likely to come first as short ones.
            worst = [max(own, default=1) ** len(own) for own in known]
            return [rows[at] for at in sorted(range(len(rows)), key=worst.__getitem__)]

        return list(map(ordered, sides))

    def _by_label(self) -> dict[tuple[str, int], list[_Reading]]:
        """The readings of each predicate as the label in each place, the surest first."""
        slots = [[slot.name, *slot.args] for slot in self._slots]
        groups = defaultdict(list)
        weights = Calls(self._reasoner.sources).weights(NO_HOLES, slots)
        for slot, own in zip(self._slots, weights, strict=True):
            groups[slot.name, int(own.argmax())].append(_Reading(slot, own.max()))
        return {key: sorted(own, key=lambda each: -each.weight) for key, own in groups.items()}


def _percepts(term: Any) -> list[Percept]:
    return [
        Percept(part)
        for part in subterms(term)
        if isinstance(part, Percept) or is_raw_percept(part) or names_image(part)
    ]


def _label_place(program: Program, source: Source) -> int:
    """Which argument of a neural predicate is its label."""
    for declaration, _ in program.declarations("neural"):
        signature = declaration.args[0]
        if signature.name == source.name:
            return int(signature.args.index(Term("-", "label")))
    return len(source.arguments)
