"""Answering English questions about events, with the sentences as evidence."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePath

from nesy.errors import NesyError
from nesy.files import bundled
from nesy.text.aliases import Aliases, plain
from nesy.text.documents import Source
from nesy.text.lexicon import Files, Lexicon
from nesy.text.table import Event, events

EXAMPLES = (
    "Who did the police detain?",
    "Who supports the refugees?",
    "Did the army torture anyone?",
    "Who was killed in 2018?",
    "Who failed to protect the miners?",
    "What did the government do to journalists?",
    "Where were the students arrested?",
    "Who is the perpetrator?",
)
_BE, _DO = "(?:is|are|was|were|ha(?:s|ve|d) been)", "(?:did|does|do|has|have|had|is|are|was|were)"
_ASKS = "(?:(?P<asks>where|when) )?"
_ACTIVE = r"(?P<failed>(?:(?:did |does |do )?not|fail(?:ed|s)? to|refused? to) )?<act>"
_PASSIVE = r"(?P<failed>not )?(?:been )?<done>(?: against| on| at)?(?: by (?P<actor>.+))?"
_TO = "(?: against| on| at| with)?"
_ROLE = "(?P<role>perpetrator|victim|supporter|beneficiar(?:y|ie))s?"
_HARMS = "(?:human rights )?(?:abuses|violations|crimes|harms)"
_FORMS = (  # what is asked for, and the question with <act> or <done> for its verb
    ("", rf"who {_BE} (?:the |an? )?{_ROLE}"),
    ("act", rf"what {_DO} (?P<actor>.+?) (?:do|done|doing)(?: to (?P<recipient>.+))?"),
    ("act", r"what (?:has )?happened(?: to (?P<recipient>.+))?"),
    ("act", rf"wh(?:at|ich) (?P<harms>{_HARMS}) {_DO} (?P<actor>.+?) commit(?:ted)?"),
    ("actor", rf"who {_BE} (?:responsible|to blame) for (?P<harms>.+)"),
    ("count", rf"how many (?P<recipient>.+?) {_BE} {_PASSIVE}"),
    ("count", rf"how many (?P<recipient>.+?) {_DO} (?P<actor>.+?) {_ACTIVE}"),
    ("recipient", rf"(?:who|which (?P<recipient>.+?)) {_BE} {_PASSIVE}"),
    ("recipient", rf"which (?P<recipient>.+?) {_DO} (?P<actor>.+?) {_ACTIVE}{_TO}"),
    ("actor", rf"which (?P<actor>.+?) {_ACTIVE}{_TO}(?: (?P<recipient>.+))?"),
    ("actor", rf"who {_BE} (?P<recipient>.+?) <done> by"),
    ("actor", rf"by whom {_BE} (?P<recipient>.+?) <done>"),
    ("actor", rf"who (?:(?:has|have|had|is|are|was|were) )?{_ACTIVE}{_TO}(?: (?P<recipient>.+))?"),
    ("recipient", rf"(?:whom?|what) {_DO} (?P<actor>.+?) {_ACTIVE}{_TO}"),
    ("whether", rf"{_ASKS}(?:is|are|was|were) (?P<recipient>.+?) {_PASSIVE}"),
    ("whether", rf"{_ASKS}ha(?:s|ve|d) (?P<recipient>.+?) (?=been ){_PASSIVE}"),
    ("whether", rf"{_ASKS}{_DO} (?P<actor>.+?) {_ACTIVE}{_TO}(?: (?P<recipient>.+))?"),
)
_ANYONE = ("anyone", "anybody", "someone", "somebody", "people", "anything")
_SUPPORT, _HARM = ("support", "help", "aid", "assist"), ("suppress", "harm", "hurt", "abuse")
_OTHER_SIDE = re.compile(  # "the army" is not "the rebel army"
    r"(?:anti(?!-?(?:riot|terror|drug|narcotic))|non-|pro-).*"
    r"|rebel|insurgent|separatist|guerrilla|liberation|resistance|free|fake|bogus"
)
_HAPPENED = ("asserted", "alleged")


@dataclass(frozen=True)
class Answer:
    """What the documents say to a question."""

    text: str
    """The answer in words."""
    values: list[str]
    """The parties, acts, places or dates that were asked for, the most often named first."""
    evidence: list[Event]
    """The events that bear on it. Those that the text denies come last, and give no value."""

    def __str__(self) -> str:
        quoted: dict[tuple[str, int], str] = {}
        for event in self.evidence:
            where = f"page {event.page}" if event.page else f"offset {event.offset}"
            where = f"line {event.row}" if event.row else where
            line = f"  {event.file}, {where} ({event.stance}): {event.sentence}"
            quoted.setdefault((event.file, event.offset), line)
        return "\n".join([self.text, *quoted.values()])


@dataclass(frozen=True)
class _Question:
    asks: str
    """The column that answers it, or "whether"."""
    verb: str = ""
    failed: bool = False
    actor: str | None = None
    recipient: str | None = None
    setting: str | None = None
    """A place, a year or a file's name."""


