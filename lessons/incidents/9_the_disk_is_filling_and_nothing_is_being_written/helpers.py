"""Stage incident 9. Reading this gives the cause away."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from sqlalchemy import Engine, text

from _support.changes import peek
from _support.incidents import execute, job_log
from etl_workbook.practice_api import PracticeApi

__all__ = ["peek", "stage"]

FIRST_NIGHT = datetime(2026, 11, 28, 2, tzinfo=UTC)
OPEN_NIGHTS, NIGHTS = 4, 11
TABLES = """
    DROP PUBLICATION IF EXISTS for_warehouse;
    DROP SCHEMA IF EXISTS app, warehouse CASCADE;
    CREATE SCHEMA app;
    CREATE SCHEMA warehouse;
    CREATE TABLE app.bookings (bike_id integer PRIMARY KEY, station text);
    CREATE TABLE warehouse.bookings (bike_id integer PRIMARY KEY, station text);
    CREATE TABLE app.docks (dock_id integer PRIMARY KEY, battery integer);
    INSERT INTO app.docks SELECT generate_series(1, 200), 100
"""
SLOT_LOG = "CREATE TABLE warehouse.slot_log (day date, reader text, position bigint, log_end bigint)"
RECORD = """
    INSERT INTO warehouse.slot_log
    SELECT :day, :reader, confirmed_flush_lsn - '0/0', pg_current_wal_flush_lsn() - '0/0'
    FROM pg_replication_slots WHERE slot_name = :slot
"""
BOOK = """
    DELETE FROM app.bookings;
    INSERT INTO app.bookings SELECT generate_series(1, :bikes), 'Mill Lane'
"""


def stage(api: PracticeApi, engine: Engine, job: Callable[..., None], slots: dict[str, str]) -> str:
    """Make a slot for each reader, run the job for eleven nights, and return its log."""
    ours = "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"
    execute(engine, ours)
    execute(engine, f"{TABLES}; {SLOT_LOG}; CREATE PUBLICATION for_warehouse FOR TABLE app.bookings")
    for slot in slots.values():
        execute(engine, "SELECT pg_create_logical_replication_slot(:slot, 'pgoutput')", {"slot": slot})
    with job_log(api.clock) as log:
        for night in range(NIGHTS):
            now = FIRST_NIGHT + timedelta(days=night)
            api.clock.set(now.timestamp())
            _docks_report(engine)
            if night < OPEN_NIGHTS:
                execute(engine, BOOK, {"bikes": [12, 9, 5, 0][night]})
            job(engine, slots["warehouse"], peek)
            if night % 2 == 0:
                catch_up = "SELECT pg_replication_slot_advance(:slot, pg_current_wal_flush_lsn())"
                execute(engine, catch_up, {"slot": slots["billing"]})
            for reader, slot in slots.items():
                execute(engine, RECORD, {"day": now.date(), "reader": reader, "slot": slot})
    return "\n".join(log)


def _docks_report(engine: Engine) -> None:
    with engine.begin() as connection:
        for _hour in range(12):
            connection.execute(text("UPDATE app.docks SET battery = (battery + 99) % 101"))
