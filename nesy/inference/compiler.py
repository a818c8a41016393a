"""From goals to circuits, which are remembered until the program changes."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from nesy import limits
from nesy.deadline import Deadline
from nesy.errors import LimitError
from nesy.inference.budget import Budget
from nesy.inference.circuits import Circuit
from nesy.inference.diagrams import SMALL
from nesy.inference.families import Family
from nesy.inference.formula import Answer, Formula, TooLarge
from nesy.inference.goals import Pattern, Reader
from nesy.inference.requests import ALL, ANY, Requests
from nesy.percepts import IMAGE_SUFFIXES
from nesy.prolog import Program, library
from nesy.terms import Term

T = TypeVar("T")
_REMEMBERED = 10_000_000  # edges kept between calls; past this the cache starts again
_FAMILIES = 8  # kept ready for further observations
_TRAINING_EDGES = 20_000  # that one training example may grow to, to keep a repeated percept exact
_PATIENCE = 2  # goals of a family in a row that are too large, before the rest are not tried


@dataclass(eq=False)
class Oversized:
    """A goal that has no circuit within the limits."""

    culprit: str
    """The predicate that grew too large."""
    formula: Formula | None = None
    """If grounding finished, its formula and `answers`."""
    answers: list[Answer] | None = None


Compiled = Circuit | Oversized


class Compiler:
    """Compiles the goals of one program, one at a time."""

    def __init__(self, program: Program) -> None:
        self.program, self.requests = program, Requests(program)
        self._generation: int | None = None
        self._known: dict[Hashable, Any] = {}
        self._families: dict[Hashable, Family] = {}
        self._size = 0
        self._lock = threading.RLock()

    def reader(self) -> Reader:
        """What turns users' arguments into goals, for the program as it is now."""
        self.refresh()
        return Reader(self.program, self.predicates, self._file_names, self._shows_percepts)

    def refresh(self) -> None:
        """Forget what may no longer hold."""
        self.program.forget_facts()
        outcomes, changed = self.requests.outcomes, self.program.generation() != self._generation
        if changed or outcomes.may_change or self._size > _REMEMBERED:
            with self._lock:
                outcomes.clear()
                for key in [*self._families]:
                    self._families.pop(key).close()
                self._known, self._size, self._generation = {}, 0, self.program.generation()

    @contextmanager
    def as_one_call(self) -> Iterator[None]:
        """Keep what Python functions give, and the predicates of examples' facts, for a while."""
        self.refresh()
        with self.requests.outcomes.held(), self.program.with_facts():
            yield

    def compile(
        self,
        pattern: Pattern,
        wanted: str = ANY,
        deadline: Deadline | None = None,
        *,
        thorough: bool = True,
    ) -> Compiled:
        """The exact circuit for what is `wanted` of `pattern`. One of many is not `thorough`."""
        wanted = wanted if wanted != ANY and pattern.variables else ANY
        found = self._known.get((pattern, wanted)) or self._known.get((pattern, wanted, thorough))
        if found is None:
            found = self._build(pattern, wanted, Budget.of(deadline, thorough=thorough))
            exact = isinstance(found, Circuit)
            self._known[(pattern, wanted) if exact else (pattern, wanted, thorough)] = found
        return found

    def compile_all(
        self, jobs: Iterable[tuple[Pattern, str]], *, training: bool = False
    ) -> dict[tuple[Pattern, str], Compiled]:
        """`compile` each pattern for what is wanted of it. `training` may take a `relaxation`."""
        families: dict[Hashable, list[tuple[Pattern, str]]] = {}
        distinct = dict.fromkeys(jobs)
        for job in distinct:
            families.setdefault(job[0].family, []).append(job)
        found: dict[tuple[Pattern, str], Compiled] = {}
        for members in families.values():
            failures: list[Oversized] = []
            for pattern, wanted in members:
                if len(failures) >= _PATIENCE:  # or a data set would take hours
                    compiled: Compiled = Oversized(failures[-1].culprit)
                elif training and wanted == ANY:
                    build = partial(self._for_training, pattern)
                    compiled = self._remembered((pattern, "training"), build)
                else:
                    thorough = len(distinct) == 1 and not training
                    compiled = self.compile(pattern, wanted, thorough=thorough)
                failures = [*failures, compiled] if isinstance(compiled, Oversized) else []
                found[pattern, wanted] = compiled
        return found

    def answers(self, pattern: Pattern, deadline: Deadline) -> list[list[Any]]:
        """The answers that grounding finds, with no circuit. Some may hold in no world."""
        if (pattern, "answers") not in self._known:
            with self._lock, closing(Family(self.requests)) as family:
                try:
                    found = family.ground(pattern, ALL, Budget.of(deadline, thorough=True))
                except TooLarge:
                    raise LimitError(
                        f"The answers of {pattern.indicator} cannot all be found within "
                        f"limits.COMPILE_INFERENCES ({limits.COMPILE_INFERENCES:,})."
                    ) from None
            if not family.lasting:
                return [values for _, values in found]
            self._known[pattern, "answers"] = [values for _, values in found]
        return list(self._known[pattern, "answers"])

    def relaxation(self, pattern: Pattern, deadline: Deadline | None = None) -> Circuit | None:
        """A circuit in which a slot may come several times, and take another label each time.

        Its paths on which those labels agree are the goal's explanations. The copies are the uses
        of a percept that the goal repeats, or else the slots of each part of a conjunction.
        """
        return self._remembered((pattern, "relaxed"), lambda: self._relaxed(pattern, deadline))

    def _relaxed(self, pattern: Pattern, deadline: Deadline | None) -> Circuit | None:
        apart, restore = pattern.apart()
        found = None if apart == pattern else self.compile(apart, deadline=deadline, thorough=False)
        if not isinstance(found, Circuit):
            found = self._build(apart, ANY, Budget.of(deadline, thorough=False), factored=True)
        if not isinstance(found, Circuit):
            return None
        return replace(found, slots=restore(found.slots), approximate=True)

    def _for_training(self, pattern: Pattern) -> Compiled:
        found: Compiled | None = None
        if pattern.repeats_percepts:
            small = replace(Budget.of(None, thorough=False), nodes=SMALL, edges=_TRAINING_EDGES)
            found = self._build(pattern, ANY, small)
            if isinstance(found, Oversized):
                found = self.relaxation(pattern)
                found = found if found and found.answers else None
        found = found or self.compile(pattern, thorough=False)
        if isinstance(found, Oversized) and found.formula:
            return self.relaxation(pattern) or found
        return found

    def _build(
        self, pattern: Pattern, wanted: str, budget: Budget, *, factored: bool = False
    ) -> Compiled:
        with self._lock:
            key, answers = pattern.family, None
            family = self._families.pop(key, None) or Family(self.requests)
            for other in self._families.values():
                other.set_aside()
            try:
                answers = family.ground(pattern, wanted, budget)
                if factored and answers:
                    circuit = family.factors(answers[0][0])
                else:
                    circuit = family.circuit(answers)
                self._families[key] = family
            except TooLarge as error:
                culprit = pattern.indicator if error.blamed == "goal" else _indicator(error.blamed)
                return Oversized(culprit, (answers and family.formula) or None, answers)
            finally:
                if not family.lasting or answers is None:
                    self._generation = None  # so the next call starts afresh
                if key not in self._families:
                    family.close()
            if len(self._families) > _FAMILIES:
                self._families.pop(next(iter(self._families))).close()
            self._size += circuit.edges.shape[1] + 10
            return circuit

    def predicates(self) -> Any:
        """The name and the arity of each predicate that the program defines."""
        return self._remembered("predicates", self.program.predicates)

    def _shows_percepts(self, pattern: Pattern, given: Sequence[Any]) -> bool:
        def ask() -> bool:
            library(Path(__file__).with_name("flow.pl"))
            goals = [pattern.term, *given]
            return bool(self.program.call("nesy_flow", "shows_percepts", goals, pattern.fact_terms))

        evidence = Term("given", *given) if given else None
        return self._remembered((pattern.family, "shown", evidence), ask)

    def _file_names(self) -> Any:
        return self._remembered(
            "file names", lambda: self.program.call("nesy_requests", "file_names", IMAGE_SUFFIXES)
        )

    def _remembered(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = work()
        return self._known[key]


def _indicator(term: Any) -> str:
    return "/".join(map(str, term.args))
