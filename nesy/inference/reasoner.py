"""Probabilities and explanations of goals, and answers in the likeliest world."""

import itertools
import math
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from nesy.inference.batches import Batch, edge_scores
from nesy.inference.calls import Calls, Plan, calls_of, plan_for, weigh
from nesy.inference.compiler.compiler import Compiler, Explained, too_large
from nesy.inference.forms import Form
from nesy.inference.goals import Goal, Pattern
from nesy.inference.perceiver import Perceiver
from nesy.inference.residuals import Residuals
from nesy.inference.results import ApproximationWarning, Evaluation, Explanation, Probability
from nesy.memory import gc_paused
from nesy.perception.sources import Sources
from nesy.prolog import Program
from nesy.terms import Term

_SLOTS_AT_ONCE = 2_000  # evaluated together; it bounds memory


class Reasoner:
    """Inference over one program, with its networks as they are at each call."""

    def __init__(self, program: Program, sources: Sources) -> None:
        self.compiler, self.sources = Compiler(program, lambda: sources.width), sources
        self.reader, self.residuals = self.compiler.reader, Residuals(program)

    def probability(self, goal: Goal, time_limit: float | None) -> Probability:
        """The total weight of the worlds where `goal` holds."""
        explained, weights = self._explained(goal, "first", time_limit)
        total = Batch([explained.form], self.sources.width).expect(weights).log_probability
        return Probability(math.exp(total), explained.derivations.approximate)

    def distribution(
        self, goal: Goal, time_limit: float | None
    ) -> list[tuple[dict[str, Any], Probability]]:
        """Each answer with the weight of the worlds that give it, the likeliest first."""
        explained, weights = self._explained(goal, "all", time_limit)
        if not explained.answers:
            return []
        scores = edge_scores(explained.graph, weights, best=False)[-len(explained.answers) :]
        derivations = explained.derivations
        return [
            (
                goal.answer(derivations.answers[explained.answers[at]]),
                Probability(math.exp(scores[at]), derivations.approximate),
            )
            for at in np.argsort(-scores, kind="stable")
        ]

    def abduce(self, goal: Goal, time_limit: float | None) -> Iterator[Explanation]:
        """The explanations of `goal`, lazily, the best first: by probability, and any error."""
        explained, weights = self._explained(goal, "first", time_limit)
        if not explained.answers:
            return iter(())
        graph, derivations, errors = explained.graph, explained.derivations, None
        if goal.error is not None:
            [errors] = self.residuals.of_all([goal], [explained])
            graph = self.residuals.ranked(explained, errors)
        calls = [goal.fill(Term(*slot) if slot[1:] else slot[0]) for slot in derivations.slots]
        labels = [self.sources[slot[0]].labels for slot in derivations.slots]

        def explanation(score: float, answer: int, cells: list[int]) -> Explanation:
            pairs = [divmod(cell - 1, derivations.width) for cell in cells]
            if errors is not None:
                score = sum(float(weights[pair]) for pair in pairs)
            return Explanation(
                labels={calls[slot]: labels[slot][label] for slot, label in pairs},
                answer=goal.answer(derivations.answers[explained.answers[answer]]),
                probability=math.exp(score),
                log_probability=score,
                approximate=derivations.approximate,
                error=None if errors is None else float(errors[answer]),
            )

        ranked = graph.best_first(edge_scores(graph, weights, best=True))
        found = (explanation(*each) for each in ranked)
        return itertools.takewhile(lambda each: not math.isnan(each.error or 0), found)

    def log_likelihoods(self, goals: Sequence[Goal]) -> Tensor:
        """The log probability of what each goal observes, [goals], differentiable."""
        explained = self._explain_all(goals)
        plans = _plans(self.sources, explained)
        calls = [call for each in map(calls_of, goals, plans) for call in each]
        weights = weigh(calls, self.sources.width).weights
        batch = Batch(self.forms(goals, explained), weights.shape[1], weights.device)
        return observed(batch.log_probability(weights), goals)

    def evaluate(self, goals: Sequence[Goal], *, likelihood: bool) -> Evaluation:
        """Score `goals` against their targets."""
        calls = Calls(self.sources)
        answers = self.first_answers(goals, calls)
        correct = [
            (a is not None) == (g.target >= 0.5) for a, g in zip(answers, goals, strict=True)
        ]
        if not likelihood:
            return Evaluation(correct, [])
        explained = self._explain_all(goals, refuse=False)
        rows, forms = placed(calls, goals, explained), self.forms(goals, explained)
        step = max(1, _SLOTS_AT_ONCE // max(1, *map(len, rows)))
        totals = []
        for at in range(0, len(goals), step):
            weights = calls.infer([row for each in rows[at : at + step] for row in each])
            batch = Batch(forms[at : at + step], calls.width)
            totals.append(batch.expect(torch.from_numpy(weights)).log_probability)
        approximate = any(each.derivations.approximate for each in explained)
        return Evaluation(correct, observed(torch.cat(totals), goals).tolist(), approximate)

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

    @gc_paused()
    def first_answers(self, goals: Sequence[Goal], calls: Calls) -> list[list[Any] | None]:
        """The values of each goal's variables in its first answer in the likeliest world.

        Each round labels the slots known so far, for all goals in batches, and runs each pattern
        once for each distinct labelling. A run that meets a new slot waits for the next round.
        """
        answers: list[Any] = [None] * len(goals)
        waiting: dict[Pattern, list[int]] = defaultdict(list)
        for at, goal in enumerate(goals):
            waiting[goal.pattern].append(at)
        slots: dict[Pattern, list[Any]] = {pattern: [] for pattern in waiting}
        while waiting:
            plans = {pattern: calls.plan(slots[pattern]) for pattern in waiting}
            rows = {p: [calls.rows(goals[at], plans[p]) for at in waiting[p]] for p in waiting}
            for pattern, members in list(waiting.items()):
                labels = calls.infer(rows[pattern]).argmax(-1) + 1  # [members, slots]
                worlds = list(map(tuple, labels.tolist()))
                distinct = list(dict.fromkeys(worlds))
                slots[pattern], outcomes = self.compiler.run(pattern, slots[pattern], distinct)
                outcome = dict(zip(distinct, outcomes, strict=True))
                waiting[pattern] = []
                for at, world in zip(members, worlds, strict=True):
                    if outcome[world] == "unknown":
                        waiting[pattern].append(at)
                    elif outcome[world]:
                        answers[at] = outcome[world][0]
                if not waiting[pattern]:
                    del waiting[pattern]
        return answers

    def readings(self, goals: Sequence[Goal]) -> list[tuple[list[Any], int, float]]:
        """Each neural slot that `goals` may consult, its likeliest label's place and its weight."""
        calls, explained = Calls(self.sources), self._explain_all(goals, refuse=False)
        slots = {
            (slot[0], row): goal.fill(slot)
            for goal, each, rows in zip(
                goals, explained, placed(calls, goals, explained), strict=True
            )
            for slot, row in zip(each.derivations.slots, rows, strict=True)
            if self.sources[slot[0]].weights is None
        }
        weights = calls.infer([row for _, row in slots])
        best = weights.argmax(1).tolist(), np.exp(weights.max(1)).tolist()
        return list(zip(slots.values(), *best, strict=True))

    def forms(self, goals: Sequence[Goal], explained: Sequence[Explained]) -> list[Form]:
        """The form of each goal, weighed by its error if it has an error goal."""
        ranked = [at for at, goal in enumerate(goals) if goal.error is not None]
        some = [goals[at] for at in ranked], [explained[at] for at in ranked]
        errors = dict(zip(ranked, self.residuals.of_all(*some) if ranked else (), strict=True))
        return [
            self.residuals.ranked(each, errors[at]) if at in errors else each.form
            for at, each in enumerate(explained)
        ]

    def search(
        self, goal: Goal, perceiver: Perceiver, wanted: str = "first", **options: Any
    ) -> Explained:
        """The explanations of `goal` that a search finds, given the networks as they are."""

        def weights(slot: list[Any]) -> list[float]:
            return perceiver.weights(slot, goal.percepts, lambda _: (), goal)

        return self.compiler.search(goal, weights, wanted, **options)

    def _explained(
        self, goal: Goal, wanted: str, time_limit: float | None
    ) -> tuple[Explained, Tensor]:
        perceiver = Perceiver(self.sources)
        with self.compiler.within(time_limit):
            explained = self.compiler.explain(goal.pattern, wanted)
            explained = explained or self.search(goal, perceiver, wanted)
        _say_if_approximate(goal, explained, refuse=True)
        [rows] = placed(perceiver.calls, [goal], [explained])
        return explained, torch.from_numpy(perceiver.calls.infer(rows))

    def _explain_all(self, goals: Sequence[Goal], *, refuse: bool = True) -> list[Explained]:
        known = self.compiler.explain_all(goal.pattern for goal in goals)
        perceiver, found = Perceiver(self.sources), []
        for goal in goals:
            explained = known[goal.pattern]
            if explained is None:
                explained = self.search(goal, perceiver, thorough=len(goals) == 1)
            _say_if_approximate(goal, explained, refuse=refuse and goal.target > 0)
            found.append(explained)
        return found


def placed(calls: Calls, goals: Sequence[Goal], explained: Sequence[Explained]) -> list[list[int]]:
    """The rows of the slots of each goal."""
    return list(map(calls.rows, goals, _plans(calls.sources, explained)))


def _plans(sources: Sources, explained: Sequence[Explained]) -> list[Plan]:
    derivations = [each.derivations for each in explained]
    plans = {each: plan_for(sources, each.slots) for each in dict.fromkeys(derivations)}
    return [plans[each] for each in derivations]


def observed(log_probability: Tensor, goals: Sequence[Goal]) -> Tensor:
    """The log likelihood of each goal's target, given the log probability that the goal holds."""
    if all(goal.target == 1 for goal in goals):
        return log_probability
    target = log_probability.new_tensor([goal.target for goal in goals])
    tiny = torch.finfo(log_probability.dtype).tiny
    false = (-log_probability.expm1()).clamp_min(tiny).log()
    return torch.where(target > 0, target * log_probability, 0) + (1 - target) * false


def _say_if_approximate(goal: Goal, explained: Explained, *, refuse: bool) -> None:
    if explained.derivations.approximate:
        if refuse and not explained.answers:
            raise too_large(goal.pattern)
        warnings.warn(
            f"{goal.pattern.indicator} is too large to explain exactly. The result is approximate.",
            ApproximationWarning,
            stacklevel=5,
        )
