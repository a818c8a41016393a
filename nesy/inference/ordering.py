"""The order in which a decision diagram asks for the slots, which decides its size.

A slot comes just above the computation that it continues, so each step of a recursion adds a few
nodes on top of the last. Digits of long numbers are interleaved by their place value, and a cycle
is swept so that few of its variables are in play at a time.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from nesy.inference.formula import Formula, Guard

Group = tuple[int, ...]
"""One variable, or those of a cycle."""
_LOCAL = 4  # slots. A variable of so few is placed with its first use, and others after their last.
_SWEPT = 1_000  # variables in all, over the starts tried for a cycle with several entries
_PLACE_VALUES = 100  # the ratio of two terms from which their order in a sum matters


class OrderStyle(NamedTuple):
    """How to go on from a variable to those beneath it that others use too."""

    shared: Literal["deepest first", "layer by layer", "in turn"]
    upside_down: bool = False


STYLES = [
    OrderStyle("deepest first"),
    OrderStyle("layer by layer", upside_down=True),
    OrderStyle("layer by layer"),
    OrderStyle("in turn"),
]
"""Each suits some programs. The first does for recursions, and the second for Bayesian networks."""


class Order:
    """It only grows: the slots of further guards go to the bottom."""

    def __init__(self, formula: Formula, style: OrderStyle = STYLES[0]) -> None:
        self.formula, self.style = formula, style
        self.slots: list[int] = []
        self.position: dict[int, int] = {}
        """For each variable, the place of the highest slot that it depends on."""
        self.cycles: dict[int, Group] = {}
        """For each variable in a cycle, all of them, in the order of their slots."""
        self.entries: set[int] = set()
        """The variables of cycles that are used from outside."""

    def extend(self, guards: Iterable[Guard]) -> None:
        """Place the slots that `guards` depend on."""
        roots = [guard[::2] for guard in guards]
        inputs: dict[int, list[Sequence[int]]] = {}
        pending = [number for root in roots for number in root]
        while pending:
            number = pending.pop()
            if number not in inputs and number not in self.position:
                inputs[number] = self.formula.inputs(number)
                pending += [each for part in inputs[number] for each in part]
        groups = self._groups(inputs, roots)
        if any(self.formula[number].kind == "slot" for number in inputs):
            for slot in self._arranged(groups, inputs, roots):
                self.position[slot] = len(self.slots)
                self.slots.append(slot)
        for group in groups:
            below = (each for number in group for part in inputs[number] for each in part)
            top = min((self.position[n] for n in below if n in self.position), default=0)
            for number in group:
                self.position.setdefault(number, top)

    def _groups(self, inputs: dict[int, list[Sequence[int]]], roots: list[Guard]) -> list[Group]:
        """Each after those that it is defined by."""
        if all(self.formula[number].kind != "answer" for number in inputs):
            return [(number,) for number in sorted(inputs)]
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(sorted(inputs))
        graph.add_edges_from(
            (n, each) for n in graph for part in inputs[n] for each in part if each in inputs
        )
        components, asked = nx.condensation(graph), {number for root in roots for number in root}
        groups = []
        for component in reversed([*nx.topological_sort(components)]):
            members = components.nodes[component]["members"]
            group = tuple(members)
            if len(group) > 1 or graph.has_edge(group[0], group[0]):
                entries = [n for n in members if n in asked or set(graph.pred[n]) - members]
                links, corners = nx.Graph(graph.subgraph(members)), [min(entries)]
                for _ in range(2):  # to the far end and back, which finds a corner
                    distances = nx.single_source_shortest_path_length(links, corners[-1])
                    corners.append(max(distances, key=distances.__getitem__))
                others = sorted(members, key=links.degree)[: _SWEPT // len(members)]
                starts = [corners[1], *others * (len(entries) > 1)]
                group = _narrowest({n: set(links[n]) for n in links}, corners[2], starts)
                self.cycles |= dict.fromkeys(group, group)
                self.entries.update(entries)
            groups.append(group)
        return groups

    def _arranged(
        self, groups: list[Group], inputs: dict[int, list[Sequence[int]]], roots: list[Guard]
    ) -> list[int]:
        formula, group_of = self.formula, {n: at for at, group in enumerate(groups) for n in group}
        heights: list[int] = []
        local: list[set[int] | None] = []  # the slots of each group, if they are few

        def uses(parts: list[Sequence[int]], own: int, at_once: bool) -> list[tuple[int, bool]]:
            lists = ({group_of.get(number, own) for number in part} - {own} for part in parts)
            ordered = (sorted(each, key=lambda g: (heights[g], groups[g])) for each in lists)
            return [(group, at_once) for each in ordered for group in each]

        used: list[list[tuple[int, bool]]] = []
        for at, group in enumerate(groups):
            parts = _by_last_member(group, inputs)
            conjunction = len(parts) == 1 and formula[group[0]].kind == "gate"
            used.append(uses(parts, at, not conjunction))
            heights.append(1 + max((heights[each] for each, _ in used[-1]), default=0))
            slots = {group[0]} if formula[group[0]].kind == "slot" else set()
            for each, _ in used[-1]:
                slots |= local[each] or set()
            few = len(slots) <= _LOCAL and all(local[each] is not None for each, _ in used[-1])
            local.append(slots if few else None)

        placed = self._visited([*used, uses(roots, -1, len(roots) > 1)], heights, local)
        order = [groups[at][0] for at in placed if formula[groups[at][0]].kind == "slot"]
        if self.style.upside_down:
            order.reverse()
        signs = (formula[n].parts[0] for n in inputs if formula[n].kind == "sign")
        slots_of = {number: local[at] or set() for number, at in group_of.items()}
        for sizes in self._place_values(signs, slots_of):
            ranked = iter(sorted((s for s in order if s in sizes), key=lambda s: -sizes[s]))
            order = [next(ranked) if slot in sizes else slot for slot in order]
        return order

    def _visited(
        self, used: list[list[tuple[int, bool]]], heights: list[int], local: list[set[int] | None]
    ) -> dict[int, None]:
        """The groups from the root, which is last in `used`, each after all that use it.

        One with few slots may come `at_once`. What only one group uses is finished with it.
        """
        waiting = Counter(group for each in used for group, _ in each)
        private: list[bool] = []
        for at, each in enumerate(used[:-1]):
            alone = waiting[at] == 1 and all(private[group] for group, _ in each)
            private.append(alone or local[at] is not None or self.style.shared == "in turn")
        placed: dict[int, None] = {}
        ready, turn = [(0, 0, len(used) - 1)], 0
        while ready:
            pending, turn = used[heapq.heappop(ready)[2]][::-1], turn - 1
            while pending:
                at, at_once = pending.pop()
                waiting[at] -= 1
                if at in placed or (waiting[at] and not (at_once and local[at] is not None)):
                    continue
                placed[at] = None
                if private[at]:
                    pending += used[at][::-1]
                elif self.style.shared == "deepest first":
                    heapq.heappush(ready, (turn, -heights[at], at))
                else:
                    heapq.heappush(ready, (-heights[at], turn, at))
        return placed

    def _place_values(
        self, sums: Iterable[int], slots_of: dict[int, set[int]]
    ) -> list[dict[int, int]]:
        """How much each slot can add, for each set of sums that share slots."""
        families: list[dict[int, int]] = []
        for number in sums:
            sizes = {
                slot: max(added.values()) - min(added.values())
                for variable, added in self.formula.linear(number)[1].items()
                for slot in slots_of.get(variable, ())
                if len(set(added.values())) > 1
            }
            if sizes and max(sizes.values()) >= _PLACE_VALUES * min(sizes.values()):
                for family in [each for each in families if not each.keys().isdisjoint(sizes)]:
                    families.remove(family)
                    sizes |= family
                families.append(sizes)
        return families


def _by_last_member(group: Group, inputs: dict[int, list[Sequence[int]]]) -> list[Sequence[int]]:
    """The parts that define a group. In a cycle, a link comes with the later of its two ends."""
    rank = {number: at for at, number in enumerate(group)}
    parts = [(number, part) for number in group for part in inputs[number]]
    parts.sort(key=lambda each: max(rank.get(n, 0) for n in [each[0], *each[1]]))
    return [part for _, part in parts]


def _narrowest(neighbours: dict[int, set[int]], corner: int, ends: list[int]) -> Group:
    """Of the sweeps from `corner` and to each of `ends`, that which keeps the fewest waiting."""

    def cost(order: Group) -> int:
        rank, changes = {number: at for at, number in enumerate(order)}, [0] * len(order)
        for at, number in enumerate(order):
            changes[at] += 1
            changes[max(map(rank.__getitem__, neighbours[number] | {number}))] -= 1
        return sum(3**waiting for waiting in accumulate(changes))

    sweeps = (_swept(neighbours, end, leaps=leaps)[::-1] for end in ends for leaps in (False, True))
    return min([_swept(neighbours, corner, leaps=False), *sweeps], key=cost)


def _swept(neighbours: dict[int, set[int]], start: int, *, leaps: bool) -> Group:
    """Each next is the one that brings the fewest others into play.

    With `leaps` it need not be in play itself, so the neighbours of a hub can all go before it.
    """
    order, frontier, seen = list[int](), [start], {start}
    while frontier:
        near = {n for each in frontier for n in neighbours[each]} - seen if leaps and order else ()
        choices = [*frontier, *sorted(near)]
        number = min(choices, key=lambda each: len(neighbours[each] - seen) - (each in seen))
        order.append(number)
        frontier = [each for each in frontier + sorted(neighbours[number] - seen) if each != number]
        seen |= neighbours[number] | {number}
    return tuple(order)
