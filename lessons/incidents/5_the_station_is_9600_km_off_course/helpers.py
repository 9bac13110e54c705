"""Stage incident 5. Reading this gives the cause away."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Engine

from _support.incidents import execute, job_log
from etl_workbook.practice_api import PracticeApi
from etl_workbook.practice_api.clock import START

HOUR, STEP = 3600, 300
HOURS_OF_TROUBLE, HOURS_KEPT = 6, 8
TABLE = """
    DROP TABLE IF EXISTS positions CASCADE;
    CREATE TABLE positions (taken_at timestamptz PRIMARY KEY, latitude float8, longitude float8)
"""
Answer = dict[str, Any]


def set_zone(engine: Engine, zone: str) -> None:
    database = engine.dialect.identifier_preparer.quote(str(engine.url.database))
    execute(engine, f"ALTER DATABASE {database} SET timezone = :zone", {"zone": zone})
    engine.dispose()  # only new connections take the setting up


def stage(
    api: PracticeApi, engine: Engine, job: Callable[[Engine, list[Answer]], None], hours: int
) -> tuple[str, list[Answer]]:
    """Run the job once an hour until noon, and return its log and the latest raw answers."""
    set_zone(engine, "UTC")
    execute(engine, TABLE)
    api.clock.set(START + (12 - hours) * HOUR)
    batches = []
    with job_log(api.clock) as log:
        for hour in range(hours):
            if hour == hours - HOURS_OF_TROUBLE:
                set_zone(engine, "Africa/Johannesburg")
                log.append("(Planned maintenance of the database. No problems were reported.)")
            batch = []
            for _ in range(HOUR // STEP):
                batch += api.records("iss")
                api.clock.advance(STEP)
            job(engine, batch)
            batches.append(batch)
    return "\n".join(log), [answer for batch in batches[-HOURS_KEPT:] for answer in batch]
