"""Helping the parser with what it often gets wrong in reports, before it parses and after."""

import dataclasses
import itertools
import re
from collections.abc import Iterator

from nesy.text.lexicon import Lexicon
from nesy.text.words import Word

_SUBJECTS = ("nsubj", "nsubjpass", "expl", "csubj", "csubjpass")
_PLAIN_VERBS = {"base": "include", "s": "includes", "past": "attacked", "ing": "attacking"}
_BEFORE_VERBS = ("and", "or", "to", ",", "not", "always", "law", "laws")
_LGBTI = {"gay", "bisexual", "transgender", "transsexual", "queer", "intersex", ",", "and", "or"}
_MODIFIER = re.compile(r".*-[a-z]+(?:ed|ing|run|held)")


def spell_out(words: list[Word]) -> None:
    """Put in what the writer left out, and show the parser plain words for misleading ones."""
    _shorten_lgbti(words)
    for word, after in itertools.pairwise(words):
        if word.text.startswith("between "):
            word.shown = "200"
        elif _MODIFIER.fullmatch(word.shown) and not word.may_be("verb"):
            word.shown = "local"  # "Tamil-speaking"
        elif "-" in word.shown and _is_past_act(word):
            word.shown = "attacked"  # "tear-gassed"
        elif word.text == "incommunicado" and after.has("noun", "negative"):
            word.shown = "secret"
        elif after.text == "incommunicado":
            after.shown = "secretly"
        elif word.has("adjective", "harmful") and after.has("noun", "negative"):
            word.shown = "compulsory"  # "forced disappearance"
        elif word.has("preposition", "guise"):
            word.shown = "with"
        elif after.text == "convicted" and word.text.endswith(("with", "from")):
            after.shown = "local"  # "held with convicted prisoners"
    for party, age, number in zip(words, words[1:], words[2:], strict=False):
        if age.text in ("age", "ages") and party.has("noun", "party") and number.text[0].isdigit():
            age.shown = "under"  # "girls age 11"
    for first, party, harm, verb in zip(words, words[1:], words[2:], words[3:], strict=False):
        nominal = first.text == "of" and party.has("noun", "authority") and _is_finite(verb)
        if nominal and harm.has("noun", "negative") and harm.has("verb", "negative"):
            harm.shown = "violence" if harm.senses["verb"].form == "base" else harm.shown
    for at in reversed(range(1, len(words))):
        if _omits_that(words[at - 1], words[at : at + 9]):
            _insert(words, at, "that")
        elif _ends_opening_date(words, at):
            _insert(words, at, ",")
    _show_verbs_of_lists(words)
    _repeat_opening(words)


def _shorten_lgbti(words: list[Word]) -> None:
    """Make "lesbian, gay, bisexual, and transgender" one adjective, not a list of parties."""
    for at, word in enumerate(words):
        if word.text == "lesbian":
            run = list(itertools.takewhile(lambda each: each.text in _LGBTI, words[at + 1 :]))
            if len(run) > 3 and run[-1].text not in (",", "and", "or"):
                words[at : at + len(run) + 1] = [
                    dataclasses.replace(run[1], start=word.start, end=run[-1].end)
                ]


def _show_verbs_of_lists(words: list[Word]) -> None:
    """In "to harass, arrest, and abuse critics", one word can only be a verb, so all are verbs."""
    for at in (at for at, word in enumerate(words) if word.text == "to"):
        verbs: list[Word] = []
        for before, word in itertools.pairwise(words[at:]):
            if word.text in (",", "and", "or"):
                continue
            listed = before.text in (",", "and", "or") if verbs else True
            if not (listed and word.has("verb", "negative") and word.senses["verb"].form == "base"):
                break
            verbs.append(word)
        if len(verbs) > 1 and any(len(verb.senses) == 1 for verb in verbs):
            for verb in verbs:
                verb.shown = "punish"


def _insert(words: list[Word], at: int, text: str) -> None:
    words.insert(at, Word(text, text, words[at].start, words[at].start, {}))


def _ends_opening_date(words: list[Word], at: int) -> bool:
    """Whether a comma is left out before `at`, as in "In May police arrested"."""

    def in_date(word: Word) -> bool:
        return word.has("noun", "month") or word.text.isdigit()

    start = at
    while start and in_date(words[start - 1]):
        start -= 1
    if not 0 < start < at or in_date(words[at]) or not words[at].text[0].isalpha():
        return False
    opens = start == 1 or words[start - 2].text in (",", "that", ";")
    dated = any(each.has("noun", "month") or len(each.text) == 4 for each in words[start:at])
    goes_on = words[at].may_be("preposition", "conjunction") or words[at].has("noun", "hearsay")
    return opens and dated and words[start - 1].has("preposition", "timing") and not goes_on


