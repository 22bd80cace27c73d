"""The mixture of sigmoid and Gaussian nodes that f1 and f2 call for, beside the PNN."""

import numpy as np

import pnn_deap as pnn

METHODS = {
    "10 nodes (paper)": ("transfer", "paper"),
    "growing and shrinking": ("transfer", "growing"),
    "default": ("transfer", "hybrid"),
    "PNN, default": ("pnn", "hybrid"),
}


def run(study):
    rows, drawn = [], {}
    for problem in ("f1", "f2"):
        for label, (genotype, preset) in METHODS.items():

            def solve(seed, problem=problem, genotype=genotype, preset=preset):
                toolbox = pnn.make_toolbox(problem, genotype, preset=preset, seed=seed)
                result = pnn.evolve(toolbox, target=0.02, generations=study.size(None, 1))
                return result.error, result.network

            errors, networks = zip(*study.seeds(solve, 3))
            nodes, share = [network.n_hidden for network in networks], ""
            if genotype == "transfer":
                gaussian = sum(network.transfers.count("gaussian") for network in networks)
                share, drawn[problem] = f"{gaussian / sum(nodes):.0%}", networks[0]
            rows.append([problem, label, np.median(errors), np.median(nodes), share])
    header = ["function", "method", "RMSE", "hidden nodes", "Gaussian"]
    study.table("transfer", "Transfer functions, stopping at RMSE 0.02", header, rows)
    study.wirings("transfer", drawn)
