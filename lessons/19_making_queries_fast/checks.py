"""Checks and hints for lesson 19, Making queries fast. They read plans and count pages, and never look at a clock."""

import re
from collections import Counter
from typing import Any

from _support.queries import expect_rows, run, select
from _support.tables import Row, exists, require_sql, rows_of
from etl_workbook.checks import PracticeOnlyParameters, Trial, difference, exercise

from .helpers import STATIONS, make_trips
from .plans import EXPLAIN, Step, describe, pages, plan_of, steps

ONE_QUERY = "Give one query, with no other statement before or after it."
INDEXES = {
    "by_duration": "duration_s",
    "by_id": "trip_id",
    "by_rider": "rider_id",
    "by_rider_and_start": "rider_id, started_at",
    "by_start": "started_at",
}


class Parameters(PracticeOnlyParameters):
    pass


def invent(trial: Trial, per_day: int, riders: int, then: str = "") -> int:
    """Make `trips` and `riders`, run some more SQL, and give the number of pages in `trips`."""
    make_trips(trial.engine, per_day, riders, seed=trial.random.randint(1, 10**9))
    sizes = "SELECT count(*), pg_relation_size('trips') / 8192 FROM trips"
    [(count, size)] = rows_of(trial, f"{then}; ANALYZE trips, riders; {sizes}")
    trial.situation = f"The check's table trips held {count:,} trips, in {size} pages."
    return int(size)


def plan_of_answer(trial: Trial, answer: Any) -> Step:
    """For a query that is known to run."""
    got = run(trial, f"{EXPLAIN}{answer}", {"syntax error": "several_statements"})
    if list(got.columns) != ["QUERY PLAN"]:
        trial.mistake("several_statements")
    plan: Step = got.to_numpy()[0, 0][0]["Plan"]
    return plan


def scans_of(plan: Step, table: str) -> list[Step]:
    return [step for step in steps(plan) if step.get("Relation Name") == table]


def change_indexes(trial: Trial, answer: Any) -> None:
    """`CONCURRENTLY` is right for one index, but cannot run in the check's transaction. It changes no result."""
    require_sql(trial, answer)
    run(trial, re.sub(r"(?i)(?<=INDEX)\s+CONCURRENTLY\b(?![^;(]*,)", "", str(answer)))


def indexes(trial: Trial) -> dict[str, str]:
    """Each index of `trips`, with its columns."""
    if not exists(trial, "trips"):
        trial.fail("The table `trips` has gone. Change only its indexes.")
    listed = rows_of(trial, "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = 'trips'")
    return {name: sql.partition("(")[2].removesuffix(")").replace(" DESC", "") for name, sql in listed}


