"""What the benchmarks share: clocks, fresh processes, the one MLP, and Markdown tables."""

import argparse
import json
import os
import platform
import subprocess
import sys
import time
import warnings
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
# Peak memory is inherited from the parent, so a small process starts the one that is measured.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Process(NamedTuple):
    seconds: float  # from start to exit
    megabytes: float  # peak resident memory
    output: str


def make_parser(doc):
    parser = argparse.ArgumentParser(
        description=doc, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--quick", action="store_true", help="only check that everything runs")
    return parser


def timed(function, *arguments, **options):
    """Return the seconds on the clock, and what the function returned."""
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def run_python(*arguments, **environment):
    """Run a fresh Python with these arguments and further environment variables."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"python {arguments} failed:\n{done.stderr}")
    *output, seconds, peak = done.stdout.rsplit(maxsplit=2)
    unit = 1 if sys.platform == "darwin" else 1024
    return Process(float(seconds), int(peak) * unit / 1e6, "".join(output))


def in_fresh_process(function, *arguments):
    """Return what a module's function returns, as JSON carries it, and the peak megabytes."""
    module = sys.modules[function.__module__].__spec__.name
    call = f"{function.__name__}(*{arguments!r})"
    code = f"import json; from {module} import {function.__name__}; print(json.dumps({call}))"
    process = run_python("-c", code)
    return json.loads(process.output), process.megabytes


def reference_mlp(seed=0, width=32, iterations=2000, classify=False):
    """The single MLP that the aims for speed are stated against."""
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    kind = MLPClassifier if classify else MLPRegressor
    settings = {"activation": "tanh", "solver": "lbfgs", "max_iter": iterations}
    return kind(hidden_layer_sizes=(width,), random_state=seed, **settings)


def on_best_threads(trial):
    """Limit BLAS to one thread if `trial()` is quicker so, as it often is on small matrices."""
    from threadpoolctl import threadpool_limits

    def seconds(limit):
        with threadpool_limits(limit, "blas"):
            return timed(trial)[0]

    return threadpool_limits(min((None, 1, None, 1), key=seconds), "blas")


@contextmanager
def quiet_peers():
    """A peer that stops at its stated number of iterations need not say so each time."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


def rmse(predicted, actual):
    return float(((predicted.ravel() - actual.ravel()) ** 2).mean() ** 0.5)


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds / 1e-9)} ns"


def figure(value):
    """Three significant digits, with no exponent for large numbers."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def times(ratio):
    return f"{figure(ratio)}×"


def print_header(title, *columns):
    print(f"\n### {title}\n")
    print_row(*columns)
    print("|" + "-|" * len(columns))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def machine(*peers):
    """Return one line on the hardware and the versions."""
    import psutil

    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    packages = ("pnn-deap", "deap", "numpy", "numba", "scikit-learn", *peers)
    threads = os.environ.get("OMP_NUM_THREADS")
    return (
        f"{next(names, platform.machine())}, {os.cpu_count()} cores"
        + (f" (OMP_NUM_THREADS={threads})" if threads else "")
        + f", {psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}; "
        + f"Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in packages)
        + "."
    )


def print_machine(quick, *peers):
    print(machine(*peers), flush=True)
    if quick:
        print("\nQuick mode: the work is cut short, so these figures mean nothing.")
