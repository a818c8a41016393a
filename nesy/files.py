"""Reading and writing users' files, and finding the ones that ship with nesy."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from nesy import limits
from nesy.errors import LimitError, LoadError, NesyError

PathLike = str | os.PathLike[str]


def check_size(path: PathLike) -> None:
    """Refuse a file that is missing or past `limits.FILE_BYTES`."""
    try:
        size = Path(path).stat().st_size
    except OSError as error:
        raise LoadError(f"Cannot read {path}: {error.strerror}.") from None
    if size > limits.FILE_BYTES:
        raise LimitError(f"{path} has {size:,} bytes; limits.FILE_BYTES is {limits.FILE_BYTES:,}.")


def read_text(path: PathLike) -> str:
    """The text of a UTF-8 file, without a BOM and with every line ending as a newline."""
    check_size(path)
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise LoadError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LoadError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def write_text(path: PathLike, text: str) -> None:
    """Write a UTF-8 file whole or not at all."""
    write_bytes(path, text.encode())


def write_bytes(path: PathLike, content: bytes) -> None:
    """Write a file whole or not at all."""
    try:
        with destination(Path(path)) as place:
            place.write_bytes(content)
    except OSError as error:
        raise NesyError(f"Cannot write {path}: {error.strerror}.") from None


def destination(target: Path) -> AbstractContextManager[Path]:
    """Where to write the user's file `target`. A link is followed, and missing folders are made."""
    if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
        return nullcontext(target)
    return replacing(target.resolve())


@contextmanager
def replacing(target: Path, draft: Path | None = None) -> Iterator[Path]:
    """A free path at which to make a file or a folder, which then becomes `target` in one step.

    Missing folders are made, and a file that is replaced keeps its permissions. A failure raises
    `OSError` and leaves `target` as it was. Only a kill leaves the draft behind: a caller that is
    the only writer can name a fixed `draft`, which the next write then clears away.
    """
    draft = draft or target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.draft")
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove(draft)
    try:
        yield draft
        flush(draft)
        with suppress(OSError):  # there is no old file, or the file system has no permissions
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        _remove(draft)


def flush(path: Path) -> None:
    """Put a file's content or a folder's names on the disk, against a loss of power."""
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    except OSError:
        if not path.is_dir():  # not every file system can flush a folder
            raise
    finally:
        os.close(handle)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def digest(content: bytes) -> str:
    """The SHA-256 of `content`, in hexadecimal."""
    import hashlib

    return hashlib.sha256(content).hexdigest()


def marked_name(stem: str, content: bytes, suffix: str) -> str:
    """A name for a copy of `content` that no other content gets."""
    return f"{stem}.{digest(content)[:16]}{suffix}"


def original_name(name: str) -> str:
    """A file's name without the mark of `marked_name`."""
    return re.sub(r"\.[0-9a-f]{16}(?=(\.[^.]*)?$)", "", name)


def bundled(name: str) -> Path:
    """The path of a file that ships with nesy, such as "kb/addition.pl" or "grammars"."""
    package = Path(__file__).parent
    return (package if (package / "kb").is_dir() else package.parent) / name


def cache_folder() -> Path:
    """Where nesy keeps what it can fetch or compute again: `NESY_CACHE`, or the user's cache."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("NESY_CACHE") or user_cache / "nesy").expanduser()
