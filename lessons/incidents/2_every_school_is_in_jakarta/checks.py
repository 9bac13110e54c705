"""Checks and hints for incident 2, Every school is in Jakarta. Reading this gives the cause away."""

import re
from datetime import date, timedelta
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from _support import loads
from _support.made_up import invent_schools
from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise
from etl_workbook.practice_api import PracticeApi

from .helpers import TABLE, WEDNESDAY, mount_schools

IN_BALI = {"propinsi": "Prov. Bali", "lintang": "-8.5", "bujur": "115.25"}
# Each write draws a number. A rollback removes the note of the write, but does not take the number back.
ROLLED_BACK = "SELECT is_called AND last_value > (SELECT count(*) FROM writes) FROM writes_number_seq"


class Parameters(PracticeOnlyParameters):
    schools: Annotated[int, Field(ge=2500, le=20_000)]

    def practice_api(self) -> PracticeApi:
        return PracticeApi(schools=self.schools)


@exercise(
    hints=[
        "Ask for a page of 1,000. How many schools come, and what do `per_page` and `total_data` say?",
        "The size of a page is the server's choice, so a short page proves nothing. `total_data` says when you have "
        "finished.",
        "Count different schools, by `id`, and not records. Decide what to do when a page adds no new one.",
    ],
    mistakes={
        "stops_short": "Your function works when a page is as large as it asked for. When the server sends smaller "
        "pages, it stops too soon, although the other schools are there to fetch.",
        "todays_limit": "Your function works with today's size of page, but not with a smaller one. The server may "
        "choose any size.",
        "first_page_only": "Your function never asked for a second page, although the list had more than one.",
        "last_page_lost": "Your function never got the last page, which is shorter than the others.",
        "too_few_pages": "Your function stops after a fixed number of pages. A list can have any number.",
        "no_proof": "Part of the list came back as if it were the whole, and `load` would close the other schools. "
        "What in the server's answer could show that some are missing?",
        "repeats_counted": "A page came twice, so the count looked right while schools were missing.",
        "never_ends": "The server sent only empty pages, and your function went on asking for more.",
        "other_error": "Your function raised when the list was not complete, but the error is not a `ValueError`.",
        "error_hidden": "A request failed, and your function returned a list that is not complete.",
    },
)
def extract_all(trial: Trial, answer: Any) -> None:
    service, url = mount_schools(trial.api), trial.api.url("schools")
    limit = trial.random.randint(7, 9)

    def serve(largest: int, count: int, situation: str) -> list[dict[str, str]]:
        schools = invent_schools(trial, count, **IN_BALI)
        service.largest_page = largest
        service.serve(schools)
        trial.api.heal()
        trial.situation = f"The server had {count} schools, and its pages held at most {largest}. {situation}"
        return schools

    healthy = [(10_000, 2051, "last_page_lost"), (50, 130, "stops_short"), (limit, 4 * limit, "todays_limit")]
    for largest, count, if_short in [*healthy, (1, 121, "too_few_pages")]:
        schools = serve(largest, count, "It was healthy.")
        outcome = trial.attempt(answer, url)
        is_short = isinstance(outcome.error, ValueError) or (is_records(outcome.value) and len(outcome.value) < count)
        pages = {request.params.get("page", "1") for request in trial.requests}
        size = int(trial.requests[-1].params.get("perPage", 5)) if trial.requests else 0
        fits = {
            "last_page_lost": 0 < size < count and pages == {str(page + 1) for page in range(count // size)},
            "stops_short": size > largest and pages <= {"1", "2"},
            "todays_limit": len(pages) < 4,
            "too_few_pages": 4 < len(pages) <= count // largest,
        }
        mistake = "first_page_only" if largest > count and pages == {"1"} else fits[if_short] and if_short
        if is_short and mistake and all(request.status == 200 for request in trial.requests):
            trial.mistake(mistake)
            return
        trial.require_no_error(outcome)
        trial.expect(outcome.value, schools, ordered=False)

    faults: list[tuple[str | int, int, int | None, int, str]] = [
        ("empty", 2, None, 2 * limit + 1, "only empty pages after the first two"),
        ("repeat_page", 2, 1, 4 * limit, "page 2 again in place of page 3"),
        (500, 2, None, 4 * limit, "status 500 after two pages"),
        ("empty", 0, None, limit, "only empty pages"),
    ]
    for fault, after, times, count, description in faults:
        schools = serve(limit, count, f"It was set to send {description}.")
        trial.api.fail(fault, after=after, times=times)
        outcome = trial.attempt(answer, url, if_stuck="never_ends" if fault == "empty" else None, skip_sleeps=True)
        if outcome.error and fault != 500 and not isinstance(outcome.error, ValueError):
            trial.mistake("other_error")
            return
        if outcome.error:
            continue
        if not is_records(outcome.value):
            trial.fail("Your function should raise here.", f"Came back: {outcome.value!r:.200}")
        if len({record.get("id") for record in outcome.value}) < count:
            is_padded = fault == "repeat_page" and len(outcome.value) >= count
            mistake = "error_hidden" if fault == 500 else "repeats_counted" if is_padded else "no_proof"
            trial.mistake(mistake, f"Came back: {len(outcome.value)} records")
            return
        trial.expect(outcome.value, schools, ordered=False)  # fine if it asked again, and so got the whole list


def is_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(record, dict) for record in value)


@exercise(
    hints=[
        "Try `load` with the complete list. What does it fix, and which column does its upsert never touch?",
        "The date in `closed_on` cannot tell a real closure from a false one, because both happened on the same "
        "night. The complete list can.",
        "After `load`, the table `staging` holds that list. The job's own `close` statement shows how to use it.",
    ],
    mistakes={
        "not_committed": loads.NOT_COMMITTED,
        "plain_string": loads.PLAIN_STRING,
        "staging_too_early": "Your function uses `staging` before anything has put `records` there. Until then it "
        "holds last night's short list.",
        "staging_kept": "`staging` is still there from last night, with its old rows. Replace them, as `load` does.",
        "history_lost": "The rows of closed schools have gone, or `first_seen` has changed. The API knows only about "
        "today, so that history cannot be fetched again.",
        "still_closed": "The schools that were closed by mistake are all still closed, although the API lists them.",
        "one_night_only": "Some schools that the API lists are open again, but not all. The fault may have struck on "
        "any night.",
        "closures_undone": "A school that really did close was reopened, or its date was changed. Some closed long "
        "ago, and some on the very night of the fault.",
        "new_schools_missing": "A school that opened during the incident has no row.",
        "left_open": "A school that is not in `records` is still open. It should be closed on `day`.",
        "other_day": "A new `first_seen` or `closed_on` is not the `day` that your function was given.",
    },
)
def repair_schools(trial: Trial, answer: Any) -> None:
    schools = invent_schools(trial, 11, **IN_BALI)
    ids = [school["id"] for school in schools]
    long_ago, later, day = (WEDNESDAY + timedelta(days=n) for n in (-40, trial.random.randint(2, 5), 9))
    opened = [date(2025, 7, number) for number in trial.random.sample(range(1, 29), 11)]
    # The first seven are listed today, and the first is new. The last four have really closed.
    closed_before = [None, None, WEDNESDAY, WEDNESDAY, long_ago, WEDNESDAY, later, long_ago, WEDNESDAY, later, None]
    before = pd.DataFrame({"id": ids, "first_seen": opened, "closed_on": closed_before}).drop(index=0)
    expected = pd.DataFrame(
        {"id": ids, "first_seen": [day, *opened[1:]], "closed_on": [None] * 7 + [long_ago, WEDNESDAY, later, day]}
    )
    trial.sql(TABLE)
    before = before.assign(province="Prov. Bali", latitude=-8.5, longitude=115.25)
    before.to_sql("schools", trial.engine, if_exists="append", index=False)
    last_night = before[before["closed_on"].isna()].drop(columns=["first_seen", "closed_on"])
    last_night.to_sql("staging", trial.engine, index=False)
    trial.situation = f"The fault struck on {long_ago}, {WEDNESDAY} and {later}. {ids[0]} is new. "
    trial.situation += f"{', '.join(ids[7:])} have closed."

    loads.watch(trial, "schools")
    trial.sql("DROP VIEW schools_view")  # the statement does not forbid making the table again
    causes = {"'staging' already exists": "staging_kept", "Not an executable object": "plain_string"}
    trial.call(answer, trial.engine, schools[:7], day, if_raises=causes)
    got = trial.sql("SELECT id, first_seen, closed_on FROM schools")
    first_seen, closed_on = (dict(zip(got["id"], got[name], strict=True)) for name in ("first_seen", "closed_on"))
    still_closed = [closed_on.get(key) for key in ids[2:7]]
    first_write = "".join(trial.sql("SELECT lower(statement) AS sql FROM writes ORDER BY number LIMIT 1")["sql"])
    reopens_first = re.search(r"set\s+closed_on\s*=\s*null.*staging", first_write, re.DOTALL)
    symptoms = {
        "not_committed": trial.sql(ROLLED_BACK).iat[0, 0],
        "history_lost": [first_seen.get(key) for key in ids[1:]] != opened[1:],
        "closures_undone": [closed_on.get(key) for key in ids[7:10]] != closed_before[7:10],
        "staging_too_early": all(still_closed) and reopens_first,
        "still_closed": all(still_closed),
        "one_night_only": any(still_closed),
        "new_schools_missing": ids[0] not in first_seen,
        "left_open": not closed_on.get(ids[10]),
        "other_day": (first_seen.get(ids[0]), closed_on.get(ids[10])) != (day, day),
    }
    trial.examine(got, expected, "The table `schools` is not as it should be.", symptoms)
    if not trial.sql("SELECT id FROM schools WHERE latitude IS NULL OR longitude IS NULL").empty:
        trial.fail("A school has no coordinates, although its record has them, so it would not be on the map.")
