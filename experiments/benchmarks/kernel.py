"""The kernels' time for a node and a row, beside this machine's time for one exponential."""

import os
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import numpy as np

import pnn_deap as pnn
from experiments.benchmarks.generated import surface
from experiments.benchmarks.harness import duration, print_header, print_row, timed, times

CACHED_BYTES = 2**17  # the argument and the result both stay in the second-level cache


def exponential(dtype, cores, passes):
    """Return NumPy's seconds for one value, with a thread on each core."""
    x = np.linspace(-10, 10, CACHED_BYTES // np.dtype(dtype).itemsize, dtype=dtype)

    def work(_):
        out = np.empty_like(x)
        for _ in range(passes):
            np.exp(x, out=out)

    with ThreadPoolExecutor(cores) as pool:
        seconds, _ = timed(lambda: list(pool.map(work, range(cores))))
    return seconds / (cores * passes * len(x))


def kernels(rows):
    """Return {name: (precision, a function that gives the seconds for a node and a row)}."""
    X, y = surface(rows)

    def toolbox(nodes):
        genotype = pnn.use("pnn", max_nodes=nodes, initial_nodes=(nodes, nodes))
        return pnn.make_toolbox(pnn.Regression(X, y), genotype, preset="paper", seed=0)

    single, wide = toolbox(1), toolbox(32)
    network = wide.express(wide.individual())

    def evaluate():
        fresh = single.population(50)  # new nodes, so that the cache cannot answer
        return timed(single.map, single.evaluate, fresh)[0] / (50 * rows)

    def predict():
        return timed(network.predict, X)[0] / (32 * rows)

    return {
        "the paper preset's new nodes, with their errors": (np.float32, evaluate),
        "`predict`, 32 nodes": (np.float64, predict),
    }


def print_kernels(quick):
    rows, passes, repeats = (1000, 2, 1) if quick else (200_000, 500, 9)
    print_header(
        f"The kernels on {rows:,} rows × 2, best of {repeats}",
        *("Kernel", "Precision", "Cores", "A node and row", "NumPy's exp", "Time / exp's"),
    )
    for name, (dtype, run) in kernels(rows).items():
        for cores in (1, 2):
            with patch.dict(os.environ, OMP_NUM_THREADS=str(cores)):
                ours = min(run() for _ in range(repeats))
            limit = min(exponential(dtype, cores, passes) for _ in range(repeats))
            cells = duration(ours), duration(limit), times(ours / limit)
            print_row(name, dtype.__name__, cores, *cells)
    print(
        "\nNumPy's exp runs on an array that fits in the cache. On x86 without AVX-512 only its "
        "float32 form is vectorised, so the float64 figure is then no limit."
    )