@exercise(
    hints=[
        "In one loop, a scan reads the rows that it keeps and the rows that it removes.",
        "Add those two, and then multiply by the loops. A dictionary's `get` gives a default for a missing key.",
    ],
    mistakes={
        "one_loop": "That is the number for one loop. Both counts of rows are averages, so multiply them by the loops.",
        "kept_only": "You counted only the rows that the scan kept. It had to read the removed rows too.",
        "removed_only": "You counted only the rows that the scan removed. It read the rows that it kept too.",
        "brackets": "Only one of the two counts was multiplied by the loops. Both are for one loop, so add them "
        "first, in brackets.",
        "unfiltered_once": "A scan with no filter can have several loops too. You counted only one of them.",
        "no_filter": "A scan with no filter does not have that key. It removed 0 rows.",
    },
)
def rows_read(trial: Trial, answer: Any) -> None:
    riders, each = trial.random.randint(3, 9), trial.random.randint(11, 30)
    trial.sql(f"""
        CREATE TABLE riders AS SELECT generate_series(1, {riders}) AS rider_id;
        CREATE TABLE trips AS SELECT rider_id FROM riders, generate_series(1, {each})
    """)
    queries = [
        "SELECT (SELECT count(*) FROM trips WHERE rider_id = r.rider_id) FROM riders AS r",
        "SELECT * FROM trips WHERE rider_id > 1",
        "SELECT * FROM trips WHERE rider_id = 0",
        "SELECT * FROM trips",
        "SELECT (SELECT sum(rider_id + r.rider_id) FROM trips) FROM riders AS r",
    ]
    keys = ["Node Type", "Relation Name", "Actual Rows", "Actual Loops", "Filter", "Rows Removed by Filter"]
    scans = [scans_of(plan_of(trial.engine, query), "trips")[0] for query in queries]
    given = [{key: scan[key] for key in keys if key in scan} for scan in scans]
    total = riders * each
    expected = [total * riders, total, total, total, total * riders]
    got = [trial.call(answer, dict(step)) for step in given[:3]]
    causes = {} if difference(got, expected[:3]) else {"Rows Removed by Filter": "no_filter"}
    got += [trial.call(answer, dict(step), if_raises=causes) for step in given[3:]]

    results = [
        ("one_loop", [total] * 5),
        ("unfiltered_once", [*expected[:4], total]),
        ("kept_only", [total, total - each, 0, *expected[3:]]),
        ("removed_only", [(total - each) * riders, each, total, 0, 0]),
        ("brackets", [each + (total - each) * riders, *[total] * 4]),
        ("brackets", [each * riders + total - each, *expected[1:]]),
    ]
    explained = [name for name, result in results if not difference(got, result)]
    for step, one, wanted in zip(given, got, expected, strict=True):
        if difference(one, wanted):
            again = trial.call(answer, step)  # so that the feedback shows this step
            trial.expect(again, wanted, mistakes=dict.fromkeys(explained, one))


@exercise(
    hints=[
        "One `GROUP BY` over `trips` can work out both numbers for every rider. Which riders will it leave out?",
        "Lesson 11's report had this shape. Add up the long trips by rider in a `WITH`. Then start from `riders`, and "
        "`LEFT JOIN` those totals.",
    ],
    mistakes={
        "still_loops": "The rows are right, but `trips` is still scanned again for each rider. Look at `loops`.",
        "riders_lost": "Riders with no long trips are missing. Start from `riders`, with a `LEFT JOIN`. A `WHERE` on "
        "the distance after that join removes them again, so test the distance earlier.",
        "null_count": "A rider with no long trips should have 0 of them, and not null. `coalesce` can do that.",
        "empty_row_counted": "A rider with no long trips got 1. `count(*)` counts the row that the `LEFT JOIN` kept "
        "for them. Count a column of `trips`, which is null in that row.",
        "zero_metres": "A rider with no long trips got 0 `metres`. The old report gives null, and a faster query must "
        "give the same rows.",
        "limit_excluded": "A trip of exactly 5,000 metres was left out. The old report counts it.",
        "several_statements": ONE_QUERY,
    },
)
def long_trips(trial: Trial, answer: Any) -> None:
    extra = """
        INSERT INTO riders VALUES (21), (22), (23);
        INSERT INTO trips VALUES (9001, 21, '2025-12-31', 'Mill Lane', 900, 4999),
            (9002, 22, '2025-12-31', 'Mill Lane', 900, 5000), (9003, 22, '2025-12-30', 'Mill Lane', 900, 5000)
    """
    size = invent(trial, per_day=5, riders=20, then=extra)
    trial.situation += " Rider 21 had one trip, of 4,999 metres. Rider 22 had two of 5,000, and rider 23 had none."
    trips = rows_of(trial, "SELECT rider_id, distance_m FROM trips")

    def totals(shortest: int) -> list[Row]:
        own = {rider: [far for who, far in trips if who == rider and far >= shortest] for rider in range(1, 24)}
        return [(rider, len(distances), sum(distances) or None) for rider, distances in own.items()]

    expected = totals(5000)
    got = select(trial, answer, ["rider_id", "long_trips", "metres"])
    kept = {23} & set(got["rider_id"])  # a `WHERE` may let a rider with no trips at all through
    wrong = {
        "riders_lost": [row for row in expected if row[1] or row[0] in kept],
        "null_count": [(rider, count or None, metres) for rider, count, metres in expected],
        "empty_row_counted": [(rider, count or 1, metres) for rider, count, metres in expected],
        "zero_metres": [(rider, count, metres or 0) for rider, count, metres in expected],
        "limit_excluded": totals(5001),
    }
    plan = plan_of_answer(trial, answer)
    expect_rows(trial, got, expected, wrong)
    if pages(plan) > 3 * size:
        if any(scan["Actual Loops"] > 1 for scan in scans_of(plan, "trips")):
            trial.mistake("still_loops", describe(plan))
        trial.fail(f"The rows are right, but the query read more than {3 * size} pages.", describe(plan))


