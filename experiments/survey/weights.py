"""The weights of a fixed network: encodings, strategies, hybrids and the permutation problem."""

import time
from itertools import permutations

import numpy as np

import pnn_deap as pnn

X = np.random.default_rng(0).uniform(-1, 1, (200, 2))
PROBLEM = pnn.Regression(X, np.sin(3 * X[:, 0]) + X[:, 1] ** 2)
HIDDEN = 4
METHODS = {
    **{
        f"GA, {encoding}": {"preset": "paper", "encoding": encoding}
        for encoding in ("binary", "gray", "bcd", "exponential", "real")
    },
    "ES (10, 50)": {"preset": "es_comma"},
    "ES (10 + 50)": {"preset": "es_plus"},
    "EP": {"preset": "ep"},
}


def toolbox_for(seed, **options):
    return pnn.make_toolbox(PROBLEM, pnn.use("weights", hidden=HIDDEN), seed=seed, **options)


def run(study):
    generations, epochs, rows = study.size(100, 3), study.size(3000, 30), []

    def measure(label, find):
        def timed(seed):
            started = time.process_time()
            return find(seed), time.process_time() - started

        errors, seconds = np.array(study.seeds(timed, 5)).T
        rows.append([label, np.median(errors), errors.min(), errors.max(), np.median(seconds)])

    def evolved(seed, **options):
        return pnn.evolve(toolbox_for(seed, **options), generations=generations, target=0)

    def descended(seed, individual=None):
        toolbox = toolbox_for(seed, preset="paper", encoding="real")
        individual = individual or toolbox.individual()
        toolbox.context.descend(individual, epochs)
        return toolbox.problem.error(toolbox.express(individual))

    for label, options in METHODS.items():
        measure(label, lambda seed, options=options: evolved(seed, **options).error)
    measure("backpropagation alone", descended)
    measure(
        "GA (real), then backpropagation",
        lambda seed: descended(seed, evolved(seed, **METHODS["GA, real"]).individual),
    )
    measure("the default preset", lambda seed: evolved(seed).error)
    header = ["method", "median RMSE", "best", "worst", "CPU seconds"]
    study.table("weights", "The weights of 4 hidden nodes for sin(3·x1) + x2²", header, rows)
    with study.figure("weights") as figure:
        ax = figure.subplots()
        labels, median, best, worst, _ = map(np.array, zip(*rows[::-1]))
        ax.errorbar(median, labels, xerr=[median - best, worst - median], fmt="o")
        ax.set(xscale="log", xlabel="RMSE: median and range")
    errors = np.median(study.seeds(permutation_problem, 5), axis=0)
    labels = ["a parent", "a child, nodes in the same order", "a child, nodes in another order"]
    header = ["network", "median RMSE"]
    study.table("permutation", "Crossing two equivalent networks", header, zip(labels, errors))


def permutation_problem(seed):
    """Return the error of a trained network, and of its children with near copies of itself."""
    toolbox = toolbox_for(seed, mate=pnn.use("one_point", rate=1))
    parent, rng = toolbox.individual(), np.random.default_rng(seed)
    toolbox.context.train(parent, 50)
    weights = toolbox.express(parent).weights
    into, bias, out = (
        weights[: -HIDDEN - 1].reshape(HIDDEN, -1),
        weights[-HIDDEN - 1],
        weights[-HIDDEN:],
    )

    def children(order):
        copy = np.r_[into[order].ravel(), bias, out[order]] * rng.normal(1, 0.002, len(weights))
        mate = toolbox.clone(parent)
        mate[:] = [toolbox.context.node([weight]) for weight in copy]
        return [toolbox.evaluate(child)[0] for child in toolbox.mate(toolbox.clone(parent), mate)]

    same, *others = map(list, permutations(range(HIDDEN)))
    return (
        toolbox.evaluate(parent)[0],
        np.median([children(same) for _ in others]),
        np.median([children(order) for order in others]),
    )
