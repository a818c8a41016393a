"""Choosing each word's part of speech from the words around it, left to right."""

from nesy.text.lexicon import Sense
from nesy.text.words import NO_SENSE, Word

NOMINAL = ("noun", "name", "pronoun", "number")
MODIFIER = ("determiner", "adjective", "possessive")
OPENER = ("determiner", "pronoun", "number", "name")
BOUNDARY = ("relative", "subordinator", "stop")
_BY_PRIORITY = (
    "name", "stop", "comma", "auxiliary", "conjunction", "subordinator", "preposition",
    "determiner", "pronoun", "number", "adverb", "adjective", "noun",
)  # fmt: skip
_EDGE = Word("", 0, 0, {"stop": NO_SENSE}, "stop")


def tag(words: list[Word]) -> list[Word]:
    """Give every word its tag. The words of a time, such as "on 3 May", become adverbs."""
    _tag_times(words)
    tagger = _Tagger(words)
    for index, word in enumerate(words):
        if not word.tag:
            word.take(tagger.choose(index))
        tagger.note(word)
    return words


class _Tagger:
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.previous = self.earlier = _EDGE  # the last two words that are not adverbs
        self.last_verb = _EDGE
        self.has_verb = False  # whether the clause has its finite verb

    def note(self, word: Word) -> None:
        if word.tag == "adverb":
            return
        if word.tag in ("verb", "auxiliary"):
            self.last_verb = word
            self.has_verb = "saying" not in word.sense.classes or _is_act(word)
        elif word.tag in BOUNDARY:
            self.has_verb = False
        self.earlier, self.previous = self.previous, word

    def following(self, index: int) -> Word:
        """The next word that is not an adverb."""
        for position in range(index + 1, len(self.words)):
            word = self.words[position]
            if word.tag != "adverb" and word.senses.keys() != {"adverb"}:
                return word
        return _EDGE

    def choose(self, index: int) -> str:
        word, after, before = self.words[index], self.following(index), self.previous.tag
        if word.may_be("possessive"):
            return "possessive" if before in ("noun", "name", "number") else "auxiliary"
        if word.may_be("relative"):
            alone = word.text == "that" and before in ("stop", "preposition")
            return "determiner" if alone else "relative"
        if word.text == "to" and self.is_infinitive(after):
            return "to"
        if word.text == "of" and before in ("noun", "name", "number", "determiner"):
            return "preposition" if self.is_gerund(after) or _ends_phrase(after) else "of"
        if word.has("preposition", "rough") and after.may_be("number"):
            return "preposition" if before in ("noun", "name") else "number"
        if word.may_be("number") and before in ("name", "adjective") and self.in_name(after):
            return before
        if word.may_be("conjunction", "comma") and before == "adjective":
            return "adjective" if after.may_be("adjective") else next(iter(word.senses))
        if word.may_be("verb") and not word.may_be("auxiliary", "preposition"):
            if self.is_verb(index):
                return "verb"
            if not word.may_be("noun", "adverb"):
                describes = _form(word) == "past" or after.may_be("noun", "name", "adjective")
                return "adjective" if describes and _form(word) in ("past", "ing") else "noun"
        if word.text == "neither" and _form(after) in ("past", "s"):
            return "adverb"
        if before in MODIFIER and self.previous.text not in ("her", "all", "both", "this"):
            if word.may_be("noun") or word.has("auxiliary", "modal"):
                return "adjective" if word.may_be("adjective") else "noun"
            if word.may_be("adverb") and after.may_be("adjective", "verb", "noun"):
                return "adjective"
        return next(part for part in _BY_PRIORITY if part in word.senses)

    def in_name(self, after: Word) -> bool:
        """Whether a number is inside a phrase: "the last three days", "the March 17 blast"."""
        if self.previous.tag == "adjective" or "month" in self.previous.sense.classes:
            return True
        return not after.may_be("noun", "adjective", "name", "number")

    def is_infinitive(self, word: Word) -> bool:
        """Whether `word`, which follows "to", is a verb."""
        if word.may_be("auxiliary"):
            return True
        if not _form(word) or word.senses["verb"].lemma != word.text:
            return False
        if not word.may_be("noun", "adjective"):
            return True
        after = self.following(self.words.index(word))
        if self.last_verb.sense.lemma in ("subject", "sentence", "expose", "resort", "lead"):
            return after.may_be("determiner")
        return self.previous.tag == "verb" or after.may_be(*OPENER, "noun", "adjective")

    def is_gerund(self, word: Word) -> bool:
        if _form(word) != "ing":
            return False
        after = self.following(self.words.index(word))
        if word.may_be("adjective"):
            return after.may_be("determiner")
        if word.may_be("noun"):
            return after.may_be(*OPENER, "noun", "adjective")
        return True

    def is_verb(self, index: int) -> bool:
        word, after, before = self.words[index], self.following(index), self.previous.tag
        form = _form(word)
        if before == "to":
            return True
        if before == "auxiliary":
            return self.follows_auxiliary(word, after)
        if before in MODIFIER and self.previous.text not in ("her", "all", "both", "this", "that"):
            closed = before == "adjective" and self.earlier.tag in ("auxiliary", *NOMINAL)
            return closed and form == "past" and after.may_be("determiner", "number")
        if form == "ing":
            compound = before in ("stop", "number") or (before == "name" and not _is_act(word))
            if before == "of" or (compound and after.may_be("noun")):
                return False
            return self.is_gerund(word) and not (word.may_be("noun") and before in NOMINAL)
        if form == "past":
            return self.is_past(word, after)
        if before in ("preposition", "of", "verb", "stop", "subordinator"):
            helped = self.previous.sense.lemma == "help"
            bare = form == "base" and before in ("verb", "stop")
            return bare and (helped or after.may_be("determiner"))
        if before in ("conjunction", "comma"):
            return self.continues_verbs(word, after)
        if before == "relative" and word.may_be("noun"):  # "said that guards beat them"
            verb_follows = after.may_be("auxiliary") or _form(after) == "past"
            return not (verb_follows or self.earlier.tag == "verb" or _is(self.earlier, "hearsay"))
        if not word.may_be("noun", "adverb") or before in ("pronoun", "relative"):
            return before != "number" or after.may_be(*OPENER)
        return self.is_present(index)

    def follows_auxiliary(self, word: Word, after: Word) -> bool:
        form, classes = _form(word), self.previous.sense.classes
        if "modal" in classes or "do" in classes:
            return True
        if form == "past":
            return not (word.may_be("adjective") and after.may_be("noun"))
        if form == "ing":
            return "be" in classes and not (word.may_be("noun") and after.text == "of")
        unchanged = word.text.partition(" ")[0] in ("hit", "hurt", "cut", "shut", "set", "put")
        return unchanged or not word.may_be("noun", "adverb")

    def is_past(self, word: Word, after: Word) -> bool:
        """A verb, unless it describes the next noun: "released detained activists"."""
        before = self.previous.tag
        if not after.may_be("noun", "name", "adjective"):
            return before not in ("of", "preposition") or not word.may_be("noun")
        if before == "number":
            return self.earlier.tag in ("of", "preposition") and not self.has_verb
        if before in ("comma", "conjunction"):
            return not word.may_be("adjective")
        if before in NOMINAL and word.may_be("adjective"):
            return word.has("verb", "saying") and not self.has_verb
        return before in NOMINAL or before in ("relative", "determiner")

    def continues_verbs(self, word: Word, after: Word) -> bool:
        """Whether a present form after "and" or a comma is one more verb."""
        if not word.may_be("noun", "adverb") or after.may_be("determiner", "pronoun"):
            return True
        if self.last_verb.tag != "verb" or _form(word) != self.last_verb.sense.form:
            return False
        return self.earlier.tag in ("verb", "comma") or after.may_be("noun", "name", "adjective")

    def is_present(self, index: int) -> bool:
        """Whether a noun or verb after a noun is a verb: "police use force", "police forces"."""
        word, after = self.words[index], self.following(index)
        plural = self.previous.sense.form == "s" or "plural" in self.previous.sense.classes
        agrees = plural == (_form(word) == "base") or self.previous.tag == "name"
        if not agrees or self.has_verb or after.text == "of":
            return False
        if after.may_be("determiner", "pronoun") or word.has("verb", "saying") > word.may_be(
            "noun"
        ):
            return True
        if after.may_be("conjunction", "comma"):
            other = self.following(self.words.index(after))
            return _form(other) == _form(word) and not other.may_be("noun")
        if _form(word) == "s" and _form(after) == "base":  # "security forces torture them"
            later = self.following(self.words.index(after))
            if later.may_be(*OPENER, "noun", "adjective"):
                return False
        if after.may_be("stop") or (after.may_be("relative") and not word.has("verb", "saying")):
            return False
        return not self.verb_comes(index)

    def verb_comes(self, index: int) -> bool:
        """Whether the rest of the clause holds a word that must be its verb."""
        for position in range(index + 1, len(self.words)):
            word, before = self.words[position], self.words[position - 1]
            if word.may_be(*BOUNDARY):
                return False
            sure = _form(word) == "past" or (word.may_be("verb") and len(word.senses) == 1)
            sure = (
                sure and _form(word) != "ing" and self.following(position).text not in ("by", "of")
            )
            if (sure or word.may_be("auxiliary")) and not before.may_be(
                "preposition", "determiner"
            ):
                return True
        return False


