"""Checks and hints for lesson 16, the capstone. `trial.variant` chooses the API, and `trial.random` its trips."""

import itertools
import json
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from random import Random
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from _support.loads import LOAD_MISTAKES, in_scratch_database
from _support.tables import exists, rows_of
from etl_workbook.checks import Causes, Outcome, PracticeOnlyParameters, Trial, difference, exercise, show
from etl_workbook.practice_api import PracticeApi

from . import bike_hire
from .bike_hire import BAD_BODIES, BAD_PAGES, PATH, BikeHire, Variant, make_trips
from .columns import is_same, mistake_in
from .serving import Rows, batch, note_time_outs, serve

sys.modules["etl_workbook.practice_api.bike_hire"] = bike_hire  # notebooks stored by version 0.1.0 use this name

TYPES = {
    "trip_id": "text",
    "started_at": "timestamp with time zone",
    "station": "text",
    "duration_s": "integer",
    "distance_m": "integer",
}
# The trips on each side of the brief's rules. The dates are in the same year on every clock.
ALLOWED: dict[str, dict[str, Any]] = {
    "began early in 2020": {"started_at": datetime(2020, 1, 1, 13, tzinfo=UTC)},
    "lasted one second": {"duration_s": 1},
    "lasted exactly 24 hours": {"duration_s": 86_400},
    "went a distance of zero": {"distance_m": 0},
    "has no measured distance": {"distance_m": None},
}
FORBIDDEN: dict[str, dict[str, Any]] = {
    "has only spaces for a station": {"station": "  "},
    "began before 2020": {"started_at": datetime(2019, 12, 31, 11, tzinfo=UTC)},
    "lasted zero seconds": {"duration_s": 0},
    "lasted more than 24 hours": {"duration_s": 86_401},
}
UNREADABLE = {("station", None): "has null for a station", ("started_at", "unknown"): "has a start that cannot be read"}
TIME_OUT = 17  # the `seconds` that an answer is given while the server is not silent: nobody's own choice
RETRY_AFTER = 3
WRONG_NAME = (
    "Your code looked for a name that is not there. Compare its spelling with your documentation, capitals included."
)
NO_TIMEOUT = (
    "A request did not have `seconds` as its time-out, so a silent server could keep it waiting too long. Pass "
    "`seconds` on to every request."
)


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


def require_known_names(trial: Trial, error: BaseException | None) -> None:
    def names(variant: Variant) -> set[str]:
        return {variant.listed, variant.total, *variant.fields.values(), *["next"] * (variant.paging == "cursors")}

    name = str(error).strip("'")
    if not isinstance(error, KeyError) or name in names(Variant(trial.variant)):
        return
    if name in names(Variant(0)):
        trial.fail(
            f"Your code looked for {error}, and did not find it. This is the API of your own seed. "
            "Each seed has its own names, and the published solution fits seed 0 only."
        )
    if "wrong_name" in trial.exercise.mistakes and name.isidentifier():
        trial.mistake("wrong_name")


def call(trial: Trial, answer: Callable[..., Any], *arguments: Any, if_raises: Causes | None = None) -> Any:
    """As `trial.call`, but with a word for code that was written for another seed's API."""
    outcome = trial.attempt(answer, *arguments)
    require_known_names(trial, outcome.error)
    trial.require_no_error(outcome, if_raises)
    return outcome.value


def require_time_outs(trial: Trial, time_outs: list[float | None]) -> None:
    if wrong := [one for one in time_outs if one is None or not TIME_OUT - 1 < one <= TIME_OUT]:
        trial.mistake("no_timeout", f"Its time-out: {wrong[0]}")


def table(rows: Rows) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(TYPES), dtype=object)


def held(trial: Trial) -> pd.DataFrame:
    return trial.sql(f"SELECT {', '.join(TYPES)} FROM trips ORDER BY trip_id")


def quarantined(trial: Trial) -> list[Any]:
    """Each record as a dictionary, or as the text that it is if that is not JSON."""

    def read(text: Any) -> Any:
        try:
            return json.loads(text)
        except (TypeError, ValueError):
            return text

    return [read(text) for text in trial.sql("SELECT record::text FROM quarantine ORDER BY 1")["record"]]


