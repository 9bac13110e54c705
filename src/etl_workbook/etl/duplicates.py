"""Rows of one load that share a key. Identical ones count once. Those that differ are refused by default."""

from collections.abc import Sequence

import pyarrow as pa

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.batch import Batch
from etl_workbook.etl.database import name_list, quote, same_key
from etl_workbook.etl.inbox import GIVEN, Inbox
from etl_workbook.etl.table import try_to_add_key
from etl_workbook.etl.values import read_json

FIELDS_SHOWN = 8


class SharedKeyError(WorkbookError):
    """Two rows share a key and differ. `key` has its values, as text."""

    def __init__(self, key: Sequence[str], first: dict, second: dict) -> None:
        self.key = {name: str(first[name]) for name in key}
        # Of wide rows, the key and the fields that differ are shown before the rest.
        names = list(first | second)
        ranked = sorted(names, key=lambda n: (n not in key, str(first.get(n, ...)) == str(second.get(n, ...))))
        shown = [name for name in names if name in ranked[:FIELDS_SHOWN]]
        rows = "".join(
            "\n  "
            + ", ".join(f"{name}: {_short(row[name]) if name in row else '(absent)'}" for name in shown)
            + ", ..." * (len(names) > len(shown))
            for row in (first, second)
        )
        super().__init__(
            f"Two rows share a key ({', '.join(key)}) and differ, so nothing was loaded:{rows}\n"
            "Choose a key that tells them apart. If the later row is a correction, run again with --keep-last "
            "(keep_last=True in Python)."
        )


def drop_duplicates(inbox: Inbox, keep_last: bool, version: str | None = None) -> int:
    """Leave one row for each key, and give the inbox its key. Returns the number of rows dropped.

    `version` names a column whose greatest value wins, in whatever order the rows came.
    """
    database, key = inbox.database, inbox.key
    if not key or try_to_add_key(database, inbox.sql, key):  # building the index is the quickest test for them
        return 0
    # In a table that this transaction made and filled, ctid is the order of arrival.
    if version and (
        outdated := database.execute(
            f"""DELETE FROM {inbox.sql} AS t USING {inbox.sql} AS s
                WHERE {same_key(key)} AND t.{quote(version)} < s.{quote(version)} AND t.ctid > s.ctid"""
        )
    ):
        return outdated + drop_duplicates(inbox, keep_last)
    lasts = f"SELECT {name_list(key)}, max(ctid) AS ctid FROM {inbox.sql} GROUP BY {name_list(key)} HAVING count(*) > 1"
    if not keep_last:
        _refuse_rows_that_differ(inbox, lasts)
    delete = f"DELETE FROM {inbox.sql} AS t USING ({lasts}) AS s WHERE {same_key(key)} AND t.ctid < s.ctid"
    if inbox.uneven and keep_last:
        dropped = database.create_scratch(
            "earlier", f'AS WITH gone AS ({delete} RETURNING t.*, t.ctid AS "etl: arrival") SELECT * FROM gone'
        )
        _fill_from_earlier_rows(inbox)
    else:
        dropped = database.execute(delete)
    return dropped + drop_duplicates(inbox, keep_last)


def _refuse_rows_that_differ(inbox: Inbox, lasts: str) -> None:
    # As text, values of every type can be compared, and 1.1 is not 1.10.
    first, last = (f"ROW({', '.join(f'{row}.{quote(name)}' for name in inbox.columns)})::text" for row in "ts")
    stored = [name for name in inbox.uneven if name in inbox.table.columns]  # for these, absent is not None
    clears = "".join(f" OR ({inbox.gave(name, 't')}) <> ({inbox.gave(name)})" for name in stored)
    for pair in inbox.database.query(
        f"""SELECT to_json(t.*)::text, to_json(s.*)::text FROM ({lasts}) AS last
            JOIN {inbox.sql} AS s ON s.ctid = last.ctid JOIN {inbox.sql} AS t ON {same_key(inbox.key)}
            WHERE {first} <> {last} {clears} ORDER BY t.ctid LIMIT 1"""
    ):
        raise SharedKeyError(inbox.key, *(_as_given(read_json(row.encode("utf-8"))) for row in pair))


def _as_given(row: dict) -> dict:
    given = row.pop(GIVEN, "1" * len(row))
    return {name: value for (name, value), digit in zip(row.items(), given, strict=False) if digit == "1"}


def _fill_from_earlier_rows(inbox: Inbox) -> None:
    """A field that the last record left out keeps the value that an earlier one gave it."""
    key, given, earlier = name_list(inbox.key), quote(GIVEN), inbox.database.scratch("earlier")
    for name in inbox.uneven:
        inbox.database.execute(
            f"""UPDATE {inbox.sql} AS t SET {quote(name)} = s.{quote(name)},
                    {given} = overlay(rpad(t.{given}, {len(inbox.columns)}, '0') PLACING '1' FROM {inbox.place(name)})
                FROM (SELECT DISTINCT ON ({key}) {key}, {quote(name)} FROM {earlier} AS s
                      WHERE {inbox.gave(name)} ORDER BY {key}, "etl: arrival" DESC) AS s
                WHERE {same_key(inbox.key)} AND NOT {inbox.gave(name, "t")}"""
        )


def refuse_within(batch: Batch, key: Sequence[str]) -> Batch:
    """For a page of an API. A record may change between two pages, but not inside one."""
    if not key or not set(key) <= set(batch.rows.column_names):
        return batch
    first_part = batch.rows[key[0]]
    if first_part.type in (pa.string(), pa.int64()) and len(first_part.unique()) == len(first_part):  # the usual case
        return batch
    keys = list(map(str, zip(*(batch.rows[name].to_pylist() for name in key), strict=True)))
    if len(set(keys)) < len(keys):
        firsts: dict[str, dict] = {}
        for its_key, row in zip(keys, batch.rows.to_pylist(), strict=True):
            if str(first := firsts.setdefault(its_key, row)) != str(row):
                raise SharedKeyError(key, first, row)
    return batch


def _short(value: object) -> str:
    text = repr(value) if isinstance(value, str) else str(value)
    return text if len(text) <= 100 else text[:100] + "..."
