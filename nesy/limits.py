"""Every limit on the size of input. Past one, nesy raises `LimitError`; assign to raise it."""

FILE_BYTES = 2**30
"""The size of one source file, table or text."""

TERM_DEPTH = 5_000
"""The nesting of a term passed between Python and Prolog. A list of any length is one level."""

BINDINGS = 20_000_000
"""The rows of variable bindings, over all examples, in one encoding for rule learning."""

INFERENCES = 20_000_000
"""The inferences of one call of a background predicate during rule learning."""

SYNTHESIS = 250_000_000
"""The inferences of one search for a recursive program. Past it, the best so far is kept."""

SENTENCE_WORDS = 400
"""The words and punctuation marks of one sentence. A longer one is reported as unread."""

EXPLANATIONS = 1_500_000
"""The edges of one goal's circuit, or the values in one table. Past it, nesy estimates."""

COMPILE_INFERENCES = 60_000_000
"""The inferences that grounding one goal may take. Past it, nesy estimates."""

DIAGRAM_NODES = 2**24
"""The nodes of one goal's diagrams; a sixteenth for each of a batch. Past it, nesy estimates."""

DIAGRAM_SECONDS = 20
"""The processor time for one goal's diagrams; a quarter for each of a batch. Past it likewise."""

SAMPLES = 16_384
"""The worlds that are drawn for one estimate; a sixteenth for each of a batch."""

SEARCH_WORLDS = 20_000
"""The worlds that a search for explanations tries; a tenth for each of a batch."""

SLOTS = 20_000
"""The distinct calls of neural and choice predicates that one goal may make."""

AUTOMATA = 2**28
"""The automata of one Tsetlin machine: its clauses times its literals."""
