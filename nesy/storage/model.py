"""A whole knowledge base to a folder, and back."""

import json
import logging
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nesy.errors import LimitError, NesyError, PrologError, SetupError
from nesy.files import PathLike
from nesy.perception.sources import Sources
from nesy.prolog import Program, library
from nesy.storage import folder as disk
from nesy.storage.manifest import Contents, check_shape, damaged, read_contents
from nesy.storage.networks import restore_networks, store_networks
from nesy.storage.percepts import restore_percepts, store_percepts
from nesy.storage.sources import restore_sources, store_sources
from nesy.terms import String, split_indicator
from nesy.training.history import History

if TYPE_CHECKING:
    from nesy.induction import Theory

_log = logging.getLogger("nesy")

_FIGURES = [{str: int | float}]
_HISTORY = {
    "consistency": str,
    "seed": int,
    "epochs": _FIGURES,
    "curve": _FIGURES,
    "unexplained": [int],
    "interchangeable": {str: [list]},
}
_CARD = {"caption": str, "png": str | None, "label": str, "probability": float}
_SAMPLE = {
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


@dataclass
class Learned:
    """What a model holds beside its program and its networks."""

    theories: dict[str, "Theory"] = field(default_factory=dict)
    history: History | None = None
    sample: dict[str, Any] | None = None
    """What the report shows of the training examples."""
    error_scale: float = 1.0


def save(folder: PathLike, program: Program, sources: Sources, learned: Learned) -> None:
    """Write the model in `folder`. Of the processes that train together, only rank 0 does."""
    if _rank():
        return
    disk.check_target(folder)
    program.forget_facts()
    contents = Contents()
    facts, state, percepts, handles = _facts(program, "dump")
    for name in handles:
        _log.warning("The global variable %s holds a handle, which a model cannot keep.", name)
    contents.manifest = {
        "sources": store_sources(program, contents),
        "facts": contents.add("facts", ".pl", facts.encode()),
        "state": contents.add("state", ".pl", state.encode()),
        "percepts": store_percepts(percepts, contents),
        "functions": [f"{name}/{arity}" for name, arity in program.functions],
        "theories": [_store_theory(each.to_dict(), contents) for each in learned.theories.values()],
        "choices": {
            name: [float(weight) for weight in source.weights]
            for name, source in sources.items()
            if source.weights is not None
        },
        "error_scale": learned.error_scale,
        "networks": store_networks(sources, contents),
        "history": None if learned.history is None else learned.history.to_dict(),
        "sample": None,
    }
    if learned.sample is not None:
        sample = json.dumps(learned.sample).encode()
        contents.manifest["sample"] = contents.add("sample", ".json", sample)
    disk.write(folder, contents)


def restore(folder: PathLike, program: Program, sources: Callable[[], Sources]) -> Learned:
    """Load the model in `folder` into `program`, and its weights into the program's `sources`."""
    folder = Path(folder).resolve()
    with disk.locked(folder):
        contents = read_contents(folder)
        try:
            theories = _restore_program(program, contents, folder)
            _restore_weights(sources(), contents, folder)
            return _learned(theories, contents)
        except (SetupError, LimitError):
            raise
        except (NesyError, LookupError, TypeError, ValueError, AttributeError, OSError) as error:
            cause = error if isinstance(error, NesyError) else repr(error)
            raise damaged(folder, f"its parts do not fit together ({cause})") from error


def _restore_program(program: Program, contents: Contents, folder: Path) -> dict[str, "Theory"]:
    manifest, theories = contents.manifest, {}
    check_shape(manifest.setdefault("functions", []), [str], "functions")
    for name, arity in map(split_indicator, manifest["functions"]):
        program.functions.setdefault((name, arity or 0), None)
    percepts = restore_percepts(contents, folder)
    state = String(contents.files[manifest["state"]].decode()) if manifest["format"] > 1 else "none"
    _facts(program, "held")
    restore_sources(
        program, contents, folder, lambda: program.call("nesy_state", "redeclare", state, percepts)
    )
    for saved in manifest["theories"]:
        from nesy.induction.theory import Theory

        text = contents.files[saved.pop("file")].decode()
        theories[saved["target"]] = Theory.from_dict(program, saved | {"text": text})
    facts = String(contents.files[manifest["facts"]].decode())
    if _facts(program, "restore", facts, state, percepts) is None:
        raise PrologError(f"{manifest['facts']} is not a list of predicates")
    program.percepts.update(each for each in percepts if each not in program.percepts)
    return theories


def _restore_weights(sources: Sources, contents: Contents, folder: Path) -> None:
    for name, weights in contents.manifest["choices"].items():
        source = sources[name]
        if len(weights) != len(source.weights or ()) or not all(0 <= w <= 1 for w in weights):
            raise ValueError(f"the weights of {name}")
        source.weights = weights
    restore_networks(sources, contents, folder)


def _learned(theories: dict[str, "Theory"], contents: Contents) -> Learned:
    manifest = contents.manifest
    learned = Learned(theories, error_scale=manifest["error_scale"])
    if not learned.error_scale > 0:
        raise ValueError("the scale of errors")
    if manifest["history"] is not None:
        check_shape(manifest["history"], _HISTORY, "history")
        learned.history = History(**manifest["history"])
    if manifest["sample"] is not None:
        learned.sample = json.loads(contents.files[manifest["sample"]])
        check_shape(learned.sample, _SAMPLE, "sample")
    return learned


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
