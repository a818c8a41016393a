"""The likeliest world, in which queries answer. Only a network makes it import torch."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nesy.inference.goals import NO_HOLES, slot_key
from nesy.perception.sources import Source, Sources
from nesy.percepts import IMAGE_SUFFIXES, Percept
from nesy.prolog import Program, library, runtime
from nesy.prolog.runtime import Host
from nesy.terms import Term, Var


class Likeliest:
    """Tells a program's goals the label of each slot in the likeliest world that is allowed."""

    def __init__(self, program: Program) -> None:
        self._program = weakref.proxy(program)  # its services refer to this
        self._sources = Sources()
        self._generation, self._constrained = -1, False
        self._observed: bool | None = None
        self._compiler: Any = None
        self._shared = threading.local()
        self.tied: dict[Source, Any] = {}
        """The `Logits` that layers have made of learned choices."""
        program.services["likeliest"] = self._label

    def sources(self) -> Sources:
        """The program's neural and choice predicates."""
        if self._program.generation() != self._generation:
            fields = [Var(name) for name in ("Name", "Kind", "Arguments", "Labels", "Prior")]
            goal = self._program.about("nesy_directives", "slot_source", *fields)
            declarations = self._program.findall(fields, goal)
            for name in self._sources.keys() - {name for name, *_ in declarations}:
                del self._sources[name]  # its clause is gone from a file that was loaded again
            for declaration in declarations:
                self._sources.declare(*declaration)
            self._constrained = bool(self._program.declarations("constraint"))
            self._generation, self._observed = self._program.generation(), None
        for logits in self.tied.values():
            logits.agree()
        return self._sources

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Let this thread's goals share what the networks say, while those do not change."""
        self._shared.host = Host({})
        try:
            yield
        finally:
            self._shared.host = None

    def weights(self, host: Host, slot: list[Any]) -> list[float]:
        """The log weight of each label of `slot`, for the goal that `host` runs."""
        source = self._sources.get(slot[0]) or self.sources()[slot[0]]
        if source.weights is not None:
            return source.log_weights(slot[1:])
        source.bound_model()
        memory = self._memory(host)
        if "perceiver" not in memory:
            from nesy.inference.perceiver import Perceiver

            memory["perceiver"] = Perceiver(self._sources)
        perceiver = memory.pop("perceiver")  # an input that it refuses would spoil its next batch
        weights = list(perceiver.weights(slot, host.percepts, self._stored))
        memory["perceiver"] = perceiver
        return weights

    def decided(self, host: Host) -> dict[Term, int] | None:
        """The labels, by position, that constraints and evidence decide; None with no world."""
        sources = self.sources()
        if self._observed is None:
            self._observed = self._program.has_evidence()
        if not (self._constrained or self._observed):
            return {}
        memory, program = self._memory(host), self._program
        if "decided" not in memory:
            check = program.about("nesy_worlds", "forbidden", Var())
            plain = {"likeliest": lambda _, slot: self._unconstrained(host, slot)}
            memory["decided"] = {}
            if self._observed or program.once(True, check, host.deadline.left(), plain):
                from nesy.inference.calls import Calls
                from nesy.inference.compiler import Compiler
                from nesy.inference.constraints import allowed_labels

                self._compiler = self._compiler or Compiler(program)
                self._compiler.refresh()
                parts = self._compiler, Calls(sources), NO_HOLES
                memory["decided"] = allowed_labels(*parts, host.deadline)
        return memory["decided"]

    def _memory(self, host: Host) -> dict[str, Any]:
        keeper = getattr(self._shared, "host", None) or host
        if keeper.memory is None:
            keeper.memory = {}
        return keeper.memory

    def _stored(self, like: Any) -> Iterator[Percept]:
        """The percepts that facts mention. Names of files are looked for only if `like` is one."""
        yield from tuple(self._program.percepts)
        if isinstance(like, Percept) and isinstance(like.value, Path):
            library(Path(runtime.__file__).with_name("dependencies.pl"))
            goal = self._program.about("nesy_dependencies", "file_name", IMAGE_SUFFIXES, Var("N"))
            names = self._program.findall(Var("N"), goal)
            yield from map(Percept, dict.fromkeys(names))

    def _label(self, host: Host, slot: list[Any]) -> int | str:
        if (decided := self.decided(host)) is None:
            return "none"
        if decided and (label := decided.get(slot_key(slot))) is not None:
            return label + 1
        return self._unconstrained(host, slot)

    def _unconstrained(self, host: Host, slot: list[Any]) -> int:
        weights = self.weights(host, slot)
        return weights.index(max(weights)) + 1
