"""Consistency measures: how training picks labels among the explanations of each example.

To add one, write a function from `Evidence` to targets and list it in `MEASURES`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from nesy.training.consistency.evidence import Evidence
from nesy.training.consistency.similarity import similarity
from nesy.training.consistency.simple import confidence, revisions, soft


@dataclass(frozen=True)
class Measure:
    choose: Callable[[Evidence], Tensor]
    """The targets, [slots, width], given that each goal holds. A slot's sum to at most 1."""
    joint_slots: int = 0
    """If not 0, it sees about this many slots at once, with their features."""
    balanced: bool = False
    """Whether it has the default's aids: `balancing`, `cluster_labels`, and mending a run."""
    hard: bool = True
    """Whether it commits to one explanation, which may be wrong, so that smoothing is due."""


MEASURES = {
    "balanced": Measure(soft, balanced=True, hard=False),
    "soft": Measure(soft, hard=False),
    "confidence": Measure(confidence),
    "revisions": Measure(revisions),
    "similarity": Measure(similarity, joint_slots=256),
}

__all__ = ["MEASURES", "Evidence", "Measure"]
