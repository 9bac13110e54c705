"""Checks and hints for lesson 12, Spot the ISS."""

from collections.abc import Callable
from types import CodeType
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field
from skyfield.api import wgs84

from etl_workbook.checks import Case, LessonParameters, TimeZone, Trial, cases, exercise
from etl_workbook.iss.elements import MOST_DAYS_FROM_EPOCH, parse_elements
from etl_workbook.iss.orbit import TIMESCALE
from etl_workbook.iss.passes import Place, find_passes

ELEMENTS_OF_2022 = """
1 25544U 98067A   22283.86844078  .00016335  00000+0  29444-3 0  9995
2 25544  51.6418 123.4651 0003105 285.2032 202.0123 15.49917691363127
"""
POINTS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]
NOTICE, WHEN = ["when", "azimuth", "highest"], "%Y-%m-%d %H:%M"
NO_WRAP = "Just short of 360 degrees, the nearest point is north again. Position 8 must become 0: `%` can do that."


class Parameters(LessonParameters):
    services = ["celestrak"]

    latitude: Annotated[float, Field(ge=-90, le=90)]
    longitude: Annotated[float, Field(ge=-180, le=180)]
    tz: TimeZone
    days: Annotated[int, Field(ge=1, le=MOST_DAYS_FROM_EPOCH)]


def is_near(got: Any, expected: Any, tolerance: Any = 0, share: float = 0) -> bool:
    try:
        return np.shape(got) == np.shape(expected) and bool(np.allclose(got, expected, rtol=share, atol=tolerance))
    except (TypeError, ValueError):
        return False


def names_used(function: Any) -> list[str]:
    """The notebook's variables, and the attributes, that a function's code mentions."""
    names: list[str] = []
    codes = [getattr(function, "__code__", None)]
    for code in codes:
        if isinstance(code, CodeType):
            names += code.co_names
            codes += code.co_consts
    return names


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
        "last_word": "You took the line's last word. When a space follows the field, that word is another one. Find "
        "the field by its position, with a slice.",
        "ends_early": "Your slice ends one character early, and loses the last digit. A slice leaves its end out, so "
        "to include character 63 it must end at 63.",
        "in_seconds": "That is the period in seconds. A day has 24 * 60 minutes.",
        "rounded": "The period is rounded. Return it as it is.",
        "upside_down": "The division is the wrong way round. More orbits in a day make each one shorter.",
        "still_text": "A slice of a text is still text. Turn it into a number with `float`.",
    },
)
def period_minutes(trial: Trial, answer: Any) -> None:
    # The next field is a count of orbits. A young satellite's is short, and does not touch the field before it.
    satellites = [(15, 363127), (14, 8127), (2, 4215)]
    lines, known = [], []
    for whole, ending in satellites:
        orbits = float(f"{whole}.{trial.random.randint(1_000_000, 9_999_999)}9")
        lines.append(f"2 43013  98.7131 123.4651 0003105 285.2032 202.0123 {orbits:11.8f}{ending:6}")
        minutes = 1440 / orbits
        known.append(
            {
                "right": minutes,
                "off_by_one": 1440 / (orbits % 10),
                "ends_early": 1440 / (orbits - 9e-8),
                "last_word": minutes if ending > 99_999 else 1440 / ending,
                "orbits_a_day": orbits,
                "in_hours": minutes / 60,
                "in_seconds": minutes * 60,
                "upside_down": 1 / minutes,
            }
        )
    got = [trial.call(answer, line, if_raises={"/: 'int' and 'str'": "still_text"}) for line in lines]
    every = pd.DataFrame(known)
    fitting = [str(name) for name in every if is_near(got, every[name], share=1e-9)]
    fitting += ["rounded" for places in range(7) if got == [round(one, places) for one in every["right"]]]
    for line, one, minutes in zip(lines, got, every["right"], strict=True):
        if not is_near(one, minutes, share=1e-9):
            trial.expect(trial.call(answer, line), minutes, mistakes=dict.fromkeys(fitting, one))


