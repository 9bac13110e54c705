"""When the station crosses the sky of a place, and whether it can be seen.

Importing pandas takes longer than finding a week's passes, so it is imported only when a DataFrame is asked for.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from skyfield.api import wgs84
from skyfield.framelib import itrs
from skyfield.functions import rot_y, rot_z, to_spherical

from etl_workbook.errors import WorkbookError
from etl_workbook.iss.clock import TIMESCALE, ground_times
from etl_workbook.iss.elements import MOST_DAYS_FROM_EPOCH, Elements
from etl_workbook.iss.sun import is_sunlit, sun_direction, sun_elevation
from etl_workbook.iss.zones import find_zone

if TYPE_CHECKING:
    import pandas as pd

View = dict[str, np.ndarray]  # the columns of `look_angles`, with times in Unix seconds

DARK_BELOW_DEGREES = -6  # the end of civil twilight
LONGER_THAN_ANY_PASS = timedelta(minutes=20)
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

    @property
    def zone(self) -> tzinfo:
        assert isinstance(self.tz, tzinfo)
        return self.tz

    def local(self, moment: str | date) -> datetime:
        """The moment on this place's clock. One that names no zone is taken to be on it already."""
        stamp = _read_time(moment) if isinstance(moment, str) else moment
        stamp = stamp if isinstance(stamp, datetime) else datetime.combine(stamp, time())
        if not 1957 <= stamp.year <= 2056:
            raise WorkbookError(f"Check the year {stamp.year}: element sets can only cover 1957 to 2056.")
        stamp = datetime.combine(stamp.date(), stamp.time(), stamp.tzinfo or self.zone)
        return stamp.astimezone(UTC).astimezone(self.zone)


class Sight(NamedTuple):
    """Where to look at one moment."""

    time: datetime
    azimuth: float
    elevation: float


@dataclass(frozen=True, eq=False)
class Pass:
    """One crossing of the sky. `view` has every second from rise to set, and `peak_view` only the peak."""

    view: View
    peak_view: View
    zone: tzinfo
    number: int  # its place among the passes found, which labels its row in a DataFrame of peaks

    @cached_property
    def path(self) -> "pd.DataFrame":
        """`look_angles` for every second from rise to set."""
        return _frame(self.view, self.zone)

    @cached_property
    def peak(self) -> "pd.Series":
        return _frame(self.peak_view, self.zone).iloc[0].rename(self.number)

    @property
    def rise(self) -> "pd.Series":
        return self.path.iloc[0]

    @property
    def set(self) -> "pd.Series":
        return self.path.iloc[-1]

    @property
    def seen(self) -> "pd.DataFrame":
        """The part of the path in which the station can be seen."""
        return self.path[self.path["visible"]]

    @cached_property
    def visible_seconds(self) -> int:
        visible = self.view["visible"]
        return int((visible[1:] & visible[:-1]).sum())

    @property
    def visibility(self) -> str:
        """Either "visible", or the reason why not."""
        if self.visible_seconds:
            return "visible"
        return "in shadow" if self.peak_view["sun_elevation"][0] < DARK_BELOW_DEGREES else "sky too bright"

    def events(self) -> tuple[Sight, Sight, Sight]:
        """The rise, the peak and the set."""
        return self._sight(self.view, 0), self._sight(self.peak_view, 0), self._sight(self.view, -1)

    def best_part(self) -> tuple[Sight, Sight, Sight]:
        """The first, highest and last second of the visible part, or of the whole pass if it has none."""
        rows = np.flatnonzero(self.view["visible"] | (not self.visible_seconds))
        highest = rows[self.view["elevation"][rows].argmax()]
        return self._sight(self.view, rows[0]), self._sight(self.view, highest), self._sight(self.view, rows[-1])

    def _sight(self, view: View, row: int) -> Sight:
        seconds, azimuth, elevation = (float(view[name][row]) for name in Sight._fields)
        return Sight(datetime.fromtimestamp(seconds, self.zone), azimuth, elevation)

    def __repr__(self) -> str:
        _, peak, _ = self.events()
        return f"<Pass {peak.time:%Y-%m-%d %H:%M:%S %Z}, {peak.elevation:.0f}°, {self.visibility}>"


