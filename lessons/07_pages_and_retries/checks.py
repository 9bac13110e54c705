"""Checks and hints for lesson 07, Pages and retries."""

import io
import json
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from random import Random
from typing import Annotated, Any, Self
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import requests
from pydantic import Field, model_validator
from requests.exceptions import ChunkedEncodingError

from _support.made_up import invent_schools, require_request, serve_universities, university
from etl_workbook.checks import Case, LessonParameters, Outcome, Trial, cases, exercise
from etl_workbook.practice_api import PracticeApi

FIRST_WAIT = 0.08  # not the lesson's 0.05, which its `session` has built in


class Parameters(LessonParameters):
    services = ["schools"]

    schools: Annotated[int, Field(ge=1000, le=50_000)]
    page_size: Annotated[int, Field(ge=10, le=2000)]

    @model_validator(mode="after")
    def _enough_pages(self) -> Self:
        if not 4 <= self.schools / self.page_size <= 25:
            raise ValueError("`schools` should be from 4 to 25 times `page_size`, so that a fault has pages to strike")
        return self

    def practice_api(self) -> PracticeApi:
        return PracticeApi(schools=self.schools)


def page_count_cases(random: Random) -> list[Case]:
    full, size = random.randint(3, 90), random.randint(20, 400)
    just_over, just_under = full * size + 1, (full + 1) * size - 1
    return [
        Case(21, 10, gives=3, mistakes={"rounded_down": 2, "rounded_to_nearest": 2, "fraction": 2.1}),
        Case(1, 10, gives=1, mistakes={"rounded_down": 0, "rounded_to_nearest": 0, "fraction": 0.1}),
        Case(30, 10, gives=3, mistakes={"always_one_more": 4}),
        Case(0, size, gives=0, mistakes={"always_one_more": 1, "page_for_nothing": 1}),
        Case(full, 1, gives=full, mistakes={"always_one_more": full + 1}),
        Case(
            just_under,
            size,
            gives=full + 1,
            mistakes={"rounded_down": full, "fraction": just_under / size, "adds_remainder": full + size - 1},
        ),
        Case(
            just_over,
            size,
            gives=full + 1,
            mistakes={"rounded_down": full, "rounded_to_nearest": full, "fraction": just_over / size},
        ),
    ]


page_count = cases(
    page_count_cases,
    hints=[
        "Work out 25 records at 10 a page by hand, then 30 at 10 a page. What does `//` give for each?",
        "Divide, and round up. `math.ceil` does that, after `import math`.",
    ],
    mistakes={
        "rounded_down": "The last, part-full page was left out, and its records with it. Round up.",
        "rounded_to_nearest": "You rounded to the nearest number, which loses a last page that is under half full.",
        "always_one_more": "When the last page is exactly full, there is no page after it. Add one only if some "
        "records are left over.",
        "adds_remainder": "Each record that is left over was counted as a page. Together they need just one.",
        "page_for_nothing": "No records need no pages, so this should be 0.",
        "fraction": "You cannot ask for part of a page. Round up to a whole number.",
    },
)


