"""One connection to PostgreSQL through ADBC, which sends Arrow data as binary COPY.

Statements run in a second thread. Python handles Ctrl-C and SIGTERM only between its own steps, so the first thread
must stay free: to cancel a long statement, and to say what it waits for.
"""

import logging
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import pyarrow as pa
from adbc_driver_manager import dbapi
from adbc_driver_postgresql import _driver_path

from etl_workbook.disks import full_disk_message
from etl_workbook.errors import WorkbookError
from etl_workbook.paths import readable_path

log = logging.getLogger(__name__)
T = TypeVar("T")
LONGEST_NAME = 63  # bytes; PostgreSQL would cut a longer name short, and two names could become one
MOST_COLUMNS = 1600
SLICE = 5000  # rows
PATIENCE = 2  # seconds of a statement between looks for what blocks it
KEEPALIVES = {"keepalives_idle": "30", "keepalives_interval": "10"}  # notice a dead network in minutes, not hours
SETTINGS = {
    "TimeZone": "UTC",
    "client_min_messages": "error",
    "default_transaction_isolation": "read committed",  # so that a run that waited sees what the other committed
    "work_mem": "128MB",
    "maintenance_work_mem": "256MB",
    "temp_buffers": "128MB",
    "default_statistics_target": "10",  # only the keys of scratch tables are analysed, and a small sample will do
    "jit": "off",
}
TOO_WIDE = (
    "A row is too wide for PostgreSQL, which keeps about 8,000 bytes of short values in a row: 1,000 columns of whole "
    "numbers or times, or 300 of any kind. Nothing was loaded. Split the columns between two tables."
)
BLOCKERS = """
    SELECT pid, concat_ws(', ', 'user ' || usename, nullif(application_name, ''), state) FROM pg_stat_activity
    WHERE pid = ANY (pg_blocking_pids($1::int))"""


class DatabaseError(WorkbookError):
    def __init__(self, error: dbapi.Error) -> None:
        cause = _cause(error)
        general = f"PostgreSQL stopped the load: {cause}. Nothing was loaded. Fix that and run again."
        super().__init__(full_disk_message(error) or (TOO_WIDE if "row is too big" in cause else general))
        self.sqlstate = error.sqlstate


def quote(*names: str) -> str:
    """A name, or a schema and a name, as SQL."""
    for name in names:
        if re.search("[\0\ud800-\udfff]", name) or not 0 < len(name.encode("utf-8")) <= LONGEST_NAME:
            raise WorkbookError(f"PostgreSQL cannot use the name {name!r}. Choose one of 1 to {LONGEST_NAME} bytes.")
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def name_list(names: Iterable[str]) -> str:
    return ", ".join(map(quote, names))


def same_key(key: Iterable[str]) -> str:
    """SQL that matches the rows called `t` and `s`."""
    return " AND ".join(f"t.{name} = s.{name}" for name in map(quote, key))


