"""Torch modules as safetensors, and scikit-learn classifiers without pickle."""

import io
import json
import pickle
import sys
from collections import Counter
from collections.abc import Iterable
from typing import Any

import torch
from safetensors.torch import load, save
from torch import Tensor, nn

from nesy.errors import LoadError, NesyError
from nesy.perception.models import Model
from nesy.storage.layers import build, recipe_for
from nesy.storage.manifest import check_shape

_TRUSTED = ("sklearn.", "numpy.", "scipy.", "nesy.tsetlin.", "nesy.storage.weights.SavedTsetlin")


def shared_tensors(models: Iterable[Model]) -> dict[int, str]:
    """A name for each tensor that the modules hold in more than one place, by its `id`."""
    places = [
        (id(tensor), f"{model.name}/{key}")
        for model in models
        if isinstance(model.network, nn.Module)
        for key, tensor in model.network.state_dict(keep_vars=True).items()
        if isinstance(tensor, Tensor)
    ]
    counts = Counter(tensor for tensor, _ in places)
    return {tensor: name for tensor, name in reversed(places) if counts[tensor] > 1}


def dump(model: Model, shared: dict[int, str]) -> tuple[dict[str, Any], bytes]:
    """The manifest's fields for the network of `model`, and its weights."""
    network = model.network
    try:
        if isinstance(network, nn.Module):
            return _dump_module(network, shared)
        if _is_fitted_tsetlin(network):
            config, tensors = network.state()
            return {"kind": "tsetlin", "recipe": config}, _tensor_bytes(tensors)
        return _dump_classifier(network)
    except Exception as error:  # users' modules and classifiers may raise anything
        raise NesyError(f"The network of {model.name} cannot be saved: {error}") from error


def rebuild(entry: dict[str, Any], content: bytes, shared: dict[str, Tensor]) -> Any:
    """The network that has a recipe. `shared` keeps the tensors that others may hold too."""
    if entry["kind"] != "module":
        return _classifier(entry, content)
    module = build(entry["recipe"])
    state = load(content)
    _check_fit(module, state, entry)
    module.load_state_dict(state, assign=True)
    for key, parameter in module.named_parameters():
        parameter.requires_grad_(key not in entry["frozen"])
    for key, name in entry["shared"].items():
        path, _, attribute = key.rpartition(".")
        layer = module.get_submodule(path)
        first = shared.setdefault(name, getattr(layer, attribute))
        if torch.equal(first, state[key]):
            setattr(layer, attribute, first)
    return module.eval()


def fill(network: Any, entry: dict[str, Any], content: bytes) -> None:
    """Give the user's own `network` the saved weights."""
    if entry["kind"] == "module" and isinstance(network, nn.Module):
        state = load(content) | entry["extra"]
        _check_fit(network, state, entry)
        network.load_state_dict(state)
    elif entry["kind"] != "module" and type(network).__name__ == entry["class"]:
        saved = _classifier(entry, content, like=network)
        vars(network).clear()
        vars(network).update(vars(saved))
    else:
        raise _misfit(entry, f"it is a {type(network).__name__}")


def _dump_module(module: nn.Module, shared: dict[int, str]) -> tuple[dict[str, Any], bytes]:
    state = module.state_dict(keep_vars=True)
    tensors = {key: value for key, value in state.items() if isinstance(value, Tensor)}
    if any(map(nn.parameter.is_lazy, tensors.values())):
        raise ValueError("it has lazy layers that have seen no input yet.")
    extra = {key: value for key, value in state.items() if key not in tensors}
    fields = {
        "kind": "module",
        "recipe": recipe_for(module),
        "shared": {key: shared[id(each)] for key, each in tensors.items() if id(each) in shared},
        "frozen": [key for key, each in module.named_parameters() if not each.requires_grad],
        "extra": json.loads(json.dumps(extra)),
    }
    return fields, _tensor_bytes(tensors)


