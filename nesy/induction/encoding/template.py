"""The variables that clauses may use, and every way to bind them for each example.

step      an atom that introduces variables; *determinate* if it never has two answers
needs     the steps that must come before a variable, as a bit mask
bindings  one row each; a variable whose step has no answer is ABSENT in that row
"""

import heapq
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, islice, product
from typing import Any, NamedTuple

import numpy as np

from nesy.induction.encoding.background import (
    ABSENT,
    Array,
    Background,
    BackgroundError,
    check_rows,
    join,
    keys,
    spans,
)
from nesy.induction.modes import ANY, CONSTANT, INPUT, OUTPUT, Bias, Mode, fits

LOCAL = 10_000
"""Variables from this number up belong to one literal alone."""

SHARED = -1

_DEEPEST = 5  # steps before a variable
_PROBES = 250  # steps tried after the head, and again after each branching step
_ROOM = 48  # determinate steps taken after each, at most
_COPIES = 3  # of one branching step; with 1, trains4 falls to 88% and zendo3 to 80%
_GUESSED_FAN_OUT = 40
_ROWS, _MOST_ROWS = 320, 3_000_000  # for a mean example, and for all


class Atom(NamedTuple):
    """An argument is a variable's number, `~code` for a constant, or None for `_`."""

    relation: Any
    args: tuple[int | None, ...]

    @property
    def variables(self) -> list[int]:
        return [arg for arg in self.args if arg is not None and arg >= 0]


class Bindings:
    """Bindings of variables. `owner` is each row's example, or SHARED."""

    def __init__(self, columns: dict[int, Array], owner: Array) -> None:
        self.columns, self.owner, self.rows = columns, owner, len(owner)
        self._projections: dict[tuple[int, ...], tuple[Bindings, Array]] = {}

    def take(self, rows: Array) -> "Bindings":
        return Bindings({v: column[rows] for v, column in self.columns.items()}, self.owner[rows])

    def project(self, variables: Iterable[int]) -> tuple["Bindings", Array]:
        """The distinct bindings of some variables, and which is each row's; -1 if one is absent."""
        chosen = tuple(sorted(set(variables)))
        if chosen not in self._projections:
            part = Bindings({v: self.columns[v] for v in chosen}, self.owner)
            present = np.ones(self.rows, dtype=bool)
            for column in part.columns.values():
                present &= column != ABSENT
            rows = np.flatnonzero(present)
            key = keys(list(part.columns.values()), self.rows)[rows]
            # Joins repeat rows in runs, so only the start of each run needs sorting.
            starts = np.append(True, key[1:] != key[:-1])[: len(key)]
            _, first, group = np.unique(key[starts], return_index=True, return_inverse=True)
            inverse = np.full(self.rows, -1, dtype=np.int32)
            inverse[rows] = group[np.cumsum(starts) - 1]
            distinct = part.take(rows[starts][first])
            mixed = rows[distinct.owner[inverse[rows]] != self.owner[rows]]
            distinct.owner[inverse[mixed]] = SHARED
            self._projections[chosen] = distinct, inverse
        return self._projections[chosen]


@dataclass(frozen=True, eq=False)
class JoinStep:
    mode: Mode
    relation: Any
    inputs: tuple[int, ...]
    needs: int

    def find(self, bindings: Bindings) -> tuple[Array, Array, Array]:
        columns = [bindings.columns[v] for v in self.inputs]
        return self.relation.find(
            self.mode.positions(INPUT), columns, bindings.rows, self.mode.guessed
        )

    def atom(self, first: int) -> Atom:
        """The step's atom, with its new variables numbered from `first`."""
        inputs, fresh = iter(self.inputs), count(first)
        args = (next(inputs if place.kind == INPUT else fresh) for place in self.mode.places)
        return Atom(self.relation, tuple(args))

    @property
    def outputs(self) -> tuple[int, ...]:
        return self.mode.positions(OUTPUT, CONSTANT)


