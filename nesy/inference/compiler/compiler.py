"""Choosing a form for each goal, and remembering the result."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from nesy import limits
from nesy.errors import LimitError, TimeLimitError
from nesy.inference.compiler.derivations import Derivations
from nesy.inference.compiler.soundness import sound
from nesy.inference.forms import Form, Graph
from nesy.inference.goals import Goal, Pattern, Reader
from nesy.percepts import IMAGE_SUFFIXES
from nesy.prolog import Program, library
from nesy.prolog.engines import checked_seconds
from nesy.terms import Term, Var

_REMEMBERED = 5_000_000  # edges kept between calls; past this the cache starts again
_TRAINING_EDGES = 20_000  # that one training example may grow to, to keep a repeated percept exact
_FEW_SLOTS = 12  # for which a table is tried, however many explanations the graph has
Weigh = Callable[[list[Any]], list[float]]


@dataclass(eq=False)
class Explained:
    """The explanations of one pattern: some of the answers of some derivations."""

    derivations: Derivations
    answers: Sequence[int]

    @cached_property
    def form(self) -> Form:
        return self.derivations.form(self.answers)

    @cached_property
    def graph(self) -> Graph:
        return self.derivations.graph(self.answers)


@dataclass
class _Family:
    """Patterns that differ only in their observed arguments."""

    first: Pattern
    room: int
    varying: set[int] = field(default_factory=set)
    cost: int = 0
    """The inferences that compiling one of them took."""
    spent: int = 0
    refused: int = 0
    """The budget within which sharing failed."""
    shared: tuple[list[int], Derivations, list[Any]] | None = None


class Compiler:
    """Compiles the goals of one program. What it remembers goes when the program changes."""

    def __init__(self, program: Program, width: Callable[[], int]) -> None:
        library(Path(__file__).with_name("forms.pl"))
        self.program = program
        self._width = width
        self._generation = -1
        self._known: dict[tuple[Pattern, str | int], Explained | None] = {}
        self._families: dict[Hashable, _Family] = {}
        self._facts: dict[str, Any] = {}
        self._size = 0
        self._clock = threading.local()

    def reader(self) -> Reader:
        """What turns users' arguments into goals, for the program as it is now."""
        if self.program.generation() != self._generation or self._size > _REMEMBERED:
            self._known, self._families, self._facts, self._size = {}, {}, {}, 0
            self._generation = self.program.generation()
        return Reader(
            self.program,
            predicates=lambda: self._survey("predicates"),
            file_names=lambda: self._survey("file_names", IMAGE_SUFFIXES),
        )

    @contextmanager
    def within(self, time_limit: float | None) -> Iterator[None]:
        """Give this thread's calls one time limit among them."""
        seconds = checked_seconds(time_limit)
        self._clock.deadline = None if seconds is None else time.monotonic() + seconds
        try:
            yield
        except TimeLimitError:
            raise TimeLimitError(f"The goal ran past its time limit of {time_limit} s.") from None
        finally:
            self._clock.deadline = None

    def explain(self, pattern: Pattern, wanted: str = "first") -> Explained | None:
        """The exact explanations of the "first" or of "all" answers; None if there are too many."""
        known = self._known
        if (pattern, wanted) not in known:
            explained = self._compile(pattern, wanted, limits.EXPLANATIONS)[0]
            exact = explained and not explained.derivations.approximate
            known[pattern, wanted] = explained if exact else None
        return known[pattern, wanted]

    def explain_all(
        self, patterns: Iterable[Pattern], *, training: bool = False
    ) -> dict[Pattern, Explained | None]:
        """Whether each holds, sharing the work between observations where that pays.

        Where a long recursion repeats too many percepts to be exact, each use of one is labelled
        by itself, and the derivations are marked approximate. For `training`, that comes sooner.
        """
        known, distinct, missing = self._known, dict.fromkeys(patterns), defaultdict(list)
        room = _TRAINING_EDGES if training else limits.EXPLANATIONS
        for pattern in distinct:
            if (pattern, room) not in known:
                missing[pattern.family, room].append(pattern)
        for key, members in missing.items():
            family = self._families.setdefault(key, _Family(members[0], room))
            found = self._explain_family(family, members)
            known.update({(p, room): each for p, each in zip(members, found, strict=True)})
        return {pattern: known[pattern, room] for pattern in distinct}

    def search(
        self,
        goal: Goal,
        weigh: Weigh,
        wanted: str = "first",
        *,
        thorough: bool = True,
    ) -> Explained:
        """The best explanations found within the budget, given each slot's log weights."""
        share, slack = (1, 20.0) if thorough else (10, 5.0)
        options = [Term("worlds", limits.SEARCH_WORLDS // share), Term("slack", slack)]
        setting = self._setting(goal.pattern, limits.COMPILE_INFERENCES // (4 * share), options)
        arguments = ["search", wanted, setting, goal.pattern.term, goal.pattern.variables]
        result = self._call("compile", arguments, weights=lambda _, slot: weigh(slot))
        derivations = self._worlds(result)
        return Explained(derivations, list(derivations.answers))

    def run(self, pattern: Pattern, slots: list[Any], worlds: Sequence[Sequence[int]]) -> Any:
        """`[slots, outcomes]` for `pattern` in each of `worlds`. See `run_worlds/7`."""
        arguments = [self._setting(pattern), pattern.term, pattern.variables, slots, worlds]
        return self._call("run_worlds", arguments)

    def _explain_family(self, family: _Family, members: list[Pattern]) -> list[Explained | None]:
        first = []
        if not family.cost:
            explained, family.cost = self._compile(members[0], "first", family.room)
            first, members = [explained], members[1:]
        for pattern in members:
            family.varying.update(family.first.differences(pattern))
        found = self._through_shared(family, members) if members else []
        if found is None:
            # Where each takes seconds, or is past the budget, a data set would take hours.
            budget = limits.COMPILE_INFERENCES
            slow = family.cost > budget / 20 and family.cost * len(members) > 10 * budget
            found = [None if slow else self._compile(p, "first", family.room)[0] for p in members]
        return first + found

    def _through_shared(self, family: _Family, members: list[Pattern]) -> list[Any] | None:
        """Explain `members` from one graph, if that costs much less than compiling each."""
        places = sorted(family.varying)
        family.spent += family.cost * len(members)
        if family.shared is not None and family.shared[0] != places:
            family.shared, family.refused = None, 0
        budget = min(max(family.spent // 8, 4 * family.cost), limits.COMPILE_INFERENCES)
        if family.shared is None and budget > 2 * family.refused and not family.first.facts:
            family.refused = budget
            observed = [Var(f"Observed{place}") for place in places]
            term = family.first.term_with(dict(zip(places, observed, strict=True)))
            result = self._call(
                "compile_shared", [self._setting(family.first, budget), term, observed]
            )
            derivations = result and self._proved(result[0], "first", family.room)
            if derivations and not derivations.approximate:
                answers = [[node, values] for node, values in derivations.answers.items()]
                family.shared = places, derivations, [answers, *result[1:]]
        if family.shared is None:
            return None
        _, derivations, selector = family.shared
        observations = [[pattern.term.args[place] for place in places] for pattern in members]
        selected = self._call("select_nodes", [selector, observations])
        return selected and [Explained(derivations, nodes) for nodes in selected]

    def _compile(self, pattern: Pattern, wanted: str, room: int) -> tuple[Explained | None, int]:
        """The explanations and their cost. Mending shared slots may take `room` edges."""
        arguments = [wanted, self._setting(pattern), pattern.term, pattern.variables]
        result = self._call("compile", ["graph", *arguments])
        found = result and self._proved(result, wanted, room)
        few_slots = found and room > _TRAINING_EDGES and len(found.slots) <= _FEW_SLOTS
        worth_a_table = not found or (found.approximate and (few_slots or found.count() <= room))
        if worth_a_table and (table := self._call("compile", ["table", *arguments])):
            result, found = table, self._worlds(table)
        if not found:
            return None, limits.COMPILE_INFERENCES
        return Explained(found, list(found.answers)), result[-1]

    def _proved(self, result: list[Any], wanted: str, room: int) -> Derivations | None:
        """The derivations in Prolog's graph, if they are sound."""
        return sound(self._empty(result), result[1], exclusive=wanted == "first", most_edges=room)

    def _worlds(self, result: list[Any]) -> Derivations:
        """The derivations in Prolog's table or search, which need no proof."""
        derivations = self._empty(result)
        nodes = (node for _, own in result[1] for node in own)
        derivations.edges = {node[0]: list(map(tuple, node[1:])) for node in nodes}
        return derivations

    def _empty(self, result: list[Any]) -> Derivations:
        slots, calls, answers, complete, _ = result
        self._size += sum(len(node) for _, nodes in calls for node in nodes)
        return Derivations(slots, self._width(), {}, dict(answers), complete != "true")

    def _setting(
        self, pattern: Pattern, inferences: int | None = None, options: Sequence[Term] = ()
    ) -> list[Any]:
        numbers = {
            "width": self._width(),
            "slots": limits.SLOTS,
            "explanations": limits.EXPLANATIONS,
            "inferences": inferences or limits.COMPILE_INFERENCES,
        }
        return [pattern.fact_terms, [*(Term(*item) for item in numbers.items()), *options]]

    def _survey(self, predicate: str, *arguments: Any) -> Any:
        if predicate not in self._facts:
            self._facts[predicate] = self._call(predicate, list(arguments))
        return self._facts[predicate]

    def _call(self, predicate: str, arguments: list[Any], **services: Any) -> Any:
        result = Var("_Result")
        goal = Term(":", "nesy_forms", Term(predicate, self.program.module, *arguments, result))
        deadline = getattr(self._clock, "deadline", None)
        left = None if deadline is None else max(deadline - time.monotonic(), 1e-6)
        return self.program.once(result, goal, left, services)


def too_large(pattern: Pattern) -> LimitError:
    """The error for a goal whose search found nothing."""
    return LimitError(
        f"{pattern.indicator} is too large to explain: it has no graph within "
        f"limits.COMPILE_INFERENCES ({limits.COMPILE_INFERENCES:,}), no table within "
        f"limits.EXPLANATIONS ({limits.EXPLANATIONS:,}), and a search of up to "
        f"limits.SEARCH_WORLDS ({limits.SEARCH_WORLDS:,}) worlds found no explanation. "
        "Write it as a recursion whose subgoals have few answers, such as a carry or a count."
    )
