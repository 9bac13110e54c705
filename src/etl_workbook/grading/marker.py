"""The process that decides a submission's marks. It runs none of the student's code, and reads only JSON of theirs.

It shares their files and ports, and has no more rights than they have, so nothing that they leave for a check to open
can lead it to the teacher's files.
"""

import contextlib
import functools
import json
import linecache
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from multiprocessing import Pipe
from multiprocessing.reduction import send_handle
from pathlib import Path
from typing import Any

import psutil

from etl_workbook.checks.boundary.asking import AnswerProcess, Stopped
from etl_workbook.checks.boundary.describing import full_name
from etl_workbook.checks.boundary.pipes import Connection
from etl_workbook.checks.boundary.proxies import AnswersError
from etl_workbook.checks.checker import Result, run_check_on
from etl_workbook.checks.exercise import Exercise
from etl_workbook.checks.trial import Trial
from etl_workbook.course import lesson_code
from etl_workbook.course.catalog import Entry
from etl_workbook.course.judging import checks_for
from etl_workbook.errors import WorkbookError
from etl_workbook.grading import database, inside
from etl_workbook.grading.cells import Cell
from etl_workbook.grading.isolation.room import Room
from etl_workbook.grading.planning import Plan
from etl_workbook.practice_api import PracticeApi, Response
from etl_workbook.scheduler import results, runner

SET_UP_SECONDS = 300  # also for the lesson's own cells, which do end, however busy this machine is
GRACE_SECONDS = 3  # for an interrupted cell to stop, before its kernel is ended
MISSING_NAME = re.compile(r"raised NameError: name '(\w+)' is not defined")
AIRFLOWS_RESULTS = [results.Task, results.Dag, results.DagFile, results.TaskRun, results.DagRun]


@dataclass(frozen=True)
class Job:
    entry: Entry
    values: dict[str, Any]
    cells: list[Cell]
    plan: Plan
    seed: int
    cell_seconds: float
    forks: bool


class KernelLost(Exception):
    """The message completes "The cell ..."."""


def main(teacher: Connection, kernel: Connection, handles: Connection) -> None:
    def tell(*event: Any) -> None:
        teacher.send_bytes(json.dumps(event).encode())

    try:
        room, environment, template = teacher.recv()
        marker = Marker(teacher.recv(), room, tell)
        _move_in(room, environment)
        marker.start(kernel, handles, database.claim(room, template))
        marker.run()
        tell("finished")
    except KernelLost as lost:
        tell("lost", str(lost))
    except BaseException as error:
        tell("failed", str(error) or type(error).__name__)


def _move_in(room: Room, environment: dict[str, str]) -> None:
    # A process that has threads cannot join, and a library that the checks import may have started some.
    if sys.platform == "linux" and room.holder and psutil.Process().num_threads() > 1 and os.fork():
        os.wait()
        os._exit(0)
    room.join(with_processes=False)
    room.give_up_rights(is_marker=True)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(room.shared)
    tempfile.tempdir = str(room.folder)
    sys.path[:] = [path for path in sys.path if os.path.isabs(path) and os.path.exists(path)]
    vars(runner.runner)["start"] = _no_airflow_here


def _no_airflow_here() -> None:
    raise WorkbookError("the check must use `trial.airflow`, and not the runner itself")


