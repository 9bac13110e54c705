"""Retries, paging and kept answers, against real HTTP."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import Client, Paging, one_page
from etl_workbook.practice_api import PracticeApi, Response, json_response

PAGING = Paging("dataSekolah", "perPage", 10, page_param="page", total="total_data", id="id")


@pytest.fixture
def api():
    with PracticeApi(schools=35) as api:
        yield api


@pytest.fixture
def client():
    with Client(backoff=0.001, attempts=3) as client:
        yield client


def serve(api, path, handler):
    api.mount(path, handler)
    return api.url(path)


def ids(pages):
    return [record["id"] for page in pages for record in page.records]


@pytest.mark.parametrize("fault", [500, 503, "cut_off", "hang"])
def test_a_passing_fault_is_retried(api, client, fault):
    api.fail(fault, after=1)
    client.timeout = 0.5
    assert ids(PAGING(client, api.url("schools"))) == [school["id"] for school in api.records("schools")]


@pytest.mark.parametrize(
    ("fault", "options", "requests", "cause"),
    [
        (503, {}, 3, "503.*Gave up after 3"),
        ("cut_off", {}, 3, "cut off"),
        (429, {"retry_after": "soon"}, 3, "429"),
        (429, {"retry_after": -5}, 3, "429"),
        (429, {"retry_after": 10**30}, 1, "wait of over 120 s"),
        (429, {"retry_after": "Fri, 01 Jan 2999 00:00:00 GMT"}, 1, "wait of over 120 s"),
        (404, {}, 1, "404"),
        (401, {}, 1, "API key"),
        ("html", {}, 1, "back soon"),
        ("error_object", {"message": "Quota spent"}, 1, "Quota spent"),
    ],
)
def test_retries_are_bounded_and_only_for_what_can_succeed(api, client, fault, options, requests, cause):
    api.fail(fault, times=None, **options)
    with pytest.raises(WorkbookError, match=cause):
        list(PAGING(client, api.url("schools")))
    assert [request.params["page"] for request in api.log].count("1") == requests


def test_pauses_double_and_obey_retry_after(api, monkeypatch):
    pauses = []
    monkeypatch.setattr("tenacity.nap.time.sleep", pauses.append)
    api.fail(500, times=2)
    api.fail(429, retry_after=30)
    Client(backoff=2).get(api.url("schools"))
    assert [int(pause) for pause in pauses] == [2, 4, 30]


def test_a_proxy_is_not_asked_for_this_machine(api, client, monkeypatch):
    with PracticeApi() as proxy:
        monkeypatch.setenv("http_proxy", proxy.base_url)
        monkeypatch.setenv("no_proxy", "elsewhere.example")
        assert client.get(api.url("schools")).origin == "practice"
        assert proxy.log == []


def test_a_huge_answer_is_refused(api):
    with pytest.raises(WorkbookError, match="over 100 bytes"):
        Client(largest_answer=100).get(api.url("schools"))


def test_a_key_reaches_no_message_or_kept_body(api, caplog):
    url = serve(api, "/echo", lambda request: json_response([request.headers], int(request.params["status"])))
    client = Client("s3cret/key", attempts=2, backoff=0)
    [page] = one_page(client, url + "?status=200")
    with pytest.raises(WorkbookError, match=r"Bearer \*\*\*") as refused:
        client.get(url + "?status=500&key=s3cret")
    with pytest.raises(WorkbookError, match="line break") as broken:
        Client("s3cret\nkey").get(url)
    assert api.log[0].headers["Authorization"] == "Bearer s3cret/key"
    assert "s3cret" not in f"{page} {refused.value} {broken.value} {caplog.text} {client}"


@pytest.mark.parametrize("status", [200, 403])
def test_a_key_in_a_header_or_the_query_is_masked_too(api, status):
    def echo(request):
        return json_response({"error": [request.params, request.headers["X-Api-Key"]]}, status)

    url = serve(api, "/echo", echo) + "?api_key=s3cret%2Fquery&secretary=universities"
    with pytest.raises(WorkbookError, match="universities") as refused:
        list(one_page(Client(headers={"X-Api-Key": "s3cret-header"}), url))
    assert "s3cret" not in str(refused.value)


def test_a_key_follows_a_redirect_only_on_its_own_server(api):
    client = Client("s3cret", headers={"X-Api-Key": "s3cret", "Accept-Language": "id"})
    url = serve(api, "/moved", lambda request: Response(b"", 302, headers={"Location": request.params["to"]}))
    with PracticeApi(schools=5) as other:
        for server in (api, other):
            client.get(url, {"to": server.url("schools")})
        assert api.log[1].headers["X-Api-Key"] == "s3cret"
        assert other.log[0].headers["Accept-Language"] == "id"
        assert "s3cret" not in str(other.log[0].headers)


@pytest.mark.parametrize(
    ("fault", "options", "cause"),
    [
        ("empty", {}, "10 different records in 10, but says that it has 35"),
        ("repeat_page", {}, "repeats an earlier page"),
        ("shift_pages", {"by": 1}, "from 35 to 36"),
        ("shift_pages", {"by": -1}, "from 35 to 34"),
        ("rename_field", {"old": "total_data", "new": "total"}, "no total"),
    ],
)
def test_a_short_extract_never_passes_for_a_whole_one(api, client, fault, options, cause):
    api.fail(fault, after=1, **options)
    with pytest.raises(WorkbookError, match=cause):
        list(PAGING(client, api.url("schools")))


@pytest.mark.parametrize("paging", [PAGING, replace(PAGING, total=None)])
def test_a_real_duplicate_passes_and_one_that_hides_a_lost_row_does_not(api, client, paging):
    schools = api.records("schools")

    def overlapping(request):
        size, page = request.number("perPage", 0), request.number("page", 0)
        start = (page - 1) * size - (page == 2)
        return json_response({"dataSekolah": schools[start : start + size], "total_data": 35})

    with pytest.raises(WorkbookError, match="34 different records in 35"):
        list(paging(client, serve(api, "/overlapping", overlapping)))
    api.serve("schools", [*schools, schools[0]])
    assert len(ids(paging(client, api.url("schools")))) == 36


def test_offsets_follow_a_server_that_caps_the_page_size(api, client):
    url = serve(api, "/capped", lambda request: json_response(list(range(8))[request.number("offset", 0) :][:3]))
    pages = Paging("", "limit", 100, offset_param="offset")(client, url + "?offset=5&keep=me")
    assert [record for page in pages for record in page.records] == list(range(8))
    assert api.log[0].params == {"keep": "me", "limit": "100", "offset": "0"}


def test_a_body_cut_off_under_a_true_length_is_retried(api, client):
    bodies = iter([b'[{"id": 1}, {"i', b"", b'[{"id": 1}]'])
    assert ids(one_page(client, serve(api, "/broken", lambda request: Response(next(bodies))))) == [1]


def test_the_examples_in_the_manual_run(api, database_url, sql, tmp_path):
    manual = Path(__file__).parents[2].joinpath("docs", "toolkit.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    exec(code, {"url": api.url("schools"), "database_url": database_url, "folder": tmp_path})
    assert sql("SELECT table_name, rows_after FROM etl.runs ORDER BY id") == [
        *[("raw.my_schools", 35)] * 2,
        ("public.places", 1),
        ("public.sales", 1),
    ]
