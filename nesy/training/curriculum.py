"""Which consistency measure each step uses.

A named measure is used throughout. The default is balanced at first. Where no observation says
anything of any one percept, as with a sum modulo 10, likelihood has no slope at the start; there
the default begins with similarity.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch

from nesy.perception.sources import Sources
from nesy.training.consistency import MEASURES, Measure
from nesy.training.consistency.balance import Balance
from nesy.training.consistency.similarity import similarity
from nesy.training.examples import CompiledExample
from nesy.training.probes import InitialFit
from nesy.training.schedule import Schedule

_HEAD_START = 80  # steps of similarity
_NARROW_SIMILARITY = replace(MEASURES["similarity"], choose=partial(similarity, width=64))


class Curriculum:
    def __init__(
        self, sources: Sources, measure: Measure, schedule: Schedule, initial: InitialFit
    ) -> None:
        self.initial = initial
        self._measure, self._schedule, self._models = measure, schedule, sources.models
        # Each output of each network is balanced by itself. Group 0 holds the choices.
        outputs = [(model, at) for model in self._models for at in range(model.outputs)]
        self._groups: dict[Any, int] = {output: at for at, output in enumerate(outputs, 1)}
        self._balance = Balance([1, *(len(model.labels) for model, _ in outputs)], sources.width)

    def plain(self, step: int) -> Measure:
        """The measure at `step`, before any balancing."""
        early = step < min(_HEAD_START, self._schedule.planned / 4)
        stuck = early and not self.initial.clues and self._measure.balanced
        return _NARROW_SIMILARITY if stuck else self._measure

    def measure(self, step: int, examples: Sequence[CompiledExample]) -> Measure:
        """The measure for `examples` at `step`."""
        measure, strength = self.plain(step), self._schedule.balancing(step)
        if not (measure.balanced and strength and self._models):
            return measure
        groups = [self._groups.get((w, index), 0) for each in examples for w, _, index in each.plan]
        strengths = [0.0]
        for model, share in zip(self._models, self.initial.relative_loss, strict=True):
            strengths += [strength * share] * model.outputs
        return replace(
            measure, choose=lambda seen: measure.choose(self._balance(seen, groups, strengths))
        )

    def state(self) -> list[Any]:
        """What a checkpoint keeps, fit for JSON."""
        return [self.initial.relative_loss, self.initial.clues, self._balance.totals.tolist()]

    def resume(self, state: list[Any]) -> None:
        self.initial.relative_loss, self.initial.clues, totals = state
        self._balance.totals = torch.tensor(totals)