class Template:
    """Starts from the head's variables, and takes the simplest steps first."""

    def __init__(self, background: Background, bias: Bias, examples: Array) -> None:
        self.background, self.bias, self.examples = background, bias, examples
        self.bindings = Bindings(dict(enumerate(examples.T)), np.arange(len(examples)))
        self.places = list(bias.head.places)
        self.needs = [0] * len(self.places)
        self.origins: list[JoinStep | None] = [None] * len(self.places)
        self.atoms: list[Atom] = []
        self.foldable: list[JoinStep] = []
        """Steps that a literal may take for itself."""
        self.branchable = False
        """Whether a branching step was left out."""
        self._steps: list[JoinStep] = []
        self._untried: list[tuple[int, int, JoinStep]] = []
        self._branching: list[tuple[int, float, int, JoinStep]] = []
        self._ranks = [0] * len(self.places)
        self._seen: set[Any] = set()
        self._serial = count()

    def grow(self, branches: int, rows: float) -> None:
        """Take up to `branches` branching steps, within `rows` bindings for a mean example."""
        self._offer(range(len(self.places)), initial=True)
        self._settle()

        def priority(entry: tuple[int, float, int, JoinStep]) -> tuple[float, int, float]:
            rank, reach, _, step = entry
            return rank, step.needs.bit_count(), -reach

        ceiling = float("inf")
        while branches and self._branching:
            entry = min(self._branching, key=priority)
            self._branching.remove(entry)
            rank, reach, copy, step = entry
            if priority(entry)[0] > ceiling:
                break
            if np.maximum(self._lookup(step)[2], 1).sum() > rows * len(self.examples):
                ceiling, self.branchable = min(ceiling, priority(entry)[0]), True
                continue
            self._take(step, rank)
            self._settle()
            if copy < min(step.mode.recall or _COPIES, _COPIES):
                self._branching.append((rank + 1, reach, copy + 1, step))
            branches -= 1
        self.branchable |= bool(self._branching)

    def over(self, background: Background, examples: Array) -> "Template":
        """The same variables, bound for other examples."""
        other = Template(background, self.bias, examples)
        for step in self._steps:
            other._take(replace(step, relation=background.relation(step.mode)), 0)
        return other

    def variables_for(self, type_: str) -> list[int]:
        return [v for v, place in enumerate(self.places) if fits(place.type, type_)]

    def needs_of(self, variables: Iterable[int]) -> int:
        needs = 0
        for variable in variables:
            if variable < LOCAL:
                needs |= self.needs[variable]
        return needs

    def _offer(self, fresh: Collection[int], initial: bool = False) -> None:
        for mode in self.bias.body:
            outputs = [mode.places[p].type for p in mode.positions(OUTPUT)]
            if mode.negated or not outputs or self.bias.closed_types.intersection(outputs):
                continue
            takes = [mode.places[p].type for p in mode.positions(INPUT)]
            if not initial and not any(fits(self.places[v].type, t) for v in fresh for t in takes):
                continue
            choices = [self.variables_for(type_) for type_ in takes]
            if self.background.relation(mode).facts is None:  # a rule cannot run backward
                answers = self.bias.head.positions(OUTPUT)
                choices = [[v for v in choice if v not in answers] for choice in choices]
            for inputs in islice(product(*choices), 20_000):
                needs = self.needs_of(inputs)
                if (initial or any(v in fresh for v in inputs)) and needs.bit_count() < _DEEPEST:
                    step = JoinStep(mode, self.background.relation(mode), inputs, needs)
                    heapq.heappush(self._untried, (needs.bit_count(), next(self._serial), step))

    def _settle(self) -> None:
        """Try the steps on offer: take determinate ones while there is room, and file the rest."""
        room = _ROOM
        for _ in range(_PROBES):
            if not self._untried:
                return
            self.background.deadline.left()
            step = heapq.heappop(self._untried)[2]
            counts = self._probe(step)
            if counts is None:
                continue
            rank = 1 + max((self._ranks[v] for v in step.inputs), default=0)
            reach = np.count_nonzero(self._lookup(step)[2]) / self.bindings.rows
            if counts.max() > 1:
                self._branching.append((rank, reach, 1, step))
                self.foldable.append(step)
            elif self._repeats_variables(step):
                continue
            elif room:
                self._take(step, rank)
                room -= 1
            else:
                self.foldable.append(step)

    def _probe(self, step: JoinStep) -> Array | None:
        """The number of answers for each distinct input; None for a step that adds nothing."""
        inputs = self.bindings.project(step.inputs)[0]
        if step.mode.guessed and self._leaves_example(step):
            return None
        try:
            tuples, starts, counts = step.find(inputs)
        except BackgroundError:
            if step.mode.guessed or step.mode.lazy:
                return None
            raise
        total = int(counts.sum())
        if not total or (step.mode.guessed and total > _GUESSED_FAN_OUT * np.count_nonzero(counts)):
            return None
        origin, answers = join(step.mode, tuples, starts, counts)
        pairs = [origin, *answers.T[list(step.outputs)]]
        kinds = tuple(step.mode.places[p] for p in step.outputs)
        signature = (frozenset(step.inputs), kinds, np.sort(keys(pairs, total)).tobytes())
        if signature in self._seen:  # the converse of a symmetric relation, say
            return None
        self._seen.add(signature)
        return counts

    def _leaves_example(self, step: JoinStep) -> bool:
        """Whether a step leads from what examples share, such as a size, to the parts of others."""

        def shared(variables: Iterable[int]) -> float:
            owner = self.bindings.project(variables)[0].owner
            return float(np.mean(owner == SHARED)) if len(owner) else 1

        types = {step.mode.places[p].type for p in step.outputs}
        types -= {ANY, *(self.places[v].type for v in step.inputs)}
        private = (not shared([v]) for v, place in enumerate(self.places) if place.type in types)
        return any(private) and shared(step.inputs) > 0.5

    def _lookup(self, step: JoinStep) -> tuple[Array, Array, Array]:
        """The step's answers, with a start and a count for each row of the bindings."""
        inputs, inverse = self.bindings.project(step.inputs)
        tuples, starts, counts = step.find(inputs)
        return tuples, np.append(starts, 0)[inverse], np.append(counts, 0)[inverse]

    def _repeats_variables(self, step: JoinStep) -> bool:
        tuples, starts, counts = self._lookup(step)
        rows = np.flatnonzero(counts)
        return all(
            any(
                np.array_equal(tuples[starts[rows], position], self.bindings.columns[v][rows])
                for v in self.variables_for(step.mode.places[position].type)
                if not self.needs[v] & ~step.needs
            )
            for position in step.outputs
        )

    def _take(self, step: JoinStep, rank: int) -> None:
        tuples, starts, counts = self._lookup(step)
        widths = np.maximum(counts, 1)
        check_rows(int(widths.sum()), step.mode)
        rows = np.repeat(np.arange(self.bindings.rows), widths)
        if len(rows) > self.bindings.rows:
            self.bindings = self.bindings.take(rows)
        answered, first = counts[rows] > 0, len(self.places)
        answers = tuples[spans(starts, counts)]
        for position in step.outputs:
            column = np.full(len(rows), ABSENT, dtype=np.int32)
            column[answered] = answers[:, position]
            self.bindings.columns[len(self.places)] = column
            self.places.append(step.mode.places[position])
            self.needs.append(step.needs | 1 << len(self.atoms))
            self._ranks.append(rank)
            self.origins.append(step)
        self.atoms.append(step.atom(first))
        self._steps.append(step)
        self._offer(range(first, len(self.places)))

    def introducing(self, needs: int) -> Iterator[Atom]:
        return (atom for i, atom in enumerate(self.atoms) if needs >> i & 1)


def grown(background: Background, bias: Bias, examples: Array, branches: int) -> Template:
    """A template with up to so many branching steps, and as many rows as its size allows."""
    template = Template(background, bias, examples)
    template.grow(branches, min(_ROWS, max(16, _MOST_ROWS / len(examples))))
    return template
