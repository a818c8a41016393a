"""Learning a function of percepts, and the perception beneath it, from inputs with their results.

A wrong program seldom gives the very result that was observed. So the right one stands out even
while the networks misread many percepts, and no negative example is needed.
"""

from nesy.discovery.task import Discovery, Rows, Task
from nesy.errors import NesyError
from nesy.terms import subterms

_HELD = 150  # examples that programs are learned from and scored on, roughly


def discover_function(task: Task, pos: Rows) -> Discovery:
    """Learn a program, and train the networks through it, until no better program is found.

    Programs are learned from the examples with the fewest percepts, which are most often read
    right. The networks never train on those, so they cannot confirm a wrong program there.
    """
    rows = sorted(pos, key=lambda row: sum(1 for _ in subterms(row)))
    if len(rows) < 4:
        raise NesyError("discover needs at least four examples.")
    smaller = rows[: len(rows) // 2]
    every = max(len(smaller) // min(_HELD, max(1, round(task.validation * len(rows)))), 1)
    held = smaller[::every]
    seen = [row for at, row in enumerate(rows) if at % every or at >= len(smaller)]
    task.fit_labelled()

    theory, stale = task.learn(held, []), 0
    while theory.clauses and stale < task.patience:
        if not stale:
            task.fit(task.examples(seen, []) + task.given)
            theory = theory.rescored(held, [])
        if not task.end_round(theory):
            break
        proposed = task.learn(held, [])
        gain = proposed.score(held).accuracy - theory.training.accuracy
        theory = proposed if proposed.clauses and gain >= 0 else theory
        theory.install()
        stale = 0 if gain > 0 else stale + 1
    return task.found(theory)
