"""One process that loads the libraries once, and forks whatever grading needs.

It is told nothing but which function to run, so a fork holds no check, seed or other student's work.
"""

import contextlib
import gc
import importlib
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path
from typing import Any

from etl_workbook import processes
from etl_workbook.checks.boundary.pipes import Connection
from etl_workbook.checks.boundary.starting import forks

# Runs a function, with these connections as its arguments, in a new process. Gives the process's id.
Start = Callable[[Callable[..., None], list[Connection]], int]


@contextlib.contextmanager
def nursery(environment: Mapping[str, str], warm_up: Callable[[], None], leftovers: Path) -> Iterator[Start]:
    """`leftovers` is a folder that is removed even if this process is killed."""
    if not forks():
        yield _spawn
        return
    ours, theirs = multiprocessing.Pipe()
    command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
    quiet: dict[str, Any] = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL) | processes.DETACHED
    with subprocess.Popen(command, env=environment, cwd="/", pass_fds=[theirs.fileno()], **quiet) as process, ours:
        theirs.close()
        ours.send((warm_up.__module__, warm_up.__name__, leftovers))

        def start(function: Callable[..., None], connections: list[Connection]) -> int:
            ours.send((function, len(connections)))
            for connection in connections:
                send_handle(ours, connection.fileno(), process.pid)
            return ours.recv()

        yield start


def _spawn(function: Callable[..., None], connections: list[Connection]) -> int:
    process = multiprocessing.get_context("spawn").Process(target=function, args=connections)
    process.start()
    return process.pid or 0


def main() -> None:
    if sys.platform == "win32":
        raise NotImplementedError
    requests = Connection(int(sys.argv[1]))
    module, warm_up, leftovers = requests.recv()
    gc.disable()
    getattr(importlib.import_module(module), warm_up)()
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # nobody waits for the forks
    processes.adopt_orphans()
    with contextlib.suppress(EOFError, OSError):
        while True:
            function, count = requests.recv()
            connections = [Connection(recv_handle(requests)) for _ in range(count)]
            requests.send(_fork(function, connections, requests))
            for connection in connections:
                connection.close()
    for child in processes.descendants(processes.Family(os.getpid()).head):
        processes.kill([child])
    shutil.rmtree(leftovers, ignore_errors=True)
    os._exit(0)


def _fork(function: Callable[..., None], connections: list[Connection], requests: Connection) -> int:
    if sys.platform == "win32":
        raise NotImplementedError
    if pid := os.fork():
        return pid
    try:
        requests.close()
        os.setsid()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        function(*connections)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
