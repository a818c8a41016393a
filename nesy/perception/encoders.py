"""Built-in networks made of a frozen, pretrained encoder and a small trainable head.

An encoder is named as on the Hugging Face hub, or is a folder in that format. It is no part of
the network's weights, and is loaded only for percepts whose features are not yet in the cache.
"""

import hashlib
import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nesy.errors import NesyError
from nesy.files import PathLike, cache_folder
from nesy.perception.feature_cache import BATCH, FeatureCache
from nesy.perception.images import as_images, could_be_unit
from nesy.perception.networks import Network
from nesy.perception.pretrained import Pretrained

_cache = cache(FeatureCache)


class Encoder(Network):
    """A head on a frozen encoder. `config` pins the `revision` that the head was made for."""

    def __init__(
        self, classes: int, indexes: int | None, encoder: Pretrained, use: Any, **config: Any
    ) -> None:
        if type(hidden := config.get("hidden", 1)) is not int or hidden < 1:
            raise NesyError(f"hidden is a number of units, from 1 up, not {hidden!r}.")
        super().__init__(
            classes, indexes, encoder=encoder.name, revision=encoder.revision, **config
        )
        self.pretrained = encoder
        name = hashlib.sha256(repr((encoder.revision, use)).encode()).hexdigest()[:16]
        self.cache_folder = cache_folder().absolute() / "features" / name
        """A folder of its own for each revision of an encoder, and each `use` of it."""

    @contextmanager
    def _encoding(self, what: str) -> Iterator[None]:
        try:
            with torch.no_grad():
                yield
        except (RuntimeError, TypeError, ValueError, AttributeError, LookupError) as error:
            raise NesyError(f"{self.pretrained.name} cannot encode {what}: {error}") from error


class ImageEncoder(Encoder):
    """A head on a frozen vision model, by default DINOv2 (Oquab and colleagues).

    Images are resized to `size` pixels a side: 196 for DINOv2, and otherwise the encoder's own
    size. The head sees the class token, or the mean over the image if there is none. It is linear,
    or has a layer of `hidden` ReLU units, whose activations are then the network's features.
    """

    def __init__(
        self,
        classes: int,
        *,
        encoder: PathLike = "facebook/dinov2-small",
        revision: str | None = None,
        size: int | None = None,
        hidden: int | None = None,
        indexes: int | None = None,
    ) -> None:
        pretrained = Pretrained(encoder, revision)
        settings = pretrained.settings()
        settings = settings.get("vision_config", settings)
        if size is None and settings.get("model_type", "").startswith("dinov2"):
            size = 196
        size = size or int(torch.tensor(settings.get("image_size", 224)).max())
        head = {} if hidden is None else {"hidden": hidden}
        super().__init__(classes, indexes, pretrained, ("image", size), size=size, **head)
        blank = torch.zeros(1, 3, 8, 8)
        width = settings.get("hidden_size") or self._encode(blank, blank.device).shape[1]
        self.dense = nn.Sequential(nn.Linear(width, hidden), nn.ReLU()) if hidden else nn.Identity()
        self.end_with(hidden or width)

    def features(self, batch: Tensor) -> Tensor:
        images, weight = as_images(batch).detach().cpu(), self.last.weight
        if not images.isfinite().all() or not could_be_unit(images):
            raise NesyError(
                "An ImageEncoder takes uint8, or floats from 0 to 1, and normalises them itself. "
                f"These range from {images.min():g} to {images.max():g}."
            )
        header = str(list(images.shape[1:])).encode()
        contents = [header + image.tobytes() for image in images.numpy()]
        rows = _cache(self.cache_folder).fetch(
            contents, lambda at: self._encode(images[at], weight.device)
        )
        features = torch.stack(rows).to(weight)
        return self.dense(F.layer_norm(features, features.shape[1:]))

    def _encode(self, images: Tensor, device: torch.device) -> Tensor:
        model, size = self.pretrained.model(device), self.config["size"]
        images = as_images(images, (3, *images.shape[2:]))
        with self._encoding(f"images of {size} pixels a side"):
            large = max(images.shape[2:]) > size
            pixels = F.interpolate(images, size, mode="bicubic", antialias=large).clamp(0, 1)
            scaling = self.pretrained.settings("preprocessor_config.json")
            if scaling.get("do_normalize", "image_mean" in scaling):
                mean, deviation = (
                    pixels.new_tensor(scaling[name]).view(-1, 1, 1)
                    for name in ("image_mean", "image_std")
                )
                pixels = (pixels - mean) / deviation
            resizing = {"interpolate_pos_encoding"} & {*inspect.signature(model.forward).parameters}
            pixels = pixels.to(device, next(model.parameters()).dtype)
            states = model(pixel_values=pixels, **dict.fromkeys(resizing, True)).last_hidden_state
        if states.dim() == 4:  # [batch, channels, height, width]
            return states.mean((2, 3)).half()
        names = (name for name, _ in model.named_parameters())
        class_token = any(name.endswith(("cls_token", "class_embedding")) for name in names)
        return (states[:, 0] if class_token else states.mean(1)).half()


