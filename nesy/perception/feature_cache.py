"""Keeping a frozen encoder's features on disk, by the content of each percept."""

import hashlib
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from nesy.errors import NesyError
from nesy.files import replacing

BATCH = 8  # percepts encoded together; fewer, as in a query, are not worth a file
CHUNK = 256  # percepts to a file, so that an interrupted run keeps its work


class FeatureCache:
    """Features by the digest of their percept, in a folder of memory-mapped safetensors files.

    A file is written once and renamed into place, so processes can share the folder.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.features: dict[str, Tensor] = {}
        for path in sorted(folder.glob("*.safetensors")):
            with suppress(OSError, SafetensorError):  # a damaged file's features are made again
                self.features |= load_file(path)

    def fetch(
        self, contents: list[bytes], encode: Callable[[list[int]], Iterable[Tensor]]
    ) -> list[Tensor]:
        """The features of each content. `encode` gets the places of new ones, shortest first."""
        keys = [hashlib.sha256(content).hexdigest()[:32] for content in contents]
        unknown = {key: at for at, key in enumerate(keys) if key not in self.features}
        places = sorted(unknown.values(), key=lambda at: len(contents[at]))
        for chunk in _chunks(places, CHUNK):
            rows = [row.cpu().clone() for part in _chunks(chunk, BATCH) for row in encode(part)]
            new = {keys[at]: row for at, row in zip(chunk, rows, strict=True)}
            self.features |= self._stored(new) if len(places) >= BATCH else new
        return [self.features[key] for key in keys]

    def _stored(self, features: dict[str, Tensor]) -> dict[str, Tensor]:
        path = self.folder / f"{uuid.uuid4().hex}.safetensors"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # features betray the data
            with replacing(path) as draft:
                save_file(features, draft)
            return load_file(path)
        except (OSError, SafetensorError) as error:
            advice = "Set NESY_CACHE to a folder with room that you can write to."
            raise NesyError(f"Cannot keep features in {self.folder}: {error}. {advice}") from None


def _chunks(places: list[int], size: int) -> list[list[int]]:
    return [places[start : start + size] for start in range(0, len(places), size)]
