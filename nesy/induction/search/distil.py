"""Running the machine over the bindings, and pruning the clauses that it visits into rules."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import and_
from typing import Any, NamedTuple

import numpy as np

from nesy.induction.encoding.background import Array
from nesy.induction.encoding.literals import Conjunction, HerbrandEncoding, Literal, to_flags
from nesy.induction.search.cover import Pool, Rule, union
from nesy.induction.search.machines import visit

_CLAUSES = 48  # T is the same: with a lower one, most clauses got no feedback once a few fired
_STEPS, _SNAPSHOTS = 32, 8
_HALF_BATCH = 8
_EXAMPLES = 256  # of each class in one run
_INPUTS = 1000
_PRUNED = 120  # clauses of one run
_FEW_LITERALS = 6


class Restart(NamedTuple):
    """What one run of the machine tries to explain, and how."""

    relearned: float
    """How many of the cover's rules to find anew."""
    specificity: float
    """The largest s. A low one keeps only patterns that most of the wanted examples share."""
    plain: bool = True
    strict: bool = False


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
        self._pruned: set[tuple[frozenset[Literal], int]] = set()
        self._settled: set[Rule] = set()

    def run(self, restart: Restart) -> None:
        focus = self._focus(restart)
        wanted = self.encoding.guards(focus)
        if literals := self._inputs(wanted, restart.plain):
            for clause in self._promising(self._visit(literals, focus, restart), wanted):
                self.encoding.template.background.deadline.left()
                self._prune(self._shorten(clause), wanted)
            self.pool.choose()
            self._settle_thresholds()

    def _settle_thresholds(self) -> None:
        """The machine sees a few cuts of each quantity; move those in use to where they do best."""
        encoding, pool = self.encoding, self.pool
        while fresh := [
            r for r in pool.best.rules if r.encoding is encoding and r not in self._settled
        ]:
            self._settled.update(fresh)
            variants = [
                (*rule.literals[:i], other, *rule.literals[i + 1 :])
                for rule in fresh
                for i, literal in enumerate(rule.literals)
                for other in encoding.shifted(literal)
            ]
            for variant in variants:
                pool.add(encoding, variant, encoding.covered(encoding.satisfying(variant)))
            if variants:
                pool.choose()

    def _focus(self, restart: Restart) -> Array:
        """The positives that a cover misses once its weakest rules are set aside."""
        pool = self.pool
        strict = restart.strict and pool.strict.length < 2 * pool.best.length
        rules = list((pool.strict if strict else pool.best).rules)

        def strength(rule: Rule) -> float:
            alone = rule.covers & pool.positive & ~union(r for r in rules if r is not rule)
            return alone.bit_count() / rule.cost * self.rng.lognormal(0, 0.3)

        def wrong(rule: Rule) -> int:
            return (rule.covers & pool.negative).bit_count()

        kept, covers = len(rules) - restart.relearned, union(rules)
        if (covers & pool.negative).bit_count() > (pool.positive & ~covers).bit_count():
            rules.remove(max(rules, key=wrong))  # it may be a blur of several true rules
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

    def _visit(
        self, literals: list[Literal], focus: Array, restart: Restart
    ) -> Iterable[Conjunction]:
        """Train a machine to tell the focus from the negatives, and note its clauses on the way."""
        rng = self.rng
        positives = rng.permutation(np.flatnonzero(focus))[:_EXAMPLES]
        examples = np.concatenate([positives, self._negatives()])
        halves = (0, len(positives)), (len(positives), len(examples))
        batches = np.hstack([rng.integers(*half, (_STEPS, _HALF_BATCH)) for half in halves])
        clauses = visit(
            self.encoding,
            literals,
            examples,
            batches,
            _SNAPSHOTS,
            self.device,
            threshold=_CLAUSES,
            specificity=np.geomspace(1.1, restart.specificity, _CLAUSES),
            signed=False,
            depth=16,
            start=2,
            seed=int(rng.integers(2**31)),
        )
        return dict.fromkeys(clauses)

    def _negatives(self) -> Array:
        """A sample of the negatives, up to half of it those that the best rules wrongly cover."""
        pool = self.pool
        wrong = to_flags(union(pool.best.rules) & pool.negative, pool.n_examples)
        hard = self.rng.permutation(np.flatnonzero(wrong))[: _EXAMPLES // 2]
        others = self.rng.permutation(np.flatnonzero(~self.encoding.labels))
        return np.append(hard, others)[:_EXAMPLES]

    def _promising(self, clauses: Iterable[Conjunction], wanted: int) -> list[Conjunction]:
        """The clauses with the most wanted examples and the fewest negatives, no two alike."""
        encoding, distinct = self.encoding, dict[int, Conjunction]()
        for clause in clauses:
            distinct.setdefault(encoding.covered(encoding.satisfying(clause)), clause)

        def promise(covered: int) -> float:
            hits, misses = (covered & wanted).bit_count(), (covered & encoding.negative).bit_count()
            return hits * hits / (hits + misses + 1) / (1 + misses) ** 0.5

        best = sorted(distinct, key=promise, reverse=True)[:_PRUNED]
        return [distinct[covered] for covered in best if covered & wanted]

    def _tails(self, clause: list[Literal]) -> list[int]:
        """The rows that satisfy the last 0, 1, 2, ... literals."""
        rows = (literal.rows for literal in reversed(clause))
        return list(accumulate(rows, and_, initial=self.encoding.every_row))

    def _shorten(self, clause: Conjunction) -> list[Literal]:
        """Drop, dearest first, the literals that keep no negative out, until few are left."""
        covered, negative = self.encoding.covered, self.encoding.negative
        prices = self.rng.random(len(clause)) + [literal.price for literal in clause]
        pending = [clause[i] for i in np.argsort(-prices).tolist()]
        tails = self._tails(pending)
        misses = covered(tails.pop()) & negative
        kept: list[Literal] = []
        before = self.encoding.every_row
        for literal in pending:
            after = tails.pop()
            if (
                len(kept) + len(tails) < _FEW_LITERALS
                or covered(before & after) & negative != misses
            ):
                kept.append(literal)
                before &= literal.rows
        return kept

    def _prune(self, clause: list[Literal], wanted: int) -> None:
        """Drop the least useful literal again and again, and pool the rules on the way."""
        encoding, negative = self.encoding, self.encoding.negative
        while clause and (key := (frozenset(clause), wanted)) not in self._pruned:
            self._pruned.add(key)
            tails = self._tails(clause)
            covered = encoding.covered(tails.pop())
            hits, misses = (covered & wanted).bit_count(), (covered & negative).bit_count()
            if misses > hits + 1:
                break
            before, options = encoding.every_row, []
            for i, literal in enumerate(clause):
                extra = encoding.covered(before & tails.pop()) ^ covered
                before &= literal.rows
                gained, lost = (extra & wanted).bit_count(), (extra & negative).bit_count()
                options.append(((gained + 0.5) / (lost + 0.01), literal.price, i, lost))
            _, _, dropped, lost = max(options)
            if (lost or self.pool.constraints.on_clauses) and hits > misses:
                self.pool.add(encoding, tuple(clause), covered)
            del clause[dropped]
