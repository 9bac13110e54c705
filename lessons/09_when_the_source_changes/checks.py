"""Checks and hints for lesson 09, When the source changes."""

import copy
import os
from typing import Annotated, Any
from unittest.mock import patch

import pandas as pd
from pydantic import Field, ValidationError
from sqlalchemy.exc import ArgumentError, DataError

from _support.made_up import PLACES
from _support.tables import fill
from etl_workbook.checks import LessonParameters, Trial, exercise
from etl_workbook.practice_api import PracticeApi
from etl_workbook.practice_api.clock import DAY

from .archive import HOUR, MINUTE, mount_archive, one_night, position


class Parameters(LessonParameters):
    services = ["countries_v5"]

    lookback_minutes: Annotated[int, Field(ge=0, le=525_600)]

    def practice_api(self) -> PracticeApi:
        api = PracticeApi(schools=1000)
        mount_archive(api, one_night(api.clock.now))
        return api


@exercise(
    hints=[
        "`variable` holds a name, so `os.environ.get(variable, ...)`, with no quotes round it, looks that name up.",
        'Strip the key first. Then `if not key:` covers both a missing variable and a blank one: `raise RuntimeError(f"'
        '... {variable}")` there, and otherwise return the dictionary.',
    ],
    mistakes={
        "fixed_variable": "Your function read RESTCOUNTRIES_API_KEY, whatever name it was given. Look up `variable`.",
        "name_in_quotes": "The variable was set, and your function did not find it. Look up `variable`, with no "
        "quotes round it: it holds the name.",
        "error_returned": "Your function returned the error, so its caller would carry on. Write `raise`.",
        "no_bearer": "The header holds the key alone. It should be the word `Bearer`, a space, and then the key.",
        "not_stripped": "The white space round the key is still there, and would be refused. Use `.strip()`.",
        "bare_key_error": "A `KeyError` does not tell anyone what to do. Read the variable with `.get`, and raise a "
        "`RuntimeError` that says what to set.",
        "sends_nothing": "There was no key, and your function made a header all the same. The server's 401 would hide "
        "the real cause. Strip the key, and raise a `RuntimeError` if nothing is left.",
    },
)
def auth_header(trial: Trial, answer: Any) -> None:
    variable = f"{trial.random.choice(PLACES).upper()}_API_KEY"
    key, decoy = (f"{trial.random.getrandbits(64):x}" for _ in range(2))
    # No feedback here shows what came back: it could hold the learner's real key.
    with patch.dict(os.environ, {"RESTCOUNTRIES_API_KEY": decoy}):
        for stored, description in ((key, "a key"), (f" {key}\n", "a key between a space and a line break")):
            os.environ[variable] = stored
            trial.situation = f"{variable} held {description}."
            outcome = trial.attempt(answer, variable)
            if key in outcome.printed or "Bearer" in outcome.printed:
                outcome.printed = ""
                trial.fail("Your function printed the key. Outputs are saved with the notebook, so never print one.")
            trial.require_no_error(outcome, {RuntimeError: "name_in_quotes", KeyError: "name_in_quotes"})
            if decoy in str(outcome.value):
                trial.mistake("fixed_variable")
            if outcome.value == {"Authorization": key}:
                trial.mistake("no_bearer")
            if stored != key and outcome.value == {"Authorization": f"Bearer {stored}"}:
                trial.mistake("not_stripped")
            if outcome.value != {"Authorization": f"Bearer {key}"}:
                trial.fail('Return `{"Authorization": "Bearer KEY"}`, with the value of the variable in place of KEY.')

        del os.environ[variable]
        require_refusal(trial, answer, variable, "was not set")
        os.environ[variable] = "  "
        require_refusal(trial, answer, variable, "held two spaces")


def require_refusal(trial: Trial, answer: Any, variable: str, state: str) -> None:
    trial.situation = f"{variable} {state}."
    outcome = trial.attempt(answer, variable)
    if (error := outcome.error) is None:
        trial.mistake("error_returned" if isinstance(outcome.value, Exception) else "sends_nothing")
    if isinstance(error, KeyError):
        trial.mistake("bare_key_error")
    if not isinstance(error, RuntimeError) or variable not in str(error):
        trial.fail("Your function should raise a `RuntimeError` here, with the variable's name in its message.")


