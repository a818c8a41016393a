"""The inputs of the machine: literals, each with the bindings under which it is true.

A set of rows is one Python integer, a bit a row, with a clear *guard* bit after each example's
rows. A conjunction is `&`. Adding "every row" carries into the guard of each example that has a
row, which is the existential quantifier for all examples at once.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from nesy.induction.background import Array, spans
from nesy.induction.herbrand import LESS, Base, Question, Truth
from nesy.induction.template import LOCAL, Atom, Template

_NEGATION = 1.0  # its cost in atoms
_MOST_BYTES = 2**29  # of all literals together; the simplest are kept
_MOST_WORDS = 16  # of one example's rows that the machine sees


@dataclass(frozen=True, eq=False, slots=True)
class Literal:
    """One atom, or a step and an atom over the step's local variables; possibly negated."""

    atoms: tuple[Atom, ...]
    negated: bool
    needs: int
    cost: float
    plain: bool
    """Positive, and spelt out by the modes."""
    rows: int
    question: Question

    @property
    def price(self) -> float:
        """Its cost with the steps that it needs."""
        return self.cost + self.needs.bit_count()


Conjunction = tuple[Literal, ...]


def to_bits(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def to_flags(bits: int, length: int) -> Array:
    octets = np.frombuffer(bits.to_bytes((length + 7) // 8, "little"), dtype=np.uint8)
    return np.unpackbits(octets, count=length, bitorder="little").view(bool)


class Encoding:
    def __init__(self, template: Template, labels: Array) -> None:
        self.template, self.labels = template, labels
        self.counts = np.bincount(template.table.owner, minlength=len(labels))
        self._guard_at = np.cumsum(self.counts + 1) - 1
        self._row_at = np.arange(len(template.table.owner)) + template.table.owner
        self._length = int(self._guard_at[-1]) + 1
        self._guards = self.guards(np.ones_like(labels))
        self.every_row = (1 << self._length) - 1 & ~self._guards
        self.positive, self.negative = self.guards(labels), self.guards(~labels)
        self._layouts: dict[tuple[int, ...], tuple[Array, int]] = {}
        self.literals = self._literals()

    def guards(self, examples: Array) -> int:
        """The guard bits of the flagged examples."""
        flags = np.zeros(self._length, dtype=bool)
        flags[self._guard_at[examples]] = True
        return to_bits(flags)

    def covered(self, rows: int) -> int:
        """The guard bits of the examples that own one of the rows."""
        return (rows + self.every_row) & self._guards

    def examples(self, guards: int) -> Array:
        return to_flags(guards, self._length)[self._guard_at]

    def satisfying(self, literals: Iterable[Literal]) -> int:
        rows = self.every_row
        for literal in literals:
            rows &= literal.rows
        return rows

    def words(self, literals: Sequence[Literal], examples: Array) -> tuple[Array, Array]:
        """The machine's layout: [words, literals + 1] with whole words for each example."""
        size = self._length // 64 + 2
        sets = [*(literal.rows for literal in literals), self.every_row]
        packed = b"".join(rows.to_bytes(8 * size, "little") for rows in sets)
        matrix = np.frombuffer(packed, dtype=np.uint64).reshape(len(sets), size).T
        counts = self.counts[examples]
        needed = (counts + 63) // 64
        widths = needed.clip(max=_MOST_WORDS)
        nth = spans(np.zeros_like(widths), widths)
        offset = 64 * (nth * np.repeat(needed, widths) // np.repeat(widths, widths))
        start = np.repeat(self._guard_at[examples] - counts, widths) + offset
        shift = (start % 64).astype(np.uint64)[:, None]
        spare = (64 - (np.repeat(counts, widths) - offset).clip(max=64)).astype(np.uint64)[:, None]
        words = matrix[start // 64] >> shift | matrix[start // 64 + 1] << (64 - shift)
        return np.ascontiguousarray(words << spare >> spare).view(np.int64), widths

    def matrix(self, example: int) -> Array:
        """One example's rows: bool [bindings, literals]."""
        end, count = int(self._guard_at[example]), int(self.counts[example])
        own = [literal.rows >> end - count & (1 << count) - 1 for literal in self.literals]
        return np.array([to_flags(rows, count) for rows in own]).reshape(-1, count).T

    def dominating(self, example: int) -> Array:
        """The examples on which every clause fires that fires on this one."""
        guards = self._guards
        for row in self.matrix(example):
            guards &= self.covered(self.satisfying(compress(self.literals, row)))
            if guards.bit_count() == 1:
                break
        return self.examples(guards)

    def shifted(self, literal: Literal) -> list[Literal]:
        """A threshold's literal at other cuts, near and far. Other literals have none."""
        question, base = literal.question, Base(self.template)
        table, origin = base.table(question.step, question.outer)
        truths = base.shifted(question, literal.atoms[-1], table)
        variants = (self._both_signs(question, t, self._holds(question, t, origin)) for t in truths)
        cheap = [v for both in variants for v in both if v.negated == literal.negated]
        return [replace(variant, cost=literal.cost) for variant in cheap]

    def _literals(self) -> list[Literal]:
        """The cheapest literal for each set of rows, cheapest first."""
        base, best = Base(self.template), dict[int, Literal]()
        costs: dict[tuple[tuple[int, ...], bytes], float] = {}
        for question in base.questions():
            self.template.background.deadline.left()
            table, origin = base.table(question.step, question.outer)
            for truth in base.truths(question, table):
                holds = self._holds(question, truth, origin)
                key, cost = (question.outer, holds.tobytes()), truth.cost + bool(question.step)
                if not len(truth.rows) or costs.get(key, np.inf) <= cost:
                    continue
                costs[key] = cost
                for literal in self._both_signs(question, truth, holds):
                    rival = best.setdefault(literal.rows, literal)
                    if rival is not literal:
                        cheaper = literal if literal.price < rival.price else rival
                        best[literal.rows] = replace(cheaper, plain=literal.plain or rival.plain)
            if len(best) * self._length > 8 * _MOST_BYTES:
                break
        self._layouts.clear()
        return sorted(best.values(), key=lambda literal: literal.price)

    def _holds(self, question: Question, truth: Truth, origin: Array) -> Array:
        """A flag for each binding of the question's variables, and a last one for none."""
        holds = np.zeros(self.template.table.project(question.outer)[0].rows + 1, dtype=bool)
        holds[origin[truth.rows]] = True
        return holds

    def _layout(self, variables: tuple[int, ...]) -> tuple[Array, int]:
        """Which binding of some variables each bit has, and the rows that have one."""
        if variables not in self._layouts:
            binding = np.full(self._length, -1, dtype=np.int32)
            binding[self._row_at] = self.template.table.project(variables)[1]
            self._layouts[variables] = binding, to_bits(binding >= 0)
        return self._layouts[variables]

    def _both_signs(self, question: Question, truth: Truth, holds: Array) -> Iterator[Literal]:
        binding, present = self._layout(question.outer)
        rows, needs = to_bits(holds.take(binding)), self.template.needs_of(question.outer)
        atoms = (question.step.atom(LOCAL), truth.atom) if question.step else (truth.atom,)
        cost = len(atoms) - 1 + truth.cost
        if rows != self.every_row:
            yield Literal(atoms, False, needs, cost, question.plain, rows, question)
        if rows != present and (self.template.bias.negation or question.about is LESS):
            yield Literal(atoms, True, needs, cost + _NEGATION, False, present & ~rows, question)
