"""Aleph's lazy evaluation: a predicate computes its own constants from many examples at once.

It is called with `[Positives, Negatives]` in place of each input: that argument's values in the
examples that the rest of the clause covers. Here the rest is nothing, or one simple literal.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from nesy.induction.encoding.background import Array, BackgroundError, distinct, spans
from nesy.induction.encoding.herbrand import Extension, HerbrandBase, Schema, choice, spaced
from nesy.induction.encoding.template import Atom
from nesy.induction.modes import CONSTANT, Mode

MOST_SCHEMAS, MOST_CONTEXTS = 32, 32
_MOST_VALUES = 300  # of each class in one call; the usual definitions take quadratic time


def is_lazy(schema: Schema) -> bool:
    mode = schema.about
    return isinstance(mode, Mode) and mode.lazy and bool(mode.positions(CONSTANT))


def lazy_extensions(
    base: HerbrandBase, schema: Schema, labels: Array, contexts: Iterable[Array]
) -> Iterator[Extension]:
    """The schema's atom with each tuple of constants that a context, a flag for each row, gives."""
    mode, template = schema.about, base.template
    assert isinstance(mode, Mode)
    relation, constants = template.background.relation(mode), mode.positions(CONSTANT)
    bindings, origin = base.joined(schema.step, schema.outer)
    bound = {p: bindings.columns[v] for p, v in enumerate(schema.args) if v is not None}
    owner, projected = template.bindings.owner, template.bindings.project(schema.outer)[1]

    def substitutions(flags: Array) -> Array:
        chosen = distinct(np.stack([owner, projected], axis=1)[flags & (projected >= 0)])[:, 1]
        first, end = np.searchsorted(origin, [chosen, chosen + 1])
        return spaced(spans(first, end - first), _MOST_VALUES)

    found: dict[tuple[int, ...], None] = {}
    for flags in contexts:
        pos = substitutions(flags & labels[owner])
        neg = pos[:0] if mode.positive_only else substitutions(flags & ~labels[owner])
        if len(pos):
            lists = {p: (column[pos], column[neg]) for p, column in bound.items()}
            found |= dict.fromkeys(relation.evaluate_lazily(lists, constants))
    for codes in found:
        named = dict(zip(constants, codes, strict=True))
        columns = bound | {p: np.full(bindings.rows, code) for p, code in named.items()}
        positions = tuple(sorted(columns))
        with suppress(BackgroundError):
            counts = relation.find(positions, [columns[p] for p in positions], bindings.rows, False)
            args = tuple(~named[p] if p in named else arg for p, arg in enumerate(schema.args))
            yield Extension(Atom(relation, args), 1 + choice(len(found)), np.flatnonzero(counts[2]))
