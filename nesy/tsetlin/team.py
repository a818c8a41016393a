"""The processes that train one machine together."""

import torch
from torch import Tensor

from nesy.distributed import ProcessGroup
from nesy.errors import NesyError


class Team:
    """All the ranks that `torchrun` started if `distributed`, and otherwise this process alone."""

    _group: ProcessGroup | None = None
    rank, size = 0, 1

    def __init__(self, distributed: bool) -> None:
        if distributed:
            self._group = ProcessGroup()
            self.rank, self.size = self._group.rank, self._group.size

    def part(self, index: Tensor) -> Tensor:
        """This rank's part of a batch."""
        return index[self.rank :: self.size]

    def total(self, *parts: Tensor) -> None:
        """Replace each float tensor by its sum over the ranks."""
        if self._group:
            self._group.average([part.mul_(self.size) for part in parts])

    def agreed(self, tensor: Tensor) -> Tensor:
        """Overwrite `tensor` with the first rank's."""
        if self._group:
            self._group.broadcast([tensor])
        return tensor

    def check_same_data(self, bits: Tensor, targets: Tensor) -> None:
        """Raise on every rank if their sizes or sums differ."""
        if self._group:
            sums = [len(bits), bits.numel(), int(bits.count_nonzero()), int(targets.sum())]
            own = torch.tensor(sums, device=bits.device)
            if self._group.any(not self.agreed(own.clone()).equal(own)):
                raise NesyError("Every rank must be given the same X and y: nesy splits them.")
