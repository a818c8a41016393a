"""A learned choice as a torch parameter, so that any optimiser can move it."""

import math

import torch
from torch import Tensor, nn

from nesy.perception.sources import IMPOSSIBLE, Source

_LEAST = 1e-12  # a weight of 0 would have no logit


class Logits(nn.Module):
    """The parameter and the choice's own weights follow whichever has changed."""

    def __init__(self, choice: Source) -> None:
        super().__init__()
        self.choice = choice
        self.logits = nn.Parameter(torch.zeros(len(choice.labels)))
        self._agreed: tuple[list[float] | None, list[float]] = None, []
        self.agree()

    def forward(self) -> Tensor:
        """The log weights, [labels]. Those that are fixed stay, and the rest share what is left."""
        return self._log_weights(self.logits)

    def agree(self) -> None:
        """Carry a change on either side over to the other."""
        weights, logits = self._agreed
        if self.choice.weights != weights:
            own = torch.tensor(self.choice.weights).clamp_min(_LEAST).log()
            with torch.no_grad():
                self.logits.copy_(own)
        elif self.logits.tolist() != logits:
            exact = torch.tensor(self.logits.tolist(), dtype=torch.float64)
            self.choice.weights = self._log_weights(exact).exp().tolist()
        self._agreed = [*(self.choice.weights or ())], self.logits.tolist()

    def _log_weights(self, logits: Tensor) -> Tensor:
        fixed, weights = self.choice.fixed, self.choice.weights or ()
        if not fixed:
            return logits.log_softmax(0)
        kept = torch.tensor([at in fixed for at in range(len(weights))]).to(logits.device)
        left = math.log(max(1 - sum(weights[at] for at in fixed), _LEAST))
        shares = logits.masked_fill(kept, IMPOSSIBLE).log_softmax(0) + left
        return torch.where(kept, logits.new_tensor(self.choice.log_weights()), shares)
