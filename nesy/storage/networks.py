"""The networks of a saved model. They stay bytes, and torch unloaded, until one is consulted."""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nesy.errors import NesyError
from nesy.perception.sources import Source, Sources, wrap
from nesy.storage.manifest import Contents, check_shape, damaged

if TYPE_CHECKING:
    from nesy.perception.models import Model

_OWN_FUNCTION = "function"
_log = logging.getLogger("nesy")
_waking = threading.RLock()


@dataclass(eq=False)
class SavedNetwork:
    """One network of a model, which several predicates may share."""

    entry: dict[str, Any]
    content: bytes
    folder: Path
    shared: dict[str, Any]
    model: "Model | None" = None

    def rebuilt(self, source: Source) -> "Model | None":
        """The network, if it has a recipe or was given."""
        with _waking:
            if self.model is None and self.entry["recipe"] is not None:
                from nesy.storage.weights import rebuild

                with self._reading():
                    self.model = self._wrapped(
                        rebuild(self.entry, self.content, self.shared), source
                    )
        return self.model

    def filled(self, network: Any, source: Source) -> "Model":
        """The user's own `network`, with the saved weights."""
        from nesy.storage.weights import fill

        if self.model is not None and self.model.network is network:
            return self.model
        with self._reading():
            fill(network, self.entry, self.content)
            model = self._wrapped(network, source)
        self.model = self.model or model
        return model

    def _wrapped(self, network: Any, source: Source) -> "Model":
        from nesy.perception.images import Preprocessing

        model, preprocessing = wrap(network, source), self.entry["preprocessing"]
        if self.entry["seen"] is not None:
            check_shape(self.entry["seen"], {"shape": [int], "scale": str}, "seen")
        model.collate.seen = self.entry["seen"]
        model.read_as(self.entry)
        if self.entry.get("features"):
            model.features = _AbsentFeatures(source.name)
        if isinstance(preprocessing, dict):
            model.collate.preprocessing = Preprocessing(**preprocessing)
        elif preprocessing is not None:
            model.collate.preprocessing = _AbsentFunction(source.name)
        return model

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except NesyError:
            raise
        except Exception as error:  # torch, safetensors and skops each raise their own
            cause = f"the network in {self.entry['file']} cannot be read ({error!r:.200})"
            raise damaged(self.folder, cause) from error


class SavedSource(Source):
    """A neural predicate whose `model` comes from a saved network, until another is bound."""

    saved: SavedNetwork | None = None

    @property
    def model(self) -> "Model | None":
        return self._model if self.saved is None else self.saved.rebuilt(self)

    @model.setter
    def model(self, model: "Model | None") -> None:
        if (
            self.saved is not None
            and self.saved.model is None
            and self.saved.entry["recipe"] is None
        ):
            _log.warning(
                "kb.bind gives %s a network without its saved weights. To fill them in, use "
                "load_kb(..., networks=) instead.",
                self.name,
            )
        self._model, self.saved = model, None

    def bound_model(self) -> "Model":
        if self.saved is not None and self.model is None:
            kind = self.saved.entry["class"]
            raise NesyError(
                f"The network of {self.name} is a {kind}, which nesy cannot build by itself. Give "
                f"it one to fill with the saved weights: nesy.load_kb({str(self.saved.folder)!r}, "
                f"networks={{{self.name!r}: {kind}(...)}})."
            )
        return super().bound_model()


@dataclass(frozen=True)
class _AbsentFunction:
    """Stands for the user's own preprocessing: any other would give wrong answers in silence."""

    name: str

    def __call__(self, _: Any) -> Any:
        raise NesyError(
            f"The network of {self.name} reads images through a function that a saved model cannot "
            f"hold. Give it again: nesy.load_kb(..., preprocessing={{{self.name!r}: function}})."
        )


class _AbsentFeatures(_AbsentFunction):
    def __call__(self, *_: Any) -> Any:
        raise NesyError(
            f"The features of {self.name} came from a function that a saved model cannot hold. "
            "Give it again: kb.fit(..., features=function)."
        )


def store_networks(sources: Sources, contents: Contents) -> list[dict[str, Any]]:
    """Add each network to `contents`. One that was never consulted is copied as it came."""
    users: dict[Any, list[str]] = {}
    for name, source in sources.items():
        saved = getattr(source, "saved", None)
        if holder := (saved.model or saved) if saved else source.model:
            users.setdefault(holder, []).append(name)
    found = _dumped([holder for holder in users if not isinstance(holder, SavedNetwork)])
    entries = []
    for holder, names in users.items():
        entry, content = found.get(holder) or (holder.entry, holder.content)
        suffix = ".skops" if entry["kind"] == "skops" else ".safetensors"
        entries.append(
            entry | {"predicates": names, "file": contents.add(names[0], suffix, content)}
        )
    return entries


def restore_networks(sources: Sources, contents: Contents, folder: Path) -> None:
    """Let the saved networks answer their predicates."""
    shared: dict[str, Any] = {}
    for entry in contents.manifest["networks"]:
        saved = SavedNetwork(entry, contents.files[entry["file"]], folder, shared)
        for name in entry["predicates"]:
            source = SavedSource(name, sources[name].arguments, sources[name].labels)
            source.saved, sources[name] = saved, source


def give_networks(sources: Sources, networks: Mapping[str, Any]) -> None:
    """Bind `networks`, filling in the weights of those that were saved."""
    filled: dict[int, SavedNetwork] = {}
    unsaved = {}
    for name, network in networks.items():
        source = sources.named(name)
        if not isinstance(source, SavedSource) or source.saved is None:
            unsaved[name] = network
            continue
        if (other := filled.setdefault(id(network), source.saved)) is not source.saved:
            raise NesyError(
                f"{name} and {other.entry['predicates'][0]} were saved with a network each, so one "
                "cannot take the weights of both."
            )
        model = source.saved.filled(network, source)
        if model is not source.saved.model:
            source.model = model
    for name, network in unsaved.items():
        sources.bind(name, network, None, None)


def _dumped(models: list["Model"]) -> dict[Any, tuple[dict[str, Any], bytes]]:
    if not models:
        return {}
    from nesy.perception.images import Preprocessing
    from nesy.storage.weights import dump, shared_tensors

    shared, found = shared_tensors(models), {}
    for model in models:
        fields, content = dump(model, shared)
        function = model.collate.preprocessing
        plain = type(function) is Preprocessing
        fields["preprocessing"] = function.config if plain else function and _OWN_FUNCTION  # type: ignore[union-attr]
        fields |= {"class": type(model.network).__name__, "seen": model.collate.seen}
        fields["features"] = model.features is not None
        found[model] = fields | model.reading(), content
    return found
