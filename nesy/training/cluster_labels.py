"""Cluster, then label: a start for an untrained network, and a new one for a network that is stuck.

Gradient descent finds the classes and their names together. It stalls where an observation says
little of any one percept, as in a long sum or a sudoku, and it cannot undo a wrong name. So alike
percepts are grouped first, and a small table from clusters to labels is fitted to the examples
instead of the network. That is quick enough to try from several starts. The network is then taught
the best table.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from nesy.inference import weighing
from nesy.inference.calls import Call
from nesy.perception.models import Model
from nesy.perception.sources import IMPOSSIBLE, Sources
from nesy.training.abducer import evidence_of
from nesy.training.checkups import Gain, gain, read
from nesy.training.clusters import cluster
from nesy.training.consistency import Evidence
from nesy.training.examples import CompiledExample
from nesy.training.learners import Learners
from nesy.training.modes import modes
from nesy.training.schedule import LABELLED_SHARE, PERCEPTS_A_STEP

_EDGES = 300_000  # of the circuits that the table is fitted to
_STARTS, _ITERATIONS = 8, 40
_AGREEMENT = 0.9  # of the slots; if the best two tables agree on these, no more are tried
_TIE = 0.05  # of the gain
_EVEN = 0.75  # of the iterations
_STRIDE, _MOMENTUM = 0.2, 0.7
_LEAST = -7.0  # a log weight in the table; lower ones could not recover
TEACHING_STEPS = 60

Labelling = tuple[list[Call], Tensor]
"""Some calls, and the targets for them."""


def label_clusters(
    sources: Sources,
    models: Sequence[Model],
    candidates: Iterable[CompiledExample],
    judged: Sequence[CompiledExample],
    labelled: Sequence[CompiledExample],
    *,
    afresh: bool,
) -> tuple[Gain, Labelling] | None:
    """The best table for `models` on the first `candidates`, with its gain on the `judged`.

    Unless the search begins `afresh`, the networks' own labels are one start, and win a tie.
    """
    fitted, edges = [], 0
    for example in candidates:
        fitted.append(example)
        if (edges := edges + example.circuit.edges.shape[1]) > _EDGES:
            break
    fitted += labelled
    examples = [*fitted, *judged]
    calls = [call for example in examples for call in example.calls]
    if not any(call.weigher in models for call in calls[: sum(len(e.plan) for e in fitted)]):
        return None
    table = _Table(sources, models, calls)
    fitting = evidence_of(sources, fitted, table.fixed(0, fitted))
    start = len(fitting.weights)
    judging = evidence_of(sources, judged, table.fixed(start, judged)) if judged else None
    counts = np.ones(len(fitted))
    if labelled:
        counts[-len(labelled) :] = max(1, LABELLED_SHARE * start / len(labelled))

    found: list[tuple[float, Tensor]] = []
    for attempt in range(_STARTS):
        own = not (afresh or attempt)
        logs = table.as_read(calls[:start]) if own else table.drawn()
        logs = table.fit(logs, fitting, fitting.batch.per_slot(torch.from_numpy(counts)))
        merit = gain(table.applied(logs, fitting, 0), counts).mean
        found.append((merit + own * _TIE * abs(merit), logs))
        found.sort(key=lambda pair: -pair[0])
        first, *others = (logs.argmax(1)[table.rows[:start]] for _, logs in found[:2])
        if others and (first == others[0]).double().mean() > _AGREEMENT:
            break
    logs = found[0][1]
    judged_gain = gain(table.applied(logs, judging or fitting, start if judging else 0))
    slots = (table.rows >= 0).nonzero()[:, 0].tolist()
    once = list({(calls[at].key, calls[at].output): at for at in slots}.values())
    return judged_gain, ([calls[at] for at in once], logs[table.rows[once]].exp())


def teach(sources: Sources, learners: Learners, labelling: Labelling | None, steps: int) -> None:
    """Train the networks on `labelling`. A rank that has none still takes part."""
    for step in range(steps):
        weighed = targets = None
        if labelling is not None:
            chosen = torch.randperm(len(labelling[0]))[:PERCEPTS_A_STEP].tolist()
            weighed = weighing.weigh([labelling[0][at] for at in chosen], sources.width)
            targets = labelling[1][chosen].float().to(weighed.weights)
        learners.descend(weighed, targets, min(1.0, 3 * (step + 1) / steps))
        learners.note(weighed, targets)


class _Table:
    """A row of log weights for each cluster of each output of each network."""

    def __init__(self, sources: Sources, models: Sequence[Model], calls: list[Call]) -> None:
        self._sources = sources
        self.rows = torch.full((len(calls),), -1)
        """The row of each slot, or -1 if its weights are not the table's to give."""
        labels: list[int] = []
        for model in models:
            if own := [at for at, call in enumerate(calls) if call.weigher is model]:
                with modes(sources, training=False), torch.no_grad():
                    clusters = cluster(model, [calls[at] for at in own])
                outputs = torch.tensor([calls[at].output for at in own])
                self.rows[own] = len(labels) + clusters * model.outputs + outputs
                labels += [len(model.labels)] * (int(clusters.max()) + 1) * model.outputs
        self._possible = torch.arange(sources.width) < torch.tensor(labels)[:, None]

    def fixed(self, start: int, examples: Sequence[CompiledExample]) -> Tensor:
        """The weights of the slots of `examples` that are not the table's; zeros for the rest."""
        calls = [call for example in examples for call in example.calls]
        weights = torch.zeros(len(calls), self._sources.width, dtype=torch.double)
        if others := (self.rows[start : start + len(calls)] < 0).nonzero()[:, 0].tolist():
            weights[others] = read(self._sources, [calls[at] for at in others])
        return weights

    def applied(self, logs: Tensor, evidence: Evidence, start: int) -> Evidence:
        """`evidence`, whose slots are those from `start` on, under the table `logs`."""
        rows = self.rows[start : start + len(evidence.weights)]
        return replace(evidence, weights=logs[rows].where(rows[:, None] >= 0, evidence.weights))

    def drawn(self) -> Tensor:
        """A random table."""
        return self._normalised(0.3 * torch.randn(self._possible.shape, dtype=torch.double))

    def as_read(self, calls: Sequence[Call]) -> Tensor:
        """The networks' mean outputs in each cluster, over the first slots, but less sure."""
        rows = self.rows[: len(calls)]
        sums = torch.full(self._possible.shape, 1e-3, dtype=torch.double)
        sums.index_add_(0, rows[rows >= 0], read(self._sources, calls).exp()[rows >= 0])
        return self._normalised(self._normalised(sums.log()) / 2)

    def fit(self, logs: Tensor, evidence: Evidence, counts: Tensor) -> Tensor:
        """Exponentiated gradient ascent from the table `logs`. Each slot has so many `counts`.

        For most of the way every label is kept as frequent as any other, so that none dies out.
        """
        rows = self.rows[: len(evidence.weights)]
        counts, rows = counts * (rows[:, None] >= 0), rows.clamp_min(0)
        members = counts.new_zeros(len(self._possible), 1).index_add_(0, rows, counts)
        group = torch.zeros(len(members), dtype=torch.long)
        group[rows[counts[:, 0] > 0]] = torch.from_numpy(evidence.groups)[counts[:, 0] > 0]
        velocity, power = torch.zeros_like(logs), 0.0
        for iteration in range(_ITERATIONS):
            if iteration < _EVEN * _ITERATIONS:
                totals = torch.zeros(int(group.max()) + 1, logs.shape[1], dtype=torch.double)
                totals.index_add_(0, group, members * logs.exp())
                logs = self._normalised(logs - (totals[group] + 1e-9).log())
            posterior, prior = self.applied(logs, evidence, 0).posterior(), logs.exp()
            wanted = torch.zeros_like(logs).index_add_(0, rows, posterior * counts)
            slope = (wanted - wanted.sum(1, keepdim=True) * prior) / (members + 1e-9)
            slope /= prior + 0.02
            power = 0.9 * power + 0.1 * float((prior * slope**2).sum(1).mean())
            scale = math.sqrt(power / (1 - 0.9 ** (iteration + 1))) + 1e-15
            velocity = _MOMENTUM * velocity + slope
            logs = self._normalised(logs + _STRIDE / scale * velocity)
        return logs

    def _normalised(self, logits: Tensor) -> Tensor:
        logs = logits.where(self._possible, IMPOSSIBLE).log_softmax(1).clamp_min(_LEAST)
        return logs.where(self._possible, IMPOSSIBLE).log_softmax(1).clamp_min(IMPOSSIBLE)
