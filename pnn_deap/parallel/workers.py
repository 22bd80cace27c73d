"""Runs tasks on a `concurrent.futures` executor or a Dask client, against one shared value.

Everything travels by cloudpickle, so lambdas and notebook functions work. That is between the
processes of one run only: nothing that is stored is ever a pickle.
"""

import math
import os
import pickle
import secrets
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Self

from pnn_deap.errors import InputError
from pnn_deap.kernels.threads import thread_count
from pnn_deap.parallel import worker_tasks
from pnn_deap.parallel.dask_random import dask_on_its_own_generator
from pnn_deap.parallel.pickling import dumps
from pnn_deap.parallel.worker_tasks import Reply, Task

_RECOUNT_SECONDS = 0.5  # a Dask cluster may grow or shrink at any time
_QUEUED = 2  # tasks handed out at a time, for each worker
_RESTARTS = 3  # of a pool, with no task finished in between


def check_executor(executor: Any) -> None:
    if not (isinstance(executor, Executor) or hasattr(executor, "get_executor")):
        raise InputError(
            f"executor is a {type(executor).__name__}; "
            "pass a concurrent.futures executor or a Dask client"
        )


class Workers:
    """Threads use the shared value itself. A process gets its copy once, and keeps it."""

    def __init__(self, executor: Any, shared: Any) -> None:
        check_executor(executor)
        self._key, self._shared, self._exits = secrets.token_hex(16), shared, ExitStack()
        self.in_threads = isinstance(executor, ThreadPoolExecutor)
        self.on_this_machine = isinstance(executor, ThreadPoolExecutor | ProcessPoolExecutor)
        self._client: Any = executor if hasattr(executor, "get_executor") else None
        self._client = self._client or getattr(executor, "_client", None)  # from `get_executor`
        self._pickled = b"" if self.in_threads else _pickle(shared)
        self._file: Path | None = None
        if self._client is None:
            self._executor = executor
            self._count: int = getattr(executor, "_max_workers", None) or thread_count()
            self._threads = max(1, thread_count() // self._count)
        else:
            self._executor = self._client.get_executor(pure=False)
            self._counted_at = -math.inf
            self._threads = 1  # Dask already runs a task for each core
            self._exits.callback(self._forget)
            self._exits.enter_context(dask_on_its_own_generator())
            self._supply()
        if isinstance(executor, ProcessPoolExecutor):
            # A pool cannot address one worker, but all of them can read this machine's files.
            self._file = self._exits.enter_context(_scratch_file())
            self._file.write_bytes(self._pickled)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    @property
    def count(self) -> int:
        """How many tasks can run at once, and at least one."""
        if self._client is not None and time.monotonic() - self._counted_at >= _RECOUNT_SECONDS:
            self._count = max(1, sum(self._client.nthreads().values()))
            self._counted_at = time.monotonic()
        return self._count

    def map(self, task: Task, items: Iterable[Any]) -> list[Any]:
        """Return `task(shared, item)` for each item, in order."""
        results = dict(self.as_completed(task, items))
        return [results[i] for i in range(len(results))]

    def as_completed(self, task: Task, items: Iterable[Any]) -> Iterator[tuple[int, Any]]:
        """Yield (position, result). A task whose worker died is run again."""
        calls = [(task, item) if self.in_threads else _pickle((task, item)) for item in items]
        done: SimpleQueue[Future[Any]] = SimpleQueue()
        pending: dict[Future[Any], tuple[int, Executor]] = {}
        waiting, restarts = list(reversed(range(len(calls)))), 0

        def submit(position: int, *, with_value: bool = False) -> None:
            future = self._submit(calls[position], with_value)
            pending[future] = position, self._executor
            future.add_done_callback(done.put)

        try:
            while waiting or pending:
                while waiting and len(pending) < _QUEUED * self.count:
                    submit(waiting.pop())
                try:
                    future = done.get(timeout=_RECOUNT_SECONDS)
                except Empty:
                    continue
                position, executor = pending.pop(future)
                try:
                    reply = future.result()
                except BrokenExecutor as error:
                    if executor is self._executor:
                        restarts += 1
                        self._replace_pool(error, restarts)
                    submit(position)
                    continue
                if reply is None:  # the worker is new
                    self._supply()
                    submit(position, with_value=self._client is None)
                else:
                    restarts = 0
                    yield position, reply[0] if self.in_threads else _unpack(reply)
        finally:
            if self._file is None:  # Python 3.11's process pool trips over cancelled futures
                for future in pending:
                    future.cancel()

    def _submit(self, call: Any, with_value: bool) -> Future[Any]:
        try:
            if self.in_threads:
                return self._executor.submit(worker_tasks.run, *call, self._shared, self._threads)
            source = self._pickled if with_value else self._file
            return self._executor.submit(
                worker_tasks.run_pickled, call, self._key, source, self._threads
            )
        except BrokenExecutor as error:
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return failed

    def _replace_pool(self, error: BrokenExecutor, restarts: int) -> None:
        """One dead worker breaks a process pool for good, so go on in another like it."""
        pool: Any = self._executor
        if restarts > _RESTARTS or not isinstance(pool, ProcessPoolExecutor):
            error.add_note("Workers keep dying. Run without an executor to see why.")
            raise error
        old = vars(pool)
        self._executor = type(pool)(
            self.count, old["_mp_context"], old["_initializer"], old["_initargs"]
        )
        self._exits.callback(self._executor.shutdown, wait=False)

    def _supply(self) -> None:
        """Send the shared value to each Dask worker that lacks it."""
        if self._client is not None:
            holders = self._client.run(worker_tasks.holds, self._key, on_error="ignore")
            if lacking := [address for address, holds in holders.items() if not holds]:
                self._client.run(
                    worker_tasks.hold, self._key, self._pickled, workers=lacking, on_error="ignore"
                )

    def _forget(self) -> None:
        with suppress(Exception):  # the cluster may be gone, which frees the memory too
            self._client.run(worker_tasks.drop, self._key, on_error="ignore", callback_timeout=1)


@contextmanager
def _scratch_file() -> Iterator[Path]:
    """Yield a private file. On Linux it has no name, so not even SIGKILL leaves it behind."""
    if (descriptors := Path(f"/proc/{os.getpid()}/fd")).is_dir():
        with tempfile.TemporaryFile() as file:
            yield descriptors / str(file.fileno())
    else:
        with tempfile.TemporaryDirectory(prefix="pnn-deap-") as folder:
            yield Path(folder, "shared")


def _pickle(value: Any) -> bytes:
    try:
        return dumps(value)
    except (pickle.PicklingError, TypeError, NotImplementedError) as error:
        raise InputError(
            f"the work cannot be sent to another process ({error}); create that object inside "
            "the function that uses it, or pass a ThreadPoolExecutor"
        ) from error


def _unpack(reply: Reply) -> Any:
    content, failure = reply
    if failure is None:
        return pickle.loads(content)
    try:
        error = pickle.loads(content)
    except Exception:  # not every exception can be rebuilt from its arguments
        error = RuntimeError("a task failed")
    error.add_note(f"\nIn the worker:\n{failure}")
    raise error
