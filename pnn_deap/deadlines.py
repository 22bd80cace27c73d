"""What is left of a time limit, and how much work fits into that."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Clock = Callable[[], float]  # in seconds

# Work may run this many seconds past a limit, so that short steps are never cut or left out.
GRACE = 0.5
_GROWTH = 4  # a pace is trusted for this many times the steps that it was measured on

_clock: ContextVar[Clock] = ContextVar("clock", default=time.monotonic)


@contextmanager
def timed_by(clock: Clock) -> Iterator[None]:
    """Have the deadlines that are made in this block follow another clock, such as the CPU's."""
    token = _clock.set(clock)
    try:
        yield
    finally:
        _clock.reset(token)


class Deadline:
    """The moment `seconds` from now. With None, it never comes."""

    def __init__(self, seconds: float | None) -> None:
        self.seconds, self._clock = seconds, _clock.get()
        self._started = self._clock()

    @property
    def elapsed(self) -> float:
        return self._clock() - self._started

    @property
    def left(self) -> float:
        """The seconds that are left; negative once it has passed."""
        return math.inf if self.seconds is None else self.seconds - self.elapsed

    @property
    def overdue(self) -> bool:
        """Whether work that has begun should be cut short."""
        return self.left < -GRACE

    def allows(self, seconds: float) -> bool:
        """Return whether work that takes so long may still begin."""
        left = self.left
        return left > 0 and seconds <= left + GRACE


class Pace:
    """How long a step of some repeated work takes."""

    def __init__(self, deadline: Deadline) -> None:
        self._deadline, self._n_steps = deadline, 0
        self._latest = deque[float](maxlen=2)

    @property
    def seconds(self) -> float:
        """The lower of the last two timings, since one may include compiling. It is 0 at first."""
        return min(self._latest, default=0.0)

    def record(self, n_steps: int, since: float) -> None:
        """Note that so many steps were made since the deadline's `elapsed` was `since`."""
        self._latest.append((self._deadline.elapsed - since) / n_steps)
        self._n_steps += n_steps

    def share_of(self, n_steps: int) -> int:
        """Return how many of these steps to make before the next look at the clock: at least 1."""
        if self._deadline.seconds is None:
            return n_steps
        fitting = self._deadline.left / 2 / self.seconds if self.seconds else math.inf
        return int(max(1, min(n_steps, fitting, _GROWTH * self._n_steps)))


_heeded: ContextVar[tuple[Deadline, int] | None] = ContextVar("heeded", default=None)


@contextmanager
def heeding(deadline: Deadline, calls_owed: int) -> Iterator[None]:
    """Have `in_time` follow this deadline, and keep time for so many calls after the block."""
    token = _heeded.set(None if deadline.seconds is None else (deadline, calls_owed))
    try:
        yield
    finally:
        _heeded.reset(token)


def in_time(calls: Iterable[Any]) -> Iterator[Any]:
    """Yield the results of lazy `calls` until the heeded deadline, and the first in any case."""
    if (heeded := _heeded.get()) is None:
        yield from calls
        return
    deadline, calls_owed = heeded
    pace, started = Pace(deadline), deadline.elapsed
    for count, result in enumerate(calls, 1):
        pace.record(1, started)
        yield result
        kept = calls_owed * pace.seconds if count > 1 else 0.0  # the first may include compiling
        if deadline.left - kept < -GRACE:
            return
        started = deadline.elapsed
