"""Checks and hints for lesson 09, When the source changes."""

import copy
import os
from typing import Annotated, Any

import pandas as pd
from pydantic import Field, ValidationError
from sqlalchemy.exc import ArgumentError, DataError

from _support.made_up import PLACES
from _support.tables import fill, rows_of
from etl_workbook.checks import Case, LessonParameters, Trial, cases, exercise, with_variables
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
        "`variable` holds a name, so `os.environ.get(variable, ...)`, with no quotes around it, looks that name up.",
        'Strip the key first. Then `if not key:` covers both a missing variable and a blank one: `raise RuntimeError(f"'
        '... {variable}")` there, and otherwise return the dictionary.',
    ],
    mistakes={
        "fixed_variable": "Your function read RESTCOUNTRIES_API_KEY, whatever name it was given. Look up `variable`.",
        "name_in_quotes": "Your function looked up the word `variable` itself. Leave out the quotes: the argument "
        "holds the name.",
        "name_as_key": "The header holds the variable's name. Look that name up in `os.environ`, to get the key.",
        "header_misspelt": "The value is right, but the header's name is not. It is spelt `Authorization`, with a "
        "capital A and a z.",
        "key_printed": "Your function printed the key. Outputs are saved with the notebook, so never print one.",
        "error_returned": "Your function returned the error, so its caller would continue. Write `raise`.",
        "no_bearer": "The header holds the key alone. It should be the word `Bearer`, a space, and then the key.",
        "not_stripped": "White space from around the key is still in the header. Use `.strip()` on the key.",
        "bare_key_error": "A `KeyError` does not tell anyone what to do. Read the variable with `.get`, and raise a "
        "`RuntimeError` that says what to set.",
        "no_default": "The variable was not set, so your function got `None`, and tried to use it as text. Give `.get` "
        "an empty string as its default.",
        "sends_nothing": "There was no key, and your function raised no error. A server's 401 would then hide the real "
        "cause. Raise a `RuntimeError` if nothing is left of the key after `.strip()`.",
        "wrong_error": "Your function raised another kind of error. It should be a `RuntimeError`.",
        "name_not_given": "The error's message should include the variable's name, so that people know what to set.",
    },
)
def auth_header(trial: Trial, answer: Any) -> None:
    variable = f"{trial.random.choice(PLACES).upper()}_API_KEY"
    key, fixed, quoted = (f"Key-{trial.random.getrandbits(64):x}" for _ in range(3))
    # No feedback here shows what came back: it could hold the learner's real key.
    with with_variables({"RESTCOUNTRIES_API_KEY": fixed, "variable": quoted}):
        for stored, description in ((key, "a key"), (f" \t{key} \r\n", "a key with white space on both sides")):
            os.environ[variable] = stored
            trial.situation = f"{variable} held {description}."
            outcome = trial.attempt(answer, variable)
            if key in outcome.printed or "Bearer" in outcome.printed:
                outcome.printed = ""
                trial.mistake("key_printed")
            trial.require_no_error(outcome)
            header = outcome.value.get("Authorization") if isinstance(outcome.value, dict) else None
            if outcome.value == {"Authorization": f"Bearer {key}"}:
                continue
            wrong = {
                f"Bearer {fixed}": "fixed_variable",
                f"Bearer {quoted}": "name_in_quotes",
                f"Bearer {variable}": "name_as_key",
                key: "no_bearer",
            }
            if isinstance(outcome.value, dict) and list(outcome.value.values()) == [f"Bearer {key}"]:
                trial.mistake("header_misspelt")
            if isinstance(header, str) and header in wrong:
                trial.mistake(wrong[header])
            if stored != key and str(header).split() == ["Bearer", key]:
                trial.mistake("not_stripped")
            trial.fail('Return `{"Authorization": "Bearer KEY"}`, with the value of the variable in place of KEY.')

        del os.environ[variable]
        require_refusal(trial, answer, variable, "was not set")
        for blank in ("", " \n"):
            os.environ[variable] = blank
            require_refusal(trial, answer, variable, f"held {blank!r}")


