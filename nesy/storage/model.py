"""A whole knowledge base to a folder, and back."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nesy.errors import LimitError, NesyError, PrologError, SetupError
from nesy.files import PathLike
from nesy.prolog import Program, library
from nesy.storage import folder as disk
from nesy.storage.manifest import Contents, check_shape, damaged, read_contents
from nesy.storage.networks import restore_networks, store_networks
from nesy.storage.percepts import restore_percepts, store_percepts
from nesy.storage.sample import SAMPLE_SHAPE, sample_of, saving_seconds
from nesy.storage.sources import restore_sources, store_sources
from nesy.terms import String
from nesy.training.history import History

if TYPE_CHECKING:
    from nesy.knowledge_base import KnowledgeBase

_FIGURES = [{str: int | float}]
_HISTORY = {
    "consistency": str,
    "seed": int,
    "epochs": _FIGURES,
    "curve": _FIGURES,
    "unexplained": [int],
    "interchangeable": {str: [list]},
}


def save(kb: "KnowledgeBase", folder: PathLike, *, sample: bool = True) -> None:
    """Make `kb` the model in `folder`. Of the processes that train together, only rank 0 does."""
    if _rank():
        return
    disk.check_target(folder)
    contents = Contents()
    facts, percepts = _facts(kb.program, "dump")
    contents.manifest = {
        "sources": store_sources(kb.program, contents),
        "facts": contents.add("facts", ".pl", facts.encode()),
        "percepts": store_percepts(percepts, contents),
        "theories": [_store_theory(each.to_dict(), contents) for each in kb.theories.values()],
        "choices": {
            name: [float(weight) for weight in source.weights]
            for name, source in kb.sources.items()
            if source.weights is not None
        },
        "error_scale": _error_scale(kb),
        "networks": store_networks(kb.sources, contents),
        "history": None if kb.history is None else kb.history.to_dict(),
        "sample": None,
    }
    if sample and (kept := sample_of(kb, saving_seconds(kb.history))) is not None:
        contents.manifest["sample"] = contents.add("sample", ".json", json.dumps(kept).encode())
    disk.write(folder, contents)


def restore(kb: "KnowledgeBase", folder: PathLike) -> None:
    """Load the model in `folder` into `kb`."""
    folder = Path(folder).resolve()
    with disk.locked(folder):
        contents = read_contents(folder)
        try:
            _restore(kb, contents, folder)
        except (SetupError, LimitError):
            raise
        except (NesyError, LookupError, TypeError, ValueError, AttributeError, OSError) as error:
            cause = error if isinstance(error, NesyError) else repr(error)
            raise damaged(folder, f"its parts do not fit together ({cause})") from error


def _restore(kb: "KnowledgeBase", contents: Contents, folder: Path) -> None:
    program, manifest = kb.program, contents.manifest
    _facts(program, "held")
    restore_sources(program, contents, folder)
    for saved in manifest["theories"]:
        from nesy.induction.theory import Theory

        text = contents.files[saved.pop("file")].decode()
        kb.theories[saved["target"]] = Theory.from_dict(program, saved | {"text": text})
    percepts = restore_percepts(contents, folder)
    facts = String(contents.files[manifest["facts"]].decode())
    if _facts(program, "restore", facts, percepts) is None:
        raise PrologError(f"{manifest['facts']} is not a list of predicates")
    program.percepts.update(each for each in percepts if each not in program.percepts)
    for name, weights in manifest["choices"].items():
        source = kb.sources[name]
        if len(weights) != len(source.weights or ()) or not all(0 <= w <= 1 for w in weights):
            raise ValueError(f"the weights of {name}")
        source.weights = weights
    if not manifest["error_scale"] > 0:
        raise ValueError("the scale of errors")
    kb.saved_error_scale = manifest["error_scale"]
    restore_networks(kb.sources, contents, folder)
    if manifest["history"] is not None:
        check_shape(manifest["history"], _HISTORY, "history")
        kb.history = History(**manifest["history"])
    if manifest["sample"] is not None:
        kb.saved_sample = json.loads(contents.files[manifest["sample"]])
        check_shape(kb.saved_sample, SAMPLE_SHAPE, "sample")


def _error_scale(kb: "KnowledgeBase") -> float:
    reasoner = vars(kb).get("_reasoner")  # making one would import torch
    return kb.saved_error_scale if reasoner is None else float(reasoner.residuals.scale)


def _store_theory(fields: dict[str, Any], contents: Contents) -> dict[str, Any]:
    text = fields.pop("text").encode()
    return fields | {"file": contents.add(f"learned-{fields['target']}", ".pl", text)}


def _facts(program: Program, predicate: str, *arguments: Any) -> Any:
    library(Path(__file__).with_name("facts.pl"))
    return program.call("nesy_facts", predicate, *arguments)


def _rank() -> int:
    together = sys.modules.get("torch.distributed")
    if together is not None and together.is_available() and together.is_initialized():
        return int(together.get_rank())
    return int(os.environ.get("RANK", 0)) if int(os.environ.get("WORLD_SIZE", 1)) > 1 else 0
