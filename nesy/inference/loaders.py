"""Examples that come in batches, as from a torch `DataLoader`.

A batch may look like one example with large percepts, so the program and its networks decide: the
first item is read in each way that its shape allows, until one gives examples that they accept.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sized
from functools import cached_property
from itertools import chain, islice
from typing import Any

from nesy.errors import NesyError
from nesy.inference.calls import Calls
from nesy.inference.circuits import Circuit
from nesy.inference.reasoner import Reasoner, job
from nesy.inference.rows import DEEPER, LAYOUTS, Layout
from nesy.streams import collected, copied

_TORCH = "torch.utils.data"
_TRIED = 4  # rows of the first batch


class Loader:
    """Batches that can be read again and again. Each is given as a list of rows."""

    def __init__(self, source: Iterable[Any], layout: Layout, size: int) -> None:
        self.source, self._layout, self.size = source, layout, size

    def __iter__(self) -> Iterator[list[Any]]:
        for number, batch in enumerate(self.source):
            rows = self._layout(*copied([batch]))
            if rows is None:
                raise NesyError(f"Batch {number} is not laid out as the first one is.")
            yield rows

    def __len__(self) -> int:
        return self._length

    @cached_property
    def _length(self) -> int:
        """A stream's own length is a guess, as each of its workers may end on a short batch."""
        streamed = _is(getattr(self.source, "dataset", None), "IterableDataset")
        if isinstance(self.source, Sized) and not streamed:
            return len(self.source)
        return sum(1 for _ in self.source)

    @property
    def sampler(self) -> Any:
        return getattr(self.source, "sampler", None)

    def set_epoch(self, number: int) -> None:
        if hasattr(self.sampler, "set_epoch"):
            self.sampler.set_epoch(number)


def rows_or_loader(reasoner: Reasoner, predicate: str | None, examples: Any) -> Any:
    """`examples` as a `Loader` if its items are batches, and otherwise as rows with positions."""
    if isinstance(examples, Iterator):
        examples = collected(examples)
    indexed = hasattr(examples, "__getitem__") and isinstance(examples, Sized)
    indexed &= not _is(examples, "IterableDataset")
    items = map(examples.__getitem__, range(len(examples))) if indexed else iter(examples)
    peeked = [*islice(items, 1)]
    if peeked and (found := _reading(reasoner, predicate, examples, *peeked)):
        return Loader(examples, found[0], len(found[1]))
    return examples if indexed else collected(chain(peeked, items))


def _reading(
    reasoner: Reasoner, predicate: str | None, source: Any, first: Any
) -> tuple[Layout, list[Any]] | None:
    """The layout of the `first` item of `source`, and its rows. None if it is one example."""
    batched = _is(source, "DataLoader") and source.batch_sampler is not None
    if batched and isinstance(first, Mapping):
        raise NesyError(
            "A batch is a dict, which does not say which argument each column is. Let the data set "
            "or collate_fn give a tuple, in the order of the arguments."
        )
    readings = [(layout, rows) for layout in LAYOUTS if (rows := layout(first))]
    if not readings or (not batched and _accepted(reasoner, predicate, [first])):
        return None
    if batched and not _is(source.dataset, "IterableDataset"):  # another size tells the axes apart
        size = len(readings[0][1]) + 1
        other = source.collate_fn([source.dataset[0]] * size)
        readings = [each for each in readings if len(each[0](other) or ()) == size] or readings
    found: list[tuple[tuple[Layout, list[Any]], Any]] = []
    for layout, rows in readings:
        if not (found and layout in DEEPER) and (goal := _accepted(reasoner, predicate, rows)):
            found.append(((layout, rows), goal))
    collating = batched and source.collate_fn is sys.modules[_TORCH].default_collate
    if not collating and any(goal != found[0][1] for _, goal in found):
        raise NesyError(
            "The first batch can be read in two ways, as it has as many examples as one of its "
            "lists has items. Choose another batch size, or give lists of nesy.Example."
        )
    return found[0][0] if found else readings[0] if batched else None


def _is(value: Any, kind: str) -> bool:
    """Whether `value` is of that class of torch's, which is not imported for the asking."""
    return _TORCH in sys.modules and isinstance(value, getattr(sys.modules[_TORCH], kind))


def as_rows(reasoner: Reasoner, predicate: str | None, examples: Any) -> Any:
    """`examples`, one by one even if they come in batches."""
    found = rows_or_loader(reasoner, predicate, examples)
    return list(chain.from_iterable(found)) if isinstance(found, Loader) else found


def _accepted(reasoner: Reasoner, predicate: str | None, rows: list[Any]) -> Any:
    """What tells the first `rows` from others, if one can hold and the networks can read it."""
    try:
        goals = reasoner.reader().goals(predicate, rows[:_TRIED])
        circuits = reasoner.compiler.compile_all(map(job, goals), training=True)
        told = [(goal.pattern, goal.keys) for goal in goals]
        for goal in goals:
            circuit = circuits[job(goal)]
            if not isinstance(circuit, Circuit) or goal.target < 1:
                return told
            if circuit.answers:
                calls = Calls(reasoner.sources)
                slots = calls.rows(goal, calls.plan(circuit.slots))
                if not any(map(_unfitted, reasoner.sources.models)):
                    calls.infer(slots)
                return told
    except NesyError:
        pass
    return None


def _unfitted(model: Any) -> bool:
    return hasattr(model.network, "fit") and not hasattr(model.network, "classes_")
