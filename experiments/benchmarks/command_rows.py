"""The overview's rows for the command line, from a process's start to its exit."""

import json
import os
import pickle
from functools import cache, partial

import pandas as pd

import pnn_deap as pnn
from experiments.benchmarks.generated import label, shapes, table
from experiments.benchmarks.harness import reference_mlp, run_python
from experiments.benchmarks.paper_speed import f1_rows
from experiments.benchmarks.rows import Measure, Row

FIT_SCRIPT = """
import sys
import numpy as np
from sklearn.neural_network import MLPRegressor
rows = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
X, y = rows[:, :-1], rows[:, -1]
mlp = MLPRegressor(hidden_layer_sizes=(32,), activation="tanh", solver="lbfgs", random_state=0)
mlp.set_params(max_iter=int(sys.argv[2])).fit(X, y)
print(np.mean((mlp.predict(X) - y) ** 2) ** 0.5)
"""
PREDICT_SCRIPT = """
import pickle, sys
import numpy as np
rows = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
with open(sys.argv[2], "rb") as file:
    np.savetxt(sys.stdout, pickle.load(file).predict(rows[:, :-1]))
"""


def command_rows(quick, folder):
    short, out = ["--generations", 1] if quick else [], folder / "run"

    def python(*arguments, repeats=1, **environment):
        """Return the quickest run, and its output."""
        runs = [run_python(*arguments, **environment) for _ in range(1 if quick else repeats)]
        seconds, megabytes, output = min(runs)
        return Measure(seconds, megabytes), output

    def cost(*arguments, repeats=1):
        return python(*arguments, repeats=repeats)[0]

    @cache
    def csv(shape=None):
        X, y = table(*shape)[:2] if shape else f1_rows(30)
        path = folder / f"{len(X)}.csv"
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(path, index=False)
        return path

    def search(*arguments, repeats=1):
        options = "--seed", 0, "--out", out, "--overwrite", *short
        measured = cost("-m", "pnn_deap", *arguments, *options, repeats=repeats)
        error = json.loads((out / "summary.json").read_text())["error"]
        return measured._replace(note=f"training RMSE {error:.3g}")

    def fit(shape):
        return search("fit", csv(shape), "--target", "y")

    def fit_script(shape, iterations):
        arguments = "-c", FIT_SCRIPT, csv(shape), 3 if quick else iterations
        threads = ["1"] if quick else ["1", str(os.cpu_count())]
        measured, error = min(python(*arguments, OMP_NUM_THREADS=count) for count in threads)
        return measured._replace(note=f"training RMSE {float(error):.3g}")

    @cache
    def models(shape):
        """Return the files of our network, and of an MLP as wide."""
        X, y, *_ = table(*shape)
        names = [f"x{i}" for i in range(shape[1])]
        problem = pnn.Regression(X, y, input_names=names)
        network = pnn.evolve(pnn.make_toolbox(problem, seed=0), generations=1).network
        ours, theirs = folder / f"{len(X)}.json", folder / f"{len(X)}.pickle"
        pnn.save(network, ours)
        mlp = reference_mlp(width=max(network.n_hidden, 1), iterations=2).fit(X, y)
        theirs.write_bytes(pickle.dumps(mlp))
        return ours, theirs

    def predict(shape):
        return cost("-m", "pnn_deap", "predict", models(shape)[0], csv(shape))

    def predict_script(shape):
        return cost("-c", PREDICT_SCRIPT, csv(shape), models(shape)[1])

    def export(shape):
        options = "--out", folder / "exported.c", "--overwrite"
        return cost("-m", "pnn_deap", "export", models(shape)[0], *options)

    numpy = {'`python -c "import numpy"`': partial(cost, "-c", "import numpy", repeats=5)}
    yield Row("command: `--help`", partial(cost, "-m", "pnn_deap", "--help", repeats=5), numpy)
    yield Row(
        "command: `run f1`",
        partial(search, "run", "f1", repeats=2),
        {"32-unit MLP script": partial(fit_script, None, 2000)},
    )
    for shape in shapes(quick):
        yield Row(
            f"command: `fit`, {label(shape)}",
            partial(fit, shape),
            {"32-unit MLP script": partial(fit_script, shape, 500)},
        )
        yield Row(
            f"command: `predict`, {label(shape)}",
            partial(predict, shape),
            {"MLP script": partial(predict_script, shape)},
        )
    small = shapes(quick)[0]
    yield Row(
        "command: `export`",
        partial(export, small),
        {'`python -c "import onnx"`': partial(cost, "-c", "import onnx")},
    )
