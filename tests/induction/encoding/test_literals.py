"""The machine's clause fires exactly when the exported clause succeeds."""

import random

import numpy as np
import pytest
import torch

from nesy.induction.encoding.background import Background
from nesy.induction.encoding.bias import bias_for, grounded
from nesy.induction.encoding.codes import encode
from nesy.induction.encoding.literals import HerbrandEncoding
from nesy.induction.encoding.template import Template
from nesy.induction.theory import proofs, texts
from nesy.induction.theory.horn import ClauseWriter
from nesy.tsetlin import Rows, fires

RULES = """
heavy(Part) :- mass(Part, Mass), number(Mass), Mass > 4.
band(Mass, high) :- number(Mass), Mass > 5, !.
band(_, low).
"""
BODY = [
    "modeb(*, part(+thing, -part))",
    "modeb(*, touches(+part, -part))",
    "modeb(1, kind(+part, #kind))",
    "modeb(1, kind(+part, -kind))",
    "modeb(1, mass(+part, -mass))",
    "modeb(1, heavy(+part))",
    "modeb(1, band(+mass, #band))",
    "modeb(*, mark(+thing, #kind, -mass))",
]


def world(rng):
    """Things with parts; some have no part, and some parts no mass or one that is no number."""
    facts = []
    for thing in range(14):
        parts = [f"p{thing}_{n}" for n in range(rng.randint(0, 4))]
        for part in parts:
            facts += [f"part(t{thing}, {part}).", f"kind({part}, {rng.choice('abc')})."]
            facts += [f"touches({part}, {other})." for other in parts if rng.random() < 0.3]
            if rng.random() < 0.8:
                facts.append(f"mass({part}, {rng.choice([*range(9), 2.5, 'unknown'])}).")
        facts += [f"mark(t{thing}, {k}, {rng.randrange(9)})." for k in "ab" if rng.random() < 0.5]
    return "\n".join(sorted(facts)) + RULES


@pytest.mark.parametrize(
    ("head", "branches", "ground"),
    [
        ("f(+thing, +kind)", 0, False),
        ("f(+thing, +kind)", 4, False),
        ("f(+thing, -kind)", 2, False),
        ("f(+thing, #kind)", 3, False),
        ("f(+thing, +kind)", 0, True),
        (None, 3, False),
    ],
)
def test_machine_bits_and_prolog_agree_on_random_clauses(program_of, head, branches, ground):
    rng = random.Random(f"{head}{branches}")
    background = Background(program_of(world(rng)))
    tuples = [(f"t{thing}", kind) for thing in range(14) for kind in "abc"]
    codes = encode(background, "f/2", tuples)
    bias = bias_for(background, "f/2", [f"modeh(1, {head})", *BODY] if head else None, codes)
    template = Template(background, grounded(bias) if ground else bias, codes)
    template.grow(branches, 300)
    encoding = HerbrandEncoding(template, np.arange(len(codes)) % 2 == 0)
    literals = encoding.literals
    masks = torch.zeros(150, len(literals), dtype=torch.bool)
    for mask in masks:
        row = rng.choice(list(encoding.matrix(rng.randrange(len(codes)))))
        choices = np.flatnonzero(row).tolist() if rng.random() < 0.7 else range(len(literals))
        mask[rng.choices(choices, k=rng.randint(1, 4))] = True
    clauses = [[literals[i] for i in mask.nonzero()] for mask in masks]

    words = encoding.words(literals, np.arange(len(codes)))
    machine = fires(masks, Rows(*map(torch.from_numpy, words))).numpy()
    sources = texts(background.program, [ClauseWriter(encoding).clause(c) for c in clauses])
    proved = proofs(background.program, "f/2", "f(_, _).", sources, tuples)[1:]

    assert 0.05 < machine.mean() < 0.95
    for clause, fired, source, numbers in zip(clauses, machine, sources, proved, strict=True):
        assert np.flatnonzero(fired).tolist() == numbers, source
        assert (encoding.examples(encoding.covered(encoding.satisfying(clause))) == fired).all()
