"""From the machine's clauses to rules: dropping literals, and supplying one that is missing."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import inf
from operator import and_

import numpy as np

from nesy.induction.encoding.literals import Conjunction, HerbrandEncoding, Literal
from nesy.induction.search.cover import Pool, Rule

_COMPLETED = 16  # clauses of one run; with none, zendo3 falls to 80% on six seeds of ten


class Refiner:
    """Fills a pool with rules over one encoding. `wanted` is the guard bits of some positives."""

    def __init__(self, encoding: HerbrandEncoding, pool: Pool, rng: np.random.Generator) -> None:
        self.encoding, self.pool, self.rng = encoding, pool, rng
        self._pruned: set[tuple[frozenset[Literal], int]] = set()
        self._settled: set[Rule] = set()

    def refine(self, clauses: Iterable[Conjunction], inputs: list[Literal], wanted: int) -> None:
        """Prune the clauses. Those that become too general get one of the `inputs`."""
        general: dict[Conjunction, float] = {}
        for clause in self._distinct(clauses, wanted):
            self.encoding.template.background.deadline.left()
            general |= self._prune(self._shorten(clause), wanted)
        for clause in sorted(general, key=general.__getitem__, reverse=True)[:_COMPLETED]:
            self._complete(clause, inputs, wanted)
        self.pool.choose()
        while fresh := [rule for rule in self.pool.best.rules if self._is_unsettled(rule)]:
            for rule in fresh:
                self._settle(rule, inputs)
            self.pool.choose()

    def _is_unsettled(self, rule: Rule) -> bool:
        return rule.encoding is self.encoding and rule not in self._settled

    def _settle(self, rule: Rule, inputs: list[Literal]) -> None:
        """Try a rule with each literal exchanged: for another, and for a cut that no input has."""
        encoding = self.encoding
        self._settled.add(rule)
        for i, literal in enumerate(rule.literals):
            rest = rule.literals[:i] + rule.literals[i + 1 :]
            self._complete(rest, inputs, encoding.positive)
            for variant in ((*rest, other) for other in encoding.shifted(literal)):
                self.pool.add(encoding, variant, encoding.covered(encoding.satisfying(variant)))

    def _complete(self, clause: Conjunction, inputs: list[Literal], wanted: int) -> None:
        """Add the literal that gains most. The machine often has all of a rule but one."""
        encoding, rows = self.encoding, self.encoding.satisfying(clause)
        encoding.template.background.deadline.left()
        needs = encoding.template.needs_of(v for literal in clause for v in literal.schema.outer)
        most, best = -inf, inputs[0]
        for literal in inputs:
            covered = encoding.covered(rows & literal.rows)
            gain = (covered & wanted).bit_count() - literal.cost
            if gain > most:
                gain -= 2 * (covered & encoding.negative).bit_count()
                gain -= (literal.needs & ~needs).bit_count()
                most, best = (gain, literal) if gain > most else (most, best)
        self._prune([*clause, best], wanted)

    def _distinct(self, clauses: Iterable[Conjunction], wanted: int) -> list[Conjunction]:
        """The first clause for each set of examples that has a wanted one."""
        encoding, distinct = self.encoding, dict[int, Conjunction]()
        for clause in clauses:
            distinct.setdefault(encoding.covered(encoding.satisfying(clause)), clause)
        return [clause for covered, clause in distinct.items() if covered & wanted]

    def _tails(self, clause: Sequence[Literal]) -> list[int]:
        """The rows that satisfy the last 0, 1, 2, ... literals."""
        rows = (literal.rows for literal in reversed(clause))
        return list(accumulate(rows, and_, initial=self.encoding.every_row))

    def _shorten(self, clause: Conjunction) -> list[Literal]:
        """Drop, dearest first, the literals that keep no negative out."""
        covered, negative = self.encoding.covered, self.encoding.negative
        prices = self.rng.random(len(clause)) + [literal.price for literal in clause]
        pending = [clause[i] for i in np.argsort(-prices).tolist()]
        tails = self._tails(pending)
        misses = covered(tails.pop()) & negative
        kept: list[Literal] = []
        before = self.encoding.every_row
        for literal in pending:
            after = tails.pop()
            if covered(before & after) & negative != misses:
                kept.append(literal)
                before &= literal.rows
        return kept

    def _prune(self, clause: list[Literal], wanted: int) -> dict[Conjunction, float]:
        """Drop the least useful literal again and again, and pool the rules on the way.

        Returns those on the way that cover a negative, each with its promise.
        """
        encoding, negative, general = self.encoding, self.encoding.negative, {}
        while clause and (key := (frozenset(clause), wanted)) not in self._pruned:
            self._pruned.add(key)
            tails = self._tails(clause)
            covered = encoding.covered(tails.pop())
            hits, misses = (covered & wanted).bit_count(), (covered & negative).bit_count()
            if misses:
                general[tuple(clause)] = hits**3 / (hits + misses)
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
        return general
