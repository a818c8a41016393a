"""The background as relations over integer codes: asked of Prolog in bulk, joined on arrays."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np

from nesy import limits
from nesy.deadline import Deadline
from nesy.errors import LimitError, NesyError, PrologError
from nesy.induction.modes import Mode, Predicate, fill, indicator, slot
from nesy.percepts import Percept, names_image
from nesy.prolog import Program, library, write
from nesy.terms import Term, split_indicator, subterms

Array = np.ndarray
ABSENT = -1
"""The code of a variable whose introducing atom has no answer."""

_LAST_KEY = np.array([2**64 - 1], np.uint64)  # ends a sorted array, so a search never passes it


class BackgroundError(PrologError):
    """A background predicate threw, never ended or left an output unbound."""


def identity(value: Any) -> Any:
    """A key that is equal exactly for identical terms: 1 is not 1.0, nor an atom a string."""
    if type(value) in (str, int):
        return value
    if isinstance(value, Term):
        return (value.name, *map(identity, value.args))
    if isinstance(value, list):
        return (list, *map(identity, value))
    return (type(value), value)


class Symbols:
    """Ground terms, each under one integer code."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self._codes: dict[Any, int] = {}
        self._nameable: dict[int, bool] = {}
        self._numbers = np.empty(0)

    def encode(self, values: Iterable[Any]) -> Array:
        codes, known, found = self._codes, self.values, []
        for value in values:
            key = value if type(value) is str else identity(value)
            code = codes.get(key)
            if code is None:
                code = codes[key] = len(known)
                known.append(value)
            found.append(code)
        return np.array(found, dtype=np.int32)

    def numbers(self, codes: Array) -> Array:
        """The value of each number, and NaN for other terms and those that a float cannot hold."""
        fresh = self.values[len(self._numbers) :]
        if fresh:
            exact = [v if type(v) in (int, float) and abs(v) < 2**53 else np.nan for v in fresh]
            self._numbers = np.concatenate([self._numbers, exact])
        return self._numbers[codes]

    def is_percept(self, code: int) -> bool:
        return _is_percept(self.values[code])

    def can_be_constant(self, code: int) -> bool:
        if code not in self._nameable:
            self._nameable[code] = not any(map(_has_no_text, subterms(self.values[code])))
        return self._nameable[code]


def _has_no_text(value: Any) -> bool:
    """A percept has no source text, and '$VAR'(N) would be written as a variable."""
    return _is_percept(value) or (isinstance(value, Term) and value.name == "$VAR")


def _is_percept(value: Any) -> bool:
    return isinstance(value, Percept) or names_image(value)


@cache
def _multiplier(position: int) -> np.uint64:
    return np.random.default_rng(position).integers(2**64, dtype=np.uint64) | np.uint64(1)


def keys(columns: Sequence[Array], rows: int) -> Array:
    """One 64-bit key a row. Two different rows share a key with a chance near 2**-60."""
    key = np.zeros(rows, dtype=np.uint64)
    for position, column in enumerate(columns):
        key += column.astype(np.uint64) * _multiplier(position)
    return key


def row_keys(tuples: Array) -> Array:
    return keys(list(tuples.T), len(tuples))


def distinct(tuples: Array) -> Array:
    """The first of each set of equal rows, in their order."""
    return tuples[np.sort(np.unique(row_keys(tuples), return_index=True)[1])]