def expect_trips(trial: Trial, good: Rows, **mistakes: Rows) -> None:
    wrong = {name: table(rows) for name, rows in mistakes.items()}
    summary = "The table `trips` does not hold the right rows."
    trial.expect(held(trial), table(good), summary, ordered=False, mistakes=wrong)


def expect_quarantine(trial: Trial, bad: Rows, **mistakes: list[Any]) -> None:
    summary = "The table `quarantine` does not hold the right records."
    trial.expect(quarantined(trial), bad, summary, ordered=False, mistakes=mistakes)


def are_dictionaries(got: Any) -> bool:
    return isinstance(got, list | tuple) and all(isinstance(one, dict) for one in got)


@exercise(
    hints=[
        "Fetch two pages by hand first, following the documentation's table of parameters. What changes between them?",
        "Loop as in lesson 07. Keep the records in a dictionary under their references, so that a copy replaces its "
        "twin, and compare its length with the total at the end.",
    ],
    mistakes={
        "one_page": "You asked for one page only. The server never sends more than its largest page, whatever you "
        "ask for. Use a loop, and return after it.",
        "same_page": "Every request got the same page. Check the name of the paging parameter, because the server "
        "ignores a name that it does not know. Then check that its value changes each time.",
        "pages_missed": "Your loop ended before it had asked for every page, or it left one out. Compare the "
        "requests below with the documentation: where do the pages start, and how do they end?",
        "pages_dropped": "The server sent every trip, but whole pages are missing from your list. Add each page's "
        "records to those that you have, and do so before you test for the end.",
        "copies_kept": "Some trips are in your list twice. The API lists a few twice, so keep one for each reference.",
        "not_records": "You have every trip, but not as one list of records. From a dictionary, take the values. "
        "To add a page to a list, use `extend` and not `append`.",
        "whole_refused": "The server sent every trip, and your function still raised an error. If it compares a "
        "count with the total, keep every page, and count different references: a few trips are listed twice.",
        "no_proof": "Trips were missing, and your function returned the rest as if they were all. Compare the number "
        "of different references with the total, and raise if they differ.",
        "never_ends": "The server was healthy, and your loop never ended. Does each request ask for the next page? "
        "Does the loop stop at the end that your documentation describes?",
        "no_timeout": NO_TIMEOUT,
        "wrong_name": WRONG_NAME,
    },
    seconds=30,
)
def extract_trips(trial: Trial, answer: Any) -> None:
    variant = Variant(trial.variant)
    key = variant.fields["trip_id"]
    # Whole pages of trips, so that the copies push the last few on to one more page.
    _, _, records = batch(variant, trial.random, 300 - 300 % variant.largest_page - trial.random.randint(0, 1))
    server, url = serve(trial, records), trial.api.url(PATH)
    time_outs = trial.inside(note_time_outs)(trial.api.port)
    outcome = trial.attempt(answer, url, TIME_OUT, if_stuck="never_ends")
    require_known_names(trial, outcome.error)
    if not trial.requests and not outcome.error:
        trial.fail("Your function did not ask the server that it was given. Use its `url` argument.")
    if mistake := extract_mistake(outcome, server.pages, records, key):
        sent = {record[key] for page in server.pages for record in page}
        trial.mistake(mistake, f"The API holds {len(records)} different trips, and your requests got {len(sent)}.")
    trial.require_no_error(outcome)
    trial.expect(outcome.value, records, ordered=False)
    require_time_outs(trial, time_outs())

    last = max(place for place, page in enumerate(server.pages) if page)
    for fault, after in [("empty", 1), ("empty", last), ("repeat_page", 1)]:
        trial.situation = f"In answer to request {after + 1}, the server was set to send {BAD_PAGES[fault]}."
        trial.api.heal()
        trial.api.fail(fault, after=after)
        outcome = trial.attempt(answer, url, TIME_OUT)
        if are_dictionaries(outcome.value) and any(record not in outcome.value for record in records):
            trial.mistake("no_proof", f"The API holds {len(records)} trips, and {len(outcome.value)} came back.")
        elif not outcome.error:
            trial.expect(outcome.value, records, ordered=False)


