"""How well a rule explains examples that are read with doubt.

On the likeliest readings alone, the best rule is one that spells out the networks' confusions. The
probability of each example over all its readings allows for those, once three things are fitted:
how sure the networks ought to be, how many examples are mislabelled, and how much more often
positives were collected than they occur. Without the last, a confusion of one in ten looks like a
clause wherever the examples are balanced and the rule is rarely true.
"""

import numpy as np
from scipy.special import expit, log_softmax, logit

from nesy.inference.calls import Calls
from nesy.inference.circuits import Layers
from nesy.inference.goals import Example
from nesy.inference.reasoner import Reasoner, placed
from nesy.perception.sources import IMPOSSIBLE, Source

_TEMPERATURES = np.geomspace(0.5, 8, 9)
_LOG_ODDS = np.linspace(-5, 5, 21, dtype=np.float32)[:, None]
_NOISES = np.array([0.001, 0.01, 0.03, 0.1, 0.2], dtype=np.float32)[:, None, None]


class Likelihood:
    """Of true and false `examples`, for as long as the networks do not change."""

    def __init__(self, reasoner: Reasoner, examples: list[Example]) -> None:
        self._reasoner, self._examples = reasoner, examples
        self._calls = Calls(reasoner.sources)
        self._signs = np.array([1 if each.target else -1 for each in examples], dtype=np.float32)

    def loss(self) -> float:
        """The negative log likelihood under the program as it is now, at the best calibration."""
        reasoner, calls = self._reasoner, self._calls
        goals = reasoner.reader().goals(None, self._examples)
        circuits = reasoner.circuits(goals, calls)
        rows = [row for own in placed(calls, goals, circuits) for row in own]
        weights, layers = calls.infer(rows), Layers(circuits, calls.width)
        neural = np.array([not isinstance(calls.call(row).weigher, Source) for row in rows], bool)
        doubted = neural[:, None] & (weights > IMPOSSIBLE / 2)

        def at(temperature: float) -> float:
            tempered = np.where(doubted, log_softmax(weights / temperature, axis=1), weights)
            odds = logit(np.exp(layers.totals(tempered)).clip(0, 1)).astype(np.float32)
            right = expit(self._signs * (odds + _LOG_ODDS))  # [log odds, examples]
            return float(-np.log(_NOISES + (1 - 2 * _NOISES) * right).sum(2).max())

        return min(map(at, _TEMPERATURES))