@exercise(
    hints=[
        "The index can help only if `started_at` stands alone on its side of each comparison.",
        "Use two comparisons. March begins at one midnight, which belongs to it, and ends at another, which does not.",
    ],
    mistakes={
        "column_hidden": "The rows are right, but the whole table was read. The index cannot help while `started_at` "
        "is inside a function or a conversion.",
        "last_day_lost": "Trips of 31 March are missing. A date with no time means the midnight at which that day "
        "begins.",
        "last_second_lost": "A trip in the very last second of March is missing. Times have fractions of a second, so "
        "end the range just before the next midnight, with `<`.",
        "april_included": "A trip at midnight on 1 April was counted. `BETWEEN` and `<=` include the end of the range.",
        "midnight_lost": "A trip at midnight on 1 March was left out. The start of the range belongs to March.",
        "several_statements": ONE_QUERY,
    },
)
def march(trial: Trial, answer: Any) -> None:
    # Each trip at an edge has a station of its own, so that two errors cannot cancel out.
    extra = """
        INSERT INTO trips SELECT 9000, 1, started_at::timestamptz, station, 900, 3000 FROM (VALUES
            ('2024-03-15', 'Airport'), ('2025-02-28 23:59:59.5', 'Beach'), ('2025-03-01', 'Canal'),
            ('2025-03-31 23:59:59.5', 'Dock'), ('2025-04-01', 'East Gate')
        ) AS edges (started_at, station);
        CREATE INDEX by_start ON trips (started_at)
    """
    size = invent(trial, per_day=24, riders=50, then=extra)
    trial.situation += " Canal's trip was in the first moment of March 2025, and Dock's in its last second."
    trial.situation += " Beach's and East Gate's were just outside it, and Airport's was a year earlier."
    near = rows_of(
        trial, "SELECT started_at, station FROM trips WHERE started_at BETWEEN '2025-02-28' AND '2025-04-02'"
    )
    trips = [(f"{time:%m-%d %H:%M:%S}", station) for time, station in near]

    def counted(first: str = "03-01 00:00:00", last: str = "03-31 23:59:59") -> list[Row]:
        return list(Counter(station for time, station in trips if first <= time <= last).items())

    got = select(trial, answer, ["station", "trips"])
    wrong = {
        # `<=` with the last date keeps that day's first moment, and `<` does not.
        "last_day_lost": counted(last="03-31 00:00:00" if re.search("<=|BETWEEN", str(answer), re.I) else "03-30 24"),
        "april_included": counted(last="04-01 00:00:00"),
        "last_second_lost": counted(last="03-31 23:59:58"),
        "midnight_lost": counted(first="03-01 00:00:01"),
    }
    plan = plan_of_answer(trial, answer)
    expect_rows(trial, got, counted(), wrong)
    if pages(plan) > size / 4:
        if not any("Index Cond" in step for step in steps(plan)):
            trial.mistake("column_hidden", describe(plan))
        trial.fail(f"The rows are right, but the query read more than {size // 4} pages.", describe(plan))