@exercise(
    hints=[
        "Follow the shape of `get_pages`. With a `size` of 100, the offsets are 0, 100, 200 and so on.",
        "The number to skip is the number that you hold: `len(records)`. Add each page with `records.extend(page)`, "
        "and return when a page is empty.",
    ],
    mistakes={
        "page_numbers": "This API does not know `page` or `perPage`, and ignores them. Send `offset` and `limit`.",
        "offset_counts_pages": "`offset` went up by one each time, so the pages overlap. It counts records, not pages.",
        "offset_stuck": "Every request had the same `offset`, or none, so the same page came again and again.",
        "first_skipped": "The first request skipped some records. `offset` starts at 0.",
        "one_page": "Your function sent one request, and returned the first page. Go on until a page is empty.",
        "list_of_pages": "You returned a list of pages. `append` adds a page as one item: use `extend`.",
        "last_page_lost": "The last, part-full page is missing. Keep a page's records before you decide to stop.",
        "status_ignored": "Your function should raise `requests.HTTPError` here. Call `raise_for_status()` for every "
        "page, and let its error be raised.",
        "stops_silently": "Your loop ended before the list did, and returned a part as if it were the whole. Go on "
        "until a page is empty, or raise `ValueError` when the loop reaches its limit.",
        "limit_too_low": "Your loop gave up before 100 pages. Raise its limit.",
    },
    seconds=30,  # for a thousand pages on a busy machine
)
def all_universities(trial: Trial, answer: Any) -> None:
    verdicts = []
    for size, pages, left_over in [
        (trial.random.randint(3, 4), 3, 2),
        (trial.random.randint(5, 6), 2, 0),
        (4, 1, 1),
        (3, 0, 0),
    ]:
        full = size * pages
        records = [university(f"College {n}", "Peru") for n in trial.random.sample(range(99), full + left_over)]
        url = serve_universities(trial, records)
        trial.situation = f"The server held {len(records)} records."
        trial.api.fail(400, after=40, times=None)  # ends a loop that would go on for ever
        outcome = trial.attempt(answer, url, size, skip_sleeps=True)
        trial.api.heal()
        sent = [request.params for request in trial.requests]
        offsets = [params.get("offset", "0") for params in sent]
        if sent and {"page", "perPage"} & set(sent[0]) and not {"offset", "limit"} <= set(sent[0]):
            trial.mistake("page_numbers")
        if isinstance(outcome.value, list) and outcome.value[:1] == [records[:size]]:
            trial.mistake("list_of_pages")  # first, since it also makes `len(records)` count pages
        if offsets[:3] in (["0", "1", "2"], ["1", "2", "3"]):
            trial.mistake("offset_counts_pages")
        if len(sent) > 40:
            if len(set(offsets)) == 1:
                trial.mistake("offset_stuck")
            trial.fail("Your loop was still asking after 40 requests. It should stop at an empty page.")
        trial.require_no_error(outcome)
        require_request(trial)
        if any(params.get("limit") != str(size) for params in sent):
            trial.fail("Each request should ask for `size` records, with `limit`.")
        wrong = {"first_skipped": records[int(offsets[0]) :]} if offsets[0].isdigit() else {}
        wrong |= {"one_page": records[:size]} if len(sent) == 1 else {}
        wrong |= {"last_page_lost": records[:full]} if str(full) in offsets else {}
        trial.expect(outcome.value, records, mistakes=wrong)
        verdicts.append(isinstance(outcome.value, list | tuple) and list(outcome.value) == records)

    url = serve_universities(trial, [university(f"College {n}", "Peru") for n in range(7)])
    for status, after in [(503, 1), (404, 0)]:
        trial.situation = f"The server was set to answer with status {status} from request {after + 1} on."
        trial.api.fail(status, after=after, times=20)  # not for ever, so that a loop which ignores it still ends
        verdicts.append(isinstance(trial.attempt(answer, url, 3, skip_sleeps=True).error, requests.HTTPError))
        if not verdicts[-1]:
            trial.mistake("status_ignored")
        trial.api.heal()
    if all(verdicts):  # it is the slowest step, so `verify --mutants` should not go on to it after a failure
        expect_long_list(trial, answer)


def without_server(answer: Any, records: list[dict[str, str]]) -> tuple[Callable[..., Any], Callable[[], int]]:
    """The answer, with `requests` handing it the pages of `records` from memory, and a count of those requests."""
    sent = []

    def request(_: requests.Session, method: str, url: str, params: Any = None, **__: Any) -> requests.Response:
        response = requests.Response()
        response.request = requests.PreparedRequest()
        response.request.prepare_url(url, params)
        response.url = str(response.request.url)
        query = dict(parse_qsl(urlsplit(response.url).query))
        offset = int(query.get("offset", 0))
        page = records[offset : offset + int(query.get("limit", 10))]
        response.status_code, response.raw = 200, io.BytesIO(json.dumps(page).encode())
        response.headers["Content-Type"] = "application/json"
        sent.append(query)
        return response

    def call(url: str, size: int) -> Any:
        with mock.patch.object(requests.Session, "request", request):
            return answer(url, size)

    return call, lambda: len(sent)


