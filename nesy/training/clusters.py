"""Grouping the percepts that look alike to a network, with no labels."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from nesy.inference.calls import Call
from nesy.perception.models import Model

_CLUSTERS, _CLUSTERS_A_LABEL, _LEAST_MEMBERS = 48, 5, 8
_ROUNDS = 8  # of k-means
_AT_ONCE = 256  # calls
_MOST_FEATURES = 1_024


def cluster(model: Model, calls: Sequence[Call]) -> Tensor:
    """The number of each call's cluster. There are several clusters for each label."""
    distinct = {call.key: call.inputs for call in calls}
    inputs = list(distinct.values())
    parts = (inputs[at : at + _AT_ONCE] for at in range(0, len(inputs), _AT_ONCE))
    features = torch.cat([_features(model, part) for part in parts])
    labels = len(model.labels)
    filled = max(2 * labels, len(features) // _LEAST_MEMBERS)
    found = _k_means(features, min(max(_CLUSTERS, _CLUSTERS_A_LABEL * labels), filled))
    places = {key: at for at, key in enumerate(distinct)}
    return found[[places[call.key] for call in calls]]


def _features(model: Model, inputs: Sequence[Sequence[object]]) -> Tensor:
    """Early features keep apart the classes that training has merged in the late ones."""
    found = model.read(inputs, features="first").features
    assert found is not None
    found = found.cpu().view(len(inputs), model.outputs, -1)
    found = found[:, 0] if (found == found[:, :1]).all() else found.flatten(1)
    wide = found.shape[1] > _MOST_FEATURES
    return F.adaptive_avg_pool1d(found, _MOST_FEATURES) if wide else found


def _k_means(features: Tensor, count: int) -> Tensor:
    """By cosine, about the mean of all."""
    points = F.normalize(features - features.mean(0))
    centres = points[torch.randperm(len(points))[:count]]
    for _ in range(_ROUNDS):
        nearest = (points @ centres.T).argmax(1)
        centres = F.normalize(torch.zeros_like(centres).index_add_(0, nearest, points))
    return nearest
