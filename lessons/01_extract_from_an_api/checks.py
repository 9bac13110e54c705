"""Checks and hints for lesson 01, Extract from an API."""

from typing import Annotated, Any

import requests
from pydantic import StringConstraints

from _support.made_up import COUNTRIES, PLACES, require_request, serve_universities, university
from etl_workbook.checks import Causes, LessonParameters, Trial, exercise, show, unused_arguments
from etl_workbook.practice_api import Response

# The same silence must be too long for one call and short enough for another, so no fixed time-out passes both.
SILENCE, TOO_SHORT, ENOUGH = 0.7, 0.1, 5
NO_TIMEOUT = (
    "Your function waited for longer than the `seconds` that it was given. `requests` has no limit of its own: "
    "pass that argument on, as the request's `timeout`."
)
GAVE_UP_EARLY = "Your function gave up too soon. Its time-out should be the `seconds` that it is given."
NO_JSON = "Your function used the response itself as if it were the records. `response.json()` gives those."
RESPONSE_AS_RECORDS: Causes = dict.fromkeys(["'Response' object is not subscriptable", "byte indices"], "no_json")


class Parameters(LessonParameters):
    services = ["universities"]

    country: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def stay_silent(trial: Trial, times: int = 1) -> None:
    trial.situation = f"The server was set to stay silent for {SILENCE} seconds, and then to answer."
    trial.api.heal()
    trial.api.fail("hang", times=times, seconds=SILENCE)


def always(trial: Trial, status: int, body: str) -> str:
    """The URL of a server that gives this answer to everything."""
    trial.situation = f"The server was set to answer with status {status}, and the body {body}"
    trial.api.mount(path := f"/answer-{len(trial.api.log)}", lambda request: Response(body.encode(), status))
    return trial.api.url(path)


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
        "last_record_only": "Only the last record is in the result. Make the list once, before the loop, and append "
        "to it inside the loop.",
        "single_characters": "Each link was split into its characters. `+=` and `extend` add every item of what they "
        "are given, and the items of text are characters. Use `append`.",
        "last_page": "Those are the last pages. The first item of a list is `[0]`.",
        "domains": "Those are the domains. The links are in `web_pages`.",
    },
)
def first_pages(trial: Trial, answer: Any) -> None:
    if unused_arguments(answer):
        trial.fail("Work on the list that your function is given, and not on the notebook's `universities`.")
    for places in (trial.random.sample(PLACES, 3), trial.random.sample(PLACES, 6) * 2):
        records = [university(f"{place} College", "Peru", 1 + n % 3) for n, place in enumerate(places)]
        pages = [list(record["web_pages"]) for record in records]
        expected, domains = [own[0] for own in pages], [record["domains"][0] for record in records]
        got = trial.call(answer, records)
        wrong = {
            "whole_lists": pages,
            "returns_in_loop": expected[0] if isinstance(got, str) else expected[:1],
            "last_record_only": expected[-1] if isinstance(got, str) else expected[-1:],
            "every_page": sum(pages, []),
            "last_page": [own[-1] for own in pages],
            "single_characters": list("".join(expected)),
            "domains": domains,
        }
        trial.expect(got, expected, mistakes=wrong)
        if [record.get("web_pages") for record in records] != pages:
            trial.fail(
                "The result is right, but your function changed the records. Read from them, and remove nothing."
            )
    trial.expect(trial.call(answer, []), [], "A call with no records should give an empty list.")