def require_refusal(trial: Trial, answer: Any, variable: str, state: str) -> None:
    trial.situation = f"{variable} {state}."
    outcome = trial.attempt(answer, variable)
    if (error := outcome.error) is None:
        trial.mistake("error_returned" if isinstance(outcome.value, Exception) else "sends_nothing")
    if not isinstance(error, RuntimeError):
        trial.name_cause(error, {KeyError: "bare_key_error", "'NoneType' object has no": "no_default"})
        trial.mistake("wrong_error")
    if variable not in str(error):
        trial.mistake("name_not_given")


DIFFERENCE_MISTAKES = {
    "not_a_list": "Return a list of the codes themselves. `sorted` makes one from a set or a column.",
    "not_sorted": "These are the right codes, but they are not sorted.",
    "by_position": "Your function compares the tables row by row, but their rows are in different orders. Match "
    "them with `merge`.",
    "nulls_differ": "A row that is null in both tables was reported. To `!=`, a missing value differs even from "
    "another one. A `merge` on every column counts them as equal.",
    "null_as_zero": "A null became 0, and your function missed the change. Compare the values as they are.",
    "repeated": "A changed row was reported twice, once from each side. Report its code once.",
    "one_side": "Your function misses every code that is in only one of the tables. An outer merge keeps them.",
    "finds_nothing": "Your function returns an empty list, whatever differs. Does its merge keep the rows that have no "
    "match? Without `how=`, it keeps only those that are in both tables.",
    "new_missed": "Your function misses a code that is only in `new`. Look at the unmatched rows of both tables.",
    "gone_missed": "Your function misses a code that is only in `old`. Look at the unmatched rows of both tables.",
    "codes_only": "You found the codes that came and went, but not the rows whose values changed. Compare every "
    "column, and not only `code`.",
    "some_columns": "A change in a column that the lesson's table lacks was missed. Compare all the columns, whatever "
    "they are called.",
}


@exercise(
    hints=[
        "Start from the lesson's outer merge, and look at the merged table itself. What does `_merge` hold for a row "
        "that changed, and how many times is its code there?",
        'Keep the rows where `merged["_merge"] != "both"`, and take their `code` column. `set` drops the repeats, and '
        "`sorted` makes a sorted list.",
    ],
    mistakes=DIFFERENCE_MISTAKES,
)
def differing_codes(trial: Trial, answer: Any) -> None:
    places = sorted(trial.random.sample(PLACES, 8), reverse=True)
    codes = [place[:3].upper() for place in places]
    # The key is not the first column, so the order of a merge's rows is not that of the codes.
    table = pd.DataFrame({"population": range(100, 900, 100), "code": codes, "name": places, "area": 5.0})
    pair, [first, second] = table.head(2), codes[:2]

    got = trial.call(answer, pair.copy(), pair.copy())
    if isinstance(got, set | pd.Series | pd.DataFrame):
        trial.mistake("not_a_list")
    trial.expect(got, [])
    trial.situation = "The tables held the same rows, in opposite orders. In the same order, your function was right."
    outcome = trial.attempt(answer, pair.copy(), pair[::-1].reset_index(drop=True))
    trial.require_no_error(outcome, {"identically-labeled": "by_position"})
    trial.expect(outcome.value, [], mistakes={"by_position": sorted(codes[:2])})
    trial.situation = ""

    everything = (table, table.assign(population=table["population"] + 1))
    got = trial.call(answer, *(one.copy() for one in everything))
    if isinstance(got, list) and got != sorted(codes) and sorted(map(str, got)) == sorted(codes):
        trial.mistake("not_sorted", f"Came back: {got}")

    def changed(old: dict[str, Any], new: dict[str, Any], *missed_by: str) -> Case:
        wrong: dict[str, list[str]] = {name: [] for name in ("codes_only", *missed_by)}
        return Case(pair.assign(**old), pair.assign(**new), gives=[first], mistakes=wrong | {"repeated": [first] * 2})

    unknown: dict[str, Any] = {"area": [None, 5.0]}
    rows = [
        Case(pair.assign(**unknown), pair.assign(**unknown), gives=[], mistakes={"nulls_differ": [first]}),
        Case(pair, pair.head(1), gives=[second], mistakes={"gone_missed": [], "one_side": []}),
        Case(pair.head(1), pair, gives=[second], mistakes={"new_missed": [], "one_side": []}),
        changed({}, {"population": [101, 200]}),
        changed({}, {"name": ["Newland", places[1]]}),
        changed({}, {"area": [6.0, 5.0]}, "some_columns"),
        changed({}, unknown, "some_columns"),
        changed(unknown, {"area": [0.0, 5.0]}, "some_columns", "null_as_zero"),
        Case(*everything, gives=sorted(codes), mistakes={"codes_only": [], "repeated": sorted(codes * 2)}),
    ]
    rows = [Case(*row.arguments, gives=row.gives, mistakes={**row.mistakes, "finds_nothing": []}) for row in rows]
    cases(rows, mistakes=DIFFERENCE_MISTAKES).check(trial, answer)


