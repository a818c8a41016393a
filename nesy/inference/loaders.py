"""Examples that come in batches, as from a torch `DataLoader`.

A batch may look like one example with large percepts, so the program and its networks decide: the
first item is read in each way that its shape allows, until one gives examples that they accept.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, islice
from numbers import Real
from typing import Any

from nesy.errors import NesyError
from nesy.inference.calls import Calls
from nesy.inference.circuits import Circuit
from nesy.inference.goals import Example
from nesy.inference.reasoner import Reasoner, job
from nesy.streams import collected, copied

Split = Callable[[Any], list[Any] | None]
"""From a batch to its rows, or to None if it is not laid out that way."""
_TRIED = 4  # rows of the first batch


class Loader:
    """Batches that can be read again and again. Each is given as a list of rows."""

    def __init__(self, source: Iterable[Any], split: Split, size: int) -> None:
        self.source, self._split, self.size = source, split, size

    def __iter__(self) -> Iterator[list[Any]]:
        for number, batch in enumerate(self.source):
            rows = self._split(*copied([batch]))
            if rows is None:
                raise NesyError(f"Batch {number} is not laid out as the first one is.")
            yield rows

    def __len__(self) -> int:
        return self._length

    @cached_property
    def _length(self) -> int:
        try:
            return len(self.source)  # type: ignore[arg-type]
        except TypeError:  # a DataLoader over a stream has the method, but no answer
            return sum(1 for _ in self.source)


def rows_or_loader(reasoner: Reasoner, predicate: str | None, examples: Any) -> Any:
    """`examples` as a `Loader` if its items are batches, and otherwise as rows with positions."""
    if isinstance(examples, Iterator):
        examples = collected(examples)
    indexed = isinstance(examples, Sequence) or not hasattr(examples, "__iter__")
    items = map(examples.__getitem__, range(len(examples))) if indexed else examples
    data = sys.modules.get("torch.utils.data")
    batched = data and isinstance(examples, data.DataLoader) and examples.batch_sampler is not None
    for first in islice(items, 1):
        readings = [(split, rows) for split in _SPLITS if (rows := split(first))]
        if readings and (batched or not _accepted(reasoner, predicate, [first])):
            accepted = (each for each in readings if _accepted(reasoner, predicate, each[1]))
            if found := next(accepted, readings[0] if batched else None):
                return Loader(examples, found[0], len(found[1]))
    return examples if hasattr(examples, "__getitem__") else collected(examples)


def as_rows(reasoner: Reasoner, predicate: str | None, examples: Any) -> Any:
    """`examples`, one by one even if they come in batches."""
    found = rows_or_loader(reasoner, predicate, examples)
    return list(chain.from_iterable(found)) if isinstance(found, Loader) else found


def _accepted(reasoner: Reasoner, predicate: str | None, rows: list[Any]) -> bool:
    """Whether one of the first `rows` can hold, and the networks can read its percepts."""
    try:
        goals = reasoner.reader().goals(predicate, rows[:_TRIED])
        circuits = reasoner.compiler.compile_all(map(job, goals), training=True)
        for goal in goals:
            circuit = circuits[job(goal)]
            if not isinstance(circuit, Circuit) or goal.target < 1:
                return True
            if circuit.answers:
                calls = Calls(reasoner.sources)
                slots = calls.rows(goal, calls.plan(circuit.slots))
                if not any(map(_unfitted, reasoner.sources.models)):
                    calls.infer(slots)
                return True
    except NesyError:
        pass
    return False


def _unfitted(model: Any) -> bool:
    return hasattr(model.network, "fit") and not hasattr(model.network, "classes_")


def _of_rows(batch: Any) -> list[Any] | None:
    listed = isinstance(batch, list | tuple)
    return (
        [*batch] if listed and all(isinstance(r, Example | list | tuple) for r in batch) else None
    )


def _of_columns(batch: Any, values: Callable[[Any], list[Any] | None]) -> list[Any] | None:
    columns = [*map(values, batch if isinstance(batch, list | tuple) else [batch])]
    if None in columns or len({len(column or ()) for column in columns}) != 1:
        return None
    return list(zip(*columns, strict=True))


def _collated(column: Any) -> list[Any] | None:
    """As torch collates: a list argument has become a list of columns, one for each place."""
    if isinstance(column, list | tuple) and column and all(map(_has_items, column)):
        rows = _of_columns(column, _collated)
        return rows and [list(row) for row in rows]
    numbers = isinstance(column, list | tuple) and any(isinstance(x, Real) for x in column)
    return None if numbers else _stacked(column, 0)  # torch would have made a tensor of numbers


def _stacked(column: Any, depth: int) -> list[Any] | None:
    """One item for each row. So many further axes of each are lists."""
    if not _has_items(column):
        return None
    items = column.tolist() if getattr(column, "ndim", 0) == 1 else list(column)
    return [_stacked(item, depth - 1) or item for item in items] if depth else items


def _has_items(value: Any) -> bool:
    return isinstance(value, list | tuple) or bool(getattr(value, "ndim", 0))


_SPLITS: list[Split] = [
    partial(_of_columns, values=_collated),
    _of_rows,
    *(partial(_of_columns, values=partial(_stacked, depth=depth)) for depth in range(3)),
]
