"""Training examples with their explanations, ready to be batched."""

import math
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import torch

from nesy.errors import NesyError
from nesy.inference.calls import Call, Calls, Plan, calls_of, plan_for
from nesy.inference.circuits import Circuit
from nesy.inference.compiler import Oversized
from nesy.inference.estimates import Estimator
from nesy.inference.goals import Goal, Pattern, Reader
from nesy.inference.reasoner import Reasoner, job
from nesy.inference.requests import ANY
from nesy.memory import gc_paused
from nesy.perception.collation import is_picture
from nesy.perception.models import Model
from nesy.perception.sources import IMPOSSIBLE
from nesy.percepts import Percept, digest, is_raw_percept, names_image
from nesy.streams import collected, copied, may_overwrite
from nesy.terms import subterms
from nesy.training.mistyped import mistyped_number
from nesy.training.parameters import fit_parameters

_AT_ONCE = 256  # examples of a data set
_PATTERNS_AT_ONCE = 100  # that are compiled before the first step, or between two
_DIAGNOSED = 8  # distinct unexplained goals in which a cause is sought
_FRUITLESS_ESTIMATES = 24  # with no example explained so far, training gives up after these


class CompiledExample(NamedTuple):
    """An example that something explains."""

    position: int
    goal: Goal
    circuit: Circuit
    plan: Plan
    calls: list[Call]


