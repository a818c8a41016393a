"""The bridge to SWI-Prolog. Nothing else in nesy imports janus."""

from nesy.prolog.program import Program
from nesy.prolog.runtime import library, readable, write

__all__ = ["Program", "library", "readable", "write"]
