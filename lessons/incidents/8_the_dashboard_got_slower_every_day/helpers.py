"""Stage incident 8. Reading this gives the cause away."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Any

import pandas as pd
from sqlalchemy import Engine, text

from _support.incidents import execute

STATIONS = ["Castle Gate", "Fish Market", "King's Wharf", "Mill Lane", "Old Bridge", "Parc Émile", "University"]
FIRST_DAY, NIGHTS, PREPARED_DAYS = date(2026, 2, 22), 30, 7
TABLES = """
    DROP TABLE IF EXISTS trips, incoming CASCADE;
    CREATE TABLE incoming (
        trip_id integer NOT NULL, started_at timestamp NOT NULL, station text NOT NULL,
        duration_s integer NOT NULL, distance_m integer NOT NULL
    );
    CREATE TABLE trips (LIKE incoming) PARTITION BY RANGE (started_at);
    CREATE TABLE trips_other PARTITION OF trips DEFAULT
"""
# A hash stands in for a random number, and is the same everywhere.
DELIVERY = """
    TRUNCATE incoming;
    INSERT INTO incoming
    SELECT trip_id, :day + n * (interval '24 hours' / :count), (:stations)[1 + luck % 7],
           200 + luck % 2000, 500 + luck % 2000 * 3
    FROM generate_series(0, :count - 1) AS n,
         LATERAL (SELECT :night * 100000 + n + 1 AS trip_id) AS numbered,
         LATERAL (SELECT hashint4(trip_id) & 2147483647 AS luck) AS invented
"""


def make_tables(engine: Engine, prepared: list[date]) -> None:
    partitions = [
        f"CREATE TABLE trips_{day:%Y_%m_%d} PARTITION OF trips FOR VALUES FROM ('{day}') TO ('{day + timedelta(1)}')"
        for day in prepared
    ]
    execute(engine, ";".join([TABLES, *partitions]))


def scans(engine: Engine, query: str, day: date) -> list[dict[str, Any]]:
    """The steps of the query's plan that read a table."""

    def within(step: dict[str, Any]) -> Iterator[dict[str, Any]]:
        if "Relation Name" in step and step["Actual Loops"]:
            yield step
        for inner in step.get("Plans", []):
            yield from within(inner)

    with engine.connect() as connection:
        plan = connection.execute(text(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {query}"), {"day": day}).scalar_one()
    return list(within(plan[0]["Plan"]))


def pages_read(engine: Engine, query: str, day: date) -> int:
    return sum(step["Shared Hit Blocks"] + step["Shared Read Blocks"] for step in scans(engine, query, day))


def stage(engine: Engine, job: Callable[[Engine, date], int], query: str, trips_per_day: int) -> pd.DataFrame:
    """Run the job each night and the dashboard each morning, and return what each did."""
    days = [FIRST_DAY + timedelta(night) for night in range(NIGHTS)]
    make_tables(engine, days[:PREPARED_DAYS])
    record = []
    for night, day in enumerate(days):
        count = trips_per_day + night * 37 % 41 - 20
        execute(engine, DELIVERY, {"day": day, "night": night, "count": count, "stations": STATIONS})
        record.append((day, job(engine, day), pages_read(engine, query, day)))
    return pd.DataFrame(record, columns=["day", "trips_loaded", "pages_read"])
