"""Word lists: reading them, inflecting their entries, and finding those in a sentence.

A list is a text file of entries, separated by commas or line ends. A heading such as
`[verb negative kind:violence]` gives the classes of the entries below it, and a list with no
heading takes its class from its name, as in `negative.txt`. `#` starts a comment. An entry may be
a phrase. Regular forms are derived; write irregular ones as `beat/beat/beaten` or `wife/wives`.

verb, noun, adjective, adverb   The part of speech. With none, an entry is both verb and noun.
positive, negative              Its valence.
kind:NAME, aspect:NAME          The kind of act and the right at stake, under any name.
party, authority                People or a body of them, and one that has power over others.

The comments in the lists of `grammars/rights/` give the other classes. To remove or change an
entry there, copy that folder and pass the copy to `nesy parse` as `--grammar`.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from nesy.errors import LoadError, suggestion
from nesy.files import PathLike, read_text

PARTS_OF_SPEECH = (
    "verb", "noun", "adjective", "adverb", "determiner", "pronoun", "preposition", "conjunction",
    "subordinator", "relative", "auxiliary", "number",
)  # fmt: skip

Classes = dict[str, None]  # an ordered set
Files = PathLike | Sequence[PathLike]


def listed(files: Files) -> list[PathLike]:
    return [files] if isinstance(files, str | os.PathLike) else list(files)


@dataclass(frozen=True, slots=True)
class Sense:
    """One reading of a word. `form` is base, s, past or ing; a participle counts as past."""

    lemma: str
    form: str
    classes: tuple[str, ...]


Senses = dict[str, Sense]  # by part of speech


class Lexicon:
    """The entries of some word lists, and of users' lists that extend them."""

    def __init__(self, lists: Iterable[Path], extra: Iterable[Path] = ()) -> None:
        self.classes: dict[str, Classes] = {}  # class -> its entries
        self._entries: dict[tuple[str, str], Classes] = {}  # (lemma, part of speech) -> classes
        self._irregular: dict[tuple[str, str], list[str]] = {}
        for path in lists:
            self._read(path, known=None)
        known = {*self.classes, *PARTS_OF_SPEECH} if self.classes else None
        for path in extra:
            self._read(path, known)
        self.senses = self._inflect()
        self.longest: dict[str, int] = {}  # first word -> words in the longest phrase it begins
        for form in self.senses:
            if " " in form:
                first, *rest = form.split()
                self.longest[first] = max(self.longest.get(first, 0), len(rest) + 1)

    def _read(self, path: Path, known: set[str] | None) -> None:
        classes = [path.stem.lower()]
        for number, line in enumerate(read_text(path).split("\n"), start=1):
            line = line.partition("#")[0].strip().lower().replace("’", "'")
            if line.startswith("["):
                if not re.fullmatch(r"\[[\s,]*(\w+(:\w+)?\b[\s,]*)+\]", line):
                    raise LoadError(f"{path}:{number}: a heading looks like [verb negative].")
                classes = re.findall(r"[\w:]+", line)
            elif line:
                if known is not None:
                    _check_classes(classes, known, f"{path}:{number}")
                for entry in re.split(r"[,;\t]", line):
                    self._add(" ".join(entry.strip().strip('"“”').split()), classes)

    def _add(self, entry: str, classes: list[str]) -> None:
        parts = [name for name in classes if name in PARTS_OF_SPEECH] or ["verb", "noun"]
        others = dict.fromkeys(name for name in classes if name not in PARTS_OF_SPEECH)
        lemma, *irregular = entry.split("/") if {"verb", "noun"} & set(parts) else [entry]
        if not lemma:
            return
        for name in classes:
            self.classes.setdefault(name, {})[lemma] = None
        for part in parts:
            self._entries.setdefault((lemma, part), {}).update(others)
        if irregular:
            self._irregular[lemma, "verb" if "verb" in parts else "noun"] = irregular

    def _inflect(self) -> dict[str, Senses]:
        senses: dict[str, Senses] = {}
        for (lemma, part), classes in self._entries.items():
            for spelling, form in self._forms(lemma, part):
                found = senses.setdefault(spelling, {})
                if part not in found or spelling == lemma:
                    found[part] = Sense(lemma, form, tuple(classes))
        return senses

    def _forms(self, lemma: str, part: str) -> Iterator[tuple[str, str]]:
        yield lemma, "base"
        if part == "verb":
            verb, space, rest = lemma.partition(" ")
            irregular = [(past, "past") for past in self._irregular.get((verb, part), ())]
            for spelling, form in [*_conjugations(verb), *irregular]:
                yield spelling + space + rest, form
        elif part == "noun":
            head, link, rest = re.match(r"(.*?)( of | against |$)(.*)", lemma).groups()  # type: ignore[union-attr]
            for plural in self._irregular.get((lemma, part)) or [_with_s(head) + link + rest]:
                yield plural, "s"


def _check_classes(classes: list[str], known: set[str], place: str) -> None:
    """Refuse a class that no rule would read. One like `kind:...` may take any value."""
    open_ended = {name.partition(":")[0] for name in known if ":" in name}
    for name in classes:
        if name not in known and not (":" in name and name.partition(":")[0] in open_ended):
            raise LoadError(
                f"{place}: the grammar has no word class {name!r}.{suggestion(name, known)} "
                "Put the words under a heading such as [verb negative]."
            )


def _with_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")


def _conjugations(verb: str) -> Iterator[tuple[str, str]]:
    """The regular forms. A final consonant may be doubled or not: a wrong guess matches nothing."""
    yield _with_s(verb), "s"
    if verb.endswith("e"):
        stem = (
            verb[:-2] + "y" if verb.endswith("ie") else verb if verb.endswith("ee") else verb[:-1]
        )
        yield from [(verb + "d", "past"), (stem + "ing", "ing")]
    elif re.search(r"[^aeiou]y$", verb):
        yield from [(verb[:-1] + "ied", "past"), (verb + "ing", "ing")]
    else:
        for stem in (verb, verb + ("k" if verb.endswith("c") else verb[-1])):
            yield from [(stem + "ed", "past"), (stem + "ing", "ing")]
