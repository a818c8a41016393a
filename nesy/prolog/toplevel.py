"""SWI-Prolog's top level, on one program; `toplevel.pl` is the other half."""

import signal
import sys
from collections.abc import Mapping
from pathlib import Path

from nesy import limits
from nesy.errors import NesyError
from nesy.prolog import runtime
from nesy.prolog.program import Program
from nesy.prolog.runtime import Host, Service, current
from nesy.terms import String


def toplevel(program: Program, commands: Path, services: Mapping[str, Service]) -> None:
    """Answer the goals on standard input. As in `swipl`, the process ends when they do.

    What the Prolog module in `commands` exports can be called too, and may ask for `services`.
    """
    runtime.library(Path(__file__).with_suffix(".pl"))
    runtime.library(commands)
    current.host = Host({**program.services, **services, "begin": _begin, "fault": _fault})
    if not sys.stdin.isatty():  # end as any filter does: halting inside a handler can crash
        for number in (signal.SIGINT, signal.SIGPIPE):
            signal.signal(number, signal.SIG_DFL)
    sys.stdout.flush()
    runtime.apply("nesy_toplevel", "toplevel", program.module, str(commands), limits.TERM_DEPTH)


def _begin(host: Host) -> list[None]:
    """Let a new goal see the files and the networks as they are by then."""
    host.percepts, host.memory, host.error, host.generators = [], None, None, {}
    return []


def _fault(host: Host) -> str:
    """What went wrong in the last service."""
    error, host.error = host.error, None
    if isinstance(error, KeyboardInterrupt):
        return "interrupt"
    return String(error if isinstance(error, NesyError) else f"{type(error).__name__}: {error}")
