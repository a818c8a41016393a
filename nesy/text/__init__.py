"""Documents to Prolog facts, by the grammars in `grammars/`, and on to tables and answers."""

from nesy.text.documents import locate
from nesy.text.page import write_page
from nesy.text.questions import Answer, ask
from nesy.text.reading import Reading, Unread, parse
from nesy.text.table import Event, Events, events

__all__ = [
    "Answer", "Event", "Events", "Reading", "Unread", "ask", "events", "locate", "parse",
    "write_page",
]  # fmt: skip
