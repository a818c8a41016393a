"""Learning Horn clauses with a Relational Tsetlin Machine.

modes, bias     the language: which atoms a clause may hold
template        the variables, and their bindings for each example
herbrand        the atoms over those variables; `encoding` makes them the machine's inputs
distil, cover   the machine's clauses, pruned into a few rules; `vote` weighs many instead
horn, export    the Prolog text, which `theory` runs for every score

Opening a saved theory needs neither NumPy nor torch, so those load with the learner.
"""

from typing import Any

from nesy.induction.tasks import Task, read_examples, read_task
from nesy.induction.theory import Clause, Score, Theory

__all__ = [
    "Clause",
    "Score",
    "Task",
    "Theory",
    "cross_validate",
    "learn",
    "read_examples",
    "read_task",
]


def __getattr__(name: str) -> Any:
    if name in ("learn", "cross_validate"):
        from nesy.induction import learner

        return getattr(learner, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
