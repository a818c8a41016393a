"""Probabilities, explanations and predictions of goals. Only a network makes it import torch."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nesy.deadline import Deadline
from nesy.inference import explanations, queries
from nesy.inference.calls import Calls, Plan, calls_of, plan_for
from nesy.inference.circuits import Circuit, Layers
from nesy.inference.compiler import Compiler, Oversized
from nesy.inference.estimates import Estimator, warn
from nesy.inference.evidence import check_apart, listed, stated_evidence
from nesy.inference.goals import Example, Goal
from nesy.inference.predictions import first_answers
from nesy.inference.questions import Question
from nesy.inference.requests import ANY, FIRST
from nesy.inference.residuals import Residuals
from nesy.inference.results import Evaluation, Explanation, Probability
from nesy.perception.sources import Sources
from nesy.prolog import Program

if TYPE_CHECKING:
    from torch import Tensor

_EDGES_AT_ONCE = 200_000  # evaluated together; it bounds memory


class Reasoner:
    """Inference over one program, with its networks as they are at each call."""

    def __init__(self, program: Program, sources: Sources) -> None:
        self.compiler, self.sources = Compiler(program), sources
        self.reader, self.residuals = self.compiler.reader, Residuals(program)

    def question(self, example: Example, given: Any, time_limit: float | None) -> Question:
        """The goal of `example`, with the evidence `given` and any that the program states."""
        deadline, program = Deadline(time_limit), self.compiler.program
        goal = self.reader().example(example, listed(program, given))
        check_apart(goal)
        if program.problog:
            goal.given = [*stated_evidence(self.compiler, deadline), *goal.given]
        return Question(self.compiler, Calls(self.sources), goal, deadline)

    def abduce(self, question: Question) -> Iterator[Explanation]:
        """The explanations, lazily, the best first: by probability, and any error."""
        return explanations.abduce(question, self.residuals)

    def most_probable(self, question: Question) -> Explanation | None:
        """The likeliest world in which the goal holds."""
        return explanations.most_probable(question)

    def sample(self, question: Question, count: int, seed: int | None) -> list[Explanation]:
        """Worlds in which the goal holds, drawn by their weights."""
        return explanations.sample(question, count, seed)

    def infer(self, question: Question) -> dict[str, Probability]:
        """The probability of each of the program's queries, given its evidence too."""
        if not self.compiler.program.problog:
            stated = stated_evidence(self.compiler, question.deadline)
            question.goal.given = [*stated, *question.goal.given]
        return queries.infer(question)

    def log_probability(self, question: Question) -> "Tensor":
        """The log probability of the goal given the evidence, differentiable."""
        if not question.goal.given:
            return self.log_likelihoods([question.goal])[0]
        evidence = self.log_likelihoods([question.evidence])[0]
        if evidence.isneginf():
            raise question.impossible()
        return self.log_likelihoods([question.joint])[0] - evidence

    def log_likelihoods(self, goals: Sequence[Goal]) -> "Tensor":
        """The log probability of what each goal observes, [goals], differentiable."""
        from nesy.inference.batches import Batch, observed
        from nesy.inference.weighing import weigh

        circuits = self.circuits(goals, Calls(self.sources), refuse=True)
        plans = _plans(self.sources, circuits)
        calls = [call for each in map(calls_of, goals, plans) for call in each]
        weights = weigh(calls, self.sources.width).weights
        totals = Batch(circuits, self.sources.width).log_probability(weights)
        return observed(totals, (goal.target for goal in goals))

    def evaluate(self, goals: Sequence[Goal], *, likelihood: bool) -> Evaluation:
        """Score `goals` against their targets."""
        calls = Calls(self.sources)
        answers = self.first_answers(goals, calls)
        correct = [
            (a is not None) == (g.target >= 0.5) for a, g in zip(answers, goals, strict=True)
        ]
        if not likelihood:
            return Evaluation(correct, [])
        circuits = self.circuits(goals, calls)
        rows, totals = placed(calls, goals, circuits), []
        step = max(1, _EDGES_AT_ONCE // max(1, *(each.edges.shape[1] for each in circuits)))
        for at in range(0, len(goals), step):
            weights = calls.infer([row for each in rows[at : at + step] for row in each])
            totals += Layers(circuits[at : at + step], calls.width).totals(weights).tolist()
        likelihoods = [
            _observed(total, goal.target) if circuit.can_explain(goal.target) else -math.inf
            for total, goal, circuit in zip(totals, goals, circuits, strict=True)
        ]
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

    def ranked(self, goals: Sequence[Goal], circuits: Sequence[Circuit]) -> list[Circuit]:
        """The circuit of each goal, weighed by its error if it has an error goal."""
        found, places = [*circuits], [at for at, g in enumerate(goals) if g.error is not None]
        if places:
            some = [goals[at] for at in places], [circuits[at].answers for at in places]
            for at, errors in zip(places, self.residuals.of(*some), strict=True):
                found[at] = self.residuals.ranked(circuits[at], errors)
        return found

    def circuits(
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
                warn(goal, compiled)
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
