"""Built-in networks made of a frozen, pretrained encoder and a small trainable head.

An encoder is named as on the Hugging Face hub, or is a folder in that format. It is no part of
the network's weights, and is loaded only for percepts whose features are not yet in the cache.
"""

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn import functional as F

from nesy.errors import LoadError, NesyError, SetupError
from nesy.files import PathLike, cache_folder, read_text
from nesy.perception.feature_cache import BATCH, FeatureCache
from nesy.perception.images import as_images
from nesy.perception.networks import Network, fast_dtype

HUB_FILES = [
    "config.json",
    "preprocessor_config.json",
    "model*.safetensors*",
    "tokenizer*",
    "vocab*",
]


class Encoder(Network):
    """A head on a frozen encoder. `config` pins the `revision` that the head was made for."""

    def __init__(
        self,
        classes: int,
        indexes: int | None,
        encoder: PathLike,
        revision: str | None,
        **config: Any,
    ) -> None:
        self.folder = _encoder_folder(encoder, revision)
        if Path(encoder).is_dir():
            encoder = self.folder
        else:
            revision = self.folder.name  # the hub names a download after its commit
        super().__init__(classes, indexes, encoder=str(encoder), revision=revision, **config)

    def setting(self, name: str, file: str = "config.json") -> Any:
        """One of the encoder's own settings."""
        try:
            return json.loads(read_text(self.folder / file))[name]
        except (ValueError, KeyError):
            raise LoadError(f"{self.folder / file} does not give the encoder's {name}.") from None


class ImageEncoder(Encoder):
    """A linear head on a frozen vision transformer, by default DINOv2 (Oquab and colleagues).

    Images are resized to `size` pixels a side. The head sees the class token.
    """

    def __init__(
        self,
        classes: int,
        *,
        encoder: PathLike = "facebook/dinov2-small",
        revision: str | None = None,
        size: int = 196,
        indexes: int | None = None,
    ) -> None:
        super().__init__(classes, indexes, encoder, revision, size=size)
        self.cache_folder = _cache_folder(self.folder, "class token", size)
        self.end_with(self.setting("hidden_size"))

    def features(self, batch: Tensor) -> Tensor:
        images = as_images(batch)
        header = str(list(images.shape[1:])).encode()
        contents = [header + image.tobytes() for image in images.numpy(force=True)]
        rows = _cache(self.cache_folder).fetch(contents, lambda at: self._encode(images[at]))
        features = torch.stack(rows).to(self.last.weight)
        return F.layer_norm(features, features.shape[1:])

    @torch.no_grad()
    def _encode(self, images: Tensor) -> Tensor:
        model = _model(self.folder, self.last.weight.device)
        images = as_images(images, (3, *images.shape[2:]))
        size = self.config["size"]
        images = F.interpolate(images, size, mode="bicubic", antialias=max(images.shape[2:]) > size)
        mean, deviation = (
            images.new_tensor(self.setting(name, "preprocessor_config.json"))
            for name in ("image_mean", "image_std")
        )
        pixels = (images.clamp(0, 1) - mean[:, None, None]) / deviation[:, None, None]
        return model(pixels.to(model.device, model.dtype)).last_hidden_state[:, 0].half()


