"""What saving may touch, what a kill leaves, and how damage is reported."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import pytest

import nesy
from nesy.storage import check_target
from nesy.storage.manifest import FORMAT, sealed


def version(kb_of, number):
    kb = kb_of(f"source({number}).")
    kb.add(f"added({number})")
    return kb


def version_in(folder):
    [answer] = nesy.load_kb(folder).query("source(N), added(N)")
    return answer["N"]


def listing(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*"))


def rewrite(folder, **fields):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(sealed(manifest | fields)))


@pytest.fixture
def model(kb_of, tmp_path):
    version(kb_of, 1).save(tmp_path / "models" / "model")
    return tmp_path / "models" / "model"


KILLED = """
import os, signal, sys, nesy
kb, left = nesy.load_kb(sys.argv[1]), [int(sys.argv[3])]
def count(event, _):
    left[0] -= event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir")
    if not left[0]:
        left[0] = -1
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
kb.save(sys.argv[2])
"""


@pytest.mark.parametrize("existing", [True, False])
def test_a_kill_leaves_a_whole_model_and_the_next_save_clears_up(kb_of, model, tmp_path, existing):
    version(kb_of, 2).save(tmp_path / "new")
    first, clean, found = version(kb_of, 1), listing(model.parent), []
    for changes in itertools.count(2, 3):
        if not existing:
            shutil.rmtree(model)
        command = [sys.executable, "-c", KILLED, tmp_path / "new", model, str(changes)]
        status = subprocess.run(command).returncode
        found.append(version_in(model) if model.exists() else 0)
        first.save(model)
        assert len(listing(model.parent)) == len(clean)
        if status != -signal.SIGKILL:
            break
    assert (status, found, set(found)) == (0, sorted(found), {int(existing), 2})


def test_a_full_disk_leaves_the_old_model(kb_of, model, monkeypatch):
    def full(_, calls=iter(range(9))):  # noqa: B008
        if next(calls) == 2:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(nesy.NesyError, match="No space left"):
        version(kb_of, 2).save(model)
    assert version_in(model) == 1


def test_readers_and_writers_take_turns(kb_of, model):
    def keep_saving(kb):
        for _ in range(10):
            kb.save(model)

    writers = [threading.Thread(target=keep_saving, args=[version(kb_of, n)]) for n in (2, 3)]
    for writer in writers:
        writer.start()
    seen = {version_in(model) for _ in range(10)}
    for writer in writers:
        writer.join()
    assert seen <= {1, 2, 3}


def test_the_users_files_in_a_model_are_kept(kb_of, model):
    own = [
        model / "notes.pl",
        model / "runs" / "a.safetensors",
        next(model.glob("sources.*")) / "x",
    ]
    for path in own:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    version(kb_of, 2).save(model)
    assert version_in(model) == 2
    assert [path.read_text() for path in own] == ["mine"] * 3


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json"])
def test_another_folder_or_a_file_is_never_replaced(kb_of, tmp_path, name):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / name).write_text('{"format": 1}')
    for target in (tmp_path / "work", tmp_path / "work" / name, tmp_path / "work" / name / "in"):
        for attempt in (check_target, version(kb_of, 1).save):
            with pytest.raises(nesy.NesyError, match=r"not a saved model|is a file"):
                attempt(target)
    assert [path.read_text() for path in (tmp_path / "work").iterdir()] == ['{"format": 1}']


def test_an_empty_folder_or_a_link_is_a_target(kb_of, model, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "latest").symlink_to(model)
    for target in (tmp_path / "empty", tmp_path / "latest"):
        version(kb_of, 2).save(target)
    assert version_in(tmp_path / "empty") == version_in(model) == 2


def test_only_rank_0_writes(kb_of, model, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank, expected in (("1", 1), ("0", 2)):
        monkeypatch.setenv("RANK", rank)
        version(kb_of, 2).save(model)
        assert version_in(model) == expected


@pytest.mark.parametrize("harm", ["delete", "cut", "flip"])
def test_damage_to_any_file_is_named(model, harm):
    for path in [path for path in model.rglob("*") if path.is_file()]:
        content = path.read_bytes()
        path.unlink()
        if harm != "delete":
            path.write_bytes(content[:-3] if harm == "cut" else content.swapcase())
        with pytest.raises(nesy.LoadError, match=path.name):
            nesy.load_kb(model)
        path.write_bytes(content)


def test_saving_mends_a_damaged_file(kb_of, model):
    next(model.glob("facts.*")).write_text("?")
    version(kb_of, 1).save(model)
    assert version_in(model) == 1


def test_a_newer_format_is_neither_opened_nor_replaced(kb_of, model):
    rewrite(model, format=FORMAT + 1)
    for attempt in (nesy.load_kb, version(kb_of, 2).save):
        with pytest.raises(nesy.NesyError, match=f"format {FORMAT + 1}, from a newer nesy"):
            attempt(model)


@pytest.mark.parametrize("name", ["../../mine", "{outside}", "link", "", ".", "a\0"])
def test_no_path_leaves_the_folder(kb_of, model, tmp_path, name):
    (tmp_path / "mine").write_text("mine")
    (model / "link").symlink_to(tmp_path / "mine")
    rewrite(model, files={name.format(outside=tmp_path / "mine"): {"bytes": 4, "sha256": ""}})
    for attempt in (nesy.load_kb, version(kb_of, 2).save):
        with pytest.raises(nesy.NesyError, match="leaves the folder"):
            attempt(model)
    assert (tmp_path / "mine").exists()


@pytest.mark.parametrize("text", ["", "[]", "[" * 100_000, "\ud800", '{"kind": "nesy model"}'])
def test_a_manifest_that_is_none(model, text):
    (model / "manifest.json").write_bytes(text.encode(errors="surrogatepass"))
    with pytest.raises(nesy.LoadError, match=r"manifest\.json"):
        nesy.load_kb(model)


def test_a_manifest_that_an_editor_saved_again_is_sound(model):
    text = json.dumps(json.loads((model / "manifest.json").read_text()), indent=4, sort_keys=True)
    (model / "manifest.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert version_in(model) == 1
