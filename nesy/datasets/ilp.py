"""Rule-learning tasks from Popper (Andrew Cropper, Rolf Morel, Céline Hocquette and colleagues),
and from Aleph."""

import hashlib
import tarfile
from pathlib import Path

from nesy.datasets.sources import data_file
from nesy.errors import LoadError, suggestion
from nesy.files import cache_folder, replacing

HOME = (
    "https://github.com/logic-and-learning-lab/Popper (examples/), packed with one folder a task "
    "and the held-out examples in test.pl,"
)


def ilp_task(name: str, archive: str = "tasks") -> Path:
    """The folder of a task such as "trains1": bk.pl, bias.pl, exs.pl and, if split, test.pl.

    The `archive` "recursive" has those that need recursion or an invented predicate.
    """
    folder = _unpacked(archive)
    tasks = {path.parent.name: path.parent for path in folder.rglob("bias.pl")}
    if name not in tasks:
        hint = suggestion(name, tasks) or f" Choose from {', '.join(sorted(tasks))}."
        raise LoadError(f"There is no rule-learning task {name!r}.{hint}")
    return tasks[name]


def aleph_examples() -> Path:
    """The folder of Ashwin Srinivasan's examples for Aleph, and of mutagenesis, a folder each."""
    return _unpacked("aleph", "https://github.com/friguzzi/aleph, with SML-Bench's mutagenesis,")


def _unpacked(name: str, home: str = HOME) -> Path:
    archive = data_file(f"ilp/{name}.tar.gz", home=home)
    folder = cache_folder() / "ilp" / hashlib.sha256(archive.read_bytes()).hexdigest()[:16]
    if folder.is_dir():
        return folder
    try:
        with replacing(folder) as draft, tarfile.open(archive) as tar:
            tar.extractall(draft, filter="data")
    except (OSError, EOFError, tarfile.TarError) as error:
        if not folder.is_dir():  # otherwise another process unpacked it first
            raise LoadError(f"Cannot unpack {archive} into {folder}: {error}.") from None
    return folder
