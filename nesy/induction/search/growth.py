"""One run: grow the template while the theory gains, and weigh the rules against a vote."""

from math import inf
from typing import Any

import numpy as np

from nesy.induction.constraints import Constraints
from nesy.induction.encoding.background import Array, Background
from nesy.induction.encoding.literals import HerbrandEncoding
from nesy.induction.encoding.template import Template
from nesy.induction.modes import Bias
from nesy.induction.search.cover import Pool
from nesy.induction.search.distil import Distiller, Restart
from nesy.induction.search.vote import Vote, mirrored, train_vote

_STAGES = ((0, 1), (3, 48), (6, 320))
"""The branching steps of each template, and its bindings for a mean example."""
_MOST_ROWS = 3_000_000
_GAIN = 0.97  # a description must shrink to this share to count as progress
_CLEARLY = 0.025  # what a vote must gain in accuracy, at least
_FEW = 40  # examples of the rarer class: too few to tell noise from an exception, or to validate
_MOST_RUNS = 40
_RESTARTS = (
    Restart(0, 3),
    Restart(0, 10, plain=False),
    Restart(inf, 10, plain=False),
    Restart(1, 2),
    Restart(1, 2, strict=True),
    Restart(0, 10),
    Restart(2, 3, strict=True),
    Restart(0, 2),
    Restart(1, 3, plain=False),
    Restart(3, 6, strict=True),
)
_PATIENCE = 3, 4, 3
"""The restarts without gain that each template gets. The last gets them all while errors remain."""


class Search:
    def __init__(
        self,
        background: Background,
        bias: Bias,
        codes: Array,
        labels: Array,
        form: str,
        rng: np.random.Generator,
        device: Any = "cpu",
    ) -> None:
        self.background, self.bias, self.codes, self.labels = background, bias, codes, labels
        self.form, self.rng, self.device = form, rng, device
        self.constraints = Constraints(background)
        self.encoding: HerbrandEncoding | None = None
        """The largest so far."""
        self.vote: Vote | None = None
        self.symmetry: str | None = None
        self._rarer = int(min(labels.sum(), (~labels).sum()))
        self.pool = Pool(labels, self.constraints, bias.trusted and self._rarer < _FEW)
        self._unvoted: tuple[HerbrandEncoding, int, set[Any]] | None = None

    def run(self) -> None:
        pool = self.pool
        for stage in range(len(_STAGES)):
            before, useful = pool.best.length, self._useful()
            self.encoding = self._encode(self.codes, self.labels, stage, useful)
            last = stage == len(_STAGES) - 1 or not self.encoding.template.branchable
            self._distil(self.encoding, _PATIENCE[stage], last)
            gained = not stage or pool.best.length < _GAIN**3 * before
            if gained:
                self._unvoted = self.encoding, stage, useful
            if last or self._settled():
                break
            if self.form == "vote" or not gained:
                self._try_vote()
            if not gained and (self.winner() or (not pool.best.errors and self._supported(1))):
                break
        self._try_vote()

    def winner(self) -> Vote | None:
        """The vote, if it was asked for or is clearly better than the rules."""
        if self.vote is None or self.form == "vote":
            return self.vote
        best, n = self.pool.best, len(self.labels)
        expected = min((best.errors + best.cost) / n, 0.5)  # each atom may fit one example by luck
        luck = 1.5 * np.sqrt(expected * (1 - expected) / self.vote.held_out)
        to_beat = min(expected - luck, best.errors / n - _CLEARLY)
        return self.vote if self.vote.error < to_beat else None

    def _encode(
        self, codes: Array, labels: Array, stage: int, useful: set[Any]
    ) -> HerbrandEncoding:
        branches, rows = _STAGES[stage]
        template = Template(self.background, self.bias, codes)
        template.grow(branches, min(rows, max(16, _MOST_ROWS / len(codes))), useful)
        return HerbrandEncoding(template, labels, self.constraints.keeps)

    def _useful(self) -> set[Any]:
        """The relations in the best rules so far."""
        return {
            atom.relation
            for rule in self.pool.best.rules
            for literal in rule.literals
            for atom in (*literal.atoms, *rule.encoding.template.introducing(literal.needs))
        }

    def _supported(self, examples_an_atom: float) -> bool:
        return examples_an_atom * self.pool.best.cost < self._rarer

    def _settled(self) -> bool:
        """Whether the rules are right on far more examples than they could fit by chance."""
        return not self.pool.best.errors and self._supported(8)

    def _distil(self, encoding: HerbrandEncoding, patience: int, last: bool) -> None:
        """Go through the restarts, from the top after a gain, and further on the last template."""
        distiller, pool, idle = Distiller(encoding, self.pool, self.rng, self.device), self.pool, 0
        distiller.run(Restart(inf, 8))
        for _ in range(_MOST_RUNS):
            before = pool.best.length
            distiller.run(_RESTARTS[idle])
            idle = 0 if pool.best.length < _GAIN * before else idle + 1
            if idle >= (len(_RESTARTS) if last and pool.best.errors else patience):
                break

    def _try_vote(self) -> None:
        worthwhile = self._rarer >= _FEW and self.pool.best.errors > _CLEARLY * len(self.labels)
        if self._unvoted is None or not (
            self.form == "vote" or (self.form == "auto" and worthwhile)
        ):
            return
        (encoding, stage, useful), self._unvoted = self._unvoted, None
        if doubled := mirrored(self.codes, self.labels):
            codes, labels, self.symmetry = doubled
            encoding = self._encode(codes, labels, stage, useful)
        if encoding.literals:
            vote = train_vote(encoding, len(self.labels), self.rng, self.device, self.constraints)
            self.vote = vote if self.vote is None or vote.error < self.vote.error else self.vote
