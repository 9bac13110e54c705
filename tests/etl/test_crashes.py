"""Whatever goes wrong, the table is the old one or the new one, and a rerun ends with the right rows."""

import runpy
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

import psycopg2
import pytest

from etl_workbook import postgres
from etl_workbook.errors import WorkbookError
from etl_workbook.etl import Client
from etl_workbook.pipelines import schools
from etl_workbook.practice_api import PracticeApi

SMALL_PAGES = replace(schools.pipeline, pages=replace(schools.pages, size=100))
TABLE = "SELECT id, address FROM schools"
NIGHTLY = Path(__file__).with_name("nightly.py")


def truth(api):
    return sorted((school["id"], school["alamat_jalan"].strip()) for school in api.records("schools"))


@pytest.mark.parametrize("times", [1, None])
def test_every_fault_leaves_the_old_table_or_the_new(database_url, sql, times):
    faults = [(kind, {}) for kind in (404, 500, "cut_off", "html", "error_object", "empty", "repeat_page")]
    faults += [(kind, {}) for kind in ("frozen", "duplicates", "shift_pages")]
    faults += [
        (429, {"retry_after": 0}),
        ("hang", {}),
        ("shift_pages", {"by": -1}),
        ("retired", {"service": "schools"}),
    ]
    faults += [("rename_field", {"old": field, "new": "other"}) for field in ("id", "lintang", "dataSekolah")]
    survived = set()
    with PracticeApi(schools=350) as api:
        SMALL_PAGES.run(api.url("schools"), database_url)
        for kind, options in faults:
            old = truth(api)
            api.next_day()
            api.fail(kind, times=times, after=1, **options)
            client = Client(backoff=0, attempts=2, timeout=0.5 if kind == "hang" else 15)
            try:
                SMALL_PAGES.run(api.url("schools"), database_url, client=client)
            except WorkbookError:
                assert sorted(sql(TABLE)) == old, kind
            else:
                survived.add(kind)
                assert sorted(sql(TABLE)) == truth(api), kind
            api.heal()
            assert SMALL_PAGES.run(api.url("schools"), database_url).rows_after == len(truth(api))
            assert sorted(sql(TABLE)) == truth(api), kind
    assert survived == ({429, 500, "cut_off", "hang", "duplicates"} if times else {"duplicates"})


class Night:
    """A table that was loaded yesterday, and tonight's run of it in a process of its own."""

    def __init__(self, api, service, database_url, sql):
        self.api, self.service, self.database_url, self.sql = api, service, database_url, sql
        self.pipeline = runpy.run_path(str(NIGHTLY))["PIPELINES"][service]
        self.run()

    def run(self):
        return self.pipeline.run(self.api.url(self.service), self.database_url)

    def rows(self):
        return sorted(
            self.sql(f"SELECT id, {'address' if self.service == 'schools' else 'status'} FROM {self.service}")
        )

    def truth(self):
        if self.service == "schools":
            return truth(self.api)
        return sorted((order["id"], order["status"]) for order in self.api.records("orders"))

    def start(self, *arguments):
        self.old, [(self.last_run,)] = self.rows(), self.sql("SELECT max(id) FROM etl.runs")
        self.api.next_day()
        return subprocess.Popen(
            [sys.executable, NIGHTLY, self.service, self.api.url(self.service), self.database_url, *map(str, arguments)]
        )

    def outcome(self):
        """The killed run's status, once the table is shown to agree with it, and a rerun to end rightly."""
        self.sql(f"LOCK {self.service}")  # until the server has dealt with the last thing that the run sent
        [(status,)] = self.sql(f"SELECT status FROM etl.runs WHERE id > {self.last_run}") or [(None,)]
        assert self.rows() == (self.truth() if status == "succeeded" else self.old)
        if self.service == "orders":
            marks = self.sql(f"SELECT count(*) FROM etl.watermarks WHERE run_id > {self.last_run}")
            assert marks == [(status == "succeeded",)]
        assert self.run().rows_after == len(self.truth()) and self.rows() == self.truth()
        return status


@pytest.fixture
def night(request, database_url, sql):
    with PracticeApi(schools=350) as api:
        yield Night(api, request.param, database_url, sql)


