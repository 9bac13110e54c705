"""Checks and hints for lesson 06, ISS time series."""

import re
from datetime import date, datetime
from typing import Any, Self

import pandas as pd
import sqlalchemy
from pydantic import model_validator

from etl_workbook.checks import LessonParameters, OptionalFile, TimeZone, Trial, exercise

MINUTE, HOUR = pd.Timedelta(minutes=1), pd.Timedelta(hours=1)
# Hours ahead of UTC in January and in July.
OFFSETS = {"America/Chicago": (-6, -5), "Europe/Athens": (2, 3), "Australia/Sydney": (11, 10)}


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
        return pd.read_sql(sqlalchemy.text(query), connection)


def as_list(value: Any) -> Any:
    return list(value) if isinstance(value, pd.Series | pd.Index) else value


@exercise(
    hints=[
        "There are three steps: from text to naive times, from naive to aware, and from that zone to UTC.",
        "Start with `pd.to_datetime(texts)`. Then use `tz_localize` and `tz_convert`, each behind its own `.dt`.",
    ],
    mistakes={
        "taken_for_utc": "The clock readings were labelled as UTC, which makes them other moments. First say whose "
        "clock they were on, with `tz_localize(zone)`.",
        "not_converted": 'These are the right moments, but still on the local clock. End with `.dt.tz_convert("UTC")`.',
        "no_dt": "On a Series, `tz_localize` and `tz_convert` work on the row labels. Put `.dt` before each of them "
        "to reach the values.",
    },
)
def to_utc(trial: Trial, answer: Any) -> None:
    for zone in trial.random.sample(sorted(OFFSETS), 2):
        moments = [some_midnight(trial, month) + trial.random.randint(1, 999) * MINUTE for month in (1, 7)]
        readings = [moment + hours * HOUR for moment, hours in zip(moments, OFFSETS[zone], strict=True)]
        texts = pd.Series([str(reading)[:19] for reading in readings])
        got = trial.call(answer, texts, zone, if_raises={"index is not a valid": "no_dt"})
        trial.expect(got, pd.Series(moments), mistakes={"taken_for_utc": readings})
        if any(moment.utcoffset() for moment in got):
            trial.mistake("not_converted")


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
        "not_a_date": "`day` still has a time of day. Cut it down to a date with `::date`.",
        "not_ordered": "The counts are right, but `GROUP BY` promises no order. End with `ORDER BY day`.",
    },
)
def daily_counts(trial: Trial, answer: Any) -> None:
    if not isinstance(answer, str):
        trial.fail("`daily_counts` should be the query itself, as a string.")
    winter, summer = some_midnight(trial, 1), some_midnight(trial, 7)
    extra = trial.random.randint(1, 4)
    hours = [4.5, 23.5, *range(10, 10 + extra)]
    times = [midnight + hour * HOUR for midnight in (summer, winter) for hour in hours]
    log_at(times).to_sql("positions", trial.engine, index=False)
    trial.situation = f"`positions` held rows of {winter.date()} and {summer.date()}, from 04:30 to 23:30 UTC."

    def table(*rows: tuple[pd.Timestamp, int, int]) -> pd.DataFrame:
        days: list[date] = [(midnight + later * 24 * HOUR).date() for midnight, later, _ in rows]
        return pd.DataFrame({"day": days, "positions": [count for _, _, count in rows]})

    most = extra + 1
    wrong = {
        "utc_days": table((winter, 0, most + 1), (summer, 0, most + 1)),
        "berlin_days": table((winter, 0, most), (winter, 1, 1), (summer, 0, most), (summer, 1, 1)),
        "fixed_offset": table((winter, -1, 1), (winter, 0, most), (summer, -1, 1), (summer, 0, most)),
    }
    outcome = trial.attempt(lambda: trial.inside(read_in_utc)(trial.engine, answer))
    trial.name_cause(outcome.error, {'type date: "America': "no_brackets"})
    if outcome.error:
        trial.fail("PostgreSQL refused the query.")
    got, expected = outcome.value, table((winter, -1, 1), (winter, 0, most), (summer, 0, most + 1))
    if any(isinstance(day, datetime) and day.hour for day in got.get("day", [])):
        trial.mistake("not_a_date")
    trial.expect(got, expected, ordered=False, mistakes=wrong)
    # With no ORDER BY, three rows can still come in the right order by luck.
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
        "days_lost": "A gap of over a day came out too short, because `.seconds` leaves out the whole days. Divide by "
        "`pd.Timedelta(minutes=1)`.",
        "whole_minutes": "The half minute was lost. Divide with `/`, not `//`, and do not round.",
        "not_a_number": "`minutes` holds lengths of time, not numbers. Divide by `pd.Timedelta(minutes=1)`.",
    },
)
def outages(trial: Trial, answer: Any) -> None:
    for limit, shuffled in ((trial.random.randint(6, 9), False), (3, True)):
        steps = [1, limit + 1.5, 1, limit, 1500 + limit, 1]
        first = some_midnight(trial)
        times = [first + sum(steps[:count]) * MINUTE for count in range(len(steps) + 1)]
        every = pd.DataFrame({"start": times[:-1], "end": times[1:], "minutes": steps})
        expected = every.iloc[[1, 4]]
        got = trial.call(answer, log_at([times[n] for n in (3, 0, 6, 2, 5, 1, 4)] if shuffled else times), limit)
        wrong = {
            "limit_included": every.iloc[[1, 3, 4]],
            "days_lost": expected.assign(minutes=expected["minutes"] % 1440),
            "whole_minutes": expected.assign(minutes=expected["minutes"] // 1),
            "not_a_number": expected.assign(minutes=pd.to_timedelta(expected["minutes"], unit="min")),
        }
        if shuffled and isinstance(got, pd.DataFrame) and set(got.get("start", [])) == set(times[:3]):
            trial.mistake("not_sorted")
        trial.expect(got, expected, mistakes=wrong)


@exercise(
    hints=[
        "Count the positions in each interval as the lesson did for `hourly`, with `length` in place of the hour.",
        "`counts[counts < fewest]` keeps the quiet intervals. Their starting times are its `.index`.",
    ],
    mistakes={
        "empty_missed": "The interval with no positions at all is missing. `groupby` makes no group for it: use "
        "`resample`.",
        "limit_included": "An interval with exactly `fewest` positions was listed. Use `<`.",
        "nothing_filtered": "Every interval was listed. Count with `.size()`, which gives one Series (`.count()` "
        "gives a table), and keep only the counts below `fewest`.",
        "counts_returned": "You returned the counts. The starting times are their labels, in `.index`.",
    },
)
def quiet_periods(trial: Trial, answer: Any) -> None:
    for length, fewest in (("15min", trial.random.randint(3, 5)), ("2h", 2)):
        counts = [fewest + 1, 0, fewest, 1, fewest + 2]
        first = some_midnight(trial)
        starts = [first + number * pd.Timedelta(length) for number in range(len(counts))]
        times = [start + (n + 1) * MINUTE for start, count in zip(starts, counts, strict=True) for n in range(count)]
        wrong = {"empty_missed": [starts[3]], "limit_included": starts[1:4], "counts_returned": [0, 1]}
        wrong["nothing_filtered"] = starts
        got = trial.call(answer, log_at(times), length, fewest)
        trial.expect(as_list(got), [starts[1], starts[3]], mistakes=wrong)


@exercise(
    hints=[
        "With `before = positions.shift()`, each row has its predecessor beside it. First find the rows where the "
        "longitude fell by over 180, and the step is short enough. In a loop, compare rows `n - 1` and `n` instead.",
        "Add 360 to the later longitude, so that -177 becomes 183. The share of the way to the date line is then "
        "(180 - earlier) / (later - earlier).",
        "The latitude is the earlier one, plus that share of the change in latitude. Compute it for every row, keep "
        "the rows that you found, and make a list.",
    ],
    mistakes={
        "halfway": "You took the latitude halfway between the two rows. The date line is seldom halfway: work out "
        "what share of the step comes before it.",
        "long_way_round": "The step's width was measured the long way round the world. From 179 to -177 is 4 degrees: "
        "add 360 to the later longitude before you subtract.",
        "across_gap": "One of your crossings lies between rows that are more than `minutes` apart. Leave it out.",
        "limit_excluded": "A crossing between rows exactly `minutes` apart was left out. Only more than that is a "
        "gap: keep the steps that are `<=` the limit.",
        "greenwich_too": "There are too many crossings. The longitude also changes sign at Greenwich, so look for a "
        "fall of more than 180 degrees instead.",
    },
)
def crossings(trial: Trial, answer: Any) -> None:
    known = [trial.random.randint(-40, 40) + 0.5 for _ in range(3)]
    # Each crossing: degrees before and after the line, latitude gained a degree, and the minutes that it takes.
    shapes = [(1, 3, 1, 1), (4, 1, -0.5, 8), (2, 6, 0.5, 2)]
    rows: list[dict[str, Any]] = []
    moment = some_midnight(trial)
    for latitude, (west, east, slope, taken) in zip(known, shapes, strict=True):
        points = [(0, -2, 30), (2, 2, 1), (latitude - west * slope, 180 - west, 40)]
        for north, longitude, wait in [*points, (latitude + east * slope, east - 180, taken)]:
            moment += wait * MINUTE
            rows.append({"timestamp": moment, "latitude": float(north), "longitude": float(longitude)})
    pairs = [(rows[n]["latitude"], rows[n + 1]["latitude"]) for n in (2, 6, 10)]

    for limit, expected in ((8, known), (4, [known[0], known[2]])):
        got = as_list(trial.call(answer, pd.DataFrame(rows), limit))
        if limit == 8 and isinstance(got, list) and len(got) == 6:
            trial.mistake("greenwich_too")
        near_earlier = isinstance(got, list) and len(got) == 3
        if near_earlier and all(0 < abs(one - pair[0]) < 0.1 for one, pair in zip(got, pairs, strict=True)):
            trial.mistake("long_way_round")
        wrong = {"halfway": [sum(pair) / 2 for pair in pairs], "across_gap": known, "limit_excluded": known[::2]}
        trial.expect(got, expected, mistakes=wrong)
    trial.situation = "This log never reaches the date line."
    trial.expect(as_list(trial.call(answer, pd.DataFrame(rows[:3]), 5)), [])
