"""Scoring training examples with the trained networks, for the report.

A *view* is a neural predicate, or one index of it. A *card* is one call, as a page shows it.
"""

import math
import time
import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from nesy.errors import NesyError
from nesy.inference.calls import Call, Calls, Plan
from nesy.inference.goals import Goal
from nesy.inference.reasoner import Reasoner
from nesy.inference.results import ApproximationWarning
from nesy.perception.models import Model
from nesy.perception.previews import EXCERPT, caption
from nesy.perception.sources import Source
from nesy.percepts import Percept, is_percept, names_image
from nesy.prolog import write
from nesy.terms import Var, substitute, subterms

_WORST, _CARDS_AN_EXAMPLE = 20, 8
_VIEWS, _CARDS, _CARDS_A_LABEL = 12, 240, 8
_POINTS, _DIMENSIONS = 600, 8


@dataclass
class _Prediction:
    """One slot of an example, with its likeliest label."""

    source: Source
    index: int
    call: Call
    label: int
    probability: float

    def card(self) -> dict[str, Any]:
        parts = [part for part in subterms(list(self.call.inputs)) if _is_percept(part)]
        percept = Percept(parts[0]) if parts else None
        return {
            "caption": caption(percept) if percept else _text(list(self.call.inputs))[:EXCERPT],
            "png": percept,
            "label": _label(self.source.labels[self.label]),
            "probability": round(self.probability, 4),
        }


class _RecordedCalls(Calls):
    """Runs calls as usual, and notes the slots of each goal."""

    def __init__(self, reasoner: Reasoner, goals: list[Goal]) -> None:
        super().__init__(reasoner.sources)
        self._plans: dict[int, tuple[Plan, list[list[Any]]]] = {}
        self._slots: dict[int, list[tuple[str, int, int]]] = {}
        reasoner.first_answers(goals, self)

    def plan(self, slots: Iterable[list[Any]]) -> Plan:
        slots = list(slots)
        plan = super().plan(slots)
        self._plans[id(plan)] = plan, slots
        return plan

    def rows(self, goal: Goal, plan: Plan) -> list[int]:
        rows = super().rows(goal, plan)
        found = zip(self._plans[id(plan)][1], plan, rows, strict=True)
        self._slots[id(goal)] = [(slot[0], step[2], row) for slot, step, row in found]
        return rows

    def predictions(self, goal: Goal) -> Iterator[_Prediction]:
        for name, index, row in self._slots[id(goal)]:
            if self.sources[name].weights is None:
                weights = self.infer(row)
                label, probability = int(weights.argmax()), math.exp(weights.max())
                yield _Prediction(self.sources[name], index, self.call(row), label, probability)


def score_examples(
    reasoner: Reasoner, predicate: str | None, examples: Any, seconds: float
) -> dict[str, Any]:
    """Score as many examples as `seconds` allow, in random order, and choose some to show."""
    examples = examples if hasattr(examples, "__len__") else list(examples)
    order = np.random.default_rng(0).choice(len(examples), min(len(examples), 10**6), replace=False)
    worst: list[tuple[float, int, Goal]] = []
    shown: list[Goal] = []
    checked = consistent = percepts = 0
    with torch.random.fork_rng(devices=[]), warnings.catch_warnings():
        warnings.simplefilter("ignore", ApproximationWarning)
        for positions in _timed_chunks(order.tolist(), seconds):
            rows = (examples[at] for at in positions)  # a data set may reuse its buffer
            goals = reasoner.reader().goals(predicate, rows, positions=positions)
            scores = reasoner.evaluate(goals, likelihood=True)
            checked, consistent = checked + len(goals), consistent + sum(scores.correct)
            worst += [
                (scores.log_likelihoods[n], positions[n], goals[n]) for n in scores.worst(_WORST)
            ]
            for goal in goals:
                if percepts < _POINTS:
                    shown.append(goal)
                    percepts += max(len(goal.percepts), 1)
        worst = sorted(worst, key=lambda found: found[:2])[:_WORST]
        calls = _RecordedCalls(reasoner, [*shown, *(goal for _, _, goal in worst)])
        return {
            "examples": len(examples),
            "checked": checked,
            "consistent": consistent,
            "worst": [_example(calls, *found) for found in worst],
            "views": _views([each for goal in shown for each in calls.predictions(goal)]),
        }


