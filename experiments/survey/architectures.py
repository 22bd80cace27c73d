"""Evolving architectures: as a matrix, as layer sizes, and by a grammar."""

from functools import partial

import numpy as np
from sklearn.datasets import load_breast_cancer, load_diabetes

import pnn_deap as pnn
from experiments.command import tally, winners


def connections(study, row):
    return np.median([each.n_connections for each in winners(study, row.problem, row.method)])


def direct(lab):
    shared = {"genotype": pnn.use("direct", hidden=3), "generations": lab.size(20, 0)}
    methods = {preset: shared | {"preset": preset} for preset in ("paper", "hybrid")}
    study = lab.compare(
        "direct", methods, {"feed-forward": "xor", "feedback": "delayed_xor"}, seeds=10
    )
    rows = []
    for row in study.summary().itertuples():
        sizes = row.n_hidden, connections(study, row)
        rows.append([row.problem, row.method, f"{row.solved} of {row.runs}", *sizes])
    lab.table("direct", "XOR", ["form", "preset", "solved", "hidden nodes", "connections"], rows)
    drawn = {f"XOR, {form}": study.network(form, "hybrid", 0) for form in study.problems}
    lab.wirings("direct", drawn)


def one_architecture(trial, *, trainer):
    toolbox = pnn.make_toolbox(trial.problem, pnn.use("direct", hidden=2, trainer=trainer), seed=0)
    individual = toolbox.individual()
    individual[:] = [(1, 1, 0, 0, 0), (1, 1, 0, 0, 0), (0, 0, 1, 1, 0)]  # a 2-2-1 network
    individual.shared = (trial.seed,)  # the seed of its first weights
    return toolbox.express(individual)


def noise(lab):
    trainers = ("backpropagation", "levenberg_marquardt")
    methods = {trainer: partial(one_architecture, trainer=trainer) for trainer in trainers}
    study = lab.compare("noise", methods, ["xor"], seeds=100)
    rows = [
        [trainer, *runs["error"].agg(["min", "median", "max"]), tally(runs["solved"])]
        for trainer, runs in study.runs.groupby("method")
    ]
    header = ["trainer", "lowest log loss", "median", "highest", "solved"]
    lab.table("noise", "One architecture, trained from many starts", header, rows)


def evolved_layers(trial, *, genotype, generations):
    toolbox = pnn.make_toolbox(trial.problem, genotype, seed=trial.seed)
    winner = trial.evolve(toolbox, generations=generations).individual
    trial.note(layers=str(toolbox.context.sizes(winner)))


def fixed_layers(trial, *, genotype, sizes):
    toolbox = pnn.make_toolbox(trial.problem, genotype, seed=trial.seed)
    individual = toolbox.individual()
    individual[:] = [toolbox.context.node([size]) for size in sizes]
    return toolbox.express(individual)


def layers(lab):
    genotype = pnn.use("layers", steps=lab.size(30, 2))
    methods = {"evolved": partial(evolved_layers, genotype=genotype, generations=lab.size(None, 1))}
    for sizes in ([8], [8, 8]):
        methods[f"with {sizes}"] = partial(fixed_layers, genotype=genotype, sizes=sizes)
    problems = {
        "diabetes (RMSE)": pnn.Regression(*load_diabetes(return_X_y=True)),
        "breast cancer (log loss)": pnn.Classification(*load_breast_cancer(return_X_y=True)),
    }
    study = lab.compare("layers", methods, problems, seeds=5, held_out=0.25)
    rows = [
        [name, " ".join(runs["layers"].dropna()), *np.median(study.values(name, "test_error"), 1)]
        for name, runs in study.runs.groupby("problem", sort=False)
    ]
    header = ["data", "evolved layers", "test error", "with [8]", "with [8, 8]"]
    lab.table("layers", "Layers for real data", header, rows)


def encoded(trial, *, name, generations):
    genotype = pnn.use(name, hidden=2 * trial.problem.n_inputs)
    toolbox = pnn.make_toolbox(trial.problem, genotype, seed=trial.seed)
    result = trial.evolve(toolbox, generations=generations)
    bits_in_a_gene = 4 if name == "grammar" else 1
    bits = bits_in_a_gene * sum(map(len, result.individual))
    trial.note(bits=bits, connections=result.network.n_connections)


def grammar(lab):
    names = ("direct", "grammar")
    methods = {name: partial(encoded, name=name, generations=lab.size(10, 1)) for name in names}
    problems = {bits: pnn.use("parity", bits=bits) for bits in lab.size((3, 5, 7, 8), (3,))}
    study = lab.compare("grammar", methods, problems, seeds=5)
    rows = [
        [*place, runs["bits"].iloc[0], tally(runs["solved"]), runs["connections"].median()]
        for place, runs in study.runs.groupby(["problem", "method"], sort=False)
    ]
    header = ["parity", "genotype", "bits in a chromosome", "solved", "connections"]
    lab.table("grammar", "A matrix against a grammar, in 10 generations", header, rows)
