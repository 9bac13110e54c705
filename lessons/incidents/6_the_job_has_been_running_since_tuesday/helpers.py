"""Stage incident 6. Reading this gives the cause away."""

import contextlib
import logging
from collections.abc import Callable
from datetime import date
from random import Random

from sqlalchemy import Engine

from _support.incidents import JOB_LOGGER, execute, job_log, moment
from etl_workbook.practice_api import PracticeApi, Refusal, Request, Response, Service, json_response
from etl_workbook.practice_api.clock import DAY, START, Clock

PATH = "/donations"
HOUR = 3600
PAGE_SIZE = 50
STANDING_ORDERS = 120
LONGEST_RUN = 5  # pages, after which a staged run is killed
TUESDAY, THURSDAY = 2, 4  # days after the clock's start
TABLES = """
    DROP TABLE IF EXISTS donations, runs CASCADE;
    CREATE TABLE donations (id integer PRIMARY KEY, received_at bigint, pounds integer, thanked boolean DEFAULT false);
    CREATE TABLE runs (day date PRIMARY KEY, status text)
"""
INSERT_THANKED = "INSERT INTO donations VALUES (:id, :received_at, :pounds, true)"
Donation = dict[str, int]


class Donations(Service):
    def __init__(self, clock: Clock, donations: list[Donation], page_size: int = PAGE_SIZE) -> None:
        self.clock, self.donations, self.page_size = clock, donations, page_size
        self.requests_left = float("inf")

    def records(self) -> list[dict]:
        return [dict(donation) for donation in self.donations]

    def answer(self, request: Request) -> Response:
        self.requests_left -= 1
        if self.requests_left < 0:
            raise Refusal(403, "Far too many requests")
        self.clock.advance(1)
        since, offset = request.number("since", 0, least=-DAY), request.number("offset", 0)
        rest = [donation for donation in self.donations if donation["received_at"] >= since][offset:]
        return json_response({"donations": rest[: self.page_size], "more": len(rest) > self.page_size})


class Killed(BaseException):
    """Ends a run as killing its process would: `except Exception` does not see it."""


def donations_at(random: Random, times: list[int], first_id: int) -> list[Donation]:
    return [
        {"id": number, "received_at": time, "pounds": random.choice([5, 10, 20, 25, 50])}
        for number, time in enumerate(sorted(times), start=first_id)
    ]


def stage(api: PracticeApi, engine: Engine, job: Callable[[Engine, str, date], None], daily: int) -> tuple[str, str]:
    """Run the job from Sunday to Thursday, and return its log and the API's address."""
    execute(engine, TABLES)
    random, service = Random(6), Donations(api.clock, [])
    api.mount(PATH, service)
    api.log.clear()

    def kill_if_overdue(record: logging.LogRecord) -> bool:
        if api.clock.now % HOUR > LONGEST_RUN:
            raise Killed
        return True

    with job_log(api.clock) as log, contextlib.ExitStack() as undo:
        JOB_LOGGER.addFilter(kill_if_overdue)
        undo.callback(JOB_LOGGER.removeFilter, kill_if_overdue)
        for day in range(THURSDAY + 1):
            midnight = START + day * DAY
            times = random.sample(range(midnight + 7 * HOUR, midnight + 22 * HOUR), daily + random.randint(-2, 2))
            times += [midnight + 12 * HOUR] * STANDING_ORDERS * (day == TUESDAY)
            service.donations += donations_at(random, times, 7001 + len(service.donations))
            execute(engine, "UPDATE donations SET thanked = true")
            if day == THURSDAY:
                service.donations[-2]["pounds"] = 5000
                execute(engine, INSERT_THANKED, service.donations[-2])
            api.clock.set(midnight + 23 * HOUR)
            with contextlib.suppress(Killed):
                job(engine, api.url(PATH), moment(midnight).date())
            if day >= TUESDAY:
                log.append("(The line about a page of 50 goes on, once a second.)")
    return "\n".join(log), api.url(PATH)
