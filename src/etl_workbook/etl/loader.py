"""The loader: rows into a PostgreSQL table by COPY, in one transaction, with every row counted."""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Literal, get_args

import pyarrow as pa
from tqdm import tqdm

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import ledger, merge
from etl_workbook.etl.batch import REPAIR, as_batches, screen
from etl_workbook.etl.columns import RAW_NUMERIC, sent_as
from etl_workbook.etl.database import DatabaseError, connect, quote
from etl_workbook.etl.ledger import Run
from etl_workbook.etl.quarantine import Quarantine
from etl_workbook.etl.table import Table, add_columns

Mode = Literal["append", "refresh", "upsert", "snapshot"]


def load(
    data: Any,
    database_url: str,
    table: str,
    *,
    mode: Mode = "append",
    key: str | Sequence[str] = (),
    origin: str | None = None,
    source: str | None = None,
    fingerprint: str | None = None,
    allow_shrink: bool = False,
    keep_last: bool = False,
    max_quarantined: float = 0.05,
) -> Run:
    """Load `data` into `table` (NAME or SCHEMA.NAME), wholly or not at all, and return the counts.

    `data` is a list of dicts, a DataFrame, an Arrow table or a `Batch`, or a stream of those. It can also be a
    function, which is called with the `Table` once no other run can change it, and returns the data, or None to
    skip the load. `Table.held` lists the `source` (a name) and `fingerprint` (a hash) of the loads it holds, and
    `Table.columns` its types.

    append adds every row, and takes no key. refresh replaces all rows. upsert inserts and updates by `key`.
    snapshot also deletes the rows whose key is absent. Rows that share a key and differ are refused, unless
    `keep_last` is true.
    """
    key = [key] if isinstance(key, str) else list(dict.fromkeys(key))
    if mode not in get_args(Mode):
        raise WorkbookError(f"There is no mode {mode!r}. Choose from: {', '.join(get_args(Mode))}.")
    if mode == "append" and key:
        raise WorkbookError("Mode 'append' adds every row and takes no key. To load by key, give mode='upsert'.")
    if mode in ("upsert", "snapshot") and not key:
        raise WorkbookError(f"Mode {mode!r} needs a key: the column or columns that tell one row from another.")

    with connect(database_url) as database, tempfile.TemporaryFile() as spool:
        target = Table(database, table)
        run = Run(target.full_name, mode, origin, source, fingerprint)
        ledger.start(database, run)
        try:
            with database.transaction():
                target.lock()
                run.rows_before = target.rows
                if callable(data) and (data := data(target)) is None:
                    run.status = "skipped"
                else:
                    _Load(target, run, key, Quarantine(spool), allow_shrink, keep_last).perform(data, max_quarantined)
                    run.status = "succeeded"
                run.rows_after = run.rows_before + run.inserted - run.deleted
                changed = run.extracted > run.unchanged or run.deleted
                if changed and not target.is_new and target.count() != run.rows_after:
                    raise WorkbookError(
                        f"The rows in {run.table_name} do not add up after the load, so it was undone. "
                        "Look for a trigger or rule that adds or drops rows."
                    )
                ledger.finish(database, run)
        except Exception as error:
            with suppress(DatabaseError):  # with the server gone, the run stays unfinished
                ledger.fail(database, run, error)
            raise
    return run


