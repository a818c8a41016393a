"""The processes that train one machine together."""

import torch.distributed as dist
from torch import Tensor


class Team:
    """All the ranks of torch.distributed's default group, or this process alone."""

    def __init__(self, distributed: bool) -> None:
        self.rank = dist.get_rank() if distributed else 0
        self.size = dist.get_world_size() if distributed else 1

    def share(self, index: Tensor) -> Tensor:
        """This rank's part of a batch."""
        return index[self.rank :: self.size]

    def total(self, *parts: Tensor) -> None:
        """Replace each tensor by its sum over the ranks."""
        if self.size > 1:
            for work in [dist.all_reduce(part, async_op=True) for part in parts]:
                work.wait()

    def agreed(self, tensor: Tensor) -> Tensor:
        """The first rank's tensor."""
        if self.size > 1:
            dist.broadcast(tensor, 0)
        return tensor
