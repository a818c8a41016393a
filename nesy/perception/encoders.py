"""Built-in networks made of a frozen, pretrained encoder and a small trainable head.

An encoder is named as on the Hugging Face hub, or is a folder in that format. It is no part of
the network's weights. It sees each percept once, ever: its features are kept on disk by content.
"""

import hashlib
import json
import sys
import uuid
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save_file
from torch import Tensor, nn
from torch.nn import functional as F

from nesy.datasets.sources import cache_folder
from nesy.errors import LoadError, NesyError, SetupError
from nesy.files import read_text
from nesy.perception.images import as_images
from nesy.perception.networks import Network, fast_dtype

ENCODER_FILES = ["config.json", "preprocessor_config.json", "model.safetensors", "tokenizer*"]
CHUNK = 256  # percepts encoded between two writes, so that an interrupted run keeps its work
BATCH = 8


class FeatureCache:
    """Rows of features by the digest of their content, in a folder of safetensors files.

    A file is written once and renamed into place, so processes can share the folder.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.rows: dict[str, Tensor] = {}
        for path in sorted(folder.glob("*.safetensors")):
            try:
                self.rows |= load(path.read_bytes())
            except (OSError, SafetensorError):
                continue  # its rows are computed again

    def fetch(self, contents: list[bytes], encode: Callable[[list[int]], Tensor]) -> list[Tensor]:
        """A row for each content. `encode` gets the places of the new ones, shortest first."""
        keys = [hashlib.sha256(content).hexdigest()[:32] for content in contents]
        new = {key: at for at, key in enumerate(keys) if key not in self.rows}
        places = sorted(new.values(), key=lambda at: len(contents[at]))
        for chunk in _chunks(places, CHUNK):
            rows = [row.cpu().clone() for part in _chunks(chunk, BATCH) for row in encode(part)]
            self._store({keys[at]: row for at, row in zip(chunk, rows, strict=True)})
        return [self.rows[key] for key in keys]

    def _store(self, rows: dict[str, Tensor]) -> None:
        self.rows |= rows
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # features betray the data
            draft = self.folder / f"{uuid.uuid4().hex}.draft"
            save_file(rows, draft)
            draft.replace(draft.with_suffix(".safetensors"))
        except (OSError, SafetensorError) as error:
            advice = "Set NESY_CACHE to a folder with room that you can write to."
            raise NesyError(f"Cannot keep features in {self.folder}: {error}. {advice}") from None


class ImageEncoder(Network):
    """A linear head on a frozen vision transformer, by default DINOv2 (Oquab and colleagues).

    Images are resized to `size` pixels a side. The head sees the class token.
    """

    def __init__(
        self,
        classes: int,
        *,
        encoder: str = "facebook/dinov2-small",
        size: int = 196,
        indexes: int | None = None,
    ) -> None:
        folder = _encoder_folder(encoder)
        width = _settings(folder / "config.json", "hidden_size")
        super().__init__(width, classes, indexes, encoder=str(encoder), size=size)
        self.folder, self.cache_folder = folder, _cache_folder(folder, "class token", size)

    def features(self, batch: Tensor) -> Tensor:
        images = as_images(batch)
        header = str(list(images.shape[1:])).encode()
        contents = [header + image.tobytes() for image in images.numpy(force=True)]
        rows = _feature_cache(self.cache_folder).fetch(
            contents, lambda at: self._encode(images[at])
        )
        features = torch.stack(rows).to(self.last.weight)
        return F.layer_norm(features, features.shape[1:])

    @torch.no_grad()
    def _encode(self, images: Tensor) -> Tensor:
        model = _model(self.folder, self.last.weight.device)
        images = as_images(images, (3, *images.shape[2:]))
        images = F.interpolate(images, self.config["size"], mode="bicubic", antialias=False)
        mean, deviation = (
            images.new_tensor(_settings(self.folder / "preprocessor_config.json", name))
            for name in ("image_mean", "image_std")
        )
        pixels = (images.clamp(0, 1) - mean[:, None, None]) / deviation[:, None, None]
        return model(pixels.to(model.device, model.dtype)).last_hidden_state[:, 0].half()


def _encoder_folder(name: str) -> Path:
    if find_spec("transformers") is None:
        raise SetupError(
            "Pretrained encoders need the extra 'encoders'. In nesy's source folder, run: "
            f"{sys.executable} -m pip install '.[encoders]'"
        )
    if Path(name).is_dir():
        return Path(name).resolve()
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(str(name), allow_patterns=[*ENCODER_FILES, "vocab.txt"]))
    except Exception as error:  # the hub's client has no root exception
        raise LoadError(f"{name} is not a folder, and the hub did not give it: {error}") from None


def _settings(path: Path, name: str) -> Any:
    try:
        return json.loads(read_text(path))[name]
    except (ValueError, KeyError):
        raise LoadError(f"{path} does not give the encoder's {name}.") from None


def _cache_folder(encoder: Path, *settings: Any) -> Path:
    """A folder of its own for each version of the weights and each way of using them."""
    weights = sorted(path.resolve() for path in encoder.glob("*.safetensors"))
    versions = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in weights]
    digest = hashlib.sha256(json.dumps([versions, settings]).encode()).hexdigest()
    return cache_folder() / "features" / digest[:16]


_feature_cache = cache(FeatureCache)


@cache
def _model(folder: Path, device: torch.device, **changes: Any) -> Any:
    from transformers import AutoModel

    try:
        model = AutoModel.from_pretrained(
            folder, dtype=fast_dtype(device), use_safetensors=True, **changes
        )
    except (OSError, ValueError, SafetensorError) as error:
        raise LoadError(f"Cannot load the encoder in {folder}: {error}") from None
    return model.to(device).eval()


def _chunks(places: list[int], size: int) -> list[list[int]]:
    return [places[start : start + size] for start in range(0, len(places), size)]
