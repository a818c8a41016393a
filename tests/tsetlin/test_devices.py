"""On a simulated device, the machine does just what it does on the CPU."""

import numpy as np
import pytest
import torch
from accelerator import DEVICE, accelerator

from nesy.tsetlin import Machine, Rows, fires
from nesy.tsetlin.classifier import TsetlinClassifier

X = np.random.default_rng(0).random((240, 4, 4))
CLASSES = (X[:, 0, 0] > 0.5).astype(int) + (X[:, 1, 1] > 0.7)
LABELS = (X[:, 0, :2] > 0.5).astype(int)


@pytest.mark.parametrize(
    ("y", "options"),
    [
        (CLASSES, {"epochs": None}),  # tries each style
        (CLASSES, {"patch": 2, "class_weight": {0: 2}}),
        (CLASSES, {"class_weight": "balanced", "distributed": True}),
        (LABELS, {"class_weight": "balanced", "weighted": False}),
    ],
)
def test_the_classifier(y, options, monkeypatch):
    monkeypatch.setattr("nesy.tsetlin.settings._MAX_EPOCHS", 1)
    monkeypatch.setattr("nesy.tsetlin.settings._MIN_EPOCHS", 1)

    def outcome(device):
        model = TsetlinClassifier(12, **{"epochs": 1} | options, device=device, random_state=0)
        model.fit(X, y).set_params(device="cpu").partial_fit(X[:20], y[:20])
        assert model.machine_.states.device == torch.device(device)
        restored = TsetlinClassifier.from_state(*model.state())
        return model.predict_proba(X).tolist(), model.describe(), restored.predict(X).tolist()

    expected = outcome("cpu")
    with accelerator():
        assert outcome(DEVICE) == expected


def test_the_machine_over_bindings():
    literals, counts = torch.from_numpy(X.reshape(-1, 8) < 0.3), torch.tensor([130, 0] + [7] * 50)

    def outcome(device):
        rows = Rows.pack(literals.to(device), counts.to(device))
        rule = torch.arange(8, device=device)[None] < 2
        specificity = torch.linspace(2, 5, 10, dtype=torch.float64)
        machine = Machine(8, n_clauses=10, specificity=specificity, signed=False, device=device)
        machine.assign(torch.zeros(1, dtype=torch.long, device=device), rule)
        machine.fit(rows, fires(rule, rows)[0], epochs=2, batch_size=16)
        return machine.votes(rows).tolist()

    expected = outcome("cpu")
    with accelerator():
        assert outcome(DEVICE) == expected


def test_under_torchrun_a_device_without_a_number_is_the_ranks_own(monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", str(DEVICE.index))
    with accelerator():
        model = TsetlinClassifier(12, epochs=1, device=DEVICE.type).fit(X, CLASSES)
        assert model.machine_.states.device == DEVICE
