"""Choosing a few rules among the visited clauses, by description length."""

from dataclasses import dataclass
from math import e, log2

from nesy.induction.background import Array
from nesy.induction.encoding import Encoding, Literal, to_bits
from nesy.induction.herbrand import BITS_PER_ATOM

_SHORTLIST = 400
_NOISE = 3.5  # in atoms: to admit that some labels are wrong at all


@dataclass(frozen=True, eq=False, slots=True)
class Rule:
    encoding: Encoding
    literals: tuple[Literal, ...]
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


def cost_of(literals: tuple[Literal, ...] | list[Literal]) -> float:
    """The head, the literals and the steps that they need, in atoms."""
    needs, cost = 0, 1.0
    for literal in literals:
        needs |= literal.needs
        cost += literal.cost
    return cost + needs.bit_count()


def union(rules: tuple[Rule, ...] | list[Rule]) -> int:
    covers = 0
    for rule in rules:
        covers |= rule.covers
    return covers


class Pool:
    """The cheapest rule seen for each set of examples, and the best cover made of them."""

    def __init__(self, labels: Array) -> None:
        self.n_examples = len(labels)
        self.positive, self.negative = to_bits(labels), to_bits(~labels)
        self._rules: dict[int, Rule] = {}
        self.best = self._cover([])

    def add(self, encoding: Encoding, literals: tuple[Literal, ...], guards: int) -> None:
        rule = Rule(encoding, literals, cost_of(literals), to_bits(encoding.examples(guards)))
        if rule.cost < self._rules.setdefault(rule.covers, rule).cost:
            self._rules[rule.covers] = rule

    def choose(self) -> None:
        """Update the best cover from the rules added since."""
        rules = self._shortlist()
        starts = [list(self.best.rules), *(self._greedy(rules, w) for w in (1, self.n_examples))]
        covers = [self._improved(self._cover(start), rules) for start in starts]
        self.best = min(covers, key=lambda cover: cover.length)

    def exceptions(self, errors: int) -> float:
        """What it takes to name that many of the examples, in atoms."""
        if not errors:
            return 0
        return _NOISE + errors * log2(e * self.n_examples / errors) / BITS_PER_ATOM

    def _cover(self, rules: list[Rule]) -> Cover:
        errors = (union(rules) ^ self.positive).bit_count()
        return Cover(tuple(rules), errors, sum(r.cost for r in rules) + self.exceptions(errors))

    def _shortlist(self) -> list[Rule]:
        """The rules that gain the most alone, and beside each part of the best cover."""
        best, rules = self.best.rules, list(self._rules.values())
        contexts = [0, union(best), *(union(best[:i] + best[i + 1 :]) for i in range(len(best)))]
        kept: dict[Rule, None] = {}
        for context in contexts:
            right, wrong = self.positive & ~context, self.negative & ~context
            gains = [
                (r.covers & right).bit_count() - 2 * (r.covers & wrong).bit_count() - r.cost / 2
                for r in rules
            ]
            order = sorted(range(len(rules)), key=gains.__getitem__, reverse=True)
            kept |= dict.fromkeys(rules[i] for i in order[: _SHORTLIST // len(contexts)])
        return list(kept)

    def _greedy(self, rules: list[Rule], penalty: float) -> list[Rule]:
        chosen: list[Rule] = []
        right, wrong = self.positive, self.negative
        while rules:
            gains = [
                ((r.covers & right).bit_count() - penalty * (r.covers & wrong).bit_count()) / r.cost
                for r in rules
            ]
            if max(gains) <= (0.2 if penalty == 1 else 0):
                break
            chosen.append(rules[gains.index(max(gains))])
            right, wrong = right & ~chosen[-1].covers, wrong & ~chosen[-1].covers
            rules = [rule for rule, gain in zip(rules, gains, strict=True) if gain > 0]
        return chosen

    def _improved(self, cover: Cover, rules: list[Rule]) -> Cover:
        """Add, drop or swap one rule at a time while the description shortens."""
        turn, unchanged = 0, 0
        while unchanged <= len(cover.rules):
            turn = (turn + 1) % (len(cover.rules) + 1)
            kept = [rule for i, rule in enumerate(cover.rules) if i != turn]
            covers, positive = union(kept), self.positive
            errors = [((covers | rule.covers) ^ positive).bit_count() for rule in rules]
            lengths = [r.cost + self.exceptions(n) for r, n in zip(rules, errors, strict=True)]
            options = [kept, [*kept, rules[lengths.index(min(lengths))]]] if rules else [kept]
            better = min(map(self._cover, options), key=lambda option: option.length)
            unchanged += 1
            if better.length < cover.length - 1e-9:
                cover, unchanged = better, 0
        return cover