def extract_mistake(outcome: Outcome, pages: list[Rows], records: Rows, key: str) -> str | None:
    """What went wrong on a healthy server, judged by the pages that it sent."""
    got, by_key = outcome.value, {record[key]: record for record in records}
    # Any other error says more by itself than we could.
    own_errors = (AssertionError, ValueError, RuntimeError)
    if outcome.error and type(outcome.error).__name__ not in ["Exception", *(one.__name__ for one in own_errors)]:
        return None
    if not pages or not (outcome.error or difference(got, records, ordered=False)):
        return None
    if any(record not in itertools.chain(*pages) for record in records):
        return "one_page" if len(pages) == 1 else "same_page" if pages == pages[:1] * len(pages) else "pages_missed"
    if outcome.error:
        return "whole_refused"
    if any(not difference(got, other, ordered=False) for other in (by_key, list(by_key), list(filter(None, pages)))):
        return "not_records"
    if not are_dictionaries(got) or any(record not in records for record in got):
        return None
    if all(record in got for record in records):
        return "copies_kept"
    kept = [record for page in pages if all(record in got for record in page) for record in page]
    return "pages_dropped" if all(record in kept for record in got) else None


@exercise(
    hints=[
        "Take the columns one at a time, with the documentation's table of fields beside you. Which unit is each in?",
        "The exercise's table reads every format. Test for the unmeasured distance before you "
        "convert it, and use `round`, because `int(1.001 * 1000)` is 1000.",
    ],
    mistakes={
        "wrong_name": WRONG_NAME,
        "wrong_keys": "The dictionary's keys should be the five columns of `trips`, spelled as in the brief.",
        "id_as_number": "The reference became a number, and lost its leading zeros. Keep it as text.",
        "still_text": "A time or a measurement is still text. The exercise's table shows how to read it.",
        "wrong_format": "The `format` does not match the text of the time. Compare it with your documentation: which "
        "comes first, the day or the month?",
        "day_and_month": "The day and the month have changed places. Give a `format` in your documentation's order.",
        "no_zone": "`started_at` has no time zone, so it names no particular moment. Give it the zone that the "
        "documentation says it is in.",
        "taken_for_utc": "A reading of the local clock was taken for UTC, which makes it another moment. Read it "
        "with no zone, and then say whose clock it was, with `tz_localize`.",
        "fixed_offset": "The times are right in one season, and an hour wrong in the other. The zone has summer "
        "time, so use its name and not a fixed offset.",
        "wrong_zone": "The times were read on the clock of another zone. Use the one in your documentation.",
        "spaces_kept": "A station still has spaces round its name, so it would count as another station. Strip them.",
        "inner_spaces_lost": "The spaces inside a station's name have gone too. Remove only those at its ends.",
        "wrong_unit": "A value is in the wrong unit. Compare the documentation's unit with the brief's.",
        "not_rounded": "A measurement is not a whole number. Use `round`, as the last step.",
        "cut_off": "A measurement is 1 too small. Arithmetic can give 1000.9999 for 1001, and `int` cuts that down. "
        "Use `round`.",
        "rounded_too_soon": "A measurement was made a whole number before its unit was changed, which lost its "
        "fraction. Multiply first, and round afterwards.",
        "days_lost": "A trip of 24 hours came out as 0 seconds. `.seconds` leaves out whole days, and "
        "`.total_seconds()` does not.",
        "unknown_as_number": "A distance that was not measured became a number, which would make every average "
        "wrong. Make it `None`.",
        "unknown_not_none": "A distance that was not measured should be `None`, which PostgreSQL stores as null.",
        "unknown_raises": "Your function fails only when the distance was not measured. Your documentation says what "
        "the field holds then: test for that before you convert it.",
        "zero_as_unknown": "A distance of zero became `None`. Zero is a measurement, although `if` treats it as false.",
    },
)
def clean_trip(trial: Trial, answer: Any) -> None:
    variant = Variant(trial.variant)
    changes: Rows = [
        {"distance_m": 0},
        {"duration_s": 86_400},
        {"distance_m": 1001, "duration_s": 246},  # from kilometres and minutes, these come out just under
        {"started_at": datetime(2026, 7, 20, 9, 30, 15, tzinfo=UTC)},  # some zones have summer time
        {"started_at": datetime(2026, 2, 3, 15, 4, 5, tzinfo=UTC)},  # could be read as the 2nd of March
        {"trip_id": "0000417", "station": "Mill Lane", "duration_s": 605},  # is sent with spaces round its station
    ]
    trips = make_trips(trial.random, 12)
    trips += [trip | {"distance_m": 2500} | change for trip, change in zip(trips, changes, strict=False)]
    outcomes = [trial.attempt(answer, variant.record(trip)) for trip in trips]

    if failing := [trip for trip, outcome in zip(trips, outcomes, strict=True) if outcome.error]:
        causes: dict[Any, str] = dict.fromkeys(["doesn't match format", "does not match format"], "wrong_format")
        if failing == [trip for trip in trips if trip["distance_m"] is None]:
            causes = {Exception: "unknown_raises"}
        call(trial, answer, variant.record(failing[0]), if_raises=causes)
    for trip, outcome in zip(trips, outcomes, strict=True):
        if not isinstance(outcome.value, dict) or outcome.value.keys() != trip.keys():
            got = trial.call(answer, variant.record(trip))  # again, because feedback shows the latest call
            trial.expect(got, trip, mistakes={"wrong_keys": got} if isinstance(got, dict) else {})
            return
    for column in TYPES:
        values, expected = [outcome.value[column] for outcome in outcomes], [trip[column] for trip in trips]
        if wrong := [trip for trip, one in zip(trips, values, strict=True) if not is_same(one, trip[column])]:
            got = trial.call(answer, variant.record(wrong[0]))[column]
            details = f"`{column}` should be {show(wrong[0][column])}, and is {show(got)}."
            if mistake := mistake_in(column, values, expected, variant):
                trial.mistake(mistake, details)
            else:
                trial.fail(f"`{column}` is not right.", details)


