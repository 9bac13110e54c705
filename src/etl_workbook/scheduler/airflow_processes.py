"""The processes of `workbook airflow`. Their ids are kept in a file, so that another command can stop them."""

import contextlib
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

import psutil

from etl_workbook import paths, processes
from etl_workbook.errors import WorkbookError

STOP_SECONDS = 10


class AirflowProcesses:
    def __init__(self) -> None:
        self.home = paths.home() / "airflow"
        self._record = self.home / "parts.pid"
        self._started: dict[str, subprocess.Popen] = {}

    def start(self, name: str, command: list[str], env: Mapping[str, str], folder: Path) -> None:
        with (self.home / f"{name}.log").open("wb") as log, self._record.open("a", encoding="utf-8") as record:
            # In a session of its own, Ctrl-C reaches only us, and we stop the parts in order.
            self._started[name] = part = subprocess.Popen(
                command, env=env, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
            print(part.pid, file=record)

    def are_running(self) -> bool:
        """False once another command has stopped them. It is an error if one has ended by itself."""
        ended = [name for name, part in self._started.items() if part.poll() is not None]
        if not self._record.exists():
            return False
        if ended:
            log = self.home / f"{ended[0]}.log"
            raise WorkbookError(f"Airflow's {ended[0]} has stopped. The cause is at the end of {log}.")
        return True

    def stop(self) -> bool:
        """Stop ours, or else those of another command, which may have been killed. True if there were any."""
        leaders = [part.pid for part in self._started.values()] or self._recorded()
        everything: set[psutil.Process] = set()
        try:
            everything.update(*map(processes.session, leaders))
            self._record.unlink(missing_ok=True)
            # The first is the API server. It goes last, because tasks report to it.
            for group in (leaders[1:], leaders[:1]):
                parts = [process for process in everything if process.pid in group]
                for part in parts:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        part.terminate()
                psutil.wait_procs(parts, timeout=STOP_SECONDS)
        finally:
            processes.kill(everything.union(*map(processes.session, leaders)))
            for started in self._started.values():
                started.wait()
            self._started.clear()
        return bool(everything)

    def _recorded(self) -> list[int]:
        """After a restart of the computer an id may be another program's, which does not work in Airflow's home."""
        ids = re.findall(rb"\d+", self._record.read_bytes()) if self._record.exists() else []
        return [leader for leader in map(int, ids) if any(map(self._is_at_home, processes.session(leader)))]

    def _is_at_home(self, process: psutil.Process) -> bool:
        try:
            return Path(process.cwd()) == self.home.resolve()
        except psutil.Error:
            return False
