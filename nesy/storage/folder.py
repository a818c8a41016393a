"""Writing a model's folder so that a kill at any moment leaves the old model or the new one.

A new folder is written beside its target and renamed into place. In an existing one, the new
files join the old, the manifest is replaced, and the old files go. A journal lists the files of
both until then, so that the next save can clear up. No other file is ever deleted.
"""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nesy.errors import LoadError, NesyError
from nesy.files import PathLike, flush, replacing
from nesy.storage.manifest import MANIFEST, Contents, inside, read_manifest

_JOURNAL, _DRAFT = ".nesy-journal", ".nesy-draft"


def is_model(path: PathLike) -> bool:
    """Whether `path` is a folder with a manifest. Opening it says whether that is sound."""
    return os.path.isfile(Path(path, MANIFEST))  # noqa: PTH113 (Path raises on long text)


def check_target(folder: PathLike) -> None:
    """Refuse a place where a model cannot be saved. It is cheap, so call it before training."""
    with _saving(folder):
        target = Path(folder).resolve()
        nearest = next(path for path in (target, *target.parents) if path.exists())
        if not nearest.is_dir():
            raise NesyError(
                f"Cannot save to {folder}: {nearest} is a file, and a model is a folder."
            )
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise NesyError(f"Cannot save to {folder}: {nearest} is not writable.")
        if target.exists():
            with locked(target, fcntl.LOCK_SH):
                _old_files(target)


def write(folder: PathLike, contents: Contents) -> None:
    """Make `contents` the model in `folder`."""
    with _saving(folder):
        target = Path(folder).resolve()
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            with locked(target.parent, fcntl.LOCK_EX):
                if not target.exists():
                    beside = target.with_name(f".{target.name[:60]}{_DRAFT}")
                    with replacing(target, beside) as draft:
                        draft.mkdir()
                        _replace_model(draft, contents)
                    flush(target.parent)
                    return
        with locked(target, fcntl.LOCK_EX):
            _replace_model(target, contents)


@contextmanager
def locked(folder: Path, kind: int = fcntl.LOCK_SH) -> Iterator[None]:
    """Keep other processes from saving in `folder`. The lock ends with its process."""
    try:
        handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise LoadError(f"Cannot open {folder}: {error.strerror}.") from None
    try:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(handle, kind)
        yield
    finally:
        os.close(handle)


def _replace_model(folder: Path, contents: Contents) -> None:
    manifest = contents.manifest_bytes()
    names = _old_files(folder) | contents.files.keys()
    paths = {name: inside(folder, name) for name in names}
    _put(folder, folder / _JOURNAL, json.dumps(sorted(names)).encode())
    for name, content in contents.files.items():
        if not (paths[name].is_file() and paths[name].read_bytes() == content):
            _put(folder, paths[name], content)
    for holder in {folder / parent for name in contents.files for parent in Path(name).parents}:
        flush(holder)
    _put(folder, folder / MANIFEST, manifest)
    flush(folder)
    for name in names - contents.files.keys():
        paths[name].unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # it still holds something
                (folder / parent).rmdir()
    (folder / _JOURNAL).unlink()


def _old_files(folder: Path) -> set[str]:
    """The files of the model in `folder`, and those that a killed save left."""
    journal = folder / _JOURNAL
    names = set(json.loads(journal.read_bytes())) if journal.exists() else set()
    if (folder / MANIFEST).exists():
        try:
            return names | read_manifest(folder)["files"].keys()
        except LoadError as error:
            raise NesyError(f"Saving replaces only a model that nesy can read. {error}") from None
    if not journal.exists() and any(path.name != _DRAFT for path in folder.iterdir()):
        raise NesyError(
            f"{folder} holds files and is not a saved model, so it is left as it is. "
            "Name a new folder, an empty one or a model."
        )
    return names


def _put(folder: Path, path: Path, content: bytes) -> None:
    with replacing(path, folder / _DRAFT) as draft:
        draft.write_bytes(content)


@contextmanager
def _saving(folder: PathLike) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise NesyError(f"Cannot save to {folder}: {getattr(error, 'strerror', error)}.") from None
