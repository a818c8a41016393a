"""The beam search against the ABLSim paper's equations, computed directly."""

from itertools import product
from statistics import mean

import pytest
import torch
from torch.nn import functional as F

import nesy
from nesy.training.consistency.similarity import Bag, beam_search


def direct_score(distances, labels):
    """Equations 2 to 4. An instance with an empty set takes the average of the others."""
    instances = [at for at, label in enumerate(labels) if label >= 0]

    def average(same):
        sets = [
            [distances[i][j] for j in instances if j != i and (labels[i] == labels[j]) == same]
            for i in instances
        ]
        known = [mean(each) for each in sets if each] or [0]
        return [mean(each) if each else mean(known) for each in sets]

    return mean(inter - intra for inter, intra in zip(average(False), average(True), strict=True))


def problem(seed, count, classes):
    torch.manual_seed(seed)
    bags, start = [], 0
    for size, candidates in torch.randint(1, 4, (count, 2)).tolist():
        rows = torch.randint(-1 if start else 0, classes, (candidates, size))
        bags.append(Bag(torch.arange(start, start + size), rows, -torch.rand(candidates)))
        start += size
    features = F.normalize(torch.randn(start, 5), dim=1)
    return 1 - features @ features.T, bags


def labels_of(bags, choices):
    return [x for bag, at in zip(bags, choices, strict=True) for x in bag.classes[at].tolist()]


@pytest.mark.parametrize("seed", range(10))
def test_the_score_is_that_of_the_paper(seed):
    distances, bags = problem(seed, 12, classes=1 + seed)
    choices, score = beam_search(distances, bags, (1, 1 + seed), width=7)
    assert score == pytest.approx(
        direct_score(distances.tolist(), labels_of(bags, choices)), abs=1e-5
    )


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_finds_the_best_of_all_combinations(seed):
    distances, bags = problem(seed, 5, classes=3)
    combinations = product(*(range(len(bag.classes)) for bag in bags))
    best = max(direct_score(distances.tolist(), labels_of(bags, each)) for each in combinations)
    assert beam_search(distances, bags, (1, 3), 3**5, theta=1)[1] == pytest.approx(best, abs=1e-5)


def test_with_theta_zero_only_confidence_counts():
    distances, bags = problem(0, 12, classes=4)
    choices, _ = beam_search(distances, bags, (1, 4), theta=0)
    assert choices == [int(bag.confidence.argmax()) for bag in bags]


SUMS = """
:- neural(bit/2, [0, 1]).
total(X, Y, Sum) :- bit(X, A), bit(Y, B), Sum is A + B.
"""


@pytest.mark.parametrize(("lean", "follows_features"), [(1, True), (3, False)])
def test_features_decide_only_where_the_network_is_unsure(kb_of, lean, follows_features):
    """A percept's first two numbers are the network's logits, and the other two its features."""

    def percept(read, looks):
        return torch.cat([lean * torch.eye(2)[read], torch.eye(2)[looks]])

    network = torch.nn.Linear(4, 2, bias=False)
    network.weight.data = torch.eye(4)[:2].clone()
    misread = percept(0, 1), percept(1, 0)
    rows = [(percept(bit, bit), percept(bit, bit), 2 * bit) for bit in (0, 1)] + [(*misread, 1)]
    labels = {}

    def note(step):
        labels.update({nesy.Percept(image): label for _, (image,), label in step.abduced()})
        return True

    options = {"features": lambda batch: batch[:, 2:], "callbacks": [note], "progress": False}
    kb_of(SUMS, bit=network).fit("total", rows, consistency="similarity", seed=0, **options)
    assert [labels[nesy.Percept(x)] for x in misread] == ([1, 0] if follows_features else [0, 1])


def test_rounding_does_not_outvote_confidence_where_all_distances_are_equal():
    _, bags = problem(0, 12, classes=4)
    same = [bag._replace(classes=bag.classes.clamp_min(0)) for bag in bags]
    size = sum(len(bag.instances) for bag in bags)
    anchors = Bag(torch.arange(size, size + 3), torch.tensor([[0, 0, 1]]), torch.zeros(1))
    choices, _ = beam_search(torch.full((size + 3,) * 2, 0.7), [*same, anchors], (1, 4))
    assert choices[:-1] == [int(bag.confidence.argmax()) for bag in bags]


@pytest.mark.parametrize("measure", ["similarity", "confidence"])
def test_an_error_goal_ranks_the_candidates(kb_of, measure):
    """The network leans to the wrong bit, and the features tell nothing."""
    network = torch.nn.Linear(2, 2, bias=False)
    network.weight.data = 0.1 * torch.eye(2).flip(0)
    bits, labels = [0, 1, 1, 0], []
    examples = [
        nesy.Example("bit(X, B)", X=torch.eye(2)[bit], Seen=bit, error="Error is B - Seen")
        for bit in bits
    ]

    def note(step):
        labels.extend((int(image.argmax()), label) for _, (image,), label in step.abduced())
        return True

    options = {"features": torch.ones_like, "callbacks": [note], "progress": False}
    kb_of(SUMS, bit=network).fit(examples, consistency=measure, seed=0, **options)
    assert sorted(labels) == [(bit, bit) for bit in sorted(bits)]
