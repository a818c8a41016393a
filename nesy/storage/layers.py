"""Recipes: JSON from which a torch module is built again, without its weights.

There is one for a built-in network, a standard layer, and an `nn.Sequential` of those. A recipe
can name no other class, so opening a model runs none of its author's Python.
"""

import inspect
import json
from typing import Any

import torch
from torch import nn

from nesy.perception.registry import NETWORKS, network_class

_BY_RANK = (
    "AdaptiveAvgPool AdaptiveMaxPool AvgPool BatchNorm Conv ConvTranspose Dropout InstanceNorm"
)
_BY_RANK += " MaxPool ReflectionPad ReplicationPad ZeroPad"
_OTHERS = "AlphaDropout CELU Dropout ELU Embedding EmbeddingBag Flatten GELU GLU GroupNorm"
_OTHERS += " Hardsigmoid Hardswish Hardtanh LayerNorm LeakyReLU Linear LogSigmoid LogSoftmax Mish"
_OTHERS += " PReLU RMSNorm ReLU ReLU6 SELU SiLU Sigmoid Softmax Softplus Softsign Tanh Unflatten"
_OTHERS += " Upsample Identity"
_NOT_KEPT = ("device", "dtype", "args", "kwargs", "min_value", "max_value")
_RANKED = [f"{name}{rank}d" for name in _BY_RANK.split() for rank in (1, 2, 3)]
_LAYERS = {name: getattr(nn, name) for name in _RANKED + _OTHERS.split()}


def recipe_for(module: nn.Module) -> dict[str, Any] | None:
    """The recipe of `module`, if it builds just the same module."""
    if any(each._forward_hooks or each._forward_pre_hooks for each in module.modules()):
        return None
    try:
        recipe = json.loads(json.dumps(_recipe(module)))
        same = hasattr(module, "cache_folder") or _outline(build(recipe)) == _outline(module)
    except (AttributeError, LookupError, TypeError, ValueError):
        return None
    return recipe if same else None


def build(recipe: dict[str, Any]) -> nn.Module:
    """A module with fresh weights. It leaves the seeded random numbers as they were."""
    if "layers" in recipe:
        sequence = nn.Sequential()
        for name, layer in recipe["layers"]:
            sequence.add_module(name, build(layer))
        return sequence
    with torch.random.fork_rng(devices=[]):
        if "network" in recipe:
            return network_class(recipe["network"])(**recipe["arguments"])
        arguments = {k: tuple(v) if type(v) is list else v for k, v in recipe["arguments"].items()}
        return _LAYERS[recipe["layer"]](**arguments)


def _recipe(module: nn.Module) -> dict[str, Any]:
    kind, name = type(module), type(module).__name__
    if "forward" not in vars(module):
        if kind is nn.Sequential:
            return {"layers": [[key, _recipe(layer)] for key, layer in module._modules.items()]}  # type: ignore[arg-type]
        if NETWORKS.get(name) is kind:
            return {"network": name, "arguments": module.config}
        if _LAYERS.get(name) is kind:
            return {"layer": name, "arguments": _arguments(module)}
    raise TypeError(f"{name} has no recipe")


def _arguments(layer: nn.Module) -> dict[str, Any]:
    """The standard layers keep each argument as an attribute. Defaults are left out."""
    arguments = {}
    for name, parameter in inspect.signature(type(layer)).parameters.items():
        if name in _NOT_KEPT or name.startswith("_"):
            continue
        value = getattr(layer, name) is not None if name == "bias" else getattr(layer, name)
        if value != parameter.default:
            arguments[name] = value
    return arguments


def _outline(module: nn.Module) -> Any:
    layers = [(name, type(each)) for name, each in module.named_modules(remove_duplicate=False)]
    shapes = {name: tensor.shape for name, tensor in module.state_dict().items()}
    return layers, shapes, str(module).replace("[", "(").replace("]", ")")
