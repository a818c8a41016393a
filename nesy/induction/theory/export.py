"""The Prolog text of what was learned, scored by running it."""

from itertools import count
from typing import Any

from nesy.induction.encoding.background import Background
from nesy.induction.encoding.codes import decode
from nesy.induction.modes import Mode, arguments, goal_of, name_of
from nesy.induction.search.growth import Search
from nesy.induction.search.vote import Vote
from nesy.induction.theory import Clause, Score, Theory, proofs, texts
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
        nothing = goal_of(name_of(head.goal), [Var()] * len(head.places)), "fail"
        program = clauses or [nothing]
    text = "".join(f"{source}\n" for source in _sources(background, program))
    sources, tuples = _sources(background, clauses), decode(background, search.codes)
    n_pos = int(search.labels.sum())
    proved = proofs(background.program, head.indicator, text, sources, tuples)
    training, *scores = (Score.of(numbers, n_pos, len(tuples) - n_pos) for numbers in proved)
    encoding = vote.encoding if vote else search.encoding
    return Theory(
        background.program,
        head.indicator,
        text,
        [
            Clause(source, score.true_positives, score.false_positives, weight)
            for source, score, weight in zip(sources, scores, weights, strict=True)
        ],
        training,
        notes,
        vote.threshold if vote else None,
        Inputs(encoding) if encoding else None,
    )


def _sources(background: Background, clauses: list[tuple[Any, Any]]) -> list[str]:
    return texts(background.program, [Term(":-", *clause) for clause in clauses])


def _voting(
    background: Background, vote: Vote, clauses: list[tuple[Any, Any]]
) -> list[tuple[Any, Any]]:
    """The target as a sum over `NAME_vote(Number, Weight, Arguments...)`, and those clauses."""
    writer = ClauseWriter(vote.encoding)
    args = arguments(target := writer.head_goal())
    helper = _helper_name(background, writer.head)
    number, weight, total = Var("Number"), Var("Weight"), Var("Total")
    body = [writer.generator(v) or Term("must_be", "nonvar", arg) for v, arg in enumerate(args)]
    body += [
        Term(
            "aggregate_all", Term("sum", weight), number, Term(helper, number, weight, *args), total
        ),
        Term(">", total, vote.threshold),
    ]
    voters = [
        (Term(helper, n, w, *arguments(head)), tests)
        for n, (_, w), (head, tests) in zip(count(1), vote.clauses, clauses)
    ]
    silent = Term(helper, *[Var()] * (len(args) + 2)), "fail"
    return [(target, conjunction(body)), *(voters or [silent])]


def _helper_name(background: Background, head: Mode) -> str:
    name = f"{name_of(head.goal)}_vote"
    while background.ask("written", name, len(head.places) + 2):
        name += "_"
    return name
