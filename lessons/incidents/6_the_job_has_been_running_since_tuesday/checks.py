"""Checks and hints for incident 6, The job has been running since Tuesday. This gives the cause away."""

from datetime import timedelta
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from _support.incidents import execute, moment
from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise
from etl_workbook.practice_api.clock import DAY, START

from .helpers import INSERT_THANKED, PAGE_SIZE, PATH, TABLES, Donations, donations_at

MOST_REQUESTS = 20  # in one call of an answer. Past them the server refuses, so that an endless loop ends quickly


class Parameters(PracticeOnlyParameters):
    daily: Annotated[int, Field(ge=5, le=40)]


@exercise(
    hints=[
        "When a whole page has one `received_at`, no value of `since` gives the next page. What else does the API "
        "offer for turning a page?",
        "Leave `since` at the watermark for the whole run. Start `offset` at 0, and add each page's length to it.",
        "Keep a set of the ids that this run has seen. If `more` is true and a page adds nothing to the set, raise.",
    ],
    mistakes={
        "still_loops": "Your function asked the same question until the check stopped it. When more than a page of "
        "donations share one second, moving `since` to the last of them moves nothing.",
        "skips_some": "Your function ended, but left donations behind. Stepping past a crowded second, or stopping "
        "at it, loses the rest of that second. Use `offset` to reach them.",
        "counts_on_50": "Your function took every page to hold 50 donations, but the API promises only *at most* 50. "
        "Add the length of each page to `offset`, and let `more` say when to stop.",
        "both_move": "Donations were skipped, because `since` and `offset` both moved on. The offset counts from "
        "`since`, so read the watermark once, before the loop.",
        "trusts_more": "The server's pages stopped moving on, and your function kept asking until the check stopped "
        "it. Raise `ValueError` when a page brings no `id` that this run has not seen.",
        "gives_up_quietly": "The server's pages stopped moving on, and your function returned as if it had finished. "
        "Raise `ValueError`, so that the run is marked as failed.",
        "full_load": "Your function asked for donations from before the watermark. Keep sending `since`.",
    },
)
def sync_all(trial: Trial, answer: Any) -> None:
    start = START + trial.random.randint(20, 40) * DAY
    crowds = [start + 600] * trial.random.randint(51, 70) + [start + 601] * trial.random.randint(101, 140)
    times = [start - 9 * DAY, start, start, *range(start + 60, start + 600, 60), *crowds, start + 900]
    donations = donations_at(trial.random, times, trial.random.randint(100, 900))
    service = Donations(trial.api.clock, donations, page_size=trial.random.randint(40, 48))
    trial.api.mount(PATH, service)

    def attempt(if_endless: str) -> BaseException | None:
        trial.sql(TABLES)
        execute(trial.engine, INSERT_THANKED, donations[:2])
        service.requests_left = MOST_REQUESTS
        outcome = trial.attempt(answer, trial.engine, trial.api.url(PATH), if_stuck=if_endless)
        service.requests_left = float("inf")
        if len(trial.requests) > MOST_REQUESTS:
            trial.mistake(if_endless)
        return outcome.error

    trial.situation = f"The server was healthy. {len(crowds)} of its donations were received within two seconds."
    if attempt("still_loops"):
        trial.fail("Your code raised an error, although every donation could have been fetched.")
    got = trial.sql("SELECT id, received_at, pounds FROM donations")
    asked = [(request.params.get("since"), request.params.get("offset", "0")) for request in trial.requests]
    symptoms = {
        "counts_on_50": len(got) > 2 and (len(asked) == 1 or asked[1][1] == str(PAGE_SIZE)),
        "both_move": len({since for since, _ in asked}) > 1 and any(offset != "0" for _, offset in asked),
        "skips_some": 2 < len(got) < len(donations),
    }
    trial.examine(got, pd.DataFrame(donations), "The table `donations` does not hold the right rows.", symptoms)
    if any(int(request.params.get("since", 0)) <= times[0] for request in trial.requests):
        trial.mistake("full_load")

    trial.situation = "The server was set to send its first page again and again, whatever it was asked."
    trial.api.fail("repeat_page", after=1, times=None)
    error = attempt("trusts_more")
    if error is None:
        trial.mistake("gives_up_quietly")
    if not isinstance(error, ValueError):
        trial.fail("Your function should raise `ValueError` here.")


@exercise(
    hints=[
        "Two things are wrong: donations are missing, on both sides of the one that Owen typed in, and the dead run "
        "still blocks every new one.",
        "`insert_new` skips the rows that are there already, so give it the whole export. Then `UPDATE` the runs "
        "whose status is `'running'`.",
    ],
    mistakes={
        "history_lost": "Rows that were in `donations` have gone, or have lost their `thanked`, so people would be "
        "thanked twice. The export has neither the old donations nor the staff's work. Only add to the table.",
        "hole_left": "Donations from before the one that Owen typed in are still missing. His row moved the "
        "watermark past them, so do not go by the watermark.",
        "still_blocked": "A run is still marked as running, so tonight's will not start. Killing a job does not tidy "
        "up after it. Find such runs by their status, whatever their day.",
        "runs_rewritten": "`runs` no longer says what happened. The stuck run should stay, as `'failed'`, and the "
        "others should not change.",
    },
)
def repair_donations(trial: Trial, answer: Any) -> None:
    times = [START + (30 + day) * DAY + trial.random.randrange(DAY) for day in range(7)]
    donations = donations_at(trial.random, times, trial.random.randint(100, 900))
    loaded = [*donations[:3], donations[5]]
    days = [moment(times[0]).date() + timedelta(days=day) for day in range(3)]
    runs = pd.DataFrame({"day": days, "status": ["failed", "done", "running"]})
    trial.sql(TABLES)
    execute(trial.engine, INSERT_THANKED, loaded)
    runs.to_sql("runs", trial.engine, if_exists="append", index=False)
    trial.situation = f"The run of {days[2]} had been killed, and donation {donations[5]['id']} typed in by hand."

    trial.call(answer, trial.engine, [dict(donation) for donation in donations[1:]])
    got = trial.sql("SELECT * FROM donations")
    thanked = {row["id"]: row.get("thanked") for row in got.to_dict("records")}
    symptoms = {
        "history_lost": not all(thanked.get(donation["id"]) for donation in loaded),
        "hole_left": donations[6]["id"] in thanked and donations[3]["id"] not in thanked,
    }
    expected = pd.DataFrame([donation | {"thanked": donation in loaded} for donation in donations])
    trial.examine(got, expected, "The table `donations` does not hold the right rows.", symptoms)

    got = trial.sql("SELECT * FROM runs")
    symptoms = {"still_blocked": "running" in list(got["status"]), "runs_rewritten": True}
    trial.examine(got, runs.replace("running", "failed"), "The table `runs` is not as it should be.", symptoms)
