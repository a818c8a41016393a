import json

import pytest
import torch
from safetensors.torch import load, save
from torch import nn
from torch.nn import functional as F

from nesy.datasets import digits
from nesy.errors import NesyError
from nesy.perception.networks import MLP, ConvNet, LeNet
from nesy.perception.registry import network_class

each_network = pytest.mark.parametrize("network", [LeNet, MLP, ConvNet])


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def test_lenet_computes_the_textbook_values_and_gradients():
    net = LeNet(10)
    pooling = (nn.ReLU(), nn.MaxPool2d(2))
    plain = nn.Sequential(
        net.first, *pooling, net.second, *pooling, nn.Flatten(), net.dense, net.last
    )
    images = torch.rand(5, 1, 28, 28)
    results = [
        (logits, torch.autograd.grad(logits.square().sum(), list(net.parameters())))
        for logits in (net(images), plain(images))
    ]
    torch.testing.assert_close(*results)


@each_network
def test_bytes_and_floats_with_or_without_a_channel_agree(network):
    net = network(10).eval()
    images = torch.randint(256, (3, 28, 28), dtype=torch.uint8)
    for same in (images[:, None], images / 255, images[:, None].double() / 255):
        torch.testing.assert_close(net(same), net(images))


@each_network
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 8, 8), (3, 45, 45), (3, 5, 130)])
def test_any_shape_trains_on_a_batch_of_one(network, shape):
    net = network(3, shape=shape, indexes=2)
    logits = net(torch.rand(1, *shape))
    logits.sum().backward()
    assert (logits.shape, logits.dtype) == ((1, 2, 3), torch.float32)
    assert all(weights.grad.isfinite().all() for weights in net.parameters())


@each_network
def test_name_config_and_weights_rebuild_a_network(network):
    net, images = network(4, shape=(3, 12, 9)), torch.rand(6, 3, 12, 9)
    net(images)
    twin = network_class(network.__name__.lower())(**json.loads(json.dumps(net.config)))
    twin.load_state_dict(load(save(net.state_dict())))
    assert torch.equal(twin.eval()(images), net.eval()(images))


@each_network
def test_the_last_registered_layer_is_the_last_to_run(network):
    net, images = network(4).eval(), torch.rand(2, 28, 28)
    assert torch.equal([*net.modules()][-1](net.features(images)), net(images))


def test_convnet_learns_tiny_digits_from_little_data():
    (images, labels), (unseen, truth) = digits("train"), digits("test")
    net = ConvNet(10, shape=(1, 8, 8))
    optimiser = torch.optim.Adam(net.parameters(), 2e-3)
    for batch in torch.randint(600, (60, 32)):
        optimiser.zero_grad()
        F.cross_entropy(net(images[batch]), labels[batch]).backward()
        optimiser.step()
    assert (net.eval()(unseen).argmax(1) == truth).float().mean() > 0.85


@each_network
def test_colour_is_never_dropped_in_silence(network):
    with pytest.raises(NesyError, match=r"\[3, 28, 28\]"):
        network(10)(torch.rand(2, 3, 28, 28))


@each_network
def test_text_is_refused(network):
    with pytest.raises(NesyError, match="tensor"):
        network(10)(["seven"])


@pytest.mark.parametrize("classes", [0, [1, 2], 2.5])
def test_classes_is_a_count(classes):
    with pytest.raises(NesyError, match="counts"):
        LeNet(classes)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(NesyError, match="Did you mean ConvNet"):
        network_class("ConvNett")