def compass(azimuth: float) -> str:
    """The nearest of the sixteen compass points to a bearing in degrees."""
    return COMPASS[round(azimuth / 22.5) % 16]


def look_angles(elements: Elements, place: Place, times: Iterable[datetime]) -> "pd.DataFrame":
    """Where to look at each `time`: `azimuth`, `elevation`, `distance_km`, `sun_elevation`, `sunlit` and `visible`."""
    return _frame(_view(elements, place, np.array([_unix_seconds(moment) for moment in times])), place.zone)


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
    last = place.local(first.replace(tzinfo=None) + timedelta(days=days))
    elements.require_near(first, last)
    first, last = first.astimezone(UTC), last.astimezone(UTC)

    # Search a little wider, so that a pass under way at either end has its true rise and set.
    search = TIMESCALE.from_datetimes([first - LONGER_THAN_ANY_PASS, last + LONGER_THAN_ANY_PASS])
    observer = wgs84.latlon(place.latitude, place.longitude)
    times, events = elements.satellite.find_events(observer, search[0], search[1], min_elevation)
    moments = list(times.utc_datetime()) if len(events) else []
    rises = np.flatnonzero((events[:-2] == RISE) & (events[1:-1] == PEAK) & (events[2:] == SET)).tolist()
    return _follow(elements, place, [moments[at : at + 3] for at in rises if first <= moments[at + 1] < last])


def highest_latitude(elements: Elements, min_elevation: float = 10) -> float:
    """About how far north or south one can stand and ever have the station above `min_elevation` degrees."""
    orbit, elevation = elements.satellite.model, np.radians(min_elevation)
    reach = np.arccos(np.cos(elevation) / (1 + orbit.alta)) - elevation
    return float(np.degrees(orbit.inclo + reach))


def _follow(elements: Elements, place: Place, events: list[list[datetime]]) -> list[Pass]:
    """A pass for each rise, peak and set. They are computed together, since each call to Skyfield has a fixed cost."""
    if not events:
        return []
    paths = [np.arange(round(rise.timestamp()), round(setting.timestamp()) + 1) for rise, _, setting in events]
    view = _view(elements, place, np.concatenate([*paths, [peak.timestamp() for _, peak, _ in events]]))
    # Near the zenith the station moves a degree a second, so the peak is measured before its time is rounded.
    view["time"] = view["time"].round()
    bounds = pairwise(accumulate([*map(len, paths), *[1] * len(events)], initial=0))
    parts = [{name: values[start:end] for name, values in view.items()} for start, end in bounds]
    return [Pass(parts[number], peak, place.zone, number) for number, peak in enumerate(parts[len(events) :])]


def _view(elements: Elements, place: Place, seconds: np.ndarray) -> View:
    moments = ground_times(seconds)
    station, sun = elements.satellite.at(moments).frame_xyz(itrs).km, sun_direction(moments)
    observer = wgs84.latlon(place.latitude, place.longitude)
    to_the_horizon = rot_y(np.radians(place.latitude))[::-1] @ rot_z(-np.radians(place.longitude))
    distance, elevation, azimuth = to_spherical(to_the_horizon @ (station - observer.itrs_xyz.km[:, None]))
    view = {
        "time": seconds,
        "azimuth": np.degrees(azimuth),
        "elevation": np.degrees(elevation),
        "distance_km": distance,
        "sun_elevation": sun_elevation(sun, place.latitude, place.longitude),
        "sunlit": is_sunlit(sun, station),
    }
    return view | {"visible": view["sunlit"] & (view["sun_elevation"] < DARK_BELOW_DEGREES) & (elevation > 0)}


def _frame(view: View, zone: tzinfo) -> "pd.DataFrame":
    import pandas as pd

    times = pd.to_datetime((view["time"] * 1e6).round().astype(np.int64), unit="us", utc=True)
    return pd.DataFrame(view | {"time": times.tz_convert(zone)})


def _unix_seconds(moment: datetime) -> float:
    if moment.tzinfo is None:
        raise WorkbookError(f"The time {moment} has no zone: try pd.to_datetime(..., utc=True).")
    return moment.timestamp()


def _read_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        import pandas as pd

        return pd.Timestamp(text)
