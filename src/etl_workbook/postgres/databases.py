"""Connect to a server, and make and drop our own databases on it. We drop no others."""

import contextlib
import os
import re
import socket
import string
from collections.abc import Iterator

import psutil
import psycopg2
from psycopg2 import errors, sql
from psycopg2.extensions import cursor as Cursor
from psycopg2.extensions import parse_dsn

from etl_workbook.errors import WorkbookError
from etl_workbook.postgres import slots_and_roles

# The comment on each database that we make. One that a process must clear up adds that process and its machine.
OUR_MARK = "made by etl-workbook"
URL = re.compile(r"postgres(?:ql)?(?:\+\w+)?://(?P<server>[^/?]*)(?P<database>/[^?]*)?(?P<options>\?.*)?")
LOCK = 0x45544C  # any number, as long as every process of ours uses the same one
DISCONNECT = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s"


def _parts(url: str) -> dict[str, str]:
    match = URL.fullmatch(url.strip())
    if not match:
        raise WorkbookError("The database URL should look like postgresql://USER:PASSWORD@HOST:5432/DATABASE.")
    return match.groupdict(default="")


def _url(parts: dict[str, str]) -> str:
    return "postgresql://{server}{database}{options}".format_map(parts)


def local_url(user: str, password: str, port: int) -> str:
    """For a server of ours on this computer."""
    return _url({"server": f"{user}:{password}@127.0.0.1:{port}", "database": "/postgres", "options": ""})


def plain_url(url: str) -> str:
    """The spelling that psql, psycopg2 and ADBC read."""
    return _url(_parts(url))


def sqlalchemy_url(url: str) -> str:
    """The spelling that names psycopg2: SQLAlchemy reads a plain one as psycopg 3."""
    return plain_url(url).replace("postgresql", "postgresql+psycopg2", 1)


def with_database(url: str, name: str) -> str:
    return _url(_parts(url) | {"database": f"/{name}"})


def settings(url: str) -> dict[str, str]:
    """The URL as the five environment variables that the standalone scripts read."""
    given = {"user": "", "password": "", "host": "localhost", "port": "5432"} | parse_dsn(plain_url(url))
    named = {f"POSTGRES_{part.upper()}": given[part] for part in ("user", "password", "host", "port")}
    return named | {"POSTGRES_DB": given.get("dbname", "")}


@contextlib.contextmanager
def connect(url: str) -> Iterator[Cursor]:
    """A cursor whose every statement commits by itself."""
    parts = _parts(url)
    try:
        if parts["server"].count("@") > 1 or "@" in parts["database"]:
            raise psycopg2.ProgrammingError
        connection = psycopg2.connect(plain_url(url), connect_timeout=10)
    except psycopg2.ProgrammingError:  # its message would repeat the password
        raise WorkbookError(
            "The database URL cannot be read. In a password, write @ as %40, / as %2F, % as %25 and a space as %20."
        ) from None
    except psycopg2.OperationalError as error:
        reason = str(error).strip().splitlines()[0]
        raise WorkbookError(f"Cannot use PostgreSQL: {reason}. {_cure(reason)}") from None
    with contextlib.closing(connection):
        connection.autocommit = True
        yield connection.cursor()


def _cure(reason: str) -> str:
    if not os.environ.get("WORKBOOK_DATABASE_URL"):
        return "Run `workbook stop`, then try again."
    if "password" in reason or "role" in reason:
        check = "Correct the user name and password in WORKBOOK_DATABASE_URL"
    elif "does not exist" in reason:
        check = "Correct the database name in WORKBOOK_DATABASE_URL"
    else:
        check = "Start that server or correct the host and port in WORKBOOK_DATABASE_URL"
    return f"{check}, or unset it to use the workbook's own server."


def _comment(cursor: Cursor, name: str) -> str | None:
    """The database's comment, or None when there is no such database."""
    cursor.execute("SELECT shobj_description(oid, 'pg_database') FROM pg_database WHERE datname = %s", [name])
    row = cursor.fetchone()
    return (row[0] or "") if row else None


