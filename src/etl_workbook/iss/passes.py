"""When the station crosses the sky of a place, and whether it can be seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import pandas as pd
from skyfield.api import wgs84
from skyfield.framelib import itrs

from etl_workbook.errors import WorkbookError
from etl_workbook.iss.elements import MOST_DAYS_FROM_EPOCH, Elements
from etl_workbook.iss.orbit import TIMESCALE, skyfield_times
from etl_workbook.iss.sun import is_sunlit, sun_direction, sun_elevation
from etl_workbook.iss.zones import find_zone

DARK_BELOW_DEGREES = -6  # the end of civil twilight
LONGER_THAN_ANY_PASS = pd.Timedelta(minutes=20)
RISE, PEAK, SET = 0, 1, 2  # Skyfield's numbers for the events of a pass
COMPASS = ["N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"]


@dataclass(frozen=True)
class Place:
    """Where someone stands, in degrees north and east, and the zone their clock keeps, such as "Europe/Paris"."""

    latitude: float
    longitude: float
    tz: str | tzinfo = "UTC"

    def __post_init__(self) -> None:
        if not (-90 <= self.latitude <= 90 and -180 <= self.longitude <= 180):
            raise WorkbookError(
                f"Latitude {self.latitude}, longitude {self.longitude} is not on Earth. Latitude runs from -90 to 90 "
                "and longitude from -180 to 180, with south and west negative. Are they swapped?"
            )
        if isinstance(self.tz, str):
            object.__setattr__(self, "tz", find_zone(self.tz))

    def __str__(self) -> str:
        north, east = "N" if self.latitude >= 0 else "S", "E" if self.longitude >= 0 else "W"
        return f"{abs(self.latitude):.4f} {north}, {abs(self.longitude):.4f} {east}"

    def local(self, moment: str | date) -> pd.Timestamp:
        """The moment on this place's clock. One that names no zone is taken to be on it already."""
        stamp = pd.Timestamp(moment)
        if not 1957 <= stamp.year <= 2056:
            raise WorkbookError(f"Check the year {stamp.year}: element sets can only cover 1957 to 2056.")
        if stamp.tz:
            return stamp.tz_convert(self.tz)
        return stamp.tz_localize(self.tz, ambiguous=True, nonexistent="shift_forward")


@dataclass(frozen=True, eq=False)
class Pass:
    """One crossing of the sky. `path` is `look_angles` for every second from rise to set."""

    path: pd.DataFrame
    peak: pd.Series

    @property
    def rise(self) -> pd.Series:
        return self.path.iloc[0]

    @property
    def set(self) -> pd.Series:
        return self.path.iloc[-1]

    @property
    def seen(self) -> pd.DataFrame:
        """The part of the path in which the station can be seen."""
        return self.path[self.path["visible"]]

    @cached_property
    def visible_seconds(self) -> int:
        visible = self.path["visible"].to_numpy()
        return int((visible[1:] & visible[:-1]).sum())

    @property
    def visibility(self) -> str:
        """Either "visible", or the reason why not."""
        if self.visible_seconds:
            return "visible"
        return "in shadow" if self.peak["sun_elevation"] < DARK_BELOW_DEGREES else "sky too bright"

    def __repr__(self) -> str:
        return f"<Pass {self.peak['time']:%Y-%m-%d %H:%M:%S %Z}, {self.peak['elevation']:.0f}°, {self.visibility}>"


def compass(azimuth: float) -> str:
    """The nearest of the sixteen compass points to a bearing in degrees."""
    return COMPASS[round(azimuth / 22.5) % 16]


def look_angles(elements: Elements, place: Place, times: Iterable[datetime]) -> pd.DataFrame:
    """Where to look at each `time`: `azimuth`, `elevation`, `distance_km`, `sun_elevation`, `sunlit` and `visible`."""
    local = pd.DatetimeIndex(pd.Series(times)).tz_convert(place.tz)
    moments = skyfield_times(local)
    station = elements.satellite.at(moments)
    elevation, azimuth, distance = (station - wgs84.latlon(place.latitude, place.longitude).at(moments)).altaz()
    sun = sun_direction(moments)
    view = pd.DataFrame(
        {
            "time": local,
            "azimuth": azimuth.degrees,
            "elevation": elevation.degrees,
            "distance_km": distance.km,
            "sun_elevation": sun_elevation(sun, place.latitude, place.longitude),
            "sunlit": is_sunlit(sun, station.frame_xyz(itrs).km),
        }
    )
    view["visible"] = view["sunlit"] & (view["sun_elevation"] < DARK_BELOW_DEGREES) & (view["elevation"] > 0)
    return view


def find_passes(
    elements: Elements, place: Place, start: str | date, days: float = 7, min_elevation: float = 10
) -> list[Pass]:
    """Every pass above `min_elevation` degrees that peaks in `days` days from `start`, visible or not."""
    if not 0 <= min_elevation < 90:
        raise WorkbookError(f"The minimum elevation is {min_elevation}. Give degrees from 0 (the horizon) to under 90.")
    if not 0 < days <= 2 * MOST_DAYS_FROM_EPOCH:
        raise WorkbookError(
            f"Cannot look {days:g} days ahead. Give a number above 0; an element set is good for "
            f"{MOST_DAYS_FROM_EPOCH} days each side of its epoch."
        )
    first = place.local(start)
    # Days on the local clock: the one on which summer time begins has 23 hours.
    last = place.local(first.tz_localize(None) + pd.Timedelta(days=days))
    elements.require_near(first, last)

    # Search a little wider, so that a pass under way at either end has its true rise and set.
    search = TIMESCALE.from_datetimes([first - LONGER_THAN_ANY_PASS, last + LONGER_THAN_ANY_PASS])
    observer = wgs84.latlon(place.latitude, place.longitude)
    times, events = elements.satellite.find_events(observer, search[0], search[1], min_elevation)
    moments = pd.DatetimeIndex(times.utc_datetime() if len(events) else [])
    rises = np.flatnonzero((events[:-2] == RISE) & (events[1:-1] == PEAK) & (events[2:] == SET)).tolist()
    return _follow(elements, place, [moments[at : at + 3] for at in rises if first <= moments[at + 1] < last])


def highest_latitude(elements: Elements, min_elevation: float = 10) -> float:
    """About how far north or south one can stand and ever have the station above `min_elevation` degrees."""
    orbit, elevation = elements.satellite.model, np.radians(min_elevation)
    reach = np.arccos(np.cos(elevation) / (1 + orbit.alta)) - elevation
    return float(np.degrees(orbit.inclo + reach))


def _follow(elements: Elements, place: Place, events: list[pd.DatetimeIndex]) -> list[Pass]:
    """A pass for each rise, peak and set. They are computed together, since each call to Skyfield has a fixed cost."""
    if not events:
        return []
    paths = [pd.date_range(rise.round("s"), setting.round("s"), freq="s") for rise, _, setting in events]
    view = look_angles(elements, place, paths[0].append(paths[1:]))
    # Near the zenith the station moves a degree a second, so the peak is measured before its time is rounded.
    peaks = look_angles(elements, place, [peak for _, peak, _ in events])
    peaks["time"] = peaks["time"].dt.tz_convert("UTC").dt.round("s").dt.tz_convert(place.tz)
    bounds = pairwise(accumulate(map(len, paths), initial=0))
    return [Pass(view.iloc[start:end].reset_index(drop=True), peaks.iloc[n]) for n, (start, end) in enumerate(bounds)]
