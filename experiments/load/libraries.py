"""Rivals that today's libraries offer: boosted trees, and a multilayer perceptron."""

import warnings

import lightgbm
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPRegressor

from experiments.load.task import Fitted, Inputs, rows, with_clock


def boosted_trees(inputs: Inputs, quick: bool = False) -> Fitted:
    """LightGBM, with the number of trees chosen on the held-out weeks. Weights are leaves."""
    X, goal, _, n = with_clock(inputs)
    y, held = goal[:n] / goal[:n].std(), inputs.held_out
    settings = {"objective": "huber", "alpha": 0.3, "learning_rate": 0.2 if quick else 0.05}
    settings |= {"feature_fraction": 0.5, "metric": "l1", "num_threads": 1, "verbose": -1}
    trial = lightgbm.train(
        settings,
        lightgbm.Dataset(rows(X[:n][~held]), rows(y[~held])),
        100 if quick else 2000,
        valid_sets=[lightgbm.Dataset(rows(X[:n][held]), rows(y[held]))],
        callbacks=[lightgbm.early_stopping(100, verbose=False)],
    )
    model = lightgbm.train(settings, lightgbm.Dataset(rows(X[:n]), rows(y)), trial.best_iteration)
    leaves = sum(tree["num_leaves"] for tree in model.dump_model()["tree_info"])
    forecast = model.predict(rows(X), num_threads=1).reshape(goal.shape)
    return Fitted(goal[:n].std() * forecast, None, leaves)


def mlp_grid_search(inputs: Inputs, quick: bool = False) -> Fitted:
    """scikit-learn's MLP: two sizes and three penalties, on three folds."""
    X, goal, _, n = with_clock(inputs)
    grid = {"hidden_layer_sizes": [(16,), (32,)], "alpha": [0.03, 0.1, 0.3]}
    if quick:
        grid = {"hidden_layer_sizes": [(16,)], "alpha": [0.1], "learning_rate_init": [0.01]}
    network = MLPRegressor(max_iter=40 if quick else 200, random_state=0)
    search = GridSearchCV(network, grid, cv=3, scoring="neg_mean_absolute_error")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        best = search.fit(rows(X[:n]), rows(goal[:n]) / goal[:n].std()).best_estimator_
    weights = sum(array.size for array in best.coefs_ + best.intercepts_)
    forecast = goal[:n].std() * best.predict(rows(X)).reshape(goal.shape)
    return Fitted(forecast, best.hidden_layer_sizes[0], weights)
