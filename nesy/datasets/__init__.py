"""Public data sets, and the tasks made from them. A module is imported when it is first used."""

from importlib import import_module
from typing import Any

_MODULES = {
    "babi": ["babi"],
    "cifar": ["CIFAR_CLASSES", "cifar10", "cifar_symbols"],
    "handwriting": ["HWF_SYMBOLS", "digits", "hwf_formulas", "hwf_symbols", "mnist"],
    "ilp": ["ilp_task"],
    "plv": ["plv"],
    "reports": ["country_reports"],
    "sentencing": ["THEFT_ELEMENTS", "theft"],
    "tasks": ["EQUATION_SYMBOLS", "equations", "number_sums", "pair_sums", "spell"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # Importing the module babi binds the name babi to it; the loader must take that place.
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]
