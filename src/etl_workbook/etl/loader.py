"""The loader: rows into a PostgreSQL table by COPY, in one transaction, with every row counted."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Literal, get_args

from tqdm import tqdm

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import ledger, merge
from etl_workbook.etl.batch import REPAIR, Batch, Data, as_batches, screen
from etl_workbook.etl.database import DatabaseError, connect, quote
from etl_workbook.etl.duplicates import drop_duplicates
from etl_workbook.etl.inbox import GIVEN, Inbox
from etl_workbook.etl.ledger import Run
from etl_workbook.etl.quarantine import Quarantine
from etl_workbook.etl.table import Table

if TYPE_CHECKING:
    from etl_workbook.etl.incremental import Window

log = logging.getLogger(__name__)
Mode = Literal["append", "refresh", "upsert", "snapshot"]


def load(
    data: Data | Callable[[Table], Data | None],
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
    window: "Window | None" = None,
    before_merge: Callable[[Inbox, Run], None] | None = None,
) -> Run:
    """Load `data` into `table` (NAME or SCHEMA.NAME), wholly or not at all, and return the counts.

    `data` is dicts, a DataFrame, an Arrow table or a `Batch`, or a stream of those. It can also be a
    function, which is called with the `Table` once no other run can change it, and returns the data, or None to
    skip the load. `Table.held` lists the `source` (a name) and `fingerprint` (a hash) of the loads it holds, and
    `Table.columns` its types.

    append adds every row, and takes no key. refresh replaces all rows. upsert inserts and updates by `key`: a field
    that a record leaves out keeps its value, and None clears it. snapshot also deletes the rows whose key is absent.
    Rows that share a key and differ are refused, unless `keep_last` is true. A `Pipeline` gives a `window` to make
    an upsert incremental. `before_merge` is called when the rows wait beside a table that exists, and counts in the
    `Run` whatever it removes.
    """
    key = [key] if isinstance(key, str) else list(dict.fromkeys(key))
    if mode not in get_args(Mode):
        raise WorkbookError(f"There is no mode {mode!r}. Choose from: {', '.join(get_args(Mode))}.")
    if mode == "append" and key:
        raise WorkbookError("Mode 'append' adds every row and takes no key. To load by key, give mode='upsert'.")
    if mode in ("upsert", "snapshot") and not key:
        raise WorkbookError(f"Mode {mode!r} needs a key: the column or columns that tell one row from another.")

    with connect(database_url) as database, closing(Quarantine()) as quarantine:
        target = Table(database, table)
        run = Run(target.full_name, mode, origin, source, fingerprint)
        ledger.start(database, run, target.schema)
        database.keep_scratch_in(target.schema)
        committing = None  # the transaction's id, once only its COMMIT is left
        try:
            if window:  # it brings the libraries for APIs, which a load of files does without
                from etl_workbook.etl.watermarks import Keeper
            keeper = Keeper(target, run, window) if window else None
            with database.transaction():
                (keeper or target).lock()
                run.rows_before = target.rows
                rows = data(target) if callable(data) else data
                if rows is None and callable(data):
                    run.status = "skipped"
                else:
                    steps = _Load(target, run, key, quarantine, allow_shrink, keep_last, window, before_merge)
                    steps.perform(rows, max_quarantined)
                    run.status = "succeeded"
                _check_counts(target, run, keeper.count_after if keeper else target.count)
                if keeper:
                    keeper.save()
                database.drop_scratch()
                committing = ledger.finish(database, run)
        except Exception as error:
            if committing and ledger.was_committed(database_url, committing, run):
                return run
            with suppress(DatabaseError):  # with the server gone, the run stays unfinished
                ledger.fail(database, run, error)
            raise
        except BaseException:
            if committing:
                log.warning("The load was stopped while it committed. %s", ledger.how_to_tell(run))
            raise
    return run


@contextmanager
def recording_failure(database_url: str, table: str, mode: Mode, source: str | None = None) -> Iterator[None]:
    """For the steps that come before `load`. If they fail, the ledger gets a failed run."""
    try:
        yield
    except Exception as error:
        with suppress(WorkbookError), connect(database_url) as database:  # the first error is the one to report
            target = Table(database, table)
            run = Run(target.full_name, mode, source=source)
            ledger.start(database, run, target.schema)
            ledger.fail(database, run, error)
        raise


def _check_counts(table: Table, run: Run, count: Callable[[], int]) -> None:
    run.rows_after = run.rows_before + run.inserted - run.deleted
    changed = run.extracted > run.unchanged or run.deleted
    if changed and not table.is_new and count() != run.rows_after:
        raise WorkbookError(
            f"The rows in {run.table_name} do not add up after the load, so it was undone. "
            "Look for a trigger or rule that adds or drops rows."
        )


class _Load:
    """The steps of one load, all inside its transaction."""

    def __init__(
        self,
        table: Table,
        run: Run,
        key: list[str],
        quarantine: Quarantine,
        allow_shrink: bool,
        keep_last: bool,
        window: "Window | None",
        before_merge: Callable[[Inbox, Run], None] | None,
    ) -> None:
        self.table, self.database, self.run, self.key = table, table.database, run, key
        self.quarantine, self.allow_shrink, self.keep_last = quarantine, allow_shrink, keep_last
        self.window, self.before_merge = window, before_merge
        self.inbox = Inbox(table, key, only_adds=run.mode == "append" and not before_merge)

    def perform(self, data: Data | None, max_quarantined: float) -> None:
        run, inbox = self.run, self.inbox
        # The server stores one batch while we fetch and check the next.
        for number, batch in enumerate(self._good_rows(data)):
            if not number:
                inbox.open()
                self.table.claim(run.origin)
            self.database.start(partial(inbox.send, batch, inbox.fit_numerics(batch.rows)))
        self.database.finish()
        self.quarantine.save(self.database, run, max_quarantined, is_incremental=bool(self.window))
        if good := run.extracted - run.quarantined:
            inbox.close()
            run.duplicates = drop_duplicates(inbox, self.keep_last, self.window.field if self.window else None)
            if self.before_merge and inbox.staged:
                self.before_merge(inbox, run)
            self._merge(good - run.duplicates) if inbox.staged else self._keep(good - run.duplicates)
        elif run.mode in ("refresh", "snapshot"):
            raise WorkbookError(
                f"The source gave no rows, so {run.table_name} was left as it was. Check the source and run again."
            )

    def _good_rows(self, data: Data | None) -> Iterator[Batch]:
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
                    if self.window:
                        self.window.see(batch.rows)
                    yield batch

    def _keep(self, rows: int) -> None:
        """The rows are in the table already."""
        self.run.inserted = rows
        if self.inbox.uneven:
            self.database.execute(f"ALTER TABLE {self.table.sql} DROP {quote(GIVEN)}")

    def _merge(self, rows: int) -> None:
        run, table, inbox = self.run, self.table, self.inbox
        table.add_columns(inbox.columns, self.key)
        if run.mode == "append":
            merge.insert(inbox)
            run.inserted = rows
        elif run.mode == "refresh":
            merge.replace_all(inbox)
            run.deleted, run.inserted = table.rows, rows
            table.require_key(self.key)
        else:
            table.require_key(self.key)
            if self.window:
                merge.drop_outdated(inbox, self.window.field)
            self._guard_empty_columns()
            run.updated, run.inserted = merge.upsert(inbox, self.keep_last)
            run.unchanged = rows - run.updated - run.inserted
            if run.mode == "snapshot" and run.updated + run.unchanged < table.rows:
                run.deleted = merge.delete_absent(table, self.key, run.quarantined > 0, self.allow_shrink)

    def _guard_empty_columns(self) -> None:
        if not self.allow_shrink:
            for column in sorted(set(self.inbox.columns) - self.inbox.filled - {REPAIR} - self.table.added):
                merge.guard_empty_column(self.inbox, column, self.run.mode == "snapshot")
