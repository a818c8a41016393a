"""Weighing slots one at a time, as a running Prolog goal asks for them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from nesy.errors import NesyError
from nesy.inference.calls import Calls
from nesy.inference.goals import NO_HOLES, Goal
from nesy.perception.collation import is_picture
from nesy.perception.models import Model
from nesy.perception.sources import Sources
from nesy.percepts import content, percept_key

Stored = Callable[[Any], Iterable[Any]]
_GROWTH = 5  # times that the batch may quadruple


class Perceiver:
    """Answers for one slot, and reads ahead in the same batch the percepts that look like its own.

    With one network, those are all of the goal's. With several, or for percepts in facts, it is
    not known which will be wanted, so each batch is a few times larger than the last.
    """

    def __init__(self, sources: Sources) -> None:
        self.sources, self.calls = sources, Calls(sources)
        self._read: set[Any] = set()
        self._misses: Counter[Any] = Counter()
        self._scanned: Counter[Any] = Counter()  # of the given percepts, which only grow in number
        self._stored: dict[Any, Iterator[tuple[Any, Any]]] = {}

    def weights(self, slot: list[Any], given: Sequence[Any], stored: Stored) -> list[float]:
        """The log weights of `slot`. The goal's percepts are `given`; facts hold `stored`."""
        [row] = self.calls.rows(NO_HOLES, self.calls.plan([slot]))
        weigher, inputs, (_, key), _ = self.calls.call(row)
        if isinstance(weigher, Model) and key not in self._read and len(inputs) == 1:
            self._read.add(key)
            for value, other in self._ahead(weigher, inputs[0], given, stored):
                self._read.add(other)
                with suppress(NesyError):  # a broken file is an error only once it is wanted
                    ready = weigher.collate.image(value) if is_picture(value) else value
                    self.calls.rows(Goal(NO_HOLES.pattern, [ready], [other]), [(weigher, 0, 0)])
        return self.calls.infer(row)[: len(self.sources[slot[0]].labels)].tolist()

    def _ahead(
        self, model: Model, wanted: Any, given: Sequence[Any], stored: Stored
    ) -> Iterator[tuple[Any, Any]]:
        """The percepts, with their keys, to read together with `wanted`."""
        count = 4 ** min(self._misses[model], _GROWTH) - 1
        self._misses[model] += 1
        kind = model, _kind(wanted)
        most = None if len(self.sources.models) == 1 else count
        own = [*islice(self._alike(wanted, given[self._scanned[kind, id(given)] :]), most)]
        if most is None or len(own) < most:
            self._scanned[kind, id(given)] = len(given)
        yield from own
        rest = self._stored.setdefault(kind, self._alike(wanted, stored(wanted)))
        yield from islice(rest, count)

    def _alike(self, wanted: Any, percepts: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
        kind = _kind(wanted)
        pairs = ((each, percept_key(each)) for each in percepts if _kind(each) == kind)
        return ((each, key) for each, key in pairs if key not in self._read)


def _kind(percept: Any) -> Any:
    value = content(percept)
    return type(value), *(getattr(value, trait, None) for trait in ("shape", "dtype"))
