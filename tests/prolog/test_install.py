"""Set-up in a make-believe environment, with stand-ins for conda-forge, pip and the bridge."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import rattler

from nesy.errors import SetupError
from nesy.prolog import install


def put_swipl(folder, version):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "swipl").write_text(f"#!/bin/sh\necho SWI-Prolog version {version} for x86_64-linux")
    (folder / "swipl").chmod(0o755)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A virtual environment with no SWI-Prolog. Downloads and builds are noted, not made."""
    env, path = tmp_path / "env", tmp_path / "path"
    paths = {name: env / name for name in ("scripts", "platlib", "stdlib")}
    for folder in (path, *paths.values()):
        folder.mkdir(parents=True)
    own = SimpleNamespace(env=env, path=path, link=env / "scripts/swipl", stop=None)
    own.solved, own.builds, own.offered = [], [], ["linux-64", "osx-arm64"]

    class Gateway:
        async def query(self, channels, platforms, **_):
            return [["swi-prolog"] * (each in own.offered) for each in platforms]

    async def solve(channels, platforms, **_):
        own.solved.append(platforms[0])

    async def unpack(records, prefix, **_):
        put_swipl(prefix / "bin", "9.2.9")
        if own.stop == "download":
            raise KeyboardInterrupt

    def run(command, real=install._run, **options):
        if command[-1] == "--version":
            return real(command)
        if "install" in command:
            own.builds.append(command)
            time.sleep(0.05)
            if own.stop == "build":
                raise KeyboardInterrupt
        return subprocess.CompletedProcess(command, 0, "90209" if own.builds else "", "")

    for name, stand_in in {"Gateway": Gateway, "solve": solve, "install": unpack}.items():
        monkeypatch.setattr(rattler, name, stand_in)
    monkeypatch.setattr(install, "_run", run)
    monkeypatch.setattr(install, "build_faults", list)
    monkeypatch.setattr(install.sysconfig, "get_paths", lambda: paths)
    monkeypatch.setattr(os, "uname", lambda: ("Linux", "", "", "", "x86_64"))
    monkeypatch.setattr(sys, "prefix", str(env))
    monkeypatch.setenv("PATH", str(path))
    monkeypatch.setenv("NESY_CACHE", str(tmp_path / "cache"))
    return own


def test_setup_needs_a_compiler_before_it_downloads(tmp_path, monkeypatch):
    monkeypatch.setattr(install, "bridged_version", lambda: None)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CC", "cc")
    with pytest.raises(SetupError, match="C compiler"):
        install.install(print)


@pytest.mark.parametrize(
    ("version", "download", "used"),
    [
        ("9.2.0", False, "path"),
        ("10.0.0", False, "path"),
        ("9.2.9", True, "bin"),
        ("9.1.22", False, "bin"),
    ],
)
def test_setup_takes_a_new_enough_swipl(machine, version, download, used):
    put_swipl(machine.path, version)
    assert ("too old" in install.diagnosis()) == (version == "9.1.22")
    install.install(print, download=download)
    assert machine.link.resolve().parent.name == used
    assert machine.builds[0][-1] == install.requirements()["prolog"][0]


def test_a_program_called_swipl_is_never_replaced(machine):
    put_swipl(machine.link.parent, "9.0.4")
    install.install(print)
    assert "9.0.4" in machine.link.read_text() and install.bridged_version() == "9.2.9"


def test_the_download_is_for_the_machines_own_platform(machine, monkeypatch):
    monkeypatch.setattr(os, "uname", lambda: ("Linux", "", "", "", "aarch64"))
    with pytest.raises(SetupError, match=r"no build .*linux-aarch64"):
        install.install(print)
    monkeypatch.setattr(os, "uname", lambda: ("Darwin", "", "", "", "arm64"))
    install.install(print)
    assert machine.solved == ["osx-arm64"]


@pytest.mark.parametrize(("stop", "downloads"), [("download", 2), ("build", 1)])
def test_an_interrupted_setup_is_not_used_and_is_taken_up_again(machine, stop, downloads):
    machine.stop = stop
    with pytest.raises(KeyboardInterrupt):
        install.install(print)
    with pytest.raises(SetupError, match=r"has not finished. Run `nesy setup`"):
        install.bridge(lambda: pytest.fail("half an install was loaded"))
    machine.stop = None
    install.install(print)
    assert (len(machine.solved), install.bridged_version()) == (downloads, "9.2.9")


def test_two_setups_at_once_build_once(machine):
    threads = [threading.Thread(target=install.install, args=[print]) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(machine.solved), len(machine.builds)) == (1, 1)


def test_a_read_only_environment_is_served_from_the_cache(machine, tmp_path, monkeypatch):
    def access(path, mode, real=os.access):
        return not (mode == os.W_OK and Path(path).is_relative_to(machine.env)) and real(path, mode)

    monkeypatch.setattr(os, "access", access)
    before = sorted(machine.env.rglob("*"))
    install.install(print)
    target = Path(machine.builds[0][machine.builds[0].index("--target") + 1])
    assert target.is_relative_to(tmp_path / "cache") and sorted(machine.env.rglob("*")) == before
    target.mkdir()
    monkeypatch.setattr(sys, "path", [])
    install.bridge(lambda: SimpleNamespace(query_once=lambda _: {"V": 100000}))
    assert sys.path == [str(target)]


def test_an_environment_without_pip_borrows_one(machine, monkeypatch):
    monkeypatch.setattr(install, "find_spec", lambda _: None)
    install.install(print)
    python, *words = machine.builds[0]
    assert python != sys.executable and words[:4] == ["-m", "pip", "--python", sys.executable]


def test_a_bridge_to_too_old_a_prolog_is_refused(machine):
    with pytest.raises(SetupError, match="nesy setup"):
        install.bridge(lambda: SimpleNamespace(query_once=lambda _: {"V": 90122}))


def test_a_read_only_install_works_for_a_user_without_a_home(machine, monkeypatch):
    def homeless():
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.setattr(install, "cache_folder", homeless)
    monkeypatch.setattr(os, "access", lambda *_: False)
    janus = SimpleNamespace(query_once=lambda _: {"V": 90209})
    assert install.bridge(lambda: janus) is janus
