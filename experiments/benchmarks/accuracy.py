"""The default preset's error, time and size beside its peers'.

    python -m experiments.benchmarks.accuracy [--quick] [--data DIR] [--part PART ...]

DIR holds the folders regression/ and classification/, of CSV files with a header and the target
last. Without it, the sets are scikit-learn's own and Friedman's.
Each fit of a table is kept in the cache, so a rival runs once and a stopped run goes on.
"""

import time
from functools import partial
from statistics import median

import numpy as np
from scipy.special import expit

import pnn_deap as pnn
from experiments.benchmarks.ablation import ablation
from experiments.benchmarks.harness import (
    figure,
    make_parser,
    print_header,
    print_machine,
    print_row,
    quiet_peers,
)
from experiments.benchmarks.learners import LEARNERS, OURS, load_kernels
from experiments.benchmarks.sizes import cores, growth, scale
from experiments.benchmarks.tables import tables

_MIXTURE_TARGET = 0.02  # of the function's standard deviation


def mixture(seed):
    """Return a sum of three to five bumps and sigmoids around a circle, and their number."""
    rng, count = np.random.default_rng([seed, 1]), 3 + seed % 3
    X, y = rng.uniform(-1, 1, (900, 2)), 0
    for angle in 2 * np.pi * (rng.random() + np.arange(count) / count):
        way = np.array([np.cos(angle), np.sin(angle)])
        bump = np.exp(-((X - 0.55 * way) ** 2).sum(axis=1) / rng.uniform(0.04, 0.12))
        step = expit(rng.uniform(8, 15) * (X @ way - rng.uniform(0.2, 0.6)))
        y = y + rng.choice([-1, 1]) * rng.uniform(0.6, 1.4) * (bump if rng.random() < 0.6 else step)
    return pnn.Regression(X, y), count


def functions(args):
    seeds, generations = (range(1), 1) if args.quick else (range(100, 120), None)

    def run(name, seed):
        if name == "mixtures":
            problem, size = mixture(seed)
            target = _MIXTURE_TARGET * problem.Y.std()
        else:
            problem, size, target = pnn.make_problem(name), {"f1": 2, "f2": 4}[name], None
        start = time.process_time()
        toolbox = pnn.make_toolbox(problem, seed=seed)
        result = pnn.evolve(toolbox, target=target, generations=generations)
        return result.network.n_hidden == size, result.error, time.process_time() - start

    load_kernels()
    print_header("Functions of known size", "Function", "True size", "RMSE", "CPU seconds")
    for name in ("f1", "f2", "mixtures"):
        right, errors, seconds = zip(*(run(name, seed) for seed in seeds))
        found = f"{sum(right)} of {len(seeds)}"
        print_row(name, found, figure(median(errors)), figure(median(seconds)))


PARTS = {
    "functions": functions,
    "regression": partial(tables, "regression"),
    "classification": partial(tables, "classification"),
    "ablation": ablation,
    "scale": scale,
    "growth": growth,
    "cores": cores,
}


def main(argv=None):
    parser = make_parser(__doc__)
    parser.add_argument("--data", metavar="DIR", help="your own data sets")
    parser.add_argument("--part", nargs="+", action="extend", choices=PARTS, help="default: all")
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, help="default: all")
    parser.add_argument("--cache", default="results/fits", metavar="DIR")
    args = parser.parse_args(argv)
    args.learners = args.learners or ([OURS, "linear"] if args.quick else list(LEARNERS))
    print_machine(args.quick)
    with quiet_peers():
        for part in args.part or PARTS:
            PARTS[part](args)


if __name__ == "__main__":
    main()
