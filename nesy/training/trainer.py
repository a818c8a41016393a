"""The training loop."""

import math
import time
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import torch

from nesy.distributed import ProcessGroup
from nesy.errors import NesyError
from nesy.inference.goals import Reader
from nesy.inference.loaders import Loader, as_rows
from nesy.inference.reasoner import Reasoner
from nesy.memory import gc_frozen
from nesy.perception.estimators import EstimatorModel
from nesy.streams import collected
from nesy.training.abducer import Abduced, abduce, weigh
from nesy.training.checkpoints import Checkpoint, Snapshot, restore, snapshot
from nesy.training.convergence import Convergence
from nesy.training.examples import CompiledExample, TrainingSet, percepts_in
from nesy.training.failures import Rollback
from nesy.training.feeds import LoaderFeed, RowFeed, first_rows
from nesy.training.fingerprint import fingerprint, format_1_examples
from nesy.training.history import ConvergenceWarning, History, TrainingStep
from nesy.training.learners import Learners
from nesy.training.modes import modes, seeded, set_up
from nesy.training.options import Options
from nesy.training.probes import learning, relative_losses
from nesy.training.progress import TrainingProgress
from nesy.training.schedule import LABELLED_SHARE, PERCEPTS_A_STEP, Schedule
from nesy.training.symmetry import interchangeable
from nesy.training.validation import Split, hold_out

_PROBE_STEPS = 4  # the steps' worth of examples that show how things stand at the outset
_CHECKPOINT_SECONDS = 30


def fit(
    reasoner: Reasoner, predicate: str | None, examples: Any, options: Options
) -> tuple[History, Any]:
    """Train the networks and learned choices of `reasoner` on rows, or on a `Loader`.

    Besides the history, it returns the rows to review: of a loader, only the first.
    """
    # Once glibc has freed a block this large, it stops returning each step's memory to the system.
    torch.empty(30 << 20, dtype=torch.uint8)
    group = ProcessGroup()
    checkpoint = None if options.checkpoint is None else Checkpoint(options.checkpoint)
    drawn = torch.randint(2**31, ()) if options.seed is None else torch.tensor(options.seed)
    if checkpoint and checkpoint.progress and options.seed is None:
        drawn = torch.tensor(checkpoint.progress["history"]["seed"])
    group.broadcast([drawn])
    seed, sources, reader = int(drawn), reasoner.sources, reasoner.reader()
    with (
        gc_frozen(),
        set_up(sources, options),
        seeded(sources, seed + group.rank),
        torch.enable_grad(),
    ):
        loader = examples if isinstance(examples, Loader) else None
        if loader is not None:
            examples = first_rows(loader, reader, predicate, seed)
        data = TrainingSet(reasoner, reader, predicate, examples)
        return Trainer(data, loader, options, group, seed, checkpoint).run(), examples


