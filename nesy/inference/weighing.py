"""Running the networks on calls, as tensors."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from nesy.inference.calls import Call, grouped, outputs
from nesy.perception.models import Model
from nesy.perception.sources import IMPOSSIBLE, Source


class Weighed(NamedTuple):
    """The log weights of some slots, and where they came from."""

    weights: Tensor  # [slots, width]
    features: Tensor | None  # [slots, features]; zeros for a choice
    calls: dict[Model | Source, list[Call]]
    places: Tensor  # [slots]: where each lies in the outputs of `calls`, one after another


def weigh(calls: Sequence[Call], width: int, *, features: bool = False) -> Weighed:
    """Run `calls` afresh, one batch a network, in whatever mode it is in."""
    distinct = {call.key: call for call in calls}
    batches = grouped(distinct.values())
    readings = [_read(weigher, each, features) for weigher, each in batches.items()]
    weights = _joined([weights for weights, _ in readings], width, IMPOSSIBLE)
    if len(batches) == 1 and len(weights) == len(distinct) == len(calls):  # each is in its place
        places = torch.arange(len(calls), device=weights.device)
    else:
        runs = [call for each in batches.values() for call in each]
        starts = itertools.accumulate((outputs(call.weigher) for call in runs), initial=0)
        first = {call.key: start for call, start in zip(runs, starts, strict=False)}
        rows = np.array([first[call.key] + call.output for call in calls], int)
        places = torch.as_tensor(rows, device=weights.device)
        weights = weights.index_select(0, places)
    found = None
    if features:
        parts = [w.new_zeros(len(w), 1) if f is None else f for w, f in readings]
        found = _joined(parts, max(part.shape[1] for part in parts), 0.0)[places]
    return Weighed(weights, found, batches, places)


def _read(
    weigher: Model | Source, calls: list[Call], features: bool
) -> tuple[Tensor, Tensor | None]:
    if isinstance(weigher, Source):
        rows = [weigher.log_weights(call.inputs) for call in calls]
        return torch.tensor(rows, dtype=torch.float64), None
    return weigher.read([call.inputs for call in calls], features="last" if features else None)


def _joined(parts: list[Tensor], width: int, filler: float) -> Tensor:
    """`parts` one below another, on the device of a network's part if there is one."""
    if len(parts) == 1 and parts[0].shape[1] == width:
        return parts[0]
    like = min(parts, key=lambda p: (p.is_cpu, p.element_size()), default=torch.zeros(0))
    padded = [F.pad(part.to(like), (0, width - part.shape[1]), value=filler) for part in parts]
    return torch.cat([like.new_zeros(0, width), *padded])
