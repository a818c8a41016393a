"""Training examples with their explanations, ready to be batched."""

import math
import statistics
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch

from nesy.errors import NesyError
from nesy.inference.batches import Batch
from nesy.inference.calls import Call, Plan, calls_of, plan_for
from nesy.inference.compiler.compiler import Explained, too_large
from nesy.inference.forms import Form
from nesy.inference.goals import Goal, Reader
from nesy.inference.perceiver import Perceiver
from nesy.inference.reasoner import Reasoner
from nesy.memory import gc_paused
from nesy.perception.collation import is_picture
from nesy.perception.models import Model
from nesy.perception.sources import IMPOSSIBLE
from nesy.percepts import Percept, digest, is_raw_percept, names_image
from nesy.streams import collected, copied
from nesy.terms import subterms
from nesy.training.parameters import fit_parameters

_AT_ONCE = 256  # examples of a data set
_FRUITLESS_SEARCHES = 24  # with no example explained so far, training gives up after these


class CompiledExample(NamedTuple):
    """An example that something explains."""

    position: int
    goal: Goal
    explained: Explained
    plan: Plan
    calls: list[Call]
    form: Form


def percepts_in(example: CompiledExample | Goal) -> set[Hashable]:
    """What stands for each percept that `example` has read. Copies of a percept count as it."""
    given = example.percepts if isinstance(example, Goal) else [c.inputs for c in example.calls]
    return {
        digest(Path(part) if names_image(part) else part) or Percept(part)
        for part in subterms(given)
        if isinstance(part, Percept) or is_raw_percept(part) or names_image(part)
    }


