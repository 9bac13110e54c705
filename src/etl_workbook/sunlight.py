"""The Sun by a formula good to about a hundredth of a degree, so that no ephemeris has to be downloaded.

A vector has shape (3,), or (3, n) for n times, and starts at the Earth's centre.
"""

import numpy as np
from numpy.typing import NDArray

NOON_1_JANUARY_2000 = 2451545.0  # as a Julian date
EARTH_TILT = np.radians(23.439)
EQUATOR_RADIUS_KM = 6378.137


def towards_sun(julian_date: float | NDArray[np.float64]) -> NDArray[np.float64]:
    """Unit vectors by the Astronomical Almanac's short formula: x points to the March equinox, and z to the pole."""
    days = julian_date - NOON_1_JANUARY_2000
    anomaly = np.radians(357.528 + 0.9856003 * days)
    along_ecliptic = np.radians(280.460 + 0.9856474 * days + 1.915 * np.sin(anomaly) + 0.020 * np.sin(2 * anomaly))
    across = np.sin(along_ecliptic)
    return np.array([np.cos(along_ecliptic), across * np.cos(EARTH_TILT), across * np.sin(EARTH_TILT)])


def is_sunlit(sun: NDArray[np.float64], station_km: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether the station is outside the Earth's shadow, taken as a cylinder. Both vectors need the same axes."""
    sunward = (station_km * sun).sum(axis=0)
    return (sunward > 0) | ((station_km**2).sum(axis=0) - sunward**2 > EQUATOR_RADIUS_KM**2)