class Marker:
    def __init__(self, job: Job, room: Room, tell: Callable[..., None]) -> None:
        """All that is needed from the course's folder is read now, while that can still be seen."""
        self.job, self.room, self.tell = job, room, tell
        self.checks = {name: checks_for(job.entry, name) for name in job.plan.checked_at}
        self.model = lesson_code.parameters_of(job.entry)
        self.parameters = self.model.read(job.values)
        self.shown = dict(self.parameters)
        if self.model.seed_sets_the_task:
            self.shown["seed"] = lesson_code.defaults_of(job.entry)["seed"]
        self.helpers = lesson_code.load(job.entry, "helpers")
        for path in [*job.entry.folder.glob("*checks.py"), *job.entry.root.glob(f"lessons/{lesson_code.SUPPORT}/*.py")]:
            lines = linecache.getlines(str(path))  # for what an `assert` expected
            linecache.cache[str(path)] = (0, None, lines, str(path))

    def start(self, connection: Connection, handles: Connection, url: str) -> None:
        self.handles, self.url = handles, url
        self.kernel = AnswerProcess(connection, lambda megabytes: False)  # memory is watched from outside
        slug, make_api = self.job.entry.slug, functools.partial(_start_api, self.parameters)
        if self.model.seed_sets_the_task:  # served from here, where it can be asked but not read
            api = self.parameters.practice_api().start()
            make_api = functools.partial(_api_at, api.port, [name for name in api.services if name.startswith("/")])
        settings = (slug, self.shown, make_api, url, self.helpers, self.room.shared / "data" / slug)
        self._ask(SET_UP_SECONDS, "start", settings)
        self.kernel.classes = {full_name(kind): kind for kind in AIRFLOWS_RESULTS}

    def run(self) -> None:
        """An answer is judged at its check. If it fails there and a later cell changes it, also at the end."""
        plan, failed, changed = self.job.plan, dict[str, Result](), set()
        to_run, waiting, unjudged = sorted(plan.to_run), dict[int, str](), dict(plan.checked_at)
        while True:
            for name in [name for name, place in unjudged.items() if not to_run or place < to_run[0]]:
                del unjudged[name]
                if (result := self._judge(name)).verdict == "right":
                    self._give(name, result)
                else:
                    failed[name] = result
            if not to_run:
                break
            position = to_run.pop(0)
            defined = self._run_cell(position, waiting)
            changed |= {name for name in failed if position in plan.depends_on[name]}
            # A cell that lacked a name runs again as soon as another defines it.
            ready = [earlier for earlier, name in waiting.items() if name in defined and earlier != position]
            to_run = sorted([*ready, *to_run])
            waiting = {earlier: name for earlier, name in waiting.items() if earlier not in ready}
        self.tell("cells done")
        for name, first in failed.items():
            was_too_early = first.verdict == "not tried" or "NameError: " in first.details
            last = self._judge(name) if name in changed or was_too_early else first
            self._give(name, last if last.verdict == "right" or was_too_early else first)

    def _give(self, name: str, result: Result) -> None:
        self.tell("result", name, asdict(result))

    def _run_cell(self, position: int, waiting: dict[int, str]) -> list[str]:
        cell = self.job.cells[position]
        seconds = max(self.job.cell_seconds, SET_UP_SECONDS if cell.is_ours else 0)
        self.tell("cell", position)
        match self._ask(seconds, "run_cell", (cell.source, position, cell.sets_parameters, seconds)):
            case (str(fault), list(defined)):
                self.tell("fault", position, fault)
                if missing := MISSING_NAME.match(fault):
                    waiting[position] = missing[1]
                return defined
        raise KernelLost("broke the kernel")

    def _ask(self, seconds: float, method: str, arguments: tuple[Any, ...] = ()) -> Any:
        self.kernel.seconds = seconds + GRACE_SECONDS
        try:
            return self.kernel.apply(inside.ask, method, arguments)
        except Stopped as stop:
            raise KernelLost(
                f"was stopped after {seconds:g} seconds" if stop.timed_out else "ended the kernel"
            ) from None
        except AnswersError as error:
            raise KernelLost(f"broke the kernel ({error})") from None

    def _judge(self, name: str) -> Result:
        self.tell("check", name)
        for exercise in self.checks[name]:
            if (result := self._try(exercise)).verdict != "right":
                break
        if self.kernel.is_busy:
            self._give(name, result)
            raise KernelLost("ended the kernel")
        return result

    def _try(self, exercise: Exercise) -> Result:
        trial = Trial(exercise, self.url, self.job.seed, variant=getattr(self.parameters, "seed", 0))
        trial.airflow = _AirflowInside(self.kernel)  # type: ignore[assignment]
        trial.in_notebook = self._in_notebook
        try:
            with self._answer_process() as process:
                result = run_check_on(process, exercise.check, trial, self.room.folder / "lesson")
        except WorkbookError as error:  # the submission may have stopped its own PostgreSQL, for example
            result = Result("not yet", "The check could not be run.", str(error))
            self.tell("incomplete", f"the check of {exercise.name} could not be run")
        finally:
            with contextlib.suppress(Exception):  # a verdict does not depend on clearing up
                trial.close()
        if _wanted_the_course(trial.crash, self.job.entry):
            self.tell("incomplete", f"the check of {exercise.name} must read the course's files when it is imported")
        return result

    def _in_notebook(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self.kernel.is_busy:  # without a fork the answer is stuck in it, and it is about to be ended
            return None
        seconds, self.kernel.seconds = self.kernel.seconds, SET_UP_SECONDS
        try:
            return self.kernel.apply(function, *arguments)
        finally:
            self.kernel.seconds = seconds

    @contextlib.contextmanager
    def _answer_process(self) -> Iterator[AnswerProcess]:
        if not self.job.forks:
            yield self.kernel
            if not self.kernel.is_busy:
                self.kernel.apply(os.chdir, self.room.folder / "lesson")
            return
        ours, theirs = Pipe()
        with ours:
            with theirs:
                send_handle(self.handles, theirs.fileno(), 0)
                self._ask(SET_UP_SECONDS, "begin_check")
            try:
                yield AnswerProcess(ours, lambda megabytes: False)
            finally:
                if not self.kernel.is_busy:
                    self._ask(SET_UP_SECONDS, "end_check")


class _AirflowInside:
    """The runner in the submission's kernel, which stays warm from one check to the next."""

    def __init__(self, kernel: AnswerProcess) -> None:
        self._kernel = kernel

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            self._kernel.seconds = runner.START_SECONDS + named.get("timeout", 60)
            return self._kernel.apply(inside.use_airflow, method, *arguments, **named)

        return call


def _wanted_the_course(crash: Exception | None, entry: Entry) -> bool:
    is_ours = isinstance(crash, OSError) and Path(str(crash.filename)).is_relative_to(entry.root / "lessons")
    return is_ours or isinstance(crash, ImportError)


def _start_api(parameters: Any) -> PracticeApi:
    return parameters.practice_api().start()


def _api_at(port: int, paths: list[str]) -> PracticeApi:
    """It knows the addresses of one that runs elsewhere."""
    api = PracticeApi(port=port)
    for path in paths:
        api.mount(path, lambda request: Response(b""))
    return api
