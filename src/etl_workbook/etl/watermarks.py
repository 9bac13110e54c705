"""The table `etl.watermarks`: how far each incremental load got. It is written in the transaction that holds the data.

It also saves the next load from counting a large table, which would take longer than all the rest of a small load.
"""

from typing import NamedTuple

from etl_workbook.etl import homes, ledger
from etl_workbook.etl.database import Database, connect
from etl_workbook.etl.homes import Home
from etl_workbook.etl.incremental import Window, from_text, later
from etl_workbook.etl.ledger import Run
from etl_workbook.etl.table import Table

COLUMNS = """
    run_id bigint PRIMARY KEY, table_name text NOT NULL, feed text NOT NULL, field text NOT NULL, watermark text,
    tally text"""
QUICK_TO_COUNT = 8 * 2**20  # bytes
# The server's own figures. Those of a parent table leave out its partitions.
TALLY = """
    SELECT pg_relation_filenode(oid)::bigint, pg_stat_get_tuples_inserted(oid), pg_stat_get_tuples_deleted(oid)
    FROM pg_class WHERE oid = to_regclass($1) AND relkind = 'r' AND NOT relhassubclass
    AND current_setting('track_counts')::bool"""
# What this connection has done, and has not yet reported.
OWN_TALLY = """
    SELECT pg_relation_filenode(oid)::bigint, pg_stat_get_xact_tuples_inserted(oid),
           pg_stat_get_xact_tuples_deleted(oid) FROM pg_class WHERE oid = to_regclass($1)"""


class Tally(NamedTuple):
    """A table's file, and the rows ever inserted and deleted. While these stay the same, so does its count."""

    file: int
    inserted: int
    deleted: int


def stored(database: Database, home: Home, table_name: str, window: Window) -> str | None:
    """The watermark of the window's feed. Those from before the table was last empty or refreshed do not count."""
    if not home.has(database, "watermarks"):
        return None
    return database.value(
        f"""SELECT watermark FROM {home.sql("watermarks")} AS w JOIN {home.sql("runs")} AS r ON r.id = run_id
            WHERE w.table_name = $1 AND feed = $2 AND field = $3
              AND finished_at IN (SELECT finished_at FROM {ledger.loads_in(database, table_name)} AS loads)
            ORDER BY finished_at DESC LIMIT 1""",
        *(table_name, window.feed, window.field),
    )


def current(database_url: str, table_name: str, window: Window) -> str | None:
    """The watermark, for an extract that is not part of a load."""
    with connect(database_url) as database:
        table = Table(database, table_name)
        home = homes.choose(database, table.schema)
        exists = database.value("SELECT to_regclass($1) IS NOT NULL", table.sql)
        has_rows = exists and database.value(f"SELECT EXISTS (SELECT FROM {table.sql})")
        return stored(database, home, table.full_name, window) if has_rows else None


class Keeper:
    """Counts the table for one incremental load, and moves its watermark."""

    def __init__(self, table: Table, run: Run, window: Window) -> None:
        self.table, self.database, self.run, self.window = table, table.database, run, window
        self._reported: Tally | None = None
        self._before: Tally | None = None
        with self.database.transaction():
            run.home.create(self.database, "watermarks", COLUMNS)

    def lock(self) -> None:
        self.table.lock(self._count_before)
        if self.table.rows:
            self.table.watermark = stored(self.database, self.run.home, self.run.table_name, self.window)

    def _count_before(self) -> int:
        """What the last load left, if nobody has added or deleted a row since."""
        self._reported = next((Tally(*row) for row in self.database.query(TALLY, self.table.sql)), None)
        self._before = self._tally() if self._reported else None
        size = self.database.value("SELECT pg_relation_size($1::regclass)", self.table.sql)
        if self._before and size > QUICK_TO_COUNT:
            for tally, rows in self.database.query(
                f"""SELECT tally, rows_after FROM {self.run.home.sql("watermarks")} AS w
                    JOIN {self.run.home.sql("runs")} ON id = run_id
                    WHERE w.table_name = $1 ORDER BY finished_at DESC LIMIT 1""",
                self.run.table_name,
            ):
                if tally == str(self._before):
                    return rows
        return self.table.count()

    def count_after(self) -> int:
        if self._before and (now := self._tally()):
            return self.run.rows_before + (now.inserted - self._before.inserted) - (now.deleted - self._before.deleted)
        return self.table.count()

    def save(self) -> None:
        run, window, old = self.run, self.window, self.table.watermark
        # Kept answers may start after the watermark. To move it then would skip what lies between.
        leaves_no_gap = window.after is None or (old is not None and from_text(window.after) <= from_text(old))
        run.watermark = later(old, window.newest) if leaves_no_gap else old
        self.database.query(
            f"INSERT INTO {run.home.sql('watermarks')} VALUES ($1, $2, $3, $4, nullif($5, ''), $6) RETURNING run_id",
            *(run.id, run.table_name, window.feed, window.field, run.watermark or "", str(self._tally())),
        )

    def _tally(self) -> Tally | None:
        reported = self._reported or Tally(0, 0, 0)
        for file, inserted, deleted in self.database.query(OWN_TALLY, self.table.sql):
            return Tally(file, reported.inserted + inserted, reported.deleted + deleted)
        return None
