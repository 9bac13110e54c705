"""One connection to PostgreSQL through ADBC, which sends Arrow data as binary COPY."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa
from adbc_driver_postgresql import dbapi

from etl_workbook.errors import WorkbookError

LONGEST_NAME = 63  # bytes; PostgreSQL would cut a longer name short, and two names could become one
SLICE = 5000  # rows
SETTINGS = {
    "TimeZone": "UTC",
    "client_min_messages": "error",
    "default_transaction_isolation": "read committed",  # so that a run that waited sees what the other committed
    "work_mem": "128MB",
    "maintenance_work_mem": "256MB",
    "temp_buffers": "128MB",
    "jit": "off",
}


class DatabaseError(WorkbookError):
    def __init__(self, error: dbapi.Error) -> None:
        super().__init__(
            f"PostgreSQL stopped the load: {_cause(error)}. Nothing is half loaded. Fix that and run again."
        )
        self.sqlstate = error.sqlstate


def quote(*names: str) -> str:
    """A name, or a schema and a name, as SQL."""
    for name in names:
        if re.search("[\0\ud800-\udfff]", name) or not 0 < len(name.encode("utf-8")) <= LONGEST_NAME:
            raise WorkbookError(f"PostgreSQL cannot use the name {name!r}. Choose one of 1 to {LONGEST_NAME} bytes.")
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


class Database:
    def __init__(self, connection: dbapi.Connection) -> None:
        self._connection = connection

    def query(self, sql: str, *parameters: Any) -> list[tuple]:
        """Run a statement that answers with rows. Parameters are $1, $2 and so on."""
        with self._cursor() as cursor:
            return cursor.execute(sql, parameters or None).fetchall()

    def value(self, sql: str, *parameters: Any) -> Any:
        rows = self.query(sql, *parameters)
        return rows[0][0] if rows else None

    def execute(self, sql: str) -> int:
        """Run a statement, and say how many rows it changed."""
        with self._cursor() as cursor:
            cursor.executemany(sql, None)
            return cursor.rowcount

    def copy(self, rows: pa.Table, schema: str, table: str) -> None:
        with self._cursor() as cursor:
            # In slices, so that the server stores one while the driver encodes the next.
            cursor.adbc_ingest(table, rows.to_reader(SLICE), mode="append", db_schema_name=schema)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN")
        try:
            yield
        except BaseException:
            with suppress(DatabaseError):  # a server that has gone has rolled back already
                self.execute("ROLLBACK")
            raise
        self.execute("COMMIT")

    @contextmanager
    def _cursor(self) -> Iterator[dbapi.Cursor]:
        try:
            with self._connection.cursor() as cursor:
                yield cursor
        except dbapi.Error as error:
            raise DatabaseError(error) from None


@contextmanager
def connect(url: str) -> Iterator[Database]:
    try:
        connection = dbapi.connect(_libpq_url(url), autocommit=True)
    except dbapi.Error as error:
        cause = re.sub(r'(token|URI): ".*"', r"\1", _cause(error))  # libpq quotes the part it cannot read
        raise WorkbookError(
            f"Cannot connect to PostgreSQL: {cause}. Check that it is running, and the URL's host, user and password."
        ) from None
    with connection:
        database = Database(connection)
        database.query("SELECT " + ", ".join(f"set_config('{name}', '{to}', false)" for name, to in SETTINGS.items()))
        yield database


def _libpq_url(url: str) -> str:
    url, known = re.subn(r"^postgres(ql)?(\+\w+)?://", "postgresql://", url.strip().replace(" ", "%20"))
    # With a stray @ or / in it, part of a password would be taken for the host, and shown in the error.
    if not known or not re.fullmatch(r"postgresql://([^@/?#]*@)?[^@?#]*(\?[^@]*)?", url):
        raise WorkbookError(
            "The database URL should look like postgresql://user:password@host:port/name, "
            "with any @ / ? # in the password percent-encoded."
        )
    defaults = {"connect_timeout": "10", "client_encoding": "UTF8"}
    extra = "&".join(f"{name}={value}" for name, value in defaults.items() if f"{name}=" not in url)
    return url + ("&" if urlsplit(url).query else "?") + extra if extra else url


def _cause(error: dbapi.Error) -> str:
    """The server's own words, without the driver's wrapping or our SQL."""
    text = re.split(r"Query was:|\. SQLSTATE|\nLINE \d", str(error))[0]
    text = re.sub(r"^.*(ERROR:|Failed to connect:|\[libpq\])", "", text, count=1, flags=re.DOTALL)
    return " ".join(text.split()).rstrip(".")
