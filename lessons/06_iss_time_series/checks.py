"""Checks and hints for lesson 06, ISS time series."""

import itertools
import re
from collections import Counter
from typing import Any, Self

import pandas as pd
import sqlalchemy
from pydantic import model_validator

from etl_workbook.checks import Case, LessonParameters, OptionalFile, TimeZone, Trial, cases, difference, exercise

SECOND, MINUTE, HOUR = pd.Timedelta(seconds=1), pd.Timedelta(minutes=1), pd.Timedelta(hours=1)
# Hours ahead of UTC in January and in July.
OFFSETS = {"America/Chicago": (-6, -5), "Europe/Athens": (2, 3), "Australia/Adelaide": (10.5, 9.5)}
LONG_WAY = (
    "The step's width was measured the long way round the world. From 179 to -177 is 4 degrees: add 360 to the later "
    "longitude before you subtract."
)
DAYS_LOST = (
    "A step of over a day came out too short, because `.seconds` leaves out the whole days. Use the whole `Timedelta`."
)


class Parameters(LessonParameters):
    services = ["iss"]

    log_file: OptionalFile
    log_tz: TimeZone

    @model_validator(mode="after")
    def _zone_needs_a_file(self) -> Self:
        if self.log_tz != "UTC" and not self.log_file:
            raise ValueError("`log_tz` is the zone of your own log, so set `log_file` too")
        return self


def some_midnight(trial: Trial, month: int = 5) -> pd.Timestamp:
    return pd.Timestamp(year=2025, month=month, day=trial.random.randint(2, 25), tz="UTC")


def log_at(times: list[pd.Timestamp]) -> pd.DataFrame:
    return pd.DataFrame({"timestamp": times, "latitude": 10.0, "longitude": 20.0})


def read_in_utc(engine: sqlalchemy.Engine, query: str) -> pd.DataFrame:
    with engine.begin() as connection:
        connection.execute(sqlalchemy.text("SET LOCAL TIME ZONE 'UTC'"))
        return pd.read_sql(sqlalchemy.text(query.replace(":", r"\:")), connection)


def try_all(trial: Trial, answer: Any, table: list[Case]) -> None:
    cases(table, mistakes=trial.exercise.mistakes).check(trial, answer)


@exercise(
    hints=[
        "There are three steps: from text to naive times, from naive to aware, and from that zone to UTC.",
        "Start with `pd.to_datetime(texts)`. Then use `tz_localize` and `tz_convert`, each behind its own `.dt`.",
    ],
    mistakes={
        "taken_for_utc": "The clock readings were labelled as UTC, which makes them other moments. First say whose "
        "clock they were on, with `tz_localize(zone)`.",
        "not_converted": "These are the right moments, but they are not shown in UTC. One more step is needed: "
        "`tz_convert`.",
        "no_dt": "On a Series, `tz_localize` and `tz_convert` work on the row labels. Put `.dt` before each of them "
        "to reach the values.",
        "still_text": "`.dt` works on times, and these values are still text. Turn them into times first, with "
        "`pd.to_datetime`.",
        "not_localised": "`tz_convert` was given naive times. First say whose clock they were on, with `tz_localize`.",
        "already_aware": "`tz_localize` was given times that have a zone already. Localise once, with the zone that "
        "they were written in, and use `tz_convert` after that.",
        "only_berlin": "Every time was read on Berlin's clock. Use the argument `zone`.",
        "zone_dropped": "These are the right readings in UTC, but they are naive. Keep the zone on them.",
        "not_a_series": "The moments are right. Return them as a Series.",
    },
)
def to_utc(trial: Trial, answer: Any) -> None:
    table = []
    for zone, (winter, summer) in OFFSETS.items():
        months = [7, 1, 1, 7, 1, 7, 7]
        moments = pd.Series([some_midnight(trial, one) + trial.random.randint(1, 86_399) * SECOND for one in months])
        readings = moments + pd.Series([winter if month == 1 else summer for month in months]) * HOUR
        wrong = {
            "taken_for_utc": readings,
            "only_berlin": readings - pd.Series([1 if month == 1 else 2 for month in months]) * HOUR,
            "zone_dropped": moments.dt.tz_localize(None),
        }
        table.append(Case(readings.dt.strftime("%Y-%m-%d %H:%M:%S"), zone, gives=moments, mistakes=wrong))
    causes = {
        "index is not a valid": "no_dt",
        "Can only use .dt accessor": "still_text",
        "Cannot convert tz-naive": "not_localised",
        "Already tz-aware": "already_aware",
    }
    trial.call(answer, *table[0].arguments, if_raises=causes)
    try_all(trial, answer, table)
    got = trial.call(answer, *table[0].arguments)
    if any(moment.utcoffset() for moment in got):
        trial.mistake("not_converted")
    if not isinstance(got, pd.Series):
        trial.mistake("not_a_series")