@exercise(
    hints=[
        "A trip can be bad in two ways: `clean_trip` cannot read it, or it reads well and breaks one of the rules.",
        "Call `clean_trip` in a `try` inside the loop, and `raise ValueError(reason)` there for each broken rule. "
        "One `except` can then append the original record and `str(error)`. A Pydantic model would do as well.",
    ],
    mistakes={
        "not_a_pair": "Return two lists: first the rows, and then the rejects.",
        "reject_keys": 'Each reject should be a dictionary with the keys `"record"` and `"reason"`.',
        "bad_raises": "Your function works on good trips, and raises an error at a bad one. A bad record belongs in "
        "`rejects`: test for its problem first, or catch the error inside the loop.",
        "bad_dropped": "Some records are in neither list. Every record must be accounted for: put each bad one in "
        "`rejects`, and return only after the loop.",
        "counted_twice": "Some records are in both lists, or twice in one. Each turn of the loop should append once.",
        "not_cleaned": "`rows` holds the API's records. It should hold what `clean_trip` makes of them.",
        "record_changed": "A reject's record is not as it arrived. Keep the API's own record, and do not change it.",
        "bad_accepted": "A trip that breaks one of the client's rules was accepted. Being readable is not enough: "
        "look at your test for the rule below.",
        "good_rejected": "A good trip was rejected, so one of your tests is stricter than the brief.",
        "reason_not_text": "Each reject needs a `reason`, as text. `str(error)` gives the text of an error.",
        "one_reason": "Different problems have the same reason, so a mechanic cannot tell what to fix. Say which "
        "rule each record breaks.",
    },
)
def split_trips(trial: Trial, answer: Any) -> None:
    variant = Variant(trial.variant)
    known = [bike_hire.DIRT[problem] for problem in variant.dirt]
    forbidden = FORBIDDEN | {words: dict([dirt]) for dirt, words in UNREADABLE.items() if dirt in known}
    allowed: dict[str, dict[str, Any]] = {"is an ordinary one": {}} | ALLOWED
    labels = [*allowed, *forbidden] * 2
    trial.random.shuffle(labels)
    trips = [
        trip | {"distance_m": 2500} | (allowed | forbidden)[label]
        for label, trip in zip(labels, make_trips(trial.random, len(labels)), strict=True)
    ]
    records = list(map(variant.record, trips))
    good = [trip for label, trip in zip(labels, trips, strict=True) if label in allowed]
    bad = [record for label, record in zip(labels, records, strict=True) if label in forbidden]

    only_good = call(trial, answer, list(map(variant.record, good)))
    got = trial.call(answer, [dict(record) for record in records], if_raises={Exception: "bad_raises"})
    if got is None:
        trial.expect(got, (good, bad))
    is_pair = isinstance(got, tuple | list) and len(got) == 2 and all(isinstance(one, list | tuple) for one in got)
    if not is_pair or (are_dictionaries(got[0]) and any("reason" in row for row in got[0])):
        trial.mistake("not_a_pair", f"Came back: {show(got)}")
    rows, rejects = got
    if not are_dictionaries(rejects) or not all(reject.keys() >= {"record", "reason"} for reject in rejects):
        trial.mistake("reject_keys", f"Came back: {show(rejects)}")
    originals, reasons = [reject["record"] for reject in rejects], [reject["reason"] for reject in rejects]

    counts = f"Expected {len(good)} rows and {len(bad)} rejects. Came back: {len(rows)} and {len(rejects)}."
    rejected = [record in originals for record in records]
    accepted = sorted({label for label, is_out in zip(labels, rejected, strict=True) if not is_out} & set(forbidden))
    refused = sorted(set(itertools.compress(labels, rejected)) & set(allowed))
    if len(rows) + len(rejects) != len(records):
        trial.mistake("bad_dropped" if len(rows) + len(rejects) < len(records) else "counted_twice", counts)
    elif changed := [one for one in originals if one not in records]:
        trial.mistake("record_changed", f"Came back: {show(changed[0])}")
    elif refused:
        reason = reasons[originals.index(records[labels.index(refused[0])])]
        trial.mistake("good_rejected", f"Rejected: a trip that {refused[0]}. Your reason: {show(reason)}\n{counts}")
    elif accepted:
        trial.mistake("bad_accepted", "\n".join([*(f"Accepted: a trip that {one}." for one in accepted), counts]))
    else:
        uncleaned = {"not_cleaned": list(map(variant.record, good))}
        trial.expect(rows, good, "The rows are not right.", ordered=False, mistakes=uncleaned)
        trial.expect(originals, bad, "The rejects are not right.", ordered=False)
        require_reasons(trial, [labels[records.index(record)] for record in originals], reasons, forbidden)
        trial.situation = "The check also gave it the good trips alone."
        trial.expect([len(part) for part in only_good], [len(good), 0], "The two lists' lengths are not right.")