@exercise(
    hints=[
        "The points are 45 degrees apart. What does `azimuth / 45` tell you about a position in `POINTS`?",
        "`round` it to get the nearest. Just short of 360 that gives 8, which must become 0: `% 8` does so.",
    ],
    mistakes={
        "rounds_down": "You gave the last point passed, not the nearest. `int` and `//` round down: use `round`.",
        "no_wrap": NO_WRAP,
        "stops_at_nw": NO_WRAP,
        "wraps_too_soon": "Your positions go back to 0 after 6, so `NW` is never reached. There are eight points: take "
        "the remainder after dividing by 8.",
        "rounds_up": "You gave the next point, not the nearest. Use `round`.",
        "float_position": "A position in a list must be a whole number. `round` gives one.",
    },
)
def compass(trial: Trial, answer: Any) -> None:
    table = []
    for place, (last, following) in enumerate(zip(POINTS, [*POINTS[1:], "N"], strict=True)):
        table.append(Case(45 * place, gives=last))
        for past in (trial.random.randint(1, 22), 22.49):
            table.append(Case(45 * place + past, gives=last, mistakes={"rounds_up": following}))
        wrong: dict[str, Any] = {"rounds_down": last}
        if following == "N":
            wrong |= {"no_wrap": IndexError, "stops_at_nw": last}
        for past in (trial.random.randint(23, 44), 22.51):
            table.append(Case(45 * place + past, gives=following, mistakes=wrong))
    for case in table:
        case.mistakes = {**case.mistakes, "wraps_too_soon": POINTS[round(case.arguments[0] / 45) % 7]}
    trial.call(answer, 100.5, if_raises={"must be integers or slices, not float": "float_position"})
    cases(table, mistakes=trial.exercise.mistakes).check(trial, answer)
    trial.expect(trial.call(answer, 360, if_raises={IndexError: "no_wrap"}), "N")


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
        "lowest_ignored": "Your list has the passes above a fixed height, whatever `lowest` is. Pass `lowest` on to "
        "`find_events`.",
        "lessons_own": "Your function uses the lesson's `iss` or `here`, and the check gives it another satellite "
        "and place. Use the arguments `satellite` and `place` throughout.",
        "not_from_place": "Elevation is measured from somewhere. Subtract the place from the satellite before you "
        "call `at`.",
        "rise_or_set": "Each of your elevations equals `lowest`, so these are the risings or the settings. A peak is "
        "event 1.",
        "in_radians": "These are the elevations in radians. Take `.degrees`.",
        "every_third": "The search began in the middle of a pass, so the peaks are not every third event. Choose "
        "them by their event's number.",
    },
)
def peak_elevations(trial: Trial, answer: Any) -> None:
    elements = parse_elements(ELEMENTS_OF_2022)
    place = Place(trial.random.choice([-1, 1]) * trial.random.randint(42, 50), trial.random.randint(-170, 170))
    observer = wgs84.latlon(place.latitude, place.longitude)
    passes = find_passes(elements, place, "2022-10-11", days=2, min_elevation=0)
    peaks = pd.DataFrame([one.peak for one in passes])

    def call(since: pd.Timestamp, until: pd.Timestamp, lowest: float) -> Any:
        start, end = TIMESCALE.from_datetimes([since, until])
        causes = {"rotation_at": "not_from_place"}
        return trial.call(answer, elements.satellite, observer, start, end, lowest, if_raises=causes)

    def above(lowest: float, column: str = "elevation", first: int = 0) -> list[float]:
        return peaks[first:].query(f"elevation > {lowest}")[column].round(2).tolist()

    # The search starts and ends between passes. One limit is low and one is high, and each lies clear of every peak.
    since, until = peaks["time"].iloc[0] - pd.Timedelta(minutes=20), peaks["time"].iloc[-1] + pd.Timedelta(minutes=20)
    low, high = (
        max(choices, key=lambda limit: (peaks["elevation"] - limit).abs().min())
        for choices in ([1, 2, 3], [20, 25, 30])
    )
    results = {lowest: call(since, until, lowest) for lowest in (high, low, 90)}

    def gives(expected: Callable[[int], Any], tolerance: float = 0.3) -> bool:
        return all(is_near(got, expected(lowest), tolerance) for lowest, got in results.items())

    symptoms = {
        "lessons_own": {"iss", "here"} & set(trial.inside(names_used)(answer)),
        "not_degrees": isinstance(got := results[high], list) and got and hasattr(got[0], "degrees"),
        "every_event": gives(lambda lowest: [one for peak in above(lowest) for one in (lowest, peak, lowest)]),
        "rise_or_set": gives(lambda lowest: [lowest] * len(above(lowest))),
        # Almost straight overhead, the azimuth can be anything.
        "azimuths": all(
            is_near(one, above(lowest, "azimuth"), np.where(np.array(above(lowest)) > 85, 360, 20))
            for lowest, one in results.items()
        ),
        "in_radians": gives(lambda lowest: np.radians(above(lowest)), 0.01),
        "lowest_ignored": gives(lambda _: above(0)) or gives(lambda _: above(10)),
    }
    for lowest, got in results.items():
        if not is_near(got, above(lowest), 0.3):
            got = call(since, until, lowest)  # again, because feedback shows the latest call
            for name in filter(symptoms.get, symptoms):
                trial.mistake(name)
            trial.expect(got, above(lowest))
            return

    trial.situation = "The search began a minute after a peak, while the station was still up."
    first = int(peaks["elevation"].gt(high).argmax())
    got = call(peaks["time"][first] + pd.Timedelta(minutes=1), until, low)
    if not is_near(got, expected := above(low, first=first + 1), 0.3):
        trial.expect(got, expected, mistakes={"every_third": got} if is_near(got, [low] * len(expected), 0.3) else {})
    trial.situation = "No pass got above `lowest` in this time."
    trial.expect(call(since, since + pd.Timedelta(minutes=5), high), [])