@exercise(
    hints=[
        "The lesson's `berlin_day` is nearly the `day` that you need. What must change?",
        "Select that expression `AS day`, and `count(*) AS positions`. Then `GROUP BY day ORDER BY day`.",
    ],
    mistakes={
        "utc_days": "These are the days in UTC. Apply `AT TIME ZONE 'America/New_York'` before `::date`.",
        "berlin_days": "These are the days in Berlin. Change the zone to `'America/New_York'`.",
        "fixed_offset": "Your query is right in winter and wrong in summer. New York is not always five hours behind "
        "UTC: use the zone's name.",
        "no_brackets": "`::date` was applied to the zone's name, which stands just before it. Put brackets round "
        "`timestamp AT TIME ZONE ...`, as `berlin_day` does.",
        "not_a_date": "The days are right, but the type of `day` is not `date`. Turn it into one with `::date`.",
        "not_ordered": "The counts are right, but the query does not put the earliest day first. `GROUP BY` promises "
        "no order: that takes `ORDER BY`.",
        "summer_offset": "Your query is right in summer and wrong in winter. New York is not always four hours "
        "behind UTC: use the zone's name.",
        "wrong_way": "The times were moved forwards, and New York is behind UTC. Apply `AT TIME ZONE` once, directly "
        "to the column `timestamp`.",
        "not_grouped": "Each selected column, apart from the count, must be in the `GROUP BY`. Group by `day`.",
        "grouped_by_time": "The counts add up, but a day has several rows. Group by the date alone, and not by the "
        "time.",
    },
)
def daily_counts(trial: Trial, answer: Any) -> None:
    if not isinstance(answer, str):
        trial.fail("`daily_counts` should be the query itself. Start its cell with `%%sql daily_counts`.")
    winter, summer = some_midnight(trial, 1), some_midnight(trial, 7)
    hours = [0.5, 3.5, 4, 4.5, 5, 22.5, 23.5, *range(10, trial.random.randint(11, 14))]
    midnights = [summer, winter, winter.replace(year=2024), summer + 72 * HOUR]
    times = [midnight + hour * HOUR for midnight in midnights for hour in hours]
    log_at(times).to_sql("positions", trial.engine, index=False)
    trial.situation = "`positions` held rows of two days in January and two in July, from 00:30 to 23:30 UTC."

    def days(in_winter: int, in_summer: int) -> pd.DataFrame:
        """The counts on a clock that is so many hours ahead of UTC."""
        counts = Counter((time + (in_winter if time.month == 1 else in_summer) * HOUR).date() for time in times)
        return pd.DataFrame(sorted(counts.items()), columns=["day", "positions"])

    outcome = trial.attempt(lambda: trial.inside(read_in_utc)(trial.engine, answer))
    trial.name_cause(outcome.error, {'type date: "America': "no_brackets", "appear in the GROUP BY": "not_grouped"})
    if outcome.error:
        trial.fail("PostgreSQL refused the query.")
    got, expected = outcome.value, days(-5, -4)
    if sorted(got.columns) == ["day", "positions"] and difference(got, expected, ordered=False):
        dates = pd.to_datetime(got["day"].astype(str).str[:10], format="%Y-%m-%d", errors="coerce").dt.date
        if not difference(got.assign(day=dates).groupby("day", as_index=False).sum(), expected):
            trial.mistake("not_a_date" if difference(got["day"], dates) else "grouped_by_time")
    wrong = {
        "utc_days": days(0, 0),
        "berlin_days": days(1, 2),
        "fixed_offset": days(-5, -5),
        "summer_offset": days(-4, -4),
        "wrong_way": days(5, 4),
    }
    trial.expect(got, expected, ordered=False, mistakes=wrong)
    # With no ORDER BY, the rows can still come in the right order by luck.
    if not got["day"].is_monotonic_increasing or not re.search(r"ORDER\s+BY", answer, re.IGNORECASE):
        trial.mistake("not_ordered")


