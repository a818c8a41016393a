"""Ranking explanations by a numeric error.

An example's *error goal* binds `Error` for each answer of its goal. The answer's explanations are
then weighed by exp(-|Error| / scale), as if the observation had Laplace noise.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nesy.inference.circuits import Circuit
from nesy.inference.goals import Goal
from nesy.perception.sources import IMPOSSIBLE
from nesy.prolog import Program, library
from nesy.terms import Var


class Residuals:
    """Evaluates error goals in one program, under its parameters."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.scale = 1.0
        """The error that costs an explanation a factor of e. `fit` sets it to the mean error."""

    @property
    def parameters(self) -> list[list[Any]]:
        """The name and the value of each declared parameter."""
        return list(self._call("parameters"))

    @parameters.setter
    def parameters(self, pairs: list[list[Any]]) -> None:
        self._call("set_parameters", pairs)

    def uses_parameters(self, goal: Goal) -> bool:
        """Whether `goal` itself, not its error goal, may look at a parameter."""
        return bool(self._call("uses_parameters", goal.pattern.term))

    def of(self, goals: Sequence[Goal], answers: Sequence[list[list[Any]]]) -> list[np.ndarray]:
        """The error of each of the `answers` of each goal; NaN where the error goal fails."""
        jobs = [
            [goal.pattern.variables, goal.error, Var("Error"), values]
            for goal, values in zip(goals, answers, strict=True)
        ]
        found = self._call("residuals", jobs)
        return [np.array([np.nan if x == "none" else x for x in each], float) for each in found]

    def ranked(self, circuit: Circuit, errors: np.ndarray) -> Circuit:
        """`circuit` with each answer weighed by its error."""
        bonuses = np.nan_to_num(-np.abs(errors) / self.scale, nan=IMPOSSIBLE, neginf=IMPOSSIBLE)
        own = 0 if circuit.bonuses is None else circuit.bonuses
        return replace(circuit, bonuses=own + bonuses)

    def _call(self, predicate: str, *arguments: Any) -> Any:
        library(Path(__file__).with_suffix(".pl"))
        return self._program.call("nesy_residuals", predicate, *arguments)
