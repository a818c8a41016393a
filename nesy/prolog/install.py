"""Install SWI-Prolog and janus-swi into the running Python environment, without root."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

OLDEST = (9, 1, 12)
SWI_PROLOG = "swi-prolog 9.2.9.*"
JANUS = "janus-swi==1.5.3"
SCRIPTS = Path(sysconfig.get_path("scripts"))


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
        version, oldest = (".".join(map(str, each)) for each in (found[1], OLDEST))
        cause = f"SWI-Prolog {version} at {found[0]} is too old: nesy needs {oldest} or newer"
    else:
        cause = "janus-swi, the bridge to SWI-Prolog, is missing or was built for another install"
    return f"{cause}. Run `nesy setup`, which installs it into this environment without root."


def install() -> Path:
    """Make `swipl` and janus usable from this environment, and return the path of `swipl`."""
    found = find_swipl()
    swipl = found[0] if found and found[1] >= OLDEST else _download()
    link = SCRIPTS / "swipl"
    if swipl != link:
        link.unlink(missing_ok=True)
        link.symlink_to(swipl)
    # A janus wheel holds SWI-Prolog's absolute path, so a cached one belongs to another install.
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-cache-dir", "--force-reinstall"]
    subprocess.run([*pip, JANUS], env=os.environ | {"PATH": search_path()}, check=True)
    return link


def _download() -> Path:
    import rattler

    prefix = Path(sys.prefix, "swi-prolog")

    async def fetch() -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [SWI_PROLOG], virtual_packages=machine)
        await rattler.install(records, prefix, show_progress=False)

    asyncio.run(fetch())
    return prefix / "bin" / "swipl"
