"""One run: grow the template while the theory gains, and weigh the rules against a vote."""

from typing import Any

import numpy as np

from nesy.induction.constraints import Constraints
from nesy.induction.encoding.background import Array, Background
from nesy.induction.encoding.literals import HerbrandEncoding
from nesy.induction.encoding.template import grown
from nesy.induction.modes import Bias
from nesy.induction.search.cover import Pool
from nesy.induction.search.distil import Distiller, Restart
from nesy.induction.search.vote import Vote, Voting, mirrored, standard_error

_BRANCHES = 0, 3, 6  # the branching steps of each template; 6 at once takes 2.5 times as long
_GAIN = 0.97  # of a description, to count as progress; at 0.999 the drug tasks take 6 times as long
_CLEARLY = 0.025  # what a vote must gain in accuracy, at least
_AMPLY = 8
"""The examples of the rarer class for each atom, from which rules do not fit by luck.

At 0, a small task with many attributes stops at rules that list its examples.
"""
_FEW = 40  # examples of the rarer class: too few to tell noise from an exception, or to validate
_RESTARTS = (
    Restart(plain=True, relearns=False),
    Restart(plain=False, relearns=False),
    Restart(plain=False, relearns=True),
    Restart(plain=True, relearns=True, strict=True),
    Restart(plain=True, relearns=True),
    Restart(plain=True, relearns=False, strict=True),
)
_PATIENCE, _LAST_PATIENCE = 6, 12
"""The restarts without gain that a template gets, and the last one while errors remain.

With 4 for the first, iggp-buttons-next falls to 98% on some seeds. With 6 for the second, the rules
of the Alzheimer tasks lose one or two points.
"""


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
        self._voting: Voting | None = None
        self.symmetry: str | None = None
        self._rarer = int(min(labels.sum(), (~labels).sum()))
        self.pool = Pool(labels, self.constraints, bias.trusted and self._rarer < _FEW)
        self._unvoted: tuple[HerbrandEncoding, int] | None = None

    def run(self) -> None:
        pool = self.pool
        for stage in range(len(_BRANCHES)):
            before = pool.best.length
            self.encoding = self._encode(self.codes, self.labels, stage)
            last = stage == len(_BRANCHES) - 1 or not self.encoding.template.branchable
            self._distil(self.encoding, last)
            gained = not stage or pool.best.length < _GAIN**3 * before
            if gained:
                self._unvoted = self.encoding, stage
            if last or self._settled():
                break
            if self.form == "vote" or not gained:
                self._try_vote()
            if not gained and (self.winner() or (not pool.best.errors and self._supported(1))):
                break
        self._try_vote()
        if self._voting and (vote := self.winner()):
            self.vote = self._voting.finish(vote)

    def winner(self) -> Vote | None:
        """The vote, if it was asked for or is clearly better than the rules."""
        if self.vote is None or self.form == "vote":
            return self.vote
        return self.vote if self.vote.error < self._to_beat() else None

    def _to_beat(self) -> float:
        """The error to expect of the rules, less what a vote may gain on them by luck."""
        best, n = self.pool.best, len(self.labels)
        lucky = 0 if self._supported(_AMPLY) else best.cost  # each atom may fit one example by luck
        expected = min((best.errors + lucky) / n, 0.5)
        return max(0, expected - max(_CLEARLY, standard_error(expected, n)))

    def _encode(self, codes: Array, labels: Array, stage: int) -> HerbrandEncoding:
        template = grown(self.background, self.bias, codes, _BRANCHES[stage])
        return HerbrandEncoding(template, labels, self.constraints.keeps)

    def _supported(self, examples_an_atom: float) -> bool:
        return examples_an_atom * self.pool.best.cost < self._rarer

    def _settled(self) -> bool:
        """Whether the rules are right on far more examples than they could fit by chance."""
        return not self.pool.best.errors and self._supported(_AMPLY)

    def _distil(self, encoding: HerbrandEncoding, last: bool) -> None:
        """Go through the restarts, from the top after a gain, and further on the last template."""
        distiller, pool, idle = Distiller(encoding, self.pool, self.rng, self.device), self.pool, 0
        distiller.run(_RESTARTS[0], self.labels)
        while idle < (_LAST_PATIENCE if last and pool.best.errors else _PATIENCE):
            before = pool.best.length
            distiller.run(_RESTARTS[idle % len(_RESTARTS)])
            idle = 0 if pool.best.length < _GAIN * before else idle + 1

    def _try_vote(self) -> None:
        worthwhile = self._rarer >= _FEW and self.pool.best.errors > _CLEARLY * len(self.labels)
        if self._unvoted is None or not (
            self.form == "vote" or (self.form == "auto" and worthwhile)
        ):
            return
        (encoding, stage), self._unvoted = self._unvoted, None
        if doubled := mirrored(self.codes, self.labels):
            codes, labels, self.symmetry = doubled
            encoding = self._encode(codes, labels, stage)
        if encoding.literals:
            voting = Voting(encoding, len(self.labels), self.rng, self.device, self.constraints)
            vote = voting.validate(self._to_beat())
            if self.vote is None or vote.error < self.vote.error:
                self.vote, self._voting = vote, voting
