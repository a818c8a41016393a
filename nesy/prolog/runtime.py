"""The embedded SWI-Prolog: starting it, calling it and being called back."""

import functools
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from nesy.deadline import Deadline
from nesy.errors import PrologError
from nesy.percepts import Percept, is_percept
from nesy.prolog import install
from nesy.prolog.codec import decode, encode
from nesy.terms import Var, substitute

Service = Callable[..., Any]

_starting = threading.RLock()
_NO_DEADLINE = Deadline()


class Host:
    """The Python side of one goal: what Prolog may ask for while it runs, and what it must keep.

    A request `name(Arguments...)` from `nesy_host:ask/2` goes to `services[name](host, ...)`.
    """

    __slots__ = ("cause", "deadline", "error", "generators", "memory", "percepts", "services")

    def __init__(self, services: dict[str, Service]) -> None:
        self.services = services
        self.percepts: list[Percept] = []
        self.error: BaseException | None = None
        self.cause: tuple[str, Exception] | None = None
        """The last exception that Prolog was told of, with some text from its message there."""
        self.deadline = _NO_DEADLINE
        """For the goals that a service runs in turn."""
        self.generators: dict[Any, Any] = {}
        self.memory: Any = None
        """For a service to keep state in for the length of the goal."""


class _Attachment:
    """A thread's link to Prolog, without which a call crashes. It ends with the thread."""

    def __init__(self, bridge: ModuleType) -> None:
        self.bridge = bridge
        self.thread = threading.get_ident() if bridge.engine() < 0 else None
        if self.thread is not None:
            bridge.attach_engine()

    def __del__(self, me: Any = threading.get_ident, exiting: Any = sys.is_finalizing) -> None:
        if self.thread == me() and not exiting():  # module globals are gone at exit
            self.bridge.detach_engine()


class _Current(threading.local):
    host: Host | None = None
    attachment: _Attachment | None = None


current = _Current()


def janus() -> ModuleType:
    """janus, with SWI-Prolog started, nesy's Prolog side loaded and this thread attached."""
    if current.attachment is None:
        with _starting:
            current.attachment = _Attachment(_start())
    return current.attachment.bridge


@functools.cache
def _start() -> ModuleType:
    def load() -> ModuleType:
        import janus_swi

        return janus_swi

    started = install.bridge(load)
    _use_module(started, Path(__file__).with_name("engine.pl"))
    return started


def _use_module(bridge: ModuleType, path: Path) -> None:
    bridge.query_once(
        "load_files(F, [if(not_loaded), imports([]), encoding(utf8)])", {"F": str(path)}
    )


@functools.cache
def library(path: Path) -> None:
    """Load one of nesy's own Prolog modules, once. Call into it with module-qualified goals."""
    with _starting:
        _use_module(janus(), path)


def apply(module: str, predicate: str, *wires: Any) -> Any:
    """Call one of nesy's own predicates outside any engine, and return its last argument."""
    bridge = janus() if (attached := current.attachment) is None else attached.bridge
    try:
        return bridge.apply_once(module, predicate, *wires)
    except bridge.PrologError as error:
        message = str(error)
    # Raised out here so that it holds no janus object: copying or pickling one crashes.
    raise PrologError(message)


def follow_folder() -> None:
    """Tell Prolog of a change of the working folder."""
    try:
        folder = os.getcwd()  # noqa: PTH109 (it runs for every goal)
    except OSError:  # it was deleted
        return
    if folder != _Process.folder:
        _Process.folder = folder
        with suppress(PrologError):  # its name is not text in this locale
            apply("nesy_engine", "change_folder", folder)


def write(term: Any) -> str:
    """`term` as Prolog text that reads back as the same term."""
    return str(apply("nesy_codec", "write_wire", encode(term, [])))


def readable(term: Any, numbers: dict[Any, int] | None = None) -> str:
    """`term` for a message. A percept shows as its file, its text or its place in `numbers`."""
    seen = {} if numbers is None else numbers

    def shown(part: Any) -> Any:
        if not is_percept(part):
            return part
        percept = Percept(part)
        if isinstance(percept.value, Path | str):
            return str(percept.value)
        return Var(f"Percept{seen.setdefault(percept, len(seen) + 1)}")

    return write(substitute(term, shown))


def serve(wire: Any) -> list[Any]:
    """Answer a request from Prolog: a list of the one result, or an empty one after an exception.

    No exception may cross into Prolog, where `SystemExit` crashes; it is raised again outside.
    """
    host = current.host
    if host is None:
        return []
    try:
        request = decode(wire)
        return [encode(host.services[request.name](host, *request.args), host.percepts)]
    except BaseException as error:
        host.error = error
        return []


def show(text: str) -> None:
    """Pass Prolog's output to `sys.stdout`, where notebooks and redirections see it."""
    sys.stdout.write(text)


class _Process:
    folder = ""
    """The working folder, as Prolog knows it."""
    alarm_owner: int | None = None
    """The process that owns the thread that serves time limits. It does not survive a fork."""


def claim_alarms() -> None:
    """Refuse a time limit that would hang."""
    _Process.alarm_owner = _Process.alarm_owner or os.getpid()
    if _Process.alarm_owner != os.getpid():
        raise PrologError(
            "A time limit cannot work in a forked process whose parent used one. "
            'Start workers with the "spawn" method, and load the knowledge base in each.'
        )
