"""A load that meets a lock, a signal, a lost connection or a full disk."""

import errno
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg2
import pytest

from etl_workbook.disks import full_disk_message
from etl_workbook.errors import WorkbookError
from etl_workbook.etl import ledger, load
from etl_workbook.pipelines import universities

needs_dev_full = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


@contextmanager
def losing_a_commit(database_url, *, delivered, stays_up=True):
    """A URL through a proxy that drops the connection at the COMMIT of a load's rows."""
    server, listener = urlsplit(database_url), socket.create_server(("127.0.0.1", 0))
    dropped = threading.Event()

    def forward(source, target, lost):
        counted = False
        with suppress(OSError):
            while part := source.recv(2**16):
                counted = counted or b"finished_at = clock_timestamp()" in part
                if counted and b"COMMIT" in part:
                    lost.set()
                    dropped.set()
                    if not delivered:
                        break
                elif lost.is_set():  # the reply
                    break
                target.sendall(part)
        for end in (source, target):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        source.close()

    def accept():
        with suppress(OSError):
            while True:
                client, lost = listener.accept()[0], threading.Event()
                if dropped.is_set() and not stays_up:
                    client.close()
                    continue
                upstream = socket.create_connection((server.hostname, server.port))
                for ends in ((client, upstream), (upstream, client)):
                    threading.Thread(target=forward, args=(*ends, lost), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    with listener:
        yield database_url.replace(f":{server.port}/", f":{listener.getsockname()[1]}/") + "?sslmode=disable"
    assert dropped.is_set()


def test_a_commit_whose_reply_is_lost_is_a_success(database_url, sql):
    with losing_a_commit(database_url, delivered=True) as url:
        assert load([{"a": 1}], url, "t").status == "succeeded"
    assert sql("SELECT * FROM t") == [(1,)]


def test_a_commit_that_never_arrived_loaded_nothing(database_url, sql):
    with losing_a_commit(database_url, delivered=False) as url, pytest.raises(WorkbookError, match="Nothing was"):
        load([{"a": 1}], url, "t")
    assert sql("SELECT to_regclass('t')") == [(None,)]


def test_with_no_way_to_ask_the_message_says_how_to_tell(database_url, sql, monkeypatch):
    monkeypatch.setattr(ledger, "ASKING_TIME", 0.5)
    question = "SELECT status FROM etl.runs WHERE id = 1"
    proxy = losing_a_commit(database_url, delivered=True, stays_up=False)
    with proxy as url, pytest.raises(WorkbookError, match=f"unknown.*{question}"):
        load([{"a": 1}], url, "t")
    assert sql(question) == [("succeeded",)]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(
    ("holding", "stop"),
    [
        ("LOCK universities", signal.SIGTERM),
        ("SELECT FROM universities FOR UPDATE", signal.SIGINT),
        (None, signal.SIGTERM),
    ],
)
def test_a_waiting_load_says_why_and_stops_when_told(api, database_url, sql, tmp_path, holding, stop):
    universities.pipeline.run(api.url("universities"), database_url)
    sql("UPDATE universities SET country = 'old'")
    asleep = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
    sql("CREATE FUNCTION slow() RETURNS trigger AS 'BEGIN PERFORM pg_sleep(600); END' LANGUAGE plpgsql")
    sql("CREATE TRIGGER slow AFTER UPDATE ON universities EXECUTE FUNCTION slow()")
    command = [sys.executable, "-m", "etl_workbook", "ingest", "universities", "--url", api.url("universities")]
    environment = os.environ | {"WORKBOOK_DATABASE_URL": database_url, "WORKBOOK_HOME": str(tmp_path)}
    with closing(psycopg2.connect(database_url)) as other:
        other.cursor().execute(holding or "SELECT 1")
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
            try:
                if holding:
                    assert f"another connection holds: process {other.get_backend_pid()}" in process.stderr.readline()
                while not holding and sql(asleep) == [(0,)]:
                    assert process.poll() is None
                process.send_signal(stop)
                assert process.wait(30) != 0 and "Traceback" not in process.stderr.read()
            finally:
                process.kill()
    sql("SET lock_timeout = '5s'; LOCK universities")
    assert sql("SELECT DISTINCT country FROM universities") == [("old",)]


@needs_dev_full
def test_a_full_raw_folder_is_named(api, database_url, tmp_path):
    (tmp_path / "page-00001.json").symlink_to("/dev/full")
    with pytest.raises(WorkbookError, match=f"disk that holds the folder {tmp_path} is full"):
        universities.pipeline.run(api.url("universities"), database_url, raw=tmp_path)


@needs_dev_full
def test_a_full_temporary_folder_is_named(database_url, monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", lambda: open("/dev/full", "w+b"))  # noqa: SIM115
    with pytest.raises(WorkbookError, match="disk that holds the temporary folder .* is full"):
        load([{"a": "\0"}, *[{"a": "b"}] * 99], database_url, "t")


def test_a_full_server_is_named_through_any_driver(database_url, sql):
    sql("CREATE FUNCTION no_room() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql")
    sql("CREATE TABLE t (a int); CREATE TRIGGER no_room BEFORE INSERT ON t EXECUTE FUNCTION no_room()")
    with pytest.raises(WorkbookError, match="disk of the PostgreSQL server is full"):
        load([{"a": 1}], database_url, "t")
    with pytest.raises(psycopg2.Error) as caught:
        sql("INSERT INTO t VALUES (1)")
    assert "PostgreSQL server is full" in full_disk_message(caught.value)


def test_only_a_full_disk_gets_that_message():
    assert "holds a.csv is full" in full_disk_message(OSError(errno.ENOSPC, "No space", "a.csv"))
    assert full_disk_message(OSError(errno.EACCES, "Denied", "a.csv")) is None