class TextEncoder(Encoder):
    """A head on the first `layers` of a frozen BERT (Devlin and colleagues), for lists of `str`.

    The head learns `hidden` detectors of tokens in context, and sees the strongest answer of
    each. A text of any length is read whole, a window at a time.
    """

    def __init__(
        self,
        classes: int,
        *,
        encoder: PathLike = "google-bert/bert-base-multilingual-cased",
        revision: str | None = None,
        layers: int = 4,
        hidden: int = 64,
        indexes: int | None = None,
    ) -> None:
        super().__init__(classes, indexes, encoder, revision, layers=layers, hidden=hidden)
        self.cache_folder = _cache_folder(self.folder, "tokens", layers)
        depth = self.setting("num_hidden_layers")
        if not 1 <= layers <= depth:
            raise NesyError(f"{encoder} has {depth} layers, so layers cannot be {layers}.")
        self.detectors = nn.Linear(self.setting("hidden_size"), hidden)
        self.dropout = nn.Dropout(0.2)
        self.end_with(hidden)

    def features(self, batch: Sequence[str]) -> Tensor:
        if isinstance(batch, str) or not all(isinstance(text, str) for text in batch):
            raise NesyError("A TextEncoder takes a list of str. Pass a text as nesy.Percept(text).")
        contents = [text.encode(errors="replace") for text in batch]
        texts = _cache(self.cache_folder).fetch(
            contents, lambda places: self._encode([contents[at].decode() for at in places])
        )
        answers = self.detectors(torch.cat(texts).to(self.last.weight))  # [tokens, hidden]
        owners = torch.repeat_interleave(torch.tensor([*map(len, texts)], device=answers.device))
        strongest = answers.new_zeros(len(texts), answers.shape[1]).scatter_reduce(
            0, owners[:, None].expand_as(answers), answers, "amax"
        )  # the zeros act as a ReLU
        return self.dropout(strongest)

    @torch.no_grad()
    def _encode(self, texts: list[str]) -> Sequence[Tensor]:
        model = _model(
            self.folder, self.last.weight.device, num_hidden_layers=self.config["layers"]
        )
        windows = _tokenizer(self.folder)(
            texts,
            max_length=min(256, model.config.max_position_embeddings - 2),
            truncation=True,
            return_overflowing_tokens=True,
            stride=8,
            padding=True,
            padding_side="right",
            return_tensors="pt",
        ).to(model.device)
        ids, masks = windows["input_ids"].split(BATCH), windows["attention_mask"].split(BATCH)
        tokens = [
            model(input_ids=some, attention_mask=mask).last_hidden_state[mask.bool()].half()
            for some, mask in zip(ids, masks, strict=True)
        ]
        lengths = windows["overflow_to_sample_mapping"].bincount(windows["attention_mask"].sum(1))
        return torch.cat(tokens).split(lengths.long().tolist())


def _encoder_folder(name: PathLike, revision: str | None) -> Path:
    if find_spec("transformers") is None:
        raise SetupError(
            "Pretrained encoders need the extra 'encoders'. In nesy's source folder, run: "
            f"{sys.executable} -m pip install '.[encoders]'"
        )
    if Path(name).is_dir():
        return Path(name).resolve()
    from huggingface_hub import snapshot_download

    fetch = partial(snapshot_download, str(name), revision=revision, allow_patterns=HUB_FILES)
    with suppress(OSError, ValueError):  # an encoder that is here already needs no network
        if any((folder := Path(fetch(local_files_only=True))).glob("*.safetensors")):
            return folder
    try:
        return Path(fetch())
    except Exception as error:  # the hub's client has no root exception
        raise LoadError(f"{name} is not a folder, and the hub did not give it: {error}") from None


def _cache_folder(encoder: Path, *settings: Any) -> Path:
    """A folder of its own for each version of the weights and each way of using them."""
    weights = sorted(path.resolve() for path in encoder.glob("*.safetensors"))
    versions = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in weights]
    digest = hashlib.sha256(json.dumps([versions, settings]).encode()).hexdigest()
    return cache_folder() / "features" / digest[:16]


_cache = cache(FeatureCache)


@cache
def _model(folder: Path, device: torch.device, **changes: Any) -> Any:
    from transformers import AutoModel

    with _loading(folder):
        model = AutoModel.from_pretrained(
            folder,
            dtype=fast_dtype(device),
            use_safetensors=True,
            trust_remote_code=False,
            **changes,
        )
    return model.to(device).eval()


@cache
def _tokenizer(folder: Path) -> Any:
    from transformers import AutoTokenizer

    with _loading(folder):
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    """Load with no report of the layers left out, and with no use of the seeded random numbers."""
    from transformers import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    except (OSError, ValueError, SafetensorError) as error:
        raise LoadError(f"Cannot load the encoder in {folder}: {error}") from None
    finally:
        logging.set_verbosity(verbosity)
