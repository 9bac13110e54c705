"""Checks and hints for lesson 01, Extract from an API."""

from typing import Annotated, Any

import requests
from pydantic import StringConstraints

from _support.made_up import COUNTRIES, PLACES, require_request, serve_universities, university
from etl_workbook.checks import LessonParameters, Trial, exercise
from etl_workbook.practice_api import Response

PATIENCE = 0.2  # seconds that an answer is told to wait for a silent server
SILENCE = 3  # seconds that the server then stays silent, before it answers after all
NO_TIMEOUT = (
    "Your function kept waiting for a silent server. `requests` has no limit of its own: "
    "pass the `seconds` argument on, as `timeout=seconds`."
)
GAVE_UP_EARLY = "Your function gave up too soon. Its time-out should be the `seconds` that it is given."


class Parameters(LessonParameters):
    services = ["universities"]

    country: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def hesitate(trial: Trial) -> None:
    trial.situation = "The server was set to answer after 0.7 seconds, well within the time allowed."
    trial.api.fail("hang", seconds=0.7)


@exercise(
    hints=[
        'Start with one record. `universities[0]["web_pages"]` is a list. How do you get the first item of a list?',
        "Make an empty list, loop over `records`, and append each record's first page. Return the list after the loop.",
    ],
    mistakes={
        "whole_lists": "Each item of your result is itself a list. `web_pages` holds a list even when there is only "
        "one page, so take its first item with `[0]`.",
        "returns_in_loop": "Only the first record was used. `return` ends the function at once, so it belongs after "
        "the loop, not inside it.",
        "every_page": "Your result has every page of every university. The office wants only the first of each.",
    },
)
def first_pages(trial: Trial, answer: Any) -> None:
    places = trial.random.sample(PLACES, 3)
    records = [university(f"{place} College", "Peru", pages) for place, pages in zip(places, (1, 3, 2), strict=True)]
    pages = [list(record["web_pages"]) for record in records]
    expected = [own[0] for own in pages]
    got = trial.call(answer, records)
    if got == expected[0]:
        trial.mistake("returns_in_loop")
    wrong = {"whole_lists": pages, "returns_in_loop": expected[:1], "every_page": sum(pages, [])}
    trial.expect(got, expected, mistakes=wrong)
    if [record["web_pages"] for record in records] != pages:
        trial.fail("The result is right, but your function changed the records. Read from them, and remove nothing.")


@exercise(
    hints=[
        "The `params` dictionary can hold more than one entry. Each becomes one query parameter.",
        'Send `params={"country": country, "name": name}`. Then `.json()` gives the records, and you need the '
        '`"name"` of each.',
    ],
    mistakes={
        "glued_url": "The server received only the part of the name before the `&`. That happens when a value is "
        "glued into the URL. Hand it to `params=`, which makes such characters safe.",
        "one_condition": "The server got only one of the two conditions. Put both `country` and `name` in `params`.",
        "whole_records": "You found the right universities, but returned their whole records. Return only their names.",
    },
)
def search(trial: Trial, answer: Any) -> None:
    country, elsewhere = trial.random.sample(COUNTRIES, 2)
    first, second, third = trial.random.sample(PLACES, 3)
    name = f"{first} & {second}"
    wanted = [university(f"{name} College", country), university(f"{name} Institute", country)]
    others = [university(f"{first} & {third} College", country), university(f"{name} University", elsewhere)]
    got = trial.call(answer, serve_universities(trial, others + wanted), country, name)
    require_request(trial)
    sent = trial.requests[-1].params
    if sent.get("name", "").strip() == first:
        trial.mistake("glued_url")
    if ("name" in sent) != ("country" in sent):
        trial.mistake("one_condition")
    trial.expect(got, [record["name"] for record in wanted], ordered=False, mistakes={"whole_records": wanted})


