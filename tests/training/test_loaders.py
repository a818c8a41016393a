"""Examples that come in batches."""

import pytest
import torch
from torch import nn
from torch.utils.data import DataLoader, IterableDataset, TensorDataset

from nesy import Example, NesyError

TOTAL = "total(Xs, Sum) :- maplist(digit, Xs, Ds), sum_list(Ds, Sum).\n"


def columns(rows):
    x, y, totals = zip(*rows, strict=True)
    return torch.stack(x), torch.stack(y), torch.tensor(totals)


def chunks(rows, size=12):
    """As many rows as a percept has numbers, so that the shapes settle nothing."""
    return [rows[at : at + size] for at in range(0, len(rows), size)]


class Stream(IterableDataset):
    def __init__(self, rows):
        self.rows = rows

    def __iter__(self):
        return iter(self.rows)


def examples(rows):
    return [Example("addition(X, Y, S)", X=x, Y=y, S=s) for x, y, s in rows]


def in_one_buffer(rows):
    buffers = [torch.empty_like(column) for column in columns(rows[:12])]
    for chunk in chunks(rows):
        yield [each.copy_(new) for each, new in zip(buffers, columns(chunk), strict=True)]


KINDS = {
    "loader": lambda rows: DataLoader(rows, 12),
    "tensors": lambda rows: DataLoader(TensorDataset(*columns(rows)), 12),
    "stream": lambda rows: DataLoader(Stream(rows), 12),
    "uncollated": lambda rows: DataLoader(rows, 12, collate_fn=list),
    "examples": lambda rows: DataLoader(examples(rows), 12, collate_fn=list),
    "list": lambda rows: [*map(columns, chunks(rows))],
    "generator": lambda rows: map(columns, chunks(rows)),
    "one buffer": in_one_buffer,
    "arrays": lambda rows: [[c.numpy() for c in columns(chunk)] for chunk in chunks(rows)],
    "zipped": lambda rows: [tuple(zip(*chunk, strict=True)) for chunk in chunks(rows)],
    "rows": chunks,
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_layout_trains_and_scores_alike(kb, toy, network, kind):
    rows, options = toy.sums(48), {"epochs": 2, "seed": 0}
    kb.fit("addition", DataLoader(rows, 12), **options)
    kb.bind("digit", other := toy.network()).fit("addition", KINDS[kind](rows), **options)
    assert torch.equal(toy.weights(network), toy.weights(other))
    scores = (kb.evaluate("addition", each).log_likelihoods for each in (KINDS[kind](rows), rows))
    assert next(scores) == pytest.approx(next(scores))


@pytest.mark.parametrize("argument", [list, torch.stack])
def test_a_list_argument_is_a_list_or_one_more_axis(kb_of, toy, network, argument):
    kb = kb_of(toy.program + TOTAL, digit=network)
    rows = [(argument([x, y]), total) for x, y, total in toy.sums()]
    kb.fit("total", DataLoader(rows, 16, shuffle=True), seed=0)
    assert toy.accuracy(kb) > 0.97


def test_a_row_of_long_percepts_is_not_a_batch(kb_of, toy):
    network = nn.Sequential(nn.Flatten(), nn.Linear(144, 4))
    kb = kb_of(toy.program + "same(X, Y) :- digit(X, D), digit(Y, D).", digit=network)
    rows = [(torch.rand(12, 12), torch.rand(12, 12)) for _ in range(5)]
    assert len(kb.evaluate("same", rows).log_likelihoods) == 5


def test_batches_are_read_as_they_are_needed_and_afresh_each_epoch(kb, toy):
    class Augmented(TensorDataset):
        read = 0

        def __getitem__(self, at):
            Augmented.read += 1
            x, y, total = super().__getitem__(at)
            return x + 0.1 * torch.randn(12), y, total

    counts, loader = [], DataLoader(Augmented(*columns(toy.sums(4_000))), 200, shuffle=True)
    note = [lambda _: counts.append(Augmented.read)]
    validation = DataLoader(toy.sums(40), 16)
    history = kb.fit("addition", loader, epochs=2, seed=0, callbacks=note, validation=validation)
    assert torch.tensor(counts).diff().tolist() == [200] * 39
    assert counts[0] < 3_000 and history[-1]["validation"] > 0.9


def test_an_interrupted_run_ends_with_the_same_weights(kb, toy, network, tmp_path):
    def augmented(rows):
        x, y, totals = columns(rows)
        return x + 0.1 * torch.randn_like(x), y, totals

    def fit(**options):
        loader = DataLoader(toy.sums(), 12, shuffle=True, collate_fn=augmented)
        return kb.fit("addition", loader, epochs=3, **options)

    fit(seed=0)
    kb.bind("digit", other := toy.network())
    fit(seed=0, checkpoint=tmp_path / "run", callbacks=[lambda step: step.number == 13])
    fit(seed=0, checkpoint=tmp_path / "run")
    assert torch.equal(toy.weights(network), toy.weights(other))


def test_faults_are_named(kb, toy):
    rows = toy.sums(24)
    rows[15] = (*rows[15][:2], 77)
    assert kb.fit("addition", DataLoader(rows, 12), epochs=2).unexplained == [15]
    for options in ({"batch_size": 3}, {"validation": 0.2}):
        with pytest.raises(NesyError, match="come in batches"):
            kb.fit("addition", DataLoader(rows, 12), **options)
    with pytest.raises(NesyError, match="Batch 1 is not laid out"):
        kb.fit("addition", [columns(rows), rows[0]])
    with pytest.raises(NesyError, match="addition/3"):
        kb.fit("addition", DataLoader([row[:2] for row in rows], 12))
    with pytest.raises(NesyError, match="no examples"):
        kb.fit("addition", DataLoader([], 12))


def test_a_stream_that_cannot_start_again_loses_nothing_silently(kb, toy):
    class Sized(Stream):
        def __len__(self):
            return 10

    assert len(kb.evaluate("addition", Sized(iter(toy.sums(10)))).log_likelihoods) == 10
    with pytest.raises(NesyError, match="read only once"):
        kb.fit("addition", DataLoader(Sized(iter(toy.sums(48))), 12))


def test_a_stream_is_read_past_the_length_that_it_claims(kb, toy):
    class Modest(Stream):
        def __len__(self):
            return 20

    slots = []
    note = [lambda step: slots.extend(step.abduced())]
    kb.fit("addition", DataLoader(Modest(toy.sums(48)), 12), epochs=2, callbacks=note)
    assert len(slots) == 2 * 2 * 48


def test_a_square_batch_is_not_transposed(kb_of, toy):
    kb = kb_of(toy.program + "less(X, Y) :- digit(X, A), digit(Y, B), A < B.", digit=nn.Identity())
    codes = 9 * torch.eye(4)
    rows = [(codes[2], codes[3]), (codes[0], codes[1])]
    assert kb.evaluate("less", DataLoader(rows, 2, collate_fn=list)).accuracy == 1
    with pytest.raises(NesyError, match="two ways"):
        kb.evaluate("less", [[list(row) for row in rows]] * 3)


def test_a_dict_batch_is_refused_at_once(kb, toy):
    with pytest.raises(NesyError, match="collate_fn"):
        kb.fit("addition", DataLoader([dict(enumerate(row)) for row in toy.sums(4)], 2))
