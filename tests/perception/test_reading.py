"""How scores, pixels and classes are read depends on what they are, not on what came before."""

from itertools import permutations

import numpy as np
import pytest
import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression
from torch import nn

import nesy
from nesy import NesyError

BIT = ":- neural(bit/2, [0, 1])."
CHANCES, LOGITS = torch.tensor([0.9, 0.1]), torch.tensor([3.0, -1.0])


class Ending(nn.Module):
    """A layer that changes nothing until it is trained, and then `function`."""

    def __init__(self, function):
        super().__init__()
        self.layer, self.function = nn.Linear(2, 2, bias=False), function
        nn.init.eye_(self.layer.weight)

    def forward(self, batch):
        return self.function(self.layer(batch))


def zero(kb, percept):
    return kb.probability("bit(X, 0)", X=percept)


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize(
    ("function", "to_chances"),
    [
        (lambda x: x, lambda x: x.softmax(0)),
        (lambda x: x.log_softmax(1), torch.exp),
        (lambda x: x.softmax(1), torch.clone),
        (lambda x: (200 * x).softmax(1), torch.clone),
        (lambda x: x.log_softmax(1).exp(), torch.clone),
        (lambda x: (x.softmax(1) + (2 * x).softmax(1)) / 2, torch.clone),
        (lambda x: x.sigmoid() / x.sigmoid().sum(1, keepdim=True), torch.clone),
        (lambda x: torch.stack([x[:, 0].sigmoid(), 1 - x[:, 0].sigmoid()], 1), torch.clone),
    ],
)
def test_a_module_gives_logits_or_probabilities_in_any_order(kb_of, function, to_chances, frozen):
    kb = kb_of(BIT)
    for percepts in permutations([CHANCES, LOGITS, torch.tensor([1.0, 0.0])]):
        kb.bind("bit", Ending(function).requires_grad_(not frozen))
        for percept in percepts:
            expected = to_chances(function(percept[None])[0])[0]
            assert zero(kb, percept) == pytest.approx(float(expected), abs=1e-6)


def test_a_softmax_that_only_evaluation_applies(kb_of):
    network = Ending(lambda x: x if network.training else x.softmax(1))
    kb = kb_of(BIT, bit=network)
    trained = kb.log_probability("bit(X, 0)", X=LOGITS).exp().item()
    assert zero(kb, LOGITS) == pytest.approx(trained) == float(LOGITS.softmax(0)[0])


ONE_HOT, EVEN = torch.tensor([1.0, 0.0]), torch.tensor([0.5, 0.5])


def test_percepts_that_are_passed_on_as_probabilities_stay_so(kb_of, tmp_path):
    kb = kb_of(BIT, bit=nn.Identity())
    percepts = [torch.zeros(2), CHANCES, torch.tensor([0.66, 0.33]), ONE_HOT]
    assert [zero(kb, x) for x in percepts] == pytest.approx([0.5, 0.9, 2 / 3, 1])
    kb.save(tmp_path / "model")
    for each in (kb, nesy.load_kb(tmp_path / "model")):
        assert zero(each, ONE_HOT) == pytest.approx(1)
        with pytest.raises(NesyError, match="outputs="):
            zero(each, LOGITS)


@pytest.mark.parametrize("first", [LOGITS, ONE_HOT, torch.tensor([0.903172, 0.101394])])
def test_percepts_that_are_passed_on_as_logits_stay_so(kb_of, first):
    kb = kb_of(BIT, bit=nn.Identity())
    for percept in (EVEN, first, ONE_HOT, EVEN, LOGITS):
        assert zero(kb, percept) == pytest.approx(float(percept.softmax(0)[0]))
    many = [*torch.randn(99, 2, generator=torch.Generator().manual_seed(0)), CHANCES]
    found = kb.evaluate("bit", [(x, 0) for x in many]).log_likelihoods
    assert found[-1] == pytest.approx(float(CHANCES.log_softmax(0)[0]))
    with pytest.raises(NesyError, match="outputs="):
        zero(kb, CHANCES)


def test_logits_and_probabilities_in_one_batch_are_refused(kb_of):
    with pytest.raises(NesyError, match=r"gave \[0.9, 0.1\]"):
        kb_of(BIT, bit=nn.Identity()).predict("bit", [CHANCES, LOGITS])


def test_a_softmax_that_cannot_be_tested_gives_probabilities(kb_of):
    table = nn.Embedding.from_pretrained(torch.tensor([[200.0, 0.0]]))
    assert zero(kb_of(BIT, bit=nn.Sequential(table, nn.Softmax(1))), 0) == pytest.approx(1)


