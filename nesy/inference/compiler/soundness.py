"""Whether a graph of derivations may be summed as probabilities.

It may if the edges of each node *exclude* one another (no world satisfies two) and the children
of each edge have disjoint *scopes* (the slots below them). The first is proved here, and
`sharing` brings about the second.

Exclusion is proved from *groups*: sets of children of which at most one holds in any world, such
as the labels of a slot. Two edges with different members of one group exclude each other. Failing
that, each child has a *mask* of the leaves that it rules out, and two edges exclude each other if
together they rule out every label of some slot.
"""

import graphlib
import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

from nesy.inference.compiler.derivations import Derivations, Edge
from nesy.inference.compiler.sharing import intersection, union, unshared

_PAIRS = 200_000  # pairs of edges or families compared for one set of edges before giving up


def sound(
    derivations: Derivations, calls: list[Any], *, exclusive: bool, most_edges: int
) -> Derivations | None:
    """Fill `derivations` from Prolog's `calls`; None if alternatives may overlap.

    With `exclusive`, no two of the goal's answers may hold in one world.
    """
    proof = _Proof(derivations)
    try:
        for kind, nodes in calls:
            whole = proof.add_call(kind, {node[0]: list(map(tuple, node[1:])) for node in nodes})
    except graphlib.CycleError:
        return None
    answers = derivations.answers
    if proof.unsound.intersection(answers) or (exclusive and not whole):
        return None
    return unshared(derivations, proof.scope, most_edges) if proof.sharing else derivations


class _Proof:
    def __init__(self, derivations: Derivations) -> None:
        self.edges = derivations.edges
        self.width = width = derivations.width
        leaves = range(len(derivations.slots) * width)
        self.scope: dict[int, int] = {~leaf: 1 << leaf // width for leaf in leaves}
        self.group: dict[int, Hashable] = {~leaf: ~(leaf // width) for leaf in leaves}
        self.sharing = False
        """Whether two children of some edge consult one slot."""
        self.unsound: set[int] = set()
        self._masks: dict[int, int] = {}
        # A mask has a field of `width` bits a slot and a spare bit above it, which adding one to
        # a full field sets.
        self._ones = union(1 << slot * (width + 1) for slot in range(len(derivations.slots)))

    def add_call(self, kind: str, nodes: dict[int, list[Edge]]) -> bool:
        """Take in one call. Returns whether all its derivations exclude one another."""
        if kind == "recursive":
            uses = {n: {c for e in edges for c in e if c in nodes} for n, edges in nodes.items()}
            nodes = {node: nodes[node] for node in graphlib.TopologicalSorter(uses).static_order()}
        for node, edges in nodes.items():
            self._add_node(node, edges)
        if kind == "exclusive" or (kind != "recursive" and self._exclusive(nodes)):
            self._join(nodes)
            return True
        if kind == "raising":  # the error may hide a later answer
            self.unsound.update(nodes)
            return False
        by_scope = defaultdict(list)
        for node in nodes:
            by_scope[self.scope[node]].append(node)
        for scope in sorted(by_scope, key=int.bit_count):
            if self._exclusive(by_scope[scope]):
                self._join(by_scope[scope])
            elif kind != "worlds":
                self.unsound.update(n for n in by_scope[scope] if not self._exclusive([n]))
        if kind == "recursive":
            for node in nodes:
                self._inherit(node)
        return False

    def _add_node(self, node: int, edges: list[Edge]) -> None:
        scopes = self.scope
        scope = shared = 0
        for edge in edges:
            used = 0
            for child in edge:
                below = scopes[child]
                shared |= used & below
                used |= below
            scope |= used
        self.edges[node], scopes[node], self.group[node] = edges, scope, node
        self.sharing |= bool(shared)
        self._inherit(node)

    def _inherit(self, node: int) -> None:
        children = itertools.chain.from_iterable(self.edges[node])
        if self.unsound and not self.unsound.isdisjoint(children):
            self.unsound.add(node)

    def _join(self, nodes: Iterable[int]) -> None:
        members = list(nodes)
        self.group.update(dict.fromkeys(members, members[0] if members else None))

    def _exclusive(self, nodes: Iterable[int]) -> bool:
        """Whether all the edges of `nodes` exclude one another."""
        edges = [edge for node in nodes for edge in self.edges[node]]
        if len(set(edges)) < len(edges):
            return False
        # Distinct edges over the same groups, a family, differ within one of those groups.
        group = self.group.__getitem__
        families = defaultdict(list)
        for edge in edges:
            families[tuple(map(group, edge))].append(edge)
        if len(families) ** 2 > 2 * _PAIRS:
            return False
        return all(self._apart(*a, *b) for a, b in itertools.combinations(families.items(), 2))

    def _apart(
        self, groups: tuple[Hashable, ...], edges: list[Edge], others: tuple[Hashable, ...],
        rivals: list[Edge],
    ) -> bool:  # fmt: skip
        """Whether each edge of one family excludes each edge of another."""
        common = [(at, others.index(group)) for at, group in enumerate(groups) if group in others]
        agreeing = defaultdict(list)
        for rival in rivals:
            agreeing[tuple([rival[at] for _, at in common])].append(rival)
        keys = [tuple([edge[at] for at, _ in common]) for edge in edges]
        if agreeing.keys().isdisjoint(keys):
            return True
        masks = {edge: self._mask(edge) for edge in (*edges, *rivals)}
        if self._empty(
            intersection(map(masks.__getitem__, edges))
            | intersection(map(masks.__getitem__, rivals))
        ):
            return True
        if sum(len(agreeing[key]) for key in keys) > _PAIRS:
            return False
        return all(
            self._empty(masks[edge] | masks[rival])
            for edge, key in zip(edges, keys, strict=True)
            for rival in agreeing[key]
        )

    def _empty(self, mask: int) -> bool:
        return bool((mask + self._ones) & self._ones << self.width)

    def _mask(self, edge: Edge) -> int:
        if len(self._masks) < len(self.edges):
            for node in list(itertools.islice(self.edges, len(self._masks), None)):
                self._masks[node] = intersection(map(self._known_mask, self.edges[node]))
        return self._known_mask(edge)

    def _known_mask(self, edge: Edge) -> int:
        mask = 0
        for child in edge:
            if child >= 0:
                mask |= self._masks[child]
            else:
                slot, label = divmod(~child, self.width)
                mask |= ((1 << self.width) - 1 - (1 << label)) << slot * (self.width + 1)
        return mask
