"""Puts a table's rows on a regular grid of times."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pnn_deap.checks import Floats, Integers
from pnn_deap.errors import InputError
from pnn_deap.files.tables import locate, to_times
from pnn_deap.forecasting.time_text import plain_times
from pnn_deap.forecasting.zones import ANYWHERE, Place, zone_offsets

DAY = 1440  # times are whole minutes since 1970
FINEST_STEP = 5
_MOST_STEPS_PER_ROW = 10
_STRAY_ROWS, _STRAY_GAP = 3, 9 * DAY  # so few rows, so far from the rest, have a mistyped date


@dataclass(frozen=True, eq=False)
class Stamps:
    """The time of each row, in the table's order."""

    cells: pd.Series  # as given, for messages
    wall: Integers
    offsets: Integers | None  # wall clock - UTC, if the table says

    @classmethod
    def read(cls, frame: pd.DataFrame, time: Any = None) -> "Stamps":
        """Read the column `time` or, if the frame has no such column, the index."""
        if not len(frame):
            raise InputError("the table has no rows")
        if time is None or time not in frame.columns:
            if frame.index.dtype.kind in "fiu" or frame.index.nlevels > 1:
                raise InputError(
                    "the frame's index does not hold times; call frame.set_index with the time "
                    "column, or name that column in `time`"
                )
            return cls.parse(pd.Series(frame.index))
        return cls.parse(frame[time])

    @classmethod
    def parse(cls, cells: pd.Series) -> "Stamps":
        times = to_times(plain_times(cells))
        if (empty := times.local.isna()).any():
            place = locate(cells, int(empty.argmax()))
            raise InputError(f"{place}: the time is missing; fill in or drop the row")
        wall = _minutes(times.local)
        return cls(cells, wall, None if times.utc is None else wall - _minutes(times.utc))

    @property
    def instants(self) -> Integers:
        """The times in UTC or, if the table gives no offsets, on the wall clock."""
        return self.wall if self.offsets is None else self.wall - self.offsets

    def take(self, rows: np.ndarray) -> "Stamps":
        offsets = None if self.offsets is None else self.offsets[rows]
        return Stamps(self.cells.iloc[rows], self.wall[rows], offsets)

    def then(self, later: "Stamps") -> "Stamps":
        """Return these rows, followed by the `later` ones."""
        if (self.offsets is None) != (later.offsets is None):
            raise InputError("the history and the future must both have UTC offsets, or neither")
        offsets = None
        if self.offsets is not None and later.offsets is not None:
            offsets = np.append(self.offsets, later.offsets)
        cells = pd.concat([self.cells, later.cells])
        return Stamps(cells, np.append(self.wall, later.wall), offsets)

    def near(self, offset: int | None) -> "Stamps":
        """Return the same instants on a clock of this UTC offset, if theirs is another zone's."""
        if offset is None or self.offsets is None or (abs(self.offsets - offset) <= 60).any():
            return self
        return Stamps(self.cells, self.instants + offset, np.full_like(self.wall, offset))

    def at(self, place: Place) -> "Stamps":
        """Return the same instants on the clock of the place's zone."""
        if place.zone is None or (self.offsets is None and not place.naive_is_utc):
            return self
        offsets = zone_offsets(self.instants, place.zone)
        return Stamps(self.cells, self.instants + offsets, offsets)

    def check_strays(self) -> None:
        """Refuse a few rows that lie far before or after all the others."""
        order = np.argsort(self.instants, kind="stable")
        gaps = np.diff(self.instants[order])
        for gap in np.flatnonzero(gaps > max(_STRAY_GAP, 3 * np.median(gaps if len(gaps) else 0))):
            early, late = gap < _STRAY_ROWS, len(gaps) - gap <= _STRAY_ROWS
            if early or late:
                stray = order[gap + 1] if late else order[gap]
                raise InputError(
                    f"{self.name(stray)} is {gaps[gap] // DAY:,} days "
                    f"{'after' if late else 'before'} the other rows; correct its time or drop it"
                )

    def name(self, row: int) -> str:
        return f"{locate(self.cells, row)} ({spell(self.wall[row])})"


