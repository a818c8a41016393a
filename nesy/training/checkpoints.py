"""The state of a training run in one safetensors file, so that an interrupted run goes on."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from nesy.errors import LoadError, NesyError
from nesy.files import PathLike, replacing
from nesy.training.learners import Learners

FORMAT = 2

Snapshot = tuple[dict[str, Tensor], dict[str, list[float]]]
"""The networks' tensors, and the weights of the learned choices."""


def snapshot(learners: Learners) -> Snapshot:
    """A copy of all that is learned."""
    tensors = {
        f"network.{at}.{name}": tensor.detach().cpu().clone(memory_format=torch.contiguous_format)
        for at, network in enumerate(learners.networks)
        for name, tensor in network.state_dict().items()
    }
    return tensors, {choice.name: list(choice.weights or ()) for choice in learners.choices}


def restore(
    learners: Learners, tensors: dict[str, Tensor], choices: dict[str, list[float]]
) -> None:
    """Put a `snapshot` back."""
    for at, network in enumerate(learners.networks):
        network.load_state_dict(_under(f"network.{at}.", tensors))
    for choice in learners.choices:
        choice.weights = choices[choice.name]


class Checkpoint:
    """A file with the state of one run. If it exists, it is read at once."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        self._draft = self.path.with_name(f".{self.path.name}.draft")
        self._record: dict[str, Any] = {}
        self.format, self.progress = FORMAT, {}
        if not self.path.exists():
            return
        try:
            with safe_open(self.path, "pt") as file:
                self._record = json.loads(file.metadata()["nesy"])
                self._tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            self.format, self.progress = int(self._record["format"]), self._record["progress"]
        except (SafetensorError, OSError, KeyError, TypeError, ValueError):
            raise LoadError(f"{self.path} is not a checkpoint. Name another file.") from None
        if self.format > FORMAT:
            raise LoadError(f"The checkpoint {self.path} was written by a newer nesy.")

    def claim(self, learners: Learners, identity: dict[str, Any], former: dict[str, Any]) -> None:
        """Refuse a file from another run than `identity`, or in format 1 `former`, describes."""
        if learners.estimators:
            raise NesyError(
                "A checkpoint cannot hold a scikit-learn classifier; use a torch module."
            )
        shapes = {"parameters": [list(parameter.shape) for parameter in learners.parameters]}
        self._learners, self._identity = learners, shapes | identity
        expected = shapes | former if self.format == 1 else self._identity
        saved = self._record.get("identity", expected)
        if other := [key for key, own in expected.items() if saved.get(key) != own]:
            raise self._of_another_run(other)

    def _of_another_run(self, differences: list[str]) -> NesyError:
        return NesyError(
            f"The checkpoint {self.path} is of a run with other {', '.join(differences)}. "
            "Delete it to start afresh, or name another file."
        )

    def write(self, progress: dict[str, Any], **kept: Snapshot) -> None:
        """Replace the file, whole, by the present state and some earlier ones that are `kept`."""
        learners = self._learners
        tensors, choices = snapshot(learners)
        for title, (earlier, weights) in kept.items():
            tensors |= {f"{title}.{name}": tensor for name, tensor in earlier.items()}
            progress = progress | {title: weights}
        tensors["random"] = torch.get_rng_state()
        moments = learners.optimizer.state_dict()["state"] if learners.optimizer else {}
        for at, state in moments.items():
            for name, value in state.items():
                if value is not None:
                    tensors[f"optimizer.{at}.{name}"] = torch.as_tensor(value).cpu().contiguous()
        counts = {
            c.name: [each.tolist() for each in window] for c, window in learners.counts.items()
        }
        record = {"format": FORMAT, "identity": self._identity, "progress": progress}
        record |= {"choices": choices, "counts": counts}
        with self._writing(), replacing(self.path, self._draft) as draft:
            draft.write_bytes(save(tensors, {"nesy": json.dumps(record)}))

    def check_writable(self) -> None:
        """Fail now, not after the first epoch."""
        with self._writing():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._draft.touch()
            self._draft.unlink()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise NesyError(f"Cannot write the checkpoint {self.path}: {error.strerror}.") from None

    def resume(self, *titles: str) -> list[Snapshot]:
        """Put the saved state back, and return the earlier states with those `titles`."""
        learners, record, tensors = self._learners, self._record, self._tensors
        del self._tensors
        restore(learners, tensors, record["choices"])
        torch.set_rng_state(tensors["random"])
        if learners.optimizer is not None:
            states = (_under(f"optimizer.{at}.", tensors) for at in range(len(tensors)))
            moments = {at: state for at, state in enumerate(states) if state}
            learners.optimizer.load_state_dict(learners.optimizer.state_dict() | {"state": moments})
        for choice in learners.choices:
            window = record["counts"].get(choice.name, ())
            learners.counts[choice].extend(torch.tensor(c, dtype=torch.double) for c in window)
        return [(_under(f"{title}.", tensors), self.progress.get(title, {})) for title in titles]

    def upgrade(self, steps_an_epoch: int) -> None:
        """Give the `progress` of format 1 today's fields. Its run is one cycle, as planned."""
        progress, end = self.progress, self._record["identity"]["steps"]
        if end % steps_an_epoch:
            raise self._of_another_run(["batch_size"])
        if fitted := progress["fitted_at"]:  # the run was shortened then
            tail = math.ceil(max(100, fitted / 2) / steps_an_epoch)
            end = min(end, fitted + tail * steps_an_epoch)
        progress |= {"ends": [end], "most": end, "relative_loss": progress["steering"][0]}
        progress["convergence"] = None


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
