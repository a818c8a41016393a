"""Parts of speech and dependency trees, by spaCy's parser."""

import functools
import threading
from collections.abc import Sequence
from typing import Any

from nesy.text import model
from nesy.text.lexicon import Lexicon, Sense
from nesy.text.repairs import join_particles, mend, show_misread, spell_out
from nesy.text.words import Word

_TAGS = {  # Penn Treebank tag -> part of speech and form
    "NN": "noun base", "NNS": "noun s", "NNP": "name base", "NNPS": "name s", "FW": "noun base",
    "VB": "verb base", "VBP": "verb present", "VBZ": "verb s", "VBD": "verb past",
    "VBN": "verb participle", "VBG": "verb ing", "MD": "auxiliary base", "TO": "to base",
    "JJ": "adjective base", "JJR": "adjective base", "JJS": "adjective base", "CD": "number base",
    "RB": "adverb base", "RBR": "adverb base", "RBS": "adverb base", "RP": "adverb base",
    "DT": "determiner base", "PDT": "determiner base", "PRP$": "determiner base",
    "PRP": "pronoun base", "EX": "pronoun base", "POS": "possessive base", ",": "comma base",
    "WDT": "relative base", "WP": "relative base", "WP$": "relative base",
    "IN": "preposition base", "CC": "conjunction base", "WRB": "subordinator base",
}  # fmt: skip
_PARTS = {tag: tuple(both.split()) for tag, both in _TAGS.items()}
_OTHERWISE = {  # where to look when the lists lack a word in the part that the parser gives it
    "name": ("noun",), "verb": ("auxiliary", "preposition"), "auxiliary": ("verb",),
    "noun": ("pronoun", "number", "adverb"), "of": ("preposition",),
    "adjective": ("number", "verb", "noun", "determiner", "adverb"),
    "adverb": ("number", "conjunction"), "subordinator": ("preposition",),
    "preposition": ("subordinator",), "conjunction": ("determiner", "adverb"),
}  # fmt: skip
_ARGUMENTS = ("nsubj", "nsubjpass", "dobj", "pobj")
_BATCH_WORDS = 1_500  # the parser takes 17 kB a word, so long sentences would set the peak
_in_use = threading.Lock()  # a memory zone frees the strings of every thread


def analyse(sentences: Sequence[list[Word]], lexicon: Lexicon) -> None:
    """Give each word its part of speech, its sense and its place in the tree."""
    for words in sentences:
        spell_out(words)
    _parse(sentences)
    _parse([words for words in sentences if show_misread(words)])
    for words in sentences:
        mend(words)
        join_particles(words, lexicon)


@functools.cache
def _pipeline() -> Any:
    import spacy

    # The word lists give the lemmas. With these parts too, parsing takes three times as long.
    return spacy.load(model.install(), exclude=["ner", "lemmatizer", "attribute_ruler", "senter"])


def _parse(sentences: Sequence[list[Word]]) -> None:
    if not sentences:
        return
    with _in_use, _pipeline().memory_zone():
        from spacy.training.batchers import minibatch_by_words

        for batch in minibatch_by_words(sentences, _BATCH_WORDS):
            for words, doc in zip(batch, _pipeline().pipe(map(_doc, batch)), strict=True):
                for word, token in zip(words, doc, strict=False):
                    word.label = token.dep_.lower()
                    rooted = word.label == "root" or token.head.i == len(words)
                    word.head = 0 if rooted else token.head.i + 1
                    _choose_sense(word, token.tag_)


def _doc(words: list[Word]) -> Any:
    from spacy.tokens import Doc

    starts = [True, *(word.text == ";" for word in words[:-1]), False]
    return Doc(_pipeline().vocab, [*(word.shown for word in words), "."], sent_starts=starts)


def _choose_sense(word: Word, tag: str) -> None:
    part, form = _PARTS.get(tag, ("stop", "base"))
    if word.label in ("aux", "auxpass") and part == "verb":
        part = "auxiliary"
    elif word.label == "mark":
        part = "subordinator"
    elif word.label in ("prep", "agent") or (part == "to" and word.label == "dative"):
        part = "of" if word.text == "of" else "preposition"
    elif part == "name" and (word.shown.islower() or (word.start == 0 and word.may_be("noun"))):
        part = "noun"
    elif (
        word.shown[0].isupper() and word.start and not word.senses and word.label in _ARGUMENTS
    ) or (part == "noun" and word.shown.removesuffix("s").isupper() and not word.senses):
        part = "name"
    if part == "noun" and word.label in ("acl", "advcl") and word.text.endswith("ing"):
        part, form = "verb", "ing"
    if word.may_be("name") and part != "adjective":
        part = "name"
    parts = (part, *_OTHERWISE.get(part, ()))
    sense = next(filter(None, map(word.senses.get, parts)), None)
    if sense is None and (" " in word.text or (part == "noun" and word.text.endswith("ing"))):
        sense = next(iter(word.senses.values()), None)  # "the abducting of"
    word.part = part
    word.sense = Sense(sense.lemma, form, sense.classes) if sense else Sense(word.text, form, ())