def expect_long_list(trial: Trial, answer: Any) -> None:
    """It is longer than the limits that people choose: 1,000 pages, or 10,000 records."""
    many = [{"name": str(n)} for n in range(10_025)]
    url = serve_universities(trial, many)
    call, requests_sent = trial.inside(without_server)(answer, many)  # a thousand real requests would take seconds
    trial.situation = f"The server held {len(many):,} records."
    outcome = trial.attempt(call, url, 10, skip_sleeps=True)
    pages = requests_sent() + len(trial.requests)
    if outcome.error and pages >= 100:
        return  # it reached its limit, and said so
    trial.require_no_error(outcome, {ValueError: "limit_too_low"})
    if not isinstance(outcome.value, list) or outcome.value != many:  # far quicker than `expect`
        trial.expect(outcome.value, many, mistakes={"stops_silently": many[: 10 * pages]})


def first_bad_page_cases(random: Random) -> list[Case]:
    ids = [f"S{number}" for number in random.sample(range(10, 100), 16)]

    def body(page: int, *places: int, total: int = 16, name: str = "SD 1") -> dict[str, Any]:
        records = [{"id": ids[place], "sekolah": name} for place in places or (2 * page - 2, 2 * page - 1)]
        return {"page": page, "total_data": total, "dataSekolah": records}

    def case(bodies: list[dict[str, Any]], bad: int | None, **mistakes: int | None) -> Case:
        everywhere = {"counts_from_zero": bad and bad - 1, "always_first": 1, "never_finds": None}
        return Case(bodies, gives=bad, mistakes=everywhere | mistakes)

    sound = [body(page) for page in range(1, 9)]
    one, two, three = sound[:3]
    return [
        case([one], None),
        case(sound, None),
        case([one, body(2, 2, 2), three], None, repeat_within_page=2),
        case([one, body(2, total=15)], 2, total_ignored=None),
        case([one, two, body(3, total=17), body(4, total=17)], 3, total_ignored=None, shrinking_only=None),
        case([one, two, two], 3, trusts_page_field=2, ids_ignored=None),
        case([one, body(2, 1, 2)], 2, whole_pages_only=None, ids_ignored=None),
        case([one, body(2, 2, 0)], 2, whole_pages_only=None, ids_ignored=None),
        case([one, body(2, 0, 1, name="SD 2")], 2, ids_ignored=None, whole_records=None),
        case([one, two, one], 3, trusts_page_field=1, ids_ignored=None, neighbour_only=None),
        case([*sound[:7], two], 8, trusts_page_field=2, ids_ignored=None, neighbour_only=None),
        case([one, body(2, total=15), body(3, 2, 3)], 2, total_ignored=3, ids_first=3),
        case([one, one, body(3, total=15)], 2, trusts_page_field=1, ids_ignored=3, totals_first=3),
    ]


