"""Choosing a machine's settings from the training data, so that nobody has to pick T or s.

`n_seen` is the length of a run: its examples times its epochs.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from nesy.tsetlin.bits import Clauses, as_float
from nesy.tsetlin.examples import Dataset
from nesy.tsetlin.machine import Machine

DEPTH = 128
STRIDE = 32

WEIGHT_EPOCHS = 2
"""Passes for the weights alone, at the end. After one epoch on MNIST or Fashion-MNIST they are
worth two points of accuracy or more, and four passes are worth no more than two."""

STREAM = 20_000
"""The length of run that `partial_fit` plans for, not knowing how many examples will come."""

_TRIAL = 75_000  # the length of run that a small table needs to settle
_MAX_EPOCHS = 100
_MIN_EPOCHS = 10
_FEWEST_TO_COMPARE = 200  # with fewer examples, a held-out fifth cannot tell settings apart
_MOST_HELD_OUT = 5_000


@dataclass(frozen=True)
class Style:
    """A way to train. The clauses' values of s are spread over the range `specificity`.

    A `wary` machine has a T that grows with the run, so that single examples never settle a vote,
    and in the end it drops the clauses that may be chance.
    """

    specificity: tuple[float, float]
    wary: bool = False

    def threshold(self, n_clauses: int, n_seen: int, weighted: bool) -> float:
        if not weighted:
            return math.sqrt(n_clauses)
        if self.wary:
            return n_clauses * n_seen / 2500
        return math.sqrt(n_clauses) * min(max(8, math.sqrt(n_seen) / 10), 32)


WARY = Style((3.0, 3.0), wary=True)  # for wrong labels
PLAIN = Style((3.0, 12.0))
SHARP = Style((8.0, 24.0))  # for classes that only long conjunctions tell apart
SLIDING = Style((4.0, 4.0))  # for patches, where a clause has many rows in which to find a match


def default_clauses(n_outputs: int, convolving: bool) -> int:
    return min(max(300, 100 * n_outputs), 2000) * (2 if convolving else 1)


def default_epochs(n_examples: int) -> int:
    return max(_MIN_EPOCHS, _trial_epochs(n_examples))


def _trial_epochs(n_examples: int) -> int:
    return min(math.ceil(_TRIAL / n_examples), _MAX_EPOCHS)


def batch_size(n_seen: int, n_clauses: int, convolving: bool, *, reweighing: bool) -> int:
    """Large batches spread the cost of passing over all the automata, where that cost leads.

    A short run or a small machine cannot bear them. They hurt the weights most, so a run that ends
    by `reweighing` its clauses bears larger ones.
    """
    fewest_steps, largest = (125, 160) if reweighing else (200, 128)
    return min(max(4, n_seen // fewest_steps), 64 if convolving or n_clauses < 1000 else largest)


def start(n_seen: int) -> float:
    """Automata that start far from inclusion choose literals better, given time to arrive."""
    return min(max(2.0, n_seen / 1000), DEPTH / 2)


def choose_style(
    n_examples: int, errors: Callable[[Style, Tensor, Tensor, int], Tensor], seed: int
) -> Style:
    """The wariest style that no other beats clearly on a held-out part of the examples.

    `errors(style, train, held_out, epochs)` trains a machine and scores each held-out example.
    """
    if n_examples < _FEWEST_TO_COMPARE:
        return PLAIN
    order = torch.randperm(n_examples, generator=torch.Generator().manual_seed(seed))
    n_held = min(n_examples // 5, _MOST_HELD_OUT)
    held_out, train = order[:n_held], order[n_held:][:_TRIAL]
    epochs = _trial_epochs(len(train))
    plain = errors(PLAIN, train, held_out, epochs)
    if not plain.any():
        return PLAIN
    trials = {
        style: plain if style == PLAIN else errors(style, train, held_out, epochs)
        for style in (WARY, PLAIN, SHARP)
    }
    best = min(trials.values(), key=lambda wrong: float(wrong.sum()))
    return next(style for style, wrong in trials.items() if not _clearly_worse(wrong, best))


def _clearly_worse(wrong: Tensor, best: Tensor) -> bool:
    """By more than one standard error of the paired difference."""
    difference = wrong - best
    return bool(difference.sum() > difference.square().sum().sqrt())


def drop_chance_clauses(machine: Machine, examples: Dataset, wanted: Tensor) -> None:
    """Take the vote from each clause whose firing is within three standard errors of being
    independent of every output in `wanted`, bool [examples, outputs]."""
    clauses, share = Clauses(machine.include), wanted.float().mean(0)
    excess, n_fired, at = torch.zeros_like(machine.weights).float(), share.new_zeros(()), 0
    for chunk in examples.chunks():
        firing = as_float(chunk.match(clauses)[0])
        excess += firing @ (wanted[at : at + firing.shape[1]].float() - share)
        n_fired, at = n_fired + firing.sum(1, keepdim=True), at + firing.shape[1]
    variance = n_fired * (1 - n_fired / at) * share * (1 - share)
    constant = (n_fired == at) & clauses.lengths.bool()[:, None]  # these carry the classes' prior
    machine.weights *= constant | (excess.square() > 9 * variance).any(1, keepdim=True)
