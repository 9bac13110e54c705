"""Checks and hints for lesson 16, the capstone. `trial.variant` chooses the API, and `trial.random` its trips."""

import json
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from random import Random
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from _support.tables import exists, rows_of
from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise
from etl_workbook.practice_api import PracticeApi

from . import bike_hire
from .bike_hire import BAD_BODIES, BAD_PAGES, PATH, BikeHire, Variant, make_trips

sys.modules["etl_workbook.practice_api.bike_hire"] = bike_hire  # notebooks stored by version 0.1.0 use this name

Rows = list[dict[str, Any]]
TYPES = {
    "trip_id": "text",
    "started_at": "timestamp with time zone",
    "station": "text",
    "duration_s": "integer",
    "distance_m": "integer",
}
# One trip for each of the brief's rules that a readable record can break, whatever the edition's known problems.
BROKEN_RULES: Rows = [
    {"station": "  "},
    {"started_at": datetime(2019, 12, 15, tzinfo=UTC)},
    {"duration_s": 0},
    {"duration_s": 86_460},
]
TIME_OUT = 10  # the `seconds` that an answer is given while the server is not silent


class Parameters(PracticeOnlyParameters):
    seed_sets_the_task = True

    seed: Annotated[int, Field(ge=0)]

    @classmethod
    def is_fair(cls, seed: int) -> bool:
        return Variant(seed).extra_steps == 3

    def documentation(self) -> str:
        return Variant(self.seed).documentation()

    def practice_api(self) -> PracticeApi:
        api, variant = PracticeApi(), Variant(self.seed)
        _, _, records = batch(variant, Random("the notebook's own trips"), 300)
        api.mount(PATH, BikeHire(variant, records))
        return api


def batch(variant: Variant, random: Random, count: int) -> tuple[Rows, Rows, Rows]:
    """The rows that the good trips should become, the bad records, and all the records as the API writes them."""
    trips = make_trips(random, count)
    spoilt = random.randint(3, 6)
    good, bad = trips[spoilt:], variant.bad_records(trips[:spoilt])
    good[0] |= {"distance_m": 0}  # odd but allowed, like the next
    good[1] |= {"duration_s": 86_400}
    records = [*map(variant.record, good), *bad]
    random.shuffle(records)
    return good, bad, records


def serve(trial: Trial, records: Rows) -> str:
    trial.api.mount(PATH, BikeHire(Variant(trial.variant), records))
    return trial.api.url(PATH)


def call(trial: Trial, answer: Callable[..., Any], *arguments: Any) -> Any:
    """As `trial.call`, but with a word for code that was written for another seed's API."""
    outcome = trial.attempt(answer, *arguments)
    if trial.variant and isinstance(outcome.error, KeyError):
        trial.fail(
            f"Your code looked for {outcome.error}, and did not find it. This is the API of your own seed. "
            "Each seed has its own names, and the published solution fits seed 0 only."
        )
    trial.require_no_error(outcome)
    return outcome.value


def table(rows: Rows) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(TYPES), dtype=object)


def held(trial: Trial) -> pd.DataFrame:
    return trial.sql(f"SELECT {', '.join(TYPES)} FROM trips ORDER BY trip_id")


def quarantined(trial: Trial) -> Rows:
    return [json.loads(text) for text in trial.sql("SELECT record::text FROM quarantine ORDER BY 1")["record"]]


def expect_tables(trial: Trial, good: Rows, bad: Rows) -> None:
    trial.expect(held(trial), table(good), "The table `trips` does not hold the right rows.", ordered=False)
    trial.expect(quarantined(trial), bad, "The table `quarantine` does not hold the right records.", ordered=False)


