"""Cutting an English sentence into words, each with the senses that it may have."""

import re
import unicodedata
from dataclasses import dataclass

from nesy.text.lexicon import Lexicon, Sense, Senses

TOKEN = re.compile(
    r"""(?:[^\W\d]\.){2,}(?:-\w+)?                         # U.S.
      | between\ \d[\d,]{0,8}\ and\ \d+(?:,\d{3})*\b         # a range is one number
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
_HEADING = re.compile(  # "Physical Conditions: ..." and "CAIRO (AP) -- ..."
    r"(?:[A-Z][^\s:]*,? (?:[a-z]{1,7} ){0,2}){0,12}[A-Z(][^\s:]*: (?=\W?[A-Z\d])"
    r"|[A-Z]{3}[\w ,.]{0,30}(?:\([\w ]+\))? ?(?:-+ |[—–] ?)(?=\W?[A-Z\d])"
    r"|(?:[A-Z\d(][\w.()]*,? ){0,6}[A-Z\d(][\w.()]*(?: -+ |--| [—–] )(?=\W?[A-Z\d])"
)
_ASIDE = re.compile(r"[(\[](?:[Ss]ee [^()]*|[^\s()\[\]]+(?: [^\s()\[\]]+){0,2})[)\]]")


@dataclass(slots=True, eq=False)
class Word:
    """A word or a listed phrase. The parser picks its `sense`, and places it in the tree."""

    text: str  # in lower case
    shown: str  # the single word that the parser sees in its place
    start: int
    end: int
    senses: Senses
    part: str = ""
    sense: Sense = Sense("", "", ())  # noqa: RUF009 (it is frozen)
    head: int = 0  # the word that it depends on, counted from 1; the root has 0
    label: str = ""

    def may_be(self, *parts: str) -> bool:
        return not self.senses.keys().isdisjoint(parts)

    def has(self, part: str, name: str) -> bool:
        """Whether the word, taken as this part of speech, is in the class `name`."""
        return part in self.senses and name in self.senses[part].classes


def tidy(sentence: str, lexicon: Lexicon) -> str:
    """The sentence on one line, free of the ligatures, curly quotes and broken words of print."""

    def rejoin(broken: re.Match[str]) -> str:
        whole = broken[1] + broken[2]
        return whole if whole.lower() in lexicon.senses else f"{broken[1]}-{broken[2]}"

    plain = unicodedata.normalize("NFKC", sentence.translate(_PLAIN))
    return " ".join(re.sub(r"\b(\w+)- *\n *(\w+)", rejoin, plain).split())


def words(sentence: str, lexicon: Lexicon) -> list[Word]:
    """The words of a sentence, less its run-in heading and short remarks in brackets.

    A listed phrase is one word, and so is a name. The parser errs less on what is left.
    """
    tokens = _tokens(sentence, lexicon)
    shown = [text.replace("n't", "not") for text, _, _ in tokens]
    texts = [text.lower() for text in shown]
    if len(shown) > 2 and _is_headline(shown, lexicon):
        shown = [text if text in lexicon.senses else text.title() for text in texts]
    found: list[Word] = []
    index = 0
    while index < len(tokens):
        head, end = _name(shown, index, lexicon)
        if end > index + 1:
            senses = _name_senses(texts[index : head + 1], lexicon)
            word = "Smith" if _is_surname(shown[index : head + 1], lexicon) else shown[head]
        else:
            end = index + _phrase_length(texts, index, found, lexicon)
            phrase = " ".join(texts[index:end])
            senses = lexicon.senses.get(phrase) or _compound_senses(phrase, lexicon)
            word = _stand_in(phrase, senses) if end > index + 1 else shown[index]
        text = " ".join(texts[index:end])
        found.append(Word(text, word, tokens[index][1], tokens[end - 1][2], senses))
        index = end
    return found


def _tokens(sentence: str, lexicon: Lexicon) -> list[tuple[str, int, int]]:
    heading = _HEADING.match(sentence)
    sentence = _ASIDE.sub(lambda aside: " " * len(aside[0]), sentence)
    tokens = []
    quoted = False
    for found in TOKEN.finditer(sentence, heading.end() if heading else 0):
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


def _name(shown: list[str], start: int, lexicon: Lexicon) -> tuple[int, int]:
    """The head and the end of the name at `start`, such as "Ministry of Labor and Welfare"."""

    def run(index: int) -> int:
        while index < len(shown) and _is_capital(shown, index, start):
            senses = lexicon.senses.get(shown[index].lower(), {})
            classes = _noun_classes(shown[index], lexicon)
            acronym = shown[index].isupper() and len(shown[index]) > 1
            little = not acronym and senses.keys() & {*_CLOSED, "adverb", "number"}
            person = index > start and shown[index] == "May"  # or else a date follows
            if (little or {"month", "weekday"}.intersection(classes)) and not person:
                break
            if index == 0 and senses and senses.keys() <= {"verb", "auxiliary"}:
                break
            index += 1
        return index

    end = run(start)
    head = end - 1
    classes = _noun_classes(shown[head], lexicon) if end > max(start, 1) else ()
    links = [link for name in classes for link in _NAME_LINKS.get(name, ())]
    if "authority" in classes:  # "sued in the High Court against Ali"
        links = [link for link in links if link != "against"]
    while end < len(shown) and shown[end] in links:
        after = end + 1 + (shown[end] == "of" and shown[end + 1 : end + 2] == ["the"])
        more = run(after)
        other = any(w.isupper() or "party" in _noun_classes(w, lexicon) for w in shown[after:more])
        if more == after or (shown[end] == "and" and other):
            break
        end, links = more, ["and", "of", "for"]
    return head, end


def _noun_classes(word: str, lexicon: Lexicon) -> tuple[str, ...]:
    noun = lexicon.senses.get(word.lower(), {}).get("noun")
    return noun.classes if noun else ()


_NAME_LINKS = {
    "party": ("of", "for", "against", "without"), "monitor": ("on", "to"), "law": ("on", "of"),
}  # fmt: skip
_PARTICLE = re.compile(r"(?:al|el|bin|ben|de|del|da|dos|van|von)(?:-[A-Z].*)?")


def _is_capital(shown: list[str], index: int, start: int) -> bool:
    """Whether a word has a capital, or is a particle within a name, as in "Omar al-Bashir"."""
    word, following = shown[index], "".join(shown[index + 1 : index + 2])
    particle = _PARTICLE.fullmatch(word) and (
        "-" in word or (index > start and following.istitle())
    )
    return word[0].isupper() or bool(particle)


def _is_surname(name: list[str], lexicon: Lexicon) -> bool:
    """Whether a name ends in a word that would mislead the parser, unlike "South African"."""
    last = name[-1]
    adjective = len(name) == 2 and last.endswith(("an", "ish", "ese", "i", "ic", "ed"))
    return last == "May" or not (adjective or last.endswith("s") or _noun_classes(last, lexicon))


def _name_senses(texts: list[str], lexicon: Lexicon) -> Senses:
    """A name is what its head is, as in "Supreme Court", or its title, as in "Judge Ali Musa"."""
    nouns = [lexicon.senses.get(text, {}).get("noun") for text in texts]
    titles = [each for each in nouns if each and {"party", "body"} & {*each.classes} == {"party"}]
    head = nouns[-1] if nouns[-1] and {*nouns[-1].classes} - {"month"} else None
    noun = head or (titles[-1] if titles else None)
    return {"name": Sense(texts[-1], "base", noun.classes if noun else ())}


def _phrase_length(texts: list[str], index: int, before: list[Word], lexicon: Lexicon) -> int:
    for length in range(min(lexicon.longest.get(texts[index], 0), len(texts) - index), 1, -1):
        senses = lexicon.senses.get(" ".join(texts[index : index + length]))
        nominal = before and before[-1].senses and before[-1].senses.keys() <= _BEFORE_NOUNS
        if senses and not (nominal and senses.keys() == {"verb"}):  # "a call for"
            return length
    return 1


_BEFORE_NOUNS = {"determiner", "adjective"}
_FAIL = {"base": "fail", "s": "fails", "past": "failed", "ing": "failing"}
_STAND_INS = {
    "conjunction": "and", "subordinator": "while", "adverb": "sometimes", "number": "about",
    "pronoun": "someone", "adjective": "serious",
}  # fmt: skip


def _stand_in(phrase: str, senses: Senses) -> str:
    """One word that behaves as the phrase does, so that the tree has one node for it."""
    if "noun" in senses:
        return re.split(r" (?:of|against|to|with|in) ", phrase)[0].split()[-1]
    if verb := senses.get("verb"):
        return _FAIL[verb.form] if "failure" in verb.classes else phrase.split()[0]
    if preposition := senses.get("preposition"):
        classes = preposition.classes
        if "listing" in classes:
            return "including"
        return "despite" if "setting" in classes else "with"
    return _STAND_INS.get(next(iter(senses)), phrase)


def _compound_senses(text: str, lexicon: Lexicon) -> Senses:
    """A word such as "ex-minister" or "re-arrested" is taken for its last part."""
    first, hyphen, last = text.rpartition("-")
    senses = lexicon.senses.get(last, {}) if hyphen else {}
    if first == "re":
        return senses
    return (
        {"noun": senses["noun"]} if "noun" in senses and "party" in senses["noun"].classes else {}
    )


def is_english(found: list[Word]) -> bool:
    """False when the little words of another language outnumber those of English."""
    foreign = sum(word.has("noun", "foreign") and word.shown.islower() for word in found)
    return foreign < 2 or foreign <= sum(word.may_be(*_CLOSED, "auxiliary") for word in found)
