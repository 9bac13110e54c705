"""The `lesson` object that every notebook starts with."""

import ast
import atexit
import contextlib
import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import sqlalchemy
from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import InteractiveShell

from etl_workbook import postgres
from etl_workbook.checks.boundary.starting import warm_up
from etl_workbook.checks.calling import describe_error
from etl_workbook.checks.checker import Result, run_check
from etl_workbook.checks.exercise import Exercise
from etl_workbook.checks.parameters import LessonParameters
from etl_workbook.checks.trial import Trial
from etl_workbook.course import catalog, kernel, lesson_code, locks, markers, progress, showing, sources, untried
from etl_workbook.course.recovery import surviving_restarts
from etl_workbook.course.table_overview import show_tables
from etl_workbook.course.workspace import kept_name, workspace
from etl_workbook.disks import full_disk_message
from etl_workbook.errors import WorkbookError
from etl_workbook.postgres.databases import with_slots_and_roles

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# What the running lesson has started. It ends with the kernel, or when the set-up cell is run again.
_started = contextlib.ExitStack()
atexit.register(_started.close)


def notebook_shell() -> InteractiveShell:
    shell = get_ipython()
    if shell is None:
        raise WorkbookError("A lesson runs in a notebook. Open it with `workbook lab`, or run it with `workbook run`.")
    return shell


def start_lesson(which: str) -> "Lesson":
    """Check the notebook's parameters, then start its practice API, database and folder."""
    shell = notebook_shell()
    _started.close()
    entry = catalog.current().find(which)
    lesson_code.forget(entry)
    model = lesson_code.parameters_of(entry)
    names = [*model.model_fields, *_injected_names(shell)]
    parameters = model.read({name: shell.user_ns[name] for name in names if name in shell.user_ns})
    shell.user_ns.update(parameters)  # papermill's "false" is now False
    if obstacle := lesson_code.obstacle(entry):
        raise WorkbookError(obstacle)
    warm_up()
    try:
        return Lesson(entry, parameters, shell)
    except Exception as error:
        if message := full_disk_message(error):
            raise WorkbookError(message) from None
        raise


def _injected_names(shell: InteractiveShell) -> list[str]:
    """The names that papermill set, in the cell that it adds after `parameters`."""
    cells = [cell for cell in shell.user_ns["In"] if cell.startswith("# Parameters\n")]
    nodes = ast.walk(ast.parse(cells[-1] if cells else ""))
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def _only_when_graded(trial: Trial, answer: Any) -> None:
    """Stands for a check that the teacher keeps in hidden_checks.py."""