@exercise(
    hints=[
        "The `params` dictionary can hold more than one entry. Each becomes one query parameter.",
        'Send `params={"country": country, "name": name}`. Then `.json()` gives the records, and you need the '
        '`"name"` of each.',
    ],
    mistakes={
        "glued_url": "The server received only the part of a value before its `&`. That happens when a value is "
        "glued into the URL. Hand it to `params=`, which makes such characters safe.",
        "no_conditions": "The request had no query parameters at all. Hand the two conditions to `params=`.",
        "encoded_twice": "The server received a code such as `%26` in place of the character. `params=` makes such "
        "characters safe by itself, so give it the text unchanged.",
        "one_condition": "The server got only one of the two conditions. `params` needs both `country` and `name`, "
        "spelt just so.",
        "first_only": "Only the first match came back. Return the names of all of them, after the loop.",
        "no_json": NO_JSON,
        "namesakes_lost": "Two universities share a name, and only one of them is in your result. Keep both.",
        "whole_records": "You found the right universities, but returned their whole records. Return only their names.",
    },
)
def search(trial: Trial, answer: Any) -> None:
    plain, elsewhere = trial.random.sample(COUNTRIES, 2)
    first, second, third = trial.random.sample(PLACES, 3)
    kinds = ["College", "Institute", "Academy", "School", "University", "Seminary", "College"]
    for country, name in ((plain, f"{first} & {second}"), ("Trinidad & Tobago", f"{first} C++ #1")):
        wanted = [university(f"{name} {kind}", country) for kind in kinds]
        others = [university(f"{first} & {third} College", country), university(f"{name} University", elsewhere)]
        url, names = serve_universities(trial, others + wanted), [record["name"] for record in wanted]
        got = trial.call(answer, url, country, name, if_raises=RESPONSE_AS_RECORDS)
        require_request(trial)
        trial.expect(len(trial.requests), 1, "Your function should send one request.")
        sent, meant = trial.requests[0].params, {"country": country, "name": name}
        if any("&" in value and sent.get(key) == value.partition("&")[0] for key, value in meant.items()):
            trial.mistake("glued_url")
        if not sent:
            trial.mistake("no_conditions")
        if any("%26" in value for value in sent.values()):
            trial.mistake("encoded_twice")
        if ("name" in sent) != ("country" in sent):
            trial.mistake("one_condition")
        received = {key: sent.get(key, "").lower() for key in meant}
        if received != {key: value.lower() for key, value in meant.items()}:
            trial.fail("The server did not receive the `country` and `name` that your function was given.")
        wrong = {
            "whole_records": wanted,
            "first_only": names[0] if isinstance(got, str) else names[:1],
            "namesakes_lost": names[:-1],
        }
        trial.expect(got, names, ordered=False, mistakes=wrong)
    trial.situation = "No university matches."
    trial.expect(trial.call(answer, url, plain, "Zebra"), [])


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
        "such university exists. Look at the status first, and do not catch the `HTTPError`.",
        "whole_record": "You found the right university. Return only its name, as text.",
        "no_json": NO_JSON,
        "not_none": "Nothing matched, so the result should be `None` itself, with no quotes, and not text or a list.",
        "other_error": "Your function raised an error, but not `requests.HTTPError`. `raise_for_status()` raises that "
        "kind. Call it before any other test of the answer.",
    },
)
def owner_of(trial: Trial, answer: Any) -> None:
    records = [university(f"{place} University", "Peru", 2) for place in trial.random.sample(PLACES, 7)]
    records[0]["domains"].append(f"old.{records[-1]['domains'][1]}")
    url = serve_universities(trial, records)
    for record, place in ((records[1], 0), (records[-1], 1)):
        outcome = trial.attempt(answer, url, record["domains"][place])
        trial.require_no_error(outcome, RESPONSE_AS_RECORDS)
        require_request(trial)
        got, summary = outcome.value, "The result is not the expected one."
        if not any("domain" in request.params for request in trial.requests):
            summary += " The server was sent no `domain` parameter."
        near = got if got in ([record], [record["name"]]) else record
        trial.expect(got, record["name"], summary, mistakes={"whole_record": near})

    trial.situation = "No university has this domain."
    got = trial.call(answer, url, "nowhere.edu", if_raises={IndexError: "no_match_crashes"})
    trial.expect(got, None, mistakes={"not_none": got if got in ([], "", "None") else []})

    apology = '{"status": "error", "message": "Sorry"}'
    for status, body in ((503, apology), (404, apology), (500, apology), (400, apology), (429, apology), (502, "[]")):
        outcome = trial.attempt(answer, always(trial, status, body), records[1]["domains"][0])
        if isinstance(outcome.error, requests.HTTPError):
            continue
        if outcome.error is None and outcome.value is None:
            trial.mistake("error_becomes_none")
        if outcome.error is None:
            trial.fail("Your function should raise `requests.HTTPError` here.", f"Came back: {show(outcome.value)}")
        if isinstance(outcome.error, KeyError) or "string indices" in str(outcome.error):
            trial.mistake("status_ignored")
        if isinstance(outcome.error, NameError | TypeError | AttributeError):
            trial.require_no_error(outcome)
        trial.mistake("other_error")


