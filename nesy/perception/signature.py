"""What a neural or choice predicate declares: its arguments and its labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

IMPOSSIBLE = -1e30
"""The log weight of a label that cannot be. It is finite, so that differences are never NaN."""


@dataclass(eq=False)
class SourceSignature:
    name: str
    arguments: list[Any]
    """For each argument but the label: "percept", "term", the list of an index's values, or
    "instance" for one that tells slots apart and does not reach the network."""
    labels: list[Any]
    indexes: list[list[Any]] = field(init=False)

    def __post_init__(self) -> None:
        self.indexes = [values for values in self.arguments if isinstance(values, list)]

    @property
    def outputs(self) -> int:
        """How many slots one call of the network weighs."""
        return math.prod(map(len, self.indexes))

    def split(self, arguments: Sequence[Any]) -> tuple[list[Any], int]:
        """A slot's arguments as the network's inputs, and the place in its output."""
        inputs, index = [], 0
        for kind, argument in zip(self.arguments, arguments, strict=True):
            if isinstance(kind, list):
                index = index * len(kind) + kind.index(argument)
            elif kind != "instance":
                inputs.append(argument)
        return inputs, index
