"""The options of `kb.fit`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any

from nesy.abduction.consistency import MEASURES
from nesy.abduction.training.history import Step
from nesy.errors import NesyError, suggestion
from nesy.files import PathLike


@dataclass(frozen=True, kw_only=True)
class Options:
    epochs: int | None = None
    """By default 2, or as many more as make about 1,500 steps."""
    batch_size: int | None = None
    """Examples a step. By default, as many as hold about 64 percepts."""
    consistency: str = "soft"
    seed: int | None = None
    """By default, one is drawn from torch's generator; the history records it."""
    optimizer: Any = None
    """An optimiser, or a function from parameters to one. Its rate is left alone."""
    learning_rate: float | None = None
    """The peak rate of the default optimiser, which otherwise follows from the network's size."""
    features: Callable[..., Any] | None = None
    """For "similarity": from a network's input batch to its features."""
    labelled: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """For a neural predicate, rows of its arguments. A few join every step."""
    validation: Any = None
    """Examples to score after each epoch, or the share of the training examples to hold out."""
    patience: int | None = None
    """Stop after this many epochs with no better validation, and restore the best weights."""
    callbacks: Sequence[Callable[[Step], Any]] = ()
    device: Any = None
    checkpoint: PathLike | None = None
    """A file that holds the run's state. If it exists, the run goes on from there."""
    progress: bool = True

    @classmethod
    def given(cls, options: Mapping[str, Any]) -> "Options":
        """Check the keywords of a call."""
        known = [each.name for each in fields(cls)]
        for name in options:
            if name not in known:
                raise NesyError(f"fit has no option {name}.{suggestion(name, known)}")
        return cls(**options)

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "patience"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and value > 0):
                raise NesyError(f"{name} is a whole number from 1 up, not {value!r}.")
        if self.seed is not None and not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise NesyError(f"seed is a whole number from 0 up, not {self.seed!r}.")
        if self.consistency not in MEASURES:
            raise NesyError(
                f"consistency is one of {', '.join(MEASURES)}, not {self.consistency!r}."
            )
        if self.patience is not None and self.validation is None:
            raise NesyError("patience needs validation: examples, or a share such as 0.1.")
        if isinstance(self.validation, float) and not 0 < self.validation < 1:
            raise NesyError(f"A validation share is between 0 and 1, not {self.validation}.")
