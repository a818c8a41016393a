"""The processes that train one machine together."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist
from torch import Tensor

from nesy.errors import NesyError


class Team:
    """This process alone, or all the ranks that `torchrun` started."""

    def __init__(self, distributed: bool = False) -> None:
        if distributed and not dist.is_initialized() and "WORLD_SIZE" in os.environ:
            dist.init_process_group()
        joined = distributed and dist.is_initialized()
        self.rank = dist.get_rank() if joined else 0
        self.size = dist.get_world_size() if joined else 1

    def share(self, index: Tensor) -> Tensor:
        """This rank's part of a batch."""
        return index[self.rank :: self.size]

    def total(self, *parts: Tensor) -> tuple[Tensor, ...]:
        """The sum over the ranks of each float tensor, in one exchange."""
        if self.size == 1:
            return parts
        joined = torch.cat([part.flatten() for part in parts])
        with self._exchange():
            dist.all_reduce(joined)
        sums = joined.split([part.numel() for part in parts])
        return tuple(total.view(part.shape) for total, part in zip(sums, parts, strict=True))

    def agreed(self, tensor: Tensor) -> Tensor:
        """Overwrite `tensor` with the first rank's."""
        if self.size > 1:
            with self._exchange():
                dist.broadcast(tensor, 0)
        return tensor

    def check_same_data(self, bits: Tensor, targets: Tensor) -> None:
        """Raise on every rank if their sizes or sums differ."""
        if self.size > 1:
            sums = [len(bits), bits.numel(), int(bits.count_nonzero()), int(targets.sum())]
            mine = torch.tensor(sums, device=bits.device)
            if self.total((self.agreed(mine.clone()) != mine).float())[0].any():
                raise NesyError("Every rank must be given the same X and y: nesy splits them.")

    @contextmanager
    def _exchange(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            raise NesyError(f"Rank {self.rank} lost another rank in training: {error}") from None
