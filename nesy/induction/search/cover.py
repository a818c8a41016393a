"""Choosing a few rules among the visited clauses, by description length."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from math import e, log2

from nesy.induction.constraints import Constraints
from nesy.induction.encoding.background import Array
from nesy.induction.encoding.herbrand import BITS_PER_ATOM
from nesy.induction.encoding.literals import Conjunction, HerbrandEncoding, Literal, to_bits
from nesy.induction.modes import Mode

_SHORTLIST = 300  # rules, at most, from which a cover is chosen
_FEW_ERRORS = 200  # beyond these, a cover without errors is not worth seeking
_STRICT = 10  # atoms an error, in the strict cover; without that, the Alzheimer rules lose a point
NOISE = 3.5  # atoms, to admit any wrong label; at 0, zendo1 falls to 75% and zendo3 to 87%


@dataclass(frozen=True, eq=False, slots=True)
class Rule:
    encoding: HerbrandEncoding
    literals: Conjunction
    cost: float
    covers: int
    """A bit for each example on which it fires."""


@dataclass(frozen=True)
class Cover:
    rules: tuple[Rule, ...]
    errors: int
    length: float
    """In atoms: the rules, and the examples that they get wrong."""

    @property
    def cost(self) -> float:
        return sum(rule.cost for rule in self.rules)


def cost_of(literals: Iterable[Literal]) -> float:
    """The head, the literals and the steps that they need, in atoms."""
    needs, cost = 0, 1.0
    for literal in literals:
        needs |= literal.needs
        cost += literal.cost + _tie_break(literal)
    return cost + needs.bit_count()


def _tie_break(literal: Literal) -> float:
    """Of two equal rules, prefer the one with fewer doubtful literals, and then the shallower.

    Doubtful are what the modes do not spell out, a `_`, and the mere absence of a fact.
    """
    doubts = (not literal.plain) + any(None in atom.args for atom in literal.atoms)
    doubts += literal.negated and isinstance(literal.schema.about, Mode)
    return doubts / 100 + (literal.needs.bit_count() + len(literal.atoms) - 1) / 1000


def union(rules: Iterable[Rule]) -> int:
    covers = 0
    for rule in rules:
        covers |= rule.covers
    return covers


class Pool:
    """The cheapest rule seen for each set of examples, and the best cover made of them.

    With `trusted` labels, any rule that covers no negative is worth its length.
    """

    def __init__(self, labels: Array, constraints: Constraints, trusted: bool) -> None:
        self.n_examples, self.constraints, self.trusted = len(labels), constraints, trusted
        self.positive, self.negative = to_bits(labels), to_bits(~labels)
        self._rules: dict[int, Rule] = {}
        self.best = self._cover(())
        self.strict = self.best
        """The cover that avoids errors at almost any length. It is a way out of local optima."""

    def add(self, encoding: HerbrandEncoding, literals: Conjunction, guards: int) -> None:
        rule = Rule(encoding, literals, cost_of(literals), to_bits(encoding.examples(guards)))
        rival = self._rules.get(rule.covers)
        if (rival and rival.cost <= rule.cost) or (self.trusted and not self._sound(rule)):
            return
        if self.constraints.admits(encoding, literals):
            self._rules[rule.covers] = rule

    def _sound(self, rule: Rule) -> bool:
        """What nesy adds to the modes could single out any example, so that takes two."""
        plain = all(literal.plain for literal in rule.literals)
        return not rule.covers & self.negative and (plain or rule.covers.bit_count() > 1)

    def choose(self) -> None:
        """Update the covers from the rules added since."""
        rules = self._shortlist()
        starts = [self.best.rules, self._greedy(rules, 1, 1), self._greedy(rules, 1, 0)]
        if self.best.errors <= min(_FEW_ERRORS, 20 + self.n_examples / 8):
            exact = [self.strict.rules, self._greedy(rules, self.n_examples, 1)]
            self.strict = self._best(exact, rules, lambda errors: _STRICT * errors)
            starts.append(self.strict.rules)
        self.best = self._best(starts, rules, self.exceptions)

    def rivals(self) -> bool:
        """Whether the strict cover may lead to a better one, or only lists noise."""
        return self.strict.length < 2 * self.best.length

    def exceptions(self, errors: int) -> float:
        """What it takes to name that many of the examples, in atoms."""
        if self.trusted or not errors:
            return _STRICT * errors
        return NOISE + errors * log2(e * self.n_examples / errors) / BITS_PER_ATOM

    def _cover(self, rules: Sequence[Rule]) -> Cover:
        errors = (union(rules) ^ self.positive).bit_count()
        return Cover(tuple(rules), errors, sum(r.cost for r in rules) + self.exceptions(errors))

    def _shortlist(self) -> list[Rule]:
        """The rules that gain the most alone, and beside each part of the best cover."""
        rules, covers = list(self._rules.values()), (self.best.rules, self.strict.rules)
        contexts = {0, *(union(c[:i] + c[i + 1 :]) for c in covers for i in range(len(c) + 1))}
        kept: dict[Rule, None] = {}
        for context in sorted(contexts):
            right, wrong = self.positive & ~context, self.negative & ~context
            gains = [
                (r.covers & right).bit_count() - (r.covers & wrong).bit_count() - r.cost
                for r in rules
            ]
            order = sorted(range(len(rules)), key=gains.__getitem__, reverse=True)
            kept |= dict.fromkeys(rules[i] for i in order[: 1 + _SHORTLIST // len(contexts)])
        return list(kept)

    def _greedy(self, rules: list[Rule], penalty: float, thrift: float) -> list[Rule]:
        """Take the rule that gains most, or with `thrift` most for its cost, until none gains."""
        chosen: list[Rule] = []
        right, wrong = self.positive, self.negative
        while rules:
            gains = [
                (
                    (r.covers & right).bit_count()
                    - penalty * (r.covers & wrong).bit_count()
                    - r.cost / 20
                )
                / r.cost**thrift
                for r in rules
            ]
            if max(gains) <= 0:
                break
            chosen.append(rules[gains.index(max(gains))])
            right, wrong = right & ~chosen[-1].covers, wrong & ~chosen[-1].covers
            rules = [rule for rule, gain in zip(rules, gains, strict=True) if gain > 0]
        return chosen

    def _best(
        self, starts: Iterable[Sequence[Rule]], rules: list[Rule], price: Callable[[int], float]
    ) -> Cover:
        """From each start, add, drop or swap one rule at a time while the description shortens."""
        price = cache(price)

        def length(cover: Cover) -> float:
            return cover.cost + price(cover.errors)

        def improved(cover: Cover) -> Cover:
            turn = unchanged = 0
            while unchanged <= len(cover.rules):
                turn, unchanged = (turn - 1) % (len(cover.rules) + 1), unchanged + 1
                kept = cover.rules[:turn] + cover.rules[turn + 1 :]
                covers, positive = union(kept), self.positive
                lengths = [
                    r.cost + price(((covers | r.covers) ^ positive).bit_count()) for r in rules
                ]
                options = [kept, (*kept, rules[lengths.index(min(lengths))])] if rules else [kept]
                better = min(map(self._cover, options), key=length)
                if length(better) < length(cover) - 1e-9:
                    cover, unchanged = better, 0
            return cover

        return min(
            (improved(self._cover(s)) for s in dict.fromkeys(map(tuple, starts))), key=length
        )
