"""Checks and hints for lesson 18, Window functions. Each answer is a query on `trips`."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

from _support.queries import expect_rows, make_table, select
from _support.tables import Row, fill, rows_of
from etl_workbook.checks import Causes, PracticeOnlyParameters, Trial, exercise

from .helpers import STATIONS, TRIP, march

DAY = timedelta(days=1)
REPORT_START = march(9)
COMMON_MISTAKES = {
    "filtered_too_early": "`WHERE` comes before the window functions, so it cannot use their results. Make the column "
    "in a CTE, and filter in the next step.",
    "view_used": "The check has only the table `trips`. Make what you need from it, in a CTE.",
}
TOO_EARLY = {"window functions are not allowed in WHERE": "filtered_too_early"}
VIEW_USED = {'relation "rider_days" does not exist': "view_used"}


class Parameters(PracticeOnlyParameters):
    pass


class Trip(NamedTuple):
    rider: int
    start: datetime
    station: str = "Mill Lane"
    seconds: int = 600
    metres: int | None = 2000
    id: int = 0

    @property
    def day(self) -> date:
        return self.start.date()

    @property
    def end(self) -> datetime:
        return self.start + timedelta(seconds=self.seconds)


def store(trial: Trial, trips: Sequence[Trip]) -> list[Trip]:
    """Give the trips ids that fall along the list, so that an id is no guide to time, and make their table."""
    ids = sorted(trial.random.sample(range(100, 1000), len(trips)), reverse=True)
    numbered = [trip._replace(id=trip_id) for trip_id, trip in zip(ids, trips, strict=True)]
    make_table(trial, "trips", TRIP, [(trip.id, *trip[:-1]) for trip in numbered])
    return numbered


def both_ways(trial: Trial, answer: Any, columns: list[str], causes: Causes, tie: Sequence[Trip]) -> list[pd.DataFrame]:
    """The results before and after two rows change places in the table. An order that lets them tie fails in one."""
    rows = rows_of(trial, "SELECT * FROM trips ORDER BY trip_id DESC")
    fill(trial, "trips", rows)
    first, second = (place for place, row in enumerate(rows) if row[0] in {trip.id for trip in tie})
    before = select(trial, answer, columns, causes)
    rows[first], rows[second] = rows[second], rows[first]
    fill(trial, "trips", rows)
    return [before, select(trial, answer, columns, causes)]


def by_rider(trips: Sequence[Trip]) -> dict[int, list[Trip]]:
    riders = {trip.rider for trip in trips}
    return {rider: sorted(trip for trip in trips if trip.rider == rider) for rider in riders}


@exercise(
    hints=[
        "The query that made `trips` kept one row of each partition. What is a partition now, and what is its order?",
        "Number each rider's trips in a CTE, and keep number 1. The order needs two columns, and a rule for nulls.",
    ],
    mistakes={
        "null_wins": "A trip with no distance was taken as the longest. With `DESC`, nulls come first, unless you ask "
        "for them last.",
        "null_as_zero": "A trip with no distance was chosen before a trip of 0 metres. A null counts as shorter than "
        "any distance, even 0.",
        "tie_kept": "A rider has two rows, because two trips are equally long. Add the start to the window's order.",
        "tie_lost": "Of two equally long trips, you kept the later. The window's order needs a second column, so that "
        "the earlier start comes first.",
        "shortest": "These are the shortest trips. The largest distance must come first in the window's order.",
        "no_partition": "Only one trip came back, the longest of all. Each rider needs a partition of their own.",
        "rider_lost": "A rider whose trips all have a null distance is missing. Sort the nulls last, but keep them.",
        "filtered_too_early": COMMON_MISTAKES["filtered_too_early"],
    },
)
def longest_trips(trial: Trial, answer: Any) -> None:
    tied, partly, unmeasured, single, parked = trial.random.sample(range(2, 99), 5)
    short, middle, long = sorted(trial.random.sample(range(500, 9000, 100), 3))
    distances: dict[int, list[int | None]]
    distances = {tied: [short, middle, middle], partly: [middle, None, long], unmeasured: [None], single: [short]}
    distances[parked] = [None, 0]
    plan = [
        Trip(rider, march(2 + n, 8), seconds=900 - 60 * n, metres=metres)
        for rider, listed in distances.items()
        for n, metres in enumerate(listed)
    ]
    trips = store(trial, [*plan, Trip(partly, march(9, 8), metres=short)])
    rows = [(trip.rider, trip.id, trip.metres) for trip in trips]
    chosen = {
        "null_wins": [1, 4, 6, 7, 8],
        "null_as_zero": [1, 5, 6, 7, 8],
        "tie_kept": [1, 2, 5, 6, 7, 9],
        "tie_lost": [2, 5, 6, 7, 9],
        "shortest": [0, 10, 6, 7, 9],
        "no_partition": [5],
        "rider_lost": [1, 5, 7, 9],
    }
    wrong = {name: [rows[n] for n in places] for name, places in chosen.items()}
    for got in both_ways(trial, answer, ["rider_id", "trip_id", "distance_m"], TOO_EARLY, tie=trips[1:3]):
        expect_rows(trial, got, [rows[n] for n in (1, 5, 6, 7, 9)], wrong)


@exercise(
    hints=[
        "Take three steps: count the trips of each rider at each station, give each count a place, and filter.",
        "The first step groups by two columns. The second has a partition for each station, with the largest count "
        "first. Which of the three numbering functions works like a race?",
    ],
    mistakes={
        "tie_split": "Riders with equally many trips got different places. `row_number` never gives a number twice, "
        "and nor does `rank` if another column in its order removes the tie.",
        "no_place_left_out": "After two riders in place 1, the next one got place 2. That is what `dense_rank` does. "
        "In a race, the next is in place 3.",
        "fewest_first": "The riders with the fewest trips won. The largest count must come first in the window.",
        "no_partition": "You ranked all the stations together. Each needs a partition of its own.",
        "first_only": "Place 2 wins a prize too.",
        "filtered_too_early": COMMON_MISTAKES["filtered_too_early"],
    },
)
def winners(trial: Trial, answer: Any) -> None:
    shared, clear, quiet = trial.random.sample(STATIONS, 3)
    one, two, three, four = trial.random.sample(range(2, 99), 4)
    counts = {(shared, one): 2, (shared, two): 2, (shared, three): 1, (quiet, two): 1}
    counts |= {(clear, three): 3, (clear, one): 2, (clear, four): 2, (clear, two): 1}
    pairs = Counter(counts).elements()
    store(trial, [Trip(rider, march(2, 6 + n), station) for n, (station, rider) in enumerate(pairs)])
    got = select(trial, answer, ["station", "rider_id", "trips", "place"], TOO_EARLY)

    def top(ahead: Callable[[int, list[int]], int], together: bool = False) -> list[Row]:
        """`ahead` says how many places come before a count, among its rivals."""
        rows = []
        for (station, rider), count in counts.items():
            rivals = [other for (where, _), other in counts.items() if together or where == station]
            rows.append((station, rider, count, 1 + ahead(count, rivals)))
        return [row for row in rows if row[3] <= 2]

    def larger(count: int, rivals: list[int]) -> int:
        return sum(other > count for other in rivals)

    expected = top(larger)
    wrong = {
        "no_place_left_out": top(lambda count, rivals: larger(count, list(set(rivals)))),
        "fewest_first": top(lambda count, rivals: sum(other < count for other in rivals)),
        "no_partition": top(larger, together=True),
        "first_only": [row for row in expected if row[3] == 1],
    }
    found = list(got.itertuples(index=False, name=None))
    split = [(shared, 2, 1), (shared, 2, 2), (clear, 3, 1), (clear, 2, 2), (quiet, 1, 1)]
    if Counter((station, count, place) for station, _, count, place in found) == Counter(split):
        wrong["tie_split"] = found
    expect_rows(trial, got, expected, wrong)


@exercise(
    hints=[
        "`lag` can only see the rows that `WHERE` has let through. In which step should the date be tested?",
        "In a CTE, work out `days_away` for every trip, with a partition for each rider, in order of `started_at`. "
        "Keep the trips from 9 March on in the next step.",
    ],
    mistakes={
        "earlier_trips_hidden": "A rider's first trip in the report got null, although they had ridden before. `WHERE` "
        "removed the earlier trips before `lag` could see them. Filter in a later step.",
        "no_partition": "A trip was compared with another rider's trip. Each rider needs a partition of their own.",
        "not_filtered": "Trips from before 9 March are in your result. `lag` needs them, but the report does not.",
        "midnight_lost": "A trip that started exactly at midnight on 9 March is missing. It belongs in the report.",
        "zero_for_first": "A rider's first trip ever got 0. Leave it null: 0 means a second trip on the same day.",
        "hours_counted": "You counted whole periods of 24 hours. From 23:50 to 00:10 the date changes, so that is 1 "
        "day. Subtract dates, and not times.",
        "same_day_unordered": "Two trips of one day were taken in the wrong order. In a window that is ordered by "
        "date, they tie. Order it by the time.",
        "next_trip": "Each trip was compared with the rider's next trip, and not the previous one. Check the "
        "function and the window's order. A `trip_id` says nothing about time.",
        "interval": "`days_away` is an interval, which is what one time minus another gives. Turn both times into "
        "dates first, and you get a number of days.",
        "view_used": COMMON_MISTAKES["view_used"],
    },
)
def time_away(trial: Trial, answer: Any) -> None:
    old, new, gone, late = trial.random.sample(range(2, 99), 4)
    before, after = trial.random.randint(3, 6), trial.random.randint(12, 20)
    starts = {
        old: [march(1, 9), march(before, 18), march(9), march(9, 17), march(after, 7)],
        new: [march(10, 23, 50), march(11, 0, 10)],
        gone: [march(7, 12)],
        late: [march(8, 23, 59), march(after + 2, 12)],
    }
    trips = store(trial, [Trip(rider, start) for rider, listed in starts.items() for start in listed])

    def away(groups: Sequence[Sequence[Trip]], since: datetime = REPORT_START) -> list[Row]:
        pairs = [pair for group in groups for pair in zip([None, *group], group, strict=False)]
        return [(trip.id, last and (trip.day - last.day).days) for last, trip in pairs if trip.start >= since]

    riders = list(by_rider(trips).values())
    hours = {trip.id: (trip.start - last.start).days for own in riders for last, trip in pairwise(own)}
    wrong = {
        "hours_counted": [(trip_id, hours.get(trip_id)) for trip_id, _ in away(riders)],
        "same_day_unordered": away([sorted(own, key=lambda trip: (trip.day, trip.id)) for own in riders]),
        "next_trip": away([own[::-1] for own in riders]),
        "earlier_trips_hidden": away([[trip for trip in own if trip.start >= REPORT_START] for own in riders]),
        "no_partition": away([sorted(trips, key=lambda trip: trip.start)]),
        "not_filtered": away(riders, since=march(1)),
        "midnight_lost": away(riders, since=march(9, 0, 1)),
        "zero_for_first": [(trip_id, days or 0) for trip_id, days in away(riders)],
    }
    for got in both_ways(trial, answer, ["trip_id", "days_away"], VIEW_USED, tie=trips[2:4]):
        if any(isinstance(days, timedelta) for days in got["days_away"]):
            trial.mistake("interval")
        expect_rows(trial, got, away(riders), wrong)


@exercise(
    hints=[
        "First count the trips of each station on each day, in a CTE. Then add up those counts, with two windows.",
        "Both windows have a partition for each station, in order of day. `so_far` needs no more. `in_7_days` needs a "
        "frame that measures dates, because a station can have days with no trips.",
    ],
    mistakes={
        "rows_counted": "`in_7_days` reaches too far back where a station has days with no trips. `ROWS` counts rows, "
        "and you need a frame that measures dates.",
        "eight_days": "`in_7_days` covers eight days. The day itself is one of the seven.",
        "no_partition": "The totals include the trips of other stations. Each window needs a partition for each "
        "station.",
        "grand_total": "`so_far` is the same on all of a station's days. A running total needs an `ORDER BY` in its "
        "window.",
        "days_counted": "You counted the days that have trips, and not the trips. Add up each day's count with `sum`.",
        "row_for_each_trip": "A day with several trips has several rows. Group by station and day first.",
    },
)
def station_weeks(trial: Trial, answer: Any) -> None:
    busy, quiet = trial.random.sample(STATIONS, 2)
    first = trial.random.randint(1, 9)
    offsets = {busy: [0, 0, 1, 6, 7, 7, 7, 8, 20], quiet: [1, 7, 7, 15]}
    plan = [
        Trip(n + 2, march(first + offset, 20 - n), station)
        for station, listed in offsets.items()
        for n, offset in enumerate(listed)
    ]
    trips = store(trial, plan)
    got = select(trial, answer, ["station", "day", "in_7_days", "so_far"])
    days = sorted({(trip.station, trip.day) for trip in trips})
    each_trip = [(trip.station, trip.day) for trip in trips]

    def totals(counted: list[tuple[str, date]] = each_trip, length: int = 7, together: bool = False) -> list[Row]:
        rows = []
        for station, day in days:
            ages = [(day - then).days for where, then in counted if then <= day and (together or where == station)]
            rows.append((station, day, sum(age < length for age in ages), len(ages)))
        return rows

    expected = totals()
    wrong = {
        # No station has more than seven rows, so a frame of rows holds all the earlier ones.
        "rows_counted": totals(length=31),
        "eight_days": totals(length=8),
        "no_partition": totals(together=True),
        "grand_total": [(*row[:3], len(offsets[row[0]])) for row in expected],
        "days_counted": totals(counted=days),
        "row_for_each_trip": [row for row in expected for _ in range(each_trip.count(row[:2]))],
    }
    if "ROWS" not in str(answer).upper():  # a window with no frame gives the same totals
        del wrong["rows_counted"]
    expect_rows(trial, got, expected, wrong)


@exercise(
    hints=[
        "Take three steps: find the pause before each trip, number the journeys with a running total, and group.",
        "`lag` can take a whole expression, such as the end of a trip. Both windows need a partition for each rider.",
        "Every rider has a journey number 1, so the last step groups by the rider and the number. The earliest "
        "`started_at` of a group is its `began_at`.",
    ],
    mistakes={
        "start_to_start": "You measured from the start of the previous trip. Measure from its end.",
        "own_duration": "You added this trip's duration to the previous trip's start. The whole end time belongs "
        "inside `lag`.",
        "limit_excluded": "A pause of exactly 30 minutes began a new journey. It should continue the old one.",
        "one_hour": "A pause of over 30 minutes did not begin a new journey. The lesson's limit was an hour, but the "
        "company's is shorter.",
        "total_mixed": "A journey was split where another rider began one. The running total needs a partition for "
        "each rider too.",
        "no_partition": "Trips were compared with other riders' trips. Both windows need a partition for each rider.",
        "nested": "One window function cannot be inside another. Work out the pause in one step, and the running "
        "total in the next.",
    },
)
def journeys(trial: Trial, answer: Any) -> None:
    day = trial.random.randint(2, 27)
    stops, between, night, single = trial.random.sample(range(2, 99), 4)
    # For each rider: the first start, and then each trip's duration and the pause after it, in seconds.
    outings = {
        stops: (march(day, 8), [(3000, 1800), (300, 60), (600, 1801), (2400, 3700), (300, 0)]),
        between: (march(day, 8, 10), [(300, 2400), (900, 1500), (300, 0)]),
        night: (march(day, 23, 40), [(600, 1800), (300, 600), (300, 900), (600, 0)]),
        single: (march(day + 1, 1, 15), [(600, 0)]),
    }
    plan = []
    for rider, (start, listed) in outings.items():
        for seconds, pause in listed:
            plan.append(Trip(rider, start, seconds=seconds))
            start += timedelta(seconds=seconds + pause)
    trips = store(trial, plan)

    def grouped(
        end: Callable[[Trip, Trip], datetime] = lambda last, _: last.end,
        limit: int = 1800,
        lag_mixed: bool = False,
        total_mixed: bool = False,
    ) -> list[Row]:
        """A mixed window has no partition for each rider."""
        partitions = [trips] if lag_mixed else by_rider(trips).values()
        pairs = [pair for own in partitions for pair in pairwise(sorted(own, key=lambda trip: trip.start))]
        continuing = {trip for last, trip in pairs if (trip.start - end(last, trip)).total_seconds() <= limit}
        marked = set(trips) - continuing
        starts: dict[tuple[int, int], list[datetime]] = {}
        for trip in trips:
            number = sum(one.start <= trip.start for one in marked if total_mixed or one.rider == trip.rider)
            starts.setdefault((trip.rider, number), []).append(trip.start)
        return [(rider, min(own), len(own)) for (rider, _), own in starts.items()]

    wrong = {
        "total_mixed": grouped(total_mixed=True),
        "no_partition": grouped(lag_mixed=True, total_mixed=True),
        "start_to_start": grouped(lambda last, _: last.start),
        "own_duration": grouped(lambda last, trip: last.start + timedelta(seconds=trip.seconds)),
        "limit_excluded": grouped(limit=1799),
        "one_hour": grouped(limit=3600),
    }
    causes = {"window function calls cannot be nested": "nested"}
    got = select(trial, answer, ["rider_id", "began_at", "trips"], causes)
    expect_rows(trial, got, grouped(), wrong)


@exercise(
    hints=[
        "Take four steps: one row for each rider and day, a label for each island, one row for each island, and the "
        "best island of each rider.",
        "`SELECT DISTINCT` can do the first step. For the second, number the days within each rider. In the third, "
        "group by the rider and the label.",
        "The last step is like exercise 18.1: the most days first, and then the earliest first day.",
    ],
    mistakes={
        "every_streak": "You gave every streak. Keep only the longest of each rider.",
        "tie_kept": "A rider with equally long streaks has several rows. Keep the earliest.",
        "tie_lost": "Of several equally long streaks, you did not keep the earliest. Add the first day to the order.",
        "one_short": "Each streak is one day too short. From 2 to 4 March is three days, although 4 minus 2 is 2.",
        "trips_counted": "A day with two trips was counted twice. `days` counts the different dates.",
        "trips_numbered": "A day with two trips got two row numbers, so the days after it got the wrong label. Make "
        "one row for each rider and day first.",
        "first_day_ever": "`first_day` is the first day on which the rider ever rode. It must come from the same "
        "streak as `days`, so keep one whole row for each rider.",
        "label_given": "`first_day` is the island's label, which means nothing by itself. Give the earliest day in "
        "the island.",
        "bigint": "Only an `integer` can be subtracted from a date. Put the window function and its `OVER` in "
        "brackets, and convert that.",
        "view_used": COMMON_MISTAKES["view_used"],
    },
)
def streaks(trial: Trial, answer: Any) -> None:
    growing, tied, single, monthly = trial.random.sample(range(2, 99), 4)
    shift = trial.random.randint(0, 5)
    # Each rider's streaks, as days from 1 March. One runs on into April, and one has a day with two trips.
    islands = {
        growing: [[shift], [shift + 2, shift + 3, shift + 3, shift + 4]],
        tied: [[shift + 1, shift + 2], [shift + 4, shift + 5]],
        single: [[shift + 3]],
        monthly: [[27], [29, 30, 31]],
    }
    offsets = [(rider, offset) for rider, own in islands.items() for island in own for offset in island]
    store(trial, [Trip(rider, march(1, 8, n) + offset * DAY) for n, (rider, offset) in enumerate(offsets)])
    rows = [
        (rider, march(1).date() + island[0] * DAY, len(set(island))) for rider, own in islands.items() for island in own
    ]
    expected = [rows[n] for n in (1, 2, 4, 6)]
    wrong = {
        "every_streak": rows,
        "tie_kept": [*expected, rows[3]],
        "tie_lost": [rows[n] for n in (1, 3, 4, 6)],
        "one_short": [(rider, first, days - 1) for rider, first, days in expected],
        "trips_numbered": [(*rows[0][:2], 3), *expected[1:]],
        "first_day_ever": [(*rows[n][:2], best[2]) for n, best in zip((0, 2, 4, 5), expected, strict=True)],
        "label_given": [(row[0], row[1] - n * DAY, row[2]) for n, row in zip((2, 1, 1, 2), expected, strict=True)],
        "trips_counted": [(*rows[1][:2], 4), *expected[1:]],
    }
    causes = VIEW_USED | {"date - bigint": "bigint"}
    got = select(trial, answer, ["rider_id", "first_day", "days"], causes)
    expect_rows(trial, got, expected, wrong)

    # An order that leaves a tie can be right by luck for one rider, but not for forty.
    trial.sql("""
        TRUNCATE trips;
        INSERT INTO trips SELECT rider * 100 + day, rider, date '2026-02-28' + day, 'Mill Lane', 600, 2000
        FROM generate_series(1, 40) AS rider, unnest(ARRAY[1, 3, 4, 6, 7, 9, 10]) AS day
    """)
    trial.situation = "This time, 40 riders each rode on 1, 3, 4, 6, 7, 9 and 10 March."
    got = select(trial, answer, ["rider_id", "first_day", "days"])
    is_longest = len(got) == 40 and set(got["days"]) == {2}
    wrong = {"tie_lost": list(got.itertuples(index=False, name=None))} if is_longest else {}
    expect_rows(trial, got, [(rider, march(3), 2) for rider in range(1, 41)], wrong)
