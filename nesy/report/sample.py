"""What a model keeps of its training examples, so that its report needs the folder alone."""

import logging
from typing import TYPE_CHECKING, Any

from nesy.perception.previews import thumbnail
from nesy.percepts import Percept

if TYPE_CHECKING:
    from nesy.inference.reasoner import Reasoner

BRIEF = 0.02
"""The seconds of scoring that end each `fit`: enough for its pictures, and too few to notice."""

_log = logging.getLogger("nesy")


def take_sample(
    reasoner: "Reasoner", predicate: str | None, examples: Any, seconds: float
) -> dict[str, Any] | None:
    """Score examples for about `seconds`. The result holds percepts, until it is `pictured`."""
    from nesy.report.scoring import score_examples

    try:
        return score_examples(reasoner, predicate, examples, seconds)
    except Exception as error:  # whatever became of the examples, the training must not be lost
        _log.warning("The training examples cannot be read again for the report: %s", error)
        return None


def pictured(sample: Any) -> Any:
    """`sample` with a thumbnail in place of each percept, which makes it fit for JSON."""
    if isinstance(sample, dict):
        return {key: pictured(part) for key, part in sample.items()}
    if isinstance(sample, list):
        return list(map(pictured, sample))
    return thumbnail(sample) if isinstance(sample, Percept) else sample
