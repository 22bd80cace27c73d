"""A row of the overview: one piece of our work, and its peers."""

import threading
from collections.abc import Callable
from contextlib import contextmanager
from statistics import median
from typing import NamedTuple

import psutil

from experiments.benchmarks.harness import timed


class Measure(NamedTuple):
    seconds: float
    megabytes: float
    note: str = ""
    nodes: float | None = None  # where both sides evolve the same kind of network
    cut_short: bool = False


class Row(NamedTuple):
    """Nothing runs until a side is called, so a row that is not selected costs nothing."""

    name: str
    ours: Callable[[], Measure]
    peers: dict[str, Callable[[], Measure]]


def measure(work, quick):
    """Return the median of as many runs as fit in 0.1 s, at least one, and the last's result."""
    with memory_rise() as rise:
        seconds, result = timed(work)
    runs, total = [seconds], seconds
    while total < 0.1 and not quick:
        seconds, result = timed(work)
        runs.append(seconds)
        total += seconds
    return Measure(median(runs), rise()), result


@contextmanager
def memory_rise():
    """Sample the resident memory every 5 ms. Yields a function that gives its peak rise in MB."""
    process, done = psutil.Process(), threading.Event()
    samples = [process.memory_info().rss]

    def watch():
        while not done.wait(0.005):
            samples.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield lambda: (max(samples) - samples[0]) / 1e6
    finally:
        done.set()
        watcher.join()
        samples.append(process.memory_info().rss)