DRIFT_MISTAKES = {
    "first_record_only": "Your function reports only on the first record. Look at them all.",
    "last_record_only": "Your function reports only on the last record. Add to what the earlier records showed, and "
    "do not replace it.",
    "not_two_lists": "Return two lists, as `return missing, new`. `sorted` turns a set into a sorted list.",
    "not_sorted": "These are the right fields, but they are not sorted.",
    "repeated": "A field is listed once for each record. List it only once.",
    "one_collection": "Both lists hold the missing fields and the new ones. Keep them in two separate sets. Note that "
    "`a = b = set()` makes one set with two names.",
    "swapped": "The two lists are the wrong way round. Return the missing fields first, and the new ones second.",
    "null_as_missing": "A field that holds `None` was reported as missing. Ask whether the field is `in` the record, "
    "not what it holds.",
    "zero_as_missing": "A field that holds `None` or `0` was reported as missing. Ask whether the field is `in` the "
    "record, not whether its value is true.",
    "pooled_fields": "A field that only some records lack was not reported. It is missing if even one record lacks it.",
}


@exercise(
    hints=[
        "For one record, `set(expected) - set(record)` is what it lacks. What is the subtraction the other way round?",
        "Start with two empty sets, `set()`. For each record, add its two differences to them with `.update(...)`. "
        "After the loop, `sorted` turns each set into a sorted list.",
    ],
    mistakes=DRIFT_MISTAKES,
)
def drift(trial: Trial, answer: Any) -> None:
    fields = sorted(["area", "borders", "capital", "flag", "name", "region", "status"], reverse=True)
    kept, old = trial.random.sample(fields, 2)
    new, expected = f"{old}_v2", [kept, old]
    sound, renamed = {kept: 1, old: 1}, {kept: 1, new: 1}

    got = trial.call(answer, [dict(sound)], list(expected))
    if isinstance(got, dict | set) or (isinstance(got, tuple | list) and any(isinstance(one, set) for one in got)):
        trial.mistake("not_two_lists", f"Came back: {got}")
    capitals = [field.upper() for field in fields]
    all_changed = (sorted(fields), sorted(capitals))
    got = trial.call(answer, [dict.fromkeys(capitals, 1)], list(fields))
    is_pair = isinstance(got, tuple | list) and all(isinstance(one, list) for one in got)
    if is_pair and tuple(got) != all_changed and tuple(sorted(map(str, one)) for one in got) == all_changed:
        trial.mistake("not_sorted", f"Came back: {got}")

    def mixed_up(gives: tuple[list[str], list[str]]) -> dict[str, Any]:
        together = sorted(gives[0] + gives[1])
        return {"swapped": gives[::-1], "one_collection": (together, together)}

    def case(records: list[dict[str, Any]], gives: tuple[list[str], list[str]], **mistakes: Any) -> Case:
        return Case(records, expected, gives=gives, mistakes=mixed_up(gives) | mistakes)

    nothing: tuple[list[str], list[str]] = ([], [])
    found, only_new = ([old], [new]), (nothing[0], [new])
    table = [
        case([sound], nothing),
        case([sound | {old: None}], nothing, null_as_missing=([old], []), zero_as_missing=([old], [])),
        case([sound | {old: 0}], nothing, zero_as_missing=([old], [])),
        case([sound | {new: None}], only_new),
        case([sound | {kept: {"inner": 1}}], nothing),
        case([{kept: 1}], ([old], [])),
        case([renamed, renamed], found, repeated=([old] * 2, [new] * 2)),
        case([renamed, sound], found, last_record_only=nothing, pooled_fields=only_new),
        case([*[sound] * 6, renamed], found, first_record_only=nothing, pooled_fields=only_new),
        case(
            [sound, renamed, sound], found, first_record_only=nothing, last_record_only=nothing, pooled_fields=only_new
        ),
        Case([dict.fromkeys(capitals, 1)], fields, gives=all_changed, mistakes=mixed_up(all_changed)),
    ]
    cases(table, mistakes=DRIFT_MISTAKES).check(trial, answer)