def wait_until(has_happened, process):
    while not has_happened():
        assert process.poll() is None
        time.sleep(0.01)


@pytest.mark.parametrize("night", ["schools", "orders"], indirect=True)
def test_a_run_killed_between_two_pages_leaves_the_old_table(night):
    night.api.log.clear()
    night.api.fail("hang", after=1, seconds=3600)
    with night.start() as process:
        wait_until(lambda: len(night.api.log) > 1, process)
        process.kill()
    assert night.outcome() == "unfinished"


@pytest.mark.parametrize(
    ("night", "when", "status"),
    [
        ("schools", "AFTER DELETE ON schools", "unfinished"),
        ("orders", "AFTER INSERT ON etl.watermarks", "unfinished"),
        ("orders", "AFTER INSERT ON etl.watermarks INITIALLY DEFERRED", "succeeded"),  # inside the COMMIT
    ],
    indirect=["night"],
)
def test_a_run_killed_while_it_writes_leaves_the_old_table_or_the_new(night, database_url, sql, when, status):
    stall = "BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END"
    sql(f"CREATE FUNCTION stall() RETURNS trigger AS '{stall}' LANGUAGE plpgsql")
    sql(f"CREATE CONSTRAINT TRIGGER stall {when} FOR EACH ROW EXECUTE FUNCTION stall()")
    stalled = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"
    with closing(psycopg2.connect(database_url)) as gate:
        gate.cursor().execute("SELECT pg_advisory_lock(7)")
        with night.start() as process:
            wait_until(lambda: sql(stalled), process)
            process.kill()
    assert night.outcome() == status


@pytest.mark.opt_in
@pytest.mark.parametrize("night", ["schools", "orders"], indirect=True)
def test_a_run_killed_after_any_statement_leaves_the_old_table_or_the_new(night):
    seen = Counter()
    for statements in count(1):
        if night.start(statements).wait() == 0:
            break
        seen[night.outcome()] += 1
    print(seen)
    assert seen["unfinished"] > 20 and seen["succeeded"] == 1


@pytest.mark.parametrize("night", ["schools", "orders"], indirect=True)
@pytest.mark.parametrize("is_first_load", [True, False])
def test_two_runs_at_once_take_turns(night, sql, caplog, is_first_load):
    def once_the_other_waits(client, url):
        deadline = time.monotonic() + 60
        while "Waiting for another run" not in caplog.text:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        yield from pages(client, url)

    old = set() if is_first_load else {id for id, _ in night.rows()}
    if is_first_load:
        sql(f"DROP TABLE {night.service}; DROP SCHEMA etl CASCADE")
    night.api.next_day()
    pages, night.pipeline = night.pipeline.pages, replace(night.pipeline, pages=once_the_other_waits)
    with ThreadPoolExecutor(2) as pool:
        second, first = sorted(pool.map(Night.run, [night] * 2), key=lambda run: run.inserted)
    assert first.inserted == len({id for id, _ in night.truth()} - old) and second.unchanged == second.extracted
    assert night.rows() == night.truth()
    if night.service == "orders":  # the one that waited starts from the other's watermark
        assert second.extracted < 15 and second.watermark == first.watermark


def test_a_server_restart_during_the_load_loses_nothing():
    def rows(statement):
        with closing(psycopg2.connect(server.url)) as connection, connection.cursor() as cursor:
            cursor.execute(statement)
            return sorted(cursor)

    def restarting(client, url):
        for number, page in enumerate(SMALL_PAGES.pages(client, url)):
            if number == 2:
                server.stop()
                server.start()
            yield page

    with PracticeApi(schools=350) as api, postgres.temporary_server() as server:
        SMALL_PAGES.run(api.url("schools"), server.url)
        old = truth(api)
        api.next_day()
        with pytest.raises(WorkbookError, match="run again"):
            replace(SMALL_PAGES, pages=restarting).run(api.url("schools"), server.url)
        assert rows(TABLE) == old
        SMALL_PAGES.run(api.url("schools"), server.url)
        assert rows(TABLE) == truth(api)
        assert [status for _, status in rows("SELECT id, status FROM etl.runs")] == [
            "succeeded",
            "unfinished",
            "succeeded",
        ]
