"""Why a goal holds in the likeliest world, or why it does not."""

from nesy.knowledge.explain.proof import Perception, Proof, Step
from nesy.knowledge.explain.prover import explain

__all__ = ["Perception", "Proof", "Step", "explain"]
