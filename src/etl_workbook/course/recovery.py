"""Let a notebook carry on after its PostgreSQL was stopped or killed."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import psycopg2
from IPython.core.interactiveshell import InteractiveShell
from sqlalchemy import event, exc
from sqlalchemy.pool import Pool

from etl_workbook import postgres


@contextlib.contextmanager
def surviving_restarts(shell: InteractiveShell, server_url: str) -> Iterator[None]:
    def restart_server(_cell: Any) -> None:
        if os.environ.get("WORKBOOK_DATABASE_URL"):
            return
        server = postgres.learner_server()
        server.start()
        if server.url != server_url:
            print("PostgreSQL has restarted at another address. Your tables are safe: run the notebook from the top.")

    shell.events.register("pre_run_cell", restart_server)
    # On the class, so that it also covers the engines that a learner makes.
    event.listen(Pool, "checkout", _replace_if_dead)
    try:
        yield
    finally:
        event.remove(Pool, "checkout", _replace_if_dead)
        shell.events.unregister("pre_run_cell", restart_server)


def _replace_if_dead(connection: Any, _record: Any, _proxy: Any) -> None:
    if isinstance(connection, psycopg2.extensions.connection):
        try:
            connection.cursor().execute("SELECT 1")
            connection.rollback()
        except psycopg2.Error:
            raise exc.DisconnectionError from None
