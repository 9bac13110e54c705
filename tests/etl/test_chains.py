"""Paging by cursor, by next URL and by Link header, and rate limits, against real HTTP."""

import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import Client, CursorPaging, LinkPaging, NextUrlPaging
from etl_workbook.etl.limits import asked_wait
from etl_workbook.practice_api import PracticeApi, Refusal, json_response

SHOP = {"orders": CursorPaging("data"), "customers": NextUrlPaging("results"), "products": LinkPaging()}


def ids(paging, url, **settings):
    with Client(backoff=0, attempts=2, **settings) as client:
        return [record["id"] for page in paging(client, url) for record in page.records]


def truth(api, service):
    return sorted(record["id"] for record in api.records(service))


def script(api, answers):
    """An API with one answer for each cursor. The ids in `data` become records."""

    def answer(request):
        body = answers[request.params.get("cursor", "")]
        return json_response(body | {"data": [{"id": id} for id in body["data"]]})

    api.mount("/script", answer)
    return api.url("/script")


@pytest.mark.parametrize("service", SHOP)
def test_a_fault_gives_every_record_or_an_error(api, service):
    assert sorted(ids(SHOP[service], api.url(service))) == truth(api, service)
    assert len(api.log) == -(-len(truth(api, service)) // 50)
    for times, expected in {1: {500, "cut_off", "empty", "duplicates"}, None: {"duplicates"}}.items():
        survived = set()
        for fault in (404, 500, "cut_off", "html", "error_object", "empty", "repeat_page", "duplicates"):
            api.fail(fault, times=times, after=1)
            try:
                assert sorted(set(ids(SHOP[service], api.url(service)))) == truth(api, service), fault
                survived.add(fault)
            except WorkbookError:
                pass
            api.heal()
        assert survived == expected


@pytest.mark.parametrize(
    ("service", "paging", "said"),
    [
        ("orders", CursorPaging("data", cursor="nextCursor"), "says that it has more"),
        ("orders", CursorPaging("data", cursor_param="after"), "read already"),
        ("orders", CursorPaging("data", cursor="data"), "no cursor at 'data'"),
        ("orders", CursorPaging("data", more="more"), "true or false at 'more'"),
        ("orders", CursorPaging("data", cursor="other", more="has_more"), "no way to the next page"),
        ("orders", CursorPaging("data", most_pages=3), "raise most_pages"),
        ("customers", LinkPaging("results"), "says that it has more"),
        ("customers", LinkPaging("results", total="count"), "50 different records, but said that it has 250"),
        ("products", NextUrlPaging(), "a Link header"),
    ],
)
def test_a_wrong_name_is_never_taken_for_the_last_page(api, service, paging, said):
    with pytest.raises(WorkbookError, match=said):
        ids(paging, api.url(service))


def test_a_total_shows_a_row_that_was_skipped(api):
    api.fail("shift_pages", after=1, by=-1)
    with pytest.raises(WorkbookError, match="249 different records"):
        ids(NextUrlPaging("results", total="count", id="id"), api.url("customers"))


@pytest.mark.parametrize(
    ("settings", "answers"),
    [
        ({}, {"": {"data": [1], "next_cursor": "a+/="}, "a+/=": {"data": [2], "next_cursor": ""}}),
        ({}, {"": {"data": [1, 2], "next_cursor": 0}, "0": {"data": [], "next_cursor": 0}}),
        ({"cursor": "data.-1.id"}, {"": {"data": [1, 2]}, "2": {"data": []}}),
        (
            {"cursor": "data.-1.id", "more": "has_more"},
            {"": {"data": [1], "has_more": True}, "1": {"data": [2], "has_more": False}},
        ),
        ({"cursor": "@odata.token"}, {"": {"data": [1], "@odata.token": "a"}, "a": {"data": [2], "total": 2}}),
        ({"empty_pages": True}, {"": {"data": [], "next_cursor": "a"}, "a": {"data": [1, 2]}}),
        ({"partial": True}, {"": {"data": [1, 2], "total": 900}}),
    ],
)
def test_the_ways_in_which_cursors_end(api, settings, answers):
    assert ids(CursorPaging("data", **settings), script(api, answers)) == [1, 2]


@pytest.mark.parametrize("link", ["?cursor=a,b&x", "script?cursor=a,b", "/script?cursor=a,b&api_key=s3cret-s3cret"])
def test_a_link_keeps_the_key_of_the_first_page(api, link):
    url = script(api, {"": {"data": [1], "next": link}, "a,b": {"data": [2], "next": None}})
    assert ids(NextUrlPaging("data"), url + "?api_key=s3cret-s3cret", token="t0ken") == [1, 2]
    sent = [(request.params["api_key"], request.headers["Authorization"]) for request in api.log]
    assert sent == [("s3cret-s3cret", "Bearer t0ken")] * 2


def test_a_token_that_a_link_echoes_is_sent_only_as_the_header(api):
    url = script(api, {"": {"data": [1], "next": "?cursor=a&access_token=s3cret-s3cret"}, "a": {"data": [2]}})
    assert ids(NextUrlPaging("data"), url, token="s3cret-s3cret") == [1, 2] and api.log[1].params == {"cursor": "a"}


def test_a_link_to_another_server_is_not_followed(api):
    with PracticeApi() as other:
        for link in (other.url("products"), api.url("products").replace("127.0.0.1", "localhost")):
            body = json_response({"data": [{"id": 1}], "next": link})
            api.mount("/away", lambda _, body=body, link=link: replace(body, headers={"Link": f"<{link}>; rel=next"}))
            for paging in (NextUrlPaging("data"), LinkPaging("data")):
                with pytest.raises(WorkbookError, match="another server"):
                    ids(paging, api.url("/away"), token="s3cret")
        assert not other.log and {request.path for request in api.log} == {"/away"}


def test_headers_can_be_read(api):
    reply = Client().get(api.url("products"))
    assert 'rel="next"' in reply.headers["link"] and "page=2" not in repr(reply)


def test_a_403_with_a_reset_time_is_waited_out(api):
    api.fail("rate_limit", after=1, seconds=0.2)
    assert len(ids(LinkPaging(), api.url("products"))) == 120
    assert [request.status for request in api.log] == [200, 403, 200, 200] and api.log[2].at - api.log[1].at > 0.15
    api.fail("rate_limit", seconds=3000)
    with pytest.raises(WorkbookError, match="longest_wait above 300"):
        Client().get(api.url("products"))


def test_a_403_with_requests_remaining_is_not_retried(api):
    def refuse(request):
        raise Refusal(403, "Forbidden", {"X-RateLimit-Remaining": "59", "X-RateLimit-Reset": str(int(time.time()))})

    api.mount("/closed", refuse)
    with pytest.raises(WorkbookError, match="Check the API key"):
        Client().get(api.url("/closed"))
    assert len(api.log) == 1


@pytest.mark.parametrize("reset", ["30", "1700000030", "1700000030000", "2023-11-14T22:13:50Z"])
@pytest.mark.parametrize("name", ["X-RateLimit-Reset", "ratelimit-reset", "X-Rate-Limit-Reset"])
def test_a_reset_time_is_read_by_the_servers_clock(name, reset):
    assert asked_wait(403, {name: reset, "Date": formatdate(1_700_000_000, usegmt=True)}) == 30
