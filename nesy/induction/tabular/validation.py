"""How clauses did on rows that they were not learned from."""

from dataclasses import dataclass

import numpy as np

from nesy.induction.tabular.columns import Array


@dataclass(frozen=True)
class Validation:
    method: str
    confusion: list[list[int]]
    """How many rows of each class were given each class. A last row may be for unknown classes."""

    @classmethod
    def of(cls, method: str, truth: Array, given: Array, n_classes: int) -> "Validation":
        cells = np.bincount(truth * n_classes + given, minlength=(n_classes + 1) * n_classes)
        rows = cells.reshape(-1, n_classes).tolist()
        return cls(method, rows if any(rows[-1]) else rows[:-1])

    @property
    def rows(self) -> int:
        return sum(map(sum, self.confusion))

    @property
    def right(self) -> int:
        return int(np.trace(self.confusion))

    @property
    def accuracy(self) -> float:
        return self.right / self.rows

    @property
    def beats_majority(self) -> bool:
        return self.right > max(map(sum, self.confusion))

    def share(self, label: int) -> float:
        """The accuracy of always giving this class."""
        return sum(self.confusion[label]) / self.rows
