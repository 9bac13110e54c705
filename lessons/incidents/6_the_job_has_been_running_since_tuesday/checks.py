"""Checks and hints for incident 6, The job has been running since Tuesday. This gives the cause away."""

import itertools
from collections.abc import Callable
from datetime import timedelta
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from _support.incidents import execute, moment
from etl_workbook.checks import Outcome, PracticeOnlyParameters, Trial, exercise
from etl_workbook.practice_api import Request, Response, json_response
from etl_workbook.practice_api.clock import DAY, START, Clock

from .helpers import INSERT_THANKED, PAGE_SIZE, PATH, TABLES, Donation, Donations, donations_at

SPARE_REQUESTS = 20  # past them the server refuses, so that an endless loop ends quickly


class Parameters(PracticeOnlyParameters):
    daily: Annotated[int, Field(ge=5, le=40)]


class Stuck(Donations):
    """A faulty server, whose page depends only on how many requests it has had."""

    def __init__(self, clock: Clock, page: Callable[[int], list[Donation]]) -> None:
        super().__init__(clock, [])
        self.page, self.numbers = page, itertools.count(1)

    def answer(self, request: Request) -> Response:
        super().answer(request)  # which refuses when there have been too many
        return json_response({"donations": self.page(next(self.numbers)), "more": True})


@exercise(
    hints=[
        "When a whole page has one `received_at`, no value of `since` gives the next page. What else does the API "
        "offer for turning a page?",
        "The offset counts from `since`. So which of the two should stay the same for the whole run?",
        "To know that a page brought nothing new, the run must remember something about all its earlier pages.",
    ],
    mistakes={
        "still_loops": "The server was healthy, but your function sent the same request again, and so got no further.",
        "skips_some": "Your function moved `since` past a second before it had all of that second's donations.",
        "counts_on_50": "Your function took every page to hold 50 donations, but the API promises only *at most* 50.",
        "both_move": "Donations were skipped, because `since` and `offset` both moved on. The offset counts from "
        "`since`.",
        "last_page_lost": "Your function asked for the last page, but did not save it.",
        "false_alarm": "The server was healthy, but your function raised `ValueError`. That error is only for a page "
        "that promises `more`, and has no donation that is new to this run.",
        "trusts_more": "The server's pages stopped bringing donations that this run had not seen, and your function "
        "kept asking until the check stopped it.",
        "gives_up_quietly": "The server's pages stopped moving on, and your function returned as if it had finished. "
        "Raise `ValueError`, so that the run is marked as failed.",
        "full_load": "Your function asked for donations from before the watermark.",
    },
)
def sync_all(trial: Trial, answer: Any) -> None:
    start, size = START + trial.random.randint(20, 40) * DAY, trial.random.randint(40, 48)
    crowds = [start + 600] * trial.random.randint(51, 70) + [start + 601] * trial.random.randint(101, 140)
    times = [start - 9 * DAY, start, start, *range(start + 60, start + 600, 60), *crowds, start + 900]
    donations = donations_at(trial.random, times, trial.random.randint(100, 900))

    def run(service: Donations, loaded: list[Donation]) -> tuple[Outcome, bool]:
        """What the call gave, and whether the server had to stop it."""
        trial.sql(TABLES)
        if loaded:
            execute(trial.engine, INSERT_THANKED, loaded)
        trial.api.mount(PATH, service)
        service.requests_left = 2 * len(service.donations) // service.page_size + SPARE_REQUESTS
        outcome = trial.attempt(answer, trial.engine, trial.api.url(PATH), skip_sleeps=True)
        was_stopped, service.requests_left = service.requests_left < 0, float("inf")
        return outcome, was_stopped

    def expect_all(served: list[Donation], already: int, page_size: int) -> None:
        trial.situation = (
            f"The server was healthy, and held {len(served)} donations. The table had the first {already}."
        )
        outcome, was_stopped = run(Donations(trial.api.clock, served, page_size), served[:already])
        asked = [
            (int(float(one.params.get("since", 0))), one.params.get("offset", "0"))
            for one in trial.requests
            if one.status == 200
        ]
        if (was_stopped or outcome.error) and len(asked) > 1 and asked[-1] == asked[-2]:
            trial.mistake("still_loops")
        trial.require_no_error(outcome, {ValueError: "false_alarm"})
        got = trial.sql("SELECT id, received_at, pounds FROM donations")
        lost = [one for one in served if one["id"] not in set(got["id"])]
        sinces, offsets = {since for since, _ in asked}, [offset for _, offset in asked]
        since, offset = asked[-1] if asked else (0, "0")
        last_asked = [one for one in served if one["received_at"] >= since][int(offset) :]
        symptoms = {
            "counts_on_50": lost and offsets[:3] == ["0", str(PAGE_SIZE), str(2 * PAGE_SIZE)] and len(sinces) == 1,
            "both_move": lost and len(sinces) > 1 and set(offsets) != {"0"} and len(got) > already,
            "skips_some": lost and any(one["received_at"] + 1 in sinces for one in lost),
            "last_page_lost": len(asked) > 1 and 0 < len(lost) <= page_size and lost == last_asked,
        }
        expected = pd.DataFrame(served, columns=list(got.columns))
        trial.examine(got, expected, "The table `donations` does not hold the right rows.", symptoms)
        # A second's overlap does no harm.
        if already and min(sinces, default=0) < served[already - 1]["received_at"] - 1:
            trial.mistake("full_load")

    expect_all(donations, 2, size)
    expect_all(donations, times.index(start + 601) + 2 * size, size)  # as after a run that was killed in a crowd
    expect_all([], 0, size)

    faults: dict[str, Callable[[int], list[Donation]]] = {
        "its first page again and again": lambda number: donations[1:4],
        "its first two pages in turn": lambda number: donations[1:4] if number % 2 else donations[4:7],
        "empty pages": lambda number: [],
    }
    for fault, page in faults.items():
        trial.situation = f"The server was set to send {fault}, and always to say that there was more."
        outcome, was_stopped = run(Stuck(trial.api.clock, page), donations[:2])
        if was_stopped:
            trial.mistake("trusts_more")
        if outcome.error is None:
            trial.mistake("gives_up_quietly")
        if not isinstance(outcome.error, ValueError):
            trial.fail("Your function should raise `ValueError` here.")

    expect_all(donations[:105], 0, 1)


