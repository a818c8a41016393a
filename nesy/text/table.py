"""Events as rows that an analyst can check against their sentences."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from nesy.files import bundled
from nesy.prolog import Program
from nesy.terms import Term, Var
from nesy.text.aliases import party_aliases
from nesy.text.documents import Document, Documents, Source
from nesy.text.grammar import load_grammar
from nesy.text.lexicon import Files, Lexicon
from nesy.text.reading import Reading, ReadingTally, readings
from nesy.text.words import tidy

STANCES = ("asserted", "alleged", "denied", "hypothetical")
_log = logging.getLogger("nesy")


@dataclass(frozen=True, slots=True)
class Event:
    """One act of one actor toward one recipient. What the sentence does not say is None."""

    file: str
    page: int | None
    row: int | None
    """The line on which a table's row starts."""
    offset: int
    """Where the sentence starts in the text of the file."""
    sentence: str
    actor: str
    act: str
    recipient: str
    relation: str
    stance: str
    reporter: str | None
    aspect: str | None
    severity: str
    date: str | None
    """Such as 2019-05-03, or as written if it has no year."""
    place: str | None
    count: int | None
    """How many recipients there were."""
    kind: str
    perpetrator: str | None
    victim: str | None
    """As `harm/3` has them: both are None unless the text asserts or alleges a harm."""
    marks: tuple[tuple[int, int, str], ...] = field(default=(), repr=False)
    """The start and end of the actor, the act and the recipient in `sentence`."""

    def cells(self) -> list[Any]:
        """The values of `COLUMNS`."""
        return [getattr(self, column) for column in COLUMNS]


COLUMNS = [each.name for each in fields(Event) if each.repr]


class Events(Iterable[Event]):
    """The events of some documents, which are read as the events are asked for."""

    def __init__(
        self, source: Source, words: Files, aliases: Files | None, column: str | None
    ) -> None:
        self._documents, self._grammar = Documents(source, column), load_grammar("rights", words)
        self.aliases, self.lexicon = party_aliases(aliases), self._grammar.lexicon
        self.tally = ReadingTally()
        """How much the last pass read."""

    def __iter__(self) -> Iterator[Event]:
        for _, found in self._by_document():
            yield from found

    @property
    def counted(self) -> list[str]:
        """The columns of `by_file`."""
        aspects = {c.partition(":")[2] for c in self.lexicon.classes if c.startswith("aspect:")}
        pairs = [f"{a}_{stance}" for a in sorted({*aspects, "rights"}) for stance in STANCES]
        return ["file", "events", "harms", "severe", *STANCES, *pairs]

    def by_file(self) -> Iterator[dict[str, Any]]:
        """For each file, its number of events and of harms, and its events by stance and aspect.

        An aspect's columns count suppression only: `liberty_denied`, `liberty_alleged` and so on.
        """
        columns = self.counted[1:]
        for document, found in self._by_document():
            counts = Counter(column for event in found for column in _counted_in(event))
            if document.text or not document.faults:
                yield {"file": document.name} | {name: counts[name] for name in columns}

    def _by_document(self) -> Iterator[tuple[Document, list[Event]]]:
        self.tally = ReadingTally()
        with closing(Program()) as rules:
            rules.load(bundled("kb/rights.pl"))
            rules.load(Path(__file__).with_suffix(".pl"))
            for document, reading in readings(self._documents, self._grammar, self.aliases):
                self.tally.add(reading)
                for fault in document.faults:
                    part = "part of " * bool(document.text)
                    _log.warning("Skipped %s%s: %s.", part, document.name, fault)
                yield document, list(_events(document, reading, rules, self.lexicon))


def events(
    source: Source, *, words: Files = (), aliases: Files | None = (), column: str | None = None
) -> Events:
    """Who did what to whom in `source`, with the arguments of `nesy.parse`.

    A party's usual aliases count as one name, unless `aliases` is None.
    """
    return Events(source, words, aliases, column)


def _counted_in(event: Event) -> Iterator[str]:
    yield from ("events", event.stance)
    if event.perpetrator is not None:
        yield "harms"
        if event.severity == "severe":
            yield "severe"
    if event.aspect and (event.relation == "suppress" or event.kind == "absent"):
        yield f"{event.aspect}_{event.stance}"


def _events(
    document: Document, reading: Reading, rules: Program, lexicon: Lexicon
) -> Iterator[Event]:
    facts: dict[str, dict[str, list[tuple[Any, ...]]]] = {}
    known = [fact for fact in reading.facts if fact.name != "unread"]
    for fact in known:
        facts.setdefault(fact.args[0], {}).setdefault(fact.name, []).append(fact.args[1:])
    verdicts = Var("Verdicts")
    for event, severity, harms in rules.once(verdicts, Term("verdicts", known, verdicts)):
        own = facts[event]
        (relation, actor, recipient), (act, kind) = own["event"][0], own["act"][0]
        _, start, end = own["source"][0]
        yield Event(
            file=document.name,
            page=_first(own, "page"),
            row=_first(own, "row"),
            offset=start,
            sentence=tidy(document.text[start:end], lexicon),
            actor=actor,
            act=act,
            recipient=recipient,
            relation=relation,
            stance=_first(own, "stance"),
            reporter=_joined(own.get("reporter", ()), 0),
            aspect=_first(own, "aspect"),
            severity=severity,
            date=_date(own),
            place=_first(own, "place"),
            count=_first(own, "count"),
            kind=kind,
            perpetrator=_joined(harms, 0),
            victim=_joined(harms, 1),
            marks=tuple(sorted((a, b, role) for role, a, b in own["mention"])),
        )


def _first(facts: dict[str, list[tuple[Any, ...]]], name: str) -> Any:
    return facts[name][0][-1] if name in facts else None


def _joined(rows: Iterable[Any], at: int) -> str | None:
    return "; ".join(dict.fromkeys(row[at] for row in rows)) or None


def _date(facts: dict[str, list[tuple[Any, ...]]]) -> str | None:
    """As 2019-05-03, 2019-05 or 2019. With no year it stays as it was written."""
    written: str | None = _first(facts, "time")
    if "date" not in facts or not written:
        return written
    year, month = facts["date"][0]
    parts = [month, *map(int, re.findall(r"\b\d\d?\b", written)[:1])] if month else []
    return "-".join([str(year), *(f"{part:02}" for part in parts)])
