"""Where the batches of an epoch come from: the examples by their positions, or a loader."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, repeat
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

Batches = Iterator[list[CompiledExample]]


def sample_size(goals: Sequence[Goal]) -> int:
    """How many examples like `goals` are enough to judge a network by, and fit in memory."""
    percepts = [percept for goal in goals for percept in goal.percepts]
    shares = (
        len(percepts) / _SAMPLE_PERCEPTS,
        sum(getattr(p, "nbytes", 0) for p in percepts) / _SAMPLE_BYTES,
    )
    return math.ceil(len(goals) / max(*shares, len(goals) / _SAMPLE_PERCEPTS))


def first_rows(loader: Loader, reader: Reader, predicate: str | None) -> list[Any]:
    """The rows of as many batches as make a sample."""
    rows: list[Any] = []
    with torch.random.fork_rng(devices=[]):  # or results would depend on the kind of loader
        len(loader)
        for batch in loader:
            positions = range(len(rows), len(rows) + len(batch))
            rows += batch
            if len(rows) >= sample_size(reader.goals(predicate, batch, positions=positions)):
                break
    return rows


class Feed:
    """This rank's share of the examples of `data` at `positions`, shuffled for each epoch."""

    def __init__(
        self,
        data: TrainingSet,
        positions: Sequence[int],
        options: Options,
        group: ProcessGroup,
        seed: int,
    ) -> None:
        if len(positions) < group.size:
            raise NesyError(f"{group.size} ranks cannot share {len(positions)} example(s).")
        self.data, self.seed = data, seed
        self.positions = list(positions[group.rank :: group.size])
        data.prepare(self.positions)
        self._measure(data)
        share = math.ceil(len(positions) / group.size)
        self.batch_size, self.boost = batch_size(options, share, self.percepts)
        self.steps_an_epoch = math.ceil(share / self.batch_size)
        self.withheld: set[int] = set()
        """The positions that are kept from training for now."""

    def _measure(self, data: TrainingSet) -> None:
        goals = data.goals(data.sample())
        self.sample_size = sample_size(goals)
        self.percepts = max(1.0, mean(len(goal.percepts) for goal in goals))
        """Of an example, on average."""

    def shuffled(self, *keys: int) -> list[int]:
        return np.random.default_rng([self.seed, *keys]).permutation(self.positions).tolist()

    def epoch(self, number: int, start: int) -> Batches:
        """The batches of an epoch, of even size, from the one at `start` on."""
        order = [at for at in self.shuffled(number) if at not in self.withheld]
        ends = [len(order) * at // self.steps_an_epoch for at in range(self.steps_an_epoch + 1)]
        return (self.data.at(order[low:high]) for low, high in pairwise(ends[start:]))

    def in_order(self) -> Batches:
        """All the examples."""
        return self.parts(self.positions)

    def parts(self, positions: Sequence[int]) -> Batches:
        """The examples at `positions`, a few batches at a time."""
        size = 8 * self.batch_size
        return (self.data.at(positions[at : at + size]) for at in range(0, len(positions), size))


class LoaderFeed(Feed):
    """The batches of `loader`, as they come. `data` holds its first few examples.

    Ranks take the batches in turn, unless the loader has a `DistributedSampler`.
    """

    def __init__(
        self, data: TrainingSet, loader: Loader, options: Options, group: ProcessGroup, seed: int
    ) -> None:
        if options.batch_size or isinstance(options.validation, float):
            raise NesyError(
                "The examples come in batches, so batch_size and a validation share do not apply. "
                "Set the size on the loader, and give validation= a loader or examples of its own."
            )
        self.data, self.seed, self._loader = data, seed, loader
        self.positions, self.withheld = list(range(len(data))), set()
        data.prepare(self.positions)
        data.unexplained.clear()  # the first epoch finds them again, in its own order
        self._sampler = getattr(loader.source, "sampler", None)
        shared = not isinstance(self._sampler, torch.utils.data.DistributedSampler)
        self._rank, self._ranks = (group.rank, group.size) if shared else (0, 1)
        self._measure(data)
        self.batch_size, self.boost = loader.size, 1.0
        self.steps_an_epoch = max(group.union({math.ceil(len(loader) / self._ranks)}))

    def epoch(self, number: int, start: int) -> Batches:
        if hasattr(self._sampler, "set_epoch"):
            self._sampler.set_epoch(number)  # type: ignore[union-attr]
        with torch.random.fork_rng(devices=[]):  # so that a resumed run has the same order
            torch.default_generator.manual_seed(self.seed + number)
            batches = self._numbered()
            first = list(islice(batches, start, start + 1))
        for part in (first, batches, repeat((0, []))):
            for at, rows in islice(part, self.steps_an_epoch - start):
                start += 1
                yield self.data.passing(rows, at, counted=number == 0)

    def in_order(self) -> Batches:
        return (self.data.passing(rows, at, counted=False) for at, rows in self._numbered())

    def _numbered(self) -> Iterator[tuple[int, list[object]]]:
        """This rank's batches, each with the position of its first row."""
        position = 0
        for number, rows in enumerate(self._loader):
            if number % self._ranks == self._rank:
                yield position, rows
            position += len(rows)
