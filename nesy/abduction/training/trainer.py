"""The training loop."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch

from nesy.abduction.consistency import MEASURES
from nesy.abduction.goals import Reader
from nesy.abduction.inference import Reasoner
from nesy.abduction.training.abducer import Abduced, abduce, weigh
from nesy.abduction.training.checkpoints import Checkpoint, restore, snapshot
from nesy.abduction.training.history import History, Step
from nesy.abduction.training.learners import Learners
from nesy.abduction.training.lessons import Lesson, Lessons
from nesy.abduction.training.options import Options
from nesy.abduction.training.progress import Progress
from nesy.ranks import Ranks
from nesy.abduction.training.symmetry import interchangeable
from nesy.errors import NesyError
from nesy.perception.models import TorchModel

_PERCEPTS_A_STEP = 64
_ENOUGH_STEPS = 1_500
_MOST_EPOCHS = 200
_CHOICE_WINDOW = 4_000  # examples that a choice's weights are estimated from
_CHECKPOINT_SECONDS = 30


def fit(
    reasoner: Reasoner, reader: Reader, predicate: str | None, examples: Any, options: Options
) -> History:
    """Train the networks and learned choices of `reasoner` on `examples`."""
    ranks = Ranks()
    drawn = torch.randint(2**31, ())
    ranks.share([drawn])
    seed = int(drawn if options.seed is None else options.seed)
    with _training(reasoner, options), torch.random.fork_rng(), torch.enable_grad():
        torch.manual_seed(seed + ranks.own)
        lessons = Lessons(reasoner, reader, predicate, examples)
        return Trainer(lessons, reader, options, ranks, seed).run()


class Trainer:
    """One run of `fit`."""

    def __init__(
        self, lessons: Lessons, reader: Reader, options: Options, ranks: Ranks, seed: int
    ) -> None:
        self.started = time.perf_counter()
        self.lessons, self.options, self.ranks, self.seed = lessons, options, ranks, seed
        self.reasoner, self.sources = lessons.reasoner, lessons.reasoner.sources
        self.measure = MEASURES[options.consistency]
        training, self.validation = lessons.split(options.validation, seed)
        self.positions = training[ranks.own :: ranks.count]
        lessons.prepare(self.positions)
        self.anchors = _anchors(self.reasoner, reader, options)

        percepts = max(1.0, lessons.percepts_per_example())
        self.batch_size = options.batch_size or max(1, round(_PERCEPTS_A_STEP / percepts))
        self.steps_a_round = max(1, round(self.measure.joint_slots / percepts / self.batch_size))
        self.steps_an_epoch = math.ceil(len(training) / ranks.count / self.batch_size)
        enough = min(_MOST_EPOCHS, math.ceil(_ENOUGH_STEPS / self.steps_an_epoch))
        self.epochs = options.epochs or max(2, enough)
        self.steps = self.epochs * self.steps_an_epoch
        window = min(self.steps_an_epoch, math.ceil(_CHOICE_WINDOW / self.batch_size))
        self.learners = Learners(
            self.sources, options.optimizer, options.learning_rate, ranks, window
        )

        self.history = History(options.consistency, seed)
        self.progress = Progress(self.steps, self.epochs, shown=options.progress and not ranks.own)
        self.step = 0
        self.best: tuple[dict[str, torch.Tensor], dict[str, list[float]]] = {}, {}
        self.checkpoint, self.saved = self._checkpoint(), time.perf_counter()

    def run(self) -> History:
        """Train to the last step, or until validation or a callback says to stop."""
        history = self.history
        while self.step < self.steps and not history.stopped_early:
            self._epoch()
        if self.best[0] or self.best[1]:
            restore(self.learners, *self.best)
        history.unexplained = sorted(self.ranks.union(self.lessons.unexplained))
        history.approximate = bool(self.lessons.searched)
        if not history.approximate:
            taught = [*self.anchors, *self.lessons.at(self.positions[:2_000])]
            history.interchangeable = interchangeable(self.lessons, taught)
        self.progress.finish(history)
        return history

    def _epoch(self) -> None:
        epoch, first = divmod(self.step, self.steps_an_epoch)
        order = np.random.default_rng([self.seed, epoch]).permutation(self.positions).tolist()
        size = self.batch_size
        batches = [order[at * size : (at + 1) * size] for at in range(self.steps_an_epoch)]
        for at in range(first, len(batches), self.steps_a_round):
            self._round(batches[at : at + self.steps_a_round], epoch + 1)
            if self.history.stopped_early:
                break
            overdue = time.perf_counter() - self.saved > _CHECKPOINT_SECONDS
            if overdue and self.step % self.steps_an_epoch:
                self._save()
        self.lessons.check_explained(len(self.positions))
        self.learners.end_epoch()
        self._record_epoch(epoch)
        self._save()

    def _round(self, batches: list[list[int]], epoch: int) -> None:
        """Abduce targets for some batches at once, then take a step on each."""
        parts = [self.lessons.at(batch) + self._some_anchors(k) for k, batch in enumerate(batches)]
        lessons = [lesson for part in parts for lesson in part]
        joint = bool(self.measure.joint_slots)
        abduced = None
        if any(lesson.plan for lesson in lessons):
            with _modes(self.reasoner, training=False) if joint else ExitStack():
                with torch.set_grad_enabled(not joint):
                    abduced = abduce(self.sources, lessons, self.measure)
            self._sample(abduced, epoch, len(parts))
        done = 0
        for part in parts:
            weighed = targets = None
            if abduced is not None and (slots := sum(len(lesson.plan) for lesson in part)):
                weighed = weigh(self.sources, part) if joint else abduced.weighed
                targets, done = abduced.targets[done : done + slots], done + slots
            self.learners.update(weighed, targets, (self.step + 0.5) / self.steps)
            self.step += 1
        if self.options.callbacks:
            labels = partial(abduced.labels, self.sources) if abduced else list
            step = Step(self.step, self.steps, epoch, self._seconds(), self.history, labels)
            verdicts = [callback(step) is True for callback in self.options.callbacks]
            self.history.stopped_early = self.ranks.any(any(verdicts))

    def _some_anchors(self, offset: int) -> list[Lesson]:
        """The labelled percepts for one step, taken in turn: about an eighth of its percepts."""
        count = min(len(self.anchors), _PERCEPTS_A_STEP // 8)
        first = (self.step + offset) * count
        return [self.anchors[(first + at) % len(self.anchors)] for at in range(count)]

    def _sample(self, abduced: Abduced, epoch: int, steps: int) -> None:
        """Add to the learning curve, at the start of an epoch and at even intervals."""
        every = math.ceil(self.steps / 200)
        if self.step % every < steps or not self.step % self.steps_an_epoch:
            sample = {"step": self.step, "seconds": self._seconds(), **abduced.scores()}
            self.history.curve.append(sample)
            self.progress.step(epoch, sample)

    def _record_epoch(self, epoch: int) -> None:
        history = self.history
        samples = [s for s in history.curve if s["step"] >= epoch * self.steps_an_epoch]
        record = {"epoch": epoch + 1, "seconds": self._seconds()}
        for name in ("loss", "consistent"):
            record[name] = sum(sample[name] for sample in samples) / max(1, len(samples))
        history.epochs.append(record)
        if self.validation:
            scored = self.reasoner.evaluate(self.validation, likelihood=True)
            record |= {"validation": scored.accuracy, "validation_loss": -scored.log_likelihood}
        if self.options.patience:
            best = max(history, key=lambda each: (each["validation"], -each["validation_loss"]))
            if best is record:
                self.best = snapshot(self.learners)
            history.stopped_early |= record["epoch"] - best["epoch"] >= self.options.patience
        self.progress.epoch(record)

    def _checkpoint(self) -> Checkpoint | None:
        if self.options.checkpoint is None:
            return None
        identity = {
            "examples": self.lessons.fingerprint(),
            "steps": self.steps,
            "consistency": self.options.consistency,
            "seed": self.options.seed,
        }
        checkpoint = Checkpoint(self.options.checkpoint, identity, self.learners)
        if resumed := checkpoint.resume():
            progress, best = resumed
            self.step, self.best = progress["step"], (best, progress["best"])
            self.history = History(**progress["history"])
            self.seed, self.started = self.history.seed, self.started - progress["seconds"]
        return checkpoint

    def _save(self) -> None:
        if self.checkpoint is not None and not self.ranks.own:
            progress = {"step": self.step, "seconds": self._seconds(), "best": self.best[1]}
            self.checkpoint.write(progress | {"history": self.history.to_dict()}, self.best[0])
        self.saved = time.perf_counter()

    def _seconds(self) -> float:
        return time.perf_counter() - self.started


def _anchors(reasoner: Reasoner, reader: Reader, options: Options) -> Sequence[Lesson]:
    anchors: list[Lesson] = []
    for name, rows in options.labelled.items():
        labelled = Lessons(reasoner, reader, name, list(rows))
        labelled.prepare(range(len(labelled)))
        if labelled.unexplained:
            raise NesyError(f"Labelled example {min(labelled.unexplained)} has no label of {name}.")
        anchors += labelled.at(range(len(labelled)))
    return [anchors[at] for at in np.random.default_rng(0).permutation(len(anchors))]


@contextmanager
def _modes(reasoner: Reasoner, *, training: bool) -> Iterator[None]:
    with ExitStack() as stack:
        for model in reasoner.sources.models:
            stack.enter_context(model.mode(training=training))
        yield


@contextmanager
def _training(reasoner: Reasoner, options: Options) -> Iterator[None]:
    """Set the networks up for one run."""
    with _modes(reasoner, training=True), ExitStack() as stack:
        for model in reasoner.sources.models:
            stack.callback(setattr, model, "features", model.features)
            stack.callback(model.collate.keep_images, False)
            model.configure(options.features, None)
            model.collate.keep_images(True)
            if options.device is not None and isinstance(model, TorchModel):
                try:
                    model.network.to(options.device)
                except (RuntimeError, AssertionError) as error:
                    raise NesyError(f"Cannot use the device {options.device}: {error}") from None
        yield
