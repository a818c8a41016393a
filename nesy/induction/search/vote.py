"""A weighted vote of the machine's clauses, for concepts that no few rules capture.

The machine proposes the clauses. Their weights are then fitted by logistic regression, which
measured 3 to 5 points above the machine's own counts on held-out examples.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nesy.induction.constraints import Constraints
from nesy.induction.encoding.background import Array
from nesy.induction.encoding.codes import among
from nesy.induction.encoding.literals import Conjunction, HerbrandEncoding, Literal
from nesy.induction.search.distil import relevance
from nesy.induction.search.machines import visit

_MACHINES = ((1.5, 1.5, 10), (2.5, 4, 40))  # T for each clause, the least s and the largest s
_CLAUSES, _INPUTS = 400, 1500
_STEPS, _BATCH = 120, 32
_SIZES = (400, 100, 25)
_PENALTIES = (10, 2, 0.4, 0.08)
_HELD_OUT = 0.25
_MOST_EXAMPLES = 20_000
_UNITS = 20  # integer weights are in this fraction of a unit of log odds


@dataclass(frozen=True)
class Vote:
    encoding: HerbrandEncoding
    clauses: list[tuple[Conjunction, int]]
    threshold: int
    error: float
    """On the held-out examples, before the final training."""
    held_out: int


class Fit(NamedTuple):
    loss: float
    error: float
    penalty: float
    size: int


def mirrored(codes: Array, labels: Array) -> tuple[Array, Array, str] | None:
    """The examples and then their converses, if they show a symmetric or antisymmetric relation."""
    if codes.shape[1] != 2:
        return None
    converse, proper = codes[:, ::-1], codes[:, 0] != codes[:, 1]
    true, false = (among(converse, codes[side]) & proper for side in (labels, ~labels))
    for kind, same in (("symmetric", True), ("antisymmetric", False)):
        agrees = np.where(labels == same, true, false)
        counts = [(agrees[side].sum(), (true | false)[side].sum()) for side in (labels, ~labels)]
        if all(known >= 20 and agreed >= 0.98 * known for agreed, known in counts):
            both = np.vstack([codes, converse])
            return both, np.append(labels, np.where(proper, labels == same, labels)), kind
    return None


def train_vote(
    encoding: HerbrandEncoding,
    n_given: int,
    rng: np.random.Generator,
    device: Any,
    constraints: Constraints,
) -> Vote:
    """Choose the machine, the penalty and the size on held-out examples, then train on all.

    Examples past `n_given` are converses. Each is trained on only when its original is.
    """
    order = rng.permutation(n_given)[:_MOST_EXAMPLES]
    held = order[: max(1, int(_HELD_OUT * len(order)))]
    rest, everything = (_with_converses(encoding, n_given, e) for e in (order[len(held) :], order))
    literals = _inputs(encoding, rest)
    trials = [
        _Trial(encoding, literals, setting, rng, device, constraints) for setting in _MACHINES
    ]
    for trial in trials:
        trial.train(rest)
    fit, trial = min(((trial.validate(rest, held), trial) for trial in trials), key=lambda t: t[0])
    trial.train(everything)
    clauses, fired = trial.candidates(everything)
    truth = encoding.labels[everything]
    kept = _strongest(fired, truth)[: fit.size + 1]
    weights = np.rint(_UNITS * logistic(fired[:, kept], truth, fit.penalty)).astype(int).tolist()
    weighted = [(clauses[k], w) for k, w in zip(kept[1:], weights[1:], strict=True) if w]
    weighted.sort(key=lambda pair: -pair[1])
    return Vote(encoding, weighted, -weights[0], fit.error, len(held))


def _with_converses(encoding: HerbrandEncoding, n_given: int, chosen: Array) -> Array:
    codes = encoding.template.examples
    if len(codes) == n_given:
        return chosen
    return np.append(chosen, n_given + chosen[~among(codes[n_given + chosen], codes[chosen])])


def _inputs(encoding: HerbrandEncoding, training: Array) -> list[Literal]:
    flags = np.zeros_like(encoding.labels)
    flags[training] = True
    sides = encoding.guards(flags & encoding.labels), encoding.guards(flags & ~encoding.labels)
    scores = np.abs(relevance(encoding, encoding.literals, *sides)[0])
    scores *= [0.5 if literal.negated else 1 for literal in encoding.literals]
    return [encoding.literals[i] for i in np.sort(np.argsort(-scores, kind="stable")[:_INPUTS])]


class _Trial:
    """One machine, and every clause that it has visited."""

    def __init__(
        self,
        encoding: HerbrandEncoding,
        literals: list[Literal],
        setting: tuple[float, float, float],
        rng: np.random.Generator,
        device: Any,
        constraints: Constraints,
    ) -> None:
        self.encoding, self.literals, self.rng = encoding, literals, rng
        self.setting, self.device, self.constraints = setting, device, constraints
        self._clauses: dict[int, Conjunction] = {encoding.covered(encoding.every_row): ()}

    def train(self, training: Array) -> None:
        labels = self.encoding.labels[training]
        chances = np.bincount(labels)[labels.astype(int)] ** -0.5
        batches = self.rng.choice(len(training), (_STEPS, _BATCH), p=chances / chances.sum())
        n_clauses = int(np.clip(len(self.encoding.labels) // 4, 40, _CLAUSES))
        for clause in visit(
            self.encoding,
            self.literals,
            training,
            batches,
            2,
            self.device,
            threshold=self.setting[0] * n_clauses,
            specificity=np.geomspace(*self.setting[1:], n_clauses),
            signed=True,
            depth=32,
            start=16,
            seed=int(self.rng.integers(2**31)),
        ):
            self._add(clause)

    def _add(self, literals: Iterable[Literal]) -> None:
        """File a clause without its redundant literals, and the most selective literal alone."""
        encoding, rows, kept = self.encoding, self.encoding.every_row, []
        narrowed = [(literal.rows, literal) for literal in literals]
        while narrowed:
            rows, literal = min(narrowed, key=lambda pair: pair[0].bit_count())
            kept.append(literal)
            narrowed = [(both, other) for own, other in narrowed if (both := own & rows) != rows]
            if (
                rows
                and (len(kept) == 1 or not narrowed)
                and self.constraints.admits(encoding, tuple(kept))
            ):
                self._clauses.setdefault(encoding.covered(rows), tuple(kept))

    def candidates(self, chosen: Array) -> tuple[list[Conjunction], Array]:
        """The clauses, the empty one first, and where they fire: float [examples, clauses]."""
        fired = np.array([self.encoding.examples(guards)[chosen] for guards in self._clauses])
        return list(self._clauses.values()), fired.T.astype(np.float32)

    def validate(self, training: Array, held: Array) -> Fit:
        """The best penalty, with the fewest clauses that do about as well as any."""
        chosen = np.concatenate([training, held])
        fired, unseen = np.split(self.candidates(chosen)[1], [len(training)])
        truth, wanted = np.split(self.encoding.labels[chosen], [len(training)])
        order = _strongest(fired, truth)

        def fit(penalty: float, size: int, start: Array | None) -> tuple[Fit, Array]:
            self.encoding.template.background.deadline.left()
            weights = logistic(fired[:, order[: size + 1]], truth, penalty, start)
            margins = unseen[:, order[: size + 1]] @ weights * np.where(wanted, 1, -1)
            loss = np.logaddexp(0, -margins).mean()
            return Fit(float(loss), float((margins <= 0).mean()), penalty, size), weights

        best, weights = fit(_PENALTIES[0], _SIZES[0], None)
        for penalty in _PENALTIES[1:]:
            other, weights = fit(penalty, best.size, weights)
            if other.loss > best.loss:
                break
            best = other
        for size in _SIZES[1:]:
            other = fit(best.penalty, size, None)[0]
            if other.loss > best.loss or other.error > best.error:
                break
            best = other
        return best


def _strongest(fired: Array, truth: Array) -> Array:
    """The empty clause, then the others by their sway in a rough least-squares vote."""
    rate = fired.mean(axis=0)
    weights = np.zeros_like(rate)
    direction = residual = fired.T @ (truth - truth.mean()).astype(np.float32)
    for _ in range(20):  # conjugate gradients
        curved = fired.T @ (fired @ direction - rate @ direction) + 4 * direction
        length = residual @ residual + 1e-9
        step = length / (direction @ curved + 1e-9)
        weights, residual = weights + step * direction, residual - step * curved
        direction = residual + residual @ residual / length * direction
    sway = np.abs(weights) * (rate * (1 - rate)) ** 0.25
    return np.append(0, 1 + np.argsort(-sway[1:], kind="stable"))


def logistic(fired: Array, truth: Array, penalty: float, start: Array | None = None) -> Array:
    """Ridge logistic regression by Newton's method. The first column is the intercept.

    scikit-learn's takes 0.65 s to import. All the fits of noisy-alzheimer_amine take 0.07 s here,
    of 3.6 s for `nesy learn`.
    """
    weights = np.zeros(fired.shape[1], dtype=np.float32) if start is None else start
    ridge = np.full_like(weights, penalty)
    ridge[0] = 0.01
    for _ in range(8):
        chance = (1 + np.tanh(fired @ weights / 2)) / 2
        scaled = fired * np.sqrt(chance * (1 - chance))[:, None]
        gradient = fired.T @ (truth - chance) - ridge * weights
        change = np.linalg.solve(scaled.T @ scaled + np.diag(ridge), gradient)
        weights = weights + change
        if np.abs(change).max() < 0.1:
            break
    return weights
