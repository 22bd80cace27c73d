"""A hash of a function or object: its code, and every value that the code can read.

It is the same in any process, so it tells whether a part has changed since a run was stored, and
whether a part changes as it runs. A library's functions count by name alone. A list that the code
only appends to is a log, not an input, and does not count.
"""

import hashlib
import random
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    GeneratorType,
    MethodType,
    ModuleType,
)
from typing import Any

import numpy as np

from pnn_deap import registry
from pnn_deap.checkpoints.bytecode import global_names, names_used

_DEEPEST = 24  # references followed from the part; far more than settings or data need
_GLOBAL_GENERATORS = (random.random.__self__, np.random.mtrand._rand)  # type: ignore[attr-defined]


def fingerprint(value: Any, *, leave_out: Iterable[Any] = ()) -> str:
    """Return a hash of any function, partial, part with settings, problem or plain data.

    An object may say what counts with a method `__fingerprint__`.
    """
    hasher = _Hasher([*_GLOBAL_GENERATORS, *leave_out])
    hasher.take(value, 0)
    return hasher.hash.hexdigest()


class _Hasher:
    def __init__(self, left_out: list[Any]) -> None:
        self.hash = hashlib.sha256()
        # Objects to skip: those left out, and those being hashed now, which a cycle leads back to.
        self._open = {id(each) for each in left_out}
        self._code_taken: dict[int, Any] = {}  # each function and class counts once
        self._read: set[str] = set()
        self._logs: set[str] = set()

    def take(self, value: Any, depth: int) -> None:
        if isinstance(value, None | bool | int | float | complex | str | bytes | np.generic):
            self.hash.update(f"{value!r};".encode())
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
            self.hash.update(f"{value.dtype.str}{value.shape}".encode())
            self.hash.update(np.ascontiguousarray(value).data)
        elif depth < _DEEPEST and id(value) not in self._open and id(value) not in self._code_taken:
            if isinstance(value, FunctionType | type):
                self._code_taken[id(value)] = value
            self._open.add(id(value))
            self.hash.update(b"(")
            for part in self._parts(value):
                self.take(part, depth + 1)
            self.hash.update(b")")
            self._open.remove(id(value))

    def _parts(self, value: Any) -> Iterable[Any]:
        kind = type(value)
        if hasattr(kind, "__fingerprint__"):
            return [value.__fingerprint__()]
        if kind in (list, tuple):
            return list(value)
        if kind is dict:
            return [each for item in list(value.items()) for each in item]
        if kind in (set, frozenset):
            return sorted(map(fingerprint, value))
        if isinstance(value, ModuleType | BuiltinFunctionType):
            return [value.__name__]
        if isinstance(value, GeneratorType):
            frame = value.gi_frame
            return [value.gi_code, frame and frame.f_lasti, frame and dict(frame.f_locals)]
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, FunctionType):
            return self._of_function(value)
        if isinstance(value, type):
            return self._of_class(value)
        return self._of_object(value)

    def _of_function(self, function: FunctionType) -> Iterator[Any]:
        read, logs = names_used(function.__code__)
        self._read |= read
        self._logs |= logs
        yield function.__qualname__
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            if name not in logs:
                yield _content(cell)
        if not _is_library(function.__globals__.get("__name__")):
            yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
            yield self._attributes(function)
            names = sorted(read & global_names(function.__code__))
            used = {name: function.__globals__.get(name) for name in names}
            yield used
            cells = map(_content, function.__closure__ or ())
            yield from _members([*used.values(), *cells], read, seen=set())

    def _of_class(self, kind: type) -> Iterator[Any]:
        yield kind.__qualname__
        for owner in kind.__mro__:
            if not _is_library(owner.__module__):
                for name, member in vars(owner).items():
                    if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_")):
                        yield name, _unwrapped(member)

    def _of_object(self, value: Any) -> Iterator[Any]:
        yield type(value)
        own = getattr(value, "__dict__", {})
        if inner := own.get("__wrapped__") or own.get("py_func"):  # a cached or compiled function
            yield inner
        elif own and type(value).__reduce__ is object.__reduce__ and not _is_container(value):
            yield self._attributes(value)
        else:
            try:
                reduced = value.__reduce_ex__(4)  # what pickle would store
            except Exception:  # a file or a lock has no content to compare
                return
            parts = [reduced] if isinstance(reduced, str) else reduced[1:]
            yield [list(each) if isinstance(each, Iterator) else each for each in parts]

    def _attributes(self, owner: Any) -> dict[str, Any]:
        return {
            name: value
            for name, value in sorted(vars(owner).items())
            if (name in self._read or name not in self._logs)
            and not isinstance(getattr(type(owner), name, None), cached_property)
        }


def _unwrapped(member: Any) -> Any:
    """Return the function inside a class method, a static method or a property of any kind."""
    for attribute in ("__func__", "fget", "func"):
        if function := getattr(member, attribute, None):
            return function
    return member


def _content(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # the variable has no value yet
        return None


def _members(values: Iterable[Any], read: set[str], seen: set[str]) -> Iterator[dict[str, Any]]:
    """Yield what code can read of the user's own modules, as in `settings.RATE`."""
    for module in values:
        if isinstance(module, ModuleType) and module.__name__ not in seen:
            seen.add(module.__name__)
            if not _is_library(module.__name__):
                members = {name: vars(module)[name] for name in sorted(read & vars(module).keys())}
                yield members
                yield from _members(members.values(), read, seen)


def _is_container(value: Any) -> bool:
    """Its content is not in its attributes alone, or it says itself what is worth keeping."""
    picky = type(value).__getstate__ is not object.__getstate__
    return isinstance(value, list | dict | set) or (picky and not _is_own(type(value).__module__))


def _is_own(module: str) -> bool:
    return module.partition(".")[0] == "pnn_deap"


@cache
def _is_library(module: str | None) -> bool:
    """Return whether a module is this package's, Python's, or installed and not a plugin."""
    top = str(module).partition(".")[0]
    if _is_own(top) or top in sys.stdlib_module_names:
        return True
    plugins = (part.entry.module for kind in registry.KINDS for part in registry.installed(kind))
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    installed = "site-packages" in file or file.startswith(sysconfig.get_path("purelib"))
    return installed and all(top != each.partition(".")[0] for each in plugins)