@exercise(
    hints=[
        "There are three cases. Deal with the error status first, straight after the request, as the lesson did.",
        "After `raise_for_status()`, the body is a list of one record or of none. Test for the empty list before you "
        "take item `[0]`.",
    ],
    mistakes={
        "status_ignored": "The server answered with an error status, and your function read the apology as if it were "
        "records. Call `response.raise_for_status()`, brackets included, before you use the body.",
        "no_match_crashes": "When nothing matches, the server answers 200 with an empty list, which has no item `[0]`. "
        "Test for that, and return `None`.",
        "error_becomes_none": "The server failed, and your function returned `None`, which tells the office that no "
        "such university exists. Let the `HTTPError` be raised.",
    },
)
def owner_of(trial: Trial, answer: Any) -> None:
    records = [university(f"{place} University", "Peru") for place in trial.random.sample(PLACES, 3)]
    url, domain = serve_universities(trial, records), records[1]["domains"][0]
    got = trial.call(answer, url, domain)
    require_request(trial)
    trial.expect(got, records[1]["name"])

    trial.situation = "No university has this domain."
    trial.expect(trial.call(answer, url, "nowhere.edu", if_raises={IndexError: "no_match_crashes"}), None)

    for status in (503, 404):
        trial.situation = f"The server was set to answer with status {status}."
        trial.api.fail(status, times=None)
        outcome = trial.attempt(answer, url, domain)
        trial.api.heal()
        if outcome.error is None and outcome.value is None:
            trial.mistake("error_becomes_none")
        if isinstance(outcome.error, KeyError | TypeError):
            trial.mistake("status_ignored")
        if not isinstance(outcome.error, requests.HTTPError):
            trial.fail("Your function should raise `requests.HTTPError` here.", f"Came back: {outcome.value!r}")


@exercise(
    hints=[
        "Three of the four words each match one exception in the family tree above. Which two lines can raise them?",
        "Put `requests.get(url, timeout=seconds)` and `raise_for_status()` in one `try`. Follow it with three "
        '`except` branches that each return a word, and return `"ok"` at the end.',
    ],
    mistakes={
        "no_timeout": NO_TIMEOUT,
        "status_ignored": 'An error status was reported as "ok". `requests.get` raises nothing for a 4xx or 5xx, so '
        "call `raise_for_status()` inside the `try`.",
        "parent_first": "Different failures got the same word. Python takes the first `except` that matches, and "
        "`RequestException` matches them all. Give each kind its own branch, and put any parent last.",
        "builtin_exception": "The exception got past your `except`. Python has a `ConnectionError` and a "
        "`TimeoutError` of its own, which are different ones: write `requests.ConnectionError` and `requests.Timeout`.",
    },
)
def diagnose(trial: Trial, answer: Any) -> None:
    url = serve_universities(trial, [university("Avon College", "Peru")])
    trial.situation = "The server was healthy."
    got = trial.call(answer, url, 5)
    require_request(trial)
    trial.expect(got, "ok")

    for status in (trial.random.choice([500, 502, 503]), trial.random.choice([400, 401, 404])):
        trial.situation = f"The server was set to answer with status {status}."
        trial.api.fail(status)
        got = trial.call(answer, url, 5)
        if got == "slow":
            trial.mistake("parent_first", "Expected:  'error'\nCame back: 'slow'")
        trial.expect(got, "error", mistakes={"status_ignored": "ok", "parent_first": "unreachable"})

    trial.situation = f"The server was set to stay silent for {SILENCE} seconds."
    trial.api.fail("hang", seconds=SILENCE)
    got = trial.call(answer, url, PATIENCE, if_raises={requests.Timeout: "builtin_exception"})
    trial.expect(got, "slow", mistakes={"no_timeout": "ok", "parent_first": "error"})

    hesitate(trial)
    trial.expect(trial.call(answer, url, 5), "ok", GAVE_UP_EARLY)

    trial.situation = "The server had been shut down."
    trial.api.close()
    got = trial.call(answer, url, 5, if_raises={requests.ConnectionError: "builtin_exception"})
    trial.expect(got, "unreachable", mistakes={"parent_first": "error"})


