"""The knowledge base: the one object through which users reach everything else."""

from nesy.knowledge.base import KnowledgeBase
from nesy.knowledge.loading import load_kb

__all__ = ["KnowledgeBase", "load_kb"]
