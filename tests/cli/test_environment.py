import os

import pytest

from nesy.errors import SetupError
from nesy.prolog import install


@pytest.fixture
def bare_machine(here, monkeypatch):
    """An environment with no SWI-Prolog, and an empty folder as the whole PATH."""
    for folder in ("scripts", "path"):
        (here / folder).mkdir()
    monkeypatch.setattr(install, "SCRIPTS", here / "scripts")
    monkeypatch.setattr(install, "bridged_version", lambda: None)
    monkeypatch.setenv("PATH", str(here / "path"))
    return here / "path"


def put_swipl(folder, version):
    (folder / "swipl").write_text(f"#!/bin/sh\necho SWI-Prolog version {version} for x86_64-linux")
    (folder / "swipl").chmod(0o755)
    return folder / "swipl"


def test_a_working_install_is_left_alone(cli):
    assert cli("doctor").returncode == 0
    assert cli("setup").stdout == f"SWI-Prolog {install.bridged_version()} is ready.\n"


def test_doctor_names_what_is_missing_and_the_remedy(cli, bare_machine):
    done = cli("doctor")
    assert done.returncode == 1
    assert "SWI-Prolog is not installed. Run `nesy setup`" in done.stdout
    assert "C compiler" in done.stdout
    put_swipl(bare_machine, "9.0.4")
    assert "9.0.4 at" in cli("doctor").stdout


def test_first_use_without_the_bridge_gives_the_remedy(process, here):
    (here / "janus_swi.py").write_text("raise ImportError('libswipl.so.9')")
    done = process("query", "family.pl", "true", env=os.environ | {"PYTHONPATH": str(here)})
    assert (done.returncode, "Run `nesy setup`" in done.stderr) == (2, True)


def test_setup_needs_a_compiler_before_it_downloads(bare_machine):
    with pytest.raises(SetupError, match="C compiler"):
        install.install(print)


@pytest.mark.parametrize(
    ("version", "download", "used"),
    [("9.2.9", False, "path"), ("9.2.9", True, "fetched"), ("9.0.4", False, "fetched")],
)
def test_setup_takes_a_new_enough_swipl(bare_machine, here, monkeypatch, version, download, used):
    put_swipl(bare_machine, version)
    (here / "fetched").mkdir()
    monkeypatch.setattr(install, "_download", lambda: put_swipl(here / "fetched", "9.2.9"))
    monkeypatch.setattr(install, "build_faults", list)
    monkeypatch.setattr(install, "_build_janus", lambda: None)
    install.install(print, download=download)
    assert (here / "scripts/swipl").resolve().parent.name == used
