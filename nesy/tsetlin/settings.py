"""Choosing a machine's settings from the training data, so that nobody has to pick T or s."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

SHARPNESS = 4.0
"""Logits for a vote of T."""

STREAM = 5_000
"""The number of examples that `partial_fit` plans for, not knowing how many will come."""

_STEPS = 1200  # batches that a small table needs to settle, and the length of a trial run
_MAX_EPOCHS = 100
_MIN_EPOCHS = 10
_FEWEST_TO_COMPARE = 200  # with fewer examples, a held-out fifth cannot tell settings apart
_MOST_HELD_OUT = 5_000


@dataclass(frozen=True)
class Style:
    """A way to train. `patience` raises T with the length of the run, so that votes never settle
    on single examples: weights keep growing on whatever holds on average."""

    specificity: float
    patience: float = 0.0

    def threshold(self, n_clauses: int, n_seen: int, weighted: bool) -> float:
        """T for a run that meets `n_seen` examples in all."""
        if not weighted:
            return math.sqrt(n_clauses)
        return round(max(32 * math.sqrt(n_clauses), self.patience * n_clauses * n_seen))


CAUTIOUS = Style(specificity=3.0, patience=1 / 2500)  # for wrong labels
PLAIN = Style(specificity=5.0)
SHARP = Style(specificity=12.0)  # for classes that only long conjunctions tell apart


def default_clauses(n_outputs: int, convolving: bool) -> int:
    return min(max(300, 100 * n_outputs), 2000) * (2 if convolving else 1)


def default_epochs(n_examples: int) -> int:
    return max(_MIN_EPOCHS, _trial_epochs(n_examples))


def _trial_epochs(n_examples: int) -> int:
    return min(math.ceil(64 * _STEPS / n_examples), _MAX_EPOCHS)


def batch_size(n_seen: int) -> int:
    """Smaller for a short run, which would otherwise be over in a few steps."""
    return min(max(4, n_seen // 200), 64)


def start(n_seen: int) -> float:
    """Automata that start far from inclusion choose literals better, given time to arrive."""
    return min(max(2.0, n_seen / 500), 64.0)


def choose_style(
    n_examples: int,
    errors: Callable[[Style, Tensor, Tensor, int], Tensor],
    seed: int,
) -> Style:
    """The most cautious style that no other beats clearly on a held-out part of the examples.

    `errors(style, train, held_out, epochs)` trains a machine and scores each held-out example.
    """
    if n_examples < _FEWEST_TO_COMPARE:
        return PLAIN
    order = torch.randperm(n_examples, generator=torch.Generator().manual_seed(seed))
    n_held = min(n_examples // 5, _MOST_HELD_OUT)
    held_out, train = order[:n_held], order[n_held:][: 64 * _STEPS]
    epochs = _trial_epochs(len(train))
    plain = errors(PLAIN, train, held_out, epochs)
    if not plain.any():
        return PLAIN
    trials = {
        style: plain if style == PLAIN else errors(style, train, held_out, epochs)
        for style in (CAUTIOUS, PLAIN, SHARP)
    }
    best = min(trials.values(), key=lambda wrong: float(wrong.sum()))
    return next(style for style, wrong in trials.items() if not _clearly_worse(wrong, best))


def _clearly_worse(wrong: Tensor, best: Tensor) -> bool:
    """By more than one standard error of the paired difference."""
    difference = wrong - best
    return bool(difference.sum() > difference.square().sum().sqrt())
