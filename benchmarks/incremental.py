"""One incremental night, from HTTP to its commit, into a small table and into a large one."""

import argparse
from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count
from random import Random

import psycopg2
from pydantic import BaseModel
from timing import medians, print_table

from etl_workbook import postgres
from etl_workbook.etl import CursorPaging, Incremental, Pipeline
from etl_workbook.practice_api import PracticeApi

NIGHT = 1000  # rows: half change old rows all over the table, and half are new


class Order(BaseModel):
    id: int
    status: str
    total: Decimal
    updated_at: datetime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeat", type=int, default=7)
    options = parser.parse_args()
    sizes = {"small": 10 * NIGHT, "large": options.rows}
    random, days, new_ids = Random(0), count(), count(max(sizes.values()) + 1)
    with (
        postgres.temporary_server(durable=True) as server,
        closing(psycopg2.connect(server.url)) as connection,
        PracticeApi() as api,
    ):
        connection.autocommit = True
        cursor = connection.cursor()

        def serve(ids: list[int]) -> None:
            day = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=next(days))
            order = {"status": "paid", "total": "12.50", "updated_at": f"{day:%Y-%m-%dT%H:%M:%SZ}"}
            api.serve("orders", [order | {"id": id} for id in ids])

        def day_passes(table: str) -> None:
            serve(random.sample(range(1, sizes[table] + 1), NIGHT // 2) + [next(new_ids) for _ in range(NIGHT // 2)])

        def load(table: str) -> tuple[int, int]:
            changes = Incremental("updated_at", "updated_since")
            pipeline = Pipeline(table, CursorPaging("data"), Order, "id", incremental=changes)
            run = pipeline.run(api.url("orders") + "?limit=100", server.url)
            return run.updated, run.inserted

        def night(table: str) -> None:
            assert load(table) == (NIGHT // 2, NIGHT // 2)

        for table, rows in sizes.items():
            serve([1])
            load(table)
            with postgres.connect(server.url) as filling:
                filling.execute(
                    f"INSERT INTO {table} SELECT n, 'new', 1, '2019-01-01' FROM generate_series(2, {rows}) n"
                )
            cursor.execute(f"VACUUM ANALYZE {table}")

        def prepare(table: str) -> None:
            day_passes(table)
            cursor.execute("CHECKPOINT")  # as there is between two nights, so each page is written whole again

        nights = {table: lambda table=table: night(table) for table in sizes}
        first, later = medians(nights, 1, prepare), medians(nights, options.repeat, prepare)
        print_table(
            [f"a night of {NIGHT:,} rows, in s", *(f"into {rows:,}" for rows in sizes.values()), "growth"],
            [
                [name, *taken.values(), f"{taken['large'] / taken['small']:.2f}x"]
                for name, taken in {"usually": later, "after rows were added by hand (one run)": first}.items()
            ],
        )


if __name__ == "__main__":
    main()
