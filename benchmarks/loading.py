"""The loader and `workbook ingest csv` beside dlt, `to_sql` and bare ADBC, on rows of eight columns."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import sqlalchemy
from adbc_driver_postgresql import dbapi
from rivals import clear, count, dlt_load
from timing import Process, medians, print_growth, print_table, process, process_medians, seconds

from etl_workbook import postgres
from etl_workbook.etl import load


def sample(rows: int) -> pa.Table:
    random = np.random.default_rng(0)
    return pa.table(
        {
            "id": np.arange(rows),
            "name": [f"School number {number}" for number in random.integers(10**6, size=rows)],
            "level": random.choice(["SD", "SMP", "SMA", "SMK"], rows),
            "pupils": random.integers(2000, size=rows),
            "latitude": random.uniform(-11, 6, rows).round(5),
            "longitude": random.uniform(95, 141, rows).round(5),
            "public": random.random(rows) < 0.77,
            "seen": pa.array(random.integers(1_700_000_000, 1_800_000_000, rows) * 10**6, pa.timestamp("us", "UTC")),
        }
    )


def compare(work: str, ours: float, rival: str, theirs: float, target: str) -> list[object]:
    return [work, ours, rival, theirs, f"{theirs / ours:.2f}x", target]


def appended(rows: pa.Table, url: str, folder: Path, repeat: int) -> list[list[object]]:
    def bare() -> None:
        with dbapi.connect(url) as connection, connection.cursor() as cursor:
            cursor.adbc_ingest("t", rows, db_schema_name="bench")
            connection.commit()

    ways = {"ours": lambda: load(rows, url, "bench.t"), "bare": bare}
    taken = medians(ways, repeat + 2, before=lambda _: clear(url, folder))
    clear(url, folder)
    frame, engine = rows.to_pandas(), sqlalchemy.create_engine(postgres.sqlalchemy_url(url))
    slow = seconds(lambda: frame.to_sql("t", engine, schema="bench", index=False))
    engine.dispose()
    return [
        compare("append", taken["ours"], "to_sql (one run)", slow, "25x"),
        compare("append", taken["ours"], "bare ADBC", taken["bare"], "0.83x"),
    ]


def by_key(work: str, ours: Callable, theirs: Callable, url: str, folder: Path, rows: int, repeat: int) -> list[list]:
    def before(name: str) -> None:
        if name.endswith("first load"):
            clear(url, folder)
        else:
            assert count(url, "bench.t") == rows

    passes = ("first load", "unchanged rerun")
    ways = {f"{who} {turn}": way for who, way in (("ours", ours), ("dlt", theirs)) for turn in passes}
    taken = medians(ways, repeat, before)
    return [
        compare(f"{work}, {turn}", taken[f"ours {turn}"], "dlt merge", taken[f"dlt {turn}"], "2x") for turn in passes
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    rows, repeat = sample(options.rows), options.repeat
    with postgres.temporary_server(durable=True) as server, tempfile.TemporaryDirectory() as name:
        url, folder = server.url, Path(name)
        working, large, small = folder / "dlt", folder / "large.csv", folder / "small.csv"
        pyarrow.csv.write_csv(rows, large)
        pyarrow.csv.write_csv(rows[: len(rows) // 10], small)

        def ingest(file: Path) -> Process:
            command = [sys.executable, "-m", "etl_workbook", "ingest", "csv", file, "--table", "bench.t", "--key", "id"]
            return process(command, env=os.environ | {"WORKBOOK_DATABASE_URL": url, "WORKBOOK_HOME": name})

        def ingest_afresh(file: Path) -> Process:
            clear(url, working)
            return ingest(file)

        results = by_key(
            "library by key",
            lambda: load(rows, url, "bench.t", mode="upsert", key="id"),
            lambda: dlt_load(rows, url, working),
            *(url, working, len(rows), repeat),
        )
        results += by_key(
            "`ingest csv` by key (whole processes)",
            lambda: ingest(large),
            lambda: process([sys.executable, Path(__file__).with_name("rivals.py"), large, url, working]),
            *(url, working, len(rows), repeat),
        )
        results += appended(rows, url, working, repeat)
        print_table([f"{len(rows):,} rows", "ours, s", "against", "s", "speed-up", "target"], results)
        sizes = process_medians({"small": lambda: ingest_afresh(small), "large": lambda: ingest_afresh(large)}, repeat)
        print_growth("`ingest csv`", len(rows), sizes["small"], sizes["large"])


if __name__ == "__main__":
    main()
