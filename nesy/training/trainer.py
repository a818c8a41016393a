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
from nesy.training.collapse import constant_outputs
from nesy.training.curriculum import Curriculum
from nesy.training.examples import CompiledExample, TrainingSet, percepts_in
from nesy.training.failures import Rollback
from nesy.training.fingerprint import fingerprint, format_1_examples
from nesy.training.history import History, TrainingStep
from nesy.training.learners import Learners
from nesy.training.modes import modes, seeded, set_up
from nesy.training.options import Options
from nesy.training.probes import probe
from nesy.training.progress import TrainingProgress
from nesy.training.schedule import PERCEPTS_A_STEP, Schedule
from nesy.training.symmetry import interchangeable
from nesy.training.validation import Split, hold_out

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
    checkpoint = None if options.checkpoint is None else Checkpoint(options.checkpoint)
    drawn = torch.randint(2**31, ()) if options.seed is None else torch.tensor(options.seed)
    if checkpoint and checkpoint.progress and options.seed is None:
        drawn = torch.tensor(checkpoint.progress["history"]["seed"])
    group.broadcast([drawn])
    seed, sources = int(drawn), reasoner.sources
    with set_up(sources, options), seeded(sources, seed + group.rank), torch.enable_grad():
        data = TrainingSet(reasoner, reader, predicate, examples)
        return Trainer(data, reader, options, group, seed, checkpoint).run()


class Trainer:
    """One run of `fit`."""

    def __init__(
        self,
        data: TrainingSet,
        reader: Reader,
        options: Options,
        group: ProcessGroup,
        seed: int,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.started = time.perf_counter()
        self.data, self.options, self.group, self.seed = data, options, group, seed
        self.reasoner, self.sources = data.reasoner, data.reasoner.sources
        self.checkpoint, self.labelled = checkpoint, _labelled(self.reasoner, reader, options)
        # Format 1 held out examples whatever their percepts, and its runs go on as they began.
        self.plain_split = bool(
            checkpoint and checkpoint.progress.get("plain_split", checkpoint.format == 1)
        )
        training, held, self.problems = self._split()
        given = () if options.validation is None else options.validation
        self.validation = data.goals(held) if held else reader.goals(data.predicate, given)
        if options.validation is not None and not self.validation:
            raise NesyError("There are no validation examples.")
        if len(training) < group.size:
            raise NesyError(f"{group.size} ranks cannot share {len(training)} example(s).")
        self.positions = training[group.rank :: group.size]
        data.prepare(self.positions)

        share = math.ceil(len(training) / group.size)
        refits = any(isinstance(model, EstimatorModel) for model in self.sources.models)
        self.schedule = Schedule(options, share, data.percepts_per_example(), refits=refits)
        every = max(1, len(self.positions) // (_PROBE_STEPS * self.schedule.batch_size))
        initial = probe(data, data.at(self.positions[::every]), group)
        initial.clues = 1.0 if self.labelled else initial.clues
        self.curriculum = Curriculum(self.sources, options.measure, self.schedule, initial)
        self.learners = Learners(self.sources, options, self.schedule, group, initial, seed)

        self.history = History(options.consistency, seed)
        self.step = 0
        self.best: tuple[dict[str, torch.Tensor], dict[str, list[float]]] = {}, {}
        if checkpoint is not None:
            self._resume(checkpoint)
        self.saved, self.rollback = time.perf_counter(), Rollback(self.sources)

    def run(self) -> History:
        """Train to the last step, or until validation or a callback says to stop."""
        history = self.history
        shown = self.options.progress and not self.group.rank
        everything = chain([self.labelled], self._in_order())
        self.progress = TrainingProgress(self.schedule, shown=shown)
        with self.progress, self.rollback.guarding(everything):
            if not self.step and self.options.measure.balanced:
                self._head_start()
            while self.step < self.schedule.steps and not history.stopped_early:
                self._epoch()
        if self.best[0] or self.best[1]:
            restore(self.learners, *self.best)
            self.data.calibrate()
        history.unexplained = sorted(self.group.union(self.data.unexplained))
        history.approximate = self.data.approximate
        if not history.approximate:
            used = chain(self.labelled, chain.from_iterable(self._in_order()))
            history.interchangeable = interchangeable(self.data, used)
        everything = chain(self._in_order(), [self.labelled])
        history.problems = self.problems + constant_outputs(self.sources, everything, self.group)
        self.progress.finish(history)
        return history

    def _split(self) -> Split:
        share = self.options.validation
        if not isinstance(share, float):
            return Split(list(range(len(self.data))), [], [])
        labelled = set().union(*map(percepts_in, self.labelled))
        fewest = math.inf if self.plain_split else 2 * self.sources.width
        return hold_out(self.data.percepts(), share, self.seed, labelled=labelled, fewest=fewest)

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
            self.rollback.check()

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
                self.rollback.check()
                self._save()
        self.data.check_explained(len(self.positions))
        self.learners.end_epoch(last=self.step == schedule.steps or self.history.stopped_early)
        self.rollback.check()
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

    def _resume(self, checkpoint: Checkpoint) -> None:
        options = self.options
        common = {
            "steps": self.schedule.planned,
            "ranks": self.group.size,
            "consistency": options.consistency,
            "seed": None if options.seed is None else self.seed,
            "learning_rate": options.learning_rate and float(options.learning_rate),
            "validation": len(self.validation),
        }
        labelled = [example.goal for example in self.labelled]
        own = fingerprint(self.data, labelled, self.validation, options, self.learners)
        former = {"examples": format_1_examples(self.data)} if checkpoint.format == 1 else {}
        checkpoint.claim(self.learners, own | common, former | common)
        if not self.group.rank:
            checkpoint.check_writable()
        if progress := checkpoint.progress:
            self.step, self.best = progress["step"], (checkpoint.resume(), progress["best"])
            self.history = History(**progress["history"])
            # A run that a callback stopped goes on, and records its last epoch afresh.
            del self.history.epochs[self.step // self.schedule.steps_an_epoch :]
            self.history.stopped_early = self._out_of_patience()
            self.started -= progress["seconds"]
            self.schedule.fitted_at = progress["fitted_at"]
            self.curriculum.resume(progress["steering"])
            self.data.calibrate(progress.get("parameters"))
            if self.group.rank:  # the file holds the generator of rank 0
                seed = self.seed + self.step * self.group.size + self.group.rank
                torch.default_generator.manual_seed(seed)

    def _save(self) -> None:
        if self.checkpoint is not None and not self.group.rank:
            residuals = self.reasoner.residuals
            progress = {
                "step": self.step,
                "seconds": self._seconds(),
                "best": self.best[1],
                "history": self.history.to_dict(),
                "fitted_at": self.schedule.fitted_at,
                "steering": self.curriculum.state(),
                "plain_split": self.plain_split,
                "parameters": [residuals.parameters, residuals.scale],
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
