"""The trained model of spaCy's English parser, which is not on PyPI."""

import logging
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nesy import conda
from nesy.errors import SetupError
from nesy.prolog.install import Home

NAME, VERSION = "en_core_web_sm", "3.8.0"
_log = logging.getLogger("nesy")


def installed() -> Path | None:
    """The model's folder: that of set-up, or else that of a package that the user installed."""
    package = find_spec(NAME)
    homes = [Home().folder, *((package and package.submodule_search_locations) or ())]
    folders = (Path(home, f"{NAME}-{VERSION}") for home in homes)
    return next((folder for folder in folders if folder.is_dir()), None)


def install(say: Callable[[str], object] = _log.warning) -> Path:
    """The model's folder. If there is none, the model is downloaded first."""
    if folder := installed():
        return folder
    target = Home().folder / f"{NAME}-{VERSION}"

    async def unpack(builds: list[Any], _: object) -> None:
        from rattler import Client
        from rattler.package_streaming import download_and_extract

        say(f"Downloading the parser's model {NAME} (13 MB) from conda-forge. This happens once.")
        await download_and_extract(Client(), builds[-1].url, Path(draft), builds[-1].sha256)

    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{NAME}", dir=target.parent) as draft:
            remedy = f"You can also run `python -m spacy download {NAME}`."
            conda.download("the parser's model", f"spacy-model-{NAME} =={VERSION}", unpack, remedy)
            Path(draft, "site-packages", NAME, target.name).rename(target)
    except OSError as error:
        if not target.is_dir():  # or another process was quicker
            raise SetupError(f"Cannot write {target}: {error.strerror}.") from None
    return target
