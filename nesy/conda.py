"""Downloading from conda-forge, which has what pip cannot install."""

import os
from collections.abc import Awaitable, Callable
from typing import Any

from nesy.errors import SetupError

CHANNELS = ["conda-forge"]


def platform() -> str:
    """conda-forge's name for what this Python runs on, such as linux-64 or osx-arm64."""
    system, *_, machine = os.uname()
    system = {"Darwin": "osx"}.get(system, system.lower())
    return f"{system}-{'64' if machine == 'x86_64' else machine}"


def download(
    subject: str,
    spec: str,
    unpack: Callable[[list[Any], dict[str, Any]], Awaitable[None]],
    remedy: str,
) -> None:
    """Have `unpack` fetch the package that `spec` names. A failure is told with the `remedy`.

    `unpack` is given the builds that suit this machine, and the arguments that found them.
    """
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    import rattler

    async def fetch() -> None:
        gateway = rattler.Gateway()
        sources: dict[str, Any] = {"platforms": [platform(), "noarch"], "specs": [spec]}
        found = await gateway.query(CHANNELS, recursive=False, **sources)
        if not any(found):
            raise SetupError(
                f"conda-forge has no build of {subject} for this machine ({platform()}). {remedy}"
            )
        await unpack(
            [build for builds in found for build in builds], sources | {"gateway": gateway}
        )

    try:
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            asyncio.run(fetch())
        else:  # as in a notebook, whose thread cannot run a second loop
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, fetch()).result()
    except SetupError:
        raise
    except Exception as error:  # rattler's errors share no other base
        raise SetupError(
            f"Cannot download {subject} from conda-forge: {error}\nCheck the network. {remedy}"
        ) from None
