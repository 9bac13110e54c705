"""Read the ledger and the quarantine back, newest first, from every home that the role may read."""

import heapq
from contextlib import suppress
from typing import Any

from etl_workbook.etl import homes
from etl_workbook.etl.database import connect
from etl_workbook.etl.values import read_json, write_json

# A name with no schema matches that table in any schema.
OF_TABLE = "($1 IN ('', table_name) OR $1 = split_part(table_name, '.', 2))"


def runs(database_url: str, table: str = "", last: int = 20) -> list[dict[str, Any]]:
    found = []
    with connect(database_url) as database:
        for home in homes.readable(database):
            rows = database.query(
                f"SELECT to_json(r)::text FROM {home.sql('runs')} AS r WHERE {OF_TABLE} ORDER BY id DESC LIMIT $2",
                *(table, last),
            )
            found.append([read_json(row.encode("utf-8")) | {"ledger": home.name("runs")} for (row,) in rows])
    return _newest(found, last)


def quarantined(database_url: str, table: str = "", run: int = 0, last: int = 20) -> list[dict[str, Any]]:
    found = []
    with connect(database_url) as database:
        for home in homes.readable(database):
            rows = database.query(
                f"""SELECT to_json(q)::text FROM (
                        SELECT run_id, (SELECT started_at FROM {home.sql("runs")} WHERE id = run_id), table_name,
                               reason, original
                        FROM {home.sql("quarantine")} WHERE {OF_TABLE} AND $2 IN (0, run_id)
                        ORDER BY run_id DESC, reason, original LIMIT $3) AS q""",
                *(table, run, last),
            )
            found.append([_with_record(read_json(row.encode("utf-8"))) for (row,) in rows])
    return _newest(found, last)


def _newest(lists: list[list[dict[str, Any]]], last: int) -> list[dict[str, Any]]:
    return list(heapq.merge(*lists, key=lambda row: row["started_at"] or "", reverse=True))[:last]


def _with_record(row: dict[str, Any]) -> dict[str, Any]:
    """The original as the record that it was. What JSON cannot hold, such as Infinity, stays text."""
    with suppress(ValueError, RecursionError):
        write_json(record := read_json(row["original"].encode("utf-8")), depth=2)
        return row | {"original": record}
    return row
