"""The Tsetlin machine."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from nesy.tsetlin.bits import Clauses
from nesy.tsetlin.examples import Batch, Examples


class Machine:
    """Clauses shared by all outputs, each with a signed integer weight for every output."""

    def __init__(
        self,
        n_literals: int,
        n_outputs: int = 1,
        *,
        n_clauses: int = 100,
        threshold: float | None = None,
        specificity: float | Tensor = 5.0,
        budget: int | None = None,
        boost: bool = True,
        weighted: bool = True,
        signed: bool = True,
        depth: int = 32,
        seed: int = 0,
        device: torch.device | str = "cpu",
    ) -> None:
        self.threshold = threshold or 0.4 * n_clauses
        self.specificity = torch.as_tensor(specificity, device=device).expand(n_clauses)
        self.signed = signed
        self.budget = budget
        self.boost = boost
        self.weighted = weighted
        self.depth = depth
        self.generator = torch.Generator(device).manual_seed(seed)
        self.device = torch.device(device)
        self.states = -2 * self._uniform(n_clauses, n_literals)
        order = self._uniform(n_clauses, n_outputs).argsort(0)
        self.weights = 1 - 2 * signed * (order % 2).int()

    def _uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.generator, device=self.device)

    @property
    def include(self) -> Tensor:
        return self.states > 0

    def assign(self, clauses: Tensor, include: Tensor, firmness: float = 1.0) -> None:
        self.states[clauses] = torch.where(include, firmness, -firmness) * (
            1 + self._uniform(*include.shape)
        )

    def votes(self, examples: Examples) -> Tensor:
        clauses = Clauses(self.include)
        weights = (self.weights * (clauses.lengths > 0)[:, None]).float()
        return torch.cat([c.match(clauses)[0].T.float() @ weights for c in examples.chunks()])

    def steps(
        self,
        examples: Examples,
        targets: Tensor,
        *,
        batch_size: int | None = None,
        balanced: bool = False,
    ) -> Iterator[None]:
        n = len(examples)
        if balanced:
            _, group, sizes = targets.unique(dim=0, return_inverse=True, return_counts=True)
            order = torch.multinomial(1 / sizes[group], n, True, generator=self.generator)
        else:
            order = torch.randperm(n, generator=self.generator, device=self.device)
        for index in order.split(batch_size or min(64, max(8, len(self.states) // 8))):
            self.step(examples.take(index), targets[index])
            yield

    def epoch(
        self,
        examples: Examples,
        targets: Tensor,
        *,
        batch_size: int | None = None,
        balanced: bool = False,
    ) -> None:
        for _ in self.steps(examples, targets, batch_size=batch_size, balanced=balanced):
            pass

    def step(self, batch: Batch, targets: Tensor) -> None:
        clauses = Clauses(self.include)
        fired, matches = batch.match(clauses)
        T, forget = self.threshold, 1 / self.specificity
        votes = (fired.T.float() @ self.weights.float()).clamp(-T, T)
        if targets.dtype == torch.bool:
            wanted = targets.view(votes.shape)
            chance = (T + torch.where(wanted, -votes, votes)) / (2 * T)
        else:
            wanted = torch.zeros_like(votes, dtype=torch.bool).scatter_(1, targets[:, None], True)
            chance = (T + torch.where(wanted, -votes, votes)) / (2 * T)
            rival = torch.multinomial((chance + 1e-9) * ~wanted, 1, generator=self.generator)
            chance *= wanted.scatter(1, rival, True)
        example, output = chance.nonzero().unbind(1)
        chance, wanted = chance[example, output], wanted[example, output]
        agrees = (self.weights >= 0)[:, output] == wanted
        fired = fired[:, example]
        grows = fired if self.budget is None else fired & (clauses.lengths <= self.budget)[:, None]
        drift = (agrees & ~grows).float() @ chance * -forget
        clause, lesson = (fired & (self._uniform(*fired.shape) < chance)).nonzero().unbind(1)
        if len(clause):
            forget = forget[clause]
            gain = 1 if self.boost else 1 - forget
            type_1, grow = agrees[clause, lesson], grows[clause, lesson]
            drift.index_add_(0, clause, torch.where(type_1, -forget * grow, 1.0))
            rows, row = batch.witnesses(matches, clause, example[lesson], self.generator)
            offsets = torch.searchsorted(clause, torch.arange(len(drift), device=self.device))
            scale = torch.where(type_1, (gain + forget) * grow, -1.0)
            self.states += embedding_bag(row, rows, offsets, mode="sum", per_sample_weights=scale)
            if self.weighted:
                self.weights.index_put_(
                    (clause, output[lesson]), wanted[lesson].int() * 2 - 1, True
                )
        if not self.signed:
            self.weights.clamp_(min=1)
        self.states.add_(drift[:, None]).clamp_(-self.depth, self.depth)
