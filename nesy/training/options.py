"""The options of `kb.fit`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from numbers import Integral, Real
from typing import Any

from nesy.errors import NesyError, suggestion
from nesy.files import PathLike
from nesy.training.consistency import MEASURES, Measure
from nesy.training.history import TrainingStep


@dataclass(frozen=True, kw_only=True)
class Options:
    """`KnowledgeBase.fit` says what each means."""

    epochs: int | None = None
    batch_size: int | None = None
    consistency: str = "balanced"
    beam_width: int | None = None
    theta: float | None = None
    seed: int | None = None
    optimizer: Any = None
    learning_rate: float | None = None
    features: Callable[..., Any] | None = None
    labelled: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    validation: Any = None
    patience: int | None = None
    callbacks: Sequence[Callable[[TrainingStep], Any]] = ()
    device: Any = None
    checkpoint: PathLike | None = None
    progress: bool = True

    @classmethod
    def given(cls, options: Mapping[str, Any]) -> "Options":
        """Check the keywords of a call."""
        known = [each.name for each in fields(cls)]
        for name in options:
            if name not in known:
                raise NesyError(f"fit has no option {name}.{suggestion(name, known)}")
        return cls(**options)

    @cached_property
    def measure(self) -> Measure:
        measure = MEASURES[self.consistency]
        given = {"width": self.beam_width, "theta": self.theta}
        given = {name: value for name, value in given.items() if value is not None}
        if given and self.consistency != "similarity":
            raise NesyError('beam_width and theta need consistency="similarity".')
        return replace(measure, choose=partial(measure.choose, **given))

    def __post_init__(self) -> None:
        self._check_numbers()
        self._check_kinds()
        if isinstance(self.validation, Real):  # such as a NumPy scalar
            object.__setattr__(self, "validation", float(self.validation))

    def _check_numbers(self) -> None:
        for name in ("epochs", "batch_size", "beam_width", "patience"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) > 0):
                raise NesyError(f"{name} is a whole number from 1 up, not {value!r}.")
        if self.seed is not None and not (
            isinstance(self.seed, Integral) and 0 <= int(self.seed) < 2**62
        ):
            raise NesyError(f"seed is a whole number from 0 up, not {self.seed!r}.")
        for name, most in (("learning_rate", "1e30"), ("theta", "1")):
            value = getattr(self, name)
            if value is not None and not (
                isinstance(value, Real) and 0 <= float(value) <= float(most)
            ):
                raise NesyError(f"{name} is a number from 0 to {most}, not {value!r}.")
        if isinstance(self.validation, Real) and not 0 < float(self.validation) < 1:
            raise NesyError(f"A validation share is between 0 and 1, not {self.validation}.")

    def _check_kinds(self) -> None:
        if self.consistency not in list(MEASURES):
            raise NesyError(
                f"consistency is one of {', '.join(MEASURES)}, not {self.consistency!r}."
            )
        if self.patience is not None and self.validation is None:
            raise NesyError("patience needs validation: examples, or a share such as 0.1.")
        if self.optimizer is not None and self.learning_rate is not None:
            raise NesyError("learning_rate is for the default optimiser. Give yours its own.")
        if not (
            self.optimizer is None or callable(self.optimizer) or hasattr(self.optimizer, "step")
        ):
            raise NesyError(
                "optimizer is a torch optimiser, or a function from parameters to one, "
                f"not {self.optimizer!r:.60}."
            )
        if self.features is not None and not callable(self.features):
            raise NesyError("features is a function from a batch of percepts to their features.")
        if not isinstance(self.labelled, Mapping):
            raise NesyError('labelled maps a predicate to rows, as in {"digit": [(image, 3)]}.')
        if not isinstance(self.callbacks, Sequence) or not all(map(callable, self.callbacks)):
            raise NesyError("callbacks is a list of functions, each of which takes a step.")