@exercise(
    hints=[
        "Write one `if` for each row of the table, in the table's order. `return` ends the function at once.",
        "Take care with the negative number: -3 is higher than -6, and -12 is lower.",
    ],
    mistakes={
        "dark_at_sunset": "With the Sun just below the horizon, the sky is still bright. It counts as dark only below "
        "-6 degrees.",
        "sign_flipped": "Your test of the Sun is the wrong way round. The sky is bright when the Sun is high.",
        "wrong_order": "More than one reason applied, and you did not give the first. Test them in the table's order.",
        "on_the_line": "Look at the limits themselves. Exactly 10 degrees is high enough, and a Sun at exactly -6 "
        "is still too bright.",
        "is_false": "A table's `True` and `False` are NumPy's own, which `is` does not recognise. Write `if sunlit` "
        "or `if not sunlit`.",
        "minus_lost": "Your limit for the Sun is 6 degrees above the horizon. It should be 6 below, which is -6.",
        "shadow_flipped": "Your test of `sunlit` is the wrong way round. The station is in shadow when it is not "
        "sunlit.",
        "shadow_ignored": "A station that is not sunlit was called visible. Test `sunlit` too.",
    },
)
def verdict(trial: Trial, answer: Any) -> None:
    high, low, dark = trial.random.randint(12, 89), trial.random.randint(1, 8), -trial.random.randint(8, 30)
    seen = {"sign_flipped": "too bright", "shadow_flipped": "in shadow"}
    unseen = {"sign_flipped": "too bright", "shadow_flipped": "visible", "shadow_ignored": "visible"}
    twilight = dict.fromkeys(["sign_flipped", "minus_lost", "dark_at_sunset"], "visible")
    one_reason = [
        Case(high, dark, True, gives="visible", mistakes=seen),
        Case(10.01, -6.01, True, gives="visible", mistakes=seen),
        Case(high, dark, False, gives="in shadow", mistakes=unseen),
        *(Case(elevation, dark, True, gives="too low") for elevation in (low, 9.99, 0, -40)),
        *(Case(high, sun, True, gives="too bright", mistakes=twilight) for sun in (-3, -5.99)),
        Case(high, 3, True, gives="too bright", mistakes={"sign_flipped": "visible", "minus_lost": "visible"}),
        Case(high, 25, True, gives="too bright", mistakes={"sign_flipped": "visible"}),
    ]
    cases(one_reason, mistakes=trial.exercise.mistakes).check(trial, answer)
    # Each test is right by itself, so a wrong result from here on has only one explanation.
    later: list[tuple[tuple[float, float, Any], str, dict[str, str]]] = [
        ((low, 25, True), "too low", {"wrong_order": "too bright"}),
        ((low, dark, False), "too low", {"wrong_order": "in shadow"}),
        ((high, 25, False), "too bright", {"wrong_order": "in shadow"}),
        ((low, 25, False), "too low", {}),
        ((10, dark, True), "visible", {"on_the_line": "too low"}),
        ((high, -6, True), "too bright", {"on_the_line": "visible"}),
        ((high, dark, np.False_), "in shadow", {"is_false": "visible"}),
        ((high, dark, np.True_), "visible", {"is_false": "in shadow"}),
    ]
    for arguments, expected, wrong in later:
        trial.expect(trial.call(answer, *arguments), expected, mistakes=wrong)


