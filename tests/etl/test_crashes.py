"""Whatever goes wrong, the table is the old one or the new one, and a rerun ends with the right rows."""

import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from random import Random

import psycopg2
import pytest

from etl_workbook import postgres
from etl_workbook.errors import WorkbookError
from etl_workbook.etl import Client
from etl_workbook.pipelines import schools
from etl_workbook.practice_api import PracticeApi

SMALL_PAGES = replace(schools.pipeline, pages=replace(schools.pages, size=100))
TABLE = "SELECT id, address FROM schools"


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


@pytest.mark.parametrize("kills", [3, pytest.param(100, marks=pytest.mark.opt_in)])
def test_a_killed_run_leaves_the_old_table_or_the_new(database_url, sql, kills):
    random, seen = Random(3), Counter()
    environment = os.environ | {"WORKBOOK_DATABASE_URL": database_url}
    with PracticeApi(schools=4500) as api:
        command = [sys.executable, "-m", "etl_workbook", "ingest", "schools", "--url", api.url("schools")]
        schools.pipeline.run(api.url("schools"), database_url)
        for _ in range(kills):
            old, [(runs,)] = sorted(sql(TABLE)), sql("SELECT max(id) FROM etl.runs")
            began = time.monotonic()
            assert schools.pipeline.run(api.url("schools"), database_url).unchanged == len(old)
            span = time.monotonic() - began
            api.next_day()
            api.log.clear()
            with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
                while not api.log and process.poll() is None:  # a kill during the imports would prove nothing
                    time.sleep(0.005)
                time.sleep(random.uniform(0, 1.3 * span))
                process.kill()
            sql("LOCK schools")  # until the server has dealt with the last thing that the run sent
            [(status,)] = sql(f"SELECT status FROM etl.runs WHERE id > {runs + 1}")
            seen[status] += 1
            assert sorted(sql(TABLE)) == {"unfinished": old, "succeeded": truth(api)}[status]
            assert schools.pipeline.run(api.url("schools"), database_url).rows_after == len(truth(api))
            assert sorted(sql(TABLE)) == truth(api)
    print(seen)
    assert seen["unfinished"]


def test_two_runs_at_once_take_turns(api, database_url, sql):
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(schools.pipeline.run, [api.url("schools")] * 2, [database_url] * 2))
    assert sorted((run.inserted, run.unchanged) for run in runs) == [(0, 5000), (5000, 0)]
    assert sorted(sql(TABLE)) == truth(api)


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
