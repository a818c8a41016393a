"""The Tsetlin machine: tensors in, tensors out, on any torch device.

literal   one input bit; a feature and its negation are two literals
row       a value for every literal; an example has one row, or one per binding or image patch
clause    a conjunction of literals; it *fires* on an example if any row satisfies it
witness   such a row, drawn at random; feedback to the clause is computed from it
vote      the sum of the weights of the clauses that fire

`TsetlinClassifier` is in `nesy.tsetlin.classifier`, so that the machine loads without scikit-learn.
The names below load when they are first used, so that `relational` and `thresholds` need no torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nesy.tsetlin.examples import Patches, Rows, Table, fires
    from nesy.tsetlin.machine import Machine

__all__ = ["Machine", "Patches", "Rows", "Table", "fires"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(
        import_module(f"{__name__}.{'machine' if name == 'Machine' else 'examples'}"), name
    )
