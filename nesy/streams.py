"""Reading rows from a generator or a data set, which may hand out one buffer again and again."""

import copy
from collections.abc import Callable, Hashable
from pathlib import Path, PurePath
from typing import Any

from nesy.errors import NesyError
from nesy.memory import gc_paused
from nesy.percepts import Percept, digest, identity, names_image, snapshot, unchanged
from nesy.terms import Term


@gc_paused()
def collected(rows: Any, *, copied: bool = False) -> list[Any]:
    """`rows` as a list in which each percept is as it was when its row was yielded.

    Percepts in memory that was overwritten become copies, and the others stay the caller's own
    objects. If more rows are to be read later, all must be `copied`, except those in facts.
    """
    if isinstance(rows, list | tuple) or hasattr(rows, "ndim"):
        return list(rows)
    if hasattr(rows, "__len__") and not hasattr(rows, "__iter__"):
        rows = map(rows.__getitem__, range(len(rows)))
    stream = _Stream()
    held = [_mapped(row, stream.hold) for row in rows]
    stream.reused |= {key for key, last in stream.latest.items() if not last.intact()}

    def release(part: Any) -> Any:
        if type(part) is not _Held:
            return part
        if part.key in stream.reused or (copied and not Percept.keyed(part.key)):
            return part.copy
        return part.value

    return [_mapped(row, release) for row in held]


class _Held:
    """A percept, beside a copy of what it held when it was yielded."""

    __slots__ = ("copy", "key", "value")

    def __init__(self, value: Any, key: Hashable, copy: Any) -> None:
        self.value, self.key, self.copy = value, key, copy

    def intact(self) -> bool:
        return unchanged(self.value, self.copy)


class _Stream:
    """What has been yielded so far."""

    def __init__(self) -> None:
        self.latest: dict[Hashable, _Held] = {}
        self.reused: set[Hashable] = set()
        self._files: dict[Path, bytes | None] = {}

    def hold(self, value: Any) -> Any:
        if not getattr(value, "ndim", 1):  # a label, which may sit in a buffer too
            return value.item() if hasattr(value, "item") else value
        if isinstance(value, PurePath) or names_image(value):
            self._check_file(Path(value).absolute())
            return value
        key = identity(value)
        if last := self.latest.get(key):
            if last.intact():
                return last
            self.reused.add(key)
        if (copy := snapshot(value)) is None:
            return value
        self.latest[key] = _Held(value, key, copy)
        return self.latest[key]

    def _check_file(self, path: Path) -> None:
        content = digest(path)
        if self._files.setdefault(path, content) != content:
            raise NesyError(
                f"{path} was overwritten between two rows, and a file is read only when a network "
                "needs it. Give each percept a file of its own, or give the image itself."
            )


def _mapped(value: Any, replace: Callable[[Any], Any]) -> Any:
    """A copy of a row, a term or a `nesy.Example`, in which `replace` has mapped the leaves."""
    if type(value) is int or type(value) is float:
        return value
    if isinstance(value, list | tuple):
        items = [_mapped(item, replace) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, Term):
        return Term(value.name, *_mapped(value.args, replace))
    if isinstance(getattr(value, "bindings", None), dict):
        example = copy.copy(value)
        example.bindings = {name: _mapped(x, replace) for name, x in value.bindings.items()}
        example.facts = _mapped(value.facts, replace)
        return example
    return replace(value)
