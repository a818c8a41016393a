"""What a model keeps of its training examples, so that its report needs the folder alone."""

import logging
from typing import TYPE_CHECKING, Any

from nesy.perception.previews import thumbnail
from nesy.percepts import Percept

if TYPE_CHECKING:
    from nesy.inference.reasoner import Reasoner
    from nesy.training.history import History

_log = logging.getLogger("nesy")


def scoring_seconds(history: "History | None", *, brief: bool) -> float:
    """How long to score after a training run: too briefly to notice, or well enough to rank."""
    trained = history[-1]["seconds"] if history else 0
    return min(max(trained / 50, 0.02) if brief else max(trained / 5, 1), 10)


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
