"""Which consistency measure each step uses.

A named measure is used throughout. The default is balanced at first, and turns to similarity for a
while if the networks are stuck at blind guessing. That happens where an observation says nothing
of any one percept, as with a sum modulo 10; only likeness between percepts helps there.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from nesy.abduction.consistency import MEASURES, Measure
from nesy.abduction.consistency.balance import Balance
from nesy.abduction.training.lessons import Lesson
from nesy.abduction.training.schedule import Schedule
from nesy.perception.sources import Sources

_TRIAL_STEPS = 150
_RESCUE_STEPS = 100


class Steering:
    def __init__(
        self, sources: Sources, measure: Measure, schedule: Schedule, ignorance: list[float]
    ) -> None:
        self.ignorance = ignorance
        """For each of `sources.models`, the share of the usual rate and balancing that it gets."""
        self.stalled = False
        self._measure, self._schedule, self._models = measure, schedule, sources.models
        # Each output of each network is balanced by itself. Group 0 holds the choices.
        outputs = [(model, at) for model in self._models for at in range(model.outputs)]
        self._groups = {output: number for number, output in enumerate(outputs, 1)}
        self._balance = Balance(len(outputs) + 1, sources.width)

    def on_trial(self, step: int) -> bool:
        """Whether this is the moment to find out if the run has `stalled`."""
        room = self._schedule.steps >= _TRIAL_STEPS + 2 * _RESCUE_STEPS
        return step == _TRIAL_STEPS and room and self._measure.balanced and bool(self._models)

    def plain(self, step: int) -> Measure:
        """The measure at `step`, before any balancing."""
        rescuing = self.stalled and step < _TRIAL_STEPS + _RESCUE_STEPS
        return MEASURES["similarity"] if rescuing else self._measure

    def measure(self, step: int, lessons: Sequence[Lesson]) -> Measure:
        """The measure for `lessons` at `step`."""
        measure, strength = self.plain(step), self._schedule.balancing(step)
        if not (measure.balanced and strength and self._models):
            return measure
        groups = [self._groups.get((w, index), 0) for each in lessons for w, _, index in each.plan]
        strengths = [0.0]
        for model, share in zip(self._models, self.ignorance, strict=True):
            strengths += [strength * share] * model.outputs
        return replace(
            measure, choose=lambda seen: measure.choose(self._balance(seen, groups, strengths))
        )

    def state(self) -> list[Any]:
        """What a checkpoint keeps, fit for JSON."""
        return [self.ignorance, self.stalled, self._balance.totals.tolist()]

    def resume(self, state: list[Any]) -> None:
        self.ignorance[:], self.stalled, totals = state
        self._balance.totals = torch.tensor(totals)