@exercise(
    hints=[
        "Fetch two pages by hand first, following the documentation's table of parameters. What changes between them?",
        "Loop as in lesson 07. Keep the records in a dictionary under their references, so that a copy replaces its "
        "twin, and compare its length with the total at the end.",
    ],
    mistakes={
        "one_page": "You have one page only. The server cuts a large page size down without saying so: loop.",
        "copies_kept": "Some trips are in your list twice. The API lists a few twice, so keep one for each reference.",
        "no_proof": "Trips were missing, and your function returned the rest as if they were all. Compare the number "
        "of different references with the total, and raise if they differ.",
    },
    seconds=30,
)
def extract_trips(trial: Trial, answer: Any) -> None:
    variant = Variant(trial.variant)
    # Three pages' worth, so that the copies push the last trips on to a fourth.
    _, _, records = batch(variant, trial.random, 3 * variant.largest_page - trial.random.randint(0, 1))
    url = serve(trial, records)
    got = call(trial, answer, url, TIME_OUT)
    if not trial.requests:
        trial.fail("Your function did not ask the server that it was given. Use its `url` argument.")
    if isinstance(got, list) and len(trial.requests) == 1 and len(got) < len(records):
        trial.mistake("one_page", f"The API holds {len(records)} trips, and {len(got)} came back.")
    if isinstance(got, list) and len(got) > len(records) and all(record in records for record in got):
        trial.mistake("copies_kept", f"The API holds {len(records)} trips, and {len(got)} came back.")
    trial.expect(got, records, ordered=False)

    trial.situation = f"The server was set to send {BAD_PAGES[variant.bad_page]}, once."
    trial.api.fail(variant.bad_page, after=1)
    outcome = trial.attempt(answer, url, TIME_OUT)
    if outcome.error is None:
        if len(outcome.value) < len(records):
            trial.mistake("no_proof")
        trial.expect(outcome.value, records, ordered=False)


@exercise(
    hints=[
        "Take the columns one at a time, with the documentation's table of fields beside you. Which unit is each in?",
        "The exercise's table covers each way to write a time. Test for the unmeasured distance before you "
        "convert it, and use `round`, because `int(1.001 * 1000)` is 1000.",
    ],
    mistakes={
        "no_zone": "`started_at` has no time zone, so it names no particular moment. Give it the zone that the "
        "documentation says it is in.",
        "spaces_kept": "A station still has spaces round its name, so it would count as another station. Strip them.",
        "unknown_as_number": "A distance that was not measured became a number, which would spoil every average. "
        "Make it `None`.",
    },
)
def clean_trip(trial: Trial, answer: Any) -> None:
    variant = Variant(trial.variant)
    good, _, _ = batch(variant, trial.random, 60)
    good[-1] |= {"started_at": good[-1]["started_at"].replace(month=7)}  # some zones have summer time
    for trip in good:
        got = call(trial, answer, variant.record(trip))
        if isinstance(got, dict) and got.keys() == trip.keys():
            if isinstance(got["started_at"], datetime) and got["started_at"].tzinfo is None:
                trial.mistake("no_zone", f"Came back: {got['started_at']!r}")
            if got["station"] != trip["station"] and str(got["station"]).strip() == trip["station"]:
                trial.mistake("spaces_kept")
            if trip["distance_m"] is None and not pd.isna(got["distance_m"]) and not isinstance(got["distance_m"], str):
                trial.mistake("unknown_as_number", f"Came back: {got['distance_m']!r}")
            for column, value in trip.items():
                trial.expect(got[column], value, f"`{column}` is not right.")
        trial.expect(got, trip)


@exercise(
    hints=[
        "A trip can be bad in two ways: `clean_trip` cannot read it, or it reads well and breaks one of the rules.",
        "Call `clean_trip` in a `try` inside the loop, and `raise ValueError(reason)` there for each broken rule. "
        "One `except` can then append the original record and `str(error)`. A Pydantic model would do as well.",
    ],
    mistakes={
        "bad_dropped": "Some records are in neither list. Every record must be accounted for: put each bad one in "
        "`rejects`.",
        "bad_accepted": "A trip that breaks the client's rules was accepted. Being readable is not enough: test each "
        "rule in the brief.",
        "good_rejected": "A good trip was rejected. A distance may be zero or unmeasured, and exactly 24 hours is "
        "allowed.",
        "one_reason": "Every reject has the same reason, so a mechanic cannot tell what to mend. Say which rule each "
        "one breaks.",
    },
)
def split_trips(trial: Trial, answer: Any) -> None:
    variant = Variant(trial.variant)
    good, bad, records = batch(variant, trial.random, 20)
    for trip, change in zip(make_trips(trial.random, len(BROKEN_RULES)), BROKEN_RULES, strict=True):
        bad.append(variant.record(trip | change))
        records.append(bad[-1])
    rows, rejects = call(trial, answer, [dict(record) for record in records])
    counts = f"Expected {len(good)} rows and {len(bad)} rejects. Came back: {len(rows)} and {len(rejects)}."
    if len(rows) + len(rejects) < len(records):
        trial.mistake("bad_dropped", counts)
    originals = [reject["record"] for reject in rejects]
    if len(rows) > len(good):
        accepted = [f"Accepted: {record}" for record in bad if record not in originals]
        trial.mistake("bad_accepted", "\n".join([counts, *accepted[:3]]))
    if len(rows) < len(good):
        refused = [f"Rejected: {reject}" for reject in rejects if reject["record"] not in bad]
        trial.mistake("good_rejected", "\n".join([counts, *refused[:3]]))
    trial.expect(pd.DataFrame(rows, dtype=object), table(good), "The rows are not right.", ordered=False)
    trial.expect(originals, bad, "Each reject should hold its record just as it arrived.", ordered=False)
    if not all(isinstance(reject["reason"], str) and reject["reason"].strip() for reject in rejects):
        trial.fail("Each reject needs a `reason`, as text.")
    if len({reject["reason"] for reject in rejects}) == 1:
        trial.mistake("one_reason")


