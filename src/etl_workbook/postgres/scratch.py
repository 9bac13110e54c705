"""Throwaway databases. Making and dropping one is most of a check's time, so a notebook does both between checks."""

import atexit
import contextlib
import secrets
import threading
from collections.abc import Iterator

import psycopg2

from etl_workbook.errors import WorkbookError
from etl_workbook.postgres.databases import create_database, drop_database, scratch_mark, with_database

_spares: dict[str, str] = {}  # the name of an unused one, for each server
_to_drop: list[tuple[str, str]] | None = None  # a list while dropping is put off
_tidying = threading.Thread()


@contextlib.contextmanager
def scratch_database(server_url: str) -> Iterator[str]:
    """The URL of an empty database that is dropped afterwards."""
    name = (_to_drop is not None and _spares.pop(server_url, "")) or _create(server_url)
    try:
        yield with_database(server_url, name)
    finally:
        if _to_drop is None:
            _drop(server_url, name)
        else:
            _to_drop.append((server_url, name))


@contextlib.contextmanager
def tidying_later() -> Iterator[None]:
    """Scratch databases of this block are dropped by a thread afterwards, which also makes one for next time."""
    global _to_drop, _tidying
    _wait()  # the block may fork, which is not safe while the thread connects
    used: list[tuple[str, str]] = []
    _to_drop = used
    try:
        yield
    finally:
        _to_drop, _tidying = None, threading.Thread(target=_tidy, args=[used], daemon=True)
        _tidying.start()


def _tidy(used: list[tuple[str, str]]) -> None:
    for server_url, name in used:
        _drop(server_url, name)
        if server_url not in _spares:
            with contextlib.suppress(WorkbookError, psycopg2.Error):  # the next check will say what is wrong
                _spares[server_url] = _create(server_url)


def _create(server_url: str) -> str:
    name = f"scratch_{secrets.token_hex(6)}"
    create_database(server_url, name, scratch_mark())
    return name


def _drop(server_url: str, name: str) -> None:
    # If the server has gone, drop_abandoned clears up later.
    with contextlib.suppress(WorkbookError, psycopg2.OperationalError):
        drop_database(server_url, name)


def _wait() -> None:
    if _tidying.is_alive():
        _tidying.join()


@atexit.register
def _drop_spares() -> None:
    _wait()
    for spare in _spares.items():
        _drop(*spare)