def _tensor_bytes(tensors: dict[str, Tensor]) -> bytes:
    whole = torch.contiguous_format
    return save(
        {k: v.detach().to("cpu", copy=True, memory_format=whole) for k, v in tensors.items()}
    )


def _check_fit(module: nn.Module, state: dict[str, Any], entry: dict[str, Any]) -> None:
    """Refuse before any weight of `module` has changed."""
    own = module.state_dict()
    if missing := [key for key in state if key not in own]:
        raise _misfit(entry, f"it has no {missing[0]}")
    for key, value in own.items():
        if key not in state:
            raise _misfit(entry, f"its {key} was not saved")
        sized = isinstance(value, Tensor) and not nn.parameter.is_lazy(value)
        if sized and value.shape != state[key].shape:
            raise _misfit(entry, f"its {key} is {[*value.shape]}, not {[*state[key].shape]}")


def _misfit(entry: dict[str, Any], cause: str) -> LoadError:
    return LoadError(
        f"The network for {entry['predicates'][0]} does not fit the {entry['class']} that was "
        f"saved: {cause}."
    )


def _dump_classifier(classifier: Any) -> tuple[dict[str, Any], bytes]:
    import skops.io as skops

    content = skops.dumps(_with_stand_ins(classifier))
    types = skops.get_untrusted_types(data=content)
    skops.loads(content, trusted=types)  # it writes a lambda, for one, but cannot read it back
    standard = all(name.startswith(_TRUSTED) for name in types)
    return {"kind": "skops", "recipe": {} if standard else None}, content


def _classifier(entry: dict[str, Any], content: bytes, like: Any = None) -> Any:
    """Beyond scikit-learn's own, it may hold types from the packages that `like` comes from."""
    if entry["kind"] == "tsetlin":
        return _tsetlin_from(entry["recipe"], content)
    import skops.io as skops

    given = (
        [] if like is None else skops.get_untrusted_types(data=skops.dumps(_with_stand_ins(like)))
    )
    own = (name for name in given if not name.startswith(_TRUSTED))
    packages = (*_TRUSTED, *(name.partition(".")[0] + "." for name in own))
    types = skops.get_untrusted_types(data=content)
    if foreign := [name for name in types if not name.startswith(packages)]:
        raise _misfit(entry, f"that holds a {foreign[0]}")
    return skops.loads(content, trusted=types)


class SavedTsetlin:
    """Stands in for a fitted `TsetlinClassifier` inside a pipeline, as skops holds no tensors.

    It turns back into one when it is read. Saved models hold this class's full name.
    """

    def __init__(self, classifier: Any) -> None:
        config, tensors = classifier.state()
        self.config, self.content = json.dumps(config), _tensor_bytes(tensors)

    def __setstate__(self, state: dict[str, Any]) -> None:
        classifier = _tsetlin_from(json.loads(state["config"]), state["content"])
        self.__class__, self.__dict__ = type(classifier), vars(classifier)


def _with_stand_ins(classifier: Any) -> Any:
    """A copy with a `SavedTsetlin` for each fitted machine, however deep. No pickle is stored."""
    stand_ins: dict[int, SavedTsetlin] = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, part: Any) -> int | None:
            if not _is_fitted_tsetlin(part):
                return None
            stand_ins[id(part)] = SavedTsetlin(part)
            return id(part)

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, number: int) -> SavedTsetlin:
            return stand_ins[number]

    Packer(packed := io.BytesIO()).dump(classifier)
    return Unpacker(io.BytesIO(packed.getvalue())).load() if stand_ins else classifier


def _tsetlin_from(config: dict[str, Any], content: bytes) -> Any:
    from nesy.tsetlin.classifier import TsetlinClassifier

    check_shape(config, {"encoding": {"features": {str: list}}}, "recipe")
    return TsetlinClassifier.from_state(config, load(content))


def _is_fitted_tsetlin(value: Any) -> bool:
    kind = getattr(sys.modules.get("nesy.tsetlin.classifier"), "TsetlinClassifier", None)
    return type(value) is kind and value.__sklearn_is_fitted__()
