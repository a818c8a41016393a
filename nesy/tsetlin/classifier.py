"""The Tsetlin machine as a scikit-learn classifier."""

import json
import math
from dataclasses import asdict
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import validate_data
from torch import Tensor

from nesy.estimator_errors import InputError, NotFittedError, input_errors
from nesy.tsetlin import settings
from nesy.tsetlin.description import WeightedClause, describe, read_clauses
from nesy.tsetlin.features import Features
from nesy.tsetlin.inputs import Encoding, Sample, as_array, categorical_columns, usable_device
from nesy.tsetlin.labels import Labels
from nesy.tsetlin.machine import Machine
from nesy.tsetlin.team import Team

_BLOCK = 10_240  # examples encoded at once in prediction
_COUNT = [Interval(Integral, 1, None, closed="left"), None]
_ARRAYS: dict[str, Any] = {"dtype": None, "ensure_all_finite": False, "allow_nd": True}


class TsetlinClassifier(ClassifierMixin, BaseEstimator):
    """A weighted vote of readable conjunctions, over numbers, categories or image patches.

    Numbers become tests `column > threshold`, and each of a column's 256 commonest categories one
    bit. A missing number is the column's median, with a bit `is missing` if training had gaps.

    A setting left at None is chosen from the training data; `settings_` holds the choice.

    n_clauses     over all classes, which share them
    epochs        passes over the data. At None, short trial runs on a table also choose T and s.
                  Two more passes then train the weights alone, unless labels seem to be wrong
    threshold     T, the vote at which an example stops teaching
    specificity   s: the larger, the longer the clauses
    budget        the number of literals past which a clause stops growing; None for no limit
    boost         whether true literals always gain from Type I feedback
    weighted      whether clauses learn integer weights, or each votes 1 or -1
    bits          the most thresholds for one column of numbers, or one channel
    categorical   names or positions of the columns whose numbers are categories
    patch         the side, or height and width, of a window to slide over images
    class_weight  "balanced" to meet every class equally often, or a weight for each class
    distributed   under torchrun, split every batch among the ranks, which all get the same data.
                  It costs a message a batch, so on two cores one process is faster
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_clauses": _COUNT,
        "epochs": _COUNT,
        "threshold": [Interval(Real, 0, None, closed="neither"), None],
        "specificity": [Interval(Real, 1, None, closed="left"), None],
        "budget": _COUNT,
        "boost": ["boolean"],
        "weighted": ["boolean"],
        "bits": _COUNT,
        "categorical": ["array-like", None],
        "patch": [*_COUNT, tuple, list],
        "class_weight": [StrOptions({"balanced"}), dict, None],
        "device": [str, torch.device],
        "distributed": ["boolean"],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_clauses: int | None = None,
        *,
        epochs: int | None = None,
        threshold: float | None = None,
        specificity: float | None = None,
        budget: int | None = 32,
        boost: bool = True,
        weighted: bool = True,
        bits: int | None = None,
        categorical: list[int | str] | None = None,
        patch: int | tuple[int, int] | None = None,
        class_weight: str | dict[Any, float] | None = None,
        device: torch.device | str = "cpu",
        distributed: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_clauses = n_clauses
        self.epochs = epochs
        self.threshold = threshold
        self.specificity = specificity
        self.budget = budget
        self.boost = boost
        self.weighted = weighted
        self.bits = bits
        self.categorical = categorical
        self.patch = patch
        self.class_weight = class_weight
        self.device = device
        self.distributed = distributed
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn afresh. `y` holds a class for each example, or a row of 0 and 1 for its labels."""
        sample, style = self._begin(X, y, None, streaming=False), self._usual_style()
        n = len(sample.bits)
        if self.weighted and not (self.epochs or self.threshold or self.specificity or self.patch):
            style = settings.choose_style(n, partial(self._trial, sample), self.seed_)
        self.n_iter_ = int(self.epochs or settings.default_epochs(n))
        self.settings_ = self._settings(style, n * self.n_iter_)
        self.machine_ = self._train(self._machine(self.settings_), sample, self.n_iter_, style.wary)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Learn from one more pass over these examples.

        The first call needs all the `classes`, and its examples fix the thresholds and categories.
        """
        if self.__sklearn_is_fitted__():
            array, y = self._validate(X, y, reset=False)
            self.labels_.check_classes(classes)
            sample = self._encode(array, y, self.machine_.device)
        else:
            sample = self._begin(X, y, classes, streaming=True)
            self.settings_ = self._settings(self._usual_style(), settings.STREAM)
            self.machine_, self.n_iter_ = self._machine(self.settings_), 0
        self.n_iter_ += 1
        self.machine_.seed(self.seed_ + self.n_iter_)
        self._train(self.machine_, sample, epochs=1, streaming=True)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """The votes, in units of T. For two classes, the second's less the first's."""
        votes = self._votes(X).numpy()
        return votes[:, 1] - votes[:, 0] if self.labels_.binary else votes

    def predict(self, X: Any) -> np.ndarray:
        votes = self._votes(X)
        return self.labels_.decode(self.labels_.decide(votes))

    def predict_proba(self, X: Any) -> np.ndarray:
        """[examples, classes]; for several labels, the probability of each."""
        votes = self._votes(X)
        return self.labels_.probabilities(votes).numpy()

    def clauses(self) -> list[WeightedClause]:
        """The clauses in the columns' names, each with its votes, heaviest first."""
        machine = self._fitted()
        include, weights = machine.include.numpy(force=True), machine.weights.numpy(force=True)
        return read_clauses(include, weights, self.encoding_.tests(), self.classes_.tolist())

    def describe(self, top: int = 5) -> str:
        """For each class, the `top` clauses that speak most for it."""
        clauses, rivals = self.clauses(), not self.labels_.several
        return "\n".join(describe(clauses, c, top, rivals) for c in self.classes_.tolist())

    def state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """All that `from_state` needs: a dictionary that JSON can hold, and tensors."""
        machine = self._fitted()
        parameters = self.get_params() | {"device": "cpu", "distributed": False}
        if not isinstance(self.random_state, Integral):
            parameters["random_state"] = None
        if isinstance(self.class_weight, dict):  # JSON would turn its keys into texts
            parameters["class_weight"] = list(self.class_weight.items())
        config = {
            "parameters": json.loads(json.dumps(parameters, default=lambda value: value.tolist())),
            "encoding": asdict(self.encoding_),
            "labels": self.labels_.state(),
            "named": hasattr(self, "feature_names_in_"),
            "fitted": {name: getattr(self, name) for name in ("settings_", "seed_", "n_iter_")},
        }
        tensors = {"states": machine.states, "weights": machine.weights}
        return config, {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}

    @classmethod
    def from_state(cls, config: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        """The classifier that `state` described, on the CPU."""
        try:
            model = cls(**config["parameters"])
            if isinstance(model.class_weight, list):
                model.class_weight = dict(model.class_weight)
            features = Features(**config["encoding"]["features"])
            model.encoding_ = Encoding(**config["encoding"] | {"features": features})
            model.labels_ = Labels.from_state(config["labels"])
            model.n_features_in_ = model.encoding_.shape[0]
            if config["named"]:
                model.feature_names_in_ = np.array(features.names, object)
            fitted = config["fitted"]
            model.settings_, model.seed_ = fitted["settings_"], fitted["seed_"]
            model.n_iter_, model.machine_ = fitted["n_iter_"], model._machine(model.settings_)
            for name in ("states", "weights"):
                kept = getattr(model.machine_, name)
                kept.copy_(tensors[name].view(kept.shape))
        except (LookupError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"This is not the state of a TsetlinClassifier: {error!r}") from None
        return model

    @property
    def classes_(self) -> np.ndarray:
        return self.labels_.classes

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "machine_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        tags.classifier_tags.multi_label = True
        return tags

    def _fitted(self) -> Machine:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This TsetlinClassifier is not fitted yet: call fit first.")
        return self.machine_

    def _validate(self, X: Any, y: Any, reset: bool) -> tuple[np.ndarray, np.ndarray]:
        with input_errors():
            self._validate_params()
            return validate_data(
                self, as_array(X), as_array(y), reset=reset, multi_output=True, **_ARRAYS
            )

    def _begin(self, X: Any, y: Any, classes: Any, streaming: bool) -> Sample:
        """Fix the encoding, the classes and the seed from the first data."""
        self.__dict__.pop("machine_", None)  # a failed fit must not leave half of the old model
        array, y = self._validate(X, y, reset=True)
        self.labels_ = Labels.of(y, classes, streaming)
        if self.patch is not None:
            self.encoding_ = Encoding.of_images(array, self.patch, self.bits, streaming)
        else:
            numbered = [f"x{i}" for i in range(math.prod(array.shape[1:]))]
            names = list(getattr(self, "feature_names_in_", numbered))
            categorical = categorical_columns(X, names, self.categorical)
            self.encoding_ = Encoding.of_table(array, names, categorical, self.bits, streaming)
        seed = torch.tensor(check_random_state(self.random_state).randint(2**31))
        device = usable_device(self.device)
        self.seed_ = int(Team(self.distributed).agreed(seed.to(device)))
        return self._encode(array, y, device)

    def _encode(self, array: np.ndarray, y: np.ndarray, device: torch.device | str) -> Sample:
        bits = self.encoding_.encode(array, device)
        targets = self.labels_.encode(y).to(device)
        Team(self.distributed).check_same_data(bits, targets)
        return Sample(bits, targets, self.labels_.frequencies(targets, self.class_weight))

    def _usual_style(self) -> settings.Style:
        return settings.SLIDING if self.patch else settings.PLAIN

    def _settings(self, style: settings.Style, n_seen: int) -> dict[str, Any]:
        default = settings.default_clauses(len(self.classes_), self.patch is not None)
        n_clauses = int(self.n_clauses or default)
        return {
            "n_clauses": n_clauses,
            "threshold": float(self.threshold or style.threshold(n_clauses, n_seen, self.weighted)),
            "specificity": [float(self.specificity or s) for s in style.specificity],
            "start": settings.start(n_seen),
        }

    def _machine(self, chosen: dict[str, Any]) -> Machine:
        low, high = chosen["specificity"]
        return Machine(
            2 * len(self.encoding_.tests()),
            len(self.classes_),
            n_clauses=chosen["n_clauses"],
            threshold=chosen["threshold"],
            specificity=low * (high / low) ** torch.linspace(0, 1, chosen["n_clauses"]),
            start=chosen["start"],
            budget=self.budget,
            boost=self.boost,
            weighted=self.weighted,
            depth=settings.DEPTH,
            stride=settings.STRIDE,
            seed=self.seed_,
            device=self.device,
            distributed=self.distributed,
        )

    def _train(
        self,
        machine: Machine,
        sample: Sample,
        epochs: int,
        wary: bool = False,
        streaming: bool = False,
    ) -> Machine:
        examples = self.encoding_.examples(sample.bits)
        n_seen = max(len(examples), settings.STREAM // 6) if streaming else len(examples) * epochs
        # Where labels are wrong, closer weights would only fit the mistakes.
        reweighing = self.weighted and not (wary or streaming)
        n_clauses = len(machine.states)
        size = settings.batch_size(n_seen, n_clauses, bool(self.patch), reweighing=reweighing)
        drawing: dict[str, Any] = {"batch_size": size, "frequencies": sample.frequencies}
        machine.fit(examples, sample.targets, epochs, fade=not streaming, **drawing)
        if wary:
            settings.drop_chance_clauses(machine, examples, self.labels_.indicators(sample.targets))
        if reweighing:
            machine.fit_weights(examples, sample.targets, settings.WEIGHT_EPOCHS, **drawing)
        return machine

    def _trial(
        self, sample: Sample, style: settings.Style, train: Tensor, held_out: Tensor, epochs: int
    ) -> Tensor:
        """The weight of the mistakes that a machine in this style makes on each of `held_out`."""
        machine = self._machine(self._settings(style, len(train) * epochs))
        self._train(machine, sample.part(train), epochs, style.wary)
        bits, targets, frequencies = sample.part(held_out)
        wrong = self.labels_.decide(machine.votes(self.encoding_.examples(bits))) != targets
        return wrong.view(len(bits), -1).sum(1) * (1.0 if frequencies is None else frequencies)

    def _votes(self, X: Any) -> Tensor:
        machine = self._fitted()
        with input_errors():
            array = validate_data(self, as_array(X), reset=False, **_ARRAYS)
        blocks = np.array_split(array, math.ceil(len(array) / _BLOCK))
        bits = (self.encoding_.encode(block, machine.device) for block in blocks)
        votes = torch.cat([machine.votes(self.encoding_.examples(block)) for block in bits])
        return votes.cpu().double() / machine.threshold
