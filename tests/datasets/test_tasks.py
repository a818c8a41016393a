import re

import pytest
import torch

from nesy.datasets import EQUATION_SYMBOLS, equations, number_sums, pair_sums, spell
from nesy.errors import NesyError

LABELS = [at * 7 % 10 for at in range(403)]


@pytest.mark.parametrize("length", [1, 2, 15, 100])
def test_sums_are_right_and_use_each_percept_once(length):
    examples = number_sums(range(403), torch.tensor(LABELS), length, seed=1)
    used = [at for x, y, _ in examples for at in x + y]
    assert len(used) == len(set(used)) == 403 - 403 % (2 * length)
    for x, y, total in examples:
        assert sum(int("".join(str(LABELS[at]) for at in number)) for number in (x, y)) == total


def test_the_deal_depends_on_labels_and_seed_alone():
    places = pair_sums(range(403), LABELS, seed=3)
    assert [(LABELS[x], LABELS[y], s) for x, y, s in places] == pair_sums(LABELS, LABELS, seed=3)
    assert places != pair_sums(range(403), LABELS, seed=4)


def test_equations_are_marked_truly():
    made = equations(400, below=30)
    for text, holds in made:
        a, b, result = map(int, re.split("[+=]", text))
        assert (a + b == result) == holds
    assert sum(holds for _, holds in made) == 200
    assert set("".join(text for text, _ in made)) == set(EQUATION_SYMBOLS)


def test_spelling_uses_a_class_up_before_it_repeats():
    [(shown, observed)] = spell([("abaaaaa", True)], "ab", range(4), [0, 0, 0, 1])
    assert (shown.pop(1), observed) == (3, True)
    assert sorted(shown[:3]) == sorted(shown[3:]) == [0, 1, 2]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: pair_sums(range(3), [1, 2]), "3 percepts but 2 labels"),
        (lambda: number_sums(range(3), [1, 2, 3], 2), "two numbers of 2 digits"),
        (lambda: spell([("ab", 1)], "ab", [0], [0]), "symbol 'b'"),
        (lambda: equations(2, below=1), "2 or more"),
    ],
)
def test_an_impossible_deal_is_refused(make, message):
    with pytest.raises(NesyError, match=message):
        make()
