"""The submission's kernel. The student's code can change all of this, so nothing here is secret or decides a mark."""

import builtins
import contextlib
import importlib
import logging
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from multiprocessing.reduction import recv_handle
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, TextIO
from unittest import mock

import sqlalchemy
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from etl_workbook import postgres, processes
from etl_workbook.checks.boundary.answering import Answering, no_input
from etl_workbook.checks.boundary.forking import fork_to_answer
from etl_workbook.checks.boundary.pipes import Connection
from etl_workbook.course import file_cells, sittings, sql_cells
from etl_workbook.course import lesson as lesson_module
from etl_workbook.grading import database
from etl_workbook.grading.isolation.room import Room
from etl_workbook.practice_api import PracticeApi
from etl_workbook.scheduler.runner import runner

OFTEN_IMPORTED = [
    *("requests", "matplotlib.pyplot", "pandas.io.sql", "pandas.io.formats.string", "pandas.io.formats.csvs"),
    *("sqlalchemy.dialects.postgresql", "psycopg2.extras", "email_validator", "tenacity", "tqdm", "encodings.idna"),
    *("etl_workbook.etl", "netrc"),
]
NOBODY_TYPES = "called input(), and nobody is there to type during grading"


class Shell(InteractiveShell):
    """Nobody reads this notebook's outputs."""

    system = InteractiveShell.system_raw

    def _do_nothing(self, *arguments: Any, **named: Any) -> None:
        pass

    showtraceback = showsyntaxerror = enable_gui = ask_exit = _do_nothing

    def _tee(self, channel: str) -> Any:
        """IPython would keep all that is printed, for its history."""
        return contextlib.nullcontext()


class GradedLesson(lesson_module.Lesson):
    """A lesson without its source, its checks or its solutions."""

    def __init__(self, parameters: Any, api: PracticeApi, url: str, helpers: ModuleType | None, data: Path) -> None:
        self.parameters, self.api, self.database_url, self.server_url = parameters, api, url, url
        self.engine = sqlalchemy.create_engine(postgres.sqlalchemy_url(url))
        self.folder, self.given, self.results = Path.cwd(), (), {}
        self._helpers, self._data = helpers, data

    def __repr__(self) -> str:
        return "<a lesson that is being graded>"

    helpers = property(lambda self: self._helpers)
    data = property(lambda self: self._data)

    def check(self, name: str) -> None:
        pass

    hint = solution = check

    def is_right(self, name: str) -> bool:
        return False

    def show(self, figure: Any, alt: str) -> None:
        importlib.import_module("matplotlib.pyplot").close(figure)


def warm_up() -> None:
    """What is done here is done once for the whole class."""
    for module in OFTEN_IMPORTED:
        importlib.import_module(module)
    _shell().run_cell("pass")


def _shell() -> Any:
    settings = {"HistoryManager": {"enabled": False}, "InteractiveShell": {"ast_node_interactivity": "none"}}
    return Shell.instance(config=Config(settings))


def main(connection: Connection, handles: Connection) -> None:
    room, environment, programs, forks = connection.recv()
    processes.adopt_orphans()
    if sys.platform == "linux" and (room.holder or room.user):
        room.join(with_processes=True)
        if os.fork():  # only a child gets into the room's list of processes. We stay, as the parent of all of them
            connection.close()
            with contextlib.suppress(ChildProcessError):
                while True:
                    os.wait()
            return
        room.give_up_rights()
    _settle(room, environment)
    database.launch(room, programs)
    notebook.handles = handles
    Answering(connection, _shell().user_ns).serve(watched=not forks)


def _settle(room: Room, environment: dict[str, str]) -> None:
    homes = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR", "WORKBOOK_HOME"]
    os.environ.clear()
    os.environ.update(environment | dict.fromkeys(homes, str(room.folder)))
    tempfile.tempdir = None
    (room.folder / "lesson").mkdir()
    os.chdir(room.folder / "lesson")
    sys.stdout = sys.stderr = notebook.nowhere = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    sys.path.append("")  # as in any notebook, a file beside it can be imported


