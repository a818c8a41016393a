"""Short runs of the machine, each aimed at the positives that some of the rules so far miss."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from nesy.induction.encoding.background import Array
from nesy.induction.encoding.literals import Conjunction, HerbrandEncoding, Literal, to_flags
from nesy.induction.search.cover import Pool, Rule, union
from nesy.induction.search.machines import visit
from nesy.induction.search.refine import Refiner

_CLAUSES = 48  # T is the same: with a lower one, most clauses got no feedback once a few fired
_SPECIFICITIES = np.geomspace(1.1, 6, _CLAUSES)  # with s = 3 alone, three zendo tasks lose 3 to 25%
_STEPS = 32  # with 8, noisy-zendo2-10 falls to 75%
_SNAPSHOTS = 8  # with 2, zendo3 falls to 90% on three seeds of ten, and noisy-zendo2-10 on one
_HALF_BATCH = 4  # with 1, zendo3 falls to 90%
_DEPTH = 4  # at 32, zendo3 falls to 90% and iggp-buttons-next to 98%
_INPUTS = 1000  # at most


class Restart(NamedTuple):
    """What one run of the machine tries to explain, and how."""

    plain: bool
    """It uses only the literals that the modes spell out."""
    relearns: bool
    """It finds some of the cover's rules anew."""
    strict: bool = False
    """It mends the strict cover, and not the best."""


def relevance(
    encoding: HerbrandEncoding, literals: Sequence[Literal], wanted: int, unwanted: int
) -> tuple[Array, Array]:
    """How much oftener each literal holds on the wanted examples, and on how many it does."""
    covered = [encoding.covered(literal.rows) for literal in literals]
    hits = np.array([(c & wanted).bit_count() for c in covered])
    misses = np.array([(c & unwanted).bit_count() for c in covered])
    n_wanted, n_unwanted = max(wanted.bit_count(), 1), max(unwanted.bit_count(), 1)
    rate = (hits + misses + 1) / (n_wanted + n_unwanted + 2)
    return (hits / n_wanted - misses / n_unwanted) / np.sqrt(rate * (1 - rate)), hits


class Distiller:
    """Fills a pool with rules over one encoding, a short run of the machine at a time."""

    def __init__(
        self, encoding: HerbrandEncoding, pool: Pool, rng: np.random.Generator, device: Any
    ) -> None:
        self.encoding, self.pool, self.rng, self.device = encoding, pool, rng, device
        self._refiner = Refiner(encoding, pool, rng)

    def run(self, restart: Restart, focus: Array | None = None) -> None:
        focus = self._focus(restart) if focus is None else focus
        wanted = self.encoding.guards(focus)
        if literals := self._inputs(wanted, restart.plain):
            self._refiner.refine(self._visit(literals, focus), literals, wanted)

    def _focus(self, restart: Restart) -> Array:
        """The positives that a cover misses once some rules, mostly weak ones, are set aside."""
        pool = self.pool
        rules = list((pool.strict if restart.strict and pool.rivals() else pool.best).rules)

        def strength(rule: Rule) -> float:
            alone = rule.covers & pool.positive & ~union(r for r in rules if r is not rule)
            return alone.bit_count() / rule.cost * self.rng.exponential()

        kept = self.rng.integers(len(rules)) if restart.relearns and rules else len(rules)
        while rules and (len(rules) > kept or not pool.positive & ~union(rules)):
            rules.remove(min(rules, key=strength))
        return to_flags(pool.positive & ~union(rules), pool.n_examples)

    def _inputs(self, wanted: int, plain: bool) -> list[Literal]:
        """The simplest literals and the most telling, among those that a wanted example has."""
        literals = [literal for literal in self.encoding.literals if literal.plain or not plain]
        scores, hits = relevance(self.encoding, literals, wanted, self.encoding.negative)
        simplest, rest = np.split(np.flatnonzero(hits), [_INPUTS // 2])
        telling = rest[np.argsort(-scores[rest], kind="stable")[: _INPUTS // 2]]
        return [literals[i] for i in (*simplest, *telling)]

    def _visit(self, literals: list[Literal], focus: Array) -> Iterable[Conjunction]:
        """Train a machine to tell the focus from the negatives, and note its clauses on the way."""
        sides = np.flatnonzero(focus), np.flatnonzero(~self.encoding.labels)
        batches = np.hstack([self.rng.choice(side, (_STEPS, _HALF_BATCH)) for side in sides])
        clauses = visit(
            self.encoding,
            literals,
            batches,
            _SNAPSHOTS,
            self.device,
            threshold=_CLAUSES,
            specificity=_SPECIFICITIES,
            signed=False,
            depth=_DEPTH,
            seed=int(self.rng.integers(2**31)),
        )
        return dict.fromkeys(clauses)
