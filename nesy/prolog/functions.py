"""The Python functions that answer a program's predicates; `python.pl` is the other half."""

import functools
import inspect
import reprlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from nesy.errors import NesyError
from nesy.percepts import Percept, identity
from nesy.prolog.codec import decode, encode
from nesy.prolog.runtime import Host
from nesy.terms import Term, split_indicator, substitute


class Function(NamedTuple):
    """An *outcome* of a call is the list of its answers, or the term `raised(Formal, Detail)`."""

    name: str
    arity: int
    run: Callable[..., Any]
    is_test: bool
    """Whether it takes every argument, and says if they pass."""
    pure: bool

    @classmethod
    def of(cls, predicate: str, run: Any, *, pure: bool) -> "Function":
        """The function `run` as the predicate "name/arity"."""
        name, arity = split_indicator(predicate) if isinstance(predicate, str) else ("", None)
        if arity is None:
            raise NesyError(f'Give the predicate as "name/arity", not as {predicate!r:.60}.')
        if not callable(run) or inspect.iscoroutinefunction(run):
            raise NesyError(f"{predicate} needs a plain function, not {run!r:.60}.")
        for inputs in (arity - 1, arity):
            if inputs >= 0 and _takes(run, inputs):
                return cls(name, arity, run, inputs == arity, pure)
        raise NesyError(
            f"The function for {predicate} takes {inspect.signature(run)}. It must take "
            f"{max(arity - 1, 0)} argument(s) and return the last, or take all {arity} and "
            "return True or False."
        )

    def start(self, host: Host, inputs: Sequence[Any]) -> Any:
        """The outcome for `inputs`, which are the user's own objects, or a generator of answers."""
        try:
            result = self.run(*inputs)
            if not self.is_test:
                if isinstance(result, Iterator):
                    return result
                return [] if result is None else [self.term(host, result)]
            if isinstance(result, Iterator):
                result = any(True for _ in result)
            return ["true"] if result else []
        except Exception as error:
            return self.raised(host, error, inputs)

    def term(self, host: Host, result: Any) -> Any:
        """`result` as it will be in Prolog."""
        if type(result) in (int, float):
            return result
        try:
            return decode(encode(substitute(result, _known_percept), host.percepts))
        except NesyError as error:
            raise _Unfit(f"The function of {self.name}/{self.arity}: {error}") from None

    def raised(self, host: Host, error: Exception, inputs: Sequence[Any]) -> Term:
        """The outcome of a call that raised `error`."""
        if isinstance(error, _Unfit):
            raise NesyError(*error.args) from None
        kind, message = type(error).__name__, str(error).encode(errors="replace").decode()
        formal = Term("python_error", kind, message)
        if isinstance(error, ArithmeticError):
            what = "zero_divisor" if isinstance(error, ZeroDivisionError) else "undefined"
            formal = Term("evaluation_error", what)
        detail = f"called with {', '.join(map(reprlib.repr, inputs)) or 'nothing'}"
        host.cause = detail, error
        return Term("raised", formal, detail)


class Functions(dict[tuple[str, int], Function | None]):
    """Those of one program, by name and arity. A saved model brings None for each."""

    def outlines(self) -> list[Any]:
        """What tells each function from another, alike in every process."""
        return [[*key, _outline(each.run)] for key, each in sorted(self.items()) if each]

    def named(self, indicator: Term) -> Function:
        """The function for `Name/Arity`."""
        if (function := self.get(indicator.args)) is None:
            missing = [f"{name}/{arity}" for (name, arity), each in self.items() if each is None]
            raise NesyError(
                f"A model does not hold its Python functions, and this one needs "
                f"{', '.join(missing)}. Give each with kb.define, or with load_kb(..., functions=)."
            )
        return function

    def serve(self, host: Host, indicator: Term, inputs: list[Any]) -> Any:
        """The service that calls a function."""
        function, given = self.named(indicator), unwrapped(inputs)
        outcome = function.start(host, given)
        if not isinstance(outcome, Iterator):
            return outcome
        host.generators[id(outcome)] = function, given, outcome
        return resume(host, id(outcome))


def resume(host: Host, number: int) -> Any:
    """The service that takes the next answer from a generator."""
    function, inputs, answers = host.generators[number]
    try:
        for answer in answers:
            return Term("more", function.term(host, answer), number)
    except Exception as error:
        return function.raised(host, error, inputs)
    del host.generators[number]
    return []


def unwrapped(term: Any) -> Any:
    """A copy of `term` with the user's own object for each percept."""
    return substitute(term, lambda part: part.value if isinstance(part, Percept) else part)


class _Unfit(Exception):
    """A function gave what cannot be a term."""


def _known_percept(part: Any) -> Any:
    """What came in a `Percept` goes back in it."""
    return part if isinstance(part, str) else Percept.keyed(identity(part)) or part


def _outline(value: Any, depth: int = 6) -> Any:
    """Code, with the constants and the functions that it holds. What may change is left out."""
    if isinstance(value, int | float | str | bytes | None):
        return repr(value)
    parts: Any = ()
    if isinstance(value, tuple | frozenset):
        parts = value if isinstance(value, tuple) else sorted(value, key=repr)
    elif inspect.iscode(value):
        parts = value.co_code, value.co_names, *value.co_consts
    elif isinstance(value, functools.partial):
        parts = value.func, value.args, *value.keywords.values()
    elif inspect.isfunction(plain := inspect.unwrap(getattr(value, "__func__", value))):
        held = inspect.getclosurevars(plain)
        helpers = [each for _, each in sorted(held.globals.items()) if inspect.isfunction(each)]
        parts = plain.__code__, plain.__defaults__, *held.nonlocals.values(), *helpers
    else:
        return getattr(value, "__qualname__", type(value).__qualname__)
    return [_outline(part, depth - 1) for part in parts] if depth else []


def _takes(run: Callable[..., Any], inputs: int) -> bool:
    try:
        inspect.signature(run).bind(*range(inputs))
    except ValueError:  # a built-in that does not say
        return True
    except TypeError:
        return False
    return True
