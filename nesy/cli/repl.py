"""The top level on a knowledge base, with the services behind the commands of `repl.pl`."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from nesy.errors import NesyError, suggestion
from nesy.knowledge_base import KnowledgeBase
from nesy.prolog.runtime import Service
from nesy.prolog.toplevel import toplevel
from nesy.terms import String, Term, Var, substitute

_LEARN_OPTIONS = ["pos", "neg", "modes", "form", "ground", "seed", "time_limit"]
_LEARN_OPTIONS += ["recursion", "invention"]


def repl(kb: KnowledgeBase) -> None:
    """Answer the goals on standard input, and end the process."""
    commands = Commands(kb)
    names = [name for name in vars(Commands) if not name.startswith("_")]
    services = {name: _service(getattr(commands, name)) for name in names}
    toplevel(kb.program, Path(__file__).with_suffix(".pl"), services)


class Commands:
    """Each public method answers the request of its name. Goals arrive and leave as terms."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._searches: dict[int, Iterator[Any]] = {}
        self._numbers = itertools.count()

    def add_tables(self, paths: list[str]) -> None:
        for path in paths:
            self._kb.add_table(path)

    def edited(self) -> list[str]:
        return list(map(str, self._kb.program.edited()))

    def probability(self, goal: Any, given: list[Any]) -> list[Any]:
        return _with_bounds(self._kb.probability("Goal", Goal=_named(goal), given=_given(given)))

    def distribution(self, goal: Any, given: list[Any]) -> list[Any]:
        goal = _named(goal)
        answers = self._kb.distribution("Goal", Goal=goal, given=_given(given))
        return [[_instance(goal, answer), _with_bounds(weight)] for answer, weight in answers]

    def infer(self) -> list[Any]:
        return [[String(text), _with_bounds(p)] for text, p in self._kb.infer().items()]

    def abduce(self, goal: Any, given: list[Any]) -> int:
        goal, search = _named(goal), next(self._numbers)
        found = self._kb.abduce("Goal", Goal=goal, given=_given(given))
        self._searches[search] = (_explained(goal, each) for each in found)
        return search

    def most_probable(self, goal: Any, given: list[Any]) -> list[Any]:
        found = self._kb.most_probable("Goal", Goal=(goal := _named(goal)), given=_given(given))
        return [] if found is None else _explained(goal, found)

    def sample(self, goal: Any, given: list[Any], count: int, seed: int) -> list[Any]:
        goal = _named(goal)
        found = self._kb.sample("Goal", count, seed=seed, Goal=goal, given=_given(given))
        return [_explained(goal, each) for each in found]

    def next(self, search: int) -> list[Any]:
        return list(itertools.islice(self._searches[search], 1))

    def forget(self, search: int) -> None:
        del self._searches[search]

    def why(self, goal: Any) -> str:
        return String(self._kb.explain("Goal", Goal=_named(goal)))

    def fit(self, name: Any, examples: Any, options: Any) -> None:
        from nesy.cli.fitting import train

        train(self._kb, _text(name), examples, **_keywords(options))

    def learn(self, target: Any, options: Any) -> str:
        keywords = _keywords(options)
        for name in keywords.keys() - _LEARN_OPTIONS:
            raise NesyError(f"learn has no option {name}.{suggestion(name, _LEARN_OPTIONS)}")
        if "modes" in keywords:
            keywords["modes"] = list(map(str, keywords["modes"]))
        return String(self._kb.learn(_text(target) if target else None, **keywords))

    def save(self, folder: Any) -> None:
        self._kb.save(str(folder))

    def save_theory(self, target: Any, file: Any) -> None:
        theory = self._kb.theories.get(_text(target))
        if theory is None:
            hint = suggestion(_text(target), self._kb.theories)
            raise NesyError(f"Nothing was learned for {target}.{hint}")
        theory.save(str(file))


def _service(command: Callable[..., Any]) -> Service:
    return lambda _, *args: [] if (reply := command(*args)) is None else reply


def _with_bounds(probability: Any) -> list[float]:
    return [float(probability), *probability.bounds * probability.approximate]


def _explained(goal: Any, found: Any) -> list[Any]:
    labels = [Term("=", *pair) for pair in found.labels.items()]
    return [_instance(goal, found.answer), labels, found.probability]


def _given(goals: list[Any]) -> list[Term]:
    """Each as a `Term`, since an atom would be read as text."""
    return [goal if isinstance(goal, Term) else Term("call", goal) for goal in _named(goals)]


def _named(goal: Any) -> Any:
    """`goal` with variables that an answer reports: they arrive as _G1, _G2 and so on."""
    return substitute(goal, lambda part: Var(part.name[1:]) if isinstance(part, Var) else part)


def _instance(goal: Any, answer: dict[str, Any]) -> Any:
    return substitute(goal, lambda part: answer[part.name] if isinstance(part, Var) else part)


def _text(indicator: Any) -> str:
    """A predicate's name or `Name/Arity`, as the knowledge base's methods take it."""
    if isinstance(indicator, Term) and indicator.name == "/":
        return "/".join(map(str, indicator.args))
    return str(indicator)


def _keywords(options: Any) -> dict[str, Any]:
    """`[seed(1), ground=true]` as `{"seed": 1, "ground": True}`."""
    keywords = {}
    for option in options if isinstance(options, list) else [options]:
        match option:
            case Term("=", (str(name), value)) | Term(name, (value,)):
                keywords[name] = value == "true" if value in ("true", "false") else value
            case _:
                raise NesyError(f"An option is written name(Value), unlike {option}.")
    return keywords