@exercise(
    hints=[
        "This is lesson 08's load. Begin with `CREATE TABLE IF NOT EXISTS` for both tables, inside `engine.begin()`.",
        "Upsert the rows with `ON CONFLICT (trip_id) DO UPDATE`. In the same block, delete the quarantine's rows and "
        "insert the new ones, with `json.dumps(record)`.",
    ],
    mistakes={
        "wrong_types": "The columns of `trips` do not have the types in the brief. Create the table yourself: "
        "`to_sql` only guesses.",
        "history_lost": "Trips that have dropped off the API were deleted from the table, which held the only copy. "
        "Upsert the new rows, and leave the others.",
        "corrections_ignored": "A corrected trip still has its old values. On a conflict, update every other column.",
        "quarantine_grows": "The second run added the bad records again. Empty `quarantine` before you fill it.",
        "half_loaded": "The load failed, and one table had changed all the same. Write both in one transaction.",
    },
    seconds=30,
)
def load_trips(trial: Trial, answer: Any) -> None:
    variant = Variant(trial.variant)
    good, bad, records = batch(variant, trial.random, 20)
    trial.situation = "The database was empty."
    got = call(trial, answer, trial.engine, list(records))
    expect_design(trial)
    expect_tables(trial, good, bad)
    trial.expect(got, {"loaded": len(good), "quarantined": len(bad)})

    trial.situation = "The same records were loaded for a second time."
    got = call(trial, answer, trial.engine, list(records))
    if len(quarantined(trial)) > len(bad):
        trial.mistake("quarantine_grows")
    expect_tables(trial, good, bad)
    trial.expect(got, {"loaded": len(good), "quarantined": len(bad)})

    trial.situation = "On the next day, the API had dropped the older trips, corrected one, and had no bad ones."
    corrected = make_trips(trial.random, 1)[0] | {"trip_id": good[-1]["trip_id"]}
    new = [trip | {"trip_id": f"N{trip['trip_id']}"} for trip in make_trips(trial.random, 5)]
    call(trial, answer, trial.engine, [variant.record(trip) for trip in [corrected, *new]])
    mistakes = {"history_lost": table([corrected, *new]), "corrections_ignored": table(good + new)}
    good = [*good[:-1], corrected, *new]
    trial.expect(held(trial), table(good), "`trips` does not hold the right rows.", ordered=False, mistakes=mistakes)
    expect_tables(trial, good, [])

    trial.situation = "On the day after that, every record was bad."
    call(trial, answer, trial.engine, list(bad))
    expect_tables(trial, good, bad)

    for name in ("trips", "quarantine"):
        trial.situation = f"The table {name} was set to refuse new rows, so that the load would fail partway."
        trial.sql(f"ALTER TABLE {name} ADD CONSTRAINT refuses CHECK (false) NOT VALID")
        before = len(held(trial)), quarantined(trial)
        outcome = trial.attempt(answer, trial.engine, batch(variant, trial.random, 12)[2])
        # An answer may hide the error. One that makes the table anew meets none, for the rule goes with the old table.
        refused = outcome.error or rows_of(trial, "SELECT 1 FROM pg_constraint WHERE conname = 'refuses'")
        if refused and (len(held(trial)), quarantined(trial)) != before:
            trial.mistake("half_loaded")
        trial.sql(f"ALTER TABLE {name} DROP CONSTRAINT IF EXISTS refuses")


