"""Where an element set says the station is, and how far a log is from that."""

from collections.abc import Iterable
from datetime import datetime

import pandas as pd
from skyfield.api import Time, wgs84
from skyfield.framelib import itrs

from etl_workbook.errors import WorkbookError
from etl_workbook.iss.clock import TIMESCALE as TIMESCALE
from etl_workbook.iss.clock import ground_times
from etl_workbook.iss.elements import Elements
from etl_workbook.iss.track import distance_km, unix_seconds

TIMES_AT_ONCE = 10_000  # Skyfield holds several matrices for each


def skyfield_times(timestamps: pd.Series | pd.DatetimeIndex) -> Time:
    return ground_times(unix_seconds(timestamps))


def predicted_track(elements: Elements, timestamps: Iterable[datetime], *, geocentric: bool = False) -> pd.DataFrame:
    """The point beneath the station at each time: `timestamp`, `latitude`, `longitude` and `altitude_km`.

    Latitude is WGS84's, as on maps. With `geocentric` it is the angle at the Earth's centre, as Open Notify gives it.
    """
    moments = pd.DatetimeIndex(pd.Series(timestamps))
    if moments.empty or moments.tz is None:
        raise WorkbookError("A prediction needs at least one time, with its zone: try pd.to_datetime(..., utc=True).")
    moments = moments.tz_convert("UTC")
    elements.require_near(moments.min(), moments.max())
    parts = [moments[start : start + TIMES_AT_ONCE] for start in range(0, len(moments), TIMES_AT_ONCE)]
    return pd.concat([_track(elements, part, geocentric) for part in parts], ignore_index=True)


def misses_km(elements: Elements, positions: pd.DataFrame, *, geocentric: bool = False) -> pd.Series:
    """How far along the ground each logged position is from the predicted one."""
    track = predicted_track(elements, positions["timestamp"], geocentric=geocentric)
    misses = distance_km(positions["latitude"], positions["longitude"], track["latitude"], track["longitude"])
    return pd.Series(misses, index=positions.index, name="miss_km")


def _track(elements: Elements, moments: pd.DatetimeIndex, geocentric: bool) -> pd.DataFrame:
    station = elements.satellite.at(skyfield_times(moments))
    beneath = wgs84.geographic_position_of(station)
    latitude = station.frame_latlon(itrs)[0] if geocentric else beneath.latitude
    return pd.DataFrame(
        {
            "timestamp": moments,
            "latitude": latitude.degrees,
            "longitude": beneath.longitude.degrees,
            "altitude_km": beneath.elevation.km,
        }
    )
