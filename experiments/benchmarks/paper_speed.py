"""The paper's algorithm against the plain DEAP script, and the cost of a first run.

    python -m experiments.benchmarks.paper_speed [--quick]

Run it on an idle machine.
"""

import random
import tempfile
from statistics import fmean

from deap import algorithms, tools

import pnn_deap as pnn
from experiments.benchmarks import plain_deap
from experiments.benchmarks.harness import (
    duration,
    in_fresh_process,
    make_parser,
    print_header,
    print_machine,
    print_row,
    run_python,
    timed,
    times,
)

PLAIN = "plain DEAP script"


def through_evolve(X, y, generations, seed, **parts):
    """Return the mean number of nodes."""
    toolbox = pnn.make_toolbox(pnn.Regression(X, y), preset="paper", seed=seed, **parts)
    result = pnn.evolve(toolbox, generations=generations, target=0)
    return fmean(result.logbook.select("nodes")[1:])


def through_ea_simple(X, y, generations, seed, **parts):
    """Return the mean number of nodes."""
    random.seed(seed)
    toolbox = pnn.make_toolbox(pnn.Regression(X, y), preset="paper", seed=seed, **parts)
    sizes = tools.Statistics(len)
    sizes.register("nodes", fmean)
    _, logbook = algorithms.eaSimple(
        toolbox.population(), toolbox, 1, 1, generations, stats=sizes, verbose=False
    )
    return fmean(logbook.select("nodes")[1:])


def with_set_up(run):
    """Give one of our runs the plain script's result: seconds a generation, and mean nodes."""

    def measured(X, y, generations, seed, **parts):
        seconds, nodes = timed(run, X, y, generations, seed, **parts)
        return seconds / generations, nodes

    return measured


RUNS = {
    PLAIN: plain_deap.run,
    "`evolve`": with_set_up(through_evolve),
    "`eaSimple`": with_set_up(through_ea_simple),
}


def f1_rows(side):
    problem = pnn.make_problem(pnn.use("f1", side=side))
    return problem.X, problem.Y[:, 0]


def scaled_speed_up(plain, ours):
    """Each is (seconds, nodes). Smaller networks count against us; larger ones earn nothing."""
    return plain[0] / ours[0] * min(1, ours[1] / plain[1])


def compare(side, generations, seeds):
    X, y = f1_rows(side)
    results = {name: [] for name in RUNS}
    for run in RUNS.values():
        run(X, y, 2, 0)
    for seed in seeds:
        # Taking turns, in alternating order, cancels any drift in the machine's speed.
        for name in reversed(RUNS) if seed % 2 else RUNS:
            results[name].append(RUNS[name](X, y, generations, seed))
    means = {name: [*map(fmean, zip(*runs))] for name, runs in results.items()}
    for name, (seconds, nodes) in means.items():
        ratios = means[PLAIN][0] / seconds, scaled_speed_up(means[PLAIN], means[name])
        cells = duration(seconds), f"{nodes:.2f}", *map(times, ratios)
        print_row(f"{len(X):,}", generations, name, *cells)


def one_run(side, generations):
    return through_evolve(*f1_rows(side), generations, 0)


def starts(quick):
    columns = "Preset", "First run", "Later runs", "Compiling"
    print_header("A fresh process that evolves f1 for one generation", *columns)
    for preset in ("paper",) if quick else ("paper", "hybrid"):
        toolbox = f"pnn.make_toolbox('f1', preset='{preset}', seed=0)"
        code = f"import pnn_deap as pnn; pnn.evolve({toolbox}, generations=1).error"
        if quick:
            print_row(preset, "not measured", duration(run_python("-c", code).seconds), "unknown")
            continue
        with tempfile.TemporaryDirectory() as empty:
            first, later = (run_python("-c", code, NUMBA_CACHE_DIR=empty).seconds for _ in range(2))
        print_row(preset, *map(duration, (first, later, first - later)))


def main(argv=None):
    quick = make_parser(__doc__).parse_args(argv).quick
    cases, seeds = ({10: 5, 30: 3}, range(2)) if quick else ({30: 600, 300: 60}, range(10))
    print_machine(quick)
    columns = "Rows", "Generations", "Run", "A generation", "Mean nodes", "Speed-up", "Scaled"
    print_header(f"The paper's algorithm on f1, warm, over {len(seeds)} seeds", *columns)
    for side, generations in cases.items():
        compare(side, generations, seeds)
    _, megabytes = in_fresh_process(one_run, side, generations)
    print(
        "\nOur times include the set-up and the first population; the script's do not. Where our "
        "networks are the smaller, Scaled lowers the speed-up in proportion. `eaSimple` runs "
        "our toolbox with cxpb = mutpb = 1, no elite, and the rates at their starting values. "
        f"A process that runs `evolve` on {side**2:,} rows peaks at {megabytes:,.0f} MB."
    )
    starts(quick)


if __name__ == "__main__":
    main()
