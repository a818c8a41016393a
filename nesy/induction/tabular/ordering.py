"""A few ordered rules, by local search: insert a rule, then change one condition at a time.

The search minimises the number of conditions plus the root of the errors, so a condition must
mend more errors where there are many, as luck then mends more too.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nesy.induction.tabular.bins import Bins
from nesy.induction.tabular.boosting import BoostedVote
from nesy.induction.tabular.clauses import Condition, TableClause, chances, merged
from nesy.induction.tabular.columns import Array

MADE_ROWS = 4_000
"""A table with fewer rows gets this many made ones."""

_SWAPPED, _MADE_WORTH = 0.4, 0.75  # the share of a made row's cells, and of the worth of all rows
_COLUMNS = 64  # of a wider table, the made rows keep those that the vote leans on most
_PRICE = 0.1  # over 20 tables, 0.07 was no more accurate, with half as many conditions again
_FEW_ERRORS = 9  # added to the errors, so that a condition has a price where there are none
_GROWN, _REFINED, _LENGTH = 48, 5, 5  # of new rules, for one insertion
_PATIENCE = 2  # insertions that fail in a row

Body = tuple[tuple[int, ...], ...]
"""A conjunction. Each part is one test, or several words of one column that may each hold."""


class OrderedRule(NamedTuple):
    body: Body
    label: int
    fires: Array


def price(errors: float) -> float:
    """The errors that one condition must mend."""
    return _PRICE * (errors + _FEW_ERRORS) ** 0.5


def imitation(
    bins: Bins, truth: Array, vote: BoostedVote, rng: np.random.Generator
) -> tuple[Bins, Array]:
    """The rows of a small table among many made ones, and what each class is worth on each.

    A made row mixes two rows of one class, and the vote labels it. Rules that follow those too
    fit less noise: over 20 tables they were two points more accurate, and a third shorter.
    """
    n, made = len(bins), MADE_ROWS
    labels, counts = truth.argmax(0), truth.sum(1).astype(int)
    one = rng.integers(n, size=made)
    place = (counts.cumsum() - counts)[labels[one]] + rng.integers(counts[labels[one]])
    other = np.argsort(labels, kind="stable")[place]
    swapped = rng.random((len(bins.codes), made)) < _SWAPPED
    mixed = bins.of(np.where(swapped, bins.codes[:, other], bins.codes[:, one]))
    worth = [truth * (1 - _MADE_WORTH), chances(vote.log_odds(mixed)) * _MADE_WORTH * n / made]
    both = bins.of(np.hstack([bins.codes, mixed.codes])).only(vote.leading_columns(_COLUMNS))
    return both, np.hstack(worth, dtype=np.float32)


class RuleSearch:
    """`worth` is what a row earns if it is given each class: float32 [classes, rows]."""

    def __init__(self, bins: Bins, worth: Array, rng: np.random.Generator) -> None:
        self.bins, self.worth, self.rng = bins, worth, rng
        self._total = worth.sum(dtype=float)
        self._equalities = np.flatnonzero([each.operator == "=" for each in bins.conditions])

    def run(self, going: Callable[[], bool]) -> list[TableClause]:
        rules, stale = [self._rule((), int(self.worth.sum(1).argmax()))], 0
        while stale < _PATIENCE and len(self.bins.conditions) and going():
            stale, cost = stale + 1, price(self._errors(rules))
            if trials := self._insertions(rules, cost):
                trial = self._polished(min(trials, key=self._length), cost)
                if self._length(trial) < self._length(rules) - 1e-3:
                    rules, stale = trial, 0
        return [TableClause(merged(map(self._condition, r.body)), r.label) for r in rules]

    def _condition(self, tests: tuple[int, ...]) -> Condition:
        first, *others = (self.bins.conditions[test] for test in tests)
        return first._replace(operand=sum((each.operand for each in others), first.operand))

    def _rule(self, body: Body, label: int) -> OrderedRule:
        return OrderedRule(body, label, np.logical_and.reduce(_holds(self.bins, body)))

    def _outcome(self, rules: list[OrderedRule]) -> tuple[Array, Array]:
        """The place of the rule that decides each row, and what the row earns."""
        first = np.zeros(len(self.bins), np.intp)
        for at in reversed(range(len(rules))):
            first[rules[at].fires] = at
        labels = np.array([rule.label for rule in rules])[first]
        return first, self.worth[labels, np.arange(len(first))]

    def _errors(self, rules: list[OrderedRule]) -> float:
        return max(0, self._total - self._outcome(rules)[1].sum(dtype=float))

    def _length(self, rules: list[OrderedRule]) -> float:
        """In conditions. Its slope is one for each `price` of errors."""
        errors = self._errors(rules)
        return 2 * (errors + _FEW_ERRORS) / price(errors) + sum(_size(r.body) for r in rules)

    def _insertions(self, rules: list[OrderedRule], cost: float) -> list[list[OrderedRule]]:
        """The lists with one more rule, for the most promising of some places and classes."""
        first, earned = self._outcome(rules)
        jobs = np.resize(self.rng.permutation(len(rules) * len(self.worth)), _GROWN)
        places, labels = np.divmod(jobs, len(self.worth))
        gains = (self.worth[labels] - earned) * (first >= places[:, None])  # [jobs, rows]
        masses = np.abs(gains)
        # Centred, so that a rule can start though no single test gains anything.
        centred = gains - masses * (gains.sum(1) / (masses.sum(1) + 1e-9))[:, None]
        found = {}
        for job, tests in enumerate(self.bins.grow(centred, masses, _LENGTH, (0.7, 1), self.rng)):
            if tests:
                values = np.logical_and.accumulate(self.bins.passes(tests)) @ gains[job]
                values -= cost * np.arange(len(tests))
                body = tuple((test,) for test in tests[: values.argmax() + 1])
                found[body, int(labels[job])] = values.max(), job
        trials = []
        for body, label in sorted(found, key=found.__getitem__, reverse=True)[:_REFINED]:
            job = found[body, label][1]
            rule = self._rule(self._refined(body, gains[job], cost)[0], label)
            trials.append([*rules[: places[job]], rule, *rules[places[job] :]])
        return trials

    def _polished(self, rules: list[OrderedRule], cost: float) -> list[OrderedRule]:
        """Each rule at its best beside the others, or dropped if it does not pay."""
        at = 0
        while at < len(rules) - 1:
            rest, label = rules[:at] + rules[at + 1 :], rules[at].label
            first, earned = self._outcome(rest)
            gains = (self.worth[label] - earned) * (first >= at)
            body, value = self._refined(rules[at].body, gains, cost)
            if value > 0:
                rest.insert(at, self._rule(body, label))
                at += 1
            rules = rest
        left = self._outcome(rules)[0] == len(rules) - 1
        return [*rules[:-1], rules[-1]._replace(label=int((self.worth @ left).argmax()))]

    def _refined(self, body: Body, gains: Array, cost: float) -> tuple[Body, float]:
        """Add, drop or replace a part of `body` while that pays. Returns it and its net gain."""
        rows = np.flatnonzero(gains)
        bins, gains, best = self.bins.of(self.bins.codes[:, rows]), gains[rows], -np.inf
        while True:
            fails = ~_holds(bins, body)
            failures = fails.sum(0)
            rests = [*(body[:at] + body[at + 1 :] for at in range(len(body))), body]
            amounts = np.vstack([failures == fails, failures == 0]) * gains  # under each rest
            totals = amounts.sum(1, dtype=float)
            options = []
            for rest, each, total in zip(rests, bins.sums(amounts).T, totals, strict=True):
                parts = [(each.max() - cost, (int(each.argmax()),)), *self._words(each, cost)]
                options += [(gain - cost * _size(rest), (*rest, part)) for gain, part in parts]
                options += [(total - cost * _size(rest), rest)] if rest else []
            own, (value, better) = totals[-1] - cost * _size(body), max(options)
            if value <= max(own, best) + 1e-3:
                return body, own
            body, best = better, value

    def _words(self, gains: Array, cost: float) -> list[tuple[float, tuple[int, ...]]]:
        """The best set of words of one column, if any, with its net gain."""
        paying = self._equalities[gains[self._equalities] > cost]
        if not len(paying):
            return []
        columns = self.bins.column[paying]
        net = np.bincount(columns, gains[paying] - cost)
        return [(net.max(), tuple(paying[columns == net.argmax()].tolist()))]


def _holds(bins: Bins, body: Body) -> Array:
    """bool [parts, rows]."""
    parts = [bins.passes(list(tests)).any(0) for tests in body]
    return np.array(parts, bool).reshape(len(body), len(bins))


def _size(body: Body) -> int:
    return sum(map(len, body))
