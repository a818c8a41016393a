"""The inputs of the machine: literals, each with the bindings under which it is true.

A set of rows is one Python integer, a bit a row, with a clear *guard* bit after each example's
rows. A conjunction is `&`. Adding "every row" carries into the guard of each example that has a
row, which is the existential quantifier for all examples at once.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from nesy.induction.encoding import lazy
from nesy.induction.encoding.background import Array, spans
from nesy.induction.encoding.herbrand import LESS, Extension, HerbrandBase, Schema
from nesy.induction.encoding.template import LOCAL, Atom, Template
from nesy.induction.modes import Mode

_NEGATION = 1.0  # its cost in atoms; at 0, zendo1 falls to 67% and zendo3 to 90%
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
    """Spelt out by the modes."""
    rows: int
    schema: Schema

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


class HerbrandEncoding:
    """`keeps` says whether a clause may begin with some literals; others are no inputs."""

    def __init__(
        self,
        template: Template,
        labels: Array,
        keeps: Callable[["HerbrandEncoding", Conjunction], bool] = lambda *_: True,
    ) -> None:
        self._keeps = keeps
        self.template, self.labels = template, labels
        self.counts = np.bincount(template.bindings.owner, minlength=len(labels))
        self._guard_at = np.cumsum(self.counts + 1) - 1
        self._row_at = np.arange(len(template.bindings.owner)) + template.bindings.owner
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
        schema, base = literal.schema, HerbrandBase(self.template)
        bindings, origin = base.joined(schema.step, schema.outer)
        extensions = base.shifted(schema, literal.atoms[-1], bindings)
        variants = (self._both_signs(schema, t, self._holds(schema, t, origin)) for t in extensions)
        cheap = [v for both in variants for v in both if v.negated == literal.negated]
        return [replace(variant, cost=literal.cost) for variant in cheap]

    def _literals(self) -> list[Literal]:
        """The cheapest literal for each set of rows, cheapest first."""
        base, best = HerbrandBase(self.template), dict[int, Literal]()
        costs: dict[tuple[tuple[int, ...], bytes], float] = {}

        def add(schema: Schema, extensions: Iterable[Extension]) -> None:
            self.template.background.deadline.left()
            origin = base.joined(schema.step, schema.outer)[1]
            for extension in extensions:
                holds = self._holds(schema, extension, origin)
                key, cost = (schema.outer, holds.tobytes()), extension.cost + bool(schema.step)
                if not len(extension.rows) or costs.get(key, np.inf) <= cost:
                    continue
                for literal in self._both_signs(schema, extension, holds):
                    if not self._keeps(self, (literal,)):
                        continue
                    rival = best.setdefault(literal.rows, literal)
                    if rival is not literal:
                        cheaper = literal if literal.price < rival.price else rival
                        best[literal.rows] = replace(cheaper, plain=literal.plain or rival.plain)
                    if not literal.negated:
                        costs[key] = cost

        schemas = base.schemas()
        for schema in schemas:
            add(schema, base.extensions(schema, base.joined(schema.step, schema.outer)[0]))
            if len(best) * self._length > 8 * _MOST_BYTES:
                break
        if deferred := list(filter(lazy.is_lazy, schemas))[: lazy.MOST_SCHEMAS]:
            simplest = sorted(best, key=lambda rows: best[rows].price)[: lazy.MOST_CONTEXTS]
            contexts = [
                to_flags(r, self._length)[self._row_at] for r in (self.every_row, *simplest)
            ]
            for schema in deferred:
                add(schema, lazy.lazy_extensions(base, schema, self.labels, contexts))
        self._layouts.clear()
        return sorted(best.values(), key=lambda literal: literal.price)

    def _holds(self, schema: Schema, extension: Extension, origin: Array) -> Array:
        """A flag for each binding of the schema's variables, and a last one for none."""
        holds = np.zeros(self.template.bindings.project(schema.outer)[0].rows + 1, dtype=bool)
        holds[origin[extension.rows]] = True
        return holds

    def _layout(self, variables: tuple[int, ...]) -> tuple[Array, int]:
        """Which binding of some variables each bit has, and the rows that have one."""
        if variables not in self._layouts:
            binding = np.full(self._length, -1, dtype=np.int32)
            binding[self._row_at] = self.template.bindings.project(variables)[1]
            self._layouts[variables] = binding, to_bits(binding >= 0)
        return self._layouts[variables]

    def _both_signs(self, schema: Schema, extension: Extension, holds: Array) -> Iterator[Literal]:
        binding, present = self._layout(schema.outer)
        rows, needs = to_bits(holds.take(binding)), self.template.needs_of(schema.outer)
        atoms = (schema.step.atom(LOCAL), extension.atom) if schema.step else (extension.atom,)
        cost = len(atoms) - 1 + extension.cost
        if isinstance(schema.about, Mode) and schema.about.negated:
            if rows != present and self.template.bias.negation:
                yield Literal(atoms, True, needs, cost, True, present & ~rows, schema)
            return
        if rows != self.every_row:
            yield Literal(atoms, False, needs, cost, schema.plain, rows, schema)
        if rows != present and (self.template.bias.negation or schema.about is LESS):
            yield Literal(atoms, True, needs, cost + _NEGATION, False, present & ~rows, schema)
