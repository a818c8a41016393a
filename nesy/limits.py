"""Every limit on the size of input. Past one, nesy raises `LimitError`; assign to raise it."""

FILE_BYTES = 2**30
"""The size of one source file, table or text."""

TERM_DEPTH = 5_000
"""The nesting of a term passed between Python and Prolog. A list of any length is one level."""

BINDINGS = 20_000_000
"""The rows of variable bindings, over all examples, in one encoding for rule learning."""
