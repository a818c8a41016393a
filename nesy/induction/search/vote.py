"""A weighted vote of the machine's clauses, for concepts that no few rules capture.

The machine proposes the clauses. Their weights are then fitted by logistic regression, which
measured 3 to 5 points above the machine's own counts on held-out examples.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nesy.induction.constraints import Constraints
from nesy.induction.encoding.background import Array
from nesy.induction.encoding.codes import among
from nesy.induction.encoding.literals import Conjunction, HerbrandEncoding, Literal
from nesy.induction.search.distil import relevance
from nesy.induction.search.machines import visit

_CLAUSES = 400  # with 100, noisy-alzheimer_amine loses 4 points and noisy-drugdrug 10
_INPUTS = 1500  # at most
_STEPS, _BATCH = 240, 24
_FOLDS = 5
_MOST_EXAMPLES = 20_000
_UNITS = 20  # integer weights are in this fraction of a unit of log odds


@dataclass(frozen=True)
class Vote:
    encoding: HerbrandEncoding
    clauses: list[tuple[Conjunction, int]]
    threshold: int
    error: float = 0
    """Of such a vote on the examples that it was not trained on."""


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


def standard_error(rate: float, examples: int) -> float:
    return float(np.sqrt(rate * (1 - rate) / examples))


class Voting:
    """Trains votes over one encoding.

    Examples past `n_given` are converses. Each is trained on only when its original is.
    """

    def __init__(
        self,
        encoding: HerbrandEncoding,
        n_given: int,
        rng: np.random.Generator,
        device: Any,
        constraints: Constraints,
    ) -> None:
        self.encoding, self.n_given, self.rng = encoding, n_given, rng
        self.device, self.constraints = device, constraints
        self._order = rng.permutation(n_given)[:_MOST_EXAMPLES]

    def validate(self, rival: float) -> Vote:
        """A vote with its error, on as many folds as it takes to tell that from `rival`."""
        encoding, wrong = self.encoding, np.empty(0, dtype=bool)
        for held in np.array_split(self._order, min(_FOLDS, len(self._order))):
            vote = self._train(np.setdiff1d(self._order, held))
            total = sum(w * self._fired(clause)[held] for clause, w in vote.clauses)
            wrong = np.append(wrong, (total > vote.threshold) != encoding.labels[held])
            if abs(wrong.mean() - rival) > 3 * standard_error(rival, len(wrong)):
                break
        return replace(vote, error=float(wrong.mean()))

    def finish(self, validated: Vote) -> Vote:
        """The vote of all examples."""
        return replace(self._train(self._order), error=validated.error)

    def _train(self, chosen: Array) -> Vote:
        encoding, codes = self.encoding, self.encoding.template.examples
        if len(codes) > self.n_given:
            converses = self.n_given + chosen
            chosen = np.append(chosen, converses[~among(codes[converses], codes[chosen])])
        literals, truth = self._inputs(chosen), encoding.labels[chosen]
        filed: dict[int, Conjunction] = {encoding.covered(encoding.every_row): ()}
        size = min(_CLAUSES, 2 + len(chosen) // 2)
        for clause in (*((one,) for one in literals), *self._visit(literals, chosen, size)):
            self._file(clause, filed)
        clauses = list(filed.values())
        fired = np.array([encoding.examples(guards)[chosen] for guards in filed], np.float32).T
        kept = _strongest(fired, truth)[: 1 + size]
        weights = np.rint(_UNITS * logistic(fired[:, kept], truth)).astype(int).tolist()
        weighted = [(clauses[k], w) for k, w in zip(kept[1:], weights[1:], strict=True) if w]
        return Vote(encoding, sorted(weighted, key=lambda pair: -pair[1]), -weights[0])

    def _inputs(self, chosen: Array) -> list[Literal]:
        encoding, flags = self.encoding, np.zeros_like(self.encoding.labels)
        flags[chosen] = True
        sides = (encoding.guards(flags & side) for side in (encoding.labels, ~encoding.labels))
        scores = np.abs(relevance(encoding, encoding.literals, *sides)[0])
        return [encoding.literals[i] for i in np.sort(np.argsort(-scores, kind="stable")[:_INPUTS])]

    def _visit(self, literals: list[Literal], chosen: Array, size: int) -> Iterable[Conjunction]:
        labels = self.encoding.labels[chosen]
        chances = np.bincount(labels)[labels.astype(int)] ** -0.5
        return visit(
            self.encoding,
            literals,
            self.rng.choice(chosen, (_STEPS, _BATCH), p=chances / chances.sum()),
            2,
            self.device,
            threshold=1.5 * size,
            specificity=np.geomspace(1.5, 10, size),
            signed=True,
            depth=32,
            seed=int(self.rng.integers(2**31)),
        )

    def _file(self, literals: Conjunction, filed: dict[int, Conjunction]) -> None:
        """File a clause by the examples that it covers, without its redundant literals."""
        encoding, rows, kept = self.encoding, 0, []
        narrowed = [(literal.rows, literal) for literal in literals]
        while narrowed:
            rows, literal = min(narrowed, key=lambda pair: pair[0].bit_count())
            kept.append(literal)
            narrowed = [(both, other) for own, other in narrowed if (both := own & rows) != rows]
        guards = encoding.covered(rows)
        if guards and guards not in filed and self.constraints.admits(encoding, tuple(kept)):
            filed[guards] = tuple(kept)

    def _fired(self, clause: Conjunction) -> Array:
        return self.encoding.examples(self.encoding.covered(self.encoding.satisfying(clause)))


def _strongest(fired: Array, truth: Array) -> Array:
    """The empty clause, then the others by their weight in a rough least-squares vote."""
    rate = fired.mean(axis=0)
    weights = np.zeros_like(rate)
    direction = residual = fired.T @ (truth - truth.mean()).astype(np.float32)
    for _ in range(20):  # conjugate gradients
        curved = fired.T @ (fired @ direction - rate @ direction) + 4 * direction
        length = residual @ residual + 1e-9
        step = length / (direction @ curved + 1e-9)
        weights, residual = weights + step * direction, residual - step * curved
        direction = residual + residual @ residual / length * direction
    return np.append(0, 1 + np.argsort(-np.abs(weights[1:]), kind="stable"))


def logistic(fired: Array, truth: Array) -> Array:
    """Ridge logistic regression by Newton's method. The first column is the intercept.

    Importing scikit-learn's takes several times as long as all the fits of a run.
    """
    weights = np.zeros(fired.shape[1], dtype=np.float32)
    ridge = np.ones_like(weights)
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
