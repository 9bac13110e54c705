"""On Linux, the answer's process is a copy of the notebook's, made for one check."""

import contextlib
import gc
import os
import signal
import stat
import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from multiprocessing import Pipe
from typing import Any

from sqlalchemy import event, exc
from sqlalchemy.pool import Pool

from etl_workbook import processes
from etl_workbook.checks.boundary.answering import Answering
from etl_workbook.checks.boundary.asking import AnswerProcess
from etl_workbook.checks.boundary.pipes import Connection


@contextlib.contextmanager
def forked(namespace: Mapping[str, Any]) -> Iterator[AnswerProcess]:
    ours, theirs = Pipe()
    with ours:
        with theirs:
            pid = fork_to_answer(theirs, namespace)
        family = processes.Family(pid)
        try:
            with processes.ended_with_us(family):
                yield AnswerProcess(ours, family.uses_more_than)
        finally:
            os.waitpid(pid, 0)


def fork_to_answer(connection: Connection, namespace: Mapping[str, Any]) -> int:
    if sys.platform == "win32":
        raise NotImplementedError
    # Python warns of other threads. Their locks, in the kernel's output and sockets, are what the copy never uses.
    with warnings.catch_warnings(action="ignore"):
        if pid := os.fork():
            return pid
    try:
        gc.freeze()  # the notebook's objects are not ours to clear away
        os.setsid()
        processes.adopt_orphans()
        signal.set_wakeup_fd(-1)
        _let_go_of_connections(keep=connection.fileno())
        _show_nothing()
        Answering(connection, namespace).serve()
    finally:
        os._exit(0)


def _let_go_of_connections(keep: int) -> None:
    """A copy of the notebook's sockets would garble its connections, and hold its ports open."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for number in map(int, os.listdir("/proc/self/fd")):
        with contextlib.suppress(OSError):
            if number != keep and (number <= 2 or not stat.S_ISREG(os.fstat(number).st_mode)):
                os.dup2(nothing, number, inheritable=number <= 2)
    born = time.time()

    @event.listens_for(Pool, "checkout", insert=True)
    def connect_anew(_connection: Any, record: Any, _proxy: Any) -> None:
        if record.starttime < born and hasattr(record.dbapi_connection, "fileno"):
            raise exc.DisconnectionError


def _show_nothing() -> None:
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        shell.display_pub.publish = shell.display_pub.clear_output = lambda *arguments, **named: None
