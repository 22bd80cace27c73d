"""Random numbers. Every generation of every island starts from a seed of its own.

A run can therefore continue from any generation, in any process, with no stored random state.
Built-in parts draw from the toolbox's `rng` alone. Other code may draw from the global generators
of `random` and NumPy, so those are seeded while it runs, and then put back.
"""

import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import MethodType
from typing import Any

import numpy as np

States = tuple[Any, Any]  # of the global generators of `random` and NumPy

_turn = threading.RLock()  # threads share the global generators
_held = threading.local()


def generation_seed(seed: int, island: int, generation: int) -> int:
    return (generation << 96) | (island << 64) | seed


def numpy_generator(rng: random.Random) -> np.random.Generator:
    """Return a NumPy generator that follows `rng`."""
    return np.random.default_rng(rng.getrandbits(64))


def uniforms(rng: random.Random, count: int) -> np.ndarray:
    """Return `count` random numbers from 0 up to 1, drawn from `rng` in one go."""
    return np.frombuffer(rng.randbytes(4 * count), "<u4") * 2.0**-32


def is_built_in(part: Any) -> bool:
    """Return whether a function, class or object is this package's own."""
    while isinstance(part, partial):
        part = part.func
    if isinstance(part, MethodType):
        part = type(part.__self__)
    # A decorator may copy `__module__` from what it wraps, but not the globals.
    home = getattr(part, "__globals__", {}).get("__name__") or getattr(part, "__module__", None)
    return str(home).partition(".")[0] == "pnn_deap"


@contextmanager
def preserved_globals() -> Iterator[States]:
    """Leave the global generators in the states that the caller had them in, and yield those."""
    states = random.getstate(), np.random.get_state()
    try:
        yield states
    finally:
        _set_globals(states)


def _set_globals(states: States) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])


def reseed_globals(seed: int) -> None:
    """Seed the global generators. Only for use within `seeded_globals`, which puts them back."""
    random.seed(~seed << 1)  # not the stream of an `rng` with this seed
    np.random.seed(random.getrandbits(32))


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seed the global generators for the block, which one thread at a time may enter."""
    with _turn, preserved_globals() as states:
        reseed_globals(seed)
        outer = getattr(_held, "found", ())
        _held.found = (*outer, states)  # on entering each of this thread's open blocks
        try:
            yield
        finally:
            _held.found = outer


class SeededCalls:
    """Calls other code with the global generators seeded, wherever and whenever it is called.

    Threads share those generators, so they take turns, unless the first call has shown that the
    code does not draw from them.
    """

    def __init__(self) -> None:
        self._draws: bool | None = None  # unknown until the first call

    def __call__(self, seed: Callable[[], int], function: Callable[[], Any]) -> Any:
        if self._needs_no_turn():
            return function()
        if getattr(_held, "row", None) is self:
            reseed_globals(seed())
            return self._watched(function)
        with seeded_globals(seed()):
            return self._watched(function)

    @contextmanager
    def in_a_row(self) -> Iterator[None]:
        """Put the generators back after the block, and not after each call in it, which is slow."""
        if self._needs_no_turn():
            yield
            return
        with seeded_globals(0):
            outer, _held.row = getattr(_held, "row", None), self
            try:
                yield
            finally:
                _held.row = outer

    def _needs_no_turn(self) -> bool:
        return self._draws is False and threading.current_thread() is not threading.main_thread()

    def _watched(self, function: Callable[[], Any]) -> Any:
        if self._draws is not None:
            return function()
        before, result = _positions(), function()
        self._draws = _positions() != before
        return result


def _positions() -> tuple[object, ...]:
    _, key, *place = np.random.get_state()
    return random.getstate(), np.asarray(key).tobytes(), place


@contextmanager
def globals_lent() -> Iterator[None]:
    """Let other threads enter `seeded_globals` while this one waits for them.

    They get the generators as this thread found them, since they may be the last to put them back.
    """
    found, row = getattr(_held, "found", ()), getattr(_held, "row", None)
    if not found:
        yield
        return
    with preserved_globals():
        _set_globals(found[0])
        _held.found, _held.row = (), None  # a worker that is forked meanwhile inherits these
        for _ in found:
            _turn.release()
        try:
            yield
        finally:
            for _ in found:
                _turn.acquire()
            _held.found, _held.row = found, row
