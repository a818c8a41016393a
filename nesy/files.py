"""Reading and writing users' files, and finding the ones that ship with nesy."""

import os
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
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.draft")
    try:
        if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
            target.write_text(text, encoding="utf-8", newline="")
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8", newline="")
        draft.replace(target)
    except OSError as error:
        raise NesyError(f"Cannot write {path}: {error.strerror}.") from None


def bundled(name: str) -> Path:
    """The path of a file that ships with nesy, such as "kb/addition.pl" or "grammars"."""
    package = Path(__file__).parent
    return (package if (package / "kb").is_dir() else package.parent) / name


def cache_folder() -> Path:
    """Where nesy keeps what it can fetch or compute again: `NESY_CACHE`, or the user's cache."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("NESY_CACHE") or user_cache / "nesy").expanduser()
