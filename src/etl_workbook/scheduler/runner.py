"""Parse and run DAG files in one warm Airflow process, so that only the first call waits for Airflow to start."""

import atexit
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from datetime import UTC, date, datetime
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Self

import psutil

from etl_workbook import processes
from etl_workbook.errors import WorkbookError
from etl_workbook.scheduler.environment import ONE_COMMAND, POOLED, Connections, environment, require_airflow, supplied
from etl_workbook.scheduler.masking import hide, secrets_in
from etl_workbook.scheduler.results import DagFile, DagFileError, DagRun

START_SECONDS = 300
GRACE_SECONDS = 3  # for the worker to report a time-out itself, with the line that it was on
POLL_SECONDS = 0.1
MEMORY_MB = 2000  # with Airflow itself
OUTPUT_MB = 20  # in one call
SETTINGS = {
    "core.dagbag_import_error_traceback_depth": 1000,  # all frames, for `parsing` to choose from
    "core.dagbag_import_timeout": 0,  # each call has its own
    "core.min_serialized_dag_update_interval": 0,
    "logging.log_format": "%(levelname)s - %(message)s",
}
When = str | date


class Runner:
    """An Airflow with a temporary home. It starts at first use, and ends with `close` or with this process."""

    def __init__(self) -> None:
        self._home: Path | None = None
        self._process: subprocess.Popen | None = None
        self._lock = threading.RLock()

    def __repr__(self) -> str:
        return "<Airflow runner>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def home(self) -> Path:
        if self._home is None:
            self._home = Path(tempfile.mkdtemp(prefix="workbook-airflow-")).resolve()
            atexit.register(self.close)
        return self._home

    def start(self) -> None:
        """Begin to warm up, without waiting for it."""
        require_airflow()
        with self._lock:
            if self._process and self._process.poll() is None:
                return
            self._stop()
            self._pipe, theirs = Pipe()
            self._ready = False
            with theirs, (self.home / "worker.log").open("wb") as log:
                self._process = subprocess.Popen(
                    [sys.executable, "-m", "etl_workbook.scheduler.worker", str(theirs.fileno())],
                    env=self._environment() | POOLED,
                    cwd=self.home,
                    stdin=subprocess.PIPE,  # never written to: its closing tells the worker that we have gone
                    stdout=log,
                    stderr=log,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )

    def close(self) -> None:
        self._stop()
        if self._home:
            shutil.rmtree(self._home, ignore_errors=True)
            self._home = None

    def parse(self, file: str | Path, *, variables: Mapping[str, Any] | None = None, timeout: float = 30) -> DagFile:
        """Import the file as Airflow does. A file that fails to import gives a result with an `error`."""
        return self._ask("parse", file, supplied(variables=variables), timeout)

    def run(
        self,
        file: str | Path,
        logical_date: When | None = None,
        *,
        database_url: str | None = None,
        connections: Connections | None = None,
        variables: Mapping[str, Any] | None = None,
        conf: Mapping[str, Any] | None = None,
        dag_id: str | None = None,
        timeout: float = 60,
    ) -> DagRun:
        """Run the DAG once with `dag.test()`, by default for now. Retries follow at once, whatever their delay."""
        given = supplied(database_url, connections, variables)
        moment = _moment(logical_date or datetime.now(UTC))
        return self._ask("run", file, given, timeout, logical_date=moment, conf=conf, dag_id=dag_id)

    def runs_between(self, file: str | Path, start: When, end: When, *, dag_id: str | None = None) -> list[datetime]:
        """The logical dates that the schedule holds from `start` to `end`, both included: what a backfill would run."""
        return self._ask("runs_between", file, {}, 30, start=_moment(start), end=_moment(end), dag_id=dag_id)

    def runs_when_unpaused(self, file: str | Path, now: When, *, dag_id: str | None = None) -> list[datetime]:
        """The logical dates of the runs that are due at once if the DAG is first switched on at `now`."""
        return self._ask("runs_when_unpaused", file, {}, 30, now=_moment(now), dag_id=dag_id)

    def command(
        self,
        *arguments: str,
        folder: str | Path = ".",
        database_url: str | None = None,
        connections: Connections | None = None,
        variables: Mapping[str, Any] | None = None,
        timeout: float = 300,
    ) -> subprocess.CompletedProcess[str]:
        """Run the real `airflow` command in this home, on the DAG files in `folder`."""
        with self._lock:
            self._wait_until_ready()
        dags = Path(folder).resolve()
        given = supplied(database_url, connections, variables)
        env = self._environment() | given | {"AIRFLOW__CORE__DAGS_FOLDER": str(dags)}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with psutil.Popen([*ONE_COMMAND, *arguments], env=env, cwd=dags, encoding="utf-8", **pipes) as child:
            try:
                said = child.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                raise WorkbookError(f"The airflow command was stopped after {timeout:g} seconds.") from None
            finally:
                processes.kill([child, *processes.descendants(child)])
        out, errors = (hide(text, secrets_in(given)).replace(f"{dags}{os.sep}", "") for text in said)
        return subprocess.CompletedProcess(["airflow", *arguments], child.returncode, out, errors)

    def _environment(self) -> dict[str, str]:
        # A run has the connections and variables of its call, and no others.
        ours = environment(self.home, SETTINGS)
        return {name: value for name, value in ours.items() if not name.startswith(("AIRFLOW_CONN_", "AIRFLOW_VAR_"))}

    def _wait_until_ready(self) -> None:
        self.start()
        if self._ready:
            return
        with contextlib.suppress(EOFError):
            self._ready = self._pipe.poll(START_SECONDS) and self._pipe.recv()
        if not self._ready:
            self._stop()
            said = (self.home / "worker.log").read_text(encoding="utf-8", errors="replace")
            raise WorkbookError(f"Airflow did not start. Its last words were:\n{said[-2000:]}")

    def _ask(self, action: str, file: str | Path, given: dict[str, str], timeout: float, **options: Any) -> Any:
        path = Path(file).resolve()
        if not path.is_file() or path.suffix != ".py":
            raise DagFileError(f"There is no Python file {path.name}. Run the cell that writes it, or check the name.")
        with self._lock:
            self._wait_until_ready()
            reusable = False
            try:
                self._pipe.send((action, path, given, timeout, options))
                self._wait_within_limits(path.name, timeout)
                answer, reusable = self._pipe.recv()
            except (EOFError, ConnectionError):
                raise DagFileError(f"{path.name} ended Airflow's process. Look for a crash or os._exit.") from None
            finally:
                if not reusable:  # after an interrupt too, or its answer would be taken for the next call's
                    self._stop()
                    self.start()
        if isinstance(answer, WorkbookError):
            raise answer
        return answer

    def _wait_within_limits(self, name: str, timeout: float) -> None:
        assert self._process
        family, log = processes.Family(self._process.pid), self.home / "worker.log"
        deadline, logged = time.monotonic() + timeout + GRACE_SECONDS, log.stat().st_size
        while not self._pipe.poll(POLL_SECONDS):
            if time.monotonic() > deadline:
                raise DagFileError(f"{name} was stopped after {timeout:g} seconds. Look for an endless loop.")
            if log.stat().st_size - logged > OUTPUT_MB * 1e6:
                raise DagFileError(f"{name} was stopped at {OUTPUT_MB} MB of output. Look for an endless loop.")
            if family.uses_more_than(MEMORY_MB):
                raise DagFileError(
                    f"{name} was stopped at {MEMORY_MB:,} MB of memory. Look for data that keeps growing."
                )

    def _stop(self) -> None:
        if self._process:
            with self._process, self._pipe:
                processes.kill(processes.session(self._process.pid))
            self._process = None


def _moment(when: When) -> datetime:
    try:
        moment = datetime.fromisoformat(str(when))
    except ValueError:
        raise WorkbookError(f'{when!r} is not a date. Write it like "2026-02-15" or "2026-02-15 06:00".') from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


runner = Runner()  # the one that a kernel's lesson and checks share
