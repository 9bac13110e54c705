"""Incremental loads: the manual's nightly job over a week of faults, the watermark, and what a night costs."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path

import pytest
from pydantic import BaseModel

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import Client, CursorPaging, Incremental, Paging, Pipeline, load, one_page
from etl_workbook.practice_api import Response, json_response


class Order(BaseModel):
    id: int
    status: str
    updated_at: datetime


ORDERS = Pipeline("orders", CursorPaging("data"), Order, "id", incremental=Incremental("updated_at", "updated_since"))


def order(id, day=1, status="placed"):
    return {"id": id, "status": status, "updated_at": f"2026-03-{day:02}T12:00:00Z"}


@pytest.fixture
def night(api, database_url):
    """Serve these orders, and run the pipeline."""

    def run(orders, pipeline=ORDERS, query="", **options):
        api.serve("orders", orders)
        api.log.clear()
        return pipeline.run(api.url("orders") + query, database_url, **options)

    return run


def test_the_manuals_nightly_job_ends_a_week_of_faults_with_the_right_tables(api, database_url, sql, monkeypatch):
    manual = Path(__file__).parents[2].joinpath("docs", "toolkit.md").read_text(encoding="utf-8")
    models, job = re.findall(r"```python\n(.*?)```", manual.partition("### Three APIs")[2], re.DOTALL)[:2]
    assert len(job.splitlines()) <= 25
    exec(models + job, names := {})
    monkeypatch.setattr("etl_workbook.etl.pipeline.Client", partial(Client, backoff=0))
    read = {"price": Decimal, "total": Decimal, "updated_at": datetime.fromisoformat}

    def truth(service):
        good = [record for record in api.records(service) if record.get("total") != "free"]
        return sorted(tuple(read.get(name, lambda v: v)(value) for name, value in record.items()) for record in good)

    def one_bad_in_a_handful():
        orders = api.records("orders")
        newest = max(orders, key=lambda order: order["updated_at"])
        api.serve("orders", [*orders, newest | {"id": 9001}, newest | {"id": 9002, "total": "free"}])

    def nothing_new():
        pass

    renamed = {"times": None, "old": "status", "new": "state"}
    week = [  # what happens in the day, the night's faults, and the tables that cannot be loaded
        (nothing_new, [("orders", "rate_limit", {"after": 2, "seconds": 0}), ("products", 503, {"times": 2})], []),
        (api.next_day, [("customers", "repeat_page", {"after": 2}), ("orders", "cut_off", {})], ["customers"]),
        (api.next_day, [("orders", "rename_field", renamed), ("products", "empty", {"after": 1})], ["orders"]),
        (
            api.next_day,
            [("orders", 500, {"after": 1, "times": None}), ("products", "html", {})],
            ["products", "orders"],
        ),
        (
            api.next_day,
            [("orders", "duplicates", {}), ("customers", "shift_pages", {"after": 1, "by": -1})],
            ["customers"],
        ),
        (one_bad_in_a_handful, [("customers", 429, {"retry_after": 0})], []),
        (nothing_new, [("products", "duplicates", {"times": None})], []),
    ]
    expected = {}
    for day, faults, failing in week:
        day()
        for service, kind, options in faults:
            api.fail(kind, service=service, **options)
        try:
            names["nightly"](api.base_url, database_url)
            failed = []
        except SystemExit as exit:
            failed = re.findall(r"^shop\.(\w+):", str(exit), re.MULTILINE)
        assert failed == failing and all(fault.times is None for fault in api.faults)
        api.heal()
        expected |= {
            service: truth(service) for service in ("customers", "products", "orders") if service not in failed
        }
        assert {service: sql(f"SELECT * FROM shop.{service} ORDER BY id") for service in expected} == expected
    first, second, *_, handful, quiet = sql(
        """SELECT extracted, inserted, quarantined FROM etl.runs
           WHERE table_name = 'shop.orders' AND status = 'succeeded' ORDER BY id"""
    )
    assert first == (600, 600, 0) and second[0] < 70 and second[1] == 40
    assert handful[0] < 10 and handful[1:] == (1, 1) and quiet[1] == 0
    assert sql("SELECT original::json ->> 'id' FROM etl.quarantine") == [("9002",)]


def test_late_rows_need_the_overlap(api, database_url):
    hasty = replace(ORDERS, table="hasty", incremental=replace(ORDERS.incremental, overlap=timedelta(0)))
    for pipeline in (ORDERS, hasty):
        pipeline.run(api.url("orders"), database_url)
    api.next_day()
    assert [pipeline.run(api.url("orders"), database_url).inserted for pipeline in (ORDERS, hasty)] == [40, 38]
    assert hasty.run(api.url("orders"), database_url, from_start=True).inserted == 2


def test_nothing_new_succeeds_and_nothing_is_deleted(api, night):
    assert night([]).watermark is None
    assert "watermark 2026-03-02T12:00:00+00:00" in str(night([order(1), order(2, 2)]))
    by_offset = replace(ORDERS, pages=Paging("data", "limit", 10, offset_param="offset"))
    runs = [night([]), night([], by_offset)]
    assert api.log[0].params["updated_since"] == "2026-03-02T11:00:00Z"
    api.services["orders"].answer = lambda request: Response(b"", 204)
    for run in (*runs, night([])):
        assert (run.status, run.extracted, run.rows_after, run.watermark[:10]) == ("succeeded", 0, 2, "2026-03-02")


@pytest.mark.parametrize(
    ("good", "bad", "passes"), [(4, 1, True), (1, 1, True), (60, 3, True), (9, 3, False), (1, 2, False), (0, 1, False)]
)
def test_a_few_bad_records_pass_and_a_bad_source_fails(night, sql, good, bad, passes):
    night([order(1)])
    orders = [order(id, 2, "paid" if id <= good else None) for id in range(1, good + bad + 1)]
    if passes:
        assert night(orders).quarantined == bad
    else:
        with pytest.raises(WorkbookError, match="records are bad"):
            night(orders)
    assert sql("SELECT max(watermark) FROM etl.watermarks") == [(f"2026-03-0{1 + passes}T12:00:00+00:00",)]


def test_old_bad_records_in_the_overlap_do_not_fail_a_quiet_night(night):
    orders = [order(id) for id in range(1, 100)] + [order(100, 2)] + [order(id, 2, None) for id in range(101, 105)]
    night(orders)
    assert night(orders).quarantined == 4
    with pytest.raises(WorkbookError, match="5 of 6 records are bad"):
        night([*orders, order(105, 3, None)])


def test_a_time_in_the_future_neither_moves_the_watermark_nor_blocks_its_correction(night, sql):
    assert night([order(1), order(2) | {"updated_at": "2926-03-01T12:00:00Z"}]).watermark.startswith("2026-03-01")
    run = night([order(1), order(2, 2, "paid"), order(3, 2)])
    assert (run.inserted, run.updated) == (1, 1)


def test_the_newest_version_wins_in_any_order(api, database_url, sql, caplog):
    versions = [order(1, 3, "shipped"), order(1, 1), order(1, 2, "paid"), order(2, 1), order(2, 2, "paid")]
    api.mount("/log", lambda request: json_response(versions))
    pipeline = replace(ORDERS, pages=one_page)
    assert pipeline.run(api.url("/log"), database_url).duplicates == 3
    versions[:] = [order(1, 1)]
    run = pipeline.run(api.url("/log"), database_url)
    assert (run.unchanged, run.watermark[:10]) == (1, "2026-03-03") and "those rows stay" in caplog.text
    assert sql("SELECT status FROM orders ORDER BY id") == [("shipped",), ("paid",)]


def test_an_emptied_table_and_another_address_start_from_the_beginning(night, database_url, sql):
    orders = [order(1), order(2, 9)]
    assert [night(orders).extracted for _ in range(2)] == [2, 1]
    assert [night(orders, query=query).extracted for query in ("?shop=b&api_key=s3cret", "")] == [2, 1]
    assert "s3cret" not in str(sql("SELECT * FROM etl.watermarks"))
    for emptying in ("DROP TABLE orders", "DELETE FROM orders"):
        sql(emptying)
        assert night(orders).inserted == 2
    load([{"id": 7}], database_url, "orders", mode="refresh", key="id", origin="practice", allow_shrink=True)
    assert night(orders).inserted == 2


@pytest.mark.parametrize(
    ("kind", "value", "settings", "sent"),
    [
        (int, 70, {}, "69"),
        (int, 70, {"overlap": 100}, None),
        (date, "2026-03-01", {}, "2026-02-28"),
        (datetime, "2026-03-01T07:00:00.5+07:00", {}, "2026-02-28T23:00:00Z"),
        (datetime, 1_700_003_600, {"format": lambda time: int(time.timestamp())}, "1700000000"),
    ],
)
def test_each_kind_of_watermark(api, database_url, kind, value, settings, sent):
    class Row(BaseModel):
        at: kind

    api.mount("/rows", lambda request: json_response([{"at": value}]))
    pipeline = Pipeline("t", one_page, Row, "at", incremental=Incremental("at", "since", **settings))
    assert [pipeline.run(api.url("/rows"), database_url).unchanged for _ in range(2)] == [0, 1]
    assert [request.params.get("since") for request in api.log] == [None, sent]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"mode": "snapshot"}, "never deletes"),
        ({"key": ()}, "give it a key"),
        ({"incremental": Incremental("status", "since")}, "datetime, date or int"),
        ({"incremental": Incremental("updated_at", "since", 60)}, "timedelta"),
        ({"incremental": Incremental("id", "since", -1)}, "zero or more"),
    ],
)
def test_a_pipeline_that_would_lose_rows_is_refused(change, said):
    with pytest.raises(WorkbookError, match=said):
        replace(ORDERS, **change)


def test_in_separate_tasks_and_from_kept_answers(api, database_url, sql, tmp_path):
    with pytest.raises(WorkbookError, match="database_url"):
        ORDERS.extract(api.url("orders"), tmp_path)
    extracted = []
    for day in "123":
        extracted.append(ORDERS.extract(api.url("orders"), tmp_path / day, database_url=database_url))
        ORDERS.transform(tmp_path / day, tmp_path / "validated")
        last = ORDERS.load(tmp_path / "validated", database_url)
        api.next_day()
    assert extracted[0] == 600 and max(extracted[1:]) < 70 and last.rows_after == 680
    table = sql("SELECT * FROM orders ORDER BY id")
    sql("DROP TABLE orders")
    marks = [ORDERS.rebuild(tmp_path / day, database_url).watermark for day in "31323"]
    assert marks[0] is None and marks[1] == marks[2] < marks[3] < marks[4] == last.watermark  # a gap is never passed
    assert sql("SELECT * FROM orders ORDER BY id") == table
    api.fail(404)
    with pytest.raises(WorkbookError, match="404"):
        ORDERS.extract(api.url("orders"), tmp_path / "4", database_url=database_url)
    assert sql("SELECT status FROM etl.runs ORDER BY id DESC LIMIT 1") == [("failed",)]


def test_a_trigger_that_swallows_rows_undoes_the_night(night, sql):
    night([order(1)])
    sql("CREATE FUNCTION swallow() RETURNS trigger AS 'BEGIN RETURN NULL; END' LANGUAGE plpgsql")
    sql("CREATE TRIGGER swallow BEFORE INSERT ON orders FOR EACH ROW WHEN (new.id = 2) EXECUTE FUNCTION swallow()")
    with pytest.raises(WorkbookError, match="do not add up"):
        night([order(2, 2), order(3, 2)])
    assert sql("SELECT count(*) FROM etl.watermarks") == [(1,)]


def test_a_partitioned_table_is_counted(night, sql):
    sql("CREATE TABLE orders (id bigint PRIMARY KEY) PARTITION BY RANGE (id)")
    sql("CREATE TABLE all_orders PARTITION OF orders DEFAULT")
    assert [night([order(id, id)]).rows_after for id in (1, 2)] == [1, 2]


def test_a_night_reads_no_more_of_a_large_table_than_its_own_rows(night, sql):
    def rows_read():
        others = "backend_type = 'client backend' AND datname = current_database() AND pid <> pg_backend_pid()"
        while sql(f"SELECT 1 FROM pg_stat_activity WHERE {others}"):  # each reports its figures as it ends
            pass
        return sql("SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname = 'orders'")[0][0]

    night([order(1)])
    sql("ALTER TABLE orders SET (autovacuum_enabled = off)")
    sql("INSERT INTO orders SELECT id, 'placed', '2026-01-01' FROM generate_series(2, 250000) AS id")
    rows_read()
    assert night([order(1)]).rows_before == 250_000  # rows were added by hand, so it counts them
    for day in (2, 3):
        before = rows_read()
        changed, new = range(1, 250_000, 5000), range(day * 10**6, day * 10**6 + 50)
        run = night([order(id, day) for id in (*changed, *new)])
        assert (run.updated, run.inserted, run.rows_after) == (50, 50, 250_000 + 50 * (day - 1))
        assert 50 <= rows_read() - before < 500
    sql("DELETE FROM orders WHERE id = 2")
    rows_read()
    assert night([]).rows_after == 250_099
