"""Learning Horn clauses with a Relational Tsetlin Machine.

tasks/ -> encoding/ -> search/ -> theory/, with `learner` to lead a task through them.

Opening a saved theory needs neither NumPy nor torch, so those load with the learner.
"""

from typing import Any

from nesy.induction.tasks.examples import read_examples
from nesy.induction.tasks.files import read_task
from nesy.induction.tasks.task import Task
from nesy.induction.theory import Clause, Score, Theory

__all__ = ["Clause", "Score", "Task", "Theory", "read_examples", "read_task"]
__all__ += ["cross_validate", "learn"]


def __getattr__(name: str) -> Any:
    if name in ("learn", "cross_validate"):
        from nesy.induction import learner

        return getattr(learner, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
