"""Checks and hints for incident 1, The totals doubled overnight. Reading this gives the cause away."""

from datetime import date, timedelta
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from _support.made_up import invent_schools
from _support.tables import rows_of
from etl_workbook.checks import Outcome, PracticeOnlyParameters, Trial, exercise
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
    held = register(trial)
    if sorted(held) == sorted(expected):
        return  # far quicker than comparing tables
    got, wanted = (pd.DataFrame(rows, columns=COLUMNS) for rows in (held, expected))
    trial.examine(got, wanted, "The table `register` does not hold the right rows.", symptoms)


@exercise(
    hints=[
        "Suppose that page 3 fails. What is in the table by then, and at which page does the next attempt start?",
        "Keep the extract and the load apart. Gather all the records in a list, retrying as you need, and touch the "
        "table only when you have them all.",
        "A second run finds the day's rows there already. Exercise 5.5 had the same problem, with a country.",
    ],
    mistakes={
        "retry_repeats": "With a healthy server your job is right. After a failed request, some schools are in the "
        "table twice.",
        "page_skipped": "With a healthy server your job is right. After a failed request, some schools are missing.",
        "no_retry": "One or two failed requests ended the job. It should still succeed on such a night.",
        "day_skipped": "The day had rows already, so your job did not ask the server. The list had grown since.",
        "rerun_repeats": "One run is right, but a second run for the same day adds the schools again.",
        "history_lost": "The rows of another day have gone, and the auditors need them.",
        "half_done": "The job failed, but it had already changed the table.",
        "error_hidden": "The server stayed down, but your job did not raise an exception, so nobody would be told.",
        "never_gives_up": "The server stayed down, and your job was still asking after 100 requests.",
    },
    seconds=20,
)
def safe_job(trial: Trial, answer: Any) -> None:
    schools = with_namesakes(invent_schools(trial, trial.random.randint(205, 230)))
    day = date(2026, 3, trial.random.randint(2, 28))
    history = rows_for(schools[:4], day - timedelta(days=1)) + rows_for(schools[2:5], day + timedelta(days=1))
    arguments = trial.engine, trial.api.url("schools"), day

    def run(situation: str) -> Outcome:
        trial.situation = f"The table held two other days. {situation}"
        outcome = trial.attempt(answer, *arguments, skip_sleeps=True)
        trial.api.heal()
        return outcome

    def expect_one_copy(listed: list[dict[str, str]], if_repeated: str = "", if_short: str = "") -> None:
        rows, expected = register(trial), history + rows_for(listed, day)
        symptoms = {
            "history_lost": set(history) - set(rows),
            if_repeated: if_repeated and len(rows) > len(expected) and set(rows) == set(expected),
            if_short: if_short and set(rows) < set(expected),
        }
        expect_register(trial, expected, symptoms)

    fill(trial, history)
    trial.api.serve("schools", schools[:-1])
    trial.require_no_error(run("The server was healthy."))
    expect_one_copy(schools[:-1])

    trial.api.serve("schools", schools)
    trial.require_no_error(run("The job was run a second time for the same day, when there was one more school."))
    expect_one_copy(schools, "rerun_repeats", "" if trial.requests else "day_skipped")

    faults: list[tuple[int, int, int | str, int]] = [(503, 1, 503, 0), (500, 2, "cut_off", 1)]
    for first, after, second, later in faults:
        fill(trial, history)
        trial.api.fail(first, after=after)
        trial.api.fail(second, after=later)
        outcome = run("The server was set to fail twice, partway through the pages.")
        has_given_up = trial.requests and trial.requests[-1].fault
        trial.require_no_error(outcome, {Exception: "no_retry"} if has_given_up else None)
        expect_one_copy(schools, "retry_repeats", "page_skipped")

    for held in (history, history + rows_for(schools, day)):
        fill(trial, held)
        trial.api.fail(503, after=1, times=100)
        outcome = run(f"It held {len(held) - len(history)} rows for this day. The server went down after one page.")
        if len(trial.requests) > 101:
            trial.mistake("never_gives_up")
        if not outcome.error:
            trial.mistake("error_hidden")
        if sorted(register(trial)) != sorted(held):
            trial.mistake("half_done", f"Rows before: {len(held)}. Rows afterwards: {len(register(trial))}.")

    fill(trial, history)
    trial.api.serve("schools", many := invent_schools(trial, 10_200))
    trial.require_no_error(run(f"The server was healthy, and held {len(many):,} schools."))
    expect_one_copy(many)


@exercise(
    hints=[
        "Two rows are copies when they have the same `day` and the same `id`. Which column still tells them apart?",
        "Group the rows so that each group is one school on one day. How could you choose one row of each to keep?",
        "An inner query can list the smallest `row_id` of each group. What should happen to all the other rows?",
    ],
    mistakes={
        "history_lost": "A school that had rows on several days now has one on only one of them.",
        "table_dropped": "Your repair dropped the table, or tried to, but the view `totals` depends on it. Note that "
        '`if_exists="replace"` begins by dropping the table.',
        "namesakes_lost": "Different schools that share a name were taken for copies of each other.",
        "every_copy_deleted": "Where a school had several rows on a day, all of them have gone. It should have one.",
        "copies_left": "Some copies have gone, but others are still there. Friday was only the night that somebody "
        "noticed, and a school can have more than two rows.",
        "nothing_changed": "The table is exactly as it was. Did your repair match no rows, or was it never committed?",
    },
)
def repair_register(trial: Trial, answer: Any) -> None:
    schools = with_namesakes(invent_schools(trial, 6))
    days = [FRIDAY + timedelta(days=offset) for offset in (0, *trial.random.sample(range(1, 7), 3))]
    # On the last day, one school has closed.
    good = [row for day in days for row in rows_for(schools, day)][:-1]
    copies = rows_for(schools, days[0]) + rows_for(schools[:2], days[1]) * 2 + rows_for(schools[:4], days[2])
    fill(trial, trial.random.sample(good + copies, len(good + copies)))
    for run in ("once", "twice"):
        trial.situation = f"The table held six schools on four days, three days with copies. The repair was run {run}."
        trial.call(answer, trial.engine, if_raises={"other objects depend on it": "table_dropped"})
        if trial.sql("SELECT 1 FROM pg_views WHERE viewname = 'totals'").empty:
            trial.mistake("table_dropped")
        rows = register(trial)
        names = sorted({(day, name) for day, _, name in good})
        results = {
            "nothing_changed": sorted(rows) == sorted(good + copies),
            "every_copy_deleted": sorted(rows) == sorted(set(good) - set(copies)),
            "namesakes_lost": sorted((day, name) for day, _, name in rows) == names,
            "history_lost": sorted(key for _, key, _ in rows) == sorted(school["id"] for school in schools),
            "copies_left": set(rows) == set(good) and len(rows) < len(good + copies),
        }
        expect_register(trial, good, results)
