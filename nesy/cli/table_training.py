"""Training from a table, with a built-in network for each neural predicate that has none."""

import math
import os
import random
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

import nesy.prolog
from nesy.cli.table_examples import Examples, judged_examples, table_examples
from nesy.discovery.rounds import Discovery
from nesy.errors import NesyError
from nesy.files import PathLike
from nesy.induction.examples import implied_target, program_examples
from nesy.knowledge_base import KnowledgeBase
from nesy.perception.images import Preprocessing
from nesy.perception.registry import network_class
from nesy.perception.sources import Source
from nesy.percepts import Percept, names_image
from nesy.terms import Term, Var, substitute, subterms
from nesy.training.history import History

_SMALL = 48  # pixels a side, up to which grey images get a LeNet


def train(
    kb: KnowledgeBase,
    predicate: str,
    table: PathLike | list[Any],
    *,
    columns: Sequence[str] | None = None,
    target: str | None = None,
    text: Sequence[str] = (),
    network: str | Mapping[str, str] = {},
    labelled: Mapping[str, PathLike] = {},
    validation: float | PathLike | None = None,
    seed: int = 0,
    **options: Any,
) -> History:
    """`kb.fit` on a table's file, or on rows; `table_examples` says how the columns are read.

    `network` names the built-in one to use, or one for each neural predicate ("" for the rest).
    `labelled` has a table for a neural predicate, and `validation` is a table or a share.
    """

    def read(path: PathLike) -> Examples:
        return table_examples(kb, predicate, path, columns=columns, target=target, text=text)

    examples = _listed(predicate, table) if isinstance(table, list) else read(table)
    if isinstance(validation, str | os.PathLike):
        held_out = read(validation)
    else:
        examples, held_out = _split(examples, validation, seed)
    held_out.check_images()
    anchors = {name: each.given() for name, each in _labelled(kb, labelled).items()}
    with examples.located():
        goal = Term(examples.name, *[Var()] * len(examples.rows[0]))
        bind_built_in(kb, consulted(kb, goal), examples, network, seed)
        checks = held_out.given() or None
        history = kb.fit(
            predicate, examples.given(), labelled=anchors, validation=checks, seed=seed, **options
        )
    if history.unexplained and options.get("progress", True):
        places = [examples.places[at] for at in history.unexplained[:5]]
        print(f"Those are the rows at {', '.join(places)}.", file=sys.stderr)
    return history


def discover(
    kb: KnowledgeBase,
    table: PathLike | None,
    *,
    predicate: str | None,
    labelled: Mapping[str, PathLike],
    columns: Sequence[str] | None = None,
    target: str | None = None,
    network: Mapping[str, str] = {},
    seed: int = 0,
    **options: Any,
) -> Discovery:
    """`kb.discover` on a table's file, or without one on the program's pos/1 and neg/1."""
    name, _, arity = (predicate or implied_target(kb.program)).partition("/")
    if table is None:
        indicator = f"{name}/{arity}" if arity else implied_target(kb.program)
        if indicator.partition("/")[0] != name:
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
        bind_built_in(kb, [kb.sources[neural]], each, kind, seed)
    rows = {neural: each.rows for neural, each in anchors.items()}
    return kb.discover(indicator, pos=pos, neg=neg, labelled=rows, seed=seed, **options)


def _labelled(kb: KnowledgeBase, tables: Mapping[str, PathLike]) -> dict[str, Examples]:
    """The labelled percepts of each neural predicate. The only one needs no name."""
    neural = [name for name, source in kb.sources.items() if source.weights is None]
    found = {}
    for given, path in tables.items():
        name = given or (neural[0] if len(neural) == 1 else "")
        if name not in neural:
            known = " or ".join(f"{each}={path}" for each in neural) or "it has none"
            raise NesyError(f"Name the program's neural predicate that {path} labels: {known}.")
        found[name] = table_examples(kb, name, path)
        found[name].check_images()
    return found


def consulted(kb: KnowledgeBase, goal: Any) -> list[Source]:
    """The neural predicates that `goal`, or a constraint, may call."""
    nesy.prolog.library(Path(nesy.prolog.__file__).with_name("dependencies.pl"))
    called = Var("Called")
    reached = []
    for each in [goal, *(term.args[0] for term, _ in kb.program.declarations("constraint"))]:
        reachable = Term("reachable", Term(":", kb.program.module, each), called)
        reached += kb.program.findall(called, Term(":", "nesy_dependencies", reachable))
    return [
        source
        for name, source in kb.sources.items()
        if source.weights is None and ("unknown" in reached or Term("source", name) in reached)
    ]


def bind_built_in(
    kb: KnowledgeBase,
    sources: list[Source],
    examples: Examples,
    network: str | Mapping[str, str],
    seed: int,
) -> None:
    """Give each of `sources` the network that is named for it, or one that suits if it has none."""
    kinds = {"": network} if isinstance(network, str) else network
    for name in kinds.keys() - {"", *(source.name for source in sources)}:
        raise NesyError(f"{name} is not a neural predicate that {examples.name} calls.")
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        for source in sources:
            kind = kinds.get(source.name, kinds.get("", ""))
            if source.model is None or kind:
                built, preprocessing = _built_in(source, kind, examples)
                kb.bind(source.name, built, preprocessing=preprocessing)


def _built_in(source: Source, kind: str, examples: Examples) -> tuple[Any, Preprocessing | None]:
    sample = examples.take(range(0, len(examples.rows), math.ceil(len(examples.rows) / 200)))
    images = list(sample.images())
    texts = not images and any(isinstance(part, Percept) for part in subterms(sample.rows))
    kind = network_class(kind).__name__ if kind else "TextEncoder" * texts
    if len(source.arguments) - len(source.indexes) > 1 or not (images or kind == "TextEncoder"):
        raise NesyError(
            f"No built-in network suits {source.name}: each reads one image, or one text (name its "
            "column with --text). From Python, kb.bind takes a network of your own."
        )
    classes, indexes = len(source.labels), source.outputs if source.indexes else None
    if kind.endswith("Encoder"):
        preprocessing = Preprocessing.infer(images, longest=196) if kind == "ImageEncoder" else None
        return network_class(kind)(classes, indexes=indexes), preprocessing
    channels, *size = Preprocessing.infer(images).shape
    kind = kind or ("LeNet" if channels == 1 and max(size) <= _SMALL else "ConvNet")
    shape = (channels, 28, 28) if kind == "LeNet" else (channels, *size)
    return network_class(kind)(classes, shape=shape, indexes=indexes), None


def _listed(predicate: str, rows: list[Any]) -> Examples:
    if not rows or not all(isinstance(row, list) for row in rows):
        raise NesyError("The examples are a table's file name, or a list of lists of arguments.")
    rows = substitute(rows, lambda part: Percept(part) if names_image(part) else part)
    places = [f"Row {at + 1}" for at in range(len(rows))]
    return Examples(predicate.partition("/")[0], list(map(tuple, rows)), places)


def _split(examples: Examples, share: float | None, seed: int) -> tuple[Examples, Examples]:
    """The examples to train on, and the `share` that is held out."""
    positions = list(range(len(examples.rows)))
    held = 0 if share is None else math.ceil(share * len(positions))
    if share is not None and not 0 < held < len(positions):
        raise NesyError(f"A validation share of {share} holds out none of the rows, or all.")
    random.Random(seed).shuffle(positions)
    return examples.take(sorted(positions[held:])), examples.take(positions[:held])
