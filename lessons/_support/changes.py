"""Read a replication slot: a small decoder for the messages of PostgreSQL's `pgoutput` plug-in.

The format is in PostgreSQL's manual, under "Logical Replication Message Formats". Whole numbers become `int`,
and all other values stay text. A very long value that an update did not change is not sent, so its column is left out.
"""

import contextlib
import io
from collections.abc import Iterable, Iterator
from typing import Any

from psycopg2.errors import QueryCanceled
from sqlalchemy import Engine, text
from sqlalchemy.exc import OperationalError

from etl_workbook import postgres
from etl_workbook.checks import Trial
from etl_workbook.errors import WorkbookError
from etl_workbook.postgres.slots_and_roles import drop_slots

Change = dict[str, Any]
Column = tuple[str, bool, int]  # its name, whether it is part of the key, and its type

PEEK = """
    SELECT data FROM pg_logical_slot_peek_binary_changes(
        :slot, NULL, NULL, 'proto_version', '1', 'publication_names', 'for_warehouse')
"""
OPERATIONS = {b"I": "insert", b"U": "update", b"D": "delete"}
WHOLE_NUMBERS = {20, 21, 23}  # PostgreSQL's codes for bigint, smallint and integer


class Message(io.BytesIO):
    def number(self, size: int) -> int:
        return int.from_bytes(self.read(size), "big")

    def name(self) -> str:
        return b"".join(iter(lambda: self.read(1), b"\0")).decode()


def peek(engine: Engine, slot: str) -> list[Change]:
    """The changes that wait in the slot, oldest first. The slot stays where it is."""
    with engine.connect() as connection:
        return decode(connection.execute(text(PEEK), {"slot": slot}).scalars())


def decode(messages: Iterable[bytes]) -> list[Change]:
    tables: dict[int, list[Column]] = {}
    committed: list[Change] = []
    transaction: list[Change] = []
    for message in map(Message, messages):
        kind = message.read(1)
        if kind == b"R":  # describes a table, before its first change
            table = message.number(4)
            tables[table] = _columns(message)
        elif kind in OPERATIONS:
            transaction.append({"op": OPERATIONS[kind]} | _rows(message, tables[message.number(4)]))
        elif kind == b"C":  # a commit: its flags, where it starts in the log, and where it ends
            message.read(1 + 8)
            position = message.number(8)
            committed += [change | {"position": position} for change in transaction]
            transaction = []
        elif kind == b"T":
            raise WorkbookError("TRUNCATE emptied the table, and names no rows. Make a new slot and a full copy.")
    return committed


def _columns(message: Message) -> list[Column]:
    _schema, _table, _replica_identity = message.name(), message.name(), message.read(1)
    columns = []
    for _ in range(message.number(2)):
        is_key, name, kind, _size = message.number(1), message.name(), message.number(4), message.number(4)
        columns.append((name, bool(is_key), kind))
    return columns


def _rows(message: Message, columns: list[Column]) -> Change:
    rows: Change = {"before": None, "after": None}
    while part := message.read(1):  # N is the new row, K the old key, and O the whole old row
        row: dict[str, Any] = {}
        for name, is_key, kind in columns[: message.number(2)]:
            form = message.read(1)  # t is text, n is null, and u is a long value that has not changed
            value = message.read(message.number(4)).decode() if form == b"t" else None
            if form != b"u" and (is_key or part != b"K"):
                row[name] = int(value) if value and kind in WHOLE_NUMBERS else value
        rows["after" if part == b"N" else "before"] = row
    return rows


@contextlib.contextmanager
def slot_for_check(trial: Trial, table: str) -> Iterator[str]:
    """The name of a slot that follows this table of the scratch database. It is dropped whatever the verdict."""
    trial.sql(f"CREATE PUBLICATION for_warehouse FOR TABLE {table}")
    slot = postgres.unique_name(trial.database_url, "warehouse")
    try:
        # It waits for the open transactions of every database, which is no fault of the answer's.
        trial.sql("SET LOCAL statement_timeout = 0; SELECT pg_create_logical_replication_slot(:a, 'pgoutput')", a=slot)
    except OperationalError as error:
        if isinstance(error.orig, QueryCanceled):
            raise WorkbookError("The check could not make its slot, because a transaction was left open.") from None
        raise
    try:
        yield slot
    finally:
        trial.given = None  # without its slot, the call cannot be repeated
        with postgres.connect(trial.server_url) as cursor:
            drop_slots(cursor, postgres.settings(trial.database_url)["POSTGRES_DB"])
