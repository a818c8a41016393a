"""Rules over perception, perception through rules, and both at once."""

import random

import pytest
import torch

from nesy import Example, NesyError
from nesy.discovery.split import split_examples

PROGRAM = """
:- neural(colour/2, [red, green, blue]).
:- modeh(1, good(+scene)).
:- modeb(*, piece(+scene, -image)).
:- modeb(1, colour(+image, #colour)).
piece(Scene, Image) :- member(Image, Scene).
"""
COLOURS = ["red", "green", "blue"]


def picture(colour):
    """Three telling numbers among many that tell nothing, so that a few labels are too few."""
    return torch.cat([3.5 * torch.eye(3)[colour], torch.zeros(40)]) + torch.randn(43)


def scenes(count, seed):
    """A scene is good if it has a red piece and a green one."""
    rng, rows = random.Random(seed), {True: [], False: []}
    torch.manual_seed(seed)
    for _ in range(count):
        colours = [rng.randrange(3) for _ in range(rng.randint(2, 3))]
        rows[{0, 1} <= set(colours)].append(([picture(colour) for colour in colours],))
    return rows[True], rows[False]


def labelled(count):
    return [(picture(at % 3), COLOURS[at % 3]) for at in range(count)]


def test_fit_abduces_through_a_learned_rule(kb_of):
    pos, neg = scenes(400, seed=0)
    network = torch.nn.Linear(43, 3)
    kb = kb_of(PROGRAM, colour=network)
    kb.fit("colour", labelled(300), epochs=20, seed=0, progress=False)
    [clause] = kb.learn("good/1", pos=pos, neg=neg, seed=0).clauses
    assert "red" in clause.text and "green" in clause.text

    network.reset_parameters()
    examples = [
        Example("good(S)", S=s, target=t) for t, rows in [(1, pos), (0, neg)] for [s] in rows
    ]
    kb.fit(examples, labelled={"colour": labelled(3)}, epochs=15, seed=0, progress=False)
    assert kb.evaluate("colour", labelled(300)).accuracy > 0.9


def test_discover_finds_the_rule_and_improves_the_network(kb_of):
    pos, neg = scenes(400, seed=1)
    few, unseen = labelled(15), labelled(600)
    kb = kb_of(PROGRAM, colour=torch.nn.Linear(43, 3))
    kb.fit("colour", few, seed=0, progress=False)
    alone = kb.evaluate("colour", unseen).accuracy

    kb.bind("colour", torch.nn.Linear(43, 3))
    found = kb.discover("good/1", pos=pos, neg=neg, labelled={"colour": few}, epochs=10, rounds=3)
    assert kb.evaluate("colour", unseen).accuracy > max(0.93, alone + 0.03)
    assert kb.theories["good/1"] is found.theory and len(found.theory.clauses) == 1
    assert found.theory.score(*scenes(200, seed=2)).accuracy > 0.9


def test_discover_needs_both_kinds_of_example(kb_of):
    kb = kb_of(PROGRAM, colour=torch.nn.Linear(43, 3))
    with pytest.raises(NesyError, match="two negative"):
        kb.discover("good/1", pos=scenes(20, seed=0)[0], neg=[])


def test_held_out_examples_share_no_percept_with_the_others(kb_of):
    pos, neg = (
        [(scene[::step],) for [scene] in rows for step in (1, -1)] for rows in scenes(60, 0)
    )
    sides = split_examples(kb_of(PROGRAM).reasoner, "good/1", pos, neg, [], 0.4, seed=0)
    seen, held = (
        {id(image) for rows in side for [scene] in rows for image in scene} for side in sides[:2]
    )
    assert seen.isdisjoint(held) and all(sides.held) and not sides.notes
    assert [sum(len(side[at]) for side in sides[:2]) for at in (0, 1)] == [len(pos), len(neg)]
