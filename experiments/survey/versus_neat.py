"""`joint` at its defaults beside neat-python, with the same CPU time for each run."""

import math
import time
from functools import partial

import numpy as np

import pnn_deap as pnn
from experiments.survey.study import tally
from experiments.survey.tasks import CartPole, Detector, Parity


def ours(task, seed, out_of_time):
    toolbox = pnn.make_toolbox(task.problem, "joint", seed=seed)
    result = pnn.evolve(toolbox, callbacks=lambda _: out_of_time())
    return result.network if result.stop_reason == "target" else None


def theirs(task, seed, out_of_time):
    from experiments.survey.neat_rival import evolve_neat

    return evolve_neat(task.judge, task.problem.n_inputs, task.problem.feedback, seed, out_of_time)


def attempt(method, task, budget, seed):
    """Return (seconds, hidden nodes, connections, steps from fresh starts), or None on failure."""
    started = time.process_time()
    network = method(task, seed, lambda: time.process_time() - started > budget)
    seconds = time.process_time() - started
    if network is None or seconds > budget or not task.passes(network, seed):
        return None
    fresh = task.fresh_steps(network) if isinstance(task, CartPole) else math.nan
    return seconds, network.n_hidden, network.n_connections, fresh


def run(study, budget):
    budget, rows = study.size(budget, 0.2), []
    for task in Parity(2), Parity(3), Parity(5), Detector("110"), CartPole(True), CartPole(False):
        for label, method in {"joint": ours, "neat-python": theirs}.items():
            method(task, 0, lambda: True)  # imports and compilation are not timed
            runs = study.seeds(partial(attempt, method, task, budget), 20)
            median = np.median([each[0] if each else math.inf for each in runs])
            solved = [each[1:] for each in runs if each]
            means = np.mean(solved, axis=0) if solved else [math.nan] * 3
            seconds = median if median < math.inf else f"over {budget:g}"
            rest = ["" if math.isnan(mean) else mean for mean in means]
            rows.append([task.name, label, tally(runs), seconds, *rest])
    header = ["task", "method", "solved", "median CPU seconds", "hidden nodes", "connections"]
    title = f"Beside neat-python, {budget:g} CPU seconds a run"
    study.table("neat", title, [*header, "steps from fresh starts"], rows)
