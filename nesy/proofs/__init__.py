"""Why a goal holds in the likeliest world, or why it does not."""

from nesy.proofs.proof import Perception, Proof, ProofStep
from nesy.proofs.prover import explain

__all__ = ["Perception", "Proof", "ProofStep", "explain"]
