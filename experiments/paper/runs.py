"""One seed of each method, and what is concluded from many."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import binomtest

import pnn_deap as pnn
from experiments.paper.growing_ebp import grow


@dataclass
class Run:
    seed: int
    network: Any
    error: float
    reached: bool
    seconds: float  # of CPU time
    curve: Any = None  # a row a generation: the elite's RMSE, its nodes, and the mean nodes

    @property
    def nodes(self):
        return self.network.n_hidden


def evolution(problem, seed, **stops):
    started = time.process_time()
    result = pnn.evolve(pnn.make_toolbox(problem, preset="paper", seed=seed), **stops)
    seconds = time.process_time() - started
    curve = np.transpose(result.logbook.select("error", "n_hidden", "nodes"))
    return Run(seed, result.network, result.error, result.stop_reason == "target", seconds, curve)


def growing_ebp(problem, seed):
    started = time.process_time()
    network = grow(problem, seed)
    error = problem.error(network)
    return Run(seed, network, error, error < problem.paper_target, time.process_time() - started)


def chosen(runs, nodes):
    """Return the run to show for a paper's network of this many nodes, and why."""
    hits = [run for run in runs if run.reached and run.nodes == nodes]
    if hits:
        return hits[0], f"the first seed to reach the stop with {nodes} nodes"
    nearest = min(runs, key=lambda run: (abs(run.nodes - nodes), run.error))
    return nearest, f"none reached the stop with {nodes} nodes; the best of the nearest size"


def rate(outcomes):
    """Return the count of successes, with Wilson's 95% interval for their share."""
    hits, total = sum(outcomes), len(outcomes)
    low, high = binomtest(hits, total).proportion_ci(method="wilson")
    return f"{hits} of {total} ({low:.0%} to {high:.0%})"