def test_the_kind_of_output_can_be_named_and_is_saved(kb_of, tmp_path):
    kb = kb_of(BIT).bind("bit", nn.Identity(), outputs="logits")
    kb.save(tmp_path / "model")
    for each in (kb, nesy.load_kb(tmp_path / "model")):
        assert zero(each, CHANCES) == pytest.approx(float(CHANCES.softmax(0)[0]))
    assert zero(kb.bind("bit", Ending(torch.clone), outputs="probabilities"), CHANCES) > 0.89
    with pytest.raises(NesyError, match=r"gave \[3.0, -1.0\]"):
        zero(kb, LOGITS)
    with pytest.raises(NesyError, match="not 'odds'"):
        kb.bind("bit", nn.Identity(), outputs="odds")


PIXELS = torch.randint(256, (1, 8, 8), generator=torch.Generator().manual_seed(0)).byte()
PICTURE = Image.fromarray(PIXELS[0].numpy())
each_built_in = pytest.mark.parametrize("kind", [nesy.MLP, nesy.LeNet, nesy.ConvNet])


@each_built_in
@pytest.mark.parametrize("first", [PIXELS, PIXELS / 255, PICTURE])
def test_a_built_in_network_keeps_to_one_scale(kb_of, tmp_path, kind, first):
    kb = kb_of(BIT, bit=kind(2, shape=(1, 8, 8)))
    expected = zero(kb, first)
    kb.save(tmp_path / "model")
    for each in (kb, nesy.load_kb(tmp_path / "model")):
        for other in (PIXELS.float(), PIXELS.long(), PIXELS.numpy() / 127.5 - 1):
            with pytest.raises(NesyError, match="floats from 0 to 1"):
                zero(each, other)
        for same in (PIXELS, PIXELS / 255, PICTURE):
            assert zero(each, same) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("asked", "trained"), [*permutations([PIXELS, PIXELS / 64 - 2])])
def test_training_sets_the_scale_whatever_was_asked_before(kb_of, asked, trained):
    kb = kb_of(BIT, bit=nesy.MLP(2, shape=(1, 8, 8)))
    zero(kb, asked)
    kb.fit("bit", [(trained, 0)], epochs=1, progress=False)
    with pytest.raises(NesyError, match="scale"):
        zero(kb, asked)
    with pytest.raises(NesyError, match="scale"):
        kb.fit("bit", [(asked, 0)], epochs=1, progress=False)


def test_a_loop_of_ones_own_sets_the_scale_too(kb_of):
    kb = kb_of(BIT, bit=nesy.MLP(2, shape=(1, 8, 8)))
    kb.log_probability("bit", [(PIXELS / 64 - 2, 0)]).sum().backward()
    with pytest.raises(NesyError, match="one scale"):
        kb.fit("bit", [(PIXELS, 0)], epochs=1, progress=False)


