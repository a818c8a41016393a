"""Past exact inference: a goal's probability from sampled worlds, and explanations by search.

Worlds are drawn by their weights, which gives an estimate and an interval that holds the truth
999 times in 1,000. If few of them satisfy the goal, the estimate is taken from worlds that a
relaxation of the goal guides, or failing that from those that a search finds. The interval stays.
"""

import itertools
import math
import sys
import traceback
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nesy import limits
from nesy.deadline import Deadline
from nesy.errors import LimitError
from nesy.inference.calls import Calls
from nesy.inference.circuits import Circuit
from nesy.inference.compiler import Compiler, Oversized
from nesy.inference.formula import TooLarge
from nesy.inference.goals import Goal, answer_key
from nesy.inference.requests import ALL, FIRST
from nesy.inference.results import ApproximationWarning, Probability
from nesy.inference.sampling import Samples, drawn, guided
from nesy.perception.sources import IMPOSSIBLE
from nesy.terms import split_indicator

_RISK = 0.001
ENOUGH = 30  # worlds that satisfy a goal; the standard error is then under a fifth
_KEPT = 1024  # worlds in a circuit that stands for a sample, which is all that a gradient needs
_PROBES = 32  # worlds that tell whether guessing can explain an example
_GUIDED_EDGES = 30_000_000  # evaluated for one goal's guided worlds


@dataclass
class Worlds:
    """Worlds that give an answer, each standing for some of its probability."""

    slots: Sequence[list[Any]]
    labels: np.ndarray  # [worlds, slots]: -1 where a slot was not consulted
    answers: list[list[Any]]
    masses: np.ndarray  # [worlds], in logs


