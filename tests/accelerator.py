"""A stand-in for a GPU. Its tensors hold real values, but say that they are on the meta device.

It is as strict as CUDA and MPS together: it refuses to mix its tensors with the CPU's, to give
them to NumPy, to hold float64, to use the CPU's random generator, and to run the operations
for which torch's own table lists no MPS kernel.
"""

import re
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from unittest.mock import patch

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = torch.device("meta", 1)
COPYING = {"copy_", "_to_copy"}
INDEXING = {"index", "index_put", "index_put_", "_index_put_impl_"}  # indices may be on the CPU


class DeviceFault(BaseException):
    """No handler in the library may hide one."""


class Remote(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @torch.inference_mode(False)
    def __new__(cls, real):
        if real.dtype == torch.float64:
            raise DeviceFault("float64 on the device")
        tensor = cls._make_wrapper_subclass(
            cls,
            real.shape,
            strides=real.stride(),
            storage_offset=real.storage_offset(),
            dtype=real.dtype,
            device=DEVICE,
        )
        tensor.real_values = real
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return _run(operation, args, kwargs or {})

    def tolist(self):
        return self.real_values.tolist()

    def numpy(self, *, force=False):
        if not force:
            raise DeviceFault("numpy() of a tensor on the device")
        return self.real_values.numpy(force=True)

    def __repr__(self):
        return f"Remote({self.real_values})"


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


def _run(operation, args, kwargs):
    name = operation.overloadpacket.__name__
    tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
    remote = {id(each.real_values): each for each in tensors if isinstance(each, Remote)}
    target = kwargs.get("device")
    if not remote and target != DEVICE:
        return operation(*args, **kwargs)
    checked = [args[0], *args[2:3]] if name in INDEXING else () if name in COPYING else tensors
    lacking = operation.__name__.removesuffix(".default") in lacking_on_mps()
    if lacking or any(not isinstance(t, Remote) and t.dim() for t in checked):
        raise DeviceFault(f"{name} on {[str(each.device) for each in tensors]}")
    args, kwargs = tree_map_only(Remote, lambda each: each.real_values, (args, kwargs))
    result = operation(*args, **kwargs | ({"device": torch.device("cpu")} if target else {}))
    if (target and target != DEVICE) or (name == "copy_" and id(args[0]) not in remote):
        return result
    in_place = name.endswith("_") and not name.startswith("__")
    return tree_map_only(
        torch.Tensor, lambda t: remote[id(t)] if in_place and id(t) in remote else Remote(t), result
    )


class _Operations(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if operation.overloadpacket is torch.ops.aten.to:  # in inference mode it arrives whole
            with self:
                return operation.decompose(*args, **kwargs or {})
        return _run(operation, args, kwargs or {})


class _Constructors(TorchFunctionMode):
    """Python data would reach the meta device without its values."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function is torch.Tensor.new_tensor and isinstance(args[0], Remote):
            return args[0].real_values.new_tensor(args[1], **kwargs).to(DEVICE)
        if function in (torch.tensor, torch.as_tensor) and str(kwargs.get("device")) == str(DEVICE):
            return function(*args, **kwargs | {"device": None}).to(DEVICE)
        if function is torch.Tensor.__getitem__ and isinstance(args[0], Remote):
            parts = args[1] if isinstance(args[1], tuple) else (args[1],)
            listed = (isinstance(part, list) or hasattr(part, "strides") for part in parts)
            pairs = zip(parts, listed, strict=True)
            args = args[0], tuple(torch.as_tensor(p) if data else p for p, data in pairs)
        result = function(*args, **kwargs)
        generator = kwargs.get("generator")
        if generator and getattr(generator, "on_device", False) != isinstance(result, Remote):
            raise DeviceFault(f"{function.__name__} with another device's generator")
        return result


@contextmanager
def accelerator():
    """Within this block, the device that it gives behaves as described above."""
    with patch.object(torch, "Generator", Generator), _Constructors(), _Operations():
        yield DEVICE
