"""The processes that train together under torchrun. Alone, every method does nothing."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from nesy.errors import NesyError

T = TypeVar("T")


class ProcessGroup:
    """This process is number `rank` of `size`."""

    def __init__(self) -> None:
        if int(os.environ.get("WORLD_SIZE", 1)) > 1 and not distributed.is_initialized():
            _join()
        together = distributed.is_available() and distributed.is_initialized()
        self.rank = distributed.get_rank() if together else 0
        self.size = distributed.get_world_size() if together else 1
        backends = distributed.get_backend_config().split(",") if together else []
        self._carried = [backend.partition(":")[0] for backend in backends]
        """The types of device whose tensors the backends can send."""

    def broadcast(self, tensors: Sequence[Tensor]) -> None:
        """Give every rank the values of rank 0."""
        if self.size > 1:
            with _together():
                for tensor in tensors:
                    whole = tensor.to(self._carrier(tensor)).contiguous()
                    distributed.broadcast(whole, 0)
                    tensor.copy_(whole)

    def average(self, tensors: Sequence[Tensor]) -> None:
        """Replace `tensors` by their mean over the ranks, in one message."""
        if self.size > 1 and tensors:
            device = self._carrier(tensors[0])
            flat = torch.cat([tensor.reshape(-1).to(device) for tensor in tensors]).div_(self.size)
            with _together():
                distributed.all_reduce(flat)
            for tensor, mean in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
                tensor.copy_(mean.view(tensor.shape))

    def _carrier(self, tensor: Tensor) -> torch.device:
        """Where `tensor` can be sent from. The user's own group may have no backend for the CPU."""
        carried = tensor.device.type in self._carried
        return tensor.device if carried else local_device(self._carried[0])

    def average_gradients(self, parameters: Sequence[Tensor]) -> None:
        """As `average`. A parameter that this rank did not use counts as zero."""
        if self.size > 1:
            gradients = [
                torch.zeros_like(p) if p.grad is None else p.grad.to_dense() for p in parameters
            ]
            self.average(gradients)
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.grad = gradient

    def any(self, own: bool) -> bool:
        """Whether `own` is true on some rank."""
        flag = torch.tensor(float(own))
        self.average([flag])
        return bool(flag)

    def union(self, own: set[T]) -> set[T]:
        """The union of every rank's `own`."""
        if self.size == 1:
            return own
        sets: list[set[T]] = [set()] * self.size
        with _together():
            distributed.all_gather_object(sets, own)
        return set().union(*sets)


def local_device(device: Any) -> torch.device:
    """Under torchrun, an accelerator named without a number, such as "cuda", is this rank's own."""
    device = torch.device(device)
    if device.index is not None or device.type in ("cpu", "mps") or "LOCAL_RANK" not in os.environ:
        return device
    return torch.device(device.type, int(os.environ["LOCAL_RANK"]))


def _join() -> None:
    """Start the group. By itself, torch would give it a backend for the accelerator alone."""
    backends = "cpu:gloo"
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    ranks = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    # Ranks that share an accelerator, or have one with no backend, send through the CPU.
    if accelerator is not None and torch.accelerator.device_count() >= ranks:
        torch.accelerator.set_device_index(int(os.environ.get("LOCAL_RANK", 0)))
        backend = distributed.Backend.default_device_backend_map.get(accelerator.type, "gloo")
        if backend != "gloo" and distributed.is_backend_available(backend):
            backends += f",{accelerator.type}:{backend}"
    distributed.init_process_group(backends)


@contextmanager
def _together() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise NesyError(f"Another rank has stopped, so training cannot go on: {error}") from None