def test_training_sets_the_size_whatever_was_asked_before(kb_of):
    kb = kb_of(BIT, bit=nn.Sequential(nn.Conv2d(1, 2, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten()))
    zero(kb, PICTURE.resize((2, 2)))
    kb.fit("bit", [(PICTURE, 0)], epochs=1, progress=False)
    assert kb.sources["bit"].model.collate.preprocessing.size == (8, 8)


def test_noise_does_not_make_another_scale(kb_of):
    kb = kb_of(BIT, bit=nesy.MLP(2))
    zero(kb, torch.zeros(1, 28, 28))
    noisy = 0.3 * torch.randn(50, 1, 28, 28, generator=torch.Generator().manual_seed(0))
    assert len(kb.predict("bit", noisy)) == 50
    with pytest.raises(NesyError, match="floats from 0 to 1"):
        kb.predict("bit", [*noisy, 255 * noisy[0].clamp(0, 1)])


@each_built_in
def test_after_normalised_pixels_plain_ones_are_refused(kb_of, kind):
    kb = kb_of(BIT, bit=kind(2, shape=(1, 8, 8)))
    zero(kb, PIXELS * 0.0)
    kb.fit("bit", [(PIXELS / 64 - 2, 0), (2 - PIXELS / 64, 1)], epochs=1, progress=False)
    with pytest.raises(NesyError, match="one scale"):
        zero(kb, PIXELS)
    with pytest.raises(NesyError, match="preprocessing="):
        zero(kb, PICTURE)


@pytest.mark.parametrize("convert", [torch.Tensor.clone, torch.Tensor.numpy])
def test_bytes_and_floats_never_share_a_batch(kb_of, convert):
    kb = kb_of(BIT, bit=nesy.MLP(2, shape=(1, 8, 8)))
    zero(kb, convert(PIXELS))
    with pytest.raises(NesyError, match="mix uint8"):
        kb.predict("bit", [convert(PIXELS), convert(PIXELS / 255)])


def test_later_or_refused_tensors_do_not_change_how_images_are_shown(kb_of):
    kb = kb_of(BIT, bit=nn.Sequential(nn.Flatten(), nn.Linear(64, 2)))
    with pytest.raises(NesyError, match="failed on"):
        zero(kb, torch.zeros(5, 5))
    assert zero(kb, PICTURE) == pytest.approx(zero(kb, PIXELS / 255))
    rows = np.random.default_rng(0).random((8, 64))
    before = zero(kb.bind("bit", LogisticRegression().fit(rows, [0, 1] * 4)), PICTURE)
    zero(kb, PIXELS)
    assert zero(kb, PICTURE) == before


@pytest.mark.parametrize("channels", [1, 3])
def test_the_network_decides_on_colour_not_the_first_image(kb_of, channels):
    pictures = [PICTURE, PICTURE.convert("RGB"), Image.new("RGB", (8, 8), "red")]
    convolving = nn.Sequential(nn.Conv2d(channels, 2, 8), nn.Flatten())
    dense, kb = nn.Sequential(nn.Flatten(), nn.Linear(64 * channels, 2)), kb_of(BIT)
    for network in (convolving, dense):
        forwards = [zero(kb.bind("bit", network), picture) for picture in pictures]
        assert [zero(kb, picture) for picture in pictures] == forwards


def test_a_file_that_changes_during_training_is_read_again(kb_of, tmp_path):
    kb, file = kb_of(BIT, bit=nesy.MLP(2, shape=(1, 8, 8))), tmp_path / "a.png"
    collate = kb.sources["bit"].model.collate
    collate.set_fitting(True)
    for picture in (PICTURE, Image.new("L", (8, 8))):
        picture.save(file)
        assert torch.equal(collate.image(file), collate.image(picture))


POINTS = np.array([[-2.0], [0.0], [2.0]])


def classified(kb_of, labels, classes):
    points = POINTS[: len(classes)]
    classifier = LogisticRegression(C=100).fit(points, classes)
    return kb_of(f":- neural(kind/2, {labels}).", kind=classifier).predict("kind", points)


@pytest.mark.parametrize(
    ("labels", "classes", "expected"),
    [
        ("[true, false]", [False, True], ["false", "true"]),
        ("[yes, no]", [False, True], ["no", "yes"]),
        ("[1, 0]", [False, True], [0, 1]),
        ("[no, yes]", [0, 1], ["no", "yes"]),
        ("[dog, cat]", ["cat", "dog"], ["cat", "dog"]),
        ("[3, 1, 2]", [1, 2], [1, 2]),
        ("[3, 1, 2]", ["1", "2", "3"], [1, 2, 3]),
        ("[1, 0]", [0.0, 1.0], [0, 1]),
        ("[1.0, 0.0]", [0.0, 1.0], [0.0, 1.0]),
        ("[1.0, 0.0]", [0, 1], [1.0, 0.0]),
        ("[1, plus, 2]", ["1", "2", "plus"], [1, 2, "plus"]),
        ("[zero, one, two]", [0, 2], ["zero", "two"]),
        ("[1, 2, 3]", [0, 1, 2], [1, 2, 3]),
    ],
)
def test_classes_are_matched_with_labels(kb_of, labels, classes, expected):
    assert classified(kb_of, labels, classes) == expected


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ("[present, absent]", [False, True]),
        ("[true, false]", [0, 1]),
        ("[1, 2, 3]", [0, 2]),
        ("[1, 2, plus]", [1, 2]),
        ("[cat, dog]", ["cat", "cow"]),
    ],
)
def test_classes_that_could_be_either_label_are_refused(kb_of, labels, classes):
    with pytest.raises(NesyError, match="Fit the classifier on the labels"):
        classified(kb_of, labels, classes)


@pytest.mark.parametrize("labels", [[1, 2, "plus"], [5.0, 2.0, 1.0], ["true", "false", "maybe"]])
def test_a_classifier_that_nesy_fits_names_its_labels_right(kb_of, tmp_path, labels):
    kb = kb_of(f":- neural(kind/2, {labels}).", kind=LogisticRegression(C=100))
    kb.fit("kind", list(zip(POINTS[1:], labels[1:], strict=True)), seed=0, progress=False)
    kb.save(tmp_path / "model")
    for each in (kb, nesy.load_kb(tmp_path / "model")):
        assert each.predict("kind", POINTS[1:]) == labels[1:]


def test_a_classifier_of_format_1_keeps_its_positions(kb_of):
    kb = kb_of(":- neural(kind/2, [1.0, 2.0, 3.0]).")
    kb.bind("kind", LogisticRegression().fit(POINTS[:2], [0, 1])).sources["kind"].model.read_as({})
    assert kb.predict("kind", POINTS[:2]) == [1.0, 2.0]
