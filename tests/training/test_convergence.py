"""Knowledge that leads plain likelihood astray, or cannot tell labels apart."""

import random
from itertools import permutations, product

import pytest
import torch

import nesy
from nesy import datasets
from nesy.training.abducer import evidence_of
from nesy.training.balancing import BLIND_SHARE, balanced
from nesy.training.examples import TrainingSet

TABLE = ":- neural(digit/2, [0,1,2,3]).\nseen(X, Y, R) :- digit(X, A), digit(Y, B), R is {}.\n"


def observed(toy, function, count=100):
    percepts, truth = toy.percepts(2 * count)
    pairs = zip(percepts.view(count, 2, -1), truth.view(count, 2).tolist(), strict=True)
    return [(x, y, function(a, b)) for (x, y), (a, b) in pairs]


def test_a_reflection_is_named_and_a_label_settles_it(kb_of, toy, network):
    kb = kb_of(TABLE.format("abs(A - B)"), digit=network)
    rows = observed(toy, lambda a, b: abs(a - b))
    history = kb.fit("seen", rows, epochs=1)
    assert history.interchangeable == {"digit": [[0, 3], [1, 2]]}
    assert "cannot tell the labels 0, 3 of digit apart" in history.notes[0]
    labelled = list(zip(*toy.percepts(8, seed=5), strict=True))
    assert not kb.fit(
        "seen", rows * 25 + [nesy.Example("digit(X, 0)", X=rows[0][0])], epochs=1
    ).notes
    kb.bind("digit", toy.network()).fit("seen", rows, labelled={"digit": labelled}, seed=0)
    assert toy.accuracy(kb) > 0.97


@pytest.mark.parametrize("seed", range(12))
def test_interchangeable_labels_match_a_search_of_all_permutations(kb_of, toy, network, seed):
    generator = random.Random(seed)
    turn = generator.sample(range(4), 4)
    pairs = set(generator.sample(list(product(range(4), repeat=2)), 1 + seed % 3))
    for _ in range(3):
        pairs |= {(turn[a], turn[b]) for a, b in pairs}
    text = toy.program + "linked(X, Y) :- digit(X, A), digit(Y, B), link(A, B).\n"
    kb = kb_of(text + "".join(f"link({a}, {b}).\n" for a, b in pairs), digit=network)
    symmetries = [p for p in permutations(range(4)) if {(p[a], p[b]) for a, b in pairs} == pairs]
    orbits = {tuple(sorted({p[label] for p in symmetries})) for label in range(4)}
    found = kb.fit("linked", [toy.sums(1)[0][:2]], epochs=1).interchangeable
    assert found.get("digit", []) == sorted(list(orbit) for orbit in orbits if len(orbit) > 1)


def test_sums_modulo_ten_are_fitted(kb_of, toy):
    text = TABLE.format("(A + B) mod 10").replace("0,1,2,3", "0,1,2,3,4,5,6,7,8,9")
    kb = kb_of(text, digit=toy.network(labels=10))
    rows = [(x, y, s % 10) for x, y, s in datasets.pair_sums(*toy.percepts(1_000, labels=10))]
    assert kb.fit("seen", rows, seed=0).interchangeable["digit"][0] == [0, 5]
    assert kb.evaluate("seen", rows).accuracy > 0.97


def test_long_sums_start_from_their_clusters(toy):
    kb = nesy.load_kb(nesy.bundled("kb/addition.pl")).bind("digit", toy.network(labels=10))
    sums, accuracies = datasets.number_sums(*toy.percepts(2_400, labels=10), 12), []

    def stop(_):
        accuracies.append(toy.accuracy(kb, labels=10))
        return True

    kb.fit("long_addition", sums, seed=0, callbacks=[stop])
    assert accuracies[0] > 0.9


@pytest.mark.parametrize("seed", range(4))
def test_one_label_each_is_not_outvoted(kb_of, toy, seed):
    kb = kb_of(TABLE.format("sign(abs(A - B))"), digit=toy.network(seed))
    percepts, truth = toy.percepts(40, seed=5)
    labelled = [(percepts[truth == digit][0], digit) for digit in range(4)]
    rows = observed(toy, lambda a, b: int(a != b), count=300)
    kb.fit("seen", rows, labelled={"digit": labelled}, seed=seed)
    assert toy.accuracy(kb) > 0.97


def test_twelve_symbols_are_deciphered(toy):
    kb = nesy.load_kb(nesy.bundled("kb/equations.pl")).bind("symbol", toy.network(labels=12))
    percepts, truth = toy.percepts(600, labels=12)
    rows = datasets.spell(datasets.equations(1_000), datasets.EQUATION_SYMBOLS, percepts, truth)
    kb.fit([nesy.Example("equation(E)", E=row, target=holds) for row, holds in rows], seed=0)
    assert "".join(map(str, kb.predict("symbol", percepts[:40]))) == "".join(
        datasets.EQUATION_SYMBOLS[label] for label in truth[:40]
    )


def test_sorted_lists_do_not_all_read_as_one_digit(kb_of, toy):
    text = toy.program + "ascending(Xs) :- maplist(digit, Xs, Ds), msort(Ds, Ds).\n"
    percepts, truth = toy.percepts(900)
    order = truth.view(-1, 3).argsort(1) + torch.arange(0, 900, 3)[:, None]
    rows = [([*percepts[each]],) for each in order]
    kb = kb_of(text, digit=toy.network())
    assert not kb.fit("ascending", rows, seed=0).notes and toy.accuracy(kb) > 0.95


@pytest.mark.parametrize("seed", range(4))
def test_the_balanced_gradient_is_that_of_its_formula(kb, toy, seed):
    rng, sums = random.Random(seed), toy.sums(6)
    examples = [
        nesy.Example("addition(X, Y, S)", X=x, Y=y, S=s, target=rng.choice([0, 0.3, 1, 1]))
        for x, y, s in sums
    ]
    data = TrainingSet(kb.reasoner, kb.reasoner.reader(), None, examples)
    compiled = data.at(range(6))
    logits = torch.randn(12, 4, generator=torch.Generator().manual_seed(seed)).requires_grad_()

    def log_likelihood(chances):
        total = 0
        for example, (x, y) in zip(examples, chances.view(6, 2, 4), strict=True):
            pairs = product(range(4), repeat=2)
            p = sum(x[a] * y[b] for a, b in pairs if a + b == example.bindings["S"])
            total += example.target * p.log() + (1 - example.target) * (1 - p).log()
        return total

    chances = logits.softmax(1)
    formula = log_likelihood(chances) - BLIND_SHARE * log_likelihood(chances.mean(0).expand(12, 4))
    evidence = evidence_of(kb.sources, compiled, logits.detach().log_softmax(1))
    ours = (logits.log_softmax(1) * balanced(evidence, evidence.posterior(), 0)).sum()
    [found], [expected] = (torch.autograd.grad(each, logits) for each in (ours, formula))
    assert torch.allclose(found, expected, atol=1e-4)


def test_formulas_have_their_usual_values():
    kb = nesy.load_kb(nesy.bundled("kb/formulas.pl")).bind("symbol", torch.nn.Identity())
    generator = random.Random(0)
    texts = [
        "".join(generator.choice("+-*/" if at % 2 else "123456789") for at in range(length))
        for length in (1, 3, 5, 7) * 10
    ]
    observations = [(text, eval(text)) for text in texts]
    rows = datasets.spell(observations, datasets.HWF_SYMBOLS, 9 * torch.eye(13), range(13))
    assert kb.evaluate("formula", rows, likelihood=False).accuracy == 1
