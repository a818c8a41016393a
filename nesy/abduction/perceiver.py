"""Weighing slots one at a time, as a running Prolog goal asks for them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from nesy.abduction.calls import Calls
from nesy.abduction.goals import Goal, Pattern
from nesy.perception.sources import Sources
from nesy.percepts import Percept, identity

_NO_HOLES = Goal(Pattern("true", ()), [], [])


class Perceiver:
    """Answers for one slot, and reads ahead in the same batch the percepts that look like its own.

    With one network, those are all of the goal's. With several, or for percepts in facts, it is
    not known which will be wanted, so each batch is a few times larger than the last.
    """

    def __init__(self, sources: Sources) -> None:
        self.sources, self.calls = sources, Calls(sources)
        self._read: set[Any] = set()
        self._misses: Counter[Any] = Counter()

    def weights(
        self, slot: list[Any], given: Iterable[Any], stored: Iterable[Any], goal: Goal = _NO_HOLES
    ) -> list[float]:
        """The log weights of `slot`. The goal's percepts are `given`; facts hold `stored`."""
        plan = self.calls.plan([slot])
        [row] = self.calls.rows(goal, plan)
        weigher, inputs, (_, key), _ = self.calls.call(row)
        if key not in self._read and len(inputs) == 1:
            self._read.add(key)
            ahead = 4 ** self._misses[weigher] - 1
            self._misses[weigher] += 1
            own = None if len(self.sources.models) == 1 else ahead
            chosen = [*islice(self._alike(inputs[0], given), own)]
            chosen += islice(self._alike(inputs[0], stored), ahead)
            for value, key in chosen:
                self._read.add(key)
                self.calls.rows(Goal(goal.pattern, [value], [key]), [(weigher, 0, 0)])
        return self.calls.infer(row)[: len(self.sources[slot[0]].labels)].tolist()

    def _alike(self, model: Any, percepts: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
        kind = _kind(model)
        pairs = (
            (each, each.key if isinstance(each, Percept) else identity(each))
            for each in percepts
            if _kind(each) == kind
        )
        return ((each, key) for each, key in pairs if key not in self._read)


def _kind(percept: Any) -> Any:
    value = percept.value if isinstance(percept, Percept) else percept
    return type(value), *(getattr(value, trait, None) for trait in ("shape", "dtype"))
