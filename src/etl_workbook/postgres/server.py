"""One private PostgreSQL server, kept whole in one folder."""

import contextlib
import hashlib
import json
import os
import random
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from filelock import FileLock

from etl_workbook.errors import WorkbookError
from etl_workbook.postgres.databases import local_url
from etl_workbook.postgres.programs import account, find_programs

USER = "workbook"
# Below the range that systems hand to outgoing connections, so that our port is still free next time.
PORTS = range(20_000, 30_000)
START_ATTEMPTS = 20
CONFIGURATION = """
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
timezone = 'UTC'
max_connections = 200
"""


class PostgresServer:
    """Any number of processes may hold a PostgresServer for one folder: they share one PostgreSQL."""

    def __init__(self, folder: Path, durable: bool = True) -> None:
        self.folder = folder.resolve()
        self.durable = durable
        self.log = self.folder / "server.log"
        self._cluster = self.folder / "cluster"
        self._data = self._cluster / "data"
        self._settings = self.folder / "server.json"
        self._lock = FileLock(self.folder / "lock")
        # Shows in the server's command line, and tells it from another process that got the same id.
        self._mark = "cluster_name=workbook-" + hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:12]

    @property
    def url(self) -> str:
        port, password = self._read_settings()
        return local_url(USER, password, port)

    @property
    def pid(self) -> int | None:
        """The running server's process id, if it is running."""
        try:
            pid = int((self._data / "postmaster.pid").read_bytes().split()[0])
            return pid if self._mark in " ".join(psutil.Process(pid).cmdline()) else None
        except (OSError, ValueError, IndexError, psutil.Error):
            return None

    def start(self) -> bool:
        """Make sure that the server is up. True if this call started it."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock:
            if self.pid:
                return False
            if not self._data.exists():
                self._create()
            self._launch()
            return True

    def stop(self) -> bool:
        """Stop the server, keeping its data. True if it was running."""
        if not self.folder.exists():
            return False
        with self._lock:
            if not self.pid:
                return False
            mode = "fast" if self.durable else "immediate"
            if not self._run(self._programs() / "pg_ctl", "stop", "--mode", mode) and self.pid:
                raise self._failure("stop")
            return True

    def _create(self) -> None:
        programs = find_programs()
        password = secrets.token_hex(16)
        self._write_settings(random.SystemRandom().choice(PORTS), password)
        # Made under another name, so that a start that is interrupted leaves no half of a server.
        unfinished = self._cluster / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        self._cluster.mkdir(exist_ok=True)
        password_file = self._cluster / "password"
        password_file.write_text(password, encoding="utf-8")
        if owner := account():
            for path in (self._cluster, password_file):
                shutil.chown(path, owner["user"], owner["group"])
        options = ["--username", USER, "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C"]
        options += [] if self.durable else ["--no-sync"]
        made = self._run(programs / "initdb", *options, "--pwfile={cluster}/password", data=unfinished.name)
        password_file.unlink()
        if not made:
            raise self._failure("be set up")
        with (unfinished / "postgresql.conf").open("a", encoding="utf-8") as configuration:
            configuration.write(CONFIGURATION if self.durable else CONFIGURATION + "fsync = off\n")
        unfinished.rename(self._data)

    def _launch(self) -> None:
        programs = self._programs()
        port, password = self._read_settings()
        # After `kill -9`, the old server's workers hold its memory for a moment more.
        for _ in range(START_ATTEMPTS):
            (self._data / "postmaster.pid").unlink(missing_ok=True)
            while not _is_free(port):
                port = random.SystemRandom().choice(PORTS)
            self._write_settings(port, password)
            if self._run(programs / "pg_ctl", "start", "--timeout", "300", "-o", f"-p {port} -c {self._mark}"):
                return
            if self.pid:
                break
            time.sleep(0.3)
        raise self._failure("start")

    def _programs(self) -> Path:
        return find_programs(int((self._data / "PG_VERSION").read_bytes()))

    def _run(self, program: Path, *arguments: str, data: str = "data") -> bool:
        # PGPORT and its kin are meant for some other server.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        with self._cluster_path() as (cluster, descriptors), self.log.open("ab") as log:
            finished = subprocess.run(
                [program, *(argument.format(cluster=cluster) for argument in arguments)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment | {"PGDATA": f"{cluster}/{data}", "LC_ALL": "C"},
                cwd=self.folder.anchor,
                pass_fds=descriptors,
                start_new_session=True,
                **account(),
            )
        return finished.returncode == 0

    @contextlib.contextmanager
    def _cluster_path(self) -> Iterator[tuple[str, list[int]]]:
        """The cluster's folder as the server's account can reach it, and the descriptors that this needs."""
        if sys.platform != "linux" or not account():
            yield str(self._cluster), []
            return
        # `nobody` cannot walk through root's private folders, but can use a folder that is already open.
        descriptor = os.open(self._cluster, os.O_RDONLY)
        try:
            yield f"/proc/self/fd/{descriptor}", [descriptor]
        finally:
            os.close(descriptor)

    def _read_settings(self) -> tuple[int, str]:
        settings = json.loads(self._settings.read_bytes())
        return settings["port"], settings["password"]

    def _write_settings(self, port: int, password: str) -> None:
        draft = self._settings.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_text(json.dumps({"port": port, "password": password}), encoding="utf-8")
        draft.replace(self._settings)

    def _failure(self, action: str) -> WorkbookError:
        last_lines = self.log.read_text(encoding="utf-8", errors="replace").splitlines()[-8:]
        return WorkbookError("\n  ".join([f"The private PostgreSQL could not {action}. {self.log} ends:", *last_lines]))


def _is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True