@exercise(
    hints=[
        "There are three steps, in this order: sort the records into two lists, decide whether to go on, and load.",
        "In a loop, `try` to append `Country.model_validate(record).model_dump()` to one list. On `ValidationError`, "
        "append the record to the other. After the loop, compare that list's length with `most_bad`.",
    ],
    mistakes={
        "stops_at_first": "A `ValidationError` came out of your function, so one bad record ended the run. Catch it "
        "for each record, and go on with the good ones.",
        "good_refused": "Every record was good, but your function stopped. Give `Country` each record as it arrived, "
        "and stop only when more than `most_bad` are refused.",
        "stops_too_soon": "Exactly `most_bad` records were bad, and your function stopped. Stop only for more.",
        "not_validated": "A bad record was sent to the table. Load only what `Country` accepts.",
        "not_dumped": "`upsert_countries` takes a list of dictionaries. `.model_dump()` makes one from a `Country`.",
        "nothing_loaded": "The table has not changed. The good records should be upserted.",
        "returns_good": "You returned the good rows. Return the records that were refused.",
        "returns_count": "You returned the number of refused records. Return the records themselves, in a list.",
        "never_stops": "More than `most_bad` records were bad, and your function raised nothing. Compare the number "
        "refused with `most_bad`, and `raise` if it is larger.",
        "wrong_error": "Your function raised another kind of error. It should be a `RuntimeError`.",
        "loads_first": "Your function raised the error, but it had already changed the table. Load last of all.",
    },
)
def refresh_within(trial: Trial, answer: Any) -> None:
    trial.sql("CREATE TABLE countries (code text PRIMARY KEY, name text NOT NULL, population bigint)")
    renamed, misspelt, nameless = {"inhabitants": 500}, {"population": "many"}, {"population": 7, "names": {}}
    # How many are allowed, the faults of the bad records, and how many are good.
    runs: list[tuple[int, list[Any], int]] = [
        (5, [], 8),
        (5, [renamed], 3),
        (5, [misspelt, nameless], 3),
        (3, [renamed] * 3, 3),
        (0, [], 3),
        (2, [renamed] * 2, 0),
        (1, [renamed] * 2, 3),
        (0, [misspelt], 3),
        (6, [renamed] * 7, 3),
    ]
    for most_bad, faults, good in runs:
        # The bad records come after a good one, and the last good one has an honest null.
        sound: list[Any] = [{"population": trial.random.randint(1000, 9000) if n else None} for n in range(good)][::-1]
        values = [*sound[:1], *faults, *sound[1:]]
        *places, absent = trial.random.sample(PLACES, len(values) + 1)
        records = [
            {"codes": {"alpha_3": name[:3].upper()}, "names": {"common": name}} | value
            for name, value in zip(places, values, strict=True)
        ]
        refused = [copy.deepcopy(record) for record, value in zip(records, values, strict=True) if value in faults]
        # The table lacks the first record's country, and has one that no record is about.
        before = {name: (name[:3].upper(), name, 1) for name in [*places[1:], absent]}
        loaded = {
            name: (name[:3].upper(), name, value["population"])
            for name, value in zip(places, values, strict=True)
            if value not in faults
        }
        fill(trial, "countries", list(before.values()))
        trial.situation = f"The model should refuse {len(faults)} of the records. Every population in the table was 1."

        outcome = trial.attempt(answer, trial.engine, records, most_bad)
        table = rows_of(trial, "TABLE countries")
        if len(faults) > most_bad:
            if outcome.error is None:
                trial.mistake("never_stops")
            if not isinstance(outcome.error, RuntimeError):
                trial.mistake("stops_at_first" if isinstance(outcome.error, ValidationError) else "wrong_error")
            if set(table) != set(before.values()):
                trial.mistake("loads_first")
            continue
        causes: dict[Any, str] = {ArgumentError: "not_dumped", DataError: "not_validated"}
        if len(faults) == most_bad:
            causes[RuntimeError] = "stops_too_soon"
        elif not faults:
            causes |= {RuntimeError: "good_refused", ValidationError: "good_refused"}
        trial.require_no_error(outcome, {ValidationError: "stops_at_first"} | causes)
        emptied = {name: (name[:3].upper(), name, None) for name in places}
        wrong = {"nothing_loaded": list(before.values()), "not_validated": list((before | emptied | loaded).values())}
        summary = "The table should have the good records' new values, and keep its other rows."
        trial.expect(table, list((before | loaded).values()), summary, ordered=False, mistakes=wrong)
        rows = [dict(zip(["code", "name", "population"], row, strict=True)) for row in loaded.values()]
        returned = {"returns_good": rows, "returns_count": len(refused)}
        trial.expect(outcome.value, refused, "Return a list of the refused records.", ordered=False, mistakes=returned)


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
        "`taken_at` is long enough for every row: ask with `received_after` alone.",
        "same_second_lost": "A row received in the same second as your watermark was lost, because `received_after` "
        "means strictly after. Start a little earlier.",
        "inserted_twice": "A row that the table already had was inserted again. Runs must overlap a little, so skip "
        "such rows with `ON CONFLICT`, as `insert_new` does.",
        "asks_too_much": "The table is right, but your job asked again for rows that it received long ago. "
        "`received_after` should be at most a minute before the table's largest `received_at`.",
        "null_watermark": "The table was empty, so `max` gave null, which is `None` in Python. Use `coalesce(..., 0)`.",
    },
)
def load_arrivals(trial: Trial, answer: Any) -> None:
    trial.sql("CREATE TABLE positions (taken_at bigint PRIMARY KEY, received_at bigint, latitude real, longitude real)")
    start = trial.api.clock.now + trial.random.randrange(DAY)
    trial.api.clock.advance(3 * DAY)
    held: list[dict[str, Any]] = []
    mount_archive(trial.api, held)
    newest = start + 9 * HOUR
    runs = [
        ("The table and the archive were both empty.", []),
        ("The table was empty.", [position(start + n * HOUR, start + n * HOUR + 2) for n in range(7)]),
        ("One new row had arrived, taken 30 days before.", [position(start - 30 * DAY, newest)]),
        ("One more row had arrived in that same second.", [position(start + HOUR // 2, newest)]),
        ("Nothing new had arrived.", []),
    ]
    for number, (situation, arrived) in enumerate(runs, start=1):
        trial.situation = f"Run {number}. {situation}"
        watermark = max((one["received_at"] for one in held), default=None)
        held += arrived
        outcome = trial.attempt(answer, trial.engine, trial.api.url("/archive"))
        if watermark is None and not trial.requests and "for -: 'NoneType'" in str(outcome.error):
            trial.mistake("null_watermark")
        # By its words, because pandas wraps the database's error in one of its own.
        trial.require_no_error(outcome, {"duplicate key": "inserted_twice"})
        if not trial.requests:
            trial.fail("Your function did not ask the archive that it was given. Use its `url` argument.")
        table = trial.sql("SELECT * FROM positions ORDER BY taken_at").to_dict("records")
        expected = sorted(held, key=lambda one: one["taken_at"])
        # Both mistakes lose the new row. What the job asked for tells them apart.
        asked_from = min(int(request.params.get("received_after", 0)) for request in trial.requests)
        by_time_taken = any("taken_after" in request.params for request in trial.requests)
        starts_too_late = watermark == newest and asked_from >= newest
        mistake = "late_row_lost" if by_time_taken else "same_second_lost" if starts_too_late else None
        wrong = {mistake: [one for one in expected if one not in arrived]} if mistake and number > 2 else {}
        trial.expect(table, expected, "The table does not hold what the archive does.", mistakes=wrong)
        # Judged once the late row is in, so that a job which would lose it is told that first.
        if watermark == newest and asked_from < newest - MINUTE - 1:
            trial.mistake("asks_too_much")