@exercise(
    hints=[
        "The query tests one column with `=`, and sorts by another. The index needs both.",
        "One station's entries must lie together in the index, in order of distance. Which column comes first?",
    ],
    mistakes={
        "station_only": "The index finds the station's trips, but they must all be read and sorted to find the "
        "longest. The index can hold that order too.",
        "distance_only": "The index gives the longest trips of all stations. For a station with short trips, nearly "
        "all of them are read and removed.",
        "wrong_order": "The columns are right, but their order is not. One station's entries are spread over the "
        "whole index.",
        "nulls_moved": "The columns are right, but your index puts nulls at the other end from the query. So it "
        "cannot give the query's order, and the rows are sorted again.",
        "several_indexes": "You made more than one index. One index can have several columns.",
    },
)
def longest_index(trial: Trial, answer: Any) -> None:
    quiet = "INSERT INTO trips SELECT 20000 + n, 1, '2025-12-31', 'Harbour', 60, 100 + n FROM generate_series(1, 40) n"
    invent(trial, per_day=24, riders=50, then=quiet)
    change_indexes(trial, answer)
    made = list(indexes(trial).values())
    if not made:
        trial.fail("Your SQL ran, but `trips` has no index.")
    if len(made) > 1:
        trial.mistake("several_indexes")
    known = {"station": "station_only", "distance_m": "distance_only", "distance_m, station": "wrong_order"}
    known |= {f"station, {other}": "station_only" for other in ("started_at", "duration_s")}
    known |= {f"station, distance_m NULLS {end}": "nulls_moved" for end in ("FIRST", "LAST")}
    for station in ("Mill Lane", "Harbour", trial.random.choice(STATIONS[3:6])):
        query = f"SELECT * FROM trips WHERE station = '{station}' ORDER BY distance_m DESC LIMIT 5"
        if pages(plan := plan_of(trial.engine, query)) > 15:
            details = f"{query}\n{describe(plan)}"
            if made[0] in known:
                trial.mistake(known[made[0]], details)
            trial.fail("With your index, this query read more than 15 pages.", details)


@exercise(
    hints=[
        "For each query, list the indexes that could serve it. The primary key has an index of its own.",
        "An index on two columns also serves a query on its first column alone, but not one on its second. An index "
        "helps to find rows, so a column that is only averaged needs none.",
    ],
    mistakes={
        "time_index_dropped": "The query for one day has become slow. An index that starts with the rider does not "
        "keep one day's trips together.",
        "pair_dropped": "The query for a rider's latest trip has become slow. It needs one rider's trips in order of "
        "time.",
        "key_repeated": "The queries are fast, but one more index can go. The primary key already has an index.",
        "first_column_repeated": "The queries are fast, but one more index can go. An index on two columns also "
        "serves a query on its first column.",
        "unused_kept": "The queries are fast, but one more index can go. No query searches or sorts by its column.",
    },
)
def fewer_indexes(trial: Trial, answer: Any) -> None:
    # Rider 1's trips are long rows, so that they fill many pages of a small table.
    extra = """
        DELETE FROM trips WHERE rider_id IN (1, 7);
        INSERT INTO trips SELECT 20000 + n, 7, timestamptz '2025-06-01' + n * interval '1 day', 'Mill Lane', 600, 2000
        FROM generate_series(1, 5) AS n;
        INSERT INTO trips
        SELECT 30000 + n, 1, timestamptz '2025-01-01' + n * interval '4 hours', repeat('Mill Lane ', 80), 600, 2000
        FROM generate_series(1, 300) AS n;
        ALTER TABLE trips ADD PRIMARY KEY (trip_id);
    """
    extra += ";".join(f"CREATE INDEX {name} ON trips ({columns})" for name, columns in INDEXES.items())
    invent(trial, per_day=24, riders=1000, then=extra)
    before = indexes(trial)
    change_indexes(trial, answer)
    left = indexes(trial)
    if "trips_pkey" not in left or not left.items() <= before.items():
        trial.fail("Keep the primary key, and make no new index. Only drop some of the five.")
    trial.situation += f"\nIndexes left: {', '.join(sorted(left))}."
    queries = {
        "SELECT * FROM trips WHERE rider_id = 1 ORDER BY started_at DESC LIMIT 1": "pair_dropped",
        "SELECT avg(duration_s) FROM trips WHERE started_at >= '2025-03-10' AND started_at < '2025-03-11'": (
            "time_index_dropped"
        ),
    }
    # The other two queries are served by the primary key, and by the index that the first of these needs.
    for query, mistake in queries.items():
        if pages(plan := plan_of(trial.engine, query)) > 20:
            trial.mistake(mistake, f"{query}\n{describe(plan)}")
    spare = {"by_id": "key_repeated", "by_rider": "first_column_repeated", "by_duration": "unused_kept"}
    kept = [mistake for name, mistake in spare.items() if name in left]
    if len(kept) == 1:
        trial.mistake(kept[0])
    if kept:
        trial.fail(f"The queries are fast, but {len(kept)} more indexes can go.")


