"""Stage incident 2. Reading this gives the cause away."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import cast

from sqlalchemy import Engine

from _support.incidents import execute, job_log, moment
from etl_workbook.practice_api import PracticeApi, Request, Response
from etl_workbook.practice_api.clock import DAY, START
from etl_workbook.practice_api.schools import Schools

WEDNESDAY = date(2026, 2, 18)
TABLE = """
    DROP TABLE IF EXISTS schools, staging CASCADE;
    CREATE TABLE schools (
        id text PRIMARY KEY, province text, latitude float8, longitude float8, first_seen date NOT NULL, closed_on date
    )
"""


class CappedSchools(Schools):
    """The schools service, with a limit to the size of a page."""

    largest_page = 10_000

    def answer(self, request: Request) -> Response:
        size = min(request.number("perPage", 5, least=1), self.largest_page)
        return super().answer(replace(request, params=request.params | {"perPage": str(size)}))


def mount_schools(api: PracticeApi) -> CappedSchools:
    service = CappedSchools(cast(Schools, api.services["schools"]).count, api.seed, None)
    api.mount("/sekolah", service)
    return service


def stage(api: PracticeApi, engine: Engine, job: Callable[[Engine, str, date], None]) -> str:
    """Run the job from Monday to Thursday, and return its log."""
    execute(engine, TABLE)
    service = mount_schools(api)
    with job_log(api.clock) as log:
        for night in range(4):
            if night:
                api.next_day()
            api.clock.set(START + (night + 1) * DAY + 2 * 3600)
            day = moment(api.clock.now).date()
            if day == WEDNESDAY:
                service.largest_page = 50
            job(engine, api.url("schools"), day)
    return "\n".join(log)
