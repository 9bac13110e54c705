"""Checks and hints for lesson 07, Pages and retries."""

from typing import Annotated, Any, Self

import pandas as pd
import requests
from pydantic import Field, model_validator

from _support.made_up import invent_schools, require_request, serve_universities, university
from _support.surroundings import attempt_without_waiting
from etl_workbook.checks import LessonParameters, Outcome, Trial, exercise, unused_arguments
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


@exercise(
    hints=[
        "Work out 25 records at 10 a page by hand, then 30 at 10 a page. What does `//` give for each?",
        "Divide, and round up. `math.ceil` does that, after `import math`.",
    ],
    mistakes={
        "rounded_down": "The last, part-full page was left out, and its records with it. Round up.",
        "always_one_more": "When the last page is exactly full, there is no page after it. Add one only if some "
        "records are left over.",
        "fraction": "You cannot ask for part of a page. Round up to a whole number.",
    },
)
def page_count(trial: Trial, answer: Any) -> None:
    for _ in range(2):
        full, size = trial.random.randint(3, 90), trial.random.randint(20, 400)
        total = full * size + trial.random.randint(1, 9)
        wrong = {"rounded_down": full, "fraction": total / size}
        trial.expect(trial.call(answer, total, size), full + 1, mistakes=wrong)
        trial.expect(trial.call(answer, full * size, size), full, mistakes={"always_one_more": full + 1})
    trial.expect(trial.call(answer, 0, size), 0)


@exercise(
    hints=[
        "Follow the shape of `get_pages`. With a `size` of 100, the offsets are 0, 100, 200 and so on.",
        "The number to skip is the number that you hold: `len(records)`. Add each page with `records.extend(page)`, "
        "and return when a page is empty.",
    ],
    mistakes={
        "page_numbers": "This API does not know `page` or `perPage`, and ignores them. Send `offset` and `limit`.",
        "offset_counts_pages": "`offset` went up by one each time, so the pages overlap. It counts records, not pages.",
        "first_skipped": "The first request skipped some records. `offset` starts at 0.",
        "list_of_pages": "You returned a list of pages. `append` adds a page as one item: use `extend`.",
        "last_page_lost": "The last, part-full page is missing. Keep a page's records before you decide to stop.",
        "status_ignored": "Your function should raise `requests.HTTPError` here. Call `raise_for_status()` for every "
        "page.",
    },
)
def all_universities(trial: Trial, answer: Any) -> None:
    for size, left_over in [(trial.random.randint(3, 4), 2), (trial.random.randint(5, 6), 0)]:
        full = size * trial.random.randint(2, 4)
        records = [university(f"College {n}", "Peru") for n in trial.random.sample(range(99), full + left_over)]
        url = serve_universities(trial, records)
        trial.situation = f"The server held {len(records)} records."
        trial.api.fail(400, after=40)  # ends a loop that would go on for ever
        outcome = trial.attempt(answer, url, size)
        trial.api.heal()
        sent = [request.params for request in trial.requests]
        offsets = [params.get("offset", "0") for params in sent]
        if sent and {"page", "perPage"} & set(sent[0]):
            trial.mistake("page_numbers")
        if offsets[:2] in (["0", "1"], ["1", "2"]):
            trial.mistake("offset_counts_pages")
        if len(sent) > 40:
            trial.fail("Your loop did not stop. Move `offset` on each time, and stop at an empty page.")
        trial.require_no_error(outcome)
        require_request(trial)
        if offsets[0] != "0":
            trial.mistake("first_skipped")
        if any(params.get("limit") != str(size) for params in sent):
            trial.fail("Each request should ask for `size` records, with `limit`.")
        if isinstance(outcome.value, list) and any(isinstance(item, list) for item in outcome.value):
            trial.mistake("list_of_pages")
        trial.expect(outcome.value, records, mistakes={"last_page_lost": records[:full]})

    trial.situation = "The server was set to answer with status 503 from the second request on."
    trial.api.fail(503, after=1, times=20)  # not for ever, so that a loop which ignores the status still ends
    if not isinstance(trial.attempt(answer, url, size).error, requests.HTTPError):
        trial.mistake("status_ignored")