def expect_design(trial: Trial) -> None:
    if not (exists(trial, "trips") and exists(trial, "quarantine")):
        trial.fail("The tables `trips` and `quarantine` are not both there. Use the `engine` given, and commit.")
    types = trial.sql(
        "SELECT attname, format_type(atttypid, NULL) FROM pg_attribute "
        "WHERE attrelid = 'trips'::regclass AND attnum > 0 AND NOT attisdropped"
    )
    found = {name: kind for name, kind in types.itertuples(index=False) if name in TYPES}
    if found != TYPES:
        trial.mistake("wrong_types", f"Expected: {TYPES}\nFound:    {found}")
    keys = trial.sql("SELECT pg_get_constraintdef(oid) AS rule FROM pg_constraint WHERE conrelid = 'trips'::regclass")
    if "PRIMARY KEY (trip_id)" not in list(keys["rule"]):
        trial.fail("`trip_id` should be the primary key of `trips`.")
    if len(trial.sql("SELECT 1 FROM quarantine WHERE coalesce(trim(reason), '') = ''")):
        trial.fail("Each row of `quarantine` needs its reason.")


@exercise(
    hints=[
        "Cue one fault with `lesson.api.fail`, run `extract_trips`, and note the exception. Do so for each fault in "
        "your documentation: those are the ones to catch.",
        "Retry each page, or the whole extract, in a loop of about four attempts. After a 429, sleep for "
        "`Retry-After`. Raise after the last attempt, and load only when the extract is whole. Limit the number of "
        "pages too: a server that repeats itself never sends an empty one.",
    ],
    mistakes={
        "no_retry": "A fault that would have passed ended the run. Catch it, wait a moment and ask again.",
        "too_eager": "The server sent `Retry-After: 1`, and your next request came sooner. Wait as long as it asks.",
        "failure_hidden": "The run could not get every trip, and ended as if all were well. Raise an exception, so "
        "that somebody is told.",
        "never_gives_up": "The server never recovered, and your pipeline was still trying when the check stopped it. "
        "Give every loop a limit, the one over the pages too, keep the waits short, and raise when a limit is reached.",
        "no_timeout": "Your pipeline kept waiting for a silent server. Pass `seconds` on to every request, as its "
        "time-out.",
    },
    seconds=30,
)
def run_pipeline(trial: Trial, answer: Any) -> None:
    variant = Variant(trial.variant)
    good, bad, records = batch(variant, trial.random, 70)
    url = serve(trial, records)
    trial.situation = "The server was healthy, and the database was empty."
    got = call(trial, answer, url, trial.engine, TIME_OUT)
    expect_design(trial)
    expect_tables(trial, good, bad)
    trial.expect(got, {"loaded": len(good), "quarantined": len(bad)})

    passing: list[tuple[str | int, int, str]] = [
        (variant.status, 2, f"status {variant.status}, twice in a row"),
        (variant.bad_body, 2, f"{BAD_BODIES[variant.bad_body]}, twice in a row"),
        (429, 1, "status 429"),
    ]
    for fault, times, description in passing:
        trial.situation = f"The table was emptied, and the server was set to send {description}."
        trial.sql("DELETE FROM trips")
        trial.api.fail(fault, times=times, after=1)
        if trial.attempt(answer, url, trial.engine, TIME_OUT).error:
            trial.mistake("no_retry")
        expect_tables(trial, good, bad)
    for refused, following in zip(trial.requests, trial.requests[1:], strict=False):
        if refused.status == 429 and following.at - refused.at < 0.95:
            trial.mistake("too_eager")

    # New trips, so that a load of the pages that did arrive would show.
    serve(trial, batch(variant, trial.random, 70)[2])
    lasting: dict[str | int, str] = {
        variant.status: f"status {variant.status}",
        variant.bad_page: BAD_PAGES[variant.bad_page],
    }
    for fault, description in lasting.items():
        trial.situation = f"After one good page, the server was set to send {description}, for ever."
        trial.api.fail(fault, times=None, after=1)
        if not trial.attempt(answer, url, trial.engine, TIME_OUT, if_stuck="never_gives_up").error:
            trial.mistake("failure_hidden")
        expect_tables(trial, good, bad)
        trial.api.heal()

    trial.situation = "The server was set to stay silent for 2 seconds before each answer."
    serve(trial, records[:5])
    trial.api.fail("hang", times=None, seconds=2)
    if not trial.attempt(answer, url, trial.engine, 0.05, if_stuck="never_gives_up").error:
        trial.mistake("no_timeout")
    expect_tables(trial, good, bad)
