"""Setting the networks up for a run, and leaving them as they were."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm

from nesy.errors import NesyError
from nesy.perception.modules import TorchModel
from nesy.perception.sources import Sources
from nesy.training.options import Options


@contextmanager
def modes(sources: Sources, *, training: bool) -> Iterator[None]:
    """Put every network in training or evaluation mode for a while."""
    with ExitStack() as stack:
        for model in sources.models:
            stack.enter_context(model.mode(training=training))
        yield


@contextmanager
def set_up(sources: Sources, options: Options) -> Iterator[None]:
    """Training mode, with the `features` and on the `device` of `options`."""
    with modes(sources, training=True), ExitStack() as stack:
        for model in sources.models:
            stack.callback(setattr, model, "features", model.features)
            stack.callback(model.collate.keep_images, False)
            model.configure(options.features, None)
            model.collate.keep_images(True)
            if isinstance(model, TorchModel):
                _move(model.network, options.device)
                for module in model.network.modules():
                    if isinstance(module, _BatchNorm):
                        stack.enter_context(_allowing_one(module))
        yield


def _move(network: nn.Module, device: Any) -> None:
    try:
        if device is not None:
            network.to(device)
    except (RuntimeError, AssertionError, TypeError) as error:
        raise NesyError(f"Cannot use the device {device}: {error}") from None


@contextmanager
def _allowing_one(norm: _BatchNorm) -> Iterator[None]:
    """Normalise a lone value by the running statistics. A step may call a network just once."""
    was = [norm.training]

    def before(_: nn.Module, inputs: Any) -> None:
        was[0] = norm.training
        norm.training &= inputs[0].numel() > inputs[0].shape[1]

    def after(*_: Any) -> None:
        norm.training = was[0]

    with norm.register_forward_pre_hook(before), norm.register_forward_hook(after):
        yield
