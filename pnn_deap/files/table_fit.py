"""Fits a table: one network on all its rows, and trial fits that are scored on held-out rows."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import Any, Literal

import numpy as np
import pandas as pd

from pnn_deap.assessment import held_out
from pnn_deap.assessment.giveaways import giveaways
from pnn_deap.assessment.schedule import Schedule
from pnn_deap.assessment.trials import Judge, Trial, Trials, pool, run_trial
from pnn_deap.binding.aliases import Toolbox
from pnn_deap.checks import Floats, checked_time_limit, unknown, whole_number
from pnn_deap.deadlines import Deadline
from pnn_deap.errors import InputError
from pnn_deap.files import tables
from pnn_deap.files.features import Names, Target, Task, read_target
from pnn_deap.fitting.class_weights import with_shifted_odds
from pnn_deap.fitting.training import Fit, Training, is_automatic
from pnn_deap.limits import MAX_NODES
from pnn_deap.networks.base import Network
from pnn_deap.problems.data import DataProblem, Regression
from pnn_deap.running.evolve import evolve
from pnn_deap.running.result import Result
from pnn_deap.settings import Use, one_use, use
from pnn_deap.table_models.model import TableModel
from pnn_deap.toolbox import make_toolbox

EvolveOptions = Callable[[str], dict[str, Any]]

_ALL_ROWS = "all-rows"
_WIDE = 500  # columns; the width of such a table is checked before they are studied


@dataclass(frozen=True)
class TableFit:
    """`model` and `result` learned from all the `rows`, and `scores` are over those same rows."""

    model: TableModel
    target: Target
    problem: DataProblem
    result: Result
    scores: dict[str, float]
    all_trials: list[Trials]  # for each use; empty if there are too few rows, or too little time
    rows: pd.DataFrame
    judge: Judge
    giveaways: dict[str, str]
    trials_left_out: int = 0  # for lack of time

    @property
    def trials(self) -> Trials | None:
        """The trials of the model's main use."""
        return self.all_trials[0] if self.all_trials else None

    def summary(self) -> dict[str, Any]:
        """Return the entries for a run's summary.json."""
        model = self.model
        return {
            **self.scores,
            "error_name": self.judge.error_name,
            "n_hidden": model.n_hidden,
            "n_parameters": model.n_parameters,
            "target_column": model.features.target,
            "task": self.target.task,
            "rows": len(self.rows),
            "columns": model.features.describe(),
            "importances": dict(zip(model.features.column_names, model.importances or ())),
            "giveaways": self.giveaways,
            "held_out": self.trials and self.trials.summary(),
            "also_held_out": [each.summary() for each in self.all_trials[1:]],
            "trials_left_out": self.trials_left_out,
        }


