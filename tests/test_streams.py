"""A buffer that the caller reuses is read as it was each time that it was handed over."""

from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

from nesy import Example, NesyError, Percept, Term
from nesy.streams import collected

PROGRAM = """
:- neural(bit/2, [0, 1]).
:- dynamic shows/2.
same(X, X).
"""
BITS = [0, 1, 1, 0, 1]


class Brighter(nn.Module):
    """Says which of two pixels is the brighter."""

    def forward(self, batch):
        return 9.0 * batch.flatten(1)


def frames(kind, bits=BITS):
    """One object, overwritten to show each bit."""
    pixels, image = np.zeros((1, 2), np.float32), Image.new("L", (2, 1))
    buffer = {"array": pixels, "tensor": torch.from_numpy(pixels), "image": image}[kind]
    for bit in bits:
        pixels[0] = 1 - bit, bit
        image.putdata([255 * (1 - bit), 255 * bit])
        yield buffer


class Frames:
    """A data set that decodes each row into one buffer."""

    def __init__(self, bits):
        self.bits, self.buffer = bits, torch.zeros(2)

    def __len__(self):
        return len(self.bits)

    def __getitem__(self, at):
        return self.buffer.copy_(torch.eye(2)[self.bits[at]]), self.bits[at]


each_kind = pytest.mark.parametrize("kind", ["array", "tensor", "image"])


@pytest.fixture
def kb(kb_of):
    return kb_of(PROGRAM, bit=Brighter())


@each_kind
def test_rows_of_a_generator(kb, kind):
    assert kb.predict("bit", frames(kind)) == BITS
    examples = (Example("bit(X, B)", X=x, B=b) for x, b in zip(frames(kind), BITS, strict=True))
    assert kb.predict("bit", examples) == [True] * len(BITS)


@each_kind
def test_facts_added_in_turn(kb, kind):
    for at, frame in enumerate(frames(kind)):
        kb.add("shows(N, X)", N=at, X=frame)
        assert kb.probability("shows(0, _X), bit(_X, 0)") > 0.99
    assert [answer["B"] for answer in kb.query("shows(_, _X), bit(_X, B)")] == BITS
    assert list(kb.query("shows(N, X)", X=frame)) == [{"N": 4}]


@each_kind
def test_a_fact_outlives_its_buffer_and_the_buffer_is_read_anew(kb, kind):
    stream = frames(kind)
    kb.add("shows(first, X)", X=next(stream))
    frame = next(stream)
    assert kb.probability("shows(first, _X), bit(_X, 0), bit(Y, 1)", Y=frame) > 0.99


@each_kind
def test_lazy_queries_and_wrapped_percepts(kb, kind):
    queries = [kb.query("bit(X, B)", X=frame) for frame in frames(kind)]
    assert [next(query)["B"] for query in queries] == BITS
    assert kb.predict("bit", [Percept(frame) for frame in frames(kind)]) == BITS


@each_kind
def test_facts_and_training_examples_from_a_generator(kb, kind):
    kb.add(Term("shows", at, frame) for at, frame in enumerate(frames(kind)))
    assert [answer["B"] for answer in kb.query("shows(_, _X), bit(_X, B)")] == BITS
    kb.bind("bit", nn.Sequential(nn.Flatten(), nn.Linear(2, 2)))
    kb.fit("bit", zip(frames(kind), BITS, strict=True), seed=0)
    assert kb.evaluate("bit", zip(frames(kind), BITS, strict=True)).accuracy == 1


def test_a_data_set_is_scored_and_trained_on(kb):
    assert kb.evaluate("bit", Frames(BITS)).accuracy == 1
    kb.bind("bit", nn.Linear(2, 2))
    history = kb.fit("bit", Frames(BITS * 8), validation=Frames(BITS), epochs=150, seed=0)
    assert kb.predict("bit", torch.eye(2)) == [0, 1] and history[-1]["validation"] == 1


def test_what_was_not_overwritten_stays_the_callers_own(kb):
    percepts = [torch.tensor([torch.nan, 1.0]), np.ones(2), Image.new("L", (2, 1))]
    answers = kb.predict("same", iter(percepts * 2))
    assert all(answer is given for answer, given in zip(answers, percepts * 2, strict=True))
    assert all(Percept(percept) is Percept(percept) for percept in percepts)


def test_a_buffer_that_takes_gradients(kb):
    buffer = torch.zeros(2, requires_grad=True)

    def rows():
        for bit in BITS:
            buffer.data.copy_(torch.eye(2)[bit])
            yield buffer, bit

    found = kb.log_probability("bit", rows())
    found.sum().backward()
    assert found.exp().min() > 0.99 and buffer.grad.any()


def test_a_list_or_a_dict_may_be_a_buffer_too():
    def rows(buffer):
        for bit in BITS:
            buffer[0], buffer[1] = bit, np.array([bit])
            yield (Percept(buffer),)

    for buffer in ([0, 0], {}):
        values = [percept.bare().value for (percept,) in collected(rows(buffer))]
        assert [(value[0], value[1][0]) for value in values] == list(zip(BITS, BITS, strict=True))


def test_a_row_and_a_label_may_be_buffers_too():
    def rows():
        row, label = [None, None], torch.tensor(0)
        for frame, bit in zip(frames("array"), BITS, strict=True):
            row[:] = Term("f", frame), label.fill_(bit)
            yield row

    found = [(int(term.args[0].argmax()), label) for term, label in collected(rows())]
    assert found == [(bit, bit) for bit in BITS]


def test_a_file_overwritten_between_rows_is_refused(kb, tmp_path):
    def files():
        for frame in frames("image"):
            frame.save(tmp_path / "frame.png")
            yield tmp_path / "frame.png"

    with pytest.raises(NesyError, match=r"frame\.png was overwritten"):
        kb.predict("bit", files())


@pytest.mark.parametrize("name", ["frame.png", Path("frame.png")])
def test_a_relative_name_keeps_the_folder_that_it_was_given_in(kb, tmp_path, monkeypatch, name):
    def names():
        for at, frame in enumerate(frames("image")):
            (tmp_path / str(at)).mkdir()
            monkeypatch.chdir(tmp_path / str(at))
            frame.save(name)
            yield name

    assert kb.predict("bit", names()) == BITS
    kb.bind("bit", nn.Sequential(nn.Flatten(), nn.Linear(2, 2)))
    elsewhere = [lambda _: monkeypatch.chdir(tmp_path / "0")]
    kb.fit("bit", [(name, 1), (tmp_path / "0" / name, 0)], callbacks=elsewhere, seed=0)
    assert kb.predict("bit", [tmp_path / folder / name for folder in "04"]) == [0, 1]


def test_a_data_set_keeps_repeated_percepts_and_those_of_facts(kb):
    kb.bind("bit", nn.Linear(2, 2)).add("shows(1, X)", X=(known := torch.ones(2)))
    other = torch.zeros(2)
    examples = [Example("same(X, Y), bit(X, 1)", X=other, Y=other)]
    examples += [Example("shows(1, X), bit(X, 0)", X=known)]
    assert not kb.fit(torch.utils.data.Subset(examples, [0, 1]), epochs=1).unexplained
