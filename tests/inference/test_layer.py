"""A predicate as a torch module, against sums over all the labels."""

import itertools

import pytest
import torch
from accelerator import accelerator
from torch import nn
from torch.nn import functional as F

import nesy

PROGRAM = """
:- neural(digit/2, [0, 1, 2]).
:- choice(record(+term, -label), [honest, random]).
add(X, Y, Sum) :- digit(X, A), digit(Y, B), Sum is A + B.
number(Images, N) :- foldl([I, N0, N1]>>(digit(I, D), N1 is 3 * N0 + D), Images, 0, N).
long(Xs, Ys, Sum) :- number(Xs, A), number(Ys, B), Sum is A + B.
board(Rows, Most) :- maplist(number, Rows, Ns), max_list(Ns, Most).
beats(X, Y) :- digit(X, A), digit(Y, B), A > B.
near(X, Y, Value) :- add(X, Y, Sum), abs(Sum - Value) < 1.
scaled(X, K, Out) :- digit(X, D), Out is K * D.
both(X, Y, Low, High) :- digit(X, A), digit(Y, B), Low is min(A, B), High is max(A, B).
noisy(X, Y, Sum) :- record(X, Kind), ( Kind == honest -> add(X, Y, Sum) ; Sum = 0 ).
first(X, _, D) :- digit(X, D).
"""


@pytest.fixture
def kb(kb_of):
    torch.manual_seed(0)
    return kb_of(PROGRAM, digit=nn.Linear(4, 3).double())


def brute_force(kb, percepts, outputs, holds):
    """`percepts` is [batch, slots, 4]."""
    chances = kb.sources["digit"].model.network(percepts).softmax(-1)
    slots, total = range(percepts.shape[1]), 0
    for labels in itertools.product(range(3), repeat=len(slots)):
        row = torch.tensor([bool(holds(labels, output)) for output in outputs])
        total = total + chances[:, slots, labels].prod(1, keepdim=True) * row
    return total


@pytest.mark.parametrize(
    ("name", "slots", "given", "outputs", "holds"),
    [
        ("add", 2, lambda x: x.unbind(1), range(6), lambda d, o: sum(d) == o),
        ("add/3", 2, lambda x: x.unbind(1), None, lambda d, o: sum(d) == o),
        ("first", 2, lambda x: x.unbind(1), None, lambda d, o: d[0] == o),
        ("near", 2, lambda x: x.unbind(1), [0.5, 3], lambda d, o: abs(sum(d) - o) < 1),
        ("beats", 2, lambda x: x.unbind(1), None, lambda d, o: (d[0] > d[1]) == o),
        ("beats", 2, lambda x: x.unbind(1), [True], lambda d, o: d[0] > d[1]),
        ("both", 2, lambda x: x.unbind(1), None, lambda d, o: (min(d), max(d)) == o),
        ("both", 2, lambda x: x.unbind(1), [(0, 2)], lambda d, o: (min(d), max(d)) == o),
        ("number", 2, lambda x: [x], None, lambda d, o: 3 * d[0] + d[1] == o),
        ("number", 2, lambda x: [x.unbind(1)], range(9), lambda d, o: 3 * d[0] + d[1] == o),
        (
            "long",
            4,
            lambda x: [x[:, :2], [x[:, 2], x[:, 3]]],
            range(17),
            lambda d, o: 3 * (d[0] + d[2]) + d[1] + d[3] == o,
        ),
        (
            "board",
            4,
            lambda x: [x.view(-1, 2, 2, 4)],
            None,
            lambda d, o: max(3 * d[0] + d[1], 3 * d[2] + d[3]) == o,
        ),
    ],
)
def test_values_and_gradients(kb, name, slots, given, outputs, holds):
    source = torch.randn(5, slots, 4, dtype=torch.float64, requires_grad=True)
    layer = kb.layer(name, outputs=outputs)
    found = layer(*given(source.tanh())).exp()
    expected = brute_force(kb, source.tanh(), layer.outputs, holds)
    assert torch.allclose(found, expected)
    assert outputs is not None or torch.allclose(found.sum(1), torch.ones(5).double())
    mix, leaves = torch.randn_like(found), [source, *layer.networks.parameters()]
    gradients = [torch.autograd.grad((each * mix).sum(), leaves) for each in (found, expected)]
    assert all(map(torch.allclose, *gradients))


