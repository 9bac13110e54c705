"""A user's own CSV file into a table."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.batch import Batch
from etl_workbook.etl.csv import CsvOptions
from etl_workbook.etl.csv.layout import find_layout
from etl_workbook.etl.csv.names import column_names, find_column
from etl_workbook.etl.csv.reader import CsvFile
from etl_workbook.etl.database import connect
from etl_workbook.etl.ledger import Run
from etl_workbook.etl.loader import Mode, load, recording_failure
from etl_workbook.etl.merge import SharedKeyError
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
    with recording_failure(database_url, table, mode, file.name):
        layout = find_layout(file, options or CsvOptions())
        if key:
            names = column_names(layout, _columns_of(database_url, table))
            key = [find_column(layout, names, name) for name in ([key] if isinstance(key, str) else key)]
        version = _version(file)
        with file.open("rb") as content:
            fingerprint = hashlib.file_digest(content, "sha256").hexdigest()
    reader: CsvFile | None = None

    def rows(target: Table) -> Iterator[Batch]:
        nonlocal reader
        reader = CsvFile(file, options, key=key, text=text, null=null, existing=target.columns)
        yield from reader.batches()
        if _version(file) != version:
            raise WorkbookError(f"{file} changed while it was being read. Load it when it is complete.")

    def rows_unless_held(target: Table) -> Iterator[Batch] | None:
        if mode == "append" and not append and any(earlier.fingerprint == fingerprint for earlier in target.held):
            return None
        if mode == "append" and not append and any(earlier.source == file.name for earlier in target.held):
            raise WorkbookError(
                f"{target.full_name} already holds a different {file.name}. Say what is meant: --key COLUMN updates "
                "rows and adds new ones, --append adds every row, --replace swaps the table's rows for the file's."
            )
        return rows(target)

    try:
        run = load(
            rows_unless_held,
            database_url,
            table,
            mode=mode,
            key=key,
            source=file.name,
            fingerprint=fingerprint,
            allow_shrink=allow_shrink,
            keep_last=keep_last,
        )
    except SharedKeyError as error:
        lines = reader.lines_with(error.key) if reader else []
        raise WorkbookError(f"{file}, lines {', '.join(map(str, lines[:10]))}: {error}") from None
    return run, reader.notes() if reader else []


def _version(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns


def _columns_of(database_url: str, table: str) -> list[str]:
    """The loader needs the key as the table spells it, which may not be as the file does."""
    with connect(database_url) as database:
        query = "SELECT attname::text FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0"
        return [name for (name,) in database.query(query, Table(database, table).sql)]
