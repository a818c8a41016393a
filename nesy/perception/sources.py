"""The neural and choice predicates of a program, and what weighs their labels."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nesy.errors import NesyError, suggestion
from nesy.perception.signature import IMPOSSIBLE, Signature
from nesy.terms import split_indicator

if TYPE_CHECKING:
    from nesy.perception.models import Model


@dataclass(eq=False)
class Source(Signature):
    """One neural or choice predicate."""

    weights: list[float] | None = None
    """The prior of a choice; None for a neural predicate."""
    learned: bool = False
    """Whether `fit` estimates the weights."""
    model: "Model | None" = None

    def log_weights(self) -> list[float]:
        """The prior of a choice, in logs."""
        return [math.log(weight) if weight else IMPOSSIBLE for weight in self.weights or ()]

    def bound_model(self) -> "Model":
        """The network of a neural predicate."""
        if self.model is None:
            raise NesyError(
                f"The neural predicate {self.name}/{len(self.arguments) + 1} has no network. "
                f"Give it one with kb.bind({self.name!r}, network) or load_kb(..., networks=), "
                "or train a built-in one with `nesy train`."
            )
        return self.model


class Sources(dict[str, Source]):
    """The sources of one program, by name."""

    def declare(
        self, name: str, kind: str, arguments: list[Any], labels: list[Any], prior: list[float]
    ) -> None:
        """Add a source as Prolog reports it. A known one keeps its network or learned weights."""
        source = self.setdefault(name, Source(name, arguments, labels))
        if kind == "choice" and (prior or not source.learned):
            given = prior or [1.0] * len(labels)
            source.weights, source.learned = [weight / sum(given) for weight in given], not prior

    @property
    def width(self) -> int:
        """The most labels that any source has."""
        return max((len(source.labels) for source in self.values()), default=1)

    @property
    def models(self) -> list["Model"]:
        """The bound networks. One that predicates share is listed once."""
        return list(dict.fromkeys(s.model for s in self.values() if s.model is not None))

    def named(self, predicate: str) -> Source | None:
        """The source given as `name` or `name/arity`."""
        return self.get(predicate) or self.get(split_indicator(predicate)[0])

    def bind(
        self, name: str, network: Any, features: Any, preprocessing: Any, outputs: Any = None
    ) -> None:
        """Let `network` weigh the labels of the neural predicate `name` or `name/arity`."""
        source = self.named(name)
        if source is None:
            hint = suggestion(name, self) or f" Declare it with :- neural({name}/2, Labels)."
            raise NesyError(f"{name} is not a neural predicate.{hint}")
        if source.weights is not None:
            raise NesyError(f"{name} is a choice, which has weights and takes no network.")
        for other in self.values():
            if other is not source and other.model and other.model.network is network:
                if (other.outputs, len(other.labels)) != (source.outputs, len(source.labels)):
                    raise NesyError(
                        f"{name} and {other.name} cannot share a network: they need outputs of "
                        "different sizes."
                    )
                source.model = other.model
                break
        else:
            source.model = wrap(network, source)
        source.model.configure(features, preprocessing, outputs)


def wrap(network: Any, signature: Signature) -> "Model":
    """The model for whatever `kb.bind` was given."""
    from nesy.perception.estimators import EstimatorModel
    from nesy.perception.modules import TorchModel

    for kind in (TorchModel, EstimatorModel):
        if kind.accepts(network):
            return kind(network, signature)
    raise NesyError(
        f"The network of {signature.name} is a torch module or a scikit-learn classifier, "
        f"not {network!r:.60}."
    )