def _form(word: Word) -> str:
    return word.senses["verb"].form if "verb" in word.senses else ""


def _is_act(word: Word) -> bool:
    return any(name.startswith("kind:") for name in word.senses["verb"].classes)


def _ends_phrase(word: Word) -> bool:
    """Whether `word` cannot begin a noun phrase."""
    return not word.may_be(*OPENER, "noun", "adjective", "verb")


def _tag_times(words: list[Word]) -> None:
    index = 0
    while index < len(words):
        end = index
        while end < len(words) and _is_timely(words, end):
            end += 1
        if end > index:
            _tag_time(words, index, end)
        index = end + 1


def _is(word: Word, *classes: str) -> bool:
    return any(name in sense.classes for sense in word.senses.values() for name in classes)


def _is_timely(words: list[Word], index: int) -> bool:
    """Whether the word may be part of a time."""
    word = words[index]
    if word.text == "," and 1 < index < len(words) - 1:  # May 3, 2019
        return _is(words[index - 2], "month") and _is_year(words[index + 1])
    if word.may_be("auxiliary", "preposition", "verb"):
        return False
    if _is(word, "month") and index and words[index - 1].may_be("name"):  # Theresa May
        return _is(words[index - 1], "weekday")
    return word.may_be("number") or _is(word, "weekday", "month", "period", "timing")