first_bad_page = cases(
    first_bad_page_cases,
    hints=[
        "Keep a set of the ids seen so far, starting from `seen = set()`. Make it before the loop.",
        "For each body, test its total and whether any of its ids is `in seen`. Only then add its ids, with "
        "`seen.update(...)`. Return `None` after the loop.",
    ],
    mistakes={
        "counts_from_zero": "Your answer is one too small. Count the bodies from 1.",
        "always_first": "Your function returns 1, whatever it is given. Does it add a body's ids to those that it has "
        "seen before it tests them?",
        "never_finds": "Your function returns `None`, whatever it is given. Does it return the position that it finds, "
        "and return `None` only after the loop?",
        "trusts_page_field": "You returned the body's own `page`, and a repeated page carries the number of the "
        "original. Return its position in the list.",
        "neighbour_only": "This body repeats one from further back. Keep the ids of all the earlier bodies, and not "
        "only those of the one before.",
        "whole_pages_only": "Only one record of this body had been seen before, and that is enough.",
        "whole_records": "A record came again with the same `id` and another name. Compare the ids alone.",
        "repeat_within_page": "An `id` is twice in one body, but in no earlier body. Test all of a body's ids before "
        "you add any of them.",
        "ids_ignored": "Your function finds a changed total, but never a repeated `id`.",
        "total_ignored": "Your function finds a repeated `id`, but never a changed `total_data`.",
        "shrinking_only": "A total that grows is a change too. Compare the totals with `!=`.",
        "ids_first": "Two bodies are bad, and you returned the later one. Test total and ids together.",
        "totals_first": "Two bodies are bad, and you returned the later one. Test ids and total together.",
    },
)


def next_wait_cases(random: Random) -> list[Case]:
    def backs_off(status: int, header: str | None, attempt: int, wait: int, **mistakes: Any) -> Case:
        wrong = {"starts_at_two": min(2 * wait, 60), "not_doubled": attempt, "caret": 2 ^ (attempt - 1)} | mistakes
        wrong |= {} if header else {"absent_as_zero": 0}
        wrong |= {"date_crashes": ValueError, "gives_up_at_date": None} if header else {"no_header": Exception}
        return Case(status, {"Retry-After": header} if header else {}, attempt, gives=wait, mistakes=wrong)

    def obeys(status: int, asked: int, wait: int | None, **mistakes: Any) -> Case:
        wrong = {"header_ignored": 8, "header_as_text": wait if wait is None else str(wait), "text_compared": TypeError}
        return Case(status, {"Retry-After": str(asked)}, 4, gives=wait, mistakes=wrong | mistakes)

    statuses, date = random.sample([429, 500, 502, 503, 504], 5), "Sun, 15 Feb 2026 09:30:00 GMT"
    short, long, too_long = random.randint(2, 7), random.randint(9, 59), random.randint(100, 599)
    return [
        *[
            backs_off(status, None, n + 1, wait)
            for n, (status, wait) in enumerate(zip(statuses, [1, 2, 4, 8, 16], strict=True))
        ],
        backs_off(503, None, 6, 32),
        backs_off(503, None, 7, 60, no_ceiling=64, gives_up_backing_off=None),
        backs_off(503, date, 3, 4),
        backs_off(429, "1.5", 2, 2),
        backs_off(503, "soon", 1, 1),
        backs_off(429, date, 9, 60, no_ceiling=256, gives_up_backing_off=None),
        *[Case(status, {}, 1, gives=None, mistakes={"retries_everything": 1}) for status in (400, 401, 404)],
        *[
            Case(status, {}, 1, gives=None, mistakes={"retries_everything": 1, "retries_any_5xx": 1})
            for status in (501, 505)
        ],
        Case(403, {"Retry-After": "5"}, 1, gives=None, mistakes={"retries_everything": 5, "header_before_status": 5}),
        obeys(503, short, short, longer_of_two=8, only_for_429=8),
        obeys(429, 0, 0, longer_of_two=8, zero_as_absent=8),
        obeys(429, long, long),
        obeys(429, 60, 60, gives_up_at_sixty=None),
        *[obeys(429, asked, None, comes_back_early=60, waits_too_long=asked) for asked in (61, too_long)],
    ]


