"""What tells one training run from another, so that a checkpoint serves only its own."""

import hashlib
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from nesy.inference.goals import Goal
from nesy.inference.loaders import Loader
from nesy.memory import gc_paused
from nesy.perception.networks import Network
from nesy.percepts import Percept, digest, is_raw_percept, names_image
from nesy.prolog import Program, library
from nesy.terms import Term, Var, subterms
from nesy.training.examples import TrainingSet
from nesy.training.learners import Learners
from nesy.training.options import Options
from nesy.training.outlines import outline

_ADDRESS = r" at 0x[0-9a-f]+"
_OPTIONS = ("epochs", "batch_size", "beam_width", "theta", "patience")


@gc_paused()
def fingerprint(
    data: TrainingSet,
    loader: Loader | None,
    labelled: Sequence[Goal],
    validation: Sequence[Goal],
    options: Options,
    learners: Learners,
) -> dict[str, Any]:
    """For each thing that shapes a run, by the name that a message gives it, a value for JSON.

    Percepts count by their content, so a run may move to another folder or machine. The weights
    that training starts from do not count, as a script seldom draws the same ones twice.
    """
    sources, program = data.reasoner.sources, data.reasoner.compiler.program
    hashes = _Hashes(program)
    examples = hashes.of_examples(data) if loader is None else hashes.of_loader(data, loader)
    if loader is not None:  # each rank may have batches of its own
        examples = hashes.of(sorted(learners.group.union({examples})))
    labelled_rows = hashes.of_goals(labelled)
    held_out = options.validation
    indexed = hasattr(held_out, "__getitem__") and hasattr(held_out, "__len__")
    if indexed and len(held_out) == len(validation):  # or its items are batches
        held_out = hashes.of_examples(
            TrainingSet(data.reasoner, data.reader, data.predicate, held_out)
        )
    elif not isinstance(held_out, float):  # a loader may augment, so its percepts do not count
        held_out = hashes.of_goals(validation, percepts=isinstance(held_out, Iterator))
    library(Path(__file__).with_suffix(".pl"))
    clauses = program.call("nesy_fingerprint", "clauses_behind", hashes.called)
    declared = [term for term, _ in program.declarations("parameter")]
    labels = [
        [name, source.arguments, source.labels, None if source.learned else source.weights]
        for name, source in sorted(sources.items())
    ]
    networks = [
        [_architecture(model.network), model.gives, model.features, model.collate.preprocessing]
        for model in sources.models
    ]
    defined = sorted(program.functions.items())
    functions = [[*indicator, outline(each.run)] for indicator, each in defined if each]
    optimizer = options.optimizer and learners.optimizer
    frozen = [p for net in learners.networks for p in net.parameters() if not p.requires_grad]
    return {
        "examples": examples,
        "labelled rows": labelled_rows,
        "validation examples": held_out,
        "rules or facts": hashes.of(*clauses, declared, *functions),
        "labels": hashes.of(labels),
        "networks": hashes.of(networks),
        "frozen weights": hashes.of(frozen),
        "optimizer": hashes.of(type(optimizer).__name__, getattr(optimizer, "defaults", None)),
    } | {name: (value := getattr(options, name)) and float(value) for name in _OPTIONS}


def format_1_examples(data: TrainingSet) -> str:
    """All that a checkpoint of format 1 holds of its examples: what a few of them observe."""
    sample = [(goal.pattern, goal.target) for goal in data.goals(data.sample())]
    return hashlib.sha256(repr((len(data), sample)).encode()).hexdigest()


def _architecture(network: Any) -> Any:
    """A network's layers and own code, or a built-in one's settings and encoder's revision."""
    if isinstance(network, Network):
        return type(network).__name__, network.config | {"encoder": None}
    layers = network.modules() if isinstance(network, nn.Module) else ()
    kinds = dict.fromkeys(type(layer) for layer in layers)
    own = [kind.forward for kind in kinds if not kind.__module__.startswith(("torch.", "nesy."))]
    return re.sub(_ADDRESS, "", str(network)), own


def _read(data: TrainingSet, parts: Iterable[range]) -> Iterable[Goal]:
    for positions in parts:
        with _same_random_numbers():
            goals = data.goals(positions)
        yield from goals


@contextmanager
def _same_random_numbers() -> Iterator[None]:
    """Seed torch, NumPy and Python for a while, so that a data set augments alike each time."""
    numpy_state, python_state = np.random.get_state(), random.getstate()
    try:
        with torch.random.fork_rng(devices=[]):
            for seed in (torch.default_generator.manual_seed, np.random.seed, random.seed):
                seed(0)
            yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)


class _Hashes:
    """Hashes of terms that do not depend on the process that holds them."""

    def __init__(self, program: Program) -> None:
        self._module = program.module
        self._file = cache(digest)
        self._patterns: dict[Any, str] = {}
        self.called: list[Any] = []
        """The goals, error goals and bodies of rules that the hashed examples run."""

    def of_examples(self, data: TrainingSet) -> str:
        """If a data set has its own random numbers, its percepts change and do not count."""
        steady = len({self.of_goals(_read(data, [data.sample()])) for _ in range(2)}) == 1
        return self.of_goals(_read(data, data.parts()), percepts=steady)

    def of_loader(self, data: TrainingSet, loader: Loader) -> str:
        """Its size, and its first batch unless it has random numbers of its own."""
        firsts = set()
        loader.set_epoch(0)
        for _ in range(3):
            with _same_random_numbers():
                firsts.add(self.of_goals(data.reader.goals(data.predicate, next(iter(loader)))))
        own = getattr(loader.source, "generator", None) is not None or len(firsts) > 1
        return self.of(len(loader), loader.size, [] if own else [*firsts])

    def of_goals(self, goals: Iterable[Goal], *, percepts: bool = True) -> str:
        total = hashlib.sha256()
        for goal in goals:
            key = goal.pattern, goal.error
            if key not in self._patterns:
                facts, error = goal.pattern.fact_terms, goal.error or "true"
                self._patterns[key] = self.of([goal.pattern.term, facts, error])
                rules = (fact for fact in facts if isinstance(fact, Term) and fact.name == ":-")
                self.called += [goal.pattern.term, error, *(rule.args[-1] for rule in rules)]
            total.update(f"{self._patterns[key]}{goal.target}".encode())
            for token in map(self._token, goal.percepts if percepts else ()):
                total.update(token if type(token) is bytes else repr(token).encode())
        return total.hexdigest()

    def of(self, *terms: Any) -> str:
        total = hashlib.sha256()
        for term in terms:
            variables: dict[Var, int] = {}
            for part in subterms(term):
                if isinstance(part, Var):
                    part = Var, variables.setdefault(part, len(variables))
                else:
                    part = self._token(part)
                total.update(f"{part!r},".encode())
        return total.hexdigest()

    def _token(self, part: Any) -> Any:
        if getattr(part, "ndim", 0) and (content := digest(part)):
            return content
        if isinstance(part, Term):
            return part.name, len(part.args)
        if isinstance(part, list | tuple | dict):
            return type(part).__name__, len(part)
        if isinstance(part, Percept) or names_image(part) or is_raw_percept(part):
            value = Percept(part).value
            if isinstance(value, Path):
                return self._file(value) or value.name
            return digest(value) or (repr(value) if is_raw_percept(value) else self.of(value))
        if isinstance(part, str):
            return part.replace(self._module, "")
        if code := getattr(part, "__code__", None):  # a function
            numbers = [each for each in code.co_consts if isinstance(each, int | float)]
            return code.co_code, code.co_names, numbers
        return re.sub(_ADDRESS, "", repr(part))
