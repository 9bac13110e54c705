"""Measurements of a ground track.

`positions` is a DataFrame in time order, with `timestamp` (UTC-aware), `latitude` and `longitude` (degrees).
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

EARTH_RADIUS_KM = 6371.0
EARTH_DEGREES_PER_SECOND = 360 / 86164.1
# Past half an orbit, two positions no longer say how far the station flew between them.
LONGEST_USEFUL_STEP_SECONDS = 40 * 60
# Across more orbits than this, a rough period could miscount them.
MOST_ORBITS_COUNTED = 32


def distance_km(lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike) -> NDArray[np.float64]:
    """The distance along the ground. Takes numbers or columns, which are paired by position, not by index."""
    lat1, lon1, lat2, lon2 = (np.radians(np.asarray(degrees, dtype=float)) for degrees in (lat1, lon1, lat2, lon2))
    haversine = np.sin((lat2 - lat1) / 2) ** 2 + np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))


def unix_seconds(timestamps: pd.Series | pd.DatetimeIndex) -> NDArray[np.float64]:
    return (pd.DatetimeIndex(timestamps).tz_convert(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def gaps(timestamps: pd.Series) -> NDArray[np.bool_]:
    """For each step from one timestamp to the next, whether the logging stopped there.

    A gap is over 2.5 times the usual step. It is also over 10 seconds in a log kept by a timer, and over
    10 minutes in one polled by hand, where uneven steps are the rule.
    """
    steps = np.diff(unix_seconds(timestamps))
    if not steps.any():
        return np.zeros(len(steps), dtype=bool)
    short, usual, long = np.quantile(steps[steps != 0], [0.25, 0.5, 0.75], method="lower")
    kept_by_timer = long <= 1.25 * short + 1  # the extra second allows for rounded times
    return steps > max(2.5 * usual, 10 if kept_by_timer else 600)


def period_minutes(positions: pd.DataFrame) -> float | None:
    """The time from one northward crossing of the equator to the next, or None if the log shows no two."""
    seconds = unix_seconds(positions["timestamp"])
    latitude, longitude = positions["latitude"].to_numpy(float), positions["longitude"].to_numpy(float)
    northward = (latitude[:-1] < 0) & (latitude[1:] >= 0)
    before = np.flatnonzero(northward & (np.diff(seconds) < LONGEST_USEFUL_STEP_SECONDS))
    rate = _radians_per_second(seconds, latitude, longitude, before)
    if rate is None:
        return None

    # The sine of the latitude is a sine wave in time, so two points place its zero, however far apart they are.
    south, north = np.sin(np.radians(latitude[before])), np.sin(np.radians(latitude[before + 1]))
    angle = rate * (seconds[before + 1] - seconds[before])
    crossings = seconds[before] + np.arctan2(-south * np.sin(angle), north - south * np.cos(angle)) / rate

    # Gaps hide crossings, so an interval is some whole number of orbits. One that is not comes from a bad row.
    intervals = np.diff(crossings)
    rough_orbits = intervals * rate / (2 * np.pi)
    orbits = np.round(rough_orbits)
    whole = (orbits >= 1) & (orbits <= MOST_ORBITS_COUNTED) & (np.abs(rough_orbits - orbits) < 0.01 * orbits)
    return float(np.median(intervals[whole] / orbits[whole])) / 60 if whole.any() else None


def _radians_per_second(
    seconds: NDArray[np.float64], latitude: NDArray[np.float64], longitude: NDArray[np.float64], rows: NDArray[np.intp]
) -> float | None:
    """Roughly how fast the station circles, from these rows to the ones a few minutes before and after them."""
    start = np.concatenate([rows, np.searchsorted(seconds, seconds[rows] - 300)])
    end = np.concatenate([np.searchsorted(seconds, seconds[rows] + 300, side="right") - 1, rows + 1])
    elapsed = seconds[end] - seconds[start]
    useful = (elapsed > 0) & (elapsed < LONGEST_USEFUL_STEP_SECONDS)
    start, end, elapsed = start[useful], end[useful], elapsed[useful]
    earth_turned = EARTH_DEGREES_PER_SECOND * elapsed
    flown = distance_km(latitude[start], longitude[start], latitude[end], longitude[end] + earth_turned)
    return float(np.median(flown / elapsed)) / EARTH_RADIUS_KM if flown.any() else None
