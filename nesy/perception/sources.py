"""The neural and choice predicates of a program, and what weighs their labels."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nesy.errors import NesyError, suggestion
from nesy.perception.signature import IMPOSSIBLE, SourceSignature
from nesy.terms import Term, Var, split_indicator

if TYPE_CHECKING:
    from nesy.perception.models import Model


@dataclass(eq=False)
class Source(SourceSignature):
    """One neural or choice predicate, or what weighs some of ProbLog's annotated clauses."""

    weights: list[float] | None = None
    """The prior of a choice; None for a neural predicate."""
    learned: bool = False
    """Whether `fit` estimates the weights."""
    model: "Model | None" = None
    kind: str = "neural"
    """Or "choice", "learned" for a clause with `t(_)`, or "weighted" for the clauses with numbers.
    A slot of the last two has the inputs weights, clause and number: see `annotations.pl`."""
    fixed: Sequence[int] = ()
    """The positions of the weights that `fit` leaves as they are."""

    def log_weights(self, inputs: Sequence[Any] = ()) -> list[float]:
        """The prior of a choice's slot with these inputs, in logs."""
        weights = inputs[0] if self.kind == "weighted" else self.weights or ()
        return [math.log(weight) if weight else IMPOSSIBLE for weight in weights]

    def estimate(self, counts: Sequence[float]) -> None:
        """Make the weights that are not fixed proportional to `counts`."""
        assert self.weights is not None
        kept = {at: self.weights[at] for at in self.fixed}
        total = sum(count for at, count in enumerate(counts) if at not in kept)
        share = (1 - sum(kept.values())) / total
        self.weights = [kept.get(at, count * share) for at, count in enumerate(counts)]

    def shown(self, inputs: Sequence[Any]) -> tuple[Any, list[Any]]:
        """What an explanation calls the slot with these inputs, and each of its labels.

        An annotated clause is called by its grounding, without the weights. A later clause with
        the same grounding has a number too. The labels of a disjunction are its heads.
        """
        if self.kind not in ("learned", "weighted"):
            return Term(self.name, *inputs) if inputs else self.name, self.labels
        _, written, number = inputs
        clause, heads = _unweighted(written)
        labels = self.labels if len(heads) == 1 else [*heads, "none"][: len(self.labels)]
        return clause if number == 1 else Term("#", clause, number), labels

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
        self, name: str, kind: Any, arguments: list[Any], labels: list[Any], prior: list[float]
    ) -> None:
        """Add a source as Prolog reports it. A known one keeps its network or learned weights."""
        source = self.get(name)
        if source is None or (source.arguments, source.labels) != (arguments, labels):
            source = self[name] = Source(name, arguments, labels)
        if isinstance(kind, Term) and not source.learned:
            source.kind, [source.fixed] = kind.name, kind.args
            source.weights, source.learned = prior, True
        elif kind in ("choice", "weighted") and (prior or not source.learned):
            given = prior or [1.0] * len(labels)
            source.kind, source.weights = kind, [weight / sum(given) for weight in given]
            source.learned = kind == "choice" and not prior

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
            neural = [each for each in self if self[each].weights is None]
            hint = suggestion(name, neural) or f" Declare it with :- neural({name}/2, Labels)."
            if "::" in self and neural:
                hint = f" An nn clause is bound by its network's name: {', '.join(neural)}."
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
        for later in self:  # further clauses that name this network
            if later.startswith(f"{source.name} #") and self[later].weights is None:
                self.bind(later, network, None, None)


def _unweighted(written: Term) -> tuple[Any, list[Any]]:
    """An annotated clause without its weights, and its heads."""
    if written.name == ":-":
        left, heads = _unweighted(written.args[0])
        return Term(":-", left, _with_variables(written.args[1])), heads
    heads = []
    while written.name == ";":
        first, written = written.args
        heads.append(first.args[1])
    heads.append(written.args[1])
    return functools.reduce(lambda rest, head: Term(";", head, rest), reversed(heads)), heads


def _with_variables(part: Any) -> Any:
    if isinstance(part, Term):
        own = part.name == "$VAR"
        return Var(part.args[0]) if own else Term(part.name, *map(_with_variables, part.args))
    return list(map(_with_variables, part)) if isinstance(part, list) else part


def wrap(network: Any, signature: SourceSignature) -> "Model":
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
