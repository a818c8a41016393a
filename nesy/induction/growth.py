"""Growing the template while the theory gains from it."""

import numpy as np

from nesy.induction import examples
from nesy.induction.background import Array, Background
from nesy.induction.cover import Pool, union
from nesy.induction.distil import Distiller, P
from nesy.induction.encoding import Encoding, to_flags
from nesy.induction.modes import Bias, name_of
from nesy.induction.template import Template
import os, time

DEBUG = os.environ.get("DEBUG")

_STAGES = ((0, 1), (3, 48), (6, 320))
"""The branching steps of each template, and its bindings for a mean example."""
_MOST_ROWS = 3_000_000


class Search:
    def __init__(
        self,
        background: Background,
        bias: Bias,
        codes: Array,
        labels: Array,
        rng: np.random.Generator,
    ) -> None:
        self.background, self.bias, self.codes, self.labels, self.rng = (
            background,
            bias,
            codes,
            labels,
            rng,
        )
        self.pool = Pool(labels)
        self.encoding: Encoding | None = None
        self.vote = None

    def run(self, form: str) -> None:
        pool = self.pool
        for branches, rows in _STAGES:
            before = pool.best.length
            t = time.process_time()
            template = Template(self.background, self.bias, self.codes)
            template.grow(
                branches, min(rows, max(16, _MOST_ROWS / len(self.codes))), self._useful()
            )
            self.encoding = Encoding(template, self.labels)
            if DEBUG:
                print(
                    f"stage {branches}: {len(template.places)} vars {template.table.rows} rows {len(self.encoding.literals)} lits {time.process_time() - t:.2f}s"
                )
            self._distil(self.encoding)
            if self._settled() or not template.branchable:
                break

    def _useful(self) -> set:
        rules = self.pool.best.rules
        atoms = [atom for rule in rules for literal in rule.literals for atom in literal.atoms]
        for rule in rules:
            for literal in rule.literals:
                atoms += rule.encoding.template.introducing(literal.needs)
        return {atom.relation for atom in atoms}

    def _settled(self) -> bool:
        best = self.pool.best
        return not best.errors and 10 * best.cost < min(self.labels.sum(), (~self.labels).sum())

    def _distil(self, encoding: Encoding) -> None:
        distiller, pool, idle = Distiller(encoding, self.pool, self.rng), self.pool, 0
        for run in range(30):
            before = pool.best.length
            t = time.process_time()
            distiller.run(plain=run % 2 == 0, fresh=run < 2)
            if DEBUG:
                print(
                    f"  run {run} len {pool.best.length:.1f} cost {pool.best.cost:.1f} err {pool.best.errors} rules {len(pool.best.rules)} pool {len(pool._rules)} {time.process_time() - t:.2f}s"
                )
            idle = 0 if pool.best.length < 0.97 * before else idle + 1
            if idle >= P["PAT"] + (run < 2) or self._settled():
                break

    def diagnosis(self) -> list[str]:
        return []
