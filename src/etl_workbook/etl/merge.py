"""The SQL that takes rows from the temporary table `stage` into a table that already exists."""

import json
from collections.abc import Sequence

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.database import Database, quote
from etl_workbook.etl.table import Table, try_to_add_key

STAGE = "pg_temp.stage"
MOST_DELETED = 0.10
FEW_VALUES = 10  # so few can be emptied on purpose, even in a small table
ALLOW_SHRINK = "If that is right, run again with --allow-shrink (allow_shrink=True in Python)."


class SharedKeyError(WorkbookError):
    """Two rows share a key and differ. `key` has its values, as text."""

    key: dict[str, str]


def key_new_rows(database: Database, table_sql: str, key: Sequence[str], keep_last: bool) -> int:
    """Give a table that this transaction made and filled its key. Returns the number of duplicates dropped."""
    if not key or try_to_add_key(database, table_sql, key):  # building the index is the quickest test for them
        return 0
    if not keep_last:
        _refuse_rows_that_differ(database, table_sql, key)
    # In such a table ctid is the order of arrival, so the last row of each key wins.
    duplicates = database.execute(
        f"""DELETE FROM {table_sql} AS t USING (
                SELECT {_list(key)}, max(ctid) AS ctid FROM {table_sql} GROUP BY {_list(key)} HAVING count(*) > 1) AS s
            WHERE {_same(key)} AND t.ctid < s.ctid"""
    )
    return duplicates + key_new_rows(database, table_sql, key, keep_last)


def _refuse_rows_that_differ(database: Database, table_sql: str, key: Sequence[str]) -> None:
    # *<> compares as stored, so it works for every type, and tells 1.1 from 1.10.
    pair = database.query(
        f"""SELECT to_json(t.*)::text, to_json(s.*)::text FROM (
                SELECT {_list(key)}, max(ctid) AS ctid FROM {table_sql} GROUP BY {_list(key)} HAVING count(*) > 1) AS s_
            JOIN {table_sql} AS s ON s.ctid = s_.ctid JOIN {table_sql} AS t ON {_same(key)}
            WHERE t.* *<> s.* ORDER BY t.ctid LIMIT 1"""
    )
    if pair:
        error = SharedKeyError(
            f"Two rows share a key ({', '.join(key)}) and differ, so nothing was loaded:\n  {pair[0][0][:500]}\n  "
            f"{pair[0][1][:500]}\nChoose a key that tells them apart. If the later row is a correction, run again with "
            "--keep-last (keep_last=True in Python)."
        )
        row = json.loads(pair[0][0], parse_int=str, parse_float=str)
        error.key = {name: str(row[name]) for name in key}
        raise error


def replace_all(table: Table, columns: Sequence[str]) -> None:
    """Unlike DROP or TRUNCATE, DELETE keeps views and grants, and lets readers read on."""
    table.database.execute(f"DELETE FROM {table.sql}")
    insert_all(table, columns)


def insert_all(table: Table, columns: Sequence[str]) -> None:
    table.database.execute(f"INSERT INTO {table.sql} ({_list(columns)}) SELECT {_list(columns)} FROM {STAGE}")


def upsert(table: Table, columns: Sequence[str], key: Sequence[str]) -> tuple[int, int]:
    """Rows (updated, inserted). A row that has not changed is not written."""
    database, updated = table.database, 0
    database.execute(f"ANALYZE {STAGE} ({_list(key)})")
    # One pass over both tables finds the few rows that matter.
    differs = " OR ".join(f"s.{name} IS DISTINCT FROM t.{name}" for name in map(quote, columns))
    numbers = [quote(name) for name in columns if table.columns[name] == "numeric" and name not in key]
    differs += "".join(f" OR scale(s.{name}) <> scale(t.{name})" for name in numbers)
    changes = database.execute(
        f"""CREATE TEMP TABLE changes AS
            SELECT s.* FROM {STAGE} AS s LEFT JOIN {table.sql} AS t ON {_same(key)} WHERE {differs}"""
    )
    if not changes:
        return 0, 0
    database.execute(f"ANALYZE pg_temp.changes ({_list(key)})")
    if values := ", ".join(f"{quote(name)} = s.{quote(name)}" for name in columns if name not in key):
        updated = database.execute(f"UPDATE {table.sql} AS t SET {values} FROM pg_temp.changes AS s WHERE {_same(key)}")
    database.execute(
        f"""INSERT INTO {table.sql} ({_list(columns)}) SELECT {_list(columns)} FROM pg_temp.changes AS s
            WHERE NOT EXISTS (SELECT FROM {table.sql} AS t WHERE {_same(key)})"""
    )
    return updated, changes - updated


def delete_absent(table: Table, key: Sequence[str], any_rejected: bool, allow_shrink: bool) -> int:
    """Delete the rows that the source no longer has."""
    database = table.database
    absent = database.execute(
        f"""CREATE TEMP TABLE absent AS SELECT {_list(key)} FROM {table.sql} AS t
            WHERE NOT EXISTS (SELECT FROM {STAGE} AS s WHERE {_same(key)})"""
    )
    if any_rejected:
        absent -= _spare_rejected(database, key)
        # A record with no readable key could be any row. If such records explain every absence, nothing has gone.
        if absent <= database.value("SELECT count(*) FROM pg_temp.rejected WHERE key = '{}'"):
            return 0
    if absent > MOST_DELETED * table.rows and not allow_shrink:
        raise WorkbookError(
            f"This run would delete {absent:,} of the {table.rows:,} rows in {table.full_name}, which is over "
            f"{MOST_DELETED:.0%}, so the table was left as it was. {ALLOW_SHRINK}"
        )
    return database.execute(f"DELETE FROM {table.sql} AS t USING pg_temp.absent AS s WHERE {_same(key)}")


def _spare_rejected(database: Database, key: Sequence[str]) -> int:
    """Take the rows of quarantined records out of `absent`, matching on as much of each key as could be read."""
    spared = 0
    parts = "ARRAY(SELECT jsonb_object_keys(key::jsonb))"
    for (readable,) in database.query(f"SELECT DISTINCT {parts} FROM pg_temp.rejected WHERE key <> '{{}}'"):
        spared += database.execute(
            f"""DELETE FROM pg_temp.absent AS t USING (
                    SELECT (jsonb_populate_record(NULL::pg_temp.absent, key::jsonb)).* FROM pg_temp.rejected) AS s
                WHERE {_same(readable)}"""
            + "".join(f" AND s.{quote(name)} IS NULL" for name in key if name not in readable)
        )
    return spared


def refuse_to_blank(table: Table, column: str, key: Sequence[str]) -> None:
    """Called for a column that is empty in every new row, which is what a renamed optional field looks like."""
    lost = table.database.value(
        f"SELECT count(t.{quote(column)}) FROM {table.sql} AS t JOIN {STAGE} AS s ON {_same(key)}"
    )
    if lost > FEW_VALUES:
        raise WorkbookError(
            f"Column {column!r} is empty in every new row, and loading them would erase {lost:,} values in "
            f"{table.full_name}. Has the source renamed that field? {ALLOW_SHRINK}"
        )


def _list(names: Sequence[str]) -> str:
    return ", ".join(map(quote, names))


def _same(key: Sequence[str]) -> str:
    return " AND ".join(f"t.{name} = s.{name}" for name in map(quote, key))
