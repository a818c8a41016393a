"""A grammar: word lists, with Prolog rules over dependency trees or a lark file.

A grammar is a `.lark` file, or a folder with word lists and `grammar.lark`, `facts.pl` or both.
It reads one sentence at a time. Each rule directly under `start` becomes a fact, with an
identifier and then its parts in lower case. A rule whose name ends in `_list` gives a list. Each
word class is a terminal, in capitals, and gives the entry's base form.

A lark file that has `%declare NOUN` is fed parts of speech in place of characters: NOUN, NAME,
PRONOUN, NUMBER, DETERMINER, ADJECTIVE, POSSESSIVE, OF, PREPOSITION, VERB, AUXILIARY, ADVERB, TO,
CONJUNCTION, SUBORDINATOR, RELATIVE, COMMA and STOP.

For more control, define `statements(+Tree, +Text, -Statements)` in `facts.pl`. In Tree a rule is
`name(Children)` and a word is `w(Lemma, Classes, Start, End)`. Statements holds a list of facts
for each event.

A folder with no lark file, such as `grammars/rights/`, is given the dependency tree from spaCy's
`en_core_web_sm`. Tree is then a list with `arc(Head, Label, Word)` for each word, where Head is a
position from 1, or 0 for the root. A listed phrase or a name is one word.
"""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import lark

from nesy import limits
from nesy.errors import LoadError, suggestion
from nesy.files import PathLike, bundled, read_text
from nesy.prolog import Program
from nesy.terms import Term, Var
from nesy.text.lexicon import Files, Lexicon, listed
from nesy.text.syntax import analyse
from nesy.text.words import TOKEN, Word, is_english, tidy, words

Statement = list[Term]
"""The facts of one event, still without its identifier."""


Outcome = list[Statement] | str
"""The statements of a sentence, or why it gives none."""


