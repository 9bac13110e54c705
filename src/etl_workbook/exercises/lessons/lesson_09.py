"""Checks and hints for lesson 09, When the source changes, and the archive of positions that it reads."""

import os
from typing import Annotated, Any
from unittest.mock import patch

from pydantic import Field
from sqlalchemy.exc import IntegrityError

from etl_workbook.exercises.exercise import exercise
from etl_workbook.exercises.parameters import LessonParameters
from etl_workbook.exercises.trial import Trial
from etl_workbook.practice_api import PracticeApi, Request, Response, json_response, orbit

MINUTE, HOUR, DAY = 60, 3600, 86_400
# The minutes after midnight in which the logger was cut off, and the minute at which their positions arrived.
OUTAGES = {range(95, 115): 125, range(205, 235): 250}
PLACES = ["Avon", "Birch", "Cedar", "Dale", "Elm", "Fern", "Glen", "Holly"]


class Parameters(LessonParameters):
    services = ["countries_v5"]

    lookback_minutes: Annotated[int, Field(ge=0, le=525_600)]

    def practice_api(self) -> PracticeApi:
        api = PracticeApi(schools=1000)
        arrivals = {minute: arrival for outage, arrival in OUTAGES.items() for minute in outage}
        midnight = api.clock.now
        night = [position(midnight + n * MINUTE, midnight + arrivals.get(n, n) * MINUTE) for n in range(360)]
        mount_archive(api, night)
        return api


def position(taken_at: int, received_at: int) -> dict[str, Any]:
    at = orbit.position(taken_at)
    place = {"latitude": round(at.latitude, 4), "longitude": round(at.longitude, 4)}
    return {"taken_at": taken_at, "received_at": received_at, **place}


def mount_archive(api: PracticeApi, positions: list[dict[str, Any]]) -> None:
    """Serve, at /archive, those of the positions that were received before the API's clock."""

    def archive(request: Request) -> Response:
        taken, received = (request.number(name, 0, least=-(10**18)) for name in ("taken_after", "received_after"))
        held = [one for one in positions if one["received_at"] < api.clock.now]
        wanted = [one for one in held if one["taken_at"] > taken and one["received_at"] > received]
        return json_response({"total": len(held), "positions": wanted})

    api.mount("/archive", archive)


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
            if isinstance(outcome.error, RuntimeError | KeyError):
                trial.mistake("name_in_quotes")
            if outcome.error:
                trial.fail("Your code raised an error.")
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
        'Look at `data["objects"][0]` again. Where are the two-letter code, the common name and the capitals?',
        '`record["capitals"]` is a list of dictionaries. Make a list of the `"name"` of each one.',
    ],
    mistakes={
        "capital_records": "`capital` should be a list of names. Yours is still version 5's list of dictionaries: take "
        'the `"name"` of each.',
        "first_capital": "Your function takes only the first capital. Some countries have several and some have none, "
        "so make a list of however many there are.",
        "three_letters": "`cca2` is the two-letter code, which version 5 calls `alpha_2`.",
        "official_name": '`name` should hold the common name and nothing else: `{"common": ...}`.',
    },
)
def as_v3(trial: Trial, answer: Any) -> None:
    for count in (3, 1, 0):
        name, *capitals = trial.random.sample(PLACES, count + 1)
        record: dict[str, Any] = {
            "names": {"common": f"{name}land", "official": f"Republic of {name}land"},
            "codes": {"alpha_2": name[:2].upper(), "alpha_3": name[:3].upper(), "ccn3": "900"},
            "capitals": [{"name": capital} for capital in capitals],
            "population": trial.random.randint(1000, 9000),
        }
        expected = {"cca2": name[:2].upper(), "name": {"common": f"{name}land"}, "capital": capitals}
        got = trial.call(answer, record, if_raises={IndexError: "first_capital"})
        if capitals and got == expected | {"capital": capitals[0]}:
            trial.mistake("first_capital")
        wrong = {
            "capital_records": expected | {"capital": record["capitals"]},
            "first_capital": expected | {"capital": capitals[:1]},
            "three_letters": expected | {"cca2": name[:3].upper()},
        }
        if isinstance(got, dict) and got in (
            expected | {"name": record["names"]},
            expected | {"name": {"common": record["names"]["official"]}},
        ):
            trial.mistake("official_name", f"Came back: {got}")
        trial.expect(got, expected, mistakes=wrong)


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
        "One record's delay, in seconds, is its `received_at` less its `taken_at`. Make a list of them all.",
        "Take the `max` of the delays, divide by 60, and give that to `math.ceil`. Deal with the empty list first.",
    ],
    mistakes={
        "in_seconds": "That is the delay in seconds. Divide it by 60.",
        "rounds_down": "A lookback that is rounded down is too short for the latest row. Round up, with `math.ceil`.",
        "average": "That is the average delay. Most rows are on time, so a lookback of that length would lose the very "
        "ones that it is for. Take the longest.",
        "empty_list": "An empty list has no `max`. Return 0 for it.",
    },
)
def lookback_for(trial: Trial, answer: Any) -> None:
    start = trial.api.clock.now
    for spare_seconds in (50, 0):
        minutes = trial.random.randint(20, 90)
        delays = [0, minutes * MINUTE - spare_seconds, 130, 0]
        positions = [position(start + n * HOUR, start + n * HOUR + delay) for n, delay in enumerate(delays)]
        wrong = {"in_seconds": delays[1], "rounds_down": minutes - 1, "average": -(-sum(delays) // (4 * MINUTE))}
        trial.expect(trial.call(answer, positions), minutes, mistakes=wrong)
    trial.expect(trial.call(answer, [], if_raises={ValueError: "empty_list", KeyError: "empty_list"}), 0)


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
        if outcome.error:
            # pandas wraps the database's error in one of its own.
            if any(isinstance(error, IntegrityError) for error in (outcome.error, outcome.error.__cause__)):
                trial.mistake("inserted_twice")
            if watermark is None and isinstance(outcome.error, TypeError) and "NoneType" in str(outcome.error):
                trial.mistake("null_watermark")
            trial.fail("Your code raised an error.")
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
