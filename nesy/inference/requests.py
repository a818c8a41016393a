"""What Python asks of Prolog about a goal; `requests.pl` is the other half."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from nesy import limits
from nesy.deadline import Deadline
from nesy.errors import TimeLimitError
from nesy.inference.formula import TooLarge
from nesy.inference.goals import Pattern
from nesy.inference.outcomes import Outcomes
from nesy.prolog import Program, library
from nesy.terms import Term

ANY, FIRST, ALL = "any", "first", "all"
"""What is wanted of a goal: whether it has an answer, its first in each world, or all of them."""


class Requests:
    """Each method but `run` raises `TooLarge` if Prolog uses up its inferences."""

    def __init__(self, program: Program) -> None:
        library(Path(__file__).with_suffix(".pl"))
        self.program, self.outcomes = program, Outcomes(program.functions)

    def ground(
        self,
        pattern: Pattern,
        wanted: str,
        formula: int,
        deadline: Deadline,
        widened: int,
        **services: Any,
    ) -> list[Any]:
        """The new definitions in the numbered `formula`, the answers, and whether they last.

        Unless `widened` is 0, recursions are given each case by itself, within so many inferences.
        """
        facts, bounds = _setting(pattern, min(limits.COMPILE_INFERENCES, widened or 2**60))
        setting = [facts, [*bounds, Term("widened", min(widened, 1))]]
        arguments = [setting, formula, *_job(pattern, wanted)]
        return list(self._call("ground", arguments, deadline, services))

    def explore(
        self,
        how: str,
        budget: list[Any],
        pattern: Pattern,
        wanted: str,
        weigh: Callable[[list[Any]], list[float]],
        deadline: Deadline,
    ) -> list[Any]:
        """The slots, the worlds that give answers and the extent of a "search" or a "sample"."""
        setting = _setting(pattern, budget[1] + limits.COMPILE_INFERENCES)
        arguments = [setting, how, budget, *_job(pattern, wanted)]
        return list(self._call("explore", arguments, deadline, {"weights": lambda _, s: weigh(s)}))

    def run(
        self, pattern: Pattern, slots: Sequence[Any], worlds: Sequence[Sequence[int]]
    ) -> list[Any]:
        """`[slots, outcomes]` for `pattern` in each of `worlds`. See `run_worlds/7`."""
        arguments = [_setting(pattern, 2**60), pattern.term, pattern.variables, slots, worlds]
        return list(self._call("run_worlds", arguments, Deadline(), {}))

    def stated_at(self, predicate: str, goal: Any) -> str:
        """The start of a message about the `query` or `evidence` clause for `goal`: its place."""
        return str(self.program.call("nesy_requests", "stated_at", predicate, goal))

    def drop(self, formula: int) -> None:
        """Free a formula in Prolog."""
        self.program.call("nesy_formula", "drop_formula", formula)

    def _call(self, predicate: str, arguments: list[Any], deadline: Deadline, services: Any) -> Any:
        services = self.outcomes.services | services
        facts = arguments[0][0]
        try:
            with self.program.with_facts() if facts else nullcontext():
                found = self.program.call(
                    "nesy_requests",
                    predicate,
                    *arguments,
                    time_limit=deadline.left(),
                    services=services,
                )
        except TimeLimitError:
            raise deadline.error() from None
        if isinstance(found, Term):
            raise TooLarge(*found.args)
        return found


def _job(pattern: Pattern, wanted: str) -> list[Any]:
    return [
        ALL if wanted == ALL else FIRST,
        pattern.term,
        [] if wanted == ANY else pattern.variables,
    ]


def _setting(pattern: Pattern, inferences: int) -> list[Any]:
    numbers = {"slots": limits.SLOTS, "table": limits.EXPLANATIONS, "inferences": inferences}
    return [pattern.fact_terms, [Term(*item) for item in numbers.items()]]
