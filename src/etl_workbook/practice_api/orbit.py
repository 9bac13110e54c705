"""Where the station is at a given time, from the bundled element set.

SGP4 is called directly. Skyfield would be most of the cost of a request, and it corrects for the Earth's uneven
rotation from tables that change between its releases, so the lessons' longitudes would change with them.
Libraries are imported at the first position, so that the API starts at once.
"""

from dataclasses import dataclass
from functools import cache
from math import atan2, cos, degrees, hypot, sin, sqrt
from typing import Any

from etl_workbook.paths import DATA
from etl_workbook.practice_api.clock import DAY
from etl_workbook.practice_api.messages import Refusal

# WGS84's Earth: its radius at the equator in km, and the square of its eccentricity.
RADIUS = 6378.137
ECCENTRICITY_SQUARED = 0.00669437999014
UNIX_EPOCH = 2440587.5  # as a Julian date


@dataclass
class Position:
    latitude: float  # WGS84, as on maps
    geocentric_latitude: float
    longitude: float
    altitude: float  # km
    velocity: float  # km/h
    sunlit: bool


@cache
def element_set() -> str:
    return (DATA / "iss.tle").read_text(encoding="utf-8")


@cache
def satellite() -> Any:
    from sgp4.api import Satrec

    return Satrec.twoline2rv(*element_set().splitlines()[1:])


def position(unix: int) -> Position:
    import numpy as np
    from sgp4.propagation import gstime

    from etl_workbook.sunlight import is_sunlit, towards_sun

    days = unix / DAY
    problem, (x, y, z), velocity = satellite().sgp4(UNIX_EPOCH, days)
    if problem or hypot(x, y, z) > RADIUS + 1000:  # decades back, SGP4 gives nonsense without complaint
        raise Refusal(503, "The clock is too far from February 2026 for the element set. Set it nearer")
    from_axis = hypot(x, y)
    latitude = geocentric = atan2(z, from_axis)
    for _ in range(4):  # each round makes the error about 150 times smaller
        normal = RADIUS / sqrt(1 - ECCENTRICITY_SQUARED * sin(latitude) ** 2)
        latitude = atan2(z + ECCENTRICITY_SQUARED * normal * sin(latitude), from_axis)
    return Position(
        latitude=degrees(latitude),
        geocentric_latitude=degrees(geocentric),
        longitude=(degrees(atan2(y, x) - gstime(UNIX_EPOCH + days)) + 180) % 360 - 180,
        altitude=from_axis / cos(latitude) - normal,
        velocity=hypot(*velocity) * 3600,
        sunlit=bool(is_sunlit(towards_sun(UNIX_EPOCH + days), np.array([x, y, z]))),
    )
