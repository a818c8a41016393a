import random

import pytest
import torch

import nesy

PROGRAM = nesy.bundled("kb/seen_sums.pl").read_text().replace("3,4,5,6,7,8,9", "3")


def seen(digit):
    return torch.eye(4)[digit] * 4 + torch.randn(4)


def sums(lengths, rng):
    lists = [rng.choices(range(4), k=length) for length in lengths]
    return [(list(map(seen, digits)), sum(digits)) for digits in lists]


@pytest.fixture
def kb(tmp_path):
    torch.manual_seed(0)
    (tmp_path / "sums.pl").write_text(PROGRAM)
    return nesy.load_kb(tmp_path / "sums.pl", networks={"digit": torch.nn.Linear(4, 4)})


def test_a_recursive_program_and_its_digits_are_learned_from_sums(kb):
    rng = random.Random(0)
    labelled = {"digit": [(seen(digit), digit) for digit in range(4) for _ in range(8)]}
    pos = sums(rng.choices([2, 3], k=80), rng)
    found = kb.discover("total/2", pos=pos, labelled=labelled, progress=False)
    assert len(found.theory.clauses) == 2
    digits = rng.choices(range(4), k=30)
    clear = [torch.eye(4)[digit] * 4 for digit in digits]
    assert list(kb.query("total(Images, Sum)", Images=clear)) == [{"Sum": sum(digits)}]


def test_too_few_examples_are_refused(kb):
    with pytest.raises(nesy.NesyError, match="at least four"):
        kb.discover("total/2", pos=sums([2], random.Random(0)))
