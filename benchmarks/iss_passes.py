"""`iss passes` as a whole process, against the plain Skyfield script that a user would write for the same days."""

import sys
from functools import partial

from timing import compile_the_workbook, print_table, process, process_medians

from etl_workbook import paths

TLE = paths.DATA / "iss.tle"
LONGITUDE = 2.35
# Latitude, start and days. The longest is nearly all of the 14 days on each side of the bundled elements' epoch.
CASES = [
    (48.86, "2026-02-19T00:00Z", 1),
    (48.86, "2026-02-15T00:00Z", 7),
    *((latitude, "2026-01-31T20:00Z", 27.9) for latitude in (48.86, 0.0, -35.0)),
]
FORMATS = {"table": "min ", "csv": ",visible\n", "ics": "BEGIN:VEVENT"}  # and what each has once for a pass

# At its best: no pandas, all passes in one call, and Skyfield's documented short cut for nutation.
# It borrows our formula for the Sun, where a user would have to download an ephemeris.
SKYFIELD = """
import sys
from datetime import datetime
import numpy as np
from skyfield.api import EarthSatellite, load, wgs84
from skyfield.framelib import itrs
from skyfield.nutationlib import iau2000b_radians
from etl_workbook.iss.sun import is_sunlit, sun_direction, sun_elevation

tle, start, *numbers = sys.argv[1:]
latitude, longitude, days = map(float, numbers)
timescale = load.timescale()
iss = EarthSatellite(*open(tle, encoding="utf-8").read().splitlines()[1:])
first = timescale.from_datetime(datetime.fromisoformat(start))
times, events = iss.find_events(wgs84.latlon(latitude, longitude), first, first + days, 10)
rises = np.flatnonzero(events[:-2] == 0)
seconds = [np.arange(times.tt[rise], times.tt[rise + 2], 1 / 86400) for rise in rises]
moments = timescale.tt_jd(np.concatenate(seconds))
moments._nutation_angles_radians = iau2000b_radians(moments)
sun = sun_direction(moments)
visible = is_sunlit(sun, iss.at(moments).frame_xyz(itrs).km) & (sun_elevation(sun, latitude, longitude) < -6)
for rise, seen in zip(rises, np.split(visible, np.cumsum([len(each) for each in seconds])[:-1])):
    if seen.sum() > 1:
        print(times[rise + 1].utc_iso(), seen.sum(), "seconds")
"""


def compare(latitude: float, start: str, days: float) -> list[object]:
    workbook = [sys.executable, "-m", "etl_workbook", "iss", "passes", "--tle", TLE, "--tz", "UTC"]
    workbook += ["--lat", latitude, "--lon", LONGITUDE, "--from", start, "--days", days]
    commands = {"Skyfield": [sys.executable, "-c", SKYFIELD, TLE, start, latitude, LONGITUDE, days]}
    commands |= {form: [*workbook, "--format", form] for form in FORMATS}
    runs = process_medians({name: partial(process, command) for name, command in commands.items()}, repeat=7)
    visible = runs["Skyfield"].output.count("seconds")
    assert all(runs[form].output.replace("\r", "").count(mark) == visible for form, mark in FORMATS.items())
    ratio = runs["table"].seconds / runs["Skyfield"].seconds
    return [latitude, f"{days:g}", visible, *(run.seconds for run in runs.values()), ratio]


def main() -> None:
    compile_the_workbook()
    print_table(
        ["latitude", "days", "visible passes", "Skyfield, s", *(f"{form}, s" for form in FORMATS), "table, x Skyfield"],
        [compare(*case) for case in CASES],
    )


if __name__ == "__main__":
    main()
