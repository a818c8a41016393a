"""One HTML page that shows events in their sentences, and needs no other file."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from nesy.text.table import Event


def write_page(events: Iterable[Event], out: IO[str]) -> None:
    """Write each sentence with its parties marked, and its events below it."""
    import jinja2

    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    page = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(template)
    groups = itertools.groupby(events, key=lambda event: (event.file, event.offset))
    out.writelines(page.generate(sentences=(list(group) for _, group in groups), pieces=_pieces))


def _pieces(events: list[Event]) -> Iterator[tuple[str, str]]:
    """The events' sentence in pieces, each with its role or none. Marks that overlap give way."""
    sentence, done = events[0].sentence, 0
    for start, end, role in sorted({mark for event in events for mark in event.marks}):
        if start >= done:
            yield sentence[done:start], ""
            yield sentence[start:end], role
            done = end
    yield sentence[done:], ""