@dataclass(frozen=True, eq=False)
class Timeline:
    """Equal steps from the first row to the last. Without offsets, steps of the wall clock."""

    stamps: Stamps
    step: int
    positions: Integers  # (rows,): each row's step
    wall: Integers  # (steps,)
    offsets: Integers  # (steps,): 0 where the table does not say, and where the wall clock rules

    @classmethod
    def of(cls, stamps: Stamps) -> "Timeline":
        step = _step(stamps)
        # Rows that are hours or a day apart may keep to the wall clock when it changes.
        if step == DAY:
            clock = stamps.wall - stamps.wall % DAY
        elif step > 60 and not np.ptp(stamps.wall % step):
            clock = stamps.wall
        else:
            clock = stamps.instants
        if (off_grid := clock % step != _commonest(clock % step)).any():
            row = int(off_grid.argmax())
            raise InputError(
                f"{stamps.name(row)} falls between the other rows, which are {spell_step(step)} "
                "apart; correct its time or drop it"
            )
        positions = (clock - clock.min()) // step
        if positions.max() >= _MOST_STEPS_PER_ROW * len(positions):
            order = np.argsort(positions)
            widest = np.diff(positions[order]).argmax()
            raise InputError(
                f"the table is mostly gaps; the longest is from {stamps.name(order[widest])} to "
                f"{stamps.name(order[widest + 1])}. Correct the times, or drop the rows on one side"
            )
        known = np.full(positions.max() + 1, np.nan)
        known[positions] = 0 if step == DAY else stamps.wall - clock
        offsets = _held(known)
        wall = clock.min() + step * np.arange(len(offsets)) + offsets
        return cls(stamps, step, positions, wall, offsets)

    def __len__(self) -> int:
        return len(self.wall)

    @property
    def period(self) -> int:
        """The number of steps in a day."""
        return DAY // self.step

    @property
    def wall_steps(self) -> Integers:
        """Each step's place on the wall clock, which skips an hour in spring and repeats one."""
        return (self.wall - self.wall.min()) // self.step

    def on_wall_clock(self) -> "Timeline":
        """Return the grid that people's habits follow, on which every day has the same length."""
        places = self.wall_steps
        offsets = np.full(places.max() + 1, np.nan)
        offsets[places] = self.offsets
        wall = self.wall.min() + self.step * np.arange(len(offsets))
        return Timeline(self.stamps, self.step, places[self.positions], wall, _held(offsets))

    def place(self, values: Floats) -> Floats:
        """Return a value for each step: the mean of its rows, or NaN."""
        known = ~np.isnan(values)
        counts = np.bincount(self.positions[known], minlength=len(self))
        sums = np.bincount(self.positions[known], values[known], len(self))
        return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)

    def check_repeats(self, target: Floats) -> None:
        """Refuse two values for one time, except in the hour that clocks repeat once a year."""
        rows = np.flatnonzero(~np.isnan(target))
        rows = rows[np.argsort(self.positions[rows], kind="stable")]
        first, second = rows[:-1], rows[1:]
        clash = self.positions[first] == self.positions[second]
        clash &= target[first] != target[second]
        no_offsets = self.stamps.offsets is None and self.step <= 60
        change = -np.inf  # the first repeated time of the latest year
        for a, b in zip(first[clash], second[clash]):
            wall = self.stamps.wall[a]
            change = wall if wall - change > 300 * DAY else change
            at_night = (wall + 60) % DAY < 5 * 60  # from 23:00 to 04:00
            if not (no_offsets and at_night and wall - change < 60):
                raise InputError(
                    f"{self.stamps.name(a)} and {self.stamps.name(b)} have the same time but "
                    f"different values, {target[a]:g} and {target[b]:g}; keep one row for each time"
                    + (", or name the hours too: --time DATE,HOUR" if self.step == DAY else "")
                )

    def find(self, time: Any, place: Place = ANYWHERE) -> int:
        """Return the first step at or after `time`, which is read as the rows were."""
        try:
            wanted = Stamps.parse(pd.Series([time])).at(place)
        except InputError:
            raise InputError(f"start is {time!r}; pass a time such as '2024-01-31'") from None
        if self.step == DAY:
            reached = self.wall // DAY >= wanted.wall[0] // DAY
        elif wanted.offsets is None or self.stamps.offsets is None:
            reached = self.wall >= wanted.wall[0]
        else:
            reached = self.wall - self.offsets >= wanted.instants[0]
        if not reached.any():
            raise InputError(f"start is {time}, after the last row, {spell(self.wall[-1])}")
        return int(reached.argmax())


def spell(minutes: Any) -> str:
    return str(np.datetime64(int(minutes), "m")).replace("T", " ")


def spell_step(minutes: int) -> str:
    size, unit = next(u for u in ((DAY, "day"), (60, "hour"), (1, "minute")) if minutes % u[0] == 0)
    return f"{minutes // size} {unit}{'s' * (minutes != size)}"


def _minutes(times: pd.DatetimeIndex) -> Integers:
    # Rounded, because meters and spreadsheets write 00:59:59 for 01:00.
    return (times.as_unit("s").asi8 + 30) // 60


def _held(offsets: Floats) -> Integers:
    """Give each step without a row the offset of the step before."""
    return pd.Series(offsets).ffill().to_numpy().astype(np.int64)


def _commonest(values: np.ndarray) -> int:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()])


def _step(stamps: Stamps) -> int:
    gaps = np.diff(np.unique(stamps.instants))
    if not len(gaps):
        raise InputError(f"every row has the time {spell(stamps.wall[0])}; pass a series")
    step = _commonest(gaps)
    if step < FINEST_STEP or DAY % step:
        raise InputError(
            f"the rows are {spell_step(step)} apart; resample them to a step from "
            f"{FINEST_STEP} minutes to 1 day that divides the day evenly"
        )
    return step