@exercise(
    hints=[
        "Start from the lesson's outer merge, and look at the merged table itself. What does `_merge` hold for a row "
        "that changed, and how many times is its code there?",
        'Keep the rows where `merged["_merge"] != "both"`, and take their `code` column. `set` drops the repeats, and '
        "`sorted` makes a sorted list.",
    ],
    mistakes={
        "not_a_list": "Return a list of the codes themselves. `sorted` makes one from a set or a column.",
        "by_position": "Your function compares the tables row by row, but their rows are in different orders. Match "
        "them with `merge`.",
        "nulls_differ": "A row that is null in both tables was reported. To `!=`, a missing value differs even from "
        "another one. A `merge` on every column counts them as equal.",
        "repeated": "A changed row is in the merged table twice, once from each side. Report its code once.",
        "one_side": 'A code that is in only one table was missed. Merge with `how="outer"`, and keep every row that '
        "is not in `both`.",
        "codes_only": "You found the codes that came and went, but not the rows whose values changed. Merge on every "
        "column, by leaving out `on`.",
        "some_columns": "A change in one of the columns was missed. Compare them all, whatever they are called.",
    },
)
def differing_codes(trial: Trial, answer: Any) -> None:
    places = trial.random.sample(PLACES, 7)
    codes = [place[:3].upper() for place in places]
    renamed, resized, blanked, gone, added = codes[:5]
    table = pd.DataFrame({"code": codes, "name": places, "population": range(100, 800, 100), "area": [*range(6), None]})

    trial.situation = "The tables held the same rows, in opposite orders."
    got = trial.call(answer, table.copy(), table[::-1].reset_index(drop=True))
    if isinstance(got, set | pd.Series | pd.DataFrame):
        trial.mistake("not_a_list")
    if isinstance(got, list) and len(got) >= len(codes) - 1:
        trial.mistake("by_position", f"Came back: {got}")
    trial.expect(got, [], mistakes={"nulls_differ": codes[-1:]})

    trial.situation = f"{renamed}, {resized} and {blanked} had changed, {gone} had gone, and {added} was new."
    old, new = table[table["code"] != added], table[table["code"] != gone].copy()
    new.loc[0, "name"], new.loc[1, "population"], new.loc[2, "area"] = "Newland", 250, None
    got = trial.call(answer, old.reset_index(drop=True), new[::-1].reset_index(drop=True))
    changed, moved = [renamed, resized, blanked], [gone, added]
    if isinstance(got, list) and all(isinstance(code, str) for code in got) and set(got) < {*changed, *moved}:
        details = f"Expected:  {sorted(changed + moved)}\nCame back: {got}"
        if not set(moved) <= set(got):
            trial.mistake("one_side", details)
        trial.mistake("some_columns" if set(changed) & set(got) else "codes_only", details)
    trial.expect(got, sorted(changed + moved), mistakes={"repeated": sorted(changed * 2 + moved)})


