"""What inference returns."""

from dataclasses import dataclass
from typing import Any

from nesy.prolog import readable


class ApproximationWarning(UserWarning):
    """A goal was too large to compile, so a result is approximate."""


class Probability(float):
    """A float that knows how it was computed."""

    approximate: bool
    """Whether it is an estimate."""
    bounds: tuple[float, float]
    """A 99.9% confidence interval for an estimate; for an exact value, that value twice."""
    method: str
    """A sentence on how it was computed and, for an estimate, why."""

    def __new__(
        cls, value: float, bounds: tuple[float, float] | None = None, method: str = "Exact."
    ) -> "Probability":
        probability = super().__new__(cls, min(value, 1.0))
        probability.approximate, probability.method = bounds is not None, method
        probability.bounds = bounds or (float(probability), float(probability))
        return probability


@dataclass(frozen=True)
class Explanation:
    """Labels under which a goal holds, whatever the labels of any other calls."""

    labels: dict[Any, Any]
    """The label of each call that matters, in order. A call lacks its label argument."""
    answer: dict[str, Any]
    probability: float
    log_probability: float
    """It does not underflow where `probability` does."""
    approximate: bool = False
    """Whether the search may have missed other explanations, even better ones."""
    error: float | None = None
    """The value of the error goal, if one was given."""

    def __str__(self) -> str:
        numbers: dict[Any, int] = {}
        parts = [f"{readable(call, numbers)} = {readable(x)}" for call, x in self.labels.items()]
        return f"{self.probability:.4g}: {', '.join(parts) or 'true'}"

    def __repr__(self) -> str:
        return f"<Explanation {self}>"


@dataclass(frozen=True)
class Evaluation:
    """How well the networks and the knowledge account for some examples."""

    correct: list[bool]
    """For each example, whether the likeliest world agrees with it."""
    log_likelihoods: list[float]
    """For each example, the log probability of what it observes. Empty if not asked for."""
    approximate: bool = False

    @property
    def accuracy(self) -> float:
        return sum(self.correct) / len(self.correct)

    @property
    def log_likelihood(self) -> float:
        """The mean over the examples that some labelling explains."""
        finite = [value for value in self.log_likelihoods if value > float("-inf")]
        return sum(finite) / len(finite) if finite else float("-inf")

    @property
    def unexplained(self) -> list[int]:
        """The positions of the examples that no labelling explains, as with a misspelt label."""
        return [at for at, value in enumerate(self.log_likelihoods) if value == float("-inf")]

    def worst(self, count: int | None = None) -> list[int]:
        """The positions of the least likely examples, the worst first: probable label errors."""
        return sorted(range(len(self.log_likelihoods)), key=self.log_likelihoods.__getitem__)[
            :count
        ]

    def __float__(self) -> float:
        return self.accuracy

    def __repr__(self) -> str:
        likelihood = f", log_likelihood={self.log_likelihood:.4f}" if self.log_likelihoods else ""
        counts = f"examples={len(self.correct)}"
        if unexplained := self.unexplained:
            counts += f", of which no labelling explains {len(unexplained)}"
        return f"Evaluation(accuracy={self.accuracy:.4f}{likelihood}, {counts})"