def spans(starts: Array, lengths: Array) -> Array:
    """The ranges from each start with each length, joined."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


class Index:
    """Tuples grouped by their values at some positions."""

    def __init__(self, tuples: Array, positions: tuple[int, ...]) -> None:
        key = keys([tuples[:, p] for p in positions], len(tuples))
        self.tuples = tuples[np.argsort(key, kind="stable")]
        distinct, counts = np.unique(key, return_counts=True)
        self._keys = np.append(distinct, _LAST_KEY)
        self._counts = np.append(counts, 0)
        self._starts = np.cumsum(self._counts) - self._counts

    def find(self, key: Array) -> tuple[Array, Array]:
        """Where the tuples with each key start, and how many they are."""
        group = np.searchsorted(self._keys, key)
        return self._starts[group], self._counts[group] * (self._keys[group] == key)


class Relation:
    """The answers of one mode's goal. A table of facts is read whole, rules call by call."""

    def __init__(self, background: "Background", mode: Mode, facts: Array | None) -> None:
        self.goal, self.arity, self.facts = mode.goal, len(mode.places), facts
        self.key = mode.key
        self.refusal: str | None = None
        """Why the last call that failed did so."""
        self.works = facts is not None
        """Whether it has answered, or been called with every argument bound and not failed."""
        self.lazy_refusal: str | None = None
        """Why lazy evaluation fails, or "" once it has worked."""
        self._background, self._where = background, mode.where or mode.indicator
        self._indexes: dict[tuple[int, ...], Index] = {}
        self._asked: dict[tuple[int, ...], Array] = {}

    def find(
        self, positions: tuple[int, ...], columns: Sequence[Array], rows: int, guessed: bool
    ) -> tuple[Array, Array, Array]:
        """All tuples, and for each row of `columns` the start and count of those that agree.

        A `guessed` call, which no mode of the user's asks for, is given up on sooner.
        """
        key = keys(columns, rows)
        if positions not in self._indexes:
            none = np.empty((0, self.arity), dtype=np.int32)
            self._indexes[positions] = Index(none if self.facts is None else self.facts, positions)
            self._asked[positions] = _LAST_KEY
        if self.facts is None:
            self._complete(positions, columns, key, limits.INFERENCES // (100 if guessed else 1))
        index = self._indexes[positions]
        return index.tuples, *index.find(key)

    def _complete(
        self, positions: tuple[int, ...], columns: Sequence[Array], key: Array, inferences: int
    ) -> None:
        asked = self._asked[positions]
        new = np.flatnonzero(asked[np.searchsorted(asked, key)] != key)
        if len(new):
            fresh = np.sort(new[np.unique(key[new], return_index=True)[1]])
            calls = np.array([c[fresh] for c in columns], dtype=np.int32).T
            tuples = self._answers(positions, calls.reshape(len(fresh), len(positions)), inferences)
            known = self._indexes[positions].tuples
            self._indexes[positions] = Index(np.concatenate([known, tuples]), positions)
            self._asked[positions] = np.sort(np.append(asked, key[fresh]), kind="stable")

    def _answers(self, positions: tuple[int, ...], calls: Array, inferences: int) -> Array:
        symbols, free = (
            self._background.symbols,
            [p for p in range(self.arity) if p not in positions],
        )
        inputs = [[symbols.values[code] for code in call] for call in calls.tolist()]
        try:
            counts, outputs = self._call(positions, free, inputs, inferences)
        except BackgroundError as error:
            self.refusal = str(error)
            raise
        self.works |= any(counts) or not free
        tuples = np.empty((sum(counts), self.arity), dtype=np.int32)
        tuples[:, list(positions)] = np.repeat(calls, counts, axis=0)
        tuples[:, free] = symbols.encode(outputs).reshape(len(tuples), len(free))
        return tuples

    def evaluate_lazily(
        self, lists: dict[int, tuple[Array, Array]], constants: tuple[int, ...]
    ) -> list[tuple[int, ...]]:
        """The constants that it gives for positive and negative values at some positions."""
        symbols = self._background.symbols
        call = [[[symbols.values[c] for c in side.tolist()] for side in s] for s in lists.values()]
        try:
            outputs = self._call(tuple(lists), constants, [call], limits.INFERENCES)[1]
        except BackgroundError as error:
            self.lazy_refusal = str(error) if self.lazy_refusal is None else self.lazy_refusal
            return []
        self.lazy_refusal = ""
        found = symbols.encode(outputs).reshape(-1, len(constants)).tolist()
        return [tuple(codes) for codes in found if all(map(symbols.can_be_constant, codes))]

    def _call(
        self, bound: Sequence[int], free: Sequence[int], inputs: list[Any], inferences: int
    ) -> tuple[list[int], list[Any]]:
        """The number of answers of each call, and their values at the `free` positions, joined."""
        slots = [slot(p) for p in bound], [slot(p) for p in free]
        room = limits.BINDINGS // 5  # an answer takes Prolog far more memory than a row takes here
        try:
            result = self._background.ask("answers", self.goal, *slots, inputs, [inferences, room])
        except LimitError:
            raise
        except NesyError as error:  # from a network, say
            raise BackgroundError(f"{self._where}: {error}") from None
        if result.name == "failed":
            kind = LimitError if result.args[1] == "many" else BackgroundError
            raise kind(self._failure(*result.args))
        return result.args[0], result.args[1]

    def _failure(self, call: Any, cause: Any) -> str:
        if cause == "endless":
            what = (
                f"does not end within {limits.INFERENCES:,} inferences (limits.INFERENCES). "
                "Look for an endless recursion, or an output with endlessly many values"
            )
        elif cause == "many":
            what = (
                f"brings its mode's answers past a fifth of limits.BINDINGS ({limits.BINDINGS:,}). "
                "Make an output an input, or narrow the predicate"
            )
        elif cause == "unbound":
            what = "leaves an output unbound. Declare that argument as an input (+)"
        elif cause.name == "unknown":
            what = f"needs {write(cause.args[0])}, which the background does not define"
            if str(cause.args[0].args[0]).startswith("aleph_"):
                what += ". It is a part of Aleph that nesy lacks"
        else:
            what = f"throws {write(cause.args[0])}. Mend the predicate or its mode"
        shown = shorten(write(call), 120, placeholder=" ...")
        return f"{self._where}: the background call {shown} {what}."

    def term(self, args: list[Any]) -> Any:
        return fill(self.goal, args)


class Background:
    """The relations of one program, over one table of symbols."""

    def __init__(self, program: Program, symbols: Symbols | None = None) -> None:
        self.program, self.deadline, self.symbols = program, Deadline(), symbols or Symbols()
        self._relations: dict[str, Relation] = {}
        self._samples: dict[Relation, Array | None] = {}
        self._kinds: dict[str, str] = {}

    def ask(self, name: str, *args: Any) -> Any:
        """The last argument of a predicate of background.pl, given the others."""
        library(Path(__file__).with_suffix(".pl"))
        return self.program.call("nesy_background", name, *args, time_limit=self.deadline.left())

    def predicates(self, caller: str | None = None) -> dict[str, Predicate]:
        """By indicator: the program's own predicates, or all that a call of `caller` can reach."""
        found = self.ask("reaches", *split_indicator(caller)) if caller else self.ask("predicates")
        return {p.indicator: p for p in (Predicate(*term.args) for term in found)}

    def relation(self, mode: Mode) -> Relation:
        if mode.key not in self._relations:
            self._relations[mode.key] = Relation(self, mode, self._facts(mode))
        return self._relations[mode.key]

    def sample(self, mode: Mode) -> Array | None:
        """The answers of a predicate with every argument unbound, where it can be called so."""
        relation = self.relation(mode)
        if relation not in self._samples:
            self._samples[relation] = relation.facts
            if relation.facts is None:
                with suppress(BackgroundError):
                    self._samples[relation] = relation.find((), [], 1, guessed=True)[0]
        return self._samples[relation]

    def refusals(self) -> list[str]:
        """Notes on the predicates that could not be called, where that is no error."""
        notes = []
        for relation in self._relations.values():
            name = indicator(relation.goal)
            if relation.lazy_refusal:
                notes.append(f"{name} could not be evaluated lazily. {relation.lazy_refusal}")
            elif relation.refusal and not relation.works:
                notes.append(f"{name} was not used. {relation.refusal}")
        return notes

    def kind(self, mode: Mode) -> str:
        """One of "undefined", "facts" and "rules"."""
        if mode.indicator not in self._kinds:
            self._kinds[mode.indicator] = self.ask("kind", mode.goal)
        return self._kinds[mode.indicator]

    def _facts(self, mode: Mode) -> Array | None:
        if self.kind(mode) != "facts":
            return None
        arity = len(mode.places)
        count, values = self.ask("facts", mode.goal, [slot(p) for p in range(arity)]).args
        return distinct(self.symbols.encode(values).reshape(count, arity))


def join(mode: Mode, tuples: Array, starts: Array, counts: Array) -> tuple[Array, Array]:
    """From what `Relation.find` gives: the row that each answer is for, and the answers."""
    check_rows(int(counts.sum()), mode)
    return np.repeat(np.arange(len(counts)), counts), tuples[spans(starts, counts)]


def check_rows(rows: int, mode: Mode) -> None:
    if rows > limits.BINDINGS:
        raise LimitError(
            f"{mode.where or 'Learning'}: the mode {mode} needs {rows:,} bindings of variables; "
            f"limits.BINDINGS is {limits.BINDINGS:,}. Narrow the mode, or give fewer examples."
        )