@exercise(
    hints=[
        "Use the cell that made `archive` as a pattern. You need four statements, with `;` between them.",
        "A range does not include its `TO`, so each month ends at the first day of the next. The third partition has "
        "no range.",
    ],
    mistakes={
        "not_partitioned": "`payments` is an ordinary table. Say how it is partitioned when you create it.",
        "no_default": "A payment from another month was refused. One partition must take all the rows that fit nowhere "
        "else.",
        "other_dates": "Every payment went to the default partition, even those of January and February 2026. Check "
        "the dates of your two ranges.",
        "last_day_lost": "A payment on a month's last day is not with the rest of that month. A range stops just "
        "before its `TO`.",
    },
)
def payments(trial: Trial, answer: Any) -> None:
    run(trial, answer, {'"payments" is not partitioned': "not_partitioned"})
    if not exists(trial, "payments"):
        trial.fail("Your SQL ran, but there is no table `payments`.")
    types = trial.sql("SELECT column_name, data_type FROM information_schema.columns WHERE table_name = 'payments'")
    wanted = [("payment_id", "integer"), ("paid_at", "timestamp with time zone"), ("cents", "integer")]
    expect_rows(trial, types, wanted, {}, "The table's columns or their types are not the ones asked for.")
    kind = "SELECT partdefid <> 0 FROM pg_partitioned_table WHERE partrelid = 'payments'::regclass"
    if not (has_default := rows_of(trial, kind)):
        trial.mistake("not_partitioned")

    january = ["2026-01-01 00:00:00", "2026-01-30 12:00:00", "2026-01-31 23:59:59.999999"]
    february = ["2026-02-01 00:00:00", "2026-02-27 12:00:00", "2026-02-28 23:59:59.999999"]
    others = ["2025-12-31 23:59:59.9", "2026-03-01 00:00:00", f"{trial.random.randint(2027, 2040)}-02-10 12:00:00"]
    times = [*january, *february, *others]
    values = ", ".join(f"({n}, '{time}', 250)" for n, time in enumerate(times))
    causes = {} if has_default[0][0] else {"no partition of relation": "no_default"}
    trial.situation = "The check inserted payments from January, February and other months."
    run(trial, f"INSERT INTO payments (payment_id, paid_at, cents) VALUES {values}", causes)
    held: dict[str, list[str]] = {}
    for partition, n in rows_of(trial, "SELECT tableoid::regclass::text, payment_id FROM payments ORDER BY paid_at"):
        held.setdefault(partition, []).append(times[n])
    groups = sorted(held.values())
    partitions = rows_of(trial, "SELECT relid FROM pg_partition_tree('payments') WHERE isleaf")
    if groups != sorted([january, february, others]):
        details = "\n".join(f"{partition} holds: {', '.join(listed)}" for partition, listed in held.items())
        if len(groups) == 1 and has_default[0][0] and len(partitions) == 3:
            trial.mistake("other_dates", details)
        if len(groups) == 3 and all(month in groups or month[:2] in groups for month in (january, february)):
            trial.mistake("last_day_lost", details)
        trial.fail("The payments are not in three partitions: January, February and the rest.", details)
    if len(partitions) != 3:
        trial.fail(f"`payments` has {len(partitions)} partitions, and should have three.")

    plan = plan_of(trial.engine, "SELECT * FROM payments WHERE paid_at >= '2026-02-01' AND paid_at < '2026-03-01'")
    if sum("Relation Name" in step for step in steps(plan)) != 1:
        trial.fail("A query for February scanned more than one partition.", describe(plan))
