"""Fitting the numeric parameters of a knowledge base to the errors of its examples."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nesy.errors import NesyError
from nesy.inference.calls import Calls
from nesy.inference.circuits import Circuit, Layers
from nesy.inference.goals import Goal
from nesy.inference.reasoner import Reasoner, placed


def fit_parameters(reasoner: Reasoner, goals: Sequence[Goal], circuits: Sequence[Circuit]) -> None:
    """Minimise the mean absolute error of each goal's likeliest answer, and set the error scale.

    That answer is chosen without its error. Otherwise labels and parameters would be bent to fit
    each other, and the parameters would not suit what the networks alone predict.
    """
    from scipy.optimize import least_squares

    residuals = reasoner.residuals
    names = [name for name, _ in residuals.parameters]
    if names and residuals.uses_parameters(goals[0]):
        raise NesyError(
            f"{goals[0].pattern.indicator} looks at a parameter. Only the error goal of an "
            "example may, as its explanations are found once, before the parameters are fitted."
        )
    answers = _likeliest_answers(reasoner, goals, circuits)
    errors = np.concatenate(residuals.of(goals, answers))
    usable = np.isfinite(errors)
    if not usable.any():
        raise NesyError(f"The error goal fails for every example, such as {goals[0].error}.")

    def errors_at(values: np.ndarray) -> np.ndarray:
        residuals.parameters = [list(pair) for pair in zip(names, values.tolist(), strict=True)]
        return np.concatenate(residuals.of(goals, answers))[usable]

    if names:
        start = values = np.array([value for _, value in residuals.parameters], float)
        bend = 0.1 * np.abs(errors[usable]).mean() or 1.0  # beyond it, the loss is linear
        try:
            values = least_squares(
                errors_at,
                start,
                loss="soft_l1",
                f_scale=bend,
                x_scale="jac",
                ftol=1e-4,
                max_nfev=20,
            ).x
        finally:
            errors[usable] = errors_at(values)
    residuals.scale = max(float(np.abs(errors[usable]).mean()), 1e-9)


def _likeliest_answers(
    reasoner: Reasoner, goals: Sequence[Goal], circuits: Sequence[Circuit]
) -> list[list[list[Any]]]:
    calls = Calls(reasoner.sources)
    weights = calls.infer([row for rows in placed(calls, goals, circuits) for row in rows])
    scores = Layers(circuits, calls.width).answers(weights)
    return [[each.answers[own.argmax()]] for each, own in zip(circuits, scores, strict=True)]
