"""Write what you know in Prolog; nesy learns the rest.

A name is imported when it is first used, so that `import nesy` costs little.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nesy import terms

if TYPE_CHECKING:
    from nesy import datasets as datasets
    from nesy import limits as limits
    from nesy.errors import NesyError as NesyError
    from nesy.induction.encoder import HerbrandEncoder as HerbrandEncoder
    from nesy.induction.tabular.classifier import RuleClassifier as RuleClassifier
    from nesy.inference.goals import Example as Example
    from nesy.inference.results import ApproximationWarning as ApproximationWarning
    from nesy.knowledge_base import KnowledgeBase as KnowledgeBase
    from nesy.knowledge_base import load_kb as load_kb
    from nesy.perception.encoders import ImageEncoder as ImageEncoder
    from nesy.perception.encoders import TextEncoder as TextEncoder
    from nesy.perception.networks import MLP as MLP
    from nesy.perception.networks import ConvNet as ConvNet
    from nesy.perception.networks import LeNet as LeNet
    from nesy.percepts import Percept as Percept
    from nesy.terms import String as String
    from nesy.terms import Term as Term
    from nesy.terms import Var as Var
    from nesy.text import ask as ask
    from nesy.text import events as events
    from nesy.text import parse as parse
    from nesy.training.history import ConvergenceWarning as ConvergenceWarning
    from nesy.tsetlin.classifier import TsetlinClassifier as TsetlinClassifier

__version__ = "0.1.0"

_MODULES = {
    "inference.goals": ["Example"],
    "inference.results": ["ApproximationWarning", "Evaluation", "Explanation"],
    "training.history": ["ConvergenceWarning", "History"],
    "errors": [
        "LimitError",
        "LoadError",
        "NesyError",
        "PrologError",
        "SetupError",
        "TimeLimitError",
    ],
    "files": ["bundled"],
    "induction": ["Theory"],
    "induction.encoder": ["HerbrandEncoder"],
    "induction.tabular.classifier": ["RuleClassifier"],
    "knowledge_base": ["KnowledgeBase", "load_kb"],
    "proofs": ["Proof"],
    "perception.encoders": ["ImageEncoder", "TextEncoder"],
    "perception.images": ["Preprocessing"],
    "perception.networks": ["MLP", "ConvNet", "LeNet"],
    "percepts": ["Percept"],
    "terms": ["String", "Term", "Var"],
    "text": ["Reading", "ask", "events", "parse"],
    "tsetlin.classifier": ["TsetlinClassifier"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
_SUBMODULES = ["datasets", "files", "induction", "limits", "report", "text", "tsetlin"]
__all__ = list(_HOMES)

terms.Term.writer = lambda term: import_module("nesy.prolog").write(term)


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES]
