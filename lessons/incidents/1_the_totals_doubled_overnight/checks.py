"""Checks and hints for incident 1, The totals doubled overnight. Reading this gives the cause away."""

from datetime import date, timedelta
from typing import Annotated, Any

import pandas as pd
import requests
from pydantic import Field
from sqlalchemy.exc import InternalError

from _support.made_up import invent_schools
from _support.tables import rows_of
from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise
from etl_workbook.practice_api import PracticeApi

from .helpers import FRIDAY, TABLES

COLUMNS = ["day", "id", "name"]
Row = tuple[date, str, str]


class Parameters(PracticeOnlyParameters):
    schools: Annotated[int, Field(ge=300, le=5000)]

    def practice_api(self) -> PracticeApi:
        return PracticeApi(schools=self.schools)


def with_namesakes(schools: list[dict[str, str]]) -> list[dict[str, str]]:
    """Neighbours share a name, as real schools do."""
    return [school | {"sekolah": f"SD NEGERI {place // 2 + 1}"} for place, school in enumerate(schools)]


def rows_for(schools: list[dict[str, str]], day: date) -> list[Row]:
    return [(day, school["id"], school["sekolah"]) for school in schools]


def fill(trial: Trial, rows: list[Row]) -> None:
    trial.sql(TABLES)
    pd.DataFrame(rows, columns=COLUMNS).to_sql("register", trial.engine, if_exists="append", index=False)


def register(trial: Trial) -> list[Row]:
    return rows_of(trial, "SELECT day, id, name FROM register")


def expect_register(trial: Trial, expected: list[Row], symptoms: dict[str, Any]) -> None:
    got, wanted = (pd.DataFrame(rows, columns=COLUMNS) for rows in (register(trial), expected))
    trial.examine(got, wanted, "The table `register` does not hold the right rows.", symptoms)


@exercise(
    hints=[
        "Suppose that page 3 fails. What is in the table by then, and at which page does the next attempt start?",
        "Keep the extract and the load apart. Gather all the records in a list, retrying as you need, and touch the "
        "table only when you have them all.",
        "Load as lesson 05 did: inside one `engine.begin()`, run `DELETE FROM register WHERE day = :day`, with "
        '`{"day": day}` as the second argument of `execute`. Then append, giving `to_sql` the connection.',
    ],
    mistakes={
        "retry_repeats": "After a failed request, some schools are in the table twice. An attempt that starts again "
        "from page 1 must not add to what the failed attempt left behind.",
        "no_retry": "Two failed requests ended the job, and lost the night. Keep the retries: allow three attempts, "
        "and catch every `requests.RequestException`.",
        "day_skipped": "The day had rows already, so your job did not ask the server. Those rows may be only part of "
        "the list. Fetch it again, and replace them.",
        "rerun_repeats": "One run is right, but a second run for the same day adds the schools again. Delete that "
        "day's rows in the transaction that loads the new ones.",
        "history_lost": "The rows of an earlier day have gone, and the auditors need them. Delete only those of `day`.",
        "half_done": "The job failed, but it had already changed the table. Write nothing until every page has "
        "arrived, or do all of the writing in one transaction.",
    },
    seconds=20,
)
def safe_job(trial: Trial, answer: Any) -> None:
    schools = with_namesakes(invent_schools(trial, trial.random.randint(205, 230)))
    day = date(2026, 3, trial.random.randint(2, 28))
    history = rows_for(schools[:4], day - timedelta(days=1))
    fill(trial, history)
    arguments = trial.engine, trial.api.url("schools"), day

    def expect_one_copy(listed: list[dict[str, str]], if_repeated: str) -> None:
        rows = register(trial)
        symptoms = {
            "history_lost": set(history) - set(rows),
            if_repeated: len(rows) > len(set(rows)),
            "day_skipped": len(rows) > len(history) and not trial.requests,
        }
        expect_register(trial, history + rows_for(listed, day), symptoms)

    trial.situation = "The table held an earlier day. The server was set to fail twice, partway through the pages."
    trial.api.serve("schools", schools[:-1])
    trial.api.fail(503, after=trial.random.randint(1, 2))
    trial.api.fail("cut_off", after=1)
    trial.call(answer, *arguments, if_raises={requests.RequestException: "no_retry", RuntimeError: "no_retry"})
    expect_one_copy(schools[:-1], "retry_repeats")

    trial.situation = "The job was run a second time for the same day, with a healthy server and one more school."
    trial.api.serve("schools", schools)
    trial.api.heal()
    trial.call(answer, *arguments)
    expect_one_copy(schools, "rerun_repeats")

    trial.situation = "The job was run again for the same day. The server was set to go down for good after one page."
    trial.api.fail(503, after=1, times=None)
    if not trial.attempt(answer, *arguments).error:
        trial.fail("The server stayed down, but your job did not raise an exception, so nobody would be told.")
    expect_register(trial, history + rows_for(schools, day), {"half_done": True})


@exercise(
    hints=[
        "Two rows are copies when they have the same `day` and the same `id`. Which column still tells them apart?",
        "`SELECT min(row_id) FROM register GROUP BY day, id` lists one row to keep for each school on each day.",
        "Delete the others: `DELETE FROM register WHERE row_id NOT IN (...)`, inside `engine.begin()`.",
    ],
    mistakes={
        "history_lost": "Rows that had no copy have gone. A school rightly appears once on each day, so rows are "
        "copies only when both `day` and `id` agree.",
        "table_dropped": 'PostgreSQL will not drop a table that a view reads, and `if_exists="replace"` begins by '
        "dropping it. Delete rows instead. From pandas, delete them all and append the good ones, in one transaction.",
        "namesakes_lost": "Different schools that share a name were taken for copies. Go by `id`.",
        "every_copy_deleted": "Where a school had several rows on a day, all of them have gone. Keep one.",
        "copies_left": "Some days still have copies. Friday was only the night that somebody noticed: look for "
        "copies on every day, however many there are, and commit the change.",
    },
)
def repair_register(trial: Trial, answer: Any) -> None:
    schools = with_namesakes(invent_schools(trial, 6))
    days = [FRIDAY + timedelta(days=offset) for offset in (0, *trial.random.sample(range(1, 7), 3))]
    good = [row for day in days for row in rows_for(schools, day)]
    copies = rows_for(schools, days[0]) + rows_for(schools[:2], days[1]) * 2 + rows_for(schools[:4], days[2])
    fill(trial, good + copies)
    for run in ("once", "twice"):
        trial.situation = f"The table held six schools on four days, three days with copies. The repair was run {run}."
        trial.call(answer, trial.engine, if_raises={InternalError: "table_dropped"})
        rows = register(trial)
        lost = set(good) - set(rows)
        symptoms = {
            "every_copy_deleted": lost and lost <= set(copies),
            "namesakes_lost": lost and {(day, name) for day, _, name in lost} <= {(day, name) for day, _, name in rows},
            "history_lost": lost,
            "copies_left": len(rows) > len(set(rows)),
        }
        expect_register(trial, good, symptoms)
    if trial.sql("SELECT 1 FROM pg_views WHERE viewname = 'totals'").empty:
        trial.fail("The view `totals` has gone, and the dashboard with it. Delete rows, and leave the table standing.")
