"""Install SWI-Prolog and janus-swi into the running Python environment, without root."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from nesy.errors import SetupError

OLDEST = (9, 1, 12)
SWI_PROLOG = "swi-prolog 9.2.9.*"
JANUS = "janus-swi==1.5.3"
SCRIPTS = Path(sysconfig.get_path("scripts"))
PREFIX = Path(sys.prefix, "swi-prolog")


def search_path() -> str:
    """PATH with this environment's scripts first, whether or not it is activated."""
    return os.pathsep.join([str(SCRIPTS), os.environ.get("PATH", "")])


def find_swipl() -> tuple[Path, tuple[int, ...]] | None:
    """The `swipl` that a build of janus would use, and its version."""
    found = shutil.which("swipl", path=search_path())
    if found is None:
        return None
    banner = subprocess.run([found, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"(\d+)\.(\d+)\.(\d+)", banner)
    return (Path(found), tuple(map(int, version.groups()))) if version else None


def diagnosis() -> str:
    """Why janus cannot be imported, and the command that mends it."""
    found = find_swipl()
    if found is None:
        cause = "SWI-Prolog is not installed"
    elif found[1] < OLDEST:
        version, oldest = _dotted(found[1]), _dotted(OLDEST)
        cause = f"SWI-Prolog {version} at {found[0]} is too old: nesy needs {oldest} or newer"
    else:
        cause = "janus-swi, the bridge to SWI-Prolog, is missing or was built for another install"
    return f"{cause}. Run `nesy setup`, which installs it into this environment without root."


def bridged_version() -> str | None:
    """The version of the SWI-Prolog that janus starts, if it does."""
    digits = _start_bridge().stdout.strip()
    if not digits.isdigit():
        return None
    return _dotted((int(digits[:-4]), int(digits[-4:-2]), int(digits[-2:])))


def _start_bridge() -> subprocess.CompletedProcess[str]:
    """Another process tries, as a broken bridge may crash."""
    script = "import janus_swi as j; print(j.query_once('current_prolog_flag(version, V)')['V'])"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


def build_faults() -> list[str]:
    """What this machine lacks for building janus, each with the command that mends it."""
    faults = []
    compiler = (os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc").split()[0]
    if not shutil.which(compiler):
        faults.append(
            f"The C compiler {compiler} is missing. Run `sudo apt install gcc` (Debian, Ubuntu) "
            "or `xcode-select --install` (macOS)."
        )
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        faults.append("Python's headers are missing. Run `sudo apt install python3-dev`.")
    return faults


def install(say: Callable[[str], object], *, download: bool = False) -> None:
    """Make `swipl` and janus usable from this environment. What works already is left alone.

    A `swipl` on PATH is used if it is new enough, unless `download` is set.
    """
    found, link = find_swipl(), SCRIPTS / "swipl"
    usable = found[0] if found and found[1] >= OLDEST and not download else None
    if usable == link and bridged_version():
        return
    if not os.access(SCRIPTS, os.W_OK):
        raise SetupError(
            f"Cannot write to {SCRIPTS}. Install nesy in a virtual environment (python3 -m venv)."
        )
    if faults := build_faults():
        raise SetupError("\n".join(faults))
    if usable is None:
        say(f"Downloading SWI-Prolog from conda-forge into {PREFIX}")
        usable = _download()
    if usable != link:
        link.unlink(missing_ok=True)
        link.symlink_to(usable)
    say(f"Building janus-swi for {link.resolve()}")
    _build_janus()


def _download() -> Path:
    import asyncio

    import rattler

    async def fetch() -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [SWI_PROLOG], virtual_packages=machine)
        shutil.rmtree(PREFIX, ignore_errors=True)  # what is there is unfinished, or was moved
        await rattler.install(records, PREFIX, show_progress=False)

    try:
        asyncio.run(fetch())
    except Exception as error:  # rattler's errors share no other base
        raise SetupError(
            f"Cannot download SWI-Prolog from conda-forge: {error}\nCheck the network, or put "
            f"SWI-Prolog {_dotted(OLDEST)} or newer on PATH, and run `nesy setup` again."
        ) from None
    return PREFIX / "bin" / "swipl"


def _build_janus() -> None:
    if find_spec("pip") is None:
        subprocess.run([sys.executable, "-m", "ensurepip"], capture_output=True)
    # A janus wheel holds SWI-Prolog's absolute path, so a cached one belongs to another install.
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-cache-dir", "--force-reinstall"]
    environment = os.environ | {"PATH": search_path()}
    build = subprocess.run([*pip, JANUS], env=environment, capture_output=True, text=True)
    if build.returncode:
        raise SetupError(
            f"janus-swi could not be built:\n{build.stderr[-2000:]}\n"
            "If the cause is your own SWI-Prolog, `nesy setup --download` uses conda-forge's."
        )
    if not bridged_version():
        cause = _start_bridge().stderr.strip().rpartition("\n")[2]
        raise SetupError(
            f"janus-swi was built, but does not start: {cause}\n"
            "Check that neither SWI_HOME_DIR nor LD_LIBRARY_PATH leads to another SWI-Prolog."
        )


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
