"""A made-up hourly load, for when no real one is at hand."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

_HOLIDAYS = (101, 106, 319, 501, 815, 1012, 1101, 1208, 1225)


def generated_load(days: int = 731, seed: int = 0, step: str = "1h") -> pd.DataFrame:
    """Return load, temperature and holiday from 1 January 2020, indexed by time."""
    rng = np.random.default_rng(seed)
    period = pd.Timedelta("1D") // pd.Timedelta(step)
    times = pd.date_range("2020-01-01", periods=days * period, freq=step, name="time")

    def drift(size: float, hours: float) -> np.ndarray:
        kept = np.exp(-24 / period / hours)
        return lfilter([size * np.sqrt(1 - kept**2)], [1, -kept], rng.normal(size=len(times)))

    def peak(at: float, width: float) -> np.ndarray:
        return np.exp(-((((hour - at + 12) % 24 - 12) / width) ** 2))

    hour = np.asarray(times.hour + times.minute / 60 + 12 / period)
    season = np.cos(2 * np.pi * (times.day_of_year.to_numpy() - 20) / 365.25)
    temperature = 16 - 8 * season + 4 * np.cos(2 * np.pi * (hour - 15) / 24) + drift(3.5, 60)
    holiday = np.isin(100 * times.month + times.day, _HOLIDAYS)
    work = np.where(holiday | (times.day_of_week == 6), 0, np.where(times.day_of_week == 5, 0.3, 1))
    profile = 0.2 * peak(20, 2.5) - 0.2 * peak(4, 3) + work * (0.05 + 0.25 * peak(11, 5))
    heating = 0.012 * np.maximum(14 - temperature, 0) * (1 + peak(20, 4))
    cooling = 0.002 * np.maximum(temperature - 21, 0) ** 2 * (0.5 + work * peak(15, 4))
    load = 1000 * (1 + profile + heating + cooling) * np.exp(drift(0.015, 30) + drift(0.005, 1))
    columns = {"load": load.round(1), "temperature": temperature.round(1), "holiday": 1 * holiday}
    return pd.DataFrame(columns, times)
