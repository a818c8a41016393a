"""Training and inference on another device than the CPU, which `accelerator` stands in for."""

import pytest
import torch
import transformers
from accelerator import DeviceFault, accelerator
from PIL import Image
from sklearn.linear_model import LogisticRegression
from torch import distributed, nn

import nesy
from nesy import Example, datasets
from nesy.distributed import ProcessGroup, local_device

pytestmark = pytest.mark.filterwarnings("ignore:.*to a meta parameter")  # here that has values

MORE = """
:- neural(other/2, [0,1,2]).
:- choice(record(+term, -label), [honest, random]).
noisy(X, Y, Sum) :- record(X-Y, Kind), ( Kind == honest -> addition(X, Y, Sum) ; true ).
mixed(X, Y, Sum) :- digit(X, A), other(Y, B), Sum is A + B.
"""


@pytest.fixture
def device():
    with accelerator() as device:
        yield device


def test_the_stand_in_refuses_what_a_gpu_would(device):
    there = torch.ones(2, device=device)
    assert (there + 1).cpu().tolist() == [2, 2]
    for fault in (
        lambda: there + torch.ones(2),
        lambda: there.take(there.long()),
        lambda: torch.multinomial(there, 1, generator=torch.Generator()),
        there.double,
        there.numpy,
    ):
        with pytest.raises(DeviceFault):
            fault()


@pytest.mark.parametrize("measure", ["balanced", "soft", "confidence", "revisions", "similarity"])
def test_a_run_ends_as_on_the_cpu(kb_of, toy, device, tmp_path, measure):
    rows = [(x.double().numpy(), y.double().numpy(), total) for x, y, total in toy.sums(12)]
    rows += [Example("addition(X, Y, 1)", X=rows[0][0], Y=rows[1][0], target=0.2)]
    found = []
    for place in ("cpu", device, device):  # the last takes its weights from the checkpoint
        network = toy.network(0, nn.BatchNorm1d(32))
        kb = kb_of(toy.program + MORE, digit=network)
        kb.fit(
            "noisy",
            rows,
            device=place,
            epochs=4,
            seed=0,
            consistency=measure,
            labelled={"digit": list(zip(*toy.percepts(4, seed=5), strict=True))},
            validation=0.2,
            patience=9,
            callbacks=[lambda step: step.abduced()],
            checkpoint=tmp_path / f"{place}.checkpoint",
        )
        assert network[0].weight.device == torch.device(place)
        found.append(kb.evaluate("noisy", rows).log_likelihoods)
    assert found[1] == pytest.approx(found[0], abs=0.02) and found[2] == found[1]


def test_long_sums_start_from_their_clusters(toy, device):
    kb = nesy.load_kb(nesy.bundled("kb/addition.pl")).bind("digit", toy.network(labels=10))
    sums = datasets.number_sums(*toy.percepts(240, labels=10), 12)
    assert len(kb.fit("long_addition", sums, device=device, epochs=4, seed=0)) == 4


@pytest.mark.parametrize("other", [LogisticRegression, lambda: nn.Linear(12, 3)])
def test_networks_on_two_devices_train_together(kb_of, toy, device, other):
    kb = kb_of(toy.program + MORE, digit=toy.network().to(device), other=other())
    rows = [row for row in toy.sums(12) if row[2] < 6]
    kb.fit("mixed", rows, epochs=2, consistency="similarity", features=torch.Tensor.cpu, seed=0)
    assert kb.log_probability("mixed", rows).device == device


@pytest.mark.parametrize("kind", [nesy.LeNet, nesy.MLP, nesy.ConvNet, nesy.ImageEncoder])
def test_built_in_networks_train_answer_and_are_saved(kb_of, toy, tmp_path, monkeypatch, kind):
    monkeypatch.setenv("NESY_CACHE", str(tmp_path / "cache"))
    settings = {"shape": (1, 8, 8)}
    if kind is nesy.ImageEncoder:
        sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
        config = transformers.ViTConfig(image_size=16, intermediate_size=8, **sizes)
        transformers.ViTModel(config).save_pretrained(tmp_path / "vit")
        (tmp_path / "vit" / "preprocessor_config.json").write_text("{}")
        settings = {"encoder": tmp_path / "vit"}
    kb, pixels = kb_of(toy.program, digit=kind(4, **settings)), torch.rand(2, 1, 8, 8)
    with accelerator() as device:
        rows = [(pixels[0], pixels[1].to(device), 1), (Image.new("L", (8, 8)), pixels[1], 2)]
        kb.fit("addition", rows, device=device, epochs=2, seed=0)
        expected = kb.probability("digit(X, 1)", X=pixels[0])
        assert kb.explain("digit(X, _)", X=pixels[0])
        kb.save(tmp_path / "model")
    found = nesy.load_kb(tmp_path / "model").probability("digit(X, 1)", X=pixels[0])
    assert found == pytest.approx(expected, abs=1e-5)


def test_each_rank_takes_its_own_gpu(monkeypatch):
    assert local_device("cuda") == torch.device("cuda")
    monkeypatch.setenv("LOCAL_RANK", "3")
    devices = [str(local_device(name)) for name in ("cuda", "cuda:1", "cpu", "mps")]
    assert devices == ["cuda:3", "cuda:1", "cpu", "mps"]


@pytest.mark.parametrize(
    ("kind", "count", "expected"),
    [(None, 0, ["cpu:gloo"]), ("cuda", 2, [1, "cpu:gloo,cuda:nccl"]), ("cuda", 1, ["cpu:gloo"])],
)
def test_the_group_can_always_send_from_the_cpu(monkeypatch, kind, count, expected):
    for name, value in {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "LOCAL_RANK": "1"}.items():
        monkeypatch.setenv(name, value)
    done, visible = [], kind and torch.device(kind)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: visible)
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: count)
    monkeypatch.setattr(torch.accelerator, "set_device_index", done.append)
    monkeypatch.setattr(distributed, "is_backend_available", lambda _: True)
    monkeypatch.setattr(distributed, "init_process_group", done.append)
    ProcessGroup()
    assert done == expected


@pytest.mark.parametrize("carried", ["cpu", "meta"])
def test_tensors_travel_from_a_device_that_the_backend_has(monkeypatch, device, carried):
    sent = []
    monkeypatch.setenv("LOCAL_RANK", str(device.index))
    answers = {"is_initialized": True, "get_rank": 0, "get_world_size": 2}
    for name, answer in (answers | {"get_backend_config": f"{carried}:some"}).items():
        monkeypatch.setattr(distributed, name, lambda answer=answer: answer)
    for name in ("all_reduce", "broadcast"):
        monkeypatch.setattr(distributed, name, lambda tensor, *_: sent.append(tensor.device.type))
    group, tensors = ProcessGroup(), [torch.ones(2, device=device), torch.ones(1)]
    group.broadcast(tensors)
    group.average(tensors)
    assert sent == [carried] * 3 and [each.tolist() for each in tensors] == [[0.5, 0.5], [0.5]]
