"""Spreading work over the cores, without changing a bit of its result."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ContextDecorator, contextmanager
from functools import cache
from itertools import pairwise
from typing import Any

# Below about this many arithmetic operations, waking a thread costs more than it saves.
_WORK_PER_THREAD = 2_000_000
_local = threading.local()


def thread_count() -> int:
    """Return the cores to use. joblib and Dask set OMP_NUM_THREADS in their workers."""
    asked = getattr(_local, "limit", None) or os.environ.get("OMP_NUM_THREADS", "")
    return min(int(asked), core_count()) if str(asked).isdigit() and int(asked) else core_count()


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    """Let the kernels that this thread calls use at most `count` cores."""
    before = getattr(_local, "limit", None)
    _local.limit = count
    try:
        yield
    finally:
        _local.limit = before


def share_among_cores(
    kernel: Callable[..., Any], chunks: int, work: float, *arguments: Any
) -> None:
    """Call `kernel(first, last, *arguments)` on ranges that together cover `range(chunks)`.

    Each chunk must write to its own place, so that the split cannot change the result.
    """
    threads = min(chunks, int(work / _WORK_PER_THREAD))
    if threads > 1:
        threads = min(threads, thread_count())
    if threads <= 1:
        kernel(0, chunks, *arguments)
        return
    mine, *others = pairwise(chunks * i // threads for i in range(threads + 1))
    pending = [_pool().submit(kernel, *span, *arguments) for span in others]
    kernel(*mine, *arguments)
    for future in pending:
        future.result()


def map_on_cores(function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    """Return the function's value for each item. A core takes the next as soon as it is free."""
    waiting, results = deque(enumerate(items)), [None] * len(items)

    def work() -> None:
        with limit_threads(1):  # the other cores are taken
            while True:
                try:
                    place, item = waiting.popleft()
                except IndexError:
                    return
                results[place] = function(item)

    others = [_pool().submit(work) for _ in range(min(len(items), thread_count()) - 1)]
    try:
        work()
    finally:  # after a fault or an interrupt, too, nothing may still be running
        waiting.clear()
        running = [future for future in others if not future.cancel()]
        wait(running)
    for future in running:
        future.result()
    return results


@cache
def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(core_count(), thread_name_prefix="pnn-deap")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # threads do not survive a fork


class _OneBlasThread(ContextDecorator):
    """Holds BLAS to one thread while any caller is inside: its last bits vary with the count."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if self._inside == 0:
                self._limit = _blas().limit(limits=1)
                _hand_over()
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if self._inside == 0:
                self._limit.restore_original_limits()
                _hand_over()


def _hand_over() -> None:
    """Let any thread set the next limit. threadpoolctl ignores the others until a `with` ends."""
    with _blas().limit(limits=None):
        pass


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


one_blas_thread = _OneBlasThread()