@exercise(
    hints=[
        "Keep a set of the ids seen so far, starting from `seen = set()`. Make it before the loop.",
        "For each body, test its total and whether any of its ids is `in seen`. Only then add its ids, with "
        "`seen.update(...)`. Return `None` after the loop.",
    ],
    mistakes={
        "counts_from_zero": "Your answer is one too small. Count the bodies from 1.",
        "trusts_page_field": "You returned the body's own `page`, and a repeated page carries the number of the "
        "original. Return its position in the list.",
        "neighbour_only": "This body repeats one from further back. Keep the ids of all the earlier bodies, and not "
        "only those of the one before.",
        "whole_pages_only": "Only one record of this body had been seen before, and that is enough. Compare the ids "
        "one by one, and not whole pages.",
        "total_ignored": "No id is repeated here, but `total_data` changed. Compare each with the first body's.",
        "shrinking_only": "A total that grows is a change too. Compare the totals with `!=`.",
    },
)
def first_bad_page(trial: Trial, answer: Any) -> None:
    records, bad = invent_schools(trial, 12), trial.random.randint(3, 5)
    sound = [{"page": n + 1, "total_data": 12, "dataSekolah": records[2 * n : 2 * n + 2]} for n in range(6)]
    earlier, own, later = sound[: bad - 1], sound[bad - 1], sound[bad:]
    overlapping = own | {"dataSekolah": [records[2 * bad - 2], records[2 * bad - 3]]}
    shrunk = [body | {"total_data": 11} for body in [own, *later]]

    trial.situation = "Nothing is wrong with these bodies."
    trial.expect(trial.call(answer, sound), None)
    cases: list[tuple[str, list[Any], dict[str, Any]]] = [
        ("has a smaller total", shrunk, {"total_ignored": None, "counts_from_zero": bad - 1}),
        ("is the one before it again", [earlier[-1], *later], {"trusts_page_field": bad - 1}),
        ("shares one id with the one before it", [overlapping, *later], {"whole_pages_only": None}),
        ("is the first one again", [earlier[0], *later], {"neighbour_only": None}),
    ]
    for description, rest, wrong in cases:
        trial.situation = f"Body {bad} {description}."
        trial.expect(trial.call(answer, earlier + rest), bad, mistakes=wrong)
    trial.situation = "Body 2 has a larger total, and body 3 is the first one again."
    trial.expect(
        trial.call(answer, [sound[0], sound[1] | {"total_data": 13}, sound[0]]), 2, mistakes={"shrinking_only": 3}
    )