def _is_year(word: Word) -> bool:
    return len(word.text) == 4 and word.text.isascii() and "1800" <= word.text < "2100"


def _tag_time(words: list[Word], start: int, end: int) -> None:
    """Make adverbs of a run of timely words and its preposition, if it does tell a time."""
    while end > start and not _closes_time(words, end - 1):
        end -= 1
    run = words[start:end]
    before = words[start - 1] if start else _EDGE
    after = words[end] if end < len(words) else _EDGE
    if not run or after.may_be("possessive"):
        return
    periodic = _is(run[-1], "period")
    if before.text in ("the", "a") and periodic and start > 1:
        start, before = start - 1, words[start - 2]
    led = before.has("preposition", "timing") and not (periodic and after.text == "of")
    named = any(_is(word, "weekday", "month", "timing") for word in run)
    free = not before.may_be(*MODIFIER, "preposition") and (named or after.may_be("adverb"))
    if led or free:
        for word in words[start - led : end]:
            month = ("month",) if _is(word, "month") else ()
            word.tag = "adverb"
            word.sense = Sense(word.text, "base", ("year",) if _is_year(word) else month)


def _closes_time(words: list[Word], index: int) -> bool:
    word = words[index]
    day = word.may_be("number") and index > 0 and _is(words[index - 1], "month")
    return day or _is_year(word) or _is(word, "weekday", "month", "period")
