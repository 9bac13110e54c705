"""dlt at its best settings, for the loading benchmarks. As a script: rivals.py FILE.csv DATABASE_URL WORKING_FOLDER."""

import os
import shutil
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg2


def dlt_load(data: Any, url: str, folder: Path, file_format: Any = "parquet", **hints: Any) -> None:
    """Merge into bench.t by id. Parquet files go in through ADBC."""
    os.environ |= {"RUNTIME__DLTHUB_TELEMETRY": "false", "DLT_DATA_DIR": str(folder), "RUNTIME__LOG_LEVEL": "ERROR"}
    sys.modules["airflow"] = None  # where it is installed, dlt spends seconds looking for settings in it
    import dlt

    destination = dlt.destinations.postgres(url)
    pipeline = dlt.pipeline("bench", pipelines_dir=str(folder), destination=destination, dataset_name="bench")
    resource = dlt.resource(data, name="t", primary_key="id", write_disposition="merge", **hints)
    pipeline.run(resource, loader_file_format=file_format)


def clear(url: str, folder: Path) -> None:
    """Forget every earlier load, and write out its pages so that the next one does not pay for them."""
    shutil.rmtree(folder, ignore_errors=True)
    with closing(psycopg2.connect(url)) as connection, connection.cursor() as cursor:
        cursor.execute("DROP SCHEMA IF EXISTS bench, bench_staging CASCADE; DROP TABLE IF EXISTS schools")
        cursor.execute("CREATE SCHEMA bench; COMMIT; CHECKPOINT")


def count(url: str, table: str) -> int:
    with closing(psycopg2.connect(url)) as connection, connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM {table}")
        return cursor.fetchall()[0][0]


if __name__ == "__main__":
    import pyarrow.csv

    # dlt is quicker with one chunk, and with times that it need not convert.
    types = pyarrow.csv.ConvertOptions(column_types={"seen": pyarrow.timestamp("us", "UTC")})
    rows = pyarrow.csv.read_csv(sys.argv[1], convert_options=types).combine_chunks()
    dlt_load(rows, sys.argv[2], Path(sys.argv[3]))
