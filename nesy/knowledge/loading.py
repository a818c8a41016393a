"""Opening source files and saved models."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from nesy.files import PathLike
from nesy.knowledge.base import KnowledgeBase


def load_kb(
    *paths: PathLike | Iterable[PathLike], networks: Mapping[str, Any] = {}
) -> KnowledgeBase:
    """A new knowledge base from Prolog files, with `networks` bound to its neural predicates."""
    kb = KnowledgeBase()
    for each in paths:
        for path in [each] if isinstance(each, str | os.PathLike) else each:
            kb.program.load(path)
    for name, network in networks.items():
        kb.bind(name, network)
    return kb