class Trainer:
    """One run of `fit`."""

    def __init__(
        self,
        data: TrainingSet,
        loader: Loader | None,
        options: Options,
        group: ProcessGroup,
        seed: int,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.started = time.perf_counter()
        self.data, self.options, self.group, self.seed = data, options, group, seed
        self.reasoner, self.sources = data.reasoner, data.reasoner.sources
        self.checkpoint, self.labelled = checkpoint, _labelled(self.reasoner, data.reader, options)
        # Format 1 held out examples whatever their percepts, and its runs go on as they began.
        self.plain_split = bool(
            checkpoint and checkpoint.progress.get("plain_split", checkpoint.format == 1)
        )
        training, held, self.problems = self._split() if loader is None else Split([], [], [])
        self.validation = data.goals(held)
        if not (options.validation is None or isinstance(options.validation, float)):
            rows = as_rows(self.reasoner, data.predicate, options.validation)
            self.validation = data.reader.goals(data.predicate, rows)
            if not self.validation:
                raise NesyError("There are no validation examples.")
        self.loader = loader
        self.feed = feed = (
            RowFeed(data, training, options, group, seed, format_1=self.plain_split)
            if loader is None
            else LoaderFeed(data, loader, options, group, seed)
        )

        every = max(1, len(feed.positions) // (_PROBE_STEPS * feed.batch_size))
        some = data.at(feed.positions[::every])
        initial = relative_losses(self.sources, some, group)
        models = learning(self.sources, [*some, *self.labelled], group)
        active = options.measure.balanced and not group.any(data.estimated)
        refits = any(isinstance(model, EstimatorModel) for model in self.sources.models)
        self.schedule = Schedule(
            feed.steps_an_epoch,
            feed.steps_an_epoch * feed.batch_size * feed.percepts * group.size,
            options.epochs,
            open_ended=active and bool(models),
            refits=refits,
        )
        self.learners = Learners(self.sources, options, feed, self.schedule, group, initial)
        self.convergence = Convergence(feed, self.learners, models, self.labelled, active=active)

        self.history = History(options.consistency, seed)
        self.step = 0
        self.best: Snapshot = {}, {}
        if checkpoint is not None:
            self._resume(checkpoint)
        self.saved, self.rollback = time.perf_counter(), Rollback(self.sources)

    def run(self) -> History:
        """Train to the last step, or until validation or a callback says to stop."""
        history, feed = self.history, self.feed
        shown = self.options.progress and not self.group.rank
        self.progress = TrainingProgress(self.schedule, shown=shown)
        with self.progress, self.rollback.guarding(chain([self.labelled], feed.in_order())):
            if not self.step:
                self.convergence.begin()
            elif not (self.step % self.schedule.steps_an_epoch or history.stopped_early):
                self.convergence.end_epoch(self.step)  # a callback may have stopped it just there
            while self.step < self.schedule.steps and not history.stopped_early:
                self._epoch()
        if self.best[0] or self.best[1]:
            restore(self.learners, *self.best)
            self.data.calibrate()
        history.unexplained = sorted(self.group.union(self.data.unexplained))
        if history.unexplained and self.loader is not None:
            self.problems.append("Those positions count in the order of the loader's first pass.")
        self.problems += sorted(filter(None, self.group.union({self.data.cause()})))[:1]
        history.approximate = self.data.approximate
        if not self.data.estimated:
            used = chain(self.labelled, chain.from_iterable(feed.in_order()))
            history.interchangeable = interchangeable(self.data, used)
        interrupted = history.stopped_early and not self._out_of_patience()
        failures = (
            [] if interrupted and self.step < self.schedule.steps else self.convergence.problems()
        )
        history.problems = self.problems + failures
        self.progress.finish(history, skipped=failures)
        for failure in failures if not self.group.rank else ():
            warnings.warn(failure, ConvergenceWarning, stacklevel=5)
        return history

    def _split(self) -> Split:
        share = self.options.validation
        if not isinstance(share, float):
            return Split(list(range(len(self.data))), [], [])
        labelled = set().union(*map(percepts_in, self.labelled))
        fewest = math.inf if self.plain_split else 2 * self.sources.width
        return hold_out(self.data.percepts(), share, self.seed, labelled=labelled, fewest=fewest)

    def _epoch(self) -> None:
        schedule, feed = self.schedule, self.feed
        epoch, start = divmod(self.step, schedule.steps_an_epoch)
        batches = feed.epoch(epoch, start)
        joint = self.options.measure.joint_slots / feed.percepts / feed.batch_size
        while some := list(islice(batches, max(1, round(joint)))):
            self._round(some, epoch + 1)
            if self.history.stopped_early:
                break
            overdue = time.perf_counter() - self.saved > _CHECKPOINT_SECONDS
            if overdue and self.step % schedule.steps_an_epoch:
                self.rollback.check()
                self._save()
        if self.loader is None:
            self.data.check_explained(len(feed.positions))
        self.learners.end_epoch(last=self.step == schedule.steps or self.history.stopped_early)
        self.rollback.check()
        if not self.history.stopped_early:
            self.convergence.end_epoch(self.step)
        self.data.calibrate()
        self._record_epoch(epoch)
        self._save()

    def _round(self, batches: list[Sequence[CompiledExample]], epoch: int) -> None:
        """Abduce targets for some batches at once, then take a step on each."""
        parts = [[*batch, *self._some_labelled(k)] for k, batch in enumerate(batches)]
        examples = [example for part in parts for example in part]
        joint, learners = bool(self.options.measure.joint_slots), self.learners
        abduced = None
        if any(example.plan for example in examples):
            mode = modes(self.sources, training=False) if joint else ExitStack()
            with mode, torch.set_grad_enabled(not joint):
                abduced = abduce(self.sources, examples, self.options.measure)
            gradients = learners.gradient(abduced, self.step)
            self._sample(abduced, epoch, len(parts))
        done = 0
        for part in parts:
            weighed = targets = gradient = None
            if abduced is not None and (slots := sum(len(example.plan) for example in part)):
                weighed = weigh(self.sources, part) if joint else abduced.weighed
                own, done = slice(done, done + slots), done + slots
                targets, gradient = abduced.targets[own], gradients[own]
            learners.descend(weighed, gradient, self.schedule.rate(self.step))
            learners.estimate(learners.note(weighed, targets), self.step)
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
        count = min(len(self.labelled), round(LABELLED_SHARE * PERCEPTS_A_STEP))
        first = (self.step + offset) * count
        return [self.labelled[(first + at) % len(self.labelled)] for at in range(count)]

    def _sample(self, abduced: Abduced, epoch: int, steps: int) -> None:
        """Add to the learning curve, at the start of an epoch and at even intervals."""
        every = math.ceil(self.schedule.steps / 200)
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
            "ranks": self.group.size,
            "consistency": options.consistency,
            "seed": None if options.seed is None else self.seed,
            "learning_rate": options.learning_rate and float(options.learning_rate),
            "validation": len(self.validation),
        }
        labelled = [example.goal for example in self.labelled]
        own = fingerprint(self.data, self.loader, labelled, self.validation, options, self.learners)
        former: dict[str, Any] = {}
        if checkpoint.format == 1:
            former = {"steps": self.schedule.steps} if options.epochs else {}
            former["examples"] = format_1_examples(self.data)
        checkpoint.claim(self.learners, own | common, former | common)
        if not self.group.rank:
            checkpoint.check_writable()
        if progress := checkpoint.progress:
            if checkpoint.format == 1:
                checkpoint.upgrade(self.schedule.steps_an_epoch)
            self.step = progress["step"]
            self.best, fittest = checkpoint.resume("best", "fittest")
            self.history = History(**progress["history"])
            # A run that a callback stopped goes on, and records its last epoch afresh.
            del self.history.epochs[self.step // self.schedule.steps_an_epoch :]
            self.history.stopped_early = self._out_of_patience()
            self.started -= progress["seconds"]
            self.data.unexplained.update(progress.get("unexplained", ()))
            self.schedule.ends, self.schedule.most = progress["ends"], progress["most"]
            shares = zip(self.sources.models, progress["relative_loss"], strict=True)
            self.learners.relative_loss = dict(shares)
            self.convergence.resume(progress["convergence"], fittest)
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
                "history": self.history.to_dict(),
                "ends": self.schedule.ends,
                "most": self.schedule.most,
                "relative_loss": list(self.learners.relative_loss.values()),
                "convergence": self.convergence.saved(),
                "plain_split": self.plain_split,
                "unexplained": sorted(self.data.unexplained),
                "parameters": [residuals.parameters, residuals.scale],
            }
            self.checkpoint.write(progress, best=self.best, fittest=self.convergence.fittest)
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
