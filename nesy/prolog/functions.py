"""The Python functions that answer a program's predicates; `python.pl` is the other half."""

import inspect
import reprlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from nesy.errors import NesyError
from nesy.percepts import Percept, content, identity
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
    ambiguous: bool = False
    """Whether it could be a test as well. It is taken for none, so it may not return a Boolean."""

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
                is_test = inputs == arity
                return cls(name, arity, run, is_test, pure, not is_test and _takes(run, arity))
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
                if self.ambiguous and _is_boolean(result):
                    raise _Unfit(self._either_way())
                return [] if result is None else [self.term(host, result)]
            if isinstance(result, Iterator):
                result = any(True for _ in result)
            return ["true"] if result else []
        except Exception as error:
            return self.raised(host, error, inputs)

    def _either_way(self) -> str:
        names = [f"x{number}" for number in range(1, self.arity + 1)]
        test, function = ", ".join(names), ", ".join(names[:-1])
        return (
            f"The function of {self.name}/{self.arity} returned True or False, and it can take "
            f"{self.arity - 1} or {self.arity} argument(s), so it may be a test or give the last "
            f"argument. Define `lambda {test}: f({test})` for a test, or else "
            f"`lambda {function}: f({function})`."
        )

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
    return substitute(term, content)


class _Unfit(Exception):
    """A function gave what cannot be a term."""


def _known_percept(part: Any) -> Any:
    """What came in a `Percept` goes back in it."""
    return part if isinstance(part, str) else Percept.keyed(identity(part)) or part


def _is_boolean(result: Any) -> bool:
    """Python's, or a lone one of NumPy or torch."""
    return isinstance(result.item() if getattr(result, "ndim", 1) == 0 else result, bool)


def _takes(run: Callable[..., Any], inputs: int) -> bool:
    try:
        inspect.signature(run).bind(*range(inputs))
    except ValueError:  # a built-in that does not say
        return True
    except TypeError:
        return False
    return True
