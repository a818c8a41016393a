"""A second device that needs no hardware.

Its tensors say that they are on `DEVICE`, but keep real values on the CPU, so that code which
branches on them runs. What CUDA or MPS would refuse raises: mixing devices, `.numpy()`, float64,
and operations for which torch's own table lists no MPS kernel.
"""

import re
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = torch.device("meta", 1)


class OnDevice(Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl


class Generator(torch.Generator):
    def __new__(cls, device="cpu"):
        made = super().__new__(cls)
        made.on_device = torch.device(device) == DEVICE
        return made

    def __init__(self, device="cpu"):
        pass


@cache
def lacking_on_mps():
    """The operations, such as "take", that have a CPU kernel of their own and none for MPS."""
    table = files("torchgen").joinpath("packaged/ATen/native/native_functions.yaml").read_text()
    entries = dict(re.findall(r"^- func: ([\w.]+)\((.*?)(?=^- func:|\Z)", table, re.M | re.S))

    def kernels(entry):
        delegate = re.search(r"structured_delegate: ([\w.]+)", entry)
        own = re.findall(r"\w+", " ".join(re.findall(r"^    ([\w, ]+):", entry, re.M)))
        return {*own, *(kernels(entries[delegate[1]]) if delegate else ())}

    served = {"MPS", "CompositeExplicitAutograd", "CompositeExplicitAutogradNonFunctional"}
    found = {name: kernels(entry) for name, entry in entries.items()}
    return {name for name, keys in found.items() if "CPU" in keys and not keys & served}


class _Kernels(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        name = operation.__name__.removesuffix(".default")
        assert name not in lacking_on_mps(), f"MPS lacks {name}"
        return operation(*args, **kwargs or {})


class _Placement(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), function.__name__
        first = bool(args) and isinstance(args[0], OnDevice)
        if function == Tensor.device.__get__ and first:
            return DEVICE
        if name in ("numpy", "__array__"):
            assert not first or kwargs.get("force"), "a device's tensor is read by NumPy"
            return function(args[0].as_subclass(Tensor), *args[1:], **kwargs)
        if name == "to" and len(args) > 1 and isinstance(args[1], str | torch.device):
            args, kwargs["device"] = args[:1], args[1]
        if name == "cpu":
            there = False
        elif kwargs.get("device") is not None:
            there, kwargs["device"] = torch.device(kwargs["device"]) == DEVICE, "cpu"
        else:
            given = [t for t in tree_leaves((args, kwargs)) if isinstance(t, Tensor)]
            there = first if name == "copy_" else any(isinstance(t, OnDevice) for t in given)
            strays = [t for t in given if not isinstance(t, OnDevice) and t.dim()]
            assert name == "copy_" or not (there and strays), f"{name} mixes devices"
        generator = kwargs.get("generator")
        assert generator is None or generator.on_device == there, f"{name}: a foreign generator"
        if not there:
            result = function(*args, **kwargs)
            return tree_map_only(OnDevice, lambda tensor: tensor.as_subclass(Tensor), result)
        with _Kernels():
            return tree_map_only(Tensor, _placed, function(*args, **kwargs))


def _placed(tensor):
    assert tensor.dtype != torch.float64, "MPS lacks float64"
    return tensor if isinstance(tensor, OnDevice) else tensor.as_subclass(OnDevice)


@contextmanager
def simulated():
    """Within this, `DEVICE` can be used."""
    with patch.object(torch, "Generator", Generator), _Placement():
        yield