@exercise(
    hints=[
        "Sort first. Then `shift` gives each step's start, the column itself its end, and `diff` its length.",
        'Build a table of every step with `pd.DataFrame({"start": ..., "end": ..., "minutes": ...})`, and then keep '
        "the rows whose length is over the limit.",
    ],
    mistakes={
        "not_sorted": "Your function is right only when the rows are in order. `diff` and `shift` use the row above, "
        "whatever its time. Sort first, and keep the result: `sort_values` returns a new table.",
        "limit_included": "A step of exactly `minutes` was listed. A gap is more than that: use `>`.",
        "days_lost": DAYS_LOST,
        "whole_minutes": "The parts of a minute were lost. Divide with `/`, not `//`, and do not round.",
        "not_a_number": "`minutes` holds lengths of time, not numbers. Divide them by a `Timedelta` of one minute.",
        "in_seconds": "The lengths are in seconds. Give them in minutes.",
        "always_five": "Your limit is always five minutes. Use the argument `minutes`.",
        "not_filtered": "Steps that are no gap were listed too. Keep only those of more than `minutes`.",
        "ends_swapped": "`start` and `end` have changed places. `start` is the earlier time.",
        "a_row_late": "`start` and `end` are one row too late. `diff` looks at the row above, so `start` must "
        "come from that row too, with `shift()`.",
    },
)
def outages(trial: Trial, answer: Any) -> None:
    def pairs(times: list[pd.Timestamp]) -> pd.DataFrame:
        rows = [(start, end, (end - start) / MINUTE) for start, end in itertools.pairwise(times)]
        return pd.DataFrame(rows, columns=["start", "end", "minutes"])

    table = []
    for limit, order in ((trial.random.randint(6, 9), range(10)), (2, (3, 0, 6, 9, 2, 5, 8, 1, 4, 7))):
        seconds = [60 * limit + 80, 60, 60 * limit, 60, 90_000, 60, 60, 600, 1800]
        first = some_midnight(trial)
        times = [first + sum(seconds[:count]) * SECOND for count in range(10)]
        every, as_given = pairs(times), pairs([times[n] for n in order])
        gaps = every.iloc[[0, 4, 7, 8]]
        wrong = {
            "not_sorted": as_given[as_given["minutes"] > limit],
            "limit_included": every.iloc[[0, 2, 4, 7, 8]],
            "always_five": every[every["minutes"] > 5],
            "not_filtered": every,
            "days_lost": gaps.assign(minutes=gaps["minutes"] % 1440),
            "whole_minutes": gaps.assign(minutes=gaps["minutes"] // 1),
            "in_seconds": gaps.assign(minutes=gaps["minutes"] * 60),
            "not_a_number": gaps.assign(minutes=gaps["end"] - gaps["start"]),
            "ends_swapped": gaps.assign(start=gaps["end"], end=gaps["start"]),
            "a_row_late": gaps.assign(start=gaps["end"], end=every["end"].shift(-1)),
        }
        table.append(Case(log_at([times[n] for n in order]), limit, gives=gaps, mistakes=wrong))
    try_all(trial, answer, table)

    just_over = [first, first + 5 * MINUTE + SECOND]
    trial.expect(trial.call(answer, log_at(just_over), 5), pairs(just_over))
    got = trial.call(answer, log_at(just_over), 6)
    assert isinstance(got, pd.DataFrame) and got.empty, "This log has no gap, so the table should have no rows."


@exercise(
    hints=[
        "Count the positions in each interval as the lesson did for `hourly`, with `length` in place of the hour.",
        "`counts[counts < fewest]` keeps the quiet intervals. Their starting times are its `.index`.",
    ],
    mistakes={
        "empty_missed": "The intervals with no positions at all are missing. `groupby` makes no group for them, and "
        "`resample` does.",
        "limit_included": "An interval with exactly `fewest` positions was listed. Use `<`.",
        "nothing_filtered": "Every interval was listed. Count with `.size()`, which gives one Series (`.count()` "
        "gives a table), and keep only the counts below `fewest`.",
        "counts_returned": "You returned the counts. The starting times are their labels, in `.index`.",
        "busy_listed": "These are the intervals that are not quiet. Keep those with fewer than `fewest` positions.",
        "only_empty": "Only the intervals with no positions were listed. One with a few, but fewer than `fewest`, is "
        "quiet too.",
        "always_hours": "Your intervals are always an hour long. Use the argument `length`.",
        "no_time_column": "`resample` does not know which column holds the times. Tell it with `on`.",
    },
)
def quiet_periods(trial: Trial, answer: Any) -> None:
    table = []
    for length, fewest in (("15min", trial.random.randint(3, 5)), ("2h", 2)):
        counts = [1, fewest + 1, 0, fewest, fewest - 1, fewest + 2, 0, 0, 1]
        first = some_midnight(trial) + 20 * HOUR
        starts = [first + number * pd.Timedelta(length) for number in range(len(counts))]
        times = [start + n * MINUTE for start, count in zip(starts, counts, strict=True) for n in range(count)]
        times[0] += pd.Timedelta(length) - MINUTE  # a log need not begin when an interval does
        places = {
            "empty_missed": [0, 4, 8],
            "only_empty": [2, 6, 7],
            "limit_included": [0, 2, 3, 4, 6, 7, 8],
            "busy_listed": [1, 3, 5],
        }
        quiet = [0, 2, 4, 6, 7, 8]
        wrong: dict[str, Any] = {name: [starts[n] for n in numbers] for name, numbers in places.items()}
        wrong |= {"nothing_filtered": starts, "counts_returned": [counts[n] for n in quiet]}
        in_hour = Counter(time.floor("h") for time in times)
        hours = pd.date_range(min(in_hour), max(in_hour), freq="h")
        wrong["always_hours"] = [hour for hour in hours if in_hour[hour] < fewest]
        table.append(Case(log_at(times), length, fewest, gives=[starts[n] for n in quiet], mistakes=wrong))
    trial.call(answer, *table[0].arguments, if_raises={"Only valid with DatetimeIndex": "no_time_column"})
    try_all(trial, answer, table)
    trial.expect(trial.call(answer, log_at(starts), "2h", 1), [])


@exercise(
    hints=[
        "With `before = positions.shift()`, each row has the previous row beside it. First find the rows where the "
        "longitude fell by over 180, and the step is short enough. In a loop, compare rows `n - 1` and `n` instead.",
        "Add 360 to the later longitude, so that -177 becomes 183. The share of the way to the date line is then "
        "(180 - earlier) / (later - earlier).",
        "The latitude is the earlier one, plus that share of the change in latitude. Compute it for every row, keep "
        "the rows that you found, and make a list.",
    ],
    mistakes={
        "halfway": "You took the latitude halfway between the two rows. The date line is seldom halfway: work out "
        "what share of the step comes before it.",
        "long_way_round": LONG_WAY,
        "across_gap": "One of your crossings lies between rows that are more than `minutes` apart. Leave it out.",
        "limit_excluded": "A crossing between rows exactly `minutes` apart was left out. Only more than that is a "
        "gap: keep the steps that are `<=` the limit.",
        "greenwich_too": "This log crosses only longitude 0, at Greenwich, where the sign changes too. At the date "
        "line the longitude falls by more than 180 degrees.",
        "long_way_back": LONG_WAY,
        "days_lost": DAYS_LOST,
        "from_the_wrong_end": "You used the share of the step that comes after the date line. From the earlier row, "
        "you need the share that comes before it.",
        "change_only": "These are the changes in latitude up to the date line. Add each to the earlier row's latitude.",
        "first_only": "Only the first crossing came back. Collect them all in a list, and return it after the loop.",
        "row_before": "These are the latitudes of the rows before the crossings. Estimate the latitude at the date "
        "line itself.",
        "row_after": "These are the latitudes of the rows after the crossings. Estimate the latitude at the date "
        "line itself.",
        "rounded": "The latitudes are rounded. Return them as they are.",
    },
)
def crossings(trial: Trial, answer: Any) -> None:
    # Each crossing: degrees before and after the line, latitude gained a degree, and the seconds that it takes.
    shapes = [
        (1, 3, 1, 60),
        (4, 1, -0.5, 240),
        (25, 20, 0.25, 720),
        (2, 6, 0.5, 241),
        (3, 1, 1, 86_460),
        (0.25, 0.5, -1, 10),
        (5, 2, -0.75, 120),
    ]
    rows: list[tuple[pd.Timestamp, float, float]] = []
    known = []
    moment = some_midnight(trial)
    for west, east, slope, seconds in shapes:
        latitude = trial.random.randint(-40, 40) + 1 / 128
        before, after = latitude - west * slope, latitude + east * slope
        between = [(0, -60, 1800), (2, -56, 60), (5, 60, 1800)] if rows else []
        for north, longitude, wait in [*between, (before, 180 - west, 1800), (after, east - 180, seconds)]:
            moment += wait * SECOND
            rows.append((moment, north, longitude))
        long_share = west / (360 - west - east)
        known.append(
            {
                "seconds": seconds,
                "latitude": latitude,
                "halfway": (before + after) / 2,
                "long_way_round": before - long_share * (after - before),
                "long_way_back": before + long_share * (after - before),
                "from_the_wrong_end": before + east * slope,
                "change_only": west * slope,
                "row_before": before,
                "row_after": after,
            }
        )
    every, columns = pd.DataFrame(known), ["timestamp", "latitude", "longitude"]
    log, table = pd.DataFrame(rows, columns=columns), []
    for limit in (12, 4):
        kept = every[every["seconds"] <= 60 * limit]
        wrong = {name: list(kept[name]) for name in every.columns[2:]} | {
            "across_gap": list(every["latitude"]),
            "limit_excluded": list(every["latitude"][every["seconds"] < 60 * limit]),
            "days_lost": list(every["latitude"][every["seconds"] % 86_400 <= 60 * limit]),
            "first_only": list(kept["latitude"][:1]),
            "rounded": list(kept["latitude"].round(2)),
        }
        table.append(Case(log, limit, gives=list(kept["latitude"]), mistakes=wrong))
    try_all(trial, answer, table)

    trial.situation = "This log never reaches the date line."
    for longitudes in ([171.0, 175.0, 179.0], [-6.0, -2.0, 2.0]):
        log = log_at([moment + n * MINUTE for n in range(3)]).assign(longitude=longitudes)
        got = trial.call(answer, log, 5)
        if longitudes[0] < 0 and got is not None and len(got) == 1:
            trial.mistake("greenwich_too")
        trial.expect(got, [])
