import subprocess
import sys

from nesy.prolog import install


def test_a_working_install_is_left_alone(cli):
    assert cli("doctor").returncode == 0
    done = cli("setup")
    assert (done.stdout, done.stderr) == (f"SWI-Prolog {install.bridged_version()} is ready.\n", "")


def test_doctor_names_what_is_missing_and_the_remedy(cli, here, monkeypatch):
    monkeypatch.setattr(install, "bridged_version", lambda: None)
    monkeypatch.setattr(install, "_find_swipl", lambda _: None)
    monkeypatch.setenv("PATH", str(here))
    done = cli("doctor")
    assert done.returncode == 1
    assert "SWI-Prolog is not installed. Run `nesy setup`" in done.stdout
    assert "C compiler" in done.stdout


def without_bridge(here, script, input=""):
    """Run Python with janus hidden, and a set-up that only uncovers it."""
    (here / "janus_swi.py").write_text("raise ImportError('libswipl.so.9')")
    prelude = (
        "import os, sys, nesy.cli; from nesy.prolog import install\n"
        "install.install = lambda say: (say('Building'), os.remove('janus_swi.py'))\n"
    )
    return subprocess.run(
        [sys.executable, "-B", "-c", prelude + script], input=input, capture_output=True, text=True
    )


def test_a_command_sets_up_on_first_use_and_keeps_its_streams(here):
    script = "sys.argv[1:] = ['repl', 'family.pl']; nesy.cli.main()"
    done = without_bridge(here, script, "parent(tom, X).\n")
    assert (done.returncode, done.stdout.strip()) == (0, "X = bob.")
    assert "sets it up now" in done.stderr and "Building" in done.stderr


def test_a_command_that_needs_no_prolog_sets_nothing_up(here):
    done = without_bridge(here, "sys.argv[1:] = ['query', '--help']; nesy.cli.main()")
    assert (done.returncode, done.stderr) == (0, "")


def test_python_installs_nothing_and_names_the_command(here):
    last = without_bridge(here, "nesy.load_kb('family.pl')").stderr.splitlines()[-1]
    assert "SetupError" in last and "Run `nesy setup`" in last
    assert (here / "janus_swi.py").exists()
