"""Setting the networks up for a run, and leaving them as they were."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm

from nesy.distributed import local_device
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
            stack.callback(model.collate.set_fitting, False)
            model.configure(options.features, None)
            model.collate.set_fitting(True)
            if isinstance(model, TorchModel):
                _move(model.network, options.device)
                for module in model.network.modules():
                    if isinstance(module, _BatchNorm):
                        stack.enter_context(_allowing_one(module))
        yield


@contextmanager
def seeded(sources: Sources, seed: int) -> Iterator[None]:
    """Seed torch on the CPU and on the networks' accelerators for a while, and touch no other."""
    accelerator = torch.accelerator.current_accelerator()
    networks = [model.network for model in sources.models if isinstance(model, TorchModel)]
    devices = {parameter.device for network in networks for parameter in network.parameters()}
    devices = {device for device in devices if accelerator and device.type == accelerator.type}
    with torch.random.fork_rng(devices):
        torch.default_generator.manual_seed(seed)
        for device in devices:
            state = torch.Generator(device).manual_seed(seed).get_state()
            torch.get_device_module(device).set_rng_state(state, device)
        yield


def _move(network: nn.Module, device: Any) -> None:
    try:
        if device is not None:
            network.to(local_device(device))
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
