"""Cutting an English sentence into words, each with the senses that it may have."""

import re
import unicodedata
from dataclasses import dataclass

from nesy.text.lexicon import Lexicon, Sense, Senses

TOKEN = re.compile(
    r"""(?:[^\W\d]\.){2,}(?:-\w+)?                         # U.S.
      | [$€£]?\d+(?:[.,:]\d+)*%?(?![\w-])                   # 1,500
      | can(?=not\b)
      | \w+?(?=n't\b) | n't\b | '(?:s|re|ve|ll|d|m)\b       # did n't
      | (?<=s)'(?=\ \w)                                     # the workers' union
      | \w+(?:(?:[-/]|'(?!(?:s|re|ve|ll|d|m)\b))\w+)*\.?    # a word, perhaps an abbreviation
      | [,;:()\[\]%&—–] | -+""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN = str.maketrans("’‘ʼ`´“”‐‑", "'''''\"\"--", "\xad")
_CLOSED = {"determiner", "pronoun", "preposition", "conjunction", "subordinator", "relative"}
_MARKS = {",": "comma", "'s": "possessive", "'": "possessive"}
NO_SENSE = Sense("", "", ())


@dataclass(slots=True, eq=False)
class Word:
    """A word or a listed phrase. Tagging picks `tag` and `sense` from among `senses`."""

    text: str  # in lower case
    start: int
    end: int
    senses: Senses
    tag: str = ""
    sense: Sense = NO_SENSE

    def may_be(self, *parts: str) -> bool:
        return not self.senses.keys().isdisjoint(parts)

    def has(self, part: str, name: str) -> bool:
        """Whether the word, taken as this part of speech, is in the class `name`."""
        return part in self.senses and name in self.senses[part].classes

    def take(self, tag: str) -> None:
        self.tag = tag
        verb = self.senses.get("verb")
        named = verb if verb and verb.form == "ing" and tag == "noun" else None  # "the abducting"
        self.sense = self.senses.get(tag) or named or Sense(self.text, "base", ())


def tidy(sentence: str, lexicon: Lexicon) -> str:
    """The sentence on one line, free of the ligatures, curly quotes and broken words of print."""

    def rejoin(broken: re.Match[str]) -> str:
        whole = broken[1] + broken[2]
        return whole if whole.lower() in lexicon.senses else f"{broken[1]}-{broken[2]}"

    plain = unicodedata.normalize("NFKC", sentence.translate(_PLAIN))
    return " ".join(re.sub(r"\b(\w+)- *\n *(\w+)", rejoin, plain).split())


def words(sentence: str, lexicon: Lexicon) -> list[Word]:
    """The words of a sentence. Those in brackets go last, so that they interrupt nothing."""
    tokens = _tokens(sentence, lexicon)
    texts = [text.lower().replace("n't", "not") for text, _, _ in tokens]
    headline = _is_headline([text for text, _, _ in tokens], lexicon)
    found: list[Word] = []
    index = 0
    while index < len(tokens):
        text, start, _ = tokens[index]
        length = _phrase_length(texts, index, lexicon)
        phrase = " ".join(texts[index : index + length])
        senses = lexicon.senses.get(phrase) or _guess(phrase, lexicon)
        if text[0].isupper() and not headline:
            following = tokens[index + 1][0] if index + 1 < len(tokens) else ""
            if _is_name(text, lexicon.senses.get(phrase), found[-1] if found else None, following):
                length, phrase, senses = 1, texts[index], _name(texts[index], lexicon)
        index += length
        found.append(Word(phrase, start, tokens[index - 1][2], senses))
    return _brackets_last(found)


def _tokens(sentence: str, lexicon: Lexicon) -> list[tuple[str, int, int]]:
    tokens = []
    quoted = False
    for found in TOKEN.finditer(sentence):
        text, start = found[0], found.start()
        quoted = quoted or sentence[max(start - 2, 0) : start].strip() == "'"
        if text == "'" and quoted:
            quoted = False
            continue
        if text.count(".") == 1 and text.lower() not in lexicon.senses:
            text = text.removesuffix(".")
        tokens.append((text, start, start + len(text)))
    return tokens


def _is_headline(texts: list[str], lexicon: Lexicon) -> bool:
    """Whether capitals say nothing here: all words have them, but for little ones."""
    return all(
        not text.islower() or text[0] == "'" or _CLOSED & lexicon.senses.get(text, {}).keys()
        for text in texts
    )


def _phrase_length(texts: list[str], index: int, lexicon: Lexicon) -> int:
    for length in range(min(lexicon.longest.get(texts[index], 0), len(texts) - index), 1, -1):
        if " ".join(texts[index : index + length]) in lexicon.senses:
            return length
    return 1


def _is_name(text: str, senses: Senses | None, previous: Word | None, following: str) -> bool:
    """Whether a word with a capital is a name. `senses` are its listed ones."""
    first = previous is None or previous.may_be("stop")
    if senses is None:  # "Italy" and "Beijing", but not "Tellingly," or "Waving a flag"
        opens = following in (",", "a", "an", "the", "by") and text.endswith(("ly", "ing", "ed"))
        return not (first and (opens or text.endswith("s")))
    if text.isupper() and len(text) > 1:
        return True
    if previous is None or first:
        return following.istitle() and senses.keys() <= {"noun", "verb"} and "ed" not in text[-2:]
    return previous.may_be("name") or not (_CLOSED | {"number", "adverb"}) & senses.keys()


def _name(text: str, lexicon: Lexicon) -> Senses:
    noun = lexicon.senses.get(text, {}).get("noun")
    calendar = [name for name in ("weekday", "month") if noun and name in noun.classes]
    return {"name": Sense(text, "base", tuple(calendar))}


def _guess(text: str, lexicon: Lexicon) -> Senses:
    """The senses of a word that is on no list, from its spelling."""
    if text in _MARKS or not any(map(str.isalnum, text)):
        part, form = _MARKS.get(text, "stop"), "base"
    elif re.fullmatch(r"[$€£]?\d[\d.,:]*(%|st|nd|rd|th)?", text):
        part, form = "number", "base"
    elif "-" in text:
        last = lexicon.senses.get(text.rpartition("-")[2], {})
        if text.startswith("re-") and last:
            return last
        part, form = ("adjective" if text.endswith(("ed", "ing", "old")) else "noun"), "base"
    elif text.endswith(("ous", "less", "ful", "ible")):
        part, form = "adjective", "base"
    elif text.endswith(("ize", "ify", "ate")) and len(text) > 6:
        return {part: Sense(text, "base", ()) for part in ("verb", "noun")}
    elif text.endswith("ly"):
        part, form = "adverb", "base"
    elif text.endswith(("ed", "ing")) and len(text) > 5:
        part, form = "verb", ("past" if text.endswith("ed") else "ing")
    else:
        part, form = "noun", ("s" if re.search(r"[^su]s$", text) else "base")
    return {part: Sense(text, form, ())}


def _brackets_last(found: list[Word]) -> list[Word]:
    outside: list[Word] = []
    inside: list[Word] = []
    depth = 0
    for word in found:
        depth += word.text in ("(", "[")
        (inside if depth else outside).append(word)
        depth -= depth > 0 and word.text in (")", "]")
    return outside + inside


def is_english(found: list[Word]) -> bool:
    """False when the little words of another language outnumber those of English."""
    foreign = sum(word.has("noun", "foreign") for word in found)
    return foreign < 2 or foreign <= sum(word.may_be(*_CLOSED, "auxiliary") for word in found)
