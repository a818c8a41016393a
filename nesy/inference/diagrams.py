"""Guards as binary decision diagrams, and circuits from those.

A slot's label is spelt in bits, and the codes that are left over stand for its last label. So equal
guards are one diagram, and the paths of a diagram exclude one another whatever the program was.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from operator import or_
from typing import Any

import numpy as np
from oxidd.bdd import BDDFunction, BDDManager

from nesy.inference.algebra import Algebra, Steps
from nesy.inference.formula import HOLDS, Guard, TooLarge, cases_of
from nesy.inference.ordering import Group, Order

SMALL = 2**16
"""The nodes of the manager that all small goals share, as making one takes a millisecond."""
_NODES_A_STEP = 8  # a step in Python takes about as long as OxiDD takes over this many nodes
Branches = tuple[int, list[tuple[BDDFunction, tuple[int, ...]]]]
"""The slot that a diagram asks for, and each diagram that follows with its labels."""


class Diagrams(Algebra):
    """The diagrams of one formula under one order, within a number of nodes."""

    def __init__(self, order: Order, nodes: int) -> None:
        self._manager = manager = _small_manager() if nodes == SMALL else _manager(nodes)
        self.nodes, self._collections = nodes, 0
        super().__init__(order, manager.true(), manager.false(), nodes // _NODES_A_STEP)
        self._first_bit: dict[int, int] = {}  # of each slot, and of each variable of a cycle
        self._bits: list[tuple[int, int]] = []  # each one's slot, and the labels that set it
        self._placed = 0
        self._branches: dict[BDDFunction, Branches] = {}
        self._eliminated: dict[int, tuple[BDDFunction, set[int]]] = {}
        self._first_guards: dict[BDDFunction, Any] = {self.false: "never", self.true: []}

    def begin(self, check: Callable[[], Any]) -> None:
        super().begin(check)
        self._collections = self._manager.gc_count()

    def of(self, guards: Sequence[Guard]) -> list[BDDFunction]:
        """The diagram of each guard."""
        self.order.extend(guards)
        cyclic = [number for number in self.order.cycles if number not in self._first_bit]
        for number in [*cyclic[::-1], *self.order.slots[self._placed :]]:
            self._first_bit[number] = len(self._bits)
            self._bits += [(number, labels) for labels in _spelling(self.formula[number].cases)]
        self._placed = len(self.order.slots)
        self._manager.add_vars(max(0, len(self._bits) - self._manager.num_vars()))
        return list(map(self.evaluate, guards))

    def canonical(self, guards: list[list[list[int]]]) -> list[Any]:
        """For each guard, the first that was given with the same meaning; see `optima.pl`."""
        flat = [[n for number, _, mask in guard for n in (number, mask)] for guard in guards]
        return list(map(self._first_guards.setdefault, self.of(flat), guards))

    def factors(self, guard: Guard) -> list[BDDFunction]:
        """Diagrams whose conjunction is `guard`. Neighbours join while that saves nodes."""
        conjuncts = [*self.formula.conjuncts(guard)]
        factors: list[BDDFunction] = []
        room = 0
        for diagram in self.of(conjuncts):
            size = diagram.node_count()
            if factors and (both := factors[-1] & diagram).node_count() <= room + size:
                factors[-1], room = both, room + size
            else:
                factors, room = [*factors, diagram], size
        return factors

    def edges(self, roots: Iterable[BDDFunction], most: int) -> tuple[list[int], np.ndarray]:
        """The node of each root, and rows [node, slot, label, child] for all below them.

        Node 0 is truth. An edge that would lead to falsehood is left out.
        """
        numbers, known = {self.true: 0}, self._branches
        tops = [numbers.setdefault(root, len(numbers)) for root in roots]
        pending, rows = [*numbers][1:], list[int]()
        for node, diagram in enumerate(pending, 1):  # it grows meanwhile
            slot, branches = known.get(diagram) or self._branch(diagram)
            for part, labels in branches:
                if (child := numbers.get(part)) is None:
                    child = numbers[part] = len(numbers)
                    pending.append(part)
                for label in labels:
                    rows += node, slot, label, child
            if not node % 4096:
                self._check()
            if len(rows) > 4 * most:
                raise TooLarge
        return tops, np.array(rows, np.int32).reshape(-1, 4)

    def _branch(self, diagram: Any) -> Branches:
        false, bits = self.false, self._bits
        slot, branches = bits[diagram.node_var()][0], []
        paths = [(diagram, (1 << self.formula[slot].cases) - 1)]
        while paths:
            part, labels = paths.pop()
            bit = part.node_var()
            if bit is None or bits[bit][0] != slot:
                branches.append((part, _labels(labels)))
                continue
            high, low = part.cofactors()
            if (ones := labels & bits[bit][1]) and high != false:
                paths.append((high, ones))
            if labels != ones and low != false:
                paths.append((low, labels ^ ones))
        if len(self._branches) < SMALL:  # the goals of a family share their lower nodes
            self._branches[diagram] = slot, branches
        return slot, branches

    def _spend(self, steps: int) -> None:
        super()._spend(steps)
        if self._manager.gc_count() != self._collections:  # it is nearly full, and would thrash
            raise TooLarge

    def _slot(self, number: int, mask: int) -> BDDFunction:
        return self._spelt(mask, (1 << self.formula[number].cases) - 1, self._first_bit[number])

    def _spelt(self, mask: int, labels: int, bit: int) -> BDDFunction:
        """Where the label is within `mask`, given that the bits above `bit` leave `labels`."""
        if not labels & mask or not labels & ~mask:
            return self.true if labels & mask else self.false
        ones = labels & self._bits[bit][1]
        low = self._spelt(mask, labels ^ ones, bit + 1)
        return self._manager.var(bit).ite(self._spelt(mask, ones, bit + 1), low) if ones else low

    def _in_cycle(self, number: int, cycle: Group) -> Steps:
        if number not in self._eliminated:
            yield from self._eliminate(cycle)
        equation, unknowns = self._eliminated[number]
        values = []
        for unknown in unknowns:
            values.append((self._first_bit[unknown], (yield unknown, HOLDS)))
        return equation.substitute(BDDFunction.make_substitution(values)) if values else equation

    def _eliminate(self, cycle: Group) -> Steps:
        """Gauss elimination from the bottom up. As f is monotone, x = f(x) is x = f(false).

        An equation is kept as a disjunct for each set of unknowns until its turn comes. They are
        above all slots, so the whole equation of a hub would double with each of its neighbours.
        """
        literals = {(number, HOLDS): self._manager.var(self._first_bit[number]) for number in cycle}
        self._known |= literals
        users = {number: set[int]() for number in cycle}
        equations: dict[int, dict[frozenset[int], BDDFunction]] = {}
        for number in cycle:
            alike, equations[number] = defaultdict(list), {}
            for part in self.formula[number].parts:
                alike[frozenset(users.keys() & part[::2])].append(part)
            for unknowns, parts in alike.items():
                equations[number][unknowns] = yield from self._any(parts)
                for unknown in unknowns:
                    users[unknown].add(number)
        for literal in literals:
            del self._known[literal]
        entries = self.order.entries.intersection(cycle)
        last = entries if len(entries) == 1 else set()  # it then needs no substituting back
        for number in [*(each for each in cycle[::-1] if each not in last), *last]:
            bit, own = self._first_bit[number], equations.pop(number)
            equation, rest = reduce(or_, own.values(), self.false), set[int]().union(*own)
            if number in rest:
                equation = equation.substitute(BDDFunction.make_substitution([(bit, self.false)]))
                rest.remove(number)
            self._eliminated[number] = equation, rest
            solution = BDDFunction.make_substitution([(bit, equation)])
            for user in sorted(users[number] & equations.keys()):
                disjuncts = equations[user]
                touched = [unknowns for unknowns in disjuncts if number in unknowns]
                solved = reduce(or_, map(disjuncts.pop, touched)).substitute(solution)
                unknowns = frozenset(rest.union(*touched) - {number})
                disjuncts[unknowns] = disjuncts.get(unknowns, self.false) | solved
                for unknown in rest:
                    users[unknown].add(user)
                self._spend(1)


def _manager(nodes: int) -> BDDManager:
    """A cache smaller than the diagrams made a 9 by 9 grid take three times as long, or more."""
    return BDDManager(nodes, min(4 * nodes, 2**23), 1)


def _small_manager() -> BDDManager:
    """Diagrams that are still in use must not crowd out the next, so they may keep the old one."""
    manager = _shared_manager()
    if manager.num_inner_nodes() > SMALL // 8:
        manager.gc()
        if manager.num_inner_nodes() > SMALL // 8:
            _shared_manager.cache_clear()
    return _shared_manager()


@cache
def _shared_manager() -> BDDManager:
    return _manager(SMALL)


@cache
def _spelling(labels: int) -> list[int]:
    """For each bit, from the highest, the labels whose code has it set."""
    bits = range((labels - 1).bit_length())[::-1]
    return [sum(1 << label for label in range(labels) if label >> bit & 1) for bit in bits]


@cache
def _labels(mask: int) -> tuple[int, ...]:
    return tuple(cases_of(mask))
