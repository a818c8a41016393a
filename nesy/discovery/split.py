"""Parting the examples into those that the networks train on and those that score the rules."""

import random
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from nesy.discovery.discoverer import Discoverer
from nesy.errors import NesyError
from nesy.induction.examples import Tuples
from nesy.inference.goals import Example
from nesy.training.examples import percepts_in
from nesy.training.validation import hold_out

_SHARED = (
    "The examples share too many percepts to be kept apart, so the held-out ones hold percepts "
    "that were trained on. Check the rule on new percepts."
)


class Sides(NamedTuple):
    """Each side is the positive and the negative rows."""

    seen: tuple[Tuples, Tuples]
    held: tuple[Tuples, Tuples]
    notes: list[str]


def split_examples(discoverer: Discoverer, pos: Tuples, neg: Tuples) -> Sides:
    """Hold out a share of each class. Examples that share a percept go to one side, if they can."""
    reasoner, share, seed = discoverer.reasoner, discoverer.validation, discoverer.seed

    def percepts(examples: list[Example]) -> list[set[Hashable]]:
        return list(map(percepts_in, reasoner.reader().goals(None, examples)))

    def classes(positions: list[int]) -> tuple[Tuples, Tuples]:
        chosen = [rows[at] for at in positions]
        return [row for row, true in chosen if true], [row for row, true in chosen if not true]

    rng = random.Random(seed)
    (pos_seen, pos_held), (neg_seen, neg_held) = (_split(x, share, rng) for x in (pos, neg))
    parts = (pos_seen, True), (neg_seen, False), (pos_held, True), (neg_held, False)
    rows = [(row, true) for part, true in parts for row in part]
    found = percepts(discoverer.examples([row for row, _ in rows], []))
    known: set[Hashable] = set().union(*percepts(discoverer.given))

    def apart(seen: Sequence[int], held: Sequence[int]) -> bool:
        trained = known.union(*(found[at] for at in seen))
        return all(trained.isdisjoint(found[at]) for at in held)

    plain = Sides((pos_seen, neg_seen), (pos_held, neg_held), [])
    count = len(pos_seen) + len(neg_seen)
    if apart(range(count), range(count, len(rows))):
        return plain
    split = hold_out(found, share, seed, labelled=known, fewest=2 * reasoner.sources.width)
    seen, held = classes(split.training), classes(split.validation)
    whole = len(split.training) + len(split.validation) == len(rows)  # a rule needs them all
    if whole and all((*seen, *held)) and apart(split.training, split.validation):
        return Sides(seen, held, [])
    return plain._replace(notes=[_SHARED])


def _split(rows: Tuples, share: float, rng: random.Random) -> tuple[Tuples, Tuples]:
    shuffled = [*rows]
    if len(shuffled) < 2:
        raise NesyError("discover needs at least two positive and two negative examples.")
    rng.shuffle(shuffled)
    held = min(max(1, round(share * len(shuffled))), len(shuffled) - 1)
    return shuffled[held:], shuffled[:held]