def _omits_that(word: Word, following: list[Word]) -> bool:
    """Whether a clause follows, as in "reports security forces tortured"."""
    told = word.has("verb", "saying") and word.senses["verb"].form == "past"
    if not (told or (word.has("noun", "hearsay") and word.text.endswith("s"))):
        return False
    subject = False
    for each, after in itertools.pairwise(following):
        if subject and _is_finite(each):
            return after.text != "by"
        if each.may_be("preposition", "relative", "subordinator") or not each.text[0].isalnum():
            return False
        if not (each.may_be("adverb") or each.text.endswith("ly")):
            subject = each.has("noun", "authority") or each.has("noun", "offender")
    return False


def _is_finite(word: Word) -> bool:
    return word.may_be("auxiliary") or (word.may_be("verb") and word.senses["verb"].form == "past")


def _repeat_opening(words: list[Word]) -> None:
    """Make "abuses included A; B; and C" three clauses, which are parsed apart."""
    stops = [at for at, word in enumerate(words) if word.text == ";"]
    opener = next((at for at, word in enumerate(words) if _opens_list(word)), len(words))
    if len(stops) < 2 or opener > min(stops[0], 20):
        return
    for stop, end in reversed(list(itertools.pairwise([*stops, len(words)]))):
        item = words[stop + 1 : end]
        if item and item[0].text in ("and", "or"):
            del item[0]
        if item and not (_is_finite(item[0]) and item[0].text != "forced"):
            words[stop + 1 : end] = [*map(dataclasses.replace, words[: opener + 1]), *item]


def _opens_list(word: Word) -> bool:
    listing = word.has("preposition", "listing") or word.text in ("include", "included", "includes")
    return listing or (word.has("verb", "stipulating") and not word.may_be("noun"))


def show_misread(words: list[Word]) -> bool:
    """Show plainer words for listed ones that were parsed as what they cannot be, if any were."""
    verbs = list(_verbs_in_phrases(words)) or list(filter(None, [_verb_of_sentence(words)]))
    for verb in verbs:
        verb.shown = _PLAIN_VERBS[verb.senses["verb"].form]
    people = [
        w for w in words if w.part == "verb" and w.has("noun", "party") and len(w.senses) == 1
    ]
    for noun in people:
        noun.shown = "teachers" if noun.senses["noun"].form == "s" else "teacher"
    helped = [words[word.head - 1] for word in words if word.label == "aux"]
    manners = [word for word in helped if word.part == "adverb" and word.text.endswith("ly")]
    for adverb in manners:
        adverb.shown = "intentionally"  # "did not wilfully or knowingly kill"
    return bool(verbs or people or manners)


def _verbs_in_phrases(words: list[Word]) -> Iterator[Word]:
    subjects = [(at, word.head) for at, word in enumerate(words, 1) if word.label == "nsubj"]
    for at, (before, word, after) in enumerate(zip(words, words[1:], words[2:], strict=False), 2):
        if word.label == "amod" and _is_past_act(word):
            awaited = any(noun < at <= verb for noun, verb in subjects)
            follows = awaited and before.part in ("comma", "adverb", "name")
            if follows or _may_end_subject(before) or any(verb == at for _, verb in subjects):
                yield word  # "constraints limited women's freedom"
        nominal = word.part in ("noun", "adjective") or word.label == "amod"
        if nominal and (word.has("verb", "negative") or word.has("verb", "duty")):
            form = word.senses["verb"].form
            people = after.has("noun", "party") and not after.has("noun", "undergoing")
            if form == "base" and len(word.senses) == 1 and before.text in _BEFORE_VERBS:
                yield word  # "to threaten and harass activists"
            elif form == "ing" and before.part == "verb" and people:
                yield word  # "denied beating prisoners"


def _is_past_act(word: Word) -> bool:
    return _is_finite(word) and (word.has("verb", "negative") or word.has("verb", "undergoing"))


def _may_end_subject(word: Word) -> bool:
    plural = word.part in ("noun", "name") and word.sense.form == "s"
    return plural or word.has("noun", "plural") or word.part == "relative"


def _verb_of_sentence(words: list[Word]) -> Word | None:
    """The parser takes "Security forces torture detainees" for one long noun."""
    if any(word.label in _SUBJECTS and not words[word.head - 1].head for word in words):
        return None
    joined = False
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        verb = word.senses.get("verb")
        plural = joined or before.text.endswith(("s", "men")) or before.has("noun", "plural")
        joined = before.text == "and"
        if not (verb and verb.classes) or word.has("noun", "party"):
            continue
        agrees = verb.form == "past" or verb.form == ("base" if plural else "s")
        noun = before.part in ("noun", "name", "adverb", "comma") or before.has("noun", "party")
        ends = after.text in ("by", "of") or (after.may_be("conjunction") and verb.form != "past")
        if agrees and noun and not (ends or after.text == ","):
            return word
    return None


