"""Checks and hints for lesson 12, Spot the ISS."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field
from skyfield.api import wgs84

from etl_workbook.checks import LessonParameters, TimeZone, Trial, exercise
from etl_workbook.iss.elements import MOST_DAYS_FROM_EPOCH, parse_elements
from etl_workbook.iss.orbit import TIMESCALE
from etl_workbook.iss.passes import Place, find_passes

ELEMENTS_OF_2022 = """
1 25544U 98067A   22283.86844078  .00016335  00000+0  29444-3 0  9995
2 25544  51.6418 123.4651 0003105 285.2032 202.0123 15.49917691363127
"""
BEARINGS = {"N": 0, "NE": 45, "E": 90, "SE": 135, "S": 180, "SW": 225, "W": 270, "NW": 315}


class Parameters(LessonParameters):
    services = ["celestrak"]

    latitude: Annotated[float, Field(ge=-90, le=90)]
    longitude: Annotated[float, Field(ge=-180, le=180)]
    tz: TimeZone
    days: Annotated[int, Field(ge=1, le=MOST_DAYS_FROM_EPOCH)]


def is_near(got: Any, expected: Any, tolerance: float) -> bool:
    try:
        return np.shape(got) == np.shape(expected) and bool(np.allclose(got, expected, rtol=0, atol=tolerance))
    except (TypeError, ValueError):
        return False


@exercise(
    hints=[
        "Characters 9 to 16 were `line2[8:16]`. Take one from the first number, and leave the second as it is.",
        "Turn the slice into a number with `float`. A day's 1,440 minutes are shared among that many orbits.",
    ],
    mistakes={
        "off_by_one": "Your slice starts one character late, and loses the first digit. Python counts from 0, so "
        "character 53 is at index 52.",
        "orbits_a_day": "That is the number of orbits in a day. Divide the minutes of a day by it.",
        "in_hours": "That is the period in hours. A day has 24 * 60 minutes.",
        "last_word": "You took the line's last word. Here a space follows the field, so that word is another one. "
        "Find the field by its position, with a slice.",
    },
)
def period_minutes(trial: Trial, answer: Any) -> None:
    periods = trial.random.sample([90, 96, 100, 112.5, 125, 128], 2)
    # A young satellite's count of orbits is short, and does not touch the field before it.
    for minutes, ending in zip(periods, [363127, 8127], strict=True):
        orbits = 1440 / minutes
        got = trial.call(answer, f"2 43013  98.7131 123.4651 0003105 285.2032 202.0123 {orbits:11.8f}{ending:6}")
        wrong = {"off_by_one": 1440 / (orbits - 10), "orbits_a_day": orbits, "in_hours": minutes / 60}
        if not is_near(got, minutes, 1e-4):
            trial.expect(got, minutes, mistakes=wrong | {"last_word": 1440 / ending})


@exercise(
    hints=[
        "The points are 45 degrees apart. What does `azimuth / 45` tell you about a position in `POINTS`?",
        "`round` it to get the nearest. Just short of 360 that gives 8, which must become 0: `% 8` does so.",
    ],
    mistakes={
        "rounds_down": "You gave the last point passed, not the nearest. `int` and `//` round down: use `round`.",
        "no_wrap": "Just short of 360 degrees, the nearest point is north again. Wrap the position round with `% 8`.",
    },
)
def compass(trial: Trial, answer: Any) -> None:
    points = list(BEARINGS)
    for place, (point, bearing) in enumerate(BEARINGS.items()):
        trial.expect(trial.call(answer, bearing + trial.random.randint(0, 22)), point)
        if bearing:
            got = trial.call(answer, bearing - trial.random.randint(1, 22) - 0.2)
            trial.expect(got, point, mistakes={"rounds_down": points[place - 1]})
    for azimuth in (trial.random.randint(338, 349), 360):
        got = trial.call(answer, azimuth, if_raises={IndexError: "no_wrap"})
        trial.expect(got, "N", mistakes={"no_wrap": "NW"})


@exercise(
    hints=[
        "Call `satellite.find_events` as the lesson did, with `lowest` as its `altitude_degrees`. A peak is event 1.",
        "For each peak's time, `(satellite - place).at(time).altaz()` gives three things. You need `.degrees` of "
        "the first.",
    ],
    mistakes={
        "every_event": "Your list has the risings and settings too. Keep only the times whose event is 1.",
        "azimuths": "These are the azimuths. `altaz()` gives the elevation first, then the azimuth and the distance.",
        "not_degrees": "Your list holds Skyfield's `Angle` objects. Take `.degrees` of each to get a number.",
        "lowest_ignored": "Some of your passes never reach `lowest` degrees. Pass it on, as `altitude_degrees=lowest`.",
        "lessons_own": "Some of your peaks are below the horizon, so they belong to another satellite or place. Use "
        "the arguments `satellite` and `place` throughout, and not the lesson's `iss` and `here`.",
        "not_from_place": "Elevation is measured from somewhere. Subtract the place first: "
        "`(satellite - place).at(time)`.",
    },
)
def peak_elevations(trial: Trial, answer: Any) -> None:
    elements = parse_elements(ELEMENTS_OF_2022)
    place = Place(trial.random.choice([-1, 1]) * trial.random.randint(42, 50), trial.random.randint(-170, 170))
    passes = find_passes(elements, place, "2022-10-11", days=2)
    # The search starts and ends between passes, and each limit lies clear of every peak.
    margin = pd.Timedelta(minutes=20)
    start, end = TIMESCALE.from_datetimes([passes[0].rise["time"] - margin, passes[-1].set["time"] + margin])
    heights = np.sort([one.peak["elevation"] for one in passes])
    widest = np.argsort(np.diff(heights))[-2:]
    for lowest in np.round((heights[widest] + heights[widest + 1]) / 2, 1).tolist():
        peaks = [one.peak for one in passes if one.peak["elevation"] > lowest]
        expected = [round(float(peak["elevation"]), 2) for peak in peaks]
        observer = wgs84.latlon(place.latitude, place.longitude)
        causes = {"rotation_at": "not_from_place"}
        got = trial.call(answer, elements.satellite, observer, start, end, lowest, if_raises=causes)
        if is_near(got, expected, 0.3):
            continue
        if isinstance(got, list) and got:
            if hasattr(got[0], "degrees"):
                trial.mistake("not_degrees")
            if len(got) == 3 * len(peaks) and is_near(got[1::3], expected, 0.3):
                trial.mistake("every_event")
            if is_near(got, [peak["azimuth"] for peak in peaks], 10):
                trial.mistake("azimuths")
            if len(got) > len(peaks) and 0 <= min(got) < lowest:
                trial.mistake("lowest_ignored")
            if any(isinstance(one, float) and one < 0 for one in got):
                trial.mistake("lessons_own")
        trial.expect(got, expected)


@exercise(
    hints=[
        "Write one `if` for each row of the table, in the table's order. `return` ends the function at once.",
        "Take care with the negative number: -3 is higher than -6, and -12 is lower.",
    ],
    mistakes={
        "dark_at_sunset": "With the Sun just below the horizon, the sky is still bright. It counts as dark only below "
        "-6 degrees.",
        "sign_flipped": "Your test of the Sun is the wrong way round. The sky is bright when `sun >= -6`.",
        "wrong_order": "More than one reason applied, and you did not give the first. Test them in the table's order.",
        "on_the_line": "Look at the limits themselves. Exactly 10 degrees is high enough, and a Sun at exactly -6 "
        "is still too bright.",
        "is_false": "A table's `True` and `False` are NumPy's own, which `is` does not recognise. Write `if sunlit` "
        "or `if not sunlit`.",
    },
)
def verdict(trial: Trial, answer: Any) -> None:
    high, low, dark = trial.random.randint(11, 89), trial.random.randint(1, 9), -trial.random.randint(7, 30)
    cases: list[tuple[tuple[float, float, Any], str, dict[str, str]]] = [
        ((high, dark, True), "visible", {"sign_flipped": "too bright"}),
        ((high, dark, False), "in shadow", {}),
        ((low, dark, True), "too low", {}),
        ((high, 25, True), "too bright", {}),
        ((high, -trial.random.randint(1, 5), True), "too bright", {"dark_at_sunset": "visible"}),
        ((low, 25, True), "too low", {"wrong_order": "too bright"}),
        ((low, dark, False), "too low", {"wrong_order": "in shadow"}),
        ((high, -5, False), "too bright", {"wrong_order": "in shadow"}),
        ((10, -6.1, True), "visible", {"on_the_line": "too low"}),
        ((high, -6, True), "too bright", {"on_the_line": "visible"}),
        ((high, dark, np.False_), "in shadow", {"is_false": "visible"}),
        ((high, dark, np.True_), "visible", {"is_false": "in shadow"}),
    ]
    for arguments, expected, wrong in cases:
        trial.expect(trial.call(answer, *arguments), expected, mistakes=wrong)


@exercise(
    hints=[
        'Begin with `sky[sky["visible"]]`, and group that by `number`. Skip a group whose `len` is under `fewest`.',
        "A group's first row is `rows.iloc[0]`. Its time needs `tz_convert(zone)` and then `strftime`.",
        "Append a dictionary for each pass to a list, and make the DataFrame from that list after the loop.",
    ],
    mistakes={
        "whole_pass": "`highest` is the peak of the whole pass, which happens in shadow. Keep only the visible rows "
        "before you work anything out.",
        "utc_clock": "The times are in UTC, so people would go out at the wrong hour. Use `tz_convert(zone)` first.",
        "twelve_hours": "The times are on a 12-hour clock, so people cannot tell the evening from the morning. In a "
        "pattern, `%H` is the hour from 00 to 23, and `%I` only counts to 12.",
        "short_kept": "A pass with fewer than `fewest` visible rows is on the notice. Count the visible rows alone.",
        "exact_dropped": "A pass with exactly `fewest` visible rows is missing. At least that many is `>=`, not `>`.",
        "unseen_rows": "Your notice gives the moment at which each pass rises, even if it cannot be seen. Begin by "
        "keeping only the visible rows.",
        "smallest_azimuth": "`azimuth` is the smallest of the pass. Take the one in its first visible row.",
        "by_label": "pandas found no such label. A group keeps the row labels that it had in `sky`, so its first row "
        "is `.iloc[0]`, and not `[0]`. If the error names a column, check its spelling.",
    },
)
def notice(trial: Trial, answer: Any) -> None:
    zones = trial.random.sample([("Asia/Tokyo", 9), ("America/Lima", -5), ("Africa/Nairobi", 3)], 3)
    for (zone, hours), fewest in zip(zones, (2, 3, 5), strict=True):
        # The passes lie on both sides of local midnight, so that a 12-hour clock or UTC's date shows in any zone.
        first = pd.Timestamp(year=2025, month=6, day=trial.random.randint(1, 25), hour=20, minute=7, tz="UTC")
        first -= pd.Timedelta(hours=hours)
        top, rows, known = trial.random.randint(50, 85), [], []
        # Each pass has five rows, and is visible from this one on.
        for number, appears in enumerate([3, 5, 1, 4], start=1):
            times = [first + pd.Timedelta(minutes=95 * number + n) for n in range(5)]
            heights, bearings = [10.0, 30.0, top + number, 35.0, 11.0], [290.0 - 40 * n - number for n in range(5)]
            rows += [(number, times[n], heights[n], bearings[n], -12.0, n >= appears, n >= appears) for n in range(5)]
            if appears < 5:
                local = times[appears] + pd.Timedelta(hours=hours)
                seen = (str(local)[:16], bearings[appears], heights[max(appears, 2)])
                known.append((*seen, str(times[appears])[:16], heights[2], 5 - appears))
        every = pd.DataFrame(known, columns=["when", "azimuth", "highest", "utc", "peak", "rows"])
        kept, columns = every[every["rows"] >= fewest], ["when", "azimuth", "highest"]
        wrong = {
            "whole_pass": kept.assign(highest=kept["peak"])[columns],
            "utc_clock": kept.assign(when=kept["utc"])[columns],
            "twelve_hours": kept.assign(when=pd.to_datetime(kept["when"]).dt.strftime("%Y-%m-%d %I:%M"))[columns],
            "short_kept": every[columns],
            "exact_dropped": kept[kept["rows"] > fewest][columns],
            "smallest_azimuth": kept.assign(azimuth=kept["azimuth"] - 40 * (kept["rows"] - 1))[columns],
        }
        sky = pd.DataFrame(rows, columns=["number", "time", "elevation", "azimuth", "sun", "sunlit", "visible"])
        risings = sky.groupby("number")["azimuth"].first().tolist()
        got = trial.call(answer, sky, zone, fewest, if_raises={KeyError: "by_label"})
        if isinstance(got, pd.DataFrame) and "azimuth" in got and got["azimuth"].isin(risings).any():
            trial.mistake("unseen_rows")
        trial.expect(got, kept[columns], mistakes=wrong)
