"""The probabilities of a goal, or of many, given the evidence."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nesy.deadline import Deadline
from nesy.errors import NesyError
from nesy.inference.calls import Calls
from nesy.inference.circuits import Circuit, Layers
from nesy.inference.compiler import Compiler, Oversized
from nesy.inference.conditionals import FAILURES, shares
from nesy.inference.estimates import Estimator, warn
from nesy.inference.evidence import Query, conjunction, together
from nesy.inference.goals import Goal
from nesy.inference.requests import ALL, ANY
from nesy.inference.results import Probability
from nesy.prolog import readable
from nesy.terms import Term

Weighed = list[tuple[list[Any], Probability]]
"""The values of a goal's variables in each answer, with the answer's probability."""


@dataclass
class Question:
    """One call's goal and evidence, under the networks as they are."""

    compiler: Compiler
    calls: Calls
    goal: Goal
    deadline: Deadline

    @property
    def evidence(self) -> Goal:
        """The goal that all the evidence holds."""
        return self.goal.about(conjunction(self.goal.given))

    @property
    def joint(self) -> Goal:
        """The goal, in the worlds where the evidence holds."""
        if not self.goal.given:
            return self.goal
        return self.goal.about(Term("->", conjunction(self.goal.given), self.goal.pattern.term))

    def probability(self) -> Probability:
        """The weight of the worlds where the goal holds, as a share of the evidence's."""
        found = self._weighed(ANY)
        return found[0][1] if found else Probability(0, method="Exact: the goal is impossible.")

    def distribution(self) -> list[tuple[dict[str, Any], Probability]]:
        """Each answer with its probability, the likeliest first."""
        found = sorted(self._weighed(ALL), key=lambda each: -each[1])
        return [(self.goal.answer(values), probability) for values, probability in found]

    def of_each(self, queries: Sequence[Query]) -> list[tuple[Weighed, Probability]]:
        """The answers to each query, and the probability of any other.

        They come from one compilation if that fits, or else from one each, or else from a sample.
        """
        goal = self.goal.about(together(queries, self.goal.given))
        compiled = self.compiler.compile(goal.pattern, ALL, self.deadline)
        if isinstance(compiled, Circuit):
            exact = self._exact(compiled), Probability(0, method=_method(compiled))
            return self._by_query(len(queries), *exact)
        results = self._each_alone(queries) if len(queries) > 1 else {}
        if len(results) < len(queries) or not queries:
            estimates = shares(self.estimator(goal, compiled, ALL), self.goal.given)
            if estimates is None:
                raise self.impossible()
            first = next((goal for at, (goal, _) in enumerate(queries) if at not in results), None)
            warn(self.goal.about(first) if first else self.evidence, compiled)
            results = dict(enumerate(self._by_query(len(queries), *estimates))) | results
        return [results[at] for at in range(len(queries))]

    def _each_alone(self, queries: Sequence[Query]) -> dict[int, tuple[Weighed, Probability]]:
        """The exact results of those queries that have one by themselves, by position."""
        results: dict[int, tuple[Weighed, Probability]] = {}
        failures = 0
        for at, query in enumerate(queries):
            pattern = self.goal.about(together([query], self.goal.given)).pattern
            compiled = self.compiler.compile(pattern, ALL, self.deadline, thorough=False)
            if isinstance(compiled, Circuit):
                other = Probability(0, method=_method(compiled))
                [results[at]] = self._by_query(1, self._exact(compiled), other)
            elif (failures := failures + 1) == FAILURES:
                break
        return results

    def _by_query(
        self, count: int, found: Weighed, other: Probability
    ) -> list[tuple[Weighed, Probability]]:
        answers: list[Weighed] = [[] for _ in range(count)]
        for [answer], probability in found:
            if answer and (probability or probability.approximate or not self.goal.given):
                answers[answer[0]].append((answer[1:], probability))
        return [(each, other) for each in answers]

    def log_evidence(self) -> tuple[float, bool]:
        """The log probability of the evidence, and whether that is an estimate."""
        if not self.goal.given:
            return 0.0, False
        circuit = self.compiler.compile(self.evidence.pattern, ANY, self.deadline)
        if isinstance(circuit, Oversized):
            estimator = self.estimator(self.evidence, circuit, ANY)
            if not (circuit := estimator.circuit()).answers:
                raise estimator.refusal()
        if (total := self._total(circuit)) == -math.inf:
            raise self.impossible()
        return total, circuit.approximate

    def estimator(self, goal: Goal, oversized: Oversized, wanted: str) -> Estimator:
        return Estimator(self.compiler, self.calls, goal, oversized, wanted, self.deadline)

    def impossible(self) -> NesyError:
        """The error for evidence that no world agrees with. It names the first part at fault."""

        def fails(parts: Sequence[Any]) -> bool:
            pattern = self.goal.about(conjunction(parts)).pattern
            circuit = self.compiler.compile(pattern, ANY, self.deadline, thorough=False)
            return isinstance(circuit, Circuit) and self._total(circuit) == -math.inf

        given = self.goal.given
        at = bisect.bisect(range(1, len(given)), False, key=lambda count: fails(given[:count]))
        how = " together with the evidence before it" if at and not fails([given[at]]) else ""
        place = self.compiler.requests.stated_at("evidence", given[at])
        return NesyError(
            f"{place}The evidence is impossible: {readable(self.goal.fill(given[at]))} has "
            f"probability 0{how}."
        )

    def _weighed(self, wanted: str) -> Weighed:
        goal = self.goal
        if goal.given:
            reported = goal.pattern.variables * (wanted == ALL)
            [(found, other)] = self.of_each([(goal.pattern.term, reported)])
            return found or [([], other)] * (other.approximate and not reported)
        compiled = self.compiler.compile(goal.pattern, wanted, self.deadline)
        if isinstance(compiled, Circuit):
            return self._exact(compiled)
        estimator = self.estimator(goal, compiled, wanted)
        found = estimator.distribution()
        if wanted == ALL and goal.pattern.variables and not found[0][0]:
            raise estimator.refusal()
        warn(goal, compiled)
        return found

    def _exact(self, circuit: Circuit) -> Weighed:
        """With evidence, `circuit` is that of queries `together`."""
        weights = self.calls.weights(self.goal, circuit.slots)
        [scores] = Layers([circuit], self.calls.width).answers(weights)
        if self.goal.given:
            total = scores[circuit.answers.index([[]])] if circuit.answers else -math.inf
            if total == -math.inf:
                raise self.impossible()
            scores = scores - total
        method = _method(circuit)
        return [
            (circuit.answers[at], Probability(math.exp(scores[at]), method=method))
            for at in np.argsort(-scores, kind="stable")
        ]

    def _total(self, circuit: Circuit) -> float:
        weights = self.calls.weights(self.goal, circuit.slots)
        return float(Layers([circuit], self.calls.width).totals(weights)[0])


def _method(circuit: Circuit) -> str:
    slots, nodes = len(circuit.slots), circuit.nodes - 1
    return f"Exact, from a circuit of {nodes:,} node(s) over {slots:,} slot(s)."
