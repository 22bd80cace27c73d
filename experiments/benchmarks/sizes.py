"""How the default's time and memory follow the size of the job, and the number of cores."""

import time
from statistics import median

import numpy as np
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

import pnn_deap as pnn
from experiments.benchmarks.harness import (
    duration,
    figure,
    in_fresh_process,
    print_header,
    print_row,
    reference_mlp,
    rmse,
    timed,
    times,
)
from experiments.benchmarks.learners import load_kernels, measures, ours
from pnn_deap.kernels.threads import limit_threads, thread_count

_MLP_ITERATIONS = 500


def fit_friedman(boosting, rows, inputs, generations):
    """Return the CPU seconds of a warm fit, and the RMSE on new rows."""
    X, y = make_friedman1(rows, inputs, noise=1, random_state=0)
    test, y_test = make_friedman1(20_000, inputs, noise=1, random_state=1)
    if boosting:
        model = HistGradientBoostingRegressor(random_state=0)
    else:
        pnn.PNNRegressor(generations=1, random_state=0).fit(X[:100, :5], y[:100])  # warms up
        model = pnn.PNNRegressor(generations=generations, random_state=0)
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start, rmse(model.predict(test), y_test)


def scale(args):
    shapes = [(100, 5)] if args.quick else [(100_000, 20), (1_000_000, 20), (100_000, 100)]
    print_header(
        "Scale: Friedman's first function, whose noise has an RMSE of 1",
        *("Rows × inputs", "CPU time", "Test RMSE", "Peak memory", "Boosting's time", "Its RMSE"),
        *("Its memory", "Time / boosting's", "Time / first row's"),
    )
    seconds = []
    for rows, inputs in shapes:
        cells, pair = [], []
        for boosting in (False, True):
            arguments = boosting, rows, inputs, 1 if args.quick else None
            (spent, error), megabytes = in_fresh_process(fit_friedman, *arguments)
            cells += duration(spent), f"{error:.3f}", f"{megabytes:,.0f} MB"
            pair.append(spent)
        seconds.append(pair[0])
        ratios = pair[0] / pair[1], pair[0] / seconds[0]
        print_row(f"{rows:,} × {inputs}", *cells, *map(times, ratios))
    print("\nEach fit has its own process. Its memory includes Python and the data.")


def with_outputs(count, rows):
    rng = np.random.default_rng(1)
    X = rng.uniform(-1, 1, (rows, 8))
    causes = np.column_stack([np.sin(3 * X[:, :3]), X[:, 3] * X[:, 4], X[:, 5] ** 2])
    return X, causes @ rng.normal(size=(5, count)) + 0.2 * rng.normal(size=(rows, count))


def with_classes(count, rows):
    settings = {"n_informative": 10, "n_clusters_per_class": 1, "class_sep": 2.5}
    return make_classification(rows, 16, n_classes=count, random_state=1, **settings)


def with_columns(count, rows):
    return make_friedman1(rows, count, noise=1, random_state=1)


def growth(args):
    """Each job at its usual size and at ten times that, on one thread, beside one MLP."""
    jobs = {"outputs": (with_outputs, 3, 1000), "classes": (with_classes, 10, 3000)}
    jobs["columns"] = with_columns, 60, 60
    effort = {"generations": 1} if args.quick else {}
    load_kernels()
    print_header(
        "Growth: the error is the RMSE or the log loss + 0.02, on as many new rows",
        *("Job", "Rows", "Time", "Over the usual size's", "Error", "Nodes"),
        *("32-unit MLP's time", "Its error"),
    )
    for name, (make, usual, rows) in jobs.items():
        classify, rows, seconds = name == "classes", 40 if args.quick else rows, []
        for count in (usual,) if args.quick else (usual, 10 * usual):
            X, y = make(count, 2 * rows)
            model = ours(classify, 0, **effort)
            mlp = reference_mlp(iterations=_MLP_ITERATIONS, classify=classify)
            with threadpool_limits(1), limit_threads(1):
                spent = [timed(each.fit, X[::2], y[::2])[0] for each in (model, mlp)]
            errors = [measures(each, classify, X[1::2], y[1::2])["error"] for each in (model, mlp)]
            seconds.append(spent[0])
            cells = duration(spent[0]), times(spent[0] / seconds[0]), figure(errors[0])
            mlp_cells = duration(spent[1]), figure(errors[1])
            print_row(f"{count} {name}", f"{rows:,}", *cells, model.network_.n_hidden, *mlp_cells)


def cores(args):
    """Whole fits on one core and on all, which must give the same model."""
    seeds, effort = (range(1), {"generations": 1}) if args.quick else (range(5), {})
    load_kernels()
    print_header(
        f"One core against {thread_count()}, medians of {len(seeds)} seeds",
        *("Job", "Rows", "On one core", "Speed-up"),
    )
    jobs = {"Friedman 1, 20 inputs": (with_columns, 20), "3 outputs": (with_outputs, 3)}
    jobs["10 classes"] = with_classes, 10
    for name, (make, count) in jobs.items():
        X, y = make(count, 60 if args.quick else 5000)
        alone, ratios = [], []
        for seed in seeds:
            one, many = (ours(make is with_classes, seed, **effort) for _ in range(2))
            with limit_threads(1):
                alone.append(timed(one.fit, X, y)[0])
            ratios.append(alone[-1] / timed(many.fit, X, y)[0])
            if not np.array_equal(one.network_.forward(X), many.network_.forward(X)):
                raise RuntimeError("the number of cores changed the model")
        print_row(name, f"{len(X):,}", duration(median(alone)), times(median(ratios)))
