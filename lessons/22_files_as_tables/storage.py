"""What the checks do with DuckDB, Parquet and Iceberg. All of it runs in the answer's process, in a scratch folder."""

import contextlib
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .helpers import files_read

NO_DOWNLOADS: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def run_query(query: str) -> tuple[pd.DataFrame | None, int, str]:
    """Its rows and the number of files that it read, or why it was refused."""
    import duckdb

    with duckdb.connect(config=NO_DOWNLOADS | {"threads": 1}) as duck:
        try:
            if [statement.type for statement in duck.extract_statements(query)] != [duckdb.StatementType.SELECT]:
                return None, 0, "The answer should be one SELECT."
            return duck.execute(query).df(), files_read(duck, query), ""
        except duckdb.Error as error:
            return None, 0, str(error)


def read_file(path: Path) -> pd.DataFrame:
    """With every column that another program would find, which may include pandas's index."""
    with pq.ParquetFile(path) as file:
        return file.read().to_pandas(ignore_metadata=True)


class Crash(BaseException):
    """No `except Exception` handles a power failure."""


def crash_while_writing(answer: Callable[..., Any], *arguments: Any) -> bool:
    """False if the answer never gave `to_parquet` a file to write."""
    write, crashed = pd.DataFrame.to_parquet, []

    def write_half(frame: pd.DataFrame, path: Any = None, **options: Any) -> Any:
        result = write(frame, path, **options)
        if not (isinstance(path, str | Path) and os.path.isfile(path)):
            return result
        os.truncate(path, os.path.getsize(path) // 2)
        crashed.append(path)
        raise Crash

    with mock.patch.object(pd.DataFrame, "to_parquet", write_half), contextlib.suppress(Crash):
        answer(*arguments)
    return bool(crashed)


def as_arrow(rows: pd.DataFrame) -> pa.Table:
    return pa.Table.from_pandas(rows, preserve_index=False)


def make_table(rows: pd.DataFrame) -> Any:
    from pyiceberg.catalog.memory import InMemoryCatalog

    warnings.filterwarnings("ignore", "Delete operation did not match")
    catalog = InMemoryCatalog("check", warehouse="warehouse")
    catalog.create_namespace("bikes")
    with catalog.create_table_transaction("bikes.trips", schema=as_arrow(rows).schema) as transaction:
        with transaction.update_spec() as partitions:
            partitions.add_identity("month")
        transaction.append(as_arrow(rows))
    return catalog.load_table("bikes.trips")


def overwrite(table: Any, rows: pd.DataFrame) -> int:
    """Gives the new snapshot's id."""
    table.overwrite(as_arrow(rows))
    return table.current_snapshot().snapshot_id


def read_table(table: Any) -> pd.DataFrame:
    return table.refresh().scan().to_pandas()


def commits(table: Any) -> int:
    return len(table.refresh().metadata.metadata_log)


def type_and_snapshots(table: Any, column: str) -> tuple[str, int]:
    return str(table.schema().find_type(column)), len(table.snapshots())
