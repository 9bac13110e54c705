"""Where a process cannot be forked safely, one waits with its libraries loaded, and is sent a copy of the answer."""

import atexit
import builtins
import contextlib
import gc
import importlib
import logging
import os
import secrets
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from multiprocessing.connection import Client, Listener
from types import FunctionType, ModuleType
from typing import Any
from unittest import mock

import psutil

from etl_workbook import processes
from etl_workbook.checks.boundary.answering import Answering, reread_zone
from etl_workbook.checks.boundary.asking import AnswerProcess, Stopped
from etl_workbook.checks.boundary.pipes import Connection
from etl_workbook.checks.boundary.proxies import AnswersError
from etl_workbook.errors import WorkbookError

OFTEN_IMPORTED = ["requests", "psycopg2", "sqlalchemy.dialects.postgresql", "pandas.io.sql"]


class Worker:
    """It serves one check after another, until an answer is stopped or leaves something running."""

    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=os.path.abspath(os.sep),
            env=os.environ | {"MPLBACKEND": "agg", "WORKBOOK_WORKER_KEY": self._key.hex(), "PYTHONUTF8": "1"},
            **processes.DETACHED,
        )
        self.family = processes.Family(self._process.pid)
        self._stack = contextlib.ExitStack()
        self._stack.enter_context(self._process)
        self._stack.enter_context(processes.ended_with_us(self.family))
        self._connection: Any = None
        atexit.register(self.end)

    def connect(self) -> Connection:
        if self._connection is None:
            address = self._process.stdout.readline().decode().strip() if self._process.stdout else ""
            if not address:
                raise WorkbookError("The process that runs answers did not start. Run `workbook doctor`.")
            self._connection = self._stack.enter_context(Client(address, authkey=self._key))
        return self._connection

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def end(self) -> None:
        self._stack.close()


_waiting: list[Worker] = []


def warm_up() -> None:
    if _waiting and not _waiting[0].is_alive():
        _waiting.pop().end()
    if not _waiting:
        _waiting.append(Worker())


@contextlib.contextmanager
def in_worker(namespace: Mapping[str, Any], name: str) -> Iterator[AnswerProcess]:
    warm_up()
    worker, process = _waiting.pop(), None
    try:
        process = AnswerProcess(worker.connect(), worker.family.uses_more_than)
        _send_answer(process, namespace, name)
        yield process
    finally:
        if process and _tidied(process):
            _waiting.append(worker)
        else:
            worker.end()
            warm_up()


def _send_answer(process: AnswerProcess, namespace: Mapping[str, Any], name: str) -> None:
    loggers: dict[str, Any] = {"": logging.root, **logging.root.manager.loggerDict}
    levels = {name: logger.level for name, logger in loggers.items() if getattr(logger, "level", 0)}
    process.apply(_settle_in, dict(os.environ), tuple(sys.path), levels)
    answer = {name: namespace[name]} if name in namespace else {}
    if not _can_travel(process, answer):
        plain = [one for one in list(namespace.values()) if not isinstance(one, FunctionType | ModuleType | type)]
        # IPython's own dictionaries hold everything, and are not worth the try.
        process.borrowed = [one for one in plain if not isinstance(one, dict) and not _can_travel(process, one)]
    try:
        process.apply(dict.update, process.namespace, tuple(answer.items()))
    except AnswersError as error:
        raise WorkbookError(f"`{name}` uses something that cannot be copied for its check: {error}") from None
    process.classes.clear()


def _can_travel(process: AnswerProcess, thing: Any) -> bool:
    try:
        return bool(process.pack(thing))
    except Exception:
        return False


def _tidied(process: AnswerProcess) -> bool:
    if process.is_busy:
        return False
    try:
        is_clean = process.apply(_leaves_nothing)
        process.finish()
    except (Stopped, Exception):
        return False
    return is_clean


def _settle_in(environment: dict[str, str], path: tuple[str, ...], levels: dict[str, int]) -> None:
    os.environ.clear()
    os.environ.update(environment, MPLBACKEND="agg")
    reread_zone()
    sys.path[:] = path
    importlib.invalidate_caches()
    logging.root.handlers.clear()
    for name, level in levels.items():
        logging.getLogger(name).setLevel(level)


def _leaves_nothing() -> bool:
    os.chdir(os.path.abspath(os.sep))  # Windows cannot remove a folder that a process stands in
    mock.patch.stopall()  # what the check changed in order to watch the answer
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    installed = (sys.prefix, sys.base_prefix, os.path.dirname(processes.__file__))
    files = [vars(module).get("__file__") for name, module in list(sys.modules.items()) if name not in _at_start]
    return (
        threading.active_count() == 1
        and processes.descendants(psutil.Process()) <= _children_at_start
        and all(file.startswith(installed) for file in files if file)  # a learner's own module may be edited
    )


_at_start: set[str] = set()
_children_at_start: set[psutil.Process] = set()  # on Windows, the host of its hidden console


def main() -> None:
    processes.adopt_orphans()
    for module in OFTEN_IMPORTED:
        importlib.import_module(module)
    _at_start.update(sys.modules)
    _children_at_start.update(processes.descendants(psutil.Process()))
    vars(builtins)["display"] = lambda *things, **options: None  # a notebook has it without an import
    gc.freeze()
    with Listener(authkey=bytes.fromhex(os.environ["WORKBOOK_WORKER_KEY"])) as listener:
        print(listener.address, flush=True)
        connection: Any = listener.accept()
    for number in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), number)
    while True:
        Answering(connection, {}).serve()
        gc.collect()  # closes the connections that the answer forgot
