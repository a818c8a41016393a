"""Batches, with a column for each argument, as rows of arguments.

A tensor or an array has a percept in each row, or at some *depth* lists of them. A list of tensors
is a list argument, with a column for each element. A layer also takes any other list as a column,
and anything else as holding for every row. A loader's batch has one of the `LAYOUTS`.
"""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from typing import Any

from nesy.errors import NesyError
from nesy.inference.goals import Example
from nesy.terms import subterms

Layout = Callable[[Any], list[Any] | None]
"""From a batch to its rows, or to None if it is not laid out that way."""

_DEEPEST = 2  # lists within lists, as of a board


def batch_size(batches: Sequence[Any]) -> int:
    """The number of rows, which is 1 if no argument is a batch."""
    parts = [part for batch in batches for part in _arrays(batch) or [batch] if _is_batch(part)]
    sizes = list(dict.fromkeys(map(len, parts)))
    if len(sizes) > 1:
        raise NesyError(
            f"The batches have different sizes, {sizes[0]} and {sizes[1]}. A list of tensors is a "
            "list argument, with a batch for each element; stack tensors that form one batch."
        )
    return sizes[0] if sizes else 1


def depths(batches: Sequence[Any]) -> list[tuple[int, ...]]:
    """Each way to give the arguments depths, the shallowest first. Only integers stand alone."""

    def deepest(array: Any) -> int:
        return int(array.ndim) - (1 if str(array.dtype).endswith(("int32", "int64")) else 2)

    most = (min([_DEEPEST, *map(deepest, _arrays(batch) or [])]) for batch in batches)
    ranges = (range(max(n, 0) * bool(_arrays(b)) + 1) for n, b in zip(most, batches, strict=True))
    return sorted(itertools.product(*ranges), key=lambda each: (max(each, default=0), sum(each)))


def rows(batches: Sequence[Any], depths: Sequence[int], size: int) -> list[tuple[Any, ...]]:
    """The first `size` rows of a layer's arguments."""

    def column(batch: Any, depth: int) -> list[Any] | None:
        def element(part: Any) -> list[Any] | None:
            return _stacked(part[:size], depth) if getattr(part, "ndim", 0) else [part] * size

        if _is_batch(batch) and not _arrays(batch):
            return [*batch[:size]]
        return _collated(batch, lambda part: bool(_arrays(part)), element)

    return _zipped([*map(column, batches, depths)]) or [()]


def _collated(column: Any, is_argument: Callable[[Any], bool], split: Layout) -> list[Any] | None:
    """One item for each row. A list that `is_argument` has a column for each of its elements."""
    if not (isinstance(column, list | tuple) and is_argument(column)):
        return split(column)
    found = _zipped([_collated(each, is_argument, split) for each in column])
    return found and [list(row) for row in found]


def _stacked(column: Any, depth: int) -> list[Any] | None:
    """One item for each row. So many further axes of each are lists."""
    if not _is_batch(column):
        return None
    items = column.tolist() if getattr(column, "ndim", 0) == 1 else list(column)
    return [_stacked(item, depth - 1) or item for item in items] if depth else items


def _zipped(columns: list[Any]) -> list[Any] | None:
    even = None not in columns and len({*map(len, columns)}) == 1
    return list(zip(*columns, strict=True)) if even else None


def _of_rows(batch: Any) -> list[Any] | None:
    listed = isinstance(batch, list | tuple)
    return (
        [*batch] if listed and all(isinstance(r, Example | list | tuple) for r in batch) else None
    )


def _of_columns(batch: Any, split: Layout) -> list[Any] | None:
    return _zipped([*map(split, batch if isinstance(batch, list | tuple) else [batch])])


def _as_torch_collates(column: Any) -> list[Any] | None:
    def split(part: Any) -> list[Any] | None:
        numbers = isinstance(part, list | tuple) and any(isinstance(x, Real) for x in part)
        return None if numbers else _stacked(part, 0)  # torch would have made a tensor of numbers

    return _collated(column, lambda part: bool(part) and all(map(_is_batch, part)), split)


def _is_batch(value: Any) -> bool:
    return bool(getattr(value, "ndim", 0)) or isinstance(value, list | tuple | range)


def _arrays(batch: Any) -> list[Any]:
    return (
        [part for part in subterms(batch) if getattr(part, "ndim", 0)] if _is_batch(batch) else []
    )


_STACKED = [partial(_of_columns, split=partial(_stacked, depth=n)) for n in range(_DEEPEST + 1)]
DEEPER = _STACKED[1:]
LAYOUTS: list[Layout] = [partial(_of_columns, split=_as_torch_collates), _of_rows, *_STACKED]
