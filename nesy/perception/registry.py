"""The built-in networks, by name."""

from nesy.errors import NesyError, suggestion
from nesy.perception.encoders import ImageEncoder, TextEncoder
from nesy.perception.networks import MLP, ConvNet, LeNet, Network

NETWORKS = {kind.__name__: kind for kind in (LeNet, MLP, ConvNet, ImageEncoder, TextEncoder)}


def network_class(name: str) -> type[Network]:
    """The built-in network of this name, in any letter case. `cls(**config)` rebuilds one."""
    for known, kind in NETWORKS.items():
        if known.lower() == name.lower():
            return kind
    hint = suggestion(name, NETWORKS) or f" Choose from {', '.join(NETWORKS)}."
    raise NesyError(f"There is no built-in network {name!r}.{hint}")
