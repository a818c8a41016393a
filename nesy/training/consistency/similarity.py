"""ABLSim (Huang and colleagues, 2021): one explanation an example, chosen jointly by beam search.

An *instance* is a slot with features, and a *bag* is an example's instances. Equations 2 to 4
need only three sums for each class: its `size`, the distances `inside` it (over ordered pairs) and
those from its members to `outside` instances. So a candidate costs O(classes), not O(instances).

Confidence is an explanation's log probability, where equation 11 has the mean probability of its
labels: that could not compare explanations that label different numbers of slots.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from nesy.training.consistency.evidence import Evidence

THETA = 0.96
BEAM_WIDTH = 128  # the paper's 600 learns no better on decipherment or addition
CANDIDATES = 100
"""The most explanations of one example that the search weighs; the likeliest are kept."""
ODDS = 100
"""How many times less likely than an example's best explanation another may be, and be weighed.

Equation 12 standardises confidence, so by itself it trusts a trained network no more than an
untrained one. With this bound the search leads while the network is unsure, and then gives way.
"""
_ROUNDING = 1e-5  # scores that spread less are tied, and their rounding must not outvote confidence


class Bag(NamedTuple):
    instances: Tensor  # [size]: rows of the features
    classes: Tensor  # [candidates, size]; -1 where a candidate does not label the instance
    confidence: Tensor  # [candidates]: the log probability of each


class Sums(NamedTuple):
    """Each is [classes, ...]."""

    size: Tensor
    inside: Tensor
    outside: Tensor


def similarity(evidence: Evidence, width: int = BEAM_WIDTH, theta: float = THETA) -> Tensor:
    """Algorithm 1. The examples with one candidate, labelled ones among them, make one bag."""
    batch, weights, groups = evidence.batch, evidence.weights, evidence.groups
    assert evidence.features is not None
    table = np.pad(weights.numpy(force=True), ((0, 0), (0, 1)))  # label -1 weighs nothing
    candidates = batch.best(weights, CANDIDATES)
    labels, settled, contested = np.full(len(weights), -1), np.zeros(len(weights), bool), []
    for goal in np.flatnonzero(evidence.holds).tolist():
        rows, slots = candidates[goal].labels, batch.starts[goal] + np.arange(batch.sizes[goal])
        confidence = table[slots, rows].sum(1, dtype=np.float32)
        if (bonuses := batch.circuits[goal].bonuses) is not None:  # an error goal ranks them too
            confidence += bonuses[candidates[goal].answers]
        likely = confidence >= confidence.max(initial=-np.inf) - np.log(ODDS)
        if likely.sum() > 1:
            contested.append((slots, rows[likely], confidence[likely]))
        elif len(rows):
            labels[slots], settled[slots] = rows[0], True
    if not contested:
        return evidence.targets(labels)

    def bag(slots: np.ndarray, rows: np.ndarray, confidence: np.ndarray) -> Bag:
        seen = groups[slots] >= 0
        classes = np.where(rows < 0, -1, groups[slots] * batch.width + rows)[:, seen]
        parts = slots[seen], classes, confidence
        return Bag(*(torch.as_tensor(part, device=weights.device) for part in parts))

    bags = [bag(*each) for each in contested]
    bags.append(bag(np.flatnonzero(settled), labels[None, settled], np.zeros(1, np.float32)))
    features = F.normalize(evidence.features, dim=1)
    group = torch.as_tensor(groups, device=weights.device)
    distances = (1 - features @ features.T) * (group[:, None] == group)  # equation 6
    shape = max(1, int(groups.max(initial=0)) + 1), batch.width
    choices, _ = beam_search(distances, bags, shape, width, theta)
    for (slots, rows, _), choice in zip(contested, choices[:-1], strict=True):
        labels[slots] = rows[choice]
    return evidence.targets(labels)


@torch.inference_mode()
def beam_search(
    distances: Tensor,
    bags: Sequence[Bag],
    shape: tuple[int, int],
    width: int = BEAM_WIDTH,
    theta: float = THETA,
) -> tuple[list[int], float]:
    """The candidate chosen in each bag, and the similarity score of that choice.

    `shape` is (groups, labels): class `group * labels + label` is compared within its group only.
    Bags with few candidates go first, which anchors the classes (77% of labels right, against 61%).
    """
    order = sorted(range(len(bags)), key=lambda at: len(bags[at].classes))
    classes, device = shape[0] * shape[1], distances.device
    instances = torch.cat(
        [torch.zeros(0, dtype=torch.long, device=device)] + [bags[at].instances for at in order]
    )
    distances = distances[instances][:, instances].fill_diagonal_(0)
    sums = Sums(*distances.new_zeros(3, classes, 1))  # [classes, beam]
    confidence = score = distances.new_zeros(1)
    labels = torch.empty(
        1, len(instances), dtype=torch.uint8 if classes < 255 else torch.long, device=device
    )
    steps, done = [], 0
    for at in order:
        bag, size = bags[at], len(bags[at].instances)
        near = _class_distances(labels[:, :done], distances[done : done + size, :done], classes)
        members = F.one_hot(bag.classes + 1, classes + 1)[..., 1:].to(distances)
        grown = _grow(sums, near, members, distances[done : done + size, done : done + size])
        scores = similarity_score(grown, shape).flatten()  # [candidates * beam]
        confidences = (bag.confidence[:, None] + confidence).flatten()
        total = theta * _standardised(scores) + (1 - theta) * _standardised(confidences)  # eq. 12
        kept = total.topk(min(width, len(total)), sorted=at == order[-1]).indices
        choices, parents = kept // len(confidence), kept % len(confidence)
        sums = Sums(*(part.expand_as(grown.inside).flatten(1)[:, kept] for part in grown))
        confidence, score = confidences[kept], scores[kept]
        labels = labels.index_select(0, parents)
        labels[:, done : done + size] = (bag.classes + 1)[choices]
        steps.append((choices, parents))
        done += size
    chosen, entry = [0] * len(bags), 0
    for at, (choices, parents) in zip(order[::-1], steps[::-1], strict=True):
        chosen[at], entry = int(choices[entry]), int(parents[entry])
    return chosen, float(score[0])


def similarity_score(sums: Sums, shape: tuple[int, int]) -> Tensor:
    """Equation 2. An instance with no peer, or no stranger, takes the average of the others."""
    count = sums.size
    strangers = count.unflatten(0, shape).sum(1, keepdim=True) - count.unflatten(0, shape)
    strangers, peers = strangers.flatten(0, 1), count - 1
    inter = (sums.outside / strangers.clamp_min(1)).sum(0)  # equation 3, summed over instances
    intra = (sums.inside / peers.clamp_min(1)).sum(0)  # equation 4, likewise
    with_strangers = (count * strangers.clamp_max_(1)).sum(0).clamp_min_(1)
    with_peers = (count * peers.clamp_max_(1)).sum(0).clamp_min_(1)
    return inter / with_strangers - intra / with_peers


def _class_distances(labels: Tensor, distances: Tensor, classes: int) -> Tensor:
    """[classes, size, beam]: the sum of each new instance's distances to each class."""
    beam, size = len(labels), len(distances)
    index = labels.long().expand(size, -1, -1)
    sums = distances.new_zeros(size, beam, classes + 1)
    sums.scatter_add_(2, index, distances[:, None].expand(-1, beam, -1))
    return sums[..., 1:].permute(2, 0, 1).contiguous()


def _grow(sums: Sums, near: Tensor, members: Tensor, among: Tensor) -> Sums:
    """The sums, [classes, candidates, beam], after a bag whose own distances are `among`.

    `members` is [candidates, size, classes]: the class that each candidate gives each instance.
    """
    present = members.sum(2)  # [candidates, size]
    members = members.permute(2, 0, 1)  # [classes, candidates, size]
    within = (members @ among * members).sum(2, keepdim=True)
    across = (members @ among * present).sum(2, keepdim=True) - within
    # Old members gain the new instances of other classes; new members gain the old of others.
    factors = torch.cat([present - 2 * members, members], 2)
    terms = torch.cat([near, near.sum(0).expand_as(near)], 1)
    return Sums(
        sums.size[:, None] + members.sum(2, keepdim=True),
        (sums.inside[:, None] + within).baddbmm_(members, near, alpha=2),
        (sums.outside[:, None] + across).baddbmm_(factors, terms),
    )


def _standardised(values: Tensor) -> Tensor:
    spread, mean = torch.std_mean(values, correction=0)
    return (values - mean) / spread.clamp_min(_ROUNDING)
