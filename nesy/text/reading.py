"""Reading documents into Prolog facts."""

import hashlib
import io
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from nesy.files import PathLike, write_text
from nesy.progress import ProgressBar
from nesy.prolog import write
from nesy.terms import Term
from nesy.text.aliases import Aliases, party_aliases
from nesy.text.documents import Document, Documents, Source
from nesy.text.grammar import Grammar, Outcome, load_grammar
from nesy.text.lexicon import Files
from nesy.text.sentences import lead_ins, sentences
from nesy.text.words import tidy
from nesy.text.workers import MOST, Outcomes, Workers

_BATCH = 256  # sentences that are parsed together
_PARTIES = {"event": (1, 2), "owner": (0,), "reporter": (0,)}  # the arguments that aliases rename


class Unread(NamedTuple):
    """Text that gave no facts, and why."""

    file: str
    start: int
    end: int
    line: int
    reason: str
    text: str

    def __str__(self) -> str:
        shown = " ".join("".join(c if c.isprintable() else " " for c in self.text[:101]).split())
        more = "..." if len(self.text) > 101 else ""
        return f"{self.file}:{self.line}: {self.reason}{': ' if shown else ''}{shown}{more}"


@dataclass
class ReadingTally:
    """How much was read."""

    sentences: int = 0
    unread: int = 0
    skipped: int = 0

    def add(self, reading: "Reading") -> None:
        missed = sum(each.end > each.start for each in reading.unread)
        self.sentences += reading.sentences
        self.unread += missed
        self.skipped += len(reading.unread) - missed

    def __str__(self) -> str:
        read = self.sentences - self.unread
        line = f"Read {read:,} of {self.sentences:,} sentences; {self.unread:,} unread."
        return line + f" Files skipped, in whole or in part: {self.skipped:,}." * bool(self.skipped)


@dataclass
class Reading:
    """What a grammar made of some text: a reading of it, not a finding of fact."""

    facts: list[Term] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    sentences: int = 0
    """How many sentences there were, read or not."""

    def program(self) -> str:
        """The facts as Prolog text, one a line, with those of a predicate together."""
        out = io.StringIO()
        write_program(self.facts, out)
        return out.getvalue()

    def save(self, path: PathLike) -> None:
        """Write `program()` to a file."""
        write_text(path, self.program())

    def summary(self) -> str:
        """One line that counts what was read and what was not."""
        tally = ReadingTally()
        tally.add(self)
        return str(tally)

    def __repr__(self) -> str:
        return f"<Reading with {len(self.facts):,} facts. {self.summary()}>"


def parse(
    source: Source,
    grammar: PathLike = "rights",
    words: Files = (),
    *,
    aliases: Files | None = None,
    column: str | None = None,
) -> Reading:
    """Turn text into Prolog facts.

    `source` is the text itself, the `Path` of a file or a folder, a list of such paths, or a
    mapping from names to texts. `grammar` names one that ships with nesy, a .lark file or a
    grammar's folder. `words` are word lists, or folders of them, that extend the grammar's own.
    With `aliases`, a party has one name, by nesy's own list and those files. `column` names the
    text column of a table, which is otherwise `text`, `sentence`, `body` or `content`, or else
    the only column of prose.

    A folder is read with those below it, less the tables and pages that `nesy events` wrote. A PDF
    loses its running heads and page numbers. An item of a list is read after the line that opens
    the list, so "There were no reports of:" denies each item. A long job uses up to four cores.
    """
    whole, documents = Reading(), Documents(source, column)
    for _, reading in readings(documents, load_grammar(grammar, words), party_aliases(aliases)):
        whole.facts += reading.facts
        whole.unread += reading.unread
        whole.sentences += reading.sentences
    return whole


def readings(
    documents: Documents, grammar: Grammar, aliases: Aliases
) -> Iterator[tuple[Document, Reading]]:
    """One document at a time, so that memory does not grow with their number."""
    with ProgressBar(len(documents), "files", delay=2) as bar, Workers(grammar) as workers:
        done = 0
        for group, batches in _submitted(_groups(documents, grammar), workers):
            outcomes: Outcomes = {}
            for at, batch in enumerate(batches):
                bar.update(done, f"{group[0][0].name[-30:]}: {at / len(batches):.0%}")
                outcomes |= batch()
            for document, spans in group:
                yield document, _reading(document, spans, outcomes, aliases)
            done += len(group)


