"""Finding a data set's files: in `NESY_DATA`, in the user's cache, or at their public home."""

import gzip
import hashlib
import http.client
import os
import urllib.request
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from tarfile import TarError
from zipfile import BadZipFile

from nesy.errors import LoadError
from nesy.files import cache_folder, replacing

GZIP_MAGIC = b"\x1f\x8b"
_DAMAGE = (OSError, EOFError, KeyError, ValueError, zlib.error, LZMAError, BadZipFile, TarError)


def data_file(name: str, *, home: str, url: str = "", sha256: str = "") -> Path:
    """The path of the data file `name`, such as "mnist/t10k-labels-idx1-ubyte.gz".

    It is looked for under `NESY_DATA`, then in the cache. Failing that it is downloaded from
    `url`, if there is one. `sha256` is the digest of the content with any gzip layer removed,
    so a recompressed mirror passes. `home` tells the user where to get the file by hand.
    """
    cached = cache_folder() / "data" / name
    folder = os.environ.get("NESY_DATA")
    for path in [Path(folder).expanduser() / name, cached] if folder else [cached]:
        if path.is_file():
            return path
    state = f"NESY_DATA is {folder}" if folder else "NESY_DATA is not set"
    advice = f"Get it from {home} and save it as $NESY_DATA/{name} ({state})."
    if not url:
        raise LoadError(f"The data file {name} is missing. {advice}")
    try:
        _download(url, sha256, cached)
    except (OSError, EOFError, ValueError, zlib.error, http.client.HTTPException) as error:
        raise LoadError(f"Cannot download {url}: {error}. {advice}") from None
    return cached


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a failure to decode a data file as a `LoadError` that names it."""
    try:
        yield
    except _DAMAGE as error:
        raise LoadError(f"{path} is damaged or holds something else: {error}.") from None


def gunzip(path: Path) -> bytes:
    """The content of a gzipped data file."""
    with reading(path):
        return gzip.decompress(path.read_bytes())


def check_split(split: str, known: tuple[str, ...] = ("train", "test")) -> None:
    """Refuse the name of a split that the data set does not have."""
    if split not in known:
        raise LoadError(f"There is no split {split!r}. Choose from {', '.join(known)}.")


def _download(url: str, sha256: str, target: Path) -> None:
    with urllib.request.urlopen(url, timeout=30) as response:
        sent = response.read()
    zipped = sent.startswith(GZIP_MAGIC)
    digest = hashlib.sha256(gzip.decompress(sent) if zipped else sent).hexdigest()
    if digest != sha256:
        raise ValueError(f"its SHA-256 checksum is {digest}, not {sha256}")
    with replacing(target) as draft:
        draft.write_bytes(gzip.compress(sent) if target.suffix == ".gz" and not zipped else sent)