def require_reasons(trial: Trial, problems: list[str], reasons: list[Any], changes: dict[str, dict[str, Any]]) -> None:
    """Problems in the same column may share a reason."""
    if not all(isinstance(reason, str) and reason.strip() for reason in reasons):
        trial.mistake("reason_not_text", f"Came back: {show(reasons)}")
    elif same := [
        f"A trip that {one} and a trip that {other} both have the reason {reason!r}."
        for (one, reason), (other, its_reason) in itertools.combinations(zip(problems, reasons, strict=True), 2)
        if reason == its_reason and changes[one].keys() != changes[other].keys()
    ]:
        trial.mistake("one_reason", same[0])


@exercise(
    hints=[
        "This is lesson 08's load. Begin with `CREATE TABLE IF NOT EXISTS` for both tables, inside `engine.begin()`.",
        "Upsert the rows with `ON CONFLICT (trip_id) DO UPDATE`. In the same block, delete the quarantine's rows and "
        "insert the new ones, with `json.dumps(record)`.",
    ],
    mistakes={
        "no_tables": "The tables `trips` and `quarantine` are not both there. Create them through the `engine` that "
        "your function is given, inside `engine.begin()`, which commits.",
        "wrong_types": "The columns of `trips` do not have the names and types in the brief. Create the table "
        "yourself, and keep it: `to_sql` only guesses.",
        "no_key": "`trip_id` should be the primary key of `trips`. `ON CONFLICT` needs that key too.",
        "plain_string": LOAD_MISTAKES["plain_string"],
        "index_loaded": LOAD_MISTAKES["index_loaded"],
        "several_transactions": LOAD_MISTAKES["several_transactions"],
        "not_json": "A record did not reach `quarantine` as JSON. Turn it into text with `json.dumps`, once: `str` "
        "does not write JSON, and PostgreSQL does not take a dictionary.",
        "table_exists": "Your function tried to create a table that was there already. Use `IF NOT EXISTS`, or "
        "`if_exists` with `to_sql`. A staging table must be dropped after each run.",
        "no_upsert": "Your function inserted a trip that the table already held, and the key refused it. Say what "
        "should happen then, with `ON CONFLICT`.",
        "history_lost": "Trips that the API no longer lists were deleted from the table, which held the only copy. "
        "Upsert the new rows, and leave the others.",
        "corrections_ignored": "A corrected trip still has its old values. On a conflict, update every other column.",
        "correction_missed": "Some corrections were stored, and others were not. On a conflict, update all four "
        "other columns from `EXCLUDED`, even when the old value or the new one is null.",
        "quarantine_grows": "The second run added the bad records again. Empty `quarantine` before you fill it.",
        "quarantine_stale": "`quarantine` still holds an earlier run's records. Empty it on every run, even one with "
        "no bad records.",
        "empty_list": "Your function fails when one of the two lists is empty. Skip an insert that has no rows.",
        "wrong_counts": "The tables are right, but the result is not. Return the numbers of good and bad records "
        "that this run was given, under the two names in the exercise.",
        "half_loaded": "The load failed, but one table had changed. Write both in one transaction.",
    },
    seconds=30,
)
@in_scratch_database
def load_trips(trial: Trial, answer: Any) -> None:
    variant = Variant(trial.variant)
    causes: dict[Any, str] = {
        "no unique or exclusion constraint": "no_key",
        "Not an executable object": "plain_string",
        'column "index" of relation': "index_loaded",
        "lock timeout": "several_transactions",
        "can't adapt type 'dict'": "not_json",
        "invalid input syntax for type json": "not_json",
        'unique constraint "trips_pkey"': "no_upsert",
        '" already exists': "table_exists",
        "' already exists": "table_exists",
        'relation "trips" does not exist': "no_tables",
        'relation "quarantine" does not exist': "no_tables",
    }
    results = []

    def load(situation: str, good: Rows, bad: Rows) -> None:
        trial.situation = situation
        records = [*map(variant.record, good), *bad]
        trial.random.shuffle(records)
        if_raises = causes if good and bad else causes | {Exception: "empty_list"}
        got = call(trial, answer, trial.engine, records, if_raises=if_raises)
        results.append((got, {"loaded": len(good), "quarantined": len(bad)}))

    def expect_counts() -> None:
        got, expected = results[-1]
        trial.expect(got, expected, mistakes={} if got is None else {"wrong_counts": got})

    good, bad, _ = batch(variant, trial.random, 20)
    good[2:8] = [trip | {"distance_m": 2500} for trip in good[2:8]]
    good[7] |= {"distance_m": None}
    bad += variant.bad_records(make_trips(trial.random, 3))
    load("The database was empty.", good, bad)
    if flaw := design_flaw(trial):
        trial.mistake(*flaw)
        return
    expect_trips(trial, good)
    stored = quarantined(trial)
    is_text = len(stored) == len(bad) and all(isinstance(one, str) and "{" in one for one in stored)
    expect_quarantine(trial, bad, not_json=stored if is_text else bad)
    if rows_of(trial, "SELECT 1 FROM quarantine WHERE coalesce(trim(reason), '') = ''"):
        trial.fail("Each row of `quarantine` needs its reason.")
    expect_counts()

    load("The same records were loaded for a second time.", good, bad)
    expect_trips(trial, good)
    expect_quarantine(trial, bad, quarantine_grows=bad * 2)
    expect_counts()

    corrections: Rows = [
        {"started_at": datetime(2026, 2, 7, 12, tzinfo=UTC)},
        {"station": "Town Hall"},
        {"duration_s": 66},
        {"distance_m": 3000},
        {"distance_m": None},
        {"distance_m": 3000},
    ]
    old, unlisted = good[2:8], good[:2] + good[8:]
    corrected = [trip | change for trip, change in zip(old, corrections, strict=True)]
    new = [trip | {"trip_id": f"N{trip['trip_id']}"} for trip in make_trips(trial.random, 5)]
    load("On the next day, the API had six corrected trips and five new ones, and no others.", corrected + new, bad[:1])
    now = held(trial).to_dict("records")
    missed = [before if before in now else after for before, after in zip(old, corrected, strict=True)]
    wrong = {"corrections_ignored": good + new, "correction_missed": unlisted + missed + new}
    good = unlisted + corrected + new
    expect_trips(trial, good, history_lost=corrected + new, **wrong)
    expect_quarantine(trial, bad[:1], quarantine_stale=bad)
    expect_counts()

    load("On another day, there were no bad records.", new, [])
    expect_trips(trial, good)
    expect_quarantine(trial, [], quarantine_stale=bad[:1])
    expect_counts()

    load("On another day, every record was bad.", [], bad)
    expect_trips(trial, good)
    expect_quarantine(trial, bad)
    expect_counts()

    for name in ("trips", "quarantine"):
        trial.situation = f"The table {name} was set to refuse new rows, so that the load would fail in the middle."
        trial.sql(f"ALTER TABLE {name} ADD CONSTRAINT refuses CHECK (false) NOT VALID")
        before = contents(trial)
        records = [variant.record(old[0]), *batch(variant, trial.random, 12)[2]]
        outcome = trial.attempt(answer, trial.engine, records)
        # An answer may hide the error. One that makes the table again meets none: the rule goes with the old table.
        refused = outcome.error or rows_of(trial, "SELECT 1 FROM pg_constraint WHERE conname = 'refuses'")
        if refused and contents(trial) != before:
            trial.mistake("half_loaded")
        trial.sql(f"ALTER TABLE {name} DROP CONSTRAINT IF EXISTS refuses")