@exercise(
    hints=[
        'Begin with `sky[sky["visible"]]`, and group that by `number`. Skip a group whose `len` is under `fewest`.',
        "A group's first row is `rows.iloc[0]`. Its time needs `tz_convert(zone)` and then `strftime`.",
        "Append a dictionary for each pass to a list, and make the DataFrame from that list after the loop.",
    ],
    mistakes={
        "whole_pass": "`highest` is the peak of the whole pass, even when that cannot be seen. Keep only the visible "
        "rows before you work anything out.",
        "utc_clock": "The times are in UTC, so people would go out at the wrong hour. Use `tz_convert(zone)` first.",
        "twelve_hours": "The times are on a 12-hour clock, so people cannot tell the evening from the morning. In a "
        "pattern, `%H` is the hour from 00 to 23, and `%I` only counts to 12.",
        "month_for_minute": "`when` has the month in place of the minute. In a pattern, `%m` is the month and `%M` is "
        "the minute.",
        "short_kept": "A pass with fewer than `fewest` visible rows is on the notice. Count the visible rows alone.",
        "exact_dropped": "A pass with exactly `fewest` visible rows is missing. At least that many is `>=`, not `>`.",
        "unseen_rows": "Your notice gives the moment at which each pass rises, even if it cannot be seen. Begin by "
        "keeping only the visible rows.",
        "smallest_azimuth": "`azimuth` is the smallest of the pass. Take the one in its first visible row.",
        "by_label": "pandas found no such label. A group keeps the row labels that it had in `sky`, so take its "
        "first row by position, with `.iloc`.",
        "no_columns": "When no pass qualifies, your table has no columns. Name them when you make the DataFrame.",
        "peak_azimuth": "`azimuth` is the one at the highest point. Take the one in the first visible row.",
        "first_elevation": "`highest` is the elevation of the first visible row. Take the greatest among the visible "
        "rows.",
        "sunlit_only": "A pass in daylight is on the notice. Sunlit is not enough: use the column `visible`.",
        "with_seconds": "`when` has seconds after the minutes. It should be text that ends with the minute.",
        "not_text": "`when` holds the right times, but not as text. `strftime` makes text from a time.",
    },
)
def notice(trial: Trial, answer: Any) -> None:
    zones = trial.random.sample([("Asia/Tokyo", 9), ("America/New_York", -4), ("Asia/Kolkata", 5.5)], 3)
    table = []
    for (zone, hours), fewest in zip(zones, (1, 3, 6), strict=True):
        sky, passes = invent_sky(trial, hours)
        seen = passes[passes["rows"] > 0]
        kept = seen[seen["rows"] >= fewest]
        wrong = {
            "whole_pass": kept.assign(highest=kept["peak"]),
            "first_elevation": kept.assign(highest=kept["first"]),
            "utc_clock": kept.assign(when=kept["time"].dt.strftime(WHEN)),
            "twelve_hours": kept.assign(when=kept["clock"].dt.strftime("%Y-%m-%d %I:%M")),
            "month_for_minute": kept.assign(when=kept["clock"].dt.strftime("%Y-%m-%d %H:%m")),
            "with_seconds": kept.assign(when=kept["clock"].dt.strftime(f"{WHEN}:%S")),
            "not_text": kept.assign(when=kept["time"]),
            "short_kept": seen,
            "exact_dropped": kept[kept["rows"] > fewest],
            "sunlit_only": passes[passes["sunlit"] >= fewest],
            "smallest_azimuth": kept.assign(azimuth=kept["smallest"]),
            "peak_azimuth": kept.assign(azimuth=kept["at_peak"]),
            "unseen_rows": passes.assign(when=passes["rises"], azimuth=passes["rises_at"], highest=passes["peak"]),
        }
        wrong = {name: rows[NOTICE] for name, rows in wrong.items()}
        wrong["no_columns"] = kept[NOTICE] if len(kept) else pd.DataFrame()
        table.append(Case(sky, zone, fewest, gives=kept[NOTICE], mistakes=wrong))
    error = trial.attempt(answer, *table[0].arguments).error
    if isinstance(error, KeyError) and str(error) == "0":
        trial.mistake("by_label")
    cases(table, mistakes=trial.exercise.mistakes).check(trial, answer)
    trial.expect(trial.call(answer, sky.assign(sun=5.0, visible=False), zone, 1), pd.DataFrame(columns=NOTICE))


