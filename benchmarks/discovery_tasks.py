"""Tasks for `kb.discover`: lists of percepts that are marked by a hidden rule, and a few labels."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import torch
from sklearn.datasets import load_digits
from suite import fashion

import nesy
from nesy import Term, datasets

EXAMPLES = 1000  # of each kind

OUTFITS = """
:- neural(garment/2, [top, trousers, pullover, dress, coat, sandal, shirt, sneaker, bag, boot]).
:- modeh(1, matching(+outfit)).
:- modeb(*, includes(+outfit, -photo)).
:- modeb(1, garment(+photo, #garment)).
includes(Outfit, Photo) :- member(Photo, Outfit).
"""
ROWS = """
:- neural(digit/2, [0,1,2,3,4,5,6,7,8,9]).
:- modeh(1, counting(+row)).
:- modeb(*, neighbours(+row, -image, -image)).
:- modeb(1, one_more(+image, +image)).
:- modeb(1, smaller(+image, +image)).
:- modeb(1, even(+image)).
:- modeb(1, digit(+image, #digit)).
neighbours(Row, Left, Right) :- nextto(Left, Right, Row).
one_more(X, Y) :- digit(X, A), digit(Y, B), B =:= A + 1.
smaller(X, Y) :- digit(X, A), digit(Y, B), A < B.
even(X) :- digit(X, A), A mod 2 =:= 0.
"""
PANELS = """
:- neural(state/2, [idle, hot, cold, fan, leak, dry, loud, slow, fast, off]).
:- modeh(1, alarm(+panel)).
:- modeb(*, shows(+panel, #state)).
shows(Panel, State) :- member(Signal, Panel), state(Signal, State).
"""
TRICKS = """
:- neural(digit/2, [0,1,2,3,4,5,6,7,8,9]).
:- modeh(1, beats(+card, +card)).
:- modeb(1, suit(+card, #suit)).
:- modeb(1, rank(+card, #rank)).
:- modeb(1, same_suit(+card, +card)).
:- modeb(1, higher(+card, +card)).
suit(card(Image, _), Suit) :- nth0(N, [clubs, hearts, spades, diamonds], Suit), digit(Image, N).
rank(card(_, Image), Rank) :- digit(Image, Rank), Rank > 3.
same_suit(A, B) :- suit(A, Suit), suit(B, Suit).
higher(A, B) :- rank(A, X), rank(B, Y), X > Y.
"""


@dataclass(frozen=True)
class Task:
    program: str
    target: str
    neural: str
    rule: Callable
    """From a list of items to whether it is a positive example."""
    items: list
    """What a list is drawn from: the numbers of labels, or pairs of them for cars."""
    lengths: range
    data: Callable
    """From "train" or "test" to percepts and their labels."""
    network: Callable
    labels_a_class: int = 5
    pair: str = "car"
    """The functor of a pair of percepts."""

    def start(self, seed):
        """A knowledge base with an untrained network, `pos`, `neg` and the labelled rows."""
        rng, (percepts, labels) = random.Random(seed), self.data("train")
        pools = [percepts[labels == label] for label in range(10)]
        rows = {True: [], False: []}
        while min(map(len, rows.values())) < EXAMPLES:
            items = rng.choices(self.items, k=rng.choice(self.lengths))
            if len(side := rows[self.rule(items)]) < EXAMPLES:
                side.append(self._shown(items, lambda label: rng.choice(pools[label])))
        torch.manual_seed(seed)
        kb = nesy.load_kb([])
        kb.program.load_text(self.program, "task.pl")
        few = [
            (pool[at], name)
            for pool, name in zip(pools, kb.sources[self.neural].labels, strict=True)
            for at in rng.sample(range(len(pool)), self.labels_a_class)
        ]
        return kb.bind(self.neural, self.network(10)), rows[True], rows[False], few

    def accuracy(self, kb):
        """Per test percept."""
        (percepts, labels), names = self.data("test"), kb.sources[self.neural].labels
        read = torch.tensor([*map(names.index, kb.predict(self.neural, percepts))])
        return (read == labels).double().mean().item()

    def intended(self, kb):
        """Whether the rule of `kb` is right on every list. This unbinds its network."""
        kb.bind(self.neural, torch.nn.Identity())
        perfect = list(50 * torch.eye(10))
        lists = [each for n in self.lengths for each in itertools.product(self.items, repeat=n)]
        rows = [self._shown(items, perfect.__getitem__) for items in lists]
        return kb.predict(self.target.split("/")[0], rows) == list(map(self.rule, lists))

    def _shown(self, items, percept):
        """A row: the list as one argument, or an argument for each item if the target has more."""
        shown = [
            Term(self.pair, *map(percept, x)) if type(x) is tuple else percept(x) for x in items
        ]
        return (shown,) if self.target.endswith("/1") else tuple(shown)


@cache
def signals(split):
    """Noisy vectors, in which each class is much like one other."""
    generator = torch.Generator().manual_seed(0)
    centres = 0.5 * torch.randn(5, 32, generator=generator).repeat_interleave(2, 0)
    centres += 0.45 * torch.randn(10, 32, generator=generator)
    labels = torch.arange(20_000 if split == "train" else 2_000) % 10
    generator.manual_seed(1 + (split == "test"))
    return centres[labels] + torch.randn(len(labels), 32, generator=generator), labels


@cache
def small_digits(split):
    """The 8 by 8 digits of Alpaydin and Kaynak, as scikit-learn has them."""
    images, labels = map(torch.tensor, load_digits(return_X_y=True))
    own = (torch.arange(len(labels)) % 4 == 0) == (split == "test")
    return images[own].float() / 16, labels[own]


def two_layers(labels):
    return torch.nn.Sequential(
        torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, labels)
    )


def _beats(cards):
    (suit, rank), (other_suit, other_rank) = cards
    return rank > other_rank if suit == other_suit else suit == 1


LINEAR = partial(torch.nn.Linear, 32)
TRAINS = Task(
    Path(nesy.bundled("kb/seen_trains.pl")).read_text(),
    "eastbound/1",
    "digit",
    lambda cars: (1, 6) in cars or (3, 9) in cars,
    list(itertools.product(range(5), range(5, 10))),
    range(1, 4),
    cache(datasets.mnist),
    nesy.LeNet,
)
TASKS = {
    "trains-vectors": replace(TRAINS, data=signals, network=LINEAR),
    "trains-cifar": replace(TRAINS, data=cache(datasets.cifar10), network=nesy.ImageEncoder),
    "trains-mnist": TRAINS,
    # The intended rule has two clauses that differ only in two classes that are much alike.
    "twins": replace(
        TRAINS, rule=lambda cars: (1, 6) in cars or (1, 7) in cars, data=signals, network=LINEAR
    ),
    # Something is hot and no fan runs, or something leaks.
    "panels": Task(
        PANELS,
        "alarm/1",
        "state",
        lambda states: (1 in states and 3 not in states) or 4 in states,
        list(range(10)),
        range(2, 5),
        signals,
        LINEAR,
    ),
    # A coat goes with a boot, and a dress with a sandal.
    "outfits": Task(
        OUTFITS,
        "matching/1",
        "garment",
        lambda garments: {4, 9} <= {*garments} or {3, 5} <= {*garments},
        list(range(10)),
        range(2, 5),
        fashion,
        nesy.LeNet,
        labels_a_class=10,
    ),
    # Some digit is followed by the next one.
    "counting": Task(
        ROWS,
        "counting/1",
        "digit",
        lambda digits: any(b == a + 1 for a, b in itertools.pairwise(digits)),
        list(range(10)),
        range(2, 5),
        cache(partial(datasets.hwf_symbols, symbols="0123456789")),
        nesy.LeNet,
    ),
    # A card beats a lower one of its suit, and hearts are trumps.
    "tricks": Task(
        TRICKS,
        "beats/2",
        "digit",
        _beats,
        list(itertools.product(range(4), range(4, 10))),
        range(2, 3),
        small_digits,
        two_layers,
        pair="card",
    ),
}
