"""The Prolog text of what was learned, scored by running it."""

from typing import Any

from nesy.induction import examples
from nesy.induction.growth import Search
from nesy.induction.horn import Writer
from nesy.induction.inputs import Inputs
from nesy.induction.modes import goal_of, name_of
from nesy.induction.theory import Clause, Score, Theory, proofs, texts
from nesy.terms import Term, Var


def exported(search: Search, form: str, notes: list[str]) -> Theory:
    program, head = search.background.program, search.bias.head
    rules = sorted(search.pool.best.rules, key=lambda rule: -rule.covers.bit_count())
    sources = texts(program, [Term(":-", *Writer(r.encoding).clause(r.literals)) for r in rules])
    nothing = Term(":-", goal_of(name_of(head.goal), [Var()] * len(head.places)), "fail")
    text = "".join(source + "\n" for source in sources or texts(program, [nothing]))
    tuples = examples.decode(search.background, search.codes)
    n_pos = int(search.labels.sum())
    proved = proofs(program, head.indicator, text, sources, tuples)
    training, *scores = (Score.of(numbers, n_pos, len(tuples) - n_pos) for numbers in proved)
    clauses = [
        Clause(s, c.true_positives, c.false_positives) for s, c in zip(sources, scores, strict=True)
    ]
    inputs = Inputs(search.encoding) if search.encoding else None
    return Theory(program, head.indicator, text, clauses, training, notes, None, inputs)