class TrainingSet:
    """The examples of one `fit`. A list is read at once; a data set, a batch at a time."""

    def __init__(
        self, reasoner: Reasoner, reader: Reader, predicate: str | None, rows: Any
    ) -> None:
        self.reasoner, self.reader, self.predicate = reasoner, reader, predicate
        self.unexplained: set[int] = set()
        """The positions of the examples that no labelling explains."""
        self.approximate = False
        """Whether an example was too large for an exact form."""
        self._searched = 0
        self._used = 0
        self._ranked: list[CompiledExample] = []
        self._plans: dict[Any, Plan] = {}
        self._certain: dict[Explained, bool] = {}
        self._ready: dict[int, CompiledExample | Goal] | None = None
        lazy = hasattr(rows, "__len__") and hasattr(rows, "__getitem__")
        self._rows = rows if lazy and not isinstance(rows, tuple) else collected(rows)
        if not len(self._rows):
            raise NesyError("There are no examples to train on.")

    def __len__(self) -> int:
        return len(self._rows)

    def goals(self, positions: Sequence[int]) -> list[Goal]:
        """The goals that the examples at `positions` observe."""
        rows: Any = (self._rows[at] for at in positions)
        rows = list(rows) if isinstance(self._rows, list) else copied(rows)
        return self.reader.goals(self.predicate, rows, positions=positions)

    def parts(self) -> Iterator[range]:
        """All positions, a few at a time, as a data set need not fit in memory."""
        size = len(self) if isinstance(self._rows, list) else _AT_ONCE
        return (range(at, min(at + size, len(self))) for at in range(0, len(self), size))

    def sample(self) -> range:
        """About fifty positions, evenly spread."""
        return range(0, len(self), math.ceil(len(self) / 50))

    @gc_paused()
    def percepts(self) -> list[set[Hashable]]:
        """The `percepts_in` each example, with those that it reaches through facts."""
        found = []
        for positions in self.parts():
            ready = self._explain(positions)
            found += [percepts_in(ready[at]) if at in ready else set() for at in positions]
        self.unexplained, self.approximate = set(), False  # those tell of the training share
        return found

    @gc_paused()
    def prepare(self, positions: Sequence[int]) -> None:
        """Explain the examples of a list and decode their images, so that faults show at once."""
        if isinstance(self._rows, list):
            self._ready = self._explain(positions)
            self.check_explained(len(positions))
            examples = [each for each in self._ready.values() if isinstance(each, CompiledExample)]
            self._read_images(examples)
            self._ranked = [each for each in examples if each.goal.error is not None]
            self.calibrate()

    def calibrate(self, fitted: list[Any] | None = None) -> None:
        """Fit the parameters to the examples that have an error goal, and rank those again.

        A checkpoint gives the parameters and the scale of errors that were `fitted` before.
        """
        if self._ranked:
            goals, explained = zip(
                *((each.goal, each.explained) for each in self._ranked), strict=True
            )
            if fitted is None:
                fit_parameters(self.reasoner, goals, explained)
            else:
                self.reasoner.residuals.parameters, self.reasoner.residuals.scale = fitted
            assert self._ready is not None
            for example, form in zip(
                self._ranked, self.reasoner.forms(goals, explained), strict=True
            ):
                self._ready[example.position] = example._replace(form=form)

    def at(self, positions: Sequence[int]) -> list[CompiledExample]:
        """The examples among the examples at `positions`."""
        ready = self._explain(positions) if self._ready is None else self._ready
        perceiver, examples = None, []
        for position in positions:
            example = ready.get(position)
            if isinstance(example, Goal):
                perceiver = perceiver or Perceiver(self.reasoner.sources)
                example = self._search(position, example, perceiver)
            if example is not None:
                examples.append(example)
        self._used += len(examples)
        return examples

    def percepts_per_example(self) -> float:
        """The mean over a few examples."""
        return statistics.mean(len(goal.percepts) for goal in self.goals(self.sample()))

    def check_explained(self, seen: int) -> None:
        """Refuse to go on if none of the `seen` examples has an explanation."""
        if len(self.unexplained) >= seen:
            first = min(self.unexplained)
            [goal] = self.goals([first])
            raise NesyError(
                f"No labelling explains any of the {seen:,} examples. Example {first} is "
                f"{goal}, observed as {goal.target == 1 or goal.target}. "
                "Check the order of the arguments, and that their types are those of the program."
            )

    def uniform_weights(self, examples: Sequence[CompiledExample]) -> torch.Tensor:
        """[slots, width]: the log weights under which every label of a slot is as likely."""
        counts = torch.tensor([len(w.labels) for each in examples for w, _, _ in each.plan])[
            :, None
        ]
        possible = torch.arange(self.reasoner.sources.width) < counts
        return torch.where(possible, -counts.double().log(), IMPOSSIBLE)

    def _explain(self, positions: Sequence[int]) -> dict[int, CompiledExample | Goal]:
        """Each example as an example, or as a bare goal if it must be searched at every step."""
        goals = self.goals(positions)
        known = self.reasoner.compiler.explain_all((g.pattern for g in goals), training=True)
        ready: dict[int, CompiledExample | Goal] = {}
        for position, goal in zip(positions, goals, strict=True):
            explained = known[goal.pattern]
            if goal.error is not None and (explained is None or not isinstance(self._rows, list)):
                raise NesyError(
                    f"Example {position} has an error goal, so it must come in a list and be small "
                    "enough to explain exactly."
                )
            example = goal if explained is None else self._compiled(position, goal, explained)
            if example is None:
                self.unexplained.add(position)
            else:
                ready[position] = example
        return ready

    def _compiled(self, position: int, goal: Goal, explained: Explained) -> CompiledExample | None:
        derivations = explained.derivations
        self.approximate |= derivations.approximate
        plan = self._plans.get(derivations)
        if plan is None:
            plan = plan_for(self.reasoner.sources, derivations.slots)
            self._plans[derivations] = plan
        example = CompiledExample(
            position, goal, explained, plan, calls_of(goal, plan), explained.form
        )
        if goal.target > 0 and not explained.answers:
            return None
        return None if goal.target < 1 and self._always_holds(example) else example

    def _always_holds(self, example: CompiledExample) -> bool:
        if example.explained not in self._certain:
            batch = Batch([example.form], self.reasoner.sources.width)
            total = batch.expect(self.uniform_weights([example])).log_probability
            self._certain[example.explained] = bool(total > -1e-12)
        return self._certain[example.explained]

    def _search(self, position: int, goal: Goal, perceiver: Perceiver) -> CompiledExample | None:
        explained = self.reasoner.search(goal, perceiver, thorough=False)
        example = self._compiled(position, goal, explained)
        self._searched += 1
        self._certain.pop(explained, None)
        del self._plans[explained.derivations]
        if example is not None:
            self._used += 1
        elif not self._used and self._searched >= min(_FRUITLESS_SEARCHES, len(self)):
            raise too_large(goal.pattern)
        return example

    def _read_images(self, examples: list[CompiledExample]) -> None:
        pictures = {
            (call.key, at): (example.position, call.weigher, value)
            for example in reversed(examples)
            for call in example.calls
            for at, value in enumerate(call.inputs)
            if not hasattr(value, "ndim") and is_picture(value) and isinstance(call.weigher, Model)
        }
        for model in {model for _, model, _ in pictures.values()}:
            calls = (call for each in examples for call in each.calls if call.weigher is model)
            with suppress(NesyError):  # it is raised again below, with its example
                model.collate.settle([value for call in calls for value in call.inputs])
        for position, model, picture in sorted(pictures.values(), key=lambda found: found[0]):
            try:
                model.collate.image(picture)
            except NesyError as error:
                raise type(error)(f"Example {position}: {error}") from None
