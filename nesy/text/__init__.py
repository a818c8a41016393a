"""Text to Prolog facts, by the grammars in `grammars/`."""

from nesy.text.reading import Reading, Unread, locate, parse

__all__ = ["Reading", "Unread", "locate", "parse"]
