"""Installing SWI-Prolog and janus-swi, its bridge to Python, without root."""

import fcntl
import importlib
import os
import re
import shutil
import sys
import sysconfig
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from nesy import conda
from nesy.errors import SetupError
from nesy.files import bundled, cache_folder

if TYPE_CHECKING:
    from subprocess import CompletedProcess

Say = Callable[[str], object]

OLDEST = (9, 2, 0)
SWI_PROLOG = "swi-prolog >=9.2.9,<11"  # the lowest is taken: nesy's tests run on 9.2.9
_VERSION = "current_prolog_flag(version, V)"

on_first_use: Say | None = None
"""The command line sets this. A missing bridge is then installed, with the steps said here."""


class Home:
    """Where set-up writes: this Python environment, or the user's cache if that is read-only."""

    def __init__(self) -> None:
        paths = sysconfig.get_paths()
        managed = sys.prefix == sys.base_prefix and (
            Path(paths["stdlib"], "EXTERNALLY-MANAGED").exists()  # by the system: pip keeps out
        )
        folders = sys.prefix, paths["scripts"], paths["platlib"]
        self.folder, self.scripts = Path(sys.prefix), Path(paths["scripts"])
        self.packages: Path | None = None
        """The folder that holds janus, unless the environment does."""
        if managed or not all(os.access(each, os.W_OK) for each in folders):
            name = f"{sys.implementation.cache_tag}-{zlib.crc32(os.fsencode(sys.prefix)):08x}"
            with suppress(RuntimeError):  # a container's user may have no home folder
                self.folder = cache_folder() / "prolog" / name
                self.scripts, self.packages = self.folder / "bin", self.folder / "packages"
        self.unfinished = self.folder / "swi-prolog.unfinished"
        """Exists from set-up's first change until the bridge has been seen to start."""

    @property
    def is_unfinished(self) -> bool:
        return os.access(self.unfinished, os.F_OK)  # `exists` raises in another user's home


def requirements() -> dict[str, list[str]]:
    """What pyproject.toml declares, by extra. What nesy always needs is under ""."""
    import tomllib

    project = tomllib.loads(bundled("pyproject.toml").read_text(encoding="utf-8"))["project"]
    return {"": project["dependencies"], **project["optional-dependencies"]}


def bridge(load: Callable[[], Any]) -> Any:
    """janus, which `load` imports. If it is missing: install it `on_first_use`, or else raise."""
    home = Home()

    def loaded() -> Any:
        if home.is_unfinished:  # half an install may crash the process
            return None
        if home.packages and os.access(home.packages, os.R_OK):
            sys.path.insert(0, str(home.packages))
        try:
            return load()
        except ImportError:
            return None

    if (janus := loaded()) is None and on_first_use:
        on_first_use("This command needs SWI-Prolog, so nesy sets it up now. This happens once.")
        install(on_first_use)
        importlib.invalidate_caches()
        janus = loaded()
    if janus is None or _version(janus.query_once(_VERSION)["V"]) < OLDEST:
        raise SetupError(diagnosis())
    return janus


def diagnosis() -> str:
    """Why janus cannot be used, and the command that mends it."""
    home = Home()
    found = _find_swipl(home)
    if home.is_unfinished:
        cause = "The set-up of SWI-Prolog has not finished"
    elif found is None:
        cause = "SWI-Prolog is not installed"
    elif found[1] < OLDEST:
        version, oldest = _dotted(found[1]), _dotted(OLDEST)
        cause = f"SWI-Prolog {version} at {found[0]} is too old: nesy needs {oldest} or newer"
    else:
        cause = "janus-swi, the bridge to SWI-Prolog, is missing or was built for another install"
    return f"{cause}. Run `nesy setup`, which installs it without root."


def bridged_version() -> str | None:
    """The version of the SWI-Prolog that janus starts, if it does and that is new enough."""
    home = Home()
    digits = "" if home.is_unfinished else _start_bridge(home).stdout.strip()
    return _dotted(found) if digits.isdigit() and (found := _version(digits)) >= OLDEST else None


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


def install(say: Say, *, download: bool = False) -> None:
    """Make `swipl` and janus usable from this environment. What works already is left alone.

    A `swipl` on PATH is used if it is new enough, unless `download` is set.
    """
    if not download and bridged_version():
        return
    if faults := build_faults():
        raise SetupError("\n".join(faults))
    home = Home()
    with _alone(home, say) as lock:
        if not download and bridged_version():  # by the set-up that this one waited for
            return
        found, link = _find_swipl(home), home.scripts / "swipl"
        swipl = found[0] if found and found[1] >= OLDEST and not download else _download(home, say)
        home.unfinished.touch()
        users_own = link.exists() and not link.is_symlink()
        if swipl != link and not users_own:
            link.unlink(missing_ok=True)
            link.symlink_to(swipl)
        say(f"Building janus-swi for {swipl.resolve()}")
        _build_janus(home, swipl, lock)
        home.unfinished.unlink()


