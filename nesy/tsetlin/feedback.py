"""Type I and Type II feedback for a batch, in the operations that NumPy and torch share.

A `push` is the chance that an example gives feedback to an output, signed as its vote should move.
A move with chance 1 / s is made as a move of 1 / s, so no literal needs a draw.
"""

from collections.abc import Callable
from typing import Any

Array = Any  # of NumPy or of torch


def pushes(votes: Array, truth: Array, threshold: float) -> Array:
    """[examples, outputs]. `truth` is 1 where the vote should be high, and else 0."""
    return truth - (1 + votes.clip(-threshold, threshold) / threshold) / 2


def expected(
    firing: Array,
    push: Array,
    weights: Array,
    grows: Array,
    specificity: Array,
    total: Callable[..., None] = lambda *_: None,
) -> tuple[Array, Array]:
    """For each clause: the feedbacks that it may expect where it fires, and how far Type I moves
    it where it does not fire or may not grow.

    `firing` is float [clauses, examples], and `total` sums arrays over the ranks in place.
    """
    up = push.clip(0, None)
    down = up - push
    offered, met = (up.sum(0), down.sum(0)), (firing @ up, firing @ down)
    total(*offered, *met)
    raising, lowering = (offered[way] - met[way] * grows[:, None] for way in (0, 1))
    type_1 = lowering + (raising - lowering) * (weights >= 0)
    return (met[0] + met[1]).sum(1), type_1.sum(1) / specificity


def paces(feedbacks: Array, stride: float) -> Array:
    """The share of its expected `feedbacks` that each clause can take."""
    return stride / feedbacks.clip(stride, None)


def moves(
    weight: Array, raises: Array, specificity: Array, grows: Array, boost: bool
) -> tuple[Array, Array]:
    """Feedback to a firing clause moves each state by `slope * literal + constant`.

    Type I:  true literals up by 1 (or by 1 - 1/s, unboosted), false ones down by 1/s.
    Type II: false literals up by 1.
    """
    type_1 = (weight >= 0) == raises
    forget, gains, type_2 = 1 / specificity, type_1 & grows, ~type_1 * 1.0
    return (1 + boost * forget) * gains - type_2, type_2 - forget * gains
