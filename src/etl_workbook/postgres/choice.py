"""Which server to use: the one we were pointed at, the learner's own, or a temporary one."""

import contextlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from etl_workbook import paths
from etl_workbook.postgres.databases import connect, plain_url
from etl_workbook.postgres.server import PostgresServer


def chosen_url() -> str | None:
    """The server that WORKBOOK_DATABASE_URL names, once it has answered."""
    url = os.environ.get("WORKBOOK_DATABASE_URL")
    if not url:
        return None
    with connect(url):
        return plain_url(url)


def learner_server() -> PostgresServer:
    return PostgresServer(paths.home() / "postgres")


def default_url() -> str:
    """The chosen server, or else the learner's own, which is started if need be and left running."""
    if url := chosen_url():
        return url
    server = learner_server()
    server.start()
    return server.url


@contextlib.contextmanager
def short_lived_url() -> Iterator[str]:
    """Like default_url, but a server that this starts is stopped afterwards."""
    if url := chosen_url():
        yield url
        return
    server = learner_server()
    started = not server.pid  # for a start that is interrupted
    try:
        started = server.start()
        yield server.url
    finally:
        if started:
            server.stop()


@contextlib.contextmanager
def temporary_server(durable: bool = False) -> Iterator[PostgresServer]:
    """A new server that is stopped and deleted afterwards. A durable one has the settings of a learner's."""
    # Not a TemporaryDirectory, whose rights on Windows are too narrow for PostgreSQL.
    folder = Path(tempfile.gettempdir(), f"workbook-postgres-{secrets.token_hex(8)}")
    server = PostgresServer(folder, durable)
    try:
        server.start()
        yield server
    finally:
        server.stop()
        shutil.rmtree(folder, ignore_errors=True)
