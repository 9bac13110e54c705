"""Find what a process has started, and end it."""

import contextlib
import ctypes
import functools
import os
import signal
import subprocess
import sys
from collections.abc import Collection, Iterable, Iterator
from typing import IO, Any

import psutil

# Options of Popen for a process that Ctrl-C and a kernel's interrupt do not reach.
DETACHED: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
PR_SET_CHILD_SUBREAPER = 36


def descendants(process: psutil.Process) -> set[psutil.Process]:
    try:
        return set(process.children(recursive=True))
    except psutil.Error:
        return set()


def session(leader: int) -> set[psutil.Process]:
    """All that runs on behalf of a process begun with `start_new_session`, even if that has died."""
    if sys.platform == "win32":  # which has no sessions, and no Airflow to begin one
        return set()
    members = set()
    for process in psutil.process_iter():
        with contextlib.suppress(OSError):
            if os.getsid(process.pid) == leader:
                members.add(process)
    # A shell command or a kernel begins a session of its own.
    return members.union(*map(descendants, members))


def kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def adopt_orphans() -> None:
    """On Linux, a daemon that one of our children starts then stays among our descendants."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


class Family:
    """A process that leads a session of its own, and all that it starts."""

    def __init__(self, pid: int) -> None:
        self.head = psutil.Process(pid)

    def uses_more_than(self, megabytes: int) -> bool:
        return hold_more_than([self.head, *descendants(self.head)], megabytes, "uss")

    def end(self) -> None:
        """Each is paused first, so that none starts another while they are being listed."""
        paused: set[psutil.Process] = set()
        found = {self.head}
        while found:
            for process in found:
                with contextlib.suppress(psutil.Error):
                    process.suspend()
            paused |= found
            found = descendants(self.head) - paused
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.head.pid, signal.SIGKILL)
        kill(paused)


def hold_more_than(processes: Collection[psutil.Process], megabytes: int, measure: str) -> bool:
    """`measure` says how pages that a fork shares are counted: "uss" not at all, and "pss" in part."""

    def size(process: psutil.Process, is_exact: bool) -> int:
        with contextlib.suppress(psutil.Error):
            with contextlib.suppress(psutil.AccessDenied, OSError):  # not every system gives the exact size
                if is_exact:
                    return getattr(facts := process.memory_full_info(), measure, facts.uss)
            return process.memory_info().rss
        return 0

    # The rough size is never smaller, and is much quicker to find.
    return all(sum(size(one, is_exact) for one in processes) > megabytes * 1e6 for is_exact in (False, True))


@contextlib.contextmanager
def ended_with_us(family: Family) -> Iterator[None]:
    """End the family after the block or, if this process is killed first, at that moment."""
    try:
        _tell_guard(f"watch {family.head.pid}")
        yield
    finally:
        family.end()
        _tell_guard(f"forget {family.head.pid}")


def _tell_guard(line: str) -> None:
    try:
        _guard(os.getpid()).write(f"{line}\n".encode())
    except OSError:  # somebody has ended it
        _guard.cache_clear()


@functools.cache
def _guard(owner: int) -> IO[bytes]:
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": os.path.abspath(os.sep)}
    guard: Any = subprocess.Popen(
        [sys.executable, "-P", __file__], stdin=subprocess.PIPE, bufsize=0, **quiet, **DETACHED
    )
    guard.returncode = 0  # nobody waits for it, and Python need not warn of that
    return guard.stdin


def _stand_guard() -> None:
    """In a small process of its own. Its input ends when its owner does, however that happens."""
    families: dict[str, Family] = {}
    for order, pid in map(str.split, sys.stdin):
        families.pop(pid, None)
        if order == "watch":
            with contextlib.suppress(psutil.Error):
                families[pid] = Family(int(pid))
    for family in families.values():
        family.end()


if __name__ == "__main__":
    _stand_guard()
