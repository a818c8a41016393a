"""What a saved model keeps of its training examples, so that its report needs the folder alone."""

import logging
from typing import TYPE_CHECKING, Any

from nesy.training.history import History

if TYPE_CHECKING:
    from nesy.knowledge_base import KnowledgeBase

_log = logging.getLogger("nesy")

_CARD = {"caption": str, "png": str | None, "label": str, "probability": float}
SAMPLE_SHAPE = {
    "examples": int,
    "checked": int,
    "consistent": int,
    "worst": [
        {"position": int, "goal": str, "target": float, "log_likelihood": float, "seen": [_CARD]}
    ],
    "views": [
        {
            "name": str,
            "labels": [{"label": str, "count": int, "cards": [_CARD]}],
            "points": [(int, [float])],
        }
    ],
}


def saving_seconds(history: History | None) -> float:
    """How long saving may spend on scoring examples: a fifth of the training, within bounds."""
    trained = history.epochs[-1].get("seconds", 0) if history else 0
    return min(max(trained / 5, 1), 10)


def sample_of(kb: "KnowledgeBase", seconds: float) -> dict[str, Any] | None:
    """The sample from the last `fit`, or else the one that was loaded. It has `SAMPLE_SHAPE`."""
    if kb.trained_on is None:
        return kb.saved_sample
    from nesy.storage.survey import survey

    try:
        return survey(kb.reasoner, *kb.trained_on, seconds)
    except Exception as error:  # whatever became of the examples, the weights must still be saved
        _log.warning("The training examples cannot be read again for the report: %s", error)
        return None
