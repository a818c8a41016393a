"""One isolated Prolog program."""

import logging
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from nesy.errors import NesyError
from nesy.files import PathLike, read_text
from nesy.percepts import Percept
from nesy.prolog import runtime
from nesy.prolog.codec import encode
from nesy.prolog.engines import Engines
from nesy.prolog.functions import Function, Functions, resume
from nesy.prolog.links import Links
from nesy.prolog.loans import Loans
from nesy.prolog.problog import respelled
from nesy.prolog.runtime import Host, Service
from nesy.terms import String, Term, Var, bare, split_indicator, substitute, subterms, variables

_log = logging.getLogger("nesy")
_CLAUSES = Path(__file__).with_name("clauses.pl")
_PROBLOG = Path(__file__).with_name("problog") / "meaning.pl"

# Programs that the garbage collector found. It may run in the middle of any call to Prolog, so
# they are freed when the next program is made.
_unreferenced: list[Engines] = []


class Program:
    """Clauses in a module of their own, and the means to run goals there from any thread."""

    def __init__(self) -> None:
        while _unreferenced:
            _unreferenced.pop().close()
        self.module: str = runtime.apply("nesy_modules", "create")
        self.roots: list[Path] = []
        """The files given to `load`, in order."""
        self.sources: dict[Path, str] = {}
        """The text, as it was loaded, of those files and of every file that they load."""
        self.links = Links(self.roots, self.sources)
        self.percepts: Counter[Percept] = Counter()
        """The percepts that facts mention."""
        self.functions = Functions()
        self.services: dict[str, Service] = {
            "function": self.functions.serve,
            "resume": resume,
            "source": _source_reader(self.sources),
            "locate": self.links.locate,
            "percept": lambda _, text: Percept(str(text)),
            "respelled": lambda _, text: String(respelled(text)),
            "warn": _warn,
        }
        """What Prolog may ask of Python, by name. See `Host`."""
        self._engines, self._loans = Engines(self.module), Loans()
        weakref.finalize(self, _unreferenced.append, self._engines)

    @property
    def problog(self) -> bool:
        """Whether the program has ProbLog's meaning."""
        return bool(self.once(True, self.about("nesy_directives", "problog")))

    def has_evidence(self) -> bool:
        """Whether it has that meaning, and defines `evidence/1` or `evidence/2`."""
        return self.problog and not {("evidence", 1), ("evidence", 2)}.isdisjoint(self.predicates())

    def use_problog(self) -> None:
        """Give ProbLog's meaning to all that is loaded or added from now on."""
        runtime.library(_PROBLOG)
        self.call("nesy_problog", "use_problog")

    def anticipate(self, path: PathLike) -> None:
        """Do so if a file that is to be loaded later will ask for it."""
        if "::" in (text := read_text(path)):
            runtime.library(_PROBLOG)
            self.call("nesy_problog", "anticipate", String(text))

    def load(self, path: PathLike) -> None:
        """Load a source file. Its clauses join those that a predicate already has."""
        resolved = Path(path).resolve()
        self._load("load_file", str(resolved))
        self.roots.append(resolved)

    def load_text(self, text: str, name: str) -> None:
        """Load source text. Messages call it `name`."""
        self._load("load_text", name, String(text))
        self.sources[Path(name)] = text
        self.roots.append(Path(name))

    def query(
        self, goal: str, bindings: Mapping[str, Any] = {}, time_limit: float | None = None
    ) -> Iterator[dict[str, Any]]:
        """The answers to `goal` in the likeliest world, lazily, as values of its variables."""
        check_text(goal)
        self.forget_facts()
        host = Host(self.services)
        inputs = encode(list(bindings.items()), host.percepts) if bindings else []
        job = ["text", goal if goal.isascii() else encode(goal, []), inputs]
        return (
            dict(bare(pairs) if host.percepts or self.percepts else pairs)
            for pairs in self._answers(job, host, time_limit)
        )

    def findall(self, template: Any, goal: Any, time_limit: float | None = None) -> list[Any]:
        """Every instance of `template` for which the term `goal` is true."""
        found = Var("_Found")
        return list(self.once(found, Term("findall", template, goal, found), time_limit))

    def once(
        self,
        template: Any,
        goal: Any,
        time_limit: float | None = None,
        services: Mapping[str, Service] = {},
    ) -> Any:
        """The first instance of `template` for which the term `goal` is true, or None."""
        answers = list(self.solve(template, Term("once", goal), time_limit, services))
        return answers[0] if answers else None

    def solve(
        self,
        template: Any,
        goal: Any,
        time_limit: float | None = None,
        services: Mapping[str, Service] = {},
    ) -> Iterator[Any]:
        """The instances of `template` for which the term `goal` is true, lazily."""
        host = Host({**self.services, **services} if services else self.services)
        return self._answers(["term", encode([template, goal], host.percepts)], host, time_limit)

    def about(self, module: str, predicate: str, *args: Any) -> Term:
        """The goal `module:predicate(KB, args...)` for this program."""
        return Term(":", module, Term(predicate, self.module, *args))

    def call(
        self,
        module: str,
        predicate: str,
        *args: Any,
        time_limit: float | None = None,
        services: Mapping[str, Service] = {},
    ) -> Any:
        """The `Result` of `module:predicate(KB, args..., Result)` for this program, or None."""
        result = Var("_Result")
        return self.once(result, self.about(module, predicate, *args, result), time_limit, services)

    def parse(self, text: str) -> Any:
        """The term that `text` spells, under this program's operators."""
        term, names = Var("Term"), Var("Names")
        goal = self.about("nesy_reading", "parse", String(text), term, names)
        term, names = self.once([term, names], goal)
        return _named(term, {pair.args[1]: Var(pair.args[0]) for pair in names})

    def goal(self, text: str, bindings: Mapping[str, Any]) -> Any:
        """The term that `text` spells, with `bindings` in place of its variables."""
        check_text(text)
        self.forget_facts()
        term = self.parse(text)
        for name in bindings.keys() - {var.name for var in variables(term)}:
            raise NesyError(f"{name} is given a value, but is not a variable of the goal {text}")
        return substitute(term, lambda p: bindings.get(p.name, p) if type(p) is Var else p)

    def predicates(self) -> list[tuple[str, int]]:
        """The name and the arity of each predicate that the program defines."""
        return [(name, arity) for name, arity in self.call("nesy_modules", "own_predicates")]

    def add(self, clauses: Iterable[Any], bindings: Mapping[str, Any] = {}) -> None:
        """Add terms as if a file held them; if one is faulty, no clause is added.

        A `String` is the text of a term, whose variables have the values in `bindings`.
        """
        self._change("add", list(clauses), list(bindings.items()))

    def remove(self, patterns: Iterable[Any], bindings: Mapping[str, Any] = {}) -> int:
        """Remove the clauses that match `patterns`, given as for `add`. Returns their number."""
        held = self.percepts.copy()
        removed = self._change("remove", list(patterns), list(bindings.items()))
        self.percepts = held - Counter(p for p in subterms(removed) if isinstance(p, Percept))
        return len(removed)

    def make_dynamic(self, head: Any) -> None:
        """Let the predicate of `head` exist and take changes, even with no clause."""
        self._change("make_dynamic", head)

    def define(self, indicator: str, text: str | None) -> str:
        """Replace a predicate, and the helpers last defined with it, by the clauses in `text`.

        Returns the clauses that are gone, as text that can define them again.
        """
        name, arity = split_indicator(indicator)
        head = Term(name, *[Var()] * (arity or 0))
        return str(self._change("define", indicator, head, String(text or "")))

    def define_function(self, predicate: str, run: Any, *, pure: bool) -> None:
        """Let the Python function `run` answer the predicate "name/arity"."""
        function = Function.of(predicate, run, pure=pure)
        name, arity = function.name, function.arity
        declaration = Term("$function", name, arity, arity - (not function.is_test))
        self.add([Term(":-", declaration)])
        self.functions[name, arity] = function

    def declarations(self, name: str) -> list[tuple[Term, str]]:
        """The directives called `name`, such as "modeb", each with its file and line."""
        return [(term, at) for term, at in self.call("nesy_directives", "declarations", name)]

    def weighted_clauses(self) -> list[str]:
        """The text of each of ProbLog's annotated clauses whose weights are given."""
        if not self.problog:
            return []
        runtime.library(_PROBLOG.with_name("introspection.pl"))
        return list(self.call("nesy_introspection", "weighted_clauses"))

    def with_facts(self) -> AbstractContextManager[None]:
        """For goals that bring their own facts, whose predicates `forget_facts` removes."""
        return self._loans.lending(self.predicates)

    def forget_facts(self) -> None:
        """Remove the predicates that only such facts have defined."""
        self._loans.recall(lambda before: self._change("keep_only", before))

    def edited(self) -> list[Path]:
        """The source files whose text on disk is no longer what was loaded."""
        files = filter(Path.is_file, self.sources)
        return [path for path in files if read_text(path) != self.sources[path]]

    def generation(self) -> int:
        """A number that changes whenever a clause does."""
        return int(runtime.apply("nesy_modules", "generation", self.module))

    def close(self) -> None:
        """Free the program. It cannot be used afterwards."""
        self._engines.close()
        self.percepts.clear()

    def _change(self, predicate: str, *args: Any) -> Any:
        self.forget_facts()
        runtime.library(_CLAUSES)
        return self.call("nesy_clauses", predicate, *args)

    def _load(self, predicate: str, *args: Any) -> None:
        self.forget_facts()
        for warning in self.call("nesy_load", predicate, *args):
            _log.warning("%s", warning)
        self._engines.retire_spares(keep=1)  # the others lack the flags that the file set

    def _answers(self, job: list[Any], host: Host, time_limit: float | None) -> Iterator[Any]:
        answers = self._engines.answers(job, host, time_limit)
        return self._keeping(host.percepts, answers) if host.percepts else answers

    def _keeping(self, percepts: list[Percept], answers: Iterator[Any]) -> Iterator[Any]:
        """`answers`, whose goal may assert the `percepts` that it was given."""
        before = None if self._engines.closed else self.generation()
        try:
            yield from answers
        finally:
            if not self._engines.closed and self.generation() != before:
                self.percepts.update(percepts)


def check_text(goal: Any) -> None:
    """Refuse a user's goal that is not text."""
    if not isinstance(goal, str):
        raise NesyError(f"A goal is Prolog text, not {type(goal).__name__}.")


def _warn(_: Host, text: str) -> list[None]:
    _log.warning("%s", text)
    return []


def _source_reader(sources: dict[Path, str]) -> Service:
    def read(_: Host, path: str) -> str:
        sources[Path(path)] = read_text(path)
        return String(sources[Path(path)])

    return read


def _named(term: Any, names: dict[Var, Var]) -> Any:
    return substitute(term, lambda part: names.get(part, Var()) if isinstance(part, Var) else part)
