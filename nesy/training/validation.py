"""Holding out a share of the examples, so that no percept of theirs is trained on."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from nesy.errors import NesyError
from nesy.memory import gc_paused

Percepts = Sequence[set[Hashable]]
"""For each example, what stands for each of its percepts."""


class Split(NamedTuple):
    """The positions of the examples on each side, and what the user should know of the split."""

    training: list[int]
    validation: list[int]
    notes: list[str]


@gc_paused()
def hold_out(
    percepts: Percepts, share: float, seed: int, *, labelled: set[Hashable], fewest: float
) -> Split:
    """Split the examples so that the two sides have no percept in common, if that can be done.

    The `labelled` percepts are always trained on. Among no more than the `fewest` distinct
    percepts, each may be the only one of its label, so none is withheld.
    """
    order = list(range(len(percepts)))
    random.Random(seed).shuffle(order)
    wanted = math.ceil(share * len(order))
    if wanted == len(order):
        raise NesyError(f"Holding out {share} of {len(order)} example(s) leaves none.")
    plain = Split(sorted(order[wanted:]), order[:wanted], [])
    trained = labelled.union(*(percepts[at] for at in plain.training))
    leaking = sum(not trained.isdisjoint(percepts[at]) for at in plain.validation)
    if not leaking:
        return plain
    if len(set().union(*percepts)) > fewest and (
        split := _by_groups(percepts, order, wanted, labelled)
        or _by_percepts(percepts, order, share, labelled)
    ):
        return split
    note = (
        f"{leaking:,} of the {wanted:,} validation examples hold percepts that were trained on, as "
        "the examples share too many to be kept apart. The validation score says little about "
        "new percepts. Give validation= examples of their own."
    )
    return plain._replace(notes=[note])


def _by_groups(
    percepts: Percepts, order: list[int], wanted: int, labelled: set[Hashable]
) -> Split | None:
    """Hold out whole groups of examples that are linked by their percepts. None is lost."""
    from networkx.utils import UnionFind

    linked = UnionFind()
    linked.union("labelled", *labelled)
    groups = defaultdict(list)
    for at in order:
        linked.union(at, *percepts[at])
    for at in order:
        groups[linked[at]].append(at)
    held: list[int] = []
    for root, members in groups.items():
        if root != linked["labelled"] and len(members) < 2 * (wanted - len(held)):
            held += members
    training = sorted(set(order) - set(held))
    return Split(training, held, []) if training and 2 * len(held) >= wanted else None


def _by_percepts(
    percepts: Percepts, order: list[int], share: float, labelled: set[Hashable]
) -> Split | None:
    """Hold out percepts, and leave out the examples that mix them with others: at most half."""
    users = defaultdict(list)
    for at in order:
        for percept in percepts[at]:
            users[percept].append(at)
    withheld: Counter[int] = Counter()  # of each example's percepts
    held: list[int] = []
    for first in (at for at in order if labelled.isdisjoint(percepts[at])):
        if len(held) >= share * (len(held) + len(order) - len(withheld)):
            break
        for percept in percepts[first]:
            for at in users.pop(percept, ()):
                withheld[at] += 1
                if withheld[at] == len(percepts[at]):
                    held.append(at)
    lost, training = len(withheld) - len(held), sorted(set(order) - set(withheld))
    if not (held and training) or 2 * lost > len(order):
        return None
    note = f"{lost:,} example(s) mix validation percepts with training ones, and were left out."
    return Split(training, sorted(held), [note] if lost else [])
