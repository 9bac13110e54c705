"""The SQL that takes rows from the temporary table `stage` into a table that already exists."""

import logging
from collections.abc import Sequence

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.database import Database, name_list, quote, same_key
from etl_workbook.etl.duplicates import SharedKeyError
from etl_workbook.etl.fitting import sent_as
from etl_workbook.etl.inbox import Inbox
from etl_workbook.etl.table import Table
from etl_workbook.etl.values import read_json

log = logging.getLogger(__name__)
MOST_DELETED = 0.10
FEW_VALUES = 10  # so few can be emptied on purpose, even in a small table
ALLOW_SHRINK = "If that is right, run again with --allow-shrink (allow_shrink=True in Python)."


def insert(inbox: Inbox, rows: str | None = None) -> None:
    """Add the rows. A field that a record left out gets the column's default."""
    table, values = inbox.table, []
    for name in inbox.columns:
        value = f"s.{quote(name)}"
        if name in inbox.uneven and name in table.defaults:
            value = f"CASE WHEN {inbox.gave(name)} THEN {value} ELSE coalesce({value}, {table.defaults[name]}) END"
        values.append(value)
    table.database.execute(
        f"INSERT INTO {table.sql} ({name_list(inbox.columns)}) OVERRIDING SYSTEM VALUE "
        f"SELECT {', '.join(values)} FROM {rows or f'{inbox.sql} AS s'}"
    )


def replace_all(inbox: Inbox) -> None:
    """Unlike DROP or TRUNCATE, DELETE keeps views and grants, and lets readers read on."""
    inbox.database.execute(f"DELETE FROM {inbox.table.sql}")
    insert(inbox)


def upsert(inbox: Inbox, keep_last: bool) -> tuple[int, int]:
    """Rows (updated, inserted). A row that has not changed is not written, and an absent field keeps its value."""
    database, table, key, updated = inbox.database, inbox.table, inbox.key, 0
    values = {name: _new_value(inbox, name) for name in inbox.columns if name not in key}
    differs = [f"t.{quote(key[0])} IS NULL", *(_differs(table, name, value) for name, value in values.items())]
    database.execute(f"ANALYZE {inbox.sql} ({name_list(key)})")
    # PostgreSQL would hash the rows, which takes twice as long as walking along both keys if they are in order.
    database.execute(f"SET LOCAL enable_hashjoin = {'off' if _is_in_key_order(inbox) else 'DEFAULT'}")
    # One pass over both tables finds the few rows that matter.
    changed = database.create_scratch(
        "changes",
        f"""AS SELECT s.* FROM {inbox.sql} AS s LEFT JOIN {table.sql} AS t ON {same_key(key)}
            WHERE {" OR ".join(differs)}""",
    )
    database.execute("SET LOCAL enable_hashjoin = DEFAULT")
    if not changed:
        return 0, 0
    changes = database.scratch("changes")
    database.execute(f"ANALYZE {changes} ({name_list(key)})")
    if not keep_last:
        _refuse_keys_with_other_digits(table, key)
    if settings := ", ".join(f"{quote(name)} = {value}" for name, value in values.items()):
        updated = database.execute(f"UPDATE {table.sql} AS t SET {settings} FROM {changes} AS s WHERE {same_key(key)}")
    insert(inbox, f"{changes} AS s WHERE NOT EXISTS (SELECT FROM {table.sql} AS t WHERE {same_key(key)})")
    return updated, changed - updated


def _is_in_key_order(inbox: Inbox) -> bool:
    order = "SELECT min(correlation) FROM pg_stats WHERE tablename = $1 AND attname = $2"
    return len(inbox.key) == 1 and (inbox.database.value(order, inbox.name, inbox.key[0]) or 0) > 0.99


def drop_outdated(inbox: Inbox, version: str) -> None:
    """An older version of a record never replaces a newer one. A stored time in the future is a mistake, and may go."""
    table, column = inbox.table, quote(version)
    is_past = f"t.{column} <= now()" if table.columns[version].startswith(("date", "timestamp")) else "true"
    inbox.database.execute(f"ANALYZE {inbox.sql} ({name_list(inbox.key)})")
    if count := inbox.database.execute(
        f"""DELETE FROM {inbox.sql} AS s USING {table.sql} AS t
            WHERE {same_key(inbox.key)} AND s.{column} < t.{column} AND {is_past}"""
    ):
        log.warning("%s has a later %r for %s of these records, so those rows stay.", table.full_name, version, count)