def test_numbers_may_differ_by_row_or_hold_for_all(kb):
    x, layer = torch.randn(4, 4).double(), kb.layer("scaled", outputs=range(7))
    for factors in (torch.tensor([3, 1, 3, 0]), [3, 1, 3, 0], 2):
        ks = [2] * 4 if isinstance(factors, int) else factors
        rows = [(x[at], ks[at], out) for at in range(4) for out in range(7)]
        assert torch.allclose(layer(x, factors), kb.log_probability("scaled", rows).view(4, 7))


def test_an_improbable_output_keeps_its_value_and_gradient(kb):
    x = torch.tensor([[200.0, 0, -200]], requires_grad=True)
    found = kb.bind("digit", nn.Identity()).layer("add", range(6))(x, x.clone())
    assert found[0, 4] == -800 and found[0, 5].isneginf()
    F.nll_loss(found, torch.tensor([4])).backward()
    assert x.grad.tolist() == [[2, 0, -2]]


def test_outputs_are_found_once(kb):
    assert kb.layer("add").outputs == [0, 1, 2, 3, 4]
    assert kb.layer("beats").outputs == [False, True]
    layer, x = kb.layer("number"), torch.randn(2, 3, 4).double()
    with pytest.raises(nesy.NesyError, match="found at the layer's first call"):
        layer.outputs  # noqa: B018
    assert layer(x[:, :2]).shape == layer(x[:, :1]).shape == (2, 9)
    assert layer(x[:0]).shape == (0, 9)
    for fault, message in [
        (lambda: layer(x), "first inputs could not give"),
        (lambda: kb.layer("near")(x[:, 0], x[:, 1]), "give outputs="),
        (lambda: kb.layer("add")(x[:, 0], x[:1, 1]), "different sizes"),
        (lambda: kb.layer("add", range(5))(x[:, 0]), "no batch for its last 2"),
        (lambda: kb.layer("ad"), "Did you mean"),
        (lambda: kb.layer("add", outputs=19), "a list or a range"),
        (lambda: kb.layer("beats", range(3))(x[:, 0], x[:, 1]), "only be False and True"),
    ]:
        with pytest.raises(nesy.NesyError, match=message):
            fault()


def test_an_optimiser_moves_a_learned_choice(kb_of):
    kb = kb_of("0.2::c(a); t(_)::c(b); t(_)::c(c).")
    layer = kb.layer("c", outputs=["a", "b", "c"])
    optimizer = torch.optim.SGD(layer.parameters(), lr=2)
    for _ in range(40):
        optimizer.zero_grad()
        (-(layer() * torch.tensor([0.0, 0.75, 0.25])).sum()).backward()
        optimizer.step()
    assert [kb.probability(f"c({x})") for x in "abc"] == pytest.approx([0.2, 0.6, 0.2], abs=1e-3)
    kb.fit("c", [("b",), ("c",)] * 20, seed=0, progress=False)
    assert layer().exp()[0].tolist() == pytest.approx([0.2, 0.4, 0.4], abs=0.02)


def test_it_follows_the_knowledge_base(kb):
    layer, x = kb.define("mapped/2", abs).layer("mapped", range(3)), [-1, 2]
    assert layer(x).exp().tolist() == [[0, 1, 0], [0, 0, 1]]
    kb.define("mapped/2", lambda n: n % 2).bind("digit", network := nn.Dropout())
    assert layer(x).exp().tolist() == [[0, 1, 0], [1, 0, 0]]
    nn.Sequential(layer).eval()
    assert not network.training


@pytest.mark.filterwarnings("ignore:.*to a meta parameter")
def test_on_another_device(kb):
    kb.bind("digit", nn.Linear(4, 3))
    layer, (x, y) = kb.layer("noisy", range(5)), torch.randn(2, 6, 4)
    expected = layer(x, y)
    wanted = torch.autograd.grad(expected[:, 1].sum(), [*layer.parameters()])
    with accelerator() as device:
        found = layer.to(device)(x.to(device), y.to(device))
        gradients = torch.autograd.grad(found[:, 1].sum(), [*layer.parameters()])
        assert found.device == device and torch.allclose(found.cpu(), expected)
        assert all(torch.allclose(a.cpu(), b) for a, b in zip(gradients, wanted, strict=True))
