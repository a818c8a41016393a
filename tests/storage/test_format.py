"""A model of each format opens as it did when it was saved, and no manifest gets a raw error."""

import copy
import json
import random
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import nesy
from nesy.storage.manifest import sealed

FIXTURE = Path(__file__).with_name("format1")
ODD = [None, True, -1, 0, 7, 0.5, float("nan"), "", "x", "shade", "coin", "warm/1", [], [[]], {}]
ODD += [[1], ["x"], {"x": 1}, "../x", "\0", "\ud800"]


def places(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 5)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


def changed(manifest, place, value):
    """`manifest` with one value changed, or removed by `...`, and a checksum that hides it."""
    manifest = holder = copy.deepcopy(manifest)
    for key in place[:-1]:
        holder = holder[key]
    if value is ...:
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    return sealed(manifest)


def mutated(manifest, rng):
    values = [*ODD, *ODD, *[...] * 6, *manifest["files"]]
    return changed(manifest, rng.choice(list(places(manifest))), rng.choice(values))


def use(folder):
    with nesy.load_kb(folder) as kb:
        list(kb.query("shows(_, X), shade(X, _), voted(X, _), coin(_), warm(_)"))
        str(kb.explain("warm(a)")), repr(kb.history), list(map(str, kb.theories.values()))
        kb.save(folder.with_name("again"))


def test_a_model_of_format_1(tmp_path):
    kb = nesy.load_kb(FIXTURE)
    seen = kb.query("shows(Kind, _X), shade(_X, Shade), voted(_X, Shade)")
    shades = {"tensor": "dark", "file": "light", "array": "light", "image": "dark"}
    assert {answer["Kind"]: answer["Shade"] for answer in seen} == shades
    assert [answer["X"] for answer in kb.query("warm(X)")] == ["a", "c", "Émile"]
    assert next(kb.query("says(T)"))["T"].value == "some text"
    assert next(kb.query("shows(file, _X), tossed(_X, Other, heads)")) == {"Other": "dark"}
    assert kb.choices["coin"]["heads"] == pytest.approx(0.75, abs=0.05)
    assert (len(kb.history), kb.theories["warm/1"].training.accuracy) == (4, 1)
    kb.save(tmp_path / "again")
    assert json.loads(next(tmp_path.glob("again/sample.*")).read_text())["examples"] == 12


def test_a_model_of_format_2():
    kb = nesy.load_kb(FIXTURE.with_name("format2"))
    goals = {
        "setof(_Y, way(a, _Y), X)": [["a", "b"]],
        "a ~> X ; half(8, X) ; here(X) ; notes:seen(X)": ["b", 4, "a", "a"],
        "recorded(log, X) ; get_flag(runs, X) ; gensym(g, X)": ["loaded", "asked", 3, "g2"],
        "rdf(a, near, X) ; X is 1 / 2": ["b", Fraction(1, 2)],
        "nb_getval(note, X)": [nesy.Percept("some text")],
    }
    assert {goal: [answer["X"] for answer in kb.query(goal)] for goal in goals} == goals
    assert kb.probability("coin(_)") == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (("theories", 0, "clauses", 0, "positives"), "x"),
        (("theories", 0, "clauses", 0, "weight"), ["x"]),
        (("theories", 0, "clauses", 0, "text"), {}),
        (("theories", 0, "training", "true_positives"), None),
        (("history", "seed"), "\ud800"),
        (("networks", 0, "recipe", "layers", 0, 1, "layer"), "DataParallel"),
        (("networks", 1, "recipe", "encoding", "features", "missing"), {}),
    ],
)
def test_a_field_of_the_wrong_kind_is_refused(tmp_path, place, value):
    folder = shutil.copytree(FIXTURE, tmp_path / "model")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(changed(manifest, place, value)))
    with pytest.raises(nesy.NesyError, match="damaged"):
        use(folder)


def test_a_changed_manifest_works_or_gets_a_nesy_error(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "model")
    manifest, rng, refused = json.loads((folder / "manifest.json").read_text()), random.Random(0), 0
    for _ in range(60):
        (folder / "manifest.json").write_text(json.dumps(mutated(manifest, rng)))
        try:
            use(folder)
        except nesy.NesyError:
            refused += 1
    assert refused > 20
