"""Find what a process has started, and end it."""

import contextlib
import os
from collections.abc import Iterable

import psutil


def descendants(process: psutil.Process) -> set[psutil.Process]:
    try:
        return set(process.children(recursive=True))
    except psutil.Error:
        return set()


def session(leader: int) -> set[psutil.Process]:
    """All that runs on behalf of a process begun with `start_new_session`, even if that has died. Not on Windows."""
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
