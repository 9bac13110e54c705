"""The ways in which APIs count, start and end their pages, and what a pipeline does by default."""

from dataclasses import replace
from decimal import Decimal

import pytest
from pydantic import BaseModel

from etl_workbook import services
from etl_workbook.course.sources import origin_of
from etl_workbook.errors import WorkbookError
from etl_workbook.etl import Client, Paging, Pipeline, load, one_page
from etl_workbook.practice_api import PracticeApi, Response, json_response

ENDINGS = {
    "empty": None,
    "null": json_response({"data": None}),
    "no list": json_response({"message": "No more"}),
    "404": json_response({}, 404),
    "400": json_response({}, 400),
    "last page again": None,
}


@pytest.fixture(scope="module")
def api():
    with PracticeApi(schools=5) as api:
        yield api


def serve(api, handler):
    api.mount("/items", handler if callable(handler) else lambda request: handler)
    return api.url("/items")


def read(api, count, *, total=None, ending="empty", first=1, cap=None, skips=False, broken=None, by="page", **paging):
    """Read an API that has the ids from 0 up to `count`, ten a page."""

    def handler(request):
        asked = request.number("size", 0)
        size = min(asked, cap or asked)
        start = (
            int(request.params[by])
            if by == "offset"
            else (int(request.params[by]) - first) * (asked if skips else size)
        )
        if start < 0:
            return json_response({}, 400)
        if start >= count and ending == "last page again":
            start = (count - 1) // size * size
        is_over = start >= count or (broken and broken <= start < broken + size)
        ids = [] if is_over else range(start, min(start + size, count))
        return (is_over and ENDINGS[ending]) or json_response({"data": [{"id": n} for n in ids], "total": total})

    pages = Paging("data", "size", 10, total=None if total is None else "total", **{f"{by}_param": by}, **paging)
    with Client(backoff=0, attempts=2) as client:
        return [record["id"] for page in pages(client, serve(api, handler)) for record in page.records]


