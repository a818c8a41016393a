"""The training loop."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np
import torch

from nesy.distributed import ProcessGroup
from nesy.errors import NesyError
from nesy.inference.goals import Reader
from nesy.inference.reasoner import Reasoner
from nesy.perception.estimators import EstimatorModel
from nesy.streams import collected
from nesy.training.abducer import Abduced, abduce, weigh
from nesy.training.checkpoints import Checkpoint, restore, snapshot
from nesy.training.clues import Clues
from nesy.training.curriculum import Curriculum
from nesy.training.examples import CompiledExample, TrainingSet
from nesy.training.history import History, TrainingStep
from nesy.training.learners import Learners
from nesy.training.modes import modes, set_up
from nesy.training.options import Options
from nesy.training.probes import probe
from nesy.training.progress import TrainingProgress
from nesy.training.schedule import PERCEPTS_A_STEP, Schedule
from nesy.training.symmetry import interchangeable

_PROBE_STEPS = 4  # the steps' worth of examples that show how things stand at the outset
_FITTING_SAMPLES = 10  # of the learning curve; if all are consistent, the examples are fitted
_STUCK = 0.25  # the share of consistent examples
_FEW_CLUES = 0.2  # of the slots
_CHECKPOINT_SECONDS = 30


def fit(
    reasoner: Reasoner, reader: Reader, predicate: str | None, examples: Any, options: Options
) -> History:
    """Train the networks and learned choices of `reasoner` on `examples`."""
    # Once glibc has freed a block this large, it stops returning each step's memory to the system.
    torch.empty(30 << 20, dtype=torch.uint8)
    group = ProcessGroup()
    drawn = torch.randint(2**31, ()) if options.seed is None else torch.tensor(options.seed)
    group.broadcast([drawn])
    seed = int(drawn)
    with set_up(reasoner.sources, options), torch.random.fork_rng(), torch.enable_grad():
        torch.manual_seed(seed + group.rank)
        data = TrainingSet(reasoner, reader, predicate, examples)
        return Trainer(data, reader, options, group, seed).run()


class Trainer:
    """One run of `fit`."""

    def __init__(
        self, data: TrainingSet, reader: Reader, options: Options, group: ProcessGroup, seed: int
    ) -> None:
        self.started = time.perf_counter()
        self.data, self.options, self.group, self.seed = data, options, group, seed
        self.reasoner, self.sources = data.reasoner, data.reasoner.sources
        training, self.validation = data.split(options.validation, seed)
        if options.validation is not None and not self.validation:
            raise NesyError("There are no validation examples.")
        if len(training) < group.size:
            raise NesyError(f"{group.size} ranks cannot share {len(training)} example(s).")
        self.positions = training[group.rank :: group.size]
        data.prepare(self.positions)
        self.labelled = _labelled(self.reasoner, reader, options)

        share = math.ceil(len(training) / group.size)
        refits = any(isinstance(model, EstimatorModel) for model in self.sources.models)
        self.schedule = Schedule(options, share, data.percepts_per_example(), refits=refits)
        every = max(1, len(self.positions) // (_PROBE_STEPS * self.schedule.batch_size))
        initial = probe(data, data.at(self.positions[::every]), group)
        initial.clues = 1.0 if self.labelled else initial.clues
        self.curriculum = Curriculum(self.sources, options.measure, self.schedule, initial)
        self.learners = Learners(self.sources, options, self.schedule, group, initial)

        self.history = History(options.consistency, seed)
        self.step = 0
        self.best: tuple[dict[str, torch.Tensor], dict[str, list[float]]] = {}, {}
        self.checkpoint, self.saved = self._checkpoint(), time.perf_counter()

    def run(self) -> History:
        """Train to the last step, or until validation or a callback says to stop."""
        history = self.history
        shown = self.options.progress and not self.group.rank
        with TrainingProgress(self.schedule, shown=shown) as self.progress:
            if not self.step and self.options.measure.balanced:
                self._head_start()
            while self.step < self.schedule.steps and not history.stopped_early:
                self._epoch()
        if self.best[0] or self.best[1]:
            restore(self.learners, *self.best)
        history.unexplained = sorted(self.group.union(self.data.unexplained))
        history.approximate = self.data.approximate
        if not history.approximate:
            used = chain(self.labelled, chain.from_iterable(self._in_order()))
            history.interchangeable = interchangeable(self.data, used)
        self.progress.finish(history)
        return history

    @cached_property
    def _clues(self) -> Clues:
        return Clues(self.data, self._in_order(), self.learners)

    def _head_start(self) -> None:
        initial = self.curriculum.initial
        if self.labelled and 1 in initial.relative_loss:
            Clues(self.data, [self.labelled], self.learners).learn()
        elif 0 < initial.clues < _FEW_CLUES:
            self._clues.learn()

    def _rescue(self) -> None:
        """Between epochs, try renaming the labels if most examples are still inconsistent."""
        stuck = self.options.measure.balanced and self.history[-1]["consistent"] < _STUCK
        going_on = self.step < self.schedule.steps and not self.history.stopped_early
        if self.group.any(stuck and going_on) and 0 < self.curriculum.initial.clues < 1:
            self._clues.rename(next(self._in_order()))

    def _in_order(self) -> Iterator[list[CompiledExample]]:
        """The examples, a few batches at a time."""
        size = 8 * self.schedule.batch_size
        for at in range(0, len(self.positions), size):
            yield self.data.at(self.positions[at : at + size])

    def _epoch(self) -> None:
        schedule = self.schedule
        epoch, at = divmod(self.step, schedule.steps_an_epoch)
        batches = schedule.batches(self.positions, self.seed, epoch)
        while at < len(batches):
            first, at = at, at + schedule.steps_a_round(self.curriculum.plain(self.step))
            self._round(batches[first:at], epoch + 1)
            if self.history.stopped_early:
                break
            overdue = time.perf_counter() - self.saved > _CHECKPOINT_SECONDS
            if overdue and self.step % schedule.steps_an_epoch:
                self._save()
        self.data.check_explained(len(self.positions))
        self.learners.end_epoch(last=self.step == schedule.steps or self.history.stopped_early)
        self.data.calibrate()
        self._record_epoch(epoch)
        self._rescue()
        if not (self.options.epochs or schedule.fitted_at or self.learners.choices):
            recent = [sample["consistent"] for sample in self.history.curve[-_FITTING_SAMPLES:]]
            if not self.group.any(sum(recent) < _FITTING_SAMPLES - 0.05):
                schedule.fitted_at = self.step
        self._save()

    def _round(self, batches: list[list[int]], epoch: int) -> None:
        """Abduce targets for some batches at once, then take a step on each."""
        parts = [self.data.at(batch) + self._some_labelled(k) for k, batch in enumerate(batches)]
        examples = [example for part in parts for example in part]
        joint = bool(self.curriculum.plain(self.step).joint_slots)
        abduced = None
        if any(example.plan for example in examples):
            mode = modes(self.sources, training=False) if joint else ExitStack()
            with mode, torch.set_grad_enabled(not joint):
                abduced = abduce(
                    self.sources, examples, self.curriculum.measure(self.step, examples)
                )
            _refuse_nan(abduced)
            self._sample(abduced, epoch, len(parts))
        done = 0
        for part in parts:
            weighed = targets = None
            if abduced is not None and (slots := sum(len(example.plan) for example in part)):
                weighed = weigh(self.sources, part) if joint else abduced.weighed
                targets, done = abduced.targets[done : done + slots], done + slots
            self.learners.update(weighed, targets, self.step)
            self.step += 1
        if self.options.callbacks:
            labels = partial(abduced.labels, self.sources) if abduced else list
            step = TrainingStep(
                self.step, self.schedule.steps, epoch, self._seconds(), self.history, labels
            )
            verdicts = [callback(step) is True for callback in self.options.callbacks]
            self.history.stopped_early = self.group.any(any(verdicts))

    def _some_labelled(self, offset: int) -> list[CompiledExample]:
        """The labelled percepts for one step, taken in turn: about an eighth of its percepts."""
        count = min(len(self.labelled), PERCEPTS_A_STEP // 8)
        first = (self.step + offset) * count
        return [self.labelled[(first + at) % len(self.labelled)] for at in range(count)]

    def _sample(self, abduced: Abduced, epoch: int, steps: int) -> None:
        """Add to the learning curve, at the start of an epoch and at even intervals."""
        every = math.ceil(self.schedule.planned / 200)
        if self.step % every < steps or not self.step % self.schedule.steps_an_epoch:
            sample = {"step": self.step, "seconds": self._seconds(), **abduced.scores()}
            self.history.curve.append(sample)
            self.progress.step(epoch, sample)

    def _record_epoch(self, epoch: int) -> None:
        history = self.history
        samples = [s for s in history.curve if s["step"] >= epoch * self.schedule.steps_an_epoch]
        record = {"epoch": epoch + 1, "seconds": self._seconds()}
        for name in ("loss", "consistent"):
            record[name] = sum(sample[name] for sample in samples) / max(1, len(samples))
        history.epochs.append(record)
        if self.validation:
            scored = self.reasoner.evaluate(self.validation, likelihood=True)
            record |= {"validation": scored.accuracy, "validation_loss": -scored.log_likelihood}
        if self.options.patience:
            if max(history, key=_merit) is record:
                self.best = snapshot(self.learners)
            history.stopped_early |= self._out_of_patience()
        self.progress.epoch(record)

    def _out_of_patience(self) -> bool:
        if not (self.options.patience and self.history.epochs):
            return False
        since = len(self.history) - max(self.history, key=_merit)["epoch"]
        return self.group.any(since >= self.options.patience)

    def _checkpoint(self) -> Checkpoint | None:
        if self.options.checkpoint is None:
            return None
        identity = {
            "examples": self.data.fingerprint(),
            "steps": self.schedule.planned,
            "ranks": self.group.size,
            "consistency": self.options.consistency,
            "seed": None if self.options.seed is None else self.seed,
            "learning_rate": self.options.learning_rate and float(self.options.learning_rate),
            "validation": len(self.validation),
        }
        checkpoint = Checkpoint(self.options.checkpoint, identity, self.learners)
        if not self.group.rank:
            checkpoint.check_writable()
        if resumed := checkpoint.resume():
            progress, best = resumed
            self.step, self.best = progress["step"], (best, progress["best"])
            self.history = History(**progress["history"])
            # A run that a callback stopped goes on, and records its last epoch afresh.
            del self.history.epochs[self.step // self.schedule.steps_an_epoch :]
            self.history.stopped_early = self._out_of_patience()
            self.seed, self.started = self.history.seed, self.started - progress["seconds"]
            self.schedule.fitted_at = progress["fitted_at"]
            self.curriculum.resume(progress["steering"])
            if self.group.rank:  # the file holds the generator of rank 0
                torch.manual_seed(self.seed + self.step * self.group.size + self.group.rank)
        return checkpoint

    def _save(self) -> None:
        if self.checkpoint is not None and not self.group.rank:
            progress = {
                "step": self.step,
                "seconds": self._seconds(),
                "best": self.best[1],
                "history": self.history.to_dict(),
                "fitted_at": self.schedule.fitted_at,
                "steering": self.curriculum.state(),
            }
            self.checkpoint.write(progress, self.best[0])
        self.saved = time.perf_counter()

    def _seconds(self) -> float:
        return time.perf_counter() - self.started


def _merit(epoch: dict[str, float]) -> tuple[float, float]:
    return epoch["validation"], -epoch["validation_loss"]


def _labelled(reasoner: Reasoner, reader: Reader, options: Options) -> Sequence[CompiledExample]:
    labelled: list[CompiledExample] = []
    for name, rows in options.labelled.items():
        try:
            data = TrainingSet(reasoner, reader, name, collected(rows))
            data.prepare(range(len(data)))
        except NesyError as error:
            raise type(error)(f"In labelled[{name!r}]: {error}") from None
        if data.unexplained:
            raise NesyError(f"Labelled example {min(data.unexplained)} has no label of {name}.")
        labelled += data.at(range(len(data)))
    return [labelled[at] for at in np.random.default_rng(0).permutation(len(labelled))]


def _refuse_nan(abduced: Abduced) -> None:
    """Stop before a step carries NaN into the weights."""
    weights = abduced.evidence.weights
    if math.isnan(weights.max()):
        owners = [example.position for example in abduced.examples for _ in example.plan]
        first = owners[int(weights.isnan().any(1).nonzero()[0])]
        raise NesyError(
            f"A network gave NaN for example {first}. Check its percepts for NaN or infinity, "
            "or lower the learning_rate."
        )
