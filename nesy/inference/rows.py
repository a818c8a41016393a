"""The batches that a layer is given, one for each argument, as rows of arguments.

A tensor or an array has a percept in each row, or at some *depth* lists of them. A list of tensors
is a list argument, any other list is a batch, and anything else holds for every row.
"""

import itertools
from collections.abc import Sequence
from typing import Any

from nesy.errors import NesyError
from nesy.terms import subterms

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
    """The first `size` rows."""

    def split(array: Any, depth: int) -> list[Any]:
        return [split(each, depth - 1) for each in array] if depth else [*array]

    def column(batch: Any, depth: int) -> list[Any]:
        if getattr(batch, "ndim", 0):
            return split(batch[:size], depth)
        if _arrays(batch):
            parts = [column(each, depth) if _arrays(each) else [each] * size for each in batch]
            return [*map(list, zip(*parts, strict=True))]
        return [*batch[:size]] if _is_batch(batch) else [batch] * size

    return [*zip(*map(column, batches, depths), strict=True)] if batches else [()]


def _is_batch(value: Any) -> bool:
    return bool(getattr(value, "ndim", 0)) or isinstance(value, list | tuple | range)


def _arrays(batch: Any) -> list[Any]:
    return (
        [part for part in subterms(batch) if getattr(part, "ndim", 0)] if _is_batch(batch) else []
    )