class Lesson:
    def __init__(self, entry: catalog.Entry, parameters: LessonParameters, shell: InteractiveShell) -> None:
        self.entry, self.parameters = entry, parameters
        checked = lesson_code.exercises_of(entry)
        self.exercises = {
            name: checked.get(name) or Exercise(name, check=_only_when_graded) for name in entry.exercises
        }
        self.results: dict[str, Result] = {}
        self.given: tuple[Any, ...] = ()  # what the latest failing check called the answer with
        self._shell, self._namespace = shell, shell.user_ns
        self._hints_shown: Counter[str] = Counter()
        origin = sources.origin_of(parameters.source, parameters.services)
        self.server_url = postgres.default_url()
        if obstacle := lesson_code.server_obstacle(entry, self.server_url):
            raise WorkbookError(obstacle)
        kept = kept_name(entry, parameters.database, origin)
        self.database_url, self.folder = workspace(self.server_url, entry, kept, origin)
        if lesson_code.server_needs(entry):
            database = postgres.settings(self.database_url)["POSTGRES_DB"]
            _started.enter_context(with_slots_and_roles(self.server_url, database))
        self.engine = sqlalchemy.create_engine(postgres.sqlalchemy_url(self.database_url))
        self.api = _started.enter_context(sources.at_the_same_port(parameters.practice_api()))
        self._trial = _started.enter_context(contextlib.ExitStack())
        _started.callback(self.engine.dispose)
        _started.enter_context(surviving_restarts(shell, self.server_url))
        _started.enter_context(kernel.prepared(shell, entry, self.database_url, self.folder, is_kept=bool(kept)))
        if helpers := lesson_code.load(entry, "helpers"):  # notebooks stored by version 0.1.0 import them by this name
            sys.modules[f"etl_workbook.exercises.lessons.{entry.slug}"] = helpers
        data = {"practice": "the practice API, on this computer", "live": "the live API"}
        print(f"{entry.label} is ready.")
        print(f"Data: {data.get(parameters.source, 'the server that `source` names')}.")
        print(f"Database: {kept or 'a throwaway one'}.")

    def __repr__(self) -> str:
        return f"<{self.entry.title}>"

    @property
    def helpers(self) -> ModuleType:
        """Code that the notebook uses and does not show, from the helpers.py beside the lesson's source."""
        return lesson_code.helpers_of(self.entry)

    @property
    def data(self) -> Path:
        """The folder of files that come with the lesson."""
        return self.entry.folder / "data"

    def url(self, service: str) -> str:
        """The service's address, at whichever source the notebook's parameters chose."""
        source = self.parameters.source
        return self.api.url(service) if source == "practice" else sources.outside_url(source, service)

    def unique_name(self, word: str) -> str:
        """A name for a replication slot or a role, which no other database on the server uses."""
        return postgres.unique_name(self.database_url, word)

    def check(self, name: str) -> None:
        """Try your answer to this exercise on inputs that the lesson has not shown."""
        # A slot or a role must not outlast its check, even for a moment.
        with contextlib.nullcontext() if lesson_code.server_needs(self.entry) else postgres.tidying_later():
            self._check(self._exercise(name))

    def _check(self, exercise: Exercise) -> None:
        self._trial.close()
        trial = self._trial.enter_context(self.new_trial(exercise))
        result = self.results[exercise.name] = run_check(exercise.check, trial, self._namespace, self.folder)
        if result.verdict == "right" and exercise.check is _only_when_graded:
            result = Result("answered", "This answer is checked when you hand the notebook in.")
            self.results[exercise.name] = result
        if result.verdict == "not tried":
            result = Result("not tried", untried.reason(self._shell, self.entry, exercise.name) or result.summary)
        footer = ""
        if result.verdict == "not yet":
            self.given = trial.given or ()
            if trial.can_repeat:
                footer = f"To repeat the call, run `{exercise.name}(*lesson.given)`. "
            footer += f'For a hint, run `lesson.hint("{exercise.name}")`.' if exercise.hints else ""
        else:
            self._trial.close()
        if self.parameters.database and result.verdict != "not tried":
            progress.record(self.entry, exercise.name, result.verdict)
        text = result.summary or f"`{exercise.name}` passes its check."
        if result.verdict != "not tried":
            footer = untried.reminder(self._shell, self.entry, exercise.name) + footer
        showing.show_note(result.verdict, f"{result.verdict.capitalize()}.", text, result.details, footer)
        if self.parameters.strict and result.verdict not in progress.DONE:
            raise WorkbookError(f"The exercise {exercise.name} is {result.verdict}, and `strict` is on. {text}")

    def is_right(self, name: str) -> bool:
        """Whether this exercise passed its latest check."""
        result = self.results.get(self._exercise(name).name)
        return result is not None and result.verdict == "right"

    def new_trial(self, exercise: Exercise, seed: int = 0) -> Trial:
        return Trial(exercise, self.server_url, seed, variant=getattr(self.parameters, "seed", 0))

    def hint(self, name: str) -> None:
        """Show one more hint each time that you run it."""
        exercise = self._exercise(name)
        if not exercise.hints:
            showing.show_note("hint", "This exercise has no hints.")
        self._hints_shown[exercise.name] += 1
        shown = exercise.hints[: self._hints_shown[exercise.name]]
        for number, hint in enumerate(shown, start=1):
            footer = "Run this again for the next hint." if number == len(shown) else ""
            if number == len(exercise.hints):
                footer = "That is the last one."
                footer += f' `lesson.solution("{exercise.name}")` shows an answer.' if self.entry.has_solutions else ""
            showing.show_note("hint", f"Hint {number} of {len(exercise.hints)}.", hint, footer=footer)

    def solution(self, name: str) -> None:
        """Show one correct answer to this exercise."""
        name = self._exercise(name).name
        cell = next(cell for cell in self.entry.cells if cell.exercise == name)
        if not markers.has_solution(cell):
            showing.show_note("solution", "Solutions are turned off", "in this copy. Hints still work.")
        else:
            advice = "Read it, hide it, then write your own from memory."
            showing.show_note("solution", "One solution.", advice, markers.solved(cell))

    def tables(self, *names: str) -> None:
        """Show the columns, keys and row count of every table, or of the tables and schemas that you name."""
        show_tables(self.database_url, names)

    def close_connections(self) -> None:
        """End each connection that holds a lock in the lesson's database, and undo what it had not committed."""
        print(f"Closed {showing.count(locks.close_open_connections(self.database_url), 'connection')}.")

    def show(self, figure: "Figure", alt: str) -> None:
        """Show a figure, with a description for those who cannot see it."""
        from matplotlib import pyplot

        showing.show_figure(figure, alt)
        pyplot.close(figure)

    @contextlib.contextmanager
    def expect_error(self) -> Iterator[None]:
        """Run code that is meant to fail: show its error, and let the notebook carry on."""
        try:
            yield
        except Exception as error:
            details = describe_error(error).replace(f"{self.folder}{os.sep}", "")
            showing.show_note("error", "This failed, as it was meant to.", details=details)
        else:
            showing.show_note("hint", "No error this time.")

    def _exercise(self, name: Any) -> Exercise:
        name = getattr(name, "__name__", name)  # the function itself will do as well as its name
        if not isinstance(name, str) or name not in self.exercises:
            known = ", ".join(f'"{known}"' for known in self.exercises)
            raise WorkbookError(f"Name an exercise of this lesson, in quotes: {known}.")
        return self.exercises[name]
