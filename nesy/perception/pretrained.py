"""Finding and loading a pretrained model: by its name on the Hugging Face hub, or in a folder."""

import hashlib
import json
import sys
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from nesy.errors import LoadError, SetupError
from nesy.files import PathLike, read_text
from nesy.perception.networks import fast_dtype
from nesy.percepts import digest, file_version

_FILES = ["config.json", "preprocessor_config.json", "model*.safetensors*", "tokenizer*", "vocab*"]
_FILES += ["*_tokens*.json", "merges.txt", "*.model"]
_CONTENT = "sha256:"


class Pretrained:
    """One `revision` of a model: its commit on the hub, or a hash of the files in its folder."""

    def __init__(self, name: PathLike, revision: str | None) -> None:
        self.folder = _folder(name, revision)
        self.local = Path(name).is_dir()
        self.name = str(self.folder if self.local else name)
        # The hub names a download after its commit.
        self.revision = _content_revision(self.folder) if self.local else self.folder.name
        if self.local and revision and revision.startswith(_CONTENT):
            self._check(revision)

    def settings(self, file: str = "config.json") -> dict[str, Any]:
        """The content of one of its JSON files."""
        self._check(self.revision)
        try:
            return dict(json.loads(read_text(self.folder / file)))
        except (ValueError, TypeError):
            raise LoadError(f"{self.folder / file} does not hold settings in JSON.") from None

    def depth(self) -> int:
        """The number of layers that read a text."""
        return self.settings().get("num_hidden_layers") or _config(self.folder).num_hidden_layers

    def model(self, device: torch.device, layers: int | None = None) -> Any:
        """The part that reads images, or the first `layers` of the part that reads text."""
        self._check(self.revision)
        return _model(self.folder, self.revision, device, layers)

    def tokenizer(self) -> Any:
        self._check(self.revision)
        return _tokenizer(self.folder, self.revision)

    def _check(self, revision: str) -> None:
        if self.local and _content_revision(self.folder) != revision:
            raise LoadError(
                f"The encoder in {self.folder} has changed since this network was made for it. "
                "Put the old one back, or make and train a new network."
            )


def _folder(name: PathLike, revision: str | None) -> Path:
    if find_spec("transformers") is None:
        raise SetupError(
            "Pretrained encoders need the extra 'encoders'. In nesy's source folder, run: "
            f"{sys.executable} -m pip install '.[encoders]'"
        )
    if Path(name).is_dir():
        return Path(name).resolve()
    from huggingface_hub import snapshot_download

    fetch = partial(snapshot_download, str(name), revision=revision, allow_patterns=_FILES)
    with suppress(OSError, ValueError):  # an encoder that is here already needs no network
        if any((folder := Path(fetch(local_files_only=True))).glob("*.safetensors")):
            return folder
    try:
        return Path(fetch())
    except Exception as error:  # the hub's client has no root exception
        raise LoadError(f"{name} is not a folder, and the hub did not give it: {error}") from None


def _content_revision(folder: Path) -> str:
    files = sorted({path for pattern in _FILES for path in folder.glob(pattern) if path.is_file()})
    digests = [(path.name, _digest(path, file_version(path))) for path in files]
    return _CONTENT + hashlib.sha256(repr(digests).encode()).hexdigest()[:32]


@cache
def _digest(path: Path, _version: Hashable) -> bytes | None:
    return digest(path)


def _config(folder: Path) -> Any:
    from transformers import AutoConfig

    with _loading(folder):
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        return getattr(config, "text_config", config)


@cache
def _model(folder: Path, _revision: str, device: torch.device, layers: int | None) -> Any:
    from transformers import AutoConfig, AutoModel

    with _loading(folder):
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if layers is not None:
            getattr(config, "text_config", config).num_hidden_layers = layers
        model, report = AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=fast_dtype(device),
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    # What the files lack is drawn at random. Classifiers lack the pooler, which is not used.
    if missing := [key for key in report["missing_keys"] if "pooler" not in key]:
        raise LoadError(f"The encoder in {folder} has no weights for {min(missing)}.")
    model = model.get_encoder() if config.is_encoder_decoder else model
    return getattr(model, "text_model" if layers else "vision_model", model).to(device).eval()


@cache
def _tokenizer(folder: Path, _revision: str) -> Any:
    from transformers import AutoTokenizer

    with _loading(folder):
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    """Load with no report of the layers left out, and with no use of the seeded random numbers."""
    from transformers import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    except (OSError, KeyError, ValueError, RuntimeError, SafetensorError) as error:
        raise LoadError(f"Cannot load the encoder in {folder}: {error}") from None
    finally:
        logging.set_verbosity(verbosity)