class TableFitter:
    """Checks a table and the settings when it is made; `fit` then does the long work.

    The keywords are the options of `pnn-deap fit`. `nodes` picks that size from the front, in place
    of the fittest network. `monotonic` maps a column to 1 or -1. `features` holds the handling of
    each column.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        target: str | int,
        *,
        task: Task | None = None,
        ignore: Names = (),
        as_text: Names = (),
        keep: Names = (),
        loss: Any = "auto",
        weight: str | int | None = None,
        balanced: bool = False,
        group: str | int | None = None,
        hold_out: Literal["auto", "random"] = "auto",
        genotype: Any = "pnn",
        preset: Any = "hybrid",
        max_nodes: int | None = None,
        nodes: int | None = None,
        inputs_per_node: int | None = None,
        max_parameters: int | None = None,
        monotonic: Mapping[str, int] | None = None,
    ) -> None:
        if hold_out not in ("auto", "random"):
            raise unknown("hold_out", hold_out, ("auto", "random"))
        if nodes is not None:
            whole_number("nodes", nodes, 0, MAX_NODES if max_nodes is None else max_nodes)
        self.frame, self.preset, self.nodes, self._hold_out = frame, preset, nodes, hold_out
        limits = {"inputs_per_node": inputs_per_node, "max_parameters": max_parameters}
        self._genotype = _one_genotype(genotype, max_nodes=max_nodes, **limits)
        automatic = is_automatic(loss)
        # A loss asks for numbers, even of a target that has only two.
        self.target = read_target(frame, target, task if automatic else task or "regression")
        self.classify = self.target.task == "classification"
        if balanced and not self.classify:
            raise InputError("only classes can be balanced; pass --task classification, or drop it")

        ignore, as_text = tables.find_columns(frame, ignore), tables.find_columns(frame, as_text)
        weight, self._group = self._other_column(weight), self._other_column(group)
        weights = np.ones(len(frame)) if weight is None else _weights(frame[weight], self.target)
        if self._group is not None and tables.column_kind(frame[self._group]) == "number":
            as_text.append(self._group)
        signs = {str(tables.find_column(frame, name)): s for name, s in (monotonic or {}).items()}
        self._check_width(ignore)
        self._rows = self.target.rows & (weights > 0)
        self._train = partial(
            Training.of,
            frame,
            self.target,
            ignore=ignore if weight is None else [*ignore, weight],
            as_text=as_text,
            keep=tables.find_columns(frame, keep),
            weights=weights,
            loss=loss,
            monotonic=signs,
        )
        stopwatch = Deadline(None)
        self._training = training = self._train(rows=self._rows)
        self._preparation = stopwatch.elapsed
        self.features, self.loss_reason = training.features, training.loss_reason
        self._toolbox(training, training.problem, 0)  # refuses bad settings now

        y = self.target.values[self._rows[self.target.rows]]
        classes, actual = np.unique(y, return_inverse=True) if self.classify else (y[:0], y)
        asked = None if automatic else training.problem.loss
        self._judge = Judge(actual, training.problem.weights, classes.tolist(), asked, balanced)
        self._readings = [values[self._rows] for values in self.features.read(frame)]
        self.giveaways = giveaways(self.features, self._readings, actual, self.classify)

    def fit(
        self,
        seed: int | None = None,
        evolve_options: EvolveOptions = lambda stage: {},
        interrupted: Callable[[], bool] = lambda: False,
    ) -> TableFit:
        """`evolve_options(stage)` gives `evolve`'s arguments. The fits share one `time_limit`.

        The fit on all the rows comes first. Trials for which there is no time are left out, and
        once `interrupted()`, all are given up.
        """
        deadline = Deadline(checked_time_limit(evolve_options(_ALL_ROWS).get("time_limit")))
        seed = self._toolbox(self._training, self._training.problem, seed).seed
        rng, judge, table = np.random.default_rng(seed), self._judge, self.frame[self._rows]
        cells = [np.nan_to_num(values, nan=np.inf) for values in self._readings]
        copies = held_out.copy_groups([judge.actual, *cells])
        strata = judge.actual if self.classify else np.zeros(len(table), np.int64)
        clues = table.drop(columns=tables.find_column(table, self.target.name))
        if self._hold_out == "random":
            clues = clues[[] if self._group is None else [self._group]]
        splits = held_out.choose_splits(clues, copies, strata, rng, self._group)
        n_trials = sum(len(split.folds) for split in splits)
        schedule = Schedule(deadline, n_trials, self._preparation)

        def fitted(training: Training, stage: str) -> Fit:
            def search(problem: DataProblem, suffix: str) -> tuple[Result, Network]:
                def run(name: str, **sizes: int) -> Result:
                    toolbox = self._toolbox(training, problem, seed, **sizes)
                    options = evolve_options(stage + suffix + name)
                    return schedule.search(partial(evolve, toolbox), options)

                return _of_size(run, self.nodes)

            return copy.copy(training).fit(search)  # a fit refines its training's categories

        def tried(fold: held_out.Fold) -> Trial:
            training = self._without(fold)
            trial = None if training is None else fitted(training, next(stages))
            return run_trial(judge, fold, trial, table[fold.held], copies, rng, deadline)

        fit, all_trials = fitted(self._training, _ALL_ROWS), []
        stages = (f"trial-{place + 1}" for place in range(n_trials))
        for split in splits:
            folds = takewhile(lambda _: not interrupted() and schedule.begin_trial(), split.folds)
            if (trials := list(map(tried, folds))) and not interrupted():
                done = split._replace(folds=split.folds[: len(trials)])
                all_trials.append(pool(judge, done, trials))
        left_out = n_trials - sum(each.n_fits for each in all_trials)
        if self._group is None:  # the use is not known, so the harder one is put first
            all_trials.sort(key=lambda each: -each.scores["network"]["error"])
        scores = judge.score(judge.predict(fit.model.network, fit.model.inputs(table)))
        model = with_shifted_odds(fit.model, judge.shifts) if judge.balanced else fit.model
        model = replace(model, missing=tables.stated_codes(self.frame))
        facts = scores, [] if interrupted() else all_trials, table, judge, self.giveaways
        return TableFit(model, self.target, fit.problem, fit.result, *facts, left_out)

    def _without(self, fold: held_out.Fold) -> Training | None:
        rows = self._rows.copy()
        rows[rows] = fold.known
        try:
            return self._train(rows=rows)
        except InputError:  # only the held-out rows made the target, or any column, vary
            return None

    def _other_column(self, name: str | int | None) -> Any:
        label = None if name is None else tables.find_column(self.frame, name)
        if label is not None and str(label) == self.target.name:
            raise InputError(f"{label!r} is the target; name another column for weights or groups")
        return label

    def _check_width(self, ignore: list[Any]) -> None:
        """Refuse a table that is too wide before each column is studied."""
        if self.frame.shape[1] > _WIDE:
            numbers = self.frame.drop(columns=ignore).select_dtypes("number").to_numpy(float)
            n_inputs = int((np.fmax.reduce(numbers) > np.fmin.reduce(numbers)).sum()) - 1
            check_width(n_inputs, self._genotype, self.preset)

    def _toolbox(
        self, training: Training, problem: DataProblem, seed: int | None, **sizes: int
    ) -> Toolbox:
        genotype = _one_genotype(self._genotype, monotonic=training.monotonic, **sizes)
        return make_toolbox(problem, genotype, preset=self.preset, seed=seed)


def check_width(n_inputs: int, genotype: Any, preset: Any, **limits: int | None) -> None:
    """Let the genotype refuse so many inputs, without the table that holds them."""
    if n_inputs > _WIDE:
        sketch = Regression(np.outer([0, 1], np.ones(n_inputs)), [0, 1])
        make_toolbox(sketch, _one_genotype(genotype, **limits), preset=preset, seed=0)


def _one_genotype(genotype: Any, **settings: Any) -> Use:
    """Return the genotype with those of the settings that are not None."""
    given = {name: value for name, value in settings.items() if value is not None}
    return use(one_use("genotype", genotype), **given)


def _weights(column: pd.Series, target: Target) -> Floats:
    weights = tables.to_numbers(column).values
    if len(bad := np.flatnonzero(target.rows & ~(weights >= 0))):
        raise InputError(f"{tables.locate(column, int(bad[0]))}: a weight must be 0 or more")
    if not weights[target.rows].any():
        raise InputError(f"every weight in {column.name!r} is 0")
    return weights


def _of_size(run: Callable[..., Result], nodes: int | None) -> tuple[Result, Network]:
    """Return a search, and its fittest network or its best one with so many nodes."""

    def by_size(result: Result) -> dict[int, Network]:
        return {network.n_hidden: network for network in [*result.front, result.network]}

    result = run("")
    if nodes is None:
        return result, result.network
    if nodes not in by_size(result):  # the search never went there: make it
        try:
            result = run("-sized", min_nodes=nodes, max_nodes=nodes)
        except InputError as error:
            raise InputError(
                f"nodes is {nodes}, but the search found the sizes {list(by_size(result))}, "
                f"and cannot be held to another: {error}"
            ) from error
    if nodes not in (front := by_size(result)):
        raise InputError(f"nodes is {nodes}; choose from the sizes {list(front)}")
    return result, front[nodes]
