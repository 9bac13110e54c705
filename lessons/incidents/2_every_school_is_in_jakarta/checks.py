"""Checks and hints for incident 2, Every school is in Jakarta. Reading this gives the cause away."""

from datetime import date, timedelta
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from _support.made_up import invent_schools
from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise
from etl_workbook.practice_api import PracticeApi

from .helpers import TABLE, WEDNESDAY, mount_schools

IN_BALI = {"propinsi": "Prov. Bali", "lintang": "-8.5", "bujur": "115.25"}


class Parameters(PracticeOnlyParameters):
    schools: Annotated[int, Field(ge=2500, le=20_000)]

    def practice_api(self) -> PracticeApi:
        return PracticeApi(schools=self.schools)


@exercise(
    hints=[
        "Ask for a page of 1,000. How many schools come, and what do `per_page` and `total_data` say?",
        "The size of a page is the server's choice, so a short page proves nothing. `total_data` says when you have "
        "finished.",
        "Keep the records in a dictionary by `id`. After each page, return its values if there are `total_data` of "
        "them, and raise `ValueError` if the page added none.",
    ],
    mistakes={
        "stops_short": "Your function gave up after one page, because the page was smaller than it had asked for. "
        "The server chooses the size. Go on until you have `total_data` schools.",
        "todays_limit": "Your function copes with pages of 50, but not with a smaller limit. Do not rely on any size: "
        "go on until you have `total_data` schools.",
        "no_proof": "Part of the list came back as if it were the whole, and `load` would close the rest. Compare "
        "what you have with `total_data`, and raise `ValueError` if it falls short.",
        "repeats_counted": "A page came twice, so the count looked right while schools were missing. Count "
        "different values of `id`.",
    },
)
def extract_all(trial: Trial, answer: Any) -> None:
    service, url = mount_schools(trial.api), trial.api.url("schools")
    limit = trial.random.randint(17, 29)
    for largest, count, if_short in ((10_000, 70, None), (50, 130, "stops_short"), (limit, 4 * limit, "todays_limit")):
        schools = invent_schools(trial, count, **IN_BALI)
        service.largest_page = largest
        service.serve(schools)
        trial.situation = f"The server had {count} schools, and was healthy."
        outcome = trial.attempt(answer, url)
        is_short = isinstance(outcome.error, ValueError) or (outcome.value and len(outcome.value) < count)
        if if_short and is_short and (if_short == "todays_limit" or len(trial.requests) == 1):
            trial.mistake(if_short, f"Its pages held at most {largest} schools.")
        trial.require_no_error(outcome)
        trial.expect(outcome.value, schools, ordered=False)

    for fault, times, description in (("empty", None, "only empty pages"), ("repeat_page", 1, "page 2 again")):
        trial.situation = f"The server had {count} schools. After two pages it was set to send {description}."
        trial.api.heal()
        trial.api.fail(fault, after=2, times=times)
        outcome = trial.attempt(answer, url)
        if outcome.error and not isinstance(outcome.error, ValueError):
            trial.fail("Your function should raise `ValueError` here.")
        if not outcome.error:  # fine if it asked again, and so got the whole list
            symptoms = {"repeats_counted": len(outcome.value) == count, "no_proof": True}
            trial.examine(outcome.value, schools, "The list is not complete.", symptoms)


@exercise(
    hints=[
        "Try `load` with the complete list. What does it put right, and which column does its upsert never touch?",
        "The date in `closed_on` cannot tell a real closure from a false one, because both happened on the same "
        "night. The complete list can.",
        "After `load(engine, records, day)`, the table `staging` holds that list. Set `closed_on` to `NULL` for the "
        "schools whose `id` is in it.",
    ],
    mistakes={
        "history_lost": "The rows of closed schools have gone, or `first_seen` has changed. The API knows only about "
        "today, so that history cannot be fetched again. Mend the rows where they are.",
        "still_closed": "Schools that the API lists are still closed. `load` never reopens one, and the fault may "
        "have struck on any night. Reopen those that are in `records`.",
        "closures_undone": "A school that really did close was reopened, or lost its date. Some closed long ago, and "
        "some on the very night of the fault. Reopen only those that are in `records`.",
        "new_schools_missing": "A school that opened during the incident has no row. Reopening is not enough: load "
        "the complete list too.",
    },
)
def repair_schools(trial: Trial, answer: Any) -> None:
    schools = invent_schools(trial, 8, **IN_BALI)
    ids = [school["id"] for school in schools]
    long_ago, later, day = (WEDNESDAY + timedelta(days=n) for n in (-40, trial.random.randint(2, 5), 9))
    opened = date(2025, 7, trial.random.randint(1, 28))
    # The first five are listed today, and the fifth is new. The last three have really closed.
    closed_before = [None, WEDNESDAY, WEDNESDAY, later, None, long_ago, WEDNESDAY, None]
    before = pd.DataFrame({"id": ids, "first_seen": opened, "closed_on": closed_before}).drop(index=4)
    expected = pd.DataFrame(
        {
            "id": ids,
            "first_seen": [opened] * 4 + [day] + [opened] * 3,
            "closed_on": [None] * 5 + [long_ago, WEDNESDAY, day],
        }
    )
    trial.sql(TABLE)
    before = before.assign(province="Prov. Bali", latitude=-8.5, longitude=115.25)
    before.to_sql("schools", trial.engine, if_exists="append", index=False)
    trial.situation = f"The fault struck on {WEDNESDAY} and {later}. {ids[4]} is new. {', '.join(ids[5:])} have closed."

    trial.call(answer, trial.engine, schools[:5], day)
    got = trial.sql("SELECT id, first_seen, closed_on FROM schools")
    first_seen, closed_on = (dict(zip(got["id"], got[name], strict=True)) for name in ("first_seen", "closed_on"))
    symptoms = {
        "history_lost": any(first_seen.get(key) != opened for key in before["id"]),
        "closures_undone": [closed_on.get(key) for key in ids[5:7]] != [long_ago, WEDNESDAY],
        "still_closed": any(closed_on.get(key) for key in ids[:5]),
        "new_schools_missing": ids[4] not in first_seen,
    }
    trial.examine(got, expected, "The table `schools` is not as it should be.", symptoms)
    if not trial.sql("SELECT id FROM schools WHERE latitude IS NULL OR longitude IS NULL").empty:
        trial.fail("A school has no coordinates, although its record has them, so it would not be on the map.")
