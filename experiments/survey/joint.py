"""The survey's two experiments on architecture and weights together, and harder cases of both."""

import time

import numpy as np

import pnn_deap as pnn
from experiments.survey.study import tally
from experiments.survey.tasks import Detector, Parity


def run(study):
    rows, drawn = [], {}
    slides = [
        (task, preset, 5) for task in (Parity(3), Detector("110")) for preset in ("paper", "ep")
    ]
    harder = [
        Parity(3),
        Detector("110"),
        *map(Detector, study.size(("101", "0110", "1001", "1111"), ())),
    ]
    for task, preset, seeds in slides + [(task, "hybrid", 20) for task in harder]:

        def solve(seed, task=task, preset=preset):
            started = time.process_time()
            toolbox = pnn.make_toolbox(task.problem, "joint", preset=preset, seed=seed)
            network = pnn.evolve(toolbox, generations=study.size(200, 2)).network
            return time.process_time() - started, task.passes(network, seed), network

        seconds, passed, networks = zip(*study.seeds(solve, seeds))
        sizes = np.median([(each.n_hidden, each.n_connections) for each in networks], axis=0)
        rows.append([task.name, preset, tally(passed), *sizes, np.median(seconds)])
        if task in harder[:2]:
            drawn[task.name] = networks[0]
    header = ["task", "preset", "solved", "hidden nodes", "connections", "CPU seconds"]
    study.table(
        "joint", "Architecture and weights together", header, sorted(rows, key=lambda r: r[0])
    )
    study.wirings("joint", drawn)