@exercise(
    hints=[
        "For one record, `set(expected) - set(record)` is what it lacks. What is the subtraction the other way round?",
        "Start with two empty sets, `set()`. For each record, add its two differences to them with `.update(...)`. "
        "After the loop, `sorted` turns each set into a sorted list.",
    ],
    mistakes={
        "first_record_only": "The change began after the first record, and your function missed it. Look at them all.",
        "not_two_lists": "Return two lists, as `return missing, new`. `sorted` turns a set into a sorted list.",
        "swapped": "The two lists are the wrong way round. Return the missing fields first, and the new ones second.",
        "null_as_missing": "A field that holds `None` or `0` was reported as missing. Ask whether the field is `in` "
        "the record, not what it holds.",
        "pooled_fields": "A field that only some records lack was not reported. Compare each record with `expected`, "
        "not all their fields pooled together.",
    },
)
def drift(trial: Trial, answer: Any) -> None:
    kept, empty, *renamed = trial.random.sample(["area", "borders", "capital", "flag", "region", "status"], 4)
    expected = [kept, empty, *sorted(renamed, reverse=True)]
    sound = dict.fromkeys(expected, 1)
    trial.situation = "Nothing had changed."
    got = trial.call(answer, [dict(sound), sound | {empty: None}, sound | {empty: 0}], list(expected))
    if isinstance(got, dict | set) or (isinstance(got, tuple | list) and any(isinstance(one, set) for one in got)):
        trial.mistake("not_two_lists", f"Came back: {got}")
    if got and empty in got[0]:
        trial.mistake("null_as_missing")
    trial.expect(got, ([], []))

    trial.situation = "Two fields had new names, in the middle two records only."
    missing, new = sorted(renamed), sorted(f"{name}_v2" for name in renamed)
    changed = dict.fromkeys([kept, empty, *reversed(new)], 1)
    got = trial.call(answer, [dict(sound), dict(changed), dict(changed), dict(sound)], list(expected))
    wrong = {"first_record_only": ([], []), "swapped": (new, missing), "pooled_fields": ([], new)}
    trial.expect(got, (missing, new), mistakes=wrong)


@exercise(
    hints=[
        "There are three steps, in this order: sort the records into two lists, decide whether to go on, and load.",
        "In a loop, `try` to append `Country.model_validate(record).model_dump()` to one list. On `ValidationError`, "
        "append the record to the other. After the loop, compare that list's length with `most_bad`.",
    ],
    mistakes={
        "stops_at_first": "One bad record ended the run. Catch the `ValidationError` inside the loop, and go on.",
        "stops_too_soon": "No more than `most_bad` records were bad, and your function stopped. Compare with `>`, and "
        "give `Country` each record as it arrived, not what `to_row` makes of it.",
        "not_validated": "A bad record was sent to the table. `to_row` lets anything through: validate with `Country`.",
        "not_dumped": "`upsert_countries` takes a list of dictionaries. `.model_dump()` makes one from a `Country`.",
        "never_stops": "More than `most_bad` records were bad, and your function raised nothing. Compare the number "
        "refused with `most_bad`, and `raise` if it is larger.",
        "loads_first": "Your function raised the error, but it had already changed the table. Load last of all.",
    },
)
def refresh_within(trial: Trial, answer: Any) -> None:
    trial.sql("CREATE TABLE countries (code text PRIMARY KEY, name text NOT NULL, population bigint)")
    causes = {
        ValidationError: "stops_at_first",
        RuntimeError: "stops_too_soon",
        DataError: "not_validated",
        ArgumentError: "not_dumped",
    }
    renamed, misspelt = {"inhabitants": 500}, {"population": "many"}
    for most_bad, faults in ((0, []), (3, [renamed] * 3), (2, [misspelt]), (1, [renamed] * 2)):
        trial.situation = f"Of six records, the model should refuse {len(faults)}. Every population in the table was 1."
        before = [{"code": name[:3].upper(), "name": name, "population": 1} for name in trial.random.sample(PLACES, 6)]
        fill(trial, "countries", [tuple(row.values()) for row in before])
        # The bad records stand between a good one and some more, of which the last has an honest null.
        good = [{"population": trial.random.randint(1000, 9000)} for _ in range(5 - len(faults))]
        values: list[Any] = [good[0], *faults, *good[1:], {"population": None}]
        records, after = [], []
        for row, value in zip(before, values, strict=True):
            records.append({"codes": {"alpha_3": row["code"]}, "names": {"common": row["name"]}} | value)
            after.append(row if value in faults else row | value)
        refused = copy.deepcopy(records[1 : 1 + len(faults)])

        outcome = trial.attempt(answer, trial.engine, records, most_bad)
        table = trial.sql("SELECT * FROM countries ORDER BY code")
        if len(faults) > most_bad:
            if outcome.error is None:
                trial.mistake("never_stops")
            if not isinstance(outcome.error, RuntimeError):
                trial.fail("Your function should raise a `RuntimeError` here.")
            if set(table["population"]) != {1} or len(table) != len(before):
                trial.mistake("loads_first")
        else:
            trial.require_no_error(outcome, causes)
            if table["population"].isna().sum() > 1:
                trial.mistake("not_validated")
            expected = pd.DataFrame(after, dtype=object)
            summary = "The table should have the good records' new values, and keep its other rows."
            trial.expect(table, expected, summary, ordered=False)
            trial.expect(outcome.value, refused, "Return a list of the refused records.", ordered=False)


