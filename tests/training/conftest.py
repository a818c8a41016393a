"""A toy world: a percept is a noisy one-hot code of one of four digits."""

import pytest
import torch
from torch import nn

from nesy import datasets

PROGRAM = """
:- neural(digit/2, [0,1,2,3]).
addition(X, Y, Sum) :- digit(X, A), digit(Y, B), Sum is A + B.
"""


class Toy:
    program = PROGRAM

    @staticmethod
    def percepts(count, seed=0, labels=4):
        generator = torch.Generator().manual_seed(seed)
        truth = torch.randint(labels, (count,), generator=generator)
        noise = 0.25 * torch.randn(count, 12, generator=generator)
        return 2 * torch.eye(12)[truth] + noise, truth

    def sums(self, count=100):
        return datasets.pair_sums(*self.percepts(2 * count))

    @staticmethod
    def network(seed=0, *middle, labels=4):
        torch.manual_seed(seed)
        return nn.Sequential(nn.Linear(12, 32), *middle, nn.ReLU(), nn.Linear(32, labels))

    def accuracy(self, kb, name="digit", labels=4):
        percepts, truth = self.percepts(200, seed=99, labels=labels)
        return (torch.tensor(kb.predict(name, percepts)) == truth).double().mean().item()

    @staticmethod
    def weights(network):
        return torch.cat([t.flatten().double() for t in network.state_dict().values()])


@pytest.fixture
def toy():
    return Toy()


@pytest.fixture
def network(toy):
    return toy.network()


@pytest.fixture
def kb(kb_of, network):
    return kb_of(PROGRAM, digit=network)