@contextmanager
def _alone(home: Home, say: Say) -> Iterator[IO[str]]:
    """Hold the lock that lets one set-up run at a time. It ends with the processes that hold it."""
    try:
        home.scripts.mkdir(parents=True, exist_ok=True)
        lock = (home.folder / "swi-prolog.lock").open("a")
    except OSError as error:
        raise SetupError(
            f"Cannot set up SWI-Prolog in {home.folder}: {error.strerror}. Set NESY_CACHE to a "
            "folder that you may write to, or install nesy in a virtual environment of your own."
        ) from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("Waiting for another nesy command, which is setting up SWI-Prolog")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock


def _find_swipl(home: Home) -> tuple[Path, tuple[int, ...]] | None:
    """The `swipl` that set-up linked, or else the one on PATH, and its version."""
    found = shutil.which("swipl", path=_path_with(home.scripts))
    if found is None:
        return None
    version = re.search(r"(\d+)\.(\d+)\.(\d+)", _run([found, "--version"]).stdout)
    return (Path(found).absolute(), tuple(map(int, version.groups()))) if version else None


def _download(home: Home, say: Say) -> Path:
    prefix, link = home.folder / "swi-prolog", home.scripts / "swipl"

    async def unpack(_: object, sources: dict[str, Any]) -> None:
        import rattler

        say(f"Downloading SWI-Prolog for {conda.platform()} from conda-forge into {prefix}")
        records = await rattler.solve(
            conda.CHANNELS,
            virtual_packages=rattler.VirtualPackage.detect(),
            strategy="lowest-direct",
            **sources,
        )
        home.unfinished.touch()
        if link.is_symlink():  # so that no later run takes half a download for a whole one
            link.unlink()
        shutil.rmtree(prefix, ignore_errors=True)
        await rattler.install(records, prefix, show_progress=False)

    remedy = (
        f"You can also install SWI-Prolog {_dotted(OLDEST)} or newer from "
        "https://www.swi-prolog.org or your system's packages, put it on PATH and run `nesy setup`."
    )
    conda.download("SWI-Prolog", SWI_PROLOG, unpack, remedy)
    return prefix / "bin" / "swipl"


def _build_janus(home: Home, swipl: Path, lock: IO[str]) -> None:
    # A janus wheel holds SWI-Prolog's absolute path, so a cached one belongs to another install.
    options = ["--quiet", "--no-cache-dir", "--force-reinstall"]
    options += ["--upgrade", "--target", str(home.packages)] if home.packages else []
    with _pip() as pip:
        build = _run(
            [*pip, "install", *options, *requirements()["prolog"]],
            env=os.environ | {"PATH": _path_with(swipl.parent)},
            pass_fds=[lock.fileno()],  # if nesy is killed, pip goes on, and must keep others out
        )
    if build.returncode:
        raise SetupError(
            f"janus-swi could not be built:\n{build.stderr[-2000:]}\n"
            "If the cause is your own SWI-Prolog, `nesy setup --download` uses conda-forge's."
        )
    if (start := _start_bridge(home)).returncode:
        cause = start.stderr.strip().rpartition("\n")[2]
        raise SetupError(
            f"janus-swi was built, but does not start: {cause}\n"
            "Check that neither SWI_HOME_DIR nor LD_LIBRARY_PATH leads to another SWI-Prolog."
        )


@contextmanager
def _pip() -> Iterator[list[str]]:
    """The command for pip. An environment that has none, as uv makes them, borrows one."""
    if find_spec("pip"):
        yield [sys.executable, "-P", "-m", "pip"]
        return
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        if _run([sys.executable, "-m", "venv", folder]).returncode:
            raise SetupError(
                "janus-swi is built by pip, which this Python lacks. Install pip in this "
                "environment, or run `sudo apt install python3-venv` (Debian, Ubuntu)."
            )
        yield [f"{folder}/bin/python", "-m", "pip", "--python", sys.executable]


def _start_bridge(home: Home) -> "CompletedProcess[str]":
    """Another process tries, as a broken bridge may crash."""
    script = "import sys; sys.path[:0] = sys.argv[1:]; import janus_swi as janus; "
    script += f"print(janus.query_once({_VERSION!r})['V'])"
    return _run([sys.executable, "-P", "-c", script, *filter(None, [home.packages])])


def _run(command: list[Any], **options: Any) -> "CompletedProcess[str]":
    """Standard input is left to the user's command."""
    import subprocess

    streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "capture_output": True}
    return subprocess.run(command, text=True, errors="replace", **streams, **options)


def _path_with(folder: Path) -> str:
    return os.pathsep.join([str(folder), os.environ.get("PATH", "")])


def _version(flag: int | str) -> tuple[int, ...]:
    return int(flag) // 10_000, int(flag) // 100 % 100, int(flag) % 100


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