def mend(words: list[Word]) -> None:
    """Correct what the word lists and the order of the words show to be wrong in a tree."""
    for at, word in enumerate(words, 1):
        if word.head and word.part == "verb":
            _mend_verb(words, at)


def _mend_verb(words: list[Word], at: int) -> None:
    word, head = words[at - 1], words[words[at - 1].head - 1]
    below = {each.label for each in words if each.head == at}
    joined = at > 1 and words[at - 2].part == "conjunction"
    bare = word.label != "acl" and below.isdisjoint(("dobj", "nsubj", "aux", "ccomp", "xcomp"))
    listed = word.label == "advcl" and word.head == at - 2 and "conj" in below
    if word.may_be("noun") and ("det" in below or (bare and word.sense.form == "ing")):
        word.part, word.sense = "noun", word.senses["noun"]  # "injured by shelling"
        word.label = {"pcomp": "pobj", "advcl": "dep"}.get(word.label, word.label)
    elif head.part == "verb" and word.head < at and (word.label == "dep" or listed):
        word.label = "conj"  # "exploited, abused and forced"
    elif word.label == "amod" and joined and head.label == "conj":
        if words[head.head - 1].part == "verb":  # "arrested or threatened journalists"
            word.head, word.label, head.head, head.label = head.head, "conj", at, "dobj"
    elif word.label == "conj" and head.part != "verb" and "dobj" in below and _is_finite(word):
        above = _above(words, word.head)  # "announced a campaign and repressed its critics"
        word.head = next((each for each in above if words[each - 1].part == "verb"), word.head)
    elif word.label == "conj" and word.sense.form == "past" and _is_infinitive(words, word.head):
        above = _above(words, word.head)  # "refused them the right to stay and deported them"
        word.head = next(
            (each for each in above if words[each - 1].sense.form == "past"), word.head
        )
    elif _is_infinitive(words, at) and (use := _use_above(words, at)):
        word.head, word.label = use, "xcomp"  # "used laws protecting order to gag critics"
    elif subject := _subject_of_modal(words, at):
        words[subject - 1].head, head.head, head.label = at, subject, "acl"
        word.head, word.label = 0, "root"  # "judges found to have erred may be fined"
    elif "auxpass" in below and below.isdisjoint(_SUBJECTS):
        start = min(n for n, each in enumerate(words, 1) if each.head == at)
        noun = words[start - 2]  # "died in the attack and a reporter was injured"
        if start > 1 and noun.label == "conj" and start - 1 not in _above(words, at):
            noun.head, noun.label = at, "nsubjpass"


def _use_above(words: list[Word], at: int) -> int:
    """The verb "use" or the like, if the word at `at` is part of a clause about its object."""
    path = _above(words, at)
    for clause, use in zip(path, path[2:], strict=False):
        if words[clause - 1].label in ("acl", "relcl") and words[use - 1].has("verb", "using"):
            return use
    return 0


def _subject_of_modal(words: list[Word], at: int) -> int:
    """The subject that the root has taken from a later verb with "may" or the like, if it has."""
    root = words[at - 1].head
    helpers = [n for n, each in enumerate(words, 1) if each.head == at and n < at]
    if (
        words[root - 1].head
        or words[root - 1].sense.form != "past"
        or not root < min([at, *helpers])
    ):
        return 0
    opens = helpers and words[helpers[0] - 1].has("auxiliary", "modal")
    if not opens or any(each.label == "cc" and each.head == root for each in words[:at]):
        return 0
    subject = words[root - 2]
    return root - 1 if subject.head == root and subject.label == "nsubj" else 0


def _is_infinitive(words: list[Word], at: int) -> bool:
    bare = words[at - 1].part == "verb" and words[at - 1].sense.form == "base"
    return bare and any(word.head == at and word.part == "to" for word in words)


def _above(words: list[Word], at: int) -> list[int]:
    path = []
    while at := words[at - 1].head:
        path.append(at)
    return path


def join_particles(words: list[Word], lexicon: Lexicon) -> None:
    """Give "rounded them up" the sense of "round up"."""
    for at, particle in enumerate(words, 1):
        if particle.label in ("prt", "advmod") and 0 < particle.head < at:
            verb = words[particle.head - 1]
            sense = lexicon.senses.get(f"{verb.text} {particle.text}", {}).get("verb")
            if sense and verb.part == "verb":
                verb.sense = dataclasses.replace(sense, form=verb.sense.form)
