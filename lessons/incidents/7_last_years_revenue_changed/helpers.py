"""Stage incident 7. Reading this gives the cause away."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from random import Random

import pandas as pd
from sqlalchemy import Engine

from _support.incidents import execute, job_log
from etl_workbook.practice_api import PracticeApi

PRICES = """plan text, cents integer NOT NULL CHECK (cents > 0),
    valid_from date, valid_to date CHECK (valid_to > valid_from), PRIMARY KEY (plan, valid_from)"""
TRIPS = "trip_id integer PRIMARY KEY, started_at timestamptz NOT NULL, plan text NOT NULL"
TABLES = f"""
    DROP TABLE IF EXISTS prices, trips, reported CASCADE;
    CREATE TABLE prices ({PRICES});
    CREATE TABLE trips ({TRIPS})
"""
LAST_YEAR = [
    ("single", 250, date(2025, 1, 1)),
    ("student", 150, date(2025, 1, 1)),
    ("electric", 400, date(2025, 1, 1)),
    ("summer", 200, date(2025, 6, 1)),
    ("single", 280, date(2025, 7, 1)),
    ("student", 160, date(2025, 10, 1)),
]
RISE = date(2026, 2, 1)
THIS_YEAR = [("single", 300, RISE), ("student", 170, RISE), ("electric", 450, RISE)]


def invent_trips() -> pd.DataFrame:
    dice, rows = Random(7), []
    for day in pd.date_range("2025-01-01", "2025-12-31", tz=UTC):
        plans = ["single", "single", "student", "electric", *["summer"] * (6 <= day.month <= 8)]
        for _ in range(dice.randint(2, 6) + 2 * (5 <= day.month <= 9)):
            rows.append((day + timedelta(minutes=dice.randint(360, 1380)), dice.choice(plans)))
    trips = pd.DataFrame(sorted(rows), columns=["started_at", "plan"])
    return trips.assign(trip_id=trips.index + 1)


def stage(api: PracticeApi, engine: Engine, job: Callable[[Engine, str, int, date], None], report: str) -> str:
    """Make each change of price, save the report as it stood in January, and return the job's log."""
    execute(engine, TABLES)
    invent_trips().to_sql("trips", engine, if_exists="append", index=False)

    def change(changes: list[tuple[str, int, date]]) -> None:
        for plan, cents, day in changes:
            api.clock.set(datetime.combine(day, time(0, 5), UTC).timestamp())
            job(engine, plan, cents, day)

    with job_log(api.clock) as log:
        change(LAST_YEAR)
        execute(engine, "UPDATE prices SET valid_to = '2025-09-01' WHERE plan = 'summer'")
        execute(engine, f"CREATE VIEW revenue AS {report}; CREATE TABLE reported AS TABLE revenue")
        change(THIS_YEAR)
    return "\n".join(log)