class TextEncoder(Encoder):
    """A head on the first `layers` of a frozen language model, for lists of `str`.

    By default those are four layers of BERT (Devlin and colleagues). The head learns `hidden`
    detectors of tokens in context, and sees the strongest answer of each. A text of any length is
    read whole, a window at a time.
    """

    def __init__(
        self,
        classes: int,
        *,
        encoder: PathLike = "google-bert/bert-base-multilingual-cased",
        revision: str | None = None,
        layers: int | None = None,
        hidden: int = 64,
        indexes: int | None = None,
    ) -> None:
        pretrained = Pretrained(encoder, revision)
        depth = pretrained.depth()
        layers = min(4, depth) if layers is None else layers
        if not 1 <= layers <= depth:
            raise NesyError(f"{encoder} has {depth} layers, so layers cannot be {layers}.")
        super().__init__(
            classes, indexes, pretrained, ("text", layers), layers=layers, hidden=hidden
        )
        width = pretrained.settings().get("hidden_size")
        self.detectors = nn.Linear(
            width or self._encode(["a"], torch.device("cpu"))[0].shape[1], hidden
        )
        self.dropout = nn.Dropout(0.2)
        self.end_with(hidden)

    def features(self, batch: Sequence[str]) -> Tensor:
        if isinstance(batch, str) or not all(isinstance(text, str) for text in batch):
            raise NesyError("A TextEncoder takes a list of str. Pass a text as nesy.Percept(text).")
        contents = [text.encode(errors="replace") for text in batch]
        device = self.last.weight.device
        texts = _cache(self.cache_folder).fetch(
            contents, lambda places: self._encode([contents[at].decode() for at in places], device)
        )
        answers = self.detectors(torch.cat(texts).to(self.last.weight))  # [tokens, hidden]
        owners = torch.repeat_interleave(torch.tensor([*map(len, texts)])).to(device)
        strongest = answers.new_zeros(len(texts), answers.shape[1]).scatter_reduce(
            0, owners[:, None].expand_as(answers), answers, "amax"
        )  # the zeros act as a ReLU
        return self.dropout(strongest)

    def _encode(self, texts: list[str], device: torch.device) -> Sequence[Tensor]:
        model = self.pretrained.model(device, self.config["layers"])
        tokenizer = self.pretrained.tokenizer()
        with self._encoding("text"):
            windows = tokenizer(
                [text or " " for text in texts],  # with no special tokens, "" would have none
                max_length=min(256, getattr(model.config, "max_position_embeddings", 512) - 2),
                truncation=True,
                return_overflowing_tokens=True,
                stride=8,
                padding=True,
                padding_side="right",
                return_tensors="pt",
            )
            ids, masks = windows["input_ids"], windows["attention_mask"]
            states = [
                model(input_ids=some.to(device), attention_mask=mask.to(device)).last_hidden_state
                for some, mask in zip(ids.split(BATCH), masks.split(BATCH), strict=True)
            ]
        lengths = windows["overflow_to_sample_mapping"].bincount(masks.sum(1))
        return torch.cat(states).cpu()[masks.bool()].half().split(lengths.long().tolist())
