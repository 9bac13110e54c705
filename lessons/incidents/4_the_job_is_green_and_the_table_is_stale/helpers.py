"""Stage incident 4. Reading this gives the cause away."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

from sqlalchemy import Engine

from _support.incidents import execute, job_log
from etl_workbook.practice_api import PracticeApi

DOCKS = ["Bridge", "Castle", "Harbour", "Library", "Market", "Station"]
DAYS = 14
TABLES = """
    DROP SCHEMA IF EXISTS bronze, silver CASCADE;
    CREATE SCHEMA bronze;
    CREATE SCHEMA silver;
    CREATE TABLE bronze.hires (hire_id text, dock text, started_at text, received_at timestamptz);
    CREATE TABLE silver.hires (hire_id integer PRIMARY KEY, dock text, started_at timestamptz, received_at timestamptz);
    CREATE TABLE silver.quarantine (LIKE silver.hires INCLUDING ALL)
"""


class Hire(NamedTuple):
    hire_id: int
    dock: str
    started_at: datetime
    received_at: datetime


def insert(engine: Engine, table: str, hires: list[Hire]) -> None:
    rows = [hire._asdict() | {"started_at": hire.started_at.isoformat()} for hire in hires]
    execute(engine, f"INSERT INTO {table} VALUES (:hire_id, :dock, :started_at, :received_at)", rows)


def stage(api: PracticeApi, engine: Engine, job: Callable[[Engine, datetime], None], flat_days: int) -> str:
    """Deliver each day's hires, run the job that night, and return its log."""
    execute(engine, TABLES)
    random, hired = Random(4), 0
    with job_log(api.clock) as log:
        for day in range(1, DAYS + 1):
            midnight, hires = datetime(2026, 2, day, tzinfo=UTC), []
            for minute in sorted(random.sample(range(6 * 60, 22 * 60), random.randint(25, 45))):
                hired += 1
                started = midnight + timedelta(minutes=minute)
                hires.append(Hire(hired, random.choice(DOCKS), started, started + timedelta(minutes=1)))
            if day == DAYS - flat_days:
                hires[11] = hires[11]._replace(started_at=hires[11].started_at.replace(year=2062))
            insert(engine, "bronze.hires", hires)
            now = midnight + timedelta(hours=26)
            api.clock.set(now.timestamp())
            job(engine, now)
    return "\n".join(log)
