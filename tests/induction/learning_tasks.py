"""Small tasks, and readings of what was learned, that the tests of `learn` share."""

BLOCKS = """
:- modeh(1, f(+scene)).
:- modeb(*, block(+scene, -block)).
:- modeb(1, colour(+block, #colour)).
:- modeb(1, mass(+block, -mass)).
"""
FAMILY = """
parent(ann, bob). parent(ann, cat). parent(bob, dan). parent(bob, eve). parent(cat, fay).
parent(dan, gil). parent(eve, hal). parent(fay, ivy). parent(joe, kim). parent(kim, lou).
"""
GRANDPARENTS = [
    *[("ann", "dan"), ("ann", "eve"), ("ann", "fay"), ("bob", "gil")],
    *[("bob", "hal"), ("cat", "ivy"), ("joe", "lou")],
]


def has_red(blocks):
    return any(colour == "red" for colour, _ in blocks)


def flat(theory):
    return [" ".join(clause.text.split()) for clause in theory.clauses]


def answers(program, goal):
    return {tuple(found.values()) for found in program.query(goal)}
