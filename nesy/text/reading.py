"""Reading texts, files and folders into Prolog facts."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nesy.errors import LoadError, NesyError
from nesy.files import PathLike, read_text, write_text
from nesy.prolog import write
from nesy.terms import Term
from nesy.text.grammar import Grammar, Statement, Unreadable, load_grammar
from nesy.text.sentences import sentences

SUFFIXES = (".txt", ".text", ".md", "")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufeff\u200b]")
_PATH = re.compile(r"[^\s/]*/\S*|[^\n]{1,200}\.(txt|text|md|pdf|docx?)", re.IGNORECASE)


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
class Reading:
    """What a grammar made of some text: a reading of it, not a finding of fact."""

    facts: list[Term] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    sentences: int = 0
    """How many sentences there were, read or not."""

    def program(self) -> str:
        """The facts as Prolog text, one a line, with those of a predicate together."""
        groups: dict[tuple[str, int], list[str]] = {}
        for fact in self.facts:
            groups.setdefault((fact.name, len(fact.args)), []).append(f"{write(fact)}.\n")
        return "".join(line for group in groups.values() for line in group)

    def save(self, path: PathLike) -> None:
        """Write `program()` to a file."""
        write_text(path, self.program())

    def summary(self) -> str:
        """One line that counts what was read and what was not."""
        missed = sum(each.end > each.start for each in self.unread)
        skipped = len(self.unread) - missed
        line = (
            f"Read {self.sentences - missed:,} of {self.sentences:,} sentences; {missed:,} unread."
        )
        return line + (f" Files skipped: {skipped:,}." if skipped else "")

    def __repr__(self) -> str:
        return f"<Reading with {len(self.facts):,} facts. {self.summary()}>"


def parse(
    source: str | os.PathLike[str] | Mapping[str, str],
    grammar: PathLike = "rights",
    words: PathLike | Sequence[PathLike] = (),
) -> Reading:
    """Turn text into Prolog facts.

    `source` is the text itself, the `Path` of a file or a folder, or a mapping from names to
    texts. `grammar` names one that ships with nesy, a .lark file or a grammar's folder. `words`
    are word lists, or folders of them, that extend the grammar's own.
    """
    if isinstance(source, str) and _PATH.fullmatch(source) and os.path.exists(source):  # noqa: PTH110
        raise NesyError(f"{source!r} would be read as text. For the file, pass Path({source!r}).")
    lists = [words] if isinstance(words, str | os.PathLike) else words
    reader = _Reader(load_grammar(grammar, lists))
    if isinstance(source, os.PathLike):
        reader.read_path(Path(source))
    else:
        for name, text in source.items() if isinstance(source, Mapping) else [("text", source)]:
            reader.read(str(name), text)
    return reader.reading


def locate(argument: str) -> str | Path:
    """What a command's argument stands for: the file or folder that it names, or else text."""
    if os.path.exists(argument):  # noqa: PTH110 (Path.exists raises on a long text)
        return Path(argument)
    if _PATH.fullmatch(argument):
        raise LoadError(f"Cannot read {argument}: there is no such file or folder.")
    return argument


class _Reader:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.reading = Reading()
        self._known: dict[str, list[Statement] | str] = {}  # sentence -> statements, or why none

    def read_path(self, path: Path) -> None:
        if not path.is_dir():
            return self.read(str(path), read_text(path))
        files = list(_files(path))
        if not any(file.suffix.lower() in SUFFIXES for file in files):
            raise LoadError(f"{path} holds no text files (.txt, .text, .md or no suffix).")
        for file in files:
            if file.suffix.lower() in SUFFIXES:
                self.read(str(file), read_text(file))
            else:
                self._miss(Unread(_clean(str(file)), 0, 0, 1, "not a text file", ""))
        return None

    def read(self, name: str, text: str) -> None:
        if not isinstance(text, str):
            raise NesyError(f"{name} must be text, not {type(text).__name__}.")
        name, text = _clean(name), _clean(text)
        # Identifiers differ between documents, so that the output of several runs can be joined.
        document = hashlib.sha256(f"{name}\n{text}".encode()).hexdigest()[:10]
        count, line, counted = 0, 1, 0
        for start, end in sentences(text, self.grammar.english):
            self.reading.sentences += 1
            statements = self._statements(text[start:end])
            if isinstance(statements, str):
                line, counted = line + text.count("\n", counted, start), start
                self._miss(Unread(name, start, end, line, statements, text[start:end]))
                continue
            for statement in statements:
                count += 1
                event = f"e{count}_{document}"
                self.reading.facts += [Term(fact.name, event, *fact.args) for fact in statement]
                self.reading.facts.append(Term("source", event, name, start, end))

    def _statements(self, sentence: str) -> list[Statement] | str:
        if sentence not in self._known:
            try:
                self._known[sentence] = self.grammar.read(sentence)
            except Unreadable as reason:
                self._known[sentence] = str(reason)
        return self._known[sentence]

    def _miss(self, unread: Unread) -> None:
        self.reading.unread.append(unread)
        self.reading.facts.append(Term("unread", *unread[:3], unread.reason))


def _clean(text: str) -> str:
    """`text` with a space for each control character, so that offsets stay as they are."""
    return _NOT_TEXT.sub(" ", text)


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts):
            yield path
