"""Which files a table holds, and the SQL that lets a file replace its own rows. Each row names its file."""

import json
import re
from collections.abc import Collection
from pathlib import PurePath, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import ledger
from etl_workbook.etl.database import quote, same_key
from etl_workbook.etl.inbox import Inbox
from etl_workbook.etl.ledger import Run
from etl_workbook.etl.merge import FEW_VALUES, guard_shrinking
from etl_workbook.etl.table import Table

FILE = "_source_file"
IS_FROM = f"t.{quote(FILE)} IN (SELECT json_array_elements_text($1::json))"


class Held(NamedTuple):
    path: str
    fingerprint: str | None  # None if the file must be read again


def name_order(name: str) -> tuple[list[str | int], str]:
    """part-9 comes before part-10, and jan before jan-2."""
    stem = re.sub(r"(\.[a-z]+)+$", "", name.lower())
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", stem))], name


class Holdings:
    """Call `look` while the table is locked. What it saw is good enough for passing over unchanged files later."""

    def __init__(self, has_key: bool) -> None:
        self.has_key, self.has_looked = has_key, False
        self.files: dict[str, Held] = {}
        self.with_rows: set[str] = set()  # the names that the table's rows have
        self._emptied: set[str] = set()  # files in the ledger whose rows have gone since

    def look(self, table: Table) -> None:
        if table.rows and FILE not in table.columns and not self.has_key:
            raise WorkbookError(
                f"{table.full_name} has rows that do not say which file they came from, so they might be loaded "
                "twice. Load into a new table, empty this one, or pass --key."
            )
        self.files = {}
        query = f"SELECT source, fingerprint, deleted FROM {ledger.loads_in(table.database, table.full_name)} AS loads"
        loads = table.database.query(f"{query} ORDER BY finished_at", table.full_name) if table.rows else []
        for source, fingerprint, deleted in loads:
            if path := _full_path(source or ""):  # other loads name no folder
                self._note(path.name, Held(source, fingerprint), deleted)
        if not self.has_looked and FILE in table.columns:
            names = table.database.query(f"SELECT DISTINCT {quote(FILE)} FROM {table.sql}")
            self.with_rows = {name for (name,) in names if name}
            # With a key, a file has no rows left once later files have given all of its keys.
            self._emptied = set() if self.has_key else self.files.keys() - self.with_rows
        self.files = {name: held for name, held in self.files.items() if name not in self._emptied}
        self.has_looked = True

    def record(self, name: str, run: Run, old_name: str | None) -> None:
        self._note(name, Held(str(run.source), run.fingerprint), run.deleted)
        self._emptied.discard(name)
        if old_name:
            self._emptied.add(old_name)
            self.with_rows.discard(old_name)
            del self.files[old_name]

    def names(self) -> set[str]:
        return self.files.keys() | self.with_rows

    def _note(self, name: str, held: Held, deleted: int) -> None:
        if deleted and self.has_key:  # an earlier file may have a row for a key that has just gone
            earlier = [other for other in self.files if name_order(other) < name_order(name)]
            self.files |= {other: Held(self.files[other].path, None) for other in earlier}
        self.files[name] = held


def give_way(inbox: Inbox, later: Collection[str]) -> int:
    """Drop the new rows whose key a later file has given. Returns how many."""
    statement = f"DELETE FROM {inbox.sql} AS s USING {inbox.table.sql} AS t WHERE {same_key(inbox.key)} AND {IS_FROM}"
    return _count(inbox, statement, later)


def delete_old_rows(inbox: Inbox, own: Collection[str], new_rows: int, allow_shrink: bool) -> int:
    """Delete what a file gave before. With a key, the rows that it still has stay, to be updated."""
    table = inbox.table
    is_absent = f"NOT EXISTS (SELECT FROM {inbox.sql} AS s WHERE {same_key(inbox.key)})" if inbox.key else "true"
    deleted = _count(inbox, f"DELETE FROM {table.sql} AS t WHERE {IS_FROM} AND {is_absent}", own)
    lost, before = (deleted, deleted + new_rows) if inbox.key else (deleted - new_rows, deleted)
    if lost > FEW_VALUES and not allow_shrink:
        guard_shrinking(lost, before, f"of this file in {table.full_name}")
    return deleted


def _count(inbox: Inbox, delete: str, names: Collection[str]) -> int:
    if not names or FILE not in inbox.table.columns:
        return 0
    inbox.table.add_columns({name: inbox.columns[name] for name in inbox.key}, inbox.key)
    query = f"WITH gone AS ({delete} RETURNING 1) SELECT count(*) FROM gone"
    return inbox.database.value(query, json.dumps(list(names)))


def _full_path(source: str) -> PurePath | None:
    return next((path for path in (PurePosixPath(source), PureWindowsPath(source)) if path.is_absolute()), None)
