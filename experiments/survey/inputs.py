"""Choosing among informative inputs, copies of them, and noise."""

import numpy as np

import pnn_deap as pnn

INFORMATIVE, COPIES, NOISE = 4, 3, 8


def problem(seed, rows):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (rows, INFORMATIVE))
    y = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + 0.5 * X[:, 3] + rng.normal(0, 0.1, rows)
    return pnn.Regression(np.hstack([X, 2 * X[:, :COPIES] + 1, rng.random((rows, NOISE))]), y)


def run(study):
    rows = []
    for preset in ("hybrid", "paper"):

        def solve(seed, preset=preset):
            genotype = pnn.use("inputs", steps=study.size(None, 3))
            toolbox = pnn.make_toolbox(problem(seed, 300), genotype, preset=preset, seed=seed)
            network = pnn.evolve(toolbox, generations=study.size(None, 1)).network
            useful = [i % INFORMATIVE for i in network.used_inputs if i < INFORMATIVE + COPIES]
            noise = len(network.used_inputs) - len(useful)
            error = problem(1000 + seed, 1000).error(network)
            return (len(set(useful)), len(useful) - len(set(useful)), noise, error), network

        counts, networks = zip(*study.seeds(solve, 5))
        rows.append([preset, *np.mean(counts, axis=0)])
        if preset == "hybrid":
            study.wirings(
                "inputs", {"x5 to x7 are copies of x1 to x3; x8 on are noise": networks[0]}
            )
    header = ["preset", "informative kept, of 4", "copies, of 3", "noise, of 8", "test RMSE"]
    study.table("inputs", "Input selection", header, rows)