Spans = list[tuple[int, int, str]]
"""The start and end of each sentence, and the words that it is read after."""
Group = list[tuple[Document, Spans]]


def _groups(documents: Documents, grammar: Grammar) -> Iterator[Group]:
    """Documents with their sentences, so many at a time that short ones fill a batch."""
    group, size = [], 0
    for document in documents:
        group.append((document, _spans(document.text, grammar)))
        size += len(group[-1][1]) + 1
        if size >= _BATCH:
            yield group
            group, size = [], 0
    yield group


def _spans(text: str, grammar: Grammar) -> Spans:
    """An item of a list takes its stance from what opens it: "There were no reports of:"."""
    spans = list(sentences(text, grammar.english))
    leads = lead_ins(text, spans) if grammar.reads_trees else [""] * len(spans)
    return [
        (start, end, lead and tidy(lead, grammar.english) + " ")
        for (start, end), lead in zip(spans, leads, strict=True)
    ]


def _submitted(
    groups: Iterable[Group], workers: Workers
) -> Iterator[tuple[Group, list[Callable[[], Outcomes]]]]:
    """Each group with its batches. Workers are kept a few groups ahead, so that none is idle."""
    waiting: deque[tuple[Group, list[Callable[[], Outcomes]]]] = deque()
    for group in groups:
        each = (lead + d.text[a:b] for d, spans in group for a, b, lead in spans)
        texts = list(dict.fromkeys(each))
        starts = range(0, len(texts), _BATCH)
        waiting.append((group, [workers.submit(texts[at : at + _BATCH]) for at in starts]))
        if len(waiting) > MOST * workers.started:
            yield waiting.popleft()
    yield from waiting


def _reading(document: Document, spans: Spans, outcomes: Outcomes, aliases: Aliases) -> Reading:
    name, text = document.name, document.text
    reading = Reading(sentences=len(spans))
    reading.unread += [Unread(name, 0, 0, 1, fault, "") for fault in document.faults]
    # Identifiers differ between documents, so that the output of several runs can be joined.
    mark = hashlib.sha256(f"{name}\n{text}".encode()).hexdigest()[:10]
    count, line, counted = 0, 1, 0
    for start, end, lead in spans:
        outcome = _after(len(lead), outcomes[lead + text[start:end]])
        if isinstance(outcome, str):
            line, counted = line + text.count("\n", counted, start), start
            shown = document.number(start) if document.unit else line
            reading.unread.append(Unread(name, start, end, shown, outcome, text[start:end]))
            continue
        for statement in outcome:
            count += 1
            event = f"e{count}_{mark}"
            reading.facts += [Term(f.name, event, *_renamed(f, aliases)) for f in statement]
            reading.facts.append(Term("source", event, name, start, end))
            if document.unit:
                reading.facts.append(Term(document.unit, event, document.number(start)))
    reading.facts += [Term("unread", *each[:3], each.reason) for each in reading.unread]
    return reading


def _after(lead: int, outcome: Outcome) -> Outcome:
    """The statements that mention anything past the first `lead` characters, counted from there."""
    if not lead or isinstance(outcome, str):
        return outcome
    kept = []
    for statement in outcome:
        mentions = [fact.args for fact in statement if fact.name == "mention"]
        own = [Term("mention", role, a - lead, b - lead) for role, a, b in mentions if a >= lead]
        if own or not mentions:
            kept.append([fact for fact in statement if fact.name != "mention"] + own)
    return kept or "no event found"


def _renamed(fact: Term, aliases: Aliases) -> Iterable[object]:
    if not aliases or fact.name not in _PARTIES:
        return fact.args
    names = _PARTIES[fact.name]
    return (
        aliases[arg] if at in names and isinstance(arg, str) else arg
        for at, arg in enumerate(fact.args)
    )


def write_program(facts: Iterable[Term], out: IO[str]) -> None:
    """Write facts with those of a predicate together. Meanwhile they wait on disk."""
    with ExitStack() as stack:
        groups: dict[tuple[str, int], IO[str]] = {}
        for fact in facts:
            if (key := (fact.name, len(fact.args))) not in groups:
                groups[key] = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8"))
            groups[key].write(f"{write(fact)}.\n")
        for group in groups.values():
            group.seek(0)
            shutil.copyfileobj(group, out)