@exercise(
    hints=[
        "Begin with an empty dictionary, an empty list and a loop over `countries`. Get it right for a healthy server, "
        "then add the faults one at a time.",
        "Put the `try` inside the loop, so that the loop goes on after a failure. One `except "
        "requests.RequestException` covers the status, the silence, the missing server and the web page.",
        "One fault raises nothing: an error dictionary under 200. After the request has worked, count the body only if "
        "`isinstance(body, list)`. Otherwise append the country to `failed`.",
    ],
    mistakes={
        "error_counted": "An error message was counted as if it were universities. It is a dictionary, and `len` "
        "counts its keys. Count the body only when it is a list.",
        "failure_as_zero": 'A failed country was given a count of 0. "There are none" and "I could not find out" are '
        "different answers: leave it out of `counts`.",
        "none_as_failure": "A country with no universities was listed as failed. An empty list is a good answer, and "
        "its count is 0.",
        "stops_early": "The countries after the failure were never asked for. Put the `try` inside the loop, and do "
        "not `return` or `break` there.",
        "fault_escapes": "One country's failure ended the whole survey. Catch the parent, `requests.RequestException`, "
        "and keep `.json()` inside the `try`, because it can fail too.",
        "value_error_escapes": "Your own `ValueError` ended the whole survey. It is not in the `requests` family, so "
        "catch both: `except (requests.RequestException, ValueError):`.",
        "bug_hidden": "Every country failed, although the server was healthy. A broad `except` is probably hiding a "
        "mistake in your own code. Catch only `requests.RequestException`, and the real error will show.",
        "no_timeout": NO_TIMEOUT,
    },
)
def survey(trial: Trial, answer: Any) -> None:
    countries = trial.random.sample(COUNTRIES, 4)
    counts = dict(zip(countries, [*trial.random.sample(range(3, 12), 3), 0], strict=True))
    records = [university(f"{PLACES[n]} {name} College", name) for name in countries for n in range(counts[name])]
    url = serve_universities(trial, records)
    trial.situation = f"The server was healthy. It lists no university in {countries[3]}."
    got = trial.call(answer, url, list(countries), 5)
    if got == ({}, countries):
        trial.mistake("bug_hidden")
    require_request(trial)
    trial.expect(got, (counts, []), mistakes={"none_as_failure": (without(counts, countries[3]), countries[3:])})

    victim = countries[1]
    good = without(counts, victim)
    wrong = {
        "error_counted": (good | {victim: 2}, []),
        "failure_as_zero": (good | {victim: 0}, [victim]),
        "stops_early": ({countries[0]: counts[countries[0]]}, [victim]),
    }
    escapes: dict[type, str] = {requests.RequestException: "fault_escapes", ValueError: "value_error_escapes"}
    faults: dict[str | int, str] = {
        503: "status 503",
        "html": "a web page, under status 200",
        "error_object": "an error message in JSON, under status 200",
    }
    for fault, description in faults.items():
        trial.situation = f"The server was set to answer the request for {victim} with {description}."
        trial.api.fail(fault, after=1)
        trial.expect(trial.call(answer, url, list(countries), 5, if_raises=escapes), (good, [victim]), mistakes=wrong)

    trial.situation = f"The server was set to stay silent for {SILENCE} seconds."
    trial.api.fail("hang", seconds=SILENCE)
    got = trial.call(answer, url, [victim], PATIENCE, if_raises=escapes)
    trial.expect(got, ({}, [victim]), mistakes={"no_timeout": ({victim: counts[victim]}, [])})

    hesitate(trial)
    trial.expect(trial.call(answer, url, [victim], 5), ({victim: counts[victim]}, []), GAVE_UP_EARLY)

    trial.situation = "The server answered with status 503, and an empty list as its body."
    trial.api.mount("/broken", lambda request: Response(b"[]", 503))
    got = trial.call(answer, trial.api.url("/broken"), [victim], 5, if_raises=escapes)
    trial.expect(got, ({}, [victim]), "An error status was counted as an answer. Call `raise_for_status()`.")

    trial.situation = "The server had been shut down."
    trial.api.close()
    trial.expect(trial.call(answer, url, countries[:2], 5, if_raises=escapes), ({}, countries[:2]))


def without(counts: dict[str, int], country: str) -> dict[str, int]:
    return {name: count for name, count in counts.items() if name != country}