def contents(trial: Trial) -> tuple[Any, ...]:
    return held(trial).to_dict("records"), quarantined(trial)


def design_flaw(trial: Trial) -> tuple[str, str] | None:
    """The name of a mistake in the tables' design, and its details."""
    if not (exists(trial, "trips") and exists(trial, "quarantine")):
        return "no_tables", ""
    types = rows_of(
        trial,
        "SELECT attname, format_type(atttypid, NULL) FROM pg_attribute "
        "WHERE attrelid = 'trips'::regclass AND attnum > 0 AND NOT attisdropped",
    )
    if not set(TYPES.items()) <= set(types):
        return "wrong_types", f"Expected: {TYPES}\nFound:    {dict(types)}"
    keys = trial.sql("SELECT pg_get_constraintdef(oid) AS rule FROM pg_constraint WHERE conrelid = 'trips'::regclass")
    if "PRIMARY KEY (trip_id)" not in list(keys["rule"]):
        return "no_key", ""
    if not {"record", "reason"} <= set(trial.sql("SELECT * FROM quarantine LIMIT 0").columns):
        trial.fail("The table `quarantine` needs the columns `record` and `reason`.")
    return None


@exercise(
    hints=[
        "Cue one fault with `lesson.api.fail`, run `extract_trips`, and note the exception. Do so for each fault in "
        "your documentation: those are the ones to catch.",
        "Retry each page, or the whole extract, in a loop of about four attempts. After a 429, sleep for "
        "`Retry-After`. Raise after the last attempt, and load only when the extract is whole. Limit the number of "
        "pages too: a server that repeats itself never sends an empty one.",
    ],
    mistakes={
        "no_retry": "A fault that would have passed ended the run. Either your code does not catch the error below, "
        "or it raised that error while it handled the fault. It should wait a moment and ask again.",
        "too_few_tries": "Your pipeline asked twice and then stopped. A fault can come twice in a row, so it needs "
        "at least three attempts.",
        "wait_is_text": "A header's value is text. Turn `Retry-After` into a number before you use it.",
        "no_header": "Your code looked for `Retry-After` in an answer that has none. Only a 429 is sure to have it.",
        "too_eager": f"The server sent `Retry-After: {RETRY_AFTER}`, and your next request came sooner. Read that "
        "header, and wait as long as it asks.",
        "failure_hidden": "The run could not get every trip, and ended as if all were well. Raise an exception, so "
        "that somebody is told.",
        "loaded_part": "The run failed, but it had changed the tables already. Load once, when the extract is whole.",
        "never_gives_up": "The server never recovered, and your pipeline was still trying when the check stopped it. "
        "Give every loop a limit, the one over the pages too, keep the waits short, and raise when a limit is reached.",
        "no_timeout": NO_TIMEOUT,
    },
    seconds=30,
)
@in_scratch_database
def run_pipeline(trial: Trial, answer: Any) -> None:
    variant = Variant(trial.variant)
    good, bad, records = batch(variant, trial.random, 70)
    serve(trial, records)
    url, time_outs = trial.api.url(PATH), trial.inside(note_time_outs)(trial.api.port)
    trial.situation = "The server was healthy, and the database was empty."
    got = call(trial, answer, url, trial.engine, TIME_OUT)
    if design_flaw(trial):
        trial.fail("The brief's two tables are not there. Pass `engine` on to `load_trips`, and finish 16.4 first.")
    expect_trips(trial, good)
    expect_quarantine(trial, bad)
    trial.expect(got, {"loaded": len(good), "quarantined": len(bad)})
    require_time_outs(trial, time_outs())

    passing: list[tuple[str | int, int, str]] = [
        (variant.status, 1, f"status {variant.status}"),
        (variant.bad_body, 0, BAD_BODIES[variant.bad_body]),
        (429, 1, "status 429"),
    ]
    for fault, after, description in passing:
        trial.situation = f"The table was emptied, and the server was set to send {description}, twice in a row."
        trial.sql("DELETE FROM trips")
        trial.api.heal()
        options: dict[str, Any] = {"retry_after": RETRY_AFTER} if fault == 429 else {}
        trial.api.fail(fault, times=2, after=after, **options)
        outcome = trial.attempt(answer, url, trial.engine, TIME_OUT, skip_sleeps=True)
        if mistake := retry_mistake(trial, outcome):
            trial.mistake(mistake)
            continue
        trial.require_no_error(outcome)
        expect_trips(trial, good)
        expect_quarantine(trial, bad)
        trial.expect(outcome.value, {"loaded": len(good), "quarantined": len(bad)})
    require_time_outs(trial, time_outs())

    # New trips, so that a load of the pages that did arrive would show.
    serve(trial, batch(variant, trial.random, 70)[2])
    lasting: list[tuple[str | int, int, float, str]] = [
        (variant.status, 1, TIME_OUT, f"After one good page, the server sent status {variant.status} for ever."),
        (
            variant.bad_page,
            1,
            TIME_OUT,
            f"After one good page, the server sent {BAD_PAGES[variant.bad_page]} for ever.",
        ),
        ("hang", 0, 0.05, "The server never answered."),
    ]
    for fault, after, seconds, trial.situation in lasting:
        trial.api.heal()
        options = {"seconds": 3600} if fault == "hang" else {}
        trial.api.fail(fault, times=None, after=after, **options)
        before = contents(trial)
        if not trial.attempt(answer, url, trial.engine, seconds, if_stuck="never_gives_up").error:
            trial.mistake("failure_hidden")
        elif contents(trial) != before:
            trial.mistake("loaded_part")


def retry_mistake(trial: Trial, outcome: Outcome) -> str | None:
    """What went wrong at a fault that comes twice, judged by the requests and the waits."""
    requests, error = trial.requests, outcome.error
    if isinstance(error, TypeError) and "str" in str(error) and requests[-1].status == 429:
        return "wait_is_text"
    if isinstance(error, KeyError) and "retry-after" in str(error).lower() and requests[-1].status != 429:
        return "no_header"
    if requests and requests[-1].fault:
        if not error:
            return "failure_hidden"
        return "no_retry" if sum(1 for one in requests if one.fault) == 1 else "too_few_tries"
    # After `from time import sleep` the waits are real, and a slow computer can only make them longer.
    real = [after.at - one.at for one, after in itertools.pairwise(requests) if one.status == 429]
    return "too_eager" if sum(outcome.slept) + sum(real) < RETRY_AFTER * len(real) else None
