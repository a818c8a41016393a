"""Training a Tsetlin machine on an encoding, and reading the clauses that it visits."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from nesy.errors import NesyError
from nesy.induction.encoding.background import Array
from nesy.induction.encoding.literals import Conjunction, HerbrandEncoding, Literal
from nesy.tsetlin.relational import RelationalMachine


class DeviceMachine:
    """`Machine` on a torch device, behind the interface of `RelationalMachine`."""

    def __init__(self, words: Array, widths: Array, targets: Array, device: Any, **options: Any):
        import torch

        from nesy.tsetlin import Machine, Rows

        specificity = torch.from_numpy(options.pop("specificity").astype(np.float32))
        self.machine = Machine(
            words.shape[1] - 1,
            n_clauses=len(specificity),
            specificity=specificity,
            weighted=options["signed"],
            start=options["depth"] / 2,
            device=device,
            **options,
        )
        self._tensor = lambda array: torch.from_numpy(array).to(self.machine.device)
        self._rows = Rows(self._tensor(words), self._tensor(widths))
        self._targets = self._tensor(targets)

    @property
    def include(self) -> Array:
        return self.machine.include.numpy(force=True)

    def step(self, batch: Array) -> None:
        index = self._tensor(batch)
        self.machine.step(self._rows.take(index), self._targets[index])


def check_device(device: Any) -> None:
    if str(device) != "cpu":
        import torch

        try:
            torch.empty(0, device=device)
        except (RuntimeError, AssertionError, TypeError, ImportError) as error:
            cause = str(error).splitlines()[0]
            raise NesyError(f"torch cannot use the device {device!r}: {cause}") from None


def visit(
    encoding: HerbrandEncoding,
    literals: Sequence[Literal],
    batches: Array,
    snapshots: int,
    device: Any,
    **options: Any,
) -> Iterator[Conjunction]:
    """Train a new machine on `batches`, [steps, size] numbers of examples, and yield its clauses.

    The options are those of `RelationalMachine`.
    """
    used, places = np.unique(batches, return_inverse=True)
    data = *encoding.words(literals, used), encoding.labels[used]
    machine: RelationalMachine | DeviceMachine
    if str(device) == "cpu":
        machine = RelationalMachine(*data, **options)
    else:
        machine = DeviceMachine(*data, device, **options)
    for step, batch in enumerate(places.reshape(batches.shape), 1):
        encoding.template.background.deadline.left()
        machine.step(batch)
        if step % (len(batches) // snapshots) == 0:
            include = machine.include
            included = [literals[i] for i in (np.flatnonzero(include) % len(literals)).tolist()]
            ends = np.count_nonzero(include, axis=1).cumsum().tolist()
            yield from (tuple(included[start:end]) for start, end in pairwise([0, *ends]))
