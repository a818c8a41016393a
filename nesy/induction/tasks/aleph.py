"""Aleph's files: a background in .b with examples in .f and .n, or the one file of its pack."""

from pathlib import Path
from typing import Any

from nesy.induction.declarations import refuse_constraint_learning, settings
from nesy.induction.examples import implied_target
from nesy.induction.tasks.examples import ExampleFile
from nesy.induction.tasks.task import Task, beside
from nesy.prolog import Program


def aleph_task(program: Program, path: Path, target: str | None) -> Task:
    """The task of a program that was loaded from the .b file at `path`."""
    refuse_constraint_learning(program)
    chosen = settings(program)
    positives = _named(path, chosen.get("train_pos")) or [beside(path.with_suffix(".f"))]
    usual = filter(Path.exists, [beside(path.with_suffix(".n"))])
    negatives = _named(path, chosen.get("train_neg")) or list(usual)
    files = [ExampleFile(program, each, "pos") for each in positives]
    exemplified = [run.indicator for file in files for run in file.runs if run.label == "bare"]
    files += [ExampleFile(program, each, "neg") for each in negatives]
    target = target or implied_target(program, exemplified)
    task = Task(program, target, files=positives + negatives)
    read = [file.examples(target, task.notes) for file in files]
    task.pos, task.neg = ([e for sides in read for e in sides[side]] for side in (0, 1))
    return task


def _named(background: Path, names: Any) -> list[Path]:
    """The files in a setting, which holds one name or a list."""
    listed = names if isinstance(names, list) else [names] if names else []
    return [beside(background.parent / str(name)) for name in listed]
