"""scikit-learn classifiers as perception."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from nesy.errors import NesyError
from nesy.perception.models import Features, Inputs, Model, Prediction
from nesy.perception.signature import IMPOSSIBLE, SourceSignature

_FIRST_FIT = 256  # percepts
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_DOUBT = 1e-3  # while training, no label is ruled out: a wrong certainty could never be revised


class EstimatorModel(Model):
    """A classifier over flattened percepts, trained by stochastic EM.

    Each percept keeps a label drawn from its latest abduced distribution, and the classifier is
    fitted again whenever half as many labels have come in as it has noted.
    """

    def __init__(self, network: Any, signature: SourceSignature) -> None:
        super().__init__(network, signature)
        if signature.outputs > 1:
            raise NesyError(f"{signature.name} has an index, which needs a torch module.")
        kinds = {type(label) for label in self.labels}
        self._classes = self.labels if kinds in ({int}, {str}) else list(range(len(self.labels)))
        self.collate.expected = (getattr(network, "n_features_in_", None),)
        self._training = False
        self._positions = False
        """Whether the classes are known to be positions among the labels."""
        self._noted: dict[Hashable, tuple[Sequence[Any], int]] = {}
        self._earlier: dict[Hashable, tuple[Sequence[Any], int]] = {}
        """What the last epoch noted. Older notes go, as a data set gives new percepts each time."""
        self._due = 0.0

    @staticmethod
    def accepts(network: Any) -> bool:
        return hasattr(network, "fit") and not isinstance(network, type)

    def reading(self) -> dict[str, Any]:
        return {"positions": self._positions}

    def read_as(self, saved: Mapping[str, Any]) -> None:
        classes = np.asarray(getattr(self.network, "classes_", ())).tolist()
        unnamed = any(type(each) is int and each not in self.labels for each in classes)
        self._positions = bool(saved.get("positions", unnamed))

    @contextmanager
    def mode(self, *, training: bool) -> Iterator[None]:
        before, self._training = self._training, training or self._training
        if training and not before:
            # A classifier that came fitted is replaced only after a whole epoch.
            self._due = np.inf if hasattr(self.network, "classes_") else _FIRST_FIT
        try:
            yield
        finally:
            self._training = before
            if not before:
                self._noted, self._earlier = {}, {}

    def _read(self, inputs: Inputs, features: Features) -> Prediction:
        batches, rows = self._rows(inputs)
        chances = self._chances(rows) + _DOUBT * self._training
        weights = torch.from_numpy(chances / chances.sum(1, keepdims=True)).log()
        found = None
        if features and self.features is not None:
            found = self._own_features(batches, len(inputs))
        elif features:
            found = torch.from_numpy(rows) if isinstance(rows, np.ndarray) else weights.exp()
        return Prediction(
            weights.float().clamp_min(IMPOSSIBLE),
            None if found is None else self._per_output(found),
        )

    def learn(self, keys: Sequence[Hashable], inputs: Inputs, targets: Tensor) -> None:
        """Note the abduced distributions, [calls, labels], of some calls."""
        informed = (targets.sum(1) > 0).nonzero()[:, 0]
        labels = torch.multinomial(targets[informed], 1)[:, 0]
        for at, label in zip(informed.tolist(), labels.tolist(), strict=True):
            self._noted[keys[at]] = inputs[at], label
        self._due -= len(informed)
        if self._due <= 0:
            self.refit()

    def refit(self, *, whole: bool = False) -> None:
        """Fit the classifier on the labels noted so far: the `whole` of them, or a random half.

        One that memorises, as a forest does, would never revise a label that it was fitted on.
        """
        noted = list((self._earlier | self._noted).values())
        if not whole:
            noted = [noted[at] for at in torch.randperm(len(noted))[::2].tolist()]
        labels = [self._classes[label] for _, label in noted]
        if len(set(labels)) > 1:
            rows = self._rows([inputs for inputs, _ in noted])[1]
            self._guarded(self.network.fit, rows, np.array(labels))
            self._positions = self._classes is not self.labels
        self._due = max(_FIRST_FIT, len(self._earlier | self._noted) // 2)

    def end_epoch(self, *, last: bool) -> None:
        self.refit(whole=last)
        self._noted, self._earlier = {}, self._noted

    def _rows(self, inputs: Inputs) -> tuple[list[Any], Any]:
        batches = [self.collate(column, torch.float32) for column in zip(*inputs, strict=True)]
        if not all(isinstance(batch, Tensor) for batch in batches):
            return batches, batches[0] if len(batches) == 1 else list(zip(*batches, strict=True))
        if len(batches) == 1 and getattr(self.network, "patch", None):  # it convolves over images
            return batches, batches[0].numpy(force=True)
        return batches, torch.cat([b.reshape(len(b), -1) for b in batches], 1).numpy(force=True)

    def _chances(self, rows: Any) -> np.ndarray:
        chances = np.zeros((len(rows), len(self.labels)))
        if not hasattr(self.network, "classes_"):
            if self._training:
                return chances
            raise NesyError(f"The classifier of {self.name} is not fitted. Call kb.fit first.")
        classes = np.asarray(self.network.classes_)
        if hasattr(self.network, "predict_proba"):
            found = self._guarded(self.network.predict_proba, rows)
        else:
            found = self._guarded(self.network.predict, rows)[:, None] == classes
        chances[:, self._columns(classes.tolist())] = found
        return chances

    def _columns(self, classes: list[Any]) -> list[int]:
        """The place of each class among the labels.

        A class is the label that it names. Whole numbers are positions if the labels are not.
        """
        labels, kinds = self.labels, {*map(type, classes)}
        truths = [_TRUTH.get(str(label).lower()) for label in labels]
        texts = [str(label) for label in labels]
        spellings = [labels, *([texts] if kinds == {str} else [truths] if kinds == {bool} else [])]
        named = (known for known in spellings if all(each in known for each in classes))
        readings = [[known.index(each) for each in classes] for known in named][:1]
        if kinds <= {int, float} and all(each in range(len(labels)) for each in classes):
            positions, whole = [*map(int, classes)], len(classes) == len(labels)
            if self._positions or (self._classes is not labels and whole and kinds == {int}):
                return positions
            if None not in truths and len(labels) == 2:
                readings.append([truths.index(each) for each in classes if each in truths])
            numbers = all(isinstance(label, int | float) for label in labels)
            if not numbers or (whole and not readings):
                readings.append(positions)
        if readings and all(each == readings[0] for each in readings):
            return readings[0]
        raise NesyError(
            f"Cannot tell which of the labels {labels} of {self.name} each of its classifier's "
            f"classes {classes} is. Fit the classifier on the labels themselves, or on their text."
        )

    def _guarded(self, method: Any, *arguments: Any) -> Any:
        try:
            return method(*arguments)
        except (ValueError, TypeError) as error:
            raise NesyError(f"The classifier of {self.name} failed: {error}") from error
