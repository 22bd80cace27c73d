"""One seed of each method, and what is concluded from many."""

import time
from dataclasses import dataclass, replace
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
    capped: bool = False  # whether it was held to the paper's number of nodes

    @property
    def label(self):
        return f"seed {self.seed}" + ", capped" * self.capped

    @property
    def nodes(self):
        return self.network.n_hidden


def evolution(problem, seed, *, generations=None, **settings):
    started = time.process_time()
    toolbox = pnn.make_toolbox(problem, pnn.use("pnn", **settings), preset="paper", seed=seed)
    result = pnn.evolve(toolbox, generations=generations)
    seconds = time.process_time() - started
    curve = np.transpose(result.logbook.select("error", "n_hidden", "nodes"))
    return Run(seed, result.network, result.error, result.stop_reason == "target", seconds, curve)


def growing_ebp(problem, seed):
    started = time.process_time()
    network = grow(problem, seed)
    error = problem.error(network)
    return Run(seed, network, error, error < problem.paper_target, time.process_time() - started)


def chosen(runs, nodes, rerun):
    """Return the run to show for a paper's network of this many nodes, and why.

    If none of `runs` found one, `rerun(seed, max_nodes=nodes)` tries their seeds under a cap.
    """
    capped = (replace(rerun(run.seed, max_nodes=nodes), capped=True) for run in runs)
    for candidates, how in (
        (runs, f"with {nodes} nodes"),
        (capped, f"under a cap of {nodes} nodes"),
    ):
        for run in candidates:
            if run.reached and run.nodes == nodes:
                return run, f"the first seed to reach the stop {how}"
    nearest = min(runs, key=lambda run: (abs(run.nodes - nodes), run.error))
    return nearest, f"none reached the stop with {nodes} nodes; the best of the nearest size"


def rate(outcomes):
    """Return the count of successes, with Wilson's 95% interval for their share."""
    hits, total = sum(outcomes), len(outcomes)
    low, high = binomtest(hits, total).proportion_ci(method="wilson")
    return f"{hits} of {total} ({low:.0%} to {high:.0%})"