def create_database(server_url: str, name: str, mark: str = OUR_MARK) -> str:
    """The URL of our database of this name, which is made if it is not there."""
    database = sql.Identifier(name)
    with connect(server_url) as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, hashtext(%s))", [LOCK, name])
        comment = _comment(cursor, name)
        if comment is None:
            try:
                # The same sort order and time zone everywhere, so that outputs match the lessons' prose.
                cursor.execute(
                    sql.SQL("CREATE DATABASE {} TEMPLATE template0 ENCODING UTF8 LOCALE 'C'").format(database)
                )
            except errors.InsufficientPrivilege:
                raise WorkbookError(
                    "Each lesson needs a database of its own, and this PostgreSQL user may not create any. "
                    "Ask the server's owner to run ALTER ROLE your_user CREATEDB, or unset WORKBOOK_DATABASE_URL."
                ) from None
            settle = sql.SQL("COMMENT ON DATABASE {0} IS %s; ALTER DATABASE {0} SET timezone = 'UTC'")
            cursor.execute(settle.format(database), [mark])
            # On a server that a class shares, nobody else may connect.
            cursor.execute(sql.SQL("REVOKE ALL ON DATABASE {} FROM PUBLIC").format(database))
        elif not comment.startswith(OUR_MARK):
            raise WorkbookError(
                f"The database {name} is already there and is not the workbook's. Lessons drop and replace tables, "
                "so it is left alone: set the `database` parameter to a new name."
            )
    return with_database(server_url, name)


def has_database(server_url: str, name: str) -> bool:
    with connect(server_url) as cursor:
        return _comment(cursor, name) is not None


def drop_database(server_url: str, name: str) -> None:
    with connect(server_url) as cursor:
        if (_comment(cursor, name) or "").startswith(OUR_MARK):
            _release(cursor, server_url, name, disconnect=True)
            cursor.execute(sql.SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(sql.Identifier(name)))


def rename_database(server_url: str, name: str, new_name: str) -> bool:
    """Set our database aside under another name. False if we have none of this name."""
    with connect(server_url) as cursor:
        if not (_comment(cursor, name) or "").startswith(OUR_MARK):
            return False
        cursor.execute(DISCONNECT, [name])
        _release(cursor, server_url, name)  # the next database of this name needs their names
        cursor.execute(sql.SQL("ALTER DATABASE {} RENAME TO {}").format(sql.Identifier(name), sql.Identifier(new_name)))
    return True


def unique_name(database_url: str, word: str) -> str:
    """A name for a slot or a role, which no other database's has, and which is dropped with this database."""
    return slots_and_roles.name_for(settings(database_url)["POSTGRES_DB"], word)


def drop_slots_and_roles(server_url: str, name: str) -> None:
    """Those of our database of this name. Its tables stay."""
    with connect(server_url) as cursor:
        if (_comment(cursor, name) or "").startswith(OUR_MARK):
            _release(cursor, server_url, name)


def _release(cursor: Cursor, server_url: str, name: str, disconnect: bool = False) -> None:
    slots_and_roles.drop_slots(cursor, name)
    if roles := slots_and_roles.roles_of(cursor, name):
        if disconnect:  # an open transaction may hold a lock on what a role may use
            cursor.execute(DISCONNECT, [name])
        with connect(with_database(server_url, name)) as inside:
            slots_and_roles.drop_roles(inside, roles)


@contextlib.contextmanager
def with_slots_and_roles(server_url: str, name: str) -> Iterator[None]:
    """The database's slots and roles last only as long as this, or until drop_abandoned if the process is killed."""
    _hand_over(server_url, name, _process_mark("in use"))
    try:
        yield
    finally:
        with contextlib.suppress(WorkbookError, psycopg2.Error):
            _hand_over(server_url, name, OUR_MARK)


def _hand_over(server_url: str, name: str, mark: str) -> None:
    drop_slots_and_roles(server_url, name)
    with connect(server_url) as cursor:
        comment = _comment(cursor, name) or ""
        if comment.startswith(OUR_MARK) and comment != scratch_mark():
            cursor.execute(sql.SQL("COMMENT ON DATABASE {} IS %s").format(sql.Identifier(name)), [mark])


def scratch_mark() -> str:
    """The comment on this process's throwaway databases."""
    return _process_mark("throwaway")


def _process_mark(use: str) -> str:
    return f"{OUR_MARK}: {use}, on {socket.gethostname()} in process {os.getpid()}"


def drop_abandoned(server_url: str) -> None:
    """Drop the throwaway databases, slots and roles of this machine's processes that were killed."""
    for name in _abandoned(server_url, scratch_mark()):
        drop_database(server_url, name)
    for name in _abandoned(server_url, _process_mark("in use")):
        with contextlib.suppress(psycopg2.Error):  # no reason to stop another lesson from starting
            _hand_over(server_url, name, OUR_MARK)


def _abandoned(server_url: str, mark: str) -> list[str]:
    with connect(server_url) as cursor:
        cursor.execute(
            "SELECT datname, shobj_description(oid, 'pg_database') FROM pg_database "
            "WHERE datdba = (SELECT oid FROM pg_roles WHERE rolname = current_user) "
            "AND starts_with(shobj_description(oid, 'pg_database'), %s)",
            [mark.rstrip(string.digits)],
        )
        return [name for name, comment in cursor.fetchall() if not psutil.pid_exists(int(comment.split()[-1]))]
