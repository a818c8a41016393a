"""The Tsetlin machine: clauses, their votes, and feedback for a batch of examples at once."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from nesy import limits
from nesy.distributed import local_device
from nesy.errors import LimitError, NesyError
from nesy.tsetlin.bits import Clauses, as_float, pack_columns, select, true_places, unpack
from nesy.tsetlin.examples import Dataset, Rows, Table
from nesy.tsetlin.feedback import expected, moves, paces, pushes
from nesy.tsetlin.team import Team

_WARM_UP = 40  # the steps over which the stride grows; with 10, clauses peak at twice the length
_FADING = 0.3  # the share of a run over which feedback dies away


class Feedback(NamedTuple):
    """The feedback that was drawn for firing clauses, one entry each, sorted by clause."""

    clause: Tensor
    example: Tensor
    output: Tensor
    raises: Tensor  # whether that output's vote should rise


class Machine:
    """Clauses shared by all outputs, each with a signed integer weight, its polarity, for each.

    threshold    T: an example stops teaching once its vote is this far on the right side
    specificity  s, for all clauses or for each: the larger, the longer the clauses
    budget       a clause with more literals than this forgets, and gains none from Type I
    boost        Type I moves true literals toward inclusion always, not with chance (s - 1) / s
    weighted     if false, the weights stay at 1 and -1
    signed       if false, every weight is positive
    depth        an automaton's states on each side of inclusion
    start        automata start excluded, at random up to this many states from inclusion
    stride       the feedbacks that a clause may expect in one batch; more are thinned to this.
                 A batch cannot see that its first few have already mended the clause, and
                 unthinned they fill it with literals until the machine collapses
    distributed  split each batch among the ranks of torch.distributed; all hold the same examples

    Targets are class numbers [examples], or bools [examples] or [examples, outputs].
    """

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
        start: float = 2.0,
        stride: float = 16.0,
        seed: int = 0,
        device: torch.device | str = "cpu",
        distributed: bool = False,
    ) -> None:
        if n_clauses * n_literals > limits.AUTOMATA:
            raise LimitError(
                f"{n_clauses:,} clauses over {n_literals:,} literals are more than "
                f"nesy.limits.AUTOMATA, {limits.AUTOMATA:,}. Use fewer clauses or features."
            )
        self.threshold = threshold or 0.4 * n_clauses
        self.budget = budget
        self.boost = boost
        self.weighted = weighted
        self.signed = signed
        self.depth = depth
        self.stride = stride
        self.team = Team(distributed)
        self.device = local_device(device)
        self.specificity = torch.as_tensor(specificity, dtype=torch.float32, device=self.device)
        self.specificity = self.specificity.expand(n_clauses)
        self.generator = torch.Generator(self.device)
        self.seed(seed)
        # [clauses, literals]; a literal is included while its state is above zero
        self.states = self.team.agreed(self._uniform(n_clauses, n_literals).mul_(-start))
        odd = self._uniform(n_clauses, n_outputs).argsort(0).int() % 2
        self.weights = self.team.agreed(1 - 2 * signed * odd)  # [clauses, outputs]

    @property
    def include(self) -> Tensor:
        """bool [clauses, literals]."""
        # Comparing into floats and casting is three times as fast as comparing into bools.
        return torch.gt(self.states, 0, out=torch.empty_like(self.states)).bool()

    def seed(self, seed: int) -> None:
        """Restart the random draws; each rank makes its own."""
        self.generator.manual_seed((seed + 0x9E3779B1 * self.team.rank) % 2**64)

    def assign(self, clauses: Tensor, include: Tensor, firmness: float = 1.0) -> None:
        """Restart `clauses` from masks, one to two times `firmness` states from the boundary."""
        distance = firmness * (1 + self._uniform(*include.shape))
        self.states[clauses] = torch.where(include, distance, -distance)

    def votes(self, examples: Dataset) -> Tensor:
        """float [examples, outputs], unclipped. An empty clause has no vote."""
        clauses = Clauses(self.include)
        weights = (self.weights.T * clauses.lengths.bool()).float()
        votes = [weights @ as_float(chunk.match(clauses)[0]) for chunk in examples.chunks()]
        return torch.cat([weights[:, :0], *votes], 1).T

    def fit(
        self,
        examples: Dataset,
        targets: Tensor,
        epochs: int = 1,
        *,
        batch_size: int = 64,
        frequencies: Tensor | None = None,
        fade: bool = True,
    ) -> None:
        """Train in shuffled batches. With `frequencies`, examples are drawn in proportion.

        With `fade`, the stride starts short, because new clauses fire everywhere and would fill
        with literals. Feedback also dies away toward the end, lest the last batches sway the vote.
        """
        batches = self._batches(len(examples), epochs, batch_size, frequencies)
        for number, (index, left) in enumerate(batches, 1):
            rate, reach = (min(1, left / _FADING), min(1, number / _WARM_UP)) if fade else (1, 1)
            self.step(examples.take(index), targets[index], rate, reach * self.stride)

    def fit_weights(
        self,
        examples: Dataset,
        targets: Tensor,
        epochs: int = 1,
        *,
        batch_size: int = 64,
        frequencies: Tensor | None = None,
    ) -> None:
        """As `fit`, but the automata stand still and only the weights get feedback.

        Weights lag behind clauses that keep changing, and this lets them catch up. It is cheap,
        because the clauses are matched once, and each weight gets the feedback that it may expect.
        That falls evenly from twice the usual amount to none.
        """
        if not self.weighted:
            return
        clauses = Clauses(self.include)
        voting = clauses.lengths.bool()[:, None]
        fired = torch.cat([pack_columns(c.match(clauses)[0] & voting) for c in examples.chunks()])
        weights = self.weights.T.float().contiguous()  # [outputs, clauses]
        for index, left in self._batches(len(examples), epochs, batch_size, frequencies):
            firing = as_float(unpack(fired.index_select(0, index))[:, : len(voting)])
            push, _ = self._pushes(firing @ weights.T, targets[index])
            gains, met = push.T @ firing, push.abs().sum(1) @ firing
            self.team.total(gains, met)
            weights.addcmul_(gains, paces(met, self.stride), value=2 * left)
            if not self.signed:
                weights.clamp_(min=1)
        self.weights.copy_(weights.T.round())

    def _batches(
        self, n: int, epochs: int, batch_size: int, frequencies: Tensor | None
    ) -> Iterator[tuple[Tensor, float]]:
        """This rank's examples in each batch, and the share of the run that is left."""
        if n < self.team.size:
            raise NesyError(f"{n} examples are too few for {self.team.size} processes.")
        n_batches = min(-(-n // batch_size), n // self.team.size)
        for epoch in range(epochs):
            if frequencies is not None:
                order = torch.multinomial(frequencies, n, True, generator=self.generator)
            else:
                order = torch.randperm(n, generator=self.generator, device=self.device)
            for done, batch in enumerate(self.team.agreed(order).tensor_split(n_batches)):
                yield self.team.part(batch), 1 - (epoch + done / n_batches) / epochs

    def step(
        self, batch: Table | Rows, targets: Tensor, rate: float = 1.0, stride: float | None = None
    ) -> None:
        """Give the feedback of a batch, every chance of it scaled by `rate`.

        Every example meets the machine as it was before the batch. Feedback to firing clauses is
        sampled.
        """
        clauses = Clauses(self.include)
        fired, matches = batch.match(clauses)  # [clauses, examples]
        firing = as_float(fired)
        push, outputs = self._pushes((self.weights.T.float() @ firing).T, targets)
        grows = clauses.lengths <= (self.budget or self.states.shape[1])
        met, forgetting = expected(
            firing, push.mul_(rate), self.weights, grows, self.specificity, self.team.total
        )
        pace = paces(met + forgetting, stride or self.stride)
        feedback = self._draw(firing, push, outputs, pace)
        draws = self._uniform(len(feedback.clause))
        rows, row = batch.witnesses(matches, feedback.clause, feedback.example, draws)
        self._apply(feedback, rows, row, grows, forgetting * pace)

    def _pushes(self, votes: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """The chance of feedback [examples, outputs], signed as the vote should move, and the
        outputs that have one [examples, some]: all labels, or the true class and one rival."""
        if targets.dtype == torch.bool:
            push = pushes(votes, targets.view(votes.shape).float(), self.threshold)
            return push, torch.arange(push.shape[1], device=self.device).expand(push.shape)
        true = torch.zeros_like(votes).scatter_(1, targets[:, None], 1)
        push = pushes(votes, true, self.threshold)
        # A rival drawn by its vote, not uniformly, is worth a point of accuracy on MNIST.
        rival = torch.multinomial((1e-9 - push) * (1 - true), 1, generator=self.generator)
        return push * true.scatter(1, rival, 1), torch.cat([targets[:, None], rival], 1)

    def _draw(self, firing: Tensor, push: Tensor, outputs: Tensor, pace: Tensor) -> Feedback:
        """One draw for each clause and example decides on the feedback for all outputs."""
        push = push.gather(1, outputs)
        chance, draws = push.abs(), self._uniform_grid(*firing.shape).div_(pace[:, None])
        some = torch.lt(draws, chance.amax(1), out=torch.empty_like(draws)).mul_(firing)
        clause, example = true_places(some.bool())
        draws = select(draws, clause * len(push) + example)
        pair, slot = (draws[:, None] < chance.index_select(0, example)).nonzero().unbind(1)
        clause, example = clause.index_select(0, pair), example.index_select(0, pair)
        place = example * push.shape[1] + slot
        return Feedback(clause, example, select(outputs, place), select(push, place) > 0)

    def _apply(
        self, feedback: Feedback, rows: Tensor, row: Tensor, grows: Tensor, forgetting: Tensor
    ) -> None:
        """Move the weights, and the states by the literals of each feedback's row.

        The `rows` may leave out negations, whose moves follow from those of the features.
        """
        clause = feedback.clause
        place = clause * self.weights.shape[1] + feedback.output
        own = select(self.specificity, clause), select(grows, clause)
        found = moves(select(self.weights, place), feedback.raises, *own, self.boost)
        slope, constant = (part.float() for part in found)  # whatever torch's default type is
        starts = torch.searchsorted(clause, torch.arange(len(grows), device=self.device))
        moved = embedding_bag(row, rows, starts, mode="sum", per_sample_weights=slope)
        shift, slopes = (
            torch.zeros_like(forgetting).index_add_(0, clause, part) for part in (constant, slope)
        )
        gains = torch.zeros_like(self.weights, dtype=torch.float)
        gains.view(-1).index_add_(0, place, 2 * feedback.raises.float() - 1)
        self.team.total(moved, shift, slopes, gains)
        plain, negated = self.states.tensor_split([rows.shape[1]], 1)
        plain.add_(moved.add_((shift - forgetting)[:, None]))
        if negated.numel():  # slope * (1 - feature) + constant, from what the feature got
            negated.sub_(moved.sub_((slopes + 2 * (shift - forgetting))[:, None]))
        self.states.clamp_(-self.depth, self.depth)
        if self.weighted:
            self.weights += gains.round().int()
        if not self.signed:
            self.weights.clamp_(min=1)

    def _uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.generator, dtype=torch.float32, device=self.device)

    def _uniform_grid(self, rows: int, columns: int) -> Tensor:
        """Independent within any row or column, for the price of one row and one column."""
        return (self._uniform(rows, 1) + self._uniform(columns)).frac_()