@exercise(
    hints=[
        "Take the three rules in order, each with its own `return`.",
        '`headers.get("Retry-After", "")` is always a string, so you can ask it `.isdigit()` before you call `int`.',
        "The back-off is `2 ** (attempt - 1)`, and `min` keeps it to 60.",
    ],
    mistakes={
        "retries_everything": "This status will be the same next time. Return `None` unless it is in `WORTH_RETRYING`.",
        "starts_at_two": "Your back-off is one step ahead. After attempt 1 the wait is 1, which is `2 ** 0`.",
        "no_ceiling": "Doubling soon gives waits of hours. Keep the back-off to 60 seconds at most.",
        "header_ignored": "The server said how long to wait, and your function backed off instead. Return the number "
        "in `Retry-After`, even when it is the shorter of the two.",
        "header_as_text": "A header is text, and `time.sleep` needs a number. Convert it with `int`.",
        "date_crashes": "`Retry-After` held a date, which is no number. Test it with `.isdigit()` first.",
        "comes_back_early": "The server asked for more than 60 seconds. Coming back after 60 would disobey it, so "
        "give up.",
        "no_header": "Many answers have no `Retry-After`, and your function needs one. "
        '`headers.get("Retry-After", "")` gives an empty string in its place.',
        "gives_up_at_sixty": "A wait of exactly 60 seconds is allowed. Give up only when it is over 60.",
    },
)
def next_wait(trial: Trial, answer: Any) -> None:
    for attempt, status in enumerate(trial.random.sample([429, 500, 502, 503, 504], 5), start=1):
        wait = [1, 2, 4, 8, 16][attempt - 1]
        got = trial.call(answer, status, {}, attempt, if_raises=dict.fromkeys([AttributeError, KeyError], "no_header"))
        trial.expect(got, wait, mistakes={"starts_at_two": 2 * wait})
    trial.expect(trial.call(answer, 503, {}, 8), 60, mistakes={"no_ceiling": 128})
    for status, headers in [(404, {}), (400, {}), (401, {}), (501, {}), (403, {"Retry-After": "5"})]:
        if (got := trial.call(answer, status, headers, 1)) is not None:
            trial.mistake("retries_everything", f"Came back: {got!r}")
    for status, asked in [(429, trial.random.randint(9, 59)), (503, trial.random.randint(1, 7)), (429, 60), (429, 0)]:
        got = trial.call(answer, status, {"Retry-After": str(asked)}, 4, if_raises={TypeError: "header_as_text"})
        if asked == 60 and got is None:
            trial.mistake("gives_up_at_sixty")
        trial.expect(got, asked, mistakes={"header_ignored": 8, "header_as_text": str(asked)})
    dated = {"Retry-After": "Sun, 15 Feb 2026 09:30:00 GMT"}
    trial.expect(trial.call(answer, 503, dated, 3, if_raises={ValueError: "date_crashes"}), 4)
    too_long = {"Retry-After": str(trial.random.randint(61, 4000))}
    trial.expect(trial.call(answer, 429, too_long, 1), None, mistakes={"comes_back_early": 60})


