"""Every school, from HTTP to a validated, keyed table: our pipeline beside dlt and `to_sql`, with the same model."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import count as count_from
from pathlib import Path

import pandas as pd
import requests
import sqlalchemy
from rivals import clear, count, dlt_load
from timing import Process, medians, print_growth, print_table, process, process_medians

from etl_workbook import postgres
from etl_workbook.pipelines.schools import School, pipeline
from etl_workbook.practice_api import PracticeApi


def pages(api_url: str) -> Iterator[list[dict]]:
    with requests.Session() as session:
        for page in count_from(1):
            records = session.get(api_url, params={"page": page, "perPage": 2000}, timeout=60).json()["dataSekolah"]
            if not records:
                return
            yield records


def row_by_row(api_url: str, url: str) -> None:
    frame = pd.DataFrame([School(**record).model_dump() for page in pages(api_url) for record in page])
    engine = sqlalchemy.create_engine(postgres.sqlalchemy_url(url))
    with engine.begin() as connection:
        frame.to_sql("t", connection, schema="bench", index=False)
        connection.exec_driver_sql("ALTER TABLE bench.t ADD PRIMARY KEY (id)")
    engine.dispose()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=215_372)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    with (
        postgres.temporary_server(durable=True) as server,
        tempfile.TemporaryDirectory() as name,
        PracticeApi(schools=options.rows) as large,
        PracticeApi(schools=options.rows // 10) as small,
    ):
        url, working, api_url = server.url, Path(name, "work"), large.url("schools")
        large.prepare("schools")
        small.prepare("schools")

        def timed(ways: dict, repeat: int) -> dict[str, float]:
            def checked(way: str) -> None:
                ways[way]()
                assert count(url, "bench.t") == options.rows

            return medians({way: lambda way=way: checked(way) for way in ways}, repeat, lambda _: clear(url, working))

        def ingest(api: PracticeApi) -> Process:
            clear(url, working)
            command = [sys.executable, "-m", "etl_workbook", "ingest", "schools", "--url", api.url("schools")]
            return process(command, env=os.environ | {"WORKBOOK_DATABASE_URL": url, "WORKBOOK_HOME": name})

        ways = {
            "ours, keeping the raw answers": lambda: replace(pipeline, table="bench.t").run(api_url, url, raw=working),
            "dlt, through Parquet": lambda: dlt_load(pages(api_url), url, working, columns=School),
            "dlt, through CSV": lambda: dlt_load(pages(api_url), url, working, "csv", columns=School),
        }
        taken = timed(ways, options.repeat) | timed(
            {"row by row, to_sql (one run)": lambda: row_by_row(api_url, url)}, 1
        )
        ours = next(iter(taken.values()))
        print_table(
            [f"{options.rows:,} schools", "s", "our speed-up", "target"],
            [
                [way, time, f"{time / ours:.2f}x", target]
                for (way, time), target in zip(taken.items(), ["", "5x", "5x", "4x"], strict=True)
            ],
        )
        sizes = process_medians({"small": lambda: ingest(small), "large": lambda: ingest(large)}, options.repeat)
        print_growth("`ingest schools`", options.rows, sizes["small"], sizes["large"])


if __name__ == "__main__":
    main()
