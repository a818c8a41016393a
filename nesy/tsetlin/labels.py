"""From the user's classes or labels to the machine's outputs, and back."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import torch
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import column_or_1d
from torch import Tensor

from nesy.estimator_errors import InputError, input_errors


@dataclass
class Labels:
    """One output for each of `classes`. With `several`, an example may have any number of them."""

    classes: np.ndarray
    several: bool
    dtype: np.dtype  # of predictions

    @classmethod
    def of(cls, y: np.ndarray, classes: Any, partial: bool) -> "Labels":
        if y.dtype == object and len({isinstance(label, str) for label in y.flat}) > 1:
            raise InputError("y must hold texts alone or numbers alone, with none missing.")
        with input_errors():
            check_classification_targets(y)
            if type_of_target(y) == "multilabel-indicator":
                return cls(np.arange(y.shape[1]), True, y.dtype)
            if partial and classes is None:
                raise ValueError("classes must be passed on the first call to partial_fit.")
            classes = np.unique(classes if partial else y)
        if len(classes) < 2:
            raise InputError(f"There is only one class, {classes.tolist()}: nothing to tell apart.")
        return cls(classes, False, classes.dtype)

    @property
    def binary(self) -> bool:
        return len(self.classes) == 2 and not self.several

    def check_classes(self, classes: Any) -> None:
        if not (
            classes is None or self.several or np.array_equal(np.unique(classes), self.classes)
        ):
            raise InputError(f"`classes` is not the same as at first, {self.classes.tolist()}.")

    def encode(self, y: np.ndarray) -> Tensor:
        if self.several:
            y = y.toarray() if hasattr(y, "toarray") else y
            if y.shape[1:] != self.classes.shape or not np.isin(y, (0, 1)).all():
                raise InputError(f"y must have {len(self.classes)} columns of 0 and 1.")
            return torch.tensor(y == 1)
        with input_errors():
            y = column_or_1d(y, warn=True)
        if not (known := np.isin(y, self.classes)).all():
            raise InputError(f"y holds {y[~known].tolist()[0]!r}, which is not one of the classes.")
        return torch.from_numpy(np.searchsorted(self.classes, y))

    def indicators(self, targets: Tensor) -> Tensor:
        """bool [examples, outputs]."""
        outputs = torch.arange(len(self.classes), device=targets.device)
        return targets if self.several else targets[:, None] == outputs

    def decide(self, votes: Tensor) -> Tensor:
        return votes > 0 if self.several else votes.argmax(1)

    def probabilities(self, votes: Tensor) -> Tensor:
        """From votes in units of T. The scales follow held-out loss on a range of tables."""
        if self.several:
            return (4 * votes).sigmoid()
        return (votes * (1 + math.log2(len(self.classes)))).softmax(1)

    def decode(self, targets: Tensor) -> np.ndarray:
        return targets.numpy().astype(self.dtype) if self.several else self.classes[targets.numpy()]

    def frequencies(self, targets: Tensor, class_weight: Any) -> Tensor | None:
        """How often to draw each example. Among several labels, each combination is a class."""
        if class_weight is None:
            return None
        if class_weight == "balanced":
            _, group, sizes = targets.unique(dim=0, return_inverse=True, return_counts=True)
            return 1 / sizes[group]
        classes = [] if self.several else self.classes.tolist()
        for label, weight in class_weight.items():
            if label not in classes or not (
                isinstance(weight, Real) and 0 < float(weight) < np.inf
            ):
                raise InputError(
                    f"`class_weight` gives {label!r} the weight {weight!r}. It takes a positive "
                    f"number for any of the classes {classes}."
                )
        weights = [float(class_weight.get(label, 1)) for label in self.classes.tolist()]
        return None if self.several else torch.tensor(weights, device=targets.device)[targets]

    def state(self) -> dict[str, Any]:
        return {"classes": self.classes.tolist(), "several": self.several, "dtype": self.dtype.str}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Labels":
        dtype, several = np.dtype(state["dtype"]), state["several"]
        return cls(np.array(state["classes"], None if several else dtype), several, dtype)