next_wait = cases(
    next_wait_cases,
    hints=[
        "Take the three rules in order, each with its own `return`.",
        '`headers.get("Retry-After", "")` is always a string, so you can ask it `.isdigit()` before you call `int`.',
        "The back-off is `2 ** (attempt - 1)`, and `min` keeps it to 60.",
    ],
    mistakes={
        "retries_everything": "This status will be the same next time. Return `None` unless it is in `WORTH_RETRYING`.",
        "retries_any_5xx": "Not every status from 500 up is worth retrying. Look for it in `WORTH_RETRYING`.",
        "header_before_status": "This status is not worth retrying, whatever `Retry-After` says. Test it first.",
        "starts_at_two": "Your back-off is one step ahead. After attempt 1 the wait is 1, which is `2 ** 0`.",
        "not_doubled": "Your back-off grows by one second each time. It should double.",
        "caret": 'In Python, `^` does not mean "to the power of". That is `**`.',
        "absent_as_zero": "There was no `Retry-After`, and your function acted as if it were 0. Without that header, "
        "use the back-off.",
        "no_ceiling": "Doubling soon gives waits of hours. Keep the back-off to 60 seconds at most.",
        "gives_up_backing_off": "When your own back-off passes 60 seconds, wait for 60. Give up only when the server "
        "asks for more than that.",
        "header_ignored": "The server said how long to wait, and your function used its own back-off.",
        "only_for_429": "Your function obeys `Retry-After` only with status 429. A 503 can carry that header too.",
        "longer_of_two": "You took the longer of the back-off and `Retry-After`. Here the wait is exactly what the "
        "server asks for, even when that is shorter.",
        "zero_as_absent": "`Retry-After` was 0, which is a whole number too. Python treats 0 as false in an `if`.",
        "header_as_text": "You returned the header as text, and `time.sleep` needs a number. Convert it with `int`.",
        "text_compared": "A header is text, and your function used it as a number. Convert it with `int`.",
        "date_crashes": "`Retry-After` was not a whole number, so `int` failed. Test it with `.isdigit()` first.",
        "gives_up_at_date": "`Retry-After` was not a whole number. That is no reason to give up: use the back-off.",
        "comes_back_early": "The server asked for more than 60 seconds. Coming back after 60 would disobey it, so "
        "give up.",
        "waits_too_long": "The server asked for more than 60 seconds. Give up, by returning `None`.",
        "no_header": "Many answers have no `Retry-After`, and your function fails without one. Give `headers.get` an "
        "empty string as its default.",
        "gives_up_at_sixty": "A wait of exactly 60 seconds is allowed. Give up only when it is over 60.",
    },
)