class Grammar:
    """Turns sentences into statements.

    A lark file that declares NOUN is parsed by LALR, and any other by Earley.
    """

    def __init__(
        self, source: Path | None, lists: Sequence[Path], extra: Sequence[Path], rules: Path | None
    ) -> None:
        self._files = source, tuple(lists), tuple(extra), rules
        text = read_text(source) if source else ""
        self.tagged = not source or bool(re.search(r"^%declare\b.*\bNOUN\b", text, re.MULTILINE))
        english = sorted(bundled("grammars/english").glob("*.txt"))
        self.lexicon = Lexicon([*english, *lists] if self.tagged else lists, extra)
        self.english = self.lexicon if self.tagged else Lexicon(english)
        self._parser = self._compile(source, text) if source else None
        self._rules: Program | None = None
        if rules:
            self._rules = Program()
            self._rules.load(rules)
        loaded = self._rules.sources if self._rules else ()
        self._stamps = _stamps([*filter(None, [source]), *lists, *extra, *loaded])

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads it from its files, once."""
        return _cached, self._files

    @property
    def reads_trees(self) -> bool:
        """Whether its rules are given dependency trees, for want of a lark file."""
        return self._parser is None

    def edited(self) -> bool:
        """Whether a file has changed since it was read."""
        return _stamps(self._stamps) != self._stamps

    def read(self, sentences: Iterable[str]) -> dict[str, Outcome]:
        """The outcome of each sentence. The parser is fastest on a few hundred at once."""
        outcomes: dict[str, Outcome] = {}
        inputs: dict[str, tuple[str, list[Word]]] = {}
        for sentence in dict.fromkeys(sentences):
            if _is_too_long(sentence):
                limit = limits.SENTENCE_WORDS
                outcomes[sentence] = f"longer than limits.SENTENCE_WORDS ({limit} words)"
                continue
            text = tidy(sentence, self.english)
            found = words(text, self.lexicon) if self.tagged else []
            if is_english(found):
                inputs[sentence] = text, found
            else:
                outcomes[sentence] = "not English"
        analyse([found for _, found in inputs.values() if found], self.lexicon)
        for sentence, (text, found) in inputs.items():
            try:
                outcomes[sentence] = self._statements(text, found) or "no event found"
            except lark.UnexpectedInput:
                outcomes[sentence] = "the grammar does not match"
        return outcomes

    def _compile(self, source: Path, text: str) -> lark.Lark:
        try:
            if self.tagged:
                return lark.Lark(text, parser="lalr", lexer=_Tags, source_path=str(source))
            text += "".join(self._terminals(text))
            return lark.Lark(text, maybe_placeholders=True, source_path=str(source))
        except (lark.LarkError, OSError, re.error) as error:
            raise LoadError(f"{source}: {str(error).strip()}") from None

    def _statements(self, text: str, found: list[Word]) -> Outcome:
        if self._parser is None:
            term = [Term("arc", word.head, word.label, _word(word)) for word in found]
        else:
            tree = self._parser.parse(found if self.tagged else text)
            if not self._rules:
                parts = [part for part in tree.children if isinstance(part, lark.Tree)]
                return [[self._fact(part)] for part in (parts if tree.data == "start" else [tree])]
            term = self._term(tree)
        assert self._rules
        statements = Var("Statements")
        return self._rules.once(statements, Term("statements", term, text, statements)) or []

    def _terminals(self, text: str) -> Iterator[str]:
        """A definition for each word class that the grammar's text uses and does not define."""
        for name, lemmas in self.lexicon.classes.items():
            terminal = name.upper()
            if name.isidentifier() and not re.search(rf"^\s*{terminal}\b[.\d]*\s*:", text, re.M):
                forms = [
                    re.escape(form).replace("/", r"\/")
                    for form, senses in self.lexicon.senses.items()
                    if any(sense.lemma in lemmas for sense in senses.values())
                ]
                choice = "|".join(sorted(forms, key=len, reverse=True))
                yield f"\n{terminal}: /\\b(?:{choice})(?!\\w)/i\n"

    def _fact(self, tree: lark.Tree) -> Term:
        return Term(str(tree.data), *map(self._argument, tree.children))

    def _argument(self, part: Any) -> Any:
        if part is None:
            return "none"
        if isinstance(part, lark.Tree):
            items = [self._argument(child) for child in part.children if child is not None]
            if part.data.endswith("_list"):
                return items
            return items[0] if len(items) == 1 else " ".join(map(str, items)) or str(part.data)
        text = self._lemma(part)
        if re.fullmatch(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?", text):
            return float(text) if "." in text else int(text)
        return text

    def _lemma(self, token: lark.Token) -> str:
        """The entry that a token spells in the class that its terminal is named after."""
        senses = self.lexicon.senses.get(token.lower(), {})
        own = self.lexicon.classes.get(token.type.lower(), ())
        return next((sense.lemma for sense in senses.values() if sense.lemma in own), token.lower())

    def _term(self, tree: Any) -> Any:
        if isinstance(tree, lark.Tree):
            return Term(str(tree.data), [self._term(child) for child in tree.children])
        if tree is None:
            return "none"
        if self.tagged:
            return tree.value
        return Term("w", self._lemma(tree), [tree.type.lower()], tree.start_pos, tree.end_pos)


class _Tags(lark.lexer.Lexer):
    """Hands tagged words to lark, each as the terminal that its tag names."""

    def __init__(self, _: Any) -> None:
        pass

    def lex(self, tagged: list[Word]) -> Iterator[lark.Token]:  # type: ignore[override]
        for word in tagged:
            token = lark.Token(word.part.upper(), word.text)
            token.value = _word(word)
            yield token


def _word(word: Word) -> Term:
    classes = [word.part, word.sense.form, *_classes(word.sense.classes)]
    return Term("w", word.sense.lemma, classes, word.start, word.end)


@functools.cache
def _classes(names: tuple[str, ...]) -> list[Any]:
    return [Term(*name.split(":")) if ":" in name else name for name in names]


def _is_too_long(sentence: str) -> bool:
    if len(sentence) <= limits.SENTENCE_WORDS:
        return False
    too_wide = len(sentence) > 30 * limits.SENTENCE_WORDS
    return too_wide or len(TOKEN.findall(sentence)) > limits.SENTENCE_WORDS


def load_grammar(name: PathLike, extra: Files = ()) -> Grammar:
    """The grammar that ships under `name`, or that is in the file or folder `name`."""
    shipped = {path.parent.name: path.parent for path in bundled("grammars").glob("*/facts.pl")}
    path = (shipped.get(name) if isinstance(name, str) else None) or Path(name)
    path = path.resolve()
    folder = path if path.is_dir() else path.parent if path.name == "grammar.lark" else None
    source = _existing(folder / "grammar.lark" if folder else path)
    rules = _existing(folder / "facts.pl") if folder else None
    if not (source or (rules and path == folder)):
        raise LoadError(
            f"There is no grammar {name}. Give a .lark file, a folder with grammar.lark or "
            f"facts.pl, or one of {', '.join(sorted(shipped))}.{suggestion(str(name), shipped)}"
        )
    added = [path for each in listed(extra) for path in _lists(Path(each), required=True)]
    parts = source, tuple(_lists(folder) if folder else ()), tuple(added), rules
    if source and re.search(r"^\s*%import\s+\.", read_text(source), re.MULTILINE):
        return Grammar(*parts)  # lark does not tell which files it read, so none can be watched
    if _cached(*parts).edited():
        _cached.cache_clear()
    return _cached(*parts)


@functools.lru_cache(maxsize=8)
def _cached(*files: Any) -> Grammar:
    return Grammar(*files)


def _existing(file: Path) -> Path | None:
    return file if file.is_file() else None


def _stamps(files: Iterable[Path]) -> dict[Path, int]:
    """The time of change, which unlike that of modification no copy or archive can set back."""
    return {path: path.stat().st_ctime_ns for path in files if path.exists()}


def _lists(path: Path, required: bool = False) -> list[Path]:
    if not path.is_dir():
        return [path.absolute()]
    found = sorted(each.absolute() for each in path.iterdir() if each.suffix.lower() == ".txt")
    if required and not found:
        raise LoadError(f"{path} holds no .txt word lists.")
    return found