@dataclass
class Estimator:
    """For one goal, under the networks as they are. One of many goals is not `thorough`."""

    compiler: Compiler
    calls: Calls
    goal: Goal
    oversized: Oversized
    wanted: str
    deadline: Deadline = field(default_factory=Deadline)
    thorough: bool = True
    seed: int = 0

    def distribution(self) -> list[tuple[list[Any], Probability]]:
        """Each answer that was met, with its estimate. With none, the bounds for any answer."""
        sample, count = self.sample()
        worlds, how = self.refined(sample, count)
        method = self.method(how)
        hits = Counter(answer_key(values) for values in sample.answers)
        masses = defaultdict(list)
        for values, mass in zip(worlds.answers, worlds.masses, strict=True):
            masses[answer_key(values)].append(mass)
        found = []
        for answer, parts in (masses or {answer_key([]): [-math.inf]}).items():
            low, high = interval(hits[answer], count)
            value = min(max(math.exp(np.logaddexp.reduce(parts)), low), high)
            found.append(([*answer.args], Probability(value, (low, high), method)))
        return found

    def draws(self, count: int) -> Circuit:
        """`count` worlds that satisfy the goal. If too few turn up, they repeat approximately."""
        sample, tried = self.sample()
        if ENOUGH <= len(sample.answers) < count:
            needed = math.ceil(1.5 * count * tried / len(sample.answers))
            sample, tried = self.sample(min(needed, 16 * max(limits.SAMPLES, count)))
        generator, few = np.random.default_rng(self.seed + 1), len(sample.answers) < count
        worlds = self.refined(sample, tried)[0] if few else sample
        chosen = np.zeros(0, int)
        if worlds.answers:
            chances = np.exp(worlds.masses - np.logaddexp.reduce(worlds.masses))
            chosen = generator.choice(len(chances), count, replace=few, p=chances)
        answers = [worlds.answers[at] for at in chosen]
        circuit = Circuit.of_worlds(worlds.slots, worlds.labels[chosen], answers)
        return replace(circuit, approximate=few)

    @property
    def by_function(self) -> bool:
        """Whether the cause is a Python function with too many combinations of inputs."""
        return split_indicator(self.oversized.culprit) in self.compiler.program.functions

    def circuit(self, *, training: bool = False) -> Circuit:
        """Some worlds, weighed so that their total is the estimate, and so is its gradient."""
        if self.by_function and not self.thorough and self.wanted != ALL:
            worlds = self._distinct_sample(limits.SAMPLES // 16, training)
        else:
            worlds, _ = self.refined(*self.sample())
        kept = np.argsort(-worlds.masses, kind="stable")[:_KEPT]
        labels, masses = worlds.labels[kept], worlds.masses[kept]
        if len(kept):
            masses = masses + np.logaddexp.reduce(worlds.masses) - np.logaddexp.reduce(masses)
        circuit = Circuit.of_worlds(worlds.slots, labels, [worlds.answers[at] for at in kept])
        bonuses = masses - self._log_weights(worlds.slots, labels)
        return replace(circuit, approximate=True, bonuses=bonuses)

    def explanations(self) -> Circuit:
        """The best worlds that a search finds, or else some that were drawn."""
        worlds, complete = self._search()
        if not (worlds.answers or complete):
            worlds, _ = self.refined(*self.sample(), search=False)
        labels, firsts = np.unique(worlds.labels, axis=0, return_index=True)
        circuit = Circuit.of_worlds(worlds.slots, labels, [worlds.answers[at] for at in firsts])
        return replace(circuit, approximate=not complete)

    def refusal(self) -> LimitError:
        """The error for when an explanation is needed, and none was found."""
        if self.by_function:
            return LimitError(
                f"The Python function of {self.oversized.culprit} has more combinations of inputs "
                f"than limits.EXPLANATIONS ({limits.EXPLANATIONS:,}), so only the networks' likely "
                f"readings were tried, and they do not explain {self.goal.pattern.indicator}. Add "
                "smaller examples, or first fit the networks to a few labelled percepts. Or leave "
                "the function fewer inputs: test each label in Prolog before the call, or call it "
                "on a part at a time. Arithmetic that is written in Prolog has no such limit."
            )
        return LimitError(
            f"{self.goal.pattern.indicator} is too large to explain: {self.oversized.culprit} has "
            f"no circuit within limits.COMPILE_INFERENCES ({limits.COMPILE_INFERENCES:,}) and "
            f"limits.DIAGRAM_NODES ({limits.DIAGRAM_NODES:,}), and neither limits.SAMPLES "
            f"({limits.SAMPLES:,}) drawn worlds nor a search of limits.SEARCH_WORLDS "
            f"({limits.SEARCH_WORLDS:,}) found one where it holds."
        )

    def refined(self, sample: Worlds, count: int, *, search: bool = True) -> tuple[Worlds, str]:
        """`sample`, or better worlds if it has too few, and what they are."""
        how = f"{count:,} sampled worlds"
        if len(sample.answers) >= ENOUGH:
            return sample, how
        if self.wanted != ALL and (worlds := self._guided()) and worlds.answers:
            return worlds, f"worlds drawn from the goal's parts, within the bounds of {how}"
        if search and not sample.answers and (worlds := self._search()[0]).answers:
            return worlds, f"the likeliest worlds that a search found, within the bounds of {how}"
        return sample, how

    def method(self, how: str) -> str:
        """The sentence on an estimate that came from `how`."""
        return f"Estimated from {how}, as {self.oversized.culprit} grew too large to compile."

    def samples(self, count: int) -> Samples:
        """The formula in drawn worlds. Raises `TooLarge` if there is none."""
        formula, answers = self.oversized.formula, self.oversized.answers
        if not (formula and answers):
            raise TooLarge
        return Samples(formula, answers, self.weights, count, self.seed, self.deadline)

    def sample(self, count: int | None = None) -> tuple[Worlds, int]:
        """The drawn worlds that give answers, and how many were drawn."""
        count = count or limits.SAMPLES // (1 if self.thorough else 16)
        with suppress(TooLarge):
            samples = self.samples(count)
            places, labels = samples.satisfying()
            values = [(self.oversized.answers or [])[at][1] for at in places]
            masses = np.full(len(values), -math.log(count))
            return Worlds(samples.slots, labels, values, masses), count
        return self.sample_by_runs(count)

    def sample_by_runs(self, count: int) -> tuple[Worlds, int]:
        """As `sample`, by running the goal in each world. There may be time for fewer."""
        inferences = limits.COMPILE_INFERENCES // (1 if self.thorough else 64)
        worlds, count = self._explore("sample", [count, 2 * inferences, self.seed])
        return replace(worlds, masses=np.full(len(worlds.answers), -math.log(count))), count

    def _distinct_sample(self, count: int, training: bool) -> Worlds:
        """A world that is drawn again is run only once, so networks that are sure cost little.

        If few are, the worlds that a search could reach weigh next to nothing, and it is left out.
        `training` then tries only a few, and takes a rare hit for none: the example can wait until
        smaller ones have made the networks surer.
        """
        generator = np.random.default_rng(self.seed)
        slots, _, _ = self.run(self.goal, [], np.zeros((1, 0), int), generator)
        labels = drawn(self.weights(slots), count, generator)
        times = Counter(map(tuple, labels.tolist()))
        unsure = len(times) > count / 2
        if hurried := unsure and training:
            times = Counter(map(tuple, labels[:_PROBES].tolist()))
        labels = np.array([*times], int).reshape(len(times), len(slots))
        masses = np.log(np.array([*times.values()]) / times.total())
        worlds = self._satisfying(slots, labels, masses, generator)
        if hurried and len(worlds.answers) < _PROBES / 8:
            return Worlds(slots, labels[:0], [], masses[:0])
        return worlds if worlds.answers or unsure else self._search()[0]

    def _satisfying(
        self, slots: list[Any], labels: np.ndarray, masses: np.ndarray, generator: Any
    ) -> Worlds:
        slots, labels, outcomes = self.run(self.goal, slots, labels, generator)
        kept = [at for at, outcome in enumerate(outcomes) if outcome and outcome != "forbidden"]
        answers: list[Any] = [outcomes[at][0] if self.wanted == FIRST else [] for at in kept]
        return Worlds(slots, labels[kept], answers, masses[kept])

    def _search(self) -> tuple[Worlds, bool]:
        share, slack = (1, 20.0) if self.thorough else (10, 5.0)
        budget = [limits.SEARCH_WORLDS // share, limits.COMPILE_INFERENCES // (4 * share), slack]
        worlds, complete = self._explore("search", budget)
        return worlds, complete == "true"

    def _explore(self, how: str, budget: list[Any]) -> tuple[Worlds, Any]:
        def weigh(slot: list[Any]) -> list[float]:
            return self.weights([slot])[0, : len(self.calls.sources[slot[0]].labels)].tolist()

        try:
            slots, found, extent = self.compiler.requests.explore(
                how, budget, self.goal.pattern, self.wanted, weigh, self.deadline
            )
        except TooLarge:
            raise LimitError(
                f"{self.goal.pattern.indicator} does not finish in some worlds, within "
                f"limits.COMPILE_INFERENCES ({limits.COMPILE_INFERENCES:,}) and Prolog's stacks. "
                "Look for an endless recursion."
            ) from None
        pairs = [
            (answer, wire)
            for results, wire in found
            for answer in dict.fromkeys(answer_key(values) for values in results)
        ]
        labels = np.full((len(pairs), len(slots)), -1, np.int32)
        for row, (_, wire) in zip(labels, pairs, strict=True):
            row[wire[::2]] = [mask.bit_length() - 1 for mask in wire[1::2]]
        masses = self._log_weights(slots, labels)
        possible = np.flatnonzero(masses > IMPOSSIBLE / 2)
        answers = [[*pairs[at][0].args] for at in possible]
        return Worlds(slots, labels[possible], answers, masses[possible]), extent

    def _guided(self) -> Worlds | None:
        """Each is run in Prolog before it counts, as a relaxation may allow too much."""
        if not (self.oversized.formula or self.goal.pattern.repeats_percepts):
            return None
        relaxed = self.compiler.relaxation(self.goal.pattern, self.deadline)
        if relaxed is None or not relaxed.answers:
            return None
        generator = np.random.default_rng(self.seed)
        budget = _GUIDED_EDGES // (1 if self.thorough else 16)
        slots, labels, masses = guided(relaxed, self.weights, budget, generator, self.deadline)
        return self._satisfying(slots, labels, masses, generator)

    def run(
        self, goal: Goal, slots: list[Any], labels: np.ndarray, generator: "np.random.Generator"
    ) -> tuple[list[Any], np.ndarray, list[Any]]:
        """The slots, labels and outcomes of runs in some worlds. Further labels are drawn."""
        outcomes = ["unknown"]
        while "unknown" in outcomes:
            further = self.weights(slots[labels.shape[1] :])
            labels = np.hstack([labels, drawn(further, len(labels), generator)])
            slots, outcomes = self.compiler.requests.run(goal.pattern, slots, labels.tolist())
        return slots, labels, outcomes

    def weights(self, slots: Sequence[list[Any]]) -> np.ndarray:
        """The log weights of `slots`, [slots, width]."""
        return self.calls.weights(self.goal, slots)

    def _log_weights(self, slots: Sequence[list[Any]], labels: np.ndarray) -> np.ndarray:
        table = np.pad(self.weights(slots), ((0, 0), (0, 1)))  # label -1 weighs nothing
        return np.asarray(table[np.arange(len(slots)), labels].sum(1))


def warn(goal: Goal, oversized: Oversized) -> None:
    """Tell the user, at the line of their call, that a result is approximate."""
    frames = (
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    inside = itertools.takewhile(lambda name: name.startswith("nesy."), frames)
    warnings.warn(
        f"{goal.pattern.indicator} is too large to compile, at {oversized.culprit}. "
        "The result is approximate.",
        ApproximationWarning,
        stacklevel=1 + sum(1 for _ in inside),
    )


def interval(hits: int, count: int) -> tuple[float, float]:
    """Clopper and Pearson's."""
    from scipy.special import betaincinv

    low = betaincinv(hits, count - hits + 1, _RISK / 2) if hits else 0.0
    high = betaincinv(hits + 1, count - hits, 1 - _RISK / 2) if hits < count else 1.0
    return float(low), float(high)
