"""Forecasts a table's rows in blocks, with intervals that the earlier blocks' errors correct."""

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats, Integers
from pnn_deap.errors import InputError
from pnn_deap.forecasting.day_model import DayModel, with_profile
from pnn_deap.forecasting.intervals import Intervals, widenings
from pnn_deap.forecasting.rolling import Rolling, first_unknown
from pnn_deap.forecasting.series import MIN_HISTORY_DAYS, Series
from pnn_deap.forecasting.timeline import Timeline, spell


def forecast_blocks(
    model: DayModel,
    intervals: Intervals,
    timeline: Timeline,
    series: Series,
    start: int,
    length: int,
    positions: Integers,
    level: float,
) -> pd.DataFrame:
    """Forecast the timeline's `positions`, in blocks of `length` steps from `start`."""
    layout, period, horizon = model.layout, series.period, len(intervals.by_lead)
    # In the repeated hour, a block starts at the earliest time that the clock will yet show.
    earliest = np.minimum.accumulate(timeline.wall_steps[::-1])[::-1]
    known = np.flatnonzero(~np.isnan(series.observed[: earliest[start]]))
    if not len(known) or earliest[start] - known[0] < MIN_HISTORY_DAYS * period:
        raise InputError(
            f"a forecast from {spell(timeline.wall[start])} needs values of "
            f"{layout.target!r} from at least {MIN_HISTORY_DAYS} days before"
        )
    # The blocks between the fit and the start are forecast too, to see how the intervals held.
    earlier = np.arange(start - horizon, -1, -horizon)[::-1]
    earlier = earlier[earliest[earlier] >= known[0] + MIN_HISTORY_DAYS * period]
    earlier = earlier[timeline.wall[earlier] > (layout.last_time or np.inf)]
    firsts = np.append(earlier, np.arange(start, positions.max() + 1, length))
    steps = np.arange(firsts[0], positions.max() + 1)
    # `firsts` and `steps` count elapsed time; `origins` and `places` are them on the wall clock.
    block, places = np.searchsorted(firsts, steps, "right") - 1, timeline.wall_steps[steps]
    origins = earliest[firsts]
    ahead, ends = places - origins[block], origins + 1
    np.maximum.at(ends, block, places + 1)  # each block ends after its last place

    series = with_profile(series, layout, model.profile)
    rolling = Rolling(model, series, int(origins[-1]))
    forecast = np.empty(len(steps))
    for chosen in np.split(np.arange(len(firsts)), [len(earlier)]):  # two lengths of block
        if len(chosen):
            rows, table = np.isin(block, chosen), rolling.forecast(origins[chosen], ends[chosen])
            forecast[rows] = table[block[rows] - chosen[0], ahead[rows]]
    unseen = places - first_unknown(series, origins)[block]
    margins = np.array(intervals.margins(unseen, (places - series.first_day) % period, level))
    margins *= rolling.gains(origins)[block]
    if model.adaptation is not None:
        shown = places < np.append(origins[1:], 0)[block]  # by the next block's origin
        errors = np.where(shown, series.observed[places] - forecast, np.nan)
        margins *= widenings(errors, margins, block, level, horizon / period)[block]
    margins[:, steps - firsts[block] >= horizon] = np.nan

    def in_units(scaled: Floats) -> Floats:
        return (layout.scale.back(scaled) * series.factor[places])[positions - steps[0]]

    lower, upper = forecast + margins
    columns = {"forecast": in_units(forecast), "lower": in_units(lower), "upper": in_units(upper)}
    last_week = places - 7 * period * (1 + ahead // (7 * period))
    naive = layout.scale.back(series.filled[last_week]) * series.factor[last_week]
    return pd.DataFrame(columns | {"naive": naive[positions - steps[0]]})
