"""Probabilities, explanations and predictions of goals. Only a network makes it import torch."""

import itertools
import math
import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nesy.deadline import Deadline
from nesy.inference.calls import Calls, Plan, calls_of, plan_for
from nesy.inference.circuits import Circuit, Layers, best_first
from nesy.inference.compiler import Compiler, Oversized
from nesy.inference.estimates import Estimator
from nesy.inference.goals import Goal
from nesy.inference.predictions import first_answers
from nesy.inference.requests import ALL, ANY, FIRST
from nesy.inference.residuals import Residuals
from nesy.inference.results import ApproximationWarning, Evaluation, Explanation, Probability
from nesy.perception.sources import Sources
from nesy.prolog import Program
from nesy.terms import Term

if TYPE_CHECKING:
    from torch import Tensor

_EDGES_AT_ONCE = 200_000  # evaluated together; it bounds memory


class Reasoner:
    """Inference over one program, with its networks as they are at each call."""

    def __init__(self, program: Program, sources: Sources) -> None:
        self.compiler, self.sources = Compiler(program), sources
        self.reader, self.residuals = self.compiler.reader, Residuals(program)

    def probability(self, goal: Goal, time_limit: float | None) -> Probability:
        """The total weight of the worlds where `goal` holds."""
        found = self._weighed_answers(goal, ANY, time_limit)
        return found[0][1] if found else Probability(0, method="Exact: the goal is impossible.")

    def distribution(
        self, goal: Goal, time_limit: float | None
    ) -> list[tuple[dict[str, Any], Probability]]:
        """Each answer with the weight of the worlds that give it, the likeliest first."""
        found = self._weighed_answers(goal, ALL, time_limit)
        return [(goal.answer(values), probability) for values, probability in found]

    def abduce(self, goal: Goal, time_limit: float | None) -> Iterator[Explanation]:
        """The explanations of `goal`, lazily, the best first: by probability, and any error."""
        calls, deadline, errors = Calls(self.sources), Deadline(time_limit), None
        compiled = self.compiler.compile(goal.pattern, FIRST, deadline)
        if isinstance(compiled, Oversized):
            estimator = Estimator(self.compiler, calls, goal, compiled, FIRST, deadline)
            circuit = estimator.explanations()
            if circuit.approximate:
                if not circuit.answers:
                    raise estimator.refusal()
                _warn(goal, compiled)
        else:
            circuit = compiled
        if goal.error is not None:
            [errors] = self.residuals.of([goal], [circuit.answers])
            circuit = self.residuals.ranked(circuit, errors)
        weights = calls.weights(goal, circuit.slots)
        terms = [goal.fill(Term(*slot) if slot[1:] else slot[0]) for slot in circuit.slots]
        names = [self.sources[slot[0]].labels for slot in circuit.slots]

        def explanation(labels: np.ndarray, answer: int) -> Explanation:
            asked = np.flatnonzero(labels >= 0)
            score = float(weights[asked, labels[asked]].sum())
            return Explanation(
                labels={terms[slot]: names[slot][labels[slot]] for slot in asked.tolist()},
                answer=goal.answer(circuit.answers[answer]),
                probability=math.exp(score),
                log_probability=score,
                approximate=circuit.approximate,
                error=None if errors is None else float(errors[answer]),
            )

        return itertools.starmap(explanation, best_first(circuit, weights))

    def log_likelihoods(self, goals: Sequence[Goal]) -> "Tensor":
        """The log probability of what each goal observes, [goals], differentiable."""
        from nesy.inference.batches import Batch, observed
        from nesy.inference.weighing import weigh

        circuits = self._circuits(goals, Calls(self.sources), refuse=True)
        plans = _plans(self.sources, circuits)
        calls = [call for each in map(calls_of, goals, plans) for call in each]
        weights = weigh(calls, self.sources.width).weights
        return observed(Batch(circuits, self.sources.width).log_probability(weights), goals)

    def evaluate(self, goals: Sequence[Goal], *, likelihood: bool) -> Evaluation:
        """Score `goals` against their targets."""
        calls = Calls(self.sources)
        answers = self.first_answers(goals, calls)
        correct = [
            (a is not None) == (g.target >= 0.5) for a, g in zip(answers, goals, strict=True)
        ]
        if not likelihood:
            return Evaluation(correct, [])
        circuits = self._circuits(goals, calls)
        rows, totals = placed(calls, goals, circuits), []
        step = max(1, _EDGES_AT_ONCE // max(1, *(each.edges.shape[1] for each in circuits)))
        for at in range(0, len(goals), step):
            weights = calls.infer([row for each in rows[at : at + step] for row in each])
            totals += Layers(circuits[at : at + step], calls.width).totals(weights).tolist()
        likelihoods = [_observed(total, g.target) for total, g in zip(totals, goals, strict=True)]
        return Evaluation(correct, likelihoods, any(each.approximate for each in circuits))

    def predict(self, goals: Sequence[Goal]) -> list[Any]:
        """What each goal's variables are in the likeliest world; with none, whether it holds."""
        found: list[Any] = []
        for goal, values in zip(goals, self.first_answers(goals, Calls(self.sources)), strict=True):
            if not goal.pattern.variables:
                found.append(values is not None)
            elif values is None:
                found.append(None)
            else:
                found.append(goal.fill(values[0]) if len(values) == 1 else tuple(goal.fill(values)))
        return found

    def first_answers(self, goals: Sequence[Goal], calls: Calls) -> list[list[Any] | None]:
        """The values of each goal's variables in its first answer in the likeliest world."""
        return first_answers(self.compiler, goals, calls)

    def readings(self, goals: Sequence[Goal]) -> list[tuple[list[Any], int, float]]:
        """Each neural slot that `goals` depend on, its likeliest label's place and its weight."""
        calls = Calls(self.sources)
        circuits = self._circuits(goals, calls)
        slots = {
            (slot[0], row): goal.fill(slot)
            for goal, each, rows in zip(
                goals, circuits, placed(calls, goals, circuits), strict=True
            )
            for slot, row in zip(each.slots, rows, strict=True)
            if self.sources[slot[0]].weights is None
        }
        weights = calls.infer([row for _, row in slots])
        best = weights.argmax(1).tolist(), np.exp(weights.max(1)).tolist()
        return list(zip(slots.values(), *best, strict=True))

    def ranked(self, goals: Sequence[Goal], circuits: Sequence[Circuit]) -> list[Circuit]:
        """The circuit of each goal, weighed by its error if it has an error goal."""
        found, places = [*circuits], [at for at, g in enumerate(goals) if g.error is not None]
        if places:
            some = [goals[at] for at in places], [circuits[at].answers for at in places]
            for at, errors in zip(places, self.residuals.of(*some), strict=True):
                found[at] = self.residuals.ranked(circuits[at], errors)
        return found

    def _weighed_answers(
        self, goal: Goal, wanted: str, time_limit: float | None
    ) -> list[tuple[list[Any], Probability]]:
        calls, deadline = Calls(self.sources), Deadline(time_limit)
        compiled = self.compiler.compile(goal.pattern, wanted, deadline)
        if isinstance(compiled, Oversized):
            estimator = Estimator(self.compiler, calls, goal, compiled, wanted, deadline)
            found = estimator.distribution()
            if wanted == ALL and goal.pattern.variables and not found[0][0]:
                raise estimator.refusal()
            _warn(goal, compiled)
            return sorted(found, key=lambda each: -each[1])
        [scores] = Layers([compiled], calls.width).answers(calls.weights(goal, compiled.slots))
        slots, nodes = len(compiled.slots), compiled.nodes - 1
        method = f"Exact, from a circuit of {nodes:,} node(s) over {slots:,} slot(s)."
        return [
            (compiled.answers[at], Probability(math.exp(scores[at]), method=method))
            for at in np.argsort(-scores, kind="stable")
        ]

    def _circuits(
        self, goals: Sequence[Goal], calls: Calls, *, refuse: bool = False
    ) -> list[Circuit]:
        """A circuit whose total is the probability of each goal, or an estimate of it."""
        jobs = list(map(job, goals))
        known, circuits = self.compiler.compile_all(jobs), []
        for goal, (pattern, wanted) in zip(goals, jobs, strict=True):
            compiled = known[pattern, wanted]
            if isinstance(compiled, Oversized):
                estimator = Estimator(
                    self.compiler, calls, goal, compiled, wanted, thorough=len(goals) == 1
                )
                circuits.append(estimator.circuit())
                if refuse and goal.target > 0 and not circuits[-1].answers:
                    raise estimator.refusal()
                _warn(goal, compiled)
            else:
                circuits.append(compiled)
        return self.ranked(goals, circuits)


def job(goal: Goal) -> tuple[Any, str]:
    """What to compile for the likelihood of `goal`: an error goal needs its answers."""
    return goal.pattern, ANY if goal.error is None else FIRST


def placed(calls: Calls, goals: Sequence[Goal], circuits: Sequence[Circuit]) -> list[list[int]]:
    """The rows of the slots of each goal."""
    return list(map(calls.rows, goals, _plans(calls.sources, circuits)))


def _plans(sources: Sources, circuits: Sequence[Circuit]) -> list[Plan]:
    lists = {id(each.slots): each.slots for each in circuits}
    plans = {key: plan_for(sources, slots) for key, slots in lists.items()}
    return [plans[id(each.slots)] for each in circuits]


def _observed(log_probability: float, target: float) -> float:
    false = math.log(max(-math.expm1(log_probability), np.finfo(float).tiny))
    return (target and target * log_probability) + (1 - target) * false


def _warn(goal: Goal, oversized: Oversized) -> None:
    warnings.warn(
        f"{goal.pattern.indicator} is too large to compile, at {oversized.culprit}. "
        "The result is approximate.",
        ApproximationWarning,
        stacklevel=5,
    )
