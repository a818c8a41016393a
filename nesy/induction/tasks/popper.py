"""Popper's bias.pl, which is an answer-set program."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import clingo
from clingo import ast

from nesy.errors import LoadError
from nesy.files import read_text
from nesy.induction.modes import INPUT, OUTPUT, PartialBias, Predicate

_KINDS = {"in": INPUT, "out": OUTPUT}
_NEEDS = {"enable_recursion": "recursion", "enable_pi": "invention"}
_NAME = re.compile(
    r"""(?P<kept> %\*(?s:.*?)\*% | %.* | "(?:\\.|[^"\\\n])*" )
    | (?<![\w'])'(?P<quoted> (?:''|\\.|[^'\\\n])* )'
    | \b(?P<word> (?![A-Z_])\w*[^\W\x00-\x7f]\w* )""",
    re.VERBOSE,
)
_ONE_VARIABLE = re.compile(
    r"#false :- clause\(\w+\); 1 != #count \{ \w+: var_type\(\w+,\w+,(\w+)\) \}\."
)


def read_bias(path: Path) -> PartialBias:
    rules, others = _statements(path)
    facts = _facts(path, rules)
    heads = facts.pop("head_pred", [])
    if len(heads) != 1:
        raise LoadError(f"{path} must have one head_pred(Name, Arity), and has {len(heads)}.")
    types, directions = (_per_argument(path, facts, name) for name in ("type", "direction"))

    def declared(fact: Any) -> Predicate:
        if len(fact.arguments) != 2 or fact.arguments[1].type != clingo.SymbolType.Number:
            raise LoadError(f"{path}: write {fact} as {fact.name}(Name, Arity).")
        name, arity = _name(fact.arguments[0]), fact.arguments[1].number
        words = directions.get((name, arity))
        if words and not _KINDS.keys() >= set(words):
            raise LoadError(f"{path}: each direction of {name} must be in or out.")
        kinds = tuple(_KINDS[word] for word in words) if words else None
        return Predicate(name, arity, types.get((name, arity)), kinds, str(path))

    body = tuple(map(declared, facts.pop("body_pred", [])))
    enabled = frozenset(need for flag, need in _NEEDS.items() if facts.pop(flag, None))
    closed = {s: match[1] for s in others if (match := _ONE_VARIABLE.fullmatch(str(s)))}
    used = " ".join(
        str(goal) for rule in rules if rule.ast_type == ast.ASTType.Rule for goal in rule.body
    )
    ignored = [
        str(found[0])
        for name, found in facts.items()
        if not re.search(rf"\b{re.escape(name)}\b", used)
    ]
    ignored += [f"the statement at line {s.location.begin.line}" for s in others if s not in closed]
    arities = {(p.name, p.arity) for p in (declared(heads[0]), *body)}
    ignored += [
        f"the {kind} of {name}, which is for {arity} argument{'s' * (arity != 1)}"
        if name in dict(arities)
        else f"the {kind} of {name}, which is no head_pred or body_pred"
        for kind, found in (("type", types), ("direction", directions))
        for name, arity in found
        if (name, arity) not in arities
    ]
    notes = (f"Ignored in {path.name}: {', '.join(ignored)}.",) if ignored else ()
    return PartialBias(declared(heads[0]), body, notes, frozenset(closed.values()), enabled)


def _statements(path: Path) -> tuple[list[Any], list[Any]]:
    """The statements that derive facts, and the constraints and directives."""
    statements: list[Any] = []
    with _errors(path) as logger:
        ast.parse_string(_respelled(read_text(path)), statements.append, logger=logger)
    rules, others = [], []
    for statement in statements:
        kind = statement.ast_type
        if kind == ast.ASTType.Definition or (
            kind == ast.ASTType.Rule and str(statement.head) != "#false"
        ):
            rules.append(statement)
        elif kind not in (ast.ASTType.Program, ast.ASTType.Comment):
            others.append(statement)
    return rules, others


def _respelled(text: str) -> str:
    """Prolog's quoted and accented names as strings, in ASCII, and no other accented letter.

    clingo has no such names, and its error messages cut other characters in half.
    """

    def string(token: re.Match[str]) -> str:
        name = token["word"] or re.sub(
            r"''|\\(['\\])", lambda m: m[1] or "'", token["quoted"] or ""
        )
        return token["kept"] or f'"{quote(name)}"'

    return _NAME.sub(string, text).encode("ascii", "replace").decode()


def _name(symbol: Any) -> str:
    return unquote(symbol.string) if symbol.type == clingo.SymbolType.String else str(symbol)


def _facts(path: Path, rules: list[Any]) -> dict[str, list[Any]]:
    with _errors(path) as logger:
        control = clingo.Control(["--warn=none"], logger=logger)
        with ast.ProgramBuilder(control) as builder:
            for rule in rules:
                builder.add(rule)
        control.ground([("base", [])])
    facts = defaultdict(list)
    for symbol, is_fact in sorted((atom.symbol, atom.is_fact) for atom in control.symbolic_atoms):
        facts[symbol.name if is_fact else f"chosen {symbol.name}"].append(symbol)
    return facts


@contextmanager
def _errors(path: Path) -> Iterator[Any]:
    """A logger for clingo, whose first message becomes the error if it fails."""
    messages: list[str] = []
    try:
        yield lambda _, message: messages.append(message)
    except RuntimeError:
        raise LoadError("".join(messages[:1]).replace("<string>", str(path)).strip()) from None


def _per_argument(
    path: Path, facts: dict[str, list[Any]], name: str
) -> dict[tuple[str, int], tuple[str, ...]]:
    """The words of `type(p, (a, b))`, or of the older `type(p, 0, a)`, by predicate."""
    found: dict[tuple[str, int], tuple[str, ...]] = {}
    single = defaultdict(list)
    for fact in facts.pop(name, []):
        match fact.arguments:
            case [predicate, words]:
                is_tuple = words.type == clingo.SymbolType.Function and not words.name
                parts = tuple(map(_name, words.arguments if is_tuple else [words]))
                if found.setdefault((_name(predicate), len(parts)), parts) != parts:
                    facts[f"second {name} of {_name(predicate)}"] = [fact]
            case [predicate, _, word]:
                single[_name(predicate)].append(_name(word))
            case _:
                raise LoadError(f"{path}: write {fact} as {name}(Name, (First, Second)).")
    return found | {(predicate, len(words)): tuple(words) for predicate, words in single.items()}
