"""The table being loaded: its lock, its columns, its key and its origin."""

import logging
import re
import time
from collections.abc import Callable, Sequence

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import homes, ledger
from etl_workbook.etl.database import Database, DatabaseError, name_list, quote

log = logging.getLogger(__name__)
UNIQUE_VIOLATION = "23505"
OWN_TABLES = ("runs", "quarantine", "watermarks")
# The origin is a line of the table's comment: it is dumped, renamed and dropped with the table.
ORIGIN_LINE = re.compile(r"^Data origin: (.+)$", re.MULTILINE)
# A column's name, type and default. For a domain, the type is the one that it is built on.
COLUMNS = """
    WITH RECURSIVE found AS (
        SELECT attnum, attname, atttypid AS type, atttypmod AS modifier, pg_get_expr(adbin, adrelid) AS fallback
        FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum AND attgenerated = ''
        WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT attnum, attname, typbasetype, typtypmod, fallback FROM found JOIN pg_type ON oid = type
        WHERE typtype = 'd')
    SELECT attname::text, format_type(type, modifier), fallback FROM found JOIN pg_type ON oid = type
    WHERE typtype <> 'd' ORDER BY attnum"""


class Table:
    """Once locked, `columns` (name to PostgreSQL type), `rows` and `held` say what the table has."""

    def __init__(self, database: Database, name: str) -> None:
        self.database = database
        schema, dot, self.name = name.rpartition(".")
        if "." in schema:
            raise WorkbookError(f"The table name {name!r} has too many dots. Write NAME or SCHEMA.NAME.")
        self.schema = schema if dot else database.value("SELECT coalesce(current_schema()::text, 'public')")
        self.sql = quote(self.schema, self.name)
        self.full_name = f"{self.schema}.{self.name}"
        if self.full_name in [home.name(own) for home in (homes.SHARED, homes.Home(self.schema)) for own in OWN_TABLES]:
            raise WorkbookError(f"{self.full_name} is the loader's own table. Choose another name.")
        self.is_new = True
        self.columns: dict[str, str] = {}
        self.defaults: dict[str, str] = {}  # as SQL
        self.added: set[str] = set()  # the columns that `add_columns` made
        self.rows = 0
        self.held: list[ledger.EarlierLoad] = []
        self.watermark: str | None = None  # for an incremental load

    def lock(self, count: Callable[[], int] | None = None) -> None:
        """Wait for any other run on this table, keep other writers out until we commit, and look at it."""
        attempt = "SELECT pg_try_advisory_xact_lock(hashtext('etl table'), hashtext($1))"
        if not self.database.value(attempt, self.sql):
            log.warning("Waiting for another run to finish loading %s.", self.full_name)
            while not self.database.value(attempt, self.sql):
                time.sleep(0.1)
        kind = self.database.value(
            """SELECT relkind::text FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
               WHERE nspname = $1 AND relname = $2""",
            self.schema,
            self.name,
        )
        if kind is None:
            return
        if kind not in "rp":
            raise WorkbookError(f"{self.full_name} exists and is not a table. Load into another name.")
        self.is_new = False
        self.database.execute(f"LOCK TABLE {self.sql} IN SHARE ROW EXCLUSIVE MODE")
        columns = self.database.query(COLUMNS, self.sql)
        self.columns = {name: kind for name, kind, _ in columns}
        self.defaults = {name: default for name, _, default in columns if default}
        self.rows = (count or self.count)()
        self.held = ledger.earlier_loads(self.database, self.full_name) if self.rows else []

    def count(self) -> int:
        return self.database.value(f"SELECT count(*) FROM {self.sql}")

    def create(self) -> None:
        if not self.database.value("SELECT count(*) FROM pg_namespace WHERE nspname = $1", self.schema):
            homes.create_schema(self.database, self.schema)
        self.database.execute(f"CREATE TABLE {self.sql} ()")

    def add_columns(self, columns: dict[str, str], key: Sequence[str]) -> None:
        new = {name: kind for name, kind in columns.items() if name not in self.columns}
        if self.rows and (missing := [name for name in key if name in new]):
            raise WorkbookError(f"{self.full_name} has rows but no column {missing[0]!r}. Choose another key or table.")
        add_columns(self.database, self.sql, new, key)
        self.columns |= new
        self.added |= set(new)

    def claim(self, origin: str | None) -> None:
        """Record where the rows come from, unless the table holds rows from somewhere else."""
        comment = self.database.value("SELECT obj_description($1::regclass, 'pg_class')", self.sql) or ""
        recorded = next(iter(ORIGIN_LINE.findall(comment)), None)
        if recorded == origin:
            return
        if self.rows and recorded:
            raise WorkbookError(
                f"{self.full_name} holds data from {recorded}, and this load is from {origin or 'an unnamed origin'}. "
                f"The two are never mixed. Load into another database or table, or empty it first: TRUNCATE {self.sql}"
            )
        if self.rows:
            raise WorkbookError(
                f"{self.full_name} already holds rows of unknown origin, so it was left alone. Load into another "
                f"database, or rename that table. If its rows did come from {origin}, say so: "
                f"COMMENT ON TABLE {self.sql} IS 'Data origin: {origin}'"
            )
        comment = (ORIGIN_LINE.sub("", comment).strip() + (f"\nData origin: {origin}" if origin else "")).strip()
        statement = "SELECT format('COMMENT ON TABLE %s IS %L', $1::text, $2::text)"
        self.database.execute(self.database.value(statement, self.sql, comment))

    def _has_key(self, key: Sequence[str]) -> bool:
        """Whether the table already keeps these columns unique. A table keyed on others is refused."""
        indexes = self.database.query(
            """SELECT bool_or(indisprimary), array_agg(attname::text) FROM pg_index
               JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
               WHERE indrelid = $1::regclass AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
               GROUP BY indexrelid""",
            self.sql,
        )
        if any(set(columns) == set(key) for _, columns in indexes):
            return True
        if primary := next((columns for is_primary, columns in indexes if is_primary), None):
            raise WorkbookError(
                f"The key of {self.full_name} is ({', '.join(primary)}), not ({', '.join(key)}). "
                "Use that key, add a UNIQUE constraint on the new one, or load into another table."
            )
        return False

    def require_key(self, key: Sequence[str]) -> None:
        if key and not self._has_key(key) and not try_to_add_key(self.database, self.sql, key):
            raise WorkbookError(
                f"Rows already in {self.full_name} share a value of ({', '.join(key)}), so that cannot be its key. "
                "Remove the repeats, choose another key, or load into another table."
            )


def try_to_add_key(database: Database, table_sql: str, key: Sequence[str]) -> bool:
    """Add the primary key. False if rows share a key."""
    database.execute("SAVEPOINT before_key")
    try:
        database.execute(f"ALTER TABLE {table_sql} ADD PRIMARY KEY ({name_list(key)})")
    except DatabaseError as error:
        if error.sqlstate != UNIQUE_VIOLATION:
            raise
        database.execute("ROLLBACK TO before_key")
        return False
    return True


def add_columns(database: Database, table_sql: str, columns: dict[str, str], key: Sequence[str]) -> None:
    if columns:
        # Saying NOT NULL now spares the primary key a pass over the rows.
        additions = (f"ADD {quote(name)} {kind}{' NOT NULL' * (name in key)}" for name, kind in columns.items())
        database.execute(f"ALTER TABLE {table_sql} {', '.join(additions)}")
