"""A grammar: a lark file, with the word lists and the Prolog rules in its folder."""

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
from nesy.text.lexicon import Lexicon
from nesy.text.tagging import tag
from nesy.text.words import TOKEN, Word, is_english, tidy, words

Statement = list[Term]
"""The facts of one event, still without its identifier."""


class Unreadable(Exception):
    """Why a sentence gives no facts."""


class Grammar:
    """Turns sentences into statements.

    A grammar that declares NOUN is fed parts of speech by the English tagger, and is parsed by
    LALR. Any other reads characters, by Earley, and each class of its word lists is a terminal.
    """

    def __init__(
        self, source: Path, lists: Sequence[Path], extra: Sequence[Path], rules: Path | None
    ) -> None:
        text = read_text(source)
        self.tagged = re.search(r"^%declare\b.*\bNOUN\b", text, re.MULTILINE) is not None
        english = sorted(bundled("grammars/english").glob("*.txt"))
        self.lexicon = Lexicon([*english, *lists] if self.tagged else lists, extra)
        self.english = self.lexicon if self.tagged else Lexicon(english)
        try:
            if self.tagged:
                self._parser = lark.Lark(text, parser="lalr", lexer=_Tags, source_path=str(source))
            else:
                text += "".join(self._terminals(text))
                self._parser = lark.Lark(text, maybe_placeholders=True, source_path=str(source))
        except (lark.LarkError, OSError, re.error) as error:
            raise LoadError(f"{source}: {str(error).strip()}") from None
        self._rules: Program | None = None
        if rules:
            self._rules = Program()
            self._rules.load(rules)
        loaded = self._rules.sources if self._rules else ()
        self._stamps = _stamps([source, *lists, *extra, *loaded])

    def edited(self) -> bool:
        """Whether a file has changed since it was read."""
        return _stamps(self._stamps) != self._stamps

    def read(self, sentence: str) -> list[Statement]:
        """The statements of a sentence; there is at least one, or `Unreadable` is raised."""
        if _is_too_long(sentence):
            raise Unreadable(f"longer than limits.SENTENCE_WORDS ({limits.SENTENCE_WORDS} words)")
        sentence = tidy(sentence, self.english)
        try:
            tree = self._parse(sentence)
        except lark.UnexpectedInput:
            raise Unreadable("the grammar does not match") from None
        if self._rules:
            found = Var("Statements")
            goal = Term("statements", self._term(tree), sentence, found)
            statements = self._rules.once(found, goal)
        else:
            parts = [part for part in tree.children if isinstance(part, lark.Tree)]
            statements = [
                [self._fact(part)] for part in (parts if tree.data == "start" else [tree])
            ]
        if not statements:
            raise Unreadable("no event found")
        return list(statements)

    def _parse(self, sentence: str) -> lark.Tree:
        if not self.tagged:
            return self._parser.parse(sentence)
        found = words(sentence, self.lexicon)
        if not is_english(found):
            raise Unreadable("not English")
        return self._parser.parse(tag(found))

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
            sense = word.sense
            classes = [word.tag, sense.form, *_classes(sense.classes)]
            token = lark.Token(word.tag.upper(), word.text)
            token.value = Term("w", sense.lemma, classes, word.start, word.end)
            yield token


@functools.cache
def _classes(names: tuple[str, ...]) -> list[Any]:
    return [Term(*name.split(":")) if ":" in name else name for name in names]


def _is_too_long(sentence: str) -> bool:
    if len(sentence) <= limits.SENTENCE_WORDS:
        return False
    too_wide = len(sentence) > 30 * limits.SENTENCE_WORDS
    return too_wide or len(TOKEN.findall(sentence)) > limits.SENTENCE_WORDS


def load_grammar(name: PathLike, extra: Sequence[PathLike] = ()) -> Grammar:
    """The grammar that ships under `name`, or that is in the file or folder `name`."""
    shipped = {path.parent.name: path for path in bundled("grammars").glob("*/grammar.lark")}
    source = shipped.get(name) if isinstance(name, str) else None
    source = source or (Path(name, "grammar.lark") if Path(name).is_dir() else Path(name))
    if not source.is_file():
        raise LoadError(
            f"There is no grammar {source}. Give a .lark file, a folder with grammar.lark, or one "
            f"of {', '.join(sorted(shipped))}.{suggestion(str(name), shipped)}"
        )
    source = source.resolve()
    in_folder = source.name == "grammar.lark"
    lists = _lists(source.parent) if in_folder else []
    added = [path for each in extra for path in _lists(Path(each), required=True)]
    rules = source.with_name("facts.pl")
    parts = source, tuple(lists), tuple(added), rules if in_folder and rules.exists() else None
    if re.search(r"^\s*%import\s+\.", read_text(source), re.MULTILINE):
        return Grammar(*parts)  # lark does not tell which files it read, so none can be watched
    if _cached(*parts).edited():
        _cached.cache_clear()
    return _cached(*parts)


_cached = functools.lru_cache(maxsize=8)(Grammar)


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