def ask(
    source: Source,
    question: str,
    *,
    words: Files = (),
    aliases: Files | None = (),
    column: str | None = None,
) -> Answer:
    """Answer a question such as "Who did the police detain?" from the events of `source`.

    A closing "in Chad" or "in 2018" keeps the events with that place, date or file name. A verb
    covers its synonyms in `grammars/synonyms.txt`. "Police" covers "riot police", but "the army"
    does not cover "the rebel army".
    """
    found = events(source, words=words, aliases=aliases, column=column)
    asked = _read(question, found.lexicon)
    acts, names = Aliases(bundled("grammars/synonyms.txt")), found.aliases
    actor, recipient = (_naming(n, names, found.lexicon) for n in (asked.actor, asked.recipient))
    evidence = [
        event
        for event in found
        if event.stance != "hypothetical"
        and _tells(event, asked, acts)
        and actor(event.actor)
        and (recipient(event.recipient) or recipient(event.victim or "unknown"))
        and _is_set_in(event, asked.setting)
    ]
    return _answer(asked, sorted(evidence, key=lambda event: event.stance not in _HAPPENED))


def _read(question: str, lexicon: Lexicon) -> _Question:
    text = plain(question).rstrip("?. ").replace("n't ", " not ")
    text = re.sub(r" (?:ever|allegedly|reportedly)\b", "", text)
    text, setting = re.fullmatch(r"(.*?)(?: in (?!.* by )(.+))?", text).groups()  # type: ignore[union-attr]
    tokens = text.split()
    for length, at in ((n, at) for n in (3, 2, 1, 0) for at in range(len(tokens) - n + 1)):
        verb = lexicon.senses.get(" ".join(tokens[at : at + length]), {}).get("verb")
        if length and not (verb and any(c.startswith(("kind:", "senses")) for c in verb.classes)):
            continue
        if verb and at and tokens[at - 1] in ("the", "a", "an", "security", "armed"):
            continue  # "the army's attack", "security forces"
        marks = ["<done>", "<act>"] if verb and verb.form == "past" else ["<act>"]
        for asks, form in _FORMS:
            for mark in marks:
                marked = " ".join([*tokens[:at], mark, *tokens[at + length :]]) if verb else text
                if (match := re.fullmatch(form, marked)) and (not verb or mark in form):
                    asked = _question(asks, match.groupdict(), verb.lemma if verb else "", setting)
                    if harms := match.groupdict().get("harms"):
                        general = re.fullmatch(_HARMS, plain(harms))
                        asked = replace(asked, verb="harm", recipient=None if general else harms)
                    light = harms or (verb and "inflicting" in verb.classes)
                    return _by_its_noun(asked, lexicon) if light else _to_whom(asked, lexicon)
    raise NesyError(
        "\n  ".join([f"nesy cannot read the question {question!r}. It reads:", *EXAMPLES])
    )


def _question(asks: str, parts: dict[str, str | None], verb: str, setting: str | None) -> _Question:
    if role := parts.get("role"):
        roles = {"p": ("perpetrator", "harm"), "v": ("victim", "harm"), "s": ("actor", "support")}
        asks, verb = roles.get(role[0], ("recipient", "support"))
    asks = {"where": "place", "when": "date"}.get(parts.get("asks") or "", asks)
    actor, recipient = parts.get("actor"), parts.get("recipient")
    return _Question(asks, verb, bool(parts.get("failed")), actor, recipient, setting)


def _by_its_noun(asked: _Question, lexicon: Lexicon) -> _Question:
    """The act of "Who committed torture against them?" is torture."""
    act, *against = re.split(r" (?:against|on|of) ", plain(asked.recipient or ""), maxsplit=1)
    noun = lexicon.senses.get(act.removeprefix("any "), {}).get("noun")
    if noun is None or "negative" not in noun.classes:
        return asked
    return replace(asked, verb=noun.lemma, recipient=next(iter(against), None))


