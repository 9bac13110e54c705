"""Unix time as Skyfield's time."""

import numpy as np
from numpy.typing import NDArray
from skyfield.api import Time, load

TIMESCALE = load.timescale(builtin=True)  # from tables inside Skyfield: nothing is downloaded


def ground_times(unix_seconds: NDArray[np.float64]) -> Time:
    """Times for positions measured from the ground. They are of no use for positions among the stars."""
    # Unix time skips leap seconds, so whole days must be counted apart from the seconds in a day.
    days, seconds = np.divmod(unix_seconds, 86400)
    times = TIMESCALE.utc(1970, 1, 1 + days, 0, 0, seconds)
    # Skyfield turns the station to the stars' axes and back again. As its own find_events does, skip both turns.
    times.gast = np.zeros(len(days))
    times.M = times.MT = np.identity(3)
    return times
