"""The inputs of the machine: literals, each with the bindings under which it is true.

A set of rows is one Python integer, a bit a row, with a clear *guard* bit after each example's
rows. A conjunction is `&`. Adding "every row" carries into the guard of each example that has a
row, which is the existential quantifier for all examples at once.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nesy.induction.background import Array, spans
from nesy.induction.herbrand import EQUALS, Base, Comparison, Question, Truth
from nesy.induction.modes import CONSTANT, Mode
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
        self.binders: dict[int, Atom] = {}
        """For a head variable, an atom of facts that holds for it in every example."""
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

    @cached_property
    def kinds(self) -> list[frozenset[bytes]]:
        """For each example, the set of its rows: equal for those that no clause can tell apart."""
        rng = np.random.default_rng(0)
        key = np.zeros(self._length, dtype=np.uint64)
        for literal in self.literals:
            key[to_flags(literal.rows, self._length)] += rng.integers(2**64, dtype=np.uint64)
        rows = np.split(key[self._row_at], np.cumsum(self.counts)[:-1])
        return [frozenset(example.tolist()) for example in rows]

    def _literals(self) -> list[Literal]:
        base, best = Base(self.template), dict[int, Literal]()
        layouts: dict[frozenset[int], tuple[int, Array, int]] = {}
        seen: dict[tuple[frozenset[int], bytes], float] = {}
        for question in base.questions():
            self.template.background.deadline.left()
            step = question.step
            outer = [v for v in question.args if v is not None and v < LOCAL]
            outer += step.inputs if step else ()
            table, origin = base.table(step, tuple(outer))
            truths = [truth for truth in base.truths(question, table) if len(truth.rows)]
            if truths and frozenset(outer) not in layouts:
                layouts[frozenset(outer)] = self._layout(outer)
            for truth in truths:
                n_bindings, binding, present = layouts[frozenset(outer)]
                holds = np.zeros(n_bindings + 1, dtype=bool)
                holds[origin[truth.rows]] = True
                key, cost = (frozenset(outer), holds.tobytes()), truth.cost + bool(step)
                if seen.get(key, np.inf) <= cost:
                    continue
                seen[key], rows = cost, to_bits(holds.take(binding))
                for literal in self._both_signs(question, truth, outer, rows, present):
                    rival = best.setdefault(literal.rows, literal)
                    if _price(literal) < _price(rival):
                        best[literal.rows] = literal
            if len(best) * self._length > 8 * _MOST_BYTES:
                break
        return sorted(best.values(), key=_price)

    def _layout(self, variables: list[int]) -> tuple[int, Array, int]:
        """The number of bindings of some variables, each bit's binding, and the rows with one."""
        table, inverse = self.template.table.project(variables)
        binding = np.full(self._length, -1)
        binding[self._row_at] = inverse
        return table.rows, binding, to_bits(binding >= 0)

    def _both_signs(
        self, question: Question, truth: Truth, outer: list[int], rows: int, present: int
    ) -> Iterable[Literal]:
        step, about, atom = question.step, question.about, truth.atom
        atoms = (step.atom(LOCAL), atom) if step else (atom,)
        if rows == self.every_row:
            self._note_binder(atoms)
        names = any(arg is not None and arg < 0 for arg in atom.args)
        needs, cost = self.template.needs_of(outer), len(atoms) - 1 + truth.cost
        if isinstance(about, Mode):
            plain = not (about.guessed and about.positions(CONSTANT))
        else:
            named = (
                step.mode.places[step.outputs[atom.variables[0] - LOCAL]]
                if names and step
                else None
            )
            plain = (
                about is EQUALS
                and names
                and (named or self.template.places[atom.variables[0]]).kind == CONSTANT
            )
        if rows != self.every_row:
            yield Literal(atoms, False, needs, cost, plain, rows)
        if rows != present:
            yield Literal(atoms, True, needs, cost + _NEGATION, False, present & ~rows)

    def _note_binder(self, atoms: tuple[Atom, ...]) -> None:
        atom = atoms[0]
        if len(atoms) > 1 or isinstance(atom.relation, Comparison) or atom.relation.facts is None:
            return
        if len(atom.variables) == 1 and all(arg is None or arg >= 0 for arg in atom.args):
            rival = self.binders.setdefault(atom.variables[0], atom)
            if len(atom.args) < len(rival.args):
                self.binders[atom.variables[0]] = atom


def _price(literal: Literal) -> float:
    return literal.cost + literal.needs.bit_count()
