"""Stage incident 1. Reading this gives the cause away."""

import math
from collections.abc import Callable
from datetime import date, timedelta

import pandas as pd
from sqlalchemy import Engine

from _support.incidents import execute, job_log, moment
from etl_workbook.practice_api import PracticeApi

PAGE_SIZE = 100
FRIDAY = date(2026, 2, 20)
TABLES = """
    DROP TABLE IF EXISTS register CASCADE;
    CREATE TABLE register (row_id serial, day date NOT NULL, id text NOT NULL, name text NOT NULL);
    CREATE VIEW totals AS SELECT day, count(*) AS schools FROM register GROUP BY day
"""


def stage(api: PracticeApi, engine: Engine, job: Callable[[Engine, str, date], None]) -> str:
    """Run the job from Monday to Friday, and return its log."""
    execute(engine, TABLES)
    api.heal()
    api.log.clear()
    with job_log(api.clock) as log:
        for night in range(5):
            if night:
                api.next_day()
            api.clock.set(pd.Timestamp(FRIDAY + timedelta(days=night - 4)).timestamp() + 2 * 3600)
            all_pages = math.ceil(len(api.records("schools")) / PAGE_SIZE)
            pages_before_fault = {1: 0, 2: 1, 4: all_pages}
            if night in pages_before_fault:
                api.fail(503, after=pages_before_fault[night])
            job(engine, api.url("schools"), moment(api.clock.now).date())
    return "\n".join(log)