class _Load:
    """The steps of one load, all inside its transaction."""

    def __init__(
        self, table: Table, run: Run, key: list[str], quarantine: Quarantine, allow_shrink: bool, keep_last: bool
    ) -> None:
        self.table, self.database, self.run, self.key = table, table.database, run, key
        self.quarantine, self.allow_shrink, self.keep_last = quarantine, allow_shrink, keep_last
        # Filling a new table directly, and building its key afterwards, is much quicker than staging.
        self.staged = not table.is_new and (run.mode != "append" or "numeric" in table.columns.values())
        self.fields: dict[str, pa.Field] = {}  # every column that the data has shown
        self.sent: list[str] = []  # those that have a place to be copied to
        self.filled: set[str] = set()  # those that held a value

    def perform(self, data: Any, max_quarantined: float) -> None:
        run = self.run
        if self.staged:
            self.database.execute("CREATE TEMP TABLE stage ()")
        self.database.execute(f"CREATE DOMAIN {RAW_NUMERIC} AS numeric")
        self._copy(self._good_rows(data))
        self.quarantine.save(self.database, run, max_quarantined)
        if good := run.extracted - run.quarantined:
            self._make_room(pa.schema(self.fields.values()))
            for name in self.sent:
                if self.table.columns[name] == "numeric":
                    receiver = merge.STAGE if self.staged else self.table.sql
                    self.database.execute(f"ALTER TABLE {receiver} ALTER {quote(name)} TYPE numeric")
            self._merge(good) if self.staged else self._keep(good)
        elif run.mode in ("refresh", "snapshot"):
            raise WorkbookError(
                f"The source gave no rows, so {run.table_name} was left as it was. Check the source and run again."
            )

    def _good_rows(self, data: Any) -> Iterator[pa.Table]:
        run = self.run
        with tqdm(desc=run.table_name, unit=" rows", unit_scale=True, leave=False, disable=None) as progress:
            for batch in as_batches(data):
                batch = screen(batch, self.key)
                if batch.origin not in (None, run.origin) and (run.origin or run.extracted):
                    raise WorkbookError(f"One load cannot mix data from {batch.origin} with data from elsewhere.")
                run.origin = batch.origin or run.origin
                run.extracted += batch.rows.num_rows + len(batch.rejected)
                run.quarantined += len(batch.rejected)
                run.repaired += batch.repaired
                self.quarantine.add(batch.rejected)
                progress.total = batch.expected
                progress.update(run.extracted - progress.n)
                if batch.rows.num_rows:
                    yield batch.rows

    def _copy(self, stream: Iterator[pa.Table]) -> None:
        """Send each batch from a second thread, so that the server stores one while we fetch and check the next."""
        with ThreadPoolExecutor(max_workers=1) as sender:
            sending: Future | None = None
            for rows in stream:
                if sending:
                    sending.result()
                else:
                    if self.table.is_new:
                        self.table.create()
                    self.table.claim(self.run.origin)
                sending = sender.submit(self._send, rows)
            if sending:
                sending.result()

    def _send(self, rows: pa.Table) -> None:
        self.fields |= {field.name: field for field in rows.schema}
        self.filled.update(name for name in rows.column_names if rows[name].null_count < rows.num_rows)
        # A column of nothing but None has no type yet. A later batch may give it one.
        typed = [field.name for field in rows.schema if field.type != pa.null() or field.name in self.table.columns]
        rows = rows.select(typed or rows.column_names)
        self._make_room(rows.schema)
        schema, name = ("pg_temp", "stage") if self.staged else (self.table.schema, self.table.name)
        self.database.copy(self.table.fit(rows), schema, name)

    def _make_room(self, schema: pa.Schema) -> None:
        self.table.add_columns(schema, self.key, for_copy=not self.staged)
        new = {name: sent_as(self.table.columns[name]) for name in schema.names if name not in self.sent}
        self.sent += new
        if self.staged:
            add_columns(self.database, merge.STAGE, new, self.key)

    def _keep(self, good: int) -> None:
        """The rows are in the table already."""
        self.run.duplicates = merge.key_new_rows(self.database, self.table.sql, self.key, self.keep_last)
        self.run.inserted = good - self.run.duplicates

    def _merge(self, good: int) -> None:
        run, table, key = self.run, self.table, self.key
        run.duplicates = merge.key_new_rows(self.database, merge.STAGE, key, self.keep_last)
        if run.mode == "append":
            merge.insert_all(table, self.sent)
            run.inserted = good
            return
        if run.mode == "refresh":
            merge.replace_all(table, self.sent)
            run.deleted, run.inserted = table.rows, good - run.duplicates
            table.require_key(key)
            return
        table.require_key(key)
        if not self.allow_shrink:
            for column in sorted(set(self.sent) - self.filled - {REPAIR}):
                merge.refuse_to_blank(table, column, key)
        run.updated, run.inserted = merge.upsert(table, self.sent, key)
        run.unchanged = good - run.duplicates - run.updated - run.inserted
        if run.mode == "snapshot" and run.updated + run.unchanged < table.rows:
            run.deleted = merge.delete_absent(table, key, run.quarantined > 0, self.allow_shrink)
