"""One private PostgreSQL server, kept whole in one folder."""

import contextlib
import errno
import hashlib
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

from etl_workbook import processes
from etl_workbook.errors import WorkbookError
from etl_workbook.files import read_json, write_json
from etl_workbook.paths import readable_path
from etl_workbook.postgres.databases import local_url
from etl_workbook.postgres.programs import account, find_programs

USER = "workbook"
# Below the range that systems hand to outgoing connections, so that our port is still free next time.
PORTS = range(20_000, 30_000)
# On Windows a user's folders are private already, and 0o700 would shut out a PostgreSQL that an administrator starts.
FOLDER_MODE = 0o777 if sys.platform == "win32" else 0o700
START_ATTEMPTS = 20
STOP_SECONDS = 60
CONFIGURATION = """
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
timezone = 'UTC'
max_connections = 200
"""
# Given at each start, so that a server made by an earlier version gets them too.
# A forgotten slot can hold no more log than PostgreSQL may keep anyway, which is 1 GB.
DECODING_SETTINGS = "-c wal_level=logical -c max_slot_wal_keep_size=1GB -c max_replication_slots=50"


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
        settings = read_json(self._settings)
        return local_url(USER, settings["password"], settings["port"])

    @property
    def pid(self) -> int | None:
        """The running server's process id, if it is running."""
        pid = self._recorded_pid()
        return pid if pid and _has_mark(pid, self._mark) else None

    def start(self) -> bool:
        """Make sure that the server is up. True if it was not."""
        self.folder.mkdir(mode=FOLDER_MODE, parents=True, exist_ok=True)
        with self._lock:
            is_damaged = not {"port", "password"} <= read_json(self._settings).keys()
            if self.pid and not is_damaged:
                return False
            was_running = self.stop()
            if not self._data.exists():
                self._create()
            elif is_damaged:
                self._renew_settings()
            self._launch()
            return not was_running

    def restart_if_outdated(self) -> None:
        """An earlier version may have started it, without logical decoding. A restart ends every connection."""
        with self._lock:
            if (pid := self.pid) and not _has_mark(pid, DECODING_SETTINGS):
                self.stop()
                self._launch()

    def stop(self) -> bool:
        """Stop the server, keeping its data. True if it was running."""
        with self._lock if self.folder.exists() else contextlib.nullcontext():
            if not self.pid:
                return self._stop_strays()
            mode = "fast" if self.durable else "immediate"
            if not self._run(self._programs() / "pg_ctl", "stop", "--mode", mode) and self.pid:
                raise self._failure("stop")
            return True

    def _recorded_pid(self) -> int | None:
        try:
            return int((self._data / "postmaster.pid").read_bytes().split()[0])
        except (OSError, ValueError, IndexError):
            return None

    def _stop_strays(self) -> bool:
        """A server whose folder was moved from here or to here while it ran, or whose postmaster.pid is damaged."""
        named_postgres = [one.pid for one in psutil.process_iter(["name"]) if "postgres" in (one.info["name"] or "")]
        strays = {pid: self._mark for pid in named_postgres if _has_mark(pid, self._mark)}
        earlier, pid = PostgresServer(Path(read_json(self._settings).get("folder", self.folder))), self._recorded_pid()
        # If the earlier folder still names this process, then this folder is a copy, and the server is not ours.
        if pid and pid != earlier._recorded_pid() and _has_mark(pid, earlier._mark):
            strays[pid] = earlier._mark
        deadline = time.monotonic() + STOP_SECONDS
        for pid, mark in strays.items():
            # PostgreSQL's fast shutdown. On Windows, os.kill would end the process with no shutdown.
            subprocess.run([find_programs() / "pg_ctl", "kill", "INT", str(pid)], capture_output=True, **account())
            while _has_mark(pid, mark):
                if time.monotonic() > deadline:
                    raise WorkbookError(f"The private PostgreSQL did not stop. End the process with the id {pid}.")
                time.sleep(0.05)
        return bool(strays)

    def _renew_settings(self) -> None:
        """The password is lost, so set another. In single-user mode, PostgreSQL asks for none and has no port open."""
        password = secrets.token_hex(16)
        (self._data / "postmaster.pid").unlink(missing_ok=True)
        alter = f"ALTER ROLE {USER} PASSWORD '{password}'\n"
        if not self._run(self._programs() / "postgres", "--single", "-c", "exit_on_error=on", "postgres", text=alter):
            raise self._failure("be given a new password")
        self._write_settings(random.SystemRandom().choice(PORTS), password)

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
        settings = read_json(self._settings)
        port, password = settings["port"], settings["password"]
        # After `kill -9`, the old server's workers hold its memory for a moment more.
        for _ in range(START_ATTEMPTS):
            (self._data / "postmaster.pid").unlink(missing_ok=True)
            while not _is_free(port):
                port = random.SystemRandom().choice(PORTS)
            self._write_settings(port, password)
            options = f"-p {port} -c {self._mark} {DECODING_SETTINGS}"
            if self._run(programs / "pg_ctl", "start", "--timeout", "300", "-o", options):
                return
            if self.pid:
                break
            time.sleep(0.3)
        raise self._failure("start")

    def _programs(self) -> Path:
        return find_programs(int((self._data / "PG_VERSION").read_bytes()))

    def _run(self, program: Path, *arguments: str, data: str = "data", text: str = "") -> bool:
        # PGPORT and its kin are meant for some other server.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        with self._cluster_path() as (cluster, descriptors), self.log.open("ab") as log:
            finished = subprocess.run(
                [program, *(argument.format(cluster=cluster) for argument in arguments)],
                input=text.encode(),
                stdout=log,
                stderr=log,
                env=environment | {"PGDATA": f"{cluster}/{data}", "LC_ALL": "C"},
                cwd=self.folder.anchor,
                pass_fds=descriptors,
                **processes.DETACHED,
                **account(),
            )
        return finished.returncode == 0

    @contextlib.contextmanager
    def _cluster_path(self) -> Iterator[tuple[str, list[int]]]:
        """The cluster's folder as the server's account can reach it, and the descriptors that this needs."""
        if sys.platform != "linux" or not account():
            yield str(readable_path(self._cluster)), []
            return
        # `nobody` cannot walk through root's private folders, but can use a folder that is already open.
        descriptor = os.open(self._cluster, os.O_RDONLY)
        try:
            yield f"/proc/self/fd/{descriptor}", [descriptor]
        finally:
            os.close(descriptor)

    def _write_settings(self, port: int, password: str) -> None:
        write_json(self._settings, {"port": port, "password": password, "folder": str(self.folder)}, mode=0o600)

    def _failure(self, action: str) -> WorkbookError:
        last_lines = self.log.read_text(encoding="utf-8", errors="replace").splitlines()[-8:]
        if any(os.strerror(errno.ENOSPC) in line for line in last_lines):
            return WorkbookError(f"The disk that holds {self.folder} is full. Free some space there, and run again.")
        return WorkbookError("\n  ".join([f"The private PostgreSQL could not {action}. {self.log} ends:", *last_lines]))


def _has_mark(pid: int, mark: str) -> bool:
    try:
        return mark in " ".join(psutil.Process(pid).cmdline())
    except psutil.Error:
        return False


def _is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True
