"""Copies of what the networks have learned, to go back to."""

import copy
from typing import Any

from torch import nn
from torch.nn.parameter import is_lazy

from nesy.perception.sources import Sources


def state_of(sources: Sources) -> list[dict[str, Any]]:
    """A copy of each module's weights, and of each classifier's attributes."""
    states = [
        {name: tensor for name, tensor in each.state_dict().items() if not is_lazy(tensor)}
        if isinstance(each, nn.Module)
        else vars(each)
        for each in (model.network for model in sources.models)
    ]
    return copy.deepcopy(states)


def restore(sources: Sources, states: list[dict[str, Any]]) -> None:
    """Go back to `states`. A lazy layer that had no weights then keeps those that it has."""
    for model, state in zip(sources.models, states, strict=True):
        if isinstance(model.network, nn.Module):
            model.network.load_state_dict(model.network.state_dict() | state)
        else:
            vars(model.network).update(copy.deepcopy(state))
