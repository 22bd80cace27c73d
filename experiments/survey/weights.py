"""The weights of a fixed network: encodings, strategies, hybrids and the permutation problem."""

from functools import partial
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
GENOTYPE = pnn.use("weights", hidden=HIDDEN)


def toolbox_for(seed, **options):
    return pnn.make_toolbox(PROBLEM, GENOTYPE, seed=seed, **options)


def descended(trial, *, epochs, evolve_first):
    toolbox = toolbox_for(trial.seed, **METHODS["GA, real"])
    individual = trial.evolve(toolbox).individual if evolve_first else toolbox.individual()
    individual = toolbox.clone(individual)
    toolbox.context.descend(individual, epochs)
    return toolbox.express(individual)


def run(lab):
    descent = partial(descended, epochs=lab.size(3000, 30))
    methods = {label: {"genotype": GENOTYPE, **options} for label, options in METHODS.items()} | {
        "backpropagation alone": partial(descent, evolve_first=False),
        "GA (real), then backpropagation": partial(descent, evolve_first=True),
        "the default preset": {"genotype": GENOTYPE, "generations": lab.size(100, 3)},
    }
    problems = {"sin(3·x1) + x2²": PROBLEM}
    study = lab.compare("weights", methods, problems, seeds=8, evaluations=lab.size(5000, 150))
    errors = study.runs.groupby("method", sort=False)["error"]
    spread = errors.agg(["median", "min", "max"]).assign(seconds=list(study.summary()["seconds"]))
    header = ["method", "median RMSE", "best", "worst", "CPU seconds"]
    lab.table("weights", "The weights of 4 hidden nodes", header, spread.itertuples())
    with lab.figure("weights", 7.5, 4.6) as figure:
        draw(errors, figure.subplots())
    errors = np.median([permutation_problem(seed) for seed in lab.seeds(5)], axis=0)
    labels = ["a parent", "a child, nodes in the same order", "a child, nodes in another order"]
    header = ["network", "median RMSE"]
    lab.table("permutation", "Crossing two equivalent networks", header, zip(labels, errors))


def draw(errors, ax):
    for row, (_, own) in enumerate(errors):
        ax.plot(own, [row] * len(own), "|", color="0.55", markersize=9)
        ax.plot(own.median(), row, "o", color="C0")
    ax.set(xscale="log", xlabel="RMSE: the median, and a mark for each seed")
    ax.set_title("Four hidden nodes for sin(3·x1) + x2²")
    ax.set_yticks(range(len(errors)), [label for label, _ in errors])
    ax.set_xticks(ticks := [0.01, 0.02, 0.05, 0.1, 0.2, 0.5], map(str, ticks))
    ax.minorticks_off()
    ax.invert_yaxis()
    ax.grid(alpha=0.25)


def permutation_problem(seed):
    """Return the error of a trained network, and of its children with near copies of itself."""
    toolbox = toolbox_for(seed, mate=pnn.use("one_point", rate=1))
    parent, rng = toolbox.individual(), np.random.default_rng(seed)
    toolbox.context.train(parent, 50)
    weights = toolbox.express(parent).weights
    into = weights[: -HIDDEN - 1].reshape(HIDDEN, -1)  # a row for each hidden node
    bias, out = weights[-HIDDEN - 1], weights[-HIDDEN:]  # the output's own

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