def _to_whom(asked: _Question, lexicon: Lexicon) -> _Question:
    """The recipient of "Who denied access to the lawyers?" is the lawyers."""
    thing, _, whom = (asked.recipient or "").partition(" to ")
    noun = lexicon.senses.get(plain(thing), {}).get("noun")
    return (
        replace(asked, recipient=whom) if whom and noun and "party" not in noun.classes else asked
    )


def _tells(event: Event, asked: _Question, acts: Aliases) -> bool:
    """Whether the event is of the act that is asked about. To fail to protect is not to protect."""
    if not asked.verb:
        return True
    if asked.failed:
        general = asked.verb in _SUPPORT
        return event.kind == "failure" and (general or acts[event.act] == acts[asked.verb])
    if asked.verb in _SUPPORT:
        return event.relation == "support"
    if asked.verb in _HARM and event.perpetrator is not None:
        return True
    told = acts[event.act], event.act.partition(" ")[0]  # "shoot dead" is "kill" and "shoot"
    return event.kind != "failure" and acts[asked.verb] in told


def _naming(phrase: str | None, aliases: Aliases, lexicon: Lexicon) -> Callable[[str], bool]:
    """A test for the names that `phrase` covers: "police" covers "riot police officers"."""
    if phrase is None or phrase in _ANYONE:
        return lambda _: True

    def key(words: list[str]) -> list[str]:
        nouns = (
            (w, lexicon.senses.get(w, {}).get("noun")) for w in aliases[" ".join(words)].split()
        )
        return [noun.lemma if noun else word for word, noun in nouns]

    wanted = key(plain(re.sub(r"^(?:any|some) ", "", phrase)).split())
    proper = not any(word in lexicon.senses for word in wanted)

    def covers(name: str) -> bool:
        head, of, whole = name.partition(" of ")
        noun = lexicon.senses.get(head.rpartition(" ")[2], {}).get("noun")
        member = bool(of) and noun is not None and noun.lemma in ("member", "element", "unit")
        for words in map(str.split, {name, head, head.partition(" with ")[0], whole * member}):
            ends = range(1, len(words) + 1) if proper else [len(words)]
            if any(key(words[start:end]) == wanted for end in ends for start in range(end)):
                return not any(_OTHER_SIDE.fullmatch(word) for word in {*words[:-1]} - {*wanted})
        return False

    return covers


def _is_set_in(event: Event, setting: str | None) -> bool:
    places = event.place, event.date, PurePath(event.file).stem.replace("-", " ").replace("_", " ")
    pattern = rf"\b{re.escape(plain(setting or ''))}\b"
    return not setting or any(re.search(pattern, (each or "").lower()) for each in places)


def _answer(asked: _Question, evidence: list[Event]) -> Answer:
    told = [event for event in evidence if event.stance in _HAPPENED]
    if evidence and not told and all(e.relation != "neutral" and e.reporter for e in evidence):
        deniers = "; ".join(dict.fromkeys(str(event.reporter) for event in evidence))
        return Answer(f"The text only quotes a denial, by: {deniers}.", [], evidence)
    if not told:
        text = "No: the text denies it." if evidence else "The text does not say."
        text = text if asked.asks == "whether" else text.replace("No: the", "The")
        return Answer(text, [], evidence)
    if asked.asks == "whether":
        text = "Yes." if any(e.stance == "asserted" for e in told) else "Yes, allegedly."
        return Answer(text + " The text also denies it." * (told != evidence), [], evidence)
    stances: dict[str, Counter[str]] = {}
    for event in told:
        value = getattr(event, asked.asks)
        if asked.asks == "act":
            value = f"{'failure: ' * (event.kind == 'failure')}{value} ({_between(event)})"
        elif asked.asks == "count" and value:
            value = f"{value} {event.recipient}"  # sentences may tell of the same people twice
        if value and value != "unknown":
            stances.setdefault(value, Counter())[event.stance] += 1
    values = sorted(stances, key=lambda value: -stances[value].total())
    named = [value + " (alleged)" * ("asserted" not in stances[value]) for value in values]
    return Answer("; ".join(named) or "The text tells of it, but does not say.", values, evidence)


def _between(event: Event) -> str:
    return f"{event.actor} → {event.recipient}"