def invent_sky(trial: Trial, hours_ahead: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Passes of six rows each, and the facts about each pass that a right or a wrong notice would show."""
    ahead = pd.Timedelta(hours=hours_ahead)
    # The passes lie on both sides of local midnight, so that a 12-hour clock or UTC's date shows in any zone.
    evening = pd.Timestamp(f"2025-06-{trial.random.randint(1, 25)} 19:07:10", tz="UTC") - ahead
    rows, passes = [], []
    # Each pass is sunlit from one row up to another. The second is in daylight, and the last in shadow throughout.
    for number, (since, until) in enumerate([(3, 6), (1, 5), (1, 6), (5, 6), (0, 2), (1, 5), (2, 5), (0, 0)], start=5):
        clock = [evening + ahead + pd.Timedelta(minutes=95 * (number - 4) + n) for n in range(6)]
        heights = [10.0, 30.5, trial.random.randint(50, 85) + 0.3, 35.2, 20.1, 11.4]
        bearings = [number + (290.5 - 40 * n if number % 2 else 60.5 + 40 * n) for n in range(6)]
        sun, lit = 20.0 if number == 6 else -12.0, range(since, until)
        rows += [
            (number, clock[n] - ahead, heights[n], bearings[n], sun, n in lit, n in lit and sun < 0) for n in range(6)
        ]
        top = max(lit, key=heights.__getitem__, default=0)
        passes.append(
            {"when": f"{clock[since]:{WHEN}}", "azimuth": bearings[since], "highest": heights[top]}
            | {"rows": len(lit) * (sun < 0), "sunlit": len(lit), "time": clock[since] - ahead, "clock": clock[since]}
            | {"rises": f"{clock[0]:{WHEN}}", "rises_at": bearings[0], "peak": heights[2], "first": heights[since]}
            | {"at_peak": bearings[top], "smallest": min(bearings[since:until], default=0)}
        )
    columns = ["number", "time", "elevation", "azimuth", "sun", "sunlit", "visible"]
    return pd.DataFrame(rows, columns=columns), pd.DataFrame(passes)
