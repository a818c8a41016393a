"""The explanations of a goal: all of them, the likeliest world, or worlds drawn at random."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from nesy.errors import NesyError
from nesy.inference.circuits import Circuit, Layers, best_first
from nesy.inference.compiler import Oversized
from nesy.inference.estimates import Estimator, warn
from nesy.inference.questions import Question
from nesy.inference.requests import FIRST
from nesy.inference.residuals import Residuals
from nesy.inference.results import Explanation
from nesy.inference.sampling import drawn


def abduce(question: Question, residuals: Residuals) -> Iterator[Explanation]:
    """The explanations, lazily, the best first: by probability, and any error."""
    found = _Explainer(question, Estimator.explanations)
    circuit = found.circuit
    if question.goal.error is not None:
        [found.errors] = residuals.of([question.goal], [circuit.answers])
        circuit = residuals.ranked(circuit, found.errors)
    return itertools.starmap(found.explanation, best_first(circuit, found.weights))


def most_probable(question: Question) -> Explanation | None:
    """The likeliest labelling, of all the slots that the goal depends on, under which it holds.

    The first of `abduce` may be another: the weight of a path grows with the slots that it omits.
    """
    found = _Explainer(question, Estimator.explanations)
    regrets = found.weights - found.weights.max(1, keepdims=True)
    for labels, answer in best_first(found.circuit, regrets):
        return found.explanation(np.where(labels < 0, regrets.argmax(1), labels), answer)
    return None


def sample(question: Question, count: int, seed: int | None) -> list[Explanation]:
    """Labellings of all the slots that the goal depends on, drawn from those where it holds."""
    for name, value in [("number of samples", count), ("seed", 0 if seed is None else seed)]:
        if not isinstance(value, int | np.integer) or value < 0:
            raise NesyError(f"The {name} is a whole number from 0 up, not {value!r}.")
    generator, estimated = np.random.default_rng(seed), False

    def draws(estimator: Estimator) -> Circuit:
        nonlocal estimated
        estimated = True
        return replace(estimator, seed=int(generator.integers(2**31))).draws(count)

    found = _Explainer(question, draws)
    layers = Layers([found.circuit], question.calls.width)
    if estimated:
        [paths] = layers.best(found.weights, count)
    else:
        [paths] = layers.draw(found.weights, generator, count)
    order = generator.permutation(len(paths.answers))
    labels = np.where(paths.labels < 0, drawn(found.weights, len(order), generator), paths.labels)
    return list(map(found.explanation, labels[order], paths.answers[order].tolist()))


class _Explainer:
    """The circuit of a goal with its evidence, or what `estimate` makes in its place."""

    def __init__(self, question: Question, estimate: Callable[[Estimator], Circuit]) -> None:
        self._goal = goal = question.joint
        self._log_evidence, self._approximate = question.log_evidence()
        compiled = question.compiler.compile(goal.pattern, FIRST, question.deadline)
        if isinstance(compiled, Oversized):
            estimator = question.estimator(goal, compiled, FIRST)
            circuit = estimate(estimator)
            if circuit.approximate and not circuit.answers:
                raise estimator.refusal()
            self._approximate |= circuit.approximate
            if self._approximate:
                warn(question.goal, compiled)
        else:
            circuit = compiled
        self.circuit, self.weights = circuit, question.calls.weights(goal, circuit.slots)
        self.errors: np.ndarray | None = None
        shown = [question.calls.sources[name].shown(goal.fill(x)) for name, *x in circuit.slots]
        self._terms, self._names = [call for call, _ in shown], [labels for _, labels in shown]

    def explanation(self, labels: np.ndarray, answer: int) -> Explanation:
        asked = np.flatnonzero(labels >= 0)
        score = min(float(self.weights[asked, labels[asked]].sum()) - self._log_evidence, 0.0)
        return Explanation(
            labels={self._terms[at]: self._names[at][labels[at]] for at in asked.tolist()},
            answer=self._goal.answer(self.circuit.answers[answer]),
            probability=math.exp(score),
            log_probability=score,
            approximate=self._approximate,
            error=None if self.errors is None else float(self.errors[answer]),
        )
