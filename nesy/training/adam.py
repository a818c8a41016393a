"""The default optimiser."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim.adamw import adamw

_MOMENTS = ("exp_avg", "exp_avg_sq", "step")


class AdamW:
    """torch's fused AdamW, through its function.

    `torch.optim.AdamW` imports torch's compiler, which adds 1.3 s to the 7.7 s of MNIST addition.
    Each group of parameters has a rate of its own in `rates`.
    """

    def __init__(
        self, groups: Sequence[Sequence[Tensor]], rates: Sequence[float], decay: float = 0.01
    ) -> None:
        self.rates, self._decay = list(rates), decay
        self._groups = [[(p, *_no_moments(p)) for p in group] for group in groups]

    def zero_grad(self) -> None:
        for group in self._groups:
            for parameter, *_ in group:
                parameter.grad = None

    @torch.no_grad()
    def step(self) -> None:
        for group, rate in zip(self._groups, self.rates, strict=True):
            used = [(p, p.grad.to_dense(), *rest) for p, *rest in group if p.grad is not None]
            if used:
                parameters, gradients, means, squares, steps = map(list, zip(*used, strict=True))
                adamw(
                    *(parameters, gradients, means, squares, [], steps),
                    lr=rate,
                    beta1=0.9,
                    beta2=0.99,
                    eps=1e-8,
                    weight_decay=self._decay,
                    amsgrad=False,
                    maximize=False,
                    fused=True,
                )

    def state_dict(self) -> dict[str, Any]:
        """Laid out as that of a torch optimiser."""
        rows = (dict(zip(_MOMENTS, m, strict=True)) for group in self._groups for _, *m in group)
        return {"state": dict(enumerate(rows))}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        for at, moments in self.state_dict()["state"].items():
            for name, tensor in moments.items():
                tensor.copy_(saved["state"][at][name])


def _no_moments(parameter: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    steps = torch.zeros((), dtype=torch.float32, device=parameter.device)
    return torch.zeros_like(parameter), torch.zeros_like(parameter), steps
