"""Running the machine over the bindings, and pruning the clauses that it visits into rules."""

from collections.abc import Sequence

import numpy as np
import torch

from nesy.induction.background import Array
from nesy.induction.cover import Pool, cost_of, union
from nesy.induction.encoding import Encoding, Literal, to_flags
from nesy.tsetlin import Machine, Rows

import os

P = dict(
    C=48,
    T=8,
    S0=2.0,
    S1=12.0,
    D=16,
    B=16,
    STEPS=48,
    SNAP=6,
    LIT=1000,
    PRUNE=40,
    BUD=0,
    EX=256,
    PAT=2,
    W=0,
)
P.update(eval("dict(%s)" % os.environ.get("P", "")))


def rows_for(encoding: Encoding, literals: Sequence[Literal], examples: Array) -> Rows:
    return Rows(*map(torch.from_numpy, encoding.words(literals, examples)))


def relevance(encoding: Encoding, literals: Sequence[Literal], wanted: int) -> Array:
    """How much more often each literal holds on the wanted examples than on the negatives."""
    covered = [encoding.covered(literal.rows) for literal in literals]
    hits = np.array([(c & wanted).bit_count() for c in covered])
    misses = np.array([(c & encoding.negative).bit_count() for c in covered])
    n_wanted, n_negative = wanted.bit_count(), encoding.negative.bit_count()
    rate = (hits + misses + 1) / (n_wanted + n_negative + 2)
    score = (hits / n_wanted - misses / n_negative) / np.sqrt(rate * (1 - rate))
    return np.where(hits > 0, score, -np.inf)


class Distiller:
    """Fills a pool with rules over one encoding, a short run of the machine at a time."""

    def __init__(self, encoding: Encoding, pool: Pool, rng: np.random.Generator) -> None:
        self.encoding, self.pool, self.rng = encoding, pool, rng
        self._visited: set[tuple[frozenset[Literal], int]] = set()

    def run(self, plain: bool, fresh: bool) -> None:
        encoding, pool = self.encoding, self.pool
        focus = encoding.labels if fresh else self._focus()
        wanted = encoding.guards(focus)
        literals = self._inputs(wanted, plain)
        clauses = self._visit(literals, focus) if literals else []
        self._distil(clauses, wanted)
        pool.choose()

    def _focus(self) -> Array:
        """The positives that are left when a few of the weaker rules are set aside."""
        pool = self.pool
        rules = sorted(
            pool.best.rules,
            key=lambda r: (
                (r.covers & pool.positive).bit_count() / r.cost * self.rng.lognormal(0, 0.5)
            ),
            reverse=True,
        )
        kept = self.rng.integers(len(rules) // 2, len(rules) + 1)
        while not (left := pool.positive & ~union(rules[:kept])):
            kept -= 1
        return to_flags(left, pool.n_examples)

    def _inputs(self, wanted: int, plain: bool) -> list[Literal]:
        """The simplest literals and the most telling ones, among those that a wanted example has."""
        literals = [literal for literal in self.encoding.literals if literal.plain or not plain]
        scores = relevance(self.encoding, literals, wanted)
        possible = np.flatnonzero(scores > -np.inf)
        simplest, rest = np.split(possible, [P["LIT"] // 2])
        telling = rest[np.argsort(-scores[rest], kind="stable")[: P["LIT"] // 2]]
        return [literals[i] for i in (*simplest, *telling)]

    def _visit(self, literals: list[Literal], focus: Array) -> list[tuple[Literal, ...]]:
        rng, encoding = self.rng, self.encoding
        positives = rng.permutation(np.flatnonzero(focus))[: P["EX"]]
        negatives = rng.permutation(np.flatnonzero(~encoding.labels))[: P["EX"]]
        rows = rows_for(encoding, literals, np.concatenate([positives, negatives]))
        machine = Machine(
            len(literals),
            n_clauses=P["C"],
            threshold=P["T"],
            specificity=torch.from_numpy(np.geomspace(P["S0"], P["S1"], P["C"], dtype=np.float32)),
            budget=P["BUD"] or None,
            weighted=bool(P["W"]),
            signed=False,
            depth=P["D"],
            seed=int(rng.integers(2**31)),
        )
        half = P["B"] // 2
        targets = torch.arange(2 * half) < half
        visited: dict[tuple[int, ...], None] = {}
        for step in range(1, P["STEPS"] + 1):
            encoding.template.background.deadline.left()
            batch = [
                rng.integers(len(positives), size=half),
                len(positives) + rng.integers(len(negatives), size=half),
            ]
            machine.step(rows.take(torch.from_numpy(np.concatenate(batch))), targets)
            if step % P["SNAP"] == 0:
                visited |= dict.fromkeys(
                    tuple(np.flatnonzero(m).tolist()) for m in machine.include.numpy()
                )
        return [tuple(literals[i] for i in clause) for clause in visited]

    def _distil(self, clauses: list[tuple[Literal, ...]], wanted: int) -> None:
        encoding = self.encoding

        def promise(clause: tuple[Literal, ...]) -> float:
            covered = encoding.covered(encoding.satisfying(clause))
            hits, misses = (covered & wanted).bit_count(), (covered & encoding.negative).bit_count()
            return hits / (1 + misses) ** 0.5 * hits / (hits + misses + 1), covered

        scored = sorted(((*promise(c), c) for c in clauses), key=lambda t: -t[0])
        seen = set()
        for score, covered, clause in scored:
            if len(seen) >= P["PRUNE"] or not score:
                break
            if covered not in seen:
                seen.add(covered)
                self._prune(list(clause), wanted)

    def _prune(self, clause: list[Literal], wanted: int) -> None:
        """Drop the least useful literal again and again, and pool the rules on the way."""
        encoding, negative = self.encoding, self.encoding.negative
        covered = encoding.covered(encoding.satisfying(clause))
        while (key := (frozenset(clause), wanted)) not in self._visited:
            self._visited.add(key)
            hits, misses = (covered & wanted).bit_count(), (covered & negative).bit_count()
            if misses >= hits + 2 or not clause:
                break
            after = [encoding.every_row]
            for literal in reversed(clause[1:]):
                after.append(after[-1] & literal.rows)
            before, options = encoding.every_row, []
            for i, literal in enumerate(clause):
                wider = encoding.covered(before & after.pop())
                before &= literal.rows
                if wider == covered:
                    gained = lost = 0
                else:
                    gained, lost = (
                        (wider & wanted).bit_count() - hits,
                        (wider & negative).bit_count() - misses,
                    )
                saved = -cost_of(clause[:i] + clause[i + 1 :])
                options.append(((gained + 0.5) / (lost + 0.01), saved, i, lost, wider))
            _, _, i, lost, wider = max(options)
            if lost and hits > misses:
                self.pool.add(encoding, tuple(clause), covered)
            del clause[i]
            covered = wider
