"""The Sun as seen from the turning Earth.

Vectors have shape (3, n) and turn with the Earth: x points to longitude 0, and z to the North Pole.
"""

import numpy as np
from numpy.typing import NDArray
from skyfield.api import Time
from skyfield.functions import from_spherical, mxv, rot_z

from etl_workbook.sunlight import is_sunlit, towards_sun

__all__ = ["is_sunlit", "sun_direction", "sun_elevation"]


def sun_direction(times: Time) -> NDArray[np.float64]:
    """Unit vectors towards the Sun."""
    return mxv(rot_z(-np.radians(times.gmst * 15)), towards_sun(times.tt))


def sun_elevation(sun: NDArray[np.float64], latitude: float, longitude: float) -> NDArray[np.float64]:
    """Degrees above the horizon of a place."""
    straight_up = from_spherical(1, np.radians(latitude), np.radians(longitude))
    return np.degrees(np.arcsin(np.clip(straight_up @ sun, -1, 1)))