class Notebook:
    handles: Connection
    nowhere: TextIO

    def start(self, slug: str, values: dict[str, Any], make_api: Callable[[], PracticeApi], *others: Any) -> None:
        self.shell, self.values = _shell(), values
        self.lesson = GradedLesson(SimpleNamespace(**values), make_api(), *others)
        url = self.lesson.database_url
        os.environ.update(postgres.settings(url), WORKBOOK_DATABASE_URL=url)
        sql_cells.register(self.shell, url)
        file_cells.register(self.shell)
        if self.lesson.helpers:  # notebooks stored by version 0.1.0 import them by this name
            sys.modules[f"etl_workbook.exercises.lessons.{slug}"] = self.lesson.helpers
        # The notebook's own set-up cell now gets this lesson, wherever it stands and whatever it asks for.
        vars(lesson_module)["start_lesson"] = lambda which: self._use_teachers_settings()
        vars(sittings)["resume_lesson"] = lambda *arguments, **named: self.lesson
        self.shell.display_pub.publish = self.shell.display_formatter.format = lambda *arguments, **named: ({}, {})
        self.shell.user_ns["lesson"] = self._use_teachers_settings()
        self._defined_at: dict[str, int] = {}

    def _use_teachers_settings(self) -> GradedLesson:
        self.shell.user_ns.update(self.values)
        return self.lesson

    def run_cell(self, source: str, position: int, sets_parameters: bool, seconds: float) -> tuple[str, list[str]]:
        """What went wrong, if anything, and the names that the cell defined."""
        namespace, error = self.shell.user_ns, None
        before = dict(namespace)
        with _unheard(), contextlib.suppress(KeyboardInterrupt), _interrupted_after(seconds) as alarm:
            result = self.shell.run_cell(source)
            error = result.error_before_exec or result.error_in_exec
        if sets_parameters:
            self._use_teachers_settings()
        changed = [name for name, value in list(namespace.items()) if before.get(name, before) is not value]
        for name in changed:  # a cell that is run again, late, leaves the definitions below it standing
            if name in before and self._defined_at.get(name, 0) > position:
                namespace[name] = before[name]
            else:
                self._defined_at[name] = position
        return (f"was stopped after {seconds:g} seconds" if alarm.is_set() else _describe(error)), changed

    def begin_check(self) -> None:
        with Connection(recv_handle(self.handles)) as connection:
            self._answer = processes.Family(fork_to_answer(connection, self.shell.user_ns))

    def end_check(self) -> None:
        self._answer.end()
        os.waitpid(self._answer.head.pid, 0)


notebook = Notebook()


def ask(method: str, arguments: tuple[Any, ...]) -> Any:
    return getattr(notebook, method)(*arguments)


def use_airflow(method: str, *arguments: Any, **named: Any) -> Any:
    return getattr(runner, method)(*arguments, **named)


def _describe(error: BaseException | None) -> str:
    if isinstance(error, EOFError) and "input()" in str(error):
        return NOBODY_TYPES
    return f"raised {type(error).__name__}: {error}"[:10_000] if error else ""


@contextlib.contextmanager
def _unheard() -> Iterator[None]:
    with (
        mock.patch.multiple(sys, stdout=notebook.nowhere, stderr=notebook.nowhere),
        mock.patch.object(builtins, "input", no_input),
        mock.patch.object(logging, "_logRecordFactory", logging.LogRecord),
    ):
        yield


@contextlib.contextmanager
def _interrupted_after(seconds: float) -> Iterator[threading.Event]:
    rang = threading.Event()

    def ring() -> None:
        rang.set()
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGINT)
        else:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(seconds, ring)
    timer.start()
    try:
        yield rang
    finally:
        timer.cancel()
        timer.join()
