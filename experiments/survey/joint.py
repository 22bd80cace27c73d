"""The survey's two experiments on architecture and weights together, and harder cases of both."""

import time

import numpy as np

import pnn_deap as pnn
from experiments.survey.study import tally
from experiments.survey.tasks import Detector, Parity


def run(study):
    parity, detector = Parity(3), Detector("110")
    others = map(Detector, study.size(("101", "0110", "1001", "1111"), ()))
    cases = [
        *((task, preset, {}, 3) for task in (parity, detector) for preset in ("paper", "ep")),
        (parity, "hybrid", {"costs": (45, 30, 15)}, 10),
        (detector, "hybrid", {"costs": (10**4, 10**3, 1)}, 10),
        *((task, "hybrid", {}, 20) for task in (parity, detector, *others)),
    ]
    rows, drawn = [], {}
    for task, preset, settings, seeds in cases:

        def solve(seed, task=task, preset=preset, settings=settings):
            started, genotype = time.process_time(), pnn.use("joint", **settings)
            toolbox = pnn.make_toolbox(task.problem, genotype, preset=preset, seed=seed)
            network = pnn.evolve(toolbox, generations=study.size(100, 1)).network
            return time.process_time() - started, task.passes(network, seed), network

        seconds, passed, networks = zip(*study.seeds(solve, seeds))
        sizes = np.median([(each.n_hidden, each.n_connections) for each in networks], axis=0)
        fitness = "λ, ρ, δ" if settings or preset != "hybrid" else "default"
        rows.append([task.name, preset, fitness, tally(passed), *sizes, np.median(seconds)])
        if task in (parity, detector):
            drawn[task.name] = networks[0]
    header = ["task", "preset", "fitness", "solved", "hidden nodes", "connections", "CPU seconds"]
    study.table("joint", "Architecture and weights together", header, rows)
    study.wirings("joint", drawn)
