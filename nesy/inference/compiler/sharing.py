"""Mending a graph in which two children of an edge consult the same slot.

Their product would count that slot's weight twice, and admit two labels for it. Children with few
explanations are multiplied out where they meet. For the other shared slots, the whole graph is
copied once for each way to label them.
"""

import functools
import itertools
import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from nesy.inference.compiler.derivations import Derivations, Edge

_FEW = 256  # explanations


def unshared(derivations: Derivations, scopes: Mapping[int, int], most_edges: int) -> Derivations:
    """The same explanations with no sharing, if that can be had within `most_edges`.

    Otherwise the result is approximate: each use of a shared slot may take its own label.

    `scopes` has, for each child, the set of slots below it as bits.
    """
    edges, left = _multiplied_out(derivations, scopes)
    answers = {node: values for node, values in derivations.answers.items() if node in edges}
    mended = replace(derivations, edges=edges, answers=answers)
    shared = union(left[node] for node in answers)
    if not shared:
        return mended
    slots = [slot for slot in range(shared.bit_length()) if shared >> slot & 1]
    if derivations.width ** len(slots) * sum(map(len, edges.values())) > most_edges:
        return replace(mended, approximate=True)
    always: dict[int, int] = {}  # the slots that every explanation of a node consults
    for node, own in edges.items():
        always[node] = intersection(union(always.get(c, scopes[c]) for c in e) for e in own)
    if any(shared & ~always[node] for node in answers):
        return replace(mended, approximate=True)
    return _copied(mended, slots)


def union(sets: Iterable[int]) -> int:
    """Of sets held as bits."""
    return functools.reduce(operator.or_, sets, 0)


def intersection(sets: Iterable[int]) -> int:
    """Of sets held as bits."""
    return functools.reduce(operator.and_, sets, -1)


def _multiplied_out(
    derivations: Derivations, scopes: Mapping[int, int]
) -> tuple[dict[int, list[Edge]], dict[int, int]]:
    """The edges of each node that keeps any, and the slots still shared at or below it."""
    edges: dict[int, list[Edge]] = {}
    left: dict[int, int] = {}
    rows: dict[int, list[Edge] | None] = {}

    def explanations(children: Sequence[int]) -> list[Edge] | None:
        """The consistent unions of one explanation of each, if there are few."""
        parts = [[(child,)] if child < 0 else rows[child] for child in children]
        known = [part for part in parts if part is not None]
        if len(known) < len(parts) or math.prod(map(len, known)) > _FEW:
            return None
        unions = (set(itertools.chain(*choice)) for choice in itertools.product(*known))
        return [tuple(u) for u in unions if len({~c // derivations.width for c in u}) == len(u)]

    for node, own in derivations.edges.items():
        kept, shared = [], 0
        for edge in own:
            if any(child >= 0 and child not in edges for child in edge):
                continue
            twice = union(scopes[a] & scopes[b] for a, b in itertools.combinations(edge, 2))
            meeting = [child for child in edge if scopes[child] & twice]
            others = tuple(child for child in edge if not scopes[child] & twice)
            merged = explanations(meeting)
            kept += [edge] if merged is None else [others + leaves for leaves in merged]
            shared |= twice if merged is None else 0
        if kept:
            edges[node] = kept
            left[node] = shared | union(left.get(child, 0) for edge in kept for child in edge)
            rows[node] = _all_or_none(map(explanations, kept))
    return edges, left


def _all_or_none(parts: Iterable[list[Edge] | None]) -> list[Edge] | None:
    rows: list[Edge] = []
    for part in parts:
        if part is None or len(rows) + len(part) > _FEW:
            return None
        rows += part
    return rows


def _copied(derivations: Derivations, shared: Sequence[int]) -> Derivations:
    """Label the `shared` slots first. Each copy lacks the edges that contradict its labels."""
    width, answers = derivations.width, derivations.answers
    leaves = {c for edges in derivations.edges.values() for edge in edges for c in edge if c < 0}
    choices = [sorted(leaf for leaf in leaves if ~leaf // width == slot) for slot in shared]
    contested = set().union(*choices)
    stride = max(derivations.edges) + 1
    copies: dict[int, list[Edge]] = {}
    tops: dict[int, list[Edge]] = {}
    for copy, chosen in enumerate(itertools.product(*choices), start=1):
        shift, refused = copy * stride, contested.difference(chosen)
        for node, edges in derivations.edges.items():
            kept = [
                tuple(c if c < 0 else c + shift for c in edge if c not in contested)
                for edge in edges
                if all(c not in refused if c < 0 else c + shift in copies for c in edge)
            ]
            if kept:
                copies[node + shift] = kept
                if node in answers:
                    tops.setdefault(node, []).append((*chosen, node + shift))
    return replace(derivations, edges=copies | tops, answers={n: answers[n] for n in tops})
