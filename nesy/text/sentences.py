"""Splitting a document into sentences, in one pass."""

import re
from collections.abc import Iterable, Iterator

from nesy.text.lexicon import Lexicon

_BULLET = r"(?:[-*•–—·▪◦>]|#{1,6}|\(?\d{1,3}[.)]|\(?[a-z]\))[^\S\n]+"
_BREAK = re.compile(r"""(?<![.!?…])([.!?…]+)["'”’»)\]]*(?:\[\d{1,3}\])*(?=\s)|[。！？]|\n""")
_NEXT = re.compile(r"""\s{0,200}["'“‘«(\[]?(\w*)""")
_LAST = re.compile(r"[\w.]*\Z")
_NEW_BLOCK = re.compile(rf"[^\S\n]*(?:\n|{_BULLET})")
_LEAD = re.compile(rf"\s*(?:{_BULLET})?")
_INITIALS = re.compile(r"(?:[^\W\d]\.)+")
_OPENERS = {"determiner", "pronoun", "preposition", "subordinator", "conjunction"}

HEADING_WIDTH = 40  # a line shorter than this was ended on purpose, not wrapped
WRAP_WIDTH = 130  # and so was one longer than this


def sentences(text: str, lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence. Nothing but space and list markers lies between them."""
    start = 0
    for end in [*_ends(text, lexicon), len(text)]:
        start = _LEAD.match(text, start, end).end()  # type: ignore[union-attr]
        sentence = text[start:end].rstrip()
        if any(map(str.isalnum, sentence)):
            yield start, start + len(sentence)
        start = end


def lead_ins(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[str]:
    """For each sentence, the one with a colon that opens its list, or "" if it is no item."""
    lead, done = "", 0
    for start, end in spans:
        gap = text[done:start]
        if "\n" in gap and not (gap.strip() or text[start].islower()):
            lead = ""
        yield lead if "\n" in gap else ""
        lead, done = text[start:end] if text[end - 1] == ":" else lead, end


def _ends(text: str, lexicon: Lexicon) -> Iterator[int]:
    line_start = 0
    for found in _BREAK.finditer(text):
        start, end = found.span()
        before = _LAST.search(text[max(0, start - 20) : start])[0]  # type: ignore[index]
        after = _NEXT.match(text, end)[1]  # type: ignore[index]
        if found[0] == "\n":
            line, line_start = text[line_start:start].strip(), end
            if _NEW_BLOCK.match(text, end) or _line_ends(line, before, after, lexicon):
                yield end
        elif before.isdigit() and start - len(before) - line_start < 4 and len(before) < 4:
            continue  # the number of a paragraph
        elif found[1] in ("!", "?") and found[0] != found[1] and after.islower():
            continue  # "Stop!" he said.
        elif found[1] != "." or _stop_ends(before + ".", after, lexicon):
            yield end


def _stop_ends(before: str, after: str, lexicon: Lexicon) -> bool:
    if _INITIALS.fullmatch(before) or before.lower() in lexicon.classes.get("abbreviation", ()):
        return _opens(after, lexicon)
    return not (before.lower() in ("no.", "art.") and after.isdigit())


def _line_ends(line: str, before: str, after: str, lexicon: Lexicon) -> bool:
    """Whether a line with no full stop is a heading or a sentence, and not merely wrapped."""
    if line.startswith("#") or len(line) > WRAP_WIDTH:
        return not after[:1].islower()
    senses = lexicon.senses.get(before.lower(), {})
    unfinished = line.endswith((",", ".")) or senses.keys() - {"noun", "adverb", "verb"}
    if unfinished or not after[:1].isupper():
        return False
    verb = "verb" in senses and senses["verb"].form == "past"
    return _opens(after, lexicon) or (len(line) < HEADING_WIDTH and not verb)


def _opens(word: str, lexicon: Lexicon) -> bool:
    """Whether `word` has its capital only because it starts a sentence."""
    return word.istitle() and not _OPENERS.isdisjoint(lexicon.senses.get(word.lower(), ()))
