"""A user's own CSV file into a table."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.batch import Batch
from etl_workbook.etl.csv import CsvOptions
from etl_workbook.etl.csv.layout import find_layout
from etl_workbook.etl.csv.names import column_names, find_column
from etl_workbook.etl.csv.reader import CsvFile
from etl_workbook.etl.csv.typed import TypedFile
from etl_workbook.etl.files.saved import SavedFile, columns_of, naming_lines
from etl_workbook.etl.inbox import Inbox
from etl_workbook.etl.ledger import Run
from etl_workbook.etl.loader import Mode, load, recording_failure
from etl_workbook.etl.merge import guard_shrinking
from etl_workbook.etl.table import Table


def ingest_csv(
    path: str | os.PathLike[str],
    database_url: str,
    table: str,
    *,
    key: Sequence[str] = (),
    append: bool = False,
    replace: bool = False,
    text: Sequence[str] = (),
    null: Sequence[str] = (),
    allow_shrink: bool = False,
    keep_last: bool = False,
    options: CsvOptions | None = None,
) -> tuple[Run, list[str]]:
    """Upsert by `key`, or else add the rows. Returns the counts and some notes.

    With no `key`, `append` or `replace`, a file that the table holds already is skipped.
    """
    if append and (key or replace):
        raise WorkbookError("--append adds every row, so it goes with neither --key nor --replace. Choose one.")
    file = Path(path)
    mode: Mode = "refresh" if replace else "upsert" if key else "append"
    with recording_failure(database_url, table, mode, file.name), ThreadPoolExecutor() as meanwhile:
        layout = find_layout(file, options or CsvOptions())
        hashing = meanwhile.submit(SavedFile, file)
        if key:
            names = column_names(layout, columns_of(database_url, table))
            key = [find_column(layout, names, name) for name in ([key] if isinstance(key, str) else key)]
        saved = hashing.result()
    readers: list[TypedFile] = []

    def rows(target: Table) -> Iterator[Batch]:
        readers.append(CsvFile(file, options, key=key, text=text, null=null, existing=target.columns))
        yield from readers[0].batches()
        saved.check_unchanged()

    def rows_unless_held(target: Table) -> Iterator[Batch] | None:
        if mode == "append" and not append and any(held.fingerprint == saved.fingerprint for held in target.held):
            return None
        if mode == "append" and not append and any(earlier.source == file.name for earlier in target.held):
            raise WorkbookError(
                f"{target.full_name} already holds a different {file.name}. Say what is meant: --key COLUMN updates "
                "rows and adds new ones, --append adds every row, --replace swaps the table's rows for the file's."
            )
        return rows(target)

    with naming_lines(readers):
        run = load(
            rows_unless_held,
            database_url,
            table,
            mode=mode,
            key=key,
            source=file.name,
            fingerprint=saved.fingerprint,
            allow_shrink=allow_shrink,
            keep_last=keep_last,
            before_merge=_guard_replacing if replace and not allow_shrink else None,
        )
    return run, readers[0].notes() if readers else []


def _guard_replacing(inbox: Inbox, run: Run) -> None:
    """A file that was cut short, or exported with a filter on, must not take the place of a whole table."""
    lost = run.rows_before - (run.extracted - run.quarantined - run.duplicates)
    guard_shrinking(lost, run.rows_before, f"in {run.table_name}")
