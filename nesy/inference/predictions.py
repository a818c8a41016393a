"""The first answers of many goals in the likeliest world."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from nesy.deadline import Deadline
from nesy.inference.calls import Calls
from nesy.inference.compiler import Compiler
from nesy.inference.constraints import allowed_labels
from nesy.inference.goals import Goal, Pattern, slot_key
from nesy.memory import gc_paused
from nesy.terms import Term


@gc_paused()
def first_answers(
    compiler: Compiler, goals: Sequence[Goal], calls: Calls
) -> list[list[Any] | None]:
    """The values of each goal's variables in its first answer, or None if it has none.

    Each round labels the slots known so far, for all goals in batches, and runs each pattern
    once for each distinct labelling. A run that meets a new slot waits for the next round, and so
    does one whose labels the constraints change.
    """
    answers: list[Any] = [None] * len(goals)
    waiting: dict[Pattern, list[int]] = defaultdict(list)
    for at, goal in enumerate(goals):
        waiting[goal.pattern].append(at)
    slots: dict[Pattern, list[Any]] = {pattern: [] for pattern in waiting}
    allowed: dict[Hashable, dict[Term, int] | None] = {}
    decided: dict[int, dict[Term, int]] = {}

    def goes_on(at: int) -> bool:
        facts = goals[at].pattern.facts
        key = facts and (facts, *goals[at].keys)
        if key not in allowed:
            allowed[key] = allowed_labels(compiler, calls, goals[at], Deadline())
        if at in decided or (labels := allowed[key]) is None:
            return False
        decided[at] = labels
        return True

    if compiler.program.has_evidence():
        for at in range(len(goals)):
            goes_on(at)
    while waiting:
        plans = {pattern: calls.plan(slots[pattern]) for pattern in waiting}
        rows = {p: [calls.rows(goals[at], plans[p]) for at in waiting[p]] for p in waiting}
        for pattern, members in list(waiting.items()):
            worlds = list(map(tuple, calls.infer(rows[pattern]).argmax(-1).tolist()))
            if decided:
                terms = [slot_key(slot) for slot in slots[pattern]]
                worlds = [
                    tuple(map(decided[at].get, terms, world)) if at in decided else world
                    for at, world in zip(members, worlds, strict=True)
                ]
            distinct = list(dict.fromkeys(worlds))
            slots[pattern], outcomes = compiler.requests.run(pattern, slots[pattern], distinct)
            outcome = dict(zip(distinct, outcomes, strict=True))
            waiting[pattern] = []
            for at, world in zip(members, worlds, strict=True):
                found = outcome[world]
                if found == "unknown" or (found == "forbidden" and goes_on(at)):
                    waiting[pattern].append(at)
                elif found and found != "forbidden":
                    answers[at] = found[0]
            if not waiting[pattern]:
                del waiting[pattern]
    return answers