@exercise(
    hints=[
        "Split the job in three: get one page, with retries; read all the pages and prove them; and do that a second "
        "time if need be. Try each part before you write the next.",
        "The first part is `get_patiently`, with `try` and `except requests.exceptions.ChunkedEncodingError` around "
        "its request. A cut-off body leaves you no response, so its wait is the plain back-off.",
        "The second is `get_pages`, calling the first, and then `prove_complete`. The third calls the second inside "
        "`try`, and calls it once more under `except ValueError`.",
    ],
    mistakes={
        "returns_bodies": "You returned the pages' bodies. Return one list of the records in their `dataSekolah`.",
        "returns_frame": "You returned a DataFrame. Return the list of records that `to_frame` would make one from.",
        "no_retry": "A status in `WORTH_RETRYING` ended the extract, and the request was not sent again.",
        "too_few_attempts": "Your function gave up too soon. Each request has four attempts of its own, so it must "
        "succeed after three failures.",
        "cut_off_escapes": "A cut-off body ended the extract. It has no error status: `requests.get` itself raises "
        "`requests.exceptions.ChunkedEncodingError`. Catch that inside the retry loop.",
        "no_back_off": "The waits are wrong. Whatever the failures, each request should wait `first_wait`, then twice "
        "that, then four times that. Only a longer `Retry-After` changes a wait.",
        "retry_after_ignored": "The server asked for a wait in `Retry-After`, and your function came back sooner.",
        "too_many_attempts": "The failing request was sent more than four times. After the fourth, let the error be "
        "raised. Start again from page 1 only for a failed proof, which is a `ValueError`.",
        "nested_retries": "Each kind of failure has its own count, so a mixture got more than four attempts. Count "
        "both kinds in one loop. Note that `get_patiently` and `session` each have a loop of their own.",
        "error_lost": "A page never arrived, but its request's error did not come out of your function. After the last "
        "attempt, let that error be raised.",
        "first_pass_kept": "The records of the failed pass are still in your result. Begin each pass with an empty "
        "list of bodies.",
        "retries_everything": "A status that will not change was retried. Retry only those in `WORTH_RETRYING`, and "
        "start again from page 1 only for a failed proof, which is a `ValueError`.",
        "not_proved": "Your function returned a list that was not complete. Every pass needs both parts of the proof: "
        "one total on all pages, and that many different ids.",
        "no_second_pass": "The proof failed, rightly, and your function gave up. Start again from page 1, once.",
        "too_many_passes": "Your function read the list more than twice. After the second failed proof, raise.",
    },
)
def extract_schools(trial: Trial, answer: Any) -> None:
    size = trial.random.randint(3, 6)
    schools = invent_schools(trial, 3 * size + 1)
    trial.api.serve("schools", schools)

    def run(situation: str) -> Outcome:
        trial.situation = situation
        plenty = 2 * len(trial.api.records("schools")) + 20
        trial.api.fail(400, after=plenty, times=None)  # ends a loop that would go on for ever
        outcome = trial.attempt(answer, trial.api.url("schools"), size, FIRST_WAIT, skip_sleeps=True)
        trial.api.heal()
        return outcome

    def failures() -> int:
        return sum(request.fault is not None for request in trial.requests)

    def first_pages() -> int:
        return sum(request.params.get("page", "1") == "1" for request in trial.requests)

    healthy = run("The server was healthy.")
    trial.require_no_error(healthy)
    require_request(trial)
    if isinstance(healthy.value, pd.DataFrame):
        trial.mistake("returns_frame")
    if isinstance(healthy.value, list) and any(isinstance(one, dict) and "dataSekolah" in one for one in healthy.value):
        trial.mistake("returns_bodies")
    trial.expect(healthy.value, schools)
    if any(request.params.get("perPage") != str(size) for request in trial.requests):
        trial.fail("Each request should ask for `size` records, with `perPage`.")
    if sum(request.params.get("page") == "2" for request in trial.requests) > 2:
        trial.fail("Your function sent a request again and again, although it had succeeded. Retry only a failure.")
    requests_a_pass, first_pages_a_pass = len(trial.requests), first_pages()

    def expect_recovery(situation: str) -> list[float]:
        """The waits after the failures."""
        outcome = run(situation)
        if isinstance(outcome.error, requests.HTTPError | ChunkedEncodingError) and failures():
            at_once = "no_retry" if isinstance(outcome.error, requests.HTTPError) else "cut_off_escapes"
            trial.mistake(at_once if failures() == 1 else "too_few_attempts")
        trial.require_no_error(outcome)
        trial.expect(outcome.value, schools)
        if len(trial.requests) > requests_a_pass + failures():
            trial.fail("Retry only the request that failed. A page that had arrived safely was fetched again.")
        # Pauses between pages are no back-off.
        return sorted((Counter(filter(None, outcome.slept)) - Counter(healthy.slept)).elements())

    def expect_waits(situation: str, expected: list[float], mistake: str = "no_back_off") -> None:
        waits = expect_recovery(situation)
        # After `from time import sleep` the waits are real, and a slow machine can only lengthen them.
        gaps = sorted(later.at - one.at for one, later in pairwise(trial.requests) if one.fault)
        if mistake == "retry_after_ignored":
            is_right = sum(waits or gaps) >= 0.98 * sum(expected)
        else:
            most = 1.5 if waits else float("inf")  # room for jitter
            pairs = zip(waits or gaps, sorted(expected), strict=False)
            is_right = len(waits or gaps) == len(expected) and all(0.98 <= got / due < most for got, due in pairs)
        if not is_right:
            slept = [round(wait, 3) for wait in waits]
            trial.mistake(
                mistake, f"Expected waits: {sorted(expected)}\nYour waits:     {slept or 'none, or too short'}"
            )

    back_off = [FIRST_WAIT, 2 * FIRST_WAIT, 4 * FIRST_WAIT]
    for status in (500, 502, 503, 504):
        trial.api.fail(status, after=1)
        expect_recovery(f"The server was set to answer the second request with status {status}, once.")
    trial.api.fail(503, times=3, after=1)
    expect_waits("The server was set to answer page 2 with status 503 three times.", back_off)
    for status, seconds in [(429, 1), (503, 2)]:
        trial.api.fail(status, after=1, retry_after=seconds)
        situation = f"The server was set to answer page 2 with status {status} and Retry-After: {seconds}."
        expect_waits(situation, [seconds], "retry_after_ignored")
    trial.api.fail("cut_off", times=3, after=2)
    expect_waits("The server was set to cut page 3 off three times.", back_off)
    trial.api.fail(503, times=3, retry_after=0)
    trial.api.fail(502, times=3, after=2)
    expect_waits(
        "Page 1 was to get 503 with Retry-After: 0 three times, and page 3 was to get 502 three times.", back_off * 2
    )

    lasting: list[tuple[list[str | int], int, str]] = [
        ([trial.random.choice([400, 401, 403])] * 6, 1, "retries_everything"),
        ([404] * 6, 1, "retries_everything"),
        ([501] * 6, 1, "retries_everything"),
        ([503] * 9, 4, "too_many_attempts"),
        (["cut_off"] * 9, 4, "too_many_attempts"),
        ([503, 503, "cut_off", 503, 503, 503], 4, "nested_retries"),
    ]
    for faults, most, mistake in lasting:
        for place, fault in enumerate(faults):
            trial.api.fail(fault, after=int(place == 0))
        outcome = run(f"From the second request on, the server was set to answer with {faults}.")
        failed_pages = [request.number("page", 1) for request in trial.requests if request.fault]
        if failed_pages and max(failed_pages) > failed_pages[0]:
            trial.mistake("error_lost", "It went on to the next page.")
        if failures() > most:
            trial.mistake(mistake)
        if not isinstance(outcome.error, ChunkedEncodingError if faults[0] == "cut_off" else requests.HTTPError):
            trial.mistake("error_lost")

    trial.api.fail(503, after=1)
    trial.api.fail("cut_off")
    trial.api.fail(502)
    expect_waits("The server was set to answer page 2 with 503, then a cut-off body, then 502.", back_off)

    def expect_second_pass(situation: str) -> None:
        outcome = run(situation)
        expected, has_restarted = trial.api.records("schools"), first_pages() > first_pages_a_pass
        trial.require_no_error(outcome, None if has_restarted else {ValueError: "no_second_pass"})
        wrong = {} if has_restarted else {"not_proved": outcome.value}
        if has_restarted and isinstance(outcome.value, list) and outcome.value[-len(expected) :] == expected:
            wrong = {"first_pass_kept": outcome.value}
        trial.expect(outcome.value, expected, mistakes=wrong)

    trial.api.fail("repeat_page", after=first_pages_a_pass)
    expect_second_pass("The server was set to send page 1 in place of page 2, once.")
    trial.api.fail("shift_pages", after=first_pages_a_pass, by=-1)
    expect_second_pass("The first school closed after page 1 had been read.")

    trial.api.serve("schools", [*schools[: 2 * size], schools[0]])
    outcome = run("Every time, the server's total is one more than its number of different ids.")
    if first_pages() > 2 * first_pages_a_pass:
        trial.mistake("too_many_passes")
    if isinstance(outcome.value, list):
        trial.mistake("not_proved")
    if not isinstance(outcome.error, ValueError) or first_pages() == first_pages_a_pass:
        trial.fail("Your function should read the list twice, and then raise `ValueError`.")

    for count in (size + 1, 102 * size):
        trial.api.serve("schools", held := invent_schools(trial, count))
        outcome = run(f"The server was healthy, and held {count} schools.")
        trial.require_no_error(outcome)
        trial.expect(outcome.value, held)
