"""The methods of the table, and the row of errors that each one earns."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import pnn_deap as pnn
from experiments.load import libraries, networks, statistical
from experiments.load.contributions import stages
from experiments.load.task import Fitted, Inputs, Task, hourly
from pnn_deap.files.tables import read_table

OURS = "Forecaster (our default)"
Rival = Callable[[Inputs, bool], Fitted]
# Each of the survey's rows, with its errors on Málaga in 1992 and 1993.
SURVEY: dict[str, tuple[Rival | None, float, float]] = {
    "Elman": (networks.elman, 3.6191, 2.8758),
    "ARIMAX": (statistical.arimax, 3.6081, 2.8815),
    "Genetic feedback": (networks.genetic_feedback, 3.6724, 2.8986),
    "ARMAX": (statistical.armax, 3.6520, 2.9071),
    "Levenberg–Marquardt MLP": (networks.perceptron, 3.4077, 2.9354),
    "Genetic feed-forward": (networks.genetic, 3.4106, 2.9360),
    "HTA-global": (None, 3.3718, 2.9412),
    "Radial basis network": (networks.radial_basis, 4.0352, 2.9595),
    "ARX": (statistical.arx, 3.7456, 2.9718),
    "HTA-local": (None, 3.3016, 2.9728),
    "Cascade-correlation": (networks.cascade_correlation, 3.3214, 2.9776),
    "Optimal brain surgeon": (networks.brain_surgeon, 3.3498, 2.9815),
    "Optimal brain damage": (networks.brain_damage, 3.3818, 2.9979),
}
ADDED = {"LightGBM": libraries.boosted_trees, "MLP grid search": libraries.mlp_grid_search}
# These show how much of our result is due to the inputs that the forecaster builds.
ON_OUR_TERMS = {
    "ARX on our terms": statistical.arx,
    "ARX on our terms, refitted monthly": statistical.monthly_arx,
    "LightGBM on our terms": libraries.boosted_trees,
}


def _ours(task: Task, quick: bool, fitted: list[pnn.Forecaster]) -> Fitted:
    forecaster = pnn.Forecaster(random_state=0)
    fitted.append(forecaster.fit(task.training, generations=3 if quick else None))
    return _backtested(forecaster, task)


def _backtested(forecaster: pnn.Forecaster, task: Task) -> Fitted:
    """A forecaster refuses to backtest its fitted rows, so it has no training error."""
    load = forecaster.backtest(task.frame, task.frame.index[24 * task.train_days])
    return Fitted(
        task.by_day(load.reindex(task.frame.index)), forecaster.n_hidden, forecaster.n_parameters
    )


def published(task: Task, label: str, path: str) -> dict[str, Any]:
    """Score someone else's forecasts, from a table with the columns time and forecast."""
    forecast = hourly(read_table(path), "time", "forecast")["load"].reindex(task.frame.index)
    return {
        "method": label,
        "test_error": task.errors(task.by_day(forecast))[1],
        "note": "published",
    }


def _naive(task: Task, quick: bool) -> Fitted:
    return Fitted(task.layout.scale.back(task.by_day(task.series.filled, 7)), None, 0)


def _rival(rival: Rival, inputs: Inputs, task: Task, quick: bool) -> Fitted:
    fitted = rival(inputs, quick)
    return fitted._replace(forecast=task.layout.scale.back(inputs.base + fitted.forecast))


def compare(task: Task, quick: bool, only: Sequence[str] = ()) -> Iterator[dict[str, Any]]:
    """Yield a row for each method, or for those whose names hold one of the words in `only`."""
    rivals = {name: row[0] for name, row in SURVEY.items() if row[0]} | ADDED
    fitted: list[pnn.Forecaster] = []
    methods: dict[str, Callable[[Task, bool], Fitted]] = {"Seasonal naive": _naive}
    methods[OURS] = partial(_ours, fitted=fitted)
    methods |= {name: partial(_rival, r, task.usual_inputs) for name, r in rivals.items()}
    methods |= {name: partial(_rival, r, task.our_inputs) for name, r in ON_OUR_TERMS.items()}
    for name in methods | SURVEY:
        if only and not any(word.casefold() in name.casefold() for word in only):
            continue
        row: dict[str, Any] = {"method": name}
        if name in SURVEY:
            row["survey_training_error"], row["survey_test_error"] = SURVEY[name][1:]
        if name not in methods:
            yield row | {"note": "undefined in the source"}
            continue
        started = time.process_time()
        load, row["hidden"], row["weights"] = methods[name](task, quick)
        row["seconds"] = time.process_time() - started
        row["training_error"], row["test_error"] = task.errors(load)
        print(f"{name}: {row['test_error']:.3f}% in {row['seconds']:.1f} s", file=sys.stderr)
        yield row
    for name, forecaster in stages(fitted[0]).items() if fitted else ():
        yield {"method": name, "test_error": task.errors(_backtested(forecaster, task).forecast)[1]}