@exercise(
    hints=[
        "Two things are wrong: donations are missing, on both sides of the one that Owen typed in, and the dead run "
        "still blocks every new one.",
        "Which of the job's functions adds only the rows that the table lacks? For the runs, see how `nightly_job` "
        "changes a status.",
    ],
    mistakes={
        "history_lost": "Rows that were in `donations` have gone or changed. The export has neither the old donations "
        "nor the staff's work, so people could be thanked twice.",
        "inserted_twice": "Your repair tried to add a donation that the table has already.",
        "hole_left": "The newest donations are there, but some from before Owen's are still missing.",
        "still_blocked": "A run is still marked as running, so tonight's will not start. The check's week is not the "
        "one in the story.",
        "runs_rewritten": "`runs` no longer says what happened. A stuck run should stay, as `'failed'`, and the "
        "others should not change.",
    },
)
def repair_donations(trial: Trial, answer: Any) -> None:
    times = [START + (30 + day) * DAY + trial.random.randrange(DAY) for day in range(10)]
    times[3] = times[4] = times[2]
    donations = donations_at(trial.random, times, trial.random.randint(100, 900))
    typed = donations[7] | {"pounds": 5000}  # not what the export says
    loaded, missing = [*donations[:3], typed], [*donations[3:7], *donations[8:]]
    days = [moment(times[0]).date() + timedelta(days=day) for day in range(5)]
    runs = pd.DataFrame({"day": days, "status": ["failed", "running", "done", "running", "done"]})
    trial.sql(TABLES)
    execute(trial.engine, INSERT_THANKED, loaded)
    runs.to_sql("runs", trial.engine, if_exists="append", index=False)
    trial.situation = f"Two runs had been killed, and donation {typed['id']} had been typed in by hand."

    def table(added: list[Donation]) -> pd.DataFrame:
        return pd.DataFrame([donation | {"thanked": donation in loaded} for donation in loaded + added])

    export = [dict(donation) for donation in donations[1:]]
    trial.call(answer, trial.engine, export, if_raises={'unique constraint "donations_pkey"': "inserted_twice"})
    got = trial.sql("SELECT * FROM donations")
    wrong = {"hole_left": table(donations[8:])}
    if any(donation | {"thanked": True} not in got.to_dict("records") for donation in loaded):
        wrong = {"history_lost": got}
    trial.expect(
        got, table(missing), "The table `donations` does not hold the right rows.", ordered=False, mistakes=wrong
    )

    got = trial.sql("SELECT * FROM runs")
    wrong = {"still_blocked" if "running" in list(got["status"]) else "runs_rewritten": got}
    trial.expect(
        got,
        runs.replace("running", "failed"),
        "The table `runs` is not as it should be.",
        ordered=False,
        mistakes=wrong,
    )