def _timed_chunks(order: list[int], seconds: float) -> Iterator[list[int]]:
    """Parts of `order`, each as large as the time left seems to allow."""
    yield order[:4]  # these may have to compile the goal, which says nothing of the rest
    started, done, size = time.monotonic(), 4, 12
    while size > 0 and done < len(order):
        yield order[done : done + size]
        done += size
        spent = max(time.monotonic() - started, 1e-6)
        size = min(3 * done, 4096, int((done - 4) * (seconds - spent) / spent))


def _example(
    calls: _RecordedCalls, log_likelihood: float, position: int, goal: Goal
) -> dict[str, Any]:
    seen = [
        each for _, each in zip(range(_CARDS_AN_EXAMPLE), calls.predictions(goal), strict=False)
    ]
    return {
        "position": position,
        "goal": _text(goal.fill(goal.pattern.term))[: 3 * EXCERPT],
        "target": float(goal.target),
        "log_likelihood": float(log_likelihood),
        "seen": [each.card() for each in seen],
    }


def _views(predictions: list[_Prediction]) -> list[dict[str, Any]]:
    groups: dict[tuple[int, str], dict[Hashable, _Prediction]] = defaultdict(dict)
    for each in predictions:
        groups[each.index, each.source.name][each.call.key] = each
    views = [list(groups[key].values())[:_POINTS] for key in sorted(groups)[:_VIEWS]]
    return [_view(view, _CARDS // len(views)) for view in views]


def _view(predictions: list[_Prediction], room: int) -> dict[str, Any]:
    source, index = predictions[0].source, predictions[0].index
    share = max(1, min(_CARDS_A_LABEL, room // len(source.labels)))
    under = defaultdict(list)
    for each in sorted(predictions, key=lambda each: -each.probability):
        under[each.label].append(each)
    labels = [
        {
            "label": _label(label),
            "count": len(under[at]),
            "cards": [each.card() for each in _spread(under[at], share if at < room else 0)],
        }
        for at, label in enumerate(source.labels)
    ]
    first = index == 0  # the indexes of one network mostly share their features
    return {
        "name": _view_name(source, index),
        "labels": labels,
        "points": _points(source.bound_model(), predictions) if first else [],
    }


def _spread(items: list[Any], count: int) -> list[Any]:
    """`count` of `items`, evenly from the first to the last."""
    if len(items) <= count:
        return items
    return [items[at * (len(items) - 1) // max(count - 1, 1)] for at in range(count)]


def _points(model: Model, predictions: list[_Prediction]) -> list[Any]:
    """The label of each call, and the first principal components of its features."""
    inputs, parts = [each.call.inputs for each in predictions], []
    with model.mode(training=False), torch.no_grad():
        for at in range(0, len(inputs), 64):
            try:
                features = model.read(inputs[at : at + 64], features="last").features
            except NesyError:  # a saved model lacks the user's feature function
                return []
            assert features is not None
            parts.append(features[:: model.outputs].cpu().nan_to_num(0, 0, 0))
    centred = torch.cat(parts) - torch.cat(parts).mean(0)  # [calls, features]
    torch.default_generator.manual_seed(0)
    left, sizes, _ = torch.svd_lowrank(centred, q=min(_DIMENSIONS, *centred.shape))
    places = left * sizes
    places = (places / places.abs().max().clamp_min(1e-12)).double().round(decimals=3)
    return [[each.label, place] for each, place in zip(predictions, places.tolist(), strict=True)]


def _view_name(source: Source, index: int) -> str:
    values = []
    for choices in reversed(source.indexes):
        index, at = divmod(index, len(choices))
        values.append(_label(choices[at]))
    return f"{source.name}: {', '.join(reversed(values))}" if values else source.name


def _is_percept(part: Any) -> bool:
    return is_percept(part) or names_image(part)


def _label(label: Any) -> str:
    return label if isinstance(label, str) else write(label)


def _text(term: Any) -> str:
    """`term` with each percept as its caption, so that no folder's name is kept."""

    def shown(part: Any) -> Any:
        if _is_percept(part):
            return caption(Percept(part)) or Var()
        return part[:EXCERPT] if type(part) is str else part

    return write(substitute(term, shown))