@exercise(
    hints=[
        "Three of the four words each match one exception in the family tree above. Which two lines can raise them?",
        "Put `requests.get(url, timeout=seconds)` and `raise_for_status()` in one `try`. Follow it with three "
        '`except` branches that each return a word, and return `"ok"` at the end.',
    ],
    mistakes={
        "no_timeout": NO_TIMEOUT,
        "gave_up_early": GAVE_UP_EARLY,
        "status_ignored": 'An error status was reported as "ok". Your test must cover every status from 400 to '
        "599, and `requests.get` raises nothing for them. `raise_for_status()`, with its brackets, covers them all.",
        "only_200": 'Only a 4xx or 5xx status is an "error". 200 is not the only good one.',
        "other_word": "One kind of failure got the word for another. There are three things to check. Does each kind "
        "have an `except` of its own, with the right word? Is `requests.` written before each kind? (Python has a "
        "different `ConnectionError` and `TimeoutError` of its own.) Does a parent such as `RequestException` come "
        "last?",
        "not_caught": "The exception below got out of your function. It needs a `try` around the line that raises it, "
        "and an `except` for its kind. Write `requests.` before the kind: Python has a different `ConnectionError` "
        "and `TimeoutError` of its own.",
    },
)
def diagnose(trial: Trial, answer: Any) -> None:
    url = serve_universities(trial, [university("Avon College", "Peru")])
    escapes: Causes = {requests.HTTPError: "not_caught", requests.Timeout: "not_caught"}
    trial.situation = "The server was healthy."
    got = trial.call(answer, url, ENOUGH)
    require_request(trial)
    trial.expect(got, "ok")
    trial.expect([sent.params for sent in trial.requests], [{}], "Send one request, with no query parameters.")
    trial.expect(trial.call(answer, always(trial, 200, "<p>Hello</p>"), ENOUGH), "ok")
    trial.expect(trial.call(answer, always(trial, 202, "[]"), ENOUGH), "ok", mistakes={"only_200": "error"})

    stay_silent(trial)
    trial.expect(trial.call(answer, url, ENOUGH), "ok", mistakes={"gave_up_early": "slow"})
    stay_silent(trial)
    when_silent = trial.attempt(answer, url, TOO_SHORT).value
    for status in (503, 404, 500, 400, trial.random.choice([401, 403, 429, 502])):
        got = trial.call(answer, always(trial, status, "[]"), ENOUGH, if_raises=escapes)
        wrong = {"status_ignored": "ok"} | ({"other_word": got} if got and got == when_silent != "ok" else {})
        trial.expect(got, "error", mistakes=wrong)

    if when_silent != "slow":
        stay_silent(trial)  # again, because feedback shows the latest call
        got = trial.call(answer, url, TOO_SHORT, if_raises=escapes)
        trial.expect(got, "slow", mistakes={"no_timeout": "ok", "other_word": "error"})

    trial.situation = "The server had been shut down."
    trial.api.close()
    got = trial.call(answer, url, ENOUGH, if_raises={requests.ConnectionError: "not_caught"})
    trial.expect(got, "unreachable", mistakes={"other_word": "slow" if got == "slow" else "error"})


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
        "fault_escapes": "One country's failure ended the whole survey. Every line that can raise it belongs inside "
        "the `try`, `.json()` too, and the `except` must cover the whole `requests` family.",
        "value_error_escapes": "A `ValueError` ended the whole survey. It is not in the `requests` family, so your "
        "`except` must name it too.",
        "all_failed": "Every country failed, although the server was healthy. Check your test of the answer. And if "
        "you have a broad `except`, it may hide a mistake in your own code: catch only the failures that you expect.",
        "returns_in_loop": "Only the first country was counted. `return` belongs after the loop, not inside it.",
        "same_question": "The requests do not ask for different countries. In `params`, give `country` the value of "
        "your loop's own variable.",
        "swapped": "The two results are in the wrong order: `counts` comes first.",
        "failure_forgotten": "The country that failed is in neither result. Add it to `failed`.",
        "previous_answer": "The country that failed was also given the count of the one before it. After a failure, "
        "the rest of the loop must not run for that country.",
        "status_ignored": "An error status was counted as an answer, because its body was a list. Look at "
        "the status too.",
        "asks_again": "Your function sent more requests than there are countries. Send one for each, even if it fails.",
        "no_timeout": NO_TIMEOUT,
        "gave_up_early": GAVE_UP_EARLY,
    },
)
def survey(trial: Trial, answer: Any) -> None:
    countries = [*trial.random.sample(COUNTRIES, 6), "Trinidad & Tobago"]
    counts = dict(zip(countries, [*trial.random.sample(range(3, 12), 3), 0, 1, 2, 12], strict=True))
    records = [university(f"{PLACES[n]} {name} College", name) for name in countries for n in range(counts[name])]
    url, first, victim, empty = serve_universities(trial, records), countries[0], countries[1], countries[3]
    escapes: Causes = {requests.RequestException: "fault_escapes", ValueError: "value_error_escapes"}

    trial.situation = f"The server was healthy. It lists no university in {empty}."
    got = trial.call(answer, url, list(countries), ENOUGH)
    if got != ({}, countries):
        require_request(trial)
    wrong: dict[str, Any] = {
        "all_failed": ({}, countries),
        "none_as_failure": (without(counts, empty), [empty]),
        "returns_in_loop": ({first: counts[first]}, []),
        "swapped": ([], counts),
    }
    asked = [request.params.get("country") for request in trial.requests]
    if len(asked) == len(countries) and len(set(asked)) == 1:
        trial.mistake("same_question")
    trial.expect(got, (counts, []), mistakes=wrong)
    trial.expect(asked, countries, "Your function should send one request for each country, in order.")

    good = without(counts, victim)
    faults: dict[str | int, str] = {
        503: "status 503",
        "html": "a web page, under status 200",
        "error_object": "an error message in JSON, under status 200",
    }
    for fault, description in faults.items():
        trial.situation = f"The server was set to answer the request for {victim} with {description}."
        trial.api.fail(fault, after=1)
        got = trial.call(answer, url, list(countries), ENOUGH, if_raises=escapes)
        if len(trial.requests) > len(countries):
            trial.mistake("asks_again")
        listed = [] if isinstance(got, tuple) and got[1:] == ([],) else [victim]
        wrong = {
            "error_counted": (good | {victim: 2}, listed),
            "failure_as_zero": (good | {victim: 0}, listed),
            "previous_answer": (good | {victim: counts[first]}, [victim]),
            "failure_forgotten": (good, []),
            "stops_early": ({first: counts[first]}, listed),
        }
        trial.expect(got, (good, [victim]), mistakes=wrong)

    two = sorted([first, victim], reverse=True)
    both, neither = ({name: counts[name] for name in two}, list[str]()), (dict[str, int](), two)
    stay_silent(trial, times=2)
    got = trial.call(answer, url, list(two), TOO_SHORT, if_raises=escapes)
    trial.expect(got, neither, mistakes={"no_timeout": both, "stops_early": ({}, two[:1])})
    stay_silent(trial)
    got = trial.call(answer, url, list(two), ENOUGH)
    trial.expect(got, both, mistakes={"gave_up_early": ({two[1]: counts[two[1]]}, two[:1])})

    for status in (503, 404):
        got = trial.call(answer, always(trial, status, "[]"), list(two), ENOUGH, if_raises=escapes)
        trial.expect(got, neither, mistakes={"status_ignored": (dict.fromkeys(two, 0), [])})
    got = trial.call(answer, always(trial, 200, '"Back soon"'), list(two), ENOUGH, if_raises=escapes)
    trial.expect(got, neither, "Any body that is not a JSON list is a failure.")

    trial.situation = "The server had been shut down."
    trial.api.close()
    got = trial.call(answer, url, list(countries), ENOUGH, if_raises=escapes)
    trial.expect(got, ({}, countries), mistakes={"stops_early": ({}, [first])})


def without(counts: dict[str, int], country: str) -> dict[str, int]:
    return {name: count for name, count in counts.items() if name != country}
