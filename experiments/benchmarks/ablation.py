"""What evolution adds over restarts of its own local search, given as many training steps."""

import math
from statistics import fmean, geometric_mean

import numpy as np

import pnn_deap as pnn
from experiments.benchmarks.data_sets import load_sets, split
from experiments.benchmarks.harness import figure, print_header, print_row, rmse, timed, times

SMALL = 2000  # rows


def evolved(problem, seed, generations):
    """Return the network, and the steps asked for in each call of the local search."""
    toolbox, calls = pnn.make_toolbox(problem, seed=seed), []
    train = toolbox.context.train

    def counting(individual, steps):
        calls.append(steps)
        train(individual, steps)

    toolbox.context.train = counting
    return pnn.evolve(toolbox, generations=generations).network, calls


def restarted(problem, seed, calls):
    """Return the best network and the number of starts. Each is trained until it stalls."""
    toolbox = pnn.make_toolbox(problem, pnn.use("pnn", initial_nodes=(1, 32)), seed=seed)
    best, least, starts, individual = None, math.inf, 0, None
    for steps in calls:
        if individual is None:
            individual, before, starts = toolbox.individual(), math.inf, starts + 1
        toolbox.context.train(individual, steps)
        (fitness,) = toolbox.evaluate(individual)
        if fitness < least:
            best, least = toolbox.clone(individual), fitness
        if before - fitness <= toolbox.preset.tolerance * abs(fitness):
            individual = None
        before = fitness
    return toolbox.express(best), starts


def both(X, y, seed, generations):
    """Return the steps, the starts, then each method's test error, nodes and seconds."""
    train, test, y_train, y_test = split("regression", X, y, seed)
    seconds, (ours, calls) = timed(evolved, pnn.Regression(train, y_train), seed, generations)
    others, (other, starts) = timed(restarted, pnn.Regression(train, y_train), seed, calls)
    errors = [rmse(network.predict(test), y_test) for network in (ours, other)]
    return sum(calls), starts, *errors, ours.n_hidden, other.n_hidden, seconds, others


def ablation(args):
    sets = load_sets("regression", args.data, args.quick)
    sets = {name: (X, y) for name, (X, y) in sets.items() if args.all_sets or len(X) < SMALL}
    if not sets:
        raise SystemExit(f"no set has under {SMALL:,} rows; pass --all-sets")
    seeds, generations = (range(1), 1) if args.quick else (range(3), None)
    both(*next(iter(sets.values())), 0, 1)  # loads the kernels
    print_header(
        f"Evolution against restarts of the local search, mean of {len(seeds)} splits",
        *("Set", "Steps", "Restarts", "Test RMSE", "Restarts' RMSE", "Nodes", "Restarts' nodes"),
        *("Seconds", "Restarts' seconds", "Error / restarts'"),
    )
    rows = []
    for name, (X, y) in sets.items():
        row = [*map(fmean, zip(*(both(X, y, seed, generations) for seed in seeds)))]
        print_row(name, *map(figure, row), times(row[2] / row[3]))
        rows.append(row)
    *_, error, other_error, nodes, other_nodes, seconds, others = np.transpose(rows)
    print(
        f"\nEvolution has {times(geometric_mean(error / other_error))} the restarts' error and "
        f"{times(geometric_mean(nodes / other_nodes))} their nodes (geometric means), in "
        f"{times(seconds.sum() / others.sum())} their time. Both ask for the same steps; the "
        "trainer may take fewer or more. A restart has 1 to 32 nodes, placed on the residual, and "
        "the same fitness picks the best."
    )