@pytest.mark.parametrize("by", ["page", "offset"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_every_ending_gives_every_record(api, ending, by):
    for count in (1, 7, 10, 25, 30, 90):
        for total in (None, count, min(count, 20), min(count, 15)):
            if (count, total, ending) != (1, None, "last page again"):  # as an API that ignores its page parameter
                assert read(api, count, total=total, ending=ending, by=by) == list(range(count)), (count, total)


@pytest.mark.parametrize("by", ["page", "offset"])
@pytest.mark.parametrize("ending", [name for name in ENDINGS if name != "last page again"])
def test_an_ending_in_the_middle_fails_the_run(api, ending, by):
    for total in (None, 45, 20):
        with pytest.raises(WorkbookError):
            read(api, 45, total=total, ending=ending, broken=20, by=by)


@pytest.mark.parametrize("ending", ["empty", "404"])
@pytest.mark.parametrize(("count", "total"), [(35, None), (35, 35), (30, 20), (5, None)])
def test_pages_that_count_from_zero_are_noticed(api, count, total, ending):
    with pytest.raises(WorkbookError, match="first_page=0"):
        read(api, count, total=total, ending=ending, first=0)
    assert read(api, count, total=total, ending=ending, first=0, first_page=0) == list(range(count))


@pytest.mark.parametrize("count", [8, 35])
def test_a_server_that_caps_the_page_size(api, count):
    assert read(api, count, cap=4) == read(api, count, cap=4, total=4) == list(range(count))
    with pytest.raises(WorkbookError, match="size=4"):
        read(api, count, cap=4, skips=True)


def test_an_api_that_ignores_the_page_parameter_fails(api):
    url = serve(api, lambda request: json_response(list(range(request.number("size", 0)))))
    with pytest.raises(WorkbookError, match="check that the API reads 'page'"):
        list(Paging("", "size", 10, page_param="page")(Client(), url))


def test_rows_beside_their_counts_in_a_list(api):
    def handler(request):
        size, page = request.number("size", 0), request.number("page", 0)
        return json_response([{"total": 20}, list(range(20))[(page - 1) * size : page * size] or None])

    pages = Paging("1", "size", 10, page_param="page", total="0.total")(Client(), serve(api, handler))
    assert [record for page in pages for record in page.records] == list(range(20))


@pytest.mark.parametrize("more", [{"next": "/2"}, {"has_more": True}, {"meta": {"total": 9}}, {"total_pages": 2}, {}])
def test_one_page_of_several_is_not_called_whole(api, more):
    whole = {"data": [{"next": 5, "total": 9}], "total": 1, "next": None}
    assert list(one_page(Client(), serve(api, json_response(whole)), records="data"))
    answer = replace(json_response(whole | more), headers={} if more else {"Link": '</items?page=2>; rel="next"'})
    with pytest.raises(WorkbookError, match="has more"):
        list(one_page(Client(), serve(api, answer), records="data"))
    assert list(one_page(Client(), serve(api, answer), records="data", partial=True))


class Item(BaseModel):
    id: int
    name: str | None = None


def test_a_pipeline_deletes_nothing_unless_asked(api, database_url, sql, tmp_path):
    pipeline = Pipeline("t", one_page, Item, key="id")
    pipeline.run(serve(api, json_response([{"id": n, "name": "old"} for n in range(200)])), database_url)
    assert pipeline.run(serve(api, json_response([])), database_url).rows_after == 200
    changes = [{"id": 0, "name": "new"}, *({"id": n} for n in range(1, 181))]
    pipeline.extract(serve(api, json_response(changes)), tmp_path / "raw")
    pipeline.transform(tmp_path / "raw", tmp_path / "validated")
    assert pipeline.load(tmp_path / "validated", database_url).updated == 1
    assert sql("SELECT name, count(*) FROM t GROUP BY 1 ORDER BY 1") == [("new", 1), ("old", 199)]


def test_a_pipeline_with_no_key_loads_and_does_not_double(api, database_url):
    url = serve(api, json_response([{"id": 1}]))
    assert Pipeline("t", one_page, Item).run(url, database_url).inserted == 1
    with pytest.raises(WorkbookError, match="mode='append'"):
        Pipeline("t", one_page, Item).run(url, database_url)
    assert Pipeline("t", one_page, Item, mode="append").run(url, database_url).rows_after == 2


def test_a_record_may_change_between_pages_but_not_inside_one(api, database_url, sql):
    records = [{"id": 1, "name": "first"}, {"id": 2}, {"id": 1, "name": "later"}]
    url = serve(api, lambda r: json_response(records[r.number("offset", 0) :][: r.number("size", 9)]))
    with pytest.raises(WorkbookError, match="(?s)'first'.*'later'"):
        Pipeline("t", one_page, Item, key="id").run(url, database_url)
    run = Pipeline("t", Paging("", "size", 2, offset_param="offset", id="id"), Item, key="id").run(url, database_url)
    assert run.duplicates == 1 and sql("SELECT name FROM t WHERE id = 1") == [("later",)]


def test_json_numbers_keep_every_digit(api, database_url, sql, tmp_path):
    class Payment(BaseModel):
        amount: Decimal
        fee: Decimal
        rate: float | None
        extra: dict

    long = "12345678901234567.89"
    body = f'[{{"amount": {long}, "fee": 1.10, "rate": 0.50, "extra": {{"a": [{long}, NaN]}}}}]'
    pipeline, url = Pipeline("t", one_page, Payment, mode="append"), serve(api, Response(body.encode("ascii")))
    pipeline.run(url, database_url, raw=tmp_path / "raw")
    pipeline.transform(tmp_path / "raw", tmp_path / "validated")
    pipeline.load(tmp_path / "validated", database_url)
    load(Client().get(url).json, database_url, "plain")
    wanted = (long, "1.10", 0.5, f'{{"a": [{long}, null]}}')
    assert sql("SELECT amount::text, fee::text, rate, extra::text FROM t") == [wanted] * 2
    assert sql("SELECT amount::text FROM plain") == [(long,)]


@pytest.mark.parametrize("depth", [300, 900, 100_000])
def test_a_deep_answer_is_refused_with_the_limit(api, database_url, depth):
    class Document(BaseModel):
        doc: list

    url = serve(api, Response(b'[{"doc": ' + b"[" * depth + b"]" * depth + b"}]"))
    with pytest.raises(WorkbookError, match="more than 200 levels"):
        Pipeline("t", one_page, Document).run(url, database_url)


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://api.restcountries.com/countries/v5?limit=1", True),
        ("http://127.0.0.1:8000/countries/v5", True),
        ("http://api.restcountries.com/countries/v5", False),
        ("https://api.restcountries.com:8443/countries/v5", False),
        ("https://mirror.example/countries/v5", False),
        ("https://api.restcountries.com@mirror.example/", False),
        ("http://mirror.example\\@127.0.0.1/", False),
    ],
)
def test_where_a_key_may_go(url, allowed):
    assert services.may_receive_key(url, services.LIVE["countries_v5"]) == allowed


def test_a_key_is_not_sent_to_another_server(api, monkeypatch):
    monkeypatch.setattr("etl_workbook.services.LOOPBACK", set())  # the API is "elsewhere"
    monkeypatch.setenv("RESTCOUNTRIES_API_KEY", "s3cret")
    api.log.clear()
    with pytest.raises(WorkbookError, match="sent only to"):
        origin_of(api.base_url, ["countries_v5"])
    for client in (Client("s3cret"), Client(headers={"X-Api-Key": "s3cret"})):
        with pytest.raises(WorkbookError, match="never sent unencrypted"):
            client.get(api.url("schools"))
    monkeypatch.setattr("etl_workbook.services.LOOPBACK", {"localhost"})
    client = Client("s3cret")
    client.get(api.url("schools").replace("127.0.0.1", "localhost"))
    with pytest.raises(WorkbookError, match="another Client"):
        client.get(api.url("schools").replace("http:", "https:"))
    assert len(api.log) == 1
