"""The Prolog text of what was learned, scored by running it."""

from dataclasses import replace
from itertools import count

from nesy.induction.encoding.background import Background
from nesy.induction.encoding.codes import decode
from nesy.induction.modes import Mode, arguments, name_of
from nesy.induction.search.growth import Search
from nesy.induction.search.vote import Vote
from nesy.induction.theory import Theory, scored, texts
from nesy.induction.theory.horn import ClauseWriter, conjunction
from nesy.induction.theory.inputs import Inputs
from nesy.terms import Term, Var


def exported(search: Search, notes: list[str]) -> Theory:
    background, head, vote = search.background, search.bias.head, search.winner()
    weights: list[int | None]
    if vote:
        writer, weights = ClauseWriter(vote.encoding), [weight for _, weight in vote.clauses]
        clauses = [writer.clause(literals, bound=True) for literals, _ in vote.clauses]
        program = _voting(background, vote, clauses)
    else:
        rules = sorted(search.pool.best.rules, key=lambda rule: -rule.covers.bit_count())
        clauses = [ClauseWriter(rule.encoding).clause(rule.literals) for rule in rules]
        weights = [None] * len(rules)
        program = clauses or [_failing(name_of(head.goal), len(head.places))]
    text = "".join(f"{source}\n" for source in texts(background.program, program))
    sources, tuples = texts(background.program, clauses), decode(background, search.codes)
    n_pos = int(search.labels.sum())
    examples = tuples[:n_pos], tuples[n_pos:]
    theory = scored(background.program, head.indicator, text, sources, *examples)
    encoding = vote.encoding if vote else search.encoding
    return replace(
        theory,
        clauses=[replace(c, weight=w) for c, w in zip(theory.clauses, weights, strict=True)],
        notes=notes + theory.notes,
        threshold=vote.threshold if vote else None,
        encoding=Inputs(encoding) if encoding else None,
    )


def _failing(name: str, arity: int) -> Term:
    return Term(":-", Term(name, *[Var()] * arity), "fail")


def _voting(background: Background, vote: Vote, clauses: list[Term]) -> list[Term]:
    """The target as a sum over `NAME_vote(Number, Weight, Arguments...)`, and those clauses."""
    writer = ClauseWriter(vote.encoding)
    args = arguments(target := writer.head_goal())
    helper = _helper_name(background, writer.head)
    number, weight, total = Var("Number"), Var("Weight"), Var("Total")
    body = [writer.generator(v) or Term("must_be", "nonvar", arg) for v, arg in enumerate(args)]
    votes = Term(helper, number, weight, *args)
    body.append(Term("aggregate_all", Term("sum", weight), number, votes, total))
    body.append(Term(">", total, vote.threshold))
    voters = [
        Term(":-", Term(helper, n, w, *arguments(clause.args[0])), clause.args[1])
        for n, (_, w), clause in zip(count(1), vote.clauses, clauses)
    ]
    return [Term(":-", target, conjunction(body)), *(voters or [_failing(helper, len(args) + 2)])]


def _helper_name(background: Background, head: Mode) -> str:
    name = f"{name_of(head.goal)}_vote"
    while background.ask("written", name, len(head.places) + 2):
        name += "_"
    return name
