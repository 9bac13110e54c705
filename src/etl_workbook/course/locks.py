"""Stop a statement that waits for a connection which somebody forgot, and name that connection."""

import contextlib
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass

import psycopg2
import sqlalchemy

from etl_workbook import postgres
from etl_workbook.errors import WorkbookError
from etl_workbook.postgres.databases import scratch_mark

IDLE_SECONDS = 3  # for which a statement waits for a connection that is doing nothing
BUSY_SECONDS = 20  # and for one that is at work
ELSEWHERE_SECONDS = 30  # and for one in another database, as the making of a replication slot does
# Statements that began during this cell, in the lesson's database or in a check's.
STUCK = """
    SELECT waiter.pid, holder.pid, holder.query, holder.application_name, holder.state = 'active',
           waiter.datname <> current_database(), nullif(holder.datname, waiter.datname)
    FROM pg_stat_activity AS waiter
    JOIN pg_stat_activity AS holder ON holder.pid = ANY(pg_blocking_pids(waiter.pid))
    WHERE waiter.wait_event_type = 'Lock' AND holder.wait_event_type IS DISTINCT FROM 'Lock'
      AND (waiter.datname = current_database() OR shobj_description(waiter.datid, 'pg_database') = %(checks)s)
      AND extract(epoch FROM now() - waiter.query_start) <= %(cell)s
      AND extract(epoch FROM now() - greatest(waiter.query_start, holder.state_change))
          >= CASE WHEN holder.datname <> waiter.datname THEN %(elsewhere)s
                  WHEN holder.state = 'active' THEN %(busy)s ELSE %(idle)s END
"""
CLOSE_OPEN = """
    SELECT pg_terminate_backend(pid, 2000) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()
      AND pid IN (SELECT pid FROM pg_locks)
"""


@dataclass(frozen=True)
class Holder:
    """The connection that has the lock."""

    pid: int
    statement: str
    program: str
    is_busy: bool
    is_in_a_check: bool
    other_database: str | None


class LockWatch(threading.Thread):
    """It asks the server, so it sees every driver and every program that a cell starts."""

    def __init__(self, database_url: str) -> None:
        super().__init__(name="lock-watch", daemon=True)
        self.database_url = database_url
        self.cell_began: float | None = time.monotonic()
        self.holder: Holder | None = None  # of the latest lock, until the learner has been told
        self.ended = threading.Event()

    def begin_cell(self) -> None:
        self.cell_began = time.monotonic()

    def end_cell(self) -> None:
        self.cell_began = None

    def run(self) -> None:
        while not self.ended.wait(0.5):
            if (began := self.cell_began) and time.monotonic() - began >= IDLE_SECONDS:
                with contextlib.suppress(WorkbookError, psycopg2.Error):  # the cell itself reports a lost server
                    self._cancel_stuck(began)

    def _cancel_stuck(self, began: float) -> None:
        with postgres.connect(self.database_url) as cursor:
            limits = {"cell": time.monotonic() - began + 0.1, "idle": IDLE_SECONDS, "busy": BUSY_SECONDS}
            cursor.execute(STUCK, limits | {"elsewhere": ELSEWHERE_SECONDS, "checks": scratch_mark()})
            for waiter, *holder in cursor.fetchall():
                self.holder = Holder(*holder)
                cursor.execute("SELECT pg_cancel_backend(%s)", [waiter])

    def take_message(self, namespace: Mapping[str, object]) -> str:
        holder, self.holder = self.holder, None
        return _explain(holder, namespace) if holder else ""


def close_open_connections(database_url: str) -> int:
    with postgres.connect(database_url) as cursor:
        cursor.execute(CLOSE_OPEN)
        return cursor.rowcount


def _explain(holder: Holder, namespace: Mapping[str, object]) -> str:
    statement = " ".join(holder.statement.split())[:120]
    names = [name for name, value in namespace.items() if not name.startswith("_") and _pid(value) == holder.pid]
    cure = "Run `lesson.close_connections()`, which undoes what was not committed. Then run this cell again."
    if holder.other_database:
        who = f"A connection to another database, {holder.other_database},"
        cure = "Close it, or restart the kernel of the notebook that opened it. Then run this cell again."
    elif holder.is_in_a_check:
        who = "Your answer has a second connection open, which"
        cure = "Do all of the work on one connection, or end its `with` block before you use another."
    elif names:
        who = f"The connection `{names[0]}` is still open, and"
        cure = f"Run `{names[0]}.close()`, or `{names[0]}.commit()` to keep its changes. Then run this cell again."
    else:
        who = f"A connection from {holder.program}" if holder.program else "Another open connection"
    doing = "It is still running" if holder.is_busy else "Its transaction has not ended since it ran"
    return f"A statement was waiting for a lock, and was stopped. {who} holds that lock. {doing} `{statement}`. {cure}"


def _pid(value: object) -> int | None:
    """The server's number for this connection, if it is one and is open."""
    if isinstance(value, sqlalchemy.Connection) and not (value.closed or value.invalidated):
        value = value.connection
    if isinstance(value, sqlalchemy.PoolProxiedConnection):
        value = value.dbapi_connection
    return value.info.backend_pid if isinstance(value, psycopg2.extensions.connection) and not value.closed else None
