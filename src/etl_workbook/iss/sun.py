"""The Sun by a formula good to about a hundredth of a degree, so that no ephemeris has to be downloaded.

Vectors have shape (3, n) and turn with the Earth: x points to longitude 0, and z to the North Pole.
"""

import numpy as np
from numpy.typing import NDArray
from skyfield.api import Time, wgs84
from skyfield.functions import from_spherical

NOON_1_JANUARY_2000 = 2451545.0  # as a Julian date


def sun_direction(times: Time) -> NDArray[np.float64]:
    """Unit vectors towards the Sun, by the Astronomical Almanac's low-precision formula."""
    days = times.tt - NOON_1_JANUARY_2000
    anomaly = np.radians(357.528 + 0.9856003 * days)
    along_ecliptic = np.radians(280.460 + 0.9856474 * days + 1.915 * np.sin(anomaly) + 0.020 * np.sin(2 * anomaly))
    tilt = np.radians(23.439 - 0.0000004 * days)
    declination = np.arcsin(np.sin(tilt) * np.sin(along_ecliptic))
    right_ascension = np.arctan2(np.cos(tilt) * np.sin(along_ecliptic), np.cos(along_ecliptic))
    return from_spherical(1, declination, right_ascension - np.radians(times.gmst * 15))


def sun_elevation(sun: NDArray[np.float64], latitude: float, longitude: float) -> NDArray[np.float64]:
    """Degrees above the horizon of a place."""
    straight_up = from_spherical(1, np.radians(latitude), np.radians(longitude))
    return np.degrees(np.arcsin(np.clip(straight_up @ sun, -1, 1)))


def is_sunlit(sun: NDArray[np.float64], station_km: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether the station is outside the Earth's shadow, taken as a cylinder."""
    towards_sun = (station_km * sun).sum(axis=0)
    from_axis = np.linalg.norm(station_km - towards_sun * sun, axis=0)
    return (towards_sun > 0) | (from_axis > wgs84.radius.km)
