"""A kernel and everything that it starts: measure them, and end them."""

import contextlib
import time

import psutil

from etl_workbook import processes

SEARCH_SECONDS = 1  # a search for children reads the whole list of processes


class ProcessTree:
    def __init__(self, pid: int, home: str) -> None:
        self._kernel = psutil.Process(pid)
        self._born = self._kernel.create_time()
        self._members = {self._kernel}
        self._home = home
        self._searched = time.monotonic()

    def _find_children(self) -> None:
        """They are remembered, because a child is no longer listed once its parent has died."""
        self._searched = time.monotonic()
        self._members = set(filter(psutil.Process.is_running, self._members)) | processes.descendants(self._kernel)

    def megabytes(self) -> float:
        if time.monotonic() - self._searched > SEARCH_SECONDS:
            self._find_children()
        total = 0
        for process in self._members:
            with contextlib.suppress(psutil.Error):
                total += process.memory_info().rss
        return total / 1e6

    def end(self) -> None:
        self._find_children()
        doomed = self._members
        while doomed:
            processes.kill(doomed)
            doomed = set(filter(self._is_stray, psutil.process_iter()))

    def _is_stray(self, process: psutil.Process) -> bool:
        """A daemon has left the family tree, but still has the home that this kernel alone was given."""
        try:
            return process.create_time() >= self._born and process.environ().get("WORKBOOK_HOME") == self._home
        except (psutil.Error, OSError):
            return False
