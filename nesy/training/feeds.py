"""Where the batches of an epoch come from: the examples by their positions, or a loader."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import count, islice, pairwise
from statistics import mean
from typing import Any

import numpy as np
import torch

from nesy.distributed import ProcessGroup
from nesy.errors import NesyError
from nesy.inference.goals import Goal, Reader
from nesy.inference.loaders import Loader
from nesy.training.examples import CompiledExample, TrainingSet
from nesy.training.options import Options
from nesy.training.schedule import batch_size

_SAMPLE_PERCEPTS, _SAMPLE_BYTES = 4_000, 2**28
_EXHAUSTED = (
    "The batches could be read only once, but training takes several passes. Let __iter__ start "
    "afresh, or give iter(batches) to have them kept in memory."
)

Batches = Iterator[Sequence[CompiledExample]]


def sample_size(goals: Sequence[Goal]) -> int:
    """How many examples like `goals` are enough to judge a network by, and fit in memory."""
    percepts = [percept for goal in goals for percept in goal.percepts]
    shares = (
        len(percepts) / _SAMPLE_PERCEPTS,
        sum(getattr(p, "nbytes", 0) for p in percepts) / _SAMPLE_BYTES,
    )
    return math.ceil(len(goals) / max(*shares, len(goals) / _SAMPLE_PERCEPTS))


def first_rows(loader: Loader, reader: Reader, predicate: str | None, seed: int) -> list[Any]:
    """The rows of as many batches as make a sample."""
    rows: list[Any] = []
    with torch.random.fork_rng(devices=[]):  # counting may take a pass
        len(loader)
    for batch in _seeded(loader, seed, 0):
        positions = range(len(rows), len(rows) + len(batch))
        rows += batch
        if len(rows) >= sample_size(reader.goals(predicate, batch, positions=positions)):
            break
    if not rows:
        raise NesyError(_EXHAUSTED)
    return rows


class Feed(ABC):
    """One rank's batches. `data` has examples at `positions`, which `shuffled` samples."""

    batch_size: int
    steps_an_epoch: int
    boost = 1.0
    """How much higher a rate the batches bear."""
    withheld: set[int] | None = None
    """The positions that are kept from training for now, if any can be."""

    def __init__(
        self, data: TrainingSet, positions: Sequence[int], group: ProcessGroup, seed: int
    ) -> None:
        self.data, self.positions, self.seed = data, list(positions), seed
        data.prepare(self.positions)
        goals = data.goals(data.sample())
        self.sample_size = sample_size(goals)
        self.percepts = max(group.union({max(1.0, mean(len(goal.percepts) for goal in goals))}))
        """Of an example, on average."""

    @abstractmethod
    def epoch(self, number: int, start: int) -> Batches:
        """The batches of an epoch, from the one at `start` on."""

    @abstractmethod
    def in_order(self) -> Batches:
        """All the examples."""

    def shuffled(self, *keys: int) -> list[int]:
        return np.random.default_rng([self.seed, *keys]).permutation(self.positions).tolist()

    def parts(self, positions: Sequence[int]) -> Batches:
        """The examples at `positions`, a few batches at a time."""
        size = 8 * self.batch_size
        return (self.data.at(positions[at : at + size]) for at in range(0, len(positions), size))


class RowFeed(Feed):
    """A share of the examples at `positions`, shuffled for each epoch, in batches of even size.

    Each rank takes batches as large as one process would, since the fixed cost of a step is not
    shared. The default rate grows with the root of what the ranks take together, which wins back
    about half of the accuracy that fewer steps cost. A run that began in checkpoint `format_1` goes
    on as it did, with batches and rate for the rank's share alone.
    """

    def __init__(
        self,
        data: TrainingSet,
        positions: Sequence[int],
        options: Options,
        group: ProcessGroup,
        seed: int,
        *,
        format_1: bool,
    ) -> None:
        if len(positions) < group.size:
            raise NesyError(f"{group.size} ranks cannot share {len(positions)} example(s).")
        super().__init__(data, positions[group.rank :: group.size], group, seed)
        share = math.ceil(len(positions) / group.size)
        examples = share if format_1 else len(positions)
        self.batch_size, self.boost = batch_size(options, examples, self.percepts)
        if not (format_1 or options.batch_size or options.measure.joint_slots):
            self.boost *= math.sqrt(min(group.size, max(1, examples / self.batch_size)))
        self.steps_an_epoch, self.withheld = math.ceil(share / self.batch_size), set()

    def epoch(self, number: int, start: int) -> Batches:
        order = [at for at in self.shuffled(number) if at not in (self.withheld or ())]
        ends = [len(order) * at // self.steps_an_epoch for at in range(self.steps_an_epoch + 1)]
        return (self.data.at(order[low:high]) for low, high in pairwise(ends[start:]))

    def in_order(self) -> Batches:
        return self.parts(self.positions)


class LoaderFeed(Feed):
    """The batches of `loader`, as they come. `data` holds its first few examples.

    Ranks take the batches in turn, unless the loader has a `DistributedSampler`. If its passes
    differ in length, an epoch begins where the last one stopped.
    """

    def __init__(
        self, data: TrainingSet, loader: Loader, options: Options, group: ProcessGroup, seed: int
    ) -> None:
        if options.batch_size or isinstance(options.validation, float):
            raise NesyError(
                "The examples come in batches, so batch_size and a validation share do not apply. "
                "Set the size on the loader, and give validation= a loader or examples of its own."
            )
        super().__init__(data, range(len(data)), group, seed)
        data.unexplained.clear()  # the first epoch finds them again, in its own order
        shared = not isinstance(loader.sampler, torch.utils.data.DistributedSampler)
        self._rank, self._ranks = (group.rank, group.size) if shared else (0, 1)
        if len(loader) < self._ranks:
            raise NesyError(f"{group.size} ranks cannot share {len(loader)} batch(es).")
        self._loader, self.batch_size = loader, max(group.union({loader.size}))
        self.steps_an_epoch = max(group.union({math.ceil(len(loader) / self._ranks)}))
        self._rest: Iterator[tuple[int, list[Any]]] = iter(())

    def epoch(self, number: int, start: int) -> Batches:
        left = self.steps_an_epoch
        for again in count():
            if again:
                self._rest = self._pass(number)
            for at, rows in islice(self._rest, left):
                left -= 1
                if self.steps_an_epoch - left > start:
                    yield self.data.passing(rows, at, counted=(number, again) == (0, 1))
            if not left:
                self._rest = self._rest if again < 2 else iter(())  # that pass was only a filler
                return

    def in_order(self) -> Batches:
        return (self.data.passing(rows, at, counted=False) for at, rows in self._pass(0))

    def _pass(self, number: int) -> Iterator[tuple[int, list[Any]]]:
        """This rank's batches, each with the position of its first row."""
        position, given = 0, False
        for at, rows in enumerate(_seeded(self._loader, self.seed, number)):
            if at % self._ranks == self._rank:
                given = True
                yield position, rows
            position += len(rows)
        if not given:
            raise NesyError(_EXHAUSTED)


def _seeded(loader: Loader, seed: int, number: int) -> Iterator[list[Any]]:
    """Pass `number`, shuffled and augmented by random numbers of its own, so it can be resumed."""
    loader.set_epoch(number)
    state, batches = torch.Generator().manual_seed(seed + number).get_state(), iter(loader)
    while True:
        with torch.random.fork_rng(devices=[]):
            torch.set_rng_state(state)
            rows, state = next(batches, None), torch.get_rng_state()
        if rows is None:
            return
        yield rows