def percepts_in(example: CompiledExample | Goal) -> set[Hashable]:
    """What stands for each percept that `example` has read. Copies of a percept count as it."""
    if isinstance(example, Goal):
        given = example.percepts
    else:
        given = [value for call in example.calls for value in call.inputs]
    return {
        digest(Path(part) if names_image(part) else part) or Percept(part)
        for part in subterms(given)
        if is_raw_percept(part) or isinstance(part, Percept) or names_image(part)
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
        """Whether an example was too large for an exact circuit."""
        self._failed: dict[Pattern, None] = {}
        self._estimated = 0
        self._any_explained = False
        self._ranked: list[CompiledExample] = []
        self._plans: dict[int, tuple[Any, Plan]] = {}  # by the identity of a list of slots
        self._oversized: dict[Pattern, Oversized] = {}
        self._ready: dict[int, CompiledExample | Goal] | None = None
        lazy = hasattr(rows, "__len__") and hasattr(rows, "__getitem__")
        self._rows = rows if lazy and not isinstance(rows, tuple) else collected(rows)
        self._goals: dict[int, Goal] = {}
        self._waiting: set[int] = set()
        if not len(self._rows):
            raise NesyError("There are no examples to train on.")

    def __len__(self) -> int:
        return len(self._rows)

    def goals(self, positions: Sequence[int]) -> list[Goal]:
        """The goals that the examples at `positions` observe."""
        if isinstance(self._rows, list):  # validation and checkpoints go through it again
            new = [at for at in positions if at not in self._goals]
            self._goals.update(zip(new, self._read(new), strict=True))
            return [self._goals[at] for at in positions]
        return self._read(positions)

    def _read(self, positions: Sequence[int]) -> list[Goal]:
        rows: Any = (self._rows[at] for at in positions)
        rows = copied(rows) if may_overwrite(self._rows) else list(rows)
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
        """What stands for the percepts of each example, with those that it reaches by facts."""
        found = []
        for positions in self.parts():
            ready = self._explain(positions)
            found += [percepts_in(ready[at]) if at in ready else set() for at in positions]
        self.unexplained, self.approximate = set(), False  # those tell of the training share
        self._failed.clear()
        return found

    @gc_paused()
    def prepare(self, positions: Sequence[int]) -> None:
        """Explain the examples of a list and decode their images, so that faults show at once.

        Where each needs a circuit of its own, most are left until training has begun.
        """
        if not isinstance(self._rows, list):
            return
        goals, self._ready = self.goals(positions), {}
        early = {*islice(dict.fromkeys(goal.pattern for goal in goals), _PATTERNS_AT_ONCE)}
        self._waiting = {
            at
            for at, goal in zip(positions, goals, strict=True)
            if not (goal.pattern in early or goal.error or any(map(_is_picture, goal.percepts)))
        }
        self._ready = self._explain([at for at in positions if at not in self._waiting])
        if not self._ready:
            self._catch_up(positions)
        self.check_explained(len(positions))
        examples = [each for each in self._ready.values() if isinstance(each, CompiledExample)]
        self._read_images(examples)
        self._ranked = [each for each in examples if each.goal.error is not None]
        self.calibrate()

    def _catch_up(self, positions: Sequence[int]) -> dict[int, CompiledExample | Goal]:
        assert self._ready is not None
        if self._waiting and (late := [at for at in positions if at in self._waiting]):
            late = [*dict.fromkeys([*late, *islice(self._waiting, _PATTERNS_AT_ONCE)])]
            self._ready |= self._explain(late)
            self._waiting.difference_update(late)
        return self._ready

    def calibrate(self, fitted: list[Any] | None = None) -> None:
        """Fit the parameters to the examples that have an error goal, and rank those again.

        A checkpoint gives the parameters and the scale of errors that were `fitted` before.
        """
        if self._ranked:
            goals, circuits = zip(*((e.goal, e.circuit) for e in self._ranked), strict=True)
            if fitted is None:
                fit_parameters(self.reasoner, goals, circuits)
            else:
                self.reasoner.residuals.parameters, self.reasoner.residuals.scale = fitted
            assert self._ready is not None
            ranked = self.reasoner.ranked(goals, circuits)
            for example, circuit in zip(self._ranked, ranked, strict=True):
                self._ready[example.position] = example._replace(circuit=circuit)

    def at(self, positions: Sequence[int]) -> list[CompiledExample]:
        """Those of the examples at `positions` that something explains."""
        ready = self._explain(positions) if self._ready is None else self._catch_up(positions)
        return self._usable(positions, ready)

    def passing(self, rows: list[Any], first: int, *, counted: bool) -> list[CompiledExample]:
        """As `at`, for `rows` that are not kept. Only if `counted` do they join `unexplained`."""
        positions, before = range(first, first + len(rows)), self.unexplained
        self.unexplained = before if counted else set()
        try:
            goals = self.reader.goals(self.predicate, rows, positions=positions)
            return self._usable(positions, self._explain(positions, goals))
        finally:
            self.unexplained = before

    def _usable(
        self, positions: Sequence[int], ready: dict[int, CompiledExample | Goal]
    ) -> list[CompiledExample]:
        calls, examples = None, []
        for position in positions:
            example = ready.get(position)
            if isinstance(example, Goal):
                calls = calls or Calls(self.reasoner.sources)
                example = self._estimate(position, example, calls)
            if example is not None:
                examples.append(example)
        return examples

    @property
    def estimated(self) -> bool:
        """Whether some examples have no circuit, so that each use samples their worlds."""
        return bool(self._oversized)

    def cause(self) -> str | None:
        """Why some of the `unexplained` examples are so, where that can be told."""
        return mistyped_number(self.reasoner.compiler, self._failed if self.unexplained else ())

    def check_explained(self, seen: int) -> None:
        """Refuse to go on if none of the `seen` examples has an explanation."""
        if len(self.unexplained) >= seen:
            first = min(self.unexplained)
            [goal] = self.goals([first])
            advice = self.cause() or (
                "Check the order of the arguments, and that their types are those of the program."
            )
            raise NesyError(
                f"No labelling explains any of the {seen:,} examples. Example {first} is "
                f"{goal}, observed as {goal.target == 1 or goal.target}. {advice}"
            )

    def uniform_weights(self, examples: Sequence[CompiledExample]) -> torch.Tensor:
        """[slots, width]: the log weights under which every label of a slot is as likely."""
        counts = torch.tensor([len(w.labels) for each in examples for w, _, _ in each.plan])[
            :, None
        ]
        possible = torch.arange(self.reasoner.sources.width) < counts
        return torch.where(possible, -counts.double().log(), IMPOSSIBLE)

    def _explain(
        self, positions: Sequence[int], goals: list[Goal] | None = None
    ) -> dict[int, CompiledExample | Goal]:
        """Each example compiled, or as a bare goal if it must be estimated at every step."""
        listed = goals is None and isinstance(self._rows, list)
        goals = self.goals(positions) if goals is None else goals
        known = self.reasoner.compiler.compile_all(map(job, goals), training=True)
        ready: dict[int, CompiledExample | Goal] = {}
        for position, goal in zip(positions, goals, strict=True):
            compiled = known[job(goal)]
            exact = isinstance(compiled, Circuit)
            if goal.error is not None and not (exact and listed):
                raise NesyError(
                    f"Example {position} has an error goal, so it must come in a list and be small "
                    "enough to explain exactly."
                )
            if isinstance(compiled, Oversized):
                self._oversized[goal.pattern], ready[position] = compiled, goal
            elif example := self._compiled(position, goal, compiled):
                ready[position] = example
                self._any_explained = True
            else:
                self.unexplained.add(position)
                if not compiled.answers and len(self._failed) < _DIAGNOSED:
                    self._failed[goal.pattern] = None
        return ready

    def _compiled(self, position: int, goal: Goal, circuit: Circuit) -> CompiledExample | None:
        self.approximate |= circuit.approximate
        if not circuit.can_explain(goal.target):
            return None
        slots = circuit.slots
        if id(slots) not in self._plans:
            self._plans[id(slots)] = slots, plan_for(self.reasoner.sources, slots)
        plan = self._plans[id(slots)][1]
        return CompiledExample(position, goal, circuit, plan, calls_of(goal, plan))

    def _estimate(self, position: int, goal: Goal, calls: Calls) -> CompiledExample | None:
        oversized, seed = self._oversized[goal.pattern], int(torch.randint(2**31, ()))
        estimator = Estimator(
            self.reasoner.compiler, calls, goal, oversized, ANY, thorough=False, seed=seed
        )
        circuit = estimator.circuit(training=True)
        example = self._compiled(position, goal, circuit)
        self._plans.pop(id(circuit.slots), None)
        self._estimated += 1
        if example is not None:
            self._any_explained = True
        elif not self._any_explained and self._estimated >= min(_FRUITLESS_ESTIMATES, len(self)):
            raise estimator.refusal()
        return example

    def _read_images(self, examples: list[CompiledExample]) -> None:
        pictures = {
            (call.key, at): (example.position, call.weigher, value)
            for example in reversed(examples)
            for call in example.calls
            for at, value in enumerate(call.inputs)
            if _is_picture(value) and isinstance(call.weigher, Model)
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


def _is_picture(value: Any) -> bool:
    return not hasattr(value, "ndim") and is_picture(value)
