"""The networks and the percepts of a saved model."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from torch import nn

import nesy
from nesy.storage import layers

ONE = ":- neural(a/2, [x, y, z]).\nplain(1)."
TWO = ONE + "\n:- neural(b/2, [x, y, z])."
IMAGE = torch.rand(1, 8, 8, generator=torch.Generator().manual_seed(0))


class Own(nn.Module):
    def __init__(self, width=3):
        super().__init__()
        self.first, self.second = nn.Linear(64, 64), nn.Linear(64, 64)
        self.second.weight = self.first.weight
        self.last = nn.Parameter(torch.randn(width, 64).T)

    def forward(self, batch):
        return self.second(self.first(batch.flatten(1))) @ self.last


def linear():
    return nn.Sequential(nn.Flatten(), nn.Linear(64, 3))


def chances(kb, name="a", percept=IMAGE):
    return kb.distribution(f"{name}(X, L)", X=percept)


def network(kb, name="a"):
    return kb.sources[name].model.network


@pytest.mark.parametrize(
    "make",
    [
        lambda: nesy.LeNet(3),
        lambda: nesy.MLP(3, shape=(1, 8, 8), hidden=[5]),
        lambda: nesy.ConvNet(3, shape=(1, 8, 8), width=4),
        lambda: linear().double(),
        lambda: nn.Sequential(
            nn.Sequential(nn.Conv2d(1, 2, 3, padding="same", bias=False), nn.BatchNorm2d(2)),
            *(nn.MaxPool2d(2), nn.LeakyReLU(0.3), nn.Flatten(), nn.Dropout(), nn.Linear(32, 3)),
            nn.Softmax(1),
        ),
    ],
)
def test_known_networks_need_no_argument(kb_of, tmp_path, make):
    kb = kb_of(ONE, a=make())
    kb.save(tmp_path / "model")
    random = torch.get_rng_state()
    assert chances(nesy.load_kb(tmp_path / "model")) == chances(kb)
    assert torch.equal(random, torch.get_rng_state())


def test_every_listed_layer_has_a_recipe():
    needs = {"Conv": (2, 2, 3), "Norm": (2,), "Pool": (2,), "Pad": (1,), "Linear": (2, 3)}
    needs |= {"Embedding": (4, 2), "Unflatten": (1, (2, 2)), "GroupNorm": (1, 2)}
    for name, kind in layers._LAYERS.items():
        arguments = [(), *(value for part, value in needs.items() if part in name)][-1]
        assert layers.recipe_for(kind(*arguments)), name


def test_an_altered_network_is_not_mistaken_for_a_known_one():
    hooked, headed = linear(), nesy.LeNet(3)
    hooked[1].register_forward_hook(lambda *_: None)
    headed.dense[1] = nn.Tanh()
    assert layers.recipe_for(hooked) is None
    assert layers.recipe_for(headed) is None


def test_another_module_waits_for_its_class_and_keeps_its_weights(kb_of, tmp_path):
    kb = kb_of(ONE, a=Own())
    kb.save(tmp_path / "first")
    waiting = nesy.load_kb(tmp_path / "first")
    assert list(waiting.query("plain(X)")) == [{"X": 1}]
    with pytest.raises(nesy.NesyError, match=r"networks=\{'a': Own"):
        list(waiting.query("a(X, L)", X=IMAGE))
    waiting.save(tmp_path / "second")
    given = Own()
    assert chances(nesy.load_kb(tmp_path / "second", networks={"a": given})) == chances(kb)
    assert given.first.weight is given.second.weight


def test_a_network_that_does_not_fit_is_left_untouched(kb_of, tmp_path, caplog):
    kb_of(ONE, a=Own()).save(tmp_path / "model")
    given = Own(width=4)
    before = given.first.weight.clone()
    with pytest.raises(nesy.LoadError, match=r"its last is \[64, 4\], not \[64, 3\]"):
        nesy.load_kb(tmp_path / "model", networks={"a": given})
    assert torch.equal(given.first.weight, before)
    nesy.load_kb(tmp_path / "model").bind("a", Own())
    assert "without its saved weights" in caplog.text


def test_shared_networks_and_layers_stay_shared(kb_of, tmp_path):
    both, trunk = Own(), nn.Linear(64, 5)
    kb_of(TWO, a=both, b=both).save(tmp_path / "whole")
    again = nesy.load_kb(tmp_path / "whole", networks={"b": Own()})
    assert network(again, "a") is network(again, "b")
    trunk.bias.requires_grad_(False)
    heads = {name: nn.Sequential(nn.Flatten(), trunk, nn.Linear(5, 3)) for name in "ab"}
    kb_of(TWO, **heads).save(tmp_path / "part")
    again = nesy.load_kb(tmp_path / "part")
    assert network(again, "a")[1].weight is network(again, "b")[1].weight
    assert [p.requires_grad for p in network(again).parameters()] == [True, False, True, True]
    with pytest.raises(nesy.NesyError, match="a network each"):
        nesy.load_kb(tmp_path / "part", networks=dict.fromkeys("ab", heads["a"]))


def test_an_open_model_keeps_its_weights_when_the_folder_changes(kb_of, tmp_path):
    kb = kb_of(ONE, a=linear())
    kb.save(tmp_path / "model")
    opened = nesy.load_kb(tmp_path / "model")
    kb_of(ONE, a=linear()).save(tmp_path / "model")
    assert chances(opened) == chances(kb)


def test_training_goes_on_from_a_model(kb_of, tmp_path):
    kb = kb_of(ONE + "\n:- choice(coin/1, [h, t]).\nboth(X, L, C) :- a(X, L), coin(C).", a=linear())
    rows = [(IMAGE, "x", "h"), (1 - IMAGE, "y", "h"), (IMAGE / 2, "z", "t")]
    kb.fit("both", rows, epochs=2, seed=0)
    kb.save(tmp_path / "model")
    again = nesy.load_kb(tmp_path / "model")
    assert (again.choices, again.history) == (kb.choices, kb.history)
    again.fit("both", rows, epochs=2, seed=1)
    again.save(tmp_path / "model")
    assert chances(nesy.load_kb(tmp_path / "model")) == chances(again) != chances(kb)


def test_parameters_and_the_scale_of_errors_return(kb_of, tmp_path):
    kb = kb_of(":- parameter(slope, 1).")
    kb.reasoner.residuals.parameters, kb.reasoner.residuals.scale = [["slope", 2.5]], 0.25
    kb.save(tmp_path / "model")
    nesy.load_kb(tmp_path / "model").save(tmp_path / "model")
    residuals = nesy.load_kb(tmp_path / "model").reasoner.residuals
    assert (residuals.parameters, residuals.scale) == ([["slope", 2.5]], 0.25)


def test_image_files_are_read_as_before(kb_of, tmp_path):
    Image.linear_gradient("L").save(tmp_path / "big.png")
    kb = kb_of(TWO, a=linear())
    kb.bind("b", linear(), preprocessing=lambda image: IMAGE * image.width)
    chances(kb)
    kb.save(tmp_path / "model")
    again = nesy.load_kb(tmp_path / "model")
    assert chances(again, "a", tmp_path / "big.png") == chances(kb, "a", tmp_path / "big.png")
    with pytest.raises(nesy.NesyError, match="preprocessing="):
        chances(again, "b", tmp_path / "big.png")
    again = nesy.load_kb(tmp_path / "model", preprocessing={"b": lambda image: IMAGE * 256})
    assert chances(again, "b", tmp_path / "big.png") == chances(kb, "b", tmp_path / "big.png")


@pytest.mark.parametrize(
    "make",
    [
        lambda: nesy.TsetlinClassifier(20, epochs=1, random_state=0),
        lambda: make_pipeline(StandardScaler(), LogisticRegression()),
        lambda: make_pipeline(StandardScaler(), nesy.TsetlinClassifier(20, epochs=1)),
        lambda: OneVsRestClassifier(make_pipeline(nesy.TsetlinClassifier(20, epochs=1))),
        lambda: RandomForestClassifier(3),
        lambda: KNeighborsClassifier(),
        lambda: MLPClassifier(4, n_iter_no_change=1, tol=1),
    ],
)
def test_classifiers_return_without_pickle(kb_of, tmp_path, make):
    rows = np.random.default_rng(0).random((30, 64))
    kb = kb_of(ONE, a=make().fit(rows, ["x", "y", "z"] * 10))
    kb.save(tmp_path / "model")
    assert chances(nesy.load_kb(tmp_path / "model")) == chances(kb)
    assert chances(nesy.load_kb(tmp_path / "model", networks={"a": make()})) == chances(kb)


def test_a_classifier_from_another_package_waits_for_one_like_it(kb_of, tmp_path, monkeypatch):
    (tmp_path / "own_classifiers.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\nclass Bayes(GaussianNB): pass"
    )
    monkeypatch.syspath_prepend(tmp_path)
    from own_classifiers import Bayes

    kb = kb_of(ONE, a=Bayes().fit(np.random.default_rng(0).random((30, 64)), [0, 1, 2] * 10))
    kb.save(tmp_path / "model")
    with pytest.raises(nesy.NesyError, match="networks="):
        chances(nesy.load_kb(tmp_path / "model"))
    assert chances(nesy.load_kb(tmp_path / "model", networks={"a": Bayes()})) == chances(kb)


def test_a_classifier_that_cannot_be_saved_stops_the_save(kb_of, tmp_path):
    kb = kb_of(ONE, a=make_pipeline(FunctionTransformer(lambda x: x), LogisticRegression()))
    with pytest.raises(nesy.NesyError, match="The network of a cannot be saved"):
        kb.save(tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_facts_keep_their_percepts(kb_of, tmp_path):
    picture = Image.linear_gradient("L")
    files = [tmp_path / side / "same.png" for side in "lr"]
    for path in files:
        path.parent.mkdir()
        picture.save(path)
    held = [IMAGE, IMAGE.transpose(1, 2), IMAGE.clone(), IMAGE.numpy() / 2, picture, *files]
    kb = kb_of(ONE, a=linear())
    kb.add([nesy.Term("shows", at, each) for at, each in enumerate(held)])
    list(kb.query("assertz(also([X], T))", X=IMAGE, T=nesy.Percept("some text")))
    goals = [f"shows({at}, _X), a(_X, L)" for at in range(len(held))]
    before = [kb.distribution(goal) for goal in goals]
    kb.save(tmp_path / "model")
    for path in files:
        path.unlink()
    again = nesy.load_kb(shutil.move(tmp_path / "model", tmp_path / "moved"))
    again.save(tmp_path / "moved")
    assert [again.distribution(goal) for goal in goals] == before
    [found] = again.query("also([X], T), findall(_N, shows(_N, X), Ns)")
    assert (found["Ns"], found["T"].value) == ([0], "some text")
    assert list(again.query("shows(N, X)", X=found["X"])) == [{"N": 0}]
    assert not list(again.query("shows(5, _X), shows(6, _X)"))
    kb = kb_of("")
    kb.add("odd(X)", X=nesy.Percept(object()))
    with pytest.raises(nesy.NesyError, match="made of a object"):
        kb.save(tmp_path / "odd")


def test_a_logical_query_of_a_model_imports_no_torch(kb_of, tmp_path):
    kb = kb_of(ONE + "\nred(a). red(b).", a=linear())
    kb.add("shows(1, X)", X=IMAGE)
    kb.fit("a", [(IMAGE, "x")], epochs=1)
    kb.learn(
        "warm/1",
        pos=["a", "b"],
        neg=["c", "d"],
        modes=["modeb(1, red(+any))", "modeh(1, warm(+any))"],
    )
    kb.save(tmp_path / "model")
    code = (
        "import nesy, sys; kb = nesy.load_kb(sys.argv[1]); print(*kb.query('shows(N, _)'));"
        "print({'torch', 'numpy', 'sklearn'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, tmp_path / "model"], text=True)
    assert output == "{'N': 1}\nset()\n"


def test_a_reopened_model_asks_for_its_feature_function(kb_of, tmp_path):
    rows = [(IMAGE + n, "xyz"[n % 3]) for n in range(6)]
    kb = kb_of(ONE).bind("a", nesy.MLP(3, shape=(1, 8, 8)), features=torch.tanh)
    kb.save(tmp_path / "model")
    again = nesy.load_kb(tmp_path / "model")
    again.fit("a", rows, epochs=1)
    assert "least consistent" in again.report(tmp_path / "page.html").read_text()
    with pytest.raises(nesy.NesyError, match="features=function"):
        again.fit("a", rows, epochs=1, consistency="similarity")
    assert again.fit("a", rows, epochs=1, consistency="similarity", features=torch.tanh).epochs
