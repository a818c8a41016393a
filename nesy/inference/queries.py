"""The probabilities of a program's own queries, named as ProbLog names them."""

import itertools
import re
from contextlib import suppress
from typing import Any

from nesy.errors import LimitError
from nesy.inference.evidence import instances, stated_queries
from nesy.inference.questions import Question
from nesy.inference.results import Probability
from nesy.prolog import readable
from nesy.terms import Term, Var, substitute, variables

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|, ?|.""", re.DOTALL)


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
        found = {_text(values[0] if values else goal): p for values, p in answers}
        if question.goal.given or other.approximate:  # then some may not have come up
            with suppress(LimitError):
                found = (
                    dict.fromkeys(map(_text, instances(compiler, goal, deadline)), other) | found
                )
            deadline.left()
        results |= found or {_text(goal): other}
    return dict(sorted(results.items()))


def _text(goal: Any) -> str:
    """Prolog's spelling, with a space after a comma only in a list or a tuple."""
    first = 1 + (len(goal.args) if isinstance(goal, Term) else 0)
    names = {var: Var(f"X{number}") for number, var in zip(itertools.count(first), variables(goal))}
    text = readable(substitute(goal, lambda p: names[p] if isinstance(p, Var) else p))
    spaced, pieces = [True], list[str]()
    for token in _TOKEN.findall(text):
        if token in ("(", "[", "{"):
            spaced.append(token != "(" or not pieces or pieces[-1] in ("(", "[", ",", ", ", "|"))
        elif token in (")", "]", "}"):
            spaced.pop()
        pieces.append("," + " " * spaced[-1] if token[0] == "," else token)
    return "".join(pieces)
