"""Replication slots and roles belong to a whole server. Here each is tied to one of our databases."""

import hashlib
import re

from psycopg2 import errors, sql
from psycopg2.extensions import cursor as Cursor

from etl_workbook.errors import WorkbookError

SLOTS = "SELECT slot_name, active_pid FROM pg_replication_slots WHERE database = %s"
ROLES = "SELECT rolname FROM pg_roles WHERE starts_with(rolname, %s)"
# What the role owns is kept. A user who is no superuser must join a role to take that over.
DROP_ROLE = "GRANT {0} TO CURRENT_USER; REASSIGN OWNED BY {0} TO CURRENT_USER; DROP OWNED BY {0}; DROP ROLE {0}"


def name_for(database: str, word: str) -> str:
    if not re.fullmatch(r"[a-z0-9_]{1,40}", word):
        raise WorkbookError(f"Name a slot or a role with up to 40 small letters, digits and underscores, not {word!r}.")
    return _prefix(database) + word


def _prefix(database: str) -> str:
    # A hash, because one database's name can begin with another's, and a name has only 63 letters.
    return f"workbook_{hashlib.sha256(database.encode()).hexdigest()[:12]}_"


def drop_slots(cursor: Cursor, database: str) -> None:
    cursor.execute(SLOTS, [database])
    for slot, reader in cursor.fetchall():
        if reader:
            cursor.execute("SELECT pg_terminate_backend(%s, 10000)", [reader])
        try:
            cursor.execute("SELECT pg_drop_replication_slot(%s)", [slot])
        except errors.UndefinedObject:
            continue  # it was temporary or half made, and ended with its reader


def roles_of(cursor: Cursor, database: str) -> list[str]:
    cursor.execute(ROLES, [_prefix(database)])
    return [role for (role,) in cursor.fetchall()]


def drop_roles(cursor: Cursor, roles: list[str]) -> None:
    """The cursor must be in the database where they have their rights."""
    cursor.execute("SET lock_timeout = '5s'")
    for role in roles:
        cursor.execute(sql.SQL(DROP_ROLE).format(sql.Identifier(role)))
