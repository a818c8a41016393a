"""The probabilities of a program's own queries, named as ProbLog names them."""

from contextlib import suppress

from nesy.errors import LimitError
from nesy.inference.evidence import instances, stated_queries
from nesy.inference.questions import Question
from nesy.inference.results import Probability
from nesy.inference.spelling import spelt
from nesy.terms import variables


def infer(question: Question) -> dict[str, Probability]:
    """Each instance of each query by its text, sorted. A query with none is listed as it is."""
    compiler, deadline = question.compiler, question.deadline
    goals = stated_queries(compiler, deadline)
    if not goals:
        question.log_evidence()
        return {}
    results: dict[str, Probability] = {}
    weighed = question.of_each([(goal, [goal] if variables(goal) else []) for goal in goals])
    for goal, (answers, other) in zip(goals, weighed, strict=True):
        found = {spelt(values[0] if values else goal, goal): p for values, p in answers}
        if question.goal.given or other.approximate:  # then some may not have come up
            with suppress(LimitError):
                every = instances(compiler, goal, deadline)
                found = {spelt(each, goal): other for each in every} | found
            deadline.left()
        results |= found or {spelt(goal, goal): other}
    return dict(sorted(results.items()))
