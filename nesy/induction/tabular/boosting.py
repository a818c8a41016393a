"""A weighted vote of clauses, by gradient boosting of the log loss.

A round grows several clauses at once, each on its own half of the rows and with its own share of
the tests. They are then weighed in turn, on all the rows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from nesy.induction.tabular.bins import Bins
from nesy.induction.tabular.clauses import UNITS, TableClause, merged
from nesy.induction.tabular.columns import Array

_SAMPLE = 16_000  # rows on which a round grows its clauses
_DOUBT = 0.3  # standard errors that are taken off each weight; a fifth fewer clauses, at no cost
_BATCH = 16  # clauses of one round, for two classes
_HEAVIEST = 1.5  # one step, in log odds


@dataclass
class BoostedVote:
    bins: Bins
    prior: Array
    weights: dict[tuple[tuple[int, ...], int], float]
    """In log odds, by the tests and the label of each clause."""

    def log_odds(self, rows: Bins) -> Array:
        """[classes, rows]."""
        total = np.repeat(self.prior[:, None], len(rows), 1)
        for (tests, label), weight in self.weights.items():
            total[label] += weight * rows.passes(list(tests)).all(0)
        return total

    def leading_columns(self, most: int) -> Array:
        """The places of the columns whose clauses weigh the most, in rising order."""
        total = np.zeros(len(self.bins.codes))
        for (tests, _), weight in self.weights.items():
            total[self.bins.column[list(tests)]] += weight
        return np.sort(np.argsort(-total, kind="stable")[:most])

    def clauses(self) -> list[TableClause]:
        """The heaviest first, and last a clause with no condition for each class."""
        found = [
            TableClause(
                merged(self.bins.conditions[t] for t in tests), label, round(UNITS * weight)
            )
            for (tests, label), weight in sorted(self.weights.items(), key=lambda each: -each[1])
        ]
        starts = np.rint(UNITS * (self.prior - self.prior.min())).astype(int).tolist()
        return found + [TableClause((), label, start) for label, start in enumerate(starts)]


def boost(
    bins: Bins, truth: Array, rng: np.random.Generator, going: Callable[[float], bool]
) -> BoostedVote:
    """`truth` is float32 [classes, rows]. `going` is told the share done, and may end the work."""
    vote = BoostedVote(bins, np.log(truth.sum(1, dtype=float) + 0.5), {})
    odds = np.repeat(np.exp(vote.prior)[:, None], len(bins), 1)
    # From 300 rows to 30,000, a table bears more rounds, larger steps and less chance.
    scale = float(np.clip(np.log10(len(bins)) - 2.5, 0, 2))
    rounds, batch = int(30 + 20 * scale), int(_BATCH * (len(truth) / 2) ** 0.5)
    rate = 0.35 + 0.125 * scale
    for done in range(rounds):
        if not going(done / rounds):
            break
        odds /= odds.sum(0)
        total = np.ones(len(bins))
        labels = (done * batch + np.arange(batch)) % len(truth)
        for tests, label in _proposals(bins, truth, odds, labels, scale, rng):
            rows = np.flatnonzero(bins.passes(tests).all(0))
            own = odds[label, rows]
            chance = own / total[rows]
            slope, curvature = (truth[label, rows] - chance).sum(), chance @ (1 - chance) + 1
            weight = min(rate * (slope - _DOUBT * curvature**0.5) / curvature, _HEAVIEST)
            if weight >= 1 / UNITS:
                odds[label, rows] = own * np.exp(weight)
                total[rows] += own * np.expm1(weight)
                key = tuple(sorted(tests)), label
                vote.weights[key] = vote.weights.get(key, 0) + weight
    return vote


def _proposals(
    bins: Bins, truth: Array, chances: Array, labels: Array, scale: float, rng: np.random.Generator
) -> Iterator[tuple[list[int], int]]:
    """A clause for each of `labels`. More rows bear longer clauses, chosen among more tests."""
    if len(bins) > _SAMPLE:
        rows = rng.choice(len(bins), _SAMPLE, replace=False)
        bins, truth, chances = bins.of(bins.codes[:, rows]), truth[:, rows], chances[:, rows]
    chance = chances.astype(np.float32)[labels]
    half = rng.random(chance.shape, np.float32) < 0.5
    gains, masses = (truth[labels] - chance) * half, chance * (1 - chance) * half
    shares = 0.3 + 0.25 * scale, 0.5
    grown = bins.grow(gains, masses, 3 + round(scale), shares, rng)
    return ((tests, label) for tests, label in zip(grown, labels.tolist(), strict=True) if tests)
