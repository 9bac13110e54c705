"""The loader and `workbook ingest csv` beside dlt, `to_sql` and bare ADBC, and `ingest files` in each format."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import sqlalchemy
import xlsxwriter
from adbc_driver_postgresql import dbapi
from rivals import clear, count, dlt_load
from timing import Process, compile_the_workbook, medians, print_growth, print_table, process, process_medians, seconds

from etl_workbook import postgres
from etl_workbook.etl import load

FORMATS = ["csv", "csv.gz", "jsonl", "parquet", "xlsx"]
MOST_EXCEL_ROWS = 200_000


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


def save(rows: pa.Table, file: Path) -> None:
    if file.suffix == ".parquet":
        pyarrow.parquet.write_table(rows, file)
    elif file.suffix == ".jsonl":
        rows.to_pandas().to_json(file, orient="records", lines=True, date_format="iso", double_precision=5)
    elif file.suffix == ".xlsx":
        with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd hh:mm", "remove_timezone": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([rows.column_names, *zip(*rows.to_pydict().values(), strict=True)]):
                sheet.write_row(number, 0, row)
    else:
        with pa.output_stream(file) as stream:  # which compresses if the name ends in .gz
            pyarrow.csv.write_csv(rows, stream)


def ingest(kind: str, path: Path, url: str, *options: str) -> Process:
    command = [sys.executable, "-m", "etl_workbook", "ingest", kind, path, "--table", "bench.t", *options]
    return process(command, env=os.environ | {"WORKBOOK_DATABASE_URL": url, "WORKBOOK_HOME": str(path.parent)})


def one_format(ending: str, rows: pa.Table, url: str, folder: Path, repeat: int) -> list[object]:
    exports = folder / f"{len(rows)}-{ending}"
    exports.mkdir()
    save(rows, exports / f"rows.{ending}")

    def first_load() -> Process:
        clear(url, folder / "dlt")
        return ingest("files", exports, url)

    runs = process_medians({"first": first_load, "rerun": lambda: ingest("files", exports, url)}, repeat)
    assert count(url, "bench.t") == len(rows)
    return [ending, f"{len(rows):,}", runs["first"].seconds, round(runs["first"].megabytes), runs["rerun"].seconds]


def each_format(rows: pa.Table, url: str, folder: Path, repeat: int) -> None:
    results = []
    for ending in FORMATS:
        most = min(len(rows), MOST_EXCEL_ROWS) if ending == "xlsx" else len(rows)
        results += [one_format(ending, rows[:size], url, folder, repeat) for size in sorted({100, most // 10, most})]
    print_table(["`ingest files`", "rows", "first load, s", "peak MB", "unchanged rerun, s"], results)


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
        compare(f"{work}, {turn}", taken[f"ours {turn}"], "dlt merge", taken[f"dlt {turn}"], "2.5x") for turn in passes
    ]


def against_rivals(rows: pa.Table, url: str, folder: Path, repeat: int) -> None:
    working, large, small = folder / "dlt", folder / "large.csv", folder / "small.csv"
    save(rows, large)
    save(rows[: len(rows) // 10], small)

    def ingest_afresh(file: Path) -> Process:
        clear(url, working)
        return ingest("csv", file, url, "--key", "id")

    results = by_key(
        "library by key",
        lambda: load(rows, url, "bench.t", mode="upsert", key="id"),
        lambda: dlt_load(rows, url, working),
        *(url, working, len(rows), repeat),
    )
    results += by_key(
        "`ingest csv` by key (whole processes)",
        lambda: ingest("csv", large, url, "--key", "id"),
        lambda: process([sys.executable, Path(__file__).with_name("rivals.py"), large, url, working]),
        *(url, working, len(rows), repeat),
    )
    results += appended(rows, url, working, repeat)
    print_table([f"{len(rows):,} rows", "ours, s", "against", "s", "speed-up", "target"], results)
    sizes = process_medians({"small": lambda: ingest_afresh(small), "large": lambda: ingest_afresh(large)}, repeat)
    print_growth("`ingest csv`", len(rows), sizes["small"], sizes["large"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--only", choices=["rivals", "formats"], help="Run one half.")
    options = parser.parse_args()
    compile_the_workbook()
    rows, repeat = sample(options.rows), options.repeat
    with postgres.temporary_server(durable=True) as server, tempfile.TemporaryDirectory() as name:
        if options.only != "formats":
            against_rivals(rows, server.url, Path(name), repeat)
        if options.only != "rivals":
            each_format(rows, server.url, Path(name), repeat)


if __name__ == "__main__":
    main()
