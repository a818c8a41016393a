import gzip
import os
import tarfile
from pathlib import Path

import pytest
import torch

from nesy import datasets
from nesy.errors import LoadError


def needs(folder):
    present = "NESY_DATA" in os.environ and Path(os.environ["NESY_DATA"], folder).is_dir()
    return pytest.mark.skipif(not present, reason=f"NESY_DATA has no {folder}")


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("NESY_DATA", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    ("loader", "shape", "classes"),
    [
        ("digits", (360, 8, 8), 10),
        pytest.param("mnist", (10_000, 28, 28), 10, marks=needs("mnist")),
        pytest.param("cifar10", (2000, 3, 32, 32), 10, marks=needs("cifar10")),
        pytest.param("hwf_symbols", (3722, 45, 45), 13, marks=needs("hwf")),
    ],
)
def test_images_come_as_bytes_with_every_label(loader, shape, classes):
    images, labels = getattr(datasets, loader)("test")
    assert (images.shape, images.dtype, images.max()) == (shape, torch.uint8, 255)
    assert (labels.shape, labels.dtype) == (shape[:1], torch.int64)
    assert labels.unique().tolist() == list(range(classes))


@needs("cifar10")
@needs("hwf")
def test_cifar_symbols_are_photographs_for_digits_and_handwriting_for_operators():
    images, labels = datasets.cifar_symbols("test", "3+")
    photos, classes = datasets.cifar10("test")
    assert torch.equal(images[labels == 0], photos[classes == 3])
    assert images[labels == 1].shape == (40, 3, 32, 32) and images[labels == 1].median() == 0


def test_the_digits_splits_share_no_image():
    both = torch.cat([datasets.digits("train")[0], datasets.digits("test")[0]])
    assert len(both) == len(both.unique(dim=0)) == 1797


@needs("hwf")
def test_symbols_are_labelled_by_their_place():
    assert datasets.hwf_symbols("test", "/*0")[1].bincount().tolist() == [42, 160, 400]
    with pytest.raises(LoadError, match="no images of 'x'"):
        datasets.hwf_symbols("test", "1x")


@needs("hwf")
def test_formulas_use_the_known_symbols():
    formulas = datasets.hwf_formulas("test")
    assert {symbol for each in formulas for symbol in each.symbols} == set(datasets.HWF_SYMBOLS)
    assert all(each.value == int(each.symbols) for each in formulas if len(each.symbols) == 1)


@needs("theft")
def test_theft_cases_hold_tagged_sentences():
    sentences = [sentence for case in datasets.theft("labelled") for sentence in case.sentences]
    assert len(sentences) == 1126
    assert {tag for each in sentences for tag in each.tags} == set(datasets.THEFT_ELEMENTS)


def test_an_unknown_split_is_refused():
    with pytest.raises(LoadError, match="train, test"):
        datasets.mnist("validation")


@pytest.mark.parametrize(
    ("loader", "name"),
    [
        ("mnist", "mnist/t10k-images-idx3-ubyte.gz"),
        ("cifar10", "cifar10/cifar10_subset.zip"),
        ("hwf_symbols", "hwf/symbols.npz"),
        ("hwf_formulas", "hwf/expr_test.json.gz"),
        ("theft", "theft/test.jsonl.gz"),
        ("ilp_task", "ilp/tasks.tar.gz"),
    ],
)
def test_a_file_that_holds_something_else_is_named(data, loader, name):
    (data / name).parent.mkdir()
    (data / name).write_bytes(gzip.compress(b"<html>Not found</html>"))
    with pytest.raises(LoadError, match=name):
        getattr(datasets, loader)("test")


def test_a_task_is_unpacked_and_a_near_name_suggested(data):
    (data / "ilp").mkdir()
    (data / "bias.pl").write_text("head_pred(f,1).")
    with tarfile.open(data / "ilp/tasks.tar.gz", "w:gz") as archive:
        archive.add(data / "bias.pl", "trains1/bias.pl")
    assert (datasets.ilp_task("trains1") / "bias.pl").read_text() == "head_pred(f,1)."
    with pytest.raises(LoadError, match="Did you mean trains1"):
        datasets.ilp_task("trains")
