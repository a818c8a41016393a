"""The processes that train together under torchrun. Alone, every method does nothing."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, distributed

from nesy.errors import NesyError


class ProcessGroup:
    """This process is number `rank` of `size`."""

    def __init__(self) -> None:
        if int(os.environ.get("WORLD_SIZE", 1)) > 1 and not distributed.is_initialized():
            distributed.init_process_group()
        together = distributed.is_available() and distributed.is_initialized()
        self.rank = distributed.get_rank() if together else 0
        self.size = distributed.get_world_size() if together else 1

    def broadcast(self, tensors: Sequence[Tensor]) -> None:
        """Give every rank the values of rank 0."""
        if self.size > 1:
            with _together():
                for tensor in tensors:
                    whole = tensor.contiguous()
                    distributed.broadcast(whole, 0)
                    tensor.copy_(whole)

    def average(self, tensors: Sequence[Tensor]) -> None:
        """Replace `tensors` by their mean over the ranks, in one message."""
        if self.size > 1 and tensors:
            flat = torch.cat([tensor.reshape(-1) for tensor in tensors]).div_(self.size)
            with _together():
                distributed.all_reduce(flat)
            for tensor, mean in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
                tensor.copy_(mean.view(tensor.shape))

    def average_gradients(self, parameters: Sequence[Tensor]) -> None:
        """As `average`. A parameter that this rank did not use counts as zero."""
        if self.size > 1:
            gradients = [torch.zeros_like(p) if p.grad is None else p.grad for p in parameters]
            self.average(gradients)
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.grad = gradient

    def any(self, own: bool) -> bool:
        """Whether `own` is true on some rank."""
        flag = torch.tensor(float(own))
        self.average([flag])
        return bool(flag)

    def union(self, own: set[int]) -> set[int]:
        """The union of every rank's `own`."""
        if self.size == 1:
            return own
        sets: list[set[int]] = [set()] * self.size
        with _together():
            distributed.all_gather_object(sets, own)
        return set().union(*sets)


@contextmanager
def _together() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise NesyError(f"Another rank has stopped, so training cannot go on: {error}") from None
