"""Reading rows from a generator or a data set, which may hand out one buffer again and again."""

import copy
import sys
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from nesy.errors import NesyError
from nesy.memory import gc_paused
from nesy.percepts import Percept, digest, file_version, identity, names_image, snapshot, unchanged
from nesy.terms import Term, substitute


@gc_paused()
def collected(rows: Any) -> list[Any]:
    """`rows` as a list in which each percept is as it was when its row was yielded.

    Percepts in memory that was overwritten become copies, and the others stay the caller's own.
    """
    if isinstance(rows, list | tuple) or hasattr(rows, "ndim"):
        return list(rows)
    if hasattr(rows, "__len__") and not hasattr(rows, "__iter__"):
        rows = map(rows.__getitem__, range(len(rows)))
    stream = _Stream()
    held = [_mapped(row, stream.hold) for row in rows]
    stream.reused |= {key for key, last in stream.latest.items() if not last.intact()}

    def release(part: Any) -> Any:
        if type(part) is _File:  # its name is relative to the working folder of its row
            moved = part.path != Path(part.given).absolute()
            return type(part.given)(part.path) if moved else part.given
        if type(part) is not _Held:
            return part
        return part.copy if part.key in stream.reused else part.value

    return [_mapped(row, release) for row in held]


def may_overwrite(rows: Any) -> bool:
    """Whether reading one of `rows` can change another. It cannot if they only lie in memory."""
    data = sys.modules.get("torch.utils.data")
    if data and type(rows) is data.Subset:
        return may_overwrite(rows.dataset)
    return not (isinstance(rows, list | tuple) or (data and type(rows) is data.TensorDataset))


def copied(rows: Iterable[Any]) -> list[Any]:
    """`rows` with a copy for each percept, as more rows will be read while these are in use.

    A percept that a fact holds must stay that percept, and keeps a copy by itself.
    """
    stream, found = _Stream(), []
    copies: dict[Hashable, Any] = {}  # of one row, in which a percept may stand twice

    def own(value: Any) -> Any:
        if (copy := _copy(value)) is None:
            if _names_file(value):
                stream.check_file(Path(value).absolute())
            return value
        key = identity(value)
        return Percept.keyed(key) or copies.setdefault(key, copy)

    for row in rows:
        found.append(_mapped(row, own))
        copies.clear()
    return found


@dataclass(slots=True)
class _Held:
    """A percept, beside a copy of what it held when it was yielded."""

    value: Any
    key: Hashable
    copy: Any

    def intact(self) -> bool:
        return unchanged(self.value, self.copy)


@dataclass(slots=True)
class _File:
    given: Any
    path: Path


class _Stream:
    """What has been yielded so far."""

    def __init__(self) -> None:
        self.latest: dict[Hashable, _Held] = {}
        self.reused: set[Hashable] = set()
        self._files: dict[Path, tuple[Any, bytes | None]] = {}

    def hold(self, value: Any) -> Any:
        if _names_file(value):
            self.check_file(path := Path(value).absolute())
            return _File(value, path)
        key = identity(value)
        if last := self.latest.get(key):
            if last.intact():
                return last
            self.reused.add(key)
        if (copy := _copy(value)) is None:
            return value
        self.latest[key] = _Held(value, key, copy)
        return self.latest[key]

    def check_file(self, path: Path) -> None:
        version = file_version(path)
        if path not in self._files:
            # A file's times are coarse, so one just written could change again and not show it.
            recent = version and time.time_ns() - version[-1] < 2e9
            self._files[path] = version, digest(path) if recent else None
            return
        first, content = self._files[path]
        if digest(path) != content if content else version != first:
            raise NesyError(
                f"{path} was overwritten between two rows, and a file is read only when a network "
                "needs it. Give each percept a file of its own, or give the image itself."
            )


def _copy(value: Any) -> Any:
    """Between two rows, even a tensor that takes gradients is a buffer. They pass the copy."""
    return value.clone() if getattr(value, "requires_grad", False) else snapshot(value)


def _names_file(value: Any) -> bool:
    return isinstance(value, PurePath) or names_image(value)


def _mapped(value: Any, replace: Callable[[Any], Any]) -> Any:
    """A copy of a row, a term or a `nesy.Example`, in which `replace` has mapped the leaves."""
    if type(value) is int or type(value) is float:
        return value
    if (ndim := getattr(value, "ndim", None)) is not None and hasattr(value, "item"):
        return replace(value) if ndim else value.item()  # a label may sit in a buffer too
    if isinstance(value, list | tuple):
        items = [_mapped(item, replace) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if type(value) is dict:
        return {key: _mapped(item, replace) for key, item in value.items()}
    if isinstance(value, Term):
        return substitute(value, lambda leaf: _mapped(leaf, replace))
    if isinstance(getattr(value, "bindings", None), dict):
        example = copy.copy(value)
        example.bindings, example.facts = _mapped((value.bindings, value.facts), replace)
        return example
    return replace(value)
