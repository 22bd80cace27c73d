"""The forecaster that users call."""

import random
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from pnn_deap.checks import Integers, optional_flag, unknown, whole_number
from pnn_deap.errors import InputError
from pnn_deap.files.tables import find_column, stated_codes
from pnn_deap.forecasting.blocks import forecast_blocks
from pnn_deap.forecasting.cleaning import SetAside, cleaned, with_columns_ranked
from pnn_deap.forecasting.correction import Correction
from pnn_deap.forecasting.day_model import DayModel
from pnn_deap.forecasting.description import describe
from pnn_deap.forecasting.fitting import fit_day_model
from pnn_deap.forecasting.intervals import Intervals
from pnn_deap.forecasting.layout import SeriesLayout
from pnn_deap.forecasting.reading import (
    MAX_DAYS_AHEAD,
    as_frame,
    check_future,
    check_history,
    rows_to_fit,
    stamps_of,
)
from pnn_deap.forecasting.searches import Searches
from pnn_deap.forecasting.series import Series
from pnn_deap.forecasting.stored import Stored
from pnn_deap.forecasting.timeline import Timeline, spell
from pnn_deap.forecasting.zones import Place
from pnn_deap.kernels.threads import one_blas_thread
from pnn_deap.networks.base import Network
from pnn_deap.running.result import Result
from pnn_deap.running.signals import catching_signals
from pnn_deap.storage import from_plain, to_plain

_PARTS = ("preset", "encoding", "mate", "mutate", "select", "survive")
_SETTINGS = ("horizon", "zone", "country", "genotype", "feedback", "random_state")


