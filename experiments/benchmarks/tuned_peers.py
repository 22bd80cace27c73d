"""Our estimators against a tuned MLP, a linear model and gradient boosting, on held-out rows."""

import json
from pathlib import Path
from statistics import fmean, geometric_mean, median

import joblib
import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import accuracy_score, log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pnn_deap as pnn
from experiments.benchmarks.data_sets import load_sets, split
from experiments.benchmarks.harness import (
    duration,
    figure,
    machine,
    print_header,
    print_row,
    rmse,
    timed,
    times,
)

OURS, MLP, BOOSTING = "pnn-deap", "tuned MLP", "boosting"
GRID = {"hidden_layer_sizes": [(4,), (8,), (16,), (32,)], "alpha": [0.01, 0.3, 3]}


def models(kind, seed, quick):
    short = {"generations": 1} if quick else {}
    rounds = {"max_iter": 5} if quick else {}

    def tuned(network):
        mlp = network(activation="tanh", solver="lbfgs", max_iter=500, random_state=seed)
        search = GridSearchCV(mlp.set_params(**rounds), GRID, cv=3, n_jobs=1 if quick else 2)
        return make_pipeline(StandardScaler(), search)

    if kind == "regression":
        return {
            OURS: pnn.PNNRegressor(random_state=seed, **short),
            MLP: TransformedTargetRegressor(tuned(MLPRegressor), transformer=StandardScaler()),
            "ridge": make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 13))),
            BOOSTING: HistGradientBoostingRegressor(random_state=seed, **rounds),
        }
    penalties = {"C": np.logspace(-3, 3, 7)}
    logistic = GridSearchCV(
        LogisticRegression(max_iter=1000), penalties, cv=3, scoring="neg_log_loss"
    )
    return {
        OURS: pnn.PNNClassifier(random_state=seed, **short),
        MLP: tuned(MLPClassifier),
        "logistic": make_pipeline(StandardScaler(), logistic),
        BOOSTING: HistGradientBoostingClassifier(random_state=seed, **rounds),
    }


def assess(kind, name, X, y, seeds, quick):
    """Return one model's figures, averaged over the splits."""
    runs = []
    for seed in seeds:
        train, test, y_train, y_test = split(kind, X, y, seed)
        seconds, model = timed(models(kind, seed, quick)[name].fit, train, y_train)
        run = {"seconds": seconds}
        if kind == "regression":
            run["error"] = rmse(model.predict(test), y_test)
        else:
            run["error"] = log_loss(y_test, model.predict_proba(test), labels=model.classes_)
            run["accuracy"] = accuracy_score(y_test, model.predict(test))
        if name == OURS:
            run |= {"parameters": model.network_.n_parameters, "nodes": model.network_.n_hidden}
        elif name == MLP:
            best = getattr(model, "regressor_", model)[-1].best_estimator_
            run["parameters"] = sum(array.size for array in best.coefs_ + best.intercepts_)
        runs.append(run)
    return {key: fmean(run[key] for run in runs) for key in runs[0]}


class SavedPeers:
    """The peers' figures in a JSON file, by the content of each data set."""

    def __init__(self, path):
        self.path = path and Path(path)
        self.entries = json.loads(self.path.read_text()) if path and self.path.exists() else {}

    def add(self, key, figures):
        self.entries[key] = {"machine": machine(), "figures": figures}
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_text(json.dumps(self.entries, indent=1))


def compare(kind, args):
    sets, saved = load_sets(kind, args.data, args.quick), SavedPeers(args.peers)
    seeds, names = range(1 if args.quick else 3), list(models(kind, 0, args.quick))
    ((X, y),) = load_sets(kind, None, quick=True).values()
    for name in names:  # starts joblib's workers and loads our kernels
        assess(kind, name, X, y, [0], args.quick)
    measure = "RMSE" if kind == "regression" else "log loss (accuracy)"
    print_header(
        f"{kind.capitalize()}: test {measure}, mean of {len(seeds)} splits",
        *("Set", "Rows × inputs", *names, "Error / MLP's", "Our time", "MLP's time"),
        *("Our nodes", "Our parameters", "MLP's parameters"),
    )
    results, reused = [], {}
    for label, (X, y) in sets.items():
        key = f"{kind}/{label}/{joblib.hash((X.tolist(), y.tolist(), args.quick))}"
        if key in saved.entries:
            reused[label] = saved.entries[key]["machine"]
        else:
            saved.add(key, {n: assess(kind, n, X, y, seeds, args.quick) for n in names[1:]})
        ours = assess(kind, OURS, X, y, seeds, args.quick)
        results.append({OURS: ours} | saved.entries[key]["figures"])
        mlp = results[-1][MLP]
        print_row(
            label,
            f"{len(X):,} × {X.shape[1]}",
            *(_score(results[-1][name]) for name in names),
            times(ours["error"] / mlp["error"]),
            *(duration(each["seconds"]) for each in (ours, mlp)),
            *map(figure, (ours["nodes"], ours["parameters"], mlp["parameters"])),
        )
    summarise(kind, results)
    if reused:
        print(
            f"\nThe peers' figures for {', '.join(reused)} were reused from {saved.path.name}, so "
            f"they were not timed in the same run. Measured on: {' '.join({*reused.values()})}"
        )


def summarise(kind, results):
    def column(name, key):
        return np.array([result[name][key] for result in results])

    extra = ["Mean log loss", "Mean accuracy"] if kind == "classification" else []
    print_header(
        f"{kind.capitalize()}: against the tuned MLP",
        *("Model", "Error (geometric mean)", "Worst set", "Total time", "Time / MLP's", *extra),
    )
    for name in results[0]:
        ratios = column(name, "error") / column(MLP, "error")
        seconds = column(name, "seconds").sum()
        cells = [times(geometric_mean(ratios)), times(ratios.max()), duration(seconds)]
        cells.append(times(seconds / column(MLP, "seconds").sum()))
        if extra:
            cells += figure(column(name, "error").mean()), f"{column(name, 'accuracy').mean():.2%}"
        print_row(name, *cells)
    ours, theirs = column(OURS, "parameters"), column(MLP, "parameters")
    print(
        f"\nOur parameters over the MLP's: the median ratio is {times(median(ours / theirs))}, and "
        f"the ratio of the medians is {times(median(ours) / median(theirs))} "
        f"({figure(median(ours))} to {figure(median(theirs))}). Times are for one split."
    )


def _score(figures):
    accuracy = f" ({figures['accuracy']:.1%})" if "accuracy" in figures else ""
    return f"{figures['error']:.4g}{accuracy}"
