"""What tells one Python function from another, alike in every process.

That is its code and all that the code names: globals, enclosed variables, defaults, attributes and
other functions. What it changes as it runs, such as a cache or a counter, is left out, and so is
the inside of a library.
"""

import dis
import inspect
import re
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from numbers import Number
from types import CodeType, FunctionType, MethodType
from typing import Any

_LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
_STORES = {"STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR", "STORE_SUBSCR", "DELETE_SUBSCR"}
_ATTRIBUTES = {"LOAD_ATTR", "LOAD_METHOD"}
_MUTATORS = {"append", "extend", "insert", "add", "update", "setdefault", "pop", "remove", "clear"}

Names = tuple[str, ...]


def outline(function: Callable[..., Any]) -> list[Any]:
    """A flat list of texts and arrays."""
    reader = _Reader(_package(getattr(function, "func", function)))
    parts = list(reader.parts(function, (), ("__call__",)))
    return [part for path, part in parts if reader.changed.isdisjoint(path)]


class _Reader:
    def __init__(self, package: str) -> None:
        self._package = package
        self._seen: set[tuple[int, Names]] = set()
        self.changed: set[Any] = set()
        """The names that some function assigns to, or whose values it alters."""

    def parts(self, value: Any, path: Names, names: Names) -> Iterator[tuple[Names, Any]]:
        """Each with the `path` of names that led to it. Of an object, only `names` are read."""
        if isinstance(value, Number | str | bytes | range | None):
            yield path, repr(value)
        elif hasattr(value, "ndim") and not inspect.isclass(value) and not inspect.ismodule(value):
            yield path, None if getattr(value, "requires_grad", False) else value
        elif isinstance(value, MethodType) and self._is_own(value):
            yield from self.parts(value.__func__, path, names)
            code = getattr(inspect.unwrap(value.__func__), "__code__", None)
            yield from self.parts(value.__self__, path, _names(code) if code else ())
        elif (id(value), own := () if inspect.isfunction(value) else names) not in self._seen:
            self._seen.add((id(value), own))
            yield path, getattr(value, "__qualname__", type(value).__qualname__)
            if isinstance(value, FunctionType) and self._is_own(value):
                names = _names(value.__code__)
            for name, part in self._inside(value, names):
                yield from self.parts(part, (*path, name), names)

    def _inside(self, value: Any, names: Names) -> Iterator[tuple[str, Any]]:
        if isinstance(value, Mapping):
            yield from (("", part) for key in sorted(value, key=repr) for part in (key, value[key]))
        elif isinstance(value, list | tuple | set | frozenset):
            ordered = value if isinstance(value, list | tuple) else sorted(value, key=repr)
            yield from (("", part) for part in ordered)
        elif isinstance(value, partial):
            yield from (("", part) for part in (value.func, value.args, value.keywords))
        elif isinstance(value, re.Pattern):
            yield from (("", part) for part in (value.pattern, value.flags))
        elif inspect.isroutine(value) and hasattr(value, "__self__"):  # such as a dict's `get`
            if value.__name__ not in _MUTATORS and not inspect.ismodule(value.__self__):
                yield "", value.__self__
        elif isinstance(value, CodeType):
            self.changed |= _changed_by(value)
            yield from (("", part) for part in (value.co_code, *value.co_names, *value.co_consts))
        elif isinstance(value, FunctionType) and self._is_own(value):
            yield "", value.__code__
            yield from _variables(value, names)
        elif not (inspect.ismodule(value) and not self._is_own(value)):
            for name in (*names, "__wrapped__"):
                part = inspect.getattr_static(value, name, None)
                part = part.fget if isinstance(part, property) else part
                bound = inspect.isfunction(part) and name not in getattr(value, "__dict__", ())
                if part is not None:
                    yield name, MethodType(part, value) if bound else part

    def _is_own(self, value: Any) -> bool:
        package = _package(value)
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        foreign = package in {"nesy", *sys.stdlib_module_names} or file.startswith(_LIBRARIES)
        return package in (self._package, "__main__") or not foreign


def _package(value: Any) -> str:
    module = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    return str(module).partition(".")[0]


def _names(code: CodeType) -> Names:
    """The globals and the attributes that `code` names, also in a lambda or a comprehension."""
    inner = (name for each in code.co_consts if inspect.iscode(each) for name in _names(each))
    return tuple(sorted({*code.co_names, *inner, "__call__"}))


def _variables(function: FunctionType, names: Names) -> Iterator[tuple[str, Any]]:
    yield from (
        (name, function.__globals__[name]) for name in names if name in function.__globals__
    )
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            yield name, cell.cell_contents
    for each in inspect.signature(function, follow_wrapped=False).parameters.values():
        if each.default is not each.empty:
            yield each.name, each.default


def _changed_by(code: CodeType) -> set[Any]:
    """In `cache[key] = 1` or `self.seen.add(key)`, the names that start where the target does."""
    steps = [
        (each, (at.lineno, at.col_offset))
        for each in dis.get_instructions(code)
        if (at := each.positions) and each.opname != "LOAD_CONST"
    ]
    named = [(each, start) for each, start in steps if isinstance(each.argval, str)]
    targets = {start for each, start in steps if each.opname in _STORES}
    methods = ((each.argval, start) for each, start in named if each.opname in _ATTRIBUTES)
    targets |= {start for name, start in methods if name in _MUTATORS}
    return {each.argval for each, start in named if start in targets}