class Forecaster:
    """Forecasts `horizon` steps of a series, with lags and calendar inputs of its own making.

    A linear part, whose terms are evolved, makes the forecast, and a network of any `genotype`
    corrects it. With `feedback` the network sees each day as a sequence, and the default genotype
    is "joint" instead of "pnn". Other keywords, such as `preset` or `encoding`, go to
    `make_toolbox`. After `fit`, `result_` is the network's run and `term_result_` the terms'.

    `zone`, such as "Europe/London", names the clock that a series stamped in UTC follows.
    `country`, such as "ES" or "AU-VIC", adds its public holidays. `missing` holds the codes for a
    missing value that `read_table` was given for the fitted table, or None.
    """

    kind: ClassVar[str] = "forecaster"
    result_: Result
    term_result_: Result

    def __init__(
        self,
        horizon: int = 24,
        *,
        zone: str | None = None,
        country: str | None = None,
        genotype: Any = None,
        feedback: bool = False,
        random_state: int | None = None,
        **parts: Any,
    ) -> None:
        self.horizon = whole_number("horizon", horizon, 1)
        if strange := sorted(set(parts).difference(_PARTS)):
            raise unknown("setting", strange[0], [*_PARTS, *_SETTINGS])
        feedback = bool(optional_flag("feedback", feedback))
        self.genotype, self.feedback, self.parts = genotype, feedback, parts
        self.random_state = random_state
        self.missing: list[float] | None = None
        self._place = Place(zone, country=country)
        self._state: tuple[DayModel, Intervals, SetAside] | None = None

    def fit(
        self,
        frame: pd.DataFrame | pd.Series,
        target: Any = "load",
        *,
        time: Any = None,
        **options: Any,
    ) -> Self:
        """Learn from a frame that is indexed by time, or has its times in the column `time`.

        `time` may list several columns, such as a date and a period. Every other column must be
        known ahead. Forecasts are best from the time of day at which the target ends.
        `options`, such as `generations` or `progress`, go to `evolve`. Here and in the other
        methods, a Series that is indexed by time stands for a frame of the target alone.
        """
        if np.ndim(target):
            raise InputError("target holds values; put them in the frame, and name that column")
        if isinstance(frame, pd.Series) and isinstance(frame.name, str):
            target = frame.name
        frame = as_frame("frame", frame, target)
        self._state = None
        seed = random.getrandbits(32) if self.random_state is None else self.random_state
        seed = whole_number("random_state", seed, 0, 2**63 - 1)
        searches = Searches(seed, self.genotype, self.feedback, self.parts, options)
        stops = options.get("on_interrupt") == "stop"  # then a signal ends both searches
        layout, series, not_positive = rows_to_fit(
            frame, find_column(frame, target), time, self.horizon, self._place
        )

        with one_blas_thread, catching_signals() if stops else nullcontext():
            layout = with_columns_ranked(layout, series)
            series, set_aside = cleaned(layout, series)
            layout = layout.with_evident_weekend(series)
            model, intervals, self.result_ = fit_day_model(
                layout, series, self.horizon, searches.terms, searches.network, self.feedback
            )
        self.term_result_, self.missing = searches.term_result, stated_codes(frame)
        self._state = model, intervals, replace(set_aside, not_positive=not_positive)
        return self

    def predict(self, history: pd.DataFrame, future: pd.DataFrame) -> pd.Series:
        """Return a forecast for each row of `future`, which holds the columns known ahead.

        `history` needs at least a week of rows. Its rows from the first time in
        `future` onward are not read, and the model adapts to those since the fit.
        """
        return self.predict_interval(history, future)["forecast"]

    def predict_interval(
        self, history: pd.DataFrame, future: pd.DataFrame, level: float = 0.9
    ) -> pd.DataFrame:
        """Like `predict`, with columns forecast, lower and upper. The ends stop at the horizon."""
        layout = self._model.layout
        history, future = as_frame("history", history, layout.target), as_frame("future", future)
        # Each by itself, since one may be stamped in UTC and the other on the local clock.
        before, ahead = (layout.on_own_clock(stamps_of(each, layout)) for each in (history, future))
        earlier = np.flatnonzero(before.instants < ahead.instants.min())
        history, before = history.iloc[earlier], before.take(earlier)
        target = layout.read_target(history)
        check_history(target, before, ahead)
        check_future(layout.quantities, future, ahead)
        timeline = layout.timeline(before.then(ahead))
        target = np.append(target, np.full(len(future), np.nan))
        series = layout.series(timeline, target, history, future)
        positions = timeline.positions[len(history) :]
        origin = int(positions.min())
        length = len(timeline) - origin
        if length > MAX_DAYS_AHEAD * layout.period:
            raise InputError(f"the future runs past the limit of {MAX_DAYS_AHEAD} days")
        table = self._table(timeline, series, origin, length, positions, level)
        return table.drop(columns="naive").set_axis(future.index)

    def backtest(self, frame: pd.DataFrame, start: Any) -> pd.Series:
        """Return a forecast for every row from `start`, in order of time.

        Each block of `horizon` steps is made from the target before it. `start` must be after
        the fitted rows, so that the errors are those of real use.
        """
        return self.backtest_interval(frame, start)["forecast"]

    def backtest_interval(
        self, frame: pd.DataFrame, start: Any, level: float = 0.9
    ) -> pd.DataFrame:
        """Like `backtest`, with columns actual, forecast, lower, upper and naive (last week's)."""
        layout = self._model.layout
        frame = as_frame("frame", frame, layout.target)
        timeline, target = layout.timeline(stamps_of(frame, layout)), layout.read_target(frame)
        series, origin = layout.series(timeline, target, frame), timeline.find(start, layout.place)
        if layout.last_time is not None and timeline.wall[origin] <= layout.last_time:
            raise InputError(
                f"start is {spell(timeline.wall[origin])}, but the forecaster was fitted on rows "
                f"up to {spell(layout.last_time)}; start after them, or fit on earlier rows"
            )
        rows = np.flatnonzero(timeline.positions >= origin)
        rows = rows[np.argsort(timeline.positions[rows], kind="stable")]
        positions = timeline.positions[rows]
        table = self._table(timeline, series, origin, self.horizon, positions, level)
        table.insert(0, "actual", target[rows])
        return table.set_axis(frame.index[rows])

    @property
    def network(self) -> Network:
        """The evolved network, which corrects the linear part."""
        return self._correction.network

    @property
    def n_hidden(self) -> int:
        """The number of hidden nodes in `network`."""
        return self.network.n_hidden

    @property
    def n_parameters(self) -> int:
        """Every fitted number behind a forecast, but the scaling and the filter's covariance."""
        model = self._model
        linear = sum(part.n_parameters for part in (model.linear, model.profile) if part)
        events = sum(event.factors.size for event in model.layout.events)
        return linear + events + self.network.n_parameters + 1 + model.carry.size

    @property
    def layout(self) -> SeriesLayout:
        """The columns, the step and the rest days that `fit` found."""
        return self._model.layout

    @property
    def terms(self) -> dict[str, int]:
        """The terms that evolution kept, and the number of coefficients of each."""
        return dict(zip(self._model.linear.names, self._model.linear.waves.tolist()))

    @property
    def set_aside(self) -> SetAside:
        """The fitted values that were not taken at face value, and the changes of level."""
        return self._fitted[2]

    def describe(self) -> str:
        """Return what was fitted, in a few lines."""
        return describe(
            self._model, self._correction, self.set_aside, self.horizon, self.n_parameters
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the plain data that `save` writes."""
        content = to_plain(Stored.of(*self._fitted, self.missing))
        if self.missing is None:
            del content["missing"]
        return content

    @classmethod
    def from_dict(cls, content: Any) -> "Forecaster":
        """Rebuild a fitted forecaster from `to_dict`."""
        stored = from_plain(content, Stored)
        place = stored.layout.place
        forecaster = cls(stored.horizon, zone=place.zone, country=place.country)
        forecaster._state = stored.day_model(), stored.intervals, stored.set_aside
        forecaster.missing = stored.missing
        return forecaster

    def __repr__(self) -> str:
        what = "not fitted" if self._state is None else f"of {self.layout.target!r}"
        return f"<Forecaster {what}, horizon={self.horizon}>"

    @property
    def _fitted(self) -> tuple[DayModel, Intervals, SetAside]:
        if self._state is None:
            raise InputError("this forecaster is not fitted; call fit first")
        return self._state

    @property
    def _model(self) -> DayModel:
        return self._fitted[0]

    @property
    def _correction(self) -> Correction:
        assert self._model.correction is not None
        return self._model.correction

    def _table(
        self,
        timeline: Timeline,
        series: Series,
        start: int,
        length: int,
        positions: Integers,
        level: float,
    ) -> pd.DataFrame:
        model, intervals, _ = self._fitted
        with one_blas_thread:
            return forecast_blocks(
                model, intervals, timeline, series, start, length, positions, level
            )