class Database:
    def __init__(self, url: str) -> None:
        self._url, self._connection = url, _open(url)
        self._job: Future | None = None
        self._thread: threading.Thread | None = None
        self._stopping = False
        self._blockers: list[tuple] = []
        self._pid = 0
        self.scratch_schema = "pg_temp"
        self._scratch_tables: list[str] = []

    def set_up(self) -> None:
        settings = ", ".join(f"set_config('{name}', '{to}', false)" for name, to in SETTINGS.items())
        self._pid = self.value(f"SELECT pg_backend_pid(), {settings}")

    def query(self, sql: str, *parameters: object) -> list[tuple]:
        """Run a statement that answers with rows. Parameters are $1, $2 and so on."""
        return self._run(lambda cursor: cursor.execute(sql, parameters or None).fetchall())

    def value(self, sql: str, *parameters: object) -> Any:
        rows = self.query(sql, *parameters)
        return rows[0][0] if rows else None

    def execute(self, sql: str) -> int:
        """Run a statement, and say how many rows it changed."""

        def statement(cursor: dbapi.Cursor) -> int:
            cursor.executemany(sql, None)
            return cursor.rowcount

        return self._run(statement)

    def copy(self, rows: pa.Table, schema: str, table: str) -> None:
        # In slices, so that the server stores one while the driver encodes the next.
        self._run(lambda cursor: cursor.adbc_ingest(table, rows.to_reader(SLICE), "append", db_schema_name=schema))

    def keep_scratch_in(self, schema: str) -> None:
        """A role that may not make temporary tables makes ordinary ones here. Nobody else ever sees them."""
        if not self.value("SELECT has_database_privilege(current_database(), 'TEMPORARY')"):
            self.scratch_schema = schema

    def scratch_name(self, name: str) -> str:
        return f"etl_{name}_{self._pid}"

    def scratch(self, name: str) -> str:
        """As SQL, the name of something that lasts only for this transaction."""
        return quote(self.scratch_schema, self.scratch_name(name))

    def create_scratch(self, name: str, definition: str) -> int:
        """`definition` is "(columns)" or "AS query". Returns the number of rows."""
        self._scratch_tables.append(self.scratch(name))
        kind = "TEMP" if self.scratch_schema == "pg_temp" else "UNLOGGED"
        return self.execute(f"CREATE {kind} TABLE {self.scratch(name)} {definition}")

    def drop_scratch(self) -> None:
        """Call before the commit."""
        if self._scratch_tables:
            self.execute(f"DROP TABLE {', '.join(self._scratch_tables)}")
            self._scratch_tables.clear()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN")
        try:
            yield
        except BaseException:
            self._stop()
            with suppress(DatabaseError):  # a server that has gone has rolled back already
                self.execute("ROLLBACK")
            raise
        self.execute("COMMIT")

    def start(self, work: Callable[[], object]) -> None:
        """Do the work in the second thread, once what it is doing now has finished."""
        self.finish()
        self._thread, self._job = _thread_for(work)
        self._thread.start()

    def finish(self) -> Any:
        """Wait for the second thread, and give its result."""
        if not (job := self._job):
            return None
        while not wait([job], PATIENCE).done:
            self._say_what_blocks()
        self._job = None
        return job.result()

    def close(self) -> None:
        self._stop()
        if self._job:  # it cannot be closed while in use
            self._job.add_done_callback(lambda _: self._connection.close())
        else:
            self._connection.close()

    def _run(self, statement: Callable[[dbapi.Cursor], T]) -> T:
        if self._stopping:
            raise DatabaseError(dbapi.OperationalError("it was cancelled", status_code=11))
        if threading.current_thread() is not self._thread:
            self.start(lambda: self._run(statement))
            return self.finish()
        try:
            with self._connection.cursor() as cursor:
                return statement(cursor)
        except dbapi.Error as error:
            raise DatabaseError(error) from None

    def _stop(self) -> None:
        """Cancel what the second thread is doing. If the server does not answer, give the connection up."""
        if not self._job or self._stopping:
            return
        self._stopping = True
        for _ in range(6):  # a request that arrives between two statements does nothing
            if wait([self._job], 0.05).done:
                self._job, self._stopping = None, False
                return
            thread, cancelled = _thread_for(self._connection.adbc_cancel)
            thread.start()
            wait([cancelled], 0.4)
            wait([self._job], 0.1)

    def _say_what_blocks(self) -> None:
        def look() -> list[tuple]:
            with _open(self._url) as connection, connection.cursor() as cursor:
                return cursor.execute(BLOCKERS, [self._pid]).fetchall()

        thread, found = _thread_for(look)
        thread.start()
        if not wait([found], PATIENCE).done or found.exception():
            return
        for pid, who in found.result():
            if pid not in dict(self._blockers):
                log.warning(
                    "Waiting for a lock that another connection holds: process %s (%s). The load goes on when that "
                    "one commits or closes. If it is yours, close it, or run SELECT pg_terminate_backend(%s). "
                    "Ctrl-C stops the load.",
                    *(pid, who, pid),
                )
        self._blockers = found.result()


def _thread_for(work: Callable[[], object]) -> tuple[threading.Thread, Future]:
    """Python would wait at exit for an executor's thread, even if the server never answered it."""
    result: Future = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    return threading.Thread(target=run, daemon=True), result


@contextmanager
def connect(url: str) -> Iterator[Database]:
    database = Database(url)
    try:
        database.set_up()
        yield database
    finally:
        database.close()


def _open(url: str) -> dbapi.Connection:
    found = Path(_driver_path())  # the driver's own `connect` takes no other path
    driver = str(readable_path(found.parent) / found.name)
    try:
        return dbapi.connect(driver=driver, db_kwargs={"uri": _libpq_url(url)}, autocommit=True)
    except dbapi.Error as error:
        cause = re.sub(r'(token|URI): ".*"', r"\1", _cause(error))  # libpq quotes the part it cannot read
        raise WorkbookError(
            full_disk_message(error)
            or f"Cannot connect to PostgreSQL: {cause}. "
            "Check that it is running, and the URL's host, user and password."
        ) from None


def _libpq_url(url: str) -> str:
    url, known = re.subn(r"^postgres(ql)?(\+\w+)?://", "postgresql://", url.strip().replace(" ", "%20"))
    # With a stray @ or / in it, part of a password would be taken for the host, and shown in the error.
    if not known or not re.fullmatch(r"postgresql://([^@/?#]*@)?[^@?#]*(\?[^@]*)?", url):
        raise WorkbookError(
            "The database URL should look like postgresql://user:password@host:port/name, "
            "with any @ / ? # in the password percent-encoded."
        )
    defaults = {"connect_timeout": "10", "client_encoding": "UTF8"} | KEEPALIVES
    extra = "&".join(f"{name}={value}" for name, value in defaults.items() if f"{name}=" not in url)
    return url + ("&" if urlsplit(url).query else "?") + extra if extra else url


def _cause(error: dbapi.Error) -> str:
    """The server's own words, without the driver's wrapping or our SQL."""
    text = re.split(r"Query was:|\. SQLSTATE|\nLINE \d", str(error))[0]
    text = re.sub(r"^.*(ERROR:|Failed to connect:|\[libpq\])", "", text, count=1, flags=re.DOTALL)
    return " ".join(text.split()).rstrip(".")