@exercise(
    hints=[
        "Start from `load_with_lookback`. Both the column in the watermark's query and the name of the query parameter "
        "have to change, so you cannot use `watermark` as it is.",
        "Read `coalesce(max(received_at), 0)` from the table. If you ask for rows received strictly after that, what "
        "happens to one that is received in the same second?",
        "Ask for `received_after` one second before your watermark. The newest rows then come again, and `insert_new` "
        "skips them.",
    ],
    mistakes={
        "late_row_lost": "A row that was taken weeks ago has only just arrived, and your job missed it. No lookback on "
        "`taken_at` is long enough for every row: ask with `received_after`.",
        "same_second_lost": "A row received in the same second as your watermark was lost, because `received_after` "
        "means strictly after. Start one second earlier.",
        "inserted_twice": "A row that the table already had was inserted again. Runs must overlap a little, so skip "
        "such rows with `ON CONFLICT`, as `insert_new` does.",
        "asks_too_much": "The table is right, but your job asked again for rows that it received long ago. "
        "`received_after` should be at most a minute before the table's largest `received_at` (not `taken_at`).",
        "null_watermark": "The table was empty, so `max` gave null, which is `None` in Python. Use `coalesce(..., 0)`.",
    },
)
def load_arrivals(trial: Trial, answer: Any) -> None:
    trial.sql("CREATE TABLE positions (taken_at bigint PRIMARY KEY, received_at bigint, latitude real, longitude real)")
    start = trial.api.clock.now + trial.random.randrange(DAY)
    trial.api.clock.advance(3 * DAY)
    held: list[dict[str, Any]] = []
    mount_archive(trial.api, held)
    newest = start + 5 * HOUR
    runs = [
        ("The table and the archive were both empty.", [], None),
        ("The table was empty.", [position(start + n * HOUR, start + n * HOUR + 2) for n in range(3)], None),
        ("One new row had arrived, taken 30 days before.", [position(start - 30 * DAY, newest)], "late_row_lost"),
        ("One more row had arrived in that same second.", [position(start + HOUR // 2, newest)], "same_second_lost"),
        ("Nothing new had arrived.", [], None),
    ]
    for number, (situation, arrived, mistake) in enumerate(runs, start=1):
        trial.situation = f"Run {number}. {situation}"
        watermark = max((one["received_at"] for one in held), default=None)
        held += arrived
        outcome = trial.attempt(answer, trial.engine, trial.api.url("/archive"))
        if watermark is None and isinstance(outcome.error, TypeError) and "NoneType" in str(outcome.error):
            trial.mistake("null_watermark")
        # By its words, because pandas wraps the database's error in one of its own.
        trial.require_no_error(outcome, {"duplicate key": "inserted_twice"})
        if not trial.requests:
            trial.fail("Your function did not ask the archive that it was given. Use its `url` argument.")
        table = trial.sql("SELECT * FROM positions ORDER BY taken_at").to_dict("records")
        expected = sorted(held, key=lambda one: one["taken_at"])
        wrong = {mistake: [one for one in expected if one not in arrived]} if mistake else {}
        trial.expect(table, expected, "The table does not hold what the archive does.", mistakes=wrong)
        asked_from = min(int(request.params.get("received_after", 0)) for request in trial.requests)
        # Judged once the late row is in, so that a job which would lose it is told that first.
        if watermark == newest and asked_from < newest - MINUTE - 1:
            trial.mistake("asks_too_much")
