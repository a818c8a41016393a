"""A built-in network for each neural predicate that has none, to suit the examples."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

import nesy.prolog
from nesy.errors import NesyError
from nesy.perception.images import Preprocessing
from nesy.perception.registry import network_class
from nesy.perception.sources import Source, Sources
from nesy.percepts import Percept
from nesy.prolog import Program
from nesy.tables.examples import TableExamples
from nesy.terms import Term, Var, subterms

_SMALL = 48  # pixels a side, up to which grey images get a LeNet


def consulted(program: Program, sources: Sources, goal: Any) -> list[Source]:
    """The neural predicates that `goal`, or a constraint, may call."""
    nesy.prolog.library(Path(nesy.prolog.__file__).with_name("dependencies.pl"))
    called = Var("Called")
    reached = []
    for each in [goal, *(term.args[0] for term, _ in program.declarations("constraint"))]:
        reachable = Term("reachable", Term(":", program.module, each), called)
        reached += program.findall(called, Term(":", "nesy_dependencies", reachable))
    return [
        source
        for name, source in sources.items()
        if source.weights is None and ("unknown" in reached or Term("source", name) in reached)
    ]


def bind_built_in(
    sources: Sources,
    wanted: list[Source],
    examples: TableExamples,
    network: str | Mapping[str, str],
    seed: int,
    hidden: int | None = None,
) -> None:
    """Give each of `wanted` the network that is named for it, or one that suits if it has none."""
    kinds = {"": network} if isinstance(network, str) else network
    for name in kinds.keys() - {"", *(source.name for source in wanted)}:
        raise NesyError(f"{name} is not a neural predicate that {examples.name} calls.")
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        for source in wanted:
            kind = kinds.get(source.name, kinds.get("", ""))
            if source.model is None or kind:
                built, preprocessing = _built_in(source, kind, examples, hidden)
                sources.bind(source.name, built, None, preprocessing)
            elif hidden is not None:
                raise NesyError(f"{source.name} has a network already. hidden is for a new one.")


def _built_in(
    source: Source, kind: str, examples: TableExamples, hidden: int | None
) -> tuple[Any, Preprocessing | None]:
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
        head = {} if hidden is None else {"hidden": hidden}
        return network_class(kind)(classes, indexes=indexes, **head), preprocessing
    if hidden is not None:
        raise NesyError(
            f"hidden is for an ImageEncoder or a TextEncoder, and {source.name} has none."
        )
    channels, *size = Preprocessing.infer(images).shape
    kind = kind or ("LeNet" if channels == 1 and max(size) <= _SMALL else "ConvNet")
    shape = (channels, 28, 28) if kind == "LeNet" else (channels, *size)
    return network_class(kind)(classes, shape=shape, indexes=indexes), None