def _new_value(inbox: Inbox, name: str) -> str:
    if name in inbox.uneven and name not in inbox.table.added:
        return f"(CASE WHEN {inbox.gave(name)} THEN s.{quote(name)} ELSE t.{quote(name)} END)"
    return f"s.{quote(name)}"


def _differs(table: Table, name: str, new: str) -> str:
    kind, old = table.columns[name], f"t.{quote(name)}"
    if kind.startswith("numeric") and not kind.endswith("[]"):  # 1.10 replaces 1.1
        return f"{new} IS DISTINCT FROM {old} OR scale({new}) <> scale({old})"
    if sent_as(kind) != kind:  # such a type may have no equality, as json has none
        return f"{new}::text IS DISTINCT FROM {old}::text"
    return f"{new} IS DISTINCT FROM {old}"


def _refuse_keys_with_other_digits(table: Table, key: Sequence[str]) -> None:
    """Version 1.10 must not overwrite version 1.1, though as numbers they are one key."""
    numbers = [quote(name) for name in key if table.columns[name] == "numeric"]
    if differs := " OR ".join(f"scale(s.{name}) <> scale(t.{name})" for name in numbers):
        for pair in table.database.query(
            f"""SELECT to_json(t.*)::text, to_json(s.*)::text FROM {table.database.scratch("changes")} AS s
                JOIN {table.sql} AS t ON {same_key(key)} WHERE {differs} LIMIT 1"""
        ):
            stored, new = (read_json(row.encode("utf-8")) for row in pair)
            raise SharedKeyError(key, stored, {name: new[name] for name in stored if name in new})


def delete_absent(table: Table, key: Sequence[str], any_rejected: bool, allow_shrink: bool) -> int:
    """Delete the rows that the source no longer has."""
    database = table.database
    absent = database.create_scratch(
        "absent",
        f"""AS SELECT {name_list(key)} FROM {table.sql} AS t
            WHERE NOT EXISTS (SELECT FROM {database.scratch("stage")} AS s WHERE {same_key(key)})""",
    )
    if any_rejected:
        absent -= _spare_rejected(database, key)
        # A record with no readable key could be any row. If such records explain every absence, nothing has gone.
        if absent <= database.value(f"SELECT count(*) FROM {database.scratch('rejected')} WHERE key = '{{}}'"):
            return 0
    if not allow_shrink:
        guard_shrinking(absent, table.rows, f"in {table.full_name}")
    return database.execute(
        f"DELETE FROM {table.sql} AS t USING {database.scratch('absent')} AS s WHERE {same_key(key)}"
    )


def guard_shrinking(lost: int, rows: int, where: str) -> None:
    if lost > MOST_DELETED * rows:
        raise WorkbookError(
            f"This run would delete {lost:,} of the {rows:,} rows {where}, which is over "
            f"{MOST_DELETED:.0%}, so the table was left as it was. {ALLOW_SHRINK}"
        )


def _spare_rejected(database: Database, key: Sequence[str]) -> int:
    """Take the rows of quarantined records out of `absent`, matching on as much of each key as could be read."""
    spared, absent, rejected = 0, database.scratch("absent"), database.scratch("rejected")
    parts = "ARRAY(SELECT jsonb_object_keys(key::jsonb))"
    for (readable,) in database.query(f"SELECT DISTINCT {parts} FROM {rejected} WHERE key <> '{{}}'"):
        spared += database.execute(
            f"""DELETE FROM {absent} AS t USING (
                    SELECT (jsonb_populate_record(NULL::{absent}, key::jsonb)).* FROM {rejected}) AS s
                WHERE {same_key(readable)}"""
            + "".join(f" AND s.{quote(name)} IS NULL" for name in key if name not in readable)
        )
    return spared


def guard_empty_column(inbox: Inbox, column: str, is_snapshot: bool) -> None:
    """Called for a column that is empty in every new row, which is what a source that has broken looks like."""
    table = inbox.table
    [(stored, lost)] = table.database.query(
        f"""SELECT count(*), count(*) FILTER (WHERE {inbox.gave(column)})
            FROM {table.sql} AS t JOIN {inbox.sql} AS s ON {same_key(inbox.key)} WHERE t.{quote(column)} IS NOT NULL"""
    )
    if is_snapshot and stored > FEW_VALUES and not lost:
        log.warning("No record has %r, so that column keeps its values. Has the source renamed the field?", column)
    if lost > FEW_VALUES:
        raise WorkbookError(
            f"Column {column!r} is empty in every new row, and loading them would erase {lost:,} values in "
            f"{table.full_name}. Has the source renamed that field? {ALLOW_SHRINK}"
        )