@exercise(
    hints=[
        "Split the job in three: get one page, with retries; read all the pages and prove them; and do that a second "
        "time if need be. Try each part before you write the next.",
        "The first part is `get_patiently`, with `try` and `except requests.exceptions.ChunkedEncodingError` round "
        "its request. A cut-off body leaves you no response, so its wait is the plain back-off.",
        "The second is `get_pages`, calling the first, and then `prove_complete`. The third calls the second inside "
        "`try`, and calls it once more under `except ValueError`.",
    ],
    mistakes={
        "returns_bodies": "You returned the pages' bodies. Return one list of the records in their `dataSekolah`.",
        "returns_frame": "You returned a DataFrame. Return the list of records that `to_frame` would make one from.",
        "no_retry": "A passing failure ended the extract. The lesson's `get_pages` never retries: fetch each page "
        "as `get_patiently` does, with four attempts.",
        "cut_off_escapes": "A cut-off body ended the extract. It has no error status: `requests.get` itself raises "
        "`requests.exceptions.ChunkedEncodingError`. Catch that inside the retry loop.",
        "no_back_off": "The waits were too short. They should be `first_wait`, then twice that, then four times that.",
        "retry_after_ignored": "The server asked for a wait in `Retry-After`, and your function came back sooner.",
        "too_many_attempts": "The failing request was sent more than four times. After the fourth, let the error be "
        "raised. Start again from page 1 only for a failed proof, which is a `ValueError`.",
        "nested_retries": "One retry loop is inside another, so their attempts multiply. `get_patiently` and `session` "
        "each count for themselves: write one loop, round `requests.get`, for both kinds of failure.",
        "first_pass_kept": "The records of the failed pass are still in your result. Begin each pass with an empty "
        "list of bodies.",
        "retries_everything": "A status that will not change was retried. Retry only those in `WORTH_RETRYING`.",
        "not_proved": "The list was incomplete, and your function returned it. Call `prove_complete` on the bodies.",
        "no_second_pass": "The proof failed, rightly, and your function gave up. Start again from page 1, once, with "
        "an empty list of bodies.",
    },
)
def extract_schools(trial: Trial, answer: Any) -> None:
    size = trial.random.randint(3, 6)
    trial.api.serve("schools", invent_schools(trial, 3 * size + 1))

    def run(situation: str) -> tuple[Outcome, list[float]]:
        trial.situation = situation
        result = attempt_without_waiting(trial, answer, trial.api.url("schools"), size, FIRST_WAIT)
        trial.api.heal()
        return result

    def expect_all(outcome: Outcome, mistake: str | None = None, if_raises: type = Exception) -> None:
        trial.require_no_error(outcome, {if_raises: mistake} if mistake else None)
        require_request(trial)
        if isinstance(outcome.value, list) and any("dataSekolah" in item for item in outcome.value):
            trial.mistake("returns_bodies")
        if isinstance(outcome.value, pd.DataFrame):
            trial.mistake("returns_frame")
        if mistake == "no_second_pass" and outcome.value != trial.api.records("schools"):
            trial.mistake("first_pass_kept" if len(outcome.value or []) > 4 * size else "not_proved")
        trial.expect(outcome.value, trial.api.records("schools"))

    def times_asked(page: int) -> int:
        return sum(request.params.get("page", "1") == str(page) for request in trial.requests)

    expect_all(run("The server was healthy.")[0])
    if any(request.params.get("perPage") != str(size) for request in trial.requests):
        trial.fail("Each request should ask for `size` records, with `perPage`.")

    status = trial.random.choice([500, 502, 503, 504])
    trial.api.fail(status, times=3, after=1)
    outcome, waits = run(f"The server was set to answer page 2 with status {status} three times.")
    expect_all(outcome, "no_retry", requests.HTTPError)
    if times_asked(1) > 1:
        trial.fail("Retry only the request that failed. Page 1 had arrived safely, and was fetched again.")
    # A little under 1 + 2 + 4 first waits, because urllib3 makes its first retry at once.
    if sum(waits) < 5.5 * FIRST_WAIT or max(waits) < 3.5 * FIRST_WAIT or "first_wait" in unused_arguments(answer):
        trial.mistake("no_back_off")

    trial.api.fail(429, after=1, retry_after=1)
    outcome, waits = run("The server was set to answer page 2 with status 429 and Retry-After: 1.")
    expect_all(outcome, "no_retry", requests.HTTPError)
    if sum(waits) < 0.95:
        trial.mistake("retry_after_ignored")

    trial.api.fail("cut_off", times=2, after=2)
    outcome, _ = run("The server was set to cut page 3 off twice.")
    expect_all(outcome, "cut_off_escapes", requests.exceptions.ChunkedEncodingError)

    lasting: list[tuple[str | int, int, str]] = [
        (trial.random.choice([400, 401, 403, 404]), 1, "retries_everything"),
        (503, 4, "too_many_attempts"),
        ("cut_off", 4, "too_many_attempts"),
    ]
    for fault, most, mistake in lasting:
        trial.api.fail(fault, times=6, after=1)
        outcome, _ = run(f"The server was set to answer six requests in a row with {fault}, from page 2 on.")
        if sum(request.fault is not None for request in trial.requests) > most:
            trial.mistake(mistake)
        if not isinstance(outcome.error, requests.RequestException):
            trial.fail("Page 2 never arrived, so your function should let that request's error be raised.")

    trial.api.fail(503, times=2, after=1)
    trial.api.fail("cut_off")
    trial.api.fail(503, times=2)
    run("The server was set to answer page 2 with 503 twice, then a cut-off body, then 503 twice more.")
    if times_asked(2) > 4:
        trial.mistake("nested_retries")

    trial.api.fail("repeat_page", after=1)
    expect_all(run("The server was set to send page 1 in place of page 2, once.")[0], "no_second_pass", ValueError)
    trial.api.fail("shift_pages", after=1, by=-1)
    expect_all(run("The first school closed after page 1 had been read.")[0], "no_second_pass", ValueError)

    trial.api.serve("schools", [*(records := invent_schools(trial, 2 * size)), records[0]])
    outcome, _ = run("Every time, the server's total is one more than its number of different ids.")
    if not isinstance(outcome.error, ValueError) or times_asked(1) != 2:
        trial.fail("Your function should read the list twice, and then raise `ValueError`.")
