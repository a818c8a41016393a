"""Evidence and queries as goals: those of a call, and a program's `evidence/1,2` and `query/1`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nesy.deadline import Deadline
from nesy.errors import NesyError
from nesy.inference.compiler import Compiler
from nesy.inference.goals import Goal, Pattern
from nesy.prolog import Program, readable
from nesy.terms import Term, Var, substitute, variables

ANSWER = Var("Answer")
Query = tuple[Any, list[Any]]
"""A goal, and the terms whose values tell its answers apart."""


def listed(program: Program, given: Any) -> list[Any]:
    """The terms in `given=`: text or a term, several of them, or a mapping from them to truth."""
    if not isinstance(given, Mapping):
        several = isinstance(given, Iterable) and not isinstance(given, str)
        pairs = [(each, True) for each in (given if several else [given] * (given is not None))]
    else:
        pairs = [*given.items()]
    goals = []
    for each, truth in pairs:
        goal = program.parse(each) if isinstance(each, str) else each
        if not isinstance(goal, Term | Var) and type(goal) is not str:
            raise NesyError(f"Evidence is a goal, as Prolog text or a Term, unlike {each!r}.")
        if truth not in (True, False):
            raise NesyError(f"The evidence {each} is True or False, not {truth!r}.")
        goals.append(goal if truth else Term("\\+", goal))
    return goals


def check_apart(goal: Goal) -> None:
    """Refuse a variable that seems to join the goal and its evidence, or two parts of that."""
    seen: set[Var] = set()
    for term in [goal.pattern.term, *goal.given] if goal.given else ():
        own = set(variables(term)) - {Var()}
        if shared := sorted(map(str, own & seen)):
            raise NesyError(
                f"The evidence {readable(goal.fill(term))} shares the variable {shared[0]} with "
                "the goal or with other evidence. Each piece of evidence is a goal that holds by "
                f"itself, so give {shared[0]} a value, or bind a variable of its own within it."
            )
        seen |= own


def stated_evidence(compiler: Compiler, deadline: Deadline) -> list[Any]:
    """A goal for each thing that the program observes. Variables stand for every instance."""
    stated = [[*each, "true"] for each in _stated(compiler, "evidence", 1, deadline)]
    goals = []
    for goal, value in stated + _stated(compiler, "evidence", 2, deadline):
        if value not in ("true", "false", "none"):
            text = readable(Term("evidence", goal, value))
            place = compiler.requests.stated_at("evidence", goal)
            raise NesyError(f"{place}In {text}, the second argument must be true or false.")
        atom, positive = _signed(compiler, goal, "evidence")
        if value == "none":
            continue
        if positive != (value == "true"):
            goals.append(Term("\\+", atom))
        else:
            goals += instances(compiler, atom, deadline) or [atom]
    return goals


def stated_queries(compiler: Compiler, deadline: Deadline) -> list[Any]:
    """The goals that the program asks about. A negated one is given for each of its instances."""
    goals = []
    for [goal] in _stated(compiler, "query", 1, deadline):
        atom, positive = _signed(compiler, goal, "query")
        if positive:
            goals.append(atom)
        else:
            goals += [Term("\\+", each) for each in instances(compiler, atom, deadline) or [atom]]
    return [*dict.fromkeys(goals)]


def instances(compiler: Compiler, goal: Any, deadline: Deadline) -> list[Any]:
    """The instances of `goal` that may hold in some world. A ground goal is its own."""
    if not variables(goal):
        return [goal]
    goal = _hidden(goal, "")
    pattern = Pattern.of(Term(",", goal, Term("=", ANSWER, goal)))
    return [instance for [instance] in compiler.answers(pattern, deadline)]


def conjunction(evidence: Sequence[Any]) -> Any:
    """The goal that all of `evidence` holds. Each part keeps its variables to itself."""
    parts = [
        Term("->", _hidden(goal, f"E{at}"), "true") if variables(goal) else goal
        for at, goal in enumerate(evidence)
    ]
    return _joined(",", parts)


def together(queries: Sequence[Query], evidence: Sequence[Any]) -> Any:
    """One goal for them all, which holds only where `evidence` does.

    `ANSWER` is a list of a query's position and its values, or `[]` for the evidence alone.
    """
    branches: list[Any] = [Term("=", ANSWER, [])] * bool(evidence)
    for at, (goal, reported) in enumerate(queries):
        goal, reported = _hidden([goal, reported], f"Q{at}")
        run = Term("call", goal) if reported else Term("->", goal, "true")
        branches.append(Term(",", run, Term("=", ANSWER, [at, *reported])))
    either = _joined(";", branches)
    return Term("->", conjunction(evidence), either) if evidence else either


def _stated(compiler: Compiler, name: str, arity: int, deadline: Deadline) -> list[list[Any]]:
    """The arguments of each answer that a predicate has in some world."""
    if (name, arity) not in compiler.predicates():
        return []
    call = Term(name, *(Var(f"Argument{at}") for at in range(arity)))
    return compiler.answers(Pattern.of(call), deadline)


def _signed(compiler: Compiler, goal: Any, predicate: str) -> tuple[Any, bool]:
    """`goal` without its negations, and whether their number is even."""
    positive = True
    while isinstance(goal, Term) and goal.name in ("\\+", "not") and len(goal.args) == 1:
        goal, positive = goal.args[0], not positive
    if not isinstance(goal, Term) and type(goal) is not str:
        place, text = compiler.requests.stated_at(predicate, goal), readable(Term(predicate, goal))
        raise NesyError(f"{place}In {text}, the argument must be a goal.")
    return goal, positive


def _hidden(term: Any, prefix: str) -> Any:
    """`term` with variables of its own, which no answer reports."""
    return substitute(
        term, lambda p: Var(f"_{prefix}_{p.name}") if isinstance(p, Var) and p != Var() else p
    )


def _joined(operator: str, goals: Sequence[Any]) -> Any:
    """As a balanced tree, so that thousands of goals are not nested deeply."""
    if len(goals) == 1:
        return goals[0]
    half = len(goals) // 2
    return Term(operator, _joined(operator, goals[:half]), _joined(operator, goals[half:]))
