"""The default preset's error, time and size beside its peers'.

    python -m experiments.benchmarks.accuracy [--quick] [--data DIR] [--part PART ...]

DIR holds the folders regression/ and classification/, of CSV files with a header and the target
last. Without it, the sets are scikit-learn's own and Friedman's. Run it on an idle machine.
"""

from functools import partial
from statistics import median

from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor

import pnn_deap as pnn
from experiments.benchmarks.ablation import SMALL, ablation
from experiments.benchmarks.harness import (
    duration,
    figure,
    in_fresh_process,
    make_parser,
    on_best_threads,
    print_header,
    print_machine,
    print_row,
    quiet_peers,
    reference_mlp,
    rmse,
    timed,
    times,
)
from experiments.benchmarks.tuned_peers import compare

GOALS = {"f1": (0.002, 2), "f2": (0.004, 4)}  # RMSE and nodes


def functions(args):
    seeds, generations, iterations = (range(1), 1, 5) if args.quick else (range(20), None, 2000)

    def ours(name, seed):
        toolbox = pnn.make_toolbox(name, seed=seed)
        result = pnn.evolve(toolbox, target=GOALS[name][0], generations=generations)
        return result.error, result.network.n_hidden, result.network.n_parameters

    def mlp(name, seed, iterations=iterations):
        problem = pnn.make_problem(name)
        model = reference_mlp(seed, iterations=iterations).fit(problem.X, problem.Y[:, 0])
        parameters = sum(array.size for array in model.coefs_ + model.intercepts_)
        return rmse(model.predict(problem.X), problem.Y), 32, parameters

    print_header(
        f"The paper's functions: medians of {len(seeds)} seeds",
        *("Goal", "Model", "Goal met", "RMSE", "Best RMSE", "Nodes", "Parameters", "Time"),
        "Time / MLP's",
    )
    for name, (target, size) in GOALS.items():
        ours(name, 0)  # warms up
        with on_best_threads(partial(mlp, name, 0, min(iterations, 50))):
            pairs = [(timed(ours, name, seed), timed(mlp, name, seed)) for seed in seeds]
        mlp_seconds = median(pair[1][0] for pair in pairs)
        for model, runs in zip(("pnn-deap", "32-unit MLP"), zip(*pairs)):
            seconds = median(run[0] for run in runs)
            errors, nodes, parameters = zip(*(run[1] for run in runs))
            met = sum(error <= target and count <= size for error, count in zip(errors, nodes))
            print_row(
                f"{name}: {target} with {size} nodes",
                model,
                f"{met} of {len(seeds)}",
                *map(figure, (median(errors), min(errors), median(nodes), median(parameters))),
                duration(seconds),
                times(seconds / mlp_seconds),
            )


def fit_friedman(boosting, rows, inputs, generations):
    """Return the seconds of a warm fit, and the RMSE on new rows."""
    X, y = make_friedman1(rows, inputs, noise=1, random_state=0)
    test, y_test = make_friedman1(20_000, inputs, noise=1, random_state=1)
    if boosting:
        model = HistGradientBoostingRegressor(random_state=0)
    else:
        pnn.PNNRegressor(generations=1, random_state=0).fit(X[:100, :5], y[:100])  # warms up
        model = pnn.PNNRegressor(generations=generations, random_state=0)
    return timed(model.fit, X, y)[0], rmse(model.predict(test), y_test)


def scale(args):
    shapes = [(100, 5)] if args.quick else [(100_000, 20), (1_000_000, 20), (100_000, 100)]
    print_header(
        "Scale: Friedman's first function, whose noise has an RMSE of 1",
        *("Rows × inputs", "Time", "Test RMSE", "Peak memory", "Boosting's time", "Its RMSE"),
        *("Its memory", "Time / boosting's", "Time / first row's"),
    )
    seconds = []
    for rows, inputs in shapes:
        cells, pair = [], []
        for boosting in (False, True):
            arguments = boosting, rows, inputs, 1 if args.quick else None
            (time, error), megabytes = in_fresh_process(fit_friedman, *arguments)
            cells += duration(time), f"{error:.3f}", f"{megabytes:,.0f} MB"
            pair.append(time)
        seconds.append(pair[0])
        ratios = pair[0] / pair[1], pair[0] / seconds[0]
        print_row(f"{rows:,} × {inputs}", *cells, *map(times, ratios))
    print("\nEach fit has its own process. Its memory includes Python and the data.")


PARTS = {
    "functions": functions,
    "regression": partial(compare, "regression"),
    "classification": partial(compare, "classification"),
    "ablation": ablation,
    "scale": scale,
}


def main(argv=None):
    parser = make_parser(__doc__)
    parser.add_argument("--data", metavar="DIR", help="your own data sets")
    parser.add_argument("--part", nargs="+", action="extend", choices=PARTS, help="default: all")
    parser.add_argument(
        "--peers", metavar="FILE", help="JSON file that saves the peers' figures, for reuse"
    )
    parser.add_argument(
        "--all-sets", action="store_true", help=f"also ablate on sets of {SMALL:,} rows or more"
    )
    args = parser.parse_args(argv)
    print_machine(args.quick)
    with quiet_peers():
        for part in args.part or PARTS:
            PARTS[part](args)


if __name__ == "__main__":
    main()
