"""Handwritten digits and symbols. Images are uint8, with 0 for the background and 255 for ink."""

import json
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nesy.datasets.sources import check_split, data_file, gunzip, reading
from nesy.errors import LoadError

MNIST_URL = "https://ossci-datasets.s3.amazonaws.com/mnist"
MNIST_SHA256 = {
    "train-images-idx3": "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
    "train-labels-idx1": "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
    "t10k-images-idx3": "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
    "t10k-labels-idx1": "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
}

HWF_URL = "https://raw.githubusercontent.com/AbductiveLearning/ABLSim/2744d59/data"
HWF_SHA256 = {
    "train": "8d8f392aea4c1aaea6644c8627a431af40fe7af794f2586db7d14da75c118b2d",
    "test": "6bbb23b5389466743fc5675b6cb2db5e14fb3a12eb98c973c11f65ad82403035",
}
HWF_SYMBOLS = "123456789+-*/"
"""The symbols of a handwritten formula, in label order."""

CROHME_NAMES = {"*": "times", "/": "div"}


class WrittenFormula(NamedTuple):
    """Digits alternating with operators, such as "7-2/4", and the value that they make."""

    symbols: str
    value: float


def mnist(split: str = "train") -> tuple[Tensor, Tensor]:
    """MNIST's "train" or "test" images [N, 28, 28] and their int64 labels.

    By Yann LeCun, Corinna Cortes and Christopher Burges.
    """
    check_split(split)
    prefix = "train" if split == "train" else "t10k"
    images = _idx_bytes(f"{prefix}-images-idx3", header=16, item=(28, 28))
    return images, _idx_bytes(f"{prefix}-labels-idx1", header=8, item=()).long()


def digits(split: str = "train") -> tuple[Tensor, Tensor]:
    """The digits that come with scikit-learn: images [N, 8, 8] and their int64 labels.

    Every fifth image is in "test", which leaves 1,437 for "train". By Ethem Alpaydin and
    Cenk Kaynak (the UCI optical digits).
    """
    from sklearn.datasets import load_digits  # slow to import, and no other loader needs it

    check_split(split)
    data = load_digits()
    chosen = (np.arange(len(data.target)) % 5 == 0) == (split == "test")
    images = torch.from_numpy(data.images[chosen] * (255 / 16)).round().byte()
    return images, torch.from_numpy(data.target[chosen]).long()


def hwf_symbols(split: str = "train", symbols: str = HWF_SYMBOLS) -> tuple[Tensor, Tensor]:
    """Images [N, 45, 45] of `symbols` (any of "0123456789+-*/="), labelled by their place in it.

    They are drawn from the pen recordings of CROHME (Harold Mouchère, Christian Viard-Gaudin,
    Richard Zanibbi, Utpal Garain and colleagues), and the splits share no writer.
    """
    check_split(split)
    home = (
        "https://github.com/vndee/offline-crohme, drawn into the arrays classes, train_images, "
        "train_labels, test_images and test_labels,"
    )
    wanted = {CROHME_NAMES.get(symbol, symbol): label for label, symbol in enumerate(symbols)}
    path = data_file("hwf/symbols.npz", home=home)
    with reading(path), np.load(path) as arrays:
        if absent := sorted(set(wanted) - set(arrays["classes"])):
            raise LoadError(f"{path} has no images of {absent[0]!r}.")
        relabel = np.array([wanted.get(name, -1) for name in arrays["classes"]])
        images, labels = arrays[f"{split}_images"], relabel[arrays[f"{split}_labels"]]
    return torch.from_numpy(images[labels >= 0]), torch.from_numpy(labels[labels >= 0]).long()


def hwf_formulas(split: str = "train") -> list[WrittenFormula]:
    """The formulas of HWF (Qing Li and colleagues, 2020), of up to seven symbols.

    This is the version of Yu-Xuan Huang and colleagues (2021), whose "train" split has no
    formula of one symbol.
    """
    check_split(split)
    name = f"expr_{split}.json"
    url = f"{HWF_URL}/{name}"
    path = data_file(f"hwf/{name}.gz", home=f"{url}, gzipped,", url=url, sha256=HWF_SHA256[split])
    with reading(path):
        return [WrittenFormula(row["expr"], row["res"]) for row in json.loads(gunzip(path))]


def _idx_bytes(stem: str, header: int, item: tuple[int, ...]) -> Tensor:
    name = f"{stem}-ubyte.gz"
    url = f"{MNIST_URL}/{name}"
    path = data_file(f"mnist/{name}", home=url, url=url, sha256=MNIST_SHA256[stem])
    content = gunzip(path)
    count = int.from_bytes(content[4:8], "big")
    with reading(path):
        return torch.tensor(np.frombuffer(content, np.uint8, offset=header).reshape(count, *item))
