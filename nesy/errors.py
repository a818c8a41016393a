"""The errors that nesy raises."""

from collections.abc import Iterable


class NesyError(Exception):
    """Root of every error that nesy raises. The message names the cause and the place."""


class SetupError(NesyError):
    """Something that nesy needs is not installed. The message gives the command that mends it."""


class LoadError(NesyError):
    """A file cannot be read, or does not hold what it should."""


class PrologError(NesyError):
    """A goal raised an exception."""


class LimitError(NesyError):
    """The work is past one of `nesy.limits`."""


class TimeLimitError(LimitError):
    """A goal ran past its `time_limit`."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message about an unknown `name`; empty if nothing is near."""
    import difflib

    near = difflib.get_close_matches(name, list(known), n=1)
    return f" Did you mean {near[0]}?" if near else ""
