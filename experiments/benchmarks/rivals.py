"""The overview's peers. Each returns a Measure, and runs once however many rows it stands in."""

import os
import time
from functools import cache

import numpy as np
import pygad

from experiments.benchmarks.generated import table
from experiments.benchmarks.harness import on_best_threads, reference_mlp, rmse
from experiments.benchmarks.rows import measure
from experiments.survey.neat_rival import evolve_neat


@cache
def mlp_fit(shape, width, iterations, quick, classify=False):
    data, model = table(*shape), reference_mlp(width=width, iterations=3, classify=classify)
    y = data.y > 0 if classify else data.y
    with on_best_threads(lambda: model.fit(data.X, y)):
        model.set_params(max_iter=3 if quick else iterations)
        cost, _ = measure(lambda: model.fit(data.X, y), quick)
    return cost._replace(note=quality(model, data, classify))


def quality(model, data, classify):
    if classify:
        return f"accuracy {model.score(data.X_test, data.y_test > 0):.1%}"
    return data.error_of(model.predict)


@cache
def operon_fit(shape, quick):
    """Symbolic regression with tuned constants, on a twentieth of its default evaluations."""
    from pyoperon.sklearn import SymbolicRegressor

    data = table(*shape)
    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,exp,tanh,constant,variable",
        population_size=10 if quick else 200,
        max_evaluations=100 if quick else 50_000,
        optimizer_iterations=3,
        n_threads=os.cpu_count(),
        random_state=0,
    )
    cost, _ = measure(lambda: model.fit(data.X, data.y), quick)
    return cost._replace(note=data.error_of(model.predict))


@cache
def pygad_network(shape, generations, quick, width=4):
    """The weights of an MLP as wide as our `weights` genotype, with a NumPy forward pass."""
    data, inputs, count = table(*shape), shape[1], 0

    def predict(genes, X):
        first, rest = genes[: inputs * width].reshape(inputs, width), genes[inputs * width :]
        return np.tanh(X @ first + rest[:width]) @ rest[width:-1] + rest[-1]

    def fitness(_, genes, __):
        nonlocal count
        count += 1
        return -rmse(predict(genes, data.X), data.y)

    def run():
        nonlocal count
        count = 0
        search = pygad.GA(
            num_generations=generations,
            num_parents_mating=10,
            sol_per_pop=50,
            num_genes=(inputs + 2) * width + 1,
            init_range_low=-1,
            init_range_high=1,
            fitness_func=fitness,
            random_seed=0,
            suppress_warnings=True,
        )
        search.run()
        return search.best_solution(search.last_generation_fitness)[0]

    cost, best = measure(run, quick)
    note = data.error_of(lambda X: predict(best, X))
    return cost._replace(seconds=cost.seconds / count, note=note)


@cache
def neat_network(shape, quick):
    """A second of neat-python. Its output is a sigmoid, so that is stretched to the target."""
    data, judged = table(*shape), []
    until = time.perf_counter() + (0 if quick else 1)

    def predict(network, X):
        return data.y.min() + np.ptp(data.y) * network.predict(X)

    def judge(network):
        judged.append((rmse(predict(network, data.X), data.y), network))
        return judged[-1][0], False

    def run():
        evolve_neat(judge, shape[1], False, 0, lambda: time.perf_counter() > until)

    cost, _ = measure(run, quick=True)
    _, best = min(judged, key=lambda pair: pair[0])
    note = data.error_of(lambda X: predict(best, X))
    return cost._replace(seconds=cost.seconds / len(judged), note=note)
