"""`kb.fit` and `kb.discover` on files, as the commands and the top level call them."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from nesy.discovery import Discovery
from nesy.errors import NesyError
from nesy.files import PathLike
from nesy.induction.examples import implied_target, program_examples
from nesy.inference.goals import Example
from nesy.knowledge_base import KnowledgeBase
from nesy.report import scoring_seconds
from nesy.tables.examples import (
    TableExamples,
    judged_examples,
    labelled_examples,
    listed_examples,
    table_examples,
)
from nesy.terms import Term, Var, split_indicator
from nesy.training.default_networks import bind_built_in, consulted
from nesy.training.history import History


def train(
    kb: KnowledgeBase,
    predicate: str,
    table: PathLike | list[Any],
    *,
    columns: Sequence[str] | None = None,
    target: str | None = None,
    text: Sequence[str] = (),
    network: str | Mapping[str, str] = {},
    hidden: int | None = None,
    labelled: Mapping[str, PathLike] = {},
    validation: float | PathLike | None = None,
    seed: int = 0,
    checkpoint: Callable[[list[Path]], Path] | PathLike | None = None,
    **options: Any,
) -> History:
    """`kb.fit` on a table's file, or on rows; `table_examples` says how the columns are read.

    `network` names the built-in one to use, or one for each neural predicate ("" for the rest).
    `hidden` is for the encoders among them.
    `labelled` has a table for a neural predicate, and `validation` is a table or a share.
    `checkpoint` may be a function that names the file, given the images that the run reads.
    """

    def read(path: PathLike) -> TableExamples:
        return table_examples(
            kb.program, predicate, path, columns=columns, target=target, text=text
        )

    examples = listed_examples(predicate, table) if isinstance(table, list) else read(table)
    labels = _labelled(kb, labelled)
    tables = [examples, *labels.values()]
    checks: Any = validation
    if isinstance(validation, str | os.PathLike):
        held_out = read(validation)
        held_out.check_images()
        tables.append(held_out)
        checks = _given(held_out)
    anchors = {name: _given(each) for name, each in labels.items()}
    options["checkpoint"] = checkpoint
    if callable(checkpoint):
        options["checkpoint"] = checkpoint([path for each in tables for path in each.images()])
    with examples.located():
        goal = Term(examples.name, *[Var()] * len(examples.rows[0]))
        wanted = consulted(kb.program, kb.sources, goal)
        bind_built_in(kb.sources, wanted, examples, network, seed, hidden)
        history = kb.fit(
            predicate, _given(examples), labelled=anchors, validation=checks, seed=seed, **options
        )
    if history.unexplained and options.get("progress", True):
        places = [examples.places[at] for at in history.unexplained[:5]]
        print(f"Those are the rows at {', '.join(places)}.", file=sys.stderr)
    kb.review(scoring_seconds(kb.history, brief=False))
    return history


def discover(
    kb: KnowledgeBase,
    table: PathLike | None,
    *,
    predicate: str | None = None,
    labelled: Mapping[str, PathLike],
    columns: Sequence[str] | None = None,
    target: str | None = None,
    network: Mapping[str, str] = {},
    hidden: int | None = None,
    seed: int = 0,
    **options: Any,
) -> Discovery:
    """`kb.discover` on a table's file, or without one on the program's pos/1 and neg/1."""
    name, arity = split_indicator(predicate or implied_target(kb.program))
    if table is None:
        indicator = f"{name}/{arity}" if arity else implied_target(kb.program)
        if split_indicator(indicator)[0] != name:
            raise NesyError(f"The program's examples are of {indicator}, not {name}.")
        pos, neg = (program_examples(kb.program, label, indicator) for label in ("pos", "neg"))
    else:
        examples = judged_examples(name, table, columns, target)
        examples.check_images()
        indicator = f"{name}/{arity or len(examples.rows[0])}"
        pairs = list(zip(examples.rows, examples.targets or (), strict=True))
        pos, neg = ([row for row, t in pairs if (t >= 0.5) is side] for side in (True, False))
    anchors = _labelled(kb, labelled)
    for neural, each in anchors.items():
        kind = network.get(neural, network.get("", ""))
        bind_built_in(kb.sources, [kb.sources[neural]], each, kind, seed, hidden)
    rows = {neural: each.rows for neural, each in anchors.items()}
    found = kb.discover(indicator, pos=pos, neg=neg, labelled=rows, seed=seed, **options)
    kb.review(scoring_seconds(kb.history, brief=False))
    return found


def _labelled(kb: KnowledgeBase, tables: Mapping[str, PathLike]) -> dict[str, TableExamples]:
    neural = [name for name, source in kb.sources.items() if source.weights is None]
    return labelled_examples(kb.program, neural, tables)


def _given(examples: TableExamples) -> list[Any]:
    """The examples, as `kb.fit` takes them."""
    if examples.targets is None:
        return examples.rows
    pairs = zip(examples.rows, examples.targets, strict=True)
    return [Example("Goal", Goal=Term(examples.name, *row), target=truth) for row, truth in pairs]
